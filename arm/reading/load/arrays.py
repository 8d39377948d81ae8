"""The kit for the pieces of large inputs, on NumPy. `plain` says what each public function does.

Keys and lists are Arrow's arrays, and marks are NumPy's.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from arm.data.baskets import Baskets, Label
from arm.data.buffers import strings, to_arrow, to_numpy
from arm.data.encoding import numbered
from arm.reading.load.columnar import keys, lists_of, taken, without
from arm.reading.load.tables import AMOUNTS, KEY, length, marks
from arm.reading.sheet import ITEMS, Table
from arm.runtime.errors import ReadError
from arm.runtime.messages import Option
from arm.runtime.threads import cores, in_threads
from arm.tables import Rows
from arm.tables.ragged import offsets_of

__all__ = ["taken", "without"]

_MIXER = 0x9E3779B97F4A7C15
_STEP = 1 << 17
"""The numbers that are worked on at a time. They stay in the cache, and NumPy's copies of them stay small."""


@contextmanager
def system_memory() -> Iterator[None]:
    """Have Arrow use the system's allocator for a while. Its own parses text faster, but keeps much that is unused."""
    before = pa.default_memory_pool()
    pa.set_memory_pool(pa.system_memory_pool())
    try:
        yield
    finally:
        pa.set_memory_pool(before)


def _steps(total: int) -> list[slice]:
    return [slice(start, min(start + _STEP, total)) for start in range(0, total, _STEP)]


def _flat(lists: Any) -> tuple[Any, Any]:
    return to_numpy(lists.offsets), to_numpy(lists.values)


def joined(pieces: list[Table]) -> Table:
    """It takes the pieces of both kits."""
    rows, whole = list(map(length, pieces)), {}
    for name in dict.fromkeys(chain.from_iterable(pieces)):
        parts = [
            _array(name, piece.pop(name)) if name in piece else same(0, each)
            for piece, each in zip(pieces, rows, strict=True)
        ]
        join = _joined_keys if name == KEY else _joined_lists if name in (ITEMS, AMOUNTS) else np.concatenate
        whole[name] = parts[0] if len(parts) == 1 else join(parts)
    if sum(rows) > 8 * _STEP:
        del parts
        pa.default_memory_pool().release_unused()
    pieces.clear()
    return whole


def _array(name: Any, column: Any) -> Any:
    if not isinstance(column, list):
        return column
    if name in (ITEMS, AMOUNTS):
        values = np.fromiter(chain.from_iterable(column), np.int32 if name == ITEMS else np.float64)
        return lists_of(offsets_of(np.fromiter(map(len, column), np.int32)), values)
    return keys([strings(column)]) if name == KEY else np.array(column, np.int32)


def _joined_lists(parts: list[Any]) -> Any:
    offsets, values = zip(*map(_flat, parts), strict=True)
    starts = offsets_of(list(map(len, values)))
    if starts[-1] >= 1 << 31:
        raise ReadError("The input has over two billion items, too many to hold at once. Give ", Option("memory"), ".")
    rows = offsets_of(list(map(len, parts)))
    ends, cells = np.zeros(rows[-1] + 1, np.int32), np.empty(starts[-1], values[0].dtype)

    def copy(part: int) -> None:
        ends[rows[part] + 1 : rows[part + 1] + 1] = offsets[part][1:] + int(starts[part])
        cells[starts[part] : starts[part + 1]] = values[part]

    in_threads(copy, range(len(parts)), cores() if starts[-1] > 8 * _STEP else 1)
    return lists_of(ends, cells)


def _joined_keys(parts: list[Any]) -> Any:
    kinds = {part.type for part in parts if len(part)}
    text = pa.string() if sum(part.nbytes for part in parts) < 1 << 30 else pa.large_string()  # which passes 2 GB
    kind = text if not all(map(pa.types.is_integer, kinds)) else kinds.pop() if len(kinds) == 1 else pa.int64()
    return pa.concat_arrays([part.cast(kind) for part in parts])


def same(number: int, rows: int) -> Any:
    return np.full(rows, number, np.int32)


def size(piece: Table) -> int:
    return len(piece[ITEMS].values) if ITEMS in piece else 0


def weight(piece: Table) -> int:
    return 4 * sum(column.nbytes for column in piece.values()) + 16 * length(piece)


def tally(piece: Table) -> dict[int, int]:
    codes = to_numpy(piece[ITEMS].values)
    most = int(codes.max(initial=0)) + 1
    step = max(_STEP, 8 * most)
    each = in_threads(
        lambda at: np.bincount(codes[at : at + step], minlength=most), range(0, len(codes), step), cores()
    )
    counts = sum(each, np.zeros(most, int))
    return dict(zip(np.flatnonzero(counts).tolist(), counts[counts > 0].tolist(), strict=True))


def _numbered(keys: Any) -> tuple[Any, Any]:
    """Number the distinct keys in the order of their first rows. Return each row's number, and the keys."""
    if len(keys) > 1 and not pc.less(keys[1:], keys[:-1]).true_count:
        starts = np.append(True, to_numpy(pc.not_equal(keys[1:], keys[:-1])))
        return starts.cumsum(dtype=np.int32) - 1, keys.filter(to_arrow(starts))
    if pa.types.is_integer(keys.type) and len(keys):
        values = to_numpy(keys)
        if (span := int(values.max()) - int(least := values.min()) + 1) <= 2 * len(values):  # a table beats a hash
            firsts = np.full(span, len(values), np.int32)
            for step in _steps(len(values)):
                np.minimum.at(firsts, values[step] - least, np.arange(step.start, step.stop, dtype=np.int32))
            distinct = values[np.sort(firsts[firsts < len(values)])]
            firsts[distinct - least] = np.arange(len(distinct))
            numbers = in_threads(lambda step: firsts.take(values[step] - least), _steps(len(values)), cores())
            return np.concatenate(numbers), to_arrow(distinct)
    encoded = keys.dictionary_encode()
    return to_numpy(encoded.indices), encoded.dictionary


def repeated(piece: Table) -> dict[str, int]:
    numbers, distinct = _numbered(piece[KEY])
    counts = np.bincount(numbers)
    return dict(zip(_texts(distinct, counts > 1), counts[counts > 1].tolist(), strict=True))


def _texts(keys: Any, chosen: Any) -> list[str]:
    return list(keys.filter(to_arrow(chosen)).cast(pa.string()).to_pylist())


def dealt(piece: Table, buckets: int, depth: int) -> Iterator[Table]:
    chosen = (_hashed(piece[KEY]) >> np.uint64(56 - 8 * depth)).astype(np.uint8) % np.uint8(buckets)
    rows, ends = np.argsort(chosen, kind="stable"), np.bincount(chosen, minlength=buckets).cumsum()
    return (taken(piece, some) for some in np.split(rows, ends[:-1]))


def _hashed(keys: Any) -> Any:
    """Hash keys. A number has the same hash whether or not it is held as text."""
    if pa.types.is_integer(keys.type):
        return (np.abs(to_numpy(keys), dtype=np.int64) % 10**18).astype(np.uint64) * np.uint64(_MIXER)
    digits = pc.ascii_ltrim(keys, "-")
    hashes, numeric = _text_hashed(keys.cast(pa.string())), pc.ascii_is_decimal(digits)
    hashes[to_numpy(numeric)] = _hashed(pc.utf8_slice_codeunits(digits.filter(numeric), -18).cast(pa.int64()))
    return hashes


def _text_hashed(keys: Any) -> Any:
    """Hash an Arrow array of strings by their first 256 bytes, eight at a time. Arrow does not expose its own hash."""
    _, offsets, data = keys.buffers()
    ends = np.frombuffer(offsets, np.int32, len(keys) + 1, 4 * keys.offset)
    starts, lengths = ends[:-1], np.diff(ends)
    padded = b"".join([data or b"", bytes(256 + 8)])
    words = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))  # the eight bytes from each byte on
    masks = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
    hashes = np.zeros(len(keys), np.uint64)
    for place in range(0, min(int(lengths.max(initial=0)), 256), 8):
        word = words[starts + place] & masks[np.clip(lengths - place, 0, 8)]
        word *= np.uint64(_MIXER + 2 * place)
        hashes += (word ^ word >> 32) * np.uint64(0xD6E8FEB86659FD93)
    return hashes


def merged(piece: Table) -> tuple[Table, dict[Any, list[str]]]:
    """It takes the piece apart, to free its memory early."""
    baskets, distinct = _numbered(piece.pop(KEY))
    whole, mixed = {KEY: distinct}, {}
    for name in marks(piece):
        values, differing = piece.pop(name), np.zeros(len(distinct), bool)
        filled = values != 0
        whole[name] = last = np.zeros(len(distinct), values.dtype)
        last[baskets[filled]] = values[filled]
        differing[baskets[filled & (last[baskets] != values)]] = True
        mixed[name] = _texts(distinct, differing)
    offsets, codes = _flat(piece.pop(ITEMS))
    amounts = _flat(piece.pop(AMOUNTS))[1] if AMOUNTS in piece else None
    if (baskets[1:] >= baskets[:-1]).all():
        offsets = offsets[np.flatnonzero(np.diff(baskets, prepend=-1, append=-1))] if len(baskets) else offsets
    else:  # sorting both halves of one integer is several times as fast as sorting indices
        pairs = _paired(baskets, offsets, codes if amounts is None else np.arange(len(codes)))
        del baskets, offsets
        pairs.sort()
        offsets, low = pairs.searchsorted(np.arange(len(distinct) + 1) << 32), pairs.astype(np.int32)
        codes, amounts = (low, None) if amounts is None else (codes[low], amounts[low])
    lists = {ITEMS: codes} if amounts is None else {ITEMS: codes, AMOUNTS: amounts}
    return whole | {name: lists_of(offsets, values) for name, values in lists.items()}, mixed


def _paired(baskets: Any, offsets: Any, entries: Any) -> Any:
    """Put the number of its row's basket into the upper half of each entry."""
    pairs = np.empty(len(entries), np.int64)

    def fill(rows: slice) -> None:
        lines, sizes = slice(offsets[rows.start], offsets[rows.stop]), np.diff(offsets[rows.start : rows.stop + 1])
        pairs[lines] = (baskets[rows].astype(np.int64) << 32).repeat(sizes) | entries[lines]

    in_threads(fill, _steps(len(baskets)), cores())
    return pairs


def itemless(piece: Table, labels: Sequence[Label | None]) -> Any:
    offsets, codes = _flat(piece[ITEMS])
    blanks = np.flatnonzero(np.array([label is None for label in labels])[codes])
    return np.flatnonzero(np.diff(blanks.searchsorted(offsets)) == np.diff(offsets))


def baskets_of(piece: Table, labels: Sequence[Label | None]) -> Baskets:
    """It also adds up the amounts of an item's lines. It writes over the piece, and needs no kernel."""
    (offsets, codes), (kept, ids) = _flat(piece[ITEMS]), numbered(labels, range(len(labels)))
    codes, sizes = np.require(codes, requirements="W"), np.diff(offsets)
    amounts = _flat(piece[AMOUNTS])[1].copy() if AMOUNTS in piece else None
    # A row's number and an item's id are sorted as one integer. All bits of the id are set where there is no item.
    bits = len(kept).bit_length()
    kind: Any = np.uint32 if bits < 21 else np.uint64
    mask = kind((1 << bits) - 1)
    table = np.array(ids, np.int64).astype(kind) & mask

    def tidy(span: tuple[int, int]) -> slice:
        """Sort some rows and remove their repeats. Return where the entries that are left now lie."""
        rows, lines = slice(*span), slice(offsets[span[0]], offsets[span[1]])
        both = (np.arange(span[1] - span[0], dtype=kind) << kind(bits)).repeat(sizes[rows]) | table.take(codes[lines])
        money = None if amounts is None else amounts[lines][both.argsort(kind="stable")]
        both.sort()
        named = both & mask != mask
        new = named & np.append(True, both[1:] != both[:-1])
        left = slice(lines.start, lines.start + np.count_nonzero(new))
        codes[left] = both[new] & mask
        np.subtract.at(sizes[rows], both[~new] >> kind(bits), np.int32(1))
        if amounts is not None and money is not None:
            amounts[left] = np.bincount(new.cumsum()[named] - 1, money[named])
        return left

    cuts = {
        len(sizes),
        *range(0, len(sizes), 1 << max(12, 32 - bits)),
        *offsets.searchsorted(range(0, len(codes), _STEP)),
    }
    end = 0
    for left in in_threads(tidy, list(pairwise(sorted(cuts))), cores()):
        start, end = end, end + left.stop - left.start
        for column in (codes,) if amounts is None else (codes, amounts):
            column[start:end] = column[left]
    return Baskets(Rows(offsets_of(sizes), codes[:end]), kept, amounts=None if amounts is None else amounts[:end])
