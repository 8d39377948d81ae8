"""The search for patterns. docs/patterns.md defines its answer, and the steps here are numbered as they are there."""

import math
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arm.analysis import families
from arm.analysis.chance import Strata, Tested, by_splits, expectation, log_tests
from arm.analysis.findings import Answer, Family, Finding, Question
from arm.data.label_index import classes
from arm.mining.tally.breakdown import stacked
from arm.mining.tally.tallies import Tallies
from arm.query import Progress
from arm.runtime.errors import LimitError
from arm.runtime.messages import Message, Option, Remedies
from arm.runtime.threads import even_spans
from arm.tables import Rows
from arm.tables.ragged import offsets_of, owners, rows_of

SEEDS = 100
"""So many families are grown, or twice `top` if that is more, and as many of the pairs that just failed the test."""
KEPT = 0.4
"""A longer itemset stands for a pair only if it has this much of the pair's excess."""
MOST_PAIRS = 2_000_000


def find_patterns(tallies: Tallies, question: Question, progress: Progress, across: int | None = None) -> Answer:
    """Find the itemsets that are in more baskets than chance gives, or the pairs that are in fewer.

    `across` is the place of a column of the catalogue, in which the items of a pair must differ.
    """
    search, order = _Search(tallies, question, across), question.order()
    seeds = max(SEEDS, 2 * (question.top or 0))
    progress("Testing pairs", 0, 0)  # 1
    passed, near = search.pairs(seeds)

    ranked = sorted(filter(question.admits, passed), key=order)  # 2
    found = families.of_pairs(ranked, search.counts.tolist(), tallies.attributes)

    if not question.apart:  # 3
        progress("Growing patterns", 0, 0)
        hunches = [Family(pair, []) for pair in near if pair.log_p <= math.log(question.alpha)]
        reach = seeds if question.top else len(found)
        found = search.grown(found[:reach] + hunches) + found[reach:]

    found = families.most_specific(found, tallies.kin) if len(tallies.kin.lineages) > 1 else found  # 4
    found = families.merged(sorted(found, key=lambda family: order(family.head)))
    if not found:
        nearest = min(passed, key=order) if passed else near[0] if near else None
        return Answer([], 0, nearest, not passed and search.is_hopeless())
    first = [Family(head, sorted(set(relatives) - {head}, key=order)) for head, relatives in found[: question.top]]
    return Answer(first, len(found))


class _Search:
    """The steps that need the baskets."""

    def __init__(self, tallies: Tallies, question: Question, across: int | None) -> None:
        self.tallies, self.question, self.counts = tallies, question, tallies.singles.totals()
        self.given = np.isin(np.arange(tallies.items), list(question.containing or ())) | (not question.containing)
        listed = map(tallies.listed.get, tallies.labels)
        values = None if across is None else [(entry and entry.row[across]) or None for entry in listed]
        self.categories = classes(values, tallies.items)
        self.log_limit = cache(self._log_limit)

    def _log_limit(self, size: int) -> float:
        given = len(self.question.containing or ()) or None
        return math.log(self.question.alpha) - log_tests(size, self.tallies.items, containing=given)

    def pairs(self, most: int) -> tuple[list[Finding], list[Finding]]:
        """Return the pairs that pass the test, and the `most` that come nearest to it, the nearest first."""
        passed: list[Finding] = []
        near: list[Finding] = []
        for tested in self._apart() if self.question.apart else self._together():
            passing = tested.log_p <= self.log_limit(2)
            if len(passed) + passing.sum() > MOST_PAIRS:
                remedies = Remedies(Message("raise ", Option("min_count")), Message("ask about ", Option("containing")))
                raise LimitError(f"More than {MOST_PAIRS:,} pairs of items are linked. ", remedies)
            passed += tested.take(passing).findings()
            failed = np.flatnonzero(~passing & (tested.log_p < 0))
            if len(failed) > most:
                failed = failed[tested.log_p[failed] <= np.partition(tested.log_p[failed], most)[most] + 1e-6]
            near += tested.take(failed).findings()
            near = sorted(near, key=lambda pair: (round(pair.log_p, 6), pair.itemset))[:most]
        return self._with_amounts(passed), near

    def _asked(self, items: NDArray[Any], partners: NDArray[Any]) -> Any:
        """Mark the pairs that the question is about, in just one of their two orders. Each starts with a given item."""
        once = (items < partners) | ~self.given[partners]
        return once & (self.categories[items] != self.categories[partners]) & ~self.tallies.kin.of(items, partners)

    def _together(self) -> Iterator[Tested]:
        """Test for "more than chance" each pair that is in enough baskets."""
        tallies, least = self.tallies, self.question.min_count
        frequent = np.flatnonzero(self.given & (self.counts >= least))
        first = 0 if self.question.containing else frequent + 1
        for rows, partners, counts in tallies.partners(frequent[:, None], least, first):
            asked = self._asked(frequent[rows], partners)
            items, partners, counts = frequent[rows[asked]], partners[asked], counts[asked]
            chance = expectation(tallies.singles, partners, items, tallies.totals)
            yield Tested(np.stack([items, partners], 1), counts, chance.expected, chance.log_p(counts))

    def _apart(self) -> Iterator[Tested]:
        """Test for "less than chance" each pair that could pass, but for two values of one column.

        A p-value is at least exp(-2 expected). What chance gives for a pair is at most the geometric mean of what it
        gives for each item with itself, so the items that each can pass with are the first few in that order.
        """
        tallies, strata, needed = self.tallies, Strata.of(self.tallies), -self.log_limit(2) / 2
        columns, norms = classes(tallies.attributes, tallies.items), np.sqrt(self._with_itself.expected)
        order = np.argsort(-norms)
        reach = offsets_of(np.searchsorted(-norms[order], -needed / np.maximum(norms, 1e-9), "right") * self.given)
        for start, stop in even_spans(reach, tallies.items, MOST_PAIRS):
            items = start + owners(reach[start : stop + 1])
            partners = order[np.arange(reach[start], reach[stop]) - reach[items]]
            asked = self._asked(items, partners) & (columns[items] != columns[partners])
            pairs = np.stack([items[asked], partners[asked]], 1)
            pairs = pairs[expectation(tallies.singles, pairs[:, 1], pairs[:, 0], tallies.totals).expected >= needed]
            expected, safe = strata.apart(tallies.singles, pairs[:, 1], pairs[:, 0], strata.takes_room[pairs].all(1))
            counts = tallies.counts(rows_of(np.sort(pairs)))
            yield Tested(pairs, counts, expected, safe.log_p(counts, fewer=True))

    @cached_property
    def _with_itself(self) -> Any:
        items = np.arange(self.tallies.items)
        return expectation(self.tallies.singles, items, items, self.tallies.totals)

    def is_hopeless(self) -> bool:
        """Tell whether no item would pass even with a twin that was in just the same baskets, or in none of them."""
        log_p = self._with_itself.log_p(self.counts * (not self.question.apart), fewer=self.question.apart)
        return not ((log_p <= self.log_limit(2)) & (self._with_itself.variance > 0) & self.given).any()

    def _with_amounts(self, found: list[Finding]) -> list[Finding]:
        if not self.tallies.has_amounts or not found:
            return found
        amounts = self.tallies.amounts(Rows.of(each.itemset for each in found)).tolist()
        return [each._replace(amount=amount) for each, amount in zip(found, amounts, strict=True)]

    def grown(self, seeds: list[Family]) -> list[Family]:
        """Grow the head of each family, and let the longest pattern on its way lead. A family with none is dropped."""
        paths = growing = [[family.head] for family in seeds]
        while growing and len(growing[0]) + 1 < self.question.max_length:
            needed = np.array([KEPT * path[0].excess for path in growing])
            rows, steps = self._best_steps(np.array([path[-1].itemset for path in growing]), needed)
            growing = [growing[row] for row in rows]
            for path, step in zip(growing, self._with_amounts(steps.findings()), strict=True):
                path.append(step)
        kept = []
        for family, path in zip(seeds, paths, strict=True):
            passed = (found for found in path if found.log_p <= self.log_limit(len(found.itemset)))
            if patterns := list(filter(self.question.admits, passed)):
                kept.append(Family(patterns[-1], family.relatives + patterns[:-1]))
        return kept

    def _best_steps(self, parents: NDArray[Any], needed: NDArray[Any]) -> tuple[Any, Tested]:
        """Add to each itemset the item that leaves the highest excess. Return first the numbers of those that grow.

        A step needs enough baskets, the `needed` excess, and a p-value within alpha, uncorrected. It is judged by the
        least surprising way to cut it in two (Webb, 2010).
        """
        tallies, log_alpha = self.tallies, math.log(self.question.alpha)
        blocks = tallies.partners(parents, np.maximum(np.ceil(needed), self.question.min_count))
        rows, items, counts = map(np.concatenate, zip(*blocks, strict=True))
        # Most items merely ride along. That shows in the split that needs no further tally.
        sets = stacked(tallies.singles, tallies.by_stratum(rows_of(parents)))
        chance = expectation(sets, tallies.items + rows, items, tallies.totals)
        kept = (counts - chance.expected >= needed[rows]) & (chance.log_p(counts) <= log_alpha)
        kept &= ~tallies.kin.of(parents[rows], items[:, None]).any(1)
        rows, items, counts = rows[kept], items[kept], counts[kept]

        itemsets, places = np.sort(np.column_stack([parents[rows], items])), range(parents.shape[1] + 1)
        rights = [right for size in places[1:] for right in combinations(places[1:], size)]
        splits = [(tuple(place for place in places if place not in right), right, ()) for right in rights]
        expected, log_p = by_splits(tallies, itemsets, counts, splits)
        excess = counts - expected.max(0)
        ranked = np.lexsort((items, -excess.round(6), rows))
        ranked = ranked[((excess >= needed[rows]) & (log_p <= log_alpha))[ranked]]
        growing, best = np.unique(rows[ranked], return_index=True)
        return growing, Tested(itemsets, counts, expected.max(0), log_p).take(ranked[best])
