"""Telling what kind of object holds the baskets.

No library is imported to recognise its objects. Whoever holds one has imported it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from arm.data.encoding import codes_of_lists, rows_of_matrix, rows_of_plain_lists
from arm.data.schema import Schema
from arm.reading.cells import missing, not_an_item, padding
from arm.reading.formats import matrices, typed_tables
from arm.reading.formats.matrices import Coded
from arm.reading.formats.records import basket_of, collection, is_heading
from arm.reading.questions import question
from arm.reading.sheet import Room, Sheet, only_items, sheet_of
from arm.runtime.errors import ReadError
from arm.runtime.messages import Option
from arm.runtime.notices import notify
from arm.tables import Rows

_LIBRARIES = ("pandas", "polars", "pyarrow", "numpy", "scipy")


def _library(source: Any) -> str:
    """Return the package that defines an object's class, or the first base class from a package that we know."""
    homes = (kind.__module__.partition(".")[0] for kind in type(source).__mro__)
    return next((home for home in homes if home in _LIBRARIES), "")


def is_file(source: Any) -> bool:
    """Tell an open file from the readers of tables, which have a `read` too."""
    return hasattr(source, "read") and (hasattr(source, "readline") or not _library(source))


def ready(source: Any, given: Schema) -> tuple[Coded, str, str] | None:
    """Encode lists of items, or a table of nothing but flags, and give its format and layout. Else return None.

    These race miners that are written in C, so nothing here takes a step of Python per basket, item or column.
    """
    if given.basket or given.item or given.header or given.skip or given.bins or not only_items(given):
        return None
    if type(source) in (list, tuple):
        coded = _lists(source) if given.layout in (None, "basket") else None
        return coded and (coded, "lists of items", "basket")
    library = _library(source)
    if given.layout not in (None, "one-hot") or getattr(source, "ndim", 0) != 2:
        return None
    if library == "scipy":
        return matrices.of_sparse(source, range(source.shape[1])), "a sparse matrix", "one-hot"
    if library == "numpy" and (present := matrices.flags(source, counts=given.layout == "one-hot")) is not None:
        return Coded(rows_of_matrix(present), range(source.shape[1])), "an array", "one-hot"
    if library == "pandas" and source.shape[1] and (coded := matrices.of_frame(source, counts=False)):
        keys = source.index if any(source.index.names) else None
        return Coded(coded.rows, typed_tables.headings(source), keys), "a DataFrame", "one-hot"
    return None


def _lists(source: Sequence[Any]) -> Coded | None:
    if source and isinstance(source[0], list | tuple) and (hasattr(source[0], "_fields") or is_heading(source[0])):
        return None
    if padding(source[:20]):
        return None
    if encoded := rows_of_plain_lists(source):
        return Coded(*encoded)
    if not set(map(type, source)) <= {list, tuple, set, frozenset}:
        return None
    try:
        offsets, codes, values = codes_of_lists(source)
    except TypeError:
        raise not_an_item("In the lists", chain.from_iterable(source)) from None
    return Coded(Rows(offsets, codes), values)


def sheets(source: Any, given: Schema, room: Room) -> Iterator[Sheet]:
    """Describe any object that holds baskets. Tables that come one after another are a sheet each."""
    if table := _table(source, given, room):
        yield table
        return
    if _library(source) == "scipy" or not isinstance(source, Iterable) or isinstance(source, bytes | bytearray):
        raise ReadError(
            f"Cannot read baskets from this {type(source).__name__}"
            f"{' with these options' * (_library(source) == 'scipy')}. "
            "Give a path, lists of items, a DataFrame, an Arrow table or a matrix."
        )
    if isinstance(source, Mapping):
        yield _mapping(source, given, room)
        return
    rest = iter(source)
    first = list(islice(rest, 1))
    if first and hasattr(first[0], "columns"):
        yield from chain.from_iterable(sheets(each, given, room) for each in chain(first, rest))
        return
    described = collection("the input", "Python objects", chain(first, rest), room)
    if described.layout == "list" and given.layout != "list":
        raise ReadError(
            f"{next(row[0] for row in described.sample if isinstance(row[0], str))!r:.60} is neither a file nor a "
            "basket. Give each basket as a list of items, as in [['bread', 'milk']], or use ",
            Option("layout", "list"),
            " for texts such as 'bread, milk'.",
        )
    yield described


def _table(source: Any, given: Schema, room: Room) -> Sheet | None:
    library = _library(source)
    if hasattr(type(source), "mapInArrow"):
        notify(
            "Bringing the Spark DataFrame into the memory of this process. "
            "Only arm.mine works on the cluster, so sample a large one first."
        )
        return _table(source.toArrow() if hasattr(type(source), "toArrow") else source.toPandas(), given, room)
    if library == "pandas":
        return typed_tables.of_frame(source, room) if hasattr(source, "iloc") else None
    if library == "polars":
        return typed_tables.of_polars(source, room)
    if library == "pyarrow" or hasattr(source, "__arrow_c_stream__"):
        return typed_tables.of_arrow(source, room)
    if library != "numpy" or not getattr(source, "ndim", 0):
        return None
    if source.dtype.names:
        return sheet_of("the array", "NumPy", source.tolist(), names=source.dtype.names)
    if source.ndim == 2 and source.dtype.kind in "iuf" and not _is_shaped(given):
        rows = [[value for value in row if not missing(value)] for row in source[:100].tolist()]
        if any(len(set(row)) < len(row) for row in rows):
            raise question("The array's numbers may be quantities or the items themselves", ["one-hot", "basket"])
    return next(sheets(source.tolist(), given, room))


def _is_shaped(given: Schema) -> bool:
    return given.layout not in (None, "arma") or bool(given.basket or given.item)


def _mapping(source: Mapping[Any, Any], given: Schema, room: Room) -> Sheet:
    if _is_shaped(given) and given.layout not in ("basket", "list"):
        columns = [basket_of("the mapping", number, column) for number, column in enumerate(source.values(), 1)]
        if len(set(map(len, columns))) == 1:
            return sheet_of("the mapping", "columns", zip(*columns, strict=True), names=list(source))
    return collection("the input", "Python objects", source, room)
