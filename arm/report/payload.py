"""The data that the page's script works on, as web/data.js describes it. Every figure in it is worked out here."""

import math
from collections.abc import Iterable
from itertools import chain
from typing import Any

from arm.api.rules import Rules
from arm.display.names import csv_items, distinct_texts, visible
from arm.display.preview import against_chance, counted
from arm.report.highlights import Entry, Opening
from arm.report.lasting import Verdict
from arm.tables.ragged import taken

LISTED = 100_000
"""The most rules that a page holds, and the most findings of each kind."""

_CHECKS = ["", "held", "too rare to check", "not checked: a name is missing", "did not last"]
"""The words for each `Verdict`."""


def payload(rules: Rules, notes: Any, verdicts: Any, opening: Opening, counts: dict[int, int], top: Any) -> Any:
    """Return the data for these rules. Only the items that the page speaks of are in it."""
    table, total, texts = rules.table, rules.origin.total, distinct_texts(rules.origin.labels)
    sides = zip(("antecedent", "consequent"), table.arrays()[1:], strict=True)
    columns = {name: _ranked(taken(table.sets.rows, rows)) for name, rows in sides}
    items = set(top).union(*chain.from_iterable(column["values"] for column in columns.values()))
    for name, numbers in rules.listing().numbers(slice(None)).items():
        columns[name] = _ranked(None if math.isnan(number) else number for number in numbers.tolist())
    columns |= {"note": _ranked(notes), "check": _ranked(_CHECKS[verdict] for verdict in verdicts)}

    def row(entry: Entry, grouped: bool) -> dict[str, Any]:
        found = entry.found
        items.update(found.itemset)
        fields = {"items": found.itemset, "check": _CHECKS[entry.verdict]}
        if not grouped:
            sales = f"; {found.amount:,.0f} in sales" if found.amount else ""
            return fields | {"words": against_chance(found.count, found.expected) + sales}
        name, size = opening.groups[found.group]
        words = f"{found.count / size:.1%} of its baskets, and {found.elsewhere / (total - size):.1%} elsewhere"
        return fields | {"group": visible(str(name)), "words": words}

    findings = {}
    for kind, section in opening.searched.items():
        entries = sorted(section.every[:LISTED], key=lambda entry: entry.verdict == Verdict.FAILED)
        findings[kind] = [row(entry, kind == "contrasts") for entry in entries]
    return {
        "names": {item: visible(texts[item]) for item in sorted(items)},
        "cells": dict(zip(items, csv_items(texts[item] for item in items), strict=True)),
        "reach": {x: f"{counted(counts[x], 'basket')} ({counts[x] / total:.1%})" for x in items & counts.keys()},
        "columns": columns,
        "findings": findings,
    }


def _ranked(column: Iterable[Any]) -> dict[str, list[Any]]:
    """Give each distinct value once, in order, and each rule's rank. That is short, and quick to sort and to bound."""
    cells = list(column)
    values = [None] * (None in cells) + sorted(set(cells) - {None})
    ranks = {value: rank for rank, value in enumerate(values)}
    return {"values": values, "ranks": list(map(ranks.get, cells))}
