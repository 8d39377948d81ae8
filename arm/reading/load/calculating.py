"""The columns that are worked out for each row: `where`, `amount`, `group`, `repeat`, and the numbers for `bins`."""

from collections import Counter
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pyarrow as pa

from arm.data.buffers import to_arrow
from arm.reading.cells import NULLS, is_flat, text
from arm.reading.columns import Columns
from arm.reading.expressions import evaluated, names_in
from arm.reading.headings import KEYS, role
from arm.reading.load import columnar
from arm.reading.load.columnar import filled, floats, nulled
from arm.reading.load.labels import Memo, Numbering, cleaned
from arm.reading.load.summary import UNKNOWN, UNMET, UNPRICED
from arm.reading.load.tables import AMOUNTS, BINS, GROUP, REPEAT, cell_kit, length
from arm.reading.notation import moment, number
from arm.reading.sheet import Plan, Table
from arm.runtime.errors import OptionError, ReadError
from arm.runtime.messages import Option

_TYPES = {"text": pa.string(), "number": pa.float64(), "date": pa.timestamp("us")}
_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
_MOST_REPEATS = 2**31 - 2


class Calculator:
    """Works on the tables of one sheet, from either kit."""

    def __init__(self, names: Columns, plan: Plan, groups: Numbering) -> None:
        self.names, self.plan, self.groups = names, plan, groups
        named = plan.group is not None and names.matches(plan.group)
        self.group_column = names.find(plan.group, "group") if named else None
        keywords = [keyword for keyword in ("where", "amount", "group") if getattr(plan, keyword) is not None]
        self.inputs = {each: self._inputs(each) for each in keywords if each != "group" or not named}

    def _inputs(self, keyword: str) -> dict[str, tuple[int, str]]:
        """Return the column and the type for each name in an expression.

        Ids and codes are text, and other numbers and dates are what they look like, unless the expression can only
        be understood the other way, as in `order_id > 100` and `zip LIKE '10%'`.
        """
        expression, types = getattr(self.plan, keyword), dict(self.plan.types)
        places = {name: self.names.find(name, keyword) for name in names_in(keyword, expression)}
        typed = [name for name, place in places.items() if types[place] != "text"]
        ids = {name for name in typed if role(self.plan.columns[places[name]]).kind in (*KEYS, "item")}
        errors = []
        for others in (set(each) for size in range(4) for each in combinations(typed, size)):
            inputs = {name: (c, "text" if name in ids ^ others else types[c]) for name, c in places.items()}
            blanks = {name: pa.nulls(2, _TYPES[kind]) for name, (_, kind) in inputs.items()}
            try:
                evaluated(keyword, expression, blanks, 2)
                return inputs
            except OptionError as error:
                errors.append(error)
        raise errors[0]

    def chosen(self, table: Table, left_out: Counter[str]) -> tuple[Table, Any]:
        """Return the rows that meet `where`, and their numbers from 1."""
        if "where" not in self.inputs:
            return table, np.arange(1, length(table) + 1)
        verdicts = self._evaluated("where", table)
        left_out.update({UNMET: len(verdicts) - verdicts.true_count, UNKNOWN: verdicts.null_count})
        rows = np.flatnonzero(filled(verdicts, False))
        return cell_kit(table).taken(table, rows), rows + 1

    def columns(self, table: Table, left_out: Counter[str]) -> Table:
        """Return each row's amount, its group, its count plus one, and its numbers for bins, if asked for."""
        found: Table = {(BINS, self.names.name(place)): self._numbers(table, place) for place, _ in self.plan.edges}
        if "amount" in self.inputs:
            amounts = floats(self._evaluated("amount", table))
            left_out[UNPRICED] += len(amounts) - int(np.count_nonzero(known := np.isfinite(amounts)))
            found[AMOUNTS] = np.where(known, amounts, 0.0)
        if self.group_column is not None:
            found[GROUP] = _mapped(table, self.group_column, self._group, "i")
        elif "group" in self.inputs:
            groups = self._evaluated("group", table)
            groups = groups.cast(pa.float64()) if pa.types.is_decimal(groups.type) else groups
            if not is_flat(groups.type):
                raise OptionError(Option("group"), f" must give text, a number or a date, not {groups.type}.")
            found[GROUP] = columnar.mapped(groups, Memo(self._group))
        if self.plan.repeat is not None:
            counts = self._numbers(table, self.plan.repeat)
            for wrong in counts[(counts < 0) | (counts > _MOST_REPEATS) | (counts > np.floor(counts))][:1]:
                problem = f"In {self.names.source}, {self.names.name(self.plan.repeat)} holds {wrong:g}, but "
                raise ReadError(problem, Option("repeat"), " needs a whole number of baskets. Correct it.")
            found[REPEAT] = np.nan_to_num(counts + 1).astype(np.int32)
        return found

    def _evaluated(self, keyword: str, table: Table) -> Any:
        columns = {name: self._typed(table, *column) for name, column in self.inputs[keyword].items()}
        return evaluated(keyword, getattr(self.plan, keyword), columns, length(table))

    def _typed(self, table: Table, place: int, kind: str) -> Any:
        """Return a column as an Arrow array of one of the `_TYPES`, in which a blank is null."""
        if kind == "text":
            return columnar.texts(table[place])
        if getattr(table[place], "type", None) == _TYPES[kind] and kind == "date":
            return table[place]
        values = self._numbers(table, place, kind)
        cells = values if kind == "number" else np.round(np.nan_to_num(values) * 1e6).astype(np.int64)
        return nulled(to_arrow(cells), np.isnan(values)).cast(_TYPES[kind])

    def _numbers(self, table: Table, place: int, kind: str = "number") -> Any:
        """Return a column as floats, with NaN for a blank. A date is its seconds from 1970."""
        column, stored = table[place], getattr(table[place], "type", pa.null())
        if pa.types.is_timestamp(stored):
            return floats(pa.compute.local_timestamp(column).cast(pa.int64())) / _PER_SECOND[stored.unit]
        if pa.types.is_integer(stored) or stored == pa.float64():
            return floats(column)
        return _mapped(table, place, partial(self._read, place, kind), "d")

    def _read(self, place: int, kind: str, value: Any) -> float:
        try:
            if kind == "date":
                return moment(value, bool(self.plan.dayfirst))
            return number(value, self.plan.decimal or ".")
        except (ValueError, OverflowError):
            raise ReadError(
                f"In {self.names.source}, the column {self.names.name(place)} holds {text(value)!r:.60}, which is not "
                f"a {kind} like its others. Correct it, or check ",
                Option("dayfirst" if kind == "date" else "decimal"),
                ".",
            ) from None

    def _group(self, value: Any) -> int:
        label = cleaned(value)
        if isinstance(label, float) and label.is_integer():
            label = int(label)
        return int(self.groups[None if label in NULLS and label not in ("NA", "None") else label])


def _mapped(table: Table, place: int, function: Any, typecode: str) -> Any:
    return np.asarray(cell_kit(table).mapped(table[place], Memo(function), typecode), typecode)
