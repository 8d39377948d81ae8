"""Running a miner or a rule finder, and deriving whatever a miner does not answer directly."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import islice
from math import comb
from typing import Any

from arm.events import Started
from arm.mining import registry
from arm.mining.ordering import itemset_table, rule_table
from arm.query import Query, RuleQuery, Run
from arm.runtime import engine
from arm.strategies import Finder, Miner, blamed
from arm.tables import Count, Counted, Itemset, ItemsetTable, Rows, RuleTable
from arm.thresholds import passes

_FIRST_TRIED = 32
_MOST_FREE = 32  # items; their choices are four billion rules


def find_itemsets(miner: Miner, baskets: Any, query: Query, run: Run) -> ItemsetTable:
    """Answer any query with any miner. `baskets` is `Rows`, or anything else with a length that the miner takes."""
    if query.containing is not None:
        from arm.mining.containing import itemsets_containing

        return itemsets_containing(partial(find_itemsets, miner), _changed, baskets, query, run)
    if query.top is not None:
        from arm.mining.top import most_frequent

        return most_frequent(lambda probe, means: find_itemsets(miner, baskets, probe, means), len(baskets), query, run)
    asked, run = _answerable(query, getattr(miner, "answers", ())), run._replace(only=query.only)
    if run.trace:
        run.trace(Started(len(baskets), query.min_count(len(baskets))))
    with blamed(miner):
        found = itemset_table(miner.mine(baskets, asked, run), run)
    if asked.only != query.only:
        found = itemset_table(_without_absorbed(found, closed=query.only == "closed"), run)
    return found if asked == query else found.of_lengths(query.min_length, query.max_length)


def _changed(baskets: Any, change: Callable[[Rows], Rows]) -> Any:
    """Apply a function to baskets, which may be in parts."""
    return change(baskets) if isinstance(baskets, Rows) else baskets.changed(change)


def _answerable(query: Query, answers: Any) -> Query:
    """Return the part of a query that a miner answers directly."""
    if query.only and query.only not in answers:
        # Whether an itemset is closed or maximal shows in the itemsets that are one item longer.
        longest = query.max_length and query.max_length + 1
        query = query._replace(only=None, max_length=longest)
    return query._replace(
        min_length=query.min_length if "min_length" in answers else 1,
        max_length=query.max_length if "max_length" in answers else None,
    )


def _without_absorbed(found: ItemsetTable, *, closed: bool) -> Iterable[Counted]:
    """Drop each itemset that has a frequent superset (leaving the maximal), or one of equal count (the closed)."""
    if engine.compiled(len(found.rows.items) / 2):
        from arm.kernels.lookup import without_absorbed

        return without_absorbed(found, closed)
    counts = dict(found)
    for itemset, count in found:
        for gap in range(len(itemset)):
            subset = itemset[:gap] + itemset[gap + 1 :]
            if subset in counts and (not closed or counts[subset] == count):
                del counts[subset]
    return counts.items()


def find_rules(finder: Finder | None, itemsets: ItemsetTable, query: RuleQuery, count: Count, run: Run) -> RuleTable:
    """Find rules with the given finder or, without one, with the one that suits the size of the job."""
    if finder is None:
        splits = sum(amount * _splits(size, query) for size, amount in itemsets.sizes().items())
        compiled = engine.compiled(2 * min(splits, 2**63), "rules")
        # The kernels reach the limit by themselves in a moment, unless they must count subsets on the way.
        if splits > run.limit and not (compiled and isinstance(count, TableCount)):
            _check_sure_rules(itemsets, splits, query, count, run)
        finder = registry.built_in("compiled-rules" if compiled else "all-splits")()
    with blamed(finder):
        return rule_table(finder.rules(itemsets, query, count, run), count, run)


def _check_sure_rules(itemsets: ItemsetTable, splits: int, query: RuleQuery, count: Count, run: Run) -> None:
    """Refuse early where a few counts prove that there are too many rules.

    This starts with the longest itemsets, and stops once the share of their splits that is proven makes it hopeless.
    """
    sure, tried, stop = 0, 0, len(itemsets)
    while stop and sure * splits >= run.limit * tried:
        start = max(0, 2 * stop - len(itemsets) - _FIRST_TRIED)
        some, stop = itemsets[start:stop], start
        tried += sum(_splits(len(itemset), query) for itemset, _ in some)
        sure += sum(_sure_rules(some, query, count))
        run.check(sure, "rules")


def _sure_rules(itemsets: list[Counted], query: RuleQuery, count: Count) -> Iterator[int]:
    """Give for each itemset a number of rules that it is sure to have.

    If its few rarest items are a confident antecedent, so is every larger one: the other items may go to either side.
    """
    items = list({item for itemset, _ in itemsets for item in itemset})
    alone, wanted = dict(zip(items, count([(item,) for item in items]), strict=True)), query.consequent or frozenset()
    ranked = [sorted(itemset, key=lambda item: (item in wanted, alone[item])) for itemset, _ in itemsets]
    sizes = [range(max(1, len(order) - _MOST_FREE), len(order)) for order in ranked]
    counts = iter(
        count([tuple(sorted(order[:size])) for order, own in zip(ranked, sizes, strict=True) for size in own])
    )
    for order, own, (_, together) in zip(ranked, sizes, itemsets, strict=True):
        failing = sum(not passes(together, each, query.min_confidence) for each in islice(counts, len(own)))
        all_pass = passes(together, max(map(alone.__getitem__, order)), query.min_confidence)
        free = order if all_pass else order[own.start + failing :]
        unwanted = 0 if query.consequent is None else len(set(free) - wanted)
        yield _splits(len(order), query, len(free)) - _splits(len(order), query, unwanted)


def _splits(size: int, query: RuleQuery, free: int | None = None) -> int:
    """Return the number of an itemset's splits, or of those that move only `free` of its items to the consequent."""
    most = min(size - 1, query.max_consequent or size, 64)  # by then the number is past any limit
    return sum(comb(size if free is None else free, moved) for moved in range(1, most + 1))


class TableCount:
    """A `Count` that looks itemsets up in a table which holds them all."""

    def __init__(self, table: ItemsetTable) -> None:
        self.table = table

    @cached_property
    def _counts(self) -> dict[Itemset, int]:
        return dict(self.table)

    def __call__(self, itemsets: Sequence[Itemset]) -> Sequence[int]:
        return [self._counts[itemset] for itemset in itemsets]


class BasketCount:
    """A `Count` over baskets. It indexes them on first use, with the counter that suits the size of the job."""

    def __init__(self, baskets: Rows) -> None:
        self.baskets = baskets
        self._index = cache(lambda counter: registry.built_in(counter)().index(baskets))

    def __call__(self, itemsets: Sequence[Itemset]) -> Sequence[int]:
        work = len(itemsets) * (1 + len(self.baskets) / 2000)
        if not self._index.cache_info().currsize:
            work += len(self.baskets.items) / 10
        counts: Sequence[int] = self._index("compiled-bitset" if engine.compiled(work) else "bitset")(itemsets)
        return counts

    def __reduce__(self) -> tuple[Any, ...]:
        return BasketCount, (self.baskets,)
