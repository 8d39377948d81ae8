"""Holding pieces until all are read, on disk where they do not fit in memory."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO, Any

from arm.reading.load.tables import kit, length, piece_kit
from arm.reading.sheet import Table, by_columns
from arm.runtime.errors import ReadError
from arm.runtime.messages import Option

_BUCKETS = 32
_DEEPEST = 4
_LARGEST_BUDGET = 1 << 32
"""Rows that are set aside together have their keys in one Arrow array, of 2 GB at most."""


class Shelf:
    """Pieces in a temporary file. It has no name, so the system removes it however the process ends."""

    def __init__(self, files: ExitStack) -> None:
        self._files, self._places = files, list[int]()
        self._file: IO[bytes] | Any = None

    def append(self, piece: Table) -> None:
        """Write a piece."""
        import pickle
        import tempfile

        try:
            self._file = self._file or self._files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            self._places.append(self._file.seek(0, 2))
            pickle.dump(piece, self._file)
            self._file.flush()
        except OSError as error:
            problem = f"Cannot set rows aside in {tempfile.gettempdir()}: {error.strerror}. "
            raise ReadError(problem, "Point TMPDIR at a disk with room, or raise ", Option("memory"), ".") from None

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, number: int) -> Table:
        import pickle

        place = self._places[number]
        self._file.seek(place)
        piece: Table = pickle.load(self._file)
        return piece


class Gatherer:
    """Brings together the rows with one key. Beyond a budget of bytes, it deals them into buckets on a shelf."""

    def __init__(self, files: ExitStack, budget: int | None, depth: int = 0, buckets: int = _BUCKETS) -> None:
        # Past the last bits of the hash, what is left is one basket, which cannot be split.
        self._budget = min(budget, _LARGEST_BUDGET) if budget and depth < _DEEPEST else float("inf")
        self._depth, self._shelf, self._weights = depth, Shelf(files), [0] * buckets
        self._held: list[Table] = []
        self._weight = 0
        self._kit: Any = None

    def add(self, piece: Table) -> None:
        """Take in a piece."""
        self._held.append(piece)
        self._weight += piece_kit(piece).weight(piece)
        if self._weight > self._budget:
            self._set_aside()

    def _set_aside(self) -> None:
        # Each kit has a hash of its own, so the first must serve for all the pieces that may follow.
        self._kit = self._kit or (kit("arrays") if by_columns(float("inf")) else piece_kit(*self._held))
        whole = self._kit.joined(self._held)
        for bucket, piece in enumerate(self._kit.dealt(whole, len(self._weights), self._depth)):
            self._shelf.append(piece)
            self._weights[bucket] += self._kit.weight(piece)
        self._weight = 0

    def gathered(self) -> Iterator[Table]:
        """Yield pieces within the budget, each of which has all the rows of its keys."""
        if not self._shelf:
            yield from [piece_kit(*self._held).joined(self._held)] if self._held else ()
            return
        if self._held:
            self._set_aside()
        start, buckets = 0, len(self._weights)
        while start < buckets:
            stop = start + 1
            while stop < buckets and sum(self._weights[start : stop + 1]) <= 0.9 * self._budget:
                stop += 1
            with ExitStack() as files:
                needed = min(_BUCKETS, 2 + int(1.2 * self._weights[start] / self._budget))
                again = Gatherer(files, int(self._budget), self._depth + 1, needed)
                for first in range(0, len(self._shelf), buckets):
                    for piece in filter(length, map(self._shelf.__getitem__, range(first + start, first + stop))):
                        again.add(piece)
                yield from again.gathered()
            start = stop
