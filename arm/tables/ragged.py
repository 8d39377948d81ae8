"""Whole-array operations on rows of unequal length. They need NumPy, but not Numba."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arm.tables import Rows


def lengths(rows: Rows, chosen: NDArray[Any]) -> NDArray[Any]:
    """Return the number of items in each chosen row."""
    return np.asarray(np.diff(rows.arrays()[0])[chosen])


def owners(offsets: NDArray[Any]) -> NDArray[Any]:
    """Return the row of each entry."""
    return np.arange(len(offsets) - 1).repeat(np.diff(offsets))


def sums(offsets: NDArray[Any], values: NDArray[Any]) -> NDArray[Any]:
    """Sum the values of each row, in their own type."""
    running = np.zeros(len(values) + 1, values.dtype)
    np.cumsum(values, out=running[1:])
    return np.asarray(np.diff(running[offsets]))


def spans(offsets: NDArray[Any], chosen: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the positions that the chosen rows cover, one row after another, and the length of each row.

    >>> spans(np.array([0, 2, 3, 6]), np.array([2, 0]))
    (array([3, 4, 5, 0, 1]), array([3, 2]))
    """
    stops = offsets[chosen + 1]
    sizes = stops - offsets[chosen]
    positions = np.repeat(stops - np.cumsum(sizes), sizes)
    positions += np.arange(len(positions))
    return positions, sizes


def offsets_of(sizes: Any) -> NDArray[Any]:
    """Return the offsets of rows of these sizes."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def rows_of(matrix: NDArray[Any]) -> Rows:
    """Return the rows of a matrix of item ids."""
    return Rows(np.arange(len(matrix) + 1) * matrix.shape[1], matrix.astype(np.int32).ravel())


def taken(rows: Rows, chosen: NDArray[Any]) -> Rows:
    """Return the rows that a mask, or an array of row numbers, chooses."""
    offsets, items = rows.arrays()
    if chosen.dtype == bool:  # a mask needs a byte for each item, where positions would need eight
        sizes = np.diff(offsets)
        return Rows(offsets_of(sizes[chosen]), items[np.repeat(chosen, sizes)])
    positions, sizes = spans(offsets, chosen)
    return Rows(offsets_of(sizes), items[positions])


def sorted_within(offsets: NDArray[Any], items: NDArray[Any]) -> NDArray[Any]:
    """Sort the items of every row in one go, with the row's number in the upper half of each key."""
    return np.sort(owners(offsets) << 32 | items).astype(np.int32)


def used(total: int, *columns: NDArray[Any]) -> NDArray[Any]:
    """Return, in order, the numbers below `total` that occur in any of the columns."""
    seen = np.zeros(total, bool)
    for column in columns:
        seen[column] = True
    return np.flatnonzero(seen)
