"""The public `Itemsets`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from arm.api.options import Tracing, checked_run, traced, wanted, within_workers
from arm.api.result import Mined
from arm.api.rules import Rules
from arm.data.baskets import Label
from arm.display.preview import headline
from arm.keywords import checked
from arm.mining import registry
from arm.mining.answering import TableCount, find_rules
from arm.query import Progress, RuleQuery
from arm.runtime.dependencies import require
from arm.tables import ItemsetTable
from arm.thresholds import checked_share

if TYPE_CHECKING:
    from arm.saving.opener import Saved
    from arm.writing.listing import Listing


class Itemsets(Mined[ItemsetTable]):
    """What `arm.mine` gives: itemsets by size, then falling count, then items. Iterating yields (items, count).

    As a table they have the columns itemset, count and support. Where the baskets had amounts, `amount` follows: the
    sales of an itemset's own items, in the baskets that hold them all.
    """

    kind = "itemsets"
    _order: Any = None  # the table keeps the standard order, which finders rely on; this has its rows as ranked

    @classmethod
    def from_saved(cls, saved: "Saved") -> "Itemsets":
        """Read an open file's rows, for `arm.load`."""
        from arm.saving.subsets import ClosedCount, subset_count

        table, order = saved.itemsets()
        count = subset_count(table, saved.origin.query, saved.path)
        by_size = saved.by_size(count.closures if isinstance(count, ClosedCount) else None)
        return cls(table, saved.origin, count, by_size)._with(_order=order)

    def __iter__(self) -> Iterator[tuple[tuple[Label, ...], int]]:
        from arm.writing.objects import counted_tuples

        rows = counted_tuples(self.table, self.origin.labels)
        return rows if self._order is None else map(list(rows).__getitem__, self._order.tolist())

    @property
    def caption(self) -> str:
        return headline(len(self), self.origin)

    def shown(self, rows: int | None = None) -> dict[str, Any]:
        if self._order is not None or self.origin.amounts:
            return super().shown(rows)
        first = self.table[:rows]  # this needs only the standard library
        itemsets, counts = [tuple(self.origin.labels[item] for item in ids) for ids, _ in first], [n for _, n in first]
        return {"itemset": itemsets, "count": counts, "support": [n / self.origin.total for n in counts]}

    def _listing(self) -> "Listing":
        from arm.analysis.by_size import BySize
        from arm.writing.listing import Listing

        table, origin, order = self.table, self.origin, self._order

        def numbers(part: slice) -> dict[str, Any]:
            rows = part if order is None else order[part]
            counts = table.arrays()[2][rows]
            money = {"amount": origin.amounts(table.rows)[rows].copy()} if origin.amounts else {}
            return {"count": counts.copy(), "support": counts / origin.total} | money

        listing = Listing(self.kind, table, origin, {"itemset": range(len(table)) if order is None else order}, numbers)
        if self._baskets is not None and self.origin.query.implies_subsets:  # or else, once saved, they give no rules
            listing.by_size = lambda: BySize(self.table.rows, self._baskets)
        return listing

    def to_dict(self) -> dict[frozenset[Label], int]:
        """Return {frozenset of items: count}."""
        from arm.writing.objects import to_dict

        return to_dict(self.table, self.origin.labels)

    def where(self, **conditions: Any) -> "Itemsets":
        """Keep the itemsets that meet every condition. Bounds are inclusive, and None is no condition.

        Parameters
        ----------
        item, without, within
            An item, or several: the itemset holds at least one of them, none of them, or no other.
        min_length, max_count, min_support, min_amount, ...
            `min_` or `max_`, then length, count, support or amount.

        Examples
        --------
        >>> import arm
        >>> list(arm.mine([["tea", "milk"], ["tea", "jam"]], min_count=1).where(min_length=2, without="jam"))
        [(('milk', 'tea'), 1)]
        """
        require("numpy", "Choosing itemsets")
        from arm.analysis.selection import matching_itemsets

        marks = matching_itemsets(self.table, self.origin, conditions)
        if self._order is None:
            return self._take(marks.nonzero()[0], ranked=False)
        return self._take(self._order[marks[self._order]], ranked=True)

    def top(self, n: int | None = 10, by: str = "count", *, ascending: bool = False) -> "Itemsets":
        """Keep the `n` highest by count, support, length or amount, the highest first; None sorts them all.

        `ascending` takes the lowest instead. Ties go to the shorter itemset, then to the more frequent.
        """
        require("numpy", "Ranking itemsets")
        from arm.analysis.selection import best_itemsets

        chosen = best_itemsets(self.table, self.origin, by, checked("n", n), rising=ascending)
        return self._take(chosen, ranked=True)

    def _take(self, chosen: Any, *, ranked: bool) -> "Itemsets":
        from arm.tables.ragged import taken, used

        if len(chosen) == len(self):
            return self._with(_order=chosen if ranked else None)
        rows = used(len(self), chosen)
        return self._with(
            table=ItemsetTable(taken(self.table.rows, rows), self.table.arrays()[2][rows]),
            origin=self.origin._replace(query=self.origin.query._replace(thinned=True)),
            _count=self._count or TableCount(self.table),
            _order=rows.searchsorted(chosen) if ranked else None,
        )

    def narrowed(self, **asked: Any) -> "Itemsets":
        """Return what mining with a higher `min_support` or `min_count`, or tighter lengths, would have given.

        Asking for more than these itemsets hold is an error.
        """
        from arm.api.narrowing import narrowed_origin

        origin = narrowed_origin(self.origin, asked)
        kept = self.where(item=asked.pop("containing", None), **asked)
        return kept._with(origin=origin, _count=None if origin.query.keeps_subsets else kept._count, _order=None)

    @within_workers
    def rules(
        self,
        min_confidence: float = 0.5,
        *,
        max_consequent: int | None = None,
        consequent: Any = None,
        finder: Any = None,
        workers: int | None = None,
        abort_above: int | None = None,
        progress: Progress | None = None,
        trace: Tracing = None,
    ) -> Rules:
        """Find every split of an itemset into antecedent and consequent that is confident enough.

        Parameters
        ----------
        min_confidence
            The share of the antecedent's baskets that must hold the consequent too. It is inclusive.
        max_consequent
            The most items in a consequent. 1 gives the rules of arules and pyfim.
        consequent
            An item, or several: find only the rules whose consequent holds at least one of them.
        finder, workers, abort_above, progress, trace
            How to find them and within what, as in `arm.mine`.
        """
        query = RuleQuery(
            checked_share("min_confidence", min_confidence, zero=True),
            checked("max_consequent", max_consequent),
            None if consequent is None else self.origin.ids(consequent),
        )
        named = None if finder is None else registry.get(finder, "finder")
        chosen = named or (registry.built_in("all-splits")() if wanted(trace) else None)
        run = checked_run(workers, abort_above, progress)
        with traced(run, trace, named, self.origin.labels) as run:
            table = find_rules(chosen, self.table, query, self._count or TableCount(self.table), run)
        rules = Rules(table, self.origin, query, self._count, self._baskets)
        return rules._with(unpaired=self.table.start(2) == len(self))
