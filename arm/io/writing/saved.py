"""Opening a result that was written as Parquet."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from arm.baskets import Origin, Reading
from arm.errors import ReadError
from arm.io.writing import arrow, labels
from arm.io.writing.listing import Found
from arm.io.writing.parquet import FORMAT_VERSION, KEY
from arm.ordering import ordered
from arm.query import Query, RuleQuery
from arm.tables import ItemsetTable, Rows, RuleTable

_SIDES = {"itemsets": ("itemset",), "rules": ("antecedent", "consequent")}
_LONGEST_METADATA = 2**31 - 1


def is_saved(path: str) -> bool:
    """Tell whether a Parquet file holds a result, and not baskets."""
    try:
        with _opened(path) as file:
            return KEY in (file.metadata.metadata or {})
    except ReadError:
        return False


def load(path: str) -> tuple[ItemsetTable | Found, Origin]:
    """Read a result, checking that it is still as it was written."""
    with _opened(path) as file:
        facts = _facts(path, file)
        reading = Reading(facts["reading"]["summary"], tuple(facts["reading"]["notices"]))
        origin = Origin(tuple(labels.decoded(facts["labels"])), facts["baskets"], Query(**facts["query"]), reading)
        if file.metadata.num_rows != facts["rows"]:
            raise ValueError(f"it has {file.metadata.num_rows:,} of its {facts['rows']:,} rows")
        names = arrow.label_array(origin.labels)
        sides = [_rows(file, side, names) for side in _SIDES[facts["kind"]]]
        if facts["kind"] == "itemsets":
            return ordered(sides[0], _counts(file, "count", origin.total)), origin
        counts = [_counts(file, name, origin.total) for name in ("count", "antecedent_count", "consequent_count")]
        query = RuleQuery(**facts["rule_query"])
        query = query._replace(consequent=query.consequent and frozenset(query.consequent))
        return Found(_rule_table([_united(*sides), *sides], counts), query, facts["rules_found"]), origin


@contextmanager
def _opened(path: str) -> Iterator[pq.ParquetFile]:
    # Items that are text come as codes, which spares making and hashing a string for each.
    coded = [f"{side}.list.element" for sides in _SIDES.values() for side in sides]
    settings = {"thrift_string_size_limit": _LONGEST_METADATA, "page_checksum_verification": True}
    try:
        with open(os.path.expanduser(path), "rb") as source:
            if source.read(4) != b"PAR1":
                raise _foreign(path)
            metadata = pq.ParquetFile(source, **settings).metadata
            coded = [column.path for column in metadata.schema if column.path in coded]
            yield pq.ParquetFile(source, metadata=metadata, read_dictionary=coded, **settings)
    except (OSError, pa.ArrowException, ValueError, LookupError, TypeError, AttributeError) as error:
        if isinstance(error, OSError) and error.errno:
            raise ReadError(f"Cannot read {path}: {os.strerror(error.errno)}. Check the path.") from error
        cause = str(error).strip().rstrip(".")
        raise ReadError(f"{path} was damaged or changed after it was saved: {cause}. Write it again.") from error


def _foreign(path: str) -> ReadError:
    return ReadError(f"{path} is not a saved result. Only a .parquet file that arm wrote can be loaded.")


def _facts(path: str, file: pq.ParquetFile) -> Any:
    if KEY not in (file.metadata.metadata or {}):
        raise _foreign(path)
    facts = json.loads(file.metadata.metadata[KEY])
    if facts["format_version"] != FORMAT_VERSION:
        raise ReadError(
            f"{path} has format version {facts['format_version']}, and this arm reads version {FORMAT_VERSION}. "
            "Upgrade arm."
        )
    if facts["kind"] not in _SIDES:
        raise ReadError(f"{path} holds {facts['kind']}. Only itemsets and rules can be loaded.")
    return facts


def _numpy(array: pa.Array, dtype: Any) -> Any:
    if array.null_count:
        raise ValueError("a value is missing or unknown")
    return np.from_dlpack(array).astype(dtype, copy=False)


def _counts(file: pq.ParquetFile, name: str, total: int) -> Any:
    column = file.read([name]).column(name)
    counts = np.concatenate([np.empty(0, np.int64), *(_numpy(chunk, np.int64) for chunk in column.chunks)])
    if len(counts) and not 0 < counts.min() <= counts.max() <= total:
        raise ValueError(f"a {name} is out of range")
    return counts


def _rows(file: pq.ParquetFile, name: str, names: pa.Array) -> Rows:
    def ids(values: pa.Array) -> pa.Array:
        if pa.types.is_dictionary(values.type):
            return ids(values.dictionary).take(values.indices)
        return pc.index_in(values.cast(names.type), value_set=names)

    lengths, items = [np.zeros(1, np.int64)], [np.empty(0, np.int32)]
    for group in range(file.num_row_groups):
        for lists in file.read_row_group(group, [name]).column(name).chunks:
            lengths.append(_numpy(lists.value_lengths(), np.int64))
            items.append(_numpy(ids(lists.flatten()), np.int32))
    return _checked(np.cumsum(np.concatenate(lengths)), np.concatenate(items))


def _checked(offsets: Any, items: Any) -> Rows:
    rising = np.append(np.diff(items) > 0, True)
    rising[offsets[1:] - 1] = True  # from one row to the next, anything goes
    if not rising.all() or not np.diff(offsets).all():
        raise ValueError("a row's items are missing, repeated or out of order")
    return Rows(offsets, items)


def _united(antecedents: Rows, consequents: Rows) -> Rows:
    """Return each rule's whole itemset, by sorting all items with their row number in the upper bits."""
    sides = antecedents.arrays(), consequents.arrays()
    numbers = np.arange(len(antecedents), dtype=np.int64) << 32
    keyed = np.concatenate([numbers.repeat(np.diff(offsets)) + items for offsets, items in sides])
    keyed.sort(kind="stable")  # two sorted runs, which this merges
    return _checked(sides[0][0] + sides[1][0], keyed.astype(np.int32))


def _rule_table(columns: list[Rows], counts: list[Any]) -> RuleTable:
    """Gather the distinct itemsets of the three columns into a table, and point each rule into it."""
    if not columns[0]:
        return RuleTable(ItemsetTable(columns[0], counts[0]), *[np.empty(0, np.int32)] * 3)
    encoded = pa.chunked_array(list(map(_as_bytes, columns))).dictionary_encode()
    distinct = encoded.chunks[-1].dictionary
    codes = [_numpy(chunk.indices, np.int32) for chunk in encoded.chunks]
    distinct_counts: Any = np.empty(len(distinct), np.int64)
    for column, values in zip(codes, counts, strict=True):
        distinct_counts[column] = values
    _, ends, data = distinct.buffers()
    offsets = np.frombuffer(ends, np.int64, len(distinct) + 1) // 4
    sets = ordered(Rows(offsets, np.frombuffer(data, np.int32, offsets[-1])), distinct_counts)
    places = _numpy(pc.index_in(distinct, value_set=_as_bytes(sets.rows)), np.int32)
    return RuleTable(sets, *(places[column] for column in codes))


def _as_bytes(rows: Rows) -> pa.Array:
    """See each row as a string of bytes, which Arrow can hash."""
    offsets, items = rows.arrays()
    return pa.Array.from_buffers(pa.large_binary(), len(rows), [None, pa.py_buffer(4 * offsets), pa.py_buffer(items)])
