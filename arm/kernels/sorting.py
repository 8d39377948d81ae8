"""The one sort that kernels use. Numba's own mispredicts a branch at every other comparison, and compiles slowly."""

import numba

from arm.kernels.instructions import LANES, popcount, smaller_bits
from arm.kernels.jit import Array, routine, step

_FEW = 2 * LANES
SCRATCH = _FEW + 128
"""The length of the scratch array, of the values' type, that `sort` needs."""


@step
def _sort_few(values: Array, first: int, last: int, scratch: Array) -> None:
    """Put each value straight in its place, which is the number of smaller ones: two vector comparisons."""
    for at in range(last - first):
        scratch[at] = values[numba.uintp(first + at)]
    in_use = (1 << (last - first)) - 1
    for at in range(last - first):
        value = scratch[at]
        smaller = smaller_bits(scratch, 0, value) | smaller_bits(scratch, LANES, value) << LANES
        values[numba.uintp(first + popcount(smaller & in_use))] = value


@step
def _partition(values: Array, first: int, last: int) -> int:
    """Lomuto's partition, with no branch: every value is swapped, and only a smaller one moves the border."""
    size = last - first
    a, b, c = first + size * 3 // 13, first + size // 2, first + size * 9 // 11
    if values[a] > values[b]:
        a, b = b, a
    median = b if values[b] < values[c] else (c if values[a] < values[c] else a)
    pivot = values[median]
    values[median] = values[last - 1]
    border = first
    for at in range(first, last - 1):
        value = values[numba.uintp(at)]
        values[numba.uintp(at)] = values[numba.uintp(border)]
        values[numba.uintp(border)] = value
        border += value < pivot
    values[last - 1] = values[border]
    values[border] = pivot
    return border


@routine
def sort(values: Array, scratch: Array) -> None:
    """Sort distinct signed integers in place, by quicksort."""
    first, last, top = 0, len(values), _FEW
    while True:
        while last - first > _FEW:
            border = _partition(values, first, last)
            if border - first > last - border:  # the larger side waits, so at most 64 ever do
                scratch[top], scratch[top + 1] = first, border
                first = border + 1
            else:
                scratch[top], scratch[top + 1] = border + 1, last
                last = border
            top += 2
        _sort_few(values, first, last, scratch)
        if top == _FEW:
            return
        top -= 2
        first, last = scratch[top], scratch[top + 1]
