"""Dealing the baskets out at random."""

import random
from collections.abc import Iterator
from itertools import chain

from arm.strategies import Partitioner

_DECK = 16_384


class Random(Partitioner):
    """Makes each part a fair sample, whatever the order of the baskets.

    It deals from a shuffled deck that holds each part equally often. A long stream gets the same deck again, cut at a
    new place each time, which takes constant memory and no random number for each basket.

    >>> sorted(Random().assign(total=7, parts=3, seed=0))
    [0, 0, 0, 1, 1, 2, 2]
    """

    name = "random"
    summary = "Deals the baskets to equal parts at random, from a seed"

    def assign(self, total: int, parts: int, seed: int) -> Iterator[int]:
        chance = random.Random(seed)

        def shuffled(size: int) -> list[int]:
            return chance.sample([card % parts for card in range(size)], size)

        size = parts * max(1, _DECK // parts)
        rounds, rest = divmod(total, size)
        deck, last = shuffled(size if rounds else 0), shuffled(rest)
        cuts = (chance.randrange(size) for _ in range(rounds))
        return chain(chain.from_iterable(deck[cut:] + deck[:cut] for cut in cuts), last)
