"""Time each analysis step on about a million rules, dense and sparse, and `recommend` on 100,000 of them.

ARM_DATA_DIR=... python benchmarks/analysis_steps.py
"""

import gc
import os
import statistics
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

import arm
import arm.report
from arm.analysis.measures import MEASURES

JOBS = {"chess": (0.75, 0.9), "T10I4D100K": (0.0005, 0.05), "retail": (0.000113, 0.1)}


def best(call: Callable[[], object]) -> float:
    """Return the least of three times, in seconds."""
    return min(timeit.repeat(call, gc.enable, number=1, repeat=3))


def timings(baskets: arm.Baskets, rules: arm.Rules, folder: Path) -> dict[str, str]:
    """Return a column of the table."""
    item, ratios = rules[0].consequent, [name for name in MEASURES if name != "p_value"]
    steps: dict[str, Callable[[], object]] = {
        "every measure but `p_value`": lambda: rules.listing(ratios).numbers(slice(None)),
        "`p_value`": lambda: rules.listing("p_value").numbers(slice(None)),
        "`where`, by an item and by lift": lambda: rules.where(consequent=item, min_lift=1.2),
        "`top(20)`": lambda: rules.top(20),
        "`non_redundant`": rules.non_redundant,
        "`productive`": rules.productive,
        "`significant`": rules.significant,
        "`worth_reading`": rules.worth_reading,
        "`evaluate`, on the same baskets": lambda: rules.evaluate(baskets),
        "the first `recommend`, which builds its index": lambda: rules[:].recommend(item),
        "`list(rules)`": lambda: list(rules),
        "the report": lambda: arm.report.write(rules, folder / "report.html", baskets=baskets),
    }
    column = {"rules": f"{len(rules):,}"} | {name: f"{best(step):.2f} s" for name, step in steps.items()}
    fewer, carts = rules[:: len(rules) // 100_000][:100_000], list(islice(baskets, 1000))
    fewer.recommend(item)
    each = [1000 * timeit.timeit(partial(fewer.recommend, cart), number=1) for cart in carts]
    median, slow = statistics.median(each), statistics.quantiles(each, n=100)[-1]
    column["`recommend` on 100,000 rules: median, 99th percentile"] = f"{median:.2f}, {slow:.2f} ms"
    column["`recommend_many`, for each of 1,000 carts"] = f"{best(lambda: fewer.recommend_many(carts)):.2f} ms"
    return column


def main() -> None:
    """Print a Markdown table."""
    columns = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, (support, confidence) in JOBS.items():
            baskets = arm.read(Path(os.environ["ARM_DATA_DIR"]) / "benchmark" / f"{name}.dat")
            rules = arm.mine(baskets, support).rules(confidence)
            columns[f"{name} {support}, {confidence}"] = timings(baskets, rules, Path(folder))
    print("| |", " | ".join(columns), "|\n|---|" + "---:|" * len(columns))
    for step in next(iter(columns.values())):
        print("|", " | ".join([step, *(column[step] for column in columns.values())]), "|")


if __name__ == "__main__":
    main()
