"""What the commands that mine share: their flags, and the way from those to itemsets or rules."""

import argparse
from typing import Any

from arm.analysis.measures import AMOUNT, MEASURES, OTHER
from arm.api import narrowing
from arm.api.itemsets import Itemsets
from arm.api.mine import mine
from arm.api.rules import Rules
from arm.api.suggest import Thresholds, suggest
from arm.cli import flags, trace
from arm.cli.job import Job
from arm.cli.terminal import say
from arm.data.baskets import Origin
from arm.data.counts import item_counts
from arm.keywords import ABOUT_ITEMS, HOW, MEANS, READING, SHAPE, SIDES, TEST, THRESHOLD
from arm.runtime.errors import OptionError
from arm.thresholds import checked_share
from arm.writing.listing import ARMA_FORMATS

_BOUNDS = [
    f"{bound}_{name}"
    for bound in ("min", "max")
    for name in (*MEASURES, *(OTHER + name for name in MEASURES), AMOUNT, "antecedent", "consequent")
    if f"{bound}_{name}" not in (*THRESHOLD, "min_confidence", "max_consequent")
]
_NEEDS = {
    **dict.fromkeys((name for name in _BOUNDS if OTHER in name), ("evaluate",)),
    **dict.fromkeys(flags.OTHER_READING, ("carts", "evaluate")),
    **dict.fromkeys(("correction", "tests"), ("significant",)),
    "alpha": ("significant", "productive"),
}
"""The flags that would do nothing without one of some others."""


def rule_parser(*about: str, enough: int = 100, usual_confidence: float = 0.5, **usage: str) -> flags.Parser:
    """Return the start of a parser for a command that finds rules. `enough` of them end the search for a support."""
    parser = flags.file_parser(*about, **usage)
    parser.set_defaults(enough=enough, usual_confidence=usual_confidence)
    group = parser.add_argument_group("what to find (given no threshold, one is chosen)")
    flags.add(group, *THRESHOLD)
    flags.add(group, "min_confidence", help=f"the least confidence (default: {usual_confidence})")
    flags.add(group, *SIDES, *SHAPE)
    flags.add(group, "top", flag="top_itemsets")
    about_bounds = "Every measure has bounds, such as --min-conviction 2 or --max-p-value 0.01."
    group = parser.add_argument_group("which rules to keep", about_bounds)
    flags.add(group, *ABOUT_ITEMS)
    flags.add(group, "without", flag="with", help="rules with one of these items on either side")
    flags.add_bounds(group, _BOUNDS, min_lift="the least lift; 1 is no link")
    group.add_argument("--non-redundant", **flags.SWITCH, help="drop rules that a simpler rule matches")
    group.add_argument("--productive", **flags.SWITCH, help="drop also those that beat it only by chance")
    group.add_argument("--significant", **flags.SWITCH, help="drop rules that could be chance")
    flags.add(group, *TEST)
    group.add_argument("--evaluate", nargs="+", metavar="FILE", help="count the same rules in other baskets")
    return parser


def add_means(parser: flags.Parser, *, rules: bool) -> None:
    """Add the flags that say how to read and how to mine, which few runs need."""
    flags.add_reading(parser, other=rules)
    group = parser.add_argument_group("how to find it (the answer is the same; see arm strategies)")
    flags.add(group, *HOW, *(["finder"] if rules else []), *MEANS)
    trace.add_flags(group)


class Finding(Job):
    """A job that mines or loads, at thresholds that are given or chosen. It first refuses what would fail later."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        super().__init__(arguments)
        for name, value in self.given("min_support", "min_confidence").items():
            checked_share(name, value, zero=name == "min_confidence")
        trace.check_plot(arguments.plot, self.inputs)
        self._trace = arguments.trace and trace.printer("stderr")
        self.evaluated = bool(self.given("evaluate") or (isinstance(self.saved, Rules) and self.saved.other))
        for name in self.given(*_NEEDS):
            if not self.given(*_NEEDS[name]) and not (name in _BOUNDS and self.evaluated):
                needed = " or ".join(flags.spelled(other) for other in _NEEDS[name] if other in self.arguments)
                raise OptionError(f"{flags.spelled(name)} goes with {needed}. Add that, or leave it out.")
        about_money = [*self.given("min_amount", "max_amount"), *["sort"] * (self.given("sort") == {"sort": AMOUNT})]
        if about_money and self.saved is None and not self.given("amount", "schema"):
            flag = flags.spelled(about_money[0])
            raise OptionError(f"{flag} needs amounts. Say what each row is worth, with --amount.")

    def itemsets(self, **chosen: Any) -> Itemsets:
        """Return the itemsets that the flags ask for, with the keywords that the command has `chosen` itself."""
        if self.saved is not None:
            self._check_saved("itemsets")
        if isinstance(self.saved, Itemsets):
            return self.saved.narrowed(**self.given(*narrowing.OF_ITEMSETS))
        keywords = self.given(*THRESHOLD, *SHAPE, *HOW, *MEANS) | chosen
        if not self._has_threshold() and "min_support" not in chosen:
            keywords["min_support"] = self._suggested(rules=False).min_support
        top, progress = self.arguments.top_itemsets, self.progress
        found = mine(self.placement, top=top, progress=progress, trace=self._trace, **keywords)
        trace.plot(self.arguments.plot, self.placement, found, keywords)
        return found

    def rules(self) -> tuple[Itemsets | None, Rules]:
        """Return the itemsets behind the rules if they are known, and the rules that the flags ask for."""
        if isinstance(self.saved, Rules):
            self._check_saved("rules")
            return None, self._filtered(self.saved.narrowed(**self.given(*narrowing.OF_RULES)))
        confidence, chosen = self.given("min_confidence").get("min_confidence", self.arguments.usual_confidence), {}
        if self.saved is None:
            chosen["containing"] = self.arguments.containing or self._items_of_every_rule()
            if not self._has_threshold():
                chosen["min_support"], confidence = self._suggested(rules=True, **chosen)
        itemsets, how = self.itemsets(**chosen), self.given(*SIDES, "finder", *MEANS)
        return itemsets, self._filtered(itemsets.rules(confidence, progress=self.progress, trace=self._trace, **how))

    def _check_saved(self, kind: str) -> None:
        reading = () if self.given("evaluate", "carts") else READING
        self.check_saved([kind], "top_itemsets", "only", *HOW, "trace", "plot", *reading)

    def _has_threshold(self) -> bool:
        return bool(self.given(*THRESHOLD, "top_itemsets"))

    def _items_of_every_rule(self) -> Any:
        """Return the rarest of the lists of items of which each wanted rule holds one, or None to search everywhere."""
        if self.given("top_itemsets", "trace") or self.format in ARMA_FORMATS:  # these speak of all itemsets
            return None
        # Bonferroni's correction divides by the number of rules before the filters, so those must all be found.
        # A saved result remembers that number for a later test.
        bonferroni = str(self.arguments.correction).lower() == "bonferroni" and self.arguments.tests is None
        filters = () if bonferroni or self.format == "parquet" else ("antecedent", "with")
        lists = list(self.given("consequent", *filters).values())
        if len(lists) > 1 and self.baskets is not None:
            counts, origin = item_counts(self.baskets.rows), Origin.of(self.baskets)
            lists.sort(key=lambda items: sum(counts[item] for item in origin.ids(items)))
        return next(iter(lists), None)

    def _suggested(self, *, rules: bool, **chosen: Any) -> Thresholds:
        asked = self.given("enough", "min_confidence", "usual_confidence", "max_consequent", *SHAPE) | chosen
        if (sample := self.baskets) is None:
            sample, asked["containing"] = self.placement.first, None  # this part may lack the items asked about
        else:
            asked |= {"about": self._about_items(), **self.given("consequent")}
        found = suggest(sample, rules=rules, progress=self.progress, **asked)
        also = f" --min-confidence {found.min_confidence}" if rules and "min_confidence" not in asked else ""
        say(f"Chose --min-support {found.min_support}{also}. A lower threshold finds more.")
        return found

    def _about_items(self) -> dict[str, Any]:
        return {"item" if name == "with" else name: items for name, items in self.given(*ABOUT_ITEMS, "with").items()}

    def _filtered(self, rules: Rules) -> Rules:
        if items := self._about_items():
            rules = rules.where(**items)
        if self.arguments.evaluate:
            self.progress("Evaluating", 0, 0)
            rules = rules.evaluate(self.read_other(self.arguments.evaluate, rules.origin.reading))
        if bounds := self.given(*_BOUNDS):
            rules = rules.where(**bounds)
        if self.arguments.significant:
            rules = rules.significant(**self.given(*TEST))
        if self.arguments.productive:
            rules = rules.productive(**self.given("alpha"))
        return rules.non_redundant() if self.arguments.non_redundant else rules
