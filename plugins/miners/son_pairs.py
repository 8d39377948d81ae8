"""Counting pairs over baskets in parts. Nothing prunes pairs, so they are too many to list as candidates.

Instead, the pairs that occur are counted in a hash table. A pass takes as many first items as there is room for.
"""

from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import accumulate
from typing import Any

from arm.data.counts import summed
from arm.data.regrouping import renumbered
from arm.mining.partitions import Partitioned
from arm.runtime.loops import blocks, loop, zeros
from arm.tables import Rows

Found = tuple[Rows, "array[int]"]
"""Itemsets in any order, and their counts."""

_STAGE = "Counting level 2"
_PAIRS_PER_CANDIDATE = 8  # a pair in the table takes that much less memory


def frequent_pairs(baskets: Partitioned, items: "array[int]", ids: int, min_count: int) -> Iterator[Found]:
    """Give the frequent pairs of these ascending items, a band of first items at a time. All ids are below `ids`."""
    ranks, room = array("i", [-1]) * ids, _PAIRS_PER_CANDIDATE * baskets.batch
    for rank, item in enumerate(items):
        ranks[item] = rank
    partners: Any = range(len(items) - 1, 0, -1)  # the most that each item can have, of higher rank
    if sum(partners) > room:
        partners = map(min, partners, summed(baskets.each(_STAGE, partial(_meetings, ranks))))
    before, low = array("q", accumulate(partners, initial=0)), 0
    while low < len(before) - 1:
        high = max(low + 1, bisect_right(before, before[low] + room) - 1)
        count = partial(_counted, low, high, before[high] - before[low])
        pairs, counts = count(baskets.each(_STAGE, partial(_in_part, ranks, count)), min_count)
        yield renumbered(pairs, items), counts
        low = high


def of_size(size: int, items: "array[int]") -> Rows:
    """Cut items into itemsets of one size."""
    offsets = zeros("q", len(items) // size + 1)
    _step(offsets, size)
    return Rows(offsets, items)


@loop
def _step(offsets: Any, size: int) -> None:
    for row in range(len(offsets)):
        offsets[row] = row * size


def _meetings(ranks: "array[int]", part: Rows) -> "array[int]":
    """Return how often each item meets one of higher rank."""
    ranked, meetings = renumbered(part, ranks), zeros("q", len(ranks))
    _add_meetings(ranked.offsets, ranked.items, meetings)
    return meetings


@loop
def _add_meetings(offsets: Any, ranks: Any, meetings: Any) -> None:
    for basket in range(len(offsets) - 1):
        for place in range(offsets[basket], offsets[basket + 1]):
            meetings[ranks[place]] += offsets[basket + 1] - place - 1


def _in_part(ranks: "array[int]", count: Callable[..., Found], part: Rows) -> Found:
    return count([(renumbered(part, ranks), array("q", [1]) * len(part))], 1)


def _counted(low: int, high: int, most: int, weighted: Iterable[Found], min_count: int) -> Found:
    """Count the pairs, `most` at most, whose first item is in `range(low, high)`, in rows that each have a weight.

    The rows are a part's baskets, which weigh 1, or else the pairs of all the parts, which weigh their counts.
    """
    slots = most + most // 4 + 1
    pairs, counts = zeros("i", 2 * slots), zeros("q", slots)
    for rows, weights in weighted:
        for start, stop in blocks(len(rows)):
            _add(rows.offsets[start : stop + 1], rows.items, weights[start:stop], low, high, pairs, counts)
    kept = _keep(pairs, counts, min_count)
    del pairs[2 * kept :], counts[kept:]
    return of_size(2, pairs), counts


@loop
def _add(offsets: Any, items: Any, weights: Any, low: int, high: int, pairs: Any, counts: Any) -> None:
    for row, weight in enumerate(weights):
        for place in range(offsets[row], offsets[row + 1]):
            first = items[place]
            for second in items[place + 1 : offsets[row + 1] if low <= first < high else 0]:
                slot = ((first * 0x9E3779B1 + second * 0x85EBCA77) & 0xFFFFFFFF) * len(counts) >> 32
                while counts[slot] and (pairs[2 * slot] != first or pairs[2 * slot + 1] != second):
                    slot = slot + 1 if slot + 1 < len(counts) else 0
                pairs[2 * slot], pairs[2 * slot + 1] = first, second
                counts[slot] += weight


@loop
def _keep(pairs: Any, counts: Any, min_count: int) -> int:
    """Move the pairs that reach a count to the front, and return their number."""
    kept = 0
    for slot, count in enumerate(counts):
        pairs[2 * kept], pairs[2 * kept + 1], counts[kept] = pairs[2 * slot], pairs[2 * slot + 1], count
        kept += count >= min_count
    return kept
