"""Closed and maximal itemsets of baskets in parts, where the frequent ones are too many to pick them from."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from arm.mining.partitions import Partitioned
from arm.plugins.miners.son_levels import level_wise
from arm.query import DEFAULT_LIMIT, Query, Run
from arm.tables import Counted, Item, Itemset


class _Node(NamedTuple):
    """A frequent itemset, the item that was added last, and the items that may be frequent with it."""

    itemset: Itemset
    together: int
    last: Item
    others: list[Item]


def closed_or_maximal(baskets: Partitioned, query: Query, run: Run) -> Iterator[Counted]:
    """Walk the closed itemsets as LCM does (Uno, Kiyomi and Arimura, 2004), with many of them in each pass."""
    # A low limit is meant for the answer, which may be far smaller than what is looked at on the way.
    min_count, roomy = query.min_count(len(baskets)), run._replace(limit=max(run.limit, DEFAULT_LIMIT))
    partners = defaultdict[Item, set[Item]](set)
    for itemset in level_wise(baskets, Query(query.min_support, max_length=2), roomy).rows:
        partners[itemset[0]].add(itemset[-1])
        partners[itemset[-1]].add(itemset[0])
    waiting, visited = [_Node((), len(baskets), -1, sorted(partners))], 0
    while waiting:
        nodes: list[_Node] = []
        candidates: list[Itemset] = []
        while waiting and len(candidates) < baskets.batch:
            nodes.append(node := waiting.pop())
            candidates += [tuple(sorted((*node.itemset, item))) for item in node.others]
        counts = iter(baskets.counts(candidates, "Searching closed itemsets"))
        for node in nodes:
            beside = {item: n for item, n in zip(node.others, counts, strict=False) if n >= min_count}
            implied = [item for item, n in beside.items() if n == node.together]
            closure = tuple(sorted((*node.itemset, *implied)))
            if implied and implied[0] < node.last:  # another branch reaches this closure
                continue
            if query.max_length and len(closure) > query.max_length:
                continue
            rest = beside.keys() - implied
            if len(closure) >= query.min_length and not (rest and query.only == "maximal"):
                yield closure, node.together
            for item in (item for item in rest if item > node.last):
                waiting.append(_Node((*closure, item), beside[item], item, sorted((rest & partners[item]) - {item})))
            visited += 1
        roomy.check(visited, "candidates")
