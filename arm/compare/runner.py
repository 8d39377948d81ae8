"""The process in which one strategy races. Each pickled request on standard input lets it take one more step.

The first request holds the job. A reply is ("done", value), ("limit", message) or ("failed", message). In between,
("compiling", 1) and ("compiling", -1) stop and start the race's clock.
"""

import ctypes
import gc
import os
import pickle
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue
from typing import Any, BinaryIO, NoReturn

import psutil
from numba.core import event

from arm.mining import registry
from arm.runtime import children
from arm.runtime.errors import Error, LimitError


class Clock(event.TimingListener):  # type: ignore[misc]
    """Stands still while Numba compiles, or loads from its cache, on any thread."""

    def __init__(self, sink: BinaryIO) -> None:
        super().__init__()
        self.sink, self.lock = sink, threading.Lock()

    def notify(self, compilation: Any) -> None:
        with self.lock:
            super().notify(compilation)
            children.send(self.sink, ("compiling", 1 if compilation.is_start else -1))

    def now(self) -> float:
        return time.perf_counter() - (self.duration if self.done else 0)


def _steps(pickled: bytes, clock: Clock) -> Iterator[Any]:
    """Take three steps for each run: get ready, run and give the seconds, and give the answer."""
    import_module("arm.runtime.jit")  # with the kernels loaded, the core orders every answer in the same way
    spec, perform, load = pickle.loads(pickled)
    strategy = registry.get(spec)
    for module in getattr(strategy, "requires", ()):
        import_module(module)
    while True:
        gc.collect()
        gc.freeze()  # or a strategy's garbage collections would also walk the job and all that Numba has loaded
        with suppress(AttributeError, OSError, TypeError):  # only glibc has it
            ctypes.CDLL(None).malloc_trim(0)  # so that the run has to ask the system for all that it needs
        yield None
        start, answer = clock.now(), perform(load, strategy)
        yield clock.now() - start
        yield pickle.dumps(answer)
        del answer


def serve() -> NoReturn:
    """Answer requests until the race closes the pipe."""
    source, sink = children.own_pipes(quiet=True)
    requests: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(source, requests), daemon=True).start()
    event.register("numba:compiler_lock", clock := Clock(sink))
    steps = _steps(requests.get(), clock)
    while True:
        try:
            reply = "done", next(steps)
        except (LimitError, MemoryError) as error:
            reply = "limit", error.message if isinstance(error, Error) else "It ran out of memory."
        except BaseException as error:  # a strategy may even call sys.exit
            reply = "failed", str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"
        children.send(sink, reply)
        requests.get()


def _listen(source: BinaryIO, requests: "SimpleQueue[Any]") -> NoReturn:
    """Pass requests on. If the race is killed, its pipe closes: then end, with all that the strategy started."""
    for request in children.received(source):
        requests.put(request)
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            child.kill()
    os._exit(1)
