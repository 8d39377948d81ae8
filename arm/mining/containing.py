"""The itemsets that hold a given item, with any miner, in a time that follows their number.

Every basket that holds such an itemset holds the item. So only those baskets are mined, at the original count.
"""

from array import array
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial
from itertools import compress
from operator import not_
from typing import Any

from arm.data.regrouping import concatenated, holding, split, with_item, without
from arm.mining.ordering import ordered
from arm.mining.top import most_frequent
from arm.query import Query, Run
from arm.runtime.errors import LimitError
from arm.tables import Item, ItemsetTable, Rows

Mine = Callable[[Any, Query, Run], ItemsetTable]
Change = Callable[[Any, Callable[[Rows], Rows]], Any]
"""Applies a function of `Rows` to baskets, which may be in parts."""

_ITEMSETS_A_BASKET = 8  # finding this many takes about as long as a pass over one basket does


def itemsets_containing(mine: Mine, change: Change, baskets: Any, query: Query, run: Run) -> ItemsetTable:
    """Answer a query that has `containing`, given a function that answers those without."""
    wanted = sorted(query.containing or ())
    holders = change(baskets, partial(_holders, wanted, ()))

    def search(asked: Query, means: Run) -> ItemsetTable:
        if len(wanted) > 1:  # common items are in most itemsets, and then one search costs less than a pass for each
            modest = min(means.limit, _ITEMSETS_A_BASKET * len(wanted) * len(holders))
            with suppress(LimitError):
                return filtered(mine(holders, asked, means._replace(limit=modest)), wanted, keep=True)
        tables: list[ItemsetTable] = []
        for place, item in enumerate(wanted):  # an itemset with several of the items belongs to the first
            for table in _with_first(mine, change, holders, item, wanted[:place], asked, means):
                tables.append(table)
                means.check(sum(map(len, tables)), "itemsets")
        rows = concatenated([table.rows for table in tables])
        counts = array("q", b"".join(table.counts for table in tables))
        # Adding one item to every itemset keeps their order.
        return ItemsetTable(rows, counts) if len(wanted) == 1 else ordered(rows, counts)

    rest = _among(holders, query._replace(containing=None), len(baskets))
    return most_frequent(search, len(holders), rest, run) if query.top else search(rest, run)


def _with_first(
    mine: Mine, change: Change, baskets: Any, item: Item, earlier: list[Item], query: Query, run: Run
) -> Iterator[ItemsetTable]:
    """Give the itemsets that hold this item and none of the earlier ones."""
    # Any item can show that an itemset is not closed or not maximal, so that search must see whole baskets.
    own = change(baskets, partial(_holders, [item], () if query.only else [*earlier, item]))
    query = _among(own, query, len(baskets))
    if len(own) < query.min_count(len(own)):
        return
    if query.only:  # each such itemset holds the item, since all of these baskets do
        yield filtered(mine(own, query, run), earlier, keep=False)
        return
    if query.min_length == 1:
        yield ordered([(item,)], [len(own)])
    if query.max_length != 1:
        longest = query.max_length and query.max_length - 1
        partners = mine(own, query._replace(min_length=max(1, query.min_length - 1), max_length=longest), run)
        yield ItemsetTable(with_item(partners.rows, item), partners.counts)


def _holders(wanted: Collection[Item], dropped: Collection[Item], baskets: Rows) -> Rows:
    return without(split(baskets, holding(baskets, wanted), 2)[1], dropped)


def _among(baskets: Any, query: Query, total: int) -> Query:
    """Return the query that asks these baskets for the same count as `query` asks of `total` baskets."""
    least = min(query.min_count(total), len(baskets) + 1)
    return query._replace(min_support=query.min_support and least / max(len(baskets), 1))


def filtered(table: ItemsetTable, items: Collection[Item], *, keep: bool) -> ItemsetTable:
    """Keep, or else drop, the itemsets that hold any of the items."""
    marks = holding(table.rows, items)
    counts = array("q", compress(table.counts, marks if keep else map(not_, marks)))
    return ItemsetTable(split(table.rows, marks, 2)[keep], counts)
