"""Parquet: ordinary columns for other programs, and in the footer and an appendix what `arm.load` needs besides.

The appendix has whatever grows with the data, which in the footer would keep pandas from opening the file. It is a
second Parquet file, after the last row group. Parquet finds each of its parts by an offset, so others never see it.
"""

import json
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from arm.analysis.by_size import BySize
from arm.analysis.redundancy import witnesses
from arm.analysis.rule import RuleSet
from arm.data.buffers import to_arrow
from arm.query import Run
from arm.runtime.threads import ahead
from arm.saving import typed_labels
from arm.tables import ItemsetTable
from arm.tables.ragged import taken, used
from arm.writing import arrow
from arm.writing.listing import Listing

KEY = b"arm"
FORMAT_VERSION = 2
RULE_COUNTS = ("count", "antecedent_count", "consequent_count")
OTHER_COUNTS = tuple(f"other_{name}" for name in RULE_COUNTS)

_ROW_GROUP = 1 << 18


def write_parquet(listing: Listing, file: BinaryIO, run: Run) -> None:
    """Write a result, a block of rows at a time."""
    origin, rules, sink = listing.origin, listing.rules, pa.PythonFile(file, "w")
    names = arrow.label_array(typed_labels.decoded(typed_labels.encoded(origin.labels)))
    facts = {
        "format_version": FORMAT_VERSION,
        "kind": listing.kind,
        "rows": len(listing),
        "baskets": origin.total,
        "query": origin.query._asdict(),
        "reading": {"summary": origin.reading.summary, "notices": origin.reading.notices},
    }
    if rules:
        other = rules.other and rules.other.total
        facts |= {"rule_query": rules.query._asdict(), "rules_found": listing.found, "other_baskets": other}

    def with_appendix() -> dict[str, Any]:
        offset, by_size = sink.tell(), listing.by_size()
        _write(pa.PythonFile(sink, "w"), _evidence(listing, by_size, names, run), lambda: _bulk(listing, by_size))
        return facts | {"appendix": {"offset": offset, "length": sink.tell() - offset}}

    parts = chain([slice(0)], listing.parts(_ROW_GROUP, run.progress))
    _write(sink, ahead(lambda part: _rows(listing, names, part), parts, run.workers), with_appendix)


def _write(sink: pa.NativeFile, tables: Iterator[pa.Table], facts: Callable[[], dict[str, Any]]) -> None:
    """Write tables, of which the first only gives the columns, and then a footer with the facts."""
    schema = next(tables).schema
    flat = [field.name for field in schema if not pa.types.is_nested(field.type)]
    # Without Arrow's own schema, other programs see lists of plain values, and not of dictionary codes.
    with pq.ParquetWriter(sink, schema, store_schema=False, write_statistics=flat, write_page_checksum=True) as writer:
        for table in tables:
            writer.write_table(table)
        writer.add_key_value_metadata({KEY: json.dumps(facts(), default=sorted)})  # a set of ids becomes a list


def _rows(listing: Listing, names: pa.Array, part: slice) -> pa.Table:
    """Rules get the counts of both sides as well, from which every measure follows."""
    table = listing.arrow_rows(part, names)
    if rules := listing.rules:
        own, other = listing.sets.arrays()[2], rules.other and rules.other.counts
        for columns, counts in ((RULE_COUNTS, own), (OTHER_COUNTS, other)):
            for name, sets in zip(columns, rules.table.arrays(), strict=True):
                if counts is not None and name not in table.column_names:
                    table = table.append_column(name, to_arrow(counts[sets[part]]))
    return table


def _evidence(listing: Listing, by_size: BySize | None, names: pa.Array, run: Run) -> Iterator[pa.Table]:
    """Give the itemsets that the tests of rules will ask about, with their counts, and with those by basket size."""

    def block(sets: ItemsetTable, chosen: Any) -> pa.Table:
        columns = {"itemset": arrow.label_lists(sets.rows, chosen, names), "count": to_arrow(sets.arrays()[2][chosen])}
        if by_size and by_size.varies:
            offsets, strata, counts = map(to_arrow, by_size.tallies.by_stratum(taken(sets.rows, chosen)))
            columns["strata"] = pa.LargeListArray.from_arrays(offsets, strata)
            columns["stratum_counts"] = pa.LargeListArray.from_arrays(offsets, counts)
        return pa.Table.from_arrays(list(columns.values()), list(columns))

    sets, rules, needed = listing.sets, listing.rules, []
    if by_size and by_size.varies:
        needed.append((sets, used(len(sets), *rules.table.arrays()) if rules else np.arange(len(sets))))
    if rules and not _complete(rules, listing.found):
        simpler = witnesses(rules)
        needed.append((simpler, np.arange(len(simpler))))
    yield block(sets, np.arange(0))
    for sets, chosen in needed:
        for start in range(0, len(chosen), _ROW_GROUP):
            run.progress("Counting by basket size", start, len(chosen))
            yield block(sets, chosen[start : start + _ROW_GROUP])


def _complete(rules: RuleSet, found: int) -> bool:
    """Tell whether no rule was left out, so that the rules are their own witnesses."""
    if not rules.origin.query.keeps_subsets or len(rules.table) != found:
        return False
    itemsets, antecedents, _ = rules.table.arrays()
    return bool(np.diff(np.sort(itemsets.astype(np.int64) << 32 | antecedents)).all())  # a repeat would hide a gap


def _bulk(listing: Listing, by_size: BySize | None) -> dict[str, Any]:
    """Return the facts that can be large. The schema, for one, may hold a whole catalogue."""
    origin = listing.origin
    facts = {
        "labels": typed_labels.encoded(origin.labels),
        "codes": origin.codes and typed_labels.encoded(origin.codes),
        "schema": origin.reading.schema and origin.reading.schema.to_dict(),
        "strata": by_size and [typed_labels.encoded(column.tolist()) for column in by_size.strata],
    }
    if listing.findings:
        answer, question = listing.findings
        groups = [typed_labels.encoded(group) for group in answer.groups]
        facts |= {"answer": answer._asdict() | {"groups": groups}, "question": question._asdict()}
    return facts
