"""How kernels are compiled, cached and run on threads.

Kernels release the GIL and do a bounded amount of work in a call, so that Python can drive them from several
threads, show progress and answer Ctrl-C. They never recurse, which crashes when loaded from Numba's cache. A kernel
calls only kernels of its own file, because the cache does not notice a change in another.
"""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numba
from numba.core import event
from numba.extending import intrinsic

from arm.notices import notify

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")
_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile a function on its first call, and keep the machine code on disk where a folder is writable."""
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        compiled: _Function = numba.njit(function, cache=True, **options)
    except RuntimeError:  # Numba found no folder to write to
        compiled = numba.njit(function, **options)
    return compiled


def step(function: _Function) -> _Function:
    """Mark a function that only kernels call. It needs no wrapper for Python, which saves compile time."""
    compiled: _Function = numba.njit(function, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)
    return compiled


@intrinsic
def popcount(context: Any, word: Any) -> Any:
    """Count the set bits of a 64-bit word, with the processor's own instruction."""
    return numba.int64(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


def in_threads(task: Callable[[_Task], _Result], inputs: Iterable[_Task], workers: int) -> list[_Result]:
    """Run a task on each input, on up to `workers` threads, and return the results in order."""
    listed = list(inputs)
    if min(workers, len(listed)) <= 1:
        return [task(each) for each in listed]
    pool = ThreadPoolExecutor(workers)
    try:
        return list(pool.map(task, listed))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


class _Announcer(event.Listener):
    """Says, once, why the first run is slow. Numba sends this event only for code that is not in its cache."""

    def __init__(self) -> None:
        self.once = threading.Lock()

    def on_start(self, compilation: Any) -> None:
        if compilation.data["dispatcher"].py_func.__module__.startswith("arm.") and self.once.acquire(blocking=False):
            notify("Compiling the fast path for this machine. This takes a few seconds, and is kept for later runs.")

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
