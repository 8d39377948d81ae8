"""The long layout, in which a row is one purchase."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import Any

from arm.reading.cells import day, negative, positive
from arm.reading.evidence import mostly, shape, steps
from arm.reading.headings import BARE_NAME, CODE, DESCRIPTION, LAST_RESORT, squashed
from arm.reading.infer.profile import MOST_CATEGORIES, Column
from arm.reading.infer.sample import LIKELY, POSSIBLE, SURE, Proposal, Sample
from arm.runtime.errors import ReadError

Key = tuple[Column, ...]

_MOST_RIVALS = 3


def named_item(sample: Sample) -> tuple[Column | None, Column | None]:
    """Return the column whose heading and values make it that of the items, and the column of their codes."""
    taken = {*sample.basket, *sample.reserved}
    named = [c for c in sample.having("item") if c not in taken and (c.filled or not sample.rows)]
    named = [c for c in named if not (c.ticked and sample.mostly_ticked)]
    key = next(iter(sample.basket or sample.keys), None)
    named = [c for c in named if not _numbers_lines(c, named)] or named
    codes = [c for c in named if c.rank % LAST_RESORT in (CODE, CODE + 1)] or list(filter(_is_code, named))
    if any(column.rank < BARE_NAME for column in named):
        named = [column for column in named if column.rank < LAST_RESORT or column in codes]
    for column in sorted(named, key=lambda c: (not c.bracketed or c.rank > named[0].rank + 1, _is_code(c))):
        others = [code for code in codes if code is not column and not column.bracketed and not _is_code(column)]
        code = next((c for c in others if column.follows(c, 1.25) and c.follows(column, 3)), None)
        if column.rank in (DESCRIPTION, BARE_NAME) and not code:
            # Such a heading may as well stand over notes, or over the customers' names.
            constant = column.rank == BARE_NAME and len(sample.columns) > 2 and (not key or column.follows(key))
            if constant or any(not column.follows(other, 1.25) for other in others):
                continue
        return column, code
    return None, None


def _is_code(column: Column) -> bool:
    return mostly(lambda cell: " " not in cell and shape(cell) is not None, column.filled, 0.8)


def _numbers_lines(column: Column, named: list[Column]) -> bool:
    """Tell whether a column numbers the lines of each basket, as one headed "Item No" may, and has no name."""
    if not column.filled or not all(cell.isdecimal() and len(cell) < 4 for cell in column.stock):
        return False
    counts = Counter(column.filled)
    falling = counts[min(counts, key=int)] == max(counts.values())
    return falling and not any(other.follows(column, 1.25) for other in named if other is not column)


def groups(key: Column, item: Column) -> bool:
    """Tell whether the values allow one column to be the key of another: keys repeat, and items differ within one."""
    if not key.repeats.again or len(key.stock) < 2 or key.fractional or key.bracketed:
        return False
    tied = key.follows(item) and 2 * len(item.stock) < len(item.filled)  # as a price or a category is
    return not tied and 2 * key.pairs(item) >= min(len(key.filled), len(item.filled)) and not item.follows(key)


def like_keys(column: Column) -> bool:
    """Tell whether a column looks like the keys of purchases, rather than a category or a measurement."""
    if column.dated or column.fractional or column.flagged or column.kind in ("store", "quantity", "price", "amount"):
        return False
    many = len(column.stock) > MOST_CATEGORIES and column.coded
    small_baskets = column.place < 2 and 12 * len(column.stock) > len(column.filled) and max(map(len, column.stock)) > 2
    return (column.in_runs and len(column.stock) > 4) or (many and (not column.numeric or small_baskets))


def propose(sample: Sample) -> Iterator[Proposal]:
    """Yield the readings with a key column and an item column."""
    if len(sample.columns) < 2 or len(sample.items) > 1:
        return
    item = sample.items[0] if sample.items else named_item(sample)[0]
    if item:
        # Items recur, as the names of passengers on one ticket do not.
        most = (
            POSSIBLE
            if len(item.filled) > 50 and item.distinct and item.rank == BARE_NAME and not sample.items
            else SURE
        )
        yield from (Proposal(min(grade, most), "long", key, sample.items) for grade, key in _keys(sample, item))
        return
    known = sample.basket or sample.keys[:1]
    free = [c for c in sample.columns if c not in known and c not in sample.reserved and (c.filled or not sample.rows)]
    if len(sample.columns) > 2:
        free = [c for c in free if c in sample.data and not (c.fractional or c.ticked)]
        free = [c for c in free if not known or not known[0].repeats.again or not c.follows(known[0])]
    for item in sorted(free, key=lambda c: (not c.place, c.numeric, c.distinct, len(c.stock) < 6))[:_MOST_RIVALS]:
        for grade, key in _keys(sample, item):
            alone = (len(sample.columns) == 2 or len(free) == 1) and not item.flagged and not sample.mostly_ticked
            asked = sample.basket or sample.given.layout == "long"
            if asked or len(sample.columns) == 2 or _recurs(sample, key[0], item):
                yield Proposal(min(grade, LIKELY if alone else POSSIBLE), "long", key, (item,))


def _recurs(sample: Sample, key: Column, item: Column) -> bool:
    return bool(key.repeats.again) or _fills_down(sample, key, item)


def _keys(sample: Sample, item: Column) -> list[tuple[int, Key]]:
    if sample.basket:
        return [(SURE, sample.basket)]
    others = [column for column in sample.edges if column is not item and column not in sample.reserved]
    by_values = [column for column in others if groups(column, item)]
    dates = sorted((c for c in others if c.dated), key=lambda c: (not day(c.filled[0]), c.kind != "date"))[:2]
    named = [key for key in sample.keys if key is not item and (key in by_values or not _is_tied(key, item))]
    unnamed = [column for column in by_values if column not in named and like_keys(column)]
    if not named:
        if len(sample.columns) == 2 and others:
            return _lone_key(sample, others[0], item)
        clear = len(unnamed) == 1 and unnamed[0].in_runs and unnamed[0].coded and item.kind == "item"
        keys: list[Key] = [(column,) for column in unnamed[:_MOST_RIVALS]]
        keys += [(*key, *dates[:1]) for key in keys[:1] if dates and not dates[0].follows(key[0])]
        if item.kind == "item" and dates:
            keys += [tuple(dates)] if len(dates) > 1 and not day(dates[1].filled[0]) else [(dates[0],)]
        return [(LIKELY if clear and not place else POSSIBLE, key) for place, key in enumerate(keys)]
    best = named[0]
    if (
        not _recurs(sample, best, item) and len(sample.rows) > 3
    ):  # it may number the lines, or the rows may be scattered
        noun = squashed(best.heading)[:4]
        rivals = [key for key in named if key.repeats.again > 1 and not squashed(key.heading).startswith(noun)]
        if not rivals or rivals[0].kind == "customer":
            found: list[Key] = [(best,), *((key,) for key in [*rivals, *unnamed][:_MOST_RIVALS])]
            found += [(key, date) for key, date in product(rivals[:1], dates[:1])]
            return [(LIKELY, key) for key in found]
        best = rivals[0]
    if best.kind == "order":
        rivals = [key for key in named if key.kind == "order" and key.rank == best.rank and not key.distinct]
        sizes = {len(key.stock): key for key in reversed([best, *rivals]) if key is best or all(key.cells)}
        return [(SURE, (key,)) for key in reversed(sizes.values())]
    finer = [(key,) for key in unnamed if best.follows(key) and len(key.stock) > len(best.stock)]
    visits = [(best, date) for date in dates[:1] if best.kind == "customer"]
    return [(SURE, key) for key in [(best,), *visits, *finer]]


def _is_tied(key: Column, item: Column) -> bool:
    return len(key.filled) > 9 and 2 * len(item.stock) < len(item.filled) and len(key.stock) > 1 and key.follows(item)


def _lone_key(sample: Sample, key: Column, item: Column) -> list[tuple[int, Key]]:
    """Grade the other of two columns as the key. Ids before names are one, whether or not the sample repeats any."""
    if key.bracketed:
        return []
    first = key.place < item.place
    apart = key.coded and not mostly(lambda cell: shape(cell) in set(map(shape, key.filled[:20])), item.filled, 0.3)
    runs = key.in_runs and len(key.stock) > MOST_CATEGORIES and key.stock.isdisjoint(item.stock) and not key.numeric
    if item.kind == "item" or (first and (runs or (key.coded and (apart or (sample.headed and not key.distinct))))):
        return [(LIKELY, (key,))]
    return [(POSSIBLE, (key,))] * (first or groups(key, item) or sample.given.layout == "long")


def complete(sample: Sample, proposal: Proposal) -> dict[str, Any]:
    """Return the fields of the plan."""
    given, key = sample.given, proposal.basket
    named, code = named_item(sample)
    item = proposal.item[0] if proposal.item else named
    assert item
    if mostly(lambda cell: "E+" in cell and re.fullmatch(r"\d[.,]\d{1,5}E\+[1-9]\d", cell), key[0].filled, 0.5):
        raise ReadError(
            f"In {sample.sheet.name}, a spreadsheet has rounded the ids to numbers such as {key[0].filled[0]}, "
            "so that baskets would run together. Export the data again, with that column as text."
        )
    fields: dict[str, Any] = {
        "basket": key,
        "item": (item,),
        "merged": True,
        "carried": key if _fills_down(sample, key[0], item) else (),
    }
    if not sample.items and given.code is None:
        fields["code"] = code
    numbers = [c for c in sample.having("quantity", "amount") if c is not item and c not in key]
    numbers = [c for c in numbers if mostly(lambda cell: positive(cell) is not None, c.filled, 0.5)]
    if given.quantity is None:
        fields["quantity"] = next(
            (c for c in numbers if c.kind == "quantity" and (not c.rank or c.absence < 0.2)), None
        )
    if given.quantity is not False:
        money = (c for c in numbers if c.kind == "amount" and not mostly(negative, c.filled, 0.5))
        fields["refund"] = next(money, None)
    if not sample.basket and not fields["carried"]:
        fields["constant"] = _constant(sample, (*key, item))
    return fields


def _constant(sample: Sample, taken: tuple[Column, ...]) -> tuple[Column, ...]:
    """Return the columns that show whether one key has been used for several baskets."""
    others = [column for column in sample.edges if column not in taken and column.filled]
    dates = sorted((c for c in others if c.dated and day(c.filled[0])), key=lambda column: column.kind != "date")
    places = [c for c in others if c.kind == "store"][:1] + sample.columns[
        len(sample.columns) - sample.sheet.partitions :
    ]
    customers = [column for column in others if column.kind == "customer" and taken[0].kind == "order"]
    return tuple(dict.fromkeys(c for c in dates[:1] + places or customers[:1] if c not in taken))


def _fills_down(sample: Sample, key: Column, item: Column) -> bool:
    """Tell whether a key is written only on the first row of its basket, as in a report or in merged cells."""
    bare = [at for at, cell in enumerate(key.cells) if not cell and item.cells[at]]
    if not bare or not key.cells[0] or key.repeats.again:
        return False
    in_order = len({step > 0 for step in steps(key.filled)}) < 2 and (key.coded or 2 * len(bare) > len(key.cells))
    before = [column for column in sample.columns if column.place < item.place and column is not key]
    return in_order or all(any(not column.cells[at] for column in before) for at in bare)
