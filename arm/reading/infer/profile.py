"""What the values of a column are like. Cells are trimmed text."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, pairwise

from arm.reading.cells import NULLS, is_date, is_flag, is_number, present
from arm.reading.evidence import Repeats, shape, spread
from arm.reading.headings import KEYS
from arm.reading.listed import bracketed
from arm.reading.sheet import SPACES

MOST_CATEGORIES = 20
WORD, WHOLE, FRACTION, DATE, LIST = "word", "whole", "fraction", "date", "list"


def form(cell: str) -> str:
    """Tell what a cell holds. Three digits after a mark may be thousands.

    >>> [form(cell) for cell in ("T17", "3.0", "1,200", "$2.50", "2024-03-01", "{a, b}")]
    ['word', 'whole', 'whole', 'fraction', 'date', 'list']
    """
    if cell.isalnum():
        return WHOLE if cell.isdigit() else WORD
    if bracketed(cell):
        return LIST
    if is_date(cell):
        return DATE
    if is_number(cell) and not re.search(r",\d\d?,(?!\d{3})", cell):
        return FRACTION if re.search(r"[.,](?!\d{3}$)\d*[1-9]0?$|\b0[.,]\d*[1-9]", cell) else WHOLE
    return WORD


class Column:
    """A column's place in its sheet, its heading, what that suggests, and its cells."""

    def __init__(self, cells: Sequence[str], place: int = 0, heading: str = "") -> None:
        self.place, self.heading, self.cells = place, heading, cells
        self.kind, self.rank = "", 0
        self.filled = list(filter(None, cells))
        self.stock = set(self.filled)

    @cached_property
    def _forms(self) -> Counter[str]:
        return Counter(form(cell) for cell in spread(self.filled) if cell not in NULLS)

    def holds(self, *forms: str, share: float = 0.9) -> bool:
        """Tell whether there are values, and at least a share of them have one of these forms."""
        return sum(map(self._forms.__getitem__, forms)) >= share * self._forms.total() > 0

    @property
    def numeric(self) -> bool:
        """Whether it holds numbers."""
        return self.holds(WHOLE, FRACTION)

    @property
    def fractional(self) -> bool:
        """Whether it holds prices or measurements, which identify nothing."""
        return self.holds(FRACTION, share=0.3)

    @cached_property
    def series(self) -> set[str | None]:
        """The shapes of its cells, if they are spelled as a series of ids is: 17, T100, #1001, a date or a hash."""
        shapes = Counter(map(shape, spread(self.filled)))
        alike = 10 * shapes[None] <= shapes.total() and len(shapes) <= 2 + shapes.total() // 10
        return set(shapes) - {None, "" if "hash" in shapes else None} if alike else set()  # a hash may be all digits

    @cached_property
    def steps(self) -> list[int]:
        """The differences between the numbers in neighbouring cells, or none if a cell has no number."""
        numbers = ["".join(filter(str.isdecimal, cell))[-18:] for cell in self.filled[:50]] if self.series else []
        return [int(b) - int(a) for a, b in pairwise(numbers)] if all(numbers) else []

    @property
    def running(self) -> bool:
        """Whether it counts up by one, as row numbers do."""
        return self.distinct and self.steps.count(1) >= 0.9 * len(self.steps) > 0

    @cached_property
    def distinct(self) -> bool:
        """Whether its values are all but distinct."""
        again = len(self.filled) - len(self.stock)
        return bool(self.filled) and again <= 1 + len(self.filled) // 5 and not Repeats.of(self.filled).many()

    @property
    def recurs(self) -> bool:
        """Whether any value stands twice."""
        return len(self.stock) < len(self.filled)

    @cached_property
    def in_runs(self) -> bool:
        """Whether it has five values or more, some of which recur, and equal ones nearly always stand together."""
        if len(self.stock) < 5 or not self.recurs:
            return False
        return 1 + sum(map(str.__ne__, self.filled, self.filled[1:])) <= 1.1 * len(self.stock)

    @property
    def like_keys(self) -> bool:
        """Whether it looks like the keys of purchases, rather than a category or a measurement."""
        if not self.recurs or self.kind not in ("", *KEYS) or self.holds(DATE) or self.fractional or self.ticked:
            return False
        # Numbers could be ages or scores, unless they stand at the start and each is in only a few rows.
        small_baskets = self.place < 2 and 12 * len(self.stock) > len(self.filled) and max(map(len, self.stock)) > 2
        many = len(self.stock) > MOST_CATEGORIES and bool(self.series) and (small_baskets or not self.numeric)
        return self.in_runs or many

    @cached_property
    def flagged(self) -> bool:
        """Whether it holds only yes, no and nothing. The heading itself says yes."""
        return all(is_flag(cell) or cell == self.heading for cell in self.stock)

    @cached_property
    def absence(self) -> float | None:
        """The share of its cells that are blank, zero or false, or None unless all are flags or quantities."""
        if not (self.flagged or self.numeric or None not in map(present, self.stock)):
            return None
        absent = {"", *(cell for cell in self.stock if cell[0] not in "123456789" and present(cell) is False)}
        return sum(map(absent.__contains__, self.cells)) / max(1, len(self.cells))

    @cached_property
    def ticked(self) -> bool:
        """Whether it could say of one item whether it is there."""
        if self.flagged:
            return True
        if self.absence is None:  # a stray word among flags is for the loader to report
            return len(self.stock) < 6 and sum(map(is_flag, self.filled)) > 0.9 * len(self.filled)
        return self.absence >= 0.25

    @cached_property
    def categorical(self) -> bool:
        """Whether it has a few values that can recur, unlike a name or a measurement."""
        if not self.numeric:
            return 0 < len(self.stock) <= max(MOST_CATEGORIES if len(self.cells) < 40 else 3, len(self.filled) // 2)
        small = all(cell.isdecimal() and len(cell) < 2 for cell in self.stock)  # a few rows cannot show these recur
        return small or len(self.stock) <= min(MOST_CATEGORIES, max(2, len(self.filled) // 2))

    @cached_property
    def bracketed(self) -> bool:
        """Whether it holds lists, typed or written out. Among other names, "[new]" is one too."""
        if not self.holds(LIST, share=0.5):
            return False
        return self.holds(LIST) or any(mark in cell for cell in filter(bracketed, self.stock) for mark in ",'\"…")

    @cached_property
    def mark(self) -> str | None:
        """The text that would part the items in its cells, or None where each seems to hold one."""
        cells, marks = spread(list(dict.fromkeys(self.filled))), ("\n", "|", ";", ",", " / ", " + ")
        counts = {mark: sum(mark in cell for cell in cells) for mark in filter("".join(cells).__contains__, marks)}
        most = max(counts.values(), default=0)
        if most > (len(self.filled) > 20) and 4 * most >= len(cells):
            # Names often hold a comma, and seldom any of the others.
            return next(mark for mark, count in counts.items() if 2 * count >= most)
        words = " ".join(self.stock).split()
        coded = all(len(word) == 1 or shape(word) is not None for word in words)
        return SPACES if len(words) > len(self.stock) and (coded or len(set(words)) < len(self.stock)) else None

    @cached_property
    def listed(self) -> bool:
        """Whether its cells are lists, rather than names that happen to hold a comma."""
        if self.flagged:
            return False
        if (
            self.bracketed
            or self.numeric
            or self.holds(DATE)
            or len(self.stock) < 2 <= len(self.filled)
            or not self.mark
        ):
            return self.bracketed
        # In lists, what comes first in one cell comes later in another. In "Milk, whole" and "Tea, green" it does not.
        lists = [[part.strip() for part in cell.split(self.mark)] for cell in self.stock]
        first, later = {parts[0] for parts in lists}, {part for parts in lists for part in parts[1:]}
        if len(first & later) >= len(first) / (2 if self.mark == SPACES else 4) or all(map(str.isdigit, first | later)):
            return True
        # A few rows cannot show that items combine. There a plural heading will do, or the lack of a space.
        plural = self.heading.lower().rstrip(")").endswith(("s", "list")) or (not self.heading and self.mark != SPACES)
        tight = self.mark != SPACES and self.mark + " " not in "".join(self.stock)
        fitting = self.kind in ("item", "order") or not self.heading or self.mark in "|;"
        return fitting and (tight or (plural and len(self.cells) < 20))

    def follows(self, other: "Column", share: float = 1.0) -> bool:
        """Tell whether the other column's value settles this one's, in a share of the rows that fill both."""
        pairs = Counter(filter(all, zip(other.cells, self.cells, strict=True)))
        commonest = {key: count for (key, _), count in reversed(pairs.most_common())}
        return sum(commonest.values()) >= share * pairs.total()


def pooled(columns: Iterable[Column]) -> Column:
    """Return the values of some columns as one."""
    return Column(list(chain.from_iterable(column.filled for column in columns)))


def share_a_stock(columns: Sequence[Column]) -> bool:
    """Tell whether nearly all of some columns have values in common with another, as the places in a basket do."""
    homes = Counter(chain.from_iterable(column.stock for column in columns))
    shares = [any(homes[cell] > 1 for cell in column.stock) for column in columns if column.filled]
    return sum(shares) > 0.7 * len(shares)
