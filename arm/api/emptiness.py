"""Why there are no rules, and what to try instead."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import Any

from arm.api.mine import mine
from arm.api.rules import Rules
from arm.api.suggest import suggest
from arm.data.baskets import Baskets
from arm.display.preview import counted, with_items
from arm.query import Query
from arm.runtime.messages import Message, Option

_LENGTHS = ("length", "antecedent", "consequent")


def why_none(rules: Rules, baskets: Baskets | None = None) -> Message:
    """Name the filter or the threshold that left no rule. Given the baskets, try out the thresholds to offer.

    >>> import arm
    >>> why_none(arm.mine([["jam", "tea"], ["jam", "tea"], ["egg"]], 0.5).rules().where(min_lift=9))
    'None of the 2 rules passes the filters: min_lift=9 removed the last 2, whose best is 1.5. Try min_lift=1.5.'
    """
    if not rules.found:
        return Message(_unmet(rules), " ", _thresholds_to_try(rules, baskets))
    start = f"None of the {counted(rules.found, 'rule')} passes the filters"
    if rules.emptied:
        left, asked = rules.emptied
        for keyword, wanted in asked.items():
            if not (kept := left[:0] if wanted is True else left.where(**{keyword: wanted})):
                return Message(f"{start}: ", _last_filter(left, keyword, wanted))
            left = kept
    return Message(f"{start}. Loosen them, or lower a threshold.")


def or_lengths(query: Query) -> str:
    """End a hint, where the lengths were bounded."""
    return ", or allow other lengths" if query.min_length > 1 or query.max_length else ""


def _last_filter(left: Rules, keyword: str, wanted: Any) -> Message:
    bound, _, name = keyword.partition("_")
    if isinstance(wanted, float) and wanted.is_integer():  # as a command line gives it
        wanted = int(wanted)
    named = f"asking for {wanted!r}" if keyword == "item" else Option(keyword, wanted)  # `--item` is another flag
    removed = Message(named, f" removed the last {len(left):,}")
    if bound in ("min", "max") and name not in _LENGTHS:
        column = left.listing([name]).numbers(slice(None))[name]
        if len(known := column[column == column]):  # a NaN passes no bound
            best, rounding = (known.max(), ROUND_FLOOR) if bound == "min" else (known.min(), ROUND_CEILING)
            value = float(Context(2, rounding).create_decimal(repr(best.item())))
            loosened = Option(keyword, int(value) if value.is_integer() else value)
            return Message(removed, f", whose best is {best:,.{4 if abs(best) < 1000 else 12}g}. Try ", loosened, ".")
    return Message(removed, ". Leave that out, or lower ", Option("min_support"), ".")


def _unmet(rules: Rules) -> str:
    origin = rules.origin
    start = f"No rule{with_items(origin)} holds in {counted(origin.query.min_count(origin.total), 'basket')}"
    if rules.unpaired:
        return f"{start}, as no {max(origin.query.min_length, 2)} items are together that often."
    return f"{start} with a confidence of {rules.query.min_confidence:g}."


def _thresholds_to_try(rules: Rules, baskets: Baskets | None) -> Message:
    query, labels = rules.origin.query, rules.origin.labels
    if query.max_length == 1:
        return Message("A rule needs two items. Try ", Option("max_length", 2), ".")
    if baskets is None:
        fewer = Message(Option("min_support"), f", say to {min(query.min_support, 1) / 2:.2g}{or_lengths(query)}.")
        weaker = Message(Option("min_confidence"), f", say to {rules.query.min_confidence / 2:.2g}, or lower ")
        return Message("Lower ", "" if rules.unpaired else weaker, fewer)
    containing, consequent = (
        ids and [labels[item] for item in ids] for ids in (query.containing, rules.query.consequent)
    )
    shape: dict[str, Any] = {name: getattr(query, name) for name in ("min_length", "max_length", "only")}
    sides: dict[str, Any] = {"max_consequent": rules.query.max_consequent, "consequent": consequent}
    support, confidence = suggest(baskets, containing=containing, **shape, **sides)
    if found := mine(baskets, support, containing=containing, **shape).rules(confidence or 0, **sides):
        both = Option("min_support", support), " with ", Option("min_confidence", confidence)
        return Message("Try ", *both, f", which gives {counted(len(found), 'rule')}.")
    return Message(f"Lower thresholds give none that is more than an accident. Use more baskets{or_lengths(query)}.")
