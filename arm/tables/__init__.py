"""The immutable tables that strategies take and give: flat integer buffers that also read as sequences of tuples.

A buffer may come from `array.array`, NumPy or Arrow, and `arrays()` hands it to NumPy without a copy.
Tables know items by id alone; the labels are kept apart.
"""

from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise
from typing import TYPE_CHECKING, Any, TypeVar, overload

if TYPE_CHECKING:
    from numpy.typing import NDArray

Item = int
Itemset = tuple[Item, ...]
"""Distinct item ids in ascending order. A basket is one too."""
Counted = tuple[Itemset, int]
Split = tuple[Itemset, Itemset]
"""A rule: its antecedent and its consequent."""
Count = Callable[[Sequence[Itemset]], Sequence[int]]
"""Gives, for each of some non-empty itemsets of any sizes, the number of baskets that hold it."""

_Row = TypeVar("_Row")
_BLOCK = 4096


def _frozen(buffer: Any, width: int) -> memoryview:
    view = memoryview(buffer)
    if view.itemsize != width or view.format[-1] not in "ilq" or not view.c_contiguous:
        raise TypeError(f"A table needs a contiguous buffer of {8 * width}-bit integers, not of {view.format!r}.")
    return view.toreadonly()


def _numpy(view: memoryview) -> "NDArray[Any]":
    import numpy as np

    return np.frombuffer(view, f"i{view.itemsize}")


class _Table(Sequence[_Row]):
    """What the tables share. A subclass lists its constructor's arguments in `__slots__`."""

    __slots__: tuple[str, ...] = ()

    def _row(self, index: int) -> _Row:
        raise NotImplementedError

    @overload
    def __getitem__(self, index: int) -> _Row: ...
    @overload
    def __getitem__(self, index: slice) -> list[_Row]: ...
    def __getitem__(self, index: int | slice) -> _Row | list[_Row]:
        chosen = range(len(self))[index]
        return self._row(chosen) if isinstance(chosen, int) else [self._row(row) for row in chosen]

    def __reduce__(self) -> tuple[Any, ...]:
        def portable(part: Any) -> Any:
            return array("q" if part.itemsize == 8 else "i", part.tobytes()) if isinstance(part, memoryview) else part

        return type(self), tuple(portable(getattr(self, name)) for name in self.__slots__)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self):,}: {self[:5]}>"


class Rows(_Table[Itemset]):
    """Baskets or itemsets. Row `i` is `items[offsets[i]:offsets[i + 1]]`; offsets are 64-bit, items 32-bit.

    >>> list(Rows.of([(0, 2), (), (1,)]))
    [(0, 2), (), (1,)]
    """

    __slots__ = ("offsets", "items")  # noqa: RUF023

    def __init__(self, offsets: Any, items: Any) -> None:
        self.offsets = _frozen(offsets, 8)
        self.items = _frozen(items, 4)

    @classmethod
    def of(cls, rows: Iterable[Sequence[Item]]) -> "Rows":
        """Pack rows whose items are already distinct and ascending."""
        if isinstance(rows, Rows):
            return rows
        listed = list(rows)
        return cls(array("q", accumulate(map(len, listed), initial=0)), array("i", chain.from_iterable(listed)))

    def arrays(self) -> "tuple[NDArray[Any], NDArray[Any]]":
        """Return the offsets and the items as read-only NumPy arrays."""
        return _numpy(self.offsets), _numpy(self.items)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def _row(self, index: int) -> Itemset:
        return tuple(self.items[self.offsets[index] : self.offsets[index + 1]])

    def __iter__(self) -> Iterator[Itemset]:
        for first in range(0, len(self), _BLOCK):  # slicing a tuple is several times as fast as slicing a buffer
            offsets = self.offsets[first : first + _BLOCK + 1].tolist()
            base = offsets[0]
            items = tuple(self.items[base : offsets[-1]].tolist())
            yield from [items[start - base : stop - base] for start, stop in pairwise(offsets)]


class ItemsetTable(_Table[Counted]):
    """Itemsets with 64-bit counts, in the standard order: by size, then falling count, then items.

    `arm.mining.ordering` builds one from itemsets in any order.
    """

    __slots__ = ("rows", "counts")  # noqa: RUF023

    def __init__(self, rows: Rows, counts: Any) -> None:
        self.rows = rows
        self.counts = _frozen(counts, 8)

    def arrays(self) -> "tuple[NDArray[Any], NDArray[Any], NDArray[Any]]":
        """Return the offsets, the items and the counts as read-only NumPy arrays."""
        return *self.rows.arrays(), _numpy(self.counts)

    def start(self, size: int) -> int:
        """Return the number of the first row with at least `size` items."""
        offsets = self.rows.offsets
        return bisect_left(range(len(self)), size, key=lambda row: offsets[row + 1] - offsets[row])

    def matrix(self, size: int) -> "NDArray[Any]":
        """Return the itemsets of one size as the rows of a NumPy matrix."""
        offsets, items = self.rows.arrays()
        return items[offsets[self.start(size)] : offsets[self.start(size + 1)]].reshape(-1, size)

    def sizes(self) -> dict[int, int]:
        """Return how many itemsets there are of each size that occurs."""
        longest = len(self.rows[-1]) if self else 0
        starts = [self.start(size) for size in range(1, longest + 2)]
        return {size: stop - start for size, (start, stop) in enumerate(pairwise(starts), 1) if stop > start}

    def of_lengths(self, shortest: int, longest: int | None) -> "ItemsetTable":
        """Return the itemsets whose lengths are within these bounds."""
        return self.spans([range(self.start(shortest), self.start(longest + 1) if longest else len(self))])

    def spans(self, spans: Iterable[range]) -> "ItemsetTable":
        """Return the rows in some ascending ranges of row numbers."""
        offsets, items, counts = array("q", [0]), array("i"), array("q")
        for span in filter(None, spans):
            old = self.rows.offsets[span.start : span.stop + 1]
            shift = len(items) - old[0]
            offsets.extend([offset + shift for offset in old[1:]])
            items.frombytes(self.rows.items[old[0] : old[-1]].tobytes())
            counts.frombytes(self.counts[span.start : span.stop].tobytes())
        return ItemsetTable(Rows(offsets, items), counts)

    def __len__(self) -> int:
        return len(self.counts)

    def _row(self, index: int) -> Counted:
        return self.rows[index], self.counts[index]

    def __iter__(self) -> Iterator[Counted]:
        return zip(self.rows, self.counts, strict=True)


class RuleTable(_Table[Split]):
    """Rules, each as three 32-bit row numbers in `sets`: its whole itemset, its antecedent and its consequent.

    So a rule takes 12 bytes, and all of its counts are in `sets`, which may hold other itemsets as well.
    Rules are found in the order of their itemsets, then of their antecedents.
    """

    __slots__ = ("sets", "itemsets", "antecedents", "consequents")  # noqa: RUF023

    def __init__(self, sets: ItemsetTable, itemsets: Any, antecedents: Any, consequents: Any) -> None:
        self.sets = sets
        self.itemsets = _frozen(itemsets, 4)
        self.antecedents = _frozen(antecedents, 4)
        self.consequents = _frozen(consequents, 4)

    def arrays(self) -> "tuple[NDArray[Any], NDArray[Any], NDArray[Any]]":
        """Return the row numbers of the itemsets, antecedents and consequents as read-only NumPy arrays."""
        return _numpy(self.itemsets), _numpy(self.antecedents), _numpy(self.consequents)

    def take(self, chosen: Any) -> "RuleTable":
        """Return the rules that a NumPy mask or array of positions chooses."""
        return RuleTable(self.sets, *(column[chosen].copy() for column in self.arrays()))

    def __len__(self) -> int:
        return len(self.itemsets)

    def _row(self, index: int) -> Split:
        return self.sets.rows[self.antecedents[index]], self.sets.rows[self.consequents[index]]
