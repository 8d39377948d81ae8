"""Choosing and ordering itemsets and rules by their items, lengths and measures."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arm.analysis import measures
from arm.analysis.fisher import log_p_values
from arm.analysis.measures import AMOUNT, MEASURES, OTHER
from arm.analysis.rule import RuleSet
from arm.data.baskets import Origin
from arm.data.regrouping import holding
from arm.keywords import checked_number
from arm.runtime.errors import OptionError, suggestion
from arm.tables import ItemsetTable, Rows
from arm.tables.ragged import lengths
from arm.thresholds import checked_share, checked_whole

_SHARES = ("support", "antecedent_support", "consequent_support", "confidence", "p_value")
_OF_ITEMSETS = ("count", "support", "length", AMOUNT)


def matching(rules: RuleSet, conditions: Mapping[str, Any]) -> NDArray[Any]:
    """Mark the rules that meet every one of the keywords of `Rules.where`."""
    sides = dict(zip(("item", "antecedent", "consequent"), rules.table.arrays(), strict=True))
    return _matching(rules.table.sets.rows, sides, lambda name: rules.columns([name])[name], rules.origin, conditions)


def matching_itemsets(table: ItemsetTable, origin: Origin, conditions: Mapping[str, Any]) -> NDArray[Any]:
    """Mark the itemsets that meet every one of the keywords of `Itemsets.where`."""
    sides = {"item": np.arange(len(table))}
    return _matching(table.rows, sides, partial(_of_itemsets, table, origin), origin, conditions)


def _matching(
    sets: Rows, sides: dict[str, Any], measure: Callable[[str], Any], origin: Origin, conditions: Mapping[str, Any]
) -> NDArray[Any]:
    """`sides` has the row in `sets` of each whole "item" set, and of a rule's sides. `measure` gives a column."""
    confined = {f"{side}_within".removeprefix("item_"): column for side, column in sides.items()}
    sized = {side.replace("item", "length"): column for side, column in sides.items()}

    def lacking(items: Collection[int]) -> Any:
        return np.asarray(holding(sets, items)) == 0

    def meeting(keyword: str, wanted: Any) -> Any:
        if keyword in sides:
            return ~lacking(origin.ids(wanted))[sides[keyword]]
        if keyword == "without":
            return lacking(origin.ids(wanted, optional=True))[sides["item"]]
        if keyword in confined:
            return lacking(set(range(len(origin.labels))) - origin.ids(wanted, optional=True))[confined[keyword]]
        bound, _, name = keyword.partition("_")
        misspelt_length = name not in sized and suggestion(name, ["length"])  # any other name is taken for a measure
        if bound not in ("min", "max") or misspelt_length:
            kind, names = ("Rules", MEASURES) if "antecedent" in sides else ("Itemsets", _OF_ITEMSETS)
            known = [*sides, *confined, "without", *(f"min_{name}" for name in (*sized, *names))]
            hint = suggestion(keyword, known) or " Give items, or a bound such as min_count or max_length."
            raise OptionError(f"{kind} cannot be chosen by {keyword!r}.{hint}")
        within: Callable[[Any, Any], Any] = np.greater_equal if bound == "min" else np.less_equal
        if name in sized:
            return within(lengths(sets, sized[name]), checked_whole(keyword, wanted))
        check = partial(checked_share, zero=True) if name.removeprefix(OTHER) in _SHARES else checked_number
        return within(measure(name), check(keyword, wanted))

    marks = np.ones(len(sides["item"]), bool)
    for keyword, wanted in conditions.items():
        marks &= wanted is None or meeting(keyword, wanted)
    return marks


def _of_itemsets(table: ItemsetTable, origin: Origin, name: str) -> Any:
    offsets, _, counts = table.arrays()
    if name not in _OF_ITEMSETS:
        hint = suggestion(name, _OF_ITEMSETS) or f" They have {', '.join(_OF_ITEMSETS)}."
        raise OptionError(f"Itemsets have no measure {name!r}.{hint}")
    if name == AMOUNT:
        return measures.amounts_of(table.rows, origin.amounts)
    return np.diff(offsets) if name == "length" else counts / origin.total if name == "support" else counts


def best(rules: RuleSet, by: str, n: int | None = None, rising: bool | None = None) -> NDArray[Any]:
    """Return the positions of the `n` best rules, best first: those of highest value, or of lowest p-value.

    `rising` says instead whether the lowest value comes first.
    Ties go to the higher count, then to the higher confidence, then to the earlier rule. NaN comes last.
    """
    name, own = measures.checked(by, evaluated=rules.other is not None), rules.counts()
    is_p_value = name.removeprefix(OTHER) == "p_value"
    values = log_p_values(*rules.counts(name)) if is_p_value else rules.columns([name])[name]
    return _first(n, values if (is_p_value if rising is None else rising) else -values, -own.k, own.a)


def best_itemsets(table: ItemsetTable, origin: Origin, by: str, n: int | None, *, rising: bool) -> NDArray[Any]:
    """Do as `best` does for itemsets. Ties go to the earlier: the shorter, then the more frequent."""
    values = _of_itemsets(table, origin, str(by).strip().lower())
    return _first(n, values if rising else -values)


def _first(n: int | None, costs: NDArray[Any], *ties: NDArray[Any]) -> NDArray[Any]:
    contenders = np.arange(len(costs))
    if n is not None and n < len(costs):
        contenders = np.flatnonzero(~(costs > np.partition(costs, n - 1)[n - 1]))
    return contenders[np.lexsort([key[contenders] for key in (*reversed(ties), costs)])][:n]
