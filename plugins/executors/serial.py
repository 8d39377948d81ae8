"""Running a pass in this process."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from arm.query import Run
from arm.strategies import Executor
from arm.tables import Rows

_Result = TypeVar("_Result")


class Serial(Executor):
    """Holds one part in memory at a time. The compiled miner and counter still use every core within a part.

    >>> list(Serial().map(len, [Rows.of([(0,), (1,)]), Rows.of([])], Run()))
    [2, 0]
    """

    name = "serial"
    summary = "One part after another, in this process"

    def map(self, task: Callable[[Rows], _Result], parts: Sequence[Rows], run: Run) -> Iterator[_Result]:
        return map(task, parts)
