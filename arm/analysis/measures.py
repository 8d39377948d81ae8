"""Every measure of a rule, in one table. docs/measures.md says what each means.

A measure is one division of two whole numbers, so it is the float nearest to its true value: a lift of exactly 6/5
equals 1.2, and passes `min_lift=1.2`. Dividing a confidence by a support would round three times, and lose such ties.
"""

from collections.abc import Callable, Iterable
from math import inf, nan
from typing import TYPE_CHECKING, Any, NamedTuple

from arm.runtime.errors import OptionError, suggestion
from arm.runtime.messages import Option
from arm.tables import Rows, RuleTable

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from arm.data.baskets import Baskets

USUAL = ("count", "support", "confidence", "lift")
OTHER = "other_"
"""The prefix of a measure taken on the baskets of `Rules.evaluate`."""
AMOUNT = "amount"
"""The one column that does not follow from counts."""

EXACT_TOTAL = 2**26  # up to here, twice a product of two counts is exact in float64


class Counts(NamedTuple):
    """How many of `n` baskets hold a rule's antecedent (`a`), its consequent (`c`) and both (`k`). Arrays will do."""

    k: Any
    a: Any
    c: Any
    n: int


class Tally(NamedTuple):
    """The count of each of a rule table's `sets` among `total` baskets, and those baskets if they are in memory."""

    counts: Any
    total: int
    baskets: "Baskets | None" = None

    def of(self, table: RuleTable) -> Counts:
        """Return the counts behind each rule."""
        import numpy as np

        counts = np.asarray(self.counts)
        itemsets, antecedents, consequents = table.arrays()
        return Counts(counts[itemsets], counts[antecedents], counts[consequents], self.total)


def _larger(first: Any, second: Any) -> Any:
    return first + (second > first) * (second - first)


def _p_value(k: Any, a: Any, c: Any, n: int) -> tuple[Any, int]:
    import numpy as np

    from arm.analysis.fisher import log_p_values

    return np.exp(log_p_values(k, a, c, n)), 1


def _mutual_information(k: Any, a: Any, c: Any, n: int) -> tuple[Any, int]:
    import numpy as np

    bits = 0
    for cell, row, column in ((k, a, c), (a - k, a, n - c), (c - k, n - a, c), (n - a - c + k, n - a, n - c)):
        excess = np.asarray(cell * n - row * column, float) / np.maximum(np.asarray(row * column, float), 1)
        bits = bits + np.asarray(cell, float) * np.log1p(np.where(cell > 0, excess, 0)) / np.log(2)
    return np.maximum(bits, 0), n


MEASURES: dict[str, Callable[[Any, Any, Any, int], tuple[Any, Any]]] = {
    "count": lambda k, a, c, n: (k, None),
    "antecedent_count": lambda k, a, c, n: (a, None),
    "consequent_count": lambda k, a, c, n: (c, None),
    "support": lambda k, a, c, n: (k, n),
    "antecedent_support": lambda k, a, c, n: (a, n),
    "consequent_support": lambda k, a, c, n: (c, n),
    "confidence": lambda k, a, c, n: (k, a),
    "lift": lambda k, a, c, n: (k * n, a * c),
    "leverage": lambda k, a, c, n: (k * n - a * c, n * n),
    "conviction": lambda k, a, c, n: (a * (n - c), n * (a - k)),
    "zhangs_metric": lambda k, a, c, n: (k * n - a * c, _larger(k * (n - a), a * (c - k))),
    "jaccard": lambda k, a, c, n: (k, a + c - k),
    "certainty": lambda k, a, c, n: (k * n - a * c, a * (n - c)),
    "kulczynski": lambda k, a, c, n: (k * (a + c), 2 * a * c),
    "representativity": lambda k, a, c, n: (0 * k + 1, 1),
    "cosine": lambda k, a, c, n: (k, (a * c) ** 0.5),
    "odds_ratio": lambda k, a, c, n: (k * (n - a - c + k), (a - k) * (c - k)),
    "imbalance_ratio": lambda k, a, c, n: (abs(a - c), a + c - k),
    "all_confidence": lambda k, a, c, n: (k, _larger(a, c)),
    "kappa": lambda k, a, c, n: (2 * (k * n - a * c), a * (n - c) + c * (n - a)),
    "mutual_information": _mutual_information,
    "p_value": _p_value,
}
"""Each takes the fields of `Counts`, and gives a numerator and a denominator. A count has None for the latter."""
_ZERO_BY_ZERO = {"conviction": inf, "zhangs_metric": 0.0, "certainty": 0.0}  # for the others, that is NaN


def checked(name: Any, *, evaluated: bool = False) -> str:
    """Return a measure's name as the table spells it. Spaces and hyphens will do for underscores."""
    spelled = str(name).strip().lower().replace(" ", "_").replace("-", "_")
    if spelled.removeprefix(OTHER) not in MEASURES and spelled != AMOUNT:
        hint = suggestion(spelled, [*MEASURES, AMOUNT]) or f" The measures are {', '.join(MEASURES)}."
        raise OptionError(f"There is no measure {name!r}.{hint}")
    if spelled.startswith(OTHER) and not evaluated:
        raise OptionError(f"{name!r} is measured on other baskets. Give them first, with ", Option("evaluate"), ".")
    return spelled


def shown(wanted: str | Iterable[str] | None, *, evaluated: bool = False, priced: bool = False) -> list[str]:
    """Return the columns of a table: the usual measures, then the wanted ones, each beside its twin if evaluated.

    >>> shown("cosine")
    ['count', 'support', 'confidence', 'lift', 'cosine']
    """
    asked = [wanted] if isinstance(wanted, str) else [] if wanted is None else list(wanted)
    names: dict[str, str] = {}  # each measure once, as it was first spelled
    for name in (*USUAL, *[AMOUNT] * priced, *(MEASURES if "all" in asked else asked)):
        spelled = checked(name, evaluated=evaluated)
        names.setdefault(spelled, name)
        if evaluated and spelled != AMOUNT:
            twin = OTHER + spelled.removeprefix(OTHER)
            names.setdefault(twin, twin)
    return list(names.values())


def values(name: str, counts: Counts) -> "NDArray[Any]":
    """Return one measure for arrays of counts."""
    import numpy as np

    *sides, total = counts
    if total > EXACT_TOTAL and sides[0].dtype.kind == "i" and name != "p_value":
        sides = [side.astype(object) for side in sides]  # Python's integers neither round nor overflow
    k, a, c = sides
    above, below = MEASURES[name](k, a, c, total)
    if below is None:
        return np.asarray(above, np.int64)
    by_zero = np.broadcast_to(below == 0, k.shape)
    if not by_zero.any():
        return np.asarray(above / below, np.float64)
    quotient = np.asarray(above / np.where(by_zero, 1, below), np.float64)
    quotient[by_zero] = np.where(above[by_zero] == 0, _ZERO_BY_ZERO.get(name, nan), inf)
    quotient[by_zero & (a == 0)] = nan  # a rule that never applies has not been put to the test
    return quotient


def amounts_of(itemsets: Rows, amounts: Callable[[Rows], Any] | None) -> Any:
    """Return the amount of each itemset, given the `amounts` of its origin."""
    if amounts is None:
        raise OptionError("This result has no amounts. Mine again, with ", Option(AMOUNT, ...), " for a row's worth.")
    return amounts(itemsets)
