"""The start of the search: it ranks the items, and builds the root in the form that suits the baskets."""

from functools import partial

import numpy as np

from arm.kernels.ordering.paths import table_of_trails
from arm.kernels.packing.bitmaps import BitmapRows, bitmaps_of
from arm.kernels.packing.rows import item_counts
from arm.plugins.miners.compiled_eclat.descent import Root, trails_below
from arm.plugins.miners.compiled_eclat.sparse import FENCE, fill_root, prefers_bitmaps
from arm.plugins.miners.compiled_eclat.state import CLOSED, ENTRY, MAXIMAL, Goal
from arm.query import Only, Run
from arm.runtime.errors import LimitError
from arm.runtime.jit import Array
from arm.runtime.messages import Option
from arm.runtime.threads import even_spans, in_threads, stretches
from arm.tables import ItemsetTable, Rows
from arm.tables.ragged import offsets_of

Shares = dict[tuple[int, int], Array]
"""The count of each item in each span of baskets."""

MOST_CELLS = 2**31 - 1
_MOST_ITEMSETS = 2**40
_KINDS = {None: None, "closed": CLOSED, "maximal": MAXIMAL}


def search(
    baskets: Rows, min_count: int, lengths: range, only: Only | None, run: Run, deepest: int = MOST_CELLS
) -> ItemsetTable:
    """Find the itemsets of these lengths. None of `deepest` items or more is extended."""
    total = len(baskets)
    shares = {} if isinstance(baskets, BitmapRows) else _shares(baskets, run.workers)
    counts = baskets.counts if isinstance(baskets, BitmapRows) else sum(shares.values(), np.zeros(1, np.int64))
    if counts.sum() + total >= MOST_CELLS:
        raise LimitError(
            f"One piece of data can hold {MOST_CELLS:,} items and baskets. Mine it with ", Option("memory"), "."
        )
    frequent = np.flatnonzero(counts >= min_count).astype(np.int32)
    longest = min(lengths.stop - 1, len(frequent))
    if lengths.start > longest:
        return table_of_trails([], frequent, lengths, run.workers)

    entries = np.empty(len(frequent), ENTRY)  # in the trail, an item is called by its position among the frequent ones
    entries["name"] = np.argsort(-counts[frequent], kind="stable")
    ranked = frequent[entries["name"]]
    entries["count"] = counts[ranked]
    if prefers_bitmaps(total, len(ranked), int(entries["count"].sum()), min_count):
        bitmaps = bitmaps_of(baskets, ranked, len(counts), run.workers)
        entries["where"] = np.arange(len(ranked)) * bitmaps.shape[1]
        root = Root(entries, [(item, item + 1) for item in range(len(ranked))], bitmaps)
    else:
        root = _projected(baskets, ranked, entries, shares or _shares(baskets, run.workers), bool(only), run.workers)
    goal = Goal(min_count, lengths.start, longest, min(longest, deepest), min(run.limit, _MOST_ITEMSETS))
    trails = trails_below(root, goal, _KINDS[only], run)
    del root  # its memory is free for the table
    return table_of_trails(trails, frequent, lengths, run.workers)


def _shares(baskets: Rows, workers: int) -> Shares:
    offsets, items = baskets.arrays()
    spans, count = even_spans(offsets, workers), partial(item_counts, width=int(items.max(initial=0)) + 1)
    pieces = [items[offsets[first] : offsets[last]] for first, last in spans]
    return dict(zip(spans, in_threads(count, pieces, workers), strict=True))


def _projected(baskets: Rows, ranked: Array, entries: Array, shares: Shares, whole: bool, workers: int) -> Root:
    """Project the baskets on the frequent items. From its share of the counts, each thread knows where to write."""
    offsets, items = baskets.arrays()
    spans, counts = list(shares), np.array([share[ranked] for share in shares.values()])
    numbers = np.full(len(shares[spans[0]]), -1, np.int32)
    numbers[ranked] = np.arange(len(ranked))
    ends = 1 + offsets_of(counts.sum(axis=1) + [last - first for first, last in spans])
    places = offsets_of(entries["count"])
    entries["where"] = ends[-1] + places[:-1]
    cells, cursors = np.empty(ends[-1] + places[-1], np.int32), stretches(entries["where"], counts)
    cells[0] = FENCE

    def fill(part: int) -> None:
        first, last = spans[part]
        fill_root(offsets[first : last + 1], items, numbers, cells, np.full(65, ends[part]), cursors[part], whole)

    in_threads(fill, range(len(spans)), workers)
    return Root(entries, even_spans(places, 16 * workers, 2000), cells=cells)  # enough tasks to keep all threads busy
