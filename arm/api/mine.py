"""`arm.mine`."""

from typing import Any

from arm.api.itemsets import Itemsets
from arm.api.options import checked_query, checked_run, chosen_miner, with_count
from arm.api.read import read
from arm.baskets import Origin
from arm.mining import BasketCount, find_itemsets
from arm.query import Only, Progress, Trace


def mine(
    source: Any,
    min_support: float | None = None,
    *,
    min_count: int | None = None,
    top: int | None = None,
    min_length: int = 1,
    max_length: int | None = None,
    only: Only | None = None,
    miner: Any = None,
    generator: Any = None,
    counter: Any = None,
    partitioner: Any = None,
    executor: Any = None,
    partitions: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    abort_above: int | None = None,
    progress: Progress | None = None,
    trace: Trace | None = None,
    **reading: Any,
) -> Itemsets:
    """Find the frequent itemsets.

    Parameters
    ----------
    source, **reading
        The baskets, or anything that `arm.read` takes, with its keywords.
    min_support, min_count
        The share, or the number, of baskets that must hold an itemset. Both are inclusive.
    top
        Keep this many of the most frequent itemsets; it needs no threshold. Ties go to the shorter itemset, then to
        the earlier items.
    min_length, max_length
        Bounds on the number of items.
    only
        "closed" (no superset has the same count) or "maximal" (no superset is frequent).
    miner, generator, counter, partitioner, executor, partitions, seed
        How to find them, which never changes the answer. A strategy is a name, an instance or "file.py:Class".
    workers, abort_above
        The cores to use (all), and the number of itemsets or candidates past which to stop (20 million).
    progress, trace
        Callbacks; see `arm.query.Progress` and `arm.query.Trace`.

    Examples
    --------
    >>> mine([["a", "b"], ["a"], ["a", "c"]], min_count=2).to_dict()
    {frozenset({'a'}): 3}
    """
    query = checked_query(min_support, min_count, top, min_length, max_length, only)
    run = checked_run(workers, abort_above, progress, trace)
    son = {"partitioner": partitioner, "executor": executor, "partitions": partitions, "seed": seed}
    chosen = chosen_miner(miner, generator, counter, son, traced=trace is not None)
    baskets = read(source, **reading)
    query = with_count(query, min_count, len(baskets))
    table = find_itemsets(chosen, baskets.rows, query, run)
    origin = Origin(baskets.labels, len(baskets), query, baskets.reading)
    return Itemsets(table, origin, None if query.keeps_subsets else BasketCount(baskets.rows))
