"""Which rules are unlikely to be chance, given how many were tried."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arm.analysis.chance import log_tests
from arm.analysis.findings import ALPHA
from arm.analysis.fisher import at_most
from arm.analysis.rule import RuleSet
from arm.runtime.errors import OptionError
from arm.runtime.loops import blocks
from arm.runtime.messages import Option
from arm.runtime.threads import cores, in_threads
from arm.tables.ragged import lengths, sums, taken
from arm.thresholds import checked_share, checked_whole


def checked_test(alpha: Any, correction: Any, tests: Any, found: int) -> tuple[float, int | None]:
    """Turn the keywords of `Rules.significant` into those of `significant`."""
    divisors = {
        "search": None,
        "bonferroni": max(found, 1) if tests is None else checked_whole("tests", tests),
        "none": 1,
    }
    name = str(correction).lower()
    if name not in divisors:
        raise OptionError(Option("correction"), f" must be 'search', 'bonferroni' or 'none', not {correction!r}.")
    if tests is not None and name != "bonferroni":
        raise OptionError(
            "A number of tests goes with Bonferroni's correction. Add ", Option("correction", "bonferroni"), "."
        )
    return checked_share("alpha", alpha, zero=False), divisors[name]


def significant(rules: RuleSet, alpha: float = ALPHA, tests: int | None = None) -> NDArray[Any]:
    """Mark the rules whose p-value is at most `alpha / tests`. Without `tests`, correct for the whole search.

    Without `by_size`, the p-value is that of Fisher's test, which takes all baskets to be alike.
    """
    limits = _log_limits(rules, alpha) if tests is None else np.full(len(rules.table), math.log(alpha / tests))
    counts, by_size = rules.counts(), rules.by_size
    if not by_size or not by_size.varies:
        return at_most(limits, *counts)
    left, right = by_size.rows(np.concatenate(rules.table.arrays()[1:])).reshape(2, -1)

    def judged(span: tuple[int, int]) -> Any:  # a block at a time, whose working arrays stay in the processor's cache
        some = slice(*span)
        return by_size.chance(left[some], right[some]).log_p(counts.k[some]) <= limits[some]

    return np.concatenate([np.empty(0, bool), *in_threads(judged, blocks(len(limits)), cores())])


def avoiding(rules: RuleSet) -> NDArray[Any]:
    """Mark the rules whose sides meet less often than chance gives.

    That must hold both in all baskets and by stratum, and in one of the two it must survive the correction.
    """
    limits, (k, a, c, n), by_size = _log_limits(rules, ALPHA), rules.counts(), rules.by_size
    clearly = at_most(limits, a - k, a, n - c, n)
    if not by_size or not by_size.varies:
        return clearly
    sides = np.concatenate(rules.table.arrays()[1:])
    offsets, items = taken(rules.table.sets.rows, sides).arrays()
    rivals = sums(offsets, by_size.strata.takes_room[items].astype(np.int64)).reshape(2, -1).prod(0)
    left, right = by_size.rows(sides).reshape(2, -1)
    log_p = by_size.strata.apart(by_size.breakdown, left, right, rivals)[1].log_p(k, fewer=True)
    return np.asarray(np.where(clearly, log_p <= math.log(ALPHA), (log_p <= limits) & (k * n < a * c)))


def _log_limits(rules: RuleSet, alpha: float) -> NDArray[Any]:
    """Share out an itemset's part of alpha among its splits."""
    sizes, items = lengths(rules.table.sets.rows, rules.table.arrays()[0]), len(rules.origin.labels)
    tests = [log_tests(size, items) + math.log(2**size - 2) for size in range(2, sizes.max(initial=0) + 1)]
    return np.asarray(math.log(alpha) - np.array(tests)[sizes - 2])
