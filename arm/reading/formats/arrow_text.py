"""Blocks of text, parsed by Arrow. Where it might read one otherwise than Python does, the `rows` are taken."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from arm.data.buffers import to_arrow
from arm.reading.formats.text_blocks import STEP, count
from arm.reading.sheet import SPACES, WHOLE_LINES, Plan, Row


def of_delimited(block: bytes, sep: str, plan: Plan, places: Sequence[int], rows: Iterable[Row]) -> Any:
    """Parse delimited text."""
    quoted, data = b'"' in block and sep != WHOLE_LINES, np.frombuffer(block, np.uint8)
    if len(sep.encode()) > 1 or (sep == SPACES and (quoted or plan.tail is None)):
        return rows
    if sep == SPACES and not block.isascii():
        return pc.utf8_split_whitespace(pc.utf8_trim_whitespace(_split(data, WHOLE_LINES).values))
    if sep == SPACES:
        return _words(data)
    if sep == WHOLE_LINES or (plan.tail is not None and not quoted):
        return _split(data, sep)
    # Arrow sees no opening quote after a space, where `csv` does.
    spaced = quoted and any(_has_spaced_quote(data[start : start + STEP + 1]) for start in range(0, len(data), STEP))
    names = list(map(str, range(len(plan.columns))))
    wanted = names if spaced else list(map(str, places))
    types = dict.fromkeys(wanted, pa.string())
    try:
        table = csv.read_csv(
            pa.py_buffer(block),
            csv.ReadOptions(column_names=names, block_size=len(block) + 1, use_threads=False),
            csv.ParseOptions(delimiter=sep, ignore_empty_lines=False),
            csv.ConvertOptions(column_types=types, include_columns=wanted, check_utf8=False),
        )
    except pa.ArrowInvalid:
        return rows
    if quoted and len(table) != count(block, b"\n"):
        return rows
    if spaced and any(pc.any(pc.match_substring_regex(cells, '^ +"')).as_py() for cells in table.columns):
        return rows
    return table.select(list(map(str, places)))


def _has_spaced_quote(data: Any) -> bool:
    return bool(((data[:-1] == ord(" ")) & (data[1:] == ord('"'))).any())


def _split(data: Any, sep: str) -> Any:
    """Return the cells of lines without quotes, which may differ in length as Arrow's own reader does not allow.

    Each separator becomes a space at the end of its cell, so that no cell need be moved. Cells are trimmed later.
    """
    copy = pa.allocate_buffer(len(data))  # Arrow uses its memory again, where the system would clear new pages
    text, cells, rows = np.frombuffer(copy, np.uint8), [], [np.ones(1, bool)]
    for start in range(0, len(data), STEP):
        part = text[start : start + STEP]
        part[:] = data[start : start + STEP]
        ends = np.flatnonzero((part == ord(sep)) | (part == ord("\n")))
        rows.append(part[ends] == ord("\n"))
        cells.append(ends.astype(np.int32) + (start + 1))
        part[ends] = ord(" ")
    return _lines(copy, cells, np.flatnonzero(np.concatenate(rows)))


def _words(data: Any) -> Any:
    """Return the words of lines in ASCII. Each keeps the white space before it, until cells are trimmed."""
    cells, rows, words = [], [np.zeros(1, np.int64)], 0
    for start in range(0, len(data), STEP):
        part = data[start : start + STEP + 1]
        white = (part - 9 < 5) | (part - 28 < 5)  # from tab to return, and up to space, as for `str.split`
        ends = np.flatnonzero(white[1:] > white[:-1])
        rows.append(words + ends.searchsorted(np.flatnonzero(part[:STEP] == ord("\n"))))
        cells.append(ends.astype(np.int32) + (start + 1))
        words += len(ends)
    return _lines(pa.py_buffer(data), cells, np.concatenate(rows))


def _lines(text: Any, ends: list[Any], rows: Any) -> Any:
    """Return lists of cells, given where each cell ends in a buffer and how many come before each row."""
    offsets = np.concatenate([np.zeros(1, np.int32), *ends])
    cells = pa.Array.from_buffers(pa.string(), len(offsets) - 1, [None, pa.py_buffer(offsets), text])
    return pa.ListArray.from_arrays(to_arrow(rows.astype(np.int32)), cells)


def type_of(cells: Iterable[Any]) -> Any:
    """Return the type of cells that are all text, all numbers, or all lists of one of those. Else return None."""
    filled = [cell for cell in cells if cell is not None]
    kinds = frozenset(map(type, filled))
    if kinds == {list}:
        inner = type_of(chain.from_iterable(filled))
        return pa.list_(inner) if inner in (pa.string(), pa.int64()) else None
    if kinds and kinds <= {int, float}:
        return pa.float64() if float in kinds else pa.int64()
    return pa.string() if kinds == {str} else None


def of_json_lines(block: bytes, fields: dict[str, Any], places: Sequence[int], rows: Iterable[Row]) -> Any:
    """Parse the fields of these types. The field "" stands for a line that is itself a list."""
    from pyarrow import json

    if "" in fields:  # Arrow reads only records
        block = b'{"":' + block.strip().replace(b"\n", b'}\n{"":') + b"}"
    try:
        table = json.read_json(
            pa.py_buffer(block),
            json.ReadOptions(use_threads=False, block_size=len(block) + 1),
            json.ParseOptions(explicit_schema=pa.schema(fields), unexpected_field_behavior="ignore"),
        )
    except pa.ArrowInvalid:
        return rows
    return table.column(0).combine_chunks() if "" in fields else table.rename_columns(list(map(str, places)))
