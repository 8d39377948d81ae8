"""Tables whose columns have names and types: pandas, Polars, Arrow, Feather and Parquet."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import IO, Any

from arm.reading.cells import arrow_values, is_flat, text
from arm.reading.formats import matrices
from arm.reading.headings import is_aside
from arm.reading.sheet import ITEMS, SAMPLE_ROWS, Plan, Room, Sheet, used
from arm.runtime.errors import ReadError
from arm.runtime.threads import cores

_SAMPLE_ROWS, _SAMPLE_CELLS = 300, 20_000
_BYTES_PER_CELL = 2


def headings(frame: Any) -> list[Any]:
    """Return the names of a DataFrame's columns."""
    columns = frame.columns
    while columns.nlevels > 1 and columns.get_level_values(0).nunique() == 1:  # what pivot_table leaves above the items
        columns = columns.droplevel(0)
    return list(columns.to_numpy(object).tolist())


def _sample_rows(width: int) -> int:
    return max(60, min(_SAMPLE_ROWS, _SAMPLE_CELLS // max(width, 1)))


def _block_rows(plan: Plan, places: Sequence[int], room: Room) -> int:
    width = len(places) * (8 if plan.layout == "list" else 1)  # a cell that holds a list is as large as a row
    return max(100, room.block // (_BYTES_PER_CELL * max(width, 1)))


def of_frame(frame: Any, room: Room) -> Sheet:
    """Describe a pandas DataFrame or Series."""
    series = frame.ndim == 1
    if series:
        frame = frame.to_frame("items" if frame.name is None else frame.name)
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    elif series and not frame.index.is_unique and isinstance(frame.iloc[0, 0], str | int):  # as explode leaves it
        frame = frame.rename_axis("basket").reset_index(allow_duplicates=True)
    names = [name[0] if isinstance(name, tuple) and not any(name[1:]) else name for name in headings(frame)]
    if frame.columns.nlevels > 1 and len({name[:-1] for name in names if isinstance(name, tuple)}) == 1:
        names = [name[-1] if isinstance(name, tuple) else name for name in names]

    def blocks(plan: Plan, places: Sequence[int]) -> Iterator[Any]:
        rows, ticks = frame, None
        if plan.layout == "one-hot":
            rows = frame.iloc[: len(frame) - (0 not in plan.item and is_aside(text(frame.iloc[-1, 0])))]  # margins
            ticks = matrices.of_frame(rows.iloc[:, list(plan.item)], counts=True)
        places = used(plan._replace(item=())) if ticks else places
        rows, step = _with_plain_values(rows, places), _block_rows(plan, places, room)
        table = _converted(rows, places, plan, ticks) if ticks or len(rows) > SAMPLE_ROWS else None
        for start in range(0, len(rows), step):
            yield _listed(rows.iloc[start : start + step]) if table is None else table.slice(start, step)

    return Sheet("the DataFrame", "pandas", _listed(frame.iloc[: _sample_rows(len(names))]), blocks, names)


def _with_plain_values(frame: Any, places: Sequence[int]) -> Any:
    """Give whole numbers their type back, where a NaN has made them floats, and spell out the intervals of `cut`."""
    frame = frame.copy(deep=False)
    for place in places:
        cells = frame.iloc[:, place]
        if cells.dtype.kind == "f" and cells.hasnans:
            frame.isetitem(place, cells.convert_dtypes())
        elif cells.dtype == "category" and cells.cat.categories.inferred_type == "interval":
            frame.isetitem(place, cells.cat.rename_categories(str))
    return frame


def _listed(frame: Any) -> list[list[Any]]:
    return list(frame.astype(object).to_numpy().tolist())


def _converted(frame: Any, places: Sequence[int], plan: Plan, ticks: Any) -> Any:
    """Return some columns and any ticks as an Arrow table, or None where Arrow would not keep their values."""
    import pyarrow as pa

    try:
        columns = {str(place): pa.array(frame.iloc[:, place], from_pandas=True) for place in places}
    except (pa.ArrowException, TypeError, ValueError, OverflowError):
        return None
    if ticks:
        offsets, ticked = ticks.rows.arrays()
        columns[ITEMS] = pa.LargeListArray.from_arrays(offsets, pa.DictionaryArray.from_arrays(ticked, list(plan.item)))
    return pa.table(columns) if all(is_flat(x.type) or "list<" in str(x.type) for x in columns.values()) else None


def of_polars(source: Any, room: Room) -> Sheet:
    """Describe a Polars frame or Series. Only the columns in use are converted, since Arrow lacks some of its types."""
    frame = source.collect() if hasattr(source, "collect") else source
    frame = frame if hasattr(frame, "columns") else frame.to_frame(frame.name or "items")

    def blocks(plan: Plan, places: Sequence[int]) -> Iterator[Any]:
        chosen = frame[:, list(places)]
        chosen = chosen.cast({name: str for name, kind in chosen.schema.items() if "Int128" in str(kind)})
        return _sliced([chosen.to_arrow()], plan, places, room)

    return Sheet("the DataFrame", "Polars", frame.head(_sample_rows(frame.width)).rows(), blocks, frame.columns)


def of_arrow(source: Any, room: Room) -> Sheet:
    """Describe an Arrow table, array, data set or stream."""
    import pyarrow as pa

    if isinstance(source, pa.Array | pa.ChunkedArray):
        source = pa.table([source], names=["items"])
        source = pa.Table.from_struct_array(source[0]) if pa.types.is_struct(source[0].type) else source
    if hasattr(source, "iter_batches"):
        return _of_batches("the Parquet file", "Parquet", source.schema_arrow.names, source.iter_batches(), room)
    source = source.to_table() if hasattr(type(source), "scanner") else source
    if isinstance(source, pa.Table):
        return _of_batches("the table", "Arrow", source.column_names, [source], room)
    reader = pa.RecordBatchReader.from_stream(source)
    return _of_batches("the table", "Arrow", reader.schema.names, reader, room)


def of_feather(name: str, file: IO[bytes], room: Room) -> Sheet:
    """Describe a file in Arrow's own format."""
    from pyarrow import ipc

    stored = ipc.open_file(file)
    return _of_batches(
        name, "Feather", stored.schema.names, map(stored.get_batch, range(stored.num_record_batches)), room
    )


def _of_batches(name: str, form: str, names: list[str], batches: Iterable[Any], room: Room) -> Sheet:
    rest, first, sample = iter(batches), [], list[Any]()
    while (lacking := _sample_rows(len(names)) - len(sample)) and (batch := next(rest, None)) is not None:
        first.append(batch)
        sample += _rows(batch.slice(0, lacking))

    def blocks(plan: Plan, places: Sequence[int]) -> Iterator[Any]:
        return _sliced((batch.select(list(places)) for batch in chain(first, rest)), plan, places, room)

    return Sheet(name, form, sample, blocks, names)


def _rows(table: Any) -> list[tuple[Any, ...]]:
    return list(zip(*map(arrow_values, table.columns), strict=True))


def _sliced(tables: Iterable[Any], plan: Plan, places: Sequence[int], room: Room) -> Iterator[Any]:
    """Cut tables of the columns in use into blocks."""
    step, names = _block_rows(plan, places, room), list(map(str, places))
    return (table.slice(start, step).rename_columns(names) for table in tables for start in range(0, len(table), step))


def of_parquet(name: str, file: IO[bytes], room: Room, folder: str) -> Sheet:
    """Describe a Parquet file. Only the columns in use are read. A folder such as `store=7` adds a column."""
    from urllib.parse import unquote

    from pyarrow.parquet import ParquetFile

    opened: Callable[..., Any] = lambda **options: ParquetFile(file, buffer_size=1 << 16, pre_buffer=False, **options)  # noqa: E731
    stored = opened()
    if b"arm" in (stored.metadata.metadata or {}):
        raise ReadError(f"{name} is a saved result, not baskets. Open it with arm.load, or give it alone to a command.")
    names = stored.schema_arrow.names
    if len(set(names)) < len(names):
        raise ReadError(f"{name} has two columns of one name. Rename one of them.")
    pairs = (map(unquote, part.split("=", 1)) for part in folder.split("/") if "=" in part)
    added = {key: value.replace("__HIVE_DEFAULT_PARTITION__", "") for key, value in pairs if key not in names}
    everything = [*names, *added]

    def batches(wanted: Sequence[str], rows: int, **options: Any) -> Iterator[Any]:
        import pyarrow as pa

        from arm.data.buffers import strings

        reader = opened(metadata=stored.metadata, **options)
        for batch in reader.iter_batches(rows, columns=[n for n in wanted if n in names], use_threads=cores() > 1):
            yield pa.table(
                {n: pa.repeat(strings([added[n]])[0], len(batch)) if n in added else batch[n] for n in wanted}
            )

    def blocks(plan: Plan, places: Sequence[int]) -> Iterator[Any]:
        # Parquet holds text that recurs in a dictionary, which is just what the loader would make of it.
        scattered = [c for c in plan.basket if 2 * len({row[c] for row in sample}) > len(sample)]
        recurring = [everything[c] for c in places if c < len(names) and c not in scattered]
        texts = [each for each in recurring if "string" in str(stored.schema_arrow.field(each).type).partition("<")[0]]
        wanted = [everything[column] for column in places]
        rows = _block_rows(plan, places, room)
        rows //= 2 if stored.metadata.num_rows > rows else 1  # several blocks are in memory at once
        return _sliced(batches(wanted, rows, read_dictionary=texts), plan, places, room)

    first = next(batches(everything, _sample_rows(len(names))), None)
    sample = [] if first is None else _rows(first)
    return Sheet(name, "Parquet", sample, blocks, everything, partitions=len(added))
