"""What a plan says of each row. The blocks of both kits are taken through the same steps here."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

from arm.reading.cells import TRIMS, day, negative, not_an_item, present, returned, text
from arm.reading.columns import Columns
from arm.reading.listed import members
from arm.reading.load.labels import Book, Memo, Numbering, cleaned
from arm.reading.load.strays import Strays
from arm.reading.load.tables import CONSTANT, KEY, ROW, cell_kit, kit, length, tables
from arm.reading.sheet import ITEMS, Plan, Sheet, Table, by_columns, only_items, used
from arm.runtime.errors import ReadError
from arm.runtime.messages import Option

_BYTES_PER_ROW = 20
_BLANK, _DROPPED = 1, 2


class Loaded(NamedTuple):
    """A piece, the rows of data that it was made from, and what was left out, by reason."""

    piece: Table
    rows: int
    left_out: Counter[str]


class Loader:
    """Turns the blocks of one sheet into pieces. Unless cells are carried down, any thread may load any block."""

    def __init__(self, sheet: Sheet, plan: Plan, book: Book, groups: Numbering) -> None:
        self.sheet, self.plan, self.book = sheet, plan, book
        self.names, self.strays = Columns(sheet.name, plan.columns), Strays(sheet, plan)
        self.apart = sorted({*used(plan._replace(tail=None)), *self.strays.places})
        """The columns that are needed by themselves, and not just as a part of the tail."""
        self.code = Memo(self._listed_code) if plan.padding or plan.trim or plan.ticks else book
        tail = () if plan.tail is None else range(plan.tail, len(plan.columns))
        self.ticks, binned = set(plan.ticks), dict(plan.edges)
        self.coders = {place: self._coder(place) for place in (*plan.item, *tail) if place not in binned}
        tests = ((plan.quantity, returned), (plan.refund, negative)) if plan.layout == "long" else ()
        self.returns = [(place, Memo(test)) for place, test in tests if type(place) is int]
        self.day_code, self.lack = Memo(_day_code), Memo(self._lack)
        self.first_row: dict[int, Any] = {}
        self.calculator = None
        if not only_items(plan):
            from arm.reading.load.calculating import Calculator

            self.calculator = Calculator(self.names, plan, groups)

    def blocks(self) -> Iterable[Any]:
        """Return the blocks to load."""
        return self.sheet.blocks(self.plan, sorted({*used(self.plan), *self.apart}))

    def load(self, block: Any) -> list[Loaded]:
        """Load a block."""
        loaded = []
        for table in tables(self.sheet.name, block, self.plan, self.apart):
            try:
                loaded.append(self._loaded(table))
            except TypeError:  # which only hashing raises
                raise not_an_item(f"In {self.sheet.name}", self._cells(cell_kit(table).listed(table))) from None
        return loaded

    def _cells(self, table: Table) -> Iterable[Any]:
        for name, column in table.items():
            if self.plan.layout == "list" and name in self.plan.item:
                yield from (item for cell in column for item in self._members(cell))
            else:
                yield from (item for cell in column for item in cell) if name == ITEMS else column

    def _loaded(self, table: Table) -> Loaded:
        plan, calculator, left_out = self.plan, self.calculator, Counter[str]()
        table = self.strays.removed(table, left_out)
        table = self._carried(cell_kit(table).listed(table)) if plan.carried else table
        cells, rows, piece = cell_kit(table), length(table), {}
        if calculator:
            table, numbers = calculator.chosen(table, left_out)
            piece = {} if plan.basket else {ROW: numbers}
        for place, test in self.returns:
            table = cells.without(table, returns := cells.failing(table[place], test))
            left_out["return"] += len(returns)
        if plan.layout == "long" and (plan.group, plan.repeat) != (None, None):
            table = self._with_items(table, left_out)
        piece |= {ITEMS: self._items(table)} | (calculator.columns(table, left_out) if calculator else {})
        key = [table[place] for place in plan.basket]
        if plan.layout == "long":
            piece |= {(CONSTANT, self.names.name(c)): cells.days(table[c], self.day_code) for c in plan.constant}
            piece = cells.purchases(piece, key)
        elif key:
            piece[KEY] = cells.keys(key)
        if calculator or cells is not kit("plain") or by_columns(_BYTES_PER_ROW * rows):
            piece = kit("arrays").joined([piece])
        return Loaded(piece, rows, left_out)

    def _with_items(self, table: Table, left_out: Counter[str]) -> Table:
        """Leave out early the rows without an item, so that they have no say in their basket's group or count."""
        import numpy as np

        lacks = np.asarray(cell_kit(table).mapped(table[self.plan.item[0]], self.lack))
        left_out.update({"blank name": int((lacks == _BLANK).sum()), "dropped item": int((lacks == _DROPPED).sum())})
        kept: Table = cell_kit(table).without(table, lacks.nonzero()[0])
        return kept

    def _lack(self, value: Any) -> int:
        if cleaned(value) is None:
            return _BLANK
        return _DROPPED * (self.plan.code is None and self.book.labels([value])[0] is None)  # a code may rename it

    def _items(self, table: Table) -> Any:
        """Return the codes of each row's items or, in the long layout, of its one item."""
        plan, cells = self.plan, cell_kit(table)
        if ITEMS in table:
            return cells.coded(table[ITEMS], self.code)
        if plan.layout == "list":
            return cells.split(table[plan.item[0]], plan.mark, self._members, self.code)
        if plan.layout != "long":
            return cells.zipped(
                [cells.mapped(table[place], code) for place, code in self.coders.items()], length(table)
            )
        if plan.code is None:
            return cells.mapped(table[plan.item[0]], self.code)
        return cells.paired(table[plan.code], table[plan.item[0]], self.book)

    def _carried(self, table: Table) -> Table:
        """Fill the blanks of the carried columns from the first row of their basket."""
        key, carried = self.plan.basket, self.plan.carried
        for row, start in enumerate(table[key[0]]):
            if not self.first_row or (text(start) and any(table[c][row] != self.first_row[c] for c in key)):
                self.first_row = {place: table[place][row] for place in (*key, *carried)}
            for place in carried:
                if not text(table[place][row]):
                    table[place][row] = self.first_row[place]
        return table

    def _coder(self, place: int) -> Memo:
        """Return what gives the code of a cell in one column of items."""
        if self.plan.layout not in ("one-hot", "table"):
            return self.code
        heading = self.sheet.names[place] if self.sheet.names else ""  # a DataFrame's may be a number, which stays one
        column = self.plan.columns[place] or self.names.name(place) if isinstance(heading, str) else heading
        return Memo(partial(self._tick_code if place in self.ticks else self._value_code, column))

    def _listed_code(self, value: Any) -> int:
        if self.plan.ticks:
            return int(self.coders[value][True]) if value in self.ticks else 0
        if self.plan.trim and isinstance(value, str):
            value = TRIMS[self.plan.trim](value)
        return 0 if self.plan.padding and text(value) == self.plan.padding else int(self.book[value])

    def _value_code(self, column: Any, value: Any) -> int:
        return 0 if text(value) in ("", "?") else self.book.of_column(column, f"{column}={text(value)}")

    def _tick_code(self, column: Any, value: Any) -> int:
        there = text(value) == self.plan.yes if self.plan.yes else present(value)
        if there is None and text(value) != text(column):
            raise ReadError(
                f"In {self.sheet.name}, the column {column} holds {text(value)!r:.60}, which is neither yes, no nor a "
                "quantity. Correct it, or mine column=value items with ",
                Option("layout", "table"),
                ".",
            )
        return 0 if there is False else self.book.of_column(column, column)

    def _members(self, cell: Any) -> Iterable[Any]:
        try:
            return members(cell, self.plan.mark, self.plan.field)
        except ValueError:
            problem = f"In {self.sheet.name}, {cell!r:.80} is not a whole JSON or Python list. Repair it."
            raise ReadError(problem) from None


def _day_code(value: Any) -> int:
    from zlib import crc32

    return crc32(day(value).encode(errors="replace")) >> 1
