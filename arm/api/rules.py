"""The public `Rules`."""

import operator
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, repeat
from typing import TYPE_CHECKING, Any, NamedTuple

from arm.api.options import checked_run
from arm.api.read import like
from arm.api.result import Measures, Mined
from arm.data.baskets import Origin
from arm.display.preview import Previewed, counted
from arm.keywords import checked
from arm.query import RuleQuery
from arm.runtime import engine
from arm.runtime.dependencies import require
from arm.runtime.notices import notify
from arm.tables import Count, RuleTable
from arm.thresholds import checked_share, checked_whole

if TYPE_CHECKING:
    from arm.analysis.by_size import BySize
    from arm.analysis.measures import Tally
    from arm.analysis.rule import Recommendation, Rule, RuleSet
    from arm.api.offers import Adviser, Offers
    from arm.saving.opener import Saved
    from arm.writing.listing import Listing

SIZE_UNKNOWN = (
    "These rules come from a file without basket sizes, so their test cannot allow for size. "
    "To have it do so, find them in the baskets again."
)
_MANY = 1024  # from this many on, rules are quicker to make from columns than one by one


class Rules(Mined[RuleTable]):
    """What `Itemsets.rules` gives. Iterating, or indexing by position, yields a `Rule`; a slice gives `Rules`.

    As a table they have the columns antecedent, consequent, count, support, confidence and lift, then any `measures`.
    Where the baskets had amounts, `amount` follows lift: the sales of a rule's items in the baskets that hold them all.

    `where`, `non_redundant`, `productive` and `significant` judge each rule by counts, never by which other rules are
    left. So they give the same result in any order.

    Examples
    --------
    >>> import arm
    >>> rules = arm.mine([["tea", "milk"], ["tea", "milk"], ["tea"], ["jam"]], min_count=2).rules()
    >>> best = rules.where(min_lift=1.2).top(1, by="confidence")[0]
    >>> print(best, best.confidence)
    milk => tea 1.0
    """

    kind = "rules"
    other: "Tally | None" = None
    """The counts from `evaluate`."""
    emptied: "tuple[Rules, dict[str, Any]] | None" = None
    """The last rules that were left, and the filter that took them."""
    unpaired = False
    """Whether it is known that no two items were frequent together, so that no confidence would have given a rule."""

    def __init__(self, table: RuleTable, origin: Origin, query: RuleQuery, count: Count | None, baskets: Any) -> None:
        super().__init__(table, origin, count, baskets)
        self.query, self.found = query, len(table)  # `found` stays the number of rules before any filter

    @classmethod
    def from_saved(cls, saved: "Saved") -> "Rules":
        """Read an open file's rows, for `arm.load`."""
        table, query, other = saved.rules()
        rules = cls(table, saved.origin, query, None, saved.by_size())
        return rules._with(found=saved.facts["rules_found"], other=other)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_advisers"}

    def __iter__(self) -> "Iterator[Rule]":
        if len(self) < _MANY or not engine.vectorised():
            return self._set.each(range(len(self)))
        listing = self.listing()
        parts = listing.parts(max(64 * _MANY, len(self.table.sets) // 16))  # each part costs a pass over the sets
        return chain.from_iterable(_as_rules(listing.columns(part)) for part in parts)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, str):
            raise TypeError(f"Rules are indexed by position. For a column, use to_pandas()[{index!r}].")
        if isinstance(index, slice | Iterable):
            return self._take(list(index) if isinstance(index, tuple | set | Iterator) else index)
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"There is no rule at position {index} among these {len(self):,}.")
        return next(self._set.each([index]))

    def _take(self, chosen: Any, /, **asked: Any) -> "Rules":
        table = self.table.take(chosen)
        return self._with(table=table, emptied=self.emptied or (None if table else (self, asked)))

    @property
    def _set(self) -> "RuleSet":
        from arm.analysis.rule import RuleSet

        return RuleSet(self.table, self.origin, self.query, self._count, self.other)

    @cached_property
    def _by_size(self) -> "BySize | None":
        """The counts by basket size, which any rules chosen from these share."""
        from arm.analysis.by_size import BySize

        return None if self._baskets is None else BySize(self.table.sets.rows, self._baskets)

    def _sized(self) -> "RuleSet":
        if self._by_size is None:
            notify(SIZE_UNKNOWN)
        return self._set._replace(by_size=self._by_size)

    def where(self, **conditions: Any) -> "Rules":
        """Keep the rules that meet every condition. Bounds are inclusive, and None is no condition.

        Parameters
        ----------
        antecedent, consequent, item
            An item, or several: that side, or either side, holds at least one of them. Chain calls to ask for all.
        without
            An item, or several, that the rule must not hold. One that no basket holds gets a notice.
        antecedent_within, consequent_within, within
            Items: that side, or the whole rule, holds no other.
        min_length, max_length, min_antecedent, max_antecedent, min_consequent, max_consequent
            Bounds on the number of items in the rule, or on one side.
        min_lift, max_p_value, ...
            `min_` or `max_`, then any measure, or `amount`. A rule fails a bound on a measure that is NaN for it.
        """
        require("numpy", "Choosing rules")
        from arm.analysis.selection import matching

        return self._take(matching(self._set, conditions), **conditions)

    def narrowed(self, **asked: Any) -> "Rules":
        """Return what mining with these keywords of `arm.mine` and `Itemsets.rules` would have given.

        Unlike `where`, this changes the thresholds that the result remembers, and asking for more is an error.
        """
        from arm.api.narrowing import narrowed_question

        origin, query = narrowed_question(self.origin, self.query, asked)
        kept = self.where(item=asked.pop("containing", None), **asked).table
        found = len(kept) if self.found == len(self) else self.found
        return self._with(table=kept, origin=origin, query=query, found=found)

    def top(self, n: int | None = 10, by: str = "lift", *, ascending: bool | None = None) -> "Rules":
        """Keep the `n` best rules by a measure, best first; None sorts them all.

        Best is highest, but lowest for `p_value`. `ascending` says instead whether the lowest come first.
        Ties go to the higher count, then to the higher confidence.
        """
        require("numpy", "Ranking rules")
        from arm.analysis.selection import best

        return self._take(best(self._set, by, checked("n", n), ascending))

    def non_redundant(self) -> "Rules":
        """Drop each rule for which a part of its antecedent predicts the same consequent at least as confidently.

        That simpler rule need not be among these.
        """
        require("numpy", "Finding redundant rules")
        from arm.analysis.redundancy import redundant

        return self._take(~redundant(self._set), non_redundant=True)

    def productive(self, alpha: float = 0.01) -> "Rules":
        """Drop the redundant rules, and those that beat a simpler rule by no more than chance explains.

        This removes items that merely ride along. Each simpler rule that reaches the minimum confidence must be
        beaten in a one-sided test at `alpha`, uncorrected, which allows for the sizes of the baskets.
        """
        require("numpy", "Finding productive rules")
        from arm.analysis.redundancy import unproductive

        risk = checked_share("alpha", alpha, zero=False)
        return self._take(~unproductive(self._sized(), risk), productive=True)

    def significant(self, alpha: float = 0.01, correction: str | None = "search", tests: int | None = None) -> "Rules":
        """Keep the rules whose sides come together more often than chance explains.

        Parameters
        ----------
        alpha
            The risk to accept that any rule at all passes where no items are linked.
        correction
            "search" allows for every rule that could have been found among these items, and for the sizes and groups
            of the baskets. It alone keeps that promise. The others judge the measure `p_value`, which allows for
            neither: "bonferroni" at alpha divided by `tests`, and "none" at alpha.
        tests
            For "bonferroni"; by default the number of rules that were found, before any filter.
        """
        require("numpy", "Testing rules")
        from arm.analysis.significance import checked_test, significant

        risk, divisor = checked_test(alpha, correction, tests, self.found)
        return self._take(significant(self._set if divisor else self._sized(), risk, divisor), significant=True)

    def worth_reading(self, n: int = 20) -> "Shortlist":
        """Return the first `n` rules in the order of the terminal table and the report, with marks and a caption.

        Non-redundant, significant rules with a one-item consequent come first, by lift, and one for each finding
        before any repeats. The others follow, marked.
        """
        require("numpy", "Ranking rules")
        from arm.analysis.shortlist import caption, shortlist

        positions, marks, worthy = shortlist(self._set._replace(by_size=self._by_size), checked_whole("n", n))
        said = caption(len(marks), worthy, len(self))
        return Shortlist(self._take(positions), marks, worthy, said if self._by_size else f"{said} {SIZE_UNKNOWN}")

    def evaluate(self, source: Any, *, memory: str | int | None = None, **reading: Any) -> "Rules":
        """Count the same rules in other baskets, given as to `arm.mine`. Items are matched by code or name.

        Given no keyword for reading, a source with the same columns as the first is read by the same schema.

        Each measure gains a twin, such as `other_lift`, which tables show beside it and `where` and `top` accept.
        """
        require("numpy", "Evaluating rules")
        from arm.analysis.evaluation import recount
        from arm.api.placement import for_tally

        run = checked_run(None, None)
        with for_tally(source, like(self.origin.reading, reading), None, None, memory).baskets(run) as baskets:
            return self._with(other=recount(self._set, baskets))

    def recommend(self, cart: Any, n: int = 5, by: str = "confidence") -> "list[Recommendation]":
        """Return up to `n` items that are not in the cart, best first, each with the best rule that offers it.

        `cart` is an item or several. One that the mined baskets lack is passed over, with a notice.
        """
        return self.adviser(by).recommend(cart, n)

    def recommend_many(self, carts: Any, n: int = 5, by: str = "confidence", **reading: Any) -> "Offers":
        """Do as `recommend` does for each of many carts, given as to `arm.read`."""
        return self.adviser(by).recommend_many(carts, n, **reading)

    def every_item(self, n: int = 5, by: str = "confidence") -> "Offers":
        """Do as `recommend` does for each item alone."""
        return self.adviser(by).every_item(n)

    def adviser(self, by: str = "confidence") -> "Adviser":
        """Return these rules as something that recommends as a `Recommender` does. It is made once for each measure."""
        require("numpy", "Recommending")
        from arm.analysis.recommending.best_rule import RuleIndex
        from arm.api.offers import Adviser

        advisers: dict[str, Adviser] = vars(self).setdefault("_advisers", {})
        if str(by) not in advisers:
            advisers[by] = Adviser(self.origin, RuleIndex(self._set, by), by)
        return advisers[by]

    def listing(self, measures: Measures = ()) -> "Listing":
        """Return the table behind every output: the two sides, the usual measures, and these."""
        from arm.analysis.measures import shown
        from arm.writing.listing import Listing

        names = shown(measures, evaluated=self.other is not None, priced=self.origin.amounts is not None)
        sides = {"antecedent": self.table.antecedents, "consequent": self.table.consequents}
        listing = Listing(self.kind, self.table.sets, self.origin, sides, lambda x: self._set.take(x).columns(names))
        listing.rules, listing.found, listing.by_size = self._set, self.found, lambda: self._by_size
        return listing

    @property
    def caption(self) -> str:
        others = f", and in {counted(self.other.total, 'other')}" if self.other else ""
        return f"{counted(len(self), 'rule')} from {counted(self.origin.total, 'basket')}{others}"

    def shown(self, rows: int | None = None) -> dict[str, Any]:
        from arm.analysis.rule import Rule

        if self.other or self.origin.amounts:
            return super().shown(rows)
        first = list(self._set.each(range(len(self))[:rows]))  # this needs no NumPy
        return {name: [getattr(rule, name) for rule in first] for name in Rule._fields}


class _Shortlist(NamedTuple):
    rules: Rules
    marks: list[str]
    worthy: int
    caption: str


class Shortlist(_Shortlist, Previewed):
    """Rules in reading order. A mark says why a rule is not worth reading, and is "" for the `worthy` ones."""

    __repr__ = Previewed.__repr__

    def _preview(self) -> tuple[dict[str, Any], int]:
        return self.rules.shown() | ({"note": self.marks} if any(self.marks) else {}), len(self.marks)


def _as_rules(columns: dict[str, Any]) -> "list[Rule]":
    from arm.analysis.rule import Rule
    from arm.writing.objects import uncollected

    fields = zip(*(columns[name].tolist() for name in Rule._fields), strict=True)
    with uncollected():
        return list(map(tuple.__new__, repeat(Rule), fields))  # `Rule._make` would be a Python call for each
