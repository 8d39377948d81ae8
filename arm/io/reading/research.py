"""The formats of two research tools: Weka's ARFF, and SPMF's baskets with named items."""

import re
from collections.abc import Iterable, Iterator
from io import StringIO
from itertools import chain
from typing import IO

from arm.errors import ReadError
from arm.io.reading.cells import is_flag
from arm.io.reading.delimited import refuse_other_spmf
from arm.io.reading.plan import Sheet
from arm.io.reading.records import sheet_of

_VALUE = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""


def arff_or_spmf(name: str, head: str, file: IO[str]) -> Sheet | None:
    """Describe a file in either format. Return None for other text that starts with @, % or #."""
    lines = filter(None, map(str.strip, chain(StringIO(head), file)))
    if re.search(r"(?im)^[ \t]*@relation\b", head):
        return _arff(name, (line for line in lines if line[0] != "%"))
    data = [line.split() for line in head.split("\n") if line.strip() and line.lstrip()[0] not in "@%#"]
    if head.lstrip().startswith(("@CONVERTED_FROM", "@ITEM=")) or (
        data and all(r[0].isdigit() for r in data) and " ".join(data[0]).replace(" ", "").isdigit()
    ):
        refuse_other_spmf(name, data)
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
    names, domains = [], []
    for line in lines:
        if line.lower().startswith("@data"):
            break
        if attribute := re.match(rf"(?i)@attribute\s+({_VALUE}|[^\s{{]+)\s*(?:{{(.*)}})?", line):
            names.append(_unquoted(attribute[1]))
            domains.append([_unquoted(value) for value in _values(attribute[2])] if attribute[2] else ["0"])

    def rows() -> Iterator[list[str]]:
        for line in lines:
            if line[0] == "{":  # a sparse row, in which an attribute that is left out has its first value
                row = [domain[0] for domain in domains]
                for entry in filter(str.strip, _values(line[1:].partition("}")[0])):
                    column, *value = entry.split(None, 1)
                    if not value or not column.isdecimal() or len(column) > 9 or int(column) >= len(row):
                        raise ReadError(
                            f"In {name}, {entry!r:.40} is not an attribute's number and a value. Repair it."
                        )
                    row[int(column)] = _unquoted(value[0])
            else:
                row = _values(line)
                row = list(map(_unquoted, row)) if "'" in line or '"' in line else row
            if len(row) != len(names):
                raise ReadError(f"{name} declares {len(names)} attributes, but {line!r:.60} has {len(row)}. Repair it.")
            yield row

    one_hot = all(all(map(is_flag, domain)) for domain in domains)
    return sheet_of(name, "ARFF", rows(), names=names, layout=None if one_hot else "table")
