"""Counting with the hash tree of Apriori's subset function (Agrawal and Srikant, 1994)."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from arm.strategies import Counter
from arm.tables import Count, Itemset, Rows

BRANCHES = 251
LEAF_SIZE = 8


class HashTree(Counter):
    """Put the candidates in a tree, so that a basket meets only those that hash as some of its own items do.

    >>> HashTree().index(Rows.of([(0, 1), (1,), (0, 1, 2)]))([(1,), (0, 1), (0, 3)])
    [3, 2, 0]
    """

    name = "hash-tree"
    summary = "Sends each basket down a hash tree of the candidates"

    def index(self, baskets: Rows) -> Count:
        def count(candidates: Sequence[Itemset]) -> list[int]:
            counts = dict.fromkeys(candidates, 0)
            root = build(list(counts))
            for basket in baskets:
                for candidate in subsets(root, basket):
                    counts[candidate] += 1
            return [counts[candidate] for candidate in candidates]

        return count


class Node:
    """A leaf holds a few candidates. An inner node at depth d holds those of d items, and hashes the others on."""

    def __init__(self, candidates: list[Itemset]) -> None:
        self.candidates = candidates
        self.children: dict[int, Node] = {}


def build(candidates: list[Itemset]) -> Node:
    """Start from one leaf, and split each leaf that is too full by the hash of its candidates' next item."""
    root = Node(candidates)
    leaves = [(root, 0)]
    while leaves:
        node, depth = leaves.pop()
        if len(node.candidates) > LEAF_SIZE:
            buckets = defaultdict(list)
            for candidate in node.candidates:
                if len(candidate) > depth:
                    buckets[candidate[depth] % BRANCHES].append(candidate)
            node.candidates = [candidate for candidate in node.candidates if len(candidate) == depth]
            node.children = {branch: Node(bucket) for branch, bucket in buckets.items()}
            leaves += [(child, depth + 1) for child in node.children.values()]
    return root


def subsets(root: Node, basket: Itemset) -> Iterator[Itemset]:
    """Give the tree's candidates that the basket holds. After hashing an item, only the later ones can follow."""
    held = set(basket)
    reached = [(root, 0)]
    while reached:
        node, start = reached.pop()
        yield from filter(held.issuperset, node.candidates)
        if node.children:
            # Where several items hash alike, follow the earliest, which leaves the most items to go on with.
            earliest = {basket[position] % BRANCHES: position for position in reversed(range(start, len(basket)))}
            reached += [(node.children[branch], earliest[branch] + 1) for branch in earliest if branch in node.children]
