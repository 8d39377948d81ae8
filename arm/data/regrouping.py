"""Making `Rows` from other `Rows`, with no Python object for each row."""

from array import array
from collections.abc import Collection, Sequence
from itertools import accumulate
from typing import Any

from arm.runtime import engine
from arm.runtime.loops import loop, zeros
from arm.tables import Item, Rows


def split(rows: Rows, assigned: "array[int]", parts: int) -> list[Rows]:
    """Send row `i` to part `assigned[i]`, keeping their order. The parts share two buffers.

    >>> [list(part) for part in split(Rows.of([(0,), (1, 2), ()]), array("i", [1, 0, 1]), 2)]
    [[(1, 2)], [(0,), ()]]
    """
    heights, lengths = zeros("q", parts), zeros("q", parts)
    if len(assigned) != len(rows) or not _measure(rows.offsets, assigned, heights, lengths):
        raise ValueError(f"each basket needs one part in range({parts})")
    tops = array("q", accumulate((height + 1 for height in heights), initial=0))
    starts = array("q", accumulate(lengths, initial=0))
    offsets, items = zeros("q", tops[-1]), zeros("i", starts[-1])
    _scatter(rows.offsets, rows.items, assigned, tops[:], starts, offsets, items)
    return [
        Rows(memoryview(offsets)[tops[part] : tops[part + 1]], memoryview(items)[starts[part] : starts[part + 1]])
        for part in range(parts)
    ]


@loop
def _measure(offsets: Any, assigned: Any, heights: Any, lengths: Any) -> bool:
    for row, part in enumerate(assigned):
        if not 0 <= part < len(heights):
            return False
        heights[part] += 1
        lengths[part] += offsets[row + 1] - offsets[row]
    return True


@loop
def _scatter(offsets: Any, items: Any, assigned: Any, tops: Any, starts: Any, new_offsets: Any, new_items: Any) -> None:
    for row, part in enumerate(assigned):
        start, stop, filled = offsets[row], offsets[row + 1], new_offsets[tops[part]]
        shift = starts[part] + filled - start
        for place in range(start, stop):
            new_items[place + shift] = items[place]
        tops[part] += 1
        new_offsets[tops[part]] = filled + stop - start


def concatenated(pieces: Sequence[Rows]) -> Rows:
    """Put the rows of several pieces one after another.

    >>> list(concatenated([Rows.of([(0, 1)]), Rows.of([]), Rows.of([(), (2,)])]))
    [(0, 1), (), (2,)]
    """
    offsets, items = zeros("q", sum(map(len, pieces)) + 1), zeros("i", sum(len(piece.items) for piece in pieces))
    row = 0
    for piece in pieces:
        _append(piece.offsets, piece.items, row, offsets, items)
        row += len(piece)
    return Rows(offsets, items)


@loop
def _append(offsets: Any, items: Any, row: int, new_offsets: Any, new_items: Any) -> None:
    shift = new_offsets[row]
    for place, offset in enumerate(offsets):
        new_offsets[row + place] = shift + offset
    for place, item in enumerate(items):
        new_items[shift + place] = item


def renumbered(rows: Rows, ids: "array[int]") -> Rows:
    """Replace each item by `ids[item]`, or leave it out where that is -1. The new ids must keep the items' order.

    An item past the end of `ids` stays as it is.

    >>> list(renumbered(Rows.of([(0, 1, 2), (1,)]), array("i", [4, -1, 7])))
    [(4, 7), ()]
    """
    offsets, items = zeros("q", len(rows) + 1), zeros("i", len(rows.items))
    _renumber(rows.offsets, rows.items, ids, offsets, items)
    del items[offsets[-1] :]
    return Rows(offsets, items)


@loop
def _renumber(offsets: Any, items: Any, ids: Any, new_offsets: Any, new_items: Any) -> None:
    filled = 0
    for row in range(len(offsets) - 1):
        for place in range(offsets[row], offsets[row + 1]):
            item = items[place]
            new_items[filled] = ids[item] if item < len(ids) else item
            filled += new_items[filled] >= 0
        new_offsets[row + 1] = filled


def without(rows: Rows, dropped: Collection[Item]) -> Rows:
    """Leave some items out of every row.

    >>> list(without(Rows.of([(0, 1, 2), (1,)]), [1]))
    [(0, 2), ()]
    """
    ids = array("i", range(max(dropped, default=-1) + 1))
    for item in dropped:
        ids[item] = -1
    return renumbered(rows, ids)


def with_item(rows: Rows, item: Item) -> Rows:
    """Put an item, which no row has, in its place in every row.

    >>> list(with_item(Rows.of([(0, 2), (3,), ()]), 1))
    [(0, 1, 2), (1, 3), (1,)]
    """
    offsets, items = zeros("q", len(rows) + 1), zeros("i", len(rows.items) + len(rows))
    _insert(rows.offsets, rows.items, item, offsets, items)
    return Rows(offsets, items)


@loop
def _insert(offsets: Any, items: Any, new: int, new_offsets: Any, new_items: Any) -> None:
    for row in range(len(offsets) - 1):
        gap = offsets[row] + row
        for place in range(offsets[row], offsets[row + 1]):
            new_items[place + row + (items[place] > new)] = items[place]
            gap += items[place] < new
        new_items[gap], new_offsets[row + 1] = new, offsets[row + 1] + row + 1


def holding(rows: Rows, wanted: Collection[Item]) -> "array[int]":
    """Mark with 1 the rows that hold at least one of the wanted items.

    >>> holding(Rows.of([(0, 1), (2,), ()]), [1]).tolist()
    [1, 0, 0]
    """
    is_wanted, marks = zeros("i", max(wanted, default=-1) + 2), zeros("i", len(rows))
    for item in wanted:
        is_wanted[item] = 1
    _mark(rows.offsets, rows.items, is_wanted, marks)
    return marks


@loop
def _mark(offsets: Any, items: Any, is_wanted: Any, marks: Any) -> None:
    for row in range(len(marks)):
        for place in range(offsets[row], offsets[row + 1]):
            marks[row] |= is_wanted[min(items[place], len(is_wanted) - 1)]


def transposed(rows: Rows, width: int) -> Rows:
    """Return, for each of `width` items, the numbers of the rows that hold it. This needs NumPy.

    >>> list(transposed(Rows.of([(0, 2), (2,)]), 3))
    [(0,), (), (0, 1)]
    """
    if engine.compiled(len(rows.items) / 30, "transposing"):
        from arm.kernels.packing.rows import transposed

        return transposed(rows, width)
    import numpy as np

    from arm.tables.ragged import offsets_of, owners

    offsets, items = rows.arrays()
    order = items.astype(np.min_scalar_type(width)).argsort(kind="stable")  # up to 16 bits, that is a radix sort
    return Rows(offsets_of(np.bincount(items, minlength=width)), owners(offsets)[order].astype(np.int32))


def distinct(rows: Rows) -> Rows:
    """Keep the first of equal rows.

    >>> list(distinct(Rows.of([(0, 1), (1,), (0, 1)])))
    [(0, 1), (1,)]
    """
    if not engine.compiled(len(rows), "row index"):
        return Rows.of(dict.fromkeys(rows))
    from arm.kernels.lookup import indexed
    from arm.tables.ragged import taken

    return taken(rows, indexed(rows)[1])
