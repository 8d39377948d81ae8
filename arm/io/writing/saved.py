"""Opening a result that was written as Parquet."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from arm.baskets import Origin, Reading
from arm.errors import ReadError
from arm.io.writing import arrow, labels
from arm.io.writing.listing import Found
from arm.io.writing.parquet import FORMAT_VERSION, KEY, RULE_COUNTS
from arm.io.writing.threads import ahead
from arm.ordering import ordered
from arm.query import Query, RuleQuery
from arm.tables import ItemsetTable, Rows, RuleTable

_COLUMNS = {"itemsets": (("itemset",), ("count",)), "rules": (("antecedent", "consequent"), RULE_COUNTS)}
_LONGEST_METADATA = 2**31 - 1


_Group = tuple[list[Rows], list[Any]]
"""The columns of items and the columns of counts of one row group."""


class _Sets(NamedTuple):
    """Itemsets, each as the bytes of its ids, which Arrow can hash; and their counts."""

    keys: pa.Array
    counts: Any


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
        groups = _groups(file, *_COLUMNS[facts["kind"]], origin)
        if facts["kind"] == "itemsets":
            parts = [_Sets(_as_bytes(rows), counts) for (rows,), (counts,) in groups]
            return _table(_joined(parts)), origin
        query = RuleQuery(**facts["rule_query"])
        query = query._replace(consequent=query.consequent and frozenset(query.consequent))
        return Found(_rule_table(groups), query, facts["rules_found"]), origin


@contextmanager
def _opened(path: str) -> Iterator[pq.ParquetFile]:
    # Items that are text come as codes, which spares making and hashing a string for each.
    coded = [f"{side}.list.element" for sides, _ in _COLUMNS.values() for side in sides]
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
    if facts["kind"] not in _COLUMNS:
        raise ReadError(f"{path} holds {facts['kind']}. Only itemsets and rules can be loaded.")
    return facts


def _numpy(array: pa.Array, dtype: Any) -> Any:
    if array.null_count:
        raise ValueError("a value is missing or unknown")
    return np.from_dlpack(array).astype(dtype, copy=False)


def _groups(file: pq.ParquetFile, sides: Sequence[str], counts: Sequence[str], origin: Origin) -> Iterator[_Group]:
    names = arrow.label_array(origin.labels)

    def ids(values: pa.Array) -> pa.Array:
        if pa.types.is_dictionary(values.type):
            return ids(values.dictionary).take(values.indices)
        return pc.index_in(values.cast(names.type), value_set=names)

    def rows(lists: pa.Array) -> Rows:
        offsets = np.cumsum(np.append(0, _numpy(lists.value_lengths(), np.int64)))
        return _checked(offsets, _numpy(ids(lists.flatten()), np.int32))

    for group in range(file.num_row_groups):
        for batch in filter(len, file.read_row_group(group, [*sides, *counts]).to_batches()):
            numbers = [_numpy(batch.column(name), np.int64) for name in counts]
            if not all(0 < column.min() <= column.max() <= origin.total for column in numbers):
                raise ValueError("a count is out of range")
            yield [rows(batch.column(name)) for name in sides], numbers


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


def _rule_table(groups: Iterator[_Group]) -> RuleTable:
    """Gather the distinct itemsets and sides, in each group and then among groups, and point each rule at its own."""

    def gathered(group: _Group) -> tuple[_Sets, Any]:
        sides, counts = group
        return _distinct(_joined(list(map(_Sets, map(_as_bytes, [_united(*sides), *sides]), counts))))

    parts = list(ahead(gathered, groups))
    distinct, codes = _distinct(_joined([sets for sets, _ in parts]))
    table = _table(distinct)
    places = _numpy(pc.index_in(distinct.keys, value_set=_as_bytes(table.rows)), np.int32)[codes]
    columns, start = [np.empty((3, 0), np.int32)], 0
    for sets, local in parts:
        columns.append(places[start:][local].reshape(3, -1))
        start += len(sets.keys)
    return RuleTable(table, *np.hstack(columns))


def _joined(parts: Sequence[_Sets]) -> _Sets:
    keys = pa.concat_arrays([_as_bytes(Rows.of([])), *(part.keys for part in parts)])
    return _Sets(keys, np.concatenate([np.empty(0, np.int64), *(part.counts for part in parts)]))


def _distinct(sets: _Sets) -> tuple[_Sets, Any]:
    """Return the distinct itemsets, and the place of each given one among them."""
    encoded = sets.keys.dictionary_encode()
    codes, counts = _numpy(encoded.indices, np.int32), np.empty(len(encoded.dictionary), np.int64)
    counts[codes] = sets.counts
    return _Sets(encoded.dictionary, counts), codes


def _table(sets: _Sets) -> ItemsetTable:
    if not len(sets.keys):
        return ordered([], [])
    _, ends, data = sets.keys.buffers()
    offsets = np.frombuffer(ends, np.int64, len(sets.keys) + 1) // 4
    return ordered(Rows(offsets, np.frombuffer(data, np.int32, offsets[-1])), sets.counts)


def _as_bytes(rows: Rows) -> pa.Array:
    offsets, items = rows.arrays()
    return pa.Array.from_buffers(pa.large_binary(), len(rows), [None, pa.py_buffer(4 * offsets), pa.py_buffer(items)])
