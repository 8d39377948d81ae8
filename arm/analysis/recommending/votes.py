"""The loops of the recommender, which `model` explains and calls. Each runs as plain Python or as a kernel.

A table is a pair of arrays: row `i` is `items[offsets[i]:offsets[i + 1]]`. `baskets` has a row of items for each
basket, and `holders` a row of baskets for each item. A working array is left as it was found.
"""

from typing import Any, NamedTuple

import numpy as np

Array = Any
Table = tuple[Array, Array]

NOBODY = -1
"""The voter for an item that nothing in the cart voted for."""


class Links(NamedTuple):
    """For `k < sizes[i]`, item `i` votes for the item `targets[i, k]` with `weights[i, k]`."""

    sizes: Array
    targets: Array
    weights: Array


class Sales(NamedTuple):
    """The vote that each item gets for selling well, and the items that ever sold, best first."""

    votes: Array
    ranking: Array


def count_pairs(first: int, stop: int, baskets: Table, pairs: Array) -> None:
    """Add a range of baskets to a matrix of items by items."""
    offsets, items = baskets
    for basket in range(first, stop):
        for one in range(offsets[basket], offsets[basket + 1]):
            for other in range(offsets[basket], offsets[basket + 1]):
                pairs[items[one], items[other]] += 1


def invert(matrix: Array) -> None:
    """Invert a positive definite matrix in place, as Gauss and Jordan did. LAPACK would not keep to `workers`."""
    for pivot in range(len(matrix)):
        scale, matrix[pivot, pivot] = matrix[pivot, pivot], 1
        leading = matrix[pivot] / scale
        for row in range(len(matrix)):
            factor, matrix[row, pivot] = matrix[row, pivot], 0
            remainder = matrix[row]
            remainder -= factor * leading
        for column in range(len(matrix)):
            matrix[pivot, column] = leading[column]


def choose_links(first: int, stop: int, baskets: Table, holders: Table, says: Array, damp: Array, links: Links) -> None:
    """Link each of a range of items to its strongest companions: `damp[other]` times what their shared baskets say."""
    (offsets, items), (starts, holding) = baskets, holders
    shared, met = np.zeros(len(damp)), np.zeros(len(damp) + 1, np.uint32)
    for item in range(first, stop):
        found = 0
        for basket in holding[starts[item] : starts[item + 1]]:
            say = says[basket]
            if say > 0:
                for place in range(offsets[basket], offsets[basket + 1]):
                    other = met[found] = items[place]
                    found += shared[other] == 0
                    shared[other] += say
        targets, strengths, size = links.targets[item], links.weights[item], 0
        for other in met[:found]:
            strength, shared[other] = shared[other] * damp[other], 0
            if other != item and strength > strengths[-1]:  # insert it in order, and let the weakest fall off
                size = min(size + 1, len(targets))
                at = size - 1
                while at > 0 and strengths[at - 1] < strength:
                    targets[at], strengths[at] = targets[at - 1], strengths[at - 1]
                    at -= 1
                targets[at], strengths[at] = other, strength
        links.sizes[item] = size


def learn_weights(first: int, stop: int, baskets: Table, basket_pace: Array, item_pace: Array, links: Links) -> None:
    """Let the items of each of a range of baskets vote, and move their weights a step against the error.

    The right answer is 1 for an item in the basket and 0 for any other. No item votes for itself.
    """
    (offsets, items), (sizes, targets, weights) = baskets, links
    error = np.zeros(len(sizes))
    for basket in range(first, stop):
        held = items[offsets[basket] : offsets[basket + 1]]
        for item in held:
            error[item] -= 1
            for k in range(sizes[item]):
                error[targets[item, k]] += weights[item, k]
        for item in held:
            step = min(basket_pace[basket] * item_pace[item], 1 / len(held))  # so the steps together never overshoot
            for k in range(sizes[item]):
                weights[item, k] -= step * error[targets[item, k]]
        for item in held:
            error[item] = 0
            for k in range(sizes[item]):
                error[targets[item, k]] = 0


def similar_baskets(
    cart: Array, holders: Table, rarity: Array, brevity: Array, overlap: Array, reach: int, cutoff: float
) -> tuple[Array, Array, Array]:
    """Return the baskets that are most like a cart, their likeness, and the first item of the cart that led to each.

    It looks at `reach` baskets of each item, and keeps those whose likeness is at least `cutoff` of the greatest.
    """
    starts, holding = holders
    room = min(len(cart) * reach, len(overlap)) + 1
    met, likeness, leads = np.empty(room, np.uint32), np.empty(room), np.empty(room, np.uint32)
    found = 0
    for item in cart:
        for basket in holding[starts[item] : min(starts[item] + reach, starts[item + 1])]:
            met[found], leads[found] = basket, item
            found += overlap[basket] == 0
            overlap[basket] += rarity[item]
    greatest, kept = 0.0, 0
    for at in range(found):
        likeness[at], overlap[met[at]] = overlap[met[at]] * brevity[met[at]], 0
        greatest = max(greatest, likeness[at])
    for at in range(found):
        met[kept], likeness[kept], leads[kept] = met[at], likeness[at] / greatest, leads[at]
        kept += likeness[kept] >= cutoff
    return met[:kept], likeness[:kept], leads[:kept]


def tally(
    cart: Array,
    barred: Array,
    links: Links,
    baskets: Table,
    similar: tuple[Array, Array, Array],
    sales: Sales,
    ballot: Array,
    n: int,
) -> tuple[Array, Array, Array]:
    """Return up to `n` items with the most votes, their sums, and the item of the cart behind each one's largest vote.

    No item of `barred` is returned. `similar` holds baskets, the vote of each, and its item of the cart. `ballot` has
    a row for each item: whether it has been met, the sum of its votes, the largest, and who cast that.
    """
    (offsets, items), (sizes, targets, weights), (chosen, votes, leads) = baskets, links, similar
    (for_sales, best_sellers), met, found = sales, np.empty(len(ballot), np.uint32), 0

    def vote(item: int, amount: float, voter: int, found: int) -> int:
        if not ballot[item, 0]:
            met[found], found = item, found + 1
            ballot[item, 0], ballot[item, 1], ballot[item, 2], ballot[item, 3] = 1, for_sales[item], 0, NOBODY
        ballot[item, 1] += amount
        if amount > ballot[item, 2]:
            ballot[item, 2], ballot[item, 3] = amount, voter
        return found

    for at in range(len(chosen)):
        amount, voter = votes[at], leads[at]
        for place in range(offsets[chosen[at]], offsets[chosen[at] + 1]):
            found = vote(items[place], amount, voter, found)
    for item in barred:
        found = vote(item, -np.inf, item, found)
    for voter in cart:
        for k in range(sizes[voter]):
            if for_sales[targets[voter, k]]:  # what never sold is not offered
                found = vote(targets[voter, k], weights[voter, k], voter, found)
    for item in best_sellers[: n + found]:  # enough to hold `n` that have had no vote, and so none against them
        found = vote(item, 0.0, item, found)

    best, sums, voters, size = np.empty(n, np.uint32), np.full(n, -np.inf), np.empty(n, np.int32), 0
    for item in met[:found]:
        ballot[item, 0] = 0
        if ballot[item, 1] > sums[-1]:
            size = min(size + 1, n)
            at = size - 1
            while at > 0 and sums[at - 1] < ballot[item, 1]:
                best[at], sums[at], voters[at] = best[at - 1], sums[at - 1], voters[at - 1]
                at -= 1
            best[at], sums[at], voters[at] = item, ballot[item, 1], ballot[item, 3]
    return best[:size], sums[:size], voters[:size]


def count_shared(holders: Table, rare: int, common: int) -> int:
    """Count the baskets that hold both of two items."""
    starts, holding = holders
    count, at, last = 0, starts[common], starts[common + 1] - 1
    for basket in holding[starts[rare] : starts[rare + 1]]:
        while at + 32 < last and holding[at + 32] < basket:
            at += 32
        while at < last and holding[at] < basket:
            at += 1
        count += holding[at] == basket
    return count
