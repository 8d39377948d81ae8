"""Mining several levels of a catalogue with any miner, so that an item is never beside its own ancestor.

A basket with milk always holds dairy, so the two together say nothing, and nor does any itemset with both (Srikant and
Agrawal, 1995). A miner sees only ids, and would list them all. So the search is split. The itemsets with milk are mined
in milk's baskets, with dairy taken out, and the others with milk taken out. Each branch is split again, until it has
no relatives left, or is so small that dropping them from its answer costs less than a further split.
"""

from contextlib import suppress
from copy import copy
from typing import Any

import numpy as np

from arm.data.regrouping import concatenated, renumbered, transposed
from arm.mining.answering import find_itemsets
from arm.mining.ordering import ordered
from arm.mining.tally.kin import Kin
from arm.query import Query, Run
from arm.runtime.errors import LimitError
from arm.strategies import Miner
from arm.tables import ItemsetTable, Rows
from arm.tables.ragged import taken

_SMALL = 30_000  # itemsets, with their relatives


def find_unrelated(kin: Kin, miner: Any, baskets: Any, query: Query, run: Run) -> ItemsetTable:
    """Do as `find_itemsets` does. An itemset is closed, maximal or at the top among those that hold no relatives."""
    if miner.name == "son":  # the baskets may be on disk, where a split would cost a pass, so each part splits its own
        splitting = copy(miner)
        splitting.miner = _Splitting(miner.miner, kin)
    else:
        splitting = _Splitting(miner, kin)
    return find_itemsets(_Sifting(splitting, kin, query.containing), baskets, query._replace(containing=None), run)


class _Sifting(Miner):
    """Drops the itemsets with relatives from a miner's answer. The core derives the rest from what is left."""

    answers = frozenset({"max_length"})

    def __init__(self, miner: Miner, kin: Kin, containing: frozenset[int] | None = None) -> None:
        self.name, self.summary = miner.name, miner.summary  # so that a failure is blamed on that miner
        self.miner, self.kin, self.containing = miner, kin, containing

    def mine(self, baskets: Any, query: Query, run: Run) -> ItemsetTable:
        found = find_itemsets(self.miner, baskets, query._replace(containing=self.containing), run)
        kept = np.ones(len(found), bool)
        for size in found.sizes():
            columns, marks = found.matrix(size).T, kept[found.start(size) : found.start(size + 1)]
            for place in range(1, size):
                marks &= ~self.kin.of(columns[:place], columns[place]).any(0)
        return ItemsetTable(taken(found.rows, kept), found.arrays()[2][kept])


class _Splitting(_Sifting):
    """Splits a search that is not small by each of its `members`: the frequent items with a frequent ancestor."""

    def mine(self, baskets: Rows, query: Query, run: Run) -> ItemsetTable:
        with suppress(LimitError):
            return super().mine(baskets, query, run._replace(limit=min(run.limit, _SMALL)))
        least, lineages = query.min_count(len(baskets)), self.kin.lineages
        left = np.bincount(baskets.arrays()[1], minlength=lineages.shape[1]) >= least
        members = np.flatnonzero(left & (left[lineages] & (lineages != lineages[0])).any(0)).tolist()
        baskets, tables = _only(baskets, left), []
        starts, holders = transposed(baskets, len(left)).arrays()
        for item in members:
            allowed = left & (~self.kin.of(lineages[0], item) | (lineages[0] == item))
            own = _only(taken(baskets, holders[starts[item] : starts[item + 1]]), allowed)
            asked = query._replace(min_support=least / len(own), containing=frozenset({item}))
            tables.append(find_itemsets(self, own, asked, run))
            run.check(sum(map(len, tables)), "itemsets")
            left[item] = False
        tables.append(find_itemsets(self.miner, _only(baskets, left), query, run))
        counts: Any = np.concatenate([table.counts for table in tables])
        return ordered(concatenated([table.rows for table in tables]), counts)


def _only(baskets: Rows, kept: Any) -> Rows:
    return renumbered(baskets, np.where(kept, np.arange(len(kept), dtype=np.int32), np.int32(-1)))  # type: ignore[arg-type]
