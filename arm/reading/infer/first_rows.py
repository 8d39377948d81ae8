"""Where a table starts, below any titles, and whether its first row can be a header. Rows are trimmed text."""

import re
from collections import Counter
from itertools import chain, islice, zip_longest
from math import prod

from arm.data.schema import Schema
from arm.reading.cells import is_flag, is_number, present
from arm.reading.evidence import shape
from arm.reading.headings import KEYS, could_be_sold, is_aside, role, stem
from arm.reading.infer.profile import DATE, FRACTION, LIST, WHOLE, WORD, Column, form, share_a_stock

Rows = list[list[str]]
MOST_TITLE_ROWS = 30

_SIGN = 0.002
"""How seldom a row of data shows one clear sign of a header."""
_TITLE = r"(?i):\s|:$|^//|^```|\b(report|export|exported|generated|printed|transactions|baskets|sales|20\d\d)\b"
_UNIT = r"(?i)|[\W_]+|\(\D*\)|\[\w*\]|s|ms|pcs|kg|eur|usd|gbp"
_ORANGE_TYPES = {"", *"dcsmi", "discrete", "continuous", "string", "time", "class", "meta", "ignore"}


def start(rows: Rows, given: Schema) -> tuple[int, bool | None]:
    """Return the number of rows above the table, and whether its first row is a header, or None if it may be."""
    filled = [number for number, row in enumerate(rows) if row and number >= (given.skip or 0)][:MOST_TITLE_ROWS]
    if not filled or given.header is False:
        return given.skip or 0, bool(given.header)
    candidates = filled if given.skip is None else filled[:1]
    named = {name.casefold() for name in (*given.basket, *given.item) if not name.lstrip("#").isdigit()}
    for number in candidates if named else ():
        if named <= set(map(str.casefold, rows[number])):
            return number, True
    first = next((n for n in candidates if not _is_title(rows[n], rows[n + 1 :], given)), filled[0])
    return first, given.header or _is_header(rows[first], rows[first + 1 :], given.layout)


def units(below: Rows) -> int:
    """Return how many of the rows under a header give the columns' units or types."""
    if len(below) < 2 or not below[0] or shape(below[0][0]) is not None:
        return 0
    row, flags = below[:2]
    # Orange gives each column a type, and below that a few of them a flag. No basket repeats its items as types do.
    if 2 < len(row) > len(set(row)) and _ORANGE_TYPES.issuperset(row + flags) and all(row):
        return 2 * (sum(map(bool, flags)) < len(row))
    options = any(cell.endswith("Response") for cell in row) and not row[0]  # a survey's second row of headings
    if not options and not all(re.fullmatch(_UNIT, cell) for cell in row):
        return 0
    # It could still be data, unless it lacks an id of the series below, or holds what no other row does.
    named = bool(set(row).difference(["", "s", "ms"], *below[1:]))
    return int(bool(_firsts(below[1:]).series) or (named and len(row) > 2 and not options))


def data(rows: Rows, header: list[str]) -> Rows:
    """Return the rows that are neither blank, nor the header again, nor totals."""
    rows = [row for row in rows if row and row != header]
    asides = set(filter(is_aside, {row[0] for row in rows}))
    return [r for r in rows if r[0] not in asides or (r[0][0] != "#" and any(map(str.isalpha, r[1:])))] or rows


def have_names(rows: Rows, header: list[str]) -> bool:
    """Tell whether rows start with their numbers, for which R's write.table gives no heading."""
    if len(header) < 2 or stem(header[-1]) or {len(row) for row in rows if row} != {len(header) + 1}:
        return False
    first, second, *_, last = map(Column, zip(*filter(None, rows), strict=True))
    shifted = role(header[0]).kind not in KEYS or bool(second.series) != bool(last.series)
    return shifted and first.running and first.numeric and len(second.stock) > 1


def _firsts(rows: Rows) -> Column:
    return Column([row[0] for row in rows if row])


def _is_title(row: list[str], following: Rows, given: Schema) -> bool:
    """A title is a few cells that are no data, above a wider header or above rows that it is set apart from."""
    cells = list(filter(None, row))
    if len(cells) > 4 or not (below := data(following[:100], row)):
        return False
    sizes, firsts = [sum(map(bool, other)) for other in below], _firsts(below)
    if cells[0].startswith("# ") and is_aside(cells[0]):
        return len(cells) < sizes[-1] or not _is_header(row, below)
    if is_number(row[0]):  # a research file may start with its number of baskets
        counts = row == [str(len(below))] or (len(row) == 1 < len(row[0]) and len(below) > 50)
        return counts and below[0][0] == "1" and firsts.running
    keyed = sum(role(cell).kind in (*KEYS, "item") for cell in cells) >= min(2, len(cells))
    stock = set(map(str.lower, chain.from_iterable(following)))
    if keyed or _is_data(row, below) or any(cell.lower() in stock and form(cell) == WORD for cell in cells[:2]):
        return False
    full = next(at for at, size in enumerate(sizes) if size == max(sizes) or 2 * size > max(4, *sizes))
    if any(sizes[at] > len(cells) and _is_header(below[at], below[at + 1 :]) for at in {0, full}):
        return True
    if len(cells) > 1 or given.header:
        return False
    gap = not following[0] and all(following[2:20][:-1])
    if " " in cells[0] or ":" in cells[0]:
        return gap or bool(max(sizes) > 1 and (firsts.series or re.search(_TITLE, cells[0])))
    capital = cells[0].istitle() and "".join(chain.from_iterable(below)).islower()
    return len(below) > 9 and len(cells[0]) > 3 and (gap or capital) and given.layout in (None, "basket")


def _is_data(row: list[str], below: Rows) -> bool:
    """Tell whether a row holds a list, or starts with an id of the same series as those below."""
    series = {shape(other[0]) for other in below[:MOST_TITLE_ROWS]} if below else {shape(row[0])}
    return shape(row[0]) in series - {None} or LIST in map(form, row[:50])


def _is_header(row: list[str], following: Rows, layout: str | None = None) -> bool | None:
    """Tell whether a row is unlike those below it, or return None where the signs are too weak to say."""
    below = data(following, row)
    if units(following) == 2 or (layout in (None, "one-hot", "table") and _heads_ticks(row, below)):
        return True
    if is_number(row[0]):  # unless it is 0, 1, 2 and so on, as pandas heads columns that have no names
        counting = row == list(map(str, range(len(row)))) and 1 < len(row) >= max(map(len, below), default=0) > 0
        return counting and layout != "arma" and not Column(list(chain.from_iterable(below))).numeric
    # A header comes again only where files were joined. A first row that often does is a basket.
    if _is_data(row, below) or following[:1] == [row] or 10 * following.count(row) > len(following):
        return False
    chance = _chance(row, below)
    if layout in ("table", "one-hot"):
        return chance < 1
    return chance < 0.005 or (None if chance < 0.05 else False)


def _chance(row: list[str], below: Rows) -> float:
    """Estimate how likely a row of data is to look as much like a header as this one, by a factor for each sign."""
    names, firsts, stock = list(filter(None, row[:200])), _firsts(below), set(chain.from_iterable(below))
    spans = _spans(row, below)
    columns = list(map(Column, islice(zip_longest(*below[:100], fillvalue=""), 50))) if spans else [firsts]
    fresh = [cell for cell in names if cell not in stock or is_number(cell)]
    chance = _SIGN ** (_contrasts(row, columns) if len(below) * len(row) > 1 else 0)
    if len(fresh) < 0.9 * len(names):  # headings may recur as values, but then far more must speak for them
        known = {role(stem(cell) or cell).kind for cell in fresh} - {""}
        keyed = role(row[0]).kind in KEYS and row[0] not in firsts.stock and bool(firsts.series)
        return 0 if keyed or chance < _SIGN or len(known) > 1 else 1
    for cell, kind in ((cell, role(stem(cell) or cell).kind) for cell in fresh):
        if len(row) == 1 and kind == "order" and (cell[-1] in "sS" or firsts.listed or not could_be_sold(cell)):
            chance *= _SIGN
        elif kind and could_be_sold(cell):
            chance *= 0.15
        elif kind:  # a known word is half a sign, unless it heads the ids or the only column
            leads = cell == row[0] and kind in (KEYS if len(row) > 1 else ("item",))
            chance *= _SIGN if leads else _SIGN**0.5
    numbered = Column([name for name in names if stem(name) is not None])
    if len(numbered.cells) >= len(names) - 1 and numbered.running and numbered.series.isdisjoint(map(shape, stock)):
        chance *= _SIGN
    if spans and len(row) > 1:  # where values recur, few rows have nothing but new ones
        chance *= prod((list(Counter(c.cells).values()).count(1) + 0.5) / (len(c.cells) + 1) for c in columns)
        chance *= 0.05 if len(row) > 2 and all(c.recurs for c in columns) and not share_a_stock(columns) else 1
    if (
        len(row) == 1 < max(map(len, below), default=0)
    ):  # among many items that all recur, a lone new word is half a sign
        counts = Counter(chain.from_iterable(below))
        chance *= _SIGN**0.5 if list(counts.values()).count(1) + 1 < _SIGN * counts.total() else 1
    return chance * (_SIGN if not row[0] and firsts.running else 1)


def _heads_ticks(row: list[str], below: Rows) -> bool:
    """Tell whether distinct cells stand above zeros and ones, or above themselves and gaps. Ids may come first."""
    if len(row) < 2 or len(set(row)) < len(row) or not below or max(map(len, below)) > len(row):
        return False
    if all(map({"0", "1", ""}.issuperset, below)):
        return not {"0", "1"}.issuperset(row) and max(map(len, below)) > 1
    cells = {(heading, cell) for other in below[:50] for heading, cell in zip(row[1:], other[1:], strict=False)}
    others = [cell for heading, cell in cells if cell != heading or is_flag(cell)]
    gaps = any(cell != heading for heading, cell in cells)
    return gaps and len(others) < len(cells) and all(present(cell) is False for cell in others)


def _contrasts(row: list[str], columns: list[Column]) -> int:
    """Count the words of a row that stand above ids, numbers, dates, lists or flags."""
    letters = {cell.lower() for column in columns for cell in column.stock if len(cell) == 1 and cell.isalpha()}
    flags = len(columns) > 1 and any(letters <= set(pair) for pair in ("x", "tf", "yn"))
    worded = (c for cell, c in zip(row, columns, strict=False) if cell and shape(cell) is None and not is_flag(cell))
    typed = (c.holds(WHOLE, FRACTION, DATE, LIST) or c.series or (flags and c.filled and c.flagged) for c in worded)
    return sum(map(bool, typed))


def _spans(row: list[str], below: Rows) -> bool:
    """Tell whether the rows below fit under `row`, and fill or skip its columns as those of a table do."""
    if len(below) > 2 and set(map(len, below)) == {len(row) + 1}:  # one column has no heading
        return len(row) > 2
    tabular = sum(len(other) == len(row) or "" in other for other in below)
    return 2 * tabular > len(below) and max(map(len, below)) <= len(row)
