"""A set of rules, and its rules as Python objects. Making those needs the standard library alone."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

from arm.analysis.measures import AMOUNT, MEASURES, OTHER, Counts, Tally, amounts_of, checked, values
from arm.data.baskets import Label, Origin
from arm.query import RuleQuery
from arm.tables import Count, RuleTable


class Rule(NamedTuple):
    """One rule, with its usual measures."""

    antecedent: tuple[Label, ...]
    consequent: tuple[Label, ...]
    count: int  # type: ignore[assignment]  # it hides tuple.count, which a rule has no use for
    support: float
    confidence: float
    lift: float

    def __str__(self) -> str:
        return " => ".join(", ".join(map(str, side)) for side in (self.antecedent, self.consequent))


class Recommendation(NamedTuple):
    """An item to offer, the score that it was ranked by, and its main reason. A best seller's has no antecedent."""

    item: Label
    score: float
    rule: Rule

    @property
    def best_seller(self) -> bool:
        """Whether the item is offered because it sells well, and not because of anything in the cart."""
        return not self.rule.antecedent


_SUPPORT, _CONFIDENCE, _LIFT = MEASURES["support"], MEASURES["confidence"], MEASURES["lift"]


def rule_of(antecedent: tuple[Label, ...], consequent: tuple[Label, ...], k: int, a: int, c: int, n: int) -> Rule:
    """Make a rule from the counts of both sides together, of its antecedent, of its consequent and of all baskets."""
    (s, s_of), (f, f_of), (t, t_of) = _SUPPORT(k, a, c, n), _CONFIDENCE(k, a, c, n), _LIFT(k, a, c, n)
    return Rule(antecedent, consequent, k, s / s_of, f / f_of, t / t_of)


class RuleSet(NamedTuple):
    """Rules, with all that is needed to judge them.

    `count` knows the itemsets that `table.sets` lacks. It can be None where those hold every simpler rule that reaches
    the minimum confidence. `other` counts the sets in other baskets, and `by_size` lets tests allow for basket size.
    """

    table: RuleTable
    origin: Origin
    query: RuleQuery
    count: Count | None = None  # type: ignore[assignment]
    other: Tally | None = None
    by_size: Any = None

    def take(self, chosen: Any) -> "RuleSet":
        """Return the rules that a NumPy mask or array of positions chooses."""
        return self._replace(table=self.table.take(chosen))

    def counts(self, name: str = "") -> Counts:
        """Return the counts behind each rule. For a measure whose name starts with "other_", they are of `other`."""
        tally = (
            self.other if self.other and name.startswith(OTHER) else Tally(self.table.sets.counts, self.origin.total)
        )
        return tally.of(self.table)

    def columns(self, names: Iterable[str]) -> dict[str, Any]:
        """Return a column for each of some measures."""
        found, counts = {}, cache(self.counts)
        for name in names:
            spelled = checked(name, evaluated=self.other is not None)
            if spelled == AMOUNT:
                found[name] = amounts_of(self.table.sets.rows, self.origin.amounts)[self.table.arrays()[0]]
            else:
                found[name] = values(spelled.removeprefix(OTHER), counts(OTHER * spelled.startswith(OTHER)))
        return found

    def each(self, positions: Iterable[int]) -> Iterator[Rule]:
        """Give the rules at these positions."""
        table, counts, labels, n = self.table, self.table.sets.counts, self.origin.labels, self.origin.total
        sides: dict[int, tuple[Label, ...]] = {}
        for position in positions:
            given, then = table.antecedents[position], table.consequents[position]
            for row in (given, then):
                sides[row] = sides.get(row) or tuple([labels[item] for item in table.sets.rows[row]])
            yield rule_of(sides[given], sides[then], counts[table.itemsets[position]], counts[given], counts[then], n)
