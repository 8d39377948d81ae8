"""Looking for the same itemsets in other baskets: how many hold each, and which."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arm.analysis.measures import Tally
from arm.analysis.rule import RuleSet
from arm.data.baskets import Baskets, Label, Origin
from arm.data.chunked import Chunked
from arm.data.label_index import LabelIndex
from arm.mining.tally.part import Part
from arm.mining.tally.tallies import Tallies
from arm.runtime.errors import OptionError, suggestion
from arm.runtime.notices import notify
from arm.tables import Rows
from arm.tables.ragged import sorted_within, taken, used


def matched(labels: Sequence[Label], others: Sequence[Label]) -> NDArray[Any]:
    """Return the id that each label has among the others, or -1."""
    return np.fromiter(map(LabelIndex(others).find, labels), np.int64, len(labels))


def same_items(ours: Origin, other: Any) -> NDArray[Any]:
    """Return the id that each item has in other baskets, or -1. A code finds an item whose name has changed.

    Two shops may use the same codes for different things. So where most shared names differ in code, names decide.
    """
    by_name = matched(ours.labels, other.labels)
    if not (ours.codes and other.codes):
        return by_name
    by_code = np.fromiter(map(LabelIndex(other.labels, other.codes).find, ours.labels, ours.codes), np.int64)
    agree = [str(code) == str(other.codes[item]) for code, item in zip(ours.codes, by_name, strict=True) if item >= 0]
    return by_code if 2 * sum(agree) >= len(agree) else by_name


def _renamed(itemsets: Rows, theirs: NDArray[Any], absent: int) -> Rows:
    """Put itemsets into the ids of other baskets, where `absent` is an id that no basket holds."""
    offsets, items = itemsets.arrays()
    return Rows(offsets, sorted_within(offsets, np.where(theirs < 0, absent, theirs)[items]))


def recount(rules: RuleSet, other: Baskets | Chunked) -> Tally:
    """Count the itemsets of these rules in other baskets. An absent item is in no basket."""
    table, labels, theirs = rules.table, rules.origin.labels, same_items(rules.origin, other)
    if len(table) and theirs.max() < 0:
        example = f" They hold {other.labels[0]!r}, and the rules {labels[0]!r}." if other.labels else ""
        raise OptionError(f"The other baskets share no item with these rules.{example} Check how they were read.")
    wanted = used(len(table.sets), *table.arrays())
    itemsets, counts = taken(table.sets.rows, wanted), np.zeros(len(table.sets), np.int64)
    involved = used(len(labels), itemsets.arrays()[1])
    if absent := [labels[item] for item in involved[theirs[involved] < 0]]:  # not sold there, or named otherwise
        notify(
            f"The other baskets lack {len(absent):,} of the {len(involved):,} items in these rules, such as "
            f"{absent[0]!r}, so rules with such an item count 0 there.{suggestion(absent[0], other.labels)}"
        )
    counts[wanted] = Tallies(other).counts(_renamed(itemsets, theirs, len(other.labels)))
    return Tally(counts, len(other), other if isinstance(other, Baskets) else None)


def cover(sets: Rows, chosen: Sequence[int], origin: Origin, baskets: Baskets) -> Any:
    """Return a sparse matrix with a row for each basket, and a column for each of the chosen rows of `sets`."""
    from scipy.sparse import csc_array

    itemsets = _renamed(taken(sets, np.asarray(chosen, np.int64)), same_items(origin, baskets), len(baskets.labels))
    offsets, holders, _ = Part(baskets.rows, len(baskets.labels) + 1, np.zeros(len(baskets), int)).by_basket(itemsets)
    narrow = offsets.astype(np.int32) if len(holders) < 2**31 else offsets  # most of scikit-learn takes no other
    return csc_array((np.ones(len(holders), bool), holders, narrow), (len(baskets), len(itemsets))).tocsr()
