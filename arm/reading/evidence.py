"""What cells say of ids, to inference and to the checks that later rows must pass."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

_NO_DIGITS = str.maketrans("", "", "0123456789")


def spread(cells: Sequence[str]) -> Sequence[str]:
    """Return up to thirty cells, evenly spread, to stand for them all."""
    return cells[:: len(cells) // 30 + 1]


def mostly(test: Callable[[str], Any], cells: Sequence[str], share: float = 0.9) -> bool:
    """Tell whether there are cells, and at least a share of them pass a test."""
    return sum(map(bool, map(test, spread(cells)))) >= share * len(spread(cells)) > 0


def shape(cell: str) -> str | None:
    """Return what the ids of one series share, which is their text without the digits, or None for what is no id.

    >>> [shape(cell) for cell in ("17", "T100", "CA-2024-7", "0e5a41bc-77f0-4c1d", "milk")]
    ['', 'T', 'CA--', 'hash', None]
    """
    rest = cell.translate(_NO_DIGITS)
    hexadecimal = len(cell) >= 7 and rest and not rest.strip("abcdef") and rest != cell
    if hexadecimal or (len(cell) >= 12 and " " not in cell and len(rest) < len(cell) - 2):
        return "hash"
    return rest if len(rest) < len(cell) and len(rest) <= 12 else None


class Repeats(NamedTuple):
    """How many ids there are, how many of them are not alone, and how many repeat an earlier one."""

    total: int
    shared: int
    again: int

    @classmethod
    def of(cls, ids: Iterable[Any]) -> "Repeats":
        """Count the repeats among ids."""
        counts = list(Counter(ids).values())
        return cls(sum(counts), sum(counts) - counts.count(1), sum(counts) - len(counts))

    def many(self, *, single: bool = False) -> bool:
        """Tell whether ids repeat by more than a slip. Among rows of a `single` item each, a few are enough."""
        if single and self.again > max(1, self.total // 1000):
            return True
        return 2 * self.shared > self.total and (self.again > 1 or self.shared == self.total or single)
