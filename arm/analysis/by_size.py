"""The itemsets behind some rules, by stratum. That is what lets a rule's tests allow for the size of baskets."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arm.analysis.chance import Chance, Strata, expectation, tallied
from arm.data.baskets import Baskets
from arm.data.chunked import Chunked
from arm.data.row_index import RowIndex
from arm.mining.tally.breakdown import Breakdown, stacked
from arm.mining.tally.tallies import Tallies
from arm.runtime.errors import ReadError
from arm.tables import Rows
from arm.tables.ragged import taken, used


class Kept:
    """A saved file's tallies of `sets`, which stand in for their baskets.

    Where only closed itemsets were tallied, `closures` gives the one that stands for any other itemset.
    """

    def __init__(
        self, sets: Rows, breakdown: Breakdown, strata: Strata, closures: Callable[[Rows], Rows] | None
    ) -> None:
        self._lookup, self._breakdown, self._closures = RowIndex(sets), breakdown, closures
        self.strata, self.totals = strata, strata.totals

    def by_stratum(self, itemsets: Rows) -> Breakdown:
        """Do as `Tallies.by_stratum` does."""
        if ((rows := self._lookup.find(self._closures(itemsets) if self._closures else itemsets)) < 0).any():
            raise ReadError("The saved result lacks some counts by basket size. Write it again.")
        return self._breakdown.take(rows)


class BySize:
    """Tallies of `sets`, each made when it is first needed and then held in `breakdown`."""

    def __init__(self, sets: Rows, source: Baskets | Chunked | Kept) -> None:
        self.sets, self.source, self.breakdown = sets, source, Breakdown.of([])
        self._rows = np.full(len(sets), -1)

    @cached_property
    def tallies(self) -> Any:
        """What answers `by_stratum`."""
        return self.source if isinstance(self.source, Kept) else Tallies(self.source)

    @cached_property
    def strata(self) -> Strata:
        return self.source.strata if isinstance(self.source, Kept) else Strata.of(self.tallies)

    @property
    def varies(self) -> bool:
        """Whether there are several strata. Within one, Fisher's exact test needs only the counts."""
        return len(self.tallies.totals) > 1

    def rows(self, numbers: NDArray[Any], itemsets: Rows | None = None) -> NDArray[Any]:
        """Return the rows in `breakdown` of the sets with these numbers. For -1, look at that place in `itemsets`."""
        wanted = used(len(self.sets), numbers[numbers >= 0])
        if len(new := wanted[self._rows[wanted] < 0]):
            if not isinstance(self.source, Baskets | Kept):  # the cost is in the pass, so let one serve every question
                new = np.arange(len(self.sets))
            self._rows[new] = self._add(self.tallies.by_stratum(taken(self.sets, new)))
        rows: NDArray[Any] = self._rows[numbers]
        if itemsets is not None and (numbers < 0).any():
            others, (places,) = tallied(self.tallies, taken(itemsets, numbers < 0))
            rows[numbers < 0] = self._add(others)[places]
        return rows

    def _add(self, new: Breakdown) -> NDArray[Any]:
        known, self.breakdown = len(self.breakdown.offsets) - 1, stacked(self.breakdown, new)
        return np.arange(known, len(self.breakdown.offsets) - 1)

    def chance(self, left: NDArray[Any], right: NDArray[Any], within: NDArray[Any] | None = None) -> Chance:
        """Return what chance gives for rows of `breakdown`, as `expectation` does, in whatever order they come."""
        order, sums = right.argsort(), np.empty((2, len(right)))
        narrowed = -1 if within is None else within[order]
        sums[:, order] = expectation(self.breakdown, left[order], right[order], self.tallies.totals, narrowed)
        return Chance(*sums)

    def __reduce__(self) -> tuple[Any, ...]:
        return BySize, (self.sets, self.source)
