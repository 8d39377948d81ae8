"""The right answers, from mlxtend and from the definitions.

Nothing here calls the code that it judges. That includes `arm.thresholds`, whose rule is restated on purpose.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, reduce
from itertools import combinations
from math import comb
from operator import and_
from typing import NamedTuple

from arm.query import Query, RuleQuery
from arm.tables import Counted, Itemset, Split

Counts = Mapping[Itemset, int]

MOST_ITEMSETS = 140_000


class TooLarge(Exception):
    """The right answer is too large to work out, so the case proves nothing."""


class Rule(NamedTuple):
    """A rule with the counts of its itemset, its antecedent and its consequent."""

    antecedent: Itemset
    consequent: Itemset
    counts: tuple[int, int, int]


class Oracle(NamedTuple):
    """A source of the counts that decide a query, and of their itemsets' splits up to a size of consequent."""

    frequent: Callable[[tuple[Itemset, ...], float, bool], Counts]
    """Takes the baskets, the support, and whether the closed itemsets are enough."""
    splits: Callable[[Counts, int, int | None], Iterable[Split]]

    def itemsets(self, baskets: Sequence[Itemset], query: Query) -> list[Counted]:
        """Answer a query, in the standard order."""
        return _chosen(self.frequent(tuple(baskets), query.min_support, bool(query.only)), query)

    def rules(self, baskets: Sequence[Itemset], query: Query, wanted: RuleQuery) -> list[Rule]:
        """Return the wanted rules of the itemsets that answer a query, in the standard order."""
        counts = self.frequent(tuple(baskets), query.min_support, bool(query.only))
        chosen = dict(_chosen(counts, query))
        rules = {}
        for antecedent, consequent in self.splits(counts, len(baskets), wanted.max_consequent):
            itemset = tuple(sorted(antecedent + consequent))
            if (
                itemset in chosen
                and counts[itemset] / counts[antecedent] >= wanted.min_confidence
                and len(consequent) <= (wanted.max_consequent or len(consequent))
                and (wanted.consequent is None or wanted.consequent & set(consequent))
            ):
                place = _place(itemset, counts), _place(antecedent, counts)
                rules[place] = Rule(antecedent, consequent, (counts[itemset], counts[antecedent], counts[consequent]))
        return [rules[place] for place in sorted(rules)]


def _place(itemset: Itemset, counts: Counts) -> tuple[int, int, Itemset]:
    return len(itemset), -counts[itemset], itemset


def _chosen(counts: Counts, query: Query) -> list[Counted]:
    holders = _bitsets(list(counts) if query.only else [])
    equals = _bitsets([(count,) for count in counts.values()] if query.only else [])

    def absorbed(itemset: Itemset) -> bool:
        supersets = reduce(and_, (holders[item] for item in itemset))  # the itemset itself is one
        return (supersets if query.only == "maximal" else supersets & equals[counts[itemset]]).bit_count() > 1

    chosen = [
        itemset
        for itemset in counts
        if query.min_length <= len(itemset) <= (query.max_length or len(itemset))
        and not (query.only and absorbed(itemset))
    ]
    chosen = sorted(chosen, key=lambda itemset: (-counts[itemset], len(itemset), itemset))[: query.top]
    return [(itemset, counts[itemset]) for itemset in sorted(chosen, key=lambda itemset: _place(itemset, counts))]


def _subsets(itemset: Itemset, most: int) -> list[Itemset]:
    return [subset for size in range(1, most + 1) for subset in combinations(itemset, size)]


def _every_subset(baskets: Sequence[Itemset], min_support: float, closed: bool) -> Counts:
    counts = Counter(subset for basket in baskets for subset in _subsets(basket, len(basket)))
    return {itemset: count for itemset, count in counts.items() if count / len(baskets) >= min_support}


def _every_split(counts: Counts, total: int, most: int | None) -> Iterable[Split]:
    for itemset in counts:
        longest = min(len(itemset) - 1, most or len(itemset))
        _check(comb(len(itemset), min(longest, len(itemset) // 2)))
        for consequent in _subsets(itemset, longest):
            yield tuple(item for item in itemset if item not in consequent), consequent


def _check(amount: int) -> None:
    if amount > MOST_ITEMSETS:
        raise TooLarge


def _bitsets(rows: Sequence[Itemset]) -> dict[int, int]:
    """Return, for each item, the integer whose bits say which rows hold it."""
    digits: defaultdict[int, bytearray] = defaultdict(lambda: bytearray(b"0" * len(rows)))
    for number, row in enumerate(rows):
        for item in row:
            digits[item][number] = ord("1")
    return {item: int(digits[item], 2) for item in sorted(digits)}


class _Tally(dict[Itemset, int]):
    """Some itemsets with their counts. Any other that is asked for is counted in the baskets, and not kept."""

    def __init__(self, holders: dict[int, int]) -> None:
        self.holders = holders

    def __missing__(self, itemset: Itemset) -> int:
        return reduce(and_, (self.holders[item] for item in itemset)).bit_count()


@lru_cache(maxsize=32)
def counted(baskets: tuple[Itemset, ...]) -> _Tally:
    """Return the count of any itemset, by look-up."""
    return _Tally(defaultdict(int, _bitsets(baskets)))


@lru_cache(maxsize=32)
def _by_bitsets(baskets: tuple[Itemset, ...], min_support: float, closed: bool) -> Counts:
    """Add one item at a time. For a closed itemset, add with it all the items that its baskets have in common."""
    found = _Tally(counted(baskets).holders)
    stack: list[tuple[Itemset, int, Sequence[int]]] = [((), 2 ** len(baskets) - 1, sorted(found.holders))]
    while stack:
        itemset, held, items = stack.pop()
        narrowed = ((item, held & found.holders[item]) for item in items)
        frequent = {item: both for item, both in narrowed if both and both.bit_count() / len(baskets) >= min_support}
        items = list(frequent)
        for place, (item, both) in enumerate(frequent.items()):
            if closed and both == held and itemset:
                continue
            grown = tuple(other for other in items if frequent[other] & both == both) if closed else (*itemset, item)
            if grown not in found:
                found[grown] = both.bit_count()
                stack.append((grown, both, items if closed else items[place + 1 :]))
        _check(len(found))
    return found


def level(baskets: Sequence[Itemset], min_support: float, size: int) -> list[Itemset]:
    """Return the frequent itemsets of one size, however many there are of other sizes."""
    closed = _by_bitsets(tuple(baskets), min_support, True)
    _check(max((comb(len(itemset), size) for itemset in closed), default=0))
    return sorted({subset for itemset in closed for subset in combinations(itemset, size)})


@lru_cache(maxsize=4096)  # a seed draws the same cases for every strategy
def _mlxtend_frequent(baskets: Sequence[Itemset], min_support: float, closed: bool) -> Counts:
    import pandas as pd
    from mlxtend.frequent_patterns import fpgrowth

    total, items = len(baskets), sorted(set().union(*baskets))
    passing = [count for count in range(1, total + 1) if count / total >= min_support]
    if not items or not passing:
        return {}
    one_hot = pd.DataFrame([[item in basket for item in items] for basket in baskets])
    found = fpgrowth(one_hot, (passing[0] - 0.5) / total)  # mlxtend loses ties, so stay half a basket clear of one
    return {
        tuple(sorted(items[column] for column in columns)): round(support * total)
        for columns, support in zip(found["itemsets"], found["support"], strict=True)
    }


def _mlxtend_splits(counts: Counts, total: int, most: int | None) -> Iterable[Split]:
    """Take all of mlxtend's rules, since it loses ties of confidence too. It raises on an empty table."""
    import pandas as pd
    from mlxtend.frequent_patterns import association_rules

    if not counts:
        return []
    table = pd.DataFrame({"support": [n / total for n in counts.values()], "itemsets": list(map(frozenset, counts))})
    found = association_rules(table, total, min_threshold=0, return_metrics=["support"])
    sides = zip(found["antecedents"], found["consequents"], strict=True)
    return [(tuple(sorted(antecedent)), tuple(sorted(consequent))) for antecedent, consequent in sides]


BRUTE_FORCE = Oracle(_every_subset, _every_split)
BITSETS = Oracle(_by_bitsets, _every_split)
"""Quick enough for the large cases."""
MLXTEND = Oracle(_mlxtend_frequent, _mlxtend_splits)


def oracle_for(baskets: Sequence[Itemset]) -> Oracle:
    """Return mlxtend for a case that is as small as those which hypothesis draws."""
    return MLXTEND if len(baskets) < 150 and len(set().union(*baskets)) <= 7 else BITSETS
