"""Tallying baskets that are in memory. This is the plain way, and `part_kernels` is its compiled twin."""

from collections.abc import Iterable
from functools import cached_property, partial, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arm.data.regrouping import transposed
from arm.mining.answering import BasketCount
from arm.mining.tally.breakdown import Breakdown
from arm.runtime import engine
from arm.tables import Itemset, Rows
from arm.tables.ragged import spans


class Part:
    """Baskets over `items` items, the stratum of each basket, and the amount of each entry if there are amounts.

    No itemset may be empty.

    >>> part = Part(Rows.of([(0, 1), (0, 1, 2), (1, 2)]), 3, np.array([0, 1, 0]), np.arange(7.0))
    >>> part.by_stratum(Rows.of([(1,), (0, 2)]))
    Breakdown(offsets=array([0, 2, 3]), columns=array([0, 1, 1], dtype=int32), counts=array([2, 1, 1]))
    >>> part.amounts(Rows.of([(0, 1)])).tolist()
    [6.0]
    """

    def __init__(self, rows: Rows, items: int, strata: NDArray[Any], amounts: Any = None) -> None:
        self._rows, self._items, self._strata, self._amounts = rows, items, strata, amounts
        self.counts = BasketCount(rows)  # with nothing to break down, a tally is a counter's job

    def by_stratum(self, itemsets: Rows) -> Breakdown:
        """Count the baskets of each itemset in each stratum. A row's strata are in order."""
        if self._compiles(itemsets):
            return Breakdown.of(self._compiled.by_stratum(itemsets))
        return _counted(self._strata[self._cover(itemset)] for itemset in itemsets)

    def by_basket(self, itemsets: Rows) -> Breakdown:
        """List the baskets of each itemset."""
        if self._compiles(itemsets):
            return Breakdown.of(self._compiled.by_basket(itemsets))
        return _counted(map(self._cover, itemsets))

    def by_item(self, itemsets: Rows, first: NDArray[Any], least: NDArray[Any]) -> Breakdown:
        """Count the items in each itemset's baskets, from its `first` on. Counts below its `least` may be left out."""
        if self._compiles(itemsets):
            return Breakdown.of(self._compiled.by_item(itemsets, first, least))
        held = (self._rows.arrays()[1][self._entries(itemset)] for itemset in itemsets)
        return _counted(items[items >= start] for items, start in zip(held, first, strict=True))

    def amounts(self, itemsets: Rows) -> Any:
        """Sum the amounts of each itemset's own items, in the baskets that hold them all."""
        items, amounts = self._rows.arrays()[1], np.array(self._amounts, float)
        if self._compiles(itemsets):
            return self._compiled.amounts(itemsets, amounts)
        held = zip(map(self._entries, itemsets), itemsets, strict=True)
        return np.array([amounts[entries[np.isin(items[entries], own)]].sum() for entries, own in held], float)

    def _compiles(self, itemsets: Rows) -> bool:
        return engine.compiled(len(itemsets) * (30 + len(self._rows) / 200) + len(self._rows.items) / 20, "tally")

    @cached_property
    def _compiled(self) -> Any:
        from arm.mining.tally.part_kernels import CompiledPart

        return CompiledPart(self._rows, self._items, self._strata)

    @cached_property
    def _holders(self) -> tuple[NDArray[Any], NDArray[Any]]:
        return transposed(self._rows, self._items).arrays()

    def _cover(self, itemset: Itemset) -> NDArray[Any]:
        """Return the numbers of the baskets that hold an itemset."""
        starts, holders = self._holders
        each = [holders[starts[item] : starts[item + 1]] for item in itemset]
        return reduce(partial(np.intersect1d, assume_unique=True), each)

    def _entries(self, itemset: Itemset) -> NDArray[Any]:
        return spans(self._rows.arrays()[0], self._cover(itemset))[0]


def _counted(rows: Iterable[NDArray[Any]]) -> Breakdown:
    each = (np.unique(row, return_counts=True) for row in rows)
    return Breakdown.of([([len(counts)], columns.astype(np.int32), counts) for columns, counts in each])
