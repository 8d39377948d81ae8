"""Choosing what the report shows, and filling in its template."""

from typing import TYPE_CHECKING, Any, NamedTuple

from arm import __version__
from arm.analysis.rule import Rule
from arm.api.rules import Rules, Shortlist
from arm.baskets import Baskets, Label
from arm.dependencies import require
from arm.io.writing import names, replacing
from arm.io.writing.files import Path
from arm.report import wording
from arm.report.graph import Graph

if TYPE_CHECKING:
    from jinja2 import Template

LISTED = 2000
"""The most rules in the table. A browser sorts and searches this many at once."""

_FINDINGS = 6
_GRAPHED = 12
_TOP_ITEMS = 12


class Row(NamedTuple):
    """A listed rule. `other` holds its count, confidence and lift in the baskets of `Rules.evaluate`."""

    number: int
    rule: Rule
    mark: str
    other: dict[str, float]


def write(
    rules: Rules, path: Path, *, baskets: Baskets | None = None, title: str | None = None, command: str | None = None
) -> None:
    """Write the report, whole or not at all.

    Parameters
    ----------
    baskets
        The baskets that were mined. Without them, the top items are those of the rules' own counts.
    title, command
        The name of the data, and the command or code that makes this report again.
    """
    for module in ("numpy", "jinja2", "matplotlib"):
        require(module, "The report")
    from arm.report.plot import scatter

    shortlist = rules.worth_reading(LISTED)
    rows = _rows(shortlist)
    distinct = _distinct(shortlist, rows)
    page = _template().render(
        title=title,
        command=command,
        version=__version__,
        rules=rules,
        origin=rules.origin,
        thresholds=wording.thresholds(rules),
        basket_size=len(baskets.rows.items) / len(baskets) if baskets else None,
        top_items=_top_items(rules, baskets),
        shortlist=shortlist,
        rows=rows,
        findings=distinct[:_FINDINGS],
        graph=Graph(distinct[:_GRAPHED]),
        plot=scatter(rules, shortlist) if rows else None,
    )
    with replacing(path) as file:
        file.write(names.utf8(page))


def _rows(shortlist: Shortlist) -> list[Row]:
    listed = shortlist.rules
    numbers = listed.listing().numbers(slice(None))
    shown = ("count", "confidence", "lift") if listed.other else ()
    return [
        Row(place + 1, rule, mark, {name: numbers[f"other_{name}"][place].item() for name in shown})
        for place, (rule, mark) in enumerate(zip(listed, shortlist.marks, strict=True))
    ]


def _distinct(shortlist: Shortlist, rows: list[Row]) -> list[Row]:
    """Keep, in order, the rules that tell something new: one for each itemset, and none with an item riding along."""
    productive = set(shortlist.rules.productive())
    firsts: dict[frozenset[Label], Row] = {}
    for row in rows:
        if row.rule in productive and row.rule.lift > 1:
            firsts.setdefault(frozenset(row.rule.antecedent + row.rule.consequent), row)
    return list(firsts.values())


def _top_items(rules: Rules, baskets: Baskets | None) -> list[tuple[Label, int]]:
    import numpy as np

    if baskets is None:
        singles = rules.table.sets[: min(_TOP_ITEMS, rules.table.sets.start(2))]
        return [(rules.origin.labels[item], count) for (item,), count in singles]
    counts = np.bincount(baskets.rows.arrays()[1])
    return [(baskets.labels[item], int(counts[item])) for item in np.argsort(-counts, kind="stable")[:_TOP_ITEMS]]


def _template() -> "Template":
    import jinja2

    def visible(value: Any) -> Any:
        return names.visible(value) if type(value) is str else value

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("arm.report", "."),
        autoescape=True,
        finalize=visible,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= wording.FILTERS
    return environment.get_template("page.html")
