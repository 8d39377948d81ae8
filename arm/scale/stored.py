"""Baskets that are kept outside this process's memory, and how SON mines them."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from arm.data.baskets import Label
from arm.data.chunked import Chunked
from arm.data.encoding import sorted_labels
from arm.data.regrouping import distinct, without
from arm.mining.answering import TableCount, find_itemsets
from arm.mining.ordering import ordered
from arm.mining.partitions import Deal, Partitioned
from arm.query import Query, Run, unreported
from arm.runtime.errors import LimitError
from arm.runtime.notices import notify
from arm.scale.budget import Budget
from arm.scale.census import Census
from arm.tables import Count, Itemset, ItemsetTable, Rows

_FEW_PASSES = 4


class Stored(Chunked):
    """Chunks of baskets, parsed once and kept on disk or on a cluster. The budget is that of one task on them."""

    worth_a_part = 1
    """The items that it takes for one more part to save time."""

    def __init__(self, census: Census, budget: Budget) -> None:
        respelled = census.merge_case()
        self.labels, self.reading = tuple(sorted_labels(census.counts)), census.reading
        self.codes = tuple(map(census.codes.get, self.labels)) if census.codes else None
        ids = {label: item for item, label in enumerate(self.labels)}
        self.ids = ids | {name: ids[kept] for name, kept in respelled.items()}
        self._census, self._budget = census, budget.beside(len(self.labels))
        self.room = 5 * self._budget.candidates

    def __len__(self) -> int:
        return self._census.total

    @abstractmethod
    def dealt(self, ids: Mapping[Label, int], deal: Deal) -> Sequence[Rows]:
        """Deal the baskets into parts, without the items that have no id."""

    def mine(self, son: Any, query: Query, run: Run, find: Any = find_itemsets) -> tuple[ItemsetTable, Count | None]:
        """Deal the baskets into parts, and `find` itemsets with a SON. Return also any `Count` that rules will need."""
        needed, total = self._census.needed(query), len(self)
        items = sum(needed.values())
        deal = son.deal(total, query, run, self._budget.parts(total, items), items // self.worth_a_part)
        if son.partitions not in (None, deal.parts):
            notify(f"Using {deal.parts:,} partitions, since one of {son.partitions:,} would not fit in memory.")
        parts = self.dealt({label: item for label, item in self.ids.items() if self.labels[item] in needed}, deal)
        baskets = Partitioned(parts, total, son.executor, son.counter, run, self._budget.candidates)
        table = find(son, baskets, query, run)
        quiet = replace(baskets, run=run._replace(progress=unreported))
        return table, None if query.keeps_subsets else _SubsetCount(son, quiet, table, query.containing)


class _SubsetCount:
    """Counts the subsets that a result lacks, for its rules. It keeps the parts for as long as the result lives.

    A call takes a pass, which suits a caller that asks for many itemsets at once. For one that keeps asking, all
    that it could ask for is mined instead, unless that is too much.
    """

    def __init__(self, son: Any, baskets: Partitioned, table: ItemsetTable, containing: frozenset[int] | None) -> None:
        self._son, self._baskets, self._table, self._containing = son, baskets, table, containing
        self._count: Count = baskets.counts
        self._calls = 0

    def __call__(self, itemsets: Sequence[Itemset]) -> Sequence[int]:
        self._calls += 1
        if self._calls == _FEW_PASSES + 1 and self._table:
            with suppress(LimitError):
                self._count = TableCount(self._subsets())
        return self._count(itemsets)

    def _subsets(self) -> ItemsetTable:
        support, longest = min(self._table.counts) / len(self._baskets), len(self._table.rows[-1])
        query = Query(support, max_length=longest, containing=self._containing)
        found = find_itemsets(self._son, self._baskets, query, self._baskets.run)
        if not self._containing:
            return found
        others = list(filter(None, distinct(without(found.rows, self._containing))))
        return ordered([*found.rows, *others], [*found.counts, *self._baskets.counts(others)])
