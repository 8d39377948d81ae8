"""Keeping baskets on a Spark cluster. The workers read and deal them; only counts and labels reach the driver."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any
from zlib import crc32

from arm.data.baskets import Baskets, Label
from arm.mining.partitions import Deal
from arm.plugins.executors.spark import Pair, Pairs
from arm.runtime.errors import ReadError
from arm.scale.budget import Budget
from arm.scale.census import Census, encoded
from arm.scale.stored import Stored
from arm.tables import Rows

Reader = Callable[[Iterator[Any]], Iterable[Baskets]]
"""Runs on a worker, and turns the Arrow batches of one of Spark's partitions into chunks of baskets."""


class OnCluster(Stored):
    """Chunks of baskets that Spark keeps. Each is paired with its *origin*: the number of the partition that read it.

    The chunks of an origin are followed by a note, numbered `~origin`, with their census and their checksum.
    """

    worth_a_part = 2_000_000  # fewer items are mined sooner than Spark can make a second pass

    def __init__(self, frame: Any, reader: Reader, budget: Budget) -> None:
        self._chunks, whole = Pairs.read(frame, partial(_surveyed, reader)).kept(), Census()
        self._starts, self._checksums = {}, {}
        for number, (census, checksum) in self._chunks.notes().collect():
            self._starts[~number], self._checksums[~number] = whole.total, checksum
            whole.merge(census)
        super().__init__(whole, budget)

    def each(self, task: Callable[[Baskets], Any]) -> Iterator[Any]:
        return (result for _, result in self._chunks.stage(partial(_results, task, self._checksums)).stream())

    def dealt(self, ids: Mapping[Label, int], deal: Deal) -> Sequence[Rows]:
        """The dealing happens with the first pass, and the parts stay for the next."""
        if not deal.total:
            return [Rows.of([])] * deal.parts
        return self._chunks.parts(deal.parts, partial(_pieces, ids, deal, self._starts, self._checksums))


def _surveyed(reader: Reader, batches: Iterator[Any]) -> Iterator[Pair]:
    from pyspark import TaskContext

    origin, census, checksum = TaskContext.get().partitionId(), Census(), 0
    for chunk in reader(batches):
        census.add(chunk)
        for part in (chunk.rows.offsets, chunk.rows.items, repr(chunk.labels).encode(errors="replace")):
            checksum = crc32(part, checksum)
        yield origin, chunk
    yield ~origin, (census, checksum)


def _results(task: Callable[[Baskets], Any], checksums: dict[int, int], pairs: Iterator[Pair]) -> Iterator[Pair]:
    """Spark reads a lost partition again. Were its baskets then others, or in another order, one could count twice."""
    for number, value in pairs:
        if number >= 0:
            yield number, task(value)
        elif value[1] != checksums[~number]:
            raise ReadError("The input changed between the passes. Keep it still, or checkpoint() the DataFrame.")


def _pieces(
    ids: Mapping[Label, int], deal: Deal, starts: dict[int, int], checksums: dict[int, int], pairs: Iterator[Pair]
) -> Iterator[Pair]:
    for origin, chunks in groupby(_results(partial(encoded, ids=ids), checksums, pairs), itemgetter(0)):
        yield from deal.pieces((rows for _, rows in chunks), starts[origin])
