"""The one way from a source to its baskets: in memory, on disk or on a cluster."""

import os
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from arm.api.read import read_by
from arm.data.baskets import Baskets, Reading
from arm.mining import registry
from arm.query import Run
from arm.reading import chunks, paths
from arm.runtime.errors import OptionError, ReadError
from arm.runtime.messages import Option
from arm.runtime.notices import notify
from arm.scale.budget import Budget, available, checked_memory

if TYPE_CHECKING:
    from arm.scale.stored import Stored

_TASK_BUDGET = Budget(1_000_000_000)


class Placement:
    """Where a source's baskets are kept. `executor` is the strategy that will run the passes, if any is chosen.

    A file's size does not tell whether its baskets fit in memory, so the first chunk that is read decides it.
    """

    def __init__(self, source: Any, reading: dict[str, Any], executor: Any, memory: Any) -> None:
        self._source, self._reading, self._executor, self._files = source, reading, executor, paths(source)
        self._stamps = {file: _stamp(file) for file in self._files if os.path.isfile(file)}
        are_files = bool(self._files) and all(file in self._stamps for file in self._files)
        # Spark's workers cannot read a pipe or an object themselves.
        self.on_spark = (are_files or _is_spark_frame(source)) and getattr(executor, "name", None) == "spark"
        usual = Budget(available() // 2) if are_files and not self.on_spark else _TASK_BUDGET
        self.budget = usual if memory is None else checked_memory(memory)
        self._bounded = (are_files or memory is not None) and not isinstance(source, Baskets)
        self.announce: Callable[[Reading], None] = _log_notices  # a command prints the summary too

    @classmethod
    def of(cls, source: Any, reading: dict[str, Any], executor: Any, memory: Any) -> "Placement":
        """A command gives its own placement as the source, so that all its steps share one reading, even of a pipe."""
        if not isinstance(source, Placement):
            return cls(source, reading, executor, memory)
        source._executor = executor
        return source

    @cached_property
    def first(self) -> Baskets:
        """The first chunk, read in this process. It is all the baskets if they are `in_memory`."""
        if not self._bounded:
            return read_by(self._source, self._reading)
        self._rest: Any = chunks(self._source, self.budget.reading, **self._reading)
        return next(self._rest)

    @cached_property
    def in_memory(self) -> bool:
        """Whether the baskets can be mined whole. Only the last chunk has a summary."""
        if self.on_spark or not self._bounded:
            return not self.on_spark
        return bool(self.first.reading.summary) and self.budget.holds(self.first)

    def chunks(self) -> Generator[Baskets, None, None]:
        """Give all the chunks, once."""
        yield self.first
        del self.first
        if self._bounded:
            yield from self._rest

    @contextmanager
    def baskets(self, run: Run) -> "Iterator[Baskets | Stored]":
        """Read the source, and log its notices. If the block fails, any temporary file goes at once."""
        with ExitStack() as temporary:
            baskets = self._source
            if not hasattr(baskets, "dealt"):  # or they are `Stored` already, as those of an earlier result may be
                baskets = self.first if self.in_memory else self._stored(temporary, run)
            if baskets is not self._source:
                self.announce(baskets.reading)
            yield baskets
            for file in (file for file, stamp in self._stamps.items() if not self.in_memory and _stamp(file) != stamp):
                remedy = "Run again when it is complete, or mine a copy."
                raise ReadError(f"{file} changed while it was being mined. {remedy}")
            temporary.pop_all()

    def _stored(self, temporary: ExitStack, run: Run) -> "Stored":
        if self.on_spark:
            from arm.scale.spark_sources import of_files, of_frame

            run.progress("Reading baskets", 0, 0)
            if self._files:
                return of_files(self._executor.session(run), self._files, self.budget, self._reading)
            return of_frame(self._source, self.budget, self._reading)
        from arm.mining.partitions import slots
        from arm.scale.disk import OnDisk, Spool

        temporary.enter_context(closing(self._rest))
        spool, at_once = temporary.enter_context(closing(Spool())), slots(self._executor, run)
        # Workers share the budget with each other, and with this process, which holds a part while it sends it.
        each = self.budget if at_once == 1 else Budget(self.budget.total // (at_once + 1))
        return OnDisk(self.chunks(), spool, each, run)


def _log_notices(how: Reading) -> None:
    for notice in how.notices:
        notify(notice)


def _stamp(file: str) -> tuple[int, ...] | None:
    with suppress(OSError):
        status = os.stat(file)
        return status.st_ino, status.st_size, status.st_mtime_ns
    return None


def chosen_executor(source: Any, executor: Any, master: str | None) -> Any:
    """A master or a Spark DataFrame implies the `spark` executor."""
    if master is None and not _is_spark_frame(source):
        return executor
    if executor is not None and (name := getattr(executor, "name", executor)) != "spark":
        raise OptionError(f"Spark needs the spark executor, not {name!r}. Leave out ", Option("executor"), ".")
    session = source.sparkSession if _is_spark_frame(source) else None
    return registry.get(registry.built_in("spark"), master=master, session=session)


def for_tally(source: Any, reading: dict[str, Any], executor: Any, master: str | None, memory: Any) -> Placement:
    """Place baskets that are to be tallied and not mined. That takes place in this process, or else on Spark."""
    if executor is not None and getattr(executor, "name", executor) != "spark":
        raise OptionError("A tally uses every core by itself. Leave out ", Option("executor"), ", or make it 'spark'.")
    chosen = chosen_executor(source, executor, master)
    return Placement.of(source, reading, chosen and registry.get(chosen, "executor"), memory)


def _is_spark_frame(source: Any) -> bool:
    return hasattr(type(source), "mapInArrow")
