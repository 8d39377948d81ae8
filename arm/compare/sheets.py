"""What to say about each study's result: a title, then paragraphs and tables, for the terminal and for Markdown."""

from collections.abc import Sequence
from itertools import groupby
from statistics import fmean, stdev
from typing import Any, NamedTuple

from arm.compare.generators import density_of, reductions
from arm.compare.inputs import Result


class Table(NamedTuple):
    """Cells are spelled already. `align` has a letter for each column, l or r."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str


Sheet = list[str | Table]


def generators(study: Result) -> Sheet:
    """Lay out the candidate study."""
    runs, names = study["runs"], study["strategies"]
    first, second, *others = names
    rows = [
        [
            *map(_whole, (number, run["k"], len(run["items"]), len(run["frequent"]))),
            f"{density_of(run):#.2g}",
            *map(_whole, run["candidates"].values()),
            _decimal(run["reduction"], 4),
        ]
        for number, run in enumerate(runs, 1)
    ]
    header = ["run", "k", "items", "frequent", "density", *names, "reduction"]
    sheet: Sheet = [f"Candidates of {first} against {second}", study["data"], Table(header, rows, "r" * len(header))]
    if not (ratios := reductions(runs)):
        cause = f"{second} made no candidates" if runs else "no itemset is frequent. Lower --min-support"
        return [*sheet, f"There is no average reduction, as {cause}."]
    average = study["average_reduction"]
    summary = f"Average reduction: {average:.4f} over {len(ratios):,} run"
    if len(ratios) > 1:
        summary += f"s (standard deviation {stdev(ratios):.4f}, from {min(ratios):.4f} to {max(ratios):.4f})"
    left_out = f" Left out, as {second} made no candidates: {len(runs) - len(ratios):,}." * (len(ratios) < len(runs))
    sheet += [
        f"{summary}.{left_out}",
        f"Reduction = candidates of {first} / candidates of {second}, so lower means more pruning: "
        f"in an average run, {first} makes {100 * average:,.0f} for every 100 of {second}.",
    ]
    counts = [run["candidates"] for run in runs if run["reduction"] is not None]
    return sheet + [
        f"Average reduction of {name} against {second}: {fmean(count[name] / count[second] for count in counts):.4f}."
        for name in others
    ]


def partitioners(study: Result) -> Sheet:
    """Lay out the SON study."""
    rows = study["rows"]
    header = ["partitioner", "partitions", "summed", "ratio", "distinct", "ratio", "missing", "pass two"]
    cells = [
        [
            row["partitioner"],
            _whole(row["partitions"]),
            _whole(row["summed"]),
            _decimal(row["summed_ratio"], 2),
            _whole(row["distinct"]),
            _decimal(row["distinct_ratio"], 2),
            _whole(row["missing"]),
            "exact" if row["exact"] else "WRONG",
        ]
        for row in rows
    ]
    sheet: Sheet = [
        "Over-generation in SON's first pass",
        study["data"],
        f"mlxtend's Apriori finds {study['apriori']:,} frequent itemsets at support {study['min_support']:g}.",
        Table(header, cells, "lrrrrrrl"),
    ]
    ratios = {name: [f"{row[3]} ({row[5]})" for row in group] for name, group in groupby(cells, lambda row: row[0])}
    if len(ratios) > 1:
        beside = list(zip([row[1] for row in cells], *ratios.values(), strict=False))
        table = Table(["partitions", *ratios], beside, "r" * (len(ratios) + 1))
        sheet += ["The ratios side by side, summed (and distinct):", table]
    sheet.append(
        "Over-generation ratio = itemsets found in pass one / itemsets found by Apriori, so lower means less wasted "
        "work. The headline sums them over the partitions; the distinct ones are those that pass two counts."
    )
    if not study["apriori"]:
        sheet.append("There are no ratios, as no itemset is frequent. Lower --min-support.")
    if not study["faults"]:
        sheet.append(
            "In every row, pass one missed none of Apriori's itemsets, and pass two gave exactly Apriori's answer."
        )
    return sheet


def race(result: Result) -> Sheet:
    """Lay out a race, fastest first."""
    header = ["strategy", "time", "ratio", "peak memory", "first run", result["unit"], "answer"]
    rows = ranked(result)
    cells = [
        [
            row["strategy"],
            duration(row["seconds"]),
            _decimal(row["ratio"], 1),
            megabytes(row["peak_bytes"]),
            duration(row["first_seconds"]),
            _whole(row["results"]),
            outcome(row),
        ]
        for row in rows
    ]
    return [
        f"Race of {result['kind']}s",
        result["data"],
        f"{result['job']} Workers: {result['workers']}.",
        Table(header, cells, "lrrrrrl"),
        "Time is the best run after the first, and the ratio is to the fastest. No figure includes compiling. "
        "Peak memory is what a run adds to its process, plus any processes that it starts.",
        *[f"{row['strategy']}: {row['note']}" for row in rows if row["status"] in ("timeout", "limit")],
    ]


def ranked(result: Result) -> list[Result]:
    """Return a race's rows, fastest first, and those without a time last."""
    return sorted(result["rows"], key=lambda row: row["ratio"] or float("inf"))


def outcome(row: Result) -> str:
    """Say in a word or two how a strategy's race ended."""
    unfinished = {"timeout": "over time", "limit": "over limit", "failed": "FAILED"}
    return unfinished.get(row["status"], "agrees" if row["agrees"] else "DISAGREES")


def duration(seconds: float | None) -> str:
    """Spell a time.

    >>> duration(0.00123), duration(0.25), duration(12.345)
    ('1.23 ms', '250 ms', '12.35 s')
    """
    if seconds is None:
        return "-"
    return f"{1000 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:,.2f} s"


def megabytes(size: int | None) -> str:
    """Spell an amount of memory."""
    return "-" if size is None else f"{size / 1e6:,.1f} MB"


def _whole(number: Any) -> str:
    return "-" if number is None else f"{number:,}"


def _decimal(number: Any, places: int) -> str:
    return "-" if number is None else f"{number:,.{places}f}"
