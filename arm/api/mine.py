"""`arm.mine`."""

from functools import partial
from typing import TYPE_CHECKING, Any

from arm.api.itemsets import Itemsets
from arm.api.options import Tracing, checked_query, checked_run, chosen_miner, completed, traced, wanted, within_workers
from arm.api.placement import Placement, chosen_executor
from arm.data.baskets import Baskets, Origin
from arm.data.schema import Schema
from arm.mining import registry
from arm.mining.answering import BasketCount, find_itemsets
from arm.query import Only, Progress, Run
from arm.runtime.errors import OptionError
from arm.runtime.messages import Option
from arm.runtime.notices import notify
from arm.tables import ItemsetTable

if TYPE_CHECKING:
    from arm.data.chunked import Chunked


@within_workers
def mine(
    source: Any,
    min_support: float | None = None,
    *,
    min_count: int | None = None,
    top: int | None = None,
    min_length: int = 1,
    max_length: int | None = None,
    only: Only | None = None,
    containing: Any = None,
    miner: Any = None,
    generator: Any = None,
    counter: Any = None,
    partitioner: Any = None,
    executor: Any = None,
    partitions: int | None = None,
    seed: int | None = None,
    master: str | None = None,
    workers: int | None = None,
    memory: str | int | None = None,
    abort_above: int | None = None,
    progress: Progress | None = None,
    trace: Tracing = None,
    **reading: Any,
) -> Itemsets:
    """Find the frequent itemsets.

    Parameters
    ----------
    source, **reading
        The baskets, anything that `arm.read` takes, with its keywords, or a Spark DataFrame.
    min_support, min_count
        The share, or the number, of baskets that must hold an itemset. Both are inclusive.
    top
        Keep this many of the most frequent itemsets; it needs no threshold. Ties go to the shorter itemset, then to
        the earlier items.
    min_length, max_length
        Bounds on the number of items.
    only
        "closed" (no superset has the same count) or "maximal" (no superset is frequent).
    containing
        An item, or several: find only the itemsets that hold at least one of them. Only the baskets that hold one
        are searched, so a rare item can have a low threshold. `top` then chooses among these itemsets.
    miner, generator, counter, partitioner, executor, partitions, seed
        How to find them, which never changes the answer. A strategy is a name, an instance or "file.py:Class".
    master
        The URL of a Spark cluster, which implies executor="spark". A session that is running is used as it is.
    memory
        What the job may take beyond its imports and its answer, such as "500MB" (half of what is available).
        A larger input is mined in parts, from a temporary file. Baskets from `arm.read` are in memory already.
    workers, abort_above
        The cores to use (all), and the number of itemsets or candidates past which to stop (20 million).
    progress
        A callback; see `arm.query.Progress`.
    trace
        True prints the algorithm's tables, step by step, and an open text file receives them. A list receives the
        `arm.events` behind them. A function is called with each of Apriori's levels: its size, its candidates, and
        its frequent itemsets with their counts.

    Examples
    --------
    >>> mine([["a", "b"], ["a"], ["a", "c"]], min_count=2).to_dict()
    {frozenset({'a'}): 3}
    """
    query = checked_query(min_support, min_count, top, min_length, max_length, only)
    run = checked_run(workers, abort_above, progress)
    executor = chosen_executor(source, executor, master)
    son = {"partitioner": partitioner, "executor": executor, "partitions": partitions, "seed": seed}
    chosen: Any = chosen_miner(miner, generator, counter, son, traced=wanted(trace))
    placement = Placement.of(source, reading, chosen.executor if chosen.name == "son" else None, memory)
    if wanted(trace) and not placement.in_memory:
        remedy = ("Mine without Spark",) if placement.on_spark else ("Use a smaller input, or raise ", Option("memory"))
        raise OptionError("A trace needs all the baskets in memory. ", *remedy, ".")
    with placement.baskets(run) as baskets:
        origin = completed(Origin.of(baskets, query), min_count, containing)
        _warn_of_one_basket(origin, min_support)
        query, schema = origin.query, baskets.reading.schema or Schema()
        find = _at_levels(baskets) if len(schema.level) > 1 else find_itemsets
        if isinstance(baskets, Baskets):
            with traced(run, trace, chosen, baskets.labels, baskets.keys) as run:
                table = find(chosen, baskets.rows, query, run)
            count: Any = None if query.keeps_subsets else BasketCount(baskets.rows)
        else:
            if chosen.name != "son":
                chosen = chosen_miner(miner, generator, counter, son | {"executor": registry.built_in("serial")})
            table, count = baskets.mine(chosen, query, run, find)
        if baskets.amounts is not None if isinstance(baskets, Baskets) else schema.amount:
            origin = origin._replace(amounts=_amounts(baskets, table, run))
        return Itemsets(table, origin, count, baskets)


def _warn_of_one_basket(origin: Origin, min_support: float | None) -> None:
    """A share that was meant for a larger input makes every part of every basket frequent."""
    query, total = origin.query, origin.total
    if min_support is not None and not query.top and total > 1 and query.min_count(total) == 1:
        notify(
            f"Among only {total:,} baskets, a support of {min_support:g} comes to a single basket, so whatever occurs "
            "at all is frequent. Check that the input is complete, or raise ",
            Option("min_support"),
            ".",
        )


def _at_levels(baskets: "Baskets | Chunked") -> Any:
    from arm.mining.tally.tallies import Tallies
    from arm.mining.unrelated import find_unrelated

    return partial(find_unrelated, Tallies(baskets).kin)


def _amounts(baskets: "Baskets | Chunked", table: ItemsetTable, run: Run) -> Any:
    from arm.analysis.amounts import Amounts
    from arm.mining.tally.tallies import Tallies

    run.progress("Adding up amounts", 0, 0)
    return Amounts(table.rows, Tallies(baskets).amounts(table.rows))
