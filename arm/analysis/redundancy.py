"""Which rules a simpler rule makes redundant: one with part of the antecedent, the same consequent, and at least the
same confidence (Bayardo, Agrawal and Gunopulos, 2000), or one that is not significantly worse (Webb, 2007).

The simpler rules are looked for in the counts, not among the rules at hand, so filtering changes no verdict.
"""

from collections.abc import Callable
from itertools import combinations, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arm.analysis.fisher import at_most
from arm.analysis.lookup import Lookup, fingerprints, item_prints
from arm.errors import LimitError
from arm.ragged import lengths, offsets_of, sorted_within, sums, taken
from arm.tables import Count, Rows, RuleTable
from arm.thresholds import passes

Matches = Callable[[Any, Any, Any, Any], NDArray[Any]]
"""From the counts of simpler rules and their antecedents, then of the rules and theirs: does the simpler one do?"""

_BLOCK = 1 << 16
_LONGEST = 19  # an antecedent of this many items has half a million parts


def redundant(table: RuleTable, count: Count | None) -> NDArray[Any]:
    """Mark the rules that are no more confident than a simpler rule.

    `count` is asked for the itemsets that `table.sets` lacks. It can be None where all rules were found, because any
    simpler rule that matters was then found too.
    """
    return _Judge(table, count, lambda simple_k, simple_a, k, a: passes(simple_k, simple_a, k / a)).matched()


def unproductive(table: RuleTable, count: Count | None, min_confidence: float, alpha: float) -> NDArray[Any]:
    """Mark the rules that do not significantly beat each simpler rule which reaches `min_confidence`."""

    def matches(simple_k: Any, simple_a: Any, k: Any, a: Any) -> NDArray[Any]:
        marks: NDArray[Any] = passes(simple_k, simple_a, min_confidence)
        tested = marks & ~passes(simple_k, simple_a, k / a)
        # Among the baskets of the simpler antecedent, do the extra items and the consequent come together?
        marks[tested] = ~at_most(np.log(alpha), k[tested], a[tested], simple_k[tested], simple_a[tested])
        return marks

    return _Judge(table, count, matches).matched()


class _Judge:
    def __init__(self, table: RuleTable, count: Count | None, matches: Matches) -> None:
        self.table, self.count, self.matches = table, count, matches
        self.offsets, self.items, self.counts = table.sets.arrays()
        self.item_prints = item_prints(self.items)
        self.prints = sums(self.offsets, self.item_prints)
        self.lookup = Lookup(self.prints)

    def matched(self) -> NDArray[Any]:
        """Mark the rules that some simpler rule matches."""
        sizes = lengths(self.table.sets.rows, self.table.arrays()[1])
        marks: NDArray[Any] = sizes > 1
        for size in range(2, sizes.max(initial=0) + 1):
            rules = np.flatnonzero(sizes == size)
            for start in range(0, len(rules), _BLOCK):
                marks[self._unmatched(rules[start : start + _BLOCK], size)] = False
        return marks

    def _unmatched(self, rules: NDArray[Any], size: int) -> NDArray[Any]:
        """Try the parts of antecedents of one size, largest first, in growing batches.

        Most rules fall to one of the first parts, so few meet them all.
        """
        tried = 0
        for kept in range(size - 1, 0, -1):
            parts = combinations(range(size), kept)
            while len(rules) and (batch := list(islice(parts, max(1, min(tried // 2, _BLOCK // len(rules)))))):
                rules = rules[~self._matching(rules, np.array(batch)).any(axis=0)]
                tried += len(batch)
                if len(rules) and tried > 2**_LONGEST:
                    raise LimitError(
                        f"A rule with {size} items in its antecedent has too many simpler forms to check for "
                        f"redundancy. Keep shorter rules, with --max-length {_LONGEST + 1}."
                    )
        return rules

    def _matching(self, rules: NDArray[Any], parts: NDArray[Any]) -> NDArray[Any]:
        """Tell, for each part (a row of positions in the antecedent) and each rule, whether it matches the rule."""
        itemsets, antecedents, consequents = (np.tile(column[rules], len(parts)) for column in self.table.arrays())
        places = (parts.T[:, :, None] + self.offsets[antecedents[: len(rules)]]).reshape(parts.shape[1], -1)
        given = self.item_prints[places].sum(axis=0)
        alone, both = self.lookup.find(given), self.lookup.find(given + self.prints[consequents])
        simple_a, simple_k, known = self.counts[alone], self.counts[both], (alone >= 0) & (both >= 0)
        if self.count and not known.all():
            simpler = self.items[places.T[~known]]
            simple_a[~known], simple_k[~known] = self._counted(self.count, simpler, consequents[~known])
            known[:] = True
        k, a = self.counts[itemsets[known]], self.counts[antecedents[known]]
        known[known] = self.matches(simple_k[known], simple_a[known], k, a)
        return np.asarray(known).reshape(len(parts), -1)

    def _counted(self, count: Count, given: NDArray[Any], consequents: NDArray[Any]) -> list[NDArray[Any]]:
        """Count each row of the matrix `given` in the baskets, alone and with its consequent."""
        alone = Rows(offsets_of(np.full(len(given), given.shape[1])), given.ravel())
        offsets, then = taken(self.table.sets.rows, consequents).arrays()
        joined = offsets + alone.arrays()[0]
        both = sorted_within(joined, np.insert(then, offsets[:-1].repeat(given.shape[1]), given.ravel()))
        return [_once_each(count, alone), _once_each(count, Rows(joined, both))]


def _once_each(count: Count, itemsets: Rows) -> NDArray[Any]:
    _, firsts, places = np.unique(fingerprints(itemsets), return_index=True, return_inverse=True)
    return np.asarray(count(taken(itemsets, firsts)))[places]
