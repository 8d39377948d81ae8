"""The plot of support, confidence and lift. It holds none of the user's text: a dot links to its row of the table."""

from io import StringIO
from typing import Any

import numpy as np
from markupsafe import Markup
from matplotlib import rc_context, style
from matplotlib.colors import LinearSegmentedColormap, LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from arm.api.rules import Rules, Shortlist

_MUTED, _FAINT = "#5b6770", "#dfe4e7"
_LIFT = LinearSegmentedColormap.from_list("lift", ["#e9c46a", "#2a9d8f", "#14324f"])
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "arm",  # the same report, byte for byte, on every run
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.edgecolor": _FAINT,
    "grid.color": "#eef1f2",
    **dict.fromkeys(("axes.labelcolor", "xtick.color", "ytick.color"), _MUTED),
}


def scatter(rules: Rules, shortlist: Shortlist) -> Markup:
    """Draw the listed rules over a shadow of all rules, as SVG."""
    with style.context("default"), rc_context(_STYLE):
        figure = Figure(figsize=(10.5, 4.6))
        figure.subplots_adjust(0.07, 0.12, 1, 0.97)
        axes = figure.subplots()
        if len(shortlist.rules) < len(rules):
            axes.plot(*_distinct_dots(rules), "o", color=_FAINT, markersize=3.5, zorder=0.9, rasterized=True)
        support, confidence, lift = (column[::-1] for column in _coordinates(shortlist.rules))  # the best on top
        worthy = np.array([not mark for mark in reversed(shortlist.marks)])
        wide = lift.max() > 10 * lift.min()
        dots = axes.scatter(support, confidence, np.where(worthy, 52, 12), lift, cmap=_LIFT, linewidths=0.6 * worthy)
        dots.set(norm=(LogNorm if wide else Normalize)(), edgecolor="white")
        dots.set_urls([f"#rule-{number}" for number in range(len(lift), 0, -1)])
        bar = figure.colorbar(dots, label="Lift: times the usual", pad=0.02)
        bar.ax.spines["outline"].set_visible(False)
        _label(bar.ax.yaxis, "{:g}", 1, logarithmic=wide)

        wide = axes.dataLim.x1 > 10 * axes.dataLim.x0
        axes.set(xscale="log" if wide else "linear", xlabel="Support: share of all baskets")
        axes.set(ylabel="Confidence: how often the rule holds")
        _label(axes.xaxis, "{:g}%", 100, logarithmic=wide)
        _label(axes.yaxis, "{:g}%", 100, logarithmic=False)
        svg = StringIO()
        figure.savefig(svg, format="svg", dpi=130, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return Markup("<svg" + svg.getvalue().partition("<svg")[2])


def _coordinates(rules: Rules) -> list[Any]:
    numbers = rules.listing().numbers(slice(None))
    return [numbers[name] for name in ("support", "confidence", "lift")]


def _distinct_dots(rules: Rules) -> tuple[Any, Any]:
    """Keep one rule for each cell of a grid finer than a dot, so that millions are quick to draw."""
    support, confidence, _ = _coordinates(rules)
    columns, rows = (np.rint(400 * (each - each.min()) / (np.ptp(each) or 1)) for each in (np.log(support), confidence))
    cells = np.full(401**2, -1)
    cells[(401 * columns + rows).astype(np.intp)] = np.arange(len(rules))
    return support[cells[cells >= 0]], confidence[cells[cells >= 0]]


def _label(axis: Any, pattern: str, factor: int, *, logarithmic: bool) -> None:
    if logarithmic:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axis.set_minor_formatter(NullFormatter())
    axis.set_major_formatter(FuncFormatter(lambda value, _: pattern.format(factor * value)))
    axis.set_tick_params(which="both", length=0)
