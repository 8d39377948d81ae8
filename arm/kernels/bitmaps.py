"""Baskets in the vertical layout: for each item, a bitmap of the baskets that hold it."""

import numba
import numpy as np

from arm.kernels.jit import Array, kernel
from arm.kernels.threads import even_spans, in_threads
from arm.tables import Rows


@kernel
def _fill(offsets: Array, items: Array, numbers: Array, first: int, last: int, bitmaps: Array, column: Array) -> None:
    """Fill the words from `first` up to `last`. Each 64 baskets go into one small `column`, which stays cached."""
    for word in range(first, last):
        for row in range(64 * word, min(64 * word + 64, len(offsets) - 1)):
            for item in items[offsets[row] : offsets[row + 1]]:
                column[numba.uintp(item)] |= 1 << (row & 63)
        for number in range(len(numbers)):
            bitmaps[number, word], column[numbers[number]] = column[numbers[number]], 0


def bitmaps_of(baskets: Rows, wanted: Array, width: int, workers: int) -> Array:
    """Return a row of 64-bit words for each wanted item. Item ids are below `width`."""
    offsets, items = baskets.arrays()
    bitmaps = np.empty((len(wanted), (len(baskets) + 63) // 64), np.int64)
    spans = even_spans(np.append(offsets[:-1:64], offsets[-1]), workers)
    in_threads(lambda span: _fill(offsets, items, wanted, *span, bitmaps, np.zeros(width, np.int64)), spans, workers)
    return bitmaps
