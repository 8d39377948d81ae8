"""The layouts in which every cell is an item, after an id or not: basket, and id-basket."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from arm.reading.cells import is_date, is_flag, is_number
from arm.reading.evidence import coded, mostly, running, shape, steps
from arm.reading.headings import is_aside, role, squashed, stem
from arm.reading.infer.profile import MOST_CATEGORIES, Column, filled, packed, repeat_themselves, share_a_stock
from arm.reading.infer.sample import LIKELY, NOT_ITEMS, POSSIBLE, SURE, Proposal, Sample
from arm.reading.sheet import SPACES
from arm.runtime.errors import ReadError

_ENOUGH_ROWS = 20


def propose(sample: Sample) -> Iterator[Proposal]:
    """Yield the readings with and without ids."""
    if len(sample.columns) == 1:
        yield Proposal(LIKELY, "basket")
    elif sample.items or (sample.titled > 1 and any(c.heading and stem(c.heading) != "" for c in sample.columns)):
        yield from _under_headings(sample)
    elif sample.basket:
        yield Proposal(POSSIBLE if sample.even else SURE, "id-basket", sample.basket)
    elif sample.titled == 1 and sample.having("item"):
        yield Proposal(SURE, "basket")
    else:
        yield from _by_first_cells(sample)


def _under_headings(sample: Sample) -> Iterator[Proposal]:
    family = numbered(sample)
    places = sample.items or family or [column for column in sample.data if column.filled]
    last = sample.columns[sample.titled - 1]
    if not sample.items and not family and last.kind == "item" and len(sample.columns) > sample.titled:
        if any(key.distinct for key in sample.basket or sample.keys or sample.columns[:1]):
            yield Proposal(SURE, "id-basket", sample.basket)  # the header names only the first of the items
        return
    if len(sample.items) == 1 or not filled(places):
        return
    if options := _options(sample):
        grade = SURE if len(options) == len(places) else POSSIBLE
    elif repeat_themselves(places):
        return
    elif family and role(stem(family[-1].heading) or stem(family[0].heading) or "").kind == "item":
        grade = SURE if not all(column.ticked for column in places) or packed(places) else POSSIBLE
    elif len(places) > 1 and (share_a_stock(places) or (family and not sample.even)):
        quantities = all(column.counted for column in places) and (sample.even or not packed(places))
        grade = POSSIBLE if quantities or mostly(is_flag, filled(places), 0.5) else LIKELY
    else:
        return
    has_ids = places[0] is not sample.columns[0] or sample.keys or sample.basket
    doubt = "" if grade == SURE or _outnumber(places, sample) else "only some columns are like the places in a basket"
    yield Proposal(grade, "id-basket" if has_ids else "basket", sample.basket, sample.items, doubt)


def _outnumber(columns: Sequence[Column], sample: Sample) -> bool:
    """Tell whether some columns are most of those that hold data."""
    return 2 * len(columns) > sum(bool(column.filled) for column in sample.data)


def _options(sample: Sample) -> list[Column]:
    """Return the columns that each hold one name or nothing, as a form gives the boxes ticked, if most are such."""
    data = [column for column in sample.items or sample.data if column.filled]
    single = [c for c in data if len(c.stock) == 1 and not c.counted and (c.absence or c.heading in c.stock)]
    return single if 2 * len(single) > len(data) > 1 else []


def numbered(sample: Sample) -> list[Column]:
    """Return the columns such as Item 1, Item 2 and so on, which may be the places in a basket."""
    columns = [column for column in sample.columns if column not in sample.reserved]
    last = sample.columns[max(0, sample.titled - 1)]
    if last.kind == "item" and len(alike := [c for c in columns if c.heading == last.heading]) > 1 and packed(alike):
        return alike
    stems = {column: found for column in columns if (found := stem(column.heading)) is not None}
    sizes = Counter(stems.values())
    named = sorted((role(each).rank, each) for each in sizes if role(each).kind == "item")
    if not named and max(sizes.values(), default=0) < 2:
        return []
    chosen = named[0][1] if named else max(sizes, key=sizes.__getitem__)
    family = [c for c in stems if stems[c] == chosen and (chosen or c.place or not c.running)]
    if not named and not share_a_stock(family) and (sample.even or not _outnumber(family, sample)):
        return []
    members, stock = set(family), set(filled(family))

    def belongs(column: Column) -> bool:
        """Headings such as "Item" before "Item.1", or "item_n" and "..." at the end, head items too."""
        heading = squashed(column.heading)
        if column.place < family[0].place:
            return heading == chosen != "" and not sample.counts(column)
        like_items = not column.kind and not column.numeric and mostly(stock.__contains__, column.filled, 0.5)
        return heading in ("", "etc", chosen + "n", chosen + "k") or like_items

    return [c for c in columns if c in members or (family and c not in stems and belongs(c))]


def _by_first_cells(sample: Sample) -> Iterator[Proposal]:
    """With no headings, all depends on whether the first cells are like the others."""
    refuse_joined_ids(sample)
    first, *others = sample.columns
    rest = filled(others)
    shapes, stock = set(map(shape, first.stock)) - {None}, set(rest)
    shapes -= {""} if "hash" in shapes else set()  # now and then, a hash has only digits
    apart = first.coded and not mostly(lambda cell: shape(cell) in shapes, rest, 0.3)
    as_items = sum(map(stock.__contains__, first.cells)) / len(first.cells)
    variety = len(stock) / max(1, len(rest))  # items recur, so for them it is low
    many = len(first.cells) >= _ENOUGH_ROWS
    unlikely_ids = sample.sheet.sep == SPACES or sample.sheet.names is not None
    labelled = sample.counts(first) or (first.dated and not sample.even and _is_when(first, others))
    numbers = len(first.cells) > 2 and first.running
    # A few numbers that are items elsewhere may count up by chance.
    numbers = numbers and (many or not as_items or (len(first.cells) > 5 and not unlikely_ids))
    ids = labelled or (first.distinct and (apart or numbers or (many and not as_items and variety < 0.5)))
    rises = steps(first.cells) if first.coded else []
    # Items seldom come in order, and one that stands first in a row stands later in another.
    orderly = bool(rises) and min(rises) >= 0 < max(rises) and first.cells[0].isdigit()
    if first.distinct:
        orderly = orderly and (not unlikely_ids or not as_items or len(rises) > 4 or first.running)
        names = len(first.stock) == len(first.cells) > 2 and not as_items and variety < 1 and not unlikely_ids
        doubt = orderly or names
    else:
        narrow = len(others) == 1 or (len(others) < 5 and len(first.stock) > MOST_CATEGORIES and not unlikely_ids)
        aloof = narrow and as_items < 0.02 and len(first.stock) > 2
        runs = len(others) < 5 and (first.in_runs or (orderly and not (unlikely_ids and as_items))) and first.coded
        doubt = len(first.stock) > 1 and (apart or (sample.even and (aloof or runs)))
    items = others[len(_preamble(sample, others)) :] if ids else sample.columns
    tabular = sample.even and len(sample.rows) > 2 and len(items) > 1 and repeat_themselves(items)
    problem = (
        "the first cells may be ids or items" if doubt and not ids else "the rows repeat their own values" * tabular
    )
    if not problem and (stray := _stray(sample, items, unlikely_ids)):
        problem = f"one column holds cells such as {stray!r}, which are unlike the items"
    if not (problem or ids or sample.even or unlikely_ids) and len(sample.rows) > 5 and _keep_their_places(items):
        problem = "no value stands in two columns, as the items of baskets would"
    if problem:
        yield from (Proposal(POSSIBLE, layout, doubt=problem) for layout in ("id-basket", "basket"))
    elif not ids:
        yield Proposal(SURE if len(others) == 1 else LIKELY, "basket")
    elif len(others) > 1 or not sample.even:  # ids with one item each are the long layout, in which they may recur
        yield Proposal(SURE if len(others) == 1 else LIKELY, "id-basket")
    else:
        yield Proposal(POSSIBLE if apart else LIKELY, "id-basket")


def _keep_their_places(columns: Sequence[Column]) -> bool:
    return sum(len(column.stock) for column in columns) == len(set(filled(columns)))


def _stray(sample: Sample, items: Sequence[Column], unlikely_ids: bool) -> str:
    """Return a cell of a column, or from the ends of the rows, that is unlike the items: a date, price or customer."""
    if not items:
        return ""
    start = len(sample.columns) - len(items)
    places = [*(column.filled for column in items[:8]), [row[-1] for row in sample.rows if len(row) > start]]
    named = any(mostly(lambda cell: not is_number(cell), cells) for cells in places)
    full = [cells for cells in places if len(cells) >= max(3, 0.9 * len(sample.rows)) and len(set(cells)) > 1]
    for cells in full:
        if mostly(is_date, cells, 0.6) or (named and mostly(is_number, cells)):
            return cells[0]
    if sample.even and len(sample.rows) >= _ENOUGH_ROWS:
        return next((column.filled[0] for column in _with_own_range(items[:50])), "")
    # Where rows differ in length, an item can stand anywhere, and only something else always stands first.
    aloof = len(items[0].stock) > 2 and items[0].stock.isdisjoint(filled(items[1:])) and share_a_stock(items[1:])
    return items[0].filled[0] if aloof and len(sample.rows) >= _ENOUGH_ROWS and not unlikely_ids else ""


def _with_own_range(columns: Sequence[Column]) -> list[Column]:
    """Return the columns of a rectangle that are more like ids, times or ratings than like places in a basket.

    In baskets of one size, the places share their items, or each has a few, or the items are numbers in rising order.
    """
    rows = [list(filter(None, row)) for row in zip(*(column.cells for column in columns), strict=True)]
    if all(all(map(str.isdecimal, row)) and row == sorted(row, key=lambda cell: (len(cell), cell)) for row in rows):
        return []
    fewest = min(len(column.stock) for column in columns if column.filled)
    varied = [column for column in columns if len(column.stock) > MOST_CATEGORIES]
    return [
        c for c in varied if len(c.stock) > 4 * fewest or c.stock.isdisjoint(filled(o for o in columns if o is not c))
    ]


def refuse_joined_ids(sample: Sample) -> None:
    """Stop at rows in which the id would be cut off together with an item."""
    first = sample.columns[0]
    joined = len(first.cells) > 2 and mostly(lambda cell: " " in cell or ":" in cell, first.cells) and not first.dated
    if joined and not coded(first.cells) and running([re.split(r"[:\s]", cell)[0] for cell in first.cells]):
        raise ReadError(
            f"In {sample.sheet.name}, the id and the first item share a cell: {first.cells[0]!r}. "
            "Put the same separator after the id as between the items."
        )


def _is_when(column: Column, others: Sequence[Column]) -> bool:
    """Tell whether a column says when each basket was bought. Among other dates, a date is rather an item."""
    if not column.dated or role(stem(column.heading) or "").kind == "item":
        return False
    rest = filled(other for other in others if not other.dated)
    return bool(rest) and not mostly(is_date, rest, 0.5) and column.stock.isdisjoint(rest)


def _preamble(sample: Sample, columns: Sequence[Column]) -> Sequence[Column]:
    """Return the first of the columns after an id that hold a date, a count of the items, or another id."""
    for at, column in enumerate(columns):
        again = column.cells == sample.columns[0].cells and any(map(sample.counts, columns[at + 1 : at + 2]))
        numbers = sample.columns[0].dated and len(column.stock) == len(column.cells) > 5 and column.running
        if not (
            again or numbers or column in sample.reserved or sample.counts(column) or _is_when(column, columns[at:])
        ):
            return columns[:at]
    return columns


def complete(sample: Sample, proposal: Proposal) -> dict[str, Any]:
    """Return the fields of the plan."""
    columns, key = sample.columns, sample.basket
    fields: dict[str, Any] = {"padding": sample.padding, "trim": "brackets" * sample.brackets}
    if not key and proposal.layout == "id-basket":
        over_items = columns[sample.titled - 1] if len(columns) > sample.titled else None
        key = (next((each for each in sample.keys if each is not over_items), columns[0]),)
        # A count, a date or a customer may repeat. An id that mostly does is a sign of a row per purchase.
        fields["distinct"] = key[0].kind in ("order", "id", "") and not sample.counts(key[0]) and not key[0].dated
    elif not key:
        fields["wares"] = tuple(sorted(filter(is_aside, set(filled(columns[1:])))))
    fields["basket"] = key
    if sample.items:
        return fields | {"item": sample.items}
    if sample.titled < 2 or (key == (columns[0],) and sample.titled == 2 < len(columns)):
        later = [column for column in columns if all(column.place > each.place for each in key)]
        unused = {*key, *sample.reserved, *(_preamble(sample, later) if key else ())}
        items = [column for column in columns if column not in unused]
    else:
        unused = {*key, *sample.reserved, *sample.having(*NOT_ITEMS), *columns[: not columns[0].heading]}
        unused.update(c for c in sample.edges if c.dated and _is_when(c, [c for c in columns if c not in unused]))
        items = [column for column in _options(sample) or numbered(sample) or columns if column not in unused]
    if items == columns[len(columns) - len(items) :]:
        return fields | {"item": (), "tail": columns[-1].place + 1 - len(items)}
    return fields | {"item": tuple(items), "tail": None}
