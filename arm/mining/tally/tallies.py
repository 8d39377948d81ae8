"""Tallying baskets wherever they are kept: in memory, or in chunks on disk or on a cluster."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, partial, reduce
from operator import methodcaller
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arm.data.baskets import Baskets, Label, Listed
from arm.data.chunked import Chunked
from arm.data.encoding import sorted_labels
from arm.mining.tally.breakdown import Breakdown
from arm.mining.tally.kin import Kin
from arm.mining.tally.part import Part
from arm.runtime.threads import even_spans
from arm.tables import Rows
from arm.tables.ragged import offsets_of, owners, rows_of

_ROOM = 4_000_000  # counts that one block of an answer may hold

Kind = tuple[Label, int]
"""The group of some baskets, or None, and their size."""


class Tallies:
    """Baskets, ready to be tallied. A stratum is the baskets of one size, and of one group if there are groups.

    With `groups_as_items`, a stratum is one size, and each basket holds its group as one more item. The groups then
    take the ids that follow those of the labels. `groups` has the name of each and its number of baskets, and each
    stratum has its place in `sizes` and `totals`. `attributes` and `listed` are as in `Baskets`, the latter by label.

    >>> tallies = Tallies(Baskets(Rows.of([(0, 1), (1,), (0, 1)]), "ab"))
    >>> tallies.sizes.tolist(), tallies.totals.tolist(), tallies.by_stratum(Rows.of([(1,)])).counts.tolist()
    ([1, 2], [1, 2], [1, 2])
    """

    def __init__(self, baskets: Baskets | Chunked, *, groups_as_items: bool = False) -> None:
        self.baskets, self.labels, self.has_amounts = baskets, baskets.labels, False
        self.listed: dict[Label, Listed | None] = {}
        kinds, members, attributes = Counter[Kind](), Counter[Label](), dict[Label, Label | None]()
        surveys = [_survey(baskets)] if isinstance(baskets, Baskets) else baskets.each(_survey)
        for own_kinds, own_attributes, own_listed, has_amounts in surveys:
            kinds.update(own_kinds)
            attributes |= own_attributes
            self.listed |= own_listed
            self.has_amounts |= has_amounts
        for (group, _), total in kinds.items():
            members[group] += total
        self.attributes = list(map(attributes.get, self.labels)) if attributes else None
        self.kin = Kin(self.labels, self.listed)
        self.groups = [(group, members[group]) for group in sorted_labels(members.keys() - {None})]
        self.items = len(self.labels) + groups_as_items * len(self.groups)

        numbers = {group: number for number, (group, _) in enumerate(self.groups)}
        groups, sizes = np.array([(numbers.get(group, 0), size) for group, size in kinds], np.int64).reshape(-1, 2).T
        keys, strata = np.unique(sizes if groups_as_items else groups << 32 | sizes, return_inverse=True)
        self.sizes, self.totals = keys.astype(np.int32), np.bincount(strata, list(kinds.values())).astype(np.int64)
        places = dict(zip(kinds, np.stack([strata, len(self.labels) + groups], 1).tolist(), strict=True))
        ids = None if isinstance(baskets, Baskets) else baskets.ids
        self._part = partial(_part, ids, self.items, places, groups_as_items)

    @cached_property
    def singles(self) -> Breakdown:
        """Each item, by stratum."""
        return self.by_stratum(rows_of(np.arange(self.items)[:, None]))

    def by_stratum(self, itemsets: Rows) -> Breakdown:
        """Count the baskets of each itemset in each stratum."""
        return self._added("by_stratum", len(self.totals), itemsets)

    def counts(self, itemsets: Rows) -> NDArray[Any]:
        """Count the baskets of each itemset."""
        return sum(self._each("counts", itemsets), np.zeros(len(itemsets), np.int64)).astype(np.int64)

    def amounts(self, itemsets: Rows) -> NDArray[Any]:
        """Sum the amounts of each itemset's own items, in the baskets that hold them all."""
        return sum(self._each("amounts", itemsets), np.zeros(len(itemsets)))

    def partners(self, itemsets: NDArray[Any], least: Any, first: Any = 0) -> Iterator[tuple[Any, Any, Any]]:
        """Find the items, from the id `first` on, that are in at least `least` of the baskets of each matrix row.

        Either bound may be one for each itemset. The answer comes in blocks of bounded size, each as three columns:
        the number of an itemset, an item, which may be one of its own, and the baskets that hold both.
        """
        least, first = (np.broadcast_to(bound, len(itemsets)) for bound in (least, first))
        company = self.singles._replace(counts=self.singles.counts * self.sizes[self.singles.columns]).totals()
        most = offsets_of(np.minimum(company[itemsets[:, 0]], self.items - first))
        is_whole = isinstance(self.baskets, Baskets)  # no chunk can tell which counts will add up to enough
        for start, stop in even_spans(most, len(itemsets), min(_ROOM, getattr(self.baskets, "room", _ROOM))):
            bounds = first[start:stop], least[start:stop] if is_whole else np.ones(stop - start)
            found = self._added("by_item", self.items, rows_of(itemsets[start:stop]), *bounds)
            rows = start + found.rows()
            kept = found.counts >= least[rows]
            yield rows[kept], found.columns[kept], found.counts[kept]

    def _added(self, method: str, width: int, itemsets: Rows, *bounds: Any) -> Breakdown:
        nothing = Breakdown.of([])._replace(offsets=np.zeros(len(itemsets) + 1, np.int64))
        return reduce(partial(Breakdown.plus, width=width), self._each(method, itemsets, *bounds), nothing)

    @cached_property
    def _whole(self) -> Part:
        return self._part(self.baskets)

    def _each(self, method: str, *arguments: Any) -> Iterable[Any]:
        """Make one pass, and give what a method of `Part` finds in each chunk."""
        task = methodcaller(method, *arguments)
        if isinstance(self.baskets, Baskets):
            return [task(self._whole)]
        return self.baskets.each(partial(_in_chunk, self._part, task))


def _in_chunk(part: Callable[[Baskets], Part], task: Callable[[Part], Any], chunk: Baskets) -> Any:
    return task(part(chunk))


def _kinds(chunk: Baskets) -> tuple[list[Kind], NDArray[Any]]:
    """Return the kinds of basket that occur, and the place of each basket's among them."""
    sizes = np.diff(chunk.rows.arrays()[0]) if chunk.sizes is None else chunk.sizes
    groups, names = (np.asarray(chunk.groups.ids, np.int64), chunk.groups.names) if chunk.groups else (0, [None])
    distinct = np.unique(keys := groups << 32 | sizes)
    return [(names[key >> 32], key & 0xFFFFFFFF) for key in distinct.tolist()], distinct.searchsorted(keys)


def _survey(chunk: Baskets) -> tuple[Any, ...]:
    """Count a chunk's baskets by kind. Return also its items' attributes and listings, and whether it has amounts."""
    kinds, places = _kinds(chunk)
    columns = (dict(zip(chunk.labels, column or (), strict=False)) for column in (chunk.attributes, chunk.listed))
    return dict(zip(kinds, np.bincount(places).tolist(), strict=True)), *columns, chunk.amounts is not None


def _part(ids: Mapping[Label, int] | None, width: int, places: dict[Kind, Any], grouped: bool, chunk: Any) -> Part:
    """Put a chunk into the numbers of the whole. `places` has each kind's stratum, and its group as an item."""
    (offsets, items), amounts, (kinds, of_basket) = chunk.rows.arrays(), chunk.amounts, _kinds(chunk)
    strata, groups = np.array([places[kind] for kind in kinds], np.int32).reshape(-1, 2)[of_basket].T
    if ids is not None:
        own = np.array([ids[label] for label in chunk.labels], np.int32)
        items = own[items]
        if (np.diff(own) < 0).any():  # the whole spells a name in another case, and so sorts it elsewhere
            order = np.lexsort((items, owners(offsets)))
            items, amounts = items[order], None if amounts is None else np.asarray(amounts)[order]
    if grouped:
        offsets, items = offsets + np.arange(len(offsets)), np.insert(items, offsets[1:], groups)
    return Part(Rows(offsets, items), width, strata, amounts)
