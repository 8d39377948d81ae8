"""The right answers, from mlxtend and from the definitions.

Nothing here calls the code that it judges. That includes `arm.thresholds`, whose rule is restated on purpose.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import pandas as pd
from mlxtend.frequent_patterns import association_rules, fpgrowth

from arm.query import Query, RuleQuery
from arm.tables import Counted, Itemset, Split

Counts = Mapping[Itemset, int]


class Rule(NamedTuple):
    """A rule with the counts of its itemset, its antecedent and its consequent."""

    antecedent: Itemset
    consequent: Itemset
    counts: tuple[int, int, int]


class Oracle(NamedTuple):
    """A source of the frequent itemsets at a support, and of all their splits."""

    frequent: Callable[[Sequence[Itemset], float], Counts]
    splits: Callable[[Counts, int], Iterable[Split]]

    def itemsets(self, baskets: Sequence[Itemset], query: Query) -> list[Counted]:
        """Answer a query, in the standard order."""
        return _chosen(self.frequent(baskets, query.min_support), query)

    def rules(self, baskets: Sequence[Itemset], query: Query, wanted: RuleQuery) -> list[Rule]:
        """Return the wanted rules of the itemsets that answer a query, in the standard order."""
        counts = self.frequent(baskets, query.min_support)
        chosen = dict(_chosen(counts, query))
        rules = {}
        for antecedent, consequent in self.splits(counts, len(baskets)):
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
    def absorbed(itemset: Itemset) -> bool:
        supersets = (other for other in counts if len(other) > len(itemset) and set(other).issuperset(itemset))
        return any(query.only == "maximal" or counts[other] == counts[itemset] for other in supersets)

    chosen = [
        itemset
        for itemset in counts
        if query.min_length <= len(itemset) <= (query.max_length or len(itemset))
        and not (query.only and absorbed(itemset))
    ]
    chosen = sorted(chosen, key=lambda itemset: (-counts[itemset], len(itemset), itemset))[: query.top]
    return [(itemset, counts[itemset]) for itemset in sorted(chosen, key=lambda itemset: _place(itemset, counts))]


def _subsets(itemset: Itemset) -> list[Itemset]:
    return [subset for size in range(1, len(itemset) + 1) for subset in combinations(itemset, size)]


def _every_subset(baskets: Sequence[Itemset], min_support: float) -> Counts:
    counts = Counter(subset for basket in baskets for subset in _subsets(basket))
    return {itemset: count for itemset, count in counts.items() if count / len(baskets) >= min_support}


def _every_split(counts: Counts, total: int) -> Iterable[Split]:
    return (
        (antecedent, tuple(item for item in itemset if item not in antecedent))
        for itemset in counts
        for antecedent in _subsets(itemset)[:-1]
    )


def _mlxtend_frequent(baskets: Sequence[Itemset], min_support: float) -> Counts:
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


def _mlxtend_splits(counts: Counts, total: int) -> Iterable[Split]:
    """Take all of mlxtend's rules, since it loses ties of confidence too. It raises on an empty table."""
    if not counts:
        return []
    table = pd.DataFrame({"support": [n / total for n in counts.values()], "itemsets": list(map(frozenset, counts))})
    found = association_rules(table, total, min_threshold=0, return_metrics=["support"])
    sides = zip(found["antecedents"], found["consequents"], strict=True)
    return [(tuple(sorted(antecedent)), tuple(sorted(consequent))) for antecedent, consequent in sides]


BRUTE_FORCE = Oracle(_every_subset, _every_split)
MLXTEND = Oracle(_mlxtend_frequent, _mlxtend_splits)
