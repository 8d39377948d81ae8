"""Fisher's one-sided exact test on arrays, in logarithms, so that no p-value underflows.

SciPy's `hypergeom.sf` is the oracle in the tests, but is too slow for a million rules.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arm.runtime.loops import blocks, plain_or_compiled
from arm.runtime.threads import cores, in_threads

_PRECISION = 1e-12
_ROUNDING = 1e-9  # lets a p-value that equals its limit pass
_SMALL = np.array([math.lgamma(number + 1) for number in range(4096)])


def log_p_values(k: Any, a: Any, c: Any, n: Any) -> NDArray[Any]:
    """Return the log of the chance that `a` and `c` baskets drawn at random from `n` have `k` or more in common.

    >>> np.exp(log_p_values(np.array([3]), 3, 3, 6)).round(12)
    array([0.05])
    """
    # With the smaller side first, a rule and its reverse round alike, and so tie.
    tables = np.array(np.broadcast_arrays(k, np.minimum(a, c), np.maximum(a, c), n), float)
    logs, add_up = np.zeros(tables.shape[1]), plain_or_compiled(_log_tails, 20 * tables.shape[1], allocates=False)
    in_threads(lambda span: add_up(*span, tables, logs), blocks(len(logs)), cores())
    return logs


def at_most(log_limit: Any, k: Any, a: Any, c: Any, n: Any) -> NDArray[Any]:
    """Mark the p-values that are within a limit."""
    return np.asarray(log_p_values(k, a, c, n) <= log_limit + _ROUNDING)


def _log_tails(first: int, stop: int, tables: Any, logs: Any) -> None:
    """Sum whichever tail leads away from the mean, where the terms only shrink."""

    def log_factorial(number: float) -> Any:  # by Stirling's series: `math.lgamma` rounds otherwise when compiled
        if number < len(_SMALL):
            return _SMALL[int(number)]
        return (number + 0.5) * math.log(number) - number + math.log(2 * math.pi) / 2 + 1 / (12 * number)

    for row in range(first, stop):
        k, a, c, n = float(tables[0, row]), float(tables[1, row]), float(tables[2, row]), float(tables[3, row])
        if k <= max(0, a + c - n):  # the least possible overlap is always reached
            continue
        low = k * n < a * c
        if low:  # fewer than k of the `a` with the other side is more than a - k of them without it
            k, c = a - k + 1, n - c
        neither = n - a - c + k
        log = log_factorial(a) + log_factorial(n - a) + log_factorial(c) + log_factorial(n - c) - log_factorial(n)
        log -= log_factorial(k) + log_factorial(a - k) + log_factorial(c - k) + log_factorial(neither)
        term = tail = 1.0
        while term > _PRECISION:  # one more basket has both sides, one more neither, and two fewer just one
            term *= (a - k) * (c - k) / ((k + 1) * (neither + 1))
            tail, k, neither = tail + term, k + 1, neither + 1
        log += math.log(tail)
        logs[row] = min(math.log1p(-math.exp(log)) if low else log, 0)
