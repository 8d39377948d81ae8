"""The line that says how an input was read, and what was left out."""

from collections import Counter
from collections.abc import Sequence

from arm.reading.columns import Columns
from arm.reading.sheet import SPACES, WHOLE_LINES, Plan, used

UNMET, UNKNOWN, UNPRICED = "unmet", "unknown", "unpriced"
"""What is counted beside the usual reasons: rows that fail `where`, those that do so for a blank, blank amounts."""

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", SPACES: "spaces", WHOLE_LINES: "no separator"}


def counted(count: int, noun: str) -> str:
    """Return a number of things."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def summary(source: str, plan: Plan, counts: Counter[str]) -> str:
    """Describe a reading, given the number of rows or items that were left out for each reason."""
    left_out = ", ".join(_left_out(plan, counts))
    return f"Read {source}: {', '.join(_how(plan))}{'; left out ' * bool(left_out)}{left_out}."


def _columns(plan: Plan, places: Sequence[int], *, noun: bool = False) -> str:
    listed = Columns("", plan.columns).listing(places, 6)
    return f"column{'s' * (len(places) > 1)} {listed}" if noun or not any(plan.columns) else listed


def _how(plan: Plan) -> list[str]:
    form = f"text with {_SEPARATORS.get(plan.sep, repr(plan.sep))}" if plan.sep else plan.format
    parts = [*filter(None, [form]), f"{plan.layout or 'basket'} layout"]
    if plan.merged:
        parts.append(
            f"a basket per {_columns(plan, plan.basket)}" + " (filled down)" * (plan.basket[0] in plan.carried)
        )
    if plan.layout in ("long", "list") and len(plan.columns) > 1:
        coded = "" if plan.code is None else f" (the commonest for each {_columns(plan, [plan.code])})"
        parts.append(f"items from {_columns(plan, plan.item)}{coded}")
    elif plan.layout == "table" and plan.ticks:
        parts.append(f"with {counted(len(plan.ticks), 'one-hot column')}")
    if plan.edges:
        parts.append(f"bins for {_columns(plan, list(dict(plan.edges)))}")
    if plan.repeat is not None:
        parts.append(f"each repeated by {_columns(plan, [plan.repeat])}")
    asked = {"amounts from": plan.amount, "groups by": plan.group}
    return parts + [" ".join([words, *expression.split()]) for words, expression in asked.items() if expression]


def _left_out(plan: Plan, counts: Counter[str]) -> list[str]:
    parts = ["the header"] * bool(plan.header and plan.layout in ("basket", "id-basket"))
    if plan.where and counts[UNMET]:
        parts.append(" ".join([counted(counts[UNMET], "row"), "by the condition", *plan.where.split()]))
    parts += [counted(counts[why], why) for why in sorted(+counts) if why not in (UNMET, UNKNOWN, UNPRICED)]
    if plan.padding:
        parts.append(f"{plan.padding} as padding")
    needed = set(used(plan._replace(constant=(), refund=None, basket=plan.basket * plan.merged)))
    unused = [place for place in range(len(plan.columns) if plan.tail is None else plan.tail) if place not in needed]
    return parts + ([_columns(plan, unused, noun=True)] if unused else [])
