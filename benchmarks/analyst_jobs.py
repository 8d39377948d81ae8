"""An analyst's questions, from the file to the answer: `arm` against pandas with mlxtend or pysubgroup.

    ARM_DATA_DIR=... python -m benchmarks.analyst_jobs [WORD ...]

Given words, it asks only the questions that have one in their name.
Both sides run in this process, after their imports, and their answers must be equal. The peer reads the columns that it
needs, makes a one-hot table with `groupby` and `unstack`, and mines with mlxtend's `apriori` in its low-memory form.
For France and for the census it also tries `fpgrowth`, which is slower on all the other rows, and the quicker counts.
The tuned peer builds the table with SciPy instead, of the frequent items only.

Online Retail has no catalogue, so the last word of a product's name stands for its category. It has no numbers to bin
either, so those rows use the census table. Without pysubgroup, its row is left out.
"""

import logging
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from itertools import combinations, product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from mlxtend.frequent_patterns import apriori, fpgrowth
from scipy import sparse

import arm
from arm.runtime import engine

DATA = Path(os.environ.get("ARM_DATA_DIR", "."))
RETAIL, CENSUS = DATA / "online_retail.parquet", DATA / "adult.csv.gz"
FRANCE = "Country = 'France' and Description not like '%POSTAGE%'"
CATEGORIES = ["workclass", "education", "marital-status", "occupation", "relationship", "race", "sex", "native-country"]
MINERS = [partial(apriori, low_memory=True), fpgrowth]

read = partial(arm.read, RETAIL, item="StockCode")


def lines(*columns: str) -> Any:
    return pd.read_parquet(RETAIL, columns=["InvoiceNo", "StockCode", "Quantity", *columns]).query("Quantity > 0")


def unstacked(rows: Any, support: float, money: Any = None) -> Any:
    """Return a row for each invoice and a column for each item, with its presence or else its money."""
    cells = rows.assign(cell=True if money is None else money).groupby(["InvoiceNo", "StockCode"]).cell
    return cells.any().unstack(fill_value=False) if money is None else cells.sum().unstack(fill_value=0)


def tuned(rows: Any, support: float, money: Any = None) -> Any:
    """Do as `unstacked` does, for the frequent items only."""
    (orders, keys), (items, names) = pd.factorize(rows.InvoiceNo), pd.factorize(rows.StockCode)
    held = sparse.csc_array((np.ones(len(rows), bool), (orders, items)))
    kept = np.flatnonzero(held.sum(axis=0) / len(keys) >= support)
    cells = held if money is None else sparse.csc_array((money, (orders, items)))
    return pd.DataFrame(cells[:, kept].toarray(), keys, names[kept])


def counts(miner: Any, hot: Any, support: float) -> dict[frozenset[str], int]:
    found = miner(hot, support, use_colnames=True)
    return dict(zip(found.itemsets, (found.support * len(hot)).round().astype(int), strict=True))


def french(support: float, table: Any, miner: Any) -> Any:
    rows = lines("Country", "Description").query("Country == 'France'").dropna()
    return counts(miner, table(rows[~rows.Description.str.contains("POSTAGE")], support), support)


def amounts(support: float, table: Any, miner: Any) -> Any:
    rows = lines("UnitPrice").query("UnitPrice > 0")
    money = table(rows, support, money=(rows.Quantity * rows.UnitPrice).to_numpy())
    columns = {name: money[name].to_numpy() for name in money}
    spent = {itemset: np.array([columns[item] for item in itemset]) for itemset in counts(miner, money > 0, support)}
    return {itemset: round(cells[:, cells.all(axis=0)].sum(), 3) for itemset, cells in spent.items()}


def our_amounts(support: float) -> Any:
    found = arm.mine(read(where="UnitPrice > 0", amount="Quantity * UnitPrice"), support).to_pandas()
    return dict(zip(map(frozenset, found.itemset), found.amount.round(3), strict=True))


def levels(catalogue: Path, several: bool, support: float, table: Any, miner: Any) -> Any:
    shelf = pd.read_csv(catalogue, dtype=str, keep_default_na=False).set_index("StockCode").kind
    rows, shelf = lines(), "kind=" + shelf if several else shelf
    kinds = rows.assign(StockCode=rows.StockCode.map(shelf).fillna(rows.StockCode))
    found = counts(miner, table(pd.concat([rows, kinds]) if several else kinds, support), support)
    related = set(map(frozenset, shelf.items())) if several else set()
    return {x: count for x, count in found.items() if related.isdisjoint(map(frozenset, combinations(x, 2)))}


def months() -> Any:
    """Return each month's item of highest excess, allowing for basket size. This makes no test of chance."""
    rows = lines("InvoiceDate").drop_duplicates(["InvoiceNo", "StockCode"])
    rows = rows.assign(month=rows.InvoiceDate.dt.month, size=rows.groupby("InvoiceNo").StockCode.transform("size"))
    orders = rows.drop_duplicates("InvoiceNo")
    expected = rows.value_counts(["StockCode", "size"]).unstack(fill_value=0).sort_index(axis=1) @ pd.crosstab(
        orders["size"], orders.month, normalize="index"
    )
    return (rows.value_counts(["StockCode", "month"]).unstack(fill_value=0) - expected).idxmax().to_dict()


def subgroup() -> Any:
    import pysubgroup as ps

    people = pd.read_csv(CENSUS).dropna(subset="income")
    selectors = ps.create_nominal_selectors(people[CATEGORIES])
    task = ps.SubgroupDiscoveryTask(people, ps.BinaryTarget("income", "large"), selectors, ps.WRAccQF(), 10, 3)
    (best,) = ps.DFS().execute(task).to_descriptions()[0][1].selectors
    return (f"{best.attribute_name}={best.attribute_value}",)


def our_subgroup() -> Any:
    return arm.contrast(CENSUS, group="income", item=CATEGORIES)[0].itemset


def binned(miner: Any) -> Any:
    people = pd.read_csv(CENSUS)
    edges = [0, *people.age.quantile([1 / 3, 2 / 3]), 200]
    hot = pd.get_dummies(people[CATEGORIES].assign(age=pd.cut(people.age, edges, right=False)))
    return sorted(counts(miner, hot, 0.02).values())


def our_binned() -> Any:
    return sorted(arm.mine(CENSUS, 0.02, item=[*CATEGORIES, "age"], bins=3).to_dict().values())


def repeated(counted: Path, table: Any, miner: Any) -> Any:
    rows = pd.read_parquet(counted)
    hot = table(rows, 0.005)
    return counts(miner, hot.loc[hot.index.repeat(rows.groupby("InvoiceNo")["count"].first()[hot.index])], 0.02)


def cover(support: float, table: Any, miner: Any) -> Any:
    hot = table(lines(), support)
    columns = {name: hot[name].to_numpy() for name in hot}
    held = {x: np.all([columns[item] for item in x], axis=0) for x in counts(miner, hot, support)}
    return sorted(sparse.csc_array(np.array(list(held.values())).T).sum(axis=1).tolist())


def our_cover(support: float) -> Any:
    baskets = read()
    return sorted(arm.mine(baskets, support).cover(baskets).sum(axis=1).tolist())


def questions(folder: Path) -> Iterator[tuple[str, Callable[[], Any], list[list[Callable[[], Any]]]]]:
    """Give each question's name, our call, and the ways to answer it of the peer and of any tuned one."""
    catalogue, counted, rows = folder / "products.csv", folder / "counted.parquet", lines("Description")
    shelf = rows.dropna().drop_duplicates("StockCode")
    shelf.assign(kind=shelf.Description.str.split().str[-1].str.lower() + "s")[["StockCode", "kind"]].to_csv(
        catalogue, index=False
    )
    rows[["InvoiceNo", "StockCode"]].assign(count=pd.factorize(rows.InvoiceNo)[0] % 3 + 1).to_parquet(counted)

    def mined(support: float, source: Path = RETAIL, **reading: Any) -> Any:
        return arm.mine(source, support, item="StockCode", **reading).to_dict()

    def by_each(peer: Any, *arguments: Any, miners: Any = MINERS[:1]) -> list[list[Callable[[], Any]]]:
        return [[partial(peer, *arguments, table, miner) for miner in miners] for table in (unstacked, tuned)]

    def our_months() -> Any:
        return {x.group: x.itemset[0] for x in arm.contrast(read(group="month(InvoiceDate)"), 1, max_length=1)}

    for support in (0.02, 0.015):
        peers = by_each(french, support, miners=MINERS)
        yield f"which rows: France, at {support:.1%}", partial(mined, support, where=FRANCE), peers
    for support in (0.02, 0.01):
        yield f"money: itemsets at {support:.0%}", partial(our_amounts, support), by_each(amounts, support)
        yield f"which baskets: a cover at {support:.0%}", partial(our_cover, support), by_each(cover, support)
    for support, level in product((0.04, 0.03), (["kind"], ["item", "kind"])):
        ours = partial(mined, support, catalogue=catalogue, level=level)
        yield f"{' and '.join(level)}, at {support:.1%}", ours, by_each(levels, catalogue, len(level) > 1, support)
    yield "each month's first item (pandas alone)", our_months, [[months]]
    if find_spec("pysubgroup"):
        yield "what differs by income, up to three items (census)", our_subgroup, [[subgroup]]
    yield "bins of age, at 2% (census)", our_binned, [[partial(binned, miner) for miner in MINERS]]
    yield "counted baskets, at 2%", partial(mined, 0.02, counted, repeat="count"), by_each(repeated, counted)


def best(call: Callable[[], Any]) -> tuple[float, Any]:
    """Return the shortest time of up to five runs, or of as many as start within half a second, and the answer."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 0.5:
        start, answer = time.perf_counter(), call()
        times.append(time.perf_counter() - start)
    return min(times), answer


def main() -> None:
    logging.getLogger("arm").setLevel(logging.ERROR)
    print("| question | arm | peer | arm / peer | tuned peer | arm / tuned |\n|---|---:|---:|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as folder, engine.forced("compiled"):
        for name, ours, peers in questions(Path(folder)):
            if sys.argv[1:] and not any(word in name for word in sys.argv[1:]):
                continue
            ours()  # which loads the kernels
            (own, answer), cells = best(ours), []
            for timings in (list(map(best, ways)) for ways in peers):
                if any(theirs != answer for _, theirs in timings):
                    raise SystemExit(f"The answers differ for: {name}")
                peer = min(seconds for seconds, _ in timings)
                cells += [f"{peer:.3f} s", f"{own / peer:.2f}"]
            print(f"| {name} | {own:.3f} s | {' | '.join([*cells, '', ''][:4])} |", flush=True)


if __name__ == "__main__":
    main()
