"""The compiled side of `arm.mining.ordering`: from a search's paths to a table in the standard order.

A depth-first search reports its itemsets as a *trail*: records of (depth, item, count), each of which puts an item at
that depth of the current path and cuts off the rest. A record with a count reports the path. An item written as
`~item` is optional, and the report stands for the path with every choice of its optional items.

Itemsets of one size and count form a *group*. A first pass sizes the groups, which fixes their places in the table;
a second writes each itemset into its group; and a third sorts each group by itself, while it is in the cache.
Large results mostly have few items, and then an itemset travels as one word until the last moment.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from arm.kernels.ordering import groups as kernels
from arm.runtime.jit import Array
from arm.runtime.threads import WORTH_A_THREAD, even_spans, in_threads, stretches
from arm.tables import ItemsetTable, Rows
from arm.tables.ragged import offsets_of

_FEW = 25_000  # fewer itemsets are not worth the kernels for words


class Trail(NamedTuple):
    records: Array
    itemsets: int  # how many it reports


def table_of_trails(trails: Sequence[Trail], ids: Array, lengths: range, workers: int) -> ItemsetTable:
    """Put in order the itemsets of these `lengths` that the trails report. Their item `i` becomes `ids[i]`."""
    before = offsets_of([trail.itemsets for trail in trails])
    total = int(before[-1])
    if not total:
        return ItemsetTable(Rows.of([]), np.empty(0, np.int64))
    teams = [trails[slice(*span)] for span in even_spans(before, workers, WORTH_A_THREAD // 8)]
    shape, sizes, counts = _shape(trails, lengths)
    room = len(shape.first_group)  # for a path

    def for_each_trail(task: Callable[[int, Array], object]) -> None:
        in_threads(lambda team: [task(team, trail.records) for trail in teams[team]], range(len(teams)), workers)

    shares = np.zeros((len(teams), len(sizes)), np.int64)
    for_each_trail(lambda team, records: kernels.measure(records, shape, np.zeros(room, np.int64), shares[team]))
    rows = shares.sum(axis=0)
    groups, items, words = _groups(rows, sizes, counts), np.empty(rows @ sizes, np.int32), np.empty(total, np.int64)

    as_words = total > _FEW and len(ids) <= 64 and shape.shortest == 1 and shape.longest == room - 1
    place, target = (kernels.place_words, words) if as_words else (kernels.place_rows, items)
    cursors = stretches(groups["first"], shares) if as_words else stretches(groups["start"], shares * sizes)
    for_each_trail(lambda team, records: place(records, shape, cursors[team], target, np.zeros((4, room), np.int64)))
    return _sorted(groups[rows > 0], ids, items, words, as_words, workers)


def ordered(itemsets: Rows, counts: Array, workers: int) -> ItemsetTable:
    """Put any distinct, non-empty itemsets in order."""
    (offsets, items), (falling, ranks) = itemsets.arrays(), np.unique(np.negative(counts), return_inverse=True)
    keys = np.diff(offsets) * len(falling) + ranks
    present, rows = np.unique(keys, return_counts=True)
    groups = _groups(rows, present // len(falling), -falling[present % len(falling)])
    gathered, ids = np.empty_like(items), np.arange(items.max(initial=-1) + 1, dtype=np.int32)
    kernels.gather_rows(offsets, items, keys.argsort(), gathered)
    return _sorted(groups, ids, gathered, np.empty(len(itemsets), np.int64), False, workers)


def _groups(rows: Array, sizes: Array, counts: Array) -> Array:
    fields = [offsets_of(rows)[:-1], rows, offsets_of(rows * sizes)[:-1], sizes, counts]
    return np.stack(fields, axis=1).astype(np.int64).view(kernels.GROUP).ravel()


def _sorted(groups: Array, ids: Array, items: Array, words: Array, as_words: bool, workers: int) -> ItemsetTable:
    """Sort the itemsets of each group, which wait in `items` or else in `words`. Those then become the counts."""
    offsets = np.empty(len(words) + 1, np.int64)
    offsets[-1] = len(items)

    def finish(span: tuple[int, int]) -> None:
        some = groups[slice(*span)]
        if as_words:
            kernels.sort_words(some, words, ids[None], items)
        else:
            _sort_as_rows(_sort_narrow(some, ids, items, words) if len(words) > _FEW else some, ids, items)
        kernels.label_rows(some, offsets, words)

    in_threads(finish, even_spans(offsets_of(groups["rows"]), 8 * workers, WORTH_A_THREAD // 8), workers)
    return ItemsetTable(Rows(offsets, items), words)


def _sort_narrow(groups: Array, ids: Array, items: Array, words: Array) -> Array:
    """Sort as words the large groups that have at most 64 items of their own, and return the other groups."""
    large = np.flatnonzero(groups["rows"] > 64)
    alphabets = np.zeros((len(large), 65), np.int32)
    kernels.rows_to_words(groups[large], items, words, alphabets, np.zeros(len(ids), np.int64))
    narrow = alphabets[:, 0] >= 0
    kernels.sort_words(groups[large[narrow]], words, ids[alphabets[narrow]], items)
    return np.delete(groups, large[narrow])


def _sort_as_rows(groups: Array, ids: Array, items: Array) -> None:
    copy = np.empty((groups["rows"] * groups["length"]).max(initial=0), np.int32)
    work = np.empty((2, groups["rows"].max(initial=0) + 1), np.int64)
    kernels.sort_rows(groups, ids, len(ids).bit_length(), items, copy, work)


def _shape(trails: Sequence[Trail], lengths: range) -> tuple[kernels.Shape, Array, Array]:
    """Number the groups in the standard order, and give each one's size and count.

    A size has groups only up to the highest count of a path that long, so a few very long itemsets add few groups.
    """
    depth, most = (max(int(trail.records[:, column].max(initial=0)) for trail in trails) for column in (0, 2))
    highest, occurs = np.zeros(depth + 2, np.int32), np.zeros(most + 1, np.bool_)
    for trail in trails:
        np.maximum.at(highest[1:], trail.records[:, 0], trail.records[:, 2])
        occurs[trail.records[:, 2]] = True
    rising, rank = np.flatnonzero(occurs[1:]) + 1, np.zeros(len(occurs), np.int32)
    rank[rising] = -np.arange(len(rising))
    groups = np.searchsorted(rising, np.maximum.accumulate(highest[::-1])[::-1], side="right")
    first_group = np.cumsum(groups) - 1  # the group of the lowest count, from which the ranks count back
    sizes = np.repeat(np.arange(len(groups)), groups)
    shape = kernels.Shape(lengths.start, min(lengths.stop - 1, depth + 1), first_group, rank)
    return shape, sizes, rising[first_group[sizes] - np.arange(len(sizes))]
