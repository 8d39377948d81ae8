"""The first rows of a sheet, and what each of its columns is for."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import chain, zip_longest
from typing import Any

from arm.data.schema import Schema
from arm.reading.cells import padding, text, unbracketed
from arm.reading.columns import Columns
from arm.reading.headings import BARE_NAME, KEYS, role, stem
from arm.reading.infer import first_rows
from arm.reading.infer.profile import DATE, MOST_CATEGORIES, WORD, Column, pooled
from arm.reading.sheet import WEIGHT, Row, Sheet
from arm.runtime.errors import OptionError

MEASURES = ("amount", "price", "count", "quantity")
_MOST_CELLS = 6000


class Sample:
    """The rows of data among a sheet's first, as trimmed text without padding or a blank margin.

    A first row that may or may not be a header is `doubtful`, and is taken for data.
    """

    def __init__(self, sheet: Sheet, given: Schema) -> None:
        self.sheet, self.given = sheet, given
        widest = max(map(len, sheet.sample), default=0)
        enough = (given.skip or 0) + max(2 * first_rows.MOST_TITLE_ROWS, _MOST_CELLS // max(1, widest))
        rows, margin = _texts(sheet.sample[:enough]), 0
        while sheet.names is None and any(rows) and not any(row[0] for row in rows if row):
            rows, margin = [row[1:] for row in rows], margin + 1
        self.skip, headed = first_rows.start(rows, given) if sheet.names is None else (0, True)
        self.headed, self.doubtful, self.units = bool(headed), headed is None, 0
        headings, rows = list(map(text, sheet.names or ())), rows[self.skip :]
        if sheet.names is None and headed and rows:
            headings, self.units = list(map(text, sheet.sample[self.skip][margin:])), first_rows.units(rows[1:])
            rows = rows[1 + self.units :]
            headings[:0] = [""] * first_rows.have_names(rows, headings)
        self.header = (*[""] * margin, *headings)
        self.titled = len(_trimmed(headings))
        """How many columns the headings reach over."""
        rows = first_rows.data(rows, headings)
        self.padding, self.brackets = padding(rows), _are_enclosed(rows)
        rows = [list(map(unbracketed, row)) for row in rows] if self.brackets else rows
        self.rows = [row for row in rows if _trimmed(row, self.padding)]
        width = max([self.titled, *map(len, self.rows)])
        blanks = [""] * (max(margin + width, 0 if headed else widest) - len(self.header))
        self.names = Columns(sheet.name, [*self.header, *blanks])
        cells = chain(zip_longest(*self.rows, fillvalue=""), [("",) * len(self.rows)] * width)
        self.columns = list(map(Column, cells, range(margin, margin + width), self.names.headings[margin:]))
        self.edges = self.columns[:100] + self.columns[100:][-20:]
        """The columns in which to look for ids, dates and totals. The middle of a very wide table is all items."""
        self.basket = tuple(self.column(name, "basket") for name in given.basket)
        self.items = tuple(self.column(name, "item") for name in given.item)
        self.reserved = {*self.used_by("group"), *(c for c in self.columns[-1:] if c.heading == WEIGHT)}
        """The columns that have another job than to hold items."""
        if given.repeat is not None:
            self.reserved.add(self.column(given.repeat, "repeat"))
        if self.headed:
            self._give_roles()

    def _give_roles(self) -> None:
        """Believe each heading unless the values contradict it. Book may be a product, and Price "high" or "low"."""
        filled = [column for column in self.edges if column.filled]
        for column in self.edges:
            is_shopify = column.heading == "Name" and "Lineitem name" in self.header
            kind, rank = ("order", -1) if is_shopify else role(column.heading)
            if not kind:
                continue
            numbers_rows = kind in (*KEYS, "index") and column.running
            if column.ticked and not numbers_rows and 3 * sum(c.ticked for c in filled) > 2 * max(3, len(filled)):
                contradicted = True
            elif kind in MEASURES:
                contradicted = column.holds(WORD) and column.absence is None
            elif rank == BARE_NAME:  # items recur, as the names of people do not
                contradicted = len(column.stock) > max(20, 0.98 * len(column.filled))
            else:
                contradicted = column.fractional or (column.flagged and column.place > 0 and len(filled) > 3)
            column.kind, column.rank = ("", 0) if contradicted else (kind, rank)

    def column(self, name: Any, keyword: str) -> Column:
        """Return the column that an option names."""
        place = self.names.find(name, keyword)
        return next((c for c in self.columns if c.place == place), None) or Column([""] * len(self.rows), place)

    def used_by(self, keyword: str) -> list[Column]:
        """Return the columns that one of `where`, `amount` and `group` uses."""
        if (expression := getattr(self.given, keyword)) is None:
            return []
        from arm.reading.expressions import names_in

        names = [expression] if keyword == "group" and self.names.matches(expression) else names_in(keyword, expression)
        try:
            return [self.column(name, keyword) for name in names]
        except OptionError as error:
            hint = " Text goes in single quotes, as in Country = 'France'." * (keyword == "where")
            raise OptionError(error.message, hint) from None

    def having(self, *kinds: str) -> list[Column]:
        """Return the columns whose headings are of these kinds, the most preferred first."""
        return sorted((c for c in self.edges if c.kind in kinds), key=lambda c: (kinds.index(c.kind), c.rank))

    @cached_property
    def tabular(self) -> bool:
        """Whether it is filled as a table is, and not from the left for as long as each basket lasts."""
        if self.even or self.overflow or not self.headed:
            return self.even
        numbered = stem(self.columns[-1].heading) and len(set(map(len, self.rows))) > 1
        return not all(map(all, self.rows)) or (self.worded and not numbered)

    @cached_property
    def even(self) -> bool:
        """Whether nearly all rows are equally long."""
        lengths = Counter(map(len, self.rows))
        return lengths[max(lengths, default=0)] >= 0.95 * len(self.rows)

    @cached_property
    def worded(self) -> bool:
        """Whether it has headings that say more than V1, V2 or 0, 1 would."""
        return self.titled > 1 and any(column.heading and stem(column.heading) != "" for column in self.edges)

    @cached_property
    def overflow(self) -> list[Column]:
        """The last heading's column and those beyond it, where rows run on as they do under "id,items"."""
        runs_on = self.titled and 10 * sum(len(row) > self.titled for row in self.rows) > len(self.rows)
        return self.columns[self.titled - 1 :] if runs_on else []

    @cached_property
    def keys(self) -> list[Column]:
        """The columns whose headings say that they identify something, the best first."""
        taken = {*self.items, *self.reserved, *self.overflow[:1]}
        keys = [column for column in self.having(*KEYS) if column.filled and column not in taken and not column.listed]
        return sorted(keys, key=lambda column: column.kind == "id" and column.distinct)  # that one numbers the rows

    @cached_property
    def row_ids(self) -> Column | None:
        """The first column, if it identifies the rows though its heading may not say so."""
        first, *others = self.columns
        if first.numeric:  # a few small numbers are rather quantities
            like_ids = len(first.cells) > (2 if first.running else 9) or min(map(len, first.cells)) > 2
        else:
            before_flags = self.given.layout != "table" and not first.recurs and all(c.ticked for c in others)
            like_ids = bool(first.series) or len(first.stock) > MOST_CATEGORIES or before_flags
        like_ids = like_ids and first.distinct and not (first.flagged or first.fractional or first.listed)
        like_ids = like_ids and not stem(first.heading)
        return first if others and first not in self.items and (like_ids or self.headed > bool(first.heading)) else None

    @cached_property
    def data(self) -> list[Column]:
        """The columns that are not ids, dates, totals or the like."""
        numbers = (column for column in self.having("index", "date", "store", *MEASURES) if column.numeric)
        others = {self.row_ids, *self.basket, *self.keys, *self.reserved, *numbers}
        others.update(c for c in self.edges if not c.flagged and (c.holds(DATE) or (len(c.stock) > 5 and c.running)))
        return [column for column in self.columns if column not in others]

    @cached_property
    def two_words(self) -> list[str]:
        """The two words that fill every column, the rarer first, if they may be yes and no in another language."""
        if not self.headed or len(self.data) < 3 or len(self.data[0].stock) > 2 or self.data[0].absence is not None:
            return []
        cells = pooled(self.data)
        return sorted(sorted(cells.stock), key=cells.filled.count) if len(cells.stock) == 2 else []

    def recurs_later(self, column: Column) -> bool:
        """Tell whether a value stands twice in all the sheet's first rows. Scattered keys need that many to show it."""
        cells = (text(row[column.place]) for row in self.sheet.sample if len(row) > column.place)
        return Column([cell for cell in cells if cell != column.heading]).recurs

    def describes(self, column: Column) -> bool:
        """Tell whether a column numbers the rows, dates them or counts their items. Among dates, a date is an item."""
        at = column.place - self.columns[0].place
        if column.holds(DATE):
            rest = pooled(other for other in self.columns[at + 1 :] if not other.holds(DATE))
            return bool(rest.filled) and not rest.holds(DATE, share=0.5) and column.stock.isdisjoint(rest.stock)
        if self.even or not all(row[at : at + 1] == [str(sum(map(bool, row[at + 1 :])))] for row in self.rows):
            return len(column.stock) > 19 and column.running
        return len(self.rows) > (1 if not at and pooled(self.columns[1:]).holds(WORD, share=0.5) else 4)


def _trimmed(row: list[str], filler: str = "") -> list[str]:
    while row and row[-1] in ("", filler):
        row.pop()
    return row


def _texts(rows: Sequence[Row]) -> first_rows.Rows:
    """Spell all cells in the quickest way that their types allow."""
    for spell in (str.strip, lru_cache(None, typed=True)(text)):
        with suppress(TypeError):
            return [_trimmed(list(map(spell, row))) for row in rows]
    return [_trimmed(list(map(text, row))) for row in rows]


def _are_enclosed(rows: first_rows.Rows) -> bool:
    """Tell whether each row ends in a list whose brackets have been cut apart with its cells, as in T1,{a,b}."""
    enclosed = all(row[-1][-1] in "]}" and any(cell.startswith(("[", "{")) for cell in row[:3]) for row in rows)
    return enclosed and any("[" not in row[-1] and "{" not in row[-1] for row in rows)
