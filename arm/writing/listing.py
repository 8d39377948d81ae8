"""Itemsets and rules seen alike, as columns of items and columns of numbers, so that each output is written once."""

import os
from array import array
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from arm.data.baskets import Origin
from arm.keywords import checked
from arm.query import Progress, Run, unreported
from arm.runtime.dependencies import require
from arm.runtime.errors import OptionError
from arm.runtime.messages import Option
from arm.runtime.threads import at_most, cores
from arm.tables import ItemsetTable, Rows
from arm.writing.files import Path, is_stream, replacing

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

Numbers = Callable[[slice], dict[str, Any]]
"""Gives the numeric columns of some rows, as NumPy arrays. A file asks for a slice at a time, to bound its memory."""

ARMA_FORMATS = ("arma", "arma-compact")
FORMATS = ("csv", "jsonl", "parquet", "xlsx", *ARMA_FORMATS)
_WRITERS = {"csv": "writing.lines", "jsonl": "writing.lines", "parquet": "saving.saver", "xlsx": "writing.excel"}


class Cells(NamedTuple):
    """A column of plain values, such as names or keys: row `i` holds `values[positions[i]]`. None is an empty cell."""

    values: Sequence[Any]
    positions: Any


class Listing:
    """A result as a table: `cells`, then `sides`, which map columns of items to rows of `sets`, then numbers."""

    def __init__(self, kind: str, sets: ItemsetTable, origin: Origin, sides: dict[str, Any], numbers: Numbers) -> None:
        self.kind = kind
        self.sets = sets
        self.origin = origin
        self.sides = sides
        self.numbers = numbers
        self.cells: dict[str, Cells] = {}
        # What a saved file keeps besides the rows:
        self.rules: Any = None  # of rules, their `RuleSet`
        self.found = 0  # and their number before any filter
        self.findings: Any = None  # of patterns or contrasts, the answer and the question
        self.by_size: Callable[[], Any] = lambda: None  # gives the tallies for the tests of rules

    @classmethod
    def of_cells(cls, kind: str, origin: Origin, cells: dict[str, Cells], numbers: dict[str, Any]) -> "Listing":
        """List plain values and NumPy columns, with no lists of items."""
        none = ItemsetTable(Rows.of([()]), array("q", [origin.total]))
        listing = cls(kind, none, origin, {}, lambda part: {name: column[part] for name, column in numbers.items()})
        listing.cells = cells
        return listing

    def __len__(self) -> int:
        return len([*self.sides.values(), *(cells.positions for cells in self.cells.values())][0])

    def parts(self, size: int, progress: Progress = unreported) -> Iterator[slice]:
        """Cut the rows into slices, reporting each as it is taken."""
        for start in range(0, len(self), size):
            progress(f"Writing {self.kind}", start, len(self))
            yield slice(start, min(start + size, len(self)))

    def columns(self, part: slice = slice(None)) -> dict[str, Any]:
        """Return some rows as NumPy columns. An itemset is a tuple of labels, in order."""
        from arm.writing.objects import objects_at, tuple_columns

        sides = tuple_columns(self.sets, self.origin.labels, [rows[part] for rows in self.sides.values()])
        cells = {name: objects_at(values, positions[part]) for name, (values, positions) in self.cells.items()}
        return cells | dict(zip(self.sides, sides, strict=True)) | self.numbers(part)

    def to_pandas(self) -> "pd.DataFrame":
        """Return a DataFrame in which an itemset is a tuple of labels, in order."""
        require("pandas", "to_pandas")
        import pandas as pd

        columns = self.columns()
        # Told the type, pandas does not look through the tuples for dates and strings.
        sides = {name: pd.Series(columns[name], dtype=object, copy=False) for name in self.sides}
        cells = {name: pd.Series(columns[name]).infer_objects() for name in self.cells}
        return pd.DataFrame(columns | sides | cells, copy=False)

    def to_arrow(self) -> "pa.Table":
        """Return an Arrow table in which an itemset is a list of dictionary-encoded labels."""
        require("pyarrow", "to_arrow")
        from arm.writing import arrow

        return self.arrow_rows(slice(None), arrow.label_array(self.origin.labels))

    def arrow_rows(self, part: slice, labels: "pa.Array") -> "pa.Table":
        """Return some rows as an Arrow table, given the labels as an array."""
        import pyarrow as pa

        from arm.data.buffers import to_arrow
        from arm.writing.arrow import label_lists

        columns = {
            name: values.take(to_arrow(self.cells[name].positions[part])) for name, values in self._typed.items()
        }
        columns |= {name: label_lists(self.sets.rows, rows[part], labels) for name, rows in self.sides.items()}
        columns |= {name: to_arrow(values) for name, values in self.numbers(part).items()}
        return pa.Table.from_arrays(list(columns.values()), list(columns))

    @cached_property
    def _typed(self) -> "dict[str, pa.Array]":
        from arm.writing.arrow import cell_array

        return {name: cell_array(cells.values) for name, cells in self.cells.items()}

    def write(
        self, path: Path, format: str | None = None, progress: Progress | None = None, workers: int | None = None
    ) -> None:
        """Write a file, whole or not at all, in the given format or else in the one that its name ends in."""
        format = chosen_format(path, format)
        threads = checked("workers", workers) or cores()
        run = Run(workers=threads, progress=progress or unreported)
        if format in ARMA_FORMATS:
            if self.kind not in ("itemsets", "rules"):
                raise OptionError(
                    "The arma format holds only itemsets and rules. Write .csv, .jsonl, .parquet or .xlsx."
                )
            from arm.writing.arma_format import write_arma

            write_arma(path, [self.rules.table if self.rules else self.sets], self.origin, format, run.progress)
        else:
            writer = getattr(import_module(f"arm.{_WRITERS[format]}"), f"write_{format}")
            with replacing(path) as file, at_most(threads):
                writer(self, file, run)


def chosen_format(path: Path, format: str | None) -> str:
    """Return the format to write, having checked that it can be written here. A stream gets CSV unless told."""
    if format is None:
        ending = os.path.splitext(path)[1][1:].lower()
        format = ending if ending in FORMATS else "csv" if is_stream(path) else None
        if format is None:
            raise OptionError(
                f"The name {os.fspath(path)} does not tell which format to write. "
                "End it in .csv, .jsonl, .parquet, .xlsx or .arma, or give ",
                Option("format"),
                f" ({', '.join(FORMATS)}).",
            )
    if format not in FORMATS:
        raise OptionError(f"There is no format called {format!r}. Choose from: {', '.join(FORMATS)}.")
    if format not in ARMA_FORMATS:
        require("xlsxwriter" if format == "xlsx" else "pyarrow", f"Writing {format}")
    return format
