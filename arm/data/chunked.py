"""Baskets that are kept outside this process's memory, as the core sees them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Protocol

from arm.data.baskets import Baskets, Label, Reading


class Chunked(Protocol):
    """Chunks of baskets, each with labels of its own. The attributes are those of the whole."""

    labels: tuple[Label, ...]
    codes: Sequence[Label | None] | None
    reading: Reading
    ids: Mapping[Label, int]
    """For each label of any chunk, its place in `labels`."""
    room: int
    """The number of counts that there is memory for."""

    def __len__(self) -> int:
        """Return the number of baskets."""

    def each(self, task: Callable[[Baskets], Any]) -> Iterable[Any]:
        """Make one pass, and give the task's result for every chunk. The task can be pickled."""
