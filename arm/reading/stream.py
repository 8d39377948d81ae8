"""The way from a source to baskets: sheets, a plan for each, pieces, and chunks. `arm.read` asks for one chunk."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, nullcontext
from importlib import import_module
from itertools import chain, islice
from typing import Any

from arm.data.baskets import Baskets, Reading
from arm.data.encoding import from_rows
from arm.data.schema import Schema
from arm.reading.cells import text
from arm.reading.formats.folders import paths
from arm.reading.formats.opening import opened
from arm.reading.infer.planning import planned, planned_like
from arm.reading.load.account import Account
from arm.reading.load.assembly import Assembly
from arm.reading.load.labels import Book
from arm.reading.load.loader import Loaded, Loader
from arm.reading.load.tables import FILE, ROW, kit, length, piece_kit, rows_of
from arm.reading.sheet import WORK_PER_BYTE, Plan, Room, Sheet, Table, by_columns
from arm.runtime import engine
from arm.runtime.errors import ReadError
from arm.runtime.threads import ahead, cores

_KEPT_FREE = 31 << 20
"""Once it has freed so large a buffer, Linux's allocator keeps a block's memory for the next, and clears no more."""


class NothingLeft(ReadError):
    """All the rows of an input have been left out."""


def each_sheet(
    source: Any, files: list[str], given: Schema, room: Room, read: Callable[[Sheet], Iterable[Any]]
) -> Generator[Any, None, None]:
    """Yield all that `read` gives for each sheet of a source, while its file is open. `files` are its `paths`."""
    # Without this, the first megabytes of a large file would be read plainly.
    engine.foresee(WORK_PER_BYTE * _bytes(files))
    top = os.path.commonpath(map(os.path.abspath, files)) if len(files) > 1 else None
    for each in files or [source]:
        folder = os.path.relpath(os.path.dirname(each) or ".", top).replace(os.sep, "/") if top else ""
        is_file = files or in_memory().is_file(source)
        with (
            opened(each, given, room, folder)
            if is_file
            else nullcontext(in_memory().sheets(each, given, room)) as sheets
        ):
            for sheet in sheets:
                if sheet.sample and (sheet.names is None or sheet.names):
                    yield from read(sheet)


def _bytes(files: list[str]) -> int:
    return sum(map(os.path.getsize, filter(os.path.isfile, files)))


def in_memory() -> Any:
    """Return the module for objects, which reading a file need not import."""
    return import_module("arm.reading.formats.in_memory")


class Stream:
    """One reading of one source. With a `budget` of bytes, its baskets come in chunks that keep within it.

    The schema that it is `like` is followed if the source has the same columns.
    """

    def __init__(self, source: Any, given: Schema, budget: int | None = None, like: Schema | None = None) -> None:
        self.source, self.given, self.like, self.room = source, given, like, Room(budget)
        self.files, self.book, self._stack = paths(source), Book(given), ExitStack()
        self.account = Account(self._stack, budget)
        self.assembly = Assembly(self.book, self.account, self._stack, budget)
        self.in_memory = not self.files and not in_memory().is_file(source)
        self._rows = 0

    def chunks(self) -> Iterator[Baskets]:
        """Yield the baskets. There is always a last chunk, and it carries the account of the whole reading."""
        if self.in_memory and (found := in_memory().ready(self.source, self.given)):
            yield self._at_once(*found)
            return
        with self._stack, closing(each_sheet(self.source, self.files, self.given, self.room, self._pieces)) as pieces:
            for chunk, last in self.assembly.chunks(pieces):
                if last:
                    self._finish(chunk)
                yield chunk
                del chunk

    def _at_once(self, coded: Any, form: str, layout: str) -> Baskets:
        book, given = self.book, self.given
        baskets = from_rows(coded.rows, book.labels(coded.values))
        baskets.keys = baskets.keys if coded.keys is None else coded.keys
        dropped = f"; left out {', '.join(given.drop)}" if given.drop else ""
        summary = f"Read {form}{', one-hot layout' * (layout == 'one-hot')}{dropped}."
        baskets.reading = Reading(summary, tuple(book.notices(baskets.labels)), given._replace(layout=layout))
        return baskets

    def _finish(self, last: Baskets) -> None:
        account, book = self.account, self.book
        if not account.items and not (self.in_memory and (last or not account.left_out.total())):
            name = next(iter(account.sources or self.files), "The input")
            name = "Standard input" if name == "-" else name
            if self._rows or account.left_out.total():
                quotes_text = "'" in (self.given.where or "")
                advice = "Text is compared in its exact case" if quotes_text else "Check the columns and the options"
                raise NothingLeft(f"{name} has no {'items' if last else 'baskets'} left. {account.summary()} {advice}.")
            raise ReadError(f"{name} has no baskets. Give a file with a row of items for each basket.")
        labels = last.labels if len(last) == account.baskets else book.labels(book.seen[1:])
        last.reading = account.reading(book.notices(labels), quiet=self.given.layout == "arma")

    def _planned(self, sheet: Sheet) -> Plan:
        account = self.account
        if account.sources:
            return planned_like(sheet, self.given, account.schema, account.sources[0], self._values)
        plan, account.notices = planned(sheet, self.given, self.like, self._values)
        cells = ([row[place] for row in sheet.sample[-20:] if place < len(row)] for place in plan.basket)
        self.assembly.whole_keys = tuple(any(isinstance(x, int | float) and x == x for x in each) for each in cells)
        return plan

    def _values(self, plan: Plan, place: int) -> Iterator[str]:
        """Read a column of the first file once more, if it is a file that can be."""
        for file in filter(os.path.isfile, self.files[:1]):
            rows = each_sheet(file, [file], self.given, self.room, lambda sheet: rows_of(sheet, plan, [place]))
            yield from (text(cell) for (cell,) in rows)

    def _pieces(self, sheet: Sheet) -> Iterator[Table]:
        account, plan = self.account, self._planned(sheet)
        if not account.sources and self._is_short_of_memory(sheet):
            self._stack.enter_context(kit("arrays").system_memory())
        account.begin(sheet, plan)
        for piece, rows, left_out in self._loaded(Loader(sheet, plan, self.book, self.assembly.groups)):
            account.left_out.update(left_out)
            if ROW in piece:
                piece[ROW] += self._rows
            self._rows += rows
            if plan.merged and len(self.files) > 1:
                piece[FILE] = piece_kit(piece).same(len(account.sources), length(piece))
            if plan.distinct:
                account.watch(piece)
            yield piece
        account.end(sheet)

    def _is_short_of_memory(self, sheet: Sheet) -> bool:
        """Tell whether Arrow will work within a small budget, or unpack much Parquet."""
        if sheet.format == "Parquet" and _bytes(self.files) > self.room.block:
            return True
        return self.room.tight and by_columns(self.room.block)

    def _loaded(self, loader: Loader) -> Iterator[Loaded]:
        """Load the blocks of a sheet. One block alone starts no thread."""
        blocks = iter(loader.blocks())
        first = list(islice(blocks, 2))
        threads = 1 if len(first) < 2 or self.room.tight or loader.plan.carried else cores()
        if threads > 1 and loader.sheet.format != "Parquet":
            bytes(_KEPT_FREE)
        return chain.from_iterable(ahead(loader.load, chain(first, blocks), threads))
