"""The SON study: how many more itemsets does pass one find than are frequent?"""

from itertools import product
from typing import Any

from arm.compare.preparing import Result, Setting, Workload, common, entrants, whole_numbers
from arm.mining import registry
from arm.runtime.dependencies import require
from arm.runtime.errors import OptionError
from arm.runtime.messages import Option
from arm.tables import Itemset


def partitioner_study(
    strategies: Any = ("contiguous",), data: Any = None, *, partitions: Any = range(5, 11), **keywords: Any
) -> Result:
    """Run SON with each partitioner and each number of partitions, and hold both passes against mlxtend's Apriori.

    A row gives the itemsets of pass one, `summed` over the partitions and `distinct`, and both over the number that
    Apriori finds. `missing` counts Apriori's itemsets that no partition found, and `exact` says whether pass two gave
    Apriori's itemsets with Apriori's counts.

    >>> study = partitioner_study("contiguous", [[1, 2], [1, 2], [1, 3], [3, 4]], min_support=0.5, partitions=2)
    >>> study["apriori"], study["rows"][0]["summed"], study["rows"][0]["distinct"]
    (4, 8, 7)
    """
    require("mlxtend", "The SON study")
    setting, (_, partitioners) = Setting("partitioner", keywords), entrants(strategies, "partitioner")
    numbers, (loads, data) = whole_numbers("partitions", partitions), setting.workloads(data)
    if max(numbers) > (fewest := min(len(load.baskets) for load in loads)):
        raise OptionError(f"{fewest:,} baskets cannot fill {max(numbers):,} parts. Lower ", Option("partitions"), ".")
    rows, faults = list[Result](), []
    for load in loads:
        baseline = _apriori(load)
        for name, parts in product(partitioners, numbers):
            setting.progress(f"{name}, {parts} parts", len(rows), len(loads) * len(partitioners) * len(numbers))
            son = registry.built_in("son")(partitioner=partitioners[name], partitions=parts, seed=setting.seed)
            rows.append({"partitioner": name, "partitions": parts} | _passes(son, load, baseline) | load.label)
            if rows[-1]["missing"] or not rows[-1]["exact"]:
                faults.append(f"With {name} and {parts} partitions of {load.label['data']}, SON differs from Apriori.")
    shared = {key: common(rows, key) for key in ("min_support", "apriori")}
    return {"data": data, **shared, "rows": rows, "faults": faults}


def _passes(son: Any, load: Workload, baseline: dict[Itemset, int]) -> Result:
    found = son.first_pass(load.baskets.rows, load.query, load.run)
    distinct = {itemset for table in found for itemset in table.rows}
    amounts = {"summed": sum(map(len, found)), "distinct": len(distinct)}
    ratios = {f"{way}_ratio": amount / len(baseline) if baseline else None for way, amount in amounts.items()}
    exact = dict(son.second_pass(load.baskets.rows, found, load.query, load.run)) == baseline
    return amounts | ratios | {"missing": len(baseline.keys() - distinct), "exact": exact, "apriori": len(baseline)}


def _apriori(load: Workload) -> dict[Itemset, int]:
    """Return the itemsets and counts that mlxtend's `apriori` finds in TransactionEncoder's output."""
    import pandas as pd
    from mlxtend.frequent_patterns import apriori
    from mlxtend.preprocessing import TransactionEncoder

    load.mined()  # mlxtend has no limit of its own, so a quick miner first refuses a job that is past ours
    encoder, total = TransactionEncoder(), len(load.baskets)
    matrix = encoder.fit_transform(list(load.baskets.rows), sparse=True)
    # Half a basket below the minimum count is the same threshold, at which mlxtend's rounding can lose no tie.
    support = (load.query.min_count(total) - 0.5) / total
    # A rare item is in no frequent itemset, and its column would cost a byte for each basket.
    (columns,) = (matrix.getnnz(axis=0) / total >= support).nonzero()
    if not len(columns):
        return {}
    frame = pd.DataFrame(matrix[:, columns].toarray(order="F"), columns=[encoder.columns_[at] for at in columns])
    found = apriori(frame, min_support=support, use_colnames=True, low_memory=True)
    return {tuple(sorted(itemset)): round(share * total) for share, itemset in found.itertuples(index=False)}
