"""The first rows of a sheet as evidence: where the data starts, and what each column looks like."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from itertools import chain, pairwise, zip_longest
from typing import Any

from arm.io.reading.cells import NULLS, is_date, is_flag, is_number, present, text
from arm.io.reading.headings import KEYS, is_aside, role, stem
from arm.io.reading.listed import bracketed
from arm.io.reading.options import Options
from arm.io.reading.plan import Sheet

_MOST_CELLS = 30_000
_MOST_TITLE_ROWS = 30
_TITLE = r"(?i)^(#\s|#$|//)|:\s|:$|\b(report|export|exported|generated|printed|transactions|baskets|sales|20\d\d)\b"
_NO_DIGITS = str.maketrans("", "", "0123456789")


def mostly(test: Callable[[str], Any], cells: Sequence[str], share: float = 0.9) -> bool:
    """Tell whether there are filled cells and most of them pass. An even spread of a hundred stands for them all."""
    filled = list(filter(None, cells))
    filled = filled[:: len(filled) // 100 + 1]
    return bool(filled) and sum(1 for cell in filled if test(cell)) >= share * len(filled)


def shape(cell: str) -> str | None:
    """Return what ids of one series share, which is their text without the digits, or None for what is no id."""
    rest = cell.translate(_NO_DIGITS)
    if len(cell) >= 12 and " " not in cell and len(rest) < len(cell) - 2:
        return "hash"
    return rest if len(rest) < len(cell) and len(rest) <= 12 else None


def coded(cells: Sequence[str]) -> bool:
    """Tell whether cells look like one series of ids: 17, T100, #1001, a date or a hash."""
    filled = list(filter(None, cells))
    shapes = Counter(map(shape, filled[:: len(filled) // 100 + 1]))
    return shapes[None] <= 0.1 * shapes.total() and 0 < len(shapes) <= 2 + shapes.total() // 10


def running(cells: Sequence[str]) -> bool:
    """Tell whether cells count up by one, as row numbers do."""
    numbers = ["".join(filter(str.isdecimal, cell))[-18:] for cell in cells[:100]]
    steps = [int(b) - int(a) for a, b in pairwise(numbers)] if all(numbers) else []
    return bool(steps) and steps.count(1) >= 0.9 * len(steps)


def repeats(cells: Iterable[Any]) -> tuple[int, int, int]:
    """Return the number of ids, of those that are not alone, and of those that repeat an earlier one."""
    counts = list(Counter(cells).values())
    return sum(counts), sum(counts) - counts.count(1), sum(counts) - len(counts)


def mostly_repeated(total: int, shared: int, again: int, *, single: bool = False) -> bool:
    """Tell whether ids repeat by more than a slip. Rows of a `single` item each have no excuse: they are purchases."""
    return (single and again > 0) or (2 * shared > total and (again > 1 or shared == total))


class Sample:
    """The rows of data among a sheet's first, as trimmed text without padding. `names` are empty without a header."""

    def __init__(self, sheet: Sheet, options: Options) -> None:
        self.source = sheet.name
        self.lean = sheet.lean
        rows = _texts(sheet.sample)
        self.skip, self.names = 0, tuple(sheet.names or ())
        if sheet.names is None:
            self.skip, headed = _start(rows, options)
            if headed:
                self.names, self.skip = tuple(rows[self.skip]), self.skip + 1
        self.headings = [text(name) for name in self.names]
        self.rows = _data(rows[self.skip :], self.headings)
        self.padding = _padding(self.rows)
        if self.padding:
            self.rows = [_trimmed(row, ("", self.padding)) for row in self.rows]
        if sheet.names is None and self._has_row_names():
            self.names, self.headings = ("", *self.names), ["", *self.headings]
        self.width = max(map(len, [self.headings, *self.rows]))

    def _has_row_names(self) -> bool:
        """R's write.table numbers the rows, and gives that column no heading."""
        if not self.names or {len(row) for row in self.rows} != {len(self.names) + 1}:
            return False
        first, second, *_ = zip(*self.rows, strict=True)
        return running(first) and (role(self.headings[0]).kind not in KEYS or (coded(second) and not running(second)))

    @cached_property
    def columns(self) -> list[Sequence[str]]:
        """Every column's cells."""
        columns: list[Sequence[str]] = list(zip_longest(*self.rows, fillvalue=""))
        return columns + [("",) * len(self.rows)] * (self.width - len(columns))

    def having(self, *kinds: str) -> list[int]:
        """Return the columns whose headings are of these kinds, the most preferred first."""
        roles = [(role(heading), column) for column, heading in enumerate(self.headings[:200])]
        ranked = [(kinds.index(kind), rank, column) for (kind, rank), column in roles if kind in kinds]
        return [column for *_, column in sorted(ranked)]

    def filled(self, columns: Iterable[int]) -> list[str]:
        """Return the cells of some columns, without the blank ones."""
        return list(filter(None, chain.from_iterable(self.columns[column] for column in columns)))

    def distinct(self, column: int) -> bool:
        """Tell whether a column's cells are all but distinct."""
        total, shared, again = repeats(self.filled([column]))
        return total > 0 and not mostly_repeated(total, shared, again) and again <= 1 + total // 5

    def flagged(self, column: int) -> bool:
        """Tell whether a column holds only yes, no and nothing."""
        return all(map(is_flag, set(self.columns[column])))

    def counted(self, column: int) -> bool:
        """Tell whether a column holds only flags and quantities."""
        return None not in map(present, set(self.columns[column]))

    def has_twins(self, columns: Sequence[int]) -> bool:
        """Tell whether rows often hold one value in several columns, as categorical tables do and baskets do not."""
        rows = [[cell for cell in row if cell] for row in zip(*(self.columns[c] for c in columns), strict=True)]
        return 2 * sum(len(set(row)) < len(row) for row in rows) > len(rows)

    def shared(self, columns: Sequence[int]) -> bool:
        """Tell whether columns draw on one stock of values, as the places in a basket do."""
        stocks = [set(self.columns[column]) - {""} for column in columns]
        return sum(map(len, stocks)) > 1.2 * len(set().union(*stocks))

    def even(self, start: int = 0) -> bool:
        """Tell whether nearly all rows are equally long."""
        lengths = Counter(map(len, self.rows))
        return lengths[max(lengths)] >= 0.95 * len(self.rows) and max(lengths) > start


def _texts(rows: Iterable[Sequence[Any]]) -> list[list[str]]:
    texts: list[list[str]] = []
    cells = 0
    for row in rows:
        try:
            texts.append(_trimmed(list(map(str.strip, row))))
        except TypeError:
            texts.append(_trimmed(list(map(text, row))))
        cells += len(texts[-1])
        if cells > _MOST_CELLS and len(texts) > 2 * _MOST_TITLE_ROWS:
            break
    return texts


def _trimmed(row: list[str], padding: Collection[str] = ("",)) -> list[str]:
    while row and row[-1] in padding:
        row.pop()
    return row


def _data(rows: list[list[str]], header: list[str]) -> list[list[str]]:
    """Return the rows that are neither blank, nor the header again, nor totals."""
    rows = [row for row in rows if row and row != header and (not header or row[1:] != header[1:] or len(row) < 3)]
    labels = {cell for cell in {row[0] for row in rows} if is_aside(cell)}
    return [row for row in rows if row[0] not in labels] or rows


def _padding(rows: list[list[str]]) -> str:
    """Return a word for nothing that fills rows up to one length. It stands twice in a row, as no product does."""
    ends = Counter(row[-1] for row in rows if len(row) > 1 and row[-1] in NULLS and row[-2] == row[-1])
    return max(ends, key=ends.__getitem__) if ends and len(set(map(len, rows))) == 1 else ""


def _start(rows: list[list[str]], options: Options) -> tuple[int, bool]:
    """Return the row at which the table starts, below any titles, and whether that row is a header."""
    filled = [number for number, row in enumerate(rows) if row]
    if not filled:
        return 0, False
    named = {str(name).casefold() for name in (*options.basket, *options.item) if not str(name).isdigit()}
    for number in filled[:_MOST_TITLE_ROWS]:
        row = rows[number]
        if options.header is not False and named and named <= set(map(str.casefold, row)):
            return number, True
    for number in filled[:_MOST_TITLE_ROWS]:
        row, below = rows[number], _data(rows[number + 1 :], rows[number])
        if is_number(row[0]) and not (_numbers_columns(row, below) and options.layout != "arma"):
            break
        if not _is_title(row, rows[number + 1 :], below):
            return number, _is_header(row, below) if options.header is None else options.header
    else:
        number = filled[0]
    return number, bool(options.header)


def _numbers_columns(row: list[str], below: list[list[str]]) -> bool:
    """Tell whether a row of numbers heads the columns: 0, 1, 2 from pandas, or product numbers above flags."""
    cells = [cell for other in below for cell in other]
    if len(row) < 2 or not cells or len(row) < max(map(len, below)) or not all(map(str.isdigit, row)):
        return False
    if row == list(map(str, range(len(row)))):
        return not mostly(is_number, cells) or all(map(is_flag, set(cells)))
    return len(set(row)) == len(row) > 2 and all(map(is_flag, set(cells)))


def _is_title(row: list[str], following: list[list[str]], below: list[list[str]]) -> bool:
    cells = list(filter(None, row))
    if not below or len(cells) > 3 or (len(cells) > 1 and all(role(cell).kind for cell in cells)):
        return False
    if any(row[0] in other or row[-1] in other for other in below) or bracketed(row[0]):
        return False
    firsts = [other[0] for other in below]
    if shape(row[0]) is not None and shape(row[0]) in map(shape, firsts[:_MOST_TITLE_ROWS]):
        return False
    if re.search(_TITLE, row[0]) and (len(cells) == 1 or len(cells) < max(map(len, below))):
        return max(map(len, below)) > 1 or not role(row[0]).kind
    for number, other in enumerate(below[:_MOST_TITLE_ROWS]):
        wider = sum(map(bool, other)) > len(cells) or (len(other) == 2 and len(cells) == 1)
        if wider and (sum(bool(role(cell).kind) for cell in other[:50]) >= 2 or len(cells) == 1):
            return _is_header(other, below[number + 1 :]) or (len(cells) == 1 and _stands_off(row, following, firsts))
    return False


def _stands_off(row: list[str], following: list[list[str]], firsts: list[str]) -> bool:
    """Tell whether a lone cell is set apart from rows with no header: by the only blank row, or by being no id."""
    gap = not following[0] and all(_trimmed([str(len(other) or "") for other in following[2:20]]))
    return not role(row[0]).kind and " " in row[0] and (gap or (len(firsts) > 1 and coded(firsts)))


def _is_header(row: list[str], below: list[list[str]]) -> bool:
    if any(map(bracketed, row)) or is_number(row[0]):
        return is_number(row[0]) and _numbers_columns(row, below)
    names = list(filter(None, row))
    kinds = [role(cell).kind or (role(stem(cell) or "").kind and "numbered") for cell in names[:200]]
    known = sum(map(bool, kinds))
    firsts = [other[0] for other in below]
    if row[0] and shape(row[0]) is not None and shape(row[0]) in map(shape, firsts[:_MOST_TITLE_ROWS]):
        return False
    if (kinds[0] in (*KEYS, "index") or not row[0]) and (coded(firsts) or (not below and known > 1)):
        return bool(row[0]) or running(firsts) or known > 0
    stock = set(chain.from_iterable(below))
    recurring = sum(cell in stock and not is_number(cell) for cell in names)
    if recurring > len(names) // 10 and not (all(map(is_flag, stock)) and not all(map(is_flag, names))):
        return len(set(kinds) - {"", "numbered"}) >= 3 and recurring == 1
    if 2 * known > len(kinds) or known >= 2 or (known and kinds[0] in KEYS):
        return True
    if not below:
        return False
    stems = Counter(map(stem, names))
    if stems[None] <= 1 and len(stems) <= 2 and len(names) - stems[None] > 1 and running(names[stems[None] :]):
        return shape(names[-1]) not in map(shape, stock) or names[-1].isdigit()
    columns = list(zip_longest(*below, fillvalue=""))[: len(row)]
    for cell, column in zip(row[:50], columns, strict=False):
        if cell and shape(cell) is None and not is_flag(cell) and (len(below) > 1 or known):
            typed = mostly(lambda c: is_number(c) or is_date(c) or bracketed(c) or (len(c) > 1 and is_flag(c)), column)
            if (typed or coded(column) or mostly(is_flag, column)) and (column is columns[0] or _full(row, below)):
                return True
    # In a categorical table values recur, so a row of values that are all new is most unlikely to be data.
    chance = 1.0
    for column in columns:
        chance *= (list(Counter(column).values()).count(1) + 1) / (len(column) + 1)
    return len(row) > 1 and _full(row, below) and chance < 0.02


def _full(row: list[str], below: list[list[str]]) -> bool:
    """Tell whether `row` spans the rows below, and they fill or leave its columns as a table does."""
    tabular = sum(len(other) == len(row) or "" in other for other in below)
    return max(map(len, below)) <= len(row) and 2 * tabular > len(below)
