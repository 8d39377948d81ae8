"""Mine a generated file within a memory budget and in memory: time, peak memory and whether the answers agree.

python -m benchmarks.scale FOLDER --shape quest --baskets 13000000 --memory 100MB

The file is kept in FOLDER for the next run. Each mode runs in a process of its own, after a small job has loaded the
kernels, and its peak is the resident memory above that state.
"""

import argparse
from functools import partial
from pathlib import Path
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.csv

import arm
from arm import datasets
from benchmarks.measuring import measure

SHAPES = {
    "quest": (datasets.quest, 0.001),
    "clicks": (datasets.clicks, 0.003),
    "dense": (datasets.dense, 0.9),
    "long": (datasets.quest, 0.001),
}
MODES = {"budget": {}, "processes": {"executor": "processes"}, "whole": {"memory": "1000GB"}}


def generated(folder: Path, shape: str, baskets: int) -> Path:
    """Return a file with a basket a line or, for "long", a row for each item in random order."""
    path, make = folder / f"{shape}-{baskets}.{'csv' if shape == 'long' else 'dat'}", SHAPES[shape][0]
    if path.exists():
        return path
    if shape != "long":
        datasets.write(path, datasets.chunks(make, baskets))
        return path
    offsets, items = make(baskets).rows.arrays()
    order = np.random.default_rng(0).permutation(len(items))
    keys = np.repeat(np.arange(baskets, dtype=np.int32), np.diff(offsets))
    pyarrow.csv.write_csv(pa.table({"order_id": keys[order], "product": items[order]}), path)
    return path


def digest(found: arm.Itemsets) -> tuple[int, int]:
    """Return the number of itemsets, and a checksum of them and their counts."""
    return len(found), crc32(found.table.counts, crc32(found.table.rows.items))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shape", choices=SHAPES, default="quest")
    parser.add_argument("--baskets", type=int, default=13_000_000)
    parser.add_argument("--memory", default="100MB")
    parser.add_argument("--modes", nargs="*", choices=MODES, default=list(MODES))
    options = parser.parse_args()
    path, small = (generated(options.folder, options.shape, size) for size in (options.baskets, 50_000))
    support, layout = SHAPES[options.shape][1], "long" if options.shape == "long" else "basket"
    mine = partial(arm.mine, min_support=support, layout=layout)
    print(f"{path.name}: {path.stat().st_size / 1e6:,.0f} MB, support {support}, budget {options.memory}")
    answers = set()
    for mode in options.modes:
        call = partial(mine, path, **{"memory": options.memory} | MODES[mode])
        measured = measure(call, partial(mine, small, memory="12MB", partitions=4), digest, cap=3600)
        if measured is None:
            raise SystemExit(f"The mode {mode} failed, or passed the cap on time or memory.")
        answers.add(measured.answer)
        print(f"{mode:10} {measured.seconds:6.1f} s {measured.peak / 1e6:7,.0f} MB {measured.answer[0]:10,} itemsets")
    if len(answers) > 1:
        raise SystemExit("The answers differ.")


if __name__ == "__main__":
    main()
