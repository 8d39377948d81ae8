"""Opening a result that was written as Parquet, and checking that it is still as it was written."""

import json
import os
from base64 import b64decode
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from arm.analysis.amounts import Amounts
from arm.analysis.by_size import Kept
from arm.analysis.chance import Strata
from arm.analysis.findings import Answer, Family, Finding, Question
from arm.analysis.measures import Tally
from arm.data.baskets import Origin, Reading
from arm.data.buffers import to_numpy
from arm.data.regrouping import concatenated
from arm.data.row_index import RowIndex, distinct_rows
from arm.mining.ordering import ordered
from arm.mining.tally.breakdown import Breakdown
from arm.query import Query, RuleQuery
from arm.runtime.errors import ReadError
from arm.runtime.threads import ahead, cores
from arm.saving.saver import FORMAT_VERSION, KEY, OTHER_COUNTS, RULE_COUNTS
from arm.saving.typed_labels import decoded
from arm.tables import ItemsetTable, Rows, RuleTable
from arm.tables.ragged import offsets_of, taken
from arm.writing import arrow

_SETTINGS = {"thrift_string_size_limit": 2**31 - 1, "page_checksum_verification": True}


class _Sets(NamedTuple):
    """Itemsets in any order, with their counts, and their counts in the baskets of an evaluation."""

    rows: Rows
    counts: Any
    others: Any


def is_saved(path: str) -> bool:
    """Tell whether a Parquet file holds a result, and not baskets."""
    with suppress(OSError, pa.ArrowException), open(os.path.expanduser(path), "rb") as source:
        return KEY in (pq.ParquetFile(source, **_SETTINGS).metadata.metadata or {})
    return False


@contextmanager
def opened(path: str) -> Iterator["Saved"]:
    """Open a saved result. Whatever goes wrong in the block is put down to the file."""
    try:
        with open(os.path.expanduser(path), "rb") as source:
            yield Saved(source, path)
    except (OSError, pa.ArrowException, ValueError, LookupError, TypeError, AttributeError) as error:
        if isinstance(error, OSError) and error.errno:
            raise ReadError(f"Cannot read {path}: {os.strerror(error.errno)}. Check the path.") from error
        cause = str(error).strip().rstrip(".")
        raise ReadError(f"{path} was damaged or changed after it was saved: {cause}. Write it again.") from error


class Saved:
    """A file's facts. The method that suits its `kind` reads its rows, and adds any amounts to the `origin`."""

    def __init__(self, source: BinaryIO, path: str) -> None:
        if source.read(4) != b"PAR1" or KEY not in ((file := _parquet(source)).metadata.metadata or {}):
            raise ReadError(f"{path} is not a saved result. Only a .parquet file that arm wrote can be loaded.")
        facts = json.loads(file.metadata.metadata[KEY])
        self.path, self.kind, self.facts, self._file = path, facts["kind"], facts, file
        if (version := facts["format_version"]) not in range(1, FORMAT_VERSION + 1):
            raise ReadError(
                f"{path} has format version {version}, and this arm reads up to {FORMAT_VERSION}. Upgrade arm."
            )
        if self.kind not in ("itemsets", "rules", "patterns", "contrasts"):
            raise ReadError(f"{path} holds {self.kind}. Only itemsets, rules, patterns and contrasts can be loaded.")
        if file.metadata.num_rows != facts["rows"]:
            raise ValueError(f"it has {file.metadata.num_rows:,} of its {facts['rows']:,} rows")
        if version == 1:
            witnesses = file.metadata.metadata.get(b"arm.witnesses")
            self._appendix = witnesses and _parquet(pa.BufferReader(b64decode(witnesses)))
        else:
            source.seek(facts["appendix"]["offset"])
            self._appendix = _parquet(pa.BufferReader(source.read(facts["appendix"]["length"])))
            facts |= json.loads(self._appendix.metadata.metadata[KEY])
        labels, codes = tuple(decoded(facts["labels"])), tuple(decoded(facts.get("codes") or ())) or None
        reading = Reading.from_dict(facts["reading"] | {"schema": facts.get("schema")})
        self.origin = Origin(labels, facts["baskets"], _with_sets(Query, facts["query"]), reading, codes)
        self._names, self._counts = arrow.label_array(labels), range(1, facts["baskets"] + 1)

    def itemsets(self) -> tuple[ItemsetTable, Any]:
        """Return the itemsets and, if the file has them in another order, the table's rows in that order."""
        rows, counts, _ = self._sets(self._file)
        table = ordered(rows, counts)
        self._add_amounts(lambda: rows)
        in_order = (table.rows.offsets, table.rows.items) == (rows.offsets, rows.items)
        return table, None if in_order else RowIndex(table.rows).find(rows)

    def rules(self) -> tuple[RuleTable, RuleQuery, Tally | None]:
        """Gather the distinct itemsets and sides, in each block and then in all, and point each rule at its own."""
        other_total = self.facts["other_baskets"]

        def gathered(block: pa.RecordBatch) -> tuple[_Sets, Any]:
            sides = self._rows(block["antecedent"]), self._rows(block["consequent"])
            counts = others = [_numbers(block[name], self._counts) for name in RULE_COUNTS]
            if other_total is not None:
                others = [_numbers(block[name], range(other_total + 1)) for name in OTHER_COUNTS]
            return _distinct(list(map(_Sets, [_united(*sides), *sides], counts, others)))

        blocks = list(ahead(gathered, _blocks(self._file), cores()))
        distinct, places = _distinct([*(sets for sets, _ in blocks), self._sets(self._appendix)])
        sets = ordered(distinct.rows, distinct.counts)
        numbers, rules = RowIndex(sets.rows).find(distinct.rows).astype(np.int32), [np.empty((3, 0), np.int32)]
        for own, own_places in blocks:
            rules.append(numbers[places[own_places]].reshape(3, -1))
            places = places[len(own.rows) :]
        table = RuleTable(sets, *np.hstack(rules))
        self._add_amounts(lambda: taken(sets.rows, table.arrays()[0]))
        other = None if other_total is None else Tally(distinct.others[numbers.argsort()], other_total)
        return table, _with_sets(RuleQuery, self.facts["rule_query"]), other

    def findings(self) -> tuple[Answer, Question]:
        """Return patterns or contrasts."""

        def finding(fields: list[Any]) -> Finding:
            return Finding(tuple(fields[0]), *fields[1:])

        fields = self.facts["answer"]
        families = [Family(finding(head), list(map(finding, relatives))) for head, relatives in fields["families"]]
        nearest, groups = (
            fields["nearest"] and finding(fields["nearest"]),
            list(map(tuple, map(decoded, fields["groups"]))),
        )
        answer = Answer(**fields | {"families": families, "nearest": nearest, "groups": groups})
        return answer, _with_sets(Question, self.facts["question"])

    def by_size(self, closures: Callable[[Rows], Rows] | None = None) -> Kept | None:
        """Return the counts by basket size, where the file has them."""
        if not self.facts.get("strata"):
            return None
        strata, sets, pieces = Strata(*(np.array(decoded(column)) for column in self.facts["strata"])), [], []
        for block in _blocks(self._appendix) if len(strata.totals) > 1 else ():
            lengths, columns = _lists(block["strata"], range(len(strata.totals)))  # kernels check no bounds
            same, counts = _lists(block["stratum_counts"], self._counts)
            if (lengths != same).any():
                raise ValueError("its counts by basket size do not fit together")
            sets.append(self._rows(block["itemset"]))
            pieces.append((lengths, columns, counts))
        return Kept(concatenated(sets), Breakdown.of(pieces), strata, closures)

    def _add_amounts(self, itemsets: Callable[[], Rows]) -> None:
        if "amount" in self._file.schema_arrow.names:
            amounts = to_numpy(self._file.read(["amount"]).column(0).combine_chunks())
            self.origin = self.origin._replace(amounts=Amounts(itemsets(), amounts))

    def _sets(self, file: pq.ParquetFile | None) -> _Sets:
        blocks = [
            (self._rows(x["itemset"]), _numbers(x["count"], self._counts)) for x in _blocks(file, ["itemset", "count"])
        ]
        return _joined([_Sets(rows, counts, counts) for rows, counts in blocks])

    def _rows(self, lists: pa.Array) -> Rows:
        items = lists.flatten()
        coded = items if pa.types.is_dictionary(items.type) else items.dictionary_encode()
        ids = pc.index_in(coded.dictionary.cast(self._names.type), value_set=self._names).take(coded.indices)
        return _checked(offsets_of(_numbers(lists.value_lengths())), _numbers(ids))


def _parquet(source: Any) -> pq.ParquetFile:
    """Have the items that are text come as codes, which spares making and hashing a string for each."""
    metadata = pq.ParquetFile(source, **_SETTINGS).metadata
    coded = [column.path for column in metadata.schema if column.path.endswith(".list.element")]
    return pq.ParquetFile(source, metadata=metadata, read_dictionary=coded, **_SETTINGS)


def _blocks(file: Any, columns: list[str] | None = None) -> Iterator[pa.RecordBatch]:
    for group in range(file.num_row_groups) if file else ():
        yield from file.read_row_group(group, columns, use_threads=cores() > 1).to_batches()


def _with_sets(kind: Any, fields: dict[str, Any]) -> Any:
    return kind(**{name: frozenset(x) if isinstance(x, list) else x for name, x in fields.items()})


def _numbers(array: pa.Array, allowed: range | None = None) -> Any:
    if array.null_count or not pa.types.is_integer(array.type):
        raise ValueError("a value is missing or unknown")
    numbers = to_numpy(array)
    if allowed is not None and ((numbers < allowed.start) | (numbers >= allowed.stop)).any():
        raise ValueError("a count is out of range")
    return numbers


def _lists(lists: pa.Array, allowed: range) -> tuple[Any, Any]:
    return _numbers(lists.value_lengths()), _numbers(lists.flatten(), allowed)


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


def _joined(parts: Sequence[_Sets]) -> _Sets:
    none = np.empty(0, np.int64)
    rows, counts, others = zip(_Sets(Rows.of([]), none, none), *parts, strict=True)
    return _Sets(concatenated(rows), np.concatenate(counts), np.concatenate(others))


def _distinct(parts: Sequence[_Sets]) -> tuple[_Sets, Any]:
    """Return the distinct itemsets, each with its first counts, and the place of each given one among them."""
    rows, counts, others = _joined(parts)
    firsts, places = distinct_rows(rows)
    return _Sets(taken(rows, firsts), counts[firsts], others[firsts]), places.astype(np.int32)
