"""Delimited text, parsed by `csv` or by Arrow."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from io import StringIO
from itertools import chain, islice
from typing import Any

from arm.data.schema import Schema
from arm.reading.evidence import shape
from arm.reading.formats.text_blocks import LONGEST_LINE, arrow_text, count
from arm.reading.infer.separator import separator
from arm.reading.sheet import SAMPLE_ROWS, SPACES, WHOLE_LINES, Plan, Sheet, above, by_columns
from arm.runtime.errors import ReadError
from arm.runtime.messages import Option

_COUNTED_LINES = 100_000  # beyond these, counting lines would cost more than a line's number in an error is worth


def delimited(name: str, head: bytes, others: Iterator[bytes], given: Schema) -> Sheet:
    """Describe a text file, from its first block of lines and the others."""
    declared = re.match(rb'"?sep=([^"\n])"?[,;\t]*\n', head) if head.startswith((b"sep=", b'"sep=')) else None
    head = head[declared.end() :] if declared else head
    found = given.sep or (declared[1].decode() if declared else separator(name, head.decode(), given))
    sep = found or ","
    lines: Iterator[bytes] = chain([head], others)
    if sep == SPACES:  # as in SPMF, where the items are numbers, any line that starts with a sign is a comment
        numeric = not re.search(rb"(?m)^[^#%@\n]*?[^-\d\s#%@]", head)
        lines = map(partial(_uncommented, rb"(?m)^[#%@].*" if numeric else rb"(?m)^[#%] .*"), lines)
        if numeric and b" -1 -2" in head and not re.search(rb"(?m)(^| )\d+ \d", head):  # visits, one click at a time
            lines = (block.replace(b" -1", b"").replace(b" -2", b"") for block in lines)
    lines = _whole_rows(lines, sep)
    head = next(lines)
    sample = list(islice(_rows(name, head, sep, 1 + bool(declared)), SAMPLE_ROWS + (given.skip or 0)))
    if sep == SPACES or b" #SUP: " in head:
        refuse_other_spmf(name, sample)

    def blocks(plan: Plan, places: Sequence[int]) -> Iterator[Any]:
        skipped = sum(1 + "".join(row).count("\n") for row in sample[: above(plan)])
        line = 1 + bool(declared) + skipped
        for block in filter(None, chain(head.split(b"\n", skipped)[skipped:], lines)):
            if not found and 2 * max(block.count(b";"), block.count(b"\t")) > block.count(b","):
                problem = f"{name} has no separator in its first rows, and later ones leave doubt. Give "
                raise ReadError(problem, Option("sep"), ".")
            rows = _rows(name, block, sep, line)
            for_arrow = by_columns(len(block)) and not _ends_in_a_cell(block[block.rfind(b"\n", 0, -1) + 1 :], sep)
            yield partial(arrow_text().of_delimited, block, sep, plan, places, rows) if for_arrow else rows
            line = line + block.count(b"\n") if 0 < line < _COUNTED_LINES else 0

    return Sheet(name, "text", sample, blocks, sep=sep)


def refuse_other_spmf(name: str, rows: list[list[str]]) -> None:
    """Stop at SPMF's formats for sequences and utilities, which look much like its format for baskets."""
    line = next((" ".join(row) for row in rows[:SAMPLE_ROWS] if row and row[0][:1].isdigit()), "")
    if line.endswith(" -1 -2") or " #SUP: " in line or (":" in line and re.fullmatch(r"[\d ]+:\d+:[\d ]+", line)):
        raise ReadError(
            f"{name} holds sequences, utilities or results in SPMF's format, not baskets: {line[:60]!r}. "
            "Give a file with only the items of one basket on each line."
        )


def _uncommented(comment: bytes, block: bytes) -> bytes:
    return re.sub(comment, b"", block) if b"#" in block or b"%" in block or b"@" in block else block


def _ends_in_a_cell(lines: bytes, sep: str) -> bool:
    """Tell whether a quoted cell is still open at the end of some lines."""
    cell = rb'"(?<![^%s\n ]")(?:[^"]++|"")*+("?)' % re.escape(sep.encode())
    return b"" in re.findall(cell, lines)[-1:]


def _whole_rows(blocks: Iterator[bytes], sep: str) -> Iterator[bytes]:
    """Join to the next any block that ends inside a quoted cell."""
    for block in blocks:
        while b'"' in block and count(block, b'"') % 2 and _ends_in_a_cell(block, sep):
            if len(block) > LONGEST_LINE or not (more := next(blocks, b"")):
                break
            block += more
        yield block


def _rows(name: str, block: bytes, sep: str, line: int) -> Iterator[list[str]]:
    lines = StringIO(block.decode())
    if b'"' not in block or len(sep) > 1 or sep == WHOLE_LINES:
        yield from (each[:-1].split(None if sep == SPACES else sep) for each in lines)
        return
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    taken: list[str] = []
    widths: deque[int] = deque(maxlen=20)
    reader = csv.reader(_noting(lines, taken), delimiter=sep, skipinitialspace=True)
    try:
        for row in reader:
            if len(taken) > 1 or (row and row[-1].endswith("\n")):
                _check_quotes(taken, row, sep, min((width for width in widths if width > 1), default=len(row)))
            taken.clear()
            widths.append(len(row))
            yield row
    except csv.Error:
        place = f"{name}, line {line + reader.line_num - len(taken)}" if line else name
        raise ReadError(
            f"{place}: a quote opens a cell and is not closed where the cell ends: {taken[0].strip()[:80]!r}. "
            "Remove the quote, or close it."
        ) from None


def _noting(lines: Iterable[str], taken: list[str]) -> Iterator[str]:
    for line in lines:
        taken.append(line)
        yield line


def _check_quotes(lines: list[str], row: list[str], sep: str, narrowest: int) -> None:
    """Raise csv.Error where a row spans these lines only because a stray quote has swallowed rows."""
    next(csv.reader(lines, delimiter=sep, skipinitialspace=True, strict=True))
    series = {shape(line.partition(sep)[0].strip()) if sep in line else None for line in lines}
    like_rows = all(line.count(sep) >= max(1, narrowest - 1) for line in lines)
    if (len(series) == 1 and None not in series) or (like_rows and any("\n" in cell and sep in cell for cell in row)):
        raise csv.Error
