"""All that is decided about an input before it is loaded."""

from collections.abc import Mapping
from itertools import compress
from typing import Any, NamedTuple

from arm.runtime.errors import OptionError
from arm.runtime.messages import Message, Option, Spelling, as_flag, spelled


class Together(Message):
    """Options that are given together, as each interface writes them side by side.

    >>> both = Together(Option("layout", "long"), Option("item", "Product"))
    >>> both, both.spelled(as_flag)
    ("layout='long', item='Product'", '--layout long --item Product')
    """

    @staticmethod
    def _joined(parts: "tuple[str | Option, ...]", spelling: Spelling) -> str:
        words = [spelled(part, spelling) for part in parts]
        return (" " if words and words[0].startswith("-") else ", ").join(words)


class Schema(NamedTuple):
    """How to read an input. It prints as the flags that repeat the reading, and `arm.read` takes it as `schema=`.

    The fields up to `ignore_case` are the keywords of `arm.read`. The others are details that the data settles.
    A column is its heading, or else its number from 1.
    """

    encoding: str | None = None
    sep: str | None = None
    sheet: str | None = None
    skip: int | None = None
    header: bool | None = None
    layout: str | None = None
    basket: tuple[Any, ...] = ()
    item: tuple[Any, ...] = ()
    code: Any = None
    quantity: Any = None
    where: str | None = None
    amount: str | None = None
    group: str | None = None
    repeat: Any = None
    bins: int | None = None
    decimal: str | None = None
    dayfirst: bool | None = None
    catalogue: tuple[str, ...] = ()
    level: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    ignore_case: bool = False

    format: str | None = None
    """What kind of input it was. Only a complete schema has one."""
    columns: tuple[str, ...] = ()
    """The headings, which are blank where there is no header."""
    units: int = 0
    """The rows of units or types between the header and the data."""
    tail: int | None = None
    """Every cell after this many is an item too, however long the row."""
    ticks: tuple[Any, ...] = ()
    """The columns whose heading is the item, and whose cells say whether it is there."""
    mark: str = ","
    """What parts the items within a cell."""
    field: tuple[int, ...] | None = None
    """Where a cell lists records, the rank of the field that names their items."""
    padding: str = ""
    """What fills short rows, such as NA."""
    trim: str = ""
    """What to cut from each item: the "brackets" of {bread, milk}, or the "counts" of 2 x tea."""
    yes: str = ""
    """The word for yes in a one-hot table, where it is none of the usual ones. Any other word is then a no."""
    wares: tuple[str, ...] = ()
    """Items that would pass for a comment or a total at the start of a row."""
    merged: bool = False
    """Whether rows with one key are one basket."""
    worded: tuple[Any, ...] = ()
    """The columns of the key that hold words, among which NA is one, and not a missing value."""
    carried: tuple[Any, ...] = ()
    """The columns that only a basket's first row fills, such as its key or its status. They hold for all its rows."""
    refund: Any = None
    """The column of money in which a negative number marks a return."""
    constant: tuple[Any, ...] = ()
    """The columns, such as the date, that must have one value within a basket if its key is to be trusted."""
    distinct: bool = False
    """Whether a row is a basket only because its key seems never to repeat."""
    types: tuple[tuple[Any, str], ...] = ()
    """For the columns that are calculated with, whether each holds a "number", a "date" or "text"."""
    edges: tuple[tuple[Any, Any], ...] = ()
    """For each binned column, where its second and later bins start. An edge that stands twice is a bin by itself."""
    products: tuple[tuple[str, ...], ...] = ()
    """The catalogue's headings and rows. They are kept here, so that a schema never needs to open a file."""
    product_key: str | None = None
    """The catalogue's column that lists the items."""
    product_name: str | None = None
    """The catalogue's column that names them, if that is another."""

    def catalogued_as(self, other: "Schema") -> "Schema":
        """Return this schema with the catalogue and the levels of another."""
        fields = "catalogue", "level", "products", "product_key", "product_name"
        return self._replace(**{name: getattr(other, name) for name in fields})

    def keywords(self) -> dict[str, Any]:
        """Return the keywords of `arm.read` that repeat the reading on the same input."""
        given = {name: getattr(self, name) for name in self._fields[: self._fields.index("format")]}
        given["skip"] = self.skip or None if self.format else self.skip
        if self.tail is not None or (self.ticks and len(self.ticks + self.basket) == len(self.columns)):
            del given["item"]
        if self.format and not self.merged and self.layout != "id-basket":  # to name a key is to merge its rows
            del given["basket"]
        if self.quantity is False:
            given["quantity"] = "none"
        return {
            name: (value[0] if len(value) == 1 else list(value)) if isinstance(value, tuple) else value
            for name, value in given.items()
            if value != self._field_defaults[name]
        }

    def __str__(self) -> str:
        words = {"\t": "tab", " ": "space", "\n": "none"}
        given = self.keywords() | ({"sep": words[self.sep]} if self.sep in words else {})
        return Together(*map(Option, given, given.values())).spelled(as_flag)

    def __repr__(self) -> str:
        return f"<Schema {self}>"

    def to_dict(self) -> dict[str, Any]:
        """Return the fields that are set, ready for `json.dumps`.

        Of a catalogue, only the columns in use are given. The others, such as costs, must not travel with a result.
        """
        used = [
            heading in (self.product_key, self.product_name, *self.level) for heading in next(iter(self.products), ())
        ]
        fields = self._asdict() | {"products": tuple(tuple(compress(row, used)) for row in self.products)}
        return {name: value for name, value in fields.items() if value != self._field_defaults[name]}

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "Schema":
        """Undo `to_dict`, also after a trip through JSON.

        >>> Schema.from_dict({"layout": "long", "basket": ["Order no"], "item": ["Product"]})
        <Schema --layout long --basket 'Order no' --item Product>
        """
        for name in fields.keys() - cls._fields:
            raise OptionError(f"A schema has no field {name!r}. Take one from baskets.schema, in this version.")
        return cls(**{name: _frozen(value) for name, value in fields.items()})


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value
