"""Counting by the definition."""

from collections.abc import Sequence

from arm.strategies import Counter
from arm.tables import Count, Itemset, Rows


class Scan(Counter):
    """An itemset's count is the number of baskets of which it is a subset.

    >>> Scan().index(Rows.of([(0, 1), (1,), (0, 1, 2)]))([(1,), (0, 1), (0, 3)])
    [3, 2, 0]
    """

    name = "scan"
    summary = "Tests every candidate against every basket"

    def index(self, baskets: Rows) -> Count:
        sets = [frozenset(basket) for basket in baskets]

        def count(candidates: Sequence[Itemset]) -> list[int]:
            return [sum(map(frozenset(candidate).issubset, sets)) for candidate in candidates]

        return count
