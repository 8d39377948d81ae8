"""Cutting the baskets into runs."""

from collections.abc import Iterator
from itertools import chain, repeat

from arm.strategies import Partitioner


class Contiguous(Partitioner):
    """Keep neighbours together, with the longer runs first, as `numpy.array_split` cuts.

    Where the baskets are in some order, each part has frequent itemsets of its own, and pass one finds too many.

    >>> list(Contiguous().assign(total=7, parts=3, seed=0))
    [0, 0, 0, 1, 1, 2, 2]
    """

    name = "contiguous"
    summary = "Cuts the baskets into consecutive runs"

    def assign(self, total: int, parts: int, seed: int) -> Iterator[int]:
        size, longer = divmod(total, parts)
        return chain.from_iterable(repeat(part, size + (part < longer)) for part in range(parts))
