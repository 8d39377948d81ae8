"""What one look at all the baskets tells, and the ids that follow from it."""

from array import array
from collections import Counter
from collections.abc import Mapping
from heapq import nlargest
from operator import lt
from typing import Any

from arm.data.baskets import Baskets, Label, Reading
from arm.data.counts import item_counts
from arm.data.encoding import from_codes
from arm.data.regrouping import renumbered
from arm.query import Query
from arm.tables import Rows


class Census:
    """The number of baskets, and of those that hold each item. It grows chunk by chunk."""

    def __init__(self) -> None:
        self.total = 0
        self.counts: Counter[Label] = Counter()
        self.codes: dict[Label, Label | None] = {}
        self.reading = Reading()

    def add(self, chunk: Baskets) -> None:
        """Take in a chunk. The last one's account of the reading is that of the whole."""
        self.total += len(chunk)
        self.counts.update(dict(zip(chunk.labels, item_counts(chunk.rows), strict=True)))
        self.codes.update(zip(chunk.labels, chunk.codes or (), strict=False))
        self.reading = chunk.reading

    def merge(self, other: "Census") -> None:
        """Take in the census of other baskets."""
        self.total += other.total
        self.counts.update(other.counts)
        self.codes |= other.codes
        self.reading = other.reading

    def merge_case(self) -> dict[Label, Label]:
        """If case is ignored, count as one the names that chunks spell differently. Return each one's new spelling."""
        if not (self.reading.schema and self.reading.schema.ignore_case):
            return {}
        names = sorted(label for label in self.counts if isinstance(label, str))
        last = {name.lower(): name for name in names}  # the one that `arm.read` keeps
        others: dict[Label, Label] = {name: last[name.lower()] for name in names if name != last[name.lower()]}
        for name, kept in others.items():
            self.counts[kept] += self.counts.pop(name)
        return others

    def needed(self, query: Query) -> dict[Label, int]:
        """Return the items that can matter to a query, with their counts. The parts leave out the others."""
        least = query.min_count(self.total)
        if query.top and query.keeps_subsets and len(self.counts) >= query.top:
            least = max(least, nlargest(query.top, self.counts.values())[-1])
        return {label: count for label, count in self.counts.items() if count >= least}


def encoded(chunk: Baskets, ids: Mapping[Label, int]) -> Rows:
    """Put a chunk into the ids of the whole, leaving out the items that have none."""
    new = [ids.get(label, -1) for label in chunk.labels]
    kept = [item for item in new if item >= 0]
    if all(map(lt, kept, kept[1:])):
        return renumbered(chunk.rows, array("i", new))
    # A name that the whole spells in another case has another place in the order, so the baskets are sorted again.
    resorted: Any = from_codes(chunk.rows.offsets, chunk.rows.items, [None if item < 0 else item for item in new])
    return renumbered(resorted.rows, array("i", resorted.labels))
