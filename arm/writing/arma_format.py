"""The arma format: an S row for each itemset, and an R row for each rule."""

import re
from collections.abc import Sequence
from functools import cache, partial
from itertools import repeat
from operator import truediv
from typing import Any

from arm.data.baskets import Origin
from arm.display.names import FORMULA, distinct_texts, in_quotes, spelled
from arm.query import Progress, Run
from arm.runtime import engine
from arm.runtime.threads import cores
from arm.tables import ItemsetTable, RuleTable
from arm.writing.fields import Field, Items, Pool, Texts
from arm.writing.files import Path, replacing
from arm.writing.template import write_rows

SPELLINGS = {"arma": (", ", "’=’"), "arma-compact": (",", "'=>'")}
"""What stands between two fields, and between the two sides of a rule."""

_STEPS = 10_000


def write_arma(
    path: Path, tables: Sequence[ItemsetTable | RuleTable], origin: Origin, spelling: str, progress: Progress
) -> None:
    """Write the rows of each table in turn."""
    separator, arrow = SPELLINGS[spelling]
    names = [_name(text, separator, arrow) for text in distinct_texts(origin.labels)]
    with replacing(path) as file:
        for table in tables:
            sets, kind = (table.sets, "rules") if isinstance(table, RuleTable) else (table, "itemsets")
            fields, run = partial(_fields, table, origin.total, spelling), Run(workers=cores(), progress=progress)
            write_rows(file, fields, len(table), sets.rows, names, ",", kind, run)


def _name(text: str, separator: str, arrow: str) -> str:
    """Spell what follows an item's comma, so that a spreadsheet neither splits the item nor runs it.

    A spreadsheet honours only a quote that comes right after the comma, and runs no cell that starts with a space.
    A mere sign before a number or a word, as in -1 or +x, can call nothing, and needs no space.

    >>> [_name(text, ",", "'=>'") for text in ("=1+1", "-2+3", "=SUM(1,2)", "-1", "+x")]
    [' =1+1', ' -2+3', '" =SUM(1,2)"', '-1', '+x']
    """
    runs = text.startswith(FORMULA) and not re.fullmatch(r"[+-][\w. ]*", text)
    if text == arrow or spelled(text) != text:
        return in_quotes(f" {text}" if runs else text)
    return f" {text}" if runs or separator.endswith(" ") else text


def _fields(table: ItemsetTable | RuleTable, total: int, spelling: str, part: slice) -> list[Field]:
    gap, arrow = SPELLINGS[spelling]
    if isinstance(table, ItemsetTable):
        rows = range(len(table))[part]
        return [f"S{gap}", _ratios(table.counts[part], total), ",", Items(rows), "\n"]
    wholes, before, after = table.itemsets[part], table.antecedents[part], table.consequents[part]
    counts = _counts(table.sets, wholes)
    support, confidence = _ratios(counts, total), _ratios(counts, _counts(table.sets, before))
    return [f"R{gap}", support, gap, confidence, ",", Items(before), f"{gap}{arrow},", Items(after), "\n"]


def _counts(sets: ItemsetTable, rows: Any) -> Any:
    return sets.arrays()[2].take(rows) if engine.vectorised() else [sets.counts[row] for row in rows]


def _ratios(counts: Any, totals: Any) -> Texts:
    """Spell each count's share of its total, or of the one total, with four decimals."""
    if not engine.vectorised():
        each = repeat(totals) if isinstance(totals, int) else totals
        return Texts(range(len(counts)), Pool.of(map(_four_decimals, map(truediv, counts, each))))
    import numpy as np

    ratios = np.divide(counts, totals)
    scaled = ratios * _STEPS
    steps = np.rint(scaled)
    # Near a half the product can mislead, so there the text decides.
    doubtful = np.flatnonzero(np.abs(scaled - steps) > 0.499999)
    if len(doubtful):
        halves, which = np.unique(ratios[doubtful], return_inverse=True)
        steps[doubtful] = np.array([int(_four_decimals(half).replace(".", "")) for half in halves.tolist()])[which]
    return Texts(steps.astype(np.int32), _every_ratio())


@cache
def _every_ratio() -> Pool:
    return Pool.of(_four_decimals(step / _STEPS) for step in range(_STEPS + 1))


def _four_decimals(ratio: float) -> str:
    return f"{ratio:.4f}"
