"""One run of a command: its input, which is baskets or a saved result, and where its result goes."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import Any, Self

from arm.api.load import load
from arm.api.placement import Placement, for_tally
from arm.api.read import read_by
from arm.api.result import Result
from arm.cli import flags, terminal
from arm.cli.running import check_output
from arm.data.baskets import Baskets, Reading
from arm.data.schema import Schema
from arm.display.names import visible
from arm.display.preview import counted
from arm.keywords import NAMING, READING
from arm.reading import paths
from arm.runtime.dependencies import installed, require
from arm.runtime.errors import Error, OptionError
from arm.runtime.messages import as_flag, spelled
from arm.runtime.notices import notify
from arm.runtime.threads import at_most
from arm.writing.files import is_stream
from arm.writing.listing import chosen_format


class Job:
    """The output is checked before any work is done. `format` is that of the file or the pipe, or else "table"."""

    def __init__(self, arguments: Namespace, like: Schema | None = None) -> None:
        """`like` holds the command's own defaults for reading."""
        self.arguments, self.source, self._like = arguments, _named(arguments.files), like
        read = [name for given in self.given("files", "evaluate", "carts").values() for name in given]
        self.inputs = [path for name in read for path in paths(name)]
        self.path: str = "-" if arguments.output is None else arguments.output
        self.format = self._checked_format() if "format" in arguments else ""

    @contextmanager
    def running(self) -> Iterator[Self]:
        """Keep to `--workers` within the block, and show a bar for `progress` until a table is printed."""
        with at_most(self.arguments.workers), ExitStack() as self._bar:
            self.progress = self._bar.enter_context(terminal.progress())
            yield self

    def given(self, *names: str) -> dict[str, Any]:
        """Return those of the named flags that the user gave."""
        return flags.given(self.arguments, names)

    @cached_property
    def saved(self) -> Any:
        """The result that the command's file holds, or None if that holds baskets."""
        return load(self.source, workers=self.arguments.workers) if _is_saved(self.arguments.files) else None

    def check_saved(self, kinds: Sequence[str], *refused: str) -> None:
        """Refuse a saved result that is of none of these kinds, and these flags, which need the baskets."""
        if (kind := self.saved.kind) not in kinds:
            command = "contrast" if kind == "contrasts" else kind
            raise OptionError(f"{self.source} holds {kind}. Give the baskets, or open it with: arm {command}")
        for name in self.given(*refused):
            raise OptionError(f"{self.source} is a saved result. {flags.spelled(name)} needs the baskets: give those.")

    @cached_property
    def placement(self) -> Placement:
        """Where the input's baskets are kept."""
        arguments, reading = self.arguments, self.given(*READING) | {"like": self._like}
        spark = "spark" if arguments.executor == "spark" else None  # any other executor works on baskets that are here
        placement = for_tally(self.source, reading, spark, arguments.master, arguments.memory)
        placement.announce = announce
        return placement

    @property
    def baskets(self) -> Baskets | None:
        """The input's baskets, unless they are to be streamed or the input is a saved result."""
        if self.saved is not None or not self.placement.in_memory:
            return None
        announce(self.placement.first.reading)
        return self.placement.first

    def read_other(self, files: Sequence[str], first: Reading) -> Baskets:
        """Read a second input by its own flags or, given none, as the first was. Items are named alike in both.

        Where it has the first one's columns, it takes that one's whole schema, and elsewhere that one's flags.
        """
        own = {name.removeprefix("other_"): value for name, value in self.given(*flags.OTHER_READING).items()}
        shared = self.given(*(NAMING if own else READING))
        if own or self.saved is not None:  # then there is no other input for the flags to be meant for
            return _read(files, own | shared, None if shared.keys() - NAMING or own else first.schema)
        hint = "To read it in its own way, start its flags with --other-, as in --other-layout basket."
        try:
            baskets = _read(files, shared, first.schema)
        except Error as error:
            if _is_saved(files) or not all(map(os.path.exists, files)):
                raise
            raise OptionError(error.message, f"\n{hint}") from error
        if inherited := ", ".join(flags.spelled(name) for name in shared if name not in NAMING):
            terminal.say(f"That file took {inherited} from the first. {hint}")
        return baskets

    def _checked_format(self) -> str:
        format, at_terminal = self.arguments.format, self.path in ("-", "/dev/stdout") and sys.stdout.isatty()
        if format == flags.TABLE or (at_terminal and not self.given("format", "output")):
            if self.path != "-":
                raise OptionError("A table is for reading on screen. Leave out --format table, or leave out -o.")
            require("rich", "Showing a table")
            return flags.TABLE
        check_output(self.path, self.inputs)
        format = chosen_format(self.path, format)
        if at_terminal and format in ("parquet", "xlsx"):
            raise OptionError(f"A terminal cannot show {format}. Name a file: -o result.{format}")
        return format

    def write(self, result: Result, measures: Sequence[str] = ()) -> None:
        """Write every row to the file or the pipe, unless a table is wanted."""
        if self.format != flags.TABLE:
            listing = result.listing(measures)
            listing.write(self.path, self.format, self.progress)
            self.confirm("the backtest" if result.kind == "backtest" else counted(len(listing), result.kind[:-1]))

    def confirm(self, what: str) -> None:
        """Say what was written, where it went to a file."""
        if not is_stream(self.path):
            terminal.say(f"Wrote {what} to {self.path}.")

    def show(self, columns: dict[str, Any], caption: str, total: int = 0, marks: Sequence[str] = ()) -> None:
        """Print a table. If its rows are the first of a `total`, the caption starts by saying how many they are."""
        from arm.cli import grids

        self._bar.close()
        rows = len(next(iter(columns.values())))
        grids.show(columns, f"{rows:,} of " * (rows < total) + visible(caption), marks)


def account(how: Reading) -> list[str]:
    """Return how an input was read, and anything about it that deserves a second look."""
    return [visible(spelled(line, as_flag)) for line in (how.summary, *how.notices) if line]


def announce(how: Reading) -> None:
    """Say that as notices, each of which a command prints once."""
    for line in account(how):
        notify(line)


def _named(files: Sequence[str]) -> Any:
    return files[0] if len(files) == 1 else list(files)


def _read(files: Sequence[str], keywords: dict[str, Any], like: Schema | None = None) -> Baskets:
    baskets = read_by(_named(files), keywords | {"like": like})
    announce(baskets.reading)
    return baskets


def _is_saved(files: Sequence[str]) -> bool:
    path = os.path.expanduser(files[0])
    if len(files) > 1 or not os.path.isfile(path) or not os.access(path, os.R_OK) or not installed("pyarrow"):
        return False
    with open(path, "rb") as file:
        if file.read(4) != b"PAR1":  # which spares a text file the loading of pyarrow
            return False
    from arm.saving.opener import is_saved

    return is_saved(path)
