"""Running work on several cores. A job's `workers` bounds every step of it, by way of `at_most`."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

WORTH_A_THREAD = 50_000
"""Below this many simple operations, waking a thread takes longer than doing them."""

_MOST_AHEAD = 4  # these already spell a file faster than a disk takes the bytes
_allowed: ContextVar[int | None] = ContextVar("workers", default=None)
pooled = ContextVar("pooled", default=0)
"""In a thread of a pool, the size of that pool."""


def cores() -> int:
    """Return the number of threads that the job at hand may use: its `workers`, or else this process's cores."""
    if allowed := _allowed.get():
        return allowed
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def at_most(workers: int | None) -> Iterator[None]:
    """Have `cores` give this number within the block. None changes nothing."""
    token = _allowed.set(workers or _allowed.get())
    try:
        yield
    finally:
        _allowed.reset(token)


@cache
def pool(workers: int) -> "ThreadPoolExecutor":
    """Return the process's pool of this many threads. Its tasks get one core each, so none waits for another."""
    from concurrent.futures import ThreadPoolExecutor

    def enter() -> None:
        _allowed.set(1)
        pooled.set(workers)

    return ThreadPoolExecutor(workers, "arm", enter)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=pool.cache_clear)  # threads do not survive a fork


def in_threads(task: Callable[[_Task], _Result], inputs: Iterable[_Task], workers: int) -> list[_Result]:
    """Run a short task on each input and return the results in order. Ctrl-C cancels those not yet started."""
    listed = list(inputs)
    if min(workers, len(listed)) <= 1:
        return [task(each) for each in listed]
    return list(pool(workers).map(task, listed))


def ahead(task: Callable[[_Task], _Result], inputs: Iterable[_Task], workers: int) -> Iterator[_Result]:
    """Give the task's result for each input, in order, while other cores work on the next few."""
    if workers == 1:
        yield from map(task, inputs)
        return
    threads = min(workers, _MOST_AHEAD)
    pending: deque[Future[_Result]] = deque()
    for each in inputs:
        pending.append(pool(threads).submit(task, each))
        if len(pending) > threads:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def even_spans(offsets: Any, most: int, least_work: int = WORTH_A_THREAD) -> list[tuple[int, int]]:
    """Cut rows into at most `most` (first, last + 1) spans of about equal work, given the work before each row."""
    rows, work = len(offsets) - 1, int(offsets[-1])
    parts = max(1, min(most, work // least_work))
    cuts = offsets.searchsorted([work * part // parts for part in range(1, parts)]).tolist()
    return list(pairwise(sorted({0, *cuts, rows})))


def stretches(starts: Any, shares: Any) -> Any:
    """Return where each thread begins in each row, so that all fill their own stretches of the same rows.

    Row `r` begins at `starts[r]`, and thread `t` writes `shares[t][r]` cells of it.
    """
    import numpy as np

    return starts + np.cumsum(shares, axis=0) - shares
