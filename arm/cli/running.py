"""How every command starts and ends: its messages, its exit status, and the check of its output."""

import errno
import gc
import io
import os
import signal
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import cache, wraps
from types import FrameType
from typing import Any

from arm.cli.rehearsal import rehearsing
from arm.cli.terminal import say, silence
from arm.runtime.errors import Error, OptionError
from arm.runtime.notices import listeners
from arm.writing.files import check_writable

Command = Callable[[Sequence[str] | None], int]


def guarded(command: Command) -> Callable[..., int]:
    """Wrap a command so that nothing a user can cause ends in a traceback.

    An `arm.Error` gives its message and status 2, Ctrl-C gives 130, and a closed pipe ends the command quietly.
    """

    @wraps(command)
    def main(argv: Sequence[str] | None = None) -> int:
        _prepare_streams()
        if argv is None:  # the process is ours. Imports make many objects and few cycles, so look for those seldom.
            gc.set_threshold(1_000_000)
            os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")  # or NumPy's idle threads spin on every core
        listeners.append(cache(say))  # a step that is repeated, as to choose a threshold, gives its notice once
        try:
            with _unwinding_on_signals(), rehearsing() if argv is None else nullcontext():
                status = command(argv)
                sys.stdout.flush()
                return status
        except Error as error:
            say(error.message)
            return 2
        except MemoryError:
            say("There is not enough memory. Raise the minimum support, or set a budget with --memory.")
            return 2
        except KeyboardInterrupt:
            say("Stopped.")
            if argv is None:  # all is tidied away, so the process need not wait for a thread that is compiling
                _later(0.4, os._exit, 130)
            return 130
        except OSError as error:
            if isinstance(error, BrokenPipeError) and _Pipe.reader_has_left:  # any other pipe's end is a failure
                return 0
            say(f"Cannot go on: {error.strerror if error.errno and not error.filename else error}.")
            return 2
        finally:
            listeners.pop()
            try:
                sys.stdout.flush()
            except OSError:
                silence(sys.stdout)
            if argv is None:  # the process ends here, so spare it a last search of every object for cycles
                gc.freeze()

    return main


def _prepare_streams() -> None:
    """Stand in for a stream that the shell has closed: results then fail to be written, and notices are dropped."""
    for name, mode in (("stdout", os.O_RDONLY), ("stderr", os.O_WRONLY)):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, mode), "w"))
    if isinstance(old := sys.stdout, io.TextIOWrapper):
        old.reconfigure(errors="backslashreplace")  # a name that the locale cannot spell is no error
        if old is sys.__stdout__ and not old.isatty() and not stat.S_ISREG(os.fstat(old.fileno()).st_mode):
            pipe = io.BufferedWriter(_Pipe(old.fileno(), "w", closefd=False))
            sys.stdout = io.TextIOWrapper(pipe, old.encoding, old.errors, line_buffering=old.write_through)


class _Pipe(io.FileIO):
    """Standard output where it is a pipe. Only a failed write tells on every system that its reader has left."""

    reader_has_left = False

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # the second is how Windows says it
                raise
            _Pipe.reader_has_left = True
            raise BrokenPipeError from error


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """Make `kill` an exception, as Ctrl-C is, so that half-written files are removed."""
    previous = {}
    with suppress(ValueError):  # only the main thread may handle signals
        for number in (signal.SIGINT, signal.SIGTERM):
            if signal.getsignal(number) not in (signal.SIG_IGN, None):
                previous[number] = signal.signal(number, _unwind)
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _unwind(number: int, frame: FrameType | None) -> None:
    while frame and not frame.f_globals.get("__name__", "").startswith("llvmlite.binding"):
        frame = frame.f_back
    if frame:  # an exception is lost in a callback from the compiler, and the compilation then fails
        _later(0.005, signal.raise_signal, number)
    else:
        raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)


def _later(seconds: float, call: Callable[[int], object], argument: int) -> None:
    from threading import Timer

    timer = Timer(seconds, call, [argument])
    timer.daemon = True
    timer.start()


def check_output(output: str, inputs: Sequence[str]) -> None:
    """Refuse, before any work is done, an output that cannot be written or that is one of the inputs."""
    check_writable(output)
    target = 1 if output == "-" else os.path.expanduser(output)
    for source in inputs if os.path.isfile(target) else ():
        with suppress(OSError):  # the reader explains an input that is not there
            if os.path.samefile(0 if source == "-" else os.path.expanduser(source), target):
                place = "Standard output" if output == "-" else f"The output {output}"
                raise OptionError(f"{place} is the input file, which would be lost. Choose another name.")
