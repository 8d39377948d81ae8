"""From the chosen reading to a complete plan, and the notices that go with it."""

import re
from collections.abc import Iterable
from typing import Any

from arm.reading.cells import day, is_flag, negative, present, uncounted
from arm.reading.evidence import mostly
from arm.reading.headings import is_aside
from arm.reading.infer.profile import DATE, WORD, Column, pooled
from arm.reading.infer.proposals import PLACES, Proposal, named_item
from arm.reading.listed import naming
from arm.reading.questions import MEANINGS
from arm.reading.sheet import WEIGHT, Plan
from arm.runtime.errors import OptionError, ReadError
from arm.runtime.messages import Message, Option


def completed(reading: Proposal) -> Plan:
    """Return the plan that carries out a reading, or refuse options that its layout cannot honour."""
    sample, layout, key = reading.sample, reading.layout, reading.key
    sheet, given = sample.sheet, sample.given
    if both := [column.place for column in key if column in reading.items]:
        problem = f"In {sheet.name}, {sample.names.listing(both)} cannot be both "
        raise OptionError(problem, Option("basket"), " and ", Option("item"), ".")
    for keyword, needed in (("amount", "long"), ("code", "long"), ("bins", "table")):
        if getattr(given, keyword) is not None and layout != needed:
            problem = f" is for the {needed} layout, but {sheet.name} has the {layout} layout. Leave it out, or give "
            raise OptionError(Option(keyword), problem, Option("layout", needed), ".")
    plan = sample.names.placed(given)._replace(format=sheet.format, sep=sheet.sep, layout=layout)
    plan = plan._replace(basket=_places(key), item=_places(reading.items))._replace(**_DETAILS[layout](reading))
    if layout == "long" or (sample.basket and layout not in PLACES):
        plan = plan._replace(merged=True, worded=_places(c for c in key if c.holds(WORD) and not c.series))
    elif key and layout != "one-hot" and given.layout not in MEANINGS and not sample.basket:
        # A count, a date or a customer may repeat. An id that turns out to is a sign of a row per purchase.
        may_repeat = key[0].kind == "customer" or (sample.describes(key[0]) and not key[0].running)
        plan = plan._replace(distinct=not may_repeat and not any(column.bracketed for column in reading.items[:1]))
    if sheet.names is None:
        plan = plan._replace(skip=sample.skip, header=sample.headed, units=sample.units)
    elif plan.repeat is None and WEIGHT in plan.columns[-1:]:
        plan = plan._replace(repeat=len(plan.columns) - 1)
    if sample.headed and plan.tail is None and max(plan.basket + plan.item) < len(sample.header):
        return plan._replace(columns=sample.header)  # so that a longer row is an error
    return plan


def _places(columns: Iterable[Column]) -> tuple[int, ...]:
    return tuple(column.place for column in columns)


def _of_places(reading: Proposal) -> dict[str, Any]:
    """Items that reach the last column go on beyond it, in rows that are longer than any in the sample."""
    sample, items = reading.sample, list(reading.items)
    fields = {"padding": sample.padding, "trim": "brackets" if sample.brackets else _counts(pooled(items).stock)}
    if sample.items or items != sample.columns[len(sample.columns) - len(items) :]:
        return fields
    wares = () if reading.key else tuple(sorted(filter(is_aside, pooled(items[1:]).stock)))
    return fields | {"item": (), "tail": sample.columns[-1].place + 1 - len(items), "wares": wares}


def _counts(names: set[str]) -> str:
    """Return "counts" if items come with quantities, as in 2 x tea. In "age=3" and "wipes x50", none is meant."""
    counted = {name for name in names if any(map(name.__contains__, "x=\u00d7")) and not name.isalpha()}
    bare = {name: short for name in counted if (short := uncounted(name)) != name}
    leading = sum(name[0].isdigit() for name in bare)
    return "counts" * (2 * leading > len(names) or 4 * sum(short in names for short in bare.values()) > len(bare))


def _of_lists(reading: Proposal) -> dict[str, Any]:
    (item,), rows = reading.items, reading.sample.sheet.sample[reading.sample.skip :]
    return {
        "mark": item.mark or next((mark for mark in "|;" if mark in "".join(item.stock)), ","),
        "field": naming(row[item.place] for row in rows if item.place < len(row)) if item.bracketed else None,
        "trim": _counts({name.strip() for basket in reading.baskets for name in basket}),
    }


def _of_one_hot(reading: Proposal) -> dict[str, Any]:
    sample, items = reading.sample, reading.items
    if not items:
        problem = f"{sample.sheet.name} has no column of 0/1, true/false or quantities. Try another "
        raise ReadError(problem, Option("layout"), ", or name columns with ", Option("item"), ".")
    if len(sample.rows) > 5 and all(map(_ends_in_sum, items)) and not all(map(is_flag, sample.rows[-1])):
        raise ReadError(f"The last row of {sample.sheet.name} is the sum of the others. Delete it, or label it Total.")
    return {"ticks": _places(items), "yes": "".join(sample.two_words[:1])}


def _ends_in_sum(column: Column) -> bool:
    wholes = [cell.removesuffix(".0") for cell in column.cells]
    *counts, last = [int(cell) if cell.isdecimal() and len(cell) < 9 else 0 for cell in wholes]
    return all(map(str.isdecimal, filter(None, wholes))) and last == sum(counts) and (last > 0 or column.absence == 1)


def _of_table(reading: Proposal) -> dict[str, Any]:
    """Where most columns are either ticked or blank, those are items by themselves."""
    sample, items = reading.sample, reading.items
    if not items:
        problem = f"{sample.sheet.name} has no categorical column. Turn numbers into items with "
        raise ReadError(problem, Option("bins", 3), ", or name columns with ", Option("item"), ".")
    ticks = [c for c in items if sample.headed and c.flagged and all(map(present, c.stock - {"?"}))]
    binned = [column for column in items if sample.given.bins and column.numeric and not column.flagged]
    return {"ticks": _places(ticks) * (2 * len(ticks) > len(items)), "edges": tuple((c.place, None) for c in binned)}


def _of_purchases(reading: Proposal) -> dict[str, Any]:
    sample, given, key, (item,) = reading.sample, reading.sample.given, reading.key[0], reading.items
    if mostly(lambda cell: "E+" in cell and re.fullmatch(r"\d[.,]\d{1,5}E\+[1-9]\d", cell), key.filled, 0.5):
        raise ReadError(
            f"In {sample.sheet.name}, a spreadsheet has rounded the ids to numbers such as {key.filled[0]}, "
            "so that baskets would run together. Export the data again, with that column as text."
        )
    others = [column for column in sample.edges if column is not item and column not in reading.key and column.filled]
    numbers = [c for c in sample.having("quantity", "amount") if c in others]
    found: dict[str, Iterable[Column | None]] = {}
    if not sample.items and given.code is None:
        found["code"] = named_item(sample)[1:]
    if given.quantity is None:
        found["quantity"] = (c for c in numbers if c.kind == "quantity" and not (c.rank and (c.absence or 0) >= 0.2))
    if given.quantity is not False:
        found["refund"] = (c for c in numbers if c.kind == "amount" and not mostly(negative, c.filled, 0.5))
    fields: dict[str, Any] = {name: next((c.place for c in each if c), None) for name, each in found.items()}
    if not sample.basket and not reading.fills_down:  # these show whether one key has been used for several baskets
        dates = sorted((c for c in others if c.holds(DATE) and day(c.filled[0])), key=lambda c: c.kind != "date")
        stores = [c for c in others if c.kind == "store"][:1] + sample.columns[::-1][: sample.sheet.partitions][::-1]
        customers = [column for column in others if column.kind == "customer" and key.kind == "order"]
        fields["constant"] = _places(c for c in dict.fromkeys(dates[:1] + stores or customers[:1]) if c in others)
    return fields | {"carried": _places(reading.key) * reading.fills_down}


def notices(reading: Proposal, plan: Plan) -> list[str]:
    """Say what is cut from names, and name the option that would put a column of numbers to use."""
    sample = reading.sample
    found = ["Quantities, as in '2 x tea' or 'tea=2', are cut from the items' names."] * (plan.trim == "counts")
    taken = {*reading.key, *reading.items, *sample.reserved}
    unused = [column for column in sample.edges if column not in taken and reading.layout != "long" and column.numeric]
    for column in unused if sample.given.repeat is None else ():
        if column.kind == "count" and not column.fractional and not sample.describes(column):
            name = sample.names.name(column.place)
            problem = f"If {name} is the number of baskets that a row stands for, give "
            found.append(Message(problem, Option("repeat", name), "."))
    numbers = _places(column for column in unused if column in sample.data or column.kind in ("price", "amount"))
    if numbers and reading.layout == "table" and not sample.items:
        problem = f"The numbers in {sample.names.listing(numbers, 6)} are left out. "
        found.append(Message(problem, Option("bins", 3), " turns each column into three items."))
    return found


_DETAILS = {"long": _of_purchases, "list": _of_lists, "one-hot": _of_one_hot, "table": _of_table}
_DETAILS |= dict.fromkeys(PLACES, _of_places)
