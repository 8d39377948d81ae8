"""The search for what differs between groups. docs/patterns.md defines its answer.

Each basket holds its group as one more item, which comes last in an itemset. A stratum is one size of basket.
"""

import math
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arm.analysis.chance import Tested, by_splits, expectation, log_tests
from arm.analysis.findings import Answer, Family, Finding, Question
from arm.data.row_index import distinct_rows
from arm.mining.tally.tallies import Tallies
from arm.query import Progress
from arm.tables import Rows
from arm.tables.ragged import rows_of, spans

BEAM = 50
"""For each group, so many itemsets of one size are extended, each by so many items."""
MORE = 0.2
"""An itemset says more than a part only if this much of its excess is left among the baskets of that part."""
ALIKE = 0.5
"""Two findings are one if being in a basket correlates this much between them."""


def find_contrasts(tallies: Tallies, question: Question, progress: Progress) -> Answer:
    """Find the items and itemsets that are more common in a group than in the rest."""
    progress("Testing items", 0, 0)
    level = items = _items(tallies, question)
    passed: list[Finding] = []
    for size in range(1, question.max_length + 1):
        if size > 1:
            progress("Testing itemsets", size - 2, question.max_length - 1)
            level = _longer(tallies, _beam(level), _beam(items), question)
        limit = math.log(question.alpha / len(tallies.groups)) - log_tests(size, len(tallies.labels), smallest=1)
        passed += _findings(tallies, level.take(level.log_p <= limit))
    passed.sort(key=question.order())
    families, left = _families(tallies, list(filter(question.admits, passed)), question.top)
    if families:
        return Answer(families, len(families) + left)
    nearest = passed or _findings(tallies, items.take(_ranked(items)[:1]))
    return Answer([], 0, nearest[0] if nearest else None)


def _items(tallies: Tallies, question: Question) -> Tested:
    first = len(tallies.labels)
    blocks = tallies.partners(np.arange(first, tallies.items)[:, None], question.min_count)
    groups, items, counts = map(np.concatenate, zip(*blocks, strict=True))
    chance = expectation(tallies.singles, items, first + groups, tallies.totals)
    tested = Tested(np.stack([items, first + groups], 1), counts, chance.expected, chance.log_p(counts))
    return tested.take(items < first)


def _ranked(level: Tested) -> NDArray[Any]:
    return np.lexsort((*level.itemsets.T[::-1], -level.counts, level.log_p.round(6)))


def _beam(level: Tested) -> Any:
    """Return the itemsets with each group's lowest p-values, group by group."""
    itemsets = level.itemsets[_ranked(level)]
    itemsets = itemsets[itemsets[:, -1].argsort(kind="stable")]
    return itemsets[np.arange(len(itemsets)) - itemsets[:, -1].searchsorted(itemsets[:, -1]) < BEAM]


def _longer(tallies: Tallies, parents: NDArray[Any], extras: NDArray[Any], question: Question) -> Tested:
    """Add an item to each parent in every way. Return those that say more than their parts, at alpha uncorrected."""
    chosen, copies = spans(extras[:, 1].searchsorted(np.arange(tallies.items + 1)), parents[:, -1])
    wholes = np.sort(np.column_stack([parents.repeat(copies, 0), extras[chosen, 0]]))
    wholes = wholes[np.diff(wholes).all(1) & distinct_rows(rows_of(wholes))[0]]
    counts = tallies.counts(rows_of(wholes))
    wholes, counts = wholes[counts >= question.min_count], counts[counts >= question.min_count]
    # Among the baskets of each part, the empty one first, does the whole itemset still go with the group?
    *places, group = range(wholes.shape[1])
    splits = [((*part, group), tuple(places), part) for size in places for part in combinations(places, size)]
    expected, log_p = by_splits(tallies, wholes, counts, splits)
    kept = (log_p <= math.log(question.alpha)) & (counts - expected.max(0) >= MORE * (counts - expected[0]))
    return Tested(wholes, counts, expected[0], log_p).take(kept)


def _findings(tallies: Tallies, tested: Tested) -> list[Finding]:
    """Take the group out of each itemset."""
    itemsets, groups = tested.itemsets[:, :-1], tested.itemsets[:, -1] - len(tallies.labels)
    elsewhere = tallies.by_stratum(rows_of(itemsets)).totals() - tested.counts
    columns = zip(tested._replace(itemsets=itemsets).findings(), groups.tolist(), elsewhere.tolist(), strict=True)
    return [found._replace(group=group, elsewhere=others) for found, group, others in columns]


def _families(tallies: Tallies, ranked: list[Finding], top: int | None) -> tuple[list[Family], int]:
    """In each round, each group's best finding that is left takes in those like it. Return also how many remain."""
    families: list[Family] = []
    for _ in range(top or len(ranked)):
        if not ranked:
            break
        founded = {found.group: Family(found, []) for found in reversed(ranked)}
        families += founded.values()
        others = [found for found in ranked if found is not founded[found.group].head]
        unions = Rows.of(sorted({*found.itemset, *founded[found.group].head.itemset}) for found in others)
        ranked = []
        for found, both in zip(others, tallies.by_stratum(unions).totals().tolist(), strict=True):
            family = founded[found.group]
            (family.relatives if _alike(family.head, found, both, len(tallies.baskets)) else ranked).append(found)
    return sorted(families, key=lambda family: family.head.group), len(ranked)


def _alike(one: Finding, other: Finding, both: int, total: int) -> bool:
    a, b = one.count + one.elsewhere, other.count + other.elsewhere
    correlated = both * total - a * b >= ALIKE * math.sqrt(a * (total - a) * b * (total - b))
    return correlated or len({*one.itemset} & {*other.itemset}) > 1
