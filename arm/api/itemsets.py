"""The public `Itemsets`."""

from collections.abc import Iterator
from typing import Any

from arm import registry
from arm.api.options import checked_run, optional_whole
from arm.api.rules import Rules
from arm.baskets import Label, Origin
from arm.mining import TableCount, find_rules
from arm.query import Progress, RuleQuery
from arm.tables import Count, ItemsetTable
from arm.thresholds import checked_share


class Itemsets:
    """What `arm.mine` gives: itemsets by size, then falling count, then items. Iterating yields (items, count)."""

    def __init__(self, table: ItemsetTable, origin: Origin, count: Count | None = None) -> None:
        """`count` knows the subsets that the table lacks, and is None where it lacks none."""
        self.table = table
        self.origin = origin
        self._count = count

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[tuple[tuple[Label, ...], int]]:
        labels = self.origin.labels
        return ((tuple([labels[item] for item in itemset]), count) for itemset, count in self.table)

    def to_dict(self) -> dict[frozenset[Label], int]:
        """Return {frozenset of items: count}."""
        return {frozenset(items): count for items, count in self}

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
        finder, workers, abort_above, progress
            How to find them and within what, as in `arm.mine`.
        """
        query = RuleQuery(
            checked_share("min_confidence", min_confidence, zero=True),
            optional_whole("max_consequent", max_consequent),
            None if consequent is None else self.origin.ids(consequent),
        )
        chosen = None if finder is None else registry.get(finder, "finder")
        run = checked_run(workers, abort_above, progress)
        table = find_rules(chosen, self.table, query, self._count or TableCount(self.table), run)
        return Rules(table, self.origin, query)
