"""What every format gives: a sheet, whose rows come in blocks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import import_module
from itertools import islice
from typing import Any, NamedTuple

from arm.data.schema import Schema
from arm.runtime import engine
from arm.runtime.dependencies import installed
from arm.runtime.errors import ReadError
from arm.runtime.messages import Option

Row = Sequence[Any]
Table = dict[Any, Any]
"""Equally long columns by their places or names. Either all are lists, or none is."""
Plan = Schema
"""A schema in which each column is its place in one sheet, counted from 0."""

SAMPLE_ROWS = 1000
SPACES = " "
"""The separator that stands for any run of white space."""
WHOLE_LINES = "\n"
"""The separator of a file that has one cell on each line."""
WEIGHT = "{weight}"
"""The column that holds the weights of an ARFF file's rows."""
ITEMS = "items"
"""The column of a table that lists each row's items: the cells of its tail, or the places of its ticks."""

WORK_PER_BYTE = 0.1
_LEAST_FOR_ARROW = 1 << 14
_BLOCK_SIZE = 1 << 23
_ALWAYS_HELD = 100_000_000


class Room(NamedTuple):
    """The bytes of memory that reading may take, or None for no limit."""

    budget: int | None = None

    @property
    def block(self) -> int:
        """The bytes of input to parse at a time."""
        return _BLOCK_SIZE if self.budget is None else max(1 << 12, min(_BLOCK_SIZE, self.budget // 64))

    @property
    def tight(self) -> bool:
        """Whether there is room for only one block at a time."""
        return self.block < _BLOCK_SIZE

    def check(self, name: str, needed: int) -> None:
        """Refuse an input that cannot be read in parts, once it is known to need more bytes than there are."""
        if self.budget is not None and needed > max(self.budget, _ALWAYS_HELD):
            raise ReadError(
                f"{name} can only be read whole, which takes more than {needed / 1e6:,.0f} MB. "
                "Save it as CSV, JSON Lines or a Parquet file, or raise ",
                Option("memory"),
                ".",
            )


class Sheet(NamedTuple):
    """One table of the input, whatever its format."""

    name: str
    """What messages call it."""
    format: str
    sample: Sequence[Row]
    """Its first rows."""
    blocks: Callable[[Plan, Sequence[int]], Iterable[Any]]
    """Gives the rows below the header, with at least the columns in these places, a block at a time.

    A block is an iterable of rows, an Arrow array of rows, a `Table`, or an Arrow table whose columns are named by
    their places. It may also be a function that gives one of those, so that the parsing is left to another thread.
    """
    names: Sequence[Any] | None = None
    """The headings, where the format keeps them apart from the rows."""
    layout: str | None = None
    """The layout, where the format implies one."""
    sep: str | None = None
    partitions: int = 0
    """How many of the last columns come from the names of the file's folders."""


def sheet_of(name: str, form: str, rows: Iterable[Row], **known: Any) -> Sheet:
    """Describe rows that can be passed over only once."""
    rest = iter(rows)
    sample = list(islice(rest, SAMPLE_ROWS))

    def blocks(plan: Plan, _: Sequence[int]) -> Iterator[list[Row]]:
        yield sample[above(plan) :]
        while block := list(islice(rest, SAMPLE_ROWS)):
            yield block

    return Sheet(name, form, sample, blocks, **known)


def above(plan: Plan) -> int:
    """Return the number of rows above the data."""
    return (plan.skip or 0) + bool(plan.header) + plan.units


def used(plan: Plan) -> list[int]:
    """Return the columns that a plan makes use of."""
    single = [column for column in (plan.code, plan.quantity, plan.refund, plan.repeat) if type(column) is int]
    tail = () if plan.tail is None else range(plan.tail, len(plan.columns))
    return sorted({*plan.basket, *plan.item, *plan.constant, *dict(plan.types), *tail, *single})


def only_items(plan: Plan) -> bool:
    """Tell whether nothing is wanted of a sheet but its items and their keys."""
    return not plan.types and {plan.where, plan.amount, plan.group, plan.repeat} == {None}


def by_columns(size: float) -> bool:
    """Tell whether this many bytes are for the columnar loader. If so, import it before any other thread does."""
    worth = engine.mode() == "compiled" or (size >= _LEAST_FOR_ARROW and not engine.spend(WORK_PER_BYTE * size))
    return worth and engine.mode() != "plain" and installed("pyarrow") and bool(import_module("pyarrow.compute"))
