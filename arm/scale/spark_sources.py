"""Having Spark's workers read files or a DataFrame, by the same code as `arm.read`."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import pyarrow as pa

from arm.data.baskets import Baskets, Reading
from arm.data.schema import Schema
from arm.plugins.executors.spark import Pair, Pairs
from arm.reading import NothingLeft, chunks, given_schema, schema_of
from arm.reading.sheet import SAMPLE_ROWS
from arm.runtime.errors import OptionError, ReadError
from arm.runtime.messages import Option
from arm.scale.budget import Budget
from arm.scale.cluster import OnCluster

_CHUNK_BYTES = 32_000_000
_NOT_ON_FRAMES = ("where", "amount", "group", "bins", "repeat", "code", "catalogue")


def of_files(session: Any, files: list[str], budget: Budget, reading: dict[str, Any]) -> OnCluster:
    """Have one worker read files. It must see them at the same paths."""
    reader = partial(_read_files, [os.path.abspath(file) for file in files], budget.reading, reading)
    return OnCluster(session.range(1, numPartitions=1), reader, budget)


def of_frame(frame: Any, budget: Budget, reading: dict[str, Any]) -> OnCluster:
    """Have all workers read a DataFrame: an array column, or a row for each item of a basket."""
    if frame.isStreaming or ".connect." in type(frame).__module__:
        raise ReadError("A streaming or Spark Connect DataFrame cannot be mined. Save it, and read that in a session.")
    reading = {name: value for name, value in reading.items() if name != "like"}
    options = given_schema(reading)
    for name in (name for name in _NOT_ON_FRAMES if getattr(options, name) not in (None, ())):
        remedy = "Prepare the DataFrame with Spark's own methods, or give the path of its files."
        raise OptionError(Option(name), f" does not work on a Spark DataFrame. {remedy}")
    store, schema, rest = _of_rows(frame, budget, reading) if options.basket else _of_arrays(frame, budget, options)
    store.reading = Reading(f"Read a Spark DataFrame: {schema.layout} layout, {rest}.", (), schema)
    return store


def _of_arrays(frame: Any, budget: Budget, options: Schema) -> tuple[OnCluster, Schema, str]:
    arrays = [name for name, kind in frame.dtypes if kind.startswith("array<")]
    named = [name for name in arrays if not options.item or [name.lower()] == [str(x).lower() for x in options.item]]
    if len(named) != 1:
        problem = f"The Spark DataFrame has the columns {', '.join(frame.columns)}. Name one that holds arrays with "
        raise ReadError(problem, Option("item"), ", or for a row per item give ", Option("basket"), " too.")
    reader = partial(_read_arrays, {"drop": options.drop, "ignore_case": options.ignore_case})
    store = OnCluster(frame.select(_column(named[0])), reader, budget)
    return store, options._replace(layout="list", item=(named[0],)), f"items from {named[0]}"


def _of_rows(frame: Any, budget: Budget, reading: dict[str, Any]) -> tuple[OnCluster, Schema, str]:
    ((_, schema),) = Pairs.read(frame.limit(SAMPLE_ROWS).coalesce(1), partial(_planned, reading)).collect()
    returns = [name for name in (schema.quantity, schema.refund) if name]
    described = f"a basket per {' and '.join(schema.basket)}, items from {' and '.join(schema.item)}"
    if schema.code is not None:
        frame, described = _renamed(frame, schema), f"{described} (the commonest for each {schema.code})"
    described += f"; left out any row without a basket{''.join(f', or a return by {name}' for name in returns)}"
    rows = _gathered(frame, schema.basket, [*schema.item, *returns])
    schema = schema._replace(code=None, constant=(), carried=())
    return OnCluster(rows, partial(_read_rows, budget.reading, schema), budget), schema, described


def _renamed(frame: Any, schema: Any) -> Any:
    """Give each code the commonest name of its sales. The reader would, but it sees only one partition."""
    from pyspark.sql import functions as sql

    code, name = (sql.trim(sql.col(_column(each)).cast("string")) for each in (schema.code, schema.item[0]))
    sales = frame.where((code != "") & (name != ""))
    for column, sold in ((schema.quantity, "> 0"), (schema.refund, ">= 0")):
        sales = sales.where(f"coalesce(try_cast({_column(column)} as double) {sold}, true)") if column else sales
    counts = sales.groupBy(code.alias("arm_code"), name.alias("arm_name")).count()
    names = counts.groupBy("arm_code").agg(sql.max(sql.struct("count", "arm_name"))["arm_name"].alias("arm_name"))
    joined = frame.join(sql.broadcast(names), code == sql.col("arm_code"), "left")
    return joined.withColumn(schema.item[0], sql.when(name != "", sql.coalesce("arm_name", name)))


def _column(name: str) -> str:
    return f"`{name.replace('`', '``')}`"


def _gathered(frame: Any, basket: Sequence[str], others: list[str]) -> Any:
    """Bring each basket's rows into one partition, in an order that is the same on every try."""
    from pyspark.sql.functions import regexp_replace

    # The reader trims the keys, so those that differ only in spaces must meet.
    keys = [regexp_replace(frame[_column(name)].cast("string"), "[\\s\xa0]", "") for name in basket]
    rows = frame.select(*map(_column, dict.fromkeys([*basket, *others])))
    for key in keys:
        rows = rows.where(key != "")
    partitions = max(frame.sparkSession.sparkContext.defaultParallelism, frame.rdd.getNumPartitions())
    return rows.repartition(partitions, *keys).sortWithinPartitions(*map(_column, basket))


def _planned(reading: dict[str, Any], batches: Iterator[Any]) -> Iterator[Pair]:
    if not (sample := list(batches)):
        raise ReadError("The Spark DataFrame has no rows. Check its source and its filters.")
    yield 0, schema_of(pa.Table.from_batches(sample), **reading)


def _read_files(files: list[str], budget: int, reading: dict[str, Any], batches: Iterator[Any]) -> Iterator[Baskets]:
    if unseen := [file for file in files if not os.path.exists(file)]:
        raise ReadError(f"Spark's workers cannot see {unseen[0]}. Put it on a file system that they share.")
    return chunks(files, budget, **reading)


def _read_rows(budget: int, schema: Schema, batches: Iterator[Any]) -> Iterator[Baskets]:
    if rows := list(batches):
        with suppress(NothingLeft):  # other partitions have the baskets
            yield from chunks(pa.Table.from_batches(rows), budget, schema=schema)


def _read_arrays(cleaning: dict[str, Any], batches: Iterator[Any]) -> Iterator[Baskets]:
    for first in batches:
        held, size = [first], first.nbytes
        while size < _CHUNK_BYTES and (batch := next(batches, None)) is not None:
            held.append(batch)
            size += batch.nbytes
        yield from chunks(pa.Table.from_batches(held), None, layout="list", **cleaning)
