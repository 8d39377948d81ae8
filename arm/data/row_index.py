"""Finding many itemsets among rows at once: in a dict for a small job, and past that in the kernels' index."""

from collections.abc import Sequence
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arm.runtime import engine
from arm.tables import Itemset, Rows

_WORK_PER_ROW = 0.4


class RowIndex:
    """Rows, indexed on first use.

    >>> RowIndex(Rows.of([(0,), (0, 1)])).find([(0, 1), (1,)]).tolist()
    [1, -1]
    """

    def __init__(self, rows: Rows) -> None:
        self._rows, self._unindexed = rows, len(rows)

    def find(self, itemsets: Sequence[Itemset]) -> NDArray[Any]:
        """Return the number of the first row that equals each itemset, or -1 where none does."""
        work, self._unindexed = _WORK_PER_ROW * (len(itemsets) + self._unindexed), 0
        if not engine.compiled(work, "row index"):
            return np.fromiter(map(self._numbers.get, itemsets, repeat(-1)), np.int64, len(itemsets))
        from arm.kernels.lookup import find_each

        return np.asarray(find_each(self._index, Rows.of(itemsets)))

    @cached_property
    def _numbers(self) -> dict[Itemset, int]:
        return dict(zip(reversed(list(self._rows)), reversed(range(len(self._rows))), strict=True))

    @cached_property
    def _index(self) -> Any:
        from arm.kernels.lookup import indexed

        return indexed(self._rows)[0]


def distinct_rows(rows: Rows) -> tuple[NDArray[Any], NDArray[Any]]:
    """Mark the first of equal rows, and return the place of each row among those marked.

    >>> distinct_rows(Rows.of([(0,), (0,), (1,)]))
    (array([ True, False,  True]), array([0, 0, 1]))
    """
    firsts = RowIndex(rows).find(rows)
    is_first = firsts == np.arange(len(rows))
    return is_first, (np.cumsum(is_first) - 1)[firsts]
