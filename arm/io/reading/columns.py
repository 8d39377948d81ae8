"""Given a layout, which columns play which part in it."""

import re
from collections import Counter
from typing import Any

from arm.errors import OptionError, ReadError, suggestion
from arm.io.reading.cells import is_date, is_flag, is_number, positive, present
from arm.io.reading.doubt import BY_COLUMNS, ambiguous, spelled
from arm.io.reading.evidence import coded, mostly, running, steps
from arm.io.reading.headings import BARE_NAME, KEYS, LAST_RESORT, role, squashed, stem
from arm.io.reading.listed import are_lists, bracketed, delimiter, naming
from arm.io.reading.options import Options
from arm.io.reading.plan import Plan, Sheet
from arm.io.reading.sample import MOST_CATEGORIES, Sample

_NOT_ITEMS = (*KEYS, "index", "date", "store", "amount", "quantity")


def _is_rounded(cell: str) -> bool:
    """Tell whether a cell is a long number as Excel shows it, with most of its digits lost."""
    return "E+" in cell and re.fullmatch(r"\d[.,]\d{1,5}E\+[1-9]\d", cell) is not None


class Columns:
    """Makes a plan for each layout. `basket` and `items` are the columns that the user has named."""

    def __init__(self, sheet: Sheet, options: Options) -> None:
        self.source = sheet.name
        self.options = options
        self.raw = sheet.sample
        self.leaning = sheet.leans_to_baskets
        self.sample = sample = Sample(sheet, options)
        width = len(sample.names) or sample.width
        self.base = Plan("", sample.names, sample.skip, sample.titles, width)
        self.basket = tuple(self._named(name, "--basket") for name in options.basket)
        self.items = tuple(self._named(name, "--item") for name in options.item)

    def _named(self, name: Any, flag: str) -> int:
        """Find a column by its heading, in any case, or else by its number from 1."""
        headings, wanted = self.sample.headings, str(name).strip()
        for form in (str, str.casefold, squashed):
            found = [column for column, heading in enumerate(headings) if form(heading) == form(wanted) != ""]
            if len(found) == 1:
                return found[0]
            if found:
                numbers = " or ".join(f"{flag} {column + 1}" for column in found)
                raise OptionError(f"{self.source} has {len(found)} columns called {wanted!r}. Choose with {numbers}.")
        if wanted.isdecimal() and len(wanted) < 9 and 0 < int(wanted) <= self.base.width:
            return int(wanted) - 1
        known = f" Its columns are {self.listing()}." if headings else f" Give a number from 1 to {self.base.width}."
        raise OptionError(f"{self.source} has no column {wanted!r} for {flag}.{suggestion(wanted, headings) or known}")

    def listing(self) -> str:
        """Return the columns' names, for a message."""
        return ", ".join(map(self.base.name, range(min(self.base.width, 30)))) + ", ..." * (self.base.width > 30)

    # Finding columns

    def identifiers(self) -> list[int]:
        """Return the columns that could identify a basket, the best first."""
        sample = self.sample
        keys = sample.having(*KEYS)
        if "lineitemname" in (names := list(map(squashed, sample.headings[:200]))) and "name" in names:
            keys.insert(0, names.index("name"))  # Shopify's word for the order number
        keys = [key for key in keys if key not in self.items and (not sample.rows or self._could_be_key(key))]
        if len(keys) > 1 and sample.role(keys[0]).kind == "id" and sample.distinct(keys[0]):
            keys.append(keys.pop(0))  # it numbers the rows
        return keys

    def _could_be_key(self, column: int) -> bool:
        cells = self.sample.filled(column)
        amounts = mostly(lambda cell: re.fullmatch(r"\W?\d+[.,](\d?[1-9]|[1-9]0)", cell), cells, 0.3)
        return bool(cells) and not amounts and not (column and self.sample.width > 3 and self.sample.flagged(column))

    def data(self) -> list[int]:
        """Return the columns that are not ids, dates, totals or the like."""
        sample = self.sample
        others = set(filter(self._lives_up, sample.having(*_NOT_ITEMS)))
        others.update(sample.holding(is_date), self.basket, [0] if self._starts_with_ids() else [])
        others.update(c for c in sample.edges if len(set(sample.columns[c])) > 5 and running(sample.columns[c]))
        return [column for column in range(sample.width) if column not in others]

    def _lives_up(self, column: int) -> bool:
        """Tell whether a column is what its heading suggests. Ticket may be a product, and Price "high" or "low"."""
        sample, kind = self.sample, self.sample.role(column).kind
        if sample.distinct(column) and (not sample.flagged(column) or squashed(sample.headings[column]).endswith("id")):
            return kind in (*KEYS, "index") or mostly(is_number, sample.columns[column])
        return not sample.ticks(column) and (kind in KEYS or mostly(is_number, sample.columns[column]))

    def _starts_with_ids(self) -> bool:
        """Tell whether the first column identifies the rows, though its heading does not say so."""
        sample = self.sample
        if sample.width < 2 or not sample.rows:
            return False
        if sample.names and not sample.headings[0]:
            return True
        cells = sample.columns[0]
        if not all(cells) or not sample.distinct(0) or sample.flagged(0) or sample.role(0).kind == "item":
            return False
        if sample.counted(0):
            return (running(cells) and len(cells) > 2) or len(cells) > 9 or min(map(len, cells)) > 2
        before_flags = self.options.layout != "table" and all(map(sample.counted, range(1, sample.width)))
        return coded(cells) or len(set(cells)) > MOST_CATEGORIES or before_flags

    def family(self) -> list[int]:
        """Return the numbered columns, such as Item 1, Item 2 and so on, if they are the places in a basket."""
        sample = self.sample
        twice = [c for c in sample.having("item") if sample.headings.count(sample.headings[c]) > 1]
        if twice and sample.headings[twice[0]] == sample.headings[-1] and sample.packed(sorted(twice)):
            return [column for column in sorted(twice) if sample.headings[column] == sample.headings[-1]]
        stems = list(map(stem, sample.headings))
        sizes = Counter(each for each in stems if each is not None)
        named = sorted((role(each).rank, each) for each in sizes if role(each).kind == "item")
        if not named and max(sizes.values(), default=0) < 2:
            return []
        chosen = named[0][1] if named else max(sizes, key=sizes.__getitem__)
        family = [column for column, each in enumerate(stems) if each == chosen]
        if not chosen and family[0] == 0 and running(sample.columns[0]):
            family.pop(0)
        numbered, stock = set(family), set(sample.filled(*family))

        def belongs(column: int) -> bool:
            """Headings such as "Item" before "Item.1", or "item_n" and "..." at the end, head items too."""
            heading, cells = squashed(sample.headings[column]), sample.columns[column]
            if column < family[0]:
                return heading == chosen != "" and not sample.counts(column)
            return heading in ("", "etc", chosen + "n", chosen + "k") or (
                not sample.role(column).kind and mostly(stock.__contains__, cells, 0.5) and not mostly(is_number, cells)
            )

        family = [c for c in range(len(stems)) if c in numbered or (stems[c] is None and belongs(c))]
        padded = not all(sample.columns[family[-1]]) or sample.width > len(stems)
        return family if named or ((padded or sample.shared(family)) and not sample.has_twins(family)) else []

    def item(self) -> int | None:
        """Return the one column that holds the items, if a heading or a column of lists shows it."""
        sample = self.sample
        named = [c for c in sample.having("item") if c not in self.basket and (sample.filled(c) or not sample.rows)]
        named = [c for c in named if sample.width < 4 or not sample.rows or not self._is_one_hot(c)]
        if any(sample.role(column).rank < BARE_NAME for column in named):
            named = [column for column in named if sample.role(column).rank < LAST_RESORT]
        lists = sample.holding(bracketed)
        if listed := [column for column in named if column in lists]:
            if sample.role(listed[0]).rank <= sample.role(named[0]).rank + 1:
                return listed[0]
        elif lists and not named:
            if len(lists) > 1:
                choices = [(f"--item {spelled(self.base, [c])}", "the items are in this column") for c in lists]
                raise ambiguous(f"{self.source} has several columns of lists", choices)
            return lists[0]
        named = [c for c in named if sample.role(c).rank != BARE_NAME or self._names_products(c, named)]
        # A name outranks a code, whatever the headings say: "Items" may be their number, and "Item" a line's.
        worded = [c for c in named if not mostly(lambda x: " " not in x and not x.isalpha(), sample.columns[c], 0.8)]
        return next(iter(worded or named), None)

    def _is_one_hot(self, column: int) -> bool:
        """Tell whether a column is one of many with flags or quantities, and so is for a product called Book or Tag."""
        sample = self.sample
        return sample.ticks(column) and 2 * sum(map(sample.ticks, range(sample.width))) > sample.width

    def _names_products(self, column: int, named: list[int]) -> bool:
        """Tell whether a column that is called just "name" or "title" is the product's, not the customer's."""
        cells = self.sample.columns
        if column in self.identifiers():
            return False
        codes = [other for other in named if self.sample.role(other).rank != BARE_NAME]
        if codes:
            return len(set(zip(cells[codes[0]], cells[column], strict=True))) <= 1.05 * len(set(cells[codes[0]]))
        keys = self.basket or self.identifiers()
        pairs = len(set(zip(cells[keys[0]], cells[column], strict=True))) if keys else 0
        return bool(keys) and (self.sample.width == 2 or pairs > len(set(cells[keys[0]])))

    def _only_item(self) -> int:
        if len(self.items) > 1:
            raise OptionError("This layout takes its items from one column. Give --item a single name.")
        item = self.items[0] if self.items else self.item()
        if item is not None:
            return item
        free = [column for column in range(self.base.width) if column not in (self.basket or (0,))]
        if self.sample.names and len(free) > 1:
            free = [column for column in self.data() if column in free] or free
        if len(free) > 1:
            raise ReadError(f"{self.source} has the columns {self.listing()}. Say which has the items, with --item.")
        return free[0] if free else 0

    def _order(self, item: int) -> int:
        """Return the column that says which basket a purchase is in."""
        sample = self.sample
        keys = [key for key in self.identifiers() if key != item]
        if not keys:
            if self.base.width == 2 or (not sample.names and sample.width > 1):
                return int(item == 0)
            problem = f"{self.source} has no order or invoice column. Its columns are {self.listing()}"
            raise ambiguous(
                problem, [("--layout long --basket COLUMN ...", "these columns identify a basket"), "table"]
            )
        best, found = keys[0], sample.role(keys[0])
        if found.kind == "customer" and (dates := sample.having("date") or sample.holding(is_date)):
            problem = f"{self.source} has no order or invoice column, so a basket could be a customer, or one visit"
            raise self._choice(problem, [(best,), (best, dates[0])])
        if found.kind != "order":
            return best
        rivals = [key for key in keys if sample.role(key) == found and not sample.distinct(key)]
        if len({len(set(sample.filled(key))) for key in rivals if all(sample.columns[key])}) > 1:
            raise self._choice(
                f"{self.source} has several columns that could identify a basket", [(k,) for k in rivals]
            )
        # A transaction id may number the lines. Then another column, such as a receipt's number, groups them.
        if len(set(sample.columns[best])) == len(sample.rows):
            noun = squashed(sample.headings[best])[:4]
            others = (
                k for k in sample.having("order") if k in keys and not squashed(sample.headings[k]).startswith(noun)
            )
            return next((key for key in others if coded(sample.columns[key]) and not sample.distinct(key)), best)
        return best

    def _choice(self, problem: str, keys: list[tuple[int, ...]]) -> ReadError:
        flag = "--layout long --basket" if self.options.layout == "arma" else "--basket"
        meanings = [f"a basket per {' and '.join(map(self.base.name, key))}" for key in keys]
        return ambiguous(problem, zip((f"{flag} {spelled(self.base, key)}" for key in keys), meanings, strict=True))

    def _quantity(self, item: int) -> int | None:
        chosen, cells = self.options.quantity, self.sample.columns
        if chosen is not None:
            return None if chosen is False or str(chosen).lower() == "none" else self._named(chosen, "--quantity")
        named = (column for column in self.sample.having("quantity") if column != item and column not in self.basket)
        return next((c for c in named if mostly(lambda cell: positive(cell) is not None, cells[c], 0.5)), None)

    def _fills_down(self, key: int, item: int) -> bool:
        """Tell whether a key is written only on the first row of its basket, as in a report or in merged cells."""
        keys, stated = self.sample.columns[key], self.sample.filled(key)
        bare = [row for row in self.sample.rows if len(row) > item and row[item] and not "".join(row[key : key + 1])]
        if not bare or not keys[0] or len(set(stated)) < len(stated):
            return False
        in_order = len({step > 0 for step in steps(stated)}) < 2 and (coded(stated) or 2 * len(bare) > len(keys))
        return in_order or all("" in row[:key] + row[key + 1 : item] for row in bare)

    def _is_preamble(self, column: int) -> bool:
        """Tell whether a column after the id is a date, a count of the items or, as Quest writes it, the id again."""
        sample, cells = self.sample, self.sample.columns[column]
        return (
            sample.dated(column, range(column, sample.width))
            or sample.counts(column)
            or (cells == sample.columns[0] and sample.counts(column + 1))
        )

    # A plan for each layout

    def baskets(self, basket: tuple[int, ...] = ()) -> Plan:
        """Plan the basket layout, or with `basket` the id-basket layout."""
        sample = self.sample
        basket = basket or self.basket
        plan = self.base._replace(layout="id-basket" if basket else "basket", basket=basket, padding=sample.padding)
        if self.items:
            return plan._replace(items=self.items, width=sample.width)
        if len(sample.names) < 2 or (basket == (0,) and len(sample.names) == 2 < sample.width):
            tail = max(basket, default=-1) + 1
            while basket and tail < sample.width and self._is_preamble(tail):
                tail += 1
            return plan._replace(items=tuple(c for c in range(max(basket, default=0)) if c not in basket), tail=tail)
        unused = {*basket, *sample.having(*_NOT_ITEMS), *[0] * (not sample.headings[0])}
        others = [column for column in range(sample.width) if column not in unused]
        unused.update(column for column in sample.holding(is_date) if sample.dated(column, others))
        items = [column for column in self.family() or range(len(sample.names)) if column not in unused]
        tail = len(sample.names)
        if items and items[-1] != tail - 1:
            return plan._replace(items=tuple(items))
        while items and items[-1] == tail - 1:
            tail = items.pop()
        return plan._replace(items=tuple(items), tail=tail)

    def id_basket(self) -> Plan:
        """Plan the id-basket layout."""
        last = len(self.sample.names) - 1 if self.sample.width > len(self.sample.names) else None
        keys = [key for key in self.identifiers() if key != last]  # a heading over all the later cells is the items'
        key = self.basket or tuple(keys[:1]) or (0,)
        # A count, a date or a customer may repeat. An id that mostly does is a sign of a row per purchase.
        is_id = self.sample.role(key[0]).kind in ("order", "id", "") and not self.sample.counts(key[0])
        return self.baskets(key)._replace(assumed=is_id and not self.basket)

    def listed(self, item: int | None = None) -> Plan:
        """Plan the list layout."""
        sample = self.sample
        item = self._only_item() if item is None else item
        cells = sample.filled(item)
        mark = delimiter(cells) or next((mark for mark in "|;" if any(mark in cell for cell in cells)), ",")
        key = self.basket or tuple(self.identifiers()[:1]) or ((0,) if item and coded(sample.columns[0]) else ())
        assumed = bool(key) and sample.distinct(key[0]) and sample.role(key[0]).kind != "customer"
        plan = self.base._replace(layout="list", basket=key, items=(item,), mark=mark)
        lines = naming(row[item] for row in self.raw[sample.skip :] if item < len(row))
        return plan._replace(assumed=assumed and not are_lists(cells), naming=lines)

    def long(self, item: int | None = None) -> Plan:
        """Plan the long layout."""
        sample = self.sample
        item = self._only_item() if item is None else item
        if self.base.width < 2:
            raise ReadError(f"{self.source} has one column, but the long layout needs two. Check --sep and --layout.")
        key = self.basket or (self._order(item),)
        if item in key:
            raise OptionError(f"In {self.source}, {self.base.name(item)} cannot be both --basket and --item.")
        if mostly(_is_rounded, sample.columns[key[0]], 0.5):
            raise ReadError(
                f"In {self.source}, a spreadsheet has rounded the ids to numbers such as {sample.filled(key[0])[0]}, "
                "so that baskets would run together. Export the data again, with that column as text."
            )
        plan = self.base._replace(layout="long", basket=key, items=(item,), quantity=self._quantity(item))
        if self._fills_down(key[0], item):
            return plan._replace(fill_down=True)
        dates = [column for column in sample.having("date") if mostly(is_date, sample.columns[column])]
        return plan if self.basket else plan._replace(witnesses=(*dates[:1], *sample.having("store")[:1]))

    def one_hot(self) -> Plan:
        """Plan the one-hot layout."""
        sample = self.sample
        named = [c for c in self.data() if not sample.names or "".join(sample.headings[c : c + 1])]
        items = self.items or tuple(
            c for c in named if sample.counted(c) or mostly(lambda x: present(x) is not None, sample.columns[c], 0.5)
        )
        if not items:
            raise ReadError(f"{self.source} has no column of 0/1, true/false or quantities. Try another --layout.")
        orders = [key for key in sample.having("order") if key not in items and sample.filled(key)]
        if orders and not self.options.shaped and not any(map(sample.distinct, orders)):
            problem = f"{self.source} looks one-hot, yet its {self.base.name(orders[0])} repeats"
            raise ambiguous(problem, ["one-hot", BY_COLUMNS])
        return self.base._replace(layout="one-hot", items=items, flags=frozenset(items))

    def table(self) -> Plan:
        """Plan the table layout. Where most columns are either ticked or blank, those are items by themselves."""
        sample = self.sample
        data = self.items or [column for column in self.data() if column < self.base.width]
        flags = {c for c in data if all(is_flag(cell) and present(cell) for cell in set(sample.columns[c]) - {"", "?"})}
        flags = flags if sample.names and 2 * len(flags) > len(data) else set()
        items = self.items or tuple(c for c in data if c in flags or sample.categorical(c) or not sample.filled(c))
        if not items:
            raise ReadError(f"{self.source} has no categorical column. Bin its numbers, or name columns with --item.")
        plan = self.base._replace(layout="table", items=items, flags=frozenset(flags))
        ids = [*sample.having("order", "id"), *[0] * self._starts_with_ids()]
        return plan._replace(basket=(ids[0],), assumed=True) if ids and sample.distinct(ids[0]) else plan
