"""The one decision: which layout a sheet has.

It is taken where the evidence is clear. Elsewhere it is an error that gives the flags for each reading.
"""

import re
from collections.abc import Callable, Sequence

from arm.errors import ReadError
from arm.io.reading.cells import is_date, is_flag, is_number
from arm.io.reading.columns import Columns
from arm.io.reading.doubt import BY_COLUMNS, ambiguous
from arm.io.reading.evidence import Repeats, coded, grouped, mostly, running, shape
from arm.io.reading.headings import squashed, stem
from arm.io.reading.listed import bracketed, combinations, delimiter
from arm.io.reading.options import SPACES, Options
from arm.io.reading.plan import Plan, Sheet
from arm.io.reading.sample import MOST_CATEGORIES


def decide(sheet: Sheet, options: Options) -> Plan:
    """Return the plan for a sheet."""
    if sheet.layout and not options.basket and not options.item and not options.header:
        if sheet.layout == "basket" and options.layout in (None, "arma", "basket"):
            return Plan("basket", tail=0)
        options = options if options.shaped else options._replace(layout=sheet.layout)
    columns = Columns(sheet, options)
    plans: dict[str | None, Callable[[], Plan]] = {
        "basket": columns.baskets,
        "id-basket": columns.id_basket,
        "long": columns.long,
        "one-hot": columns.one_hot,
        "list": columns.listed,
        "table": columns.table,
    }
    if not columns.sample.width:
        return Plan("basket", tail=0)
    if options.layout in plans:
        return plans[options.layout]()._replace(assumed=False)
    if not columns.sample.rows:
        return columns.baskets()
    decision = _Decision(columns, leaning=sheet.leans_to_baskets)
    return decision.arma() if options.layout == "arma" and not options.shaped else decision.inferred()


class _Decision:
    """`leaning` is for sources that seldom have ids without saying so: FIMI files and tables in memory."""

    def __init__(self, columns: Columns, *, leaning: bool) -> None:
        self.columns = columns
        self.sample = columns.sample
        self.source = columns.source
        self.leaning = leaning

    def arma(self) -> Plan:
        """Take the first cells as ids, or stop and name the layout that the rows do have."""
        sample, columns = self.sample, self.columns
        firsts = sample.filled(0)
        repeats = Repeats.of(firsts)
        repeated = repeats.many(single=sample.width == 2 and sample.even())
        if not sample.names and not repeats.again and sample.width > 2 and not sample.even():
            self.refuse_unparsed()
            return columns.id_basket()
        try:
            plan = self.inferred()
        except ReadError:
            if repeated or (sample.having("item") and sample.having("quantity", "date")):
                raise
            self.refuse_unparsed()
            return columns.id_basket()
        if plan.layout == "id-basket" and sample.names and not (repeated and plan.basket == (0,)):
            return plan
        is_other = {
            "id-basket": False,
            "basket": bool(sample.names) or (repeats.again > 0 and not coded(firsts)),
            "long": bool(sample.names) and sample.width > 2,
            "one-hot": bool(sample.names),
            "list": sample.width == 1 or mostly(lambda cell: plan.mark in cell, sample.filled(*plan.items), 0.5),
            "table": bool(sample.names) and sample.has_twins(plan.items),
        }
        if not repeated and not is_other[plan.layout]:
            return columns.id_basket()
        problem = (
            "most first cells repeat, so they are not ids" if repeated else "the rows are not ids with their items"
        )
        others = [] if sample.names else ["basket", "id-basket", "long"]
        raise ambiguous(
            f"In {self.source}, {problem}. It looks like the {plan.layout} layout",
            dict.fromkeys([plan.layout, *others]),
        )

    def inferred(self) -> Plan:
        """Decide from the headings where they tell, and else from the cells."""
        sample, columns = self.sample, self.columns
        if columns.items:
            return self.purchases(columns.items[0]) if len(columns.items) == 1 else self.wide(columns.items)
        if not any(heading and stem(heading) != "" for heading in sample.headings):
            flags = sample.names and sample.width > 1 and all(map(sample.flagged, range(1, sample.width)))
            return columns.one_hot() if flags and sample.filled(*range(1, sample.width)) else self.unnamed()
        data = columns.data()
        if all(map(sample.flagged, data)) and sample.filled(*data) and (len(data) > 1 or not sample.having("item")):
            return columns.one_hot()
        family = columns.family()
        if family and not (all(map(sample.counted, family)) and sample.has_twins(family)):
            return columns.id_basket() if family[0] or columns.keys() else columns.baskets()
        if len(sample.names) == 1 < sample.width:
            return columns.baskets() if sample.having("item") else self.unnamed()
        item = columns.item()
        return self.wide(data) if item is None else self.purchases(item)

    def purchases(self, item: int) -> Plan:
        """Decide where one column has the items: a list of them, or one on each row."""
        sample, columns = self.sample, self.columns
        cells = sample.filled(item)
        keys = columns.basket or columns.keys()[:1] or ([0] if item else [])
        once = not keys or (len(keys) == 1 and sample.distinct(keys[0]))
        if mostly(bracketed, cells, 0.5):
            return columns.listed(item)
        if once and item and item == len(sample.names) - 1 < sample.width - 1 and not columns.items:
            return columns.id_basket()  # the header names only the first of the items
        mark = delimiter(cells)
        plural = squashed(columns.base.name(item)).endswith(("s", "list"))
        if mark and once and (plural or combinations(cells, mark) or (not sample.names and mark != SPACES)):
            return columns.listed(item)
        if mark and mark != SPACES and combinations(cells, mark):
            if not columns.basket and (not columns.keys() or sample.role(keys[0]).kind == "customer"):
                return columns.listed(item)
            problem = f"In {self.source}, {columns.base.name(item)} seems to list several items, yet the ids repeat"
            raise ambiguous(problem, ["list", "long"])
        return columns.baskets() if sample.width == 1 else columns.long(item)

    def wide(self, data: Sequence[int]) -> Plan:
        """Decide where there is a header, but no heading of its own for the items."""
        sample, columns = self.sample, self.columns
        flags = [column for column in data if sample.flagged(column)]
        mostly_flags = 2 * len(flags) > len(data) > 1 and bool(sample.filled(*flags))
        numeric = all(map(sample.counted, data))
        if numeric and len(data) > 1 and sample.absence(*data) >= 0.25:
            measures = [c for c in data if not sample.absence(c) and len(set(sample.columns[c])) > 5]
            if not measures and (sample.has_twins(data) or not self.packed(data)):
                return columns.one_hot()
        if len(data) > 1 and not mostly_flags and sample.shared(data) and not sample.has_twins(data):
            if not numeric or self.packed(data):
                return columns.id_basket() if data[0] else columns.baskets()
        if len(data) == 1 and (sample.width <= 2 or columns.basket or columns.keys()):
            return self.purchases(data[0])
        if sample.width == 2 and not columns.items and coded(sample.columns[0]) and not sample.distinct(0):
            return columns.long(1)
        repeating = [key for key in columns.keys() if key not in data] + [c for c in data if self.is_series(c)]
        categorical = 2 * sum(map(sample.categorical, data)) > max(len(data), 2) and not numeric
        if (
            columns.items
            or mostly_flags
            or (categorical and not columns.basket and all(map(sample.distinct, repeating)))
        ):
            return columns.table()
        problem = f"{self.source} does not show where its items are. Its columns are {columns.listing()}"
        raise ambiguous(problem, [BY_COLUMNS, "table", "one-hot", "id-basket", "basket"])

    def packed(self, data: Sequence[int]) -> bool:
        """Tell whether rows differ in length but have no gaps, as padded baskets do."""
        return not self.sample.even() and not any("" in row[data[0] :] for row in self.sample.rows)

    def is_series(self, column: int) -> bool:
        """Tell whether a column could hold the keys of purchases, rather than a category or a measurement."""
        cells = self.sample.columns[column]
        many = len(set(cells)) > MOST_CATEGORIES and (column == 0 or not mostly(is_number, cells))
        return coded(cells) and (many or (grouped(cells) and (column == 0 or len(set(cells)) > 5)))

    def unnamed(self) -> Plan:
        """Decide without headings, from how the first column differs from the rest."""
        sample, columns = self.sample, self.columns
        if columns.basket:
            return columns.id_basket() if sample.width > 2 and not sample.even() else columns.long()
        firsts, rest = sample.columns[0], sample.filled(*range(1, sample.width))
        lists = sample.holding(bracketed)
        if lists and all(coded(cells) for column, cells in enumerate(sample.columns) if column != lists[0]):
            return columns.listed(lists[0])
        if sample.width == 1:
            return columns.baskets() if delimiter(firsts) in (None, SPACES) else columns.listed(0)
        self.refuse_unparsed()
        if len(firsts) > 2 and all(map(is_flag, set(rest))) and sample.has_twins(range(1, sample.width)):
            raise ambiguous(f"{self.source} holds flags, but no header that names their items", ["one-hot", "table"])
        if sample.counts(0):
            return columns.id_basket()
        shapes, stock = set(map(shape, firsts)) - {None}, set(rest)
        # Ids are "apart" where they are spelled unlike the items: 17 before names, or T17 before numbers.
        apart = coded(firsts) and not mostly(lambda cell: shape(cell) in shapes, rest, 0.3)
        as_items = sum(map(stock.__contains__, firsts)) / len(firsts)
        if sample.distinct(0):
            return self.after_distinct(apart=apart, as_items=as_items, variety=len(stock) / max(1, len(rest)))
        return self.after_repeated(apart=apart, as_items=as_items)

    def after_distinct(self, *, apart: bool, as_items: float, variety: float) -> Plan:
        """Decide for rows without headings whose first cells are all but distinct."""
        sample, columns = self.sample, self.columns
        firsts = sample.columns[0]
        counting = len(firsts) > 2 and running(firsts)
        # Items recur. So where many first cells never do, while the other cells do, the first are no items.
        telling = not as_items and variety < 0.5 and len(firsts) >= 20
        if not (apart or telling or (counting and not (self.leaning and as_items))):
            unlike_items = not as_items and len(set(firsts)) == len(firsts) > 2 and variety < 1 and not self.leaning
            if (counting and variety < 1) or unlike_items or (coded(firsts) and self.is_like_ids(variety)):
                problem = f"In {self.source}, no first cell repeats, so they may be ids or items"
                raise ambiguous(problem, ["id-basket", "basket"])
            return self.without_strays(columns.baskets())
        if sample.width == 2 and sample.even():
            return self.purchases(1)
        if sample.width > 2 and sample.even() and coded(sample.columns[1]) and not coded(sample.columns[2]):
            if not mostly(is_date, sample.columns[1]):
                raise ambiguous(f"In {self.source}, the second cells look like ids too", [BY_COLUMNS, "id-basket"])
        return self.without_strays(columns.id_basket())

    def is_like_ids(self, variety: float) -> bool:
        """Tell whether numbers that are also items are too distinct, or too orderly, to be items themselves."""
        firsts = self.sample.columns[0]
        ascending = list(firsts) == sorted(set(firsts), key=lambda cell: (len(cell), cell))
        return len(firsts) > 5 and (ascending or (len(set(firsts)) == len(firsts) > 20 and variety < 0.5))

    def after_repeated(self, *, apart: bool, as_items: float) -> Plan:
        """Decide for rows without headings whose first cells repeat."""
        sample, columns = self.sample, self.columns
        firsts, even = sample.columns[0], sample.even()
        if even and sample.width == 2 and apart:
            return self.purchases(1)
        if not even and mostly(is_date, firsts):
            return columns.id_basket()._replace(assumed=False)
        if even and sample.width > 2 and sample.has_twins(range(sample.width)) and not self.is_series(0):
            return columns.table()
        values = len(set(firsts))
        narrow = sample.width == 2 or (sample.width <= 5 and values > MOST_CATEGORIES and not self.leaning)
        narrow = narrow and as_items < 0.02 and 2 * len(set(map(tuple, sample.rows))) > max(len(firsts), 6)
        keyed = narrow or (grouped(firsts) and coded(firsts) and sample.width <= 5)
        if values > 1 and (apart or (even and keyed)):
            problem = f"In {self.source}, the first cells repeat, yet they look like ids rather than items"
            first_is_key = sample.width == 2 and (coded(firsts) or not coded(sample.columns[1]))
            raise ambiguous(problem, ["long" if first_is_key else BY_COLUMNS, "id-basket", "basket"])
        return self.without_strays(columns.baskets())

    def refuse_unparsed(self) -> None:
        """Stop at rows in which an id or a bracket would be cut off together with an item."""
        firsts = self.sample.columns[0]
        if (
            mostly(lambda cell: " " in cell or ":" in cell, firsts)
            and not mostly(is_date, firsts)
            and not coded(firsts)
        ):
            if len(firsts) > 2 and running([re.split(r"[:\s]", cell)[0] for cell in firsts]):
                raise ReadError(
                    f"In {self.source}, the id and the first item share a cell: {firsts[0]!r}. "
                    "Put the same separator after the id as between the items."
                )
        rows = self.sample.rows
        if all(row[-1][-1] in "]}" and any(cell.startswith(("[", "{")) for cell in row[:3]) for row in rows):
            if not all(bracketed(row[-1]) for row in rows):
                raise ReadError(
                    f"In {self.source}, each list is spread over several cells. Put double quotes around it."
                )

    def without_strays(self, plan: Plan) -> Plan:
        """Stop where one column, or the last cell of each row, holds dates or numbers among items that have names."""
        sample, start = self.sample, plan.tail or 0
        places = [*sample.columns[start : start + 8], [row[-1] for row in sample.rows if len(row) > start]]
        named = any(mostly(lambda cell: not is_number(cell), cells) for cells in places)
        for cells in places:
            full = sum(map(bool, cells)) >= max(3, 0.9 * len(sample.rows)) and len(set(cells)) > 1
            if full and (mostly(is_date, cells) or (named and mostly(is_number, cells))):
                problem = (
                    f"In {self.source}, one column holds cells such as {next(filter(None, cells))!r} among the items"
                )
                chosen = ("--layout basket --item COLUMN ...", "each row is a basket of the cells in these columns")
                raise ambiguous(problem, [BY_COLUMNS, chosen, "table", plan.layout])
        return plan
