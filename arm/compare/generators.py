"""The candidate study: how many candidates do generators make from the same frequent itemsets?"""

import random
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations, cycle, islice
from math import comb
from statistics import fmean
from typing import Any, NamedTuple

import arm
from arm.compare.preparing import LABEL, Result, Setting, Workload, entrants, several, whole_numbers
from arm.data.baskets import Label
from arm.display.names import shown
from arm.keywords import READING, THRESHOLD
from arm.mining import registry
from arm.runtime.errors import LimitError, OptionError
from arm.runtime.messages import Message, Option
from arm.strategies import blamed, bound, is_informed
from arm.tables import Itemset, Rows
from arm.thresholds import checked_share, checked_whole

MOST_DRAWN = 5_000_000
"""The most itemsets that the random runs may draw from, all together."""

_DRAWING = ("runs", "k", "items", "density")


class Level(NamedTuple):
    """The input of one run: frequent itemsets of one size, as positions among `items`, and where they were mined."""

    items: Sequence[Label]
    frequent: list[Itemset]
    label: Result
    baskets: Rows = Rows.of([])
    min_count: int = 1
    following: Sequence[Itemset] = ()


def generator_study(
    strategies: Any = ("join-prune", "extend"), data: Any = None, *, frequent: Any = None, **keywords: Any
) -> Result:
    """Give the same frequent k-itemsets to each generator, and count the distinct candidates.

    A run's reduction is the first generator's number over the second's. A lone generator is set against `extend`.

    Parameters
    ----------
    runs, k, items, density
        Draw this many (50) random collections. `k` is cycled through (2, 3, 4). The number of items (8, 12) and the
        share of all k-itemsets that is taken (0.4, 0.9) are drawn between two bounds, or fixed by one number.
    data, min_support, min_count
        Instead, make a run of each level of the data. That is the default for a generator that sees the baskets.
    frequent
        Instead, make one run of these itemsets, which also lists the candidates as `made`.

    Examples
    --------
    >>> study = generator_study(frequent=["ab", "ac", "ad", "bc", "cd", "ce", "de"])
    >>> study["runs"][0]["candidates"], study["average_reduction"]
    ({'join-prune': 3, 'extend': 10}, 0.3)
    """
    setting = Setting("generator", keywords, _DRAWING)
    if len(specs := several(strategies)) == 1:
        specs = ["join-prune", "extend"] if specs[0] == "extend" else [*specs, "extend"]
    generators = {name: registry.get(spec) for name, spec in entrants(specs, "generator")[1].items()}
    informed = [name for name, generator in generators.items() if is_informed(generator)]
    levels, source = _levels(setting, data, frequent, informed)
    runs, faults = [], dict[str, str]()
    for number, level in enumerate(levels, 1):
        setting.progress("Generating candidates", number - 1, len(levels))
        made = {name: _candidates(generator, level, setting.run.limit) for name, generator in generators.items()}
        # One that sees the baskets may rule out any itemset that is infrequent. The others know only the subsets.
        possible = _candidates(registry.built_in("join-prune")(), level, setting.run.limit)
        for name in generators:
            if lost := set(level.following if name in informed else possible) - made[name]:
                itemset = shown(level.items[item] for item in min(lost))
                faults.setdefault(name, f"{name} leaves out {{{itemset}}} in run {number}, which could be frequent.")
        runs.append(_row(level, made, listing=frequent is not None))
    study = {"data": source, "strategies": list(generators), "runs": runs, "faults": list(faults.values())}
    return study | {"average_reduction": fmean(ratios) if (ratios := reductions(runs)) else None}


def reductions(runs: Iterable[Result]) -> list[float]:
    """Return the ratios of those runs that have one."""
    return [run["reduction"] for run in runs if run["reduction"] is not None]


def density_of(run: Result) -> float:
    """Return the share of all k-itemsets that are frequent in a run."""
    return len(run["frequent"]) / comb(len(run["items"]), run["k"])


def expected_reduction(k: int, density: float) -> float:
    """Predict `join-prune` over `extend`, where each k-itemset is frequent by chance, with probability `density`.

    A (k+1)-itemset has k+1 subsets. `join-prune` gives it if all of them are frequent, and `extend` if any is.

    >>> round(expected_reduction(2, 0.5), 4)
    0.1429
    """
    return density ** (k + 1) / (1 - (1 - density) ** (k + 1))


def _candidates(generator: Any, level: Level, limit: int) -> set[Itemset]:
    with blamed(generator):  # each gets lists of its own, in case it changes them
        made = bound(generator, level.baskets, level.min_count)(list(level.frequent), list(range(len(level.items))))
        if len(made := list(islice(made, limit + 1))) > limit:
            remedy = Message("Raise ", Option("min_support"), " or ", Option("abort_above"), ".")
            raise LimitError(f"{generator.name} makes more than {limit:,} candidates. ", remedy)
        return {tuple(sorted(candidate)) for candidate in made}


def _row(level: Level, made: dict[str, set[Itemset]], listing: bool) -> Result:
    items = [item if isinstance(item, str | int | float) else str(item) for item in level.items]

    def named(itemsets: Iterable[Itemset]) -> list[list[Any]]:
        return [[items[item] for item in itemset] for itemset in sorted(itemsets)]

    first, second, *_ = map(len, made.values())
    row = {"k": len(level.frequent[0]), "items": items, "frequent": named(level.frequent)}
    row |= {"candidates": {name: len(made[name]) for name in made}, "reduction": first / second if second else None}
    row |= {"made": {name: named(made[name]) for name in made}} if listing else {}
    return row | dict.fromkeys(LABEL) | level.label


def _levels(setting: Setting, data: Any, frequent: Any, informed: list[str]) -> tuple[list[Level], str]:
    """Return the input of each run, and a line that says where it came from."""
    drawing = {name: value for name, value in setting.given.items() if name in _DRAWING}
    mined = bool(informed or data is not None or setting.given.keys() & {*READING, *THRESHOLD})
    if informed and (drawing or frequent is not None):
        cause = Message(f"{informed[0]} needs baskets, and there are none with ", Option(min(drawing or ["frequent"])))
        raise OptionError(cause, ". Give ", Option("data"), " in its place.")
    if mined + bool(drawing) + (frequent is not None) > 1:
        ways = ("drawn", "runs"), ("mined", "data"), ("given", "frequent")
        first, second, third = (Message(f"{way} (as with ", Option(option), ")") for way, option in ways)
        raise OptionError("The frequent itemsets are either ", first, ", ", second, " or ", third, ". Choose one.")
    if frequent is not None:
        return [_given(frequent)], "The given frequent itemsets."
    if mined:
        loads, source = setting.workloads(data)
        return [level for load in loads for level in _mined(load)], source
    return list(_drawn(setting.seed, **drawing)), f"Synthetic collections of frequent itemsets, seed {setting.seed}."


def _drawn(
    seed: int, runs: Any = 50, k: Any = (2, 3, 4), items: Any = (8, 12), density: Any = (0.4, 0.9)
) -> Iterator[Level]:
    chance, runs, sizes = random.Random(seed), checked_whole("runs", runs), whole_numbers("k", k)
    fewest, most = _bounds("items", whole_numbers("items", items))
    densities = _bounds("density", [checked_share("density", share, zero=False) for share in several(density)])
    if min(sizes) < 2 or max(sizes) > fewest:
        raise OptionError(Option("k"), " must be from 2 to the least of ", Option("items"), f", which is {fewest}.")
    if most > 1000 or runs * max(comb(most, size) for size in sizes) > MOST_DRAWN:
        remedy = Message("Lower ", Option("items"), ", ", Option("k"), " or ", Option("runs"), ".")
        raise LimitError(f"These runs could draw from more than 1,000 items or {MOST_DRAWN:,} itemsets. ", remedy)
    for size in islice(cycle(sizes), runs):
        labels = range(chance.randint(fewest, most))
        possible = list(combinations(labels, size))
        frequent = chance.sample(possible, max(1, round(chance.uniform(*densities) * len(possible))))
        yield Level(labels, sorted(frequent), {"data": "synthetic"})


def _bounds(name: str, values: Sequence[Any]) -> tuple[Any, Any]:
    if len(values) not in (1, 2):
        raise OptionError(Option(name), f" takes one number, or two bounds to draw between, not {len(values)} numbers.")
    return min(values), max(values)


def _mined(load: Workload) -> Iterator[Level]:
    table, baskets, min_count = load.mined(), load.baskets, load.query.min_count(len(load.baskets))
    for size in table.sizes():
        frequent, following = (sorted(table.of_lengths(k, k).rows) for k in (size, size + 1))
        yield Level(baskets.labels, frequent, load.label, baskets.rows, min_count, following)


def _given(frequent: Iterable[Collection[Label]]) -> Level:
    collection = arm.read([list(itemset) for itemset in frequent])
    sizes = sorted(set(map(len, collection.rows)))
    if len(sizes) != 1 or sizes == [0]:
        raise OptionError(Option("frequent"), f" takes itemsets of one size, such as ab ac bc, not of {sizes}.")
    return Level(collection.labels, sorted(set(collection.rows)), {"data": "given"})
