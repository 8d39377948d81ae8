"""What every result can do: show itself, become a table, and be written.

The methods of results import what they need, so that `arma.py` starts quickly and listing rules never loads NumPy.
"""

from collections.abc import Iterable
from io import BytesIO
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from arm.api.read import like, read_by
from arm.data.baskets import Origin
from arm.display.preview import Previewed
from arm.query import Progress, Run
from arm.runtime.dependencies import require
from arm.runtime.errors import OptionError
from arm.runtime.messages import Option
from arm.tables import Count, ItemsetTable, RuleTable

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa
    from scipy.sparse import csr_array

    from arm.writing.files import Path
    from arm.writing.listing import Listing

Measures = str | Iterable[str]
"""Names from `arm.analysis.measures.MEASURES`, or "all"."""
_Table = TypeVar("_Table", ItemsetTable, RuleTable)


class Result(Previewed):
    """A subclass gives its table and its caption. `measures` asks for more columns, which only rules have."""

    kind: str

    def _listing(self) -> "Listing":
        raise NotImplementedError

    def listing(self, measures: Measures = ()) -> "Listing":
        """Return the table behind every output."""
        if measures:
            raise OptionError("Only rules have further measures. Leave out ", Option("measures"), ".")
        return self._listing()

    def shown(self, rows: int | None = None) -> dict[str, Any]:
        listing = self.listing()
        columns = listing.columns(slice(rows))
        # A key or a code is text to a reader, even if it is a number.
        return columns | {name: ["" if x is None else str(x) for x in columns[name]] for name in listing.cells}

    def to_pandas(self, measures: Measures = ()) -> "pd.DataFrame":
        """Return a DataFrame, in which an itemset is a tuple of items, in order."""
        return self.listing(measures).to_pandas()

    def to_arrow(self, measures: Measures = ()) -> "pa.Table":
        """Return an Arrow table, in which an itemset is a list of items, in order."""
        return self.listing(measures).to_arrow()

    def write(
        self,
        path: "Path",
        format: str | None = None,
        *,
        measures: Measures = (),
        workers: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        """Write a file, whole or not at all.

        Parameters
        ----------
        path
            A name that ends in .csv, .jsonl, .parquet, .xlsx or .arma, or "-" for standard output.
            `arm.load` opens a Parquet file again.
        format
            Overrules the name: "csv", "jsonl", "parquet", "xlsx", "arma" or "arma-compact".
        workers, progress
            As in `arm.mine`.
        """
        self.listing(measures).write(path, format, progress, workers)


class OfItems(Result):
    """A result in which each row is about one itemset."""

    origin: Origin

    def cover(self, baskets: Any, side: str | None = None) -> "csr_array":
        """Return a sparse matrix of booleans that says which baskets hold which row's items.

        It has a row for each basket, in the order of `baskets.keys`, and a column for each row of this result.

        Parameters
        ----------
        baskets
            What `arm.read` gives, of these baskets or of others. Items are matched by code or name.
            Any other source is read as the first was.
        side
            For rules, "antecedent" or "consequent" asks about that side alone.
        """
        require("scipy", "A cover")
        from arm.analysis.evaluation import cover

        listing = self.listing()
        whole = listing.rules.table.itemsets if listing.rules else listing.sides["itemset"]
        if side is not None and side not in listing.sides:
            raise OptionError(Option("side"), f" can be {' or '.join(map(repr, listing.sides))} here, not {side!r}.")
        read = read_by(baskets, like(self.origin.reading, {}))
        return cover(listing.sets.rows, whole if side is None else listing.sides[side], self.origin, read)


class Mined(OfItems, Generic[_Table]):
    """Itemsets or rules, and what stands behind them.

    `count` knows any subsets that the table lacks. `baskets` lets the tests of rules allow for basket size. It is the
    baskets, wherever they are kept, or else what a saved file has tallied of them.
    """

    def __init__(self, table: _Table, origin: Origin, count: Count | None = None, baskets: Any = None) -> None:
        self.table: _Table = table
        self.origin, self._count, self._baskets = origin, count, baskets

    def __len__(self) -> int:
        return len(self.table)

    def _with(self, **changes: Any) -> Self:
        changed = object.__new__(type(self))
        vars(changed).update(self.__getstate__(), **changes)
        return changed

    def __getstate__(self) -> dict[str, Any]:
        return vars(self)

    def __reduce_ex__(self, protocol: Any) -> Any:
        """Baskets on disk or on a cluster cannot go into a pickle, so their result travels as its saved file does."""
        from arm.scale.stored import Stored

        if not isinstance(self._baskets, Stored):
            return super().__reduce_ex__(protocol)
        from arm.saving.saver import write_parquet

        write_parquet(self.listing(), file := BytesIO(), Run())
        return _unpickled, (type(self), file.getvalue())


def _unpickled(kind: Any, saved: bytes) -> Any:
    from arm.saving.opener import Saved

    return kind.from_saved(Saved(BytesIO(saved), "This pickled result"))
