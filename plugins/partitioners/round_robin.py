"""Dealing the baskets out in turn."""

from collections.abc import Iterator
from itertools import cycle, islice

from arm.strategies import Partitioner


class RoundRobin(Partitioner):
    """Evens out a trend in the baskets, but not a period that shares a factor with the number of parts.

    >>> list(RoundRobin().assign(total=7, parts=3, seed=0))
    [0, 1, 2, 0, 1, 2, 0]
    """

    name = "round-robin"
    summary = "Deals the baskets to the parts in turn"

    def assign(self, total: int, parts: int, seed: int) -> Iterator[int]:
        return islice(cycle(range(parts)), total)
