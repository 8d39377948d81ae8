"""Running a pass on Spark.

Everything on the cluster is a DataFrame of pairs: a number, and a pickled value whose bulk is flat buffers. A stage is
a function from pairs to pairs, which `mapInArrow` runs on each of Spark's partitions.
"""

import pickle
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any, TypeVar

from arm.data.regrouping import concatenated
from arm.plugins.executors import spark_session
from arm.plugins.executors.shipping import packed
from arm.query import Run
from arm.runtime.errors import Error, StrategyError
from arm.runtime.messages import Message, Option
from arm.strategies import Executor
from arm.tables import Rows

_Result = TypeVar("_Result")
Pair = tuple[int, Any]
Stage = Callable[[Iterator[Pair]], Iterable[Pair]]
Reader = Callable[[Iterator[Any]], Iterable[Pair]]
"""Makes pairs from a partition's Arrow batches."""

_PAIR = "number int, value binary"
_KEYS_PER_PART = 40  # the chance that none of them hashes to a given partition is below 1e-17


class Spark(Executor):
    """Tasks have no side effects, and Spark gives one result for each, so a retried task cannot count twice."""

    name = "spark"
    summary = "A task for each part, on a Spark cluster or in a local session"
    requires = ("pyspark",)

    def __init__(self, master: str | None = None, session: Any = None) -> None:
        spark_session.check_version()
        self._master, self._session = master, session

    def session(self, run: Run) -> Any:
        return self._session or spark_session.session(self._master, run.workers)

    def slots(self, run: Run) -> int:
        return int(self.session(run).sparkContext.defaultParallelism)

    def map(self, task: Callable[[Rows], _Result], parts: Sequence[Rows], run: Run) -> Iterator[_Result]:
        if not parts:
            return
        if not isinstance(parts, Parts):
            parts = Pairs.uploaded(self.session(run), enumerate(parts)).parts(len(parts))
        results = parts.pairs.stage(partial(_run_on_parts, task, parts.pieces))
        # A few results come at once. Many are kept on the cluster, and come one at a time.
        few = len(parts) <= 2 * self.slots(run)
        yield from (result for _, result in (results.collect() if few else results.stream()))


class Pairs:
    """Pairs on the cluster. What they hold there is released with this object, which keeps its `source` alive."""

    def __init__(self, frame: Any, source: "Pairs | None" = None) -> None:
        self._frame, self._source = frame, source

    @classmethod
    def uploaded(cls, session: Any, pairs: Iterable[Pair]) -> "Pairs":
        """Send pairs from this process to the cluster."""
        import pyarrow as pa

        table = pa.Table.from_batches(map(_batch, pairs))
        with _explained(), spark_session.this_python(session.sparkContext):
            return cls(session.createDataFrame(table.to_pylist() if spark_session.is_spark_3() else table, _PAIR))

    @classmethod
    def read(cls, frame: Any, reader: Reader, source: "Pairs | None" = None) -> "Pairs":
        """Make pairs from any DataFrame."""
        context, names = frame.sparkSession.sparkContext, frame.columns
        with _explained(), spark_session.this_python(context):
            shipped = context.broadcast(packed(reader))  # once for each executor
            plain = frame.toDF(*(f"c{column}" for column in range(len(names))))  # `mapInArrow` fails on a dot
            pairs = cls(plain.mapInArrow(partial(_serve, shipped, names), _PAIR), source)
        pairs._on_release(shipped.destroy)
        return pairs

    def stage(self, function: Stage) -> "Pairs":
        return Pairs.read(self._frame, partial(_on_pairs, function), self)

    def kept(self) -> "Pairs":
        """Keep the pairs once they are made, in the executors' memory or on their disks."""
        self._on_release(self._frame.persist().unpersist)
        return self

    def notes(self) -> "Pairs":
        """Return the pairs whose number is negative."""
        return Pairs(self._frame.where("number < 0"), self)

    def parts(self, parts: int, deal: Stage = iter) -> "Parts":
        """Bring each part into a partition of its own. `deal` turns these pairs into pieces, numbered by part."""
        if parts == 1:  # which needs no shuffle, and so no stage before the pass
            return Parts(Pairs(self._frame.coalesce(1), self), parts, deal)
        pieces = self if deal is iter else self.stage(deal)
        return Parts(Pairs(_by_number(pieces._frame, parts), pieces).kept(), parts)

    def collect(self) -> list[Pair]:
        return list(_opened(self._awaited(self._frame.collect)))

    def stream(self) -> Iterator[Pair]:
        self._awaited(self.kept()._frame.count)  # makes all partitions at once, which the iterator would not
        yield from _opened(self._frame.toLocalIterator(prefetchPartitions=True))

    def _awaited(self, action: Callable[[], Any]) -> Any:
        """Run a job from another thread, since PySpark answers Ctrl-C with a call to the JVM from this one."""
        from pyspark import inheritable_thread_target

        pool, session = ThreadPoolExecutor(1), self._frame.sparkSession
        inheriting = inheritable_thread_target if spark_session.is_spark_3() else inheritable_thread_target(session)
        try:
            with _explained():
                return pool.submit(inheriting(action)).result()
        finally:
            pool.shutdown(wait=False)

    def _on_release(self, action: Callable[[], Any]) -> None:
        # On a thread of its own, as the garbage collector may interrupt this thread's talk with the JVM.
        weakref.finalize(self, threading.Thread(target=_quietly, args=[action]).start).atexit = False


@dataclass
class Parts(Sequence[Rows]):
    """Parts that are on the cluster, and stay there. `pieces` makes their pieces from the pairs of a partition."""

    pairs: Pairs
    amount: int
    pieces: Stage = iter

    def __len__(self) -> int:
        return self.amount

    def __getitem__(self, part: Any) -> Any:
        raise TypeError("baskets on a cluster do not come to the driver")


def _by_number(frame: Any, parts: int) -> Any:
    """Send each pair to the partition of its number."""
    if hasattr(type(frame), "repartitionById"):
        return frame.repartitionById(parts, "number")
    from pyspark.sql import functions as sql

    # Before 4.1, Spark sends only by hash. So find for each partition a key that hashes to it, which takes a small job.
    keys = frame.sparkSession.range(_KEYS_PER_PART * parts, numPartitions=1)
    keys = keys.groupBy(sql.pmod(sql.hash("id"), sql.lit(parts)).alias("number")).agg(sql.min("id").alias("key"))
    return frame.join(sql.broadcast(keys), "number", "left").repartition(parts, "key").drop("key")


def _explained() -> Any:
    return spark_session.explained(
        "A Spark job failed", Message("Check the cluster, or try ", Option("executor", "serial"), " on a sample.")
    )


def _quietly(release: Callable[[], Any]) -> None:
    with suppress(Exception):  # the session has stopped, and has taken everything with it
        release()


def _serve(shipped: Any, names: list[str], batches: Iterator[Any]) -> Iterator[Any]:
    try:
        yield from map(_batch, pickle.loads(shipped.value)(batch.rename_columns(names) for batch in batches))
    except StrategyError:  # Spark tries again
        raise
    except Error as error:  # a second try would only repeat it, so it goes to the driver as a note
        yield _batch((-1, error))
    for _ in batches:  # Spark reuses only a worker that has read all of its input
        pass


def _on_pairs(function: Stage, batches: Iterator[Any]) -> Iterable[Pair]:
    rows = (zip(batch["number"].to_pylist(), batch["value"].to_pylist(), strict=True) for batch in batches)
    return function(_opened(row for batch in rows for row in batch))


def _run_on_parts(task: Callable[[Rows], Any], pieces: Stage, pairs: Iterator[Pair]) -> Iterator[Pair]:
    for number, own in groupby(pieces(pairs), itemgetter(0)):
        yield number, task(concatenated([piece for _, piece in own]))


def _batch(pair: Pair) -> Any:
    import pyarrow as pa

    sink = pa.BufferOutputStream()
    with pa.CompressedOutputStream(sink, "lz4") as stream:
        pickle.dump(pair[1], stream)
    value = sink.getvalue().to_pybytes()
    return pa.record_batch({"number": pa.array([pair[0]], pa.int32()), "value": pa.array([value], pa.binary())})


def _opened(rows: Iterable[Any]) -> Iterator[Pair]:
    import pyarrow as pa

    for number, value in rows:
        opened = pickle.loads(pa.input_stream(pa.py_buffer(value), "lz4").read())
        if isinstance(opened, Error):
            raise opened
        yield number, opened
