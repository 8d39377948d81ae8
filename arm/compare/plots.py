"""A plot for each study, which draws its result on a matplotlib figure."""

import textwrap
from collections.abc import Callable
from itertools import product
from math import nan
from typing import Any

from arm.compare import sheets
from arm.compare.generators import density_of, expected_reduction
from arm.compare.preparing import Result
from arm.display.names import visible
from arm.report.pictures import picture
from arm.writing.files import Path


def save(plot: Callable[[Any, Result], str], result: Result, path: Path) -> None:
    """Draw a result into a file, under the title that the plot returns, and say below it what the data is."""
    with picture(path, visible(result["data"])) as figure:
        figure.suptitle(textwrap.fill(visible(plot(figure, result)), 85))


def generators(figure: Any, study: Result) -> str:
    """Plot each run's reduction against its density, by k, with the formula where it applies."""
    axes = figure.subplots()
    first, second, *_ = study["strategies"]
    predicted = (first, second) == ("join-prune", "extend")
    runs = [run for run in study["runs"] if run["reduction"] is not None]
    densities = [density_of(run) for run in runs]
    for k in sorted({run["k"] for run in runs}):
        points = [(density_of(run), run["reduction"]) for run in runs if run["k"] == k]
        (dots,) = axes.plot(*zip(*points, strict=True), linestyle="", markersize=5, label=f"k = {k}", clip_on=False)
        if predicted:
            curve = [min(densities) + (max(densities) - min(densities)) * step / 200 for step in range(201)]
            formula = [expected_reduction(k, max(density, 1e-12)) for density in curve]
            axes.plot(curve, formula, color=dots.get_color(), marker="", linewidth=1)
    if runs:
        if predicted:
            axes.plot([], [], color="grey", marker="", linewidth=1, label="formula, for independent itemsets")
        average = study["average_reduction"]
        axes.axhline(average, color="grey", linestyle=":", label=f"average, {average:.4f}")
        axes.legend()
    axes.set(xlabel="density: the share of all k-itemsets that are frequent", ylabel="reduction", ylim=(0, None))
    axes.grid()
    return f"Candidates of {first} / candidates of {second} (lower means more pruning)"


def partitioners(figure: Any, study: Result) -> str:
    """Plot both over-generation ratios against the number of partitions, or in a sweep against the threshold."""
    rows, swept = study["rows"], not sheets.threshold(study["rows"])
    lines = [row | {"line": row["partitioner"] + f", {row['partitions']} parts" * swept} for row in rows]
    ratios = {f"{way}_ratio": f"{way} ratio" for way in ("summed", "distinct")}
    _lines(figure, lines, "" if swept else "partitions", ratios)
    return f"Itemsets of SON's first pass / itemsets of Apriori{sheets.threshold(rows)}"


def race(figure: Any, result: Result) -> str:
    """Plot time against the threshold or, where there is only one, each strategy's time and peak memory."""
    rows = sheets.ranked(result)
    if not sheets.threshold(rows) and rows[0]["min_support"]:
        _lines(figure, [row | {"line": row["strategy"]} for row in result["rows"]], "", {"seconds": "seconds"})
        return str(result["job"])
    figure.set_figheight(1.9 + 0.4 * len(rows))
    names = [visible(f"{row['data']}: " * sheets.swept(rows) + row["strategy"]) for row in rows]
    measures = [("seconds", "time", sheets.duration, "C0"), ("peak_bytes", "peak memory", sheets.megabytes, "C1")]
    for axes, (measure, title, spell, colour) in zip(figure.subplots(1, 2, sharey=True), measures, strict=True):
        values = [row[measure] or 0 for row in rows]
        bars = axes.barh(names, values, color=colour, height=0.6)
        axes.bar_label(bars, [spell(row[measure]) if row["agrees"] else row["outcome"] for row in rows], padding=4)
        axes.set(title=title, xticks=[], xlim=(0, 1.35 * max(values) or 1), ylim=(len(rows) - 0.5, -0.5))
        axes.spines["bottom"].set_visible(False)
    return f"{result['job']}{sheets.threshold(rows)}"


def _lines(figure: Any, rows: list[Result], x: str, measures: dict[str, str]) -> None:
    """Draw a panel for each data set and measure. Without an `x`, the threshold falls to the right, on a log scale."""
    key = x or ("min_count" if rows[0]["min_count"] else "min_support")
    sets, names = (dict.fromkeys(row[column] for row in rows) for column in ("data", "line"))
    figure.set_figheight(1.5 + 3 * (down := (len(sets) * len(measures) + 1) // 2))
    for place, (data, measure) in enumerate(product(sets, measures), 1):
        axes = figure.add_subplot(down, min(2, len(sets) * len(measures)), place)
        for name in names:
            points = sorted((r[key], r[measure] or nan) for r in rows if (r["data"], r["line"]) == (data, name))
            axes.plot(*zip(*points, strict=True), fillstyle="none", label=visible(name))
        if measure == "seconds" and any(row[measure] for row in rows if row["data"] == data):
            axes.set_yscale("log")
            axes.yaxis.get_major_locator().set_params(subs=(1, 3), numticks=99)
            axes.yaxis.set_major_formatter("{x:g}")  # the usual labels are formulas
        axes.set(xscale="linear" if x else "log", xlabel=key.replace("min_", "minimum "), ylabel=measures[measure])
        axes.set_title(visible(data) * (len(sets) > 1))
        axes.xaxis.set_inverted(not x)
        ticks = sorted({row[key] for row in rows})
        axes.set_xticks(ticks, [f"{tick:,.8g}" for tick in ticks])
        axes.minorticks_off()
        axes.grid()
    figure.legend(handles=figure.axes[0].lines, loc="outside right center")
