"""From a user's input to baskets.

1. `formats` tells the format of a file or an object, and gives its rows as sheets.
2. `infer` fills in what the user has left unset in the `Schema`, from a sample of the first sheet.
3. `load` follows the schema a block at a time, with the standard library or with Arrow, and assembles the baskets.

`stream` drives the three. Lists of items and one-hot matrices leave nothing to decide, and skip all that.
Last, `levels` applies a `catalogue` to the baskets, if one is given.
"""

from collections.abc import Iterator
from typing import Any

from arm.data.baskets import Baskets
from arm.data.schema import Schema
from arm.reading.cells import text
from arm.reading.columns import Columns
from arm.reading.formats.folders import paths
from arm.reading.given import LAYOUTS, given_schema
from arm.reading.infer import first_rows
from arm.reading.infer.planning import planned
from arm.reading.infer.sample import Sample
from arm.reading.load.tables import rows_of
from arm.reading.sheet import Room, Sheet
from arm.reading.stream import NothingLeft, Stream, each_sheet, in_memory
from arm.runtime.errors import ReadError

__all__ = ["LAYOUTS", "NothingLeft", "chunks", "given_schema", "paths", "schema_of", "text_table"]


def chunks(source: Any, budget_bytes: int | None, like: Schema | None = None, **keywords: Any) -> Iterator[Baskets]:
    """Yield the baskets of `arm.read` in chunks, using about `budget_bytes` of memory at most, or in one for None.

    Each chunk has labels and names of groups of its own, and no basket is split. The last chunk carries the `Reading`
    of the whole. With `ignore_case`, chunks may spell a name differently; the last in code-point order is that of
    `arm.read`. An error may come after some chunks, when later rows contradict the first.

    `like` is the schema of other baskets. It is followed if the source has the same columns, and its way of naming
    items is kept in any case.
    """
    given = given_schema(keywords)
    if like:
        drop = tuple(dict.fromkeys(like.drop + given.drop))
        given = given._replace(drop=drop, ignore_case=like.ignore_case or given.ignore_case)
        given = given if given.products else given.catalogued_as(like)
    stream = Stream(source, given, budget_bytes, like)
    if not given.products:
        return stream.chunks()
    from arm.reading.levels import at_levels

    return at_levels(stream.chunks(), given, lambda: stream.account.schema)


def schema_of(table: Any, **keywords: Any) -> Schema:
    """Return the schema that `arm.read` would choose for a table in memory, without loading it."""
    given = given_schema(keywords)
    sheet = next(in_memory().sheets(table, given, Room()))
    plan = planned(sheet, given, None, lambda *_: ())[0]
    return Columns(sheet.name, plan.columns).named(plan)


def text_table(source: Any, **keywords: Any) -> tuple[tuple[str, ...], list[list[str]]]:
    """Return the headings and the rows of a file or a table in memory, as trimmed text.

    The first row below any titles is the header. `sep`, `encoding`, `sheet` and `skip` work as in `arm.read`.
    """
    given, files = given_schema(keywords)._replace(header=True), paths(source)
    if len(files) > 1:
        raise ReadError(f"{files[0]} is one of {len(files)} files, where a single table is needed. Name one file.")

    def read(sheet: Sheet) -> Iterator[tuple[tuple[str, ...], list[list[str]]]]:
        sample = Sample(sheet, given)
        plan = Schema(columns=sample.names.headings, skip=sample.skip, header=sheet.names is None, units=sample.units)
        rows = (list(map(text, row)) for row in rows_of(sheet, plan, range(len(plan.columns))))
        yield plan.columns, first_rows.data(list(filter(any, rows)), list(plan.columns))

    for headings, rows in each_sheet(source, files, given, Room(), read):
        return headings, rows
    raise ReadError(f"{files[0] if files else 'The table'} is empty. Give a header and some rows.")
