"""Finding an itemset's row in a table, from inside a kernel."""

from typing import NamedTuple

import numba
import numpy as np

from arm.kernels.instructions import prefetch
from arm.runtime.jit import Array, lean_kernel, step
from arm.runtime.threads import cores, even_spans, in_threads
from arm.tables import ItemsetTable, Rows
from arm.tables.ragged import taken

_ROW = (1 << 32) - 1
_BOUNDED = 1 << 18  # items in one call, so that Ctrl-C is answered between calls


class Index(NamedTuple):
    """A hash table over rows. A hash is the XOR of its items' hashes, so a subset's is one XOR away."""

    slots: Array  # 0 where free; else the top half of a row's hash, above its number plus one
    offsets: Array
    items: Array


@step
def item_hash(item: int) -> int:
    mixed = (item + 1) * -0x61C8864680B583EB
    mixed = (mixed ^ mixed >> 31) * -0x40A7B892E31B1A47
    return mixed ^ mixed >> 29


@step
def row_hash(row: Array) -> int:
    hashed = 0
    for item in row:
        hashed ^= item_hash(item)
    return hashed


@step
def find(index: Index, row: Array, hashed: int) -> int:
    """Return the number of an equal row, or else a negative number: the complement of a free slot for it."""
    slots, offsets, items = index
    slot = hashed & (len(slots) - 1)
    while slots[numba.uintp(slot)]:
        entry = slots[numba.uintp(slot)]
        if (entry ^ hashed) >> 32 == 0:
            number = (entry & _ROW) - 1
            start = offsets[numba.uintp(number)]
            if offsets[numba.uintp(number + 1)] - start == len(row):
                differs = 0
                for at in range(len(row)):
                    differs |= row[at] ^ items[numba.uintp(start + at)]
                if not differs:
                    return int(number)
        slot = (slot + 1) & (len(slots) - 1)
    return ~slot


@lean_kernel
def _look_up(index: Index, offsets: Array, items: Array, first: int, last: int, numbers: Array, add: bool) -> None:
    for number in range(first, last):
        numbers[number] = row_hash(items[offsets[number] : offsets[number + 1]])
    for number in range(first, last):
        later = numbers[min(number + 16, last - 1)] & (len(index.slots) - 1)
        prefetch(numba.int64(index.slots.ctypes.data) + 8 * later)  # a large index is not in the cache
        hashed = numbers[number]
        place = find(index, items[offsets[number] : offsets[number + 1]], hashed)
        numbers[number] = place if place >= 0 else -1
        if add and place < 0:
            index.slots[~place] = hashed & ~_ROW | number + 1


def find_each(index: Index, rows: Rows, add: bool = False) -> Array:
    """Return the number in the index of each of these rows, or -1. To `add` is for the index's own rows."""
    (offsets, items), numbers = rows.arrays(), np.empty(len(rows), np.int64)
    for first, last in even_spans(offsets, len(rows), _BOUNDED):
        _look_up(index, offsets, items, first, last, numbers, add)
    return numbers


def indexed(rows: Rows) -> tuple[Index, Array]:
    """Index rows, and mark those that repeat no earlier one."""
    index = Index(np.zeros(1 << (3 * len(rows) // 2).bit_length(), np.int64), *rows.arrays())
    return index, find_each(index, rows, add=True) < 0


@lean_kernel
def _absorb(index: Index, counts: Array, first: int, last: int, closed: bool, subset: Array, kept: Array) -> None:
    for number in range(first, last):
        row = index.items[index.offsets[number] : index.offsets[number + 1]]
        hashed = row_hash(row)
        for gap in range(len(row)):
            for at in range(len(row) - 1):
                subset[at] = row[at + (at >= gap)]
            place = find(index, subset[: len(row) - 1], hashed ^ item_hash(row[gap]))
            if place >= 0 and (not closed or counts[place] == counts[number]):
                kept[place] = False


def without_absorbed(table: ItemsetTable, closed: bool) -> ItemsetTable:
    """Keep the closed, or else the maximal, of all frequent itemsets."""
    (index, kept), counts = indexed(table.rows), table.arrays()[2]
    spans = even_spans(index.offsets, len(table), _BOUNDED)
    longest = len(table.rows[-1]) if table else 0
    in_threads(lambda span: _absorb(index, counts, *span, closed, np.empty(longest, np.int32), kept), spans, cores())
    return ItemsetTable(taken(table.rows, kept), counts[kept])
