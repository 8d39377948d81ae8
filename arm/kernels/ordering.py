"""The compiled side of `arm.ordering`: from a search's paths to a table in the standard order.

A depth-first search reports its itemsets as a *trail*: records of (depth, item, count), each of which puts an item at
that depth of the current path and cuts off the rest. A record with a count reports the path. An item written as
`~item` is optional, and the report stands for the path with every choice of its optional items.

Itemsets of one size and count form a *group*. A first pass sizes the groups, which fixes their places in the table;
a second writes each itemset into its group; and a third sorts each group by itself, while it is in the cache.
With at most 64 items, which is where results are largest, an itemset travels as one word until the last moment.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numba
import numpy as np

from arm.kernels.instructions import lowest_bit, popcount
from arm.kernels.jit import Array, kernel, routine, step
from arm.kernels.sorting import SCRATCH, sort, sort_each
from arm.kernels.threads import WORTH_A_THREAD, even_spans, in_threads
from arm.ragged import offsets_of
from arm.tables import ItemsetTable, Rows

_SIGN = -1 << 63


class Trail(NamedTuple):
    records: Array
    itemsets: int  # how many it reports
    longest: int  # no path is longer


class _Shape(NamedTuple):
    """Which sizes are wanted, and how groups are numbered: `first_group[size] + rank[count]`."""

    shortest: int
    longest: int
    first_group: Array
    rank: Array


@kernel
def _survey(records: Array, longest: int, optionals: Array, sizes: Array, counts: Array) -> None:
    """Mark the counts that occur, and for each size the highest count that it has."""
    for at in range(len(records)):
        depth, item, count = records[at, 0], records[at, 1], records[at, 2]
        optionals[depth + 1] = optionals[depth] + (item < 0)
        if count:
            counts[count] = True
            for size in range(depth + 1 - optionals[depth + 1], min(depth + 1, longest) + 1):
                sizes[size] = max(sizes[size], count)


@kernel
def _measure(records: Array, shape: _Shape, optionals: Array, groups: Array) -> None:
    """Add up how many itemsets fall in each group."""
    shortest, longest, first_group, rank = shape
    for at in range(len(records)):
        depth, item, count = records[at, 0], records[at, 1], records[at, 2]
        optional = optionals[depth + 1] = optionals[depth] + (item < 0)
        if count:
            fixed = depth + 1 - optional
            for size in range(max(fixed, shortest), min(depth + 1, longest) + 1):
                groups[first_group[size] + rank[count]] += _choose(optional, size - fixed)


@step
def _choose(n: int, k: int) -> int:
    ways = 1
    for taken in range(min(k, n - k)):
        ways = ways * (n - taken) // (taken + 1)
    return ways


# Up to 64 items: an itemset is a word


@step
def _deposit(choice: int, optional: int) -> int:
    """Return those set bits of `optional` that the bits of `choice` pick, counting from the lowest."""
    picked = 0
    while choice:
        picked |= optional & -optional if choice & 1 else 0
        optional &= optional - 1
        choice = numba.int64(numba.uint64(choice) >> numba.uint64(1))
    return picked


@kernel
def _place_words(records: Array, shape: _Shape, cursors: Array, words: Array, paths: Array) -> None:
    """Write each itemset as a word in which item 0 is the top bit, inverted so that the earlier itemset is smaller."""
    shortest, longest, first_group, rank = shape
    for at in range(len(records)):
        depth, item, count = records[at, 0], records[at, 1], records[at, 2]
        fixed = paths[depth + 1, 0] = paths[depth, 0] | (1 << 63 - item if item >= 0 else 0)
        optional = paths[depth + 1, 1] = paths[depth, 1] | (1 << 63 - ~item if item < 0 else 0)
        if not count:
            continue
        least = popcount(fixed)
        if shortest <= max(least, 1) and depth < longest:  # every subset is wanted, so just count through them
            chosen = optional
            while fixed | chosen:
                group = numba.uintp(first_group[least + popcount(chosen)] + rank[count])
                words[numba.uintp(cursors[group])] = ~(fixed | chosen) ^ _SIGN
                cursors[group] += 1
                if not chosen:
                    break
                chosen = (chosen - 1) & optional
            continue
        for size in range(max(least, shortest), min(depth + 1, longest) + 1):
            group = first_group[size] + rank[count]
            choice = (1 << size - least) - 1 if size - least < 64 else -1
            for _ in range(_choose(depth + 1 - least, size - least)):
                words[cursors[group]] = ~(fixed | _deposit(choice, optional)) ^ _SIGN
                cursors[group] += 1
                carried = choice + (choice & -choice)  # Gosper's step to the next word with as many bits
                choice = carried | (1 << max(popcount(choice) - popcount(carried), 0)) - 1


@routine
def _spell(words: Array, ids: Array, size: int, items: Array, scratch: Array) -> None:
    """Sort one group's words, and write them out as rows."""
    sort(words, scratch)
    for row in range(len(words)):
        word, last = ~(words[row] ^ _SIGN), (row + 1) * size - 1
        for back in range(size):
            items[numba.uintp(last - back)] = ids[numba.uintp(63 - lowest_bit(word))]
            word &= word - 1


@kernel
def _finish_words(groups: Array, words: Array, ids: Array, items: Array, scratch: Array) -> None:
    """Finish some groups, each given as (first row, rows, first item, size, count)."""
    for group in range(len(groups)):
        first, rows, start, size = groups[group, 0], groups[group, 1], groups[group, 2], groups[group, 3]
        _spell(words[first : first + rows], ids, size, items[start:], scratch)


# Any number of items: an itemset is a row


@step
def _write_choices(fixed: Array, optional: Array, chosen: Array, items: Array, end: int) -> int:
    """Write `fixed` with each choice of `len(chosen)` optional items, from `items[end]` on. Return the new end."""
    picks = len(chosen)
    for pick in range(picks):
        chosen[pick] = pick
    while True:
        for item in fixed:
            items[numba.uintp(end)] = item
            end += 1
        for place in chosen:
            items[numba.uintp(end)] = optional[numba.uintp(place)]
            end += 1
        pick = picks - 1
        while pick >= 0 and chosen[pick] == len(optional) - picks + pick:
            pick -= 1
        if pick < 0:
            return end
        chosen[pick] += 1
        for later in range(pick + 1, picks):
            chosen[later] = chosen[later - 1] + 1


@kernel
def _place_rows(records: Array, shape: _Shape, cursors: Array, items: Array, work: Array) -> None:
    """Write each itemset at its group's cursor. Its items are not yet in order."""
    shortest, longest, first_group, rank = shape
    optionals, fixed_items, optional_items, chosen = work[0], work[1], work[2], work[3]
    for at in range(len(records)):
        depth, item, count = records[at, 0], records[at, 1], records[at, 2]
        optional_items[optionals[depth]], fixed_items[depth - optionals[depth]] = ~item, item  # one of the two counts
        optional = optionals[depth + 1] = optionals[depth] + (item < 0)
        if count:
            fixed = depth + 1 - optional
            for size in range(max(fixed, shortest), min(depth + 1, longest) + 1):
                group = first_group[size] + rank[count]
                cursors[group] = _write_choices(
                    fixed_items[:fixed], optional_items[:optional], chosen[: size - fixed], items, cursors[group]
                )


@routine
def _sort_rows(rows: Array, size: int, item_bits: int, keys: Array, sorted_to: Array, scratch: Array) -> None:
    """Leave in `keys` the numbers of the rows in sorted order.

    As many columns as fit are packed above the row's number, and the words are sorted. Rows that tie go through the
    same again with their next columns; `sorted_to[i]` says how many columns the run that starts at `i` is sorted by.
    """
    number_bits = 1
    while 1 << number_bits < len(keys):
        number_bits += 1
    columns, number = (63 - number_bits) // item_bits, (1 << number_bits) - 1
    for at in range(len(keys)):
        keys[at], sorted_to[at] = at, -1
    sorted_to[0] = first = 0
    while first < len(keys):
        last, column = first + 1, sorted_to[first]
        while last < len(keys) and sorted_to[last] < 0:
            last += 1
        if last - first == 1 or column >= size:
            first = last
            continue
        for at in range(first, last):
            key, row = 0, keys[at] & number
            for place in range(row * size + column, row * size + min(column + columns, size)):
                key = key << item_bits | rows[numba.uintp(place)]
            keys[at] = key << number_bits | row
        sort(keys[first:last], scratch)
        for at in range(first, last):
            starts_run = at == first or keys[at] >> number_bits != keys[at - 1] >> number_bits
            sorted_to[at] = column + columns if starts_run else -1
    for at in range(len(keys)):
        keys[at] &= number


@routine
def _finish_as_words(rows: Array, size: int, ids: Array, bits: Array, present: Array, work: Array) -> bool:
    """Finish a group by way of words after all, if it has at most 64 items of its own. `bits` comes and goes as 0."""
    distinct = 0
    for item in rows:
        if not bits[numba.uintp(item)]:
            bits[item], present[distinct] = 1, item
            distinct += 1
            if distinct > 64:
                break
    own, own_ids, words = present[:distinct], present[65:], work[0][: len(rows) // size]
    if distinct <= 64:
        sort(own, own_ids)
        for place in range(distinct):
            bits[own[place]], own_ids[place] = 1 << 63 - place, ids[own[place]]
        for row in range(len(words)):
            word = 0
            for at in range(row * size, (row + 1) * size):
                word |= bits[numba.uintp(rows[numba.uintp(at)])]
            words[row] = ~word ^ _SIGN
        _spell(words, own_ids, size, rows, work[2])
    for item in own:
        bits[item] = 0
    return distinct <= 64


@kernel
def _finish_rows(groups: Array, ids: Array, item_bits: int, items: Array, copy: Array, work: Array) -> None:
    """Sort each row, then each group's rows, and replace their items by ids."""
    for group in range(len(groups)):
        rows, start, size = groups[group, 1], groups[group, 2], groups[group, 3]
        if rows > 64 and _finish_as_words(items[start : start + rows * size], size, ids, work[3], copy, work):
            continue
        for row in range(rows + 1):
            work[0, row] = start + row * size
        sort_each(items, work[0][: rows + 1], numba.int64(0), copy)
        for at in range(rows * size):
            copy[at] = items[numba.uintp(start + at)]
        _sort_rows(copy, size, item_bits, work[0][:rows], work[1], work[2])
        for row in range(rows):
            source = work[0, row] * size
            for at in range(size):
                items[numba.uintp(start + row * size + at)] = ids[numba.uintp(copy[numba.uintp(source + at)])]


@kernel
def _label_rows(groups: Array, offsets: Array, counts: Array) -> None:
    for group in range(len(groups)):
        first, start, size, count = groups[group, 0], groups[group, 2], groups[group, 3], groups[group, 4]
        for row in range(groups[group, 1]):
            offsets[numba.uintp(first + row)] = start + row * size
            counts[numba.uintp(first + row)] = count


# The driver


def table_of_trails(trails: Sequence[Trail], ids: Array, lengths: range, workers: int) -> ItemsetTable:
    """Put in order the itemsets of these `lengths` that the trails report. Their item `i` becomes `ids[i]`."""
    total, depth = sum(trail.itemsets for trail in trails), max((trail.longest for trail in trails), default=0)
    if not total:
        return ItemsetTable(Rows.of([]), np.empty(0, np.int64))
    teams = _teams(trails, max(1, min(workers, 8 * total // WORTH_A_THREAD)))

    def for_each_trail(task: Callable[[int, Array], None]) -> None:
        def work(team: int) -> None:
            for trail in teams[team]:
                task(team, trail.records)

        in_threads(work, range(len(teams)), workers)

    shape, group_sizes, group_counts = _shape(trails, lengths.start, min(lengths.stop - 1, depth), depth)
    shares = np.zeros((len(teams), len(group_sizes)), np.int64)
    for_each_trail(lambda team, records: _measure(records, shape, np.zeros(depth + 1, np.int64), shares[team]))
    rows = shares.sum(axis=0)
    firsts, starts = offsets_of(rows), offsets_of(rows * group_sizes)
    groups = np.stack([firsts[:-1], rows, starts[:-1], group_sizes, group_counts], axis=1)[rows > 0]
    offsets, items, counts = np.empty(total + 1, np.int64), np.empty(starts[-1], np.int32), np.empty(total, np.int64)
    offsets[-1] = len(items)
    cursors = np.cumsum(shares, axis=0) - shares  # each team fills its own stretch of every group

    if len(ids) <= 64:
        cursors += firsts[:-1]  # the words wait where the counts will be
        for_each_trail(lambda team, records: _place_words(records, shape, cursors[team], counts, _zeros(65, 2)))

        def finish(some: Array) -> None:
            _finish_words(some, counts, ids, items, np.empty(SCRATCH, np.int64))
    else:
        cursors = starts[:-1] + cursors * group_sizes

        def place(team: int, records: Array) -> None:
            _place_rows(records, shape, cursors[team], items, np.zeros((4, depth + 1), np.int32))

        def finish(some: Array) -> None:
            copy = np.empty((some[:, 1] * some[:, 3]).max() + SCRATCH, np.int32)
            work = _zeros(4, max(some[:, 1].max() + SCRATCH, len(ids)))
            _finish_rows(some, ids, len(ids).bit_length(), items, copy, work)

        for_each_trail(place)

    def complete(span: tuple[int, int]) -> None:
        finish(groups[span[0] : span[1]])
        _label_rows(groups[span[0] : span[1]], offsets, counts)

    in_threads(complete, even_spans(offsets_of(groups[:, 1]), 8 * workers, WORTH_A_THREAD // 8), workers)
    return ItemsetTable(Rows(offsets, items), counts)


def _zeros(rows: int, columns: int) -> Array:
    return np.zeros((rows, columns), np.int64)


def _teams(trails: Sequence[Trail], most: int) -> list[list[Trail]]:
    """Share out the trails so that each team has about as many itemsets to write."""
    teams: list[list[Trail]] = [[] for _ in range(most)]
    loads = [0] * most
    for trail in sorted(trails, key=lambda trail: -trail.itemsets):
        lightest = loads.index(min(loads))
        teams[lightest].append(trail)
        loads[lightest] += trail.itemsets
    return [team for team in teams if team]


def _shape(trails: Sequence[Trail], shortest: int, longest: int, depth: int) -> tuple[_Shape, Array, Array]:
    """Number the groups in the standard order, and give each one's size and count.

    A size has groups only up to its own highest count, so a few very long itemsets add only a few groups.
    """
    highest = np.zeros(longest + 1, np.int64)
    occurs = np.zeros(max(int(trail.records[:, 2].max(initial=0)) for trail in trails) + 1, np.bool_)
    for trail in trails:
        _survey(trail.records, longest, np.zeros(depth + 1, np.int64), highest, occurs)
    rising = np.flatnonzero(occurs)
    rank = np.zeros(len(occurs), np.int32)
    rank[rising] = -np.arange(len(rising))
    groups = np.searchsorted(rising, highest, side="right")
    first_group = np.cumsum(groups) - 1  # the group of the lowest count, from which the ranks count back
    sizes = np.repeat(np.arange(longest + 1), groups)
    return _Shape(shortest, longest, first_group, rank), sizes, rising[first_group[sizes] - np.arange(len(sizes))]


def ordered(rows: Rows, counts: Array, workers: int) -> ItemsetTable:
    """Put any distinct, non-empty itemsets in order, by writing each as a path of its own."""
    offsets, items = rows.arrays()
    distinct, ranks = np.unique(counts, return_inverse=True)  # a count may be 0, or too large for a record

    def trail(span: tuple[int, int]) -> Trail:
        first, last = span
        bounds = offsets[first : last + 1] - offsets[first]
        lengths, records = np.diff(bounds), np.zeros((bounds[-1], 3), np.int32)
        records[:, 0] = np.arange(bounds[-1]) - np.repeat(bounds[:-1], lengths)
        records[:, 1] = items[offsets[first] : offsets[last]]
        records[bounds[1:] - 1, 2] = ranks[first:last] + 1
        return Trail(records, last - first, int(lengths.max()))

    trails = in_threads(trail, even_spans(offsets, 16 * workers), workers)
    ids = np.arange(items.max(initial=-1) + 1, dtype=np.int32)
    table = table_of_trails(trails, ids, range(1, len(ids) + 1), workers)
    return ItemsetTable(table.rows, distinct[table.arrays()[2] - 1].astype(np.int64, copy=False))
