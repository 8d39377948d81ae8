"""Finding many itemsets in a table at once, by fingerprint.

Each item has a random 64-bit number, and an itemset's fingerprint is their sum. So that of a subset or a union costs
an addition, with nothing to sort. Two different itemsets share a fingerprint with a chance of 1 in 2 * 10^19.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arm.ragged import sums
from arm.tables import Rows

_SLOTS_PER_ROW = 4


def item_prints(items: NDArray[Any]) -> NDArray[Any]:
    """Return each item's number: its id, scrambled as in the SplitMix64 generator."""
    mixed = np.arange(1, items.max(initial=0) + 2, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray(mixed[items])


def fingerprints(rows: Rows) -> NDArray[Any]:
    """Return the fingerprint of each row."""
    offsets, items = rows.arrays()
    return sums(offsets, item_prints(items))


class Lookup:
    """A hash table from fingerprints to their positions, with linear probing.

    >>> Lookup(fingerprints(Rows.of([(0,), (0, 1)]))).find(fingerprints(Rows.of([(0, 1), (1,)]))).tolist()
    [1, -1]
    """

    def __init__(self, prints: NDArray[Any]) -> None:
        self._bits = (_SLOTS_PER_ROW * len(prints) + 1).bit_length()
        order = np.argsort(prints)
        steps = np.arange(len(prints))
        slots = np.maximum.accumulate(self._home(prints[order]) - steps) + steps  # the first free slot from home on
        self._rows = np.full(2**self._bits + len(prints) + 1, -1, np.int32)
        self._rows[slots] = order
        self._prints = np.append(prints, np.uint64(0))

    def _home(self, prints: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(prints >> np.uint64(64 - self._bits)).view(np.int64)

    def find(self, prints: NDArray[Any]) -> NDArray[Any]:
        """Return the position of each fingerprint, or -1 where the table lacks it."""
        slots = self._home(prints)
        rows = self._rows[slots]
        unsettled = np.flatnonzero((self._prints[rows] != prints) & (rows >= 0))
        while len(unsettled):
            slots[unsettled] += 1
            rows[unsettled] = tried = self._rows[slots[unsettled]]
            unsettled = unsettled[(self._prints[tried] != prints[unsettled]) & (tried >= 0)]
        return np.asarray(rows)
