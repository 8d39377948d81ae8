"""From Python lists of strings or integers to codes, with no Python step for each item.

On sparse data this is half of the job, so the kernels read the objects where they are, through functions of
CPython's stable ABI. They alone of all kernels keep the GIL, which those functions need.
"""

from functools import partial
from typing import Any, NamedTuple

import numba
import numpy as np

from arm.kernels.instructions import foreign, load_word, prefetch
from arm.runtime.jit import Array, kernel, step
from arm.runtime.threads import even_spans

_list_size, _list_item = foreign("PyList_Size", 1), foreign("PyList_GetItem", 2)
_tuple_size, _tuple_item = foreign("PyTuple_Size", 1), foreign("PyTuple_GetItem", 2)
_utf8, _integer = foreign("PyUnicode_AsUTF8AndSize", 2), foreign("PyLong_AsLongLong", 1)
_append, _error, _clear_error = foreign("PyList_Append", 2), foreign("PyErr_Occurred", 0), foreign("PyErr_Clear", 0)
_with_gil = partial(kernel, nogil=False, allocates=False)

_BLOCK = 1 << 14  # items in one call
_MIX = -0x61C8864680B583EB  # 2^64 divided by the golden ratio, as a signed word
_INTEGER = -1  # the size that marks an integer's entry
KEY, SIZE, TEXT = range(3)


class _Python(NamedTuple):
    """The addresses of some objects, and where an object keeps the address of its type."""

    baskets: int
    labels: int  # the list that gets each new label, and so keeps its text alive
    list_type: int
    tuple_type: int
    str_type: int
    int_type: int
    type_offset: int


class _Dictionary(NamedTuple):
    slots: Array  # a code, or -1
    entries: Array  # for each code, a KEY (the value itself up to eight bytes), its SIZE, and the address of its TEXT


@step
def _basket(python: _Python, row: int, last: int) -> int:
    """Return a basket, and ask for a later one: lists lie scattered, and waiting for each would double the time."""
    later = _list_item(python.baskets, min(row + 16, last))
    prefetch(later)
    prefetch(later + 24)
    return int(_list_item(python.baskets, row))


@_with_gil
def _measure(python: _Python, offsets: Array) -> bool:
    """Fill in the offsets, unless a basket is neither a list nor a tuple."""
    for row in range(len(offsets) - 1):
        basket = _basket(python, row, len(offsets) - 2)
        kind = load_word(basket + python.type_offset) if basket else 0
        if kind != python.list_type and kind != python.tuple_type:
            _clear_error()
            return False
        offsets[row + 1] = offsets[row] + (_list_size(basket) if kind == python.list_type else _tuple_size(basket))
    return True


@step
def _word(text: int, size: int, at: int) -> int:
    """Read up to eight bytes. The word may end past the text, though never past the page that the text ends in."""
    return int(load_word(text + at) & ((1 << 8 * (size - at)) - 1 if size - at < 8 else -1))


@step
def _slot(key: int, slots: Array) -> int:
    return ((key ^ key >> 32) * _MIX >> 32) & (len(slots) - 1)


@step
def _code(table: _Dictionary, known: int, key: int, size: int, text: int) -> int:
    """Return the code of a value, which is `known` if the value is new."""
    slots, entries = table
    slot = _slot(key, slots)
    while slots[numba.uintp(slot)] >= 0:
        code = numba.uintp(slots[numba.uintp(slot)])
        if entries[code, KEY] == key and entries[code, SIZE] == size:
            differs = 0
            for at in range(8, size, 8):  # given the same key and the same later words, the first is the same too
                differs |= _word(text, size, at) ^ _word(entries[code, TEXT], size, at)
            if not differs:
                return int(numba.int64(code))
        slot = (slot + 1) & (len(slots) - 1)
    slots[slot], entries[known, KEY], entries[known, SIZE], entries[known, TEXT] = known, key, size, text
    return known


@_with_gil
def _encode(
    python: _Python, first: int, offsets: Array, codes: Array, table: _Dictionary, known: int, objects: Array
) -> int:
    """Encode the baskets from `first` on. Return the number of codes now known, or -1 on meeting any other item."""
    end, size = 0, objects[-1:]
    for row in range(len(offsets) - 1):  # gathering the addresses first lets the second loop look ahead
        basket = _basket(python, first + row, first + len(offsets) - 2)
        is_list = basket and load_word(basket + python.type_offset) == python.list_type
        for at in range(offsets[row + 1] - offsets[row] if basket else 0):
            objects[numba.uintp(end)] = _list_item(basket, at) if is_list else _tuple_item(basket, at)
            end += 1
    for at in range(0 if _error() else end):  # an error here means that another thread changed the lists
        prefetch(objects[at + 16] + 32)
        item, text = objects[at], 0
        kind = load_word(item + python.type_offset)
        if kind == python.int_type:
            key, size[0] = _integer(item), _INTEGER
        else:
            text = _utf8(item, size.ctypes.data) if kind == python.str_type else 0
            if not text or (text & 7 and (text + size[0]) & 4095 > 4088):  # the last word would leave the page
                known = -1
                break
            key = _word(text, size[0], 0)
            for shift in range(8, size[0], 8):
                key = (key ^ key >> 32 & 0xFFFFFFFF) * _MIX ^ _word(text, size[0], shift)
        code = codes[at] = _code(table, known, key, size[0], text)
        if code == known:
            _append(python.labels, item)
            known += 1
    if _error():  # text with a lone surrogate, or an integer past 64 bits
        _clear_error()
        return -1
    return known


@_with_gil
def _rehash(table: _Dictionary, known: int) -> None:
    for code in range(known):
        slot = _slot(table.entries[code, KEY], table.slots)
        while table.slots[slot] >= 0:
            slot = (slot + 1) & (len(table.slots) - 1)
        table.slots[slot] = code


def _with_room(table: _Dictionary, known: int, more: int) -> _Dictionary:
    if known + more <= len(table.entries):
        return table
    size = 1 << (known + more).bit_length()
    larger = _Dictionary(np.full(2 * size, -1, np.int32), np.empty((size, 3), np.int64))
    larger.entries[:known] = table.entries[:known]
    _rehash(larger, known)
    return larger


def codes_of_plain_lists(baskets: list[Any]) -> tuple[Array, Array, list[Any]] | None:
    """Return offsets, codes and labels, or None unless these are lists or tuples of nothing but `str` and `int`."""
    labels: list[Any] = []
    python = _Python(id(baskets), id(labels), id(list), id(tuple), id(str), id(int), object.__basicsize__ - 8)
    offsets = np.zeros(len(baskets) + 1, np.int64)
    if not _measure(python, offsets):
        return None
    codes, table = np.empty(offsets[-1], np.int32), _Dictionary(np.full(1, -1, np.int32), np.empty((0, 3), np.int64))
    for first, last in even_spans(offsets, len(baskets), _BLOCK):
        amount = int(offsets[last] - offsets[first])
        table, objects = _with_room(table, len(labels), amount), np.empty(amount + 16, np.int64)
        if _encode(python, first, offsets[first : last + 1], codes[offsets[first] :], table, len(labels), objects) < 0:
            return None
    return offsets, codes, labels
