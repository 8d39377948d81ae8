"""The formats of two research tools: Weka's ARFF, and SPMF's baskets with named items."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile
from typing import Any

from arm.reading.cells import is_flag, present
from arm.reading.formats.delimited import refuse_other_spmf
from arm.reading.sheet import ITEMS, SAMPLE_ROWS, WEIGHT, Plan, Sheet, Table, only_items, sheet_of
from arm.runtime.errors import ReadError

_VALUE = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_WEIGHT = r",\s*{\s*([\d.]+)\s*}$"


def arff_or_spmf(name: str, head: bytes, others: Iterator[bytes]) -> Sheet | None:
    """Describe a file in either format. Return None for other text that starts with @, % or #."""
    lines = (line for block in chain([head], others) for each in block.decode().split("\n") if (line := each.strip()))
    if re.search(rb"(?im)^[ \t]*@relation\b", head):
        return _arff(name, (line for line in lines if line[0] != "%"))
    if re.search(rb"(?m)^@(CONVERTED_FROM|ITEM=)", head):
        refuse_other_spmf(name, list(map(str.split, head.decode().split("\n"))))
        return sheet_of(name, "SPMF", _spmf(lines), layout="basket")
    return None


def _spmf(lines: Iterable[str]) -> Iterator[list[str]]:
    names: dict[str, str] = {}
    for line in lines:
        if line.startswith("@ITEM="):
            number, _, label = line.removeprefix("@ITEM=").partition("=")
            names[number.strip()] = label
        elif line[0] not in "@%#":
            yield [names.get(number, number) for number in line.split()]


def _unquoted(value: str) -> str:
    value = value.strip()
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if len(value) > 1 and value[0] == value[-1] in "'\"" else value


def _values(line: str) -> list[str]:
    """Split at the commas outside quotes, which may be of either kind, and drop a comment."""
    if "'" not in line and '"' not in line:
        return line.partition("%")[0].split(",")
    line = re.sub(rf"({_VALUE})|%.*", lambda found: found[1] or "", line)
    return re.findall(rf"(?:^|,)((?:{_VALUE}|[^,])*)", line)


def _arff(name: str, lines: Iterator[str]) -> Sheet:
    table = _Arff(name, lines)
    first = list(islice(lines, SAMPLE_ROWS))
    table.weighted = any(line[-1] == "}" and re.search(_WEIGHT, line) for line in first)

    def blocks(plan: Plan, _: Any) -> Iterator[Any]:
        rest, only_ticks = chain(first, lines), plan.layout == "one-hot" and not plan.basket and only_items(plan)
        while block := list(islice(rest, SAMPLE_ROWS)):
            yield (only_ticks and table.ticks(block)) or list(map(table.row, block))

    names = table.names + [WEIGHT] * table.weighted
    one_hot = all(all(map(is_flag, domain)) for domain in table.domains)
    return Sheet(name, "ARFF", list(map(table.row, first)), blocks, names, None if one_hot else "table")


class _Arff:
    """The attributes of an ARFF file. One that a sparse row leaves out has the first value of its domain."""

    def __init__(self, source: str, lines: Iterator[str]) -> None:
        self.source = source
        self.weighted = False
        self.names: list[str] = []
        self.domains: list[list[str]] = []
        for line in takewhile(lambda line: not line.lower().startswith("@data"), lines):
            if attribute := re.match(rf"(?i)@attribute\s+({_VALUE}|[^\s{{]+)\s*(?:{{(.*)}})?", line):
                self.names.append(_unquoted(attribute[1]))
                self.domains.append(list(map(_unquoted, _values(attribute[2]))) if attribute[2] else ["0"])
        self.defaults = [domain[0] for domain in self.domains]

    def row(self, line: str) -> list[str]:
        """Return a value for each attribute, and then the row's weight if rows have one."""
        weight = re.search(_WEIGHT, line) if line[-1] == "}" else None
        if weight and not self.weighted:
            raise ReadError(f"In {self.source}, only late rows have weights: {line!r:.60}. Give the first row one too.")
        line = line[: weight.start()] if weight else line
        return self._attributes(line) + [weight[1] if weight else "1"] * self.weighted

    def _attributes(self, line: str) -> list[str]:
        if line[0] == "{":
            row = self.defaults.copy()
            for column, value in map(self._entry, _entries(line)):
                row[column] = value
            return row
        row = _values(line)
        if len(row) != len(self.names):  # Weka parts values by white space too
            row = re.findall(rf"{_VALUE}|[^\s,]+", ",".join(row))
        if len(row) != len(self.names):
            raise ReadError(
                f"{self.source} declares {len(self.names)} attributes, but {line!r:.60} has {len(row)}. Repair it."
            )
        return list(map(_unquoted, row)) if "'" in line or '"' in line else row

    def ticks(self, lines: list[str]) -> Table | None:
        """List the ticked columns of sparse rows without filling them in, or return None for any other rows."""
        if any(map(present, set(self.defaults))) or not all(line[0] == "{" and line.count("{") == 1 for line in lines):
            return None
        rows = list(map(_entries, lines))
        entries = {entry: self._entry(entry) for entry in set(chain.from_iterable(rows))}
        if any(present(value) is None for _, value in entries.values()):
            return None
        places = {entry: place if present(value) else None for entry, (place, value) in entries.items()}
        return {ITEMS: [list(map(places.get, row)) for row in rows]}

    def _entry(self, entry: str) -> tuple[int, str]:
        column, *value = entry.split(None, 1)
        if not value or not column.isdecimal() or len(column) > 9 or int(column) >= len(self.names):
            raise ReadError(f"In {self.source}, {entry!r:.40} is not an attribute's number and a value. Repair it.")
        return int(column), _unquoted(value[0])


def _entries(line: str) -> list[str]:
    return list(filter(str.strip, _values(line[1:].partition("}")[0])))
