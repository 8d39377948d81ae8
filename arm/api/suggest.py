"""`arm.suggest`, and the ladder of supports that it climbs down and that `arm inspect` shows."""

from collections.abc import Callable
from copy import copy
from functools import lru_cache, partial
from itertools import chain, count
from typing import Any, NamedTuple

from arm.api.itemsets import Itemsets
from arm.api.mine import mine
from arm.api.options import within_workers
from arm.api.read import read
from arm.api.rules import Rules
from arm.query import Only, Progress, unreported
from arm.runtime.errors import LimitError
from arm.thresholds import least_count

_DENSE = (1.0, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1)  # among baskets that are alike, a small step is large
_CONFIDENCES = (0.5, 0.25, 0.1, 0.05, 0.01)
_FEW = 10
_FLOOD = 100_000  # results that no one would choose to get


class Thresholds(NamedTuple):
    """A round support and confidence. The confidence is None where only itemsets were asked about."""

    min_support: float
    min_confidence: float | None


@within_workers
def suggest(
    source: Any,
    *,
    rules: bool = True,
    enough: int = 100,
    min_confidence: float | None = None,
    usual_confidence: float = 0.5,
    min_length: int = 1,
    max_length: int | None = None,
    only: Only | None = None,
    containing: Any = None,
    max_consequent: int | None = None,
    consequent: Any = None,
    about: dict[str, Any] | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
    **reading: Any,
) -> Thresholds:
    """Choose the thresholds that the commands use when they are given none.

    The support is the highest round one that gives `enough` rules or, with `rules=False`, itemsets of two items or
    more. Unless `min_confidence` is given, the confidence falls from the usual one until a few rules are significant.
    `about` holds conditions for `Rules.where`, so that a question about a rare item gets a low support. Name that item
    in `containing` too, here and in `arm.mine`, or the many itemsets without it end the search early.
    The other keywords are those of `arm.mine` and `Itemsets.rules`.

    >>> suggest([["tea", "milk"], ["tea", "milk"], ["tea"], ["jam"]])
    Thresholds(min_support=0.5, min_confidence=0.5)
    """
    baskets, report = copy(read(source, **reading)), progress or unreported
    if not any("amount" in condition for condition in about or ()):
        baskets.amounts = None  # or every trial would add them up
    probe = partial(mine, baskets, min_length=min_length, max_length=max_length, only=only, abort_above=_FLOOD)

    @lru_cache(1)
    def itemsets(support: float) -> Itemsets:
        report("Choosing a threshold", 0, 0)
        return probe(support, containing=containing)

    def split(support: float, confidence: float) -> Rules:
        found = itemsets(support).rules(
            confidence, max_consequent=max_consequent, consequent=consequent, abort_above=_FLOOD
        )
        return found.where(**about) if about else found

    def results(support: float) -> int:
        if rules:
            return len(split(support, confidence))
        return len(itemsets(support)) - itemsets(support).table.start(1 if max_length == 1 else 2)

    def judged(confidence: float) -> tuple[int, int]:
        found = split(support, confidence)
        return len(found.significant()), len(found)

    confidence = usual_confidence if min_confidence is None else min_confidence
    support = _useful_support(len(baskets), results, enough)
    if rules and min_confidence is None:
        confidence = _useful_confidence(judged, confidence)
    return Thresholds(support, confidence if rules else None)


def rungs(total: int, floor: int = 1) -> dict[int, float]:
    """Return falling counts, down to `floor`, each with the highest round support that asks for it.

    >>> rungs(4)
    {4: 1.0, 3: 0.7, 2: 0.5, 1: 0.2}
    """
    found: dict[int, float] = {}
    for support in chain(_DENSE, (float(f"{digit}e-{power}") for power in count(2) for digit in (5, 2, 1))):
        if found and (1 in found or least_count(total, support) < floor):
            break
        found.setdefault(least_count(total, support), support)
    return found


def _useful_support(total: int, results: Callable[[float], int], enough: int) -> float:
    """Return the highest round support that gives enough results, or else the lowest that is more than chance.

    `results` counts them at a support, and raises `LimitError` where there are far too many.
    """
    best, amount, above = None, 0, total + 1
    for needed, support in rungs(total, floor=min(5, 2 + total // 100)).items():
        try:
            amount = results(support)
        except LimitError:
            return best if best and amount >= _FEW else _before_flood(total, results, needed, above)
        best, above = support, needed
        if amount >= enough:
            break
    return best or 1.0


def _before_flood(total: int, results: Callable[[float], int], flooded: int, dry: int) -> float:
    """Between a count that gives far too many results and one that gives few, find the lowest that does not flood."""
    amount = results(dry / total) if dry <= total else 0
    while dry - flooded > 1:
        middle = (dry + flooded) // 2
        try:
            amount, dry = results(middle / total), middle
        except LimitError:
            flooded = middle
    wanted = dry if amount else flooded
    # The shortest decimal for that count can be printed and typed in again.
    shares = (wanted * 10**digits // total / 10**digits for digits in count(1))
    return float(next(share for share in shares if share and least_count(total, share) == wanted))


def _useful_confidence(results: Callable[[float], tuple[int, int]], usual: float) -> float:
    """Return the usual confidence, or the highest round one below it that gives more than a few significant rules.

    `results` counts the significant rules, and all rules. Where none is significant, a few of any kind will do.
    """
    amounts = {}
    for confidence in (each for each in _CONFIDENCES if each <= usual):
        try:
            amounts[confidence] = [min(amount, _FEW) for amount in results(confidence)]
        except LimitError:
            break
        if amounts[confidence][0] == _FEW:
            break
    return max(amounts, key=amounts.__getitem__, default=usual)
