"""Parquet: ordinary columns for other programs, and in the metadata all that `arm.load` needs besides."""

import json
from typing import Any, BinaryIO

import pyarrow.parquet as pq

from arm.io.writing import arrow, labels
from arm.io.writing.listing import Listing
from arm.io.writing.threads import ahead
from arm.query import Progress

KEY = b"arm"
FORMAT_VERSION = 1
RULE_COUNTS = ("count", "antecedent_count", "consequent_count")

_ROW_GROUP = 1 << 18


def write_parquet(listing: Listing, file: BinaryIO, progress: Progress) -> None:
    """Write a result. Rules get the counts of both sides as well, from which every measure follows."""
    facts = _facts(listing)
    names = arrow.label_array(labels.decoded(facts["labels"]))

    def group(part: slice) -> Any:
        table = arrow.table(listing, part, names)
        if listing.rules:
            counts = listing.sets.arrays()[2]
            for name, rows in zip(RULE_COUNTS, listing.rules.table.arrays(), strict=True):
                if name not in table.column_names:
                    table = table.append_column(name, arrow.number_array(counts[rows[part]]))
        return table

    schema = group(slice(0)).schema
    numeric = [name for name in schema.names if name not in listing.sides]
    # Without Arrow's own schema, other programs see lists of plain values, and not of dictionary codes.
    settings = {"store_schema": False, "write_statistics": numeric, "write_page_checksum": True}
    with pq.ParquetWriter(file, schema, **settings) as writer:
        for table in ahead(group, listing.parts(_ROW_GROUP, progress)):
            writer.write_table(table)
        writer.add_key_value_metadata({KEY: json.dumps(facts)})


def _facts(listing: Listing) -> dict[str, Any]:
    origin = listing.origin
    facts = {
        "format_version": FORMAT_VERSION,
        "kind": listing.kind,
        "rows": len(listing),
        "baskets": origin.total,
        "query": origin.query._asdict(),
        "reading": origin.reading._asdict(),
        "labels": labels.encoded(origin.labels),
    }
    if listing.rules:
        _, query, facts["rules_found"] = listing.rules
        facts["rule_query"] = query._asdict() | {"consequent": sorted(query.consequent or ()) or None}
    return facts
