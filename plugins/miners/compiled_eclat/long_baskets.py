"""Closed and maximal itemsets of long baskets, as in gene data, where a search over items would have too many to try.

Items that are in exactly the same baskets are *twins*. A closed itemset has all of them or none, so the search
needs only one of each group.

Where the baskets are also few, the search runs over them instead, as in Carpenter (Pan et al., 2003). With items and
baskets exchanged, each closed set of baskets stands for one closed itemset: the items that they share. Its length
is that itemset's count, and its count is that itemset's length.
"""

from math import comb

import numpy as np
from numba import uintp

from arm.data.counts import item_counts
from arm.kernels.instructions import lowest_bit
from arm.kernels.lookup import find_each, indexed
from arm.kernels.ordering.groups import gather_rows
from arm.kernels.ordering.paths import ordered
from arm.kernels.packing.bitmaps import BitmapRows, bitmaps_of
from arm.kernels.packing.rows import transposed
from arm.plugins.miners.compiled_eclat import driver
from arm.plugins.miners.compiled_eclat.sparse import LONG
from arm.query import DEFAULT_LIMIT, Query, Run
from arm.runtime.jit import Array, lean_kernel
from arm.runtime.threads import even_spans, in_threads
from arm.tables import ItemsetTable, Rows
from arm.tables.ragged import offsets_of, sums, taken


def suits(baskets: Rows, query: Query) -> bool:
    """Tell whether the baskets hold, on average, very many frequent items, or more of them than there are baskets."""
    enough = len(baskets) * min(len(baskets), LONG)
    if not isinstance(baskets, BitmapRows) and len(baskets.items) <= enough:
        return False
    counts = np.asarray(baskets.counts if isinstance(baskets, BitmapRows) else item_counts(baskets))
    return bool(counts[counts >= query.min_count(len(baskets))].sum() > enough)


def mine(baskets: Rows, query: Query, run: Run) -> ItemsetTable:
    """Answer a query for closed or maximal itemsets that has no `top`."""
    total, min_count = len(baskets), query.min_count(len(baskets))
    twins, holders = _merged(baskets, min_count)
    sizes = np.diff(twins.arrays()[0])
    # In groups, the bounds on length are loose. So the search may find more than the answer holds.
    shortest = 1 + int(np.searchsorted(np.cumsum(np.sort(sizes)[::-1]), query.min_length))
    roomy = run._replace(limit=max(run.limit, DEFAULT_LIMIT))
    means = roomy if query.min_length > 1 or query.max_length else run

    # A search over baskets also passes through sets of too few of them. The binomial is the most that there can be.
    if total < len(twins) and not query.max_length and comb(total, min_count - 1) <= len(twins) ** 2:
        # The baskets of a maximal itemset include no closed set of baskets that is large enough already.
        deepest, means = (min_count, roomy) if query.only == "maximal" else (total, means)
        sets = driver.search(holders, shortest, range(min_count, total + 1), "closed", means, deepest)
        bitmaps = bitmaps_of(holders, np.arange(total, dtype=np.int32), total, run.workers)
        found, counts = _shared(sets, bitmaps, deepest, run.workers)
    else:
        bounds = query._replace(min_length=shortest).lengths(len(twins))
        table = driver.search(transposed(holders, total), min_count, bounds, query.only, means)
        found, counts = table.rows, table.arrays()[2]

    offsets, groups = found.arrays()
    lengths = sums(offsets, sizes[groups])
    wanted = (lengths >= query.min_length) & (lengths <= (query.max_length or lengths))
    run.check(wanted.sum(), "itemsets")
    items = np.empty(lengths[wanted].sum(), np.int32)
    gather_rows(*twins.arrays(), taken(found, wanted).arrays()[1], items)
    return ordered(Rows(offsets_of(lengths[wanted]), items), counts[wanted], run.workers)


def _merged(baskets: Rows, min_count: int) -> tuple[Rows, Rows]:
    """Return the items of each frequent group of twins, and the numbers of the baskets that hold it."""
    holders = transposed(baskets, int(baskets.arrays()[1].max()) + 1)
    frequent = np.flatnonzero(np.diff(holders.arrays()[0]) >= min_count).astype(np.int32)
    holders = taken(holders, frequent)
    index, is_first = indexed(holders)
    firsts = find_each(index, holders)
    sizes = np.bincount(firsts, minlength=len(firsts))[is_first]
    return Rows(offsets_of(sizes), frequent[np.argsort(firsts)]), taken(holders, is_first)


def _shared(sets: ItemsetTable, bitmaps: Array, absorbing: int, workers: int) -> tuple[Rows, Array]:
    """Return the items that each set of baskets shares, and its size, unless another is in `absorbing` of them."""
    offsets, baskets, lengths = sets.arrays()
    starts, kept = offsets_of(lengths), np.empty(len(sets), np.bool_)
    items = np.empty(starts[-1], np.int32)

    def intersect(span: tuple[int, int]) -> None:
        first, last = span
        lacking = np.empty_like(bitmaps)
        _intersect(offsets[first:], baskets, bitmaps, absorbing, lacking, items[starts[first] :], kept[first:last])

    in_threads(intersect, even_spans(offsets * bitmaps.shape[1], 64 * workers, 1 << 20), workers)
    return taken(Rows(starts, items), kept), np.diff(offsets)[kept]


@lean_kernel
def _intersect(
    offsets: Array, baskets: Array, bitmaps: Array, absorbing: int, lacking: Array, items: Array, kept: Array
) -> None:
    """`bitmaps` has the items of each basket, and `lacking[n]` those that at most n of a set's baskets lack."""
    end, words = 0, bitmaps.shape[1]
    for row in range(len(kept)):
        spare, kept[row] = max(offsets[row + 1] - offsets[row] - absorbing, 0), True
        for lacked in range(spare + 1):
            for word in range(words):
                lacking[lacked, word] = -1
        for at in range(offsets[row], offsets[row + 1]):
            basket, shared = bitmaps[baskets[at]], lacking[0]
            for lacked in range(spare, 0, -1):
                for word in range(words):
                    lacking[lacked, word] = lacking[lacked, word] & basket[word] | lacking[lacked - 1, word]
            for word in range(words):
                shared[word] &= basket[word]
        for word in range(words):
            bits = lacking[0, word]
            if bits != lacking[spare, word]:
                kept[row] = False
            while bits:
                items[uintp(end)] = 64 * word + lowest_bit(bits)
                end, bits = end + 1, bits & bits - 1
