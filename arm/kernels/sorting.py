"""The one sort that kernels use. Numba's own mispredicts a branch at every other comparison, and compiles slowly."""

from numba import uintp

from arm.kernels.instructions import sorting_network, stack_words
from arm.runtime.jit import Array, routine

_sort_16, _sort_32 = sorting_network(16), sorting_network(32)


@routine
def sort(values: Array, first: int, last: int) -> None:
    """Sort the distinct signed integers from `first` up to `last`. This is quicksort, down to pieces of 32."""
    waiting, top = stack_words(), 0
    while True:
        size = last - first
        if size > 32:
            a, b, c = first + size * 3 // 13, first + size // 2, first + size * 9 // 11
            if values[a] > values[b]:
                a, b = b, a
            median = b if values[b] < values[c] else (c if values[a] < values[c] else a)
            pivot, border = values[median], first
            values[median] = values[last - 1]
            for at in range(first, last - 1):  # with no branch: each is swapped, and a smaller one moves the border
                value = values[uintp(at)]
                values[uintp(at)], values[uintp(border)] = values[uintp(border)], value
                border += value < pivot
            values[last - 1], values[border] = values[border], pivot
            if border - first > last - border:  # the larger side waits, so at most 64 ever do
                waiting[top], waiting[top + 1], first = first, border, border + 1
            else:
                waiting[top], waiting[top + 1], last = border + 1, last, border
            top += 2
            continue
        if size > 16:
            _sort_32(values, first, size)
        elif size > 1:
            _sort_16(values, first, size)
        if not top:
            return
        top -= 2
        first, last = waiting[top], waiting[top + 1]


@routine
def sort_each(values: Array, starts: Array, rows: int, gap: int) -> None:
    """Sort each of some rows, which end `gap` before the next one starts.

    Neighbours are not sorted in turn: a vector load would wait for the store before it, which it overlaps.
    """
    for batch in range(0, rows, 128):
        for turn in range(batch, min(batch + 8, rows)):
            for row in range(turn, min(batch + 128, rows), 8):
                sort(values, starts[row], starts[row + 1] - gap)
