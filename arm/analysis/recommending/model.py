"""Scoring items by all the evidence in a cart. A score is a weighted mean of three guesses that the item belongs.

1. Links. Each item has weighted links to others, and the cart's items add theirs up. The weights are fitted by least
   squares, so ten items that always sell together do not count as ten witnesses. In a small catalogue that is done
   exactly, for all pairs. In a large one it is done step by step, for a few companions of each item.
2. Similar baskets. The past baskets that are most like the cart vote for what else they hold. They know what a
   combination of items means, which no pair does.
3. Sales. The share of all baskets that hold the item, which decides where the cart says little.

The constants were chosen on public data; docs/recommending.md says how.
"""

from collections.abc import Collection
from typing import Any

import numpy as np

from arm.analysis.recommending import votes
from arm.analysis.rule import Recommendation, Rule, rule_of
from arm.data.baskets import Baskets
from arm.data.label_index import classes
from arm.data.regrouping import transposed
from arm.runtime.loops import blocks, plain_or_compiled
from arm.runtime.threads import cores, even_spans, in_threads
from arm.tables import Item, Rows
from arm.tables.ragged import taken

SMALL = 1000  # items; solving exactly takes the cube of this many steps
PENALTY = 100  # on the squares of exact weights, which holds back those that few baskets speak for
LINKS = 32  # from each item of a large catalogue
LARGEST = 200  # a larger basket says next to nothing about each of its many pairs, and chooses no links
PACE = 0.2  # of learning, at the start; it falls evenly to 0
REACH = 1000  # the baskets to look at for each item of a cart
CUTOFF = 0.3  # a basket votes if its likeness is at least this share of the greatest
DOUBT = 3.0  # as many baskets again vote for nothing, so that one lone basket does not count as certainty
SALES = 0.5  # the weight of the third guess, where the second has 1, and the first 1 or, if exact, 2

_REMEMBERED = 1 << 17  # reasons


def _table(rows: Rows) -> votes.Table:
    offsets, items = rows.arrays()
    return offsets, items.view(np.uint32)  # a kernel is quicker with an index that cannot be negative


class Model:
    """What was learned from some baskets."""

    def __init__(self, baskets: Baskets) -> None:
        self.labels, self.total = baskets.labels, len(baskets)
        offsets, items = baskets.rows.arrays()
        self._counts = np.bincount(items, minlength=len(self.labels))
        ranking = np.argsort(-self._counts, kind="stable")[: np.count_nonzero(self._counts)]
        self._sales = votes.Sales(SALES * self._counts / max(self.total, 1), ranking.astype(np.uint32))

        # Shuffled, so that the order of the file sways neither the learning nor the baskets within reach.
        order = np.random.RandomState(0).permutation(np.flatnonzero(np.diff(offsets) > 1))
        rows, width = taken(baskets.rows, order), len(self.labels)
        self._work = LINKS * len(rows.items)  # of each step below
        self._baskets, self._holders = _table(rows), _table(transposed(rows, width))
        sizes, counts = np.diff(self._baskets[0]), np.diff(self._holders[0])

        if len(self.labels) <= SMALL:
            self._links, self._weight = self._exact_links(), 3 + SALES
        else:
            self._links, self._weight = self._first_links(sizes), 2 + SALES
            self._learn(sizes, counts)
        self._rarity, self._brevity = (counts + 3.0) ** -0.25, sizes**-0.5
        self._columns = classes(baskets.attributes, len(self.labels)) if baskets.attributes else None
        self._reasons: dict[tuple[Item, Item], Rule] = {}
        self._spare: list[tuple[Any, Any]] = []  # working arrays, of which each thread takes its own

    def _exact_links(self) -> votes.Links:
        """Link every item to every other, with twice the weights of EASE (Steck 2019)."""
        width = len(self.labels)
        matrix = np.zeros((width, width))
        for first, stop in blocks(len(self._baskets[0]) - 1):
            plain_or_compiled(votes.count_pairs, self._work)(first, stop, self._baskets, matrix)
        np.fill_diagonal(matrix, self._counts + PENALTY)
        plain_or_compiled(votes.invert, width**3 / 2)(matrix)
        everything = np.tile(np.arange(width, dtype=np.uint32), (width, 1))  # a cart is never offered its own items
        return votes.Links(np.full(width, width, np.uint32), everything, -2 * matrix / matrix.diagonal())

    def _first_links(self, sizes: Any) -> votes.Links:
        """Choose each item's links, with the square of their confidence as a first weight."""
        shape = len(self.labels), LINKS
        links = votes.Links(np.zeros(shape[0], np.uint32), np.zeros(shape, np.uint32), np.zeros(shape))
        says = (sizes <= LARGEST) / (sizes - 1)  # each item of a basket has one say, shared among its companions
        weight = np.bincount(self._baskets[1], says.repeat(sizes), shape[0]) + 1.0
        damp = weight**-0.5  # or every item would link to the same best sellers
        choose = plain_or_compiled(votes.choose_links, self._work)
        spans = even_spans(self._holders[0], 4 * cores() + len(sizes) // 50_000)
        in_threads(lambda span: choose(*span, self._baskets, self._holders, says, damp, links), spans, cores())
        links.weights[:] = (links.weights / damp[links.targets] / weight[:, None]) ** 2
        return links

    def _learn(self, sizes: Any, counts: Any) -> None:
        """Go through the baskets once. Steps get smaller as it goes, and are smaller for an item that gets many."""
        paces = np.linspace(PACE, 0, len(sizes), endpoint=False), (counts + 10.0) ** -0.5
        for first, stop in blocks(len(sizes)):
            plain_or_compiled(votes.learn_weights, self._work)(first, stop, self._baskets, *paces, self._links)

    def offers(self, cart: Collection[Item], n: int) -> list[Recommendation]:
        """Return the `n` best items for a cart of distinct ones, each with its score and its main reason."""
        if not (n := min(n, len(self.labels))):
            return []
        items = np.fromiter(cart, np.uint32, len(cart))
        items = items[np.lexsort((items, self._counts[items]))]  # so a similar basket is credited to its rarest item
        try:
            overlap, ballot = self._spare.pop()
        except IndexError:
            overlap, ballot = np.zeros(len(self._brevity)), np.zeros((len(self.labels), 4))
        work = min(REACH * len(cart), len(self._baskets[1]))
        find, tally = plain_or_compiled(votes.similar_baskets, work), plain_or_compiled(votes.tally, work)
        similar, likeness, leads = find(items, self._holders, self._rarity, self._brevity, overlap, REACH, CUTOFF)
        say = likeness * likeness * likeness
        voting = similar, say / (say.sum() + DOUBT), leads
        barred = items
        if self._columns is not None:  # a row of a table has one value in each column
            barred = np.flatnonzero(np.isin(self._columns, self._columns[items])).astype(np.uint32)
        best, sums, voters = tally(items, barred, self._links, self._baskets, voting, self._sales, ballot, n)
        self._spare.append((overlap, ballot))
        return [
            Recommendation(self.labels[item], score, self._reasons.get((voter, item)) or self._reason(voter, item))
            for item, score, voter in zip(best.tolist(), (sums / self._weight).tolist(), voters.tolist(), strict=True)
        ]

    def _reason(self, voter: Item, item: Item) -> Rule:
        """Return the rule from one item to another. Where that is no likelier for it, it is just a best seller."""
        count, label = int(self._counts[item]), self.labels[item]
        rule = rule_of((), (label,), count, self.total, count, self.total)
        if voter != votes.NOBODY:
            given = int(self._counts[voter])
            pair = (voter, item) if given < count else (item, voter)
            both = int(plain_or_compiled(votes.count_shared, min(given, count))(self._holders, *pair))
            if both * self.total > given * count:
                rule = rule_of((self.labels[voter],), (label,), both, given, count, self.total)
        if len(self._reasons) >= _REMEMBERED:
            self._reasons.clear()
        self._reasons[voter, item] = rule
        return rule
