"""Rows that hold no data: blank ones, totals and notes, the header again, and those that lack their key."""

import re
from collections import Counter
from functools import partial
from typing import Any

from arm.reading.cells import NULL_PATTERN, NULLS, is_number, text
from arm.reading.headings import ASIDES, is_aside
from arm.reading.load.labels import Memo
from arm.reading.load.tables import cell_kit
from arm.reading.sheet import ITEMS, Plan, Sheet, Table, used
from arm.runtime.errors import ReadError

_OTHER_SEPARATOR = r"\w*\d *[,;\t] *[^\d\s].*"


class Strays:
    """Finds such rows in a sheet. Each gives itself away in its key or its first cell, and only then is read whole."""

    def __init__(self, sheet: Sheet, plan: Plan) -> None:
        self.source, self.plan = sheet.name, plan
        grid = sheet.names is None and sheet.layout is None  # elsewhere, only a key can be amiss
        telling = plan.basket if plan.merged else [min(used(plan), default=0)] * grid
        self.tests = {place: Memo(partial(self._is_odd, place)) for place in telling}
        head = range(len(plan.columns) if plan.tail is None else plan.tail) if grid else ()
        self.places = {*plan.basket, *plan.item} if plan.merged else {*head, *telling}
        """The columns by which a row is judged, beside the tail."""
        self.has_ids = plan.distinct and plan.layout == "id-basket"

    def removed(self, table: Table, left_out: Counter[str]) -> Table:
        """Return the rows of data, and count the others."""
        cells = cell_kit(table)
        for place, is_odd in self.tests.items():
            heading = re.escape("".join(self.plan.columns[place : place + 1]))
            hint = f"^(|{heading}|{NULL_PATTERN}|{ASIDES}|{_OTHER_SEPARATOR})$"
            if len(suspects := cells.failing(table[place], is_odd, hint)):
                rows = cells.listed(cells.taken(table, suspects))
                faults = {number: self._fault(self._texts(rows, row)) for row, number in enumerate(suspects)}
                left_out.update(filter(None, faults.values()))
                table = cells.without(table, [number for number, fault in faults.items() if fault is not None])
        return table

    def _is_odd(self, place: int, value: Any) -> bool:
        cell = text(value)
        if self.has_ids and not cell.isalnum() and re.fullmatch(_OTHER_SEPARATOR, cell):
            raise ReadError(f"In {self.source}, the row {cell[:60]!r} has a separator of its own. Use one in all rows.")
        return not cell or cell in NULLS or cell in self.plan.columns[place : place + 1] or is_aside(cell)

    def _texts(self, table: Table, row: int) -> dict[int, str]:
        cells = {place: column[row] for place, column in table.items() if place in self.places or self._in_tail(place)}
        if ITEMS in table and self.plan.tail is not None:
            cells.update(enumerate(table[ITEMS][row] or (), self.plan.tail))
        return {place: text(cells[place]) for place in sorted(cells)}

    def _in_tail(self, place: Any) -> bool:
        return place != ITEMS and self.plan.tail is not None and place >= self.plan.tail

    def _fault(self, cells: dict[int, str]) -> str | None:
        """Return why a row is not data, which is "" for a blank one, or None if it is data."""
        plan = self.plan
        if not (filled := {place: cell for place, cell in cells.items() if cell}):
            return ""
        headings = {place: plan.columns[place] for place in cells if any(plan.columns[place : place + 1])}
        if filled == headings and len(filled) >= min(2, sum(map(bool, plan.columns))):
            return "repeated header"
        if self._is_aside(filled):
            return "totals or note row"
        for place in plan.basket if plan.merged else ():
            is_word = cells[place] == "NA" and place in plan.worded
            if (cells[place] in NULLS and not is_word) or not (cells[place] or place in plan.carried):
                return "keyless row"
        return None

    def _is_aside(self, filled: dict[int, str]) -> bool:
        """Tell whether a row's filled cells are a comment, or a label such as "Total" with nothing but numbers."""
        plan, ((place, label), *others) = self.plan, filled.items()
        if label in plan.wares or not is_aside(label):
            return False
        if label.startswith("# "):
            return True
        # Alone where items stand, "Total" and "All" are products.
        may_be_item = plan.layout != "long" and not plan.ticks and (place in plan.item or self._in_tail(place))
        bare = not others and not any(char.isdigit() or char == ":" for char in label)
        return all(is_number(cell) for _, cell in others) and not (may_be_item and bare)
