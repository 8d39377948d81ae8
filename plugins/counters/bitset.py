"""Counting in the vertical layout, with Python's big integers as sets of baskets."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from arm.strategies import Counter
from arm.tables import Count, Item, Itemset, Rows


class Bitset(Counter):
    """Bit b of an item's bitset says whether basket b holds it, so an itemset's baskets are an AND away.

    >>> Bitset().index(Rows.of([(0, 1), (1,), (0, 1, 2)]))([(1,), (0, 1), (0, 3)])
    [3, 2, 0]
    """

    name = "bitset"
    summary = "Intersects one bitset of baskets for each item"

    def index(self, baskets: Rows) -> Count:
        holders = holders_by_item(baskets)

        @cache  # made on demand, as most rare items are never asked for
        def bits(item: Item) -> int:
            return bitset(holders[item], len(baskets))

        def count_one(candidate: Itemset) -> int:
            if len(candidate) == 1:
                return len(holders[candidate[0]])
            common = bits(candidate[0])
            for item in candidate[1:]:
                common &= bits(item)
            return common.bit_count()

        def count(candidates: Sequence[Itemset]) -> list[int]:
            return [count_one(candidate) for candidate in candidates]

        return count


def holders_by_item(baskets: Iterable[Iterable[Item]]) -> defaultdict[Item, list[int]]:
    """Return, for each item, the numbers of the baskets that hold it."""
    holders = defaultdict(list)
    for number, basket in enumerate(baskets):
        for item in basket:
            holders[item].append(number)
    return holders


def bitset(numbers: Iterable[int], total: int) -> int:
    """Return the integer in which these bits, all below `total`, are set."""
    packed = bytearray(total // 8 + 1)
    for number in numbers:
        packed[number >> 3] |= 1 << (number & 7)
    return int.from_bytes(packed, "little")
