"""How every command starts and ends: its parser, its messages and its exit status."""

import argparse
import io
import os
import re
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import wraps
from typing import Any, NoReturn

from arm.cli.terminal import say
from arm.errors import Error, OptionError, suggestion
from arm.io.writing.files import check_writable

Command = Callable[[Sequence[str] | None], int]


class Parser(argparse.ArgumentParser):
    """A parser whose errors are one short message, and whose description and examples keep their lines."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**dict[str, Any](formatter_class=_formatter, allow_abbrev=False) | settings)

    def error(self, message: str) -> NoReturn:
        if unknown := re.match(r"unrecognized arguments:.*? (--[^\s=]+)", message):
            message = f"There is no flag {unknown[1]}.{suggestion(unknown[1], self._option_string_actions)}"
        else:
            message = f"{message[0].upper()}{message[1:].rstrip('.')}."
        raise OptionError(f"{message} See: {self.prog} --help")


def _formatter(prog: str) -> argparse.HelpFormatter:
    # Left to find the width itself, argparse imports shutil and three compression modules on every run.
    return argparse.RawDescriptionHelpFormatter(prog, max_help_position=28, width=80)


def guarded(command: Command) -> Callable[..., int]:
    """Wrap a command so that nothing a user can cause ends in a traceback.

    An `arm.Error` gives its message and status 2, Ctrl-C gives 130, and a closed pipe ends the command quietly.
    """

    @wraps(command)
    def main(argv: Sequence[str] | None = None) -> int:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # a name that the locale cannot spell is no error
        try:
            with _unwinding_on_sigterm():
                status = command(argv)
                sys.stdout.flush()
                return status
        except Error as error:
            say(str(error))
            return 2
        except MemoryError:
            say("There is not enough memory. Raise the minimum support, or set a budget with --memory.")
            return 2
        except KeyboardInterrupt:
            say("Stopped.")
            return 130
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more as it exits
            return 0

    return main


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """Make `kill` an exception, so that half-written files are removed."""
    previous = None
    with suppress(ValueError):  # only the main thread may handle signals
        previous = signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        yield
    finally:
        if previous is not None:
            signal.signal(signal.SIGTERM, previous)


def check_output(output: str, inputs: Sequence[str]) -> None:
    """Refuse, before any work is done, an output that cannot be written or that is one of the inputs."""
    check_writable(output)
    target = os.path.expanduser(output)
    for source in inputs if os.path.isfile(target) else ():
        with suppress(OSError):  # the reader explains an input that is not there
            read = os.fstat(0) if source == "-" else os.stat(os.path.expanduser(source))
            if os.path.samestat(read, os.stat(target)):
                raise OptionError(f"The output {output} is the input file, which would be lost. Choose another name.")
