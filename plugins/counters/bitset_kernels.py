"""The kernels of `compiled-bitset`, and their driver.

A bitmap for every item would take items x baskets bits, most of them zero. So only the *common* items, whose bitmaps
are no larger than their lists of baskets, get one. A candidate with a rare item is counted in short bitmaps, made on
the spot over the baskets of its rarest item and shared by all candidates with the same one.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numba
import numpy as np

from arm.kernels.instructions import popcount
from arm.kernels.packing.bitmaps import bitmaps_of
from arm.kernels.packing.rows import item_counts, transposed
from arm.runtime.jit import Array, kernel, lean_kernel, routine
from arm.runtime.threads import cores, even_spans, in_threads
from arm.tables import Itemset, Rows
from arm.tables.ragged import offsets_of

_TASK = 1 << 25  # words to intersect in one call: some tens of milliseconds at most


class _Candidates(NamedTuple):
    offsets: Array
    items: Array
    counts: Array


@lean_kernel
def _find_rarest(candidates: _Candidates, counts: Array, rarest: Array) -> None:
    for row in range(len(rarest)):
        rarest[row] = candidates.items[candidates.offsets[row]]
        for item in candidates.items[candidates.offsets[row] + 1 : candidates.offsets[row + 1]]:
            rarest[row] = item if counts[item] < counts[rarest[row]] else rarest[row]


@routine
def _intersect(candidates: _Candidates, rows: Array, bitmaps: Array, numbers: Array, prefixes: Array) -> None:
    """Count candidates. `prefixes[d]` is the intersection of the first d items, kept while they stay the same."""
    offsets, items, counts = candidates
    before = items[:0]
    for word in range(bitmaps.shape[1]):
        prefixes[0, word] = -1
    for row in rows:
        candidate, shared, count = items[offsets[row] : offsets[row + 1]], 0, 0
        while shared < min(len(before), len(candidate) - 1) and before[shared] == candidate[shared]:
            shared += 1
        for depth in range(shared, len(candidate)):
            bitmap, old, new, count = bitmaps[numbers[candidate[depth]]], prefixes[depth], prefixes[depth + 1], 0
            for word in range(len(bitmap)):
                both = new[word] = old[word] & bitmap[word]
                count += popcount(both)
        counts[row], before = count, candidate


@kernel
def _count_common(candidates: _Candidates, rows: Array, bitmaps: Array, numbers: Array, longest: int) -> None:
    _intersect(candidates, rows, bitmaps, numbers, np.empty((longest + 1, bitmaps.shape[1]), np.int64))


@kernel
def _count_rare(candidates: _Candidates, rows: Array, rarest: Array, layouts: tuple[Array, ...], longest: int) -> None:
    """Count candidates that come grouped by their rarest item."""
    offsets, items, starts, all_holders = layouts
    numbers, first = np.zeros(len(starts), np.int32), 0  # bitmap 0 takes the items that no candidate has
    while first < len(rows):
        key, last, needed = rarest[rows[first]], first, 1
        while last < len(rows) and rarest[rows[last]] == key:
            for item in candidates.items[candidates.offsets[rows[last]] : candidates.offsets[rows[last] + 1]]:
                if not numbers[item]:
                    numbers[item] = needed
                    needed += 1
            last += 1
        holders = all_holders[starts[key] : starts[key + 1]]
        bitmaps = np.zeros((needed, (len(holders) + 63) // 64), np.int64)
        for bit in range(len(holders)):
            for item in items[offsets[holders[bit]] : offsets[holders[bit] + 1]]:
                bitmaps[numba.uintp(numbers[numba.uintp(item)]), bit >> 6] |= 1 << (bit & 63)
        _intersect(candidates, rows[first:last], bitmaps, numbers, np.empty((longest + 1, bitmaps.shape[1]), np.int64))
        for row in rows[first:last]:
            for item in candidates.items[candidates.offsets[row] : candidates.offsets[row + 1]]:
                numbers[item] = 0
        first = last


class BitmapIndex:
    """Some baskets, ready for counting."""

    def __init__(self, baskets: Rows) -> None:
        items = baskets.arrays()[1]
        self.baskets, self.absent = baskets, int(items.max(initial=-1)) + 1  # it stands for every item that none holds
        self.counts = item_counts(items, self.absent + 1)
        self.is_common = 32 * self.counts > len(baskets)
        common = np.flatnonzero(self.is_common).astype(np.int32)
        self.bitmaps = bitmaps_of(baskets, common, self.absent + 1, cores())
        self.numbers = np.cumsum(self.is_common, dtype=np.int32) - 1

    @cached_property
    def layouts(self) -> tuple[Array, ...]:
        """The offsets and the items of the baskets, and then the offsets and the baskets of the items."""
        return *self.baskets.arrays(), *transposed(self.baskets, self.absent).arrays()

    def count(self, itemsets: Sequence[Itemset]) -> Array:
        """Return a NumPy array of counts."""
        offsets, items = Rows.of(itemsets).arrays()
        lengths, rarest = np.diff(offsets), np.empty(len(itemsets), np.int32)
        candidates = _Candidates(offsets, np.minimum(items, self.absent), np.empty(len(itemsets), np.int64))
        _find_rarest(candidates, self.counts, rarest)
        candidates.counts[:] = self.counts[rarest]  # which is final for single items, and where it is 0
        pending, common = (lengths > 1) & (candidates.counts > 0), self.is_common[rarest]
        longest = int(lengths.max(initial=0))

        rows = np.flatnonzero(pending & common)
        pieces = _pieces(rows, lengths[rows] * (self.bitmaps.shape[1] + 16))
        in_threads(lambda some: _count_common(candidates, some, self.bitmaps, self.numbers, longest), pieces, cores())

        rows = np.flatnonzero(pending & ~common)
        rows = rows[np.argsort(rarest[rows].astype(np.min_scalar_type(self.absent)), kind="stable")]
        holders, opens_group = candidates.counts[rows], np.diff(rarest[rows], prepend=-1) != 0
        pieces = _pieces(rows, lengths[rows] * (holders // 64 + 16) + opens_group * holders * 128)
        in_threads(lambda some: _count_rare(candidates, some, rarest, self.layouts, longest), pieces, cores())
        return candidates.counts


def _pieces(rows: Array, work: Array) -> list[Array]:
    before = offsets_of(work)
    spans = even_spans(before, max(4 * cores(), int(before[-1]) // _TASK), _TASK // 32)
    return [rows[first:last] for first, last in spans]
