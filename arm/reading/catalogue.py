"""A catalogue: a table with a row for each product, which says what it is called and what it belongs to."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import Any

from arm.data.baskets import Label, Listed
from arm.data.schema import Schema
from arm.reading.cells import is_number, key_text, normalised
from arm.reading.headings import CODE, role
from arm.runtime.errors import OptionError, ReadError, suggestion
from arm.runtime.messages import Option

Row = tuple[str, ...]
_NEARLY_ALL = 0.9


def loaded(source: Any) -> dict[str, Any]:
    """Read a file or a table, or a list of them to be joined, as the fields that a schema keeps of a catalogue."""
    from arm.reading import text_table

    several = isinstance(source, list | tuple) and not any(isinstance(each, list | tuple | dict) for each in source)
    if not (sources := list(source) if several else [source]):
        raise OptionError(Option("catalogue"), " names no file. Give one, or leave it out.")
    names = [os.fsdecode(each) if isinstance(each, str | os.PathLike) else "..." for each in sources]
    table: list[Row] = []
    for name, each in zip(names, sources, strict=True):
        headings, rows = text_table(each)
        more = [headings, *(tuple(map(normalised, row[: len(headings)])) for row in rows)]
        table = _joined(table, more, name) if table else more
    return {"catalogue": tuple(names), "products": tuple(table), "product_key": None}


def _joined(table: list[Row], more: list[Row], name: str) -> list[Row]:
    """Add the columns of a second table, by the one heading that both have."""
    ours, theirs = ([heading.lower() for heading in each[0]] for each in (table, more))
    if len(shared := set(ours) & set(theirs) - {""}) != 1:
        problem = f"{_called(name)} shares {len(shared)} headings with the catalogue before it, and is joined by one."
        raise ReadError(f"{problem} Give the products first, then a table such as aisle_id, aisle.")
    left, right = ours.index(heading := shared.pop()), theirs.index(heading)
    rows, blank = _by_key(more, right, name), ("",) * len(theirs)
    added = [more[0], *(rows.get(row[left], blank) for row in table[1:])]
    return [row + new[:right] + new[right + 1 :] for row, new in zip(table, added, strict=True)]


def _by_key(table: Sequence[Row], key: int, name: str) -> dict[str, Row]:
    rows: dict[str, Row] = {}
    for row in table[1:]:
        if row[key] and (first := rows.setdefault(row[key], row)) != row:
            heading, one, other = next(each for each in zip(table[0], first, row, strict=True) if each[1] != each[2])
            problem = f"{_called(name)} lists {row[key]!r} twice, with {heading} {one!r} and {other!r}."
            raise ReadError(f"{problem} Keep one row for each {table[0][key]}.")
    return rows


def _called(name: str) -> str:
    return "The catalogue" if name == "..." else name


def column(schema: Schema | None, option: str, heading: Any) -> int:
    """Return the place of one of a catalogue's columns, for the option that names it."""
    if not schema or not schema.products:
        instead = (", or mine a column of the input with ", Option("item")) if option == "level" else ()
        problem = " names a column of a catalogue. Give that with "
        raise OptionError(Option(option), problem, Option("catalogue"), *instead, ".")
    headings = schema.products[0]
    for place, each in enumerate(headings):
        if each.lower() == str(heading).strip().lower():
            return place
    hint = suggestion(heading, headings) or f" Its columns are {', '.join(headings)}."
    raise OptionError(f"The catalogue has no column {heading!r} for ", Option(option), f".{hint}")


def chosen_key(schema: Schema, items: Sequence[tuple[Label, Label | None]], sold_as: Collection[Any]) -> str:
    """Return the column that lists most of some items, each a label and a code. The input's own headings go first."""
    (headings, *rows), fold = schema.products, str.lower if schema.ignore_case else str
    spellings = [(code is not None and fold(key_text(code)), fold(key_text(label))) for label, code in items]
    own, ranked = [str(heading).lower() for heading in sold_as][::-1], []
    for place, heading in enumerate(headings):
        numbers: dict[Any, int] = {fold(row[place]): number for number, row in enumerate(rows, 1) if row[place]}
        found = [numbers.get(code) or numbers.get(label) for code, label in spellings]
        if listed := len(found) - found.count(None):
            rank = own.index(heading.lower()) if heading.lower() in own else -1, listed, len(numbers)
            ranked.append((rank, heading, found))
    name = _called(schema.catalogue[0])
    if not ranked:
        first = f" Its first row is {', '.join(rows[0])}." if rows else ""
        problem = f"{name} lists none of the items, such as {items[0][0]!r}.{first} Choose the items' column with "
        raise ReadError(problem, Option("item"), ", or give another ", Option("catalogue"), ".")
    rank, heading, found = max(ranked, key=lambda each: each[0])
    for _, rival, _ in (other for other in ranked if other[0] == rank and other[2] != found):
        problem = f"{name} could list the items by {heading} or by {rival}."
        raise ReadError(f"{problem} Give the right column the heading that the items have in the input.")
    return heading


class Catalogue:
    """Says what each item becomes at the levels of a schema whose `product_key` is chosen.

    `name` is the place of the column of names, if there is one. `levels` are the columns to mine, the finest first.
    """

    def __init__(self, schema: Schema) -> None:
        self._fold = str.lower if schema.ignore_case else str
        self._key = key = column(schema, "catalogue", schema.product_key)
        table = _in_one_case(schema.products) if schema.ignore_case else schema.products
        self.headings, rows = table[0], _by_key(table, key, schema.catalogue[0]).values()
        self.name = _column_of_names(self.headings, rows, key)
        self._namesakes = Counter(row[self.name or 0] for row in rows)
        self._found = {self._fold(self._named(row)): row for row in rows} | {self._fold(row[key]): row for row in rows}

        levels = {key if place is None or place == self.name else place for place in _places(schema) or [None]}
        self._common = {level: _in_common(rows, level) for level in levels - {key}}
        self._above = sorted(self._common, key=lambda level: (-len(self._common[level]), level))
        self.has_items = key in levels
        self.levels = [key] * self.has_items + self._above
        self._category = cache(self._as_category)

    def _named(self, row: Row) -> str:
        """Return a product's name, with its code where another product has that name too."""
        key, name = row[self._key], "" if self.name is None else row[self.name]
        return f"{name} ({key})" if name and self._namesakes[name] > 1 else name or key

    def _as_category(self, level: int, value: str) -> tuple[Label, Listed]:
        def label(place: int) -> str:  # beside other levels, a category may have the name of a product
            return f"{self.headings[place]}=" * (len(self.levels) > 1) + row[place]

        row = self._common[level][value]
        return label(level), Listed(tuple(label(other) for other in self._above if other != level and row[other]), row)

    def row(self, label: Label, code: Label | None) -> Row | None:
        """Find an item by its code, or else by its label."""
        by_code = None if code is None else self._found.get(self._fold(key_text(code)))
        return by_code or self._found.get(self._fold(key_text(label)))

    def items(self, row: Row, label: Label, code: Label | None) -> tuple[dict[Label, Listed], Label | None]:
        """Return what an item becomes, the finest first, and the code of that. A name that came with a code stays."""
        categories = dict([self._category(level, row[level]) for level in self._above if row[level]])
        if not self.has_items:
            return categories, None
        if code is None and self.name is not None:
            code = label if key_text(label) == row[self._key] else None
            label = self._named(row) if row[self.name] else label
        return {label: Listed(tuple(categories), row), **categories}, code

    def names(self, row: Row) -> list[str]:
        """Return the names by which a product can be dropped: its own, and those of its categories."""
        values = [(self.headings[level], row[level]) for level in self.levels]
        return [self._named(row), *(value for _, value in values), *map("=".join, values)]


def _column_of_names(headings: Row, rows: Collection[Row], key: int) -> int | None:
    """Where the keys are codes, find the column that has a name for each."""
    codes = (row for row in rows if " " not in row[key] and any(map(str.isdigit, row[key])))
    if role(headings[key]).rank != CODE and len(list(codes)) < _NEARLY_ALL * len(rows):
        return None
    ranked = []
    for place in set(range(len(headings))) - {key}:
        (kind, rank), names = role(headings[place]), {row[place] for row in rows} - {""}
        headed, words = kind == "item" and rank != CODE, len(names) - sum(map(is_number, names))
        if words and (headed or words >= max(_NEARLY_ALL * len(rows), 20)):
            ranked.append((not headed, rank, -words, place))
    return min(ranked)[-1] if ranked else None


def _in_common(rows: Iterable[Row], place: int) -> dict[str, Row]:
    """Return for each value of a column the cells that all its rows have in common. The others are blank."""
    members = defaultdict(list)
    for row in rows:
        members[row[place]].append(row)
    return {
        value: tuple(cells[0] if len(set(cells)) == 1 else "" for cells in zip(*own, strict=True))
        for value, own in members.items()
    }


def _places(schema: Schema) -> list[int | None]:
    """Return the column of each level, or None for "item", which stands for the items unless a column has that name."""
    headings = [heading.lower() for heading in schema.products[0]] if schema.products else ["item"]
    alias = "item" not in headings
    return [None if alias and level.lower() == "item" else column(schema, "level", level) for level in schema.level]


def checked(schema: Schema) -> Schema:
    """Refuse a level that the catalogue lacks, before the input is read."""
    if schema.catalogue and not schema.products:
        raise OptionError("The schema names a catalogue but lacks its rows. Give it with ", Option("catalogue"), ".")
    _places(schema)
    return schema


def _in_one_case(table: Sequence[Row]) -> list[Row]:
    last = {cell.lower(): cell for cell in sorted({cell for row in table[1:] for cell in row})}
    return [table[0], *(tuple(last[cell.lower()] for cell in row) for row in table[1:])]
