"""What each kind of strategy does in a race, and whether it did so rightly."""

import pickle
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

from arm.compare.preparing import Setting, Workload
from arm.data.baskets import Label
from arm.display.names import shown
from arm.keywords import checked
from arm.mining import registry
from arm.mining.answering import BasketCount, TableCount, find_rules
from arm.query import DEFAULT_LIMIT, Query, RuleQuery
from arm.runtime.errors import LimitError
from arm.strategies import blamed
from arm.thresholds import checked_share


class Job(NamedTuple):
    """`perform` is the part that is timed. `entries` lists its answer, and `referee` gives the right one."""

    task: str
    unit: str
    referee: str
    perform: Callable[[Workload, Any], Any]
    entries: Callable[[Any], Iterable[tuple[Any, Any]]] = iter


def _mining(load: Workload, setting: Setting) -> Job:
    return Job(f"Find {_asked(load.query)}", "itemsets", "auto", Workload.mined)


def _executing(load: Workload, setting: Setting) -> Job:
    parts, seed = checked("partitions", setting.given.get("partitions", 4)), setting.seed

    def perform(load: Workload, executor: Any) -> Any:
        return load.mined(registry.built_in("son")(executor=executor, partitions=parts, seed=seed))

    return Job(f"Find {_asked(load.query)} by SON in {parts} parts", "itemsets", "serial", perform)


def _counting(load: Workload, setting: Setting) -> Job:
    table, items = load.mined(), sorted(set(load.baskets.rows.items))
    levels = [[(item,) for item in items]]
    for size in sorted(table.sizes().keys() - {load.query.max_length}):
        made = registry.built_in("join-prune")().candidates(table.of_lengths(size, size).rows, items)
        levels.append(list(islice(made, load.run.limit + 1)))
        load.run.check(len(levels[-1]), "candidates")

    def perform(load: Workload, counter: Any) -> Any:
        with blamed(counter):
            count = counter.index(load.baskets.rows)
            return array("q", chain.from_iterable(count(list(level)) for level in levels if level))

    task = f"Index the baskets, and count Apriori's candidates for {_asked(load.query)}"
    # A count too many is that of no itemset.
    return Job(task, "counts", "compiled-bitset", perform, lambda counts: zip(chain(*levels, [()]), counts))  # noqa: B905


def _finding(load: Workload, setting: Setting) -> Job:
    least = checked_share("min_confidence", setting.given.get("min_confidence", 0.5), zero=True)
    most, itemsets = checked("max_consequent", setting.given.get("max_consequent")), load.mined()

    def perform(load: Workload, finder: Any) -> Any:
        count = TableCount(itemsets) if load.query.keeps_subsets else BasketCount(load.baskets.rows)
        return find_rules(finder, itemsets, RuleQuery(least, most), count, load.run)

    rules = f"the rules with confidence {least:g}" + f" and consequents of up to {most}" * bool(most)
    return Job(f"Find {rules} in {_asked(load.query)}", "rules", "compiled-rules", perform)


def _asked(query: Query) -> str:
    top = f"top {query.top:,} " if query.top else ""
    return f"the {top}{query.only or 'frequent'} itemsets" + f" of up to {query.max_length} items" * bool(
        query.max_length
    )


JOBS = {
    "miner": (_mining, ("only", "top")),
    "executor": (_executing, ("only", "top", "partitions")),
    "counter": (_counting, ()),
    "finder": (_finding, ("only", "top", "min_confidence", "max_consequent")),
}
"""For each kind, what makes its job, and the keywords that not every race takes."""


def judge(job: Job, load: Workload) -> Callable[[bytes], tuple[int, str]]:
    """Return a function that gives the size of a pickled answer, and how that is wrong or else ""."""

    @cache  # the referee works only once some strategy has finished, as the job may be too large for all
    def right() -> Any:
        run = load.run._replace(limit=max(load.run.limit, DEFAULT_LIMIT))  # a low limit is for the racers alone
        with suppress(LimitError):
            return job.perform(load._replace(run=run), registry.built_in(job.referee)())
        return None

    @cache  # right answers mostly pickle to the same bytes
    def verdict(pickled: bytes) -> tuple[int, str]:
        answer, differences = pickle.loads(pickled), []
        if right() is None:
            differences.append(f"it has {len(answer):,} {job.unit}, where that one is past the limit")
        elif any(given != wanted for given, wanted in zip_longest(job.entries(answer), job.entries(right()))):
            given, wanted = Counter(job.entries(answer)), Counter(job.entries(right()))
            for fault, entries in (("missing", wanted - given), ("wrong or repeated", given - wanted)):
                for example in islice(entries, 1):
                    differences.append(f"{entries.total():,} {fault}, such as {_spelled(example, load.baskets.labels)}")
        return len(answer), f"Its answer differs from that of {job.referee}: {'; '.join(differences)}." * bool(
            differences
        )

    return verdict


def _spelled(entry: tuple[Any, Any], labels: Sequence[Label]) -> str:
    """Spell a rule, or an itemset with its count."""

    def items(itemset: Any) -> str:
        return (
            "{" + shown(labels[item] if item in range(len(labels)) else f"unknown id {item}" for item in itemset) + "}"
        )

    first, second = entry
    return (
        f"{items(first)} => {items(second)}" if isinstance(second, tuple) else f"{items(first)} with count {second:,}"
    )
