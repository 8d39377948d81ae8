"""What both loaders work on: a table, which is a dict of equally long columns.

The table of a block holds the input's cells, under the places of their columns. The loader turns it into a *piece*,
which is a table with the columns named below. In `plain` a column is a list. In `columnar` (for cells) and `arrays`
(for pieces) it is an array. Those *kits* have the same functions, so each step of the loading is written once.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib import import_module
from itertools import islice
from typing import Any

from arm.reading.sheet import ITEMS, Plan, Table

KEY, AMOUNTS = "key", "amounts"
"""Beside `ITEMS`, which lists each row's codes, a piece may have each row's key, and the money for each item."""
GROUP, REPEAT, FILE, ROW, CONSTANT, BINS = "group", "repeat", "file", "row", "constant", "bins"
"""Any other column is a *mark*: a number for each row, or 0 for a blank. The last two are paired with a heading."""
KEY_JOINER = "\x1f"

_PLAIN_ROWS = 2000


def marks(piece: Table) -> list[Any]:
    """Return the names of a piece's marks."""
    return [name for name in piece if name not in (KEY, ITEMS, AMOUNTS)]


def length(table: Table) -> int:
    """Return the number of rows."""
    return len(next(iter(table.values()), ()))


def cell_kit(table: Table) -> Any:
    """Return the kit for the table of a block."""
    return kit("plain" if _is_plain(table) else "columnar")


def piece_kit(*pieces: Table) -> Any:
    """Return the kit for some pieces. If they are of both kinds, it must join them first."""
    return kit("plain" if all(map(_is_plain, pieces)) else "arrays")


@cache
def kit(name: str) -> Any:
    """Return a kit by its name. Only `plain` may be imported where nothing is installed."""
    return import_module(f"{__package__}.{name}")


def _is_plain(table: Table) -> bool:
    return all(isinstance(column, list) for column in table.values())


def tables(source: str, block: Any, plan: Plan, places: Sequence[int]) -> Iterable[Table]:
    """Parse any of a sheet's blocks. Where it comes as rows, the tables get these columns, and the plan's tail."""
    block = block() if callable(block) else block
    if isinstance(block, dict):
        return [block]
    if hasattr(type(block), "nbytes"):
        return [kit("columnar").table(block, plan, places)]
    rows = iter(block)
    batches: Iterator[list[Any]] = iter(lambda: list(islice(rows, _PLAIN_ROWS)), [])
    return (kit("plain").table(source, batch, plan, places) for batch in batches)


def rows_of(sheet: Any, plan: Plan, places: Sequence[int]) -> Iterator[tuple[Any, ...]]:
    """Yield some cells of each row below a sheet's header."""
    plan = plan._replace(layout="table")
    for block in sheet.blocks(plan, places):
        for table in tables(sheet.name, block, plan, places):
            yield from zip(*map(cell_kit(table).listed(table).get, places), strict=True)
