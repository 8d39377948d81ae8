"""Regenerates the tables and plots of the page on the studies: `python -m benchmarks.studies_page docs/studies.md`."""

import re
import sys
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from math import comb, sqrt
from pathlib import Path
from statistics import correlation, fmean, stdev
from typing import Any

import numpy as np
from scipy.stats import hypergeom

import arm
from arm.cli.flags import Parser
from arm.cli.running import guarded
from arm.compare import generator_study, partitioner_study, plots, sheets
from arm.compare.generators import density_of, expected_reduction, reductions
from arm.compare.preparing import Result
from arm.compare.sheets import Sheet, markdown
from arm.datasets import groceries
from arm.plugins.generators.join_prune import join
from arm.plugins.miners.son import Son
from arm.query import Query, Run
from arm.runtime.errors import OptionError
from arm.strategies import Generator
from arm.tables import Item, Itemset
from arm.thresholds import least_count

PARTITIONERS = ["contiguous", "round-robin", "random", "stratified"]
SUPPORT = 0.02
SEEDS = 30


def table(header: list[str], rows: Iterable[list[Any]]) -> Sheet:
    """Make a table whose first column names the row. Whole numbers get commas, and fractions four decimals."""

    def cell(value: Any) -> str:
        return value if isinstance(value, str) else f"{value:,}" if isinstance(value, int) else f"{value:.4f}"

    columns = enumerate(zip(header, *rows, strict=True))
    return [[(heading, list(map(cell, values)), place > 0) for place, (heading, *values) in columns]]


def formula(run: Result) -> float:
    return expected_reduction(run["k"], density_of(run))


def finite_formula(run: Result) -> float:
    """Predict a reduction where a fixed number of itemsets is drawn, without replacement."""
    subsets, frequent, possible = run["k"] + 1, len(run["frequent"]), comb(len(run["items"]), run["k"])
    return comb(frequent, subsets) / (comb(possible, subsets) - comb(possible - frequent, subsets))


class JoinOnly(Generator):
    name = "join"
    summary = "The join without the prune step"

    def candidates(self, frequent: Collection[Itemset], items: Collection[Item]) -> Iterable[Itemset]:
        return join(frequent)


def grid() -> Sheet:
    """Vary k and the density one at a time."""

    def cell(k: int, density: float) -> str:
        study = generator_study(runs=30, k=k, items=10, density=density)
        return f"{study['average_reduction']:.3f} ({formula(study['runs'][0]):.3f})"

    rows = [[f"{d}", *(cell(k, d) for k in (2, 3, 4))] for d in (0.4, 0.5, 0.6, 0.7, 0.8, 0.9)]
    return table(["density", "k = 2", "k = 3", "k = 4"], rows)


def steps() -> Sheet:
    """Separate the join's share of the saving from the prune step's."""

    def row(k: int) -> list[Any]:
        studies = (generator_study(first, runs=30, k=k, items=10, density=0.6) for first in (JoinOnly, "join-prune"))
        return [k, *(study["average_reduction"] for study in studies)]

    return table(["k", "join alone", "join and prune"], map(row, (2, 3, 4)))


def fit(runs: list[Result]) -> Sheet:
    """Hold both formulas against the runs."""
    measured = reductions(runs)

    def row(name: str, predict: Callable[[Result], float]) -> list[Any]:
        predicted = list(map(predict, runs))
        errors = [abs(found - wanted) for found, wanted in zip(measured, predicted, strict=True)]
        return [name, fmean(predicted), fmean(errors), max(errors), correlation(measured, predicted)]

    overall = fmean(expected_reduction(k, d) for k in (2, 3, 4) for d in np.linspace(0.4, 0.9, 5001))
    return [
        *table(
            ["prediction", "its average", "mean absolute error", "largest error", "correlation"],
            [row("formula", formula), row("without replacement", finite_formula)],
        ),
        f"The formula's average over all k and densities of the design is {overall:.4f}. The measured average is "
        f"{fmean(measured):.4f}, with a standard error of {stdev(measured) / sqrt(len(measured)):.4f}.",
    ]


def levels(baskets: arm.Baskets) -> Sheet:
    """Hold the formula against real levels."""

    def row(run: Result) -> list[Any]:
        level = [run["k"], len(run["frequent"]), comb(len(run["items"]), run["k"]), f"{density_of(run):.2g}"]
        return [*level, *run["candidates"].values(), f"{run['reduction']:.2g}", f"{formula(run):.2g}"]

    header = ["k", "frequent", "possible", "density", "join-prune", "extend", "reduction", "formula"]
    runs = generator_study(data=baskets, min_support=0.005)["runs"]
    used = len({item for itemset in runs[2]["frequent"] for item in itemset})
    return [*table(header, map(row, runs)), f"The frequent triples use {used} of the {len(baskets.labels)} items."]


def informed(baskets: arm.Baskets) -> Sheet:
    """Set the generators that see the baskets beside those that do not."""
    study = generator_study(["extend", "extend-frequent", "join-prune", "pcy"], baskets, min_support=SUPPORT)
    assert not study["faults"]
    following = [len(run["frequent"]) for run in study["runs"][1:]]
    rows = [[run["k"] + 1, *run["candidates"].values(), n] for run, n in zip(study["runs"], following, strict=False)]
    return table(["size", *study["strategies"], "frequent"], rows)


def chances(counts: Any, total: int, parts: int) -> Any:
    """Return, for each partition and each itemset's count, the chance that a random sample of that size finds it."""
    sizes = [len(part) for part in np.array_split(range(total), parts)]
    distinct, places = np.unique(counts, return_inverse=True)
    return np.array([hypergeom.sf(least_count(size, SUPPORT) - 1, total, distinct, size)[places] for size in sizes])


def model(baskets: arm.Baskets, counts: Any, study: Result) -> tuple[Sheet, Sheet]:
    """Set the sampling model against many random partitions, and those against the contiguous ones."""
    total = len(baskets)
    shuffled = [partitioner_study("random", baskets, seed=seed)["rows"] for seed in range(SEEDS)]
    predictions, ranks = [], []
    for contiguous, *draws in zip(study["rows"], *shuffled, strict=False):
        parts = contiguous["partitions"]
        size, found = total // parts, chances(counts, total, parts)
        least = least_count(size, SUPPORT)
        summed, distinct = ([draw[key] for draw in draws] for key in ("summed", "distinct"))
        noise = hypergeom.std(total, least_count(total, SUPPORT), size) / (size * SUPPORT)
        predictions.append(
            [
                *(parts, size, least, least / size, f"{noise:.0%}"),
                f"{fmean(summed):,.0f} ({found.sum():,.0f})",
                f"{fmean(distinct):.0f} ({(1 - (1 - found).prod(axis=0)).sum():.0f})",
            ]
        )
        reached = sum(number >= contiguous["distinct"] for number in distinct)
        ranks.append([parts, contiguous["distinct"], f"{min(distinct)} to {max(distinct)}", f"{reached} of {SEEDS}"])
    return (
        table(["partitions", "baskets each", "count needed", "as support", "noise", "summed", "distinct"], predictions),
        table(["partitions", "contiguous", "random", "seeds with at least as many"], ranks),
    )


def bands(baskets: arm.Baskets, counts: dict[Itemset, int]) -> Sheet:
    """Sort the itemsets of pass one, with contiguous partitions, by their support in the whole data."""
    edges = [0.005, 0.01, 0.015, SUPPORT]
    names = ["below 0.005", "0.005 to 0.01", "0.01 to 0.015", "0.015 to 0.02", "0.02 and above"]

    def tally(itemsets: Iterable[Itemset]) -> Counter[int]:
        return Counter(bisect_right(edges, counts[itemset] / len(baskets)) for itemset in itemsets)

    columns = [tally(counts)]
    for parts in (5, 10):
        found = Son(partitioner="contiguous", partitions=parts).first_pass(baskets.rows, Query(SUPPORT), Run())
        summed = [itemset for local in found for itemset in local.rows]
        columns += [tally(summed), tally(set(summed))]
    header = ["true support", "itemsets", "5: summed", "5: distinct", "10: summed", "10: distinct"]
    return table(header, [[names[band], *(column[band] for column in columns)] for band in reversed(range(5))])


def orders(baskets: arm.Baskets) -> Sheet:
    """Put the same baskets in orders that suit or defeat each partitioner, for ten partitions."""
    by_size = sorted(baskets, key=len)
    dealt = list(by_size)
    for part, places in enumerate(np.array_split(range(len(baskets)), 10)):
        dealt[part::10] = by_size[places[0] : places[-1] + 1]
    rows = []
    for name, data in {"as published": baskets, "by size": by_size, "size in a cycle of ten": dealt}.items():
        study = partitioner_study(PARTITIONERS, data, partitions=10)
        assert not study["faults"]
        rows.append([name, *(f"{row['summed_ratio']:.2f} ({row['distinct_ratio']:.2f})" for row in study["rows"])])
    return table(["order of the baskets", *PARTITIONERS], rows)


def computed() -> tuple[dict[str, Sheet], Result, Result]:
    """Return the page's generated parts by name, and the results of the two studies."""
    baskets = groceries()
    candidates, son = generator_study(), partitioner_study(PARTITIONERS, baskets)
    assert not candidates["faults"] and not son["faults"]
    # An itemset in fewer baskets than the smallest partition asks for cannot be found in any.
    counts = dict(arm.mine(baskets, min_count=least_count(len(baskets) // 10, SUPPORT)).table)
    predictions, ranks = model(baskets, list(counts.values()), son)
    parts = {
        "runs": sheets.generators(candidates)[2:4],
        "grid": grid(),
        "steps": steps(),
        "fit": fit(candidates["runs"]),
        "levels": levels(baskets),
        "informed": informed(baskets),
        "son": sheets.partitioners(son)[2:4],
        "bands": bands(baskets, counts),
        "model": predictions,
        "ranks": ranks,
        "orders": orders(baskets),
    }
    return parts, candidates, son


def filled(page: str, parts: dict[str, Sheet]) -> str:
    """Return the page with each part between its `<!-- name -->` and the next `<!-- end -->`."""
    for name, sheet in parts.items():
        (old,) = re.findall(rf"<!-- {name} -->\n.*?<!-- end -->", page, re.DOTALL)
        page = page.replace(old, f"<!-- {name} -->\n{markdown(sheet)}\n<!-- end -->")
    return page


@guarded
def main(argv: Sequence[str] | None) -> int:
    """Rewrite the page, and the plots in the folder `images` beside it."""
    parser = Parser(prog="python -m benchmarks.studies_page", description="Regenerate the tables and plots.")
    parser.add_argument("page", type=Path, help="docs/studies.md in a checkout")
    page = parser.parse_args(argv).page
    if page.name != "studies.md" or not page.is_file():
        raise OptionError(f"{page} is not the page on the studies. Name docs/studies.md in a checkout.")
    parts, candidates, son = computed()
    page.write_text(filled(page.read_text("utf-8"), parts), "utf-8")
    plots.save(plots.generators, candidates, page.parent / "images" / "reduction.png")
    plots.save(plots.partitioners, son, page.parent / "images" / "over-generation.png")
    return 0


if __name__ == "__main__":
    sys.exit(main())
