"""The order in which people should read rules. The terminal table and the report share it."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arm.analysis.findings import ALPHA
from arm.analysis.redundancy import redundant, unproductive
from arm.analysis.rule import RuleSet
from arm.analysis.selection import best
from arm.analysis.significance import avoiding, significant
from arm.tables import Item, Itemset
from arm.tables.ragged import lengths, taken

_COMPARED = 20_000  # rules, from the highest lift down, among which findings are told apart
_DOUBTFUL, _REDUNDANT, _SEVERAL = 1, 2, 4  # the flaws of a rule add up, from the least reason to skip it


def shortlist(rules: RuleSet, n: int) -> tuple[NDArray[Any], list[str], int]:
    """Return the positions of the first `n` rules, what is wrong with each, and how many in all have no flaw.

    Those come first. Each kind of flawed rule follows, and is judged only if there is room for it.
    """
    several = _SEVERAL * (lengths(rules.table.sets.rows, rules.table.arrays()[2]) > 1)
    positions, marks, worthy = [np.empty(0, np.intp)], list[str](), 0
    for known in (0, _SEVERAL):
        judged = np.flatnonzero((several == known) & (len(marks) < n))
        flaws = known + _DOUBTFUL * ~significant(rules.take(judged)) + _REDUNDANT * redundant(rules.take(judged))
        worthy += int((flaws == 0).sum())
        for kind in np.flatnonzero(np.bincount(flaws)).tolist():
            if room := n - len(marks):
                alike = judged[flaws == kind]
                positions.append(alike[_first(rules.take(alike), kind, room)])
                marks += _marks(rules.take(positions[-1]), kind)
    return np.concatenate(positions), marks, worthy


def _first(rules: RuleSet, flaws: int, room: int) -> Any:
    """Choose among rules that have the same flaws."""
    if flaws > _DOUBTFUL:  # these repeat other rules in any case
        return best(rules, "lift", room)
    ranked = best(rules, "lift")
    # A real link with one more item that rides along has about the same lift, and should not speak for it.
    fit = ranked if flaws else ranked[~unproductive(rules, ALPHA / len(ranked))[ranked]]
    leaders = fit[_leading(taken(rules.table.sets.rows, rules.table.arrays()[0][fit[:_COMPARED]]), room)]
    return np.append(leaders, ranked[~np.isin(ranked, leaders)])[:room]


def _leading(ranked: Sequence[Itemset], most: int) -> list[int]:
    """Return the positions of the first itemsets that each open a new finding, where nothing but their order is known.

    A finding takes in its opener's items, and each item that the itemsets put beside two of those. An itemset with two
    items in one finding repeats it.
    """
    beside: defaultdict[Item, set[Item]] = defaultdict(set)
    for itemset in ranked:
        for item in itemset:
            beside[item].update(itemset)
    findings: defaultdict[Item, set[int]] = defaultdict(set)
    openers: list[int] = []
    for position, itemset in enumerate(ranked):
        if len(openers) < most and all(
            findings[one].isdisjoint(findings[other]) for one, other in combinations(itemset, 2)
        ):
            openers.append(position)
            for item in set().union(*(beside[one] & beside[other] for one, other in combinations(itemset, 2))):
                findings[item].add(position)
    return openers


def _marks(rules: RuleSet, flaws: int) -> list[str]:
    """Put flaws into words. Of rules that are not significant, say what they are instead."""
    others = ["redundant"] * bool(flaws & _REDUNDANT) + ["several consequent items"] * bool(flaws & _SEVERAL)
    if not flaws & _DOUBTFUL:
        return [", ".join(others)] * len(rules.table)
    causes = [avoiding(rules), significant(rules._replace(by_size=None))]
    doubts = np.select(causes, ["sides avoid each other", "could be basket size"], "could be chance").tolist()
    return [", ".join([doubt, *others]) for doubt in doubts]


def caption(shown: int, worthy: int, total: int) -> str:
    """Say which rules a shortlist shows, and in what order."""
    meaning = "worth reading (non-redundant, significant, one-item consequent)"
    order = "by lift, each finding once before any repeats"
    extent = f"{shown:,} of {total:,} rules" if shown < total else f"{total:,} rule{'s' * (total != 1)}"
    if not total:
        return "No rules."
    if not worthy:
        return f"{extent}. None qualifies as {meaning}, so each is marked with the reason; {order}."
    if worthy < shown:
        return f"{extent}. First the {worthy:,} {meaning}, {order}; the others follow, marked with the reason."
    return f"{extent}: {'the best of the' if shown < worthy else 'the'} {worthy:,} {meaning}, {order}."
