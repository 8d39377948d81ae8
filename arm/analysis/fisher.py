"""Fisher's one-sided exact test on arrays, in logarithms, so that no p-value underflows.

SciPy's `hypergeom.sf` is the oracle in the tests, but takes minutes on a million rules.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

_BLOCK = 16_384  # the working arrays of a block stay in the processor's cache
_PRECISION = 1e-12
_SMALL = np.array([math.lgamma(number + 1) for number in range(64)])


def log_p_values(k: NDArray[Any], a: NDArray[Any], c: NDArray[Any], n: int) -> NDArray[Any]:
    """Return the log of the chance that `a` and `c` baskets drawn at random from `n` have `k` or more in common.

    >>> np.exp(log_p_values(np.array([3]), np.array([3]), np.array([3]), 6)).round(12)
    array([0.05])
    """
    logs = np.zeros(len(k))
    for start in range(0, len(k), _BLOCK):
        block = slice(start, start + _BLOCK)
        logs[block] = _log_p(*(side[block].astype(np.float64) for side in (k, a, c)), float(n))
    return logs


def log_chance(k: NDArray[Any], a: NDArray[Any], c: NDArray[Any], n: float) -> NDArray[Any]:
    """Return the log of the chance of exactly `k` in common. It is quick, and no p-value is below it."""
    margins = sum(map(_log_factorial, (a, n - a, c, n - c)))
    cells = sum(map(_log_factorial, (k, a - k, c - k, n - a - c + k)))
    return np.asarray(margins - cells - math.lgamma(n + 1))


def _log_p(k: NDArray[Any], a: NDArray[Any], c: NDArray[Any], n: float) -> NDArray[Any]:
    """Sum whichever tail leads away from the mean, where the terms only shrink."""
    logs = np.zeros(len(k))
    open_ = k > np.maximum(0, a + c - n)  # the least possible overlap is certain to be reached
    k, a, c = k[open_], a[open_], c[open_]
    low = k * n < a * c
    # Fewer than k of the antecedent's baskets with the consequent is more than a - k of them without it.
    k, c = np.where(low, a - k + 1, k), np.where(low, n - c, c)
    tails = np.minimum(log_chance(k, a, c, n) + np.log(_tail_over_first_term(k, a, c, n)), 0)
    tails[low] = np.log1p(-np.exp(tails[low]))
    logs[open_] = tails
    return logs


def _tail_over_first_term(k: NDArray[Any], a: NDArray[Any], c: NDArray[Any], n: float) -> NDArray[Any]:
    """Each term follows from the last: one more basket has both sides, one more neither, and two fewer just one."""
    sums, rows, term = np.ones(len(k)), np.arange(len(k)), np.ones(len(k))
    falling, rising = np.array([a - k, c - k]), np.array([k + 1, n - a - c + k + 1])
    while len(rows):
        added = np.zeros(len(rows))
        for _ in range(8):
            term *= falling[0] * falling[1] / (rising[0] * rising[1])
            added += term
            falling -= 1
            rising += 1
        sums[rows] += added
        going = np.flatnonzero(term > _PRECISION)
        rows, term, falling, rising = rows[going], term[going], falling.take(going, 1), rising.take(going, 1)
    return sums


def _log_factorial(numbers: NDArray[Any]) -> NDArray[Any]:
    """Stirling's series, which is good to 1e-12 past the table of small values."""
    x = numbers + 1.0
    logs = (x - 0.5) * np.log(x) - x + math.log(2 * math.pi) / 2 + (1 / 12 - 1 / (360 * x * x)) / x
    small = numbers < len(_SMALL)
    logs[small] = _SMALL[numbers[small].astype(np.intp)]
    return np.asarray(logs)
