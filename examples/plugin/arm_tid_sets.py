"""A counter from outside the project. `pyproject.toml` makes it known as `tid-sets`."""

from collections import defaultdict

from arm.strategies import Counter
from arm.tables import Count, Item, Itemset, Rows


class TidSets(Counter):
    """Keep each item's set of transaction ids. An itemset's baskets are the intersection of its items' sets."""

    name = "tid-sets"
    summary = "Intersects one set of basket numbers for each item"

    def index(self, baskets: Rows) -> Count:
        tids: defaultdict[Item, set[int]] = defaultdict(set)
        for tid, basket in enumerate(baskets):
            for item in basket:
                tids[item].add(tid)

        def count(candidate: Itemset) -> int:
            rarest, *others = sorted((tids[item] for item in candidate), key=len)
            return len(rarest.intersection(*others))

        return lambda candidates: [count(candidate) for candidate in candidates]
