"""Which rules a simpler rule makes redundant: one with part of the antecedent, the same consequent, and at least the
same confidence (Bayardo, Agrawal and Gunopulos, 2000).

The simpler rules are looked for in the counts, not among the rules at hand, so filtering changes no verdict.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arm.analysis.lookup import Lookup, fingerprints, item_prints
from arm.analysis.sides import lengths, offsets_of, sums, taken
from arm.errors import LimitError
from arm.tables import Count, Rows, RuleTable
from arm.thresholds import passes

_BLOCK = 1 << 16
_MOST_PARTS = 1 << 16


def redundant(table: RuleTable, count: Count | None = None) -> NDArray[Any]:
    """Mark the redundant rules.

    `count` is asked for the itemsets that `table.sets` lacks. Without it, such an itemset is taken to have no rule
    that matters, which is so where all rules were found: a simpler rule that is as confident was found too.
    """
    judge = _Judge(table, count)
    sizes = lengths(table.sets.rows, table.arrays()[1])
    marks = np.zeros(len(table), bool)
    for size in range(2, sizes.max(initial=0) + 1):
        rules = np.flatnonzero(sizes == size)
        for start in range(0, len(rules), _BLOCK):
            block = rules[start : start + _BLOCK]
            marks[block] = True
            marks[judge.unbeaten(block, size)] = False
    return marks


class _Judge:
    def __init__(self, table: RuleTable, count: Count | None) -> None:
        self.table, self.count = table, count
        self.offsets, self.items, self.counts = table.sets.arrays()
        self.item_prints = item_prints(self.items)
        self.prints = sums(self.offsets, self.item_prints)
        self.lookup = Lookup(self.prints)

    def unbeaten(self, rules: NDArray[Any], size: int) -> NDArray[Any]:
        """Of some rules with `size` items in the antecedent, return those that no simpler rule matches.

        Most rules fall to one of the first parts tried, so few are left for the many other parts.
        """
        itemsets, antecedents, consequents = (column[rules] for column in self.table.arrays())
        confidence = self.counts[itemsets] / self.counts[antecedents]
        places = self.offsets[antecedents] + np.arange(size)[:, None]
        prints, then = self.item_prints[places], self.prints[consequents]
        left = np.arange(len(rules))
        for part in _parts(size):
            given = prints[part].sum(axis=0)
            alone, both = self.lookup.find(given), self.lookup.find(given + then)
            a, k = (np.where(rows < 0, 0, self.counts[rows]) for rows in (alone, both))
            if self.count and len(unknown := np.flatnonzero((alone < 0) | (both < 0))):
                chosen = left[unknown]
                a[unknown], k[unknown] = self._counted(
                    self.count, self.items[places[part][:, chosen]].T, consequents[chosen]
                )
            standing = np.flatnonzero((a == 0) | ~passes(k, np.maximum(a, 1), confidence))
            if len(standing) < len(left):
                left, confidence, then = left[standing], confidence[standing], then[standing]
                prints = prints.take(standing, axis=1)
            if not len(left):
                break
        return np.asarray(rules[left])

    def _counted(self, count: Count, given: NDArray[Any], consequents: NDArray[Any]) -> list[NDArray[Any]]:
        """Count each row of the matrix `given` in the baskets, alone and with its consequent."""
        then_offsets, then = taken(self.table.sets.rows, consequents).arrays()
        rules, width = np.arange(len(given)) << 32, given.shape[1]
        merged = np.sort(np.concatenate([(rules[:, None] + given).ravel(), rules.repeat(np.diff(then_offsets)) + then]))
        alone = Rows(offsets_of(np.full(len(given), width)), given.ravel())
        both = Rows(then_offsets + alone.arrays()[0], merged.astype(np.int32))
        return [_once_each(count, alone), _once_each(count, both)]


def _once_each(count: Count, itemsets: Rows) -> NDArray[Any]:
    _, firsts, places = np.unique(fingerprints(itemsets), return_index=True, return_inverse=True)
    return np.asarray(count(taken(itemsets, firsts)))[places]


def _parts(size: int) -> Iterator[list[int]]:
    """Give the positions of each proper, non-empty part of an antecedent, the largest parts first."""
    parts = (part for kept in range(size - 1, 0, -1) for part in combinations(range(size), kept))
    for tried, part in enumerate(parts):
        if tried > _MOST_PARTS:
            raise LimitError(
                f"A rule with {size} items in its antecedent has too many simpler forms to check for redundancy. "
                "Keep shorter rules, with --max-length 17."
            )
        yield list(part)
