"""What one look at all the baskets tells, and the ids that follow from it."""

from array import array
from collections import Counter
from collections.abc import Mapping
from heapq import nlargest

from arm.baskets import Baskets, Label, Reading
from arm.counts import item_counts
from arm.query import Query
from arm.regrouping import renumbered
from arm.tables import Rows


class Census:
    """The number of baskets, and of those that hold each item. It grows chunk by chunk."""

    def __init__(self) -> None:
        self.total = 0
        self.counts: Counter[Label] = Counter()
        self.reading = Reading()

    def add(self, chunk: Baskets) -> None:
        """Take in a chunk. The last one's account of the reading is that of the whole."""
        self.total += len(chunk)
        self.counts.update(dict(zip(chunk.labels, item_counts(chunk.rows), strict=True)))
        self.reading = chunk.reading

    def merge(self, other: "Census") -> None:
        """Take in the census of other baskets."""
        self.total += other.total
        self.counts.update(other.counts)
        self.reading = other.reading

    def needed(self, query: Query) -> set[Label]:
        """Return the items that can matter to a query. The parts leave out the others."""
        least = query.min_count(self.total)
        if query.top and query.keeps_subsets and len(self.counts) >= query.top:
            least = max(least, nlargest(query.top, self.counts.values())[-1])
        return {label for label, count in self.counts.items() if count >= least}


def encoded(chunk: Baskets, ids: Mapping[Label, int]) -> Rows:
    """Put a chunk into the ids of the whole, leaving out the items that have none."""
    return renumbered(chunk.rows, array("i", [ids.get(label, -1) for label in chunk.labels]))
