"""The terminal: notices and progress on standard error, and a console in which a user's text stays text."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TextIO

from arm.display.names import visible
from arm.query import Progress, unreported
from arm.runtime.dependencies import installed, require
from arm.runtime.messages import as_flag, spelled

if TYPE_CHECKING:
    from rich.console import Console

_PATIENCE = 0.7  # seconds before a bar appears, so that a quick job never imports rich


def say(message: str) -> None:
    """Print a notice on standard error, with any option in it spelled as a flag."""
    # What is indented or installs a package is there to be copied, so it stays on one line.
    lines = [
        line if line.startswith(" ") or "pip install" in line else hanging("", line, sys.stderr)
        for line in map(visible, spelled(message, as_flag).split("\n"))
    ]
    put("\n".join(lines) + "\n", "stderr")


def put(text: str, stream: str) -> None:
    """Print on "stdout" or "stderr". That no one reads a notice or a trace is no reason to leave a file unwritten."""
    try:
        print(text, end="", file=getattr(sys, stream), flush=True)
    except OSError:
        silence(getattr(sys, stream))


def silence(stream: TextIO) -> None:
    """Discard what a broken stream holds or is given, so that Python does not fail again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def hanging(label: str, text: str, stream: TextIO | None = None) -> str:
    """Put text after a label. For a terminal, wrap it between words and under itself."""
    if not (stream or sys.stdout).isatty():
        return label + text
    from shutil import get_terminal_size
    from textwrap import fill

    whole_words: dict[str, Any] = {"break_long_words": False, "break_on_hyphens": False}
    indent = " " * len(label)
    return fill(text, get_terminal_size().columns, initial_indent=label, subsequent_indent=indent, **whole_words)


def console(*, stderr: bool = False) -> "Console":
    """Return a rich console that takes no string for markup. Pass a user's text through `visible` as well."""
    require("rich", "Showing a table")
    from rich.console import Console

    class Quiet(Console):
        def on_broken_pipe(self) -> None:
            raise BrokenPipeError  # rich would exit with status 1

    return Quiet(stderr=stderr, markup=False, emoji=False, highlight=False)


@contextmanager
def progress() -> Iterator[Progress]:
    """Give a callback for a bar on standard error, which shows where that is a terminal and the job takes a while."""
    if not sys.stderr.isatty():
        yield unreported
        return
    import threading

    steps, finished = deque([("Working", 0, 0)], maxlen=1), threading.Event()
    # A thread draws, so that the bar also moves through a step that reports nothing.
    painter = threading.Thread(target=_paint, args=(steps, finished.wait), daemon=True)
    painter.start()
    try:
        yield lambda stage, done, total: steps.append((stage, done, total))
    finally:
        finished.set()
        painter.join()


def _paint(steps: deque[tuple[str, int, int]], finished_within: Callable[[float], bool]) -> None:
    if finished_within(_PATIENCE) or not installed("rich"):
        return
    from rich import progress as bars

    columns = bars.TextColumn("{task.description}", markup=False), bars.BarColumn(), bars.TaskProgressColumn()
    screen = console(stderr=True)
    # While the bar shows, rich prints notices above it. Results on standard output must not go that way.
    with bars.Progress(*columns, console=screen, transient=True, auto_refresh=False, redirect_stdout=False) as bar:
        bar.add_task("")
        while True:
            (task,), (stage, done, total) = bar.tasks, steps[0]
            task.total = total or None  # `update` cannot make a total unknown again
            text = f"{stage} {done:,}" if done and not total else stage
            bar.update(task.id, description=visible(text), completed=done, refresh=True)
            if finished_within(0.1):
                return
