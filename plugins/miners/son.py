"""The two-pass algorithm of Savasere, Omiecinski and Navathe (1995)."""

from collections.abc import Iterable, Iterator
from copy import copy
from functools import partial
from typing import Any

from arm.data.counts import frequent
from arm.data.regrouping import concatenated, distinct
from arm.events import Part, Recounted
from arm.mining import registry
from arm.mining.answering import find_itemsets
from arm.mining.ordering import ordered
from arm.mining.partitions import Deal, Partitioned, slots
from arm.plugins.miners.son_closed import closed_or_maximal
from arm.plugins.miners.son_levels import level_wise
from arm.query import Query, Run
from arm.runtime.errors import LimitError, OptionError
from arm.runtime.messages import Message, Option, Remedies
from arm.strategies import Miner
from arm.tables import Counted, ItemsetTable, Rows
from arm.thresholds import checked_whole

LOCAL_COUNT = 50
"""The least count that a part's threshold should have. Far below it, chance alone makes many itemsets frequent."""
MOST_PARTITIONS = 100_000
_SLACK = 1.5  # how far an uneven part may pass the size that the budget asks for
_FEW = 2_000_000  # frequent itemsets that are held whatever the budget, as the search for closed ones is far slower


class Son(Miner):
    """An itemset that is frequent in the whole is frequent, at the same support, in at least one part.

    So pass one mines each part, and pass two counts in every part whatever any of them found.

    >>> son, baskets = Son(partitioner="contiguous", partitions=2), Rows.of([(0, 1), (0,), (0, 2), (0, 1)])
    >>> found = son.first_pass(baskets, Query(min_support=0.5), Run())
    >>> [list(table.rows) for table in found]
    [[(0,), (1,), (0, 1)], [(0,), (1,), (2,), (0, 1), (0, 2)]]
    >>> dict(son.second_pass(baskets, found, Query(min_support=0.5), Run()))
    {(0,): 4, (1,): 2, (0, 1): 2}
    """

    name = "son"
    summary = "Mines each partition, then counts in all of them what any of them found"
    answers = frozenset({"min_length", "max_length", "closed", "maximal"})

    def __init__(
        self,
        miner: Any = None,
        counter: Any = None,
        partitioner: Any = None,
        executor: Any = None,
        partitions: int | None = None,
        seed: int = 0,
    ) -> None:
        self.miner = registry.get(miner or registry.built_in("auto"), "miner")
        self.counter = None if counter is None else registry.get(counter, "counter")
        self.partitioner = registry.get(partitioner or registry.built_in("random"), "partitioner")
        self.executor = registry.get(executor or registry.built_in("serial"), "executor")
        self.partitions = None if partitions is None else checked_whole("partitions", partitions)
        self.seed = checked_whole("seed", seed, least=0)
        self.prescribed = partitioner is not None or partitions is not None
        if self.partitions and self.partitions > MOST_PARTITIONS:
            raise OptionError(Option("partitions"), f" can be at most {MOST_PARTITIONS:,}. Lower it, or leave it out.")

    def first_pass(self, baskets: Rows | Partitioned, query: Query, run: Run) -> list[ItemsetTable]:
        """Return each part's own frequent itemsets, with their counts in that part."""
        return list(self._mine_each(self._in_parts(baskets, query, run), query, run))

    def second_pass(
        self, baskets: Rows | Partitioned, found: Iterable[ItemsetTable], query: Query, run: Run
    ) -> ItemsetTable:
        """Return those of pass one's itemsets that are frequent in the whole, with their counts."""
        candidates = Rows.of([])
        for table in found:
            candidates = distinct(concatenated([candidates, table.rows]))
            run.check(len(candidates), "candidates")
        counts = self._in_parts(baskets, query, run).counts(candidates, "Pass two")
        if run.trace:
            run.trace(Recounted(dict(zip(candidates, counts, strict=True))))
        return ordered(*frequent(candidates, counts, query.min_count(len(baskets))))

    def mine(self, baskets: Rows | Partitioned, query: Query, run: Run) -> Iterable[Counted]:
        baskets = self._in_parts(baskets, query, run)
        if len(baskets.parts) == 1:  # its answer is the whole answer
            return self.first_pass(baskets, query, run)[0]
        room = max(baskets.room, _FEW) if query.only else baskets.room
        bounded = run if self.prescribed else run._replace(limit=min(run.limit, room))
        try:
            if query.only:  # such an itemset need not be so in any part, so have the core pick them from all
                modest = copy(self)
                modest.answers = frozenset({"max_length"})
                return find_itemsets(modest, baskets, query, bounded)
            return self.second_pass(baskets, self._mine_each(baskets, query, bounded), query, bounded)
        except LimitError as error:
            if self.prescribed:
                raise error if query.only else self._exploded(baskets, query, run) from None
        return (closed_or_maximal if query.only else level_wise)(baskets, query, run)

    def deal(self, total: int, query: Query, run: Run, needed: int = 1, useful: int = MOST_PARTITIONS) -> Deal:
        """Choose the parts: those that memory needs, and more to keep the executor busy while local counts allow."""
        busy = min(slots(self.executor, run), useful, query.min_count(total) // LOCAL_COUNT)
        room = _SLACK * total / needed + 1
        return Deal(self.partitioner, total, max(self.partitions or busy, needed), self.seed, query, room)

    def _in_parts(self, baskets: Rows | Partitioned, query: Query, run: Run) -> Partitioned:
        if isinstance(baskets, Partitioned):
            return baskets
        parts = [part for _, part in self.deal(len(baskets), query, run).pieces([baskets])]
        return Partitioned(parts, len(baskets), self.executor, self.counter, run)

    def _mine_each(self, baskets: Partitioned, query: Query, run: Run) -> Iterator[ItemsetTable]:
        # Callbacks stay behind, and the tasks that run at once share the cores.
        share = Run(run.limit, max(1, run.workers // min(slots(self.executor, run), len(baskets.parts))))
        tables = baskets.each("Pass one", partial(find_itemsets, self.miner, query=query, run=share))
        for number, table in enumerate(tables):
            if run.trace:
                part = baskets.parts[number]
                run.trace(Part(number + 1, part, query.min_count(len(part)), dict(table)))
            yield table

    def _exploded(self, baskets: Partitioned, query: Query, run: Run) -> LimitError:
        parts = len(baskets.parts)
        size = max(1, len(baskets) // parts)
        return LimitError(
            f"SON's first pass found more than {run.limit:,} candidates in {parts:,} {self.partitioner.name} "
            f"partitions. In each, {query.min_count(size):,} of about {size:,} baskets make an itemset frequent, so a "
            "partition that is small, or unlike the whole, can find far more than the answer holds. ",
            Remedies(
                Message("leave out ", Option("partitioner"), " and ", Option("partitions"), " to let SON choose"),
                Message("raise ", Option("min_support")),
                Message("raise ", Option("abort_above")),
            ),
        )
