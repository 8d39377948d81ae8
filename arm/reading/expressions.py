"""The SQL expressions of `where`, `amount` and `group`, which DuckDB parses and evaluates.

DuckDB sees only the columns that it is handed, under the names that the expression itself uses. So no text from the
input enters a query. An expression may come from a stranger's stored schema, and can reach no file and no extension.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache, partial
from typing import Any

from arm.runtime.dependencies import require
from arm.runtime.errors import OptionError
from arm.runtime.messages import Option
from arm.runtime.threads import WORTH_A_THREAD, cores, in_threads

_LOCKED_DOWN: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "temp_directory": "",
    "memory_limit": "500MB",
    "threads": 1,
    "lock_configuration": True,
}
_BEYOND_THE_ROW = {"SUBQUERY", "WINDOW", "STAR", "PARAMETER", "POSITIONAL_REFERENCE", "LAMBDA"}
_RESULTS = {"where": "CAST({} AS BOOLEAN)", "amount": "CAST({} AS DOUBLE)", "group": "{}"}


@cache
def _database(process: int) -> Any:
    require("duckdb", "An expression")
    import duckdb

    return duckdb.connect(config=_LOCKED_DOWN)


def _cursor() -> Any:
    import os

    return _database(os.getpid()).cursor()  # a connection serves one thread, and does not survive a fork


def refusal(keyword: str, expression: str, reason: str) -> OptionError:
    """Return the error for an expression that cannot be used."""
    return OptionError("Cannot use ", Option(keyword), f" {expression!r:.200}: {reason}")


@lru_cache(maxsize=32)
def names_in(keyword: str, expression: str) -> tuple[str, ...]:
    """Return the columns that an expression names. Refuse anything but one expression about one row."""
    import json

    with _cursor() as cursor:
        import duckdb

        try:
            duckdb.SQLExpression(expression)
        except duckdb.Error as error:
            advice = "Write it as in SQL, with 'single quotes' around text and \"double quotes\" around a long heading."
            raise refusal(keyword, expression, f"{_reason(error)}. {advice}") from None
        ((tree,),) = cursor.execute("SELECT json_serialize_sql(?)", [f"SELECT {expression}"]).fetchall()
    nodes = list(_nodes(json.loads(tree)))
    if not nodes or any(node["class"] in _BEYOND_THE_ROW for node in nodes):
        raise refusal(keyword, expression, "it looks beyond one row. Use only the row's own columns.")
    names = (".".join(node["column_names"]) for node in nodes if node["class"] == "COLUMN_REF")
    return tuple({name.lower(): name for name in names if not name.lower().startswith("current_")}.values())


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    if isinstance(tree, dict) and "class" in tree:
        yield tree
    for branch in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from _nodes(branch)


def evaluated(keyword: str, expression: str, columns: Mapping[str, Any], rows: int) -> Any:
    """Return an Arrow array of the expression's value in each row, given an Arrow array for each of its names."""
    import pyarrow as pa

    table, step = pa.table({" ": pa.nulls(rows, pa.int8()), **columns}), max(WORTH_A_THREAD, rows // cores() + 1)
    parts = [table.slice(start, step) for start in range(0, max(rows, 1), step)]
    return pa.concat_arrays(in_threads(partial(_values, keyword, expression), parts, cores()))


def _values(keyword: str, expression: str, table: Any) -> Any:
    import duckdb

    enclosed = f"(\n{expression}\n)"  # `names_in` has seen that it is one whole expression
    with _cursor() as cursor:
        cursor.register("input", table)
        try:
            result = cursor.sql(f"SELECT {_RESULTS[keyword].format(enclosed)} FROM input").to_arrow_table()
        except duckdb.Error as error:
            raise refusal(keyword, expression, f"{_reason(error)}.") from None
    if len(result) != len(table):
        raise refusal(keyword, expression, "it does not give one value for each row. Leave out sums and the like.")
    return result.column(0).combine_chunks()


def _reason(error: Exception) -> str:
    first, *others = re.sub(r"^[\w ]+ Error: ", "", str(error)).splitlines()
    near = [line for line in others if line.startswith("Did you mean")]
    return " ".join([first.partition(". You might")[0].rstrip(".")[:200], *near])
