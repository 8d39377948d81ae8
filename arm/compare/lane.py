"""The race's side of a strategy's process: asking it, watching its clock and its memory, and ending it."""

import os
import re
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from arm.runtime import children
from arm.runtime.messages import Message, Option

_POLL, _FAREWELL, _COMPILE_ALLOWANCE = 0.05, 3, 600  # seconds


class Stopped(Exception):
    """A strategy gave no answer. The arguments are its status in the race, and the reason."""


class Lane:
    """A process that runs `arm.compare.runner`. Leaving the `with` block ends it and all that it started.

    After a step, `growth` is the most memory that the step added to the process, plus that of those that it started.
    """

    def __init__(self, job: bytes, waiting: Callable[[], None]) -> None:
        self.unsent, self.waiting, self.growth = job, waiting, 0
        self.room = 0.9 * psutil.virtual_memory().available
        self.started: set[psutil.Process] = set()
        self.replies: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        self.scratch = TemporaryDirectory(prefix="arm-race-", ignore_cleanup_errors=True)
        environment = os.environ | {"TMPDIR": self.scratch.name}  # a strategy that is stopped cannot tidy up
        self.process = children.started("arm.compare.runner", "serve", env=environment)
        self.watched, self.reset = psutil.Process(self.process.pid), Path(f"/proc/{self.process.pid}/clear_refs")
        threading.Thread(target=self._listen, daemon=True).start()

    def __enter__(self) -> "Lane":
        return self

    def __exit__(self, *error: object) -> None:
        self._of_others()
        try:  # first ask, so that a helper such as Spark's JVM can remove its own files
            self._signal(signal.SIGTERM)
            deadline = time.monotonic() + _FAREWELL
            while self._of_others() and time.monotonic() < deadline:
                time.sleep(_POLL)
        finally:
            self._signal(getattr(signal, "SIGKILL", signal.SIGTERM))
            self.process.wait()
            self.scratch.cleanup()
            with suppress(OSError):
                self.process.stdin.close()

    def step(self, seconds: float, grace: float = 0) -> Any:
        """Let the runner take a step, for which it has this many seconds and the grace, compiling aside."""
        with suppress(OSError):  # this has Linux forget the peak so far
            self.reset.write_text("5")
        before, self.growth = self._peak(), 0
        children.send(self.process.stdin, self.unsent)
        self.unsent, compilations, last = b"", 0, time.monotonic()
        left = {False: seconds + grace, True: _COMPILE_ALLOWANCE}  # by whether it is compiling
        while min(left.values()) > 0:
            status, value = "waiting", 0
            with suppress(Empty):
                status, value = self.replies.get(timeout=_POLL)
            left[compilations > 0] -= time.monotonic() - last
            last = time.monotonic()
            if status == "compiling":
                compilations += value
                continue
            self.growth = max(self.growth, self._peak() - before + self._of_others())
            if status == "done" and left[False] > 0:
                return value
            if status in ("limit", "failed"):
                raise Stopped(status, value)
            if (code := self.process.poll()) is not None and self.replies.empty():
                cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
                raise Stopped("failed", f"Its process died ({cause}).")
            if before + self.growth > self.room:
                raise Stopped("limit", "It was about to use up the machine's memory.")
            self.waiting()
        remedy = Message("For more time, raise ", Option("timeout"), ".")
        raise Stopped("timeout", Message(f"It passed its budget of {seconds:g} s. ", remedy))

    def _peak(self) -> int:
        """Return the most memory that the process has had in this step or, where that is not recorded, has now."""
        with suppress(OSError, IndexError):
            if os.access(self.reset, os.W_OK):
                return 1024 * int(re.findall(rb"VmHWM:\s*(\d+)", self.reset.with_name("status").read_bytes())[0])
        return _resident(self.watched)

    def _of_others(self) -> int:
        """Note the processes that the strategy has started, and return their memory."""
        with suppress(psutil.Error):
            self.started.update(self.watched.children(recursive=True))
        self.started = set(filter(psutil.Process.is_running, self.started))
        return sum(map(_resident, self.started))

    def _signal(self, number: int) -> None:
        # The group holds the processes whose parent has gone, and `started` those that have left the group.
        with suppress(AttributeError, OSError):
            os.killpg(self.process.pid, number)
        for process in (self.watched, *self.started):
            with suppress(psutil.Error):
                process.send_signal(number)

    def _listen(self) -> None:
        with self.process.stdout as source:
            for reply in children.received(source):
                self.replies.put(reply)


def _resident(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return int(process.memory_info().rss)
    return 0
