"""Counting and tidying the items of flat rows."""

from collections.abc import Sequence

import numba
import numpy as np

from arm.kernels.sorting import sort_each
from arm.runtime.jit import Array, lean_kernel
from arm.runtime.threads import cores, even_spans, in_threads
from arm.tables import Rows
from arm.tables.ragged import offsets_of


class Draft(Rows):
    """Rows of codes in a NumPy array that nothing else holds, so that `tidy_rows` may write over it."""


@lean_kernel
def _count_items(items: Array, counts: Array) -> None:
    for item in items:
        counts[numba.uintp(item)] += 1


def item_counts(items: Array, width: int) -> Array:
    """Count each of `width` ids. Unlike `np.bincount`, this makes no 64-bit copy and releases the GIL."""
    counts = np.zeros(width, np.int64)
    _count_items(items, counts)
    return counts


@lean_kernel
def _transpose(offsets: Array, items: Array, cursors: Array, holders: Array) -> None:
    for row in range(len(offsets) - 1):
        for at in range(offsets[row], offsets[row + 1]):
            item = numba.uintp(items[numba.uintp(at)])
            holders[numba.uintp(cursors[item])] = row
            cursors[item] += 1


def transposed(rows: Rows, width: int) -> Rows:
    """Return, for each of `width` items, the numbers of the rows that hold it."""
    offsets, items = rows.arrays()
    starts, holders = offsets_of(item_counts(items, width)), np.empty(len(items), np.int32)
    _transpose(offsets, items, starts.copy(), holders)
    return Rows(starts, holders)


@lean_kernel
def _tidy(offsets: Array, codes: Array, ids: Array, items: Array, starts: Array, seen: Array) -> None:
    """Write each row's distinct ids in ascending order, one row after another, and where each row starts."""
    end, ascending = 0, True
    for row in range(len(starts) - 1):
        previous = -1
        for at in range(offsets[row], offsets[row + 1]):
            item = ids[numba.uintp(codes[numba.uintp(at)])]
            if item >= 0 and seen[numba.uintp(item)] != row:
                seen[numba.uintp(item)] = row
                items[numba.uintp(end)] = item
                end += 1
                ascending &= previous < item
                previous = item
        starts[row + 1] = end
    if not ascending:
        sort_each(items, starts, len(starts) - 1, numba.int64(0))


def tidy_rows(raw: Rows, ids: Sequence[int]) -> Rows:
    """Replace each code by its id, drop repeats and negative ids, and sort each row."""
    offsets, codes = raw.arrays()
    new = np.array(ids, np.int32)
    items: Array = raw.items.obj if isinstance(raw, Draft) else np.empty(len(codes), np.int32)

    def tidy(span: tuple[int, int]) -> tuple[Array, Array]:
        first, last = span
        room, starts = items[offsets[first] :], np.zeros(last - first + 1, np.int64)
        _tidy(offsets[first:], codes, new, room, starts, np.full(len(new), -1, np.int32))
        return room[: starts[-1]], starts

    pieces = in_threads(tidy, even_spans(offsets, cores()), cores())
    if sum(len(piece) for piece, _ in pieces) == len(codes):
        return Rows(offsets, items)
    lengths = np.concatenate([np.diff(starts) for _, starts in pieces])
    return Rows(offsets_of(lengths), np.concatenate([piece for piece, _ in pieces]))
