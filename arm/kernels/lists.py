"""From Python lists of strings or integers to codes, with no Python step for each item."""

import struct
from collections import deque
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numba
import numpy as np

from arm.kernels.instructions import lowest_bit, word_at
from arm.kernels.jit import Array, kernel, step
from arm.kernels.threads import even_spans, offsets_of

_BLOCK = 1 << 14  # items at a time, so that what is made on the way stays in the cache
_MIX = -0x61C8864680B583EB  # 2^64 divided by the golden ratio, as a signed word


class _Dictionary(NamedTuple):
    """A hash table of byte strings, each known by its code."""

    slots: Array  # a code, or -1
    keys: Array  # for each code: up to seven bytes as they are, or else a hash with the top bit set
    starts: Array  # where each code's bytes start in `text`
    text: Array  # the strings, each ended by a zero byte


@step
def _key(text: Array, start: int) -> tuple[int, int]:
    """Return the key of the string at `start`, and its end, reading eight bytes at a time."""
    key, at = 0, start
    while True:
        word = word_at(text, at)
        zeros = (word - 0x0101010101010101) & ~word & ~0x7F7F7F7F7F7F7F7F  # its lowest bit marks the first zero byte
        if zeros:
            length = lowest_bit(zeros) >> 3
            word &= (1 << 8 * length) - 1
            return (word if at == start else (key ^ word) | -1 << 63), at + length
        key = (key ^ word) * _MIX
        key ^= key >> 29
        at += 8


@step
def _slot(key: int, slots: Array) -> int:
    return ((key ^ key >> 32) * _MIX >> 32) & (len(slots) - 1)


@step
def _same(text: Array, start: int, end: int, known: Array, at: int) -> bool:
    """Compare a string of eight bytes or more, its zero byte included, with the one at `known[at]`."""
    for shift in range(0, end - start - 7, 8):
        if word_at(text, start + shift) != word_at(known, at + shift):
            return False
    return bool(word_at(text, end - 7) == word_at(known, at + end - start - 7))


@kernel
def _encode(text: Array, lengths: Array, codes: Array, table: _Dictionary, known: int) -> tuple[int, int]:
    """Look up the zero-ended strings of some baskets. Return the number of codes now known, and of bytes read."""
    slots, keys, starts, strings = table
    start = done = 0
    for length in lengths:
        start += length == 0  # joining leaves a separator for an empty basket too
        for _ in range(length):
            key, end = _key(text, start)
            slot = _slot(key, slots)
            code = slots[numba.uintp(slot)]
            while code >= 0 and (keys[code] != key or (key < 0 and not _same(text, start, end, strings, starts[code]))):
                slot = (slot + 1) & (len(slots) - 1)
                code = slots[slot]
            if code < 0:
                code = slots[slot] = known
                keys[code] = key
                for at in range(end + 1 - start):
                    strings[starts[code] + at] = text[start + at]
                starts[code + 1] = starts[code] + end + 1 - start
                known += 1
            codes[done] = code
            done += 1
            start = end + 1
    return known, start


@kernel
def _rehash(keys: Array, slots: Array) -> None:
    for code in range(len(keys)):
        slot = _slot(keys[code], slots)
        while slots[slot] >= 0:
            slot = (slot + 1) & (len(slots) - 1)
        slots[slot] = code


def _with_room(table: _Dictionary, known: int, strings: int, octets: int) -> _Dictionary:
    """Return the table, or a larger copy, with room for this many more strings and bytes."""
    if known + strings > len(table.keys):
        size = 1 << (known + strings).bit_length()
        slots = np.full(2 * size, -1, np.int32)
        _rehash(table.keys[:known], slots)
        table = _Dictionary(slots, _grown(table.keys, size), _grown(table.starts, size + 1), table.text)
    if table.starts[known] + octets > len(table.text):
        table = table._replace(text=_grown(table.text, 2 * (len(table.text) + octets)))
    return table


def _grown(array: Array, size: int) -> Array:
    grown = np.empty(size, array.dtype)
    grown[: len(array)] = array
    return grown


def _codes_of_text(baskets: Sequence[Collection[Any]], offsets: Array) -> tuple[Array, list[str]] | None:
    """Dictionary-encode lists of strings. Return None if an item is no string, or holds a zero character.

    `str.join` is Python's quickest way from many objects to one buffer, which a kernel can then read.
    """
    codes, lengths, known = np.empty(offsets[-1], np.int32), np.diff(offsets), 0
    table = _Dictionary(np.full(1, -1, np.int32), np.empty(0, np.int64), np.zeros(1, np.int64), np.empty(0, np.uint8))
    for first, last in even_spans(offsets, len(baskets), _BLOCK):
        try:
            joined = "\0".join([*map("\0".join, baskets[first:last]), "\0" * 7])  # padded for eight-byte reads
        except TypeError:
            return None
        text = np.frombuffer(joined.encode("utf-8", "surrogatepass"), np.uint8)
        table = _with_room(table, known, int(offsets[last] - offsets[first]), len(text))
        known, read = _encode(text, lengths[first:last], codes[offsets[first] :], table, known)
        if read != len(text) - 7:
            return None
    return codes, table.text[: table.starts[known]].tobytes().decode("utf-8", "surrogatepass").split("\0")[:-1]


def _packed(numbers: list[int], typecode: str) -> Array:
    return np.frombuffer(struct.Struct(f"{len(numbers)}{typecode}").pack(*numbers), typecode)  # thrice np.array's speed


def _codes_of_integers(baskets: Sequence[Collection[Any]], offsets: Array) -> tuple[Array, list[int]] | None:
    """Dictionary-encode lists of integers. Return None if an item is no integer of 64 bits."""
    values = np.empty(offsets[-1], np.int64)
    for first, last in even_spans(offsets, len(baskets), _BLOCK):
        flat: list[Any] = []
        deque(map(flat.extend, baskets[first:last]), maxlen=0)
        try:
            values[offsets[first] : offsets[last]] = _packed(flat, "q")
        except (struct.error, TypeError):
            return None
    lowest, highest = int(values.min()), int(values.max())
    if highest - lowest > 2 * len(values) + _BLOCK:
        labels, codes = np.unique(values, return_inverse=True)
        return codes.astype(np.int32), labels.tolist()
    values -= lowest
    used = np.zeros(highest - lowest + 1, np.bool_)
    used[values] = True
    return (np.cumsum(used, dtype=np.int32) - 1)[values], (np.flatnonzero(used) + lowest).tolist()


def codes_of_plain_values(baskets: Sequence[Collection[Any]], lengths: list[int]) -> tuple[Array, Array, Any] | None:
    """Return offsets, codes and labels where the items are all strings or all integers, and otherwise None."""
    first = next((type(item) for basket in baskets for item in basket), None)
    if first is None:
        return None
    offsets = offsets_of(_packed(lengths, "q"))
    encoded = _codes_of_integers(baskets, offsets) if first is int else _codes_of_text(baskets, offsets)
    return encoded and (offsets, *encoded)
