"""CSV and JSON Lines."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
from pyarrow import csv

from arm.data.buffers import to_arrow
from arm.display.names import FORMULA, SEPARATOR, csv_items, distinct_texts, in_quotes, plain, utf8, visible
from arm.query import Run
from arm.writing.fields import Field, Items, Pool, Texts
from arm.writing.listing import Listing
from arm.writing.template import write_rows


def write_csv(listing: Listing, file: BinaryIO, run: Run) -> None:
    """Write a header and a row a result. A cell of items is itself a CSV row, and never starts like a formula."""
    columns = [*listing.cells, *listing.sides, *listing.numbers(slice(0))]
    file.write(utf8(",".join(columns) + "\n"))
    row = ",".join('"\0"' if column in listing.sides else "\0" for column in columns)
    _write_rows(listing, file, row, csv_items(distinct_texts(listing.origin.labels)), _csv_cell, None, run)


def write_jsonl(listing: Listing, file: BinaryIO, run: Run) -> None:
    """Write an object a result. Items are a list, and a measure that is not finite, which JSON lacks, is null."""
    columns = [*listing.cells, *listing.sides, *listing.numbers(slice(0))]
    members = (f"{json.dumps(column)}: " + ("[\0]" if column in listing.sides else "\0") for column in columns)
    names = list(map(_json, listing.origin.labels))
    _write_rows(listing, file, "{" + ", ".join(members) + "}", names, _json, b"null", run)


def _csv_cell(value: Any) -> str:
    return "" if value is None else str(value) if type(value) is int else in_quotes(plain(value, FORMULA))


def _json(label: Any) -> str:
    try:
        return json.dumps(label.item() if isinstance(label, np.number) else label, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError):  # a date, for one
        return json.dumps(str(label), ensure_ascii=False)


def _write_rows(
    listing: Listing,
    file: BinaryIO,
    row: str,
    names: Sequence[str],
    spell: Callable[[Any], str],
    not_finite: bytes | None,
    run: Run,
) -> None:
    """Write each row with its columns in place of the NULs."""
    opening, *closings = (row + "\n").split("\0")
    for_reader = visible if file.isatty() else str
    pools = [(at, Pool.of(map(for_reader, map(spell, values)))) for values, at in listing.cells.values()]

    def fields(part: slice) -> Iterator[Field]:
        closing = iter(closings)
        yield opening
        for positions, pool in pools:
            yield from (Texts(positions[part], pool), next(closing))
        for rows in listing.sides.values():
            yield from (Items(rows[part]), next(closing))
        for values in listing.numbers(part).values():
            yield _numbers(values, utf8(next(closing)), not_finite)

    write_rows(file, fields, len(listing), listing.sets.rows, names, SEPARATOR, listing.kind, run)


def _numbers(values: Any, closing: bytes, not_finite: bytes | None) -> Texts:
    """Spell numbers with the fewest digits that read back as the same number, each with the text that follows it.

    Each is spelled once: counts and supports come in long runs, and the other measures repeat a great deal.
    Arrow's CSV writer does that, since it loads in a tenth of the time that its `cast` does.
    """
    bounds = np.concatenate([[0], np.flatnonzero(values[1:] != values[:-1]) + 1, [len(values)]])
    distinct, numbers = np.unique(values[bounds[:-1]], return_inverse=True)
    sink = pa.BufferOutputStream()
    csv.write_csv(pa.Table.from_arrays([to_arrow(distinct)], [""]), sink, csv.WriteOptions(include_header=False))
    lines = sink.getvalue().to_pybytes()
    for word in (b"-inf", b"inf", b"nan") if not_finite else ():
        lines = lines.replace(word, not_finite)
    ends = np.flatnonzero(np.frombuffer(lines, np.uint8) == ord("\n")) + 1
    starts = np.append(0, ends + np.arange(1, len(ends) + 1) * (len(closing) - 1))
    return Texts(numbers.astype(np.int32).repeat(np.diff(bounds)), Pool(lines.replace(b"\n", closing), starts))
