"""The k most frequent itemsets, with any miner. Ties go to the shorter itemset, then to the earlier items.

The count of the k-th itemset is found by probing: a threshold that gives too few is lowered, and one that gives far
too many, which stops the probe early, is raised.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate, pairwise
from operator import neg

from arm.mining.ordering import itemset_table
from arm.query import Query, Run
from arm.runtime.errors import LimitError, OptionError
from arm.runtime.messages import Option
from arm.tables import ItemsetTable

Mine = Callable[[Query, Run], ItemsetTable]


def most_frequent(mine: Mine, total: int, query: Query, run: Run) -> ItemsetTable:
    """Answer a query that has `top`, given a function that answers those without."""
    top, rest = query.top or 0, query._replace(top=None)
    if query.only == "maximal":  # which itemsets are maximal depends on the threshold, so that cannot move
        if not query.min_support:
            raise OptionError("Maximal itemsets are defined by a threshold. Give ", Option("min_support"), " too.")
        return _first(mine(rest, run), top)

    if not total:
        return mine(rest, run)
    limit = 4 * top + 1000
    while limit < run.limit:
        # A miner may hit a modest limit with its candidates, or with itemsets that are then filtered out.
        with suppress(LimitError):
            return _probed(mine, total, rest, top, run._replace(limit=limit))
        limit *= 16
    return _probed(mine, total, rest, top, run)


def _probed(mine: Mine, total: int, query: Query, top: int, run: Run) -> ItemsetTable:
    def at(min_count: int) -> Query:
        return query._replace(min_support=min_count / total)

    floor = query.min_count(total)
    too_many, too_few = floor - 1, max(total, floor) + 1
    while too_few - too_many > 1:
        probe = (too_many + too_few) // 2
        try:
            found = mine(at(probe), run)
        except LimitError:
            too_many = probe
            continue
        if len(found) >= top or probe == floor:
            return _first(found, top)
        too_few = probe

    # Very many itemsets share the next count. Take those above it, then the ties, shortest first.
    above, longest = dict(mine(at(too_few), run)), query.min_length
    while len(tied := above | dict(mine(at(too_many)._replace(max_length=longest), run))) < top:
        longest += 1  # this ends, at the latest with the LimitError that the probe met
    return _first(itemset_table(tied.items(), run._replace(limit=len(tied))), top)


def _first(table: ItemsetTable, top: int) -> ItemsetTable:
    """Keep the `top` most frequent itemsets. Within one size they are the first rows."""
    if len(table) <= top:
        return table
    least = sorted(table.counts)[-top]
    spans, ties = [], top - sum(count > least for count in table.counts)
    for start, stop in pairwise(accumulate(table.sizes().values(), initial=0)):
        above, reaching = (find(table.counts, -least, start, stop, key=neg) for find in (bisect_left, bisect_right))
        spans.append(range(start, min(reaching, above + ties)))
        ties -= spans[-1].stop - above
    return table.spans(spans)
