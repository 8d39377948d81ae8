"""The itemset lattice of a small job: what was frequent, what was counted in vain, and what was never counted."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations, groupby
from string import ascii_uppercase
from typing import Any

import arm
from arm import events
from arm.display.names import shown
from arm.report.pictures import checked_format, picture
from arm.runtime.errors import OptionError
from arm.runtime.messages import Option
from arm.tables import Itemset
from arm.writing.files import Path

MOST_ITEMS, MOST_FREQUENT_ITEMS = len(ascii_uppercase), 7
_ALL_DRAWN = 6  # up to this many items, the supersets of an infrequent one are drawn too

_LOOKS: dict[str, dict[str, Any]] = {
    "frequent": {"facecolor": "#BFE0F5", "edgecolor": "#0072B2", "linewidth": 1.6},
    "counted in vain": {"facecolor": "#FBDDB5", "edgecolor": "#D55E00", "linewidth": 0.8},
    "pruned: never counted": {"facecolor": "white", "edgecolor": "#888888", "linewidth": 0.8, "linestyle": "--"},
}


def draw(source: Any, path: Path, min_support: float | None = None, **keywords: Any) -> None:
    """Mine a small job, and draw its lattice into a .png or .svg file.

    `source` is anything that `arm.read` takes. The keywords are `min_count`, `max_length` and the strategies.
    """
    checked_format(path)
    baskets, steps = arm.read(source), list[events.Event]()
    single = arm.mine(baskets, min_support, min_count=keywords.get("min_count"), max_length=1)
    items, frequent = range(len(baskets.labels)), sorted(single.table.rows.items)
    if len(items) > MOST_ITEMS or len(frequent) > MOST_FREQUENT_ITEMS:
        raise OptionError(
            f"A lattice has room for {MOST_ITEMS} items, of which {MOST_FREQUENT_ITEMS} may be frequent. These baskets "
            f"have {len(items):,}, with {len(frequent):,} frequent. Use ",
            *(["a smaller input."] if len(items) > MOST_ITEMS else ["a higher ", Option("min_support"), "."]),
        )
    query = arm.mine(baskets, min_support, trace=steps, **keywords).origin.query
    counts = {itemset: count for event in steps for itemset, count in _counts(event).items()}
    if items and not counts:
        raise OptionError("This run does not say what it counted. Use ", Option("miner", "apriori"), " for a lattice.")
    drawn, least = items if len(items) <= _ALL_DRAWN else frequent, query.min_count(len(baskets))
    longer = (itemset for size in range(2, query.lengths(len(drawn)).stop) for itemset in combinations(drawn, size))
    names, caption = [shown([label]) for label in baskets.labels], ""
    if any(len(name) > 3 for name in names):  # they would not fit in a node
        names, caption = list(ascii_uppercase), ", ".join(map("{} = {}".format, ascii_uppercase, names)) + ". "
    caption += "The supersets of an infrequent item are not drawn." * (len(drawn) < len(items))
    with picture(path, caption) as figure:
        _draw(figure, [(), *combinations(items, 1), *longer], counts, least, names)
        figure.suptitle(
            f"The itemsets of {len(baskets):,} baskets, with their counts. Frequent means at least {least:,}."
        )


def _counts(event: events.Event) -> events.Counts:
    """Return the itemsets that a step counted in all the baskets."""
    if isinstance(event, events.Intersected):
        return {itemset: len(ids) for itemset, ids in event.ids.items()}
    if isinstance(event, events.Tree):
        counts: Counter[Itemset] = Counter()
        for path, count in event.base:
            counts.update({tuple(sorted((item, *event.suffix))): count for item in path})
        return counts
    return event.counts if isinstance(event, events.Level | events.Recounted) else {}


def _draw(figure: Any, nodes: Sequence[Itemset], counts: events.Counts, least: int, names: list[str]) -> None:
    from matplotlib.patches import Patch

    gap = " " if any(len(name) > 1 for name in names) else ""
    texts = {node: gap.join(names[item] for item in node) or "{ }" for node in nodes}
    levels = [list(level) for _, level in groupby(nodes, key=len)]
    places = {node: ((x + 0.5) / len(level), -len(node)) for level in levels for x, node in enumerate(level)}
    width = max(8, *(len(level) * (0.25 + 0.09 * max(3, *(len(texts[node]) for node in level))) for level in levels))
    figure.set_size_inches(width, 1.2 + len(levels) * max(0.85, width / 14))
    axes = figure.subplots(subplot_kw={"xlim": (0, 1), "ylim": (0.6 - len(levels), 0.4)})
    axes.set_axis_off()
    (frequent, in_vain, pruned), fates = _LOOKS, Counter[str]()
    for node, place in places.items():
        fate = pruned if node not in counts else frequent if counts[node] >= least else in_vain
        fates[fate] += bool(node)
        line = {"color": "#5FA8D3", "zorder": 2} if fate == frequent else {"color": "#DDDDDD", "zorder": 1}
        for subset in combinations(node, len(node) - 1) if node else ():
            axes.plot(*zip(place, places[subset], strict=True), marker="", linewidth=0.8, **line)
        text = texts[node] + (f"\n{counts[node]:,}" if node in counts else "")
        look = _LOOKS[fate] if node else {"facecolor": "white", "edgecolor": "black"}
        axes.text(*place, text, size=9, ha="center", va="center", bbox={"boxstyle": "round,pad=0.35", **look})
    handles = [Patch(label=f"{fate} ({fates[fate]})", **look) for fate, look in _LOOKS.items()]
    axes.legend(handles=handles, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
