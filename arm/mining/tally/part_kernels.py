"""The compiled twin of `part`.

Baskets are dealt into words of 64 bits, so that each word holds baskets of one stratum. An item is then a row of words,
and the *cover* of an itemset is the bits that its items' rows share. A common item has every word in its row, and a
rare one only those that are not zero.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np

from arm.kernels.instructions import lowest_bit, popcount
from arm.kernels.packing.rows import item_counts
from arm.runtime.jit import Array, kernel, lean_kernel, routine, step
from arm.runtime.threads import cores, even_spans, in_threads
from arm.tables import Rows
from arm.tables.ragged import offsets_of

_TASK = 1 << 23  # baskets or entries to visit in one call: some tens of milliseconds


class _Index(NamedTuple):
    offsets: Array  # the baskets, as in `Rows`
    items: Array
    order: Array  # word `w` holds the baskets `order[firsts[w]:firsts[w + 1]]`, all of the stratum `strata[w]`
    firsts: Array
    strata: Array
    is_full: Array  # whether an item is common
    starts: Array  # an item's row is `words[starts[item]:stops[item]]`, with the `bits` beside them
    stops: Array
    words: Array
    bits: Array


class _Task(NamedTuple):
    """Some itemsets, the count of each item, and room for one cover."""

    offsets: Array
    items: Array
    counts: Array
    words: Array
    bits: Array


@lean_kernel
def _fill(index: _Index, latest: Array) -> None:
    """Set each entry's bit. `latest` is the last word that each item was in."""
    for word in range(len(index.strata)):
        for bit, basket in enumerate(index.order[index.firsts[word] : index.firsts[word + 1]]):
            for entry in range(index.offsets[basket], index.offsets[basket + 1]):
                item = numba.uintp(index.items[numba.uintp(entry)])
                index.stops[item] += word - latest[item] if index.is_full[item] else word != latest[item]
                at = numba.uintp(index.stops[item] - 1)
                index.words[at] = latest[item] = word
                index.bits[at] |= 1 << bit


@step
def _place(index: _Index, item: int, word: int) -> Any:
    """Return the place of a word in an item's row, or that of another word if the row lacks it."""
    at, left = index.starts[item], index.stops[item] - index.starts[item]
    if index.is_full[item]:
        return numba.uintp(at + word)
    while left > 1:
        at += (left >> 1) * (index.words[numba.uintp(at + (left >> 1))] <= word)
        left -= left >> 1
    return numba.uintp(at)


@routine
def _cover(index: _Index, task: _Task, row: int) -> int:
    """Write down the words of an itemset's cover that are not zero, and return how many there are."""
    itemset, words, bits = task.items[task.offsets[row] : task.offsets[row + 1]], task.words, task.bits
    rarest, size = itemset[0], 0
    for item in itemset:
        rarest = item if task.counts[item] < task.counts[rarest] else rarest
    for at in range(index.starts[rarest], index.stops[rarest]):
        words[size], bits[size] = index.words[at], index.bits[at]
        size += index.bits[at] != 0
    for item in itemset:
        if item != rarest:
            before, size = size, 0
            for at in range(before):
                place = _place(index, item, words[at])
                both = bits[at] & index.bits[place] * (index.words[place] == words[at])
                words[size], bits[size] = words[at], both
                size += both != 0
    return size


@lean_kernel
def _by_stratum(index: _Index, task: _Task, lengths: Array, strata: Array, counts: Array) -> None:
    filled = 0
    for row in range(len(lengths)):
        before, last = filled, -1
        for at in range(_cover(index, task, row)):
            filled += index.strata[task.words[at]] != last
            last = strata[filled - 1] = index.strata[task.words[at]]
            counts[filled - 1] += popcount(task.bits[at])
        lengths[row] = filled - before


@routine
def _spread(index: _Index, task: _Task, size: int, first: int, sums: Array, met: Array) -> int:
    """Count the items from `first` on in the baskets of a cover. List those that occur, and return how many do."""
    found = 0
    for at in range(size):
        bits = task.bits[at]
        while bits:
            basket = index.order[index.firsts[task.words[at]] + lowest_bit(bits)]
            bits &= bits - 1
            for entry in range(index.offsets[basket + 1] - 1, index.offsets[basket] - 1, -1):
                item = index.items[numba.uintp(entry)]
                if item < first:
                    break
                met[numba.uintp(found)] = item
                found += sums[numba.uintp(item)] == 0
                sums[numba.uintp(item)] += 1
    return found


@routine
def _meet(index: _Index, task: _Task, size: int, first: int, sums: Array, met: Array) -> int:
    """Do as `_spread` does by going through the items' rows, which is quicker where baskets are dense."""
    for item in range(first, len(sums)):
        count = 0
        for at in range(size if task.counts[item] else 0):
            place = _place(index, item, task.words[at])
            count += popcount(task.bits[at] & index.bits[place]) * (index.words[place] == task.words[at])
        met[item - first], sums[item] = item, count
    return max(len(sums) - first, 0)


@kernel
def _by_item(index: _Index, task: _Task, first: Array, least: Array, sums: Array) -> tuple[Array, Array, Array]:
    lengths, met = np.empty(len(first), np.int64), np.empty(len(sums) + 1, np.int32)
    items, counts = [met[0] for _ in range(0)], [sums[0] for _ in range(0)]  # empty lists whose type Numba can tell
    for row in range(len(first)):
        size, before, held = _cover(index, task, row), len(items), 0
        for bits in task.bits[:size]:
            held += popcount(bits)
        if size * len(sums) < held * len(index.items) / len(index.order):
            found = _meet(index, task, size, first[row], sums, met)
        else:
            found = _spread(index, task, size, first[row], sums, met)
        for item in met[:found]:
            if sums[item] >= least[row]:
                items.append(item)
                counts.append(sums[item])
            sums[item] = 0
        lengths[row] = len(items) - before
    return lengths, np.array(items), np.array(counts)


@lean_kernel
def _file_amounts(index: _Index, amounts: Array, cursors: Array, filed: Array, earlier: Array) -> None:
    """Put the amounts in the order of the index's bits, and count the bits that are `earlier` than each word."""
    for basket in index.order:
        for entry in range(index.offsets[basket], index.offsets[basket + 1]):
            filed[cursors[index.items[entry]]] = amounts[entry]
            cursors[index.items[entry]] += 1
    for at in range(1, len(earlier)):
        earlier[at] = earlier[at - 1] + popcount(index.bits[at - 1])


@kernel
def _sum_amounts(index: _Index, task: _Task, filed: Array, earlier: Array) -> Array:
    sums = np.zeros(len(task.offsets) - 1)
    for row in range(len(sums)):
        size, total = _cover(index, task, row), 0.0
        for item in task.items[task.offsets[row] : task.offsets[row + 1]]:
            for at in range(size):
                place, bits = _place(index, item, task.words[at]), task.bits[at]
                while bits:
                    total += filed[numba.uintp(earlier[place] + popcount(index.bits[place] & ~bits & (bits - 1)))]
                    bits &= bits - 1
        sums[row] = total
    return sums


class CompiledPart:
    """Some baskets, indexed. The methods are those of `Part`, but give the pieces of a `Breakdown`."""

    def __init__(self, rows: Rows, items: int, strata: Array) -> None:
        totals = np.bincount(strata)
        order = strata.astype(np.min_scalar_type(len(totals))).argsort(kind="stable").astype(np.int32)
        firsts = np.flatnonzero((np.arange(len(rows)) - offsets_of(totals)[:-1].repeat(totals)) % 64 == 0)
        self._counts, self._strata = item_counts(rows.arrays()[1], items), len(totals)
        is_full = 2 * self._counts >= len(firsts)
        starts = offsets_of(np.where(is_full, len(firsts), self._counts))
        words = order, np.append(firsts, len(rows)), strata[order[firsts]].astype(np.int32)
        empty_rows = starts, starts.copy(), np.zeros(starts[-1] + 1, np.int32), np.zeros(starts[-1] + 1, np.int64)
        self._index = _Index(*rows.arrays(), *words, is_full, *empty_rows)
        _fill(self._index, np.full(items, -1))

    def by_stratum(self, itemsets: Rows) -> list[Any]:
        def tally(task: _Task, rows: slice, most: Array) -> Any:
            room, lengths = np.minimum(most, self._strata).sum(), np.empty_like(most)
            strata, counts = np.empty(room, np.int32), np.zeros(room, np.int64)
            _by_stratum(self._index, task, lengths, strata, counts)
            return lengths, strata[: lengths.sum()].copy(), counts[: lengths.sum()].copy()

        return self._in_tasks(itemsets, 1, tally)

    def by_item(self, itemsets: Rows, first: Array, least: Array) -> list[Any]:
        return self._by_column(self._index, len(self._counts), itemsets, first, least)

    def by_basket(self, itemsets: Rows) -> list[Any]:
        """Where each basket holds only its own number, that is a tally by item."""
        total, ones = len(self._index.order), np.ones(len(itemsets))
        offsets, items = Rows(np.arange(total + 1), np.arange(total, dtype=np.int32)).arrays()
        return self._by_column(self._index._replace(offsets=offsets, items=items), total, itemsets, 0 * ones, ones)

    def amounts(self, itemsets: Rows, amounts: Array) -> Array:
        index = self._index
        filed, earlier = np.empty(len(amounts)), np.zeros_like(index.bits)
        _file_amounts(index, amounts, offsets_of(self._counts), filed, earlier)
        sums = self._in_tasks(itemsets, 2, lambda task, *_: _sum_amounts(index, task, filed, earlier))
        return np.concatenate([[], *sums])

    def _by_column(self, index: _Index, width: int, itemsets: Rows, first: Array, least: Array) -> list[Any]:
        def tally(task: _Task, rows: slice, most: Array) -> Any:
            bounds = first[rows].astype(np.int64), least[rows].astype(np.int64)
            return _by_item(index, task, *bounds, np.zeros(width, np.int64))

        return self._in_tasks(itemsets, 1 + len(index.items) // max(len(index.order), 1), tally)

    def _in_tasks(self, itemsets: Rows, work_per_basket: int, tally: Callable[[_Task, slice, Array], Any]) -> list[Any]:
        """Share out the itemsets. `tally` gets some, their row numbers, and the `most` baskets that each can be in."""
        offsets, items = itemsets.arrays()
        most = np.minimum.reduceat(self._counts[items], offsets[:-1])
        before, words = offsets_of(most * work_per_basket + 32), len(self._index.strata) + 1

        def run(span: tuple[int, int]) -> Any:
            start, stop = span
            task = _Task(offsets[start : stop + 1], items, self._counts, *np.empty((2, words), np.int64))
            return tally(task, slice(start, stop), most[start:stop])

        return in_threads(run, even_spans(before, max(4 * cores(), int(before[-1]) // _TASK), _TASK // 16), cores())
