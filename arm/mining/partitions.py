"""Baskets in parts: how they are dealt out, and the passes over them."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from arm.data.counts import summed
from arm.data.regrouping import concatenated, split
from arm.mining.answering import BasketCount
from arm.query import DEFAULT_LIMIT, Query, Run
from arm.runtime.errors import OptionError
from arm.runtime.messages import Message, Option, Remedies
from arm.strategies import Counter, Executor, InformedPartitioner, Partitioner, blamed, bound, is_informed
from arm.tables import Itemset, Rows

Change = Callable[[Rows], Rows]


class Deal(NamedTuple):
    """Which of `total` baskets goes to which part. There is memory for a part of `room` baskets."""

    partitioner: Partitioner | InformedPartitioner
    total: int
    parts: int
    seed: int
    query: Query
    room: float

    def pieces(self, chunks: Iterable[Rows], start: int = 0) -> Iterator[tuple[int, Rows]]:
        """Give each part's number and its piece of each chunk. The chunks run from the basket numbered `start` on."""
        sizes = [0] * self.parts
        assigned: Iterator[int] | None = None
        for chunk in chunks:
            with blamed(self.partitioner):
                assign = bound(self.partitioner, chunk, self.query.min_count(len(chunk)))
                if is_informed(self.partitioner):
                    assigned = iter(assign(len(chunk), self.parts, self.seed + start + sum(sizes)))
                elif assigned is None:
                    assigned = islice(assign(self.total, self.parts, self.seed), start, None)
                dealt = split(chunk, array("i", islice(assigned, len(chunk))), self.parts)
            sizes = [size + len(piece) for size, piece in zip(sizes, dealt, strict=True)]
            if max(sizes) > self.room:
                raise OptionError(
                    f"The partitioner {self.partitioner.name!r} puts over {self.room:,.0f} of the {self.total:,} "
                    "baskets in one part, which would not fit in memory. ",
                    Remedies(*(Message("raise ", Option(name)) for name in ("partitions", "memory")), "use another"),
                )
            yield from enumerate(dealt)


@dataclass
class Partitioned:
    """Baskets in parts, in memory, on disk or on a cluster, with the means to go over them. There are `total` in all.

    `room` is the number of candidates that there is memory for. A pass applies the `changes` to each part as it loads.
    """

    parts: Sequence[Rows]
    total: int
    executor: Executor
    counter: Counter | None
    run: Run
    room: int = DEFAULT_LIMIT
    changes: Sequence[Change] = ()

    def __len__(self) -> int:
        return self.total

    @property
    def batch(self) -> int:
        """The number of candidates to count in one pass. Past a million, a larger batch saves little."""
        return min(self.room, 1_000_000)

    def each(self, stage: str, task: Callable[[Rows], Any]) -> Iterator[Any]:
        """Make one pass, and give the task's result for each part."""
        self.run.progress(stage, 0, len(self.parts))
        with blamed(self.executor):
            results = self.executor.map(partial(_on_changed, self.changes, task), self.parts, self.run)
            for done, result in zip(range(len(self.parts)), results, strict=True):
                self.run.progress(stage, done + 1, len(self.parts))
                yield result

    def counts(self, candidates: Sequence[Itemset], stage: str = "Counting") -> "array[int]":
        """Count candidates in every part, in one pass."""
        return summed(self.each(stage, partial(_count, self.counter, Rows.of(candidates))) if candidates else ())

    def changed(self, change: Change) -> "Rows | Partitioned":
        """Return what a function makes of the baskets. Few come into memory, where they need no more passes."""
        new = replace(self, changes=(*self.changes, change))
        new.total, items = summed(new.each("Choosing baskets", _size))
        return new if new.total + items > self.room else concatenated(list(new.each("Gathering baskets", Rows.of)))


def _on_changed(changes: Sequence[Change], task: Callable[[Rows], Any], part: Rows) -> Any:
    for change in changes:
        part = change(part)
    return task(part)


def _size(part: Rows) -> tuple[int, int]:
    return len(part), len(part.items)


def _count(counter: Counter | None, candidates: Rows, part: Rows) -> Sequence[int]:
    if counter is None:
        return BasketCount(part)(candidates)
    with blamed(counter):
        counts = counter.index(part)(candidates)
        if len(counts) != len(candidates):
            raise ValueError(f"{len(counts):,} counts for {len(candidates):,} candidates")
        return counts


def slots(executor: Any, run: Run) -> int:
    """Return the number of parts that an executor works on at once."""
    return executor.slots(run) if hasattr(executor, "slots") else 1
