"""Time whole commands and awkward shapes of data, each against its own target. `--publish` rewrites docs/speed.md."""

import argparse
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import fim
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.csv

import arm
from arm import datasets
from arm.cli.main import main as command
from arm.runtime import engine
from benchmarks.measuring import measure
from benchmarks.processes import CHECKOUT, publish, seconds

CAP = 3.0  # seconds for one run of a peer in this process


class Setting(NamedTuple):
    folder: Path
    data: Path
    random: np.random.Generator
    earlier: Path | None


class Row(NamedTuple):
    job: str
    ours: float
    yardstick: str
    theirs: float
    most: float  # the target for ours over theirs

    def __str__(self) -> str:
        ratio = self.ours / self.theirs
        cells = [self.job, f"{1000 * self.ours:,.0f}", self.yardstick, f"{1000 * self.theirs:,.0f}", f"{ratio:.2f}"]
        return f"| {' | '.join(cells)} | {self.most:g} | {'yes' if ratio <= self.most else 'no'} |"


def _best(call: Callable[[], Any], runs: int = 3) -> tuple[float, Any]:
    times, result = [], None
    for _ in range(runs):
        result = None  # its memory is given back before the clock starts
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def _agree(job: str, ours: Any, theirs: Any) -> None:
    if ours != theirs:
        sys.exit(f"The answers differ: {job}.")


def order_lines(setting: Setting) -> Iterator[Row]:
    baskets = datasets.quest(1_000_000, items=20_000, patterns=10_000, seed=int(setting.random.integers(2**31)))
    offsets, items = baskets.rows.arrays()
    columns = {
        "order_id": np.arange(10**6, 10**6 + len(baskets)).repeat(np.diff(offsets)),
        "product": pa.array([f"product number {label}" for label in baskets.labels]).take(items),
        "quantity": setting.random.integers(1, 6, len(items)),
    }
    source, ours, theirs = (setting.folder / name for name in ("orders.csv", "ours.csv", "theirs.csv"))
    pyarrow.csv.write_csv(pa.table(columns), source, pyarrow.csv.WriteOptions(quoting_style="none"))
    flags = "--min-count", 500, "--min-confidence", 0.5, "--max-consequent", 1
    times = (
        seconds("-m", "arm", "rules", source, *flags, "-o", ours),
        seconds(CHECKOUT / "benchmarks/polars_script.py", source, theirs, 500, 0.5, runs=2),
    )
    job = f"{len(items):,} order lines in a CSV file to a file of rules"
    _agree(job, *(set(pl.read_csv(path, columns=[0, 1, 2]).rows()) for path in (ours, theirs)))
    source.unlink()
    yield Row(job, times[0], "a script with Polars and pyfim", times[1], 0.25)


def start_up(setting: Setting) -> Iterator[Row]:
    for name, count in (("chess", 1598), ("retail", 9)):
        words = ["itemsets", f"{setting.data}/benchmark/{name}.dat", "--min-count", str(count)]
        words += ["-o", str(setting.folder / "itemsets.csv")]
        work, _ = _best(partial(command, words))
        whole, numba = seconds("-m", "arm", *words, runs=5), seconds("-c", "import numba", runs=5)
        yield Row(f"`arm itemsets` on {name}, beyond its work", whole - work, '`python -c "import numba"`', numba, 1.5)


def writing(setting: Setting) -> Iterator[Row]:
    for name, count in (("T10I4D100K", 2), ("chess", 1180)):
        baskets, path = arm.read(setting.data / f"benchmark/{name}.dat"), setting.folder / "itemsets.csv"
        mining, found = _best(partial(arm.mine, baskets, min_count=count), runs=2)
        times = []
        for _ in range(2):
            times.append(_best(partial(found.write, path), runs=1)[0])
            path.unlink()
        yield Row(f"writing {len(found):,} itemsets of {name} as CSV", min(times), "mining them", mining, 1)


def first_run(setting: Setting) -> Iterator[Row]:
    def both_commands(checkout: Path) -> float:
        cache, source = tempfile.mkdtemp(dir=setting.folder), setting.data / "online_retail.parquet"
        run = partial(seconds, "-m", "arm", runs=1, checkout=checkout, NUMBA_CACHE_DIR=cache)
        return run("inspect", source) + run("rules", source, "--format", "table")

    if setting.earlier:
        job = "the first `arm inspect` and `arm rules` on Online Retail"
        yield Row(job, both_commands(CHECKOUT), "release 0.1.0", both_commands(setting.earlier), 0.5)


def long_baskets(setting: Setting) -> Iterator[Row]:
    def digest(found: Any) -> set[tuple[int, int]]:
        return {(hash(frozenset(items)), count) for items, count in found if count < len(lists)}  # pyfim omits the rest

    for total, width, length, count in ((8, 17_500, 3000, 2), (30, 10_000, 2000, 3)):
        lists = [[f"gene {item}" for item in setting.random.choice(width, length, replace=False)] for _ in range(total)]
        for only in ("closed", "maximal"):
            job = f"{only} itemsets of {total} baskets of {length:,} among {width:,} items, at count {count}"
            ours, found = _best(partial(arm.mine, lists, min_count=count, only=only), runs=5)
            peer, theirs = "pyfim, which was stopped", CAP
            for name in ("ista", "fpgrowth"):
                call = partial(getattr(fim, name), lists, target=only[0], supp=-count)
                if (measured := measure(call, lambda: None, digest, theirs)) and measured.seconds < theirs:
                    _agree(job, digest(found), measured.answer)
                    peer, theirs = f"pyfim {name}", measured.seconds
            yield Row(job, ours, peer, theirs, 0.5)


def small_memory(setting: Setting) -> Iterator[Row]:
    path, job = setting.folder / "short.csv", '70,000 short baskets over 100,000 items at count 2, in `memory="5MB"`'
    baskets = (setting.random.integers(100_000, size=size) for size in setting.random.integers(2, 7, 70_000))
    path.write_text("".join(",".join(f"item{item}" for item in basket) + "\n" for basket in baskets))
    (cramped, ours), (roomy, theirs) = (_best(partial(arm.mine, path, min_count=2, memory=m)) for m in ("5MB", None))
    _agree(job, list(ours), list(theirs))
    yield Row(job, cramped, "the same in memory", roomy, 3)


def refusal(setting: Setting) -> Iterator[Row]:
    def refused() -> None:
        with suppress(arm.LimitError):
            arm.mine(setting.random.random((500, 100)) < 0.8, 0.1, only="maximal")
            sys.exit("The dense baskets were not refused.")

    yield Row("refusing the maximal itemsets of 500 dense baskets", _best(refused, runs=1)[0], "ten seconds", 10, 1)


JOBS = (order_lines, start_up, writing, first_run, long_baskets, small_memory, refusal)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", default="", help=f"a pattern for: {', '.join(job.__name__ for job in JOBS)}")
    parser.add_argument(
        "--earlier", type=Path, help="a checkout of release 0.1.0, which the first run is compared with"
    )
    parser.add_argument("--seed", type=int, default=4931, help="for the generated data")
    parser.add_argument("--publish", action="store_true", help="write the results into docs/speed.md")
    options = parser.parse_args()
    if "ARM_DATA_DIR" not in os.environ:
        parser.error("set ARM_DATA_DIR to the folder of public data that docs/testing.md describes")
    if options.publish and (options.jobs or not options.earlier):
        parser.error("--publish needs every row: give --earlier, and leave out --jobs")
    engine.spend(engine.BUDGET)  # warm, as a process is after its first large job

    lines = ["| job | arm | compared with | its time | ratio | target | met |", "|---|--:|---|--:|--:|--:|---|"]
    print(*lines, sep="\n")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        for job in (job for job in JOBS if re.search(options.jobs, job.__name__)):
            random = np.random.default_rng(options.seed)
            for row in job(Setting(Path(folder), Path(os.environ["ARM_DATA_DIR"]).resolve(), random, options.earlier)):
                print(row, flush=True)
                lines.append(str(row))
    if options.publish:
        publish("shapes", "\n".join(lines))


if __name__ == "__main__":
    main()
