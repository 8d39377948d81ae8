"""Time `arm.read` on a long file beside pandas' `read_csv` and `groupby().agg(list)`.

    python benchmarks/long_rows.py [--rows 10000000] [--order sorted|scattered]

Each reader runs in a fresh process, so its time includes its imports. Memory is the process's peak resident size.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time

READERS = {
    "arm": "import arm; found = arm.read(path); print(len(found), len(found.labels))",
    "pandas": "import pandas as pd; frame = pd.read_csv(path); found = frame.groupby('order_id')['product'].agg(list);"
    "print(len(found), frame['product'].nunique())",
}


def generate(path: str, rows: int, order: str) -> None:
    """Write purchases of 20,000 products of very unequal popularity, about ten to an order."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.csv

    random = np.random.default_rng(0)
    orders = random.integers(1_000_000, 1_000_000 + rows // 10, rows)
    products = pa.array([f"product number {number}" for number in range(20_000)])
    columns = {
        "order_id": np.sort(orders) if order == "sorted" else orders,
        "product": products.take((20_000 * random.random(rows) ** 3).astype(int)),
        "quantity": random.integers(1, 6, rows),
    }
    pyarrow.csv.write_csv(pa.table(columns), path, pyarrow.csv.WriteOptions(quoting_style="none"))


def measure(reader: str, path: str) -> tuple[float, float, str]:
    """Return the seconds, the peak megabytes and the output of one run."""
    peak = "print(next(line for line in open('/proc/self/status') if 'VmHWM' in line).split()[1])"
    start = time.perf_counter()
    script = f"path = {path!r}; {READERS[reader]}; {peak}"
    answer, kilobytes = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    return time.perf_counter() - start, int(kilobytes) / 1000, answer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--order", choices=["sorted", "scattered"], nargs="+", default=["sorted", "scattered"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "purchases.csv")
        generate(path, 2_000_000, "sorted")
        measure("arm", path)  # compiles the kernels, if this is their first run
        for order in arguments.order:
            generate(path, arguments.rows, order)
            ours, theirs = measure("arm", path), measure("pandas", path)
            if ours[2] != theirs[2]:
                sys.exit(f"The readers disagree on baskets and items: {ours[2]} against {theirs[2]}.")
            print(
                f"{arguments.rows:,} {order} rows, {os.path.getsize(path) / 1e6:.0f} MB: "
                f"arm {ours[0]:.1f} s in {ours[1]:.0f} MB, pandas {theirs[0]:.1f} s in {theirs[1]:.0f} MB, "
                f"{theirs[0] / ours[0]:.1f}x"
            )


if __name__ == "__main__":
    main()
