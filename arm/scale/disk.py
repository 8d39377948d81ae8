"""Keeping baskets in a temporary file.

The file has no name, so the system takes its space back when the last user lets go, however the process ends.
"""

import os
import pickle
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from arm.data.baskets import Baskets, Label
from arm.data.regrouping import concatenated
from arm.mining.partitions import Deal
from arm.query import Run
from arm.runtime.errors import WriteError
from arm.scale.budget import Budget
from arm.scale.census import Census, encoded
from arm.scale.stored import Stored
from arm.tables import Rows


class Spool:
    """A temporary file of objects. It goes when it is no longer used, or at once with `close`."""

    def __init__(self) -> None:
        with _explained():
            self._file = tempfile.TemporaryFile(prefix="arm-")  # noqa: SIM115
        self.close = weakref.finalize(self, _discard, self._file)

    def put(self, value: Any) -> int:
        """Add an object, and return its place."""
        with _explained():
            place = self._file.seek(0, os.SEEK_END)
            pickle.dump(value, self._file)
            self._file.flush()
        return place

    def get(self, place: int) -> Any:
        """Return the object at a place."""
        self._file.seek(place)
        return pickle.load(self._file)


class OnDisk(Stored):
    """Chunks of baskets in a spool."""

    def __init__(self, chunks: Iterable[Baskets], spool: Spool, budget: Budget, run: Run) -> None:
        self._spool, self._progress, self._places, census = spool, run.progress, [], Census()
        for chunk in chunks:
            census.add(chunk)
            self._places.append(spool.put(chunk))
            run.progress("Reading baskets", census.total, 0)
            del chunk  # or it would stay while the next is read
        super().__init__(census, budget)

    def each(self, task: Callable[[Baskets], Any]) -> Iterator[Any]:
        return (task(self._spool.get(place)) for place in self._places)

    def dealt(self, ids: Mapping[Label, int], deal: Deal) -> Sequence[Rows]:
        newest: list[int | None] = [None] * deal.parts
        for done, (part, piece) in enumerate(deal.pieces(self.each(lambda chunk: encoded(chunk, ids)))):
            if part == 0:
                self._progress("Partitioning", done // deal.parts, len(self._places))
            if piece:
                newest[part] = self._spool.put((piece, newest[part]))
        return _Parts(self._spool, newest)


class _Parts(Sequence[Rows]):
    """Parts that are loaded when asked for. Each piece of one points to the piece before, so no index grows."""

    def __init__(self, spool: Spool, newest: list[int | None]) -> None:
        self._spool, self._newest = spool, newest

    def __len__(self) -> int:
        return len(self._newest)

    def __getitem__(self, part: Any) -> Any:
        pieces, place = [], self._newest[part]
        while place is not None:
            piece, place = self._spool.get(place)
            pieces.append(piece)
        return concatenated(pieces)


def _discard(file: Any) -> None:
    with suppress(OSError):  # closing tries once more to write to a disk that was full
        file.close()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WriteError(
            f"The baskets do not fit in memory, and cannot be put aside in {tempfile.tempdir or 'a temporary folder'}: "
            f"{error.strerror}. Make room there, or set TMPDIR to a folder on a larger disk."
        ) from error
