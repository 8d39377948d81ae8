"""The large inputs of the checks. Each shape goes far along one axis on which real code breaks.

A shape stays small along the other axes, so that a plain strategy is quick on it. Each is drawn once for a seed.
The functions at the end give the cases of one check, and the largest of them only if `full`.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import combinations
from math import nextafter
from random import Random

from arm.query import Query, RuleQuery
from arm.testing.oracles import BITSETS
from arm.testing.verdicts import Case

_SCANS = 2_000_000
"""The most candidates times baskets that a counter is given."""


def _case(baskets: Iterable[Iterable[int]], min_count: int) -> Case:
    listed = [tuple(sorted(set(basket))) for basket in baskets]
    return {"baskets": listed, "query": Query(min_count / len(listed))}


def large_ids(chance: Random) -> Case:
    """Ids past 65,536, among them some that are the same in their lowest 8 or 16 bits."""
    ids = [low + high for low in chance.sample(range(256), 4) for high in (0, 2**8, 2**15, 2**16, 2**17)]
    return _case((chance.sample(ids, chance.randint(1, 7)) for _ in range(150)), 4)


def dense(chance: Random) -> Case:
    """Few items and much overlap. Item 0 is in every basket, and item 11 always goes with item 1."""
    baskets = [[item for item in range(11) if chance.random() < 1 - item / 16] for _ in range(600)]
    return _case(([*basket, 11] if 1 in basket else basket for basket in baskets), 180)


def skewed(chance: Random) -> Case:
    """A shop: a few items are in most baskets, habits drift from the first basket to the last, and some are long."""
    items, weights = chance.sample(range(120), 120), [1 / rank for rank in range(1, 121)]
    habits = [chance.sample(items, chance.randint(2, 5)) for _ in range(20)]
    return _case(
        (
            habits[number // 100 + chance.randrange(6)] * chance.randrange(2)
            + chance.choices(items, weights, k=50 if number % 300 == 299 else chance.randrange(6))
            for number in range(1500)
        ),
        15,
    )


def many_items(chance: Random) -> Case:
    """300 frequent items, each in just two baskets, among 800 that are in one."""
    items = chance.sample(range(1100), 1100)
    triples = 2 * [items[start : start + 3] for start in range(0, 300, 3)]
    return _case((triple + items[300 + number :: 200] for number, triple in enumerate(triples)), 2)


def long_baskets(chance: Random) -> Case:
    """A basket of 1,100 items, and shorter ones, without which no pair is frequent. No triple is a candidate."""
    items = chance.sample(range(1470), 1470)
    long = [items[:1100], items[1100:1400], items[1400:]]
    pairs = [basket[start : start + 2] for basket in long for start in range(0, len(basket), 20)]
    return _case([*pairs[::2], *long, *pairs[1::2]], 2)


def long_itemsets(chance: Random, length: int = 13) -> Case:
    """One frequent itemset of this length. A few baskets lack one or two of its items, so that counts differ."""
    whole = chance.sample(range(2 * length), length)
    return _case([whole[1:], whole, whole[:-1], whole[2:], whole], 2)


def many_baskets(chance: Random) -> Case:
    """70,000 baskets, most of them alike, so that even the minimum count is past 65,536."""
    baskets = [[item for item in range(4) if chance.random() > 0.006 + item / 200] for _ in range(70_000)]
    return _case(baskets, sum(basket[-3:] == [1, 2, 3] for basket in baskets))


def most_items(chance: Random) -> Case:
    """1,120 frequent items, which make over 600,000 pairs."""
    items = chance.sample(range(1120), 1120)
    return _case((items[start : start + 7] for start in range(0, 1120, 7)), 1)


def most_baskets(chance: Random) -> Case:
    """140,000 baskets, and a minimum count of 2 that eight pairs just reach."""
    baskets: list[tuple[int, ...]] = [(item,) for item in chance.choices(range(2), k=140_000)]
    for number, place in enumerate([0, -1, *chance.sample(range(1, 139_999), 14)]):
        baskets[place] = 0, 2 + number // 2
    return _case(baskets, 2)


@lru_cache(maxsize=32)
def drawn(shape: Callable[..., Case], seed: int, *size: int) -> Case:
    """Return a shape's case for a seed."""
    return shape(Random(seed), *size)


def for_miners(seed: int, full: bool = False) -> Iterator[Case]:
    """Every shape, the quickest first. The largest has over 100,000 itemsets."""
    shapes = large_ids, dense, skewed, many_items, long_baskets, long_itemsets, many_baskets
    yield from (drawn(shape, seed) for shape in shapes)
    if full:
        yield from (drawn(most_items, seed), drawn(most_baskets, seed), drawn(long_itemsets, seed, 17))


def of_other_forms(seed: int, full: bool) -> Iterator[Case]:
    """Closed and maximal itemsets and bounds on the length, on several workers."""
    forms: list[Case] = [{"only": "closed"}, {"only": "maximal"}, {"min_length": 2, "max_length": 3}]
    for case in (drawn(shape, seed) for shape in (large_ids, dense, skewed, many_items)):
        yield from ({**case, "query": case["query"]._replace(**form), "workers": 3} for form in forms)


def for_generators(seed: int, full: bool) -> Iterator[Case]:
    """Each level of each shape that has a next one, and a level of itemsets that are wider than a word."""
    for case in for_miners(seed):
        yield from ({**case, "k": k} for k in range(1, len(BITSETS.itemsets(**case)[-1][0])))
    yield {**drawn(long_itemsets, seed, 70), "k": 68}
    yield from ({**drawn(shape, seed), "k": 1} for shape in (most_items, most_baskets) if full)


def for_counters(seed: int, full: bool) -> Iterator[Case]:
    """Each shape's frequent itemsets and some that are near them; very long candidates; and very many."""
    chance = Random(seed)
    for case in [*for_miners(seed), drawn(most_baskets, seed)] if full else for_miners(seed):
        baskets, frequent = case["baskets"], [itemset for itemset, _ in BITSETS.itemsets(**case)]
        items = sorted(set().union(*baskets))
        near = sorted({tuple(sorted({*itemset[1:], chance.choice(items)})) for itemset in frequent}.union(frequent))
        yield {"baskets": baskets, "candidates": chance.sample(near, min(len(near), _SCANS // len(baskets)))}
    for length in (70, 300):
        baskets = drawn(long_itemsets, seed, length)["baskets"]
        yield {"baskets": baskets, "candidates": [*sorted(set(baskets)), *combinations(baskets[1], length - 1)]}
    crowded = [tuple(sorted(chance.sample(range(370), 60))) for _ in range(12)]
    yield {"baskets": crowded, "candidates": chance.sample(list(combinations(range(370), 2)), 68_000)}


def for_finders(seed: int, full: bool) -> Iterator[Case]:
    """Thresholds at, and a hair above, a confidence that occurs; itemsets that are long; and 173,052 rules."""
    for case in (drawn(shape, seed) for shape in (large_ids, skewed, many_items, many_baskets)):
        rules = BITSETS.rules(**case, wanted=RuleQuery(0.0, max_consequent=1))
        tie = sorted(rule.counts[0] / rule.counts[1] for rule in rules)[2 * len(rules) // 3]
        yield from ({**case, "wanted": RuleQuery(least)} for least in sorted({tie, min(1, nextafter(tie, 2))}))
    common = [item for item, _ in Counter(sum(drawn(large_ids, seed)["baskets"], ())).most_common(6)]
    yield {**drawn(large_ids, seed), "wanted": RuleQuery(0.3, consequent=frozenset(common))}
    for length, most in [(12, None), (35, 2), (70, 1), (300, 1)]:
        case = drawn(long_itemsets, seed, length)
        yield {**case, "query": case["query"]._replace(only="maximal"), "wanted": RuleQuery(0.6, most)}
    if full:
        yield {**drawn(long_itemsets, seed, 11), "wanted": RuleQuery(0.1)}


def for_partitioners(seed: int, full: bool) -> Iterator[Case]:
    """Every shape, in few parts and in many."""
    return ({**case, "parts": parts, "seed": seed} for case in for_miners(seed) for parts in (7, 300))


def for_son(seed: int, full: bool) -> Iterator[Case]:
    """One case, since each task may cost an executor a new process."""
    yield {**drawn(many_baskets, seed), "partitions": 2}


def for_executors(seed: int, full: bool) -> Iterator[Case]:
    """More parts than workers, and parts that are larger than a pipe's buffer."""
    for shape, parts in (large_ids, 12), (many_baskets, 3):
        yield {"baskets": drawn(shape, seed)["baskets"], "parts": parts, "workers": 2}
