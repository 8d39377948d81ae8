"""Which rules a simpler rule makes redundant: one with part of the antecedent, the same consequent, and at least the
same confidence (Bayardo, Agrawal and Gunopulos, 2000), or one that is not significantly worse (Webb, 2007).

The simpler rules are looked for in the counts, not among the rules at hand, so filtering changes no verdict.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import combinations, islice
from operator import and_
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arm.analysis.fisher import at_most
from arm.analysis.rule import RuleSet
from arm.data.regrouping import concatenated
from arm.data.row_index import RowIndex, distinct_rows
from arm.mining.ordering import ordered
from arm.runtime.errors import LimitError
from arm.runtime.messages import Option
from arm.tables import ItemsetTable, Rows
from arm.tables.ragged import lengths, rows_of, taken, used
from arm.thresholds import passes

_BLOCK = 1 << 14
_LONGEST = 19  # an antecedent of this many items has half a million parts
_PATIENCE = 1000


class _Subsets(NamedTuple):
    """Itemsets of one size, with their numbers in the table's sets and their counts; -1 for either if unknown."""

    rows: Rows
    numbers: NDArray[Any]
    counts: NDArray[Any]


def redundant(rules: RuleSet) -> NDArray[Any]:
    """Mark the rules that are no more confident than a simpler rule."""
    matched = np.zeros(len(rules.table), bool)
    for _ in _simpler(rules, matched):
        pass
    return matched


def unproductive(rules: RuleSet, alpha: float) -> NDArray[Any]:
    """Mark the rules that do not significantly beat each simpler rule which reaches the minimum confidence."""
    (k, a, _, _), by_size, matched = rules.counts(), rules.by_size, np.zeros(len(rules.table), bool)
    for positions, confident, both, alone in _simpler(rules, matched):
        # Among the baskets of the simpler antecedent, do the extra items and the consequent come together?
        tested = np.flatnonzero(confident & ~matched[positions])
        own = positions[tested]
        if by_size and by_size.varies:
            right, within = (by_size.rows(each.numbers[tested], taken(each.rows, tested)) for each in (both, alone))
            left = by_size.rows(rules.table.arrays()[1][own])
            matched[own[by_size.chance(left, right, within).log_p(k[own]) > np.log(alpha)]] = True
        else:
            matched[own[~at_most(np.log(alpha), k[own], a[own], both.counts[tested], alone.counts[tested])]] = True
    return matched


def witnesses(rules: RuleSet) -> ItemsetTable:
    """Return what a saved file must hold, beyond the rules' own itemsets and sides, for both checks to stay exact.

    A redundant rule needs one simpler rule that matches it, and any other all those that reach the minimum confidence.
    """
    sets, needed = rules.table.sets, np.zeros(len(rules.table.sets), bool)
    rows, counts = [], []
    for _, confident, *sides in _simpler(rules, np.zeros(len(rules.table), bool), must_finish=True):
        for side in sides:
            needed[side.numbers[confident & (side.numbers >= 0)]] = True
            new = np.flatnonzero(confident & (side.numbers < 0))
            new = new[distinct_rows(taken(side.rows, new))[0]]
            rows.append(taken(side.rows, new))
            counts.append(side.counts[new])
    needed[used(len(sets), *rules.table.arrays())] = False
    everything = concatenated([taken(sets.rows, needed), *rows])
    firsts, _ = distinct_rows(everything)
    return ordered(taken(everything, firsts), np.concatenate([sets.arrays()[2][needed], *counts])[firsts])


def _simpler(rules: RuleSet, matched: NDArray[Any], *, must_finish: bool = False) -> Iterator[tuple[Any, ...]]:
    """Go through the simpler rules of each rule until it is `matched`, and mark it so where one is as confident.

    The caller may mark further rules. A batch has the position of a rule, whether a simpler one reaches the minimum
    confidence, and the whole itemset and the antecedent of that.
    """
    (offsets, items, counts), (wholes, antecedents, _) = rules.table.sets.arrays(), rules.table.arrays()
    lookup = RowIndex(rules.table.sets.rows)
    for some, gaps in _batches(rules, matched, must_finish):
        positions = np.tile(some, len(gaps))
        left_out = items[gaps.T.repeat(len(some), axis=1) + offsets[antecedents[positions]]]
        both, alone = (_subsets(rules, lookup, column[positions], left_out) for column in (wholes, antecedents))
        known = (both.counts > 0) & (alone.counts > 0)
        confidence: Any = np.tile(counts[wholes[some]] / counts[antecedents[some]], len(gaps))
        matched[positions[known & passes(both.counts, alone.counts, confidence)]] = True
        yield positions, known & passes(both.counts, alone.counts, rules.query.min_confidence), both, alone


def _batches(rules: RuleSet, matched: NDArray[Any], must_finish: bool) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
    """Give unmatched rules of one shape, with some gaps: rows of places to leave out of their antecedents.

    The gaps have one item, then two, and so on, in growing batches. Most rules fall to one of the first.
    """
    wholes, sizes = (lengths(rules.table.sets.rows, column) for column in rules.table.arrays()[:2])
    shapes = wholes * (base := sizes.max(initial=0) + 1) + sizes
    for shape in np.unique(shapes[sizes > 1]).tolist():
        alike, size = np.flatnonzero(shapes == shape), shape % base
        # A rule that is too long to decide must not stop a save. It is refused when the loaded one is judged.
        patience = _PATIENCE if must_finish and size > _LONGEST else np.inf
        for some in np.split(alike, range(_BLOCK, len(alike), _BLOCK)):
            tried = 0
            for gaps in (combinations(range(size), fewer) for fewer in range(1, size)):
                while len(some := some[~matched[some]]) and tried <= patience:
                    if tried > 2**_LONGEST:
                        problem = f"A rule with {size} items in its antecedent has too many simpler forms to check for "
                        shorter = Option("max_length", _LONGEST + 1)
                        raise LimitError(f"{problem}redundancy. Keep shorter rules, with ", shorter, ".")
                    if not (batch := list(islice(gaps, max(1, min(tried // 2, _BLOCK // len(some)))))):
                        break
                    yield some, np.array(batch)
                    tried += len(batch)


def _subsets(rules: RuleSet, lookup: RowIndex, chosen: NDArray[Any], left_out: NDArray[Any]) -> _Subsets:
    """Look up the chosen sets, all of one size, each without the items in its column of `left_out`."""
    sets, size = rules.table.sets, len(rules.table.sets.rows[chosen[0]])
    matrix = sets.matrix(size).take(chosen - sets.start(size), axis=0)
    rows = rows_of(matrix[reduce(and_, (matrix != each[:, None] for each in left_out))].reshape(len(chosen), -1))
    numbers = lookup.find(rows)
    counts = np.where(numbers < 0, -1, sets.arrays()[2][numbers])
    if rules.count and (numbers < 0).any():
        lacking = taken(rows, numbers < 0)
        firsts, places = distinct_rows(lacking)
        counts[numbers < 0] = np.asarray(rules.count(taken(lacking, firsts)))[places]
    return _Subsets(rows, numbers, counts)
