"""Timing a call in a process of its own, under a time and a memory cap. Linux only."""

import ctypes
import gc
import multiprocessing
import os
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

MEMORY_CAP = 8 << 30


class Measurement(NamedTuple):
    seconds: float  # the best run
    peak: int  # bytes of resident memory above what the process held before the first run
    answer: Any


def _status(field: str, process: int) -> int:
    with open(f"/proc/{process}/status") as lines:
        return next((int(line.split()[1]) * 1024 for line in lines if line.startswith(field)), 0)


def _run(call: Callable[[], Any], warm: Callable[[], Any], digest: Callable[[Any], Any], pipe: Connection) -> None:
    warm()
    gc.collect()
    gc.freeze()  # the collector would otherwise walk the input, and copy the parent's pages as it does
    ctypes.CDLL(None).malloc_trim(0)
    with open("/proc/self/clear_refs", "w") as file:
        file.write("5")  # resets the peak
    before, times, peak = _status("VmRSS", os.getpid()), [], 0
    while len(times) < 3 or (sum(times) < 0.3 and len(times) < 15):
        result = None
        pipe.send(None)
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
        peak = peak or _status("VmHWM", os.getpid()) - before
        if sum(times) > 6:
            break
    pipe.send("done")
    pipe.send(Measurement(min(times), peak, digest(result)))


def measure(
    call: Callable[[], Any], warm: Callable[[], Any], digest: Callable[[Any], Any], cap: float
) -> Measurement | None:
    """Return the best of at least three runs (fewer past six seconds), or None if one passes a cap or fails."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_run, args=(call, warm, digest, sender))
    child.start()
    sender.close()
    deadline = float("inf")
    try:
        while time.monotonic() < deadline and _status("VmRSS", child.pid or 0) < MEMORY_CAP:
            if receiver.poll(0.05):
                message = receiver.recv()
                if isinstance(message, Measurement):
                    return message
                deadline = float("inf") if message else time.monotonic() + cap
    except EOFError:
        pass
    finally:
        child.kill()
        child.join()
    return None
