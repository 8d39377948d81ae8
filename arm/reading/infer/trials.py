"""What the values must bear out. A reading is used only if it passes every test that bears on its layout."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from arm.reading.evidence import mostly, shape
from arm.reading.headings import could_be_sold, role, stem
from arm.reading.infer.profile import DATE, MOST_CATEGORIES, WHOLE, WORD, Column, pooled, share_a_stock
from arm.reading.infer.proposals import PLACES, Proposal
from arm.reading.infer.sample import Sample
from arm.reading.questions import MEANINGS
from arm.reading.sheet import SPACES

Test = Callable[[Proposal], object]


class Trial(NamedTuple):
    """A test, its layouts, and the doubt that failing it leaves. With no doubt, the reading is not even offered."""

    test: Test
    layouts: Sequence[str]
    doubt: str


TRIALS: list[Trial] = []
"""From the gravest to the mildest."""


def passed(reading: Proposal) -> int:
    """Return how many of the trials a reading comes through before it fails one."""
    failed = (at for at, (test, layouts, _) in enumerate(TRIALS) if reading.layout in layouts and not test(reading))
    return next(failed, len(TRIALS))


def _trial(*layouts: str, doubt: str = "") -> Callable[[Test], None]:
    return lambda test: TRIALS.append(Trial(test, layouts, doubt))


@_trial(*MEANINGS)
def _there_are_items(reading: Proposal) -> object:
    return reading.filled


@_trial("one-hot")
def _most_columns_are_flags(reading: Proposal) -> object:
    sample, ticks = reading.sample, [column for column in reading.filled if column.ticked or column.absence is not None]
    letters = {cell.lower() for column in ticks for cell in column.stock if len(cell) == 1 and cell.isalpha()}
    most = 2 * len(ticks) > sum(bool(column.filled) for column in sample.items or sample.data)
    return (most and (len(letters) < 2 or letters in ({"t", "f"}, {"y", "n"}))) or sample.two_words


@_trial("long")
def _keys_gather_different_items(reading: Proposal) -> object:
    sample, key, item = reading.sample, reading.key[0], reading.items[0]
    if sample.basket or (reading.backed and key.kind == "order"):
        return True
    if key.fractional or key.listed or item.fractional or reading.backed:
        return reading.backed and not (key.fractional or key.listed)
    baskets, _, entries = reading.figures
    if baskets == len(item.filled):  # the rows of a large file may be scattered
        return len(sample.columns) == 2
    return 2 * entries >= len(item.filled) and (baskets < entries or baskets + 1 == len(item.filled))


@_trial(*PLACES)
def _headings_such_as_item_1_are_not_over_a_table(reading: Proposal) -> object:
    flags = reading.sample.tabular and all(column.flagged for column in reading.filled)
    return not reading.backed or not (reading.repeats or (flags and not all(map(all, reading.sample.rows))))


@_trial("long", "table", *PLACES, doubt="some cells hold several items")
def _no_item_is_a_list(reading: Proposal) -> object:
    if reading.layout == "table":
        return not any(column.listed for column in reading.sample.items or reading.sample.data)
    item, *others = reading.items
    is_row = len(reading.sample.columns) == 1 and mostly(lambda cell: cell.count(",") > 1, item.filled)
    return others or not (item.listed or is_row)


@_trial(*PLACES, doubt="the rows repeat their own values, or their columns have no value in common")
def _any_item_can_stand_in_any_place(reading: Proposal) -> object:
    """And it stands once in a row. Ragged rows may be sloppy about that, since they are no table in any case."""
    sample, items = reading.sample, reading.filled
    if not sample.tabular or len(sample.columns) == 1:
        return True
    flags = sample.headed and all(column.ticked and (column.flagged or "0" in column.stock) for column in items)
    options = len(items) > 1 and all(len(column.stock) == 1 for column in items)
    several = len(items) > 2 or stem(items[0].heading) is not None  # two may be "from" and "to"
    shared = reading.backed or sample.overflow or not sample.worded or (several and share_a_stock(items)) or options
    return shared and not flags and not reading.repeats


@_trial("table", "one-hot", doubt="the columns may be the places in a basket")
def _each_column_has_its_own_meaning(reading: Proposal) -> object:
    sample, items = reading.sample, reading.filled
    if reading.layout == "one-hot":  # padded baskets of numbers have no gaps, where quantities do
        return sample.even or (sample.tabular and (all(c.flagged for c in items) or not all(map(all, sample.rows))))
    recur = sample.items or 2 * sum(not column.distinct for column in items) >= len(items) or len(sample.rows) < 4
    return sample.tabular and recur and (reading.repeats or not share_a_stock(items))


@_trial("long", "id-basket", doubt="the first cells may be ids or items")
def _a_first_cell_is_left_out_for_a_reason(reading: Proposal) -> object:
    sample, first = reading.sample, reading.sample.columns[0]
    if reading.key != (first,) or sample.basket:
        return True
    if sample.worded:
        return reading.layout == "long" or first not in sample.data or sample.describes(first)
    return _is_foreign(sample, first, sample.columns[1:]) is not False


@_trial(*PLACES, doubt="one column holds cells that are unlike the items")
def _all_places_hold_items(reading: Proposal) -> object:
    """None holds ids, dates, counts or prices, and nor do the ends of the rows. A postcode may be an item."""
    sample, items = reading.sample, reading.filled
    if reading.backed or sample.items:
        return True
    ends = Column([basket[-1] for basket in reading.baskets if basket])
    numbers = ends.holds(DATE) or ends.fractional or (ends.numeric and len(ends.cells[0]) < 5)
    if items[-1].fractional or (numbers and len(ends.cells) > 2 and items[0].holds(WORD)):
        return False
    full = [c for c in items[:8] if len(c.filled) >= 0.9 * len(c.cells) and (c is sample.columns[0] or c.cells[2:])]
    return not any(_is_foreign(sample, column, [other for other in items if other is not column]) for column in full)


def _is_foreign(sample: Sample, column: Column, others: Sequence[Column]) -> bool | None:
    """Tell whether a column holds something else than the others, going by the values. None means perhaps."""
    rest, rows = pooled(others), len(column.cells)
    if not rest.filled or (len(column.stock) < 2 and column.recurs):
        return False
    varied = len(column.stock) > MOST_CATEGORIES
    elsewhere = set(map(str.lower, rest.stock))
    apart = sum(cell.lower() in elsewhere for cell in column.cells) < 0.02 * rows
    bare = sample.sheet.sep == SPACES or sample.sheet.names is not None  # such sources seldom have ids
    # Where each row's numbers are sorted, or each column has a few values, places keep to their own items.
    sorts = column.holds(WHOLE) and all(row == sorted(row, key=lambda c: (len(c), c)) for row in sample.rows[:10])
    fixed = not column.distinct and (sorts or ((sample.even or column.place) and len(others) > 1 and not varied))
    coded = column.series and (column.distinct or varied or column.numeric or len(others) == 1)
    fewest = min((len(other.stock) for other in others if all(other.cells)), default=rows)
    signs = (
        sample.describes(column),
        coded and not mostly(lambda cell: shape(cell) in column.series, rest.filled, 0.3),
        column.running and rows > (2 if apart else 19 if bare else 5),  # a few items may count up by chance
        apart and not fixed and rows > 7 and len(column.stock) > 2 and len(rest.stock) < 0.6 * len(rest.filled),
        varied and sample.even and not sorts and len(column.stock) > 4 * fewest,  # as users beside their ratings
    )
    rising = column.numeric and min(column.steps, default=-1) >= 0 and (apart or rows > 5 or not bare)
    hints = (
        rising and (column.distinct or sample.even),
        column.in_runs and sample.even,
        apart and rows > 2 and rest.recurs and not column.recurs and not bare,
    )
    return any(signs) or (None if any(hints) else False)


@_trial("list", doubt="the cells may hold whole rows or records, and not lists of items")
def _a_list_holds_only_items(reading: Proposal) -> object:
    cell, lists = reading.filled[0].filled[0], list(filter(None, reading.baskets))
    if reading.items[0].bracketed:  # a map from items to quantities has no field called sku or name
        fields = re.findall(r"""["'](\w+)["']:""", cell) if cell[0] == "{" else []
        return not any(role(field).kind in ("item", "quantity") and not could_be_sold(field) for field in fields)
    places = list(map(Column, zip(*lists[1:], strict=False))) if len(set(map(len, lists))) == 1 else []
    return len(lists) < 6 or not any(place.running or place.fractional or place.holds(DATE) for place in places)


@_trial(*PLACES, "list", "one-hot", "table", doubt="a row may be a basket, or only a part of one")
def _a_row_is_a_whole_basket(reading: Proposal) -> object:
    """Its id does not repeat, though a count, a date or a customer may. Nothing says that rows are purchases."""
    sample, item = reading.sample, reading.items[0]
    if sample.basket:
        return True
    single = reading.layout == "id-basket" and len(reading.items) == 1 and sample.even
    for key in (key for key in reading.key if key.recurs):
        if single or not (key.distinct or key.kind == "customer" or sample.describes(key) or item.bracketed):
            return False
    if reading.layout not in ("basket", "table") or any(key.distinct and key.kind != "id" for key in sample.keys):
        return True
    if reading.layout == "basket":
        return all(key.distinct or key.kind == "customer" for key in sample.keys)
    named = sample.having("item") or any(column.heading.lower().endswith("name") for column in reading.items)
    if named and sample.having("quantity", "date") and not (sample.keys or sample.row_ids):
        return False
    return all(column.distinct for column in sample.edges if column in sample.keys or column.like_keys)


@_trial("one-hot", "table", doubt="the cells may be flags, quantities or categories")
def _flags_are_told_from_categories(reading: Proposal) -> object:
    """Flags have headings. Quantities are mostly zero, or stand beside an id. A table is not just small numbers."""
    sample, items = reading.sample, reading.filled
    if reading.layout == "table":
        numbers = 2 * sum(column.ticked for column in items) > len(items) or None not in (c.absence for c in items)
        return sample.items or sample.given.bins or not (numbers or sample.two_words)
    if all(column.flagged for column in items) or not sample.headed or sample.two_words:
        return sample.headed and not sample.two_words
    sparse = sum(column.absence or 0 for column in items) > 0.7 * len(items) or len(pooled(items).stock) < 3
    ticked = 2 * sum(column.ticked for column in items) > len(items)
    return ticked and (sparse or reading.key) and not all(column.heading.isdigit() for column in items)


@_trial(*MEANINGS, doubt="it is not clear which columns hold the items")
def _no_other_column_could_hold_items(reading: Proposal) -> object:
    """That is, unless a heading names the items. A column may describe a purchase's basket or its item."""
    sample, key, item = reading.sample, reading.key, reading.items[0]
    if reading.backed or sample.items:
        return True
    taken = {*key, *reading.items}
    left = [column for column in sample.data if column not in taken and len(column.stock) > 1 and not column.ticked]
    if reading.layout == "long":
        few = item.flagged or (len(item.stock) < 5 < len(item.cells) and len(sample.columns) > 2)
        explained = all(c.numeric or c.follows(key[0]) or (c.follows(item) and not item.distinct) for c in left)
        return explained and not few and (item.recurs or len(item.cells) < 50)
    if reading.layout == "table":
        small = len(reading.filled) < 3 and not sample.reserved and (left[1:] or len(sample.rows) < 20)
        return (
            not small
            and len(left) <= 2 * len(reading.filled)
            and (sample.headed or (len(reading.filled) > 2 and len(sample.rows) > 7))
        )
    if not sample.headed:
        return all(column.numeric or (column.series and column.distinct) for column in left)
    return all(not column.recurs or not column.categorical for column in left)


@_trial(*MEANINGS, doubt="the likeliest reading gives no items that could be mined")
def _the_baskets_are_worth_mining(reading: Proposal) -> object:
    """Some item is in two baskets, and a table's rows differ. No heading vouches for row numbers."""
    sample, item = reading.sample, reading.items[0]
    if sample.items or len(sample.columns) == 1:
        return True
    if reading.backed:
        return not (len(item.stock) > 9 and item.running and item.numeric)
    if reading.layout == "table":
        varying = sum(len(column.stock) > 1 for column in reading.items)
        return varying > (len(sample.rows) > 9 and not sample.reserved and not sample.given.bins)
    return len(sample.rows) < 10 or reading.layout == "one-hot" or reading.figures[1] < reading.figures[2]


@_trial("long", doubt="it is not clear what makes one basket")
def _the_key_is_clear(reading: Proposal) -> object:
    """It repeats, is headed or spelled as keys are, and is not parted by a finer key or, if a customer, by dates."""
    sample, (key, *dates), item = reading.sample, reading.key, reading.items[0]
    others = [column for column in sample.edges if column not in (key, item, *sample.reserved) and column.filled]
    if sample.basket or dates:
        return sample.basket
    if not others:
        spelled = key.place < item.place and (key.series or key.like_keys) and not key.holds(DATE)
        return spelled or key in sample.keys or reading.backed
    if not (key.recurs or reading.fills_down or sample.recurs_later(key)):  # it may number the lines
        rivals = (c for c in others if c in sample.keys or c.like_keys or (c in sample.data and not c.numeric))
        return len(sample.rows) < 4 or not any(rivals)
    if key.kind == "order" or reading.fills_down:
        return True
    finer = (c for c in others if (c.kind == "order" or c.like_keys) and len(c.stock) > len(key.stock))
    parted = any(map(key.follows, finer)) or (key.kind == "customer" and any(c.holds(DATE) for c in others))
    return not parted and (
        key in sample.keys or (reading.backed and item.recurs and key.like_keys and key.in_runs and key.series)
    )
