"""The kit for the cells of large inputs, on Arrow. `plain` says what each public function does.

It holds no rule of its own. The functions that say what a cell means are called once for each distinct value.
"""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from arm.data.buffers import strings, to_arrow, to_numpy
from arm.reading.cells import NULL_PATTERN, TIME_OF_DAY, arrow_values, is_flat, key_text
from arm.reading.load import plain
from arm.reading.load.labels import Memo
from arm.reading.load.tables import AMOUNTS, KEY, KEY_JOINER, length, marks
from arm.reading.sheet import ITEMS, SPACES, Plan, Table
from arm.tables.ragged import offsets_of

_MOST_KNOWN = 200_000
_QUOTED_NAME = r"""^( ?'[^'"\\]*'| ?"[^'"\\]*"|)$"""
_NOT_JUST_SPLIT = rf"^[\s\pZ\pC]*([\[{{(]|(frozen)?set\(|({NULL_PATTERN})[\s\pZ\pC]*$)"


def table(block: Any, plan: Plan, places: Sequence[int]) -> Table:
    """Take the columns of an Arrow table, or of an array of rows. If some are nested, all become lists."""
    if isinstance(block, pa.Array):
        if plan.tail == 0:  # then the first column is among the items, and need not be hashed again
            block = pa.ListArray.from_arrays(block.offsets, _encoded(block.values))
        columns: Table = {place: _element(block, place) for place in places}
        columns[ITEMS] = pc.list_slice(block, plan.tail) if plan.tail else block
    else:
        columns = {name if name == ITEMS else int(name): _whole(block[name]) for name in block.column_names}
    listing = (ITEMS, *plan.item) if plan.layout == "list" else (ITEMS,)
    if not all(is_flat(each.type) or (name in listing and _is_list(each.type)) for name, each in columns.items()):
        return listed(columns)
    return columns | {place: _in_runs(columns[place]) for place in plan.basket if plan.merged and place in columns}


def _element(rows: Any, place: int) -> Any:
    offsets = to_numpy(rows.offsets)
    chosen = offsets[:-1] + place
    cells = rows.values.take(nulled(to_arrow(chosen), chosen >= offsets[1:]))
    return pc.ascii_trim_whitespace(cells) if pa.types.is_string(cells.type) else cells


def nulled(values: Any, where: Any) -> Any:
    """Return an Arrow array with nulls where a NumPy mask says."""
    return pc.if_else(to_arrow(where), pa.nulls(1, values.type)[0], values) if where.any() else values


def filled(values: Any, number: float) -> Any:
    """Return an Arrow array of numbers or booleans as NumPy's, with a number for each null."""
    return to_numpy(pc.coalesce(values, to_arrow([number]).cast(values.type)[0]) if values.null_count else values)


def floats(values: Any) -> Any:
    """Return an Arrow array of numbers as NumPy's floats, with NaN for a null."""
    return filled(values.cast(pa.float64(), safe=False), np.nan)


def _whole(column: Any) -> Any:
    """Return a column as one array, of a type that Arrow's functions take."""
    if isinstance(column, pa.ChunkedArray):  # each chunk may have a dictionary of its own
        chunks = [_whole(chunk) for chunk in column.chunks or [column.combine_chunks()]]
        return chunks[0] if len(chunks) == 1 else pa.concat_arrays(list(map(_decoded, chunks)))
    if pa.types.is_dictionary(column.type):
        return pa.DictionaryArray.from_arrays(column.indices.cast(pa.int32()), _whole(column.dictionary), safe=False)
    return column.cast(pa.string()) if str(column.type) in ("string_view", "large_string", "null") else column


def _is_list(kind: Any) -> bool:
    return str(kind).startswith(("list<", "large_list<", "fixed_size_list<")) and is_flat(kind.value_type)


def _decoded(column: Any) -> Any:
    return column.dictionary_decode() if pa.types.is_dictionary(column.type) else column


def _encoded(column: Any) -> Any:
    return column if pa.types.is_dictionary(column.type) else pc.dictionary_encode(column, null_encoding="encode")


def _in_runs(column: Any) -> Any:
    """Keep a value once for all the neighbours that have it, if most have a like neighbour. That spares hashing."""
    if pa.types.is_dictionary(column.type) or len(column) < 2:
        return column
    starts = np.append(True, filled(pc.not_equal(column[1:], column[:-1]), True))
    if 2 * np.count_nonzero(starts) > len(column):
        return column
    places = to_arrow(starts.cumsum(dtype=np.int32) - 1)
    return pa.DictionaryArray.from_arrays(places, column.filter(to_arrow(starts)), safe=False)


def _parts(column: Any) -> tuple[Any, Any]:
    """Return values, among which a null may be, and each row's place among them. Some may be in no row."""
    column = _encoded(column)
    values = column.dictionary
    values = pa.concat_arrays([values, pa.nulls(1, values.type)]) if column.null_count else values
    return values, filled(column.indices, len(values) - 1)


def _spread(answers: Any, places: Any) -> Any:
    return to_numpy(pc.take(to_arrow(answers), to_arrow(places), boundscheck=False))  # NumPy would widen the places


def _trimmed(column: Any) -> Any:
    return pc.utf8_trim_whitespace(pc.coalesce(column, strings([""])[0]) if column.null_count else column)


def listed(table: Table) -> Table:
    return {name: arrow_values(_decoded(column)) for name, column in table.items()}


def taken(table: Table, rows: Any) -> Table:
    rows = np.asarray(rows, np.int64)
    return {name: each.take(rows if hasattr(each, "dtype") else to_arrow(rows)) for name, each in table.items()}


def without(table: Table, rows: Collection[int]) -> Table:
    if not len(rows):
        return table
    kept = np.ones(length(table), bool)
    kept[np.asarray(rows)] = False
    chosen = to_arrow(kept)
    return {name: each[kept] if hasattr(each, "dtype") else each.filter(chosen) for name, each in table.items()}


def mapped(column: Any, answers: Memo, typecode: str = "i") -> Any:
    """Python runs on one thread at a time. So earlier answers are kept as arrays, and it is asked only the rest."""
    values, places = _parts(column)
    known, given = answers.arrays.get(values.type, (values[:0], np.zeros(0, typecode)))
    found, asked = np.zeros(len(values), typecode), np.ones(len(values), bool)
    if worth := len(values) > max(200, len(known) // 8):  # Arrow hashes all that it knows each time
        ranks = filled(pc.index_in(values, known), -1)
        found, asked = np.append(given, found[:1])[ranks], ranks < 0
    if asked.any() and pa.types.is_dictionary(column.type):  # some values may be of rows that have been left out
        asked &= np.bincount(places, minlength=len(values)) > 0
    new = values.filter(to_arrow(asked))
    found[asked] = np.fromiter(map(answers.__getitem__, new.to_pylist()), typecode, len(new))
    if worth and len(new) > 0 and len(known) < _MOST_KNOWN:
        answers.arrays[values.type] = pa.concat_arrays([known, new]), np.append(given, found[asked])
    return _spread(found, places)


def paired(first: Any, second: Any, code: Memo) -> Any:
    (firsts, a), (seconds, b) = _parts(first), _parts(second)
    pairs, places = _parts(to_arrow(a.astype(np.int64) * len(seconds) + b))
    a, b = map(to_arrow, np.divmod(to_numpy(pairs), max(1, len(seconds))))
    return _spread(np.array(plain.paired(firsts.take(a).to_pylist(), seconds.take(b).to_pylist(), code), "i"), places)


def days(column: Any, code: Memo) -> Any:
    moments, places = _parts(_in_runs(column))
    if pa.types.is_timestamp(moments.type):
        moments = moments.cast(pa.date32())
    elif pa.types.is_string(moments.type):  # which leaves few distinct values
        moments = pc.replace_substring_regex(moments, TIME_OF_DAY, "")
    return _spread(mapped(moments, code), places)


def failing(column: Any, fails: Memo, hint: str = "") -> Any:
    values, places = _parts(column) if pa.types.is_dictionary(column.type) else (column, None)
    doubtful = np.ones(len(values), bool)
    if pa.types.is_integer(values.type) or pa.types.is_floating(values.type):
        doubtful = ~(filled(values, 0) > 0)
    elif pa.types.is_string(values.type):
        doubtful = filled(pc.or_(pc.invert(pc.ascii_is_decimal(values)), pc.starts_with(values, "0")), True)
    cells = values if doubtful.all() else values.filter(to_arrow(doubtful))
    if hint and len(cells) > 200 and pa.types.is_string(cells.type):  # keys are too many to ask about each
        doubtful[doubtful] = likely = to_numpy(pc.match_substring_regex(_trimmed(cells), hint, ignore_case=True))
        cells = cells.filter(to_arrow(likely))
    doubtful[doubtful] = mapped(cells, fails, "b")
    return np.flatnonzero(doubtful if places is None or not doubtful.any() else _spread(doubtful.view("b"), places))


def keys(columns: Sequence[Any]) -> Any:
    parts = [_key(_decoded(column)) for column in columns]
    if len(parts) == 1:
        return parts[0]
    return pc.binary_join_element_wise(*(part.cast(pa.string()) for part in parts), strings([KEY_JOINER])[0])


def _key(column: Any) -> Any:
    """Return keys as whole numbers where those spell the same text, which is far quicker, and else as text."""
    if column.type in (pa.int32(), pa.int64()) and not column.null_count:
        return column
    if pa.types.is_integer(column.type) or pa.types.is_string(column.type):
        column = column.cast(pa.string())
        if not column.null_count and pc.ascii_is_decimal(column).false_count == 0 < len(column):
            lengths = to_numpy(pc.binary_length(column))
            padded = to_numpy(pc.starts_with(column, "0")) & (lengths > 1)
            longest = lengths.max()
            return column if padded.any() or longest > 18 else column.cast(pa.int32() if longest < 10 else pa.int64())
    return _texts(column)


def _texts(values: Any) -> Any:
    """Do as `key_text` does, which for ASCII is only to trim it."""
    if not pa.types.is_string(values.type):
        values, places = _parts(values)
        return strings(list(map(key_text, values.to_pylist()))).take(to_arrow(places))
    values = _trimmed(values)
    others = pc.invert(pc.string_is_ascii(values))
    changed = strings(list(map(key_text, values.filter(others).to_pylist())))
    return pc.replace_with_mask(values, others, changed) if len(changed) else values


def texts(column: Any) -> Any:
    """Return a column of either kit as trimmed text, in which a blank is null."""
    values, places = _parts(strings(list(map(key_text, column))) if isinstance(column, list) else column)
    values = _texts(values)
    return pa.DictionaryArray.from_arrays(
        to_arrow(places), nulled(values, to_numpy(pc.binary_length(values)) == 0), safe=False
    )


def lists_of(offsets: Any, values: Any) -> Any:
    """Return a piece's column of lists, from two of NumPy's arrays."""
    return pa.ListArray.from_arrays(to_arrow(offsets.astype(np.int32, copy=False)), to_arrow(values))


def _without_blanks(offsets: Any, codes: Any) -> Any:
    if codes.all():
        return lists_of(offsets, codes)
    places = np.flatnonzero(codes)  # padding can be most of the cells
    return lists_of(places.searchsorted(offsets), codes[places])


def zipped(columns: Sequence[Any], rows: int) -> Any:
    return _without_blanks(np.arange(rows + 1) * len(columns), np.array(columns, np.int32).T.ravel())


def coded(lists: Any, code: Memo) -> Any:
    return _without_blanks(offsets_of(filled(pc.list_value_length(lists), 0)), mapped(_whole(lists.flatten()), code))


def split(column: Any, mark: str, members: Any, code: Memo) -> Any:
    cells = _decoded(column)
    if _is_list(cells.type):
        return coded(cells, code)
    if pa.types.is_string(cells.type):
        if not pc.and_(pc.starts_with(cells, "["), pc.ends_with(cells, "]")).false_count:
            lists = pc.split_pattern(pc.binary_slice(cells.view(pa.binary()), 1, -1).view(pa.string()), ",")
            values, places = _parts(lists.values)
            if not pc.match_substring_regex(values, _QUOTED_NAME).false_count:
                names = pa.DictionaryArray.from_arrays(to_arrow(places), pc.ascii_trim(values, " '\""), safe=False)
                return coded(pa.ListArray.from_arrays(lists.offsets, names), code)
        elif not pc.match_substring_regex(cells, _NOT_JUST_SPLIT).true_count:
            return coded(pc.utf8_split_whitespace(cells) if mark == SPACES else pc.split_pattern(cells, mark), code)
    return plain.split(cells.to_pylist(), mark, members, code)


def purchases(piece: Table, key: Sequence[Any]) -> Table:
    """Also make one row of neighbours with the same key and marks, so that rows in order need no other grouping."""
    starts, heads = np.ones(length(piece) + 1, bool), {name: piece[name] for name in marks(piece)}
    if all(pa.types.is_dictionary(column.type) for column in key):
        starts[1:-1] = False
        for values in (*(_parts(column)[1] for column in key), *heads.values()):
            starts[1:-1] |= values[1:] != values[:-1]
    offsets = np.flatnonzero(starts)
    if len(offsets) < len(starts):
        heads, key = taken(heads, offsets[:-1]), [column.take(to_arrow(offsets[:-1])) for column in key]
    lists = {name: lists_of(offsets, piece[name]) for name in (ITEMS, AMOUNTS) if name in piece}
    return heads | lists | {KEY: keys(key)}
