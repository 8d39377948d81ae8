"""The list layout, in which one cell holds a whole basket."""

from collections.abc import Iterator
from typing import Any

from arm.reading.headings import squashed
from arm.reading.infer.profile import Column
from arm.reading.infer.purchases import named_item
from arm.reading.infer.sample import LIKELY, POSSIBLE, SURE, Proposal, Sample
from arm.reading.listed import combinations, delimiter, naming
from arm.reading.sheet import SPACES


def propose(sample: Sample) -> Iterator[Proposal]:
    """Yield a reading for each column whose cells could be lists."""
    if len(sample.items) > 1:
        return
    named = sample.items[0] if sample.items else named_item(sample)[0]
    free = [c for c in sample.edges if c not in sample.basket and c not in sample.reserved and c is not sample.row_ids]
    if not sample.headed and len(sample.columns) == 2:
        free = free[-1:]
    alone = [column for column in free if column in sample.data] or free
    named = named or (alone[0] if len(alone) == 1 else None)
    for column in sample.items or free:
        grade = _grade(sample, column, named)
        if grade is not None or (sample.given.layout == "list" and (column is named or not named)):
            yield Proposal(
                SURE if column is named and sample.given.layout == "list" else grade or POSSIBLE,
                "list",
                sample.basket,
                (column,),
            )


def _grade(sample: Sample, column: Column, named: Column | None) -> int | None:
    cells, key = column.filled, _key(sample, column)
    if column.bracketed:
        beside_items = not sample.headed and not all(other.coded for other in sample.columns if other is not column)
        tags = named and named is not column and named.repeats.again  # then they only describe the items
        return None if beside_items else POSSIBLE if tags else SURE
    mark = None if column.numeric or column.dated else delimiter(cells)
    if not mark or (column is not named and (mark == SPACES or not sample.headed)):
        return None
    combined, once = combinations(cells, mark), not key or (key.distinct and len(sample.basket) < 2)
    if column is not named:
        return (LIKELY if once else POSSIBLE) if combined else None
    if len(sample.columns) == 1:
        return SURE if combined or mark != SPACES else None
    plural = squashed(column.heading).endswith(("s", "list"))
    tight = mark != SPACES and not any(mark + " " in cell for cell in cells)  # unlike the comma in a name
    # A few rows cannot show that items recur, so there a plural heading will do.
    hinted = (plural and (len(cells) < 20 or not key)) or (tight and (plural or not sample.headed))
    if (once and (combined or hinted)) or (combined and mark != SPACES):
        return SURE
    return LIKELY if once and mark != SPACES and not sample.headed and len(cells) < 20 else None


def _key(sample: Sample, item: Column) -> Column | None:
    first = sample.columns[0]
    named = [key for key in sample.keys if key is not item and (key.kind != "customer" or key.distinct)]
    unnamed = [first] if first is not item and first.coded and not first.dated and first.kind != "customer" else []
    return next(iter(sample.basket or named or [c for c in unnamed if c not in sample.reserved]), None)


def holds_lists(sample: Sample, proposal: Proposal) -> bool:
    """Tell whether a reading is so clear that its column cannot also be one of single items."""
    key = _key(sample, proposal.item[0])
    return proposal.grade == SURE and (proposal.item[0].bracketed or not key or key.distinct or bool(sample.basket))


def complete(sample: Sample, proposal: Proposal) -> dict[str, Any]:
    """Return the fields of the plan."""
    (item,) = proposal.item
    key = _key(sample, item)
    rows = sample.sheet.sample[sample.skip :]
    return {
        "basket": sample.basket or ((key,) if key else ()),
        "item": (item,),
        "mark": delimiter(item.filled) or next((mark for mark in "|;" if mark in "".join(item.stock)), ","),
        "field": naming(row[item.place] for row in rows if item.place < len(row)),
        "trim": "counts" * any("\u00d7 " in cell for cell in item.stock),
        "merged": bool(sample.basket),
        "distinct": key is not None and key.distinct and key.kind != "customer" and not item.bracketed,
    }
