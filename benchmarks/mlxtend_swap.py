"""Time `arm.mlxtend` beside mlxtend on the same frames, in jobs that take mlxtend about a second or more.

ARM_DATA_DIR=... python benchmarks/mlxtend_swap.py [FUNCTION...]
"""

import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import pandas as pd
from mlxtend import frequent_patterns
from mlxtend.preprocessing import TransactionEncoder

import arm
import arm.mlxtend

JOBS: list[tuple[str, str, float, dict[str, Any]]] = [
    ("apriori", "groceries", 0.001, {}),
    ("apriori", "chess", 0.66, {}),
    ("fpgrowth", "groceries", 0.0005, {}),
    ("fpgrowth", "mushroom", 0.1, {}),
    ("fpgrowth", "T10I4D100K", 0.02, {}),
    ("fpgrowth", "retail", 0.01, {}),
    ("fpmax", "groceries", 0.001, {}),
    ("fpmax", "chess", 0.55, {}),
    ("hmine", "groceries", 0.0005, {}),
    ("hmine", "chess", 0.75, {}),
    ("association_rules", "groceries", 0.0005, {"min_threshold": 0.3001}),
    ("association_rules", "groceries", 0.0005, {"metric": "lift", "min_threshold": 1.0001}),
    ("association_rules", "chess", 0.8, {"min_threshold": 0.90001}),
]


@cache
def one_hot(name: str) -> pd.DataFrame:
    """Encode a data set as mlxtend's users do. Retail has too many items for a dense frame."""
    path = "groceries.csv" if name == "groceries" else f"benchmark/{name}.dat"
    baskets, encoder = list(arm.read(Path(os.environ["ARM_DATA_DIR"]) / path)), TransactionEncoder()
    matrix = encoder.fit_transform(baskets, sparse=name == "retail")
    if name == "retail":
        return pd.DataFrame.sparse.from_spmatrix(matrix, columns=encoder.columns_)
    return pd.DataFrame(matrix, columns=encoder.columns_)


def timed(function: Any, frame: pd.DataFrame, options: dict[str, Any], runs: int) -> tuple[float, int]:
    """Return the least time, and the number of rows found."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        result = function(frame, **options)
        times.append(time.perf_counter() - start)
        rows, result = len(result), None
    return min(times), rows


def main(wanted: list[str]) -> None:
    """Print a Markdown table."""
    print("| Function | Data, support | Rows | mlxtend | arm | Ratio | arm, first call | Ratio |")
    print("|---|---|" + "---:|" * 6)
    for name, data, support, rule_options in JOBS:
        if wanted and name not in wanted:
            continue
        frame, options = one_hot(data), {"min_support": support, "use_colnames": True}
        if rule_options:
            frame, options = arm.mlxtend.fpgrowth(frame, support, use_colnames=True), rule_options
        ours, rows = timed(getattr(arm.mlxtend, name), frame, options, 4)
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            first, _ = fresh.submit(timed, getattr(arm.mlxtend, name), frame, options, 1).result()
        theirs, their_rows = timed(getattr(frequent_patterns, name), frame, options, 2)
        if rows != their_rows:
            sys.exit(f"{name} on {data} gives {rows:,} rows, and mlxtend {their_rows:,}.")
        by = f", by {rule_options.get('metric', 'confidence')}" if rule_options else ""
        times = " | ".join(f"{seconds:.3f} s | {theirs / seconds:.0f}" for seconds in (ours, first))
        print(f"| `{name}`{by} | {data} {support} | {rows:,} | {theirs:.2f} s | {times} |")


if __name__ == "__main__":
    main(sys.argv[1:])
