"""Ranking the items that rules offer for a cart.

A rule applies when the cart holds its whole antecedent, and then offers each item of its consequent that the cart
lacks. Each antecedent is filed under its rarest item, so a cart meets few that it does not hold.
"""

from collections.abc import Collection
from typing import Any

import numpy as np

from arm.analysis.rule import Recommendation, RuleSet
from arm.analysis.selection import best
from arm.runtime.loops import plain_or_compiled
from arm.tables import Item
from arm.tables.ragged import offsets_of, owners, taken, used


class RuleIndex:
    """An index of rules, which are ranked `by` a measure."""

    def __init__(self, rules: RuleSet, by: str) -> None:
        self._rules = rules = rules.take(best(rules, by))
        self._scores, self._made = rules.columns([by])[by], dict[int, Recommendation]()
        sets, (_, antecedents, consequents), width = rules.table.sets, rules.table.arrays(), len(rules.origin.labels)

        # An offer is a rule and one item of its consequent. Offers are numbered best first.
        offsets, self._items = taken(sets.rows, consequents).arrays()
        self._positions = owners(offsets)
        # Only the best offer of an item by an antecedent can ever win.
        pairs, offers = np.unique(antecedents[self._positions] * np.int64(width) + self._items, return_index=True)
        distinct = used(len(sets), antecedents)
        self._offers = np.append(pairs.searchsorted(distinct * width), len(pairs)), offers, self._items[offers]

        self._given = starts, items = taken(sets.rows, distinct).arrays()
        rarest = np.minimum.reduceat(np.bincount(items)[items] * width + items, starts[:-1]) % max(width, 1)
        self._filed = offsets_of(np.bincount(rarest, minlength=width)), rarest.argsort(kind="stable")

    def offers(self, cart: Collection[Item], n: int) -> list[Recommendation]:
        """Return up to `n` items for a cart of distinct ones, each with the best rule that offers it."""
        search = plain_or_compiled(_best_offers, 5 + len(self._offers[1]) / 10)
        offers = sorted(search(np.fromiter(cart, np.int64), self._filed, self._given, self._offers))[:n]
        return [self._made.get(offer) or self._make(offer) for offer in offers]

    def _make(self, offer: int) -> Recommendation:
        position, item = self._positions[offer], self._rules.origin.labels[self._items[offer]]
        self._made[offer] = Recommendation(item, self._scores[position].item(), *self._rules.each([position]))
        return self._made[offer]


def _best_offers(cart: Any, filed: Any, given: Any, offers: Any) -> list[int]:
    """Return the best offer of each item. Antecedents are `filed` by item. Each has `given` items and `offers`."""
    (drawers, antecedents), (starts, items), (firsts, numbers, offered) = filed, given, offers
    held, best, met = np.zeros(len(drawers), np.bool_), np.empty(len(drawers), np.int64), []
    for item in cart:
        held[item] = True
    seen = held.copy()
    for item in cart:
        for antecedent in antecedents[drawers[item] : drawers[item + 1]]:
            place = starts[antecedent]
            while place < starts[antecedent + 1] and held[items[place]]:
                place += 1
            for at in range(firsts[antecedent], firsts[antecedent + 1] if place == starts[antecedent + 1] else 0):
                if not seen[offered[at]]:
                    seen[offered[at]], best[offered[at]] = True, numbers[at]
                    met.append(offered[at])
                best[offered[at]] = min(best[offered[at]], numbers[at])
    return [best[item] for item in met]
