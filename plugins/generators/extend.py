"""Candidate generation by brute force: the baseline that join-and-prune is measured against."""

from collections.abc import Collection, Iterator

from arm.strategies import Generator
from arm.tables import Item, Itemset


class Extend(Generator):
    """With a=0 to e=4, the pairs ab ac ad bc cd ce de give all ten triples, where `join-prune` gives three.

    >>> len(list(Extend().candidates([(0, 1), (0, 2), (0, 3), (1, 2), (2, 3), (2, 4), (3, 4)], range(5))))
    10
    """

    name = "extend"
    summary = "Adds each item of the data set to each frequent itemset"

    def candidates(self, frequent: Collection[Itemset], items: Collection[Item]) -> Iterator[Itemset]:
        """Extend each itemset by each item that it lacks. A candidate that is reached twice is given once."""
        seen: set[Itemset] = set()
        for itemset in frequent:
            for item in items:
                if item not in itemset and (candidate := tuple(sorted((*itemset, item)))) not in seen:
                    seen.add(candidate)
                    yield candidate
