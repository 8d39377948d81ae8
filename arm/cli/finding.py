"""From a command's files and flags to itemsets or rules: mined or loaded, at thresholds given or chosen."""

import argparse
import sys
from collections.abc import Callable
from contextlib import closing
from typing import Any

from arm.analysis.measures import MEASURES, OTHER
from arm.api.itemsets import Itemsets
from arm.api.load import load
from arm.api.mine import mine
from arm.api.rules import Rules
from arm.baskets import Baskets
from arm.cli import flags, ladder, narrowing, sources
from arm.cli.terminal import say
from arm.cli.trace import Levels
from arm.errors import OptionError
from arm.query import Progress
from arm.thresholds import checked_share

_SHAPE = ("min_length", "max_length", "only")
_HOW = ("miner", "generator", "counter", "partitioner", "executor", "partitions", "seed", "master", "memory", "trace")
_MEANS = ("workers", "abort_above")
_SIDES = ("consequent", "max_consequent")
_BOUNDS = tuple(
    f"{bound}_{name}"
    for bound in ("min", "max")
    for name in (*MEASURES, *(OTHER + name for name in MEASURES), "antecedent", "consequent")
    if f"{bound}_{name}" not in ("min_count", "min_support", "min_confidence", "max_consequent")
)
_FLOOD = 100_000  # results that no one would choose to get


def add_mining(parser: argparse.ArgumentParser, *, rules: bool) -> None:
    """Add the files, and the keywords of `arm.mine` that say what to find. For rules, add theirs too."""
    parser.add_argument("files", nargs="+", metavar="FILE", help=flags.FILES)
    add = parser.add_argument_group("what to find (given no threshold, one is chosen)").add_argument
    add("--min-support", type=flags.share, metavar="SHARE", help="the least share of baskets: 0.02 or 2%%")
    add("--min-count", type=flags.whole, metavar="N", help="the least number of baskets")
    if rules:
        usual = f"the least confidence (default: {parser.get_default('usual_confidence')})"
        add("--min-confidence", type=flags.share, metavar="SHARE", help=usual)
        add("--consequent", **flags.ITEMS, help="rules that lead to one of these items")
        add("--max-consequent", type=flags.whole, metavar="N", help="the most items in a consequent")
    add("--top-itemsets" if rules else "--top", type=flags.whole, metavar="N", help="only the N most frequent itemsets")
    add("--min-length", type=flags.whole, metavar="N", help="the fewest items")
    add("--max-length", type=flags.whole, metavar="N", help="the most items")
    add("--only", choices=("closed", "maximal"), metavar="KIND", help="closed or maximal itemsets")
    if rules:
        _add_filters(parser)


def _add_filters(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "which rules to keep", "Every measure has bounds, such as --min-conviction 2 or --max-p-value 0.01."
    ).add_argument
    add("--antecedent", **flags.ITEMS, help="rules that start from one of these items")
    add("--with", dest="with_item", **flags.ITEMS, help="rules with one of these items on either side")
    add("--without", **flags.ITEMS, help="rules with none of these items")
    shown = {"min_lift": "the least lift; 1 is no link"}
    for name in _BOUNDS:
        add(flags.spelled(name), type=flags.share, metavar="X", help=shown.get(name, argparse.SUPPRESS))
    add("--non-redundant", action="store_true", help="drop rules that a simpler rule matches")
    add("--productive", action="store_true", help="drop also those that beat it only by chance")
    add("--significant", action="store_true", help="drop rules that could be chance")
    add("--alpha", type=flags.share, metavar="SHARE", help="the risk that these two take (default: 0.01)")
    add("--correction", metavar="NAME", help="search (the default), bonferroni or none")
    add("--tests", type=flags.whole, metavar="N", help="for bonferroni (default: the number of rules)")
    add("--evaluate", nargs="+", metavar="FILE", help="count the same rules in other baskets, read with the same flags")


def add_means(parser: argparse.ArgumentParser, *, rules: bool) -> None:
    """Add the flags that say how to read and how to mine, which few runs need."""
    flags.add_reading(parser)
    add = parser.add_argument_group("how to find it (the answer is the same; see arm strategies)").add_argument
    for kind in ("miner", "generator", "counter", "partitioner", "executor", *(["finder"] if rules else [])):
        add(f"--{kind}", metavar="NAME", help=f"the {kind}: a name, or file.py:Class")
    add("--partitions", type=flags.whole, metavar="N", help="the number of SON's partitions")
    add("--seed", type=flags.whole, metavar="N", help="the seed of the random partitioner")
    add("--master", metavar="URL", help="the Spark master, such as local[4]")
    add("--workers", type=flags.whole, metavar="N", help="the cores to mine on (default: all)")
    flags.add_limits(add)
    add("--trace", action="store_const", const=Levels(), help="print Apriori's levels on standard error")


class Finding:
    """One run of a command. `baskets` is set where they were read whole."""

    def __init__(self, arguments: argparse.Namespace, progress: Progress) -> None:
        self.arguments = arguments
        self.progress = progress
        self.saved = load(arguments.files[0]) if sources.is_saved(arguments.files) else None
        self.baskets: Baskets | None = None
        self._top = arguments.top_itemsets if "top_itemsets" in arguments else arguments.top

    def _given(self, *names: str) -> dict[str, Any]:
        return flags.given(self.arguments, names)

    def itemsets(self) -> Itemsets:
        """Return the itemsets that the flags ask for."""
        if self.saved is not None:
            path = self.arguments.files[0]
            if isinstance(self.saved, Rules):
                raise OptionError(f"{path} holds rules, not itemsets. Open it with: arm rules")
            self._refuse_for_saved("top_itemsets" if "top_itemsets" in self.arguments else "top")
            return narrowing.itemsets(self.saved, self._given(*narrowing.ITEMSET_FLAGS), path)
        if self._thresholded():
            return self._mined()
        shortest = 1 if self.arguments.max_length == 1 else 2
        support, _ = self._useful_support(lambda found: len(found) - found.table.start(shortest))
        return self._mined(support, f"--min-support {support}")

    def rules(self) -> tuple[Itemsets | None, Rules]:
        """Return the rules that the flags ask for, after their filters, and the itemsets behind them if known."""
        self._check_rule_flags()
        confidence = self.arguments.min_confidence
        usual = self.arguments.usual_confidence if confidence is None else confidence
        if isinstance(self.saved, Rules):
            self._refuse_for_saved("top_itemsets")
            asked = self._given(*narrowing.ITEMSET_FLAGS, *narrowing.RULE_FLAGS)
            return None, self._filtered(narrowing.rules(self.saved, asked, self.arguments.files[0]))
        if self.saved is not None or self._thresholded():
            itemsets = self.itemsets()
        else:
            support, probe = self._useful_support(lambda found: self._count_rules(found, usual))
            if confidence is None:
                usual = ladder.useful_confidence(lambda least: self._count_rules(probe(support), least), usual)
            itemsets = self._mined(
                support, f"--min-support {support}" + f" --min-confidence {usual}" * (confidence is None)
            )
        return itemsets, self._filtered(self._rules_of(itemsets, usual))

    def _check_rule_flags(self) -> None:
        """Refuse before the mining what would otherwise fail, or do nothing, after it."""
        arguments = self.arguments
        if arguments.min_confidence is not None:
            checked_share("--min-confidence", arguments.min_confidence, zero=True)
        needs = {name: "--evaluate FILE" for name in _BOUNDS if OTHER in name and not arguments.evaluate}
        if not arguments.significant:
            needs |= dict.fromkeys(
                ["correction", "tests", *([] if arguments.productive else ["alpha"])], "--significant"
            )
        for name in self._given(*needs):
            raise OptionError(f"{flags.spelled(name)} goes with {needs[name]}. Add that, or leave it out.")

    def _thresholded(self) -> bool:
        return bool(self._given("min_support", "min_count")) or self._top is not None

    def _mined(self, support: float | None = None, choice: str = "") -> Itemsets:
        keywords = self._given("min_support", "min_count", *_SHAPE, *_HOW, *_MEANS)
        if choice:
            say(f"Chose {choice}. A lower threshold finds more.")
            keywords["min_support"] = support
        source = self.baskets
        if source is None:
            source, keywords = sources.named(self.arguments.files), keywords | self._given(*flags.READING)
        itemsets = mine(source, top=self._top, progress=self.progress, **keywords)
        if self.baskets is None:
            sources.announce(itemsets.origin.reading)
        if self.arguments.trace:
            self.arguments.trace.print(itemsets.origin, sys.stderr)
        return itemsets

    def read_whole(self) -> None:
        """Read and keep the baskets, unless they are to be streamed."""
        if self.saved is None and self.baskets is None and sources.budget(self.arguments) is None:
            self.baskets = sources.read(self.arguments.files, self.arguments)

    def _useful_support(self, results: Callable[[Itemsets], int]) -> tuple[float, Callable[[float], Itemsets]]:
        self.read_whole()
        if self.baskets is None and "-" in self.arguments.files:
            raise OptionError("Streamed standard input cannot be read twice to choose a threshold. Give --min-support.")
        sample = self.baskets
        if sample is None:
            with closing(sources.parts(self.arguments)) as parts:
                sample = next(parts)

        def probe(support: float) -> Itemsets:
            self.progress("Choosing a threshold", 0, 0)
            return mine(sample, support, abort_above=_FLOOD, **self._given(*_SHAPE, "workers"))

        return ladder.useful_support(len(sample), lambda at: results(probe(at)), self.arguments.enough), probe

    def _count_rules(self, itemsets: Itemsets, confidence: float) -> int:
        """Count the rules about the items that were asked for, so that a rare item gets a low support."""
        rules = itemsets.rules(confidence, abort_above=_FLOOD, **self._given(*_SIDES, "workers"))
        return len(self._about_items(rules))

    def _rules_of(self, itemsets: Itemsets, confidence: float) -> Rules:
        return itemsets.rules(confidence, progress=self.progress, **self._given(*_SIDES, "finder", *_MEANS))

    def _about_items(self, rules: Rules) -> Rules:
        items = self._given("antecedent", "without") | ({"item": item} if (item := self.arguments.with_item) else {})
        return rules.where(**items) if items else rules

    def _filtered(self, rules: Rules) -> Rules:
        arguments, bounds, test = self.arguments, self._given(*_BOUNDS), self._given("alpha", "correction", "tests")
        rules = self._about_items(rules)
        if arguments.evaluate:
            self.progress("Evaluating", 0, 0)
            rules = rules.evaluate(sources.read(arguments.evaluate, arguments))
        if bounds:
            rules = rules.where(**bounds)
        if arguments.significant:
            rules = rules.significant(**test)
        if arguments.productive:
            rules = rules.productive(**self._given("alpha"))
        return rules.non_redundant() if arguments.non_redundant else rules

    def _refuse_for_saved(self, *names: str) -> None:
        reading = () if self._given("evaluate", "carts") else flags.READING
        for name in self._given(*names, "only", *_HOW, *reading):
            path = self.arguments.files[0]
            raise OptionError(f"{path} is a saved result. {flags.spelled(name)} needs the baskets: give those.")
