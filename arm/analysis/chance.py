"""What chance gives: how often two sides would meet if, within each stratum, neither told anything of the other.

Large baskets hold everything, so against plain independence nearly any two items look linked. In a stratum of n
baskets, of which a hold one side and b the other, chance gives a b / n with both. Sums run over the strata.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arm.analysis.findings import Finding
from arm.data.label_index import classes
from arm.data.regrouping import concatenated
from arm.data.row_index import distinct_rows
from arm.mining.tally.breakdown import Breakdown
from arm.mining.tally.tallies import Tallies
from arm.runtime.loops import blocks, plain_or_compiled
from arm.runtime.threads import cores, in_threads
from arm.tables import Rows
from arm.tables.ragged import rows_of, taken

_TINY = 1e-12


class Chance(NamedTuple):
    """For some pairs of sides, the mean and the variance of the number of baskets that would hold both."""

    expected: NDArray[Any]
    variance: NDArray[Any]

    def log_p(self, counts: NDArray[Any], *, fewer: bool = False) -> NDArray[Any]:
        """Return the log of a p-value for so many baskets or more, or else for so few or fewer.

        The true distribution is a sum of coin tosses, whose tails are lighter than those of a Poisson distribution.
        That is given the same mean and variance by shifting it, which keeps the test sharp for common items.

        >>> np.exp(Chance(np.array([9.0, 9.0]), np.array([9.0, 9.0])).log_p(np.array([20, 9]))).round(4)
        array([0.0011, 1.    ])
        """
        gaps, logs = (self.expected - counts if fewer else counts - self.expected), np.zeros(len(counts))
        far = np.flatnonzero(gaps > 0.5)
        variance = self.variance[far] + _TINY
        logs[far] = _log_tail(variance + gaps[far], variance)
        if fewer:  # for rare items, whose count cannot fall far, the Poisson's own lower tail is the tighter
            logs[far] = np.minimum(logs[far], _log_tail(counts[far], self.expected[far]))
        return np.minimum(logs, 0)


def _log_tail(count: NDArray[Any], mean: NDArray[Any]) -> Any:
    """Bound a Poisson tail by its first term, as if each later one shrank only as the second does."""
    first = count - mean - count * np.log((count + _TINY) / mean) - np.log(2 * math.pi * count + 1) / 2
    return first - np.log1p(-np.minimum(mean / (count + 1), count / mean))


def log_tests(size: int, items: int, *, smallest: int = 2, containing: int | None = None) -> float:
    """Return the log of the number by which alpha is divided for an itemset of this size, among so many items.

    The smallest itemsets get half of alpha, the next a quarter, and so on, each part shared among all the itemsets that
    could be: those that hold one of `containing` items, if that is given. These are Webb's (2008) layered critical
    values. They do not depend on what was found.

    >>> round(math.exp(log_tests(2, 10))), round(math.exp(log_tests(2, 10, containing=1)))
    (90, 18)
    """
    possible = math.comb(items, size) - (0 if containing is None else math.comb(items - containing, size))
    return math.log(2 ** (size - smallest + 1) * max(possible, 1))


class Strata(NamedTuple):
    """Each stratum's number of baskets, and what `Strata.apart` needs: its crowding, and which items take up room.

    A value of a table's column takes up none, since its row has a place for that column in any case.
    """

    totals: NDArray[Any]
    crowding: NDArray[Any]
    takes_room: NDArray[Any]

    @classmethod
    def of(cls, tallies: Tallies) -> "Strata":
        """Work out the crowding, which is 1 over the sum of p (1 - p) for each item's share p of the stratum."""
        columns, singles, totals = classes(tallies.attributes, tallies.items), tallies.singles, tallies.totals
        takes_room = np.bincount(columns)[columns] == 1
        shares = singles.counts / totals[singles.columns]
        spread = np.bincount(singles.columns, shares * (1 - shares) * takes_room[singles.rows()], len(totals))
        crowding = np.where(spread > 0, 1 / (spread + _TINY), 0)
        return cls(totals, np.where(tallies.sizes < 2, np.inf, crowding), takes_room)

    def apart(self, sets: Breakdown, left: Any, right: Any, rivals: Any) -> tuple[NDArray[Any], Chance]:
        """Return what chance gives where the question is "fewer?", and a lower figure that is safe to test against.

        A basket of a given size that holds one item has less room for another. That only makes `expectation` cautious
        about "more". Here it is allowed for, by Hájek's (1964) term for each of the `rivals`, the pairs of items across
        the two sides that take up room. The term is rough where baskets are small, hence the lower figure.
        """
        roomy = np.isfinite(self.crowding)
        crowding = np.where(roomy, self.crowding, 0)
        expected, variance = expectation(sets, left, right, self.totals, weights=(roomy, roomy))
        weights = np.minimum(crowding, 1) ** 2 / 2, crowding * (1 - 1 / self.totals)
        doubt, crowded = expectation(sets, left, right, self.totals, weights=weights)
        expected = np.maximum(expected - rivals * crowded, 0)
        return expected, Chance(expected - rivals * doubt, variance)


def tallied(tallies: Tallies, *columns: Rows) -> tuple[Breakdown, NDArray[Any]]:
    """Tally some equally long columns of itemsets, each distinct itemset once. Return also the row that each has."""
    itemsets = concatenated(columns)
    firsts, places = distinct_rows(itemsets)
    return tallies.by_stratum(taken(itemsets, firsts)), places.reshape(len(columns), -1)


class Tested(NamedTuple):
    """Itemsets of one size, as the rows of a matrix, with the next fields of their `Finding`."""

    itemsets: NDArray[Any]
    counts: NDArray[Any]
    expected: NDArray[Any]
    log_p: NDArray[Any]

    def take(self, chosen: Any) -> "Tested":
        """Return the rows that a mask, or an array of row numbers, chooses."""
        return Tested(*(column[chosen] for column in self))

    def findings(self) -> list[Finding]:
        """Return the rows as objects."""
        itemsets, *numbers = (column.tolist() for column in self._replace(itemsets=np.sort(self.itemsets)))
        return list(map(Finding, map(tuple, itemsets), *numbers))


def by_splits(tallies: Tallies, itemsets: NDArray[Any], counts: Any, splits: Sequence[Any]) -> tuple[Any, Any]:
    """Test the rows of a matrix in several ways. Return what each way expects, and each row's highest p-value.

    A split has three tuples of places in a row: the two sides, and the items `within` whose baskets they are compared.
    """
    sides = list({side for split in splits for side in split} - {()})
    sets, numbers = tallied(tallies, *(rows_of(itemsets[:, side]) for side in sides))
    rows = dict(zip(sides, numbers, strict=True)) | {(): np.full(len(itemsets), -1)}
    left, right, within = (np.concatenate([rows[side] for side in column]) for column in zip(*splits, strict=True))
    chance, shape = expectation(sets, left, right, tallies.totals, within), (len(splits), len(itemsets))
    return chance.expected.reshape(shape), chance.log_p(np.tile(counts, len(splits))).reshape(shape).max(0)


def expectation(
    sets: Breakdown, left: Any, right: Any, totals: NDArray[Any], within: Any = -1, weights: Sequence[Any] = (1, 1)
) -> Chance:
    """Return what chance gives for pairs of sides, which are rows of `sets`. Runs of one right side cost least.

    `totals` is the number of baskets in each stratum. A row `within`, whose baskets include those of both sides,
    narrows the question to them. `weights` scale each stratum's share of the mean and of the variance.

    >>> sets = Breakdown(np.array([0, 2, 4]), np.array([0, 1, 0, 1], np.int32), np.array([2, 5, 1, 8]))
    >>> expectation(sets, np.array([0]), np.array([1]), np.array([20, 10])).expected
    array([4.1])
    """
    tests, strata = np.empty((len(left), 3), np.int64), np.empty((len(totals), 3))
    tests[:, 0], tests[:, 1], tests[:, 2] = left, right, within
    strata[:, 0], strata[:, 1], strata[:, 2] = totals, *weights
    sums = np.empty((len(tests), 2))
    add_up = plain_or_compiled(_add_up, 4 * len(tests) * len(sets.counts) / len(sets.offsets), allocates=False)
    some = (slice(*span) for span in blocks(len(tests)))
    in_threads(lambda block: add_up(*sets, tests[block], strata, np.zeros(strata.shape), sums[block]), some, cores())
    return Chance(*sums.T)


def _add_up(offsets: Any, columns: Any, counts: Any, tests: Any, strata: Any, terms: Any, sums: Any) -> None:
    """`terms` has for each stratum its baskets, and the right side's factors of the mean and of the variance."""
    for test in range(len(tests)):
        left, right, within = tests[test, 0], tests[test, 1], tests[test, 2]
        if not test or right != tests[test - 1, 1] or within != tests[test - 1, 2]:
            for at in range(offsets[tests[test - 1, 1]], offsets[tests[test - 1, 1] + 1] if test else 0):
                terms[columns[at], 1] = terms[columns[at], 2] = 0
            for at in range(offsets[within], offsets[within + 1] if within >= 0 else 0):
                terms[columns[at], 0] = counts[at]
            for at in range(offsets[right], offsets[right + 1]):
                stratum = columns[at]
                n = terms[stratum, 0] = strata[stratum, 0] if within < 0 else terms[stratum, 0]
                share = counts[at] / n
                terms[stratum, 1] = strata[stratum, 1] * share
                terms[stratum, 2] = strata[stratum, 2] * share * (1 - share) / max(n - 1, 1)
        mean = variance = 0.0
        held, own = counts[offsets[left] : offsets[left + 1]], columns[offsets[left] : offsets[left + 1]]
        for at in range(len(own)):
            stratum = own[at] & 0x7FFFFFFF  # which tells Numba that it need not check for a negative index
            mean += held[at] * terms[stratum, 1]
            variance += held[at] * (terms[stratum, 0] - held[at]) * terms[stratum, 2]
        sums[test, 0], sums[test, 1] = mean, variance
