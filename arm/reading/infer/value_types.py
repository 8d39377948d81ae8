"""Deciding how the columns that are calculated with spell their numbers and dates."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain, compress, pairwise

from arm.data.schema import Schema
from arm.reading.cells import NULLS
from arm.reading.infer.profile import DATE, Column
from arm.reading.infer.sample import Sample
from arm.reading.questions import question

Values = Callable[[Schema, int], Iterable[str]]
"""Gives the cells of a column, as far beyond the sample as the input can be read again."""

_COMMA = r"\d,(\d\d?|\d{4,})\b|\.\d{3},|\.\d{3}\.|\b0,\d|\d{4},\d"
_POINT = r"\d\.(\d\d?|\d{4,})\b|,\d{3}\.|,\d{3},|\b0\.\d|\d{4}\.\d"
_ENOUGH_HEADS = 10
_DAY_AND_MONTH = r"(\d\d?)[-/](\d\d?)[-/]\d\d"


def with_types(plan: Schema, sample: Sample, values: Values) -> Schema:
    """Give a plan the type and notation of each column that it calculates with, and say which are carried down."""
    types = dict(plan.types)
    columns = chain.from_iterable(sample.used_by(keyword) for keyword in ("where", "amount", "group"))
    binned = [column for column in sample.columns if column.place in dict(plan.edges)]
    binned += [column for column in sample.columns if column.place == plan.repeat]
    new = {c: "date" if c.holds(DATE) else "number" if _holds_numbers(c) else "text" for c in (*columns, *binned)}
    new = {column: kind for column, kind in new.items() if column.place not in types}
    as_text = [
        c for c in new if any(isinstance(row[c.place], str) for row in sample.sheet.sample[-9:] if row[c.place :])
    ]
    if plan.group is not None and sample.names.matches(plan.group):  # its cells are taken as they stand
        as_text = [c for c in as_text if c in (*sample.used_by("where"), *sample.used_by("amount"), *binned)]
    if plan.decimal is None and (numbers := [column for column in as_text if new[column] == "number"]):
        plan = plan._replace(decimal=_decimal(sample, numbers))
    for column in as_text:
        if plan.dayfirst is None and new[column] == "date" and re.match(_DAY_AND_MONTH, column.filled[0]):
            plan = plan._replace(dayfirst=_dayfirst(sample, column, values(plan, column.place)))
    if plan.layout == "long":  # an amount on the first row is spent once, so it must stay there
        asked = [c for c in sample.used_by("where") if c in new and c not in sample.used_by("amount")]
        keys = [column for column in sample.columns if column.place in plan.basket]
        plan = plan._replace(carried=(*plan.carried, *(c.place for c in asked if _heads_baskets(c, keys))))
    return plan._replace(types=(*plan.types, *((column.place, kind) for column, kind in new.items())))


def _heads_baskets(column: Column, key: list[Column]) -> bool:
    """Tell whether a column is filled only on first rows, in enough baskets of several rows to be no accident."""
    keys = list(zip(*(part.cells for part in key), strict=True))
    later = [False, *(not below[0] or below == above for above, below in pairwise(keys))]
    heads = [bool(column.cells[row]) for row, (first, second) in enumerate(pairwise(later)) if second and not first]
    return not any(compress(column.cells, later)) and sum(heads) >= max(2, min(len(heads), _ENOUGH_HEADS))


def _holds_numbers(column: Column) -> bool:
    from arm.reading.notation import number

    def reads(cell: str) -> bool:
        for mark in ".,":
            with suppress(ValueError):
                return number(cell, mark) is not None
        return False

    return 2 * sum(map(reads, column.stock - NULLS)) >= len(column.stock - NULLS)


def _decimal(sample: Sample, columns: list[Column]) -> str:
    """Take the mark from the columns in use, or else from any other column of numbers."""
    for witnesses in (columns, [column for column in sample.edges if column.numeric and not column.holds(DATE)]):
        cells = "\n".join(chain.from_iterable(column.stock for column in witnesses))
        if len(marks := [mark for mark, sign in ((",", _COMMA), (".", _POINT)) if re.search(sign, cells)]) == 1:
            return marks[0]
    doubtful = (cell for column in columns for cell in column.filled)
    if example := next((cell for cell in doubtful if "," in cell or ("." in cell and sample.sheet.sep == ";")), None):
        choices = [({"decimal": ","}, "1,5 is one and a half"), ({"decimal": "."}, "1.5 is one and a half")]
        raise question(f"In {sample.sheet.name}, the mark in {example!r} may part decimals or thousands", choices)
    return "."


def _dayfirst(sample: Sample, column: Column, later: Iterable[str]) -> bool:
    for cell in chain(column.stock, later):
        if (parts := re.match(_DAY_AND_MONTH, cell)) and max(int(parts[1]), int(parts[2])) > 12:
            return int(parts[1]) > 12
    choices = [({"dayfirst": True}, "the day comes first"), ({"dayfirst": False}, "the month comes first")]
    raise question(f"In {sample.sheet.name}, the date {column.filled[0]!r} can be read in two ways", choices)
