"""`arm.read`."""

from collections.abc import Hashable, Iterable, Mapping
from os import PathLike
from typing import Any

from arm.data.baskets import Baskets, Reading
from arm.data.schema import Schema
from arm.keywords import NAMING
from arm.reading import chunks, given_schema
from arm.runtime.errors import OptionError
from arm.runtime.messages import Option

Columns = Hashable | Iterable[Hashable]


def read(
    source: Any,
    *,
    layout: str | None = None,
    basket: Columns = None,
    item: Columns = None,
    code: Hashable = None,
    quantity: Hashable = None,
    header: bool | None = None,
    skip: int | None = None,
    sep: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    where: str | None = None,
    amount: str | None = None,
    group: Hashable = None,
    bins: int | None = None,
    repeat: Hashable = None,
    catalogue: Any = None,
    level: Columns = None,
    drop: Columns = None,
    ignore_case: bool | None = None,
    schema: Schema | Mapping[str, Any] | str | PathLike[str] | None = None,
) -> Baskets:
    """Read baskets. `baskets.reading` says how they were read, and what was left out.

    The layout is decided from the data where the evidence is clear. Elsewhere a `ReadError` lists the readings.

    Parameters
    ----------
    source
        A path, several paths, a folder, "-" for standard input, or an open file: CSV, TSV, FIMI, SPMF, ARFF, JSON,
        JSON Lines, Parquet or Excel, compressed or not. Or a pandas, Polars or Arrow table, a NumPy or SciPy matrix,
        or any iterable of baskets or of records.
    layout
        "basket", "id-basket", "long", "one-hot", "list" or "table". "arma" takes the first cells as ids, and stops
        where they cannot be.
    basket, item
        The columns that identify a basket, and those that hold the items: headings in any case, or numbers from 1.
    code
        In the long layout, the column of the items' codes. Each code takes its commonest name from `item`.
    quantity
        The column by which a row of the long layout is a return (zero or less), or "none" to keep all rows.
    header, skip
        Whether the table's first row names the columns, and the number of rows above the table.
    sep, encoding
        A text file's separator ("space" for any white space), and its encoding if that is not UTF-8.
    sheet
        A workbook's sheet, by name or by number from 1.
    where, amount
        SQL expressions: the condition that a row must meet, and the money in a row of the long layout.
    group
        A column or an SQL expression that gives each basket its group. A basket whose group is blank is left out.
    decimal, dayfirst
        How the columns in an expression spell numbers ("." or ",") and dates, where their cells leave doubt.
    bins
        Turn each numeric column of a table into this many items of about equal frequency.
    repeat
        The column that says how many baskets a row stands for.
    catalogue
        A file or a table with a row for each product, which gives codes their names. Several are joined.
    level
        The catalogue's column to mine in place of the items, such as "aisle", or several to mine together.
    schema
        The `schema` of other baskets, or the path of a result that was saved from them, to read this source in the
        same way. Other keywords overrule it.
    drop
        Items to leave out, such as "NONE".
    ignore_case
        Merge names that differ only in case. Of the spellings in the data, small letters win over capitals.

    Examples
    --------
    >>> list(read([["milk ", "bread", None], ["milk", "milk"]]))
    [('bread', 'milk'), ('milk',)]
    >>> list(read([(7, "milk"), (8, "tea"), (7, "jam")], layout="long"))
    [('jam', 'milk'), ('tea',)]
    """
    keywords = {name: value for name, value in locals().items() if value is not None and name != "source"}
    return read_by(source, keywords)


def like(first: Reading, keywords: dict[str, Any]) -> dict[str, Any]:
    """Return how to read further baskets for a result: by their own keywords or, given none, like the first."""
    if keywords and first.schema:  # items must still be named alike
        return keywords | {"like": Schema().catalogued_as(first.schema)}
    return keywords or {"like": first.schema}


def read_by(source: Any, keywords: Mapping[str, Any]) -> Baskets:
    """Read by the keywords of `read`, and the `like` of `arm.reading.chunks`."""
    if not isinstance(source, Baskets):
        (baskets,) = chunks(source, None, **keywords)
        return baskets
    given = given_schema({name: value for name, value in keywords.items() if name != "like"})
    for name in sorted(given.keywords().keys() - NAMING.keys()):
        raise OptionError("These baskets have been read already. Give ", Option(name), " where they are read.")
    if source.listed is not None:
        for name in given.keywords():
            raise OptionError("These baskets have a catalogue already. Give ", Option(name), " where they are read.")
    if (like := keywords.get("like")) and source.listed is None and not given.products:
        given = given.catalogued_as(like)
    baskets = _cleaned(source, given) if given.drop or given.ignore_case else source
    if not given.products:
        return baskets
    from copy import copy  # which would add a millisecond to the start of `arma.py`

    from arm.reading.levels import at_levels

    last = copy(baskets)
    last.reading = last.reading._replace(schema=(schema := last.schema or Schema()))
    (baskets,) = at_levels([last], given, lambda: schema)
    return baskets


def _cleaned(source: Baskets, given: Schema) -> Baskets:
    if source.amounts is not None:
        raise OptionError(
            "These baskets have amounts. Give ", Option("drop"), " and ", Option("ignore_case"), " where they are read."
        )
    (baskets,) = chunks(list(source), None, drop=given.drop, ignore_case=given.ignore_case)
    baskets.keys, baskets.groups = source.keys, source.groups
    for name in ("codes", "attributes"):
        if (values := getattr(source, name)) is not None:
            setattr(baskets, name, list(map(dict(zip(source.labels, values, strict=True)).get, baskets.labels)))
    return baskets
