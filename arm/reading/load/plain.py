"""The kit for small inputs, which needs nothing installed. A column is a list, and each cell is looked at in turn."""

from array import array
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import accumulate, chain, compress, count
from typing import Any

from arm.data.baskets import Baskets, Label
from arm.data.encoding import from_codes
from arm.reading.cells import key_text, text
from arm.reading.headings import is_aside
from arm.reading.load.labels import Memo
from arm.reading.load.tables import AMOUNTS, KEY, KEY_JOINER, length, marks
from arm.reading.sheet import ITEMS, Plan, Row, Table
from arm.runtime.errors import ReadError
from arm.runtime.messages import Option

Column = list[Any]


def table(source: str, rows: list[Row], plan: Plan, places: Sequence[int]) -> Table:
    """Turn rows into columns. A short row has blanks at its end, and one that is too long is an error."""
    columns: Table = {place: [row[place] if place < len(row) else "" for row in rows] for place in places}
    if plan.tail is not None:
        return columns | {ITEMS: [row[plan.tail :] for row in rows] if plan.tail else rows}
    width = len(plan.columns)
    for row in (row for row in rows if len(row) > width):
        if any(map(text, row[width:])) and not is_aside(text(row[0])):
            raise ReadError(
                f"{source} has {width} columns, but this row has {len(row)}: {', '.join(map(text, row))[:120]!r}. "
                "Put double quotes around a cell that holds the separator, or choose another ",
                Option("layout"),
                ".",
            )
    return columns


def listed(table: Table) -> Table:
    """Return a table as lists of Python's values."""
    return table


def taken(table: Table, rows: Sequence[int]) -> Table:
    """Return the rows with these numbers."""
    return {name: [column[row] for row in rows] for name, column in table.items()}


def without(table: Table, rows: Collection[int]) -> Table:
    """Return all rows but those with these numbers."""
    return taken(table, sorted(set(range(length(table))).difference(rows))) if len(rows) else table


def mapped(column: Column, answers: Memo, typecode: str = "i") -> Column:
    """Look up each cell. The answers are numbers, of a type as the module `array` spells it."""
    return list(map(answers.__getitem__, column))


def paired(first: Column, second: Column, code: Memo) -> Column:
    """Return the code of each row's pair of cells."""
    return list(map(code.__getitem__, zip(first, second, strict=True)))


def days(column: Column, code: Memo) -> Column:
    """Look up each cell, given that its time of day does not count."""
    return mapped(column, code)


def failing(column: Column, fails: Memo, hint: str = "") -> list[int]:
    """Return the numbers of the rows whose cells fail a test. No number above 0 does, nor text without the `hint`."""
    return list(compress(count(), mapped(column, fails)))


def keys(columns: Sequence[Column]) -> Column:
    """Return each row's key."""
    return list(map(KEY_JOINER.join, zip(*(map(key_text, column) for column in columns), strict=True)))


def zipped(columns: Sequence[Column], rows: int) -> Column:
    """List each row's codes from several columns. Here and below, the code 0 is a blank, and is left out."""
    return [tuple(filter(None, row)) for row in zip(*columns, strict=True)] or [()] * rows


def coded(lists: Iterable[Iterable[Any]], code: Memo) -> Column:
    """List the codes of the cells that each row lists."""
    return [tuple(filter(None, map(code.__getitem__, cells))) for cells in lists]


def split(column: Column, mark: str, members: Callable[[Any], Iterable[Any]], code: Memo) -> Column:
    """List the codes of each cell's `members`, which are most often its parts between the marks."""
    return coded(map(members, column), code)


def purchases(piece: Table, key: Sequence[Column]) -> Table:
    """Complete a piece that has a single code, and perhaps a single amount, in each row."""
    lists = {name: list(zip(piece[name])) for name in (ITEMS, AMOUNTS) if name in piece}
    return piece | lists | {KEY: keys(key)}


def joined(pieces: list[Table]) -> Table:
    """Put pieces one after another, and empty the list. A mark that one lacks is blank there."""
    names = dict.fromkeys(chain.from_iterable(pieces))
    whole = {name: [cell for piece in pieces for cell in piece.get(name) or [0] * length(piece)] for name in names}
    pieces.clear()
    return whole


def same(number: int, rows: int) -> Column:
    """Return a mark that is the same in all rows."""
    return [number] * rows


def size(piece: Table) -> int:
    """Return the number of codes in a piece."""
    return sum(map(len, piece.get(ITEMS, ())))


def weight(piece: Table) -> int:
    """Return about how many bytes it takes to hold a piece, and to make baskets of it."""
    return 40 * size(piece) + 100 * len(piece) * length(piece)


def tally(piece: Table) -> dict[int, int]:
    """Count each code that occurs."""
    return Counter(chain.from_iterable(piece[ITEMS]))


def repeated(piece: Table) -> dict[str, int]:
    """Count each key that occurs more than once, in the order of their first rows."""
    return {key: rows for key, rows in Counter[str](piece[KEY]).items() if rows > 1}


def dealt(piece: Table, buckets: int, depth: int) -> Iterator[Table]:
    """Yield a piece for each bucket, so that equal keys are in one. Each `depth` deals the same keys differently."""
    from zlib import crc32

    chosen: list[list[int]] = [[] for _ in range(buckets)]
    for row, key in enumerate(piece[KEY]):
        chosen[(crc32(key.encode(errors="replace")) >> 8 * depth) % buckets].append(row)
    return (taken(piece, rows) for rows in chosen)


def merged(piece: Table) -> tuple[Table, dict[Any, list[str]]]:
    """Make one row of the rows with one key. Also return, for each mark, the keys whose rows differ in it."""
    items: dict[str, list[int]] = {}
    for key, codes in zip(piece[KEY], piece[ITEMS], strict=True):
        items.setdefault(key, []).extend(codes)
    whole: Table = {KEY: list(items), ITEMS: list(items.values())}
    mixed = {}
    for name in marks(piece):
        filled = [(key, value) for key, value in zip(piece[KEY], piece[name], strict=True) if value]
        last = dict(filled)
        differing = {key for key, value in filled if last[key] != value}
        whole[name], mixed[name] = [last.get(key, 0) for key in items], [key for key in items if key in differing]
    return whole, mixed


def itemless(piece: Table, labels: Sequence[Label | None]) -> list[int]:
    """Return the numbers of the rows in which no code has a label."""
    return [row for row, codes in enumerate(piece[ITEMS]) if all(labels[code] is None for code in codes)]


def baskets_of(piece: Table, labels: Sequence[Label | None]) -> Baskets:
    """Return the baskets whose codes have these labels. A code that is no item, or is not in use, has None."""
    offsets = array("q", accumulate(map(len, piece[ITEMS]), initial=0))
    return from_codes(offsets, array("i", chain.from_iterable(piece[ITEMS])), labels)
