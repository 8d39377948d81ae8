"""Time every feature through every interface on three sizes of input, and flag what grows faster than its job.

python -m benchmarks.sweep [--shape NAME] [--seed N] [WORD ...]

Words choose the rows whose names hold one of them. Linux only.
"""

import argparse
import gzip
import importlib
import json
import logging
import tempfile
from collections.abc import Callable
from functools import cache, cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

import arm
import arm.mlxtend
import arm.report
from arm import datasets
from benchmarks.inputs import Data
from benchmarks.measuring import measure
from benchmarks.processes import ARMA, seconds, write_input

MOST_GROWTH = 12
_CAP = 30


class Shape(NamedTuple):
    make: Callable[..., arm.Baskets]
    baskets: tuple[int, int, int]
    supports: tuple[float, float, float]  # for the steps after the miner: the last gives ten times the rules
    confidence: float


SHAPES = {
    "shop": Shape(
        partial(datasets.quest, items=700, length=8, patterns=600), (300, 30_000, 300_000), (0.02, 0.004, 0.0012), 0.5
    ),
    "visits": Shape(partial(datasets.clicks, items=900, length=6), (300, 20_000, 200_000), (0.05, 0.0045, 0.0027), 0.6),
    "survey": Shape(partial(datasets.dense, attributes=26, values=4), (300, 10_000, 100_000), (0.95, 0.85, 0.73), 0.9),
}


class Case:
    """One size of one shape. Each form of it is made when a step first asks."""

    def __init__(self, shape: Shape, size: int, seed: int, folder: Path) -> None:
        self.baskets = _named(shape.make(shape.baskets[size], seed=seed))
        self.later = _named(shape.make(shape.baskets[min(size, 1)], seed=seed, start=shape.baskets[size]))
        self.data, self.folder = Data(self.baskets), folder
        self.support, self.lowest = shape.supports[min(size, 1)], shape.supports[size]
        self.confidence = shape.confidence
        folder.mkdir()

    @cached_property
    def itemsets(self) -> arm.Itemsets:
        return arm.mine(self.baskets, self.lowest)

    @cached_property
    def rules(self) -> arm.Rules:
        return self.itemsets.rules(self.confidence)

    @cached_property
    def long(self) -> pd.DataFrame:
        rows = [(f"A{number}", item) for number, basket in enumerate(self.baskets) for item in basket]
        return pd.DataFrame(rows, columns=["order", "product"])

    def file(self, name: str) -> Path:
        path = self.folder / name
        if not path.exists():
            _FILES[name](self, path)
        return path


def _named(drawn: arm.Baskets) -> arm.Baskets:
    return arm.Baskets(drawn.rows, [f"item {label:04}" for label in drawn.labels])


def _lines(path: Path, lines: Any) -> None:
    path.write_text("".join(line + "\n" for line in lines))


def _arff(case: Case, path: Path) -> None:
    head = ["@relation r", *(f"@attribute '{label}' {{0,1}}" for label in case.baskets.labels), "@data"]
    _lines(path, head + ["{" + ",".join(f"{item} 1" for item in row) + "}" for row in case.baskets.rows])


def _table(case: Case, path: Path) -> None:
    rows = [[f"v{item % 5}" for item in (row * 6)[:6]] for row in case.baskets.rows]
    pd.DataFrame(rows, columns=list("abcdef")).to_csv(path, index=False)


def _listed(case: Case) -> pd.DataFrame:
    return pd.DataFrame({"order": range(len(case.baskets)), "items": case.data.lists})


_FILES: dict[str, Callable[[Case, Path], object]] = {
    "id-basket.csv": lambda case, path: write_input(case.baskets, path),
    "id-basket.csv.gz": lambda case, path: path.write_bytes(gzip.compress(case.file("id-basket.csv").read_bytes(), 1)),
    "basket.csv": lambda case, path: _lines(path, map(",".join, case.baskets)),
    "basket.dat": lambda case, path: _lines(path, (" ".join(map(str, row)) for row in case.baskets.rows)),
    "long.csv": lambda case, path: case.long.to_csv(path, index=False),
    "long.parquet": lambda case, path: case.long.to_parquet(path),
    "long.xlsx": lambda case, path: case.long[: len(case.long) // 40].to_excel(path, index=False),
    "list.csv": lambda case, path: _listed(case).to_csv(path, index=False),
    "list.jsonl": lambda case, path: _listed(case).to_json(path, orient="records", lines=True),
    "basket.json": lambda case, path: path.write_text(json.dumps(case.data.lists)),
    "one-hot.csv": lambda case, path: case.data.one_hot.iloc[:, :40].astype("i1").to_csv(path, index=False),
    "one-hot.arff": _arff,
    "table.csv": _table,
    "rules.parquet": lambda case, path: case.rules.write(path),
    "itemsets.parquet": lambda case, path: case.itemsets.write(path),
}

Step = Callable[[Case], tuple[Callable[[], Any], int]]
"""Prepares a call, and gives the size of its job: the baskets that it reads, or the results that it handles."""


def _reading(source: Callable[[Case], Any], **keywords: Any) -> Step:
    return lambda case: (partial(arm.read, source(case), **keywords), len(case.baskets))


def _polars(case: Case) -> tuple[Callable[[], Any], int]:
    """Leave Polars to the timed process, whose warm-up makes the frame: its threads do not survive a fork."""
    long = case.long
    frame = cache(lambda: importlib.import_module("polars").from_pandas(long))
    return lambda: arm.read(frame()), len(case.baskets)


def _mining(**keywords: Any) -> Step:
    def step(case: Case) -> tuple[Callable[[], Any], int]:
        source = case.file("id-basket.csv") if "memory" in keywords else case.baskets
        return partial(arm.mine, source, None if "top" in keywords else case.support, **keywords), len(case.baskets)

    return step


def _on(result: str, call: Callable[[Any, Case], Any]) -> Step:
    return lambda case: (partial(call, getattr(case, result), case), len(getattr(case, result)))


def _loading(result: str) -> Step:
    return lambda case: (partial(arm.load, case.file(f"{result}.parquet")), len(getattr(case, result)))


def _writing(ending: str, share: int = 1) -> Step:
    return _on(
        "rules", lambda rules, case: (rules[::share] if share > 1 else rules).write(case.folder / f"out.{ending}")
    )


def _one_hot(function: Callable[..., Any]) -> Step:
    return lambda case: (partial(function, case.data.one_hot, case.support, use_colnames=True), len(case.baskets))


def _association_rules(case: Case) -> tuple[Callable[[], Any], int]:
    found = arm.mlxtend.fpgrowth(case.data.one_hot, case.lowest, use_colnames=True)
    return partial(arm.mlxtend.association_rules, found, min_threshold=case.confidence), len(case.rules)


_SPARSE = pd.SparseDtype(bool, False)
LIBRARY: dict[str, Step] = {
    **{
        f"read {name}": _reading(partial(Case.file, name=name), **{"layout": "table"} if "table" in name else {})
        for name in _FILES
        if not name.startswith(("rules", "itemsets"))
    },
    "read lists": _reading(lambda case: case.data.lists),
    "read long pandas": _reading(lambda case: case.long),
    "read long Arrow": _reading(lambda case: pa.table(case.long)),
    "read long Polars": _polars,
    "read one-hot pandas": _reading(lambda case: case.data.one_hot),
    "read one-hot sparse": _reading(lambda case: case.data.one_hot.astype(_SPARSE)),
    "read one-hot NumPy": _reading(lambda case: case.data.one_hot.to_numpy()),
    "mine": _mining(),
    "mine closed": _mining(only="closed"),
    "mine maximal": _mining(only="maximal"),
    "mine top=1000": _mining(top=1000),
    "mine apriori": _mining(miner="apriori", counter="compiled-bitset"),
    "mine son": _mining(partitions=4),
    "mine son closed": _mining(partitions=4, only="closed"),
    "mine memory=100MB": _mining(memory="100MB"),
    "itemsets.to_dict": _on("itemsets", lambda found, case: found.to_dict()),
    "itemsets.to_pandas": _on("itemsets", lambda found, case: found.to_pandas()),
    "itemsets.rules": lambda case: (partial(case.itemsets.rules, case.confidence), len(case.rules)),
    "list(rules)": _on("rules", lambda rules, case: list(rules)),
    "rules.to_pandas all": _on("rules", lambda rules, case: rules.to_pandas("all")),
    "rules.to_arrow": _on("rules", lambda rules, case: rules.to_arrow()),
    "rules.where": _on("rules", lambda rules, case: rules.where(item=case.baskets[0], min_lift=1.1)),
    **{
        f"rules.{name}": _on("rules", partial(lambda name, rules, case: getattr(rules, name)(), name))
        for name in ("top", "non_redundant", "productive", "significant", "worth_reading")
    },
    "rules.evaluate": _on("rules", lambda rules, case: rules.evaluate(case.later)),
    "rules.recommend_many": _on("rules", lambda rules, case: rules[:].recommend_many(list(islice(case.later, 300)))),
    "report.write": _on("rules", lambda rules, case: arm.report.write(rules, case.folder / "o", baskets=case.baskets)),
    **{f"write {ending}": _writing(ending) for ending in ("arma", "csv", "jsonl", "parquet")},
    "write parquet, half": _writing("parquet", share=2),
    "write xlsx, a 20th": _writing("xlsx", share=20),
    "load itemsets": _loading("itemsets"),
    "load rules": _loading("rules"),
    **{f"mlxtend.{name}": _one_hot(getattr(arm.mlxtend, name)) for name in ("apriori", "fpgrowth", "fpmax", "hmine")},
    "mlxtend.association_rules": _association_rules,
}

_AT = "{file} --min-support {support}"
_RULES = f"{_AT} --min-confidence {{confidence}}"
COMMANDS = {
    "arma.py": "{arma} {file} {out} {support} {confidence}",
    "arm inspect": "-m arm inspect {file}",
    "arm itemsets": f"-m arm itemsets {_AT}",
    "arm itemsets --top": "-m arm itemsets {file} --top 1000",
    "arm itemsets --only closed": f"-m arm itemsets {_AT} --only closed",
    "arm itemsets --partitions": f"-m arm itemsets {_AT} --partitions 4",
    "arm itemsets --executor processes": f"-m arm itemsets {_AT} --executor processes",
    "arm rules, no threshold": "-m arm rules {file} --format table",
    "arm rules -o parquet": f"-m arm rules {_RULES} -o {{out}}.parquet",
    "arm rules --evaluate": f"-m arm rules {_RULES} --significant --productive --evaluate {{file}}",
    "arm recommend --carts": f"-m arm recommend {_RULES} --max-consequent 1 --carts {{file}}",
    "arm report": f"-m arm report {_RULES} -o {{out}}.html",
    "arm.compare race": f"-m arm.compare --strategy auto compiled-eclat --data {_AT}",
    "arm.compare partitioners": f"-m arm.compare --strategy contiguous random --partitions 2 --data {_AT}",
}


def timed(name: str, case: Case) -> tuple[float, int]:
    """Return the seconds of a row on one case, infinite past the cap, and the size of its job."""
    if name in COMMANDS:
        places = {"arma": ARMA, "file": case.file("id-basket.csv"), "out": case.folder / "out", **vars(case)}
        return seconds(*(word.format_map(places) for word in COMMANDS[name].split()), runs=2), len(case.baskets)
    call, job = LIBRARY[name](case)
    measured = measure(call, call, lambda result: None, _CAP)
    return measured.seconds if measured else float("inf"), job


def main() -> None:
    """Print a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--shape", choices=SHAPES, default="shop")
    parser.add_argument("--seed", type=int, default=8101)
    arguments = parser.parse_args()
    logging.getLogger("arm").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as folder:
        cases = [Case(SHAPES[arguments.shape], size, arguments.seed, Path(folder, str(size))) for size in range(3)]
        print("Rules:", *(f"{len(case.rules):,}" for case in cases))
        print("\n| ms | small | usual | tenfold | growth |\n|---|---:|---:|---:|---:|")
        for name in (name for name in (*LIBRARY, *COMMANDS) if any(word in name for word in arguments.words)):
            times, jobs = zip(*(timed(name, case) for case in cases), strict=True)
            growth = times[2] / times[1] * 10 * jobs[1] / jobs[2]  # for a job of exactly ten times the size
            flag = "" if growth <= MOST_GROWTH else " !"
            print(f"| {name} |", *(f"{1000 * time:,.1f} |" for time in times), f"{growth:.1f}{flag} |", flush=True)


if __name__ == "__main__":
    main()
