"""The two-pass algorithm of Savasere, Omiecinski and Navathe (1995)."""

from functools import partial
from typing import Any

from arm import registry
from arm.mining import BasketCount, find_itemsets
from arm.ordering import itemset_table
from arm.query import Query, Run
from arm.strategies import Miner
from arm.tables import ItemsetTable, Rows


class Son(Miner):
    name = "son"
    summary = "Mines each partition, then counts what any of them found"
    answers = frozenset({"max_length"})

    def __init__(self, miner: Any = None, counter: Any = None, partitioner: Any = None, executor: Any = None, partitions: int | None = None, seed: int = 0) -> None:
        self.miner = registry.get(miner or registry.built_in("auto"), "miner")
        self.counter = counter and registry.get(counter, "counter")
        self.partitioner = registry.get(partitioner or registry.built_in("random"), "partitioner")
        self.executor = registry.get(executor or registry.built_in("serial"), "executor")
        self.partitions, self.seed = partitions or 1, seed

    def mine(self, baskets: Rows, query: Query, run: Run) -> ItemsetTable:
        return self.second_pass(baskets, self.first_pass(baskets, query, run), query, run)

    def _parts(self, baskets: Rows) -> list[Rows]:
        parts: list[Any] = [[] for _ in range(self.partitions)]
        for basket, part in zip(baskets, self.partitioner.assign(len(baskets), self.partitions, self.seed), strict=True):
            parts[part].append(basket)
        return [Rows.of(part) for part in parts]

    def first_pass(self, baskets: Rows, query: Query, run: Run) -> list[ItemsetTable]:
        return list(self.executor.map(partial(find_itemsets, self.miner, query=query, run=run), self._parts(baskets), run))

    def second_pass(self, baskets: Rows, found: list[ItemsetTable], query: Query, run: Run) -> ItemsetTable:
        candidates = list({itemset for table in found for itemset in table.rows})
        index = self.counter.index if self.counter else BasketCount
        counts = map(sum, zip(*(index(part)(candidates) for part in self._parts(baskets)), strict=True))
        least = query.min_count(len(baskets))
        return itemset_table(((c, n) for c, n in zip(candidates, counts, strict=True) if n >= least), run)
