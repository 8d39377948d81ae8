"""Whether a link lasted in other baskets. Patterns, contrasts and rules are all judged in the same way."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arm.analysis.chance import Strata, expectation, tallied
from arm.analysis.evaluation import matched, same_items
from arm.analysis.findings import Finding
from arm.api.found import Contrasts, Patterns
from arm.api.rules import Rules
from arm.data.baskets import Baskets
from arm.data.regrouping import holding
from arm.mining.tally.tallies import Tallies
from arm.tables import Itemset, Rows
from arm.tables.ragged import taken

_FEW = 3  # baskets, below which neither luck nor its lack means anything
_FALL = 5  # where so many baskets are due for each that is seen, luck is seldom the cause

Checks = tuple[NDArray[Any], NDArray[Any], NDArray[Any]]
"""For each of some links: its verdict, its count in the other baskets, and what chance gives there."""


class Verdict(IntEnum):
    """What the other baskets say, in the order in which the report lists findings."""

    UNCHECKED = 0
    HELD = 1
    RARE = 2
    MISSING = 3
    FAILED = 4


def verdicts(ratio: Any, due: Any, seen: Any, expected: Any) -> NDArray[Any]:
    """Judge links that were `ratio` times as common as chance gives, by their count and expected count elsewhere.

    A link holds if it keeps half of its strength: 4 times chance for one of 16 times, and 0.6 times for one of 0.2.
    Where its items are too rare to show that, it has still failed if many baskets were `due` at its former rate.

    >>> ratio, due, seen, expected = np.array([(16, 9, 8, 2), (16, 9, 7, 2), (16, 2, 0, 0.1), (16, 9, 0, 0.1)]).T
    >>> [Verdict(code).name for code in verdicts(ratio, due, seen, expected)]
    ['HELD', 'FAILED', 'RARE', 'FAILED']
    """
    held = np.where(ratio >= 1, seen >= np.sqrt(ratio) * expected, seen <= (1 + ratio) / 2 * expected)
    rare = np.maximum(np.maximum(ratio, 1) * expected, seen) < _FEW
    gone = (ratio >= 1) & (due >= _FALL * np.maximum(seen, 1))
    return np.select([rare & gone, rare, held], [Verdict.FAILED, Verdict.RARE, Verdict.HELD], Verdict.FAILED)


def missing_items(rules: Rules) -> list[int]:
    """Return the items that the other baskets lack. Without those baskets, only a side of one item can show that."""
    if not rules.other:
        return []
    if rules.other.baskets is not None:
        return list(np.flatnonzero(same_items(rules.origin, rules.other.baskets) < 0).tolist())
    sides = np.union1d(*rules.table.arrays()[1:])
    absent = taken(rules.table.sets.rows, sides[np.asarray(rules.other.counts)[sides] == 0])
    return [side[0] for side in absent if len(side) == 1]


def of_rules(rules: Rules) -> Checks:
    """Judge each rule by its lift."""
    if not rules.other:
        return np.full(len(rules), Verdict.UNCHECKED), np.zeros(len(rules)), np.zeros(len(rules))
    (k, a, c, n), there = rules._set.counts(), rules.other.of(rules.table)
    due = k / n * there.n * (rules.other.baskets is not None)  # or a new name could pass for a failure
    expected, missing = there.a / max(there.n, 1) * there.c, holding(rules.table.sets.rows, missing_items(rules))
    judged = verdicts(k / a / c * n, due, there.k, expected)
    return (
        np.where(np.asarray(missing)[rules.table.arrays()[0]], Verdict.MISSING, judged),
        there.k.astype(int),
        expected,
    )


def of_findings(findings: Sequence[Finding], result: Patterns | Contrasts, other: Baskets | None) -> Checks:
    """Count some findings of a result in other baskets, and work out what chance gives there."""
    grouped, seen, expected = isinstance(result, Contrasts), np.zeros(len(findings), int), np.zeros(len(findings))
    if other is None or not findings or (grouped and not other.groups):
        return np.full(len(findings), Verdict.UNCHECKED), seen, expected
    tallies = Tallies(other, groups_as_items=grouped)
    items = same_items(result.origin, other).tolist()
    groups = matched([name for name, _ in result.answer.groups], [name for name, _ in tallies.groups]).tolist()
    owners, splits = [], []
    for number, found in enumerate(findings):
        itemset = tuple(sorted(items[item] for item in found.itemset))
        if itemset[0] >= 0 and not (grouped and groups[found.group] < 0):
            sides = [(itemset, (len(other.labels) + groups[found.group],))] if grouped else _splits(itemset)
            splits += [(left, right, tuple(sorted(left + right))) for left, right in sides]
            owners += [number] * len(sides)
    if splits:
        seen[owners], by_split = _counted(tallies, splits, apart=result.question.apart)
        np.maximum.at(expected, owners, by_split)
    judged = np.full(len(findings), Verdict.MISSING)
    ratio, counts = np.array([(found.ratio, found.count) for found in findings]).T
    judged[owners] = verdicts(ratio, counts / result.origin.total * len(other), seen, expected)[owners]
    return judged, seen, expected


def _splits(itemset: Itemset) -> list[tuple[Itemset, Itemset]]:
    rights = [right for size in range(1, len(itemset)) for right in combinations(itemset[1:], size)]
    return [(tuple(item for item in itemset if item not in right), right) for right in rights]


def _counted(tallies: Tallies, splits: list[tuple[Itemset, Itemset, Itemset]], *, apart: bool) -> tuple[Any, Any]:
    """Return, for each two sides and their union, the baskets that hold both and what chance gives."""
    sets, (left, right, whole) = tallied(tallies, *map(Rows.of, zip(*splits, strict=True)))
    if not apart:
        return sets.totals()[whole], expectation(sets, left, right, tallies.totals).expected
    strata = Strata.of(tallies)
    rivals = strata.takes_room[np.array([pair for *_, pair in splits])].all(1)
    return sets.totals()[whole], strata.apart(sets, left, right, rivals)[0]
