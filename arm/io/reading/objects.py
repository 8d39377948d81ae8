"""Typed tables and matrices: pandas, Polars, Arrow, Parquet, NumPy and SciPy.

No library is imported to recognise its objects. Whoever holds one has imported it.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import IO, Any

from arm.dependencies import installed, require
from arm.encoding import codes_of_lists, codes_of_matrix, codes_of_plain_lists
from arm.errors import ReadError
from arm.io.reading.cells import text
from arm.io.reading.doubt import ambiguous
from arm.io.reading.headings import is_aside
from arm.io.reading.labels import not_an_item
from arm.io.reading.options import Options
from arm.io.reading.plan import SAMPLE_ROWS, Coded, Plan, Sheet
from arm.io.reading.records import basket_of, collection, is_heading, sheet_of
from arm.io.reading.sample import padding

_SAMPLE_CELLS = 50_000
_BYTES_PER_CELL = 8


def _library(source: Any) -> str:
    """Return the package that defines an object's class, or the first base class from a package that we know."""
    homes = (kind.__module__.partition(".")[0] for kind in type(source).__mro__)
    return next((home for home in homes if home in ("pandas", "polars", "pyarrow", "numpy", "scipy")), "")


def ready(source: Any, options: Options) -> tuple[Coded, str] | None:
    """Encode what leaves nothing to decide, and say what it was: lists of items, or a table of nothing but flags.

    These race miners that are written in C, so nothing here takes a step of Python per basket, item or column.
    """
    if options.basket or options.item or options.header:
        return None
    if type(source) in (list, tuple):
        coded = _lists(source) if options.layout in (None, "basket") else None
        return coded and (coded, "lists of items")
    library = _library(source)
    if options.layout not in (None, "one-hot") or getattr(source, "ndim", 0) != 2:
        return None
    if library == "scipy":
        return _sparse(source, range(source.shape[1])), "a sparse matrix, one-hot layout"
    if library == "numpy" and (present := _flags(source, counts=options.layout == "one-hot")) is not None:
        return Coded(*codes_of_matrix(present), range(source.shape[1])), "an array, one-hot layout"
    if library == "pandas" and source.shape[1] and (coded := _frame_of_flags(source, counts=False)):
        return coded, "a DataFrame, one-hot layout"
    return None


def _lists(source: Sequence[Any]) -> Coded | None:
    if source and isinstance(source[0], list | tuple) and (hasattr(source[0], "_fields") or is_heading(source[0])):
        return None
    if padding(source[:20]):
        return None
    if encoded := codes_of_plain_lists(source):
        return Coded(*encoded)
    if not set(map(type, source)) <= {list, tuple, set, frozenset}:
        return None
    try:
        return Coded(*codes_of_lists(source))
    except TypeError:
        raise not_an_item("In the lists", chain.from_iterable(source)) from None


def _flags(matrix: Any, *, counts: bool) -> Any:
    """Return a NumPy matrix as booleans, or None unless it holds only 0, 1 and NaN, or any numbers if `counts`."""
    import numpy as np

    matrix = np.asarray(matrix)
    if matrix.dtype.kind == "b":
        return matrix
    if matrix.dtype.kind not in "iuf":
        return None
    if counts or not matrix.size:
        return matrix > 0
    if matrix.dtype.kind == "f":
        present = matrix == 1
        return present if np.count_nonzero(np.abs(matrix) > 0) == np.count_nonzero(present) else None
    if matrix.view(f"u{matrix.itemsize}").max() > 1:  # seen without its sign, a negative number is large
        return None
    return matrix.view(bool) if matrix.itemsize == 1 else matrix > 0


def _sparse(matrix: Any, names: Sequence[Any]) -> Coded:
    import numpy as np

    present = (matrix.tocsr() > 0).tocsr()
    return Coded(present.indptr.astype(np.int64), present.indices.astype(np.int32, copy=False), names)


def _frame_of_flags(frame: Any, *, counts: bool) -> Coded | None:
    import numpy as np
    import pandas as pd

    # Columns of one block share one dtype object, and comparing identities is far quicker than hashing dtypes.
    dtypes = frame.dtypes.to_numpy().tolist()
    kinds = dtypes[:1] if dtypes.count(dtypes[0]) == len(dtypes) else list({id(each): each for each in dtypes}.values())
    if any(kind.kind not in "biuf" for kind in kinds):
        return None
    if all(isinstance(kind, pd.SparseDtype) and not np.nan_to_num(kind.fill_value) for kind in kinds):
        from scipy.sparse import csc_array

        columns = [column.array for _, column in frame.items()]
        values = np.nan_to_num(np.concatenate([column.sp_values for column in columns]))
        if _flags(values, counts=counts) is None:
            return None
        starts = np.cumsum([0, *(len(column.sp_values) for column in columns)])
        rows = np.concatenate([column.sp_index.indices for column in columns])
        return _sparse(csc_array((values, rows, starts), shape=frame.shape), _headings(frame))
    # The first rows rule out most other tables before the whole is copied.
    certain = counts or all(kind.kind == "b" for kind in kinds)
    if not certain and _flags(frame.iloc[:20].to_numpy(float, na_value=0), counts=False) is None:
        return None
    plain = len(kinds) == 1 and isinstance(kinds[0], np.dtype)
    present = _flags(frame.to_numpy() if plain else frame.to_numpy(np.float32, na_value=0), counts=counts)
    return None if present is None else Coded(*codes_of_matrix(present), _headings(frame))


def _headings(frame: Any) -> list[Any]:
    columns = frame.columns
    while columns.nlevels > 1 and columns.get_level_values(0).nunique() == 1:  # what pivot_table leaves above the items
        columns = columns.droplevel(0)
    return list(columns.to_numpy(object).tolist())


def sheet(source: Any, options: Options, block_size: int) -> Sheet:
    """Describe any object that holds baskets."""
    library = _library(source)
    if library == "pandas" and hasattr(source, "iloc"):
        return _frame(source, options, block_size)
    if library == "polars":
        source = source.collect() if hasattr(source, "collect") else source
        source = source.to_arrow() if hasattr(source, "columns") else source.to_frame().to_arrow()
        return _arrow("the DataFrame", "Polars", source, block_size)
    if library == "pyarrow" or hasattr(source, "__arrow_c_stream__"):
        return _arrow("the table", "Arrow", source, block_size)
    if library == "numpy" and getattr(source, "ndim", 0) > 0:
        return _array(source, options)
    if library == "scipy" or not isinstance(source, Iterable) or isinstance(source, bytes | bytearray):
        raise ReadError(
            f"Cannot read baskets from this {type(source).__name__}{' with these options' * (library == 'scipy')}. "
            "Give a path, lists of items, a DataFrame, an Arrow table or a matrix."
        )
    if isinstance(source, list | tuple) and source and isinstance(source[0], str) and options.layout != "list":
        raise ReadError(
            f"{source[0]!r:.60} is neither a file nor a basket. Give each basket as a list of items, as in "
            "[['bread', 'milk']], or use --layout list for texts such as 'bread, milk'."
        )
    if isinstance(source, Mapping) and options.shaped and options.layout not in ("basket", "list"):
        columns = [basket_of("the mapping", number, column) for number, column in enumerate(source.values(), 1)]
        if len(set(map(len, columns))) == 1:
            return sheet_of("the mapping", "columns", zip(*columns, strict=True), names=list(source))
    described = collection("the input", "Python objects", source)
    if described.layout == "list" and options.layout != "list" and not isinstance(source, Mapping):
        basket_of("the input", 1, next(row[0] for row in described.sample if isinstance(row[0], str)))
    return described


def _array(array: Any, options: Options) -> Sheet:
    if array.dtype.names:
        return sheet_of("the array", "NumPy", array.tolist(), names=array.dtype.names)
    if array.ndim == 2 and array.dtype.kind in "iuf" and not options.shaped:
        rows = [[value for value in row if value == value] for row in array[:100].tolist()]
        if any(len(set(row)) < len(row) for row in rows):
            raise ambiguous("The array's numbers may be quantities or the items themselves", ["one-hot", "basket"])
    return sheet(array.tolist(), options, 0)


def _sample_rows(width: int) -> int:
    return max(20, min(SAMPLE_ROWS, _SAMPLE_CELLS // max(width, 1)))


def _frame(frame: Any, options: Options, block_size: int) -> Sheet:
    series = frame.ndim == 1
    if series:
        frame = frame.to_frame("items" if frame.name is None else frame.name)
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    elif series and not frame.index.is_unique and isinstance(frame.iloc[0, 0], str | int):  # as explode leaves it
        frame = frame.rename_axis("basket").reset_index(allow_duplicates=True)
    names = [name[0] if isinstance(name, tuple) and not any(name[1:]) else name for name in _headings(frame)]
    if frame.columns.nlevels > 1 and len({name[:-1] for name in names if isinstance(name, tuple)}) == 1:
        names = [name[-1] if isinstance(name, tuple) else name for name in names]

    def blocks(plan: Plan) -> Iterator[Any]:
        if plan.layout == "one-hot":
            margins = 0 not in plan.items and is_aside(text(frame.iloc[-1, 0]))
            flags = frame.iloc[: len(frame) - margins, list(plan.items)]
            if coded := _frame_of_flags(flags, counts=True):
                yield coded._replace(values=[names[column] for column in plan.items])
                return
        typed = _with_integers(frame, plan)
        table = _converted(typed, plan) if len(frame) > SAMPLE_ROWS and installed("pyarrow") else None
        step = _rows_per_block(len(names if table is None else table.columns), block_size)
        for start in range(0, len(frame), step):
            yield _listed(typed.iloc[start : start + step]) if table is None else table.slice(start, step)

    sample = _listed(frame.iloc[: _sample_rows(len(names))])
    return Sheet("the DataFrame", "pandas", sample, blocks, names, leans_to_baskets=True)


def _with_integers(frame: Any, plan: Plan) -> Any:
    """Give whole numbers their type back, where the NaN among them has made pandas hold them as floats."""
    frame = frame.copy(deep=False)
    for column in plan.used(frame.shape[1]):
        cells = frame.iloc[:, column]
        if cells.dtype.kind == "f" and cells.hasnans:
            frame.isetitem(column, cells.convert_dtypes())
    return frame


def _listed(frame: Any) -> list[list[Any]]:
    return list(frame.astype(object).to_numpy().tolist())


def _converted(frame: Any, plan: Plan) -> Any:
    """Return the columns that the plan uses as an Arrow table, or None where one mixes types."""
    import pyarrow as pa

    try:
        return pa.table({str(c): pa.array(frame.iloc[:, c], from_pandas=True) for c in plan.used(frame.shape[1])})
    except (pa.ArrowException, TypeError, ValueError, OverflowError):
        return None


def _rows_per_block(width: int, block_size: int) -> int:
    return max(100, block_size // (_BYTES_PER_CELL * max(width, 1)))


def _rows(table: Any) -> list[tuple[Any, ...]]:
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


def _arrow(name: str, form: str, source: Any, block_size: int) -> Sheet:
    import pyarrow as pa

    if isinstance(source, pa.Array | pa.ChunkedArray):
        source = pa.table([source], names=["items"])
    table = source.to_table() if hasattr(source, "to_table") else pa.table(source)

    def blocks(plan: Plan) -> Iterator[Any]:
        used = plan.used(table.num_columns)
        chosen = table.select(used).rename_columns(list(map(str, used)))
        step = _rows_per_block(len(used), block_size)
        return (chosen.slice(start, step) for start in range(0, len(table), step))

    return Sheet(
        name,
        form,
        _rows(table.slice(0, _sample_rows(table.num_columns))),
        blocks,
        table.column_names,
        leans_to_baskets=True,
    )


def parquet(name: str, file: IO[bytes], block_size: int) -> Sheet:
    """Describe a Parquet file. Only the columns that the plan uses are read."""
    require("pyarrow", f"Reading the Parquet file {name}")
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    stored = ParquetFile(file, buffer_size=1 << 16, pre_buffer=False)
    if b"arm" in (stored.metadata.metadata or {}):
        raise ReadError(f"{name} is a saved result, not baskets. Open it with arm.load, or give it alone to a command.")
    names = stored.schema_arrow.names
    if len(set(names)) < len(names):
        raise ReadError(f"{name} has two columns of one name. Rename one of them.")

    def blocks(plan: Plan) -> Iterator[Any]:
        used = plan.used(len(names))
        wanted = [names[column] for column in used]
        # A cell that holds a list is as large as a row of cells.
        width = len(used) * (8 if plan.layout == "list" else 1)
        for batch in stored.iter_batches(_rows_per_block(width, block_size), columns=wanted, use_threads=False):
            yield pa.Table.from_batches([batch]).select(wanted).rename_columns(list(map(str, used)))

    first = next(stored.iter_batches(_sample_rows(len(names)), use_threads=False), None)
    return Sheet(name, "Parquet", [] if first is None else _rows(first), blocks, names, leans_to_baskets=True)
