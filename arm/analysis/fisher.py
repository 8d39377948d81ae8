"""Fisher's one-sided exact test on arrays, in logarithms, so that no p-value underflows.

SciPy's `hypergeom.sf` is the oracle in the tests, but is too slow for a million rules.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

_BLOCK = 16_384  # the working arrays of a block stay in the processor's cache
_PRECISION = 1e-12
_ROUNDING = 1e-9  # lets a p-value that equals its limit pass
_WIDE, _GENTLE = 900, 0.1  # past this variance and below this slope, a tail has hundreds of terms, and is smooth
_ORDERS = np.arange(1, 11)
_SMALL = np.array([math.lgamma(number + 1) for number in range(64)])


def log_p_values(k: Any, a: Any, c: Any, n: Any) -> NDArray[Any]:
    """Return the log of the chance that `a` and `c` baskets drawn at random from `n` have `k` or more in common.

    >>> np.exp(log_p_values(np.array([3]), 3, 3, 6)).round(12)
    array([0.05])
    """
    return np.concatenate([_log_p(*block) for block in _blocks(k, a, c, n)])


def at_most(log_limit: Any, k: Any, a: Any, c: Any, n: Any) -> NDArray[Any]:
    """Mark the p-values that are within a limit. Bounds settle most, which spares summing their tails."""
    return np.concatenate([_at_most(*block) for block in _blocks(log_limit + _ROUNDING, k, a, c, n)])


def _blocks(*columns: Any) -> Iterator[list[NDArray[Any]]]:
    arrays = np.broadcast_arrays(*columns)
    for start in range(0, max(len(arrays[0]), 1), _BLOCK):
        yield [array[start : start + _BLOCK].astype(np.float64) for array in arrays]


def _at_most(log_limit: Any, k: Any, a: Any, c: Any, n: Any) -> NDArray[Any]:
    """A tail is no less than its first term, and no more than if every term shrank only as the second does."""
    slack = log_limit - _log_chance(k, a, c, n)
    shrinking = (a - k) * (c - k) / ((k + 1) * (n - a - c + k + 1))
    marks: NDArray[Any] = 1 - shrinking > np.exp(-np.maximum(slack, 0))
    unsure = (slack >= 0) & ~marks
    marks[unsure] = _log_p(k[unsure], a[unsure], c[unsure], n[unsure]) <= log_limit[unsure]
    return marks


def _log_chance(k: Any, a: Any, c: Any, n: Any) -> Any:
    """Return the log of the chance of exactly `k` in common."""
    margins = sum(map(_log_factorial, (a, n - a, c, n - c)))
    return margins - sum(map(_log_factorial, (n, k, a - k, c - k, n - a - c + k)))


def _log_p(k: Any, a: Any, c: Any, n: Any) -> NDArray[Any]:
    """Sum whichever tail leads away from the mean, where the terms only shrink."""
    logs = np.zeros(len(k))
    uncertain = k > np.maximum(0, a + c - n)  # the least possible overlap is always reached
    # With the smaller side first, a rule and its reverse round alike, and so tie.
    k, a, c, n = (each[uncertain] for each in (k, np.minimum(a, c), np.maximum(a, c), n))
    low = k * n < a * c
    # Fewer than k of the antecedent's baskets with the consequent is more than a - k of them without it.
    k, c = np.where(low, a - k + 1, k), np.where(low, n - c, c)
    tails = _log_chance(k, a, c, n) + np.log(_tail_over_first_term(k, a, c, n))
    tails[low] = np.log1p(-np.exp(tails[low]))
    logs[uncertain] = np.minimum(tails, 0)
    return logs


def _tail_over_first_term(k: Any, a: Any, c: Any, n: Any) -> NDArray[Any]:
    """From term to term, one more basket has both sides, one more neither, and two fewer just one."""
    falling, rising = np.array([a - k, c - k]), np.array([k + 1, n - a - c + k + 1])
    smooth = (falling.prod(0) > (1 - _GENTLE) * rising.prod(0)) & ((1 / (falling + 1) + 1 / rising).sum(0) < 1 / _WIDE)
    tails = np.empty(len(k))
    for chosen, method in ((smooth, _integrated), (~smooth, _summed)):
        if chosen.any():
            tails[chosen] = method(falling.compress(chosen, 1), rising.compress(chosen, 1))
    return tails


def _integrated(falling: NDArray[Any], rising: NDArray[Any]) -> Any:
    """Take a long tail as an integral with Euler and Maclaurin's correction, at a cost that the counts do not raise.

    The integral starts half a step before the first term. Stirling's series gives the log of a term as a polynomial
    in the steps from there.
    """
    cells = np.concatenate([falling + 1, rising - 1])
    ratios = np.array([[1], [1], [-1], [-1]]) / cells
    powers, second = ratios.copy(), 1 / (24 * cells)
    series = [np.log(cells[0] * cells[1] / (cells[2] * cells[3])) + (powers * second).sum(0)]
    for order in _ORDERS[1:]:
        powers *= ratios
        series.append((powers * (second - cells / (order * (order - 1)))).sum(0))
    slope, bend, twist = series[:3]
    reach = 60 / (np.sqrt(slope**2 - 120 * bend) - slope)  # where the terms have shrunk by e ** 30
    nodes, weights = np.polynomial.legendre.leggauss(24)
    scaled = np.array(series) * np.cumprod([reach] * len(series), axis=0)
    area = reach * (weights / 2 @ np.exp((nodes[:, None] / 2 + 0.5) ** _ORDERS @ scaled))
    correction = slope / 24 - 7 * (slope**3 + 6 * slope * bend + 6 * twist) / 5760
    return (area + correction) / np.exp(0.5**_ORDERS @ series)


def _summed(falling: NDArray[Any], rising: NDArray[Any]) -> Any:
    sums, rows, term = np.ones(rising.shape[1]), np.arange(rising.shape[1]), np.ones(rising.shape[1])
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
