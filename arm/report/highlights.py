"""What the report opens with: what goes together, what stays apart, and what differs between groups."""

from collections.abc import Callable
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

import arm
from arm.analysis.findings import Finding
from arm.api.rules import Rules
from arm.mining.tally.tallies import Tallies
from arm.report import lasting
from arm.report.lasting import Verdict
from arm.runtime.errors import LimitError, OptionError
from arm.runtime.messages import Message
from arm.tables import Itemset, Rows

LEADING = 20
"""The most findings of one kind that are put in words."""


class Entry(NamedTuple):
    """A finding; its verdict, count and expected count in the other baskets; and how many others it stands for."""

    found: Finding
    verdict: int
    seen: int
    expected: float
    relatives: int = 0


class Section:
    """The findings of one kind. `heads` has each story once, by verdict, and `every` has their relatives too."""

    def __init__(self, heads: list[Entry], every: list[Entry], too_few: bool = False) -> None:
        self.heads = sorted(heads, key=lambda entry: (entry.verdict == Verdict.FAILED, entry.verdict > Verdict.HELD))
        self.lasting = [entry for entry in self.heads if entry.verdict != Verdict.FAILED]
        self.failed, self.every, self.too_few = self.heads[len(self.lasting) :], every, too_few


class Opening:
    """`searched` has each kind that could be looked for, and `troubles` says why another could not.

    `together` has the patterns or else, `from_rules`, the best of the `worthy` rules.
    `offers` gives the surest rule of each that leads: its antecedent, consequent and confidence.
    """

    def __init__(self, rules: Rules, worthy: Rules, tallies: Tallies | None) -> None:
        self.other = rules.other.baskets if rules.other else None
        self.about = rules.origin.query.containing or rules.query.consequent
        self.searched: dict[str, Section] = {}
        self.offers: dict[Itemset, tuple[Itemset, Itemset, float]] = {}
        self.groups, self.troubles, self.has_amounts = tallies.groups if tallies else [], list[str](), False
        if tallies and not (rules.other and self.other is None):  # or no pattern could be checked
            about = self.about and [tallies.labels[item] for item in self.about]
            order = "excess_amount" if tallies.has_amounts else "excess"
            self._search("together", "patterns", arm.patterns, tallies.baskets, containing=about, by=order)
            self._search("apart", "what avoids what", arm.patterns, tallies.baskets, containing=about, apart=True)
            if self.groups:
                self._search("contrasts", "what differs between groups", arm.contrast, tallies.baskets)
        self.together = self.searched.get("together") or self._best_of(worthy)
        self.from_rules = "together" not in self.searched
        if tallies and not self.from_rules:
            self.has_amounts = tallies.has_amounts
            self._add_offers(tallies, [entry.found for entry in self.together.lasting[:LEADING]])

    def _search(self, kind: str, what: str, search: Callable[..., Any], baskets: Any, **asked: Any) -> None:
        try:
            result = search(baskets, None, **asked)
        except (LimitError, OptionError) as error:  # such as a single group, which need not cost the whole report
            self.troubles.append(Message(f"This page leaves out {what}. ", error.message))
            return
        families = result.answer.families
        every = sorted({found for head, rest in families for found in (head, *rest)}, key=result.question.order())
        entries = dict(zip(every, map(Entry, every, *lasting.of_findings(every, result, self.other)), strict=True))
        heads = [entries[head]._replace(relatives=len(rest)) for head, rest in families]
        self.searched[kind] = Section(heads, list(entries.values()), result.answer.too_few)

    def _add_offers(self, tallies: Tallies, leading: list[Finding]) -> None:
        parts = list({part for found in leading for part in combinations(found.itemset, len(found.itemset) - 1)})
        counts = dict(zip(parts, tallies.counts(Rows.of(parts)).tolist(), strict=True)) if parts else {}
        for found in leading:
            given = min(combinations(found.itemset, len(found.itemset) - 1), key=counts.__getitem__)
            self.offers[found.itemset] = given, tuple({*found.itemset} - {*given}), found.count / counts[given]

    def _best_of(self, rules: Rules) -> Section:
        """Take the rules that bring most baskets beyond chance, of which no two share two items."""
        table, checks, (k, a, c, n) = rules.table, lasting.of_rules(rules), rules._set.counts()
        expected, heads, told = a / n * c, list[Entry](), set[Itemset]()
        for place in np.lexsort((a, (expected - k).round(6))).tolist():
            itemset = table.sets.rows[table.itemsets[place]]
            if told.isdisjoint(combinations(itemset, 2)):
                told.update(combinations(itemset, 2))
                found = Finding(itemset, int(k[place]), float(expected[place]), 0.0)
                heads.append(Entry(found, *(column[place] for column in checks)))
                self.offers[itemset] = *table[place], k[place] / a[place]
        return Section(heads, [])

    def by_group(self) -> list[tuple[int, list[Entry]]]:
        """Return the number and the contrasts of each group that has some, the largest group first."""
        entries: dict[int, list[Entry]] = {}
        for entry in self.searched["contrasts"].heads:
            entries.setdefault(entry.found.group, []).append(entry)
        return sorted(entries.items(), key=lambda each: -self.groups[each[0]][1])
