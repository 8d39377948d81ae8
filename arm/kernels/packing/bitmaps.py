"""Baskets in the vertical layout: for each item, a bitmap of the baskets that hold it."""

from typing import Any

import numba
import numpy as np

from arm.kernels.instructions import popcount
from arm.kernels.packing.matrix import codes_of_matrix
from arm.runtime.jit import Array, lean_kernel
from arm.runtime.threads import even_spans, in_threads
from arm.tables import Rows


class BitmapRows(Rows):
    """Rows that came from a dense one-hot matrix, held as a bitmap for each item.

    The miner wants just that, so the offsets and items, which take longer to make than many a search, wait until asked.
    """

    __slots__ = ("bitmaps", "counts", "total")

    def __init__(self, bitmaps: Array, total: int) -> None:
        self.bitmaps, self.total, self.counts = bitmaps, total, np.empty(len(bitmaps), np.int64)
        _count(bitmaps, self.counts)

    def __len__(self) -> int:
        return self.total

    def __getattr__(self, name: str) -> Any:
        if name not in Rows.__slots__:
            raise AttributeError(name)
        cells = np.unpackbits(self.bitmaps.view(np.uint8), axis=1, count=self.total, bitorder="little")
        Rows.__init__(self, *codes_of_matrix(cells.view(bool).T).arrays())
        return getattr(self, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return Rows(self.offsets, self.items).__reduce__()

    def renumbered(self, ids: list[int]) -> "BitmapRows":
        """Give item `i` the id `ids[i]`, merging items with the same one and dropping those with a negative one."""
        bitmaps = np.zeros((max(ids, default=-1) + 1, self.bitmaps.shape[1]), np.int64)
        for item, new in enumerate(ids):
            if new >= 0:
                bitmaps[new] |= self.bitmaps[item]
        return BitmapRows(bitmaps, self.total)


@lean_kernel
def _count(bitmaps: Array, counts: Array) -> None:
    for item in range(len(bitmaps)):
        count = 0
        for word in range(bitmaps.shape[1]):
            count += popcount(bitmaps[item, word])
        counts[item] = count


@lean_kernel
def _pack(cells: Array, first: int, last: int, bitmaps: Array, words: Array) -> None:
    """Fill the words from `first` up to `last`, from a matrix that is stored by row."""
    for word in range(first, last):
        for row in range(64 * word, min(64 * word + 64, len(cells))):
            for item in range(len(words)):
                words[item] |= (cells[row, item] != 0) << (row & 63)
        for item in range(len(words)):
            bitmaps[item, word], words[item] = words[item], 0


def packed(present: Array, workers: int) -> BitmapRows:
    """Turn a matrix of booleans, with a row for each basket, into bitmaps."""
    total, width = present.shape
    bitmaps = np.zeros((width, (total + 63) // 64), np.int64)
    if abs(present.strides[0]) < abs(present.strides[1]):
        bitmaps.view(np.uint8)[:, : (total + 7) // 8] = np.packbits(present.T, axis=1, bitorder="little")
    else:
        cells = np.ascontiguousarray(present).view(np.uint8)
        cells.flags.writeable = False  # one type, so one compilation
        spans = even_spans(np.arange(bitmaps.shape[1] + 1) * width * 4, workers)
        in_threads(lambda span: _pack(cells, *span, bitmaps, np.zeros(width, np.int64)), spans, workers)
    return BitmapRows(bitmaps, total)


@lean_kernel
def _fill(offsets: Array, items: Array, numbers: Array, first: int, last: int, bitmaps: Array, column: Array) -> None:
    """Fill the words from `first` up to `last`. Each 64 baskets go into one small `column`, which stays cached."""
    for word in range(first, last):
        for row in range(64 * word, min(64 * word + 64, len(offsets) - 1)):
            for at in range(offsets[row], offsets[row + 1]):
                column[numba.uintp(items[numba.uintp(at)])] |= 1 << (row & 63)
        for number in range(len(numbers)):
            bitmaps[number, word], column[numbers[number]] = column[numbers[number]], 0


def bitmaps_of(baskets: Rows, wanted: Array, width: int, workers: int) -> Array:
    """Return a row of 64-bit words for each wanted item. Item ids are below `width`."""
    if isinstance(baskets, BitmapRows):
        return baskets.bitmaps[wanted]
    offsets, items = baskets.arrays()
    bitmaps = np.empty((len(wanted), (len(baskets) + 63) // 64), np.int64)
    spans = even_spans(np.append(offsets[:-1:64], offsets[-1]), workers)
    in_threads(lambda span: _fill(offsets, items, wanted, *span, bitmaps, np.zeros(width, np.int64)), spans, workers)
    return bitmaps
