"""The one decision: which layout a sheet has, and which columns play which part.

It is taken where the evidence is clear. Elsewhere it is an error that gives the flags for each reading.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from arm.errors import OptionError, ReadError, suggestion
from arm.io.reading.cells import is_date, is_flag, is_number, positive, present
from arm.io.reading.headings import KEYS, role, squashed, stem
from arm.io.reading.listed import bracketed, delimiter
from arm.io.reading.options import SPACES, Options
from arm.io.reading.plan import Plan, Sheet
from arm.io.reading.sample import Sample, coded, mostly, mostly_repeated, repeats, running, shape

MEANINGS = {
    "basket": "each row is a basket, and every cell an item",
    "id-basket": "each row is a basket, and its first cell is no item",
    "long": "each row is a purchase, and rows with one id are a basket",
    "one-hot": "each column is an item, and its cells say whether it is there",
    "list": "each row is a basket, and one cell lists its items",
    "table": "each row is a basket of column=value items",
}
_NOT_ITEMS = (*KEYS, "index", "date", "store", "amount", "quantity")
_MOST_CATEGORIES = 20


class Ambiguous(ReadError):
    """The input can be read in several ways."""


def ambiguous(problem: str, choices: Iterable[str | tuple[str, str]]) -> Ambiguous:
    """Return the error that lists readings. A choice is a layout, or flags with their meaning."""
    pairs = [(f"--layout {choice}", MEANINGS[choice]) if isinstance(choice, str) else choice for choice in choices]
    width = max(len(flags) for flags, _ in pairs)
    lines = [f"  {flags:{width}}  {meaning}" for flags, meaning in pairs]
    return Ambiguous("\n".join([f"{problem}. Say how to read it:", *lines]))


def spelled(plan: Plan, columns: Iterable[int]) -> str:
    """Return columns as they are typed after a flag."""
    from shlex import quote

    return " ".join(quote(plan.name(column)) for column in columns)


def decide(sheet: Sheet, options: Options) -> Plan:
    """Return the plan for a sheet."""
    if sheet.layout == "basket" and not options.shaped:
        return Plan("basket", tail=0)
    if sheet.layout and not options.shaped:
        options = options._replace(layout=sheet.layout)
    return _Decision(Sample(sheet, options), options).plan()


class _Decision:
    """Has a method for each layout, which picks its columns, and methods that pick the layout."""

    def __init__(self, sample: Sample, options: Options) -> None:
        self.sample = sample
        self.options = options
        self.source = sample.source
        self.base = Plan("", sample.names, sample.skip, len(sample.names) or sample.width, padding=sample.padding)
        self.basket = tuple(self.column(name, "--basket") for name in options.basket)
        self.items = tuple(self.column(name, "--item") for name in options.item)

    def plan(self) -> Plan:
        layout = self.options.layout
        if layout in MEANINGS:
            plan: Plan = getattr(self, {"list": "listed", "basket": "baskets"}.get(layout, layout.replace("-", "_")))()
            return plan._replace(assumed=False)
        if len(self.items) > 1:
            return self.wide(self.items)
        if self.items:
            return self.purchases(self.items[0])
        if not self.sample.rows:
            return self.base._replace(layout="basket", tail=0)
        return self.arma() if layout == "arma" and not self.basket else self.inferred()

    def column(self, name: Any, flag: str) -> int:
        """Find a column by its heading, in any case, or else by its number from 1."""
        headings, wanted = self.sample.headings, str(name).strip()
        for form in (str, str.casefold, squashed):
            found = [column for column, heading in enumerate(headings) if form(heading) == form(wanted) != ""]
            if len(found) == 1:
                return found[0]
            if found:
                numbers = " or ".join(f"{flag} {column + 1}" for column in found)
                raise OptionError(f"{self.source} has {len(found)} columns called {wanted!r}. Choose with {numbers}.")
        if wanted.isdecimal() and 0 < int(wanted) <= self.sample.width:
            return int(wanted) - 1
        known = f" Its columns are {self.listing()}." if headings else f" Give a number from 1 to {self.sample.width}."
        raise OptionError(f"{self.source} has no column {wanted!r} for {flag}.{suggestion(wanted, headings) or known}")

    def listing(self) -> str:
        names = [self.base.name(column) for column in range(min(self.sample.width, 30))]
        return ", ".join(names) + ", ..." * (self.sample.width > 30)

    # Picking the layout

    def arma(self) -> Plan:
        """Take the first cells as ids, or stop and name the layout that the rows do have."""
        sample = self.sample
        firsts = [row[0] for row in sample.rows]
        total, shared, again = repeats(filter(None, firsts))
        repeated = mostly_repeated(total, shared, again, single=sample.width == 2 and sample.even())
        if not sample.names and not again and sample.width > 2 and all(map(str.isdigit, firsts)):
            return self.id_basket()  # the usual case, which needs no weighing
        try:
            plan = self.inferred()
        except Ambiguous:
            if repeated or (len(sample.having(*KEYS, "item")) > 1 and sample.having("quantity", "date")):
                raise
            return self.id_basket()
        if plan.layout == "id-basket" and not (repeated and plan.basket[:1] in ((0,), ())):
            return plan if sample.names else self.id_basket()
        if plan.layout == "basket":
            wrong = repeated or bool(sample.names) or (again > 0 and not coded(firsts))
        elif plan.layout == "list":
            wrong = repeated or sample.width == 1 or mostly(lambda c: plan.mark in c, sample.filled(plan.items), 0.5)
        else:
            wrong = repeated or (bool(sample.names) and plan.layout != "table" and sample.width > 2)
        if not wrong and not (plan.layout == "table" and sample.names and sample.has_twins(plan.items)):
            return self.id_basket()
        problem = "most first cells repeat, so they are not ids" if repeated else "the rows are not an id and its items"
        others = [other for other in ("basket", "id-basket", "long") if other != plan.layout and not sample.names]
        raise ambiguous(f"In {self.source}, {problem}. It looks like the {plan.layout} layout", [plan.layout, *others])

    def inferred(self) -> Plan:
        sample = self.sample
        columns = [column for column in range(sample.width) if column not in self.basket]
        if not sample.names or all(stem(heading) == "" or not heading for heading in sample.headings):
            numbered_flags = sample.names and all(map(sample.flagged, columns[1:])) and sample.width > 1
            return self.one_hot() if numbered_flags else self.unnamed()
        data = self.data_columns()
        flags = [column for column in data if sample.flagged(column)]
        if flags and len(flags) == len(data) and sample.filled(flags) and (len(flags) > 1 or not sample.having("item")):
            return self.one_hot()
        if (family := self.family()) and not (sample.has_twins(family) and all(map(sample.counted, family))):
            return self.id_basket() if self.keys() or family[0] else self.baskets()
        if (item := self.item_column()) is not None and 2 * len(flags) <= sample.width:
            return self.purchases(item)
        return self.wide(data)

    def purchases(self, item: int) -> Plan:
        """Decide for a sheet in which one column has the items: a list of them, or one on each row."""
        sample = self.sample
        cells = sample.filled([item])
        keys = self.basket or self.keys()[:1]
        if mostly(bracketed, cells, 0.5):
            return self.listed(item)
        if item == len(sample.names) - 1 < sample.width - 1 and not self.items and keys and sample.distinct(keys[0]):
            return self.id_basket()
        mark = delimiter(cells)
        if mark and not self.basket and (not keys or sample.distinct(keys[0])):
            plural = squashed(self.base.name(item)).endswith(("s", "list"))
            if plural or not sample.names or self.combines(cells, mark):
                return self.listed(item)
        elif mark and mark != SPACES and self.combines(cells, mark):
            if self.basket and sample.distinct(self.basket[0]):
                return self.listed(item)
            if len(set(cells)) > 0.5 * len(cells):
                problem = f"In {self.source}, {self.base.name(item)} seems to list several items, yet ids repeat"
                raise ambiguous(problem, ["list", "long"])
        return self.long(item)

    def combines(self, cells: Sequence[str], mark: str) -> bool:
        """Tell whether cells are combinations of fewer parts, rather than names that happen to hold the mark."""
        lists = [[part.strip() for part in cell.split(mark)] for cell in set(cells)]
        first, later = {parts[0] for parts in lists}, {part for parts in lists for part in parts[1:]}
        if mark == SPACES:
            return len(first | later) < len(lists) and 2 * len(first & later) > len(first)
        return mark != "," or 4 * len(first & later) >= len(first)

    def wide(self, data: Sequence[int]) -> Plan:
        """Decide for a sheet with a header in which several columns have the items."""
        sample = self.sample
        flags = [column for column in data if sample.flagged(column)]
        if data and all(map(sample.counted, data)):
            full = [c for c in data if c not in flags and all(map(present, sample.columns[c]))]
            varied = [
                c for c in full if len(set(sample.columns[c])) > 5 or not mostly(is_flag, sample.filled(data), 0.3)
            ]
            if not varied and (sample.has_twins(data) or len(full) < len(data)):
                return self.one_hot()
            if 2 * len(flags) > len(data):
                return self.table()
        elif len(data) > 1 and sample.shared(data) and not sample.has_twins(data) and not flags:
            return self.id_basket() if data[0] else self.baskets()
        elif len(data) == 1 and (sample.width <= 2 or self.basket):
            return self.purchases(data[0])
        if sample.width == 2 and not self.items and coded(sample.columns[0]) and not sample.distinct(0):
            return self.long(1)
        keyed = self.basket or any(
            not sample.distinct(c) and (c not in data or self.numerous(c)) for c in (*sample.having(*KEYS), *data[:1])
        )
        categories = [column for column in data if self.categorical(column)]
        if self.items or 2 * len(flags) > len(data) or (not keyed and 2 * len(categories) > max(len(data), 2)):
            return self.table()
        choices = [("--basket COLUMN --item COLUMN", MEANINGS["long"]), "table", "one-hot", "id-basket", "basket"]
        raise ambiguous(f"{self.source} does not show where its items are. Its columns are {self.listing()}", choices)

    def numerous(self, column: int) -> bool:
        """Tell whether a column could be a repeated id, rather than a category."""
        cells = self.sample.columns[column]
        return coded(cells) and (len(set(cells)) > _MOST_CATEGORIES or list(cells) == sorted(cells) or len(cells) < 50)

    def unnamed(self) -> Plan:
        """Decide without headings, from how the first column differs from the rest."""
        sample = self.sample
        if self.basket:
            return self.id_basket() if sample.distinct(self.basket[0]) and sample.width > 2 else self.long()
        firsts, rest = sample.columns[0], sample.filled(range(1, sample.width))
        lists = [column for column in range(min(sample.width, 9)) if mostly(bracketed, sample.columns[column], 0.5)]
        if lists:
            return self.listed(lists[0])
        if sample.width == 1:
            return self.listed(0) if delimiter(firsts) not in (None, SPACES) else self.baskets()
        self.refuse_unparsed(firsts)
        if (
            len(sample.rows) > 2
            and sample.even(2)
            and all(map(is_flag, set(rest)))
            and sample.has_twins(range(1, sample.width))
        ):
            raise ambiguous(f"{self.source} holds flags, but no header that names their items", ["one-hot", "table"])
        if self.counts(0):
            return self.id_basket()._replace(assumed=False)
        stock, series = set(rest), coded(firsts)
        among_items = sum(cell in stock for cell in firsts) / len(firsts)
        shapes = set(map(shape, firsts)) - {None}
        apart = series and not mostly(lambda cell: shape(cell) in shapes, rest, 0.3)
        if sample.distinct(0) and len(firsts) > 1:
            if apart or (
                series and running(firsts) and len(firsts) > 2 and (sample.lean != "basket" or not among_items)
            ):
                return self.after_ids()
            if (
                series
                and sample.lean != "basket"
                and not among_items
                and len(firsts) >= 20 > 40 * len(stock) / len(rest)
            ):
                return self.after_ids()
            recurring = len(stock) < len(rest) and len(firsts) > 2
            if (series and running(firsts) and recurring) or (
                sample.lean != "basket" and not among_items and recurring
            ):
                problem = f"In {self.source}, no first cell repeats, so they may be ids or items"
                raise ambiguous(problem, ["id-basket", "basket"])
        elif len(firsts) == 1:
            return self.id_basket() if apart else self.baskets()
        elif sample.width == 2 and sample.even() and apart:
            return self.purchases(1)
        elif mostly(is_date, firsts) and not sample.even():
            return self.id_basket()._replace(assumed=False)
        elif sample.even(2) and sample.has_twins(range(sample.width)) and not self.numerous(0) and not sample.lean:
            return self.table()
        elif (apart and len(set(firsts)) > 1) or (sample.even() and self.keyed(firsts, among_items)):
            long = ("--layout long" + " --basket 1 --item NUMBER" * (sample.width > 2), MEANINGS["long"])
            problem = f"In {self.source}, the first cells repeat, yet they look like ids rather than items"
            raise ambiguous(problem, [long, "id-basket", "basket"])
        return self.checked_items(self.baskets())

    def keyed(self, firsts: Sequence[str], among_items: float) -> bool:
        """Tell whether the repeating first cells of equally long rows may be keys."""
        changes = sum(a != b for a, b in zip(firsts, firsts[1:], strict=False))
        grouped = changes == len(set(firsts)) - 1 and changes > 1
        if self.sample.width > 2 and self.sample.lean == "basket" and not (grouped and self.sample.width <= 5):
            return False
        narrow = self.sample.width == 2 or (self.sample.width <= 5 and len(set(firsts)) > _MOST_CATEGORIES)
        return (grouped and coded(firsts)) or (narrow and len(firsts) > 3 and among_items < 0.02)

    def after_ids(self) -> Plan:
        """Decide for rows without headings whose first cells are distinct ids."""
        sample = self.sample
        if sample.width == 2 and sample.even():
            return self.purchases(1)
        if sample.width > 2 and coded(sample.columns[1]) and sample.even() and not coded(sample.columns[2]):
            problem = f"In {self.source}, the second cells look like ids too"
            raise ambiguous(problem, [("--basket NUMBER --item NUMBER", MEANINGS["long"]), "id-basket"])
        return self.checked_items(self.id_basket())

    def counts(self, column: int) -> bool:
        """Tell whether a column counts the items that follow it."""
        rows = self.sample.rows
        counted = sum(row[column] == str(sum(map(bool, row[column + 1 :]))) for row in rows if len(row) > column)
        words = not mostly(is_number, self.sample.filled(range(column + 1, self.sample.width)), 0.5)
        return counted == len(rows) and (words or (len(rows) > 4 and not self.sample.even()))

    def refuse_unparsed(self, firsts: Sequence[str]) -> None:
        """Stop at rows whose id or brackets would be cut off together with an item."""
        if mostly(lambda cell: re.match(r"\S*\d(:\s*|\s+)[^\d\s]", cell), firsts) and self.sample.distinct(0):
            if running([re.split(r"[:\s]", cell)[0] for cell in firsts]):
                raise ReadError(
                    f"In {self.source}, the id and the first item share a cell: {firsts[0]!r}. "
                    "Put the same separator after the id as between the items."
                )
        if all(row[-1][-1] in "]}" and any(cell[:1] in "[{" for cell in row[:3] if cell) for row in self.sample.rows):
            raise ReadError(f"In {self.source}, each list is spread over several cells. Put double quotes around it.")

    def checked_items(self, plan: Plan) -> Plan:
        """Stop where a column with no heading, or each row's last cell, holds dates or prices among named items."""
        sample = self.sample
        start = plan.tail or 0
        places = [*sample.columns[start : start + 8], [row[-1] for row in sample.rows if len(row) > start]]
        named = any(mostly(lambda cell: not is_number(cell), cells) for cells in places)
        for cells in places:
            full = sum(map(bool, cells)) >= max(3, 0.9 * len(sample.rows)) and len(set(cells)) > 1
            if full and (mostly(is_date, cells) or (named and mostly(is_number, cells))):
                problem = (
                    f"In {self.source}, one column holds cells such as {next(filter(None, cells))!r} among the items"
                )
                choices = [
                    ("--basket NUMBER --item NUMBER", MEANINGS["long"]),
                    ("--item NUMBER ...", "only these columns"),
                ]
                raise ambiguous(problem, [*choices, plan.layout])
        return plan

    # Picking the columns

    def keys(self) -> list[int]:
        """Return the columns that could identify a basket, the best first."""
        sample = self.sample
        keys = sample.having(*KEYS)
        if "lineitemname" in (names := list(map(squashed, sample.headings[:200]))) and "name" in names:
            keys.insert(0, names.index("name"))  # Shopify's word for the order number
        keys = [key for key in keys if key not in self.items and sample.filled([key])]
        keys = [key for key in keys if not (sample.flagged(key) and sample.width > 2 and key)]
        if len(keys) > 1 and role(sample.headings[keys[0]]).kind == "id" and sample.distinct(keys[0]):
            keys.append(keys.pop(0))  # a row number
        return keys

    def data_columns(self) -> list[int]:
        """Return the columns that are not ids, dates, totals or the like."""
        sample = self.sample
        # A product may be called Dates or Total, but then its cells are flags.
        others = {c for c in sample.having(*_NOT_ITEMS) if not sample.flagged(c) or (c == 0 and sample.distinct(c))}
        if sample.width > 1 and sample.rows:
            unnamed = not sample.headings or not sample.headings[0]
            ids = sample.distinct(0) and not sample.flagged(0) and (len(sample.rows) > 2 or not sample.counted(0))
            if (unnamed and sample.names) or (ids and self.is_id_column()):
                others.add(0)
        others.update(c for c in range(min(sample.width, 200)) if mostly(is_date, sample.columns[c][:20]))
        return [column for column in range(sample.width) if column not in others and column not in self.basket]

    def is_id_column(self) -> bool:
        """Tell whether a first column of distinct cells, whose heading says nothing, identifies the rows."""
        sample = self.sample
        cells = sample.columns[0]
        if not all(cells) or (len(sample.rows) < 4 and role(sample.headings[0] if sample.names else "").kind == "item"):
            return False
        if sample.counted(0):
            return running(cells) or len(cells) > 9 or min(map(len, cells)) > 2
        return coded(cells) or all(map(sample.counted, range(1, sample.width))) or len(set(cells)) > _MOST_CATEGORIES

    def family(self) -> list[int]:
        """Return the numbered columns, such as Item 1, Item 2 and so on, if they are the places in a basket."""
        sample = self.sample
        stems = [stem(heading) for heading in sample.headings]
        sizes = Counter(each for each in stems if each is not None)
        named = sorted((found.rank, each) for each in sizes if (found := role(each)).kind == "item")
        if not sizes or (not named and max(sizes.values()) < 2):
            return []
        chosen = named[0][1] if named else max(sizes, key=sizes.__getitem__)
        family = [column for column, each in enumerate(stems) if each == chosen]
        if chosen == "" and family[0] == 0 and running(sample.columns[0]):
            family.pop(0)
        if family[0] and stems[family[0] - 1] is None and role(sample.headings[family[0] - 1]).kind == "item":
            if not mostly(is_number, sample.columns[family[0] - 1]) or not self.counts(family[0] - 1):
                family.insert(0, family[0] - 1)  # pandas calls equal headings Item, Item.1, Item.2
        padded = not all(sample.columns[family[-1]]) or sample.width > len(stems)
        return family if named or ((padded or sample.shared(family)) and not sample.has_twins(family)) else []

    def item_column(self) -> int | None:
        """Return the column that holds the items, if a heading or a column of lists shows it."""
        sample = self.sample
        named = [c for c in sample.having("item") if c not in self.basket and (sample.filled([c]) or not sample.rows)]
        lists = [c for c in range(min(sample.width, 200)) if mostly(bracketed, sample.columns[c][:50])]
        if lists and (not named or set(lists) & set(named) or role(sample.headings[named[0]]).rank > 2):
            lists = [column for column in named if column in lists] or lists
            if len(lists) > 1 and lists[0] not in named:
                choices = [(f"--item {spelled(self.base, [c])}", "the items are in this column") for c in lists]
                raise ambiguous(f"{self.source} has several columns of lists", choices)
            return lists[0]
        if not (self.basket or self.keys()):  # a bare "name" or "title" is then as likely a person's
            named = [column for column in named if role(sample.headings[column]).rank not in (3, 6)]
        # "Items" may be their number, and "Item" a line number, beside a column of names.
        worded = [c for c in named if not mostly(is_number, sample.columns[c]) and role(sample.headings[c]).rank < 6]
        return next(iter(worded or named), None)

    def categorical(self, column: int) -> bool:
        cells = self.sample.filled([column])
        values = set(cells)
        if mostly(is_number, cells):
            return len(values) <= min(_MOST_CATEGORIES, max(2, len(cells) // 2))
        return len(values) <= max(_MOST_CATEGORIES, len(cells) // 2) and bool(values)

    def places(self, layout: str, basket: tuple[int, ...]) -> Plan:
        """Plan for rows whose cells are the items themselves."""
        sample = self.sample
        plan = self.base._replace(layout=layout, basket=basket)
        if self.items:
            return plan._replace(items=self.items)
        if not sample.names:
            start = max(basket, default=-1) + 1
            while basket and start < sample.width and mostly(is_date, sample.columns[start]):
                start += 1
            return plan._replace(items=tuple(c for c in range(max(basket, default=0)) if c not in basket), tail=start)
        unused = {*basket, *sample.having(*_NOT_ITEMS), *([0] if not sample.headings[0] else [])}
        unused.update(c for c in range(min(sample.width, 9)) if mostly(is_date, sample.columns[c]))
        items = [c for c in self.family() or range(len(sample.names)) if c not in unused]
        tail = len(sample.names)
        if items and items[-1] != tail - 1:
            return plan._replace(items=tuple(items))
        while items and items[-1] == tail - 1:
            tail = items.pop()
        return plan._replace(items=tuple(items), tail=tail)

    def baskets(self) -> Plan:
        return self.places("basket", self.basket)

    def id_basket(self) -> Plan:
        keys = self.basket or tuple(self.keys()[:1] if self.sample.names else ()) or (0,)
        plan = self.places("id-basket", keys)
        # A count, a date or a customer may repeat. An id that mostly does is a sign of a row per purchase.
        kind = role(plan.name(keys[0])).kind if self.sample.names else "id"
        return plan._replace(assumed=kind in ("order", "id", "") and not self.basket and not self.counts(keys[0]))

    def listed(self, item: int | None = None) -> Plan:
        sample = self.sample
        if item is None:
            item = self.only_item()
        cells = sample.filled([item])
        mark = delimiter(cells) or next((m for m in "|;," if any(m in cell for cell in cells)), ",")
        keys = self.basket or tuple(self.keys()[:1]) or ((0,) if item and coded(sample.columns[0]) else ())
        assumed = bool(keys) and sample.distinct(keys[0]) and not mostly(bracketed, cells, 0.5)
        assumed = assumed and role(self.base.name(keys[0])).kind != "customer"
        return self.base._replace(layout="list", basket=keys, items=(item,), mark=mark, assumed=assumed)

    def only_item(self) -> int:
        """Return the one column of items that the long and list layouts have."""
        if len(self.items) > 1:
            raise OptionError("This layout takes its items from one column. Give --item a single name.")
        item = self.items[0] if self.items else self.item_column()
        if item is not None:
            return item
        free = [column for column in range(self.sample.width) if column not in (self.basket or (0,))]
        if self.sample.names and len(free) > 1:
            free = [column for column in self.data_columns() if column in free]
        if len(free) > 1:
            raise Ambiguous(f"{self.source} has the columns {self.listing()}. Say which has the items, with --item.")
        return free[0] if free else 0

    def long(self, item: int | None = None) -> Plan:
        sample = self.sample
        if item is None:
            item = self.only_item()
        basket = self.basket or self.order(item)
        if item in basket:
            raise OptionError(f"In {self.source}, {self.base.name(item)} cannot be both --basket and --item.")
        keys = sample.columns[basket[0]] if sample.rows else ()
        stated = list(filter(None, keys))
        fill_down = bool(keys and keys[0]) and len(set(stated)) == len(stated) < 0.8 * len(sample.filled([item]))
        plan = self.base._replace(layout="long", basket=basket, items=(item,), quantity=self.quantity(item), padding="")
        dates = [column for column in sample.having("date") if mostly(is_date, sample.columns[column])]
        witnesses = () if self.basket or fill_down else (*dates[:1], *sample.having("store")[:1])
        return plan._replace(fill_down=fill_down, witnesses=witnesses)

    def order(self, item: int) -> tuple[int, ...]:
        """Return the column that says which basket a purchase is in."""
        sample = self.sample
        keys = [key for key in self.keys() if key != item]
        if not keys:
            if sample.width == 2 or not sample.names:
                return (int(item == 0),)
            raise Ambiguous(
                f"{self.source} has no order or invoice column. Its columns are {self.listing()}.\n"
                "Name those that identify a basket with --basket, or use --layout table if each row is one."
            )
        best, found = keys[0], role(sample.headings[keys[0]])
        if found.kind == "customer" and (dates := sample.having("date")):
            who, when = self.base.name(best), self.base.name(dates[0])
            raise ambiguous(
                f"{self.source} has no order or invoice column, so a basket could be all that one customer bought, "
                "or one visit",
                [
                    (f"--layout long --basket {spelled(self.base, [best])}", f"a basket per {who}"),
                    (
                        f"--layout long --basket {spelled(self.base, [best, dates[0]])}",
                        f"a basket per {who} and {when}",
                    ),
                ],
            )
        rivals = [key for key in keys if found.kind == "order" and role(sample.headings[key]) == found]
        groupings = {len(set(sample.columns[key])) for key in rivals if not sample.distinct(key)}
        if len(groupings) > 1:
            choices = [
                (f"--basket {spelled(self.base, [key])}", f"a basket per {self.base.name(key)}") for key in rivals
            ]
            raise ambiguous(f"{self.source} has several columns that could identify a basket", choices)
        # Of a transaction id on each line and an order id, the one that groups the lines is meant.
        orders = [key for key in keys if role(sample.headings[key]).kind == "order" and coded(sample.columns[key])]
        if found.kind == "order" and len(set(sample.columns[best])) == len(sample.rows):
            stems = {key: squashed(sample.headings[key])[:4] for key in (best, *orders)}
            return (next((key for key in orders if stems[key] != stems[best] and not sample.distinct(key)), best),)
        return (best,)

    def quantity(self, item: int) -> int | None:
        chosen = self.options.quantity
        if chosen is not None:
            return None if chosen is False or str(chosen).lower() == "none" else self.column(chosen, "--quantity")
        numeric = (c for c in self.sample.having("quantity") if c != item and c not in self.basket)
        return next(
            (c for c in numeric if mostly(lambda x: positive(x) is not None, self.sample.columns[c], 0.5)), None
        )

    def one_hot(self) -> Plan:
        sample = self.sample
        items = self.items or tuple(c for c in self.data_columns() if self.mostly_counted(c) and self.has_name(c))
        if not items:
            raise ReadError(f"{self.source} has no column of 0/1, true/false or quantities. Try another --layout.")
        keys = self.basket or ((0,) if 0 not in items and sample.width > 1 else ())
        return self.base._replace(layout="one-hot", basket=keys, items=items, flags=frozenset(items), padding="")

    def mostly_counted(self, column: int) -> bool:
        return self.sample.counted(column) or mostly(lambda c: present(c) is not None, self.sample.columns[column], 0.5)

    def has_name(self, column: int) -> bool:
        headings = self.sample.headings
        return not headings or (column < len(headings) and bool(headings[column]))

    def table(self) -> Plan:
        sample = self.sample
        data = self.items or self.data_columns()
        flags = [column for column in data if sample.flagged(column) and sample.names]
        if self.options.layout == "table" or 2 * len(flags) <= len(data):
            # Only a column that is either ticked or blank is an item by itself.
            flags = [c for c in flags if 2 * len(flags) > len(data) and self.ticked(c)]
        items = self.items or tuple(c for c in data if c in flags or self.categorical(c) or not sample.filled([c]))
        if not items:
            raise ReadError(f"{self.source} has no categorical column. Bin its numbers, or name columns with --item.")
        return self.base._replace(layout="table", basket=self.basket, items=items, flags=frozenset(flags), padding="")

    def ticked(self, column: int) -> bool:
        return all(present(cell) for cell in set(self.sample.columns[column]) - {"", "?"})
