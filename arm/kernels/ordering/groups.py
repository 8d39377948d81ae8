"""The kernels of `arm.kernels.ordering.paths`. They size the groups, write itemsets into them, and sort each one."""

from typing import NamedTuple

import numpy as np
from numba import int64, uintp

from arm.kernels.instructions import lowest_bit, popcount
from arm.kernels.sorting import sort, sort_each
from arm.runtime.jit import Array, lean_kernel, routine, step

GROUP = np.dtype([(name, np.int64) for name in ("first", "rows", "start", "length", "count")])
"""A group's first row and its number of rows, where its items start, and the length and count of its itemsets."""

_INVERSE = 2**63 - 1  # in a word, item 0 is the top bit. XOR with this makes the earlier itemset the smaller number.


class Shape(NamedTuple):
    """Which sizes are wanted, and how groups are numbered: `first_group[size] + rank[count]`."""

    shortest: int
    longest: int
    first_group: Array
    rank: Array


@step
def choose(n: int, k: int) -> float:
    """Return the binomial coefficient. It is exact below any usable limit, and cannot overflow past one."""
    ways = 1.0
    for taken in range(min(k, n - k, 64)):
        ways = ways * (n - taken) / (taken + 1)
    return ways


@lean_kernel
def measure(records: Array, shape: Shape, optionals: Array, rows: Array) -> None:
    """Add up how many itemsets fall in each group."""
    for at in range(len(records)):
        depth, item, count = records[at, 0], records[at, 1], records[at, 2]
        optional = optionals[depth + 1] = optionals[depth] + (item < 0)
        fixed = depth + 1 - optional
        for size in range(max(fixed, shape.shortest), min(depth + 1, shape.longest) + 1 if count else 0):
            rows[shape.first_group[size] + shape.rank[count]] += int64(choose(optional, size - fixed))


@lean_kernel
def place_rows(records: Array, shape: Shape, cursors: Array, items: Array, work: Array) -> None:
    """Write each itemset at its group's cursor. Its items are not yet in order."""
    optionals, fixed_items, optional_items, chosen = work[0], work[1], work[2], work[3]
    for at in range(len(records)):
        depth, item, count = records[at, 0], records[at, 1], records[at, 2]
        optional_items[optionals[depth]], fixed_items[depth - optionals[depth]] = ~item, item  # one of the two counts
        optional = optionals[depth + 1] = optionals[depth] + (item < 0)
        fixed = depth + 1 - optional
        for size in range(max(fixed, shape.shortest), min(depth + 1, shape.longest) + 1 if count else 0):
            group, picks = shape.first_group[size] + shape.rank[count], size - fixed
            end, moved, chosen[0] = cursors[group], 0, -1
            while moved >= 0:  # for each choice of `picks` optional items, in the manner of an odometer
                chosen[moved] += 1
                for pick in range(moved + 1, picks):
                    chosen[pick] = chosen[pick - 1] + 1
                for place in range(size):
                    own = fixed_items[uintp(place)] if place < fixed else optional_items[chosen[uintp(place - fixed)]]
                    items[uintp(end + place)] = own
                end, moved = end + size, picks - 1
                while moved >= 0 and chosen[moved] == optional - picks + moved:
                    moved -= 1
            cursors[group] = end


@lean_kernel
def place_words(records: Array, shape: Shape, cursors: Array, words: Array, paths: Array) -> None:
    """Write each itemset as a word, where there are at most 64 items and no length is unwanted."""
    for at in range(len(records)):
        depth, item, count = records[at, 0], records[at, 1], records[at, 2]
        fixed = paths[0, depth + 1] = paths[0, depth] | (1 << 63 - item if item >= 0 else 0)
        chosen = optional = paths[1, depth + 1] = paths[1, depth] | (1 << 63 - ~item if item < 0 else 0)
        while count:
            group = uintp(shape.first_group[popcount(fixed | chosen)] + shape.rank[count])
            words[uintp(cursors[group])] = (fixed | chosen) ^ _INVERSE
            cursors[group] += 1
            if not chosen:
                break
            chosen = (chosen - 1) & optional


@lean_kernel
def gather_rows(offsets: Array, items: Array, order: Array, gathered: Array) -> None:
    end = 0
    for row in order:
        for at in range(offsets[row], offsets[row + 1]):
            gathered[uintp(end)] = items[uintp(at)]
            end += 1


@lean_kernel
def rows_to_words(groups: Array, items: Array, words: Array, alphabets: Array, bits: Array) -> None:
    """Turn each group that has at most 64 items of its own into words. Its alphabet lists those, or starts with -1."""
    for number in range(len(groups)):
        group, alphabet, distinct = groups[number], alphabets[number], int64(0)
        at, stop = group.start, group.start + group.rows * group.length
        while at < stop and distinct <= 64:
            if not bits[uintp(items[uintp(at)])]:
                bits[items[at]], alphabet[distinct] = 1, items[at]
                distinct += 1
            at += 1
        sort(alphabet, int64(0), distinct)
        for place in range(distinct):
            bits[alphabet[place]] = 1 << (63 - place & 63)
        for row in range(group.rows if distinct <= 64 else 0):
            word = 0
            for at in range(group.start + row * group.length, group.start + (row + 1) * group.length):
                word |= bits[uintp(items[uintp(at)])]
            words[group.first + row] = word ^ _INVERSE
        for place in range(distinct):
            bits[alphabet[place]] = 0
        if distinct > 64:
            alphabet[0] = -1


@lean_kernel
def sort_words(groups: Array, words: Array, alphabets: Array, items: Array) -> None:
    """Sort each group's words, and write them out as rows of the ids in its alphabet, or in the one alphabet."""
    for number in range(len(groups)):
        group, alphabet = groups[number], alphabets[min(number, len(alphabets) - 1)]
        sort(words, group.first, group.first + group.rows)
        size, end = group.length, group.start
        for row in range(group.first, group.first + group.rows):
            word, end = words[row] ^ _INVERSE, end + size
            for back in range(size):
                items[uintp(end - 1 - back)] = alphabet[uintp(63 - lowest_bit(word))]
                word &= word - 1


@routine
def _order_rows(cells: Array, rows: int, size: int, cell_bits: int, keys: Array, sorted_to: Array) -> None:
    """Leave in `keys` the numbers of the rows of a matrix in sorted order.

    As many columns as fit are packed above the row's number, and the words are sorted. Rows that tie go through the
    same again with their next columns; `sorted_to[i]` says how many columns the run that starts at `i` is sorted by.
    """
    number_bits = 1
    while 1 << number_bits < rows:
        number_bits += 1
    columns, number = (63 - number_bits) // cell_bits, (1 << number_bits) - 1
    for at in range(rows):
        keys[at], sorted_to[at] = at, -1
    sorted_to[0] = first = int64(0)
    while first < rows:
        last, column = first + 1, sorted_to[first]
        while last < rows and sorted_to[last] < 0:
            last += 1
        if last - first == 1 or column >= size:
            for at in range(first, last):
                keys[at] &= number
            first = last
            continue
        for at in range(first, last):
            key, row = 0, keys[at] & number
            for place in range(row * size + column, row * size + min(column + columns, size)):
                key = key << cell_bits | cells[uintp(place)]
            keys[at] = key << number_bits | row
        sort(keys, first, last)
        for at in range(first, last):
            sorted_to[at] = column + columns if at == first or (keys[at] ^ keys[at - 1]) > number else -1


@lean_kernel
def sort_rows(groups: Array, ids: Array, item_bits: int, items: Array, copy: Array, work: Array) -> None:
    """Sort each row, then each group's rows, and replace their items by ids."""
    keys = work[0]
    for number in range(len(groups)):
        rows, start, size = groups[number].rows, groups[number].start, groups[number].length
        for at in range(rows * size):
            copy[at] = items[uintp(start + at)]
        for row in range(rows + 1):
            keys[row] = row * size
        sort_each(copy, keys, rows, int64(0))
        _order_rows(copy, rows, size, item_bits, keys, work[1])
        for row in range(rows):
            for at in range(size):
                items[uintp(start + row * size + at)] = ids[uintp(copy[uintp(keys[row] * size + at)])]


@lean_kernel
def label_rows(groups: Array, offsets: Array, counts: Array) -> None:
    for number in range(len(groups)):
        first, start, size, count = (
            groups[number].first,
            groups[number].start,
            groups[number].length,
            groups[number].count,
        )
        for row in range(groups[number].rows):
            offsets[uintp(first + row)], counts[uintp(first + row)] = start + row * size, count
