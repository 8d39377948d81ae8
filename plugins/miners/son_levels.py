"""SON's way on when pass one explodes: Apriori's levels, counted over the parts.

Only itemsets that are frequent in the whole are extended, so no part can mislead it. Candidates are counted in
batches that fit the memory, so only the answer itself can reach the limit.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import count
from typing import Any

from arm.data.counts import frequent, item_counts, summed
from arm.data.regrouping import concatenated
from arm.mining.ordering import ordered
from arm.mining.partitions import Partitioned
from arm.plugins.miners.son_pairs import Found, frequent_pairs, of_size
from arm.query import Query, Run
from arm.tables import ItemsetTable, Rows


def level_wise(baskets: Partitioned, query: Query, run: Run) -> ItemsetTable:
    """Find the frequent itemsets, with a pass or more for each size."""
    min_count, tables, found = query.min_count(len(baskets)), [], 0
    alone = summed(baskets.each("Counting level 1", item_counts))
    batches: Iterable[Found] = [frequent(of_size(1, array("i", range(len(alone)))), alone, min_count)]
    for size in count(1):
        kept = []
        for itemsets, counts in batches:
            kept.append((itemsets, counts))
            found += len(itemsets)
            run.check(found, "itemsets")
        level, counts = _joined(kept)
        if size >= query.min_length:
            tables.append(ordered(level, counts))
        if len(level) <= size or size == query.max_length:
            break
        if size == 1:
            batches = frequent_pairs(baskets, array("i", level.items), len(alone), min_count)
        else:
            recount = partial(baskets.counts, stage=f"Counting level {size + 1}")
            batches = (frequent(some, recount(some), min_count) for some in _candidates(level, baskets.batch))
    return ItemsetTable(*_joined([(table.rows, table.counts) for table in tables]))


def _candidates(level: Rows, batch: int) -> Iterator[Rows]:
    """Give the next level's candidates, about `batch` at a time. For abcx to be frequent, abx and bcx must be."""
    endings = defaultdict(set)
    for itemset in level:
        endings[itemset[:-1]].add(itemset[-1])
    size, items = len(level[0]) + 1, array("i")
    for prefix, lasts in endings.items():
        for last in lasts:
            for item in lasts.intersection(endings.get((*prefix[1:], last), ())):
                items.fromlist([*prefix, last, item])
            if len(items) >= size * batch:
                yield of_size(size, items)
                items = array("i")
    yield of_size(size, items)


def _joined(batches: list[tuple[Rows, Any]]) -> Found:
    return concatenated([rows for rows, _ in batches]), array("q", b"".join(counts for _, counts in batches))
