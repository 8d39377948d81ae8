"""The readings that each layout proposes. Whether they are any good is for `trials` to say."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, dropwhile

from arm.reading.cells import day, present
from arm.reading.evidence import mostly, shape
from arm.reading.headings import BARE_NAME, CODE, DESCRIPTION, LAST_RESORT, role, squashed, stem
from arm.reading.infer.profile import DATE, WORD, Column, pooled, share_a_stock
from arm.reading.infer.sample import Sample
from arm.reading.sheet import SPACES

PLACES = ("basket", "id-basket")
"""The layouts in which a column is only a place in the row, and any item can stand in any."""
_MOST_RIVALS = 3


class Proposal:
    """One way to read a sample: a layout, the columns of its key, and those of its items.

    It is `backed` if the headings say that those are the items.
    """

    def __init__(
        self, sample: Sample, layout: str, key: Sequence[Column], items: Sequence[Column], *, backed: bool = False
    ) -> None:
        self.sample, self.layout, self.key, self.items = sample, layout, tuple(key), tuple(items)
        self.filled = [column for column in items if column.filled]
        self.backed = backed

    @cached_property
    def baskets(self) -> list[list[str]]:
        """The baskets that it gives, near enough to judge it by. An item that is named twice stands twice."""
        if self.layout == "long":
            keys = [accumulate(c.cells, lambda a, b: b or a) if self.fills_down else c.cells for c in self.key]
            found: dict[tuple[str, ...], list[str]] = {}
            for key, item in zip(zip(*keys, strict=True), self.items[0].cells, strict=True):
                found.setdefault(key, []).append(item)
            return [list(filter(None, items)) for key, items in found.items() if all(key)]
        if self.layout == "list":
            return [cell.split(self.items[0].mark or ",") if cell else [] for cell in self.items[0].cells]
        columns = (map(self._names(column).get, column.cells) for column in self.items)
        return [list(filter(None, row)) for row in zip(*columns, strict=True)]

    def _names(self, column: Column) -> dict[str, str]:
        if self.layout == "one-hot":
            return {cell: str(column.place) for cell in column.stock if present(cell) is not False}
        return {cell: f"{column.place}={cell}" if self.layout == "table" else cell for cell in column.stock}

    @cached_property
    def figures(self) -> tuple[int, int, int]:
        """Its numbers of baskets, of items and of items in baskets. Readings that agree in these are as good as one."""
        sets = list(map(set, self.baskets))
        return len(sets), len(set().union(*sets)), sum(map(len, sets))

    @cached_property
    def repeats(self) -> bool:
        """Whether many rows hold one value in several of its columns, as tables do and baskets do not."""
        rows = [list(filter(None, row)) for row in zip(*(column.cells for column in self.filled), strict=True)]
        return len(rows) > 2 and sum(len(set(row)) < len(row) for row in rows) > len(rows) / (2 if self.backed else 4)

    @cached_property
    def fills_down(self) -> bool:
        """Whether the key is written only on the first row of its basket, as in a report or in merged cells."""
        key, item = self.key[0], self.items[0]
        if key.recurs or all(key.cells) or not key.cells[0]:
            return False
        bare = [at for at, cell in enumerate(key.cells) if not cell and item.cells[at]]
        in_order = len({step > 0 for step in key.steps}) < 2 and (key.series or 2 * len(bare) > len(key.cells))
        before = [column for column in self.sample.columns if column.place < item.place and column is not key]
        return bool(bare) and bool(in_order or all(any(not column.cells[at] for column in before) for at in bare))


def proposals(sample: Sample, layout: str | None = None) -> list[Proposal]:
    """Return the readings in one layout, or in all. Of two that give the same baskets, the first is preferred."""
    layouts = [name for name in _LAYOUTS if (len(sample.items) == 1) == (name in ("long", "list")) or not sample.items]
    if not (sample.items or sample.tabular or sample.headed or len(sample.columns) < 4):
        layouts = list(PLACES)
    return [reading for name in ([layout] if layout else layouts) for reading in _LAYOUTS[name](sample, name)]


def _places(sample: Sample, layout: str) -> Iterator[Proposal]:
    columns, overflow = sample.columns, sample.overflow
    key = sample.basket or (sample.keys[:1] or columns[:1] if layout == "id-basket" else [])
    free = [column for column in columns if column not in key and column not in sample.reserved]
    if overflow and overflow[0].kind == "item":
        free = [column for column in overflow if column in free]
    elif sample.worded:
        apart = {*sample.keys, *sample.having("index", "date", "store", "amount", "price", "count")} - {*overflow}
        apart.update(columns[: not columns[0].heading], filter(sample.describes, free[:9]))
        free = [column for column in free if column not in apart]
        free = _family(free) or free
    elif key:
        free = list(dropwhile(sample.describes, (column for column in free if column.place > key[-1].place)))
    names = [column.heading for column in free if column.heading]
    backed = len(free) > 1 and len(set(names)) == 1 and role(names[0]).kind == "item"
    backed = backed or any(role(stem(name) or "").kind == "item" for name in names[:2])
    yield Proposal(sample, layout, key, sample.items or free, backed=backed)


def _family(columns: list[Column]) -> list[Column]:
    """Return the columns that go together as places: Item 1, Item 2 and so on, or those of one option each."""
    families: dict[str, list[Column]] = {}
    for column in (column for column in columns if column.heading):
        numbered = stem(column.heading)
        families.setdefault(squashed(column.heading) if numbered is None else numbered, []).append(column)
    named = [root for root, each in families.items() if stem(each[-1].heading) and role(root).kind == "item"]
    options = {column for column in columns if len(column.stock) == 1 and column.absence is None and "" in column.cells}
    if not families or (not named and 2 * len(options) > sum(bool(column.filled) for column in columns)):
        return [column for column in columns if column in options or not column.filled]
    root = min(named, key=lambda root: role(root).rank) if named else max(families, key=lambda r: len(families[r]))
    family, stock = families[root], pooled(families[root]).stock
    padded = len(family) > 2 and all(family[0].cells) and not all(family[-1].cells)
    if not (named or padded or share_a_stock(family)):
        return []
    # Headings such as "item_n" and "..." at the end head items too.
    more = [c for c in columns if c.place > family[-1].place and (not c.kind or c.kind == "item")]
    more = [c for c in more if not c.filled or not c.heading or mostly(stock.__contains__, c.filled, 0.5)]
    return family + more


def _row_key(sample: Sample, items: Sequence[Column]) -> Sequence[Column]:
    """Return the column that identifies the rows, if one does. An order's number is taken even where it repeats."""
    keys = sorted(filter(None, [sample.row_ids, *sample.keys]), key=lambda key: (key.kind != "order", not key.distinct))
    return sample.basket or [key for key in keys if key not in items and (key.distinct or key.kind == "order")][:1]


def _one_hot(sample: Sample, layout: str) -> Iterator[Proposal]:
    data = [column for column in sample.data if column.heading or not sample.headed]
    # A column that is hardly ever zero is rather an hour or an age than a quantity, once there are rows enough.
    least = 0.1 if len(sample.rows) > 9 and any(column.ticked for column in data) else 0
    numbers = [column for column in data if not column.ticked and column.absence is not None]
    measures = {column for column in numbers if (column.absence or 0) < least}
    # What describes the order stands before the products, and may by chance look like one of them.
    start = max((column.place for column in measures if column.place < len(data) / 10), default=0)
    items = [c for c in data if c.place >= start and (c.ticked or c in numbers) and c not in measures]
    items = list(sample.items) or (data if sample.two_words else items)
    yield Proposal(sample, layout, _row_key(sample, items), items)


def _table(sample: Sample, layout: str) -> Iterator[Proposal]:
    items = {c for c in sample.data if c.categorical or (not c.filled and (c.heading or not sample.headed))}
    if sample.given.bins:  # a price or a quantity is worth binning too
        measures = {*sample.having("price", "amount", "quantity")} - {*sample.reserved, *sample.basket}
        items.update(column for column in (*sample.data, *measures) if column.numeric)
    chosen = sample.items or [column for column in sample.columns if column in items]
    yield Proposal(sample, layout, _row_key(sample, chosen), chosen)


def _lists(sample: Sample, layout: str) -> Iterator[Proposal]:
    named = named_item(sample)[0]
    free = sample.items or [c for c in sample.edges if c not in (*sample.basket, *sample.reserved, sample.row_ids)]
    found = [column for column in free if column.listed]
    if not found:  # among the named items, or with nothing beside them but ids, commas are reason enough for a question
        likely = (column for column in free if column is named or len(sample.columns) < 3)
        marked = (column for column in likely if column.holds(WORD, share=0.5) and column.mark not in (None, SPACES))
        found = [c for c in marked if c is not named or any(cell.count(c.mark or ",") > 1 for cell in c.stock)]
    if sample.given.layout == layout:
        found = [named] if named else found or [column for column in free if column in sample.data] or list(free)
    for item in found:
        backed = item is named or (item.bracketed and sample.headed and not (named and named.recurs))
        yield Proposal(sample, layout, _row_key(sample, [item]), [item], backed=backed)


def _purchases(sample: Sample, layout: str) -> Iterator[Proposal]:
    named = named_item(sample)[0]
    asked = sample.items or sample.given.layout == layout
    if len(sample.columns) < 2 or not (asked or ((sample.even or sample.worded) and not sample.overflow)):
        return
    items = [column for column in sample.edges if column not in sample.basket and column not in sample.reserved]
    if len(sample.columns) > 2 and not named:
        items = [column for column in items if not column.ticked and not column.fractional and column in sample.data]
        items.sort(key=lambda c: (not c.place, c.numeric, c.distinct, len(c.stock) < 6))
    for item in [named] if named else items[::-1] if len(sample.columns) == 2 else items[:_MOST_RIVALS]:
        yield from (Proposal(sample, layout, key, [item], backed=bool(named)) for key in _keys(sample, item))


def _keys(sample: Sample, item: Column) -> list[Sequence[Column]]:
    """Return what could make one basket of several rows: a column, or a customer or the like on one date."""
    others = [column for column in sample.edges if column is not item and column not in sample.reserved]
    if sample.basket or len(others) == 1:
        return [sample.basket or others]
    named = [key for key in sample.keys if key is not item and not _is_tied(key, item)]
    if orders := [key for key in named if key.kind == "order" and key.recurs]:
        return [[key] for key in orders if key is orders[0] or (key.rank == orders[0].rank and all(key.cells))]
    keys = (
        named[:_MOST_RIVALS]
        + [c for c in others if c not in named and c.like_keys and not _is_tied(c, item)][:_MOST_RIVALS]
    )
    dates = sorted((c for c in others if c.holds(DATE)), key=lambda c: (not day(c.filled[0]), c.kind != "date"))[:2]
    found: list[Sequence[Column]] = [[key] for key in keys]
    found += [[key, date] for key in [key for key in keys if key.recurs][:1] for date in dates[:1]]
    if dates and not named and (item.kind == "item" or item.heading.lower().endswith("name")):
        found += [dates[:1]] if day(dates[-1].filled[0]) or len(dates) < 2 else [dates, dates[:1]]
    return found


def _is_tied(key: Column, item: Column) -> bool:
    """Tell whether a column has one value for each item, as a price or a category has, though the items recur."""
    return len(key.filled) > 9 and 2 * len(item.stock) < len(item.filled) and len(key.stock) > 1 and key.follows(item)


def named_item(sample: Sample) -> tuple[Column | None, Column | None]:
    """Return the column whose heading and values make it that of the items, and the column of their codes."""
    if sample.items:
        return sample.items[0], None
    taken = {*sample.basket, *sample.reserved}
    named = [c for c in sample.having("item") if c not in taken and (c.filled or not sample.rows)]
    named = [c for c in named if not _numbers_lines(c, named)] or named
    spelled = [c for c in named if mostly(lambda cell: " " not in cell and shape(cell) is not None, c.filled, 0.8)]
    codes = [c for c in named if c.rank % LAST_RESORT in (CODE, CODE + 1)] or spelled
    if any(column.rank < BARE_NAME for column in named):
        named = [column for column in named if column.rank < LAST_RESORT or column in codes]
    key = next(iter(sample.basket or sample.keys), None)
    for column in sorted(named, key=lambda c: (not c.bracketed or c.rank > named[0].rank + 1, c in spelled)):
        others = [code for code in codes if code is not column and not column.bracketed and column not in spelled]
        code = next((c for c in others if column.follows(c, 0.8) and c.follows(column, 0.3)), None)
        if column.rank in (DESCRIPTION, BARE_NAME) and not code:
            # Such a heading may as well stand over notes, or over the customers' names.
            constant = column.rank == BARE_NAME and len(sample.columns) > 2 and (not key or column.follows(key))
            if constant or others:
                continue
        return column, code
    return None, None


def _numbers_lines(column: Column, named: list[Column]) -> bool:
    """Tell whether a column numbers all lines or those of each basket, as "Item No" may, and has no name."""
    if column.numeric and column.running and any(other.recurs for other in named):
        return True
    if not column.filled or not all(cell.isdecimal() and len(cell) < 4 for cell in column.stock):
        return False
    falling = column.filled.count(min(column.stock, key=int)) == max(map(column.filled.count, column.stock))
    return falling and not any(other.follows(column, 0.8) for other in named if other is not column)


_LAYOUTS = {
    "long": _purchases,
    "list": _lists,
    "id-basket": _places,
    "basket": _places,
    "one-hot": _one_hot,
    "table": _table,
}
