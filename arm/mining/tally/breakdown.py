"""The answer to a tally."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arm.tables.ragged import offsets_of, owners, spans, sums


class Breakdown(NamedTuple):
    """A sparse matrix with a row for each itemset: how many of its baskets fall to each column.

    The columns are strata, items or baskets. Row `i` is `columns[offsets[i]:offsets[i + 1]]`, beside its `counts`.
    """

    offsets: NDArray[Any]
    columns: NDArray[Any]
    counts: NDArray[Any]

    @classmethod
    def of(cls, pieces: Sequence[tuple[Any, Any, Any]]) -> "Breakdown":
        """Join pieces, each of which has the lengths of some rows, their columns and their counts."""
        nothing = np.empty(0, np.int64), np.empty(0, np.int32), np.empty(0, np.int64)
        lengths, columns, counts = map(np.concatenate, zip(nothing, *pieces, strict=True))
        return cls(offsets_of(lengths), columns, counts)

    def totals(self) -> NDArray[Any]:
        """Return the sum of each row."""
        return sums(self.offsets, self.counts)

    def rows(self) -> NDArray[Any]:
        """Return the row of each count."""
        return owners(self.offsets)

    def take(self, chosen: NDArray[Any]) -> "Breakdown":
        """Return the rows with these numbers."""
        positions, lengths = spans(self.offsets, chosen)
        return Breakdown(offsets_of(lengths), self.columns[positions], self.counts[positions])

    def plus(self, other: "Breakdown", width: int) -> "Breakdown":
        """Add the breakdown of the same itemsets in other baskets."""
        if not len(self.counts):
            return other
        from scipy.sparse import csr_array

        shape = len(self.offsets) - 1, width
        total = (csr_array(self[::-1], shape) + csr_array(other[::-1], shape)).sorted_indices()
        return Breakdown(total.indptr.astype(np.int64), total.indices.astype(np.int32), total.data)


def stacked(*breakdowns: Breakdown) -> Breakdown:
    """Put the rows of several breakdowns one after another."""
    return Breakdown.of([(np.diff(offsets), columns, counts) for offsets, columns, counts in breakdowns])
