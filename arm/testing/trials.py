"""Running a strategy on one case. Each trial raises `Mismatch` where the answer is wrong.

A trial asks its oracle first, which refuses a case that a reduction has made too large.
"""

import time
from collections import Counter
from collections.abc import Iterable
from itertools import groupby, islice, pairwise
from typing import Any, TypeVar

from arm.mining import registry
from arm.mining.answering import BasketCount, TableCount, find_itemsets, find_rules
from arm.mining.ordering import itemset_table
from arm.query import Query, RuleQuery, Run
from arm.strategies import bound
from arm.tables import Itemset, Rows
from arm.testing.oracles import Rule, counted, level, oracle_for
from arm.testing.verdicts import Mismatch, expect_none, expect_same

_Member = TypeVar("_Member")
_RUN = Run(limit=1_000_000)


def _listed(answer: Iterable[_Member], due: int = _RUN.limit) -> list[_Member]:
    """Collect an answer that might never end, up to well past the length that is due."""
    return list(islice(answer, 2 * due + 100))


def mines(miner: Any, baskets: list[Itemset], query: Query) -> None:
    """Judge the miner's own output, before the core has tidied it."""
    right = oracle_for(baskets).itemsets(baskets, query)
    expect_same(_listed(miner.mine(Rows.of(baskets), query, _RUN), len(right)), right, "(itemset, count)")


def answers(miner: Any, baskets: list[Itemset], query: Query, workers: int = 1) -> None:
    """Judge the answer that a user gets: what the miner declares, and what the core derives from it."""
    right = oracle_for(baskets).itemsets(baskets, query)
    given = find_itemsets(miner, Rows.of(baskets), query, _RUN._replace(workers=workers))
    expect_same(list(given), right, "(itemset, count)", ordered=True)


def finds(finder: Any, baskets: list[Itemset], query: Query, wanted: RuleQuery) -> None:
    """Judge a finder's rules, given the right itemsets."""
    oracle = oracle_for(baskets)
    right, table = oracle.rules(baskets, query, wanted), itemset_table(oracle.itemsets(baskets, query), _RUN)
    count = TableCount(table) if query.keeps_subsets else BasketCount(Rows.of(baskets))
    found = find_rules(finder, table, wanted, count, _RUN)
    sets, counts = list(found.sets.rows), found.sets.counts
    given = [
        Rule(sets[antecedent], sets[consequent], (counts[itemset], counts[antecedent], counts[consequent]))
        for itemset, antecedent, consequent in zip(found.itemsets, found.antecedents, found.consequents, strict=True)
    ]
    expect_same(given, right, "rules", ordered=True)


def counts(counter: Any, baskets: list[Itemset], candidates: list[Itemset]) -> None:
    """Ask for the candidates a size at a time, as Apriori does, and then for a few as they come.

    Meanwhile the counter has a second index, as it has of another partition.
    """
    count, right = counter.index(Rows.of(baskets)), counted(tuple(baskets))
    counter.index(Rows.of([(0,)]))
    for batch in [*(list(alike) for _, alike in groupby(sorted(candidates, key=len), len)), candidates[:10]]:
        given = _listed(count(list(batch)), len(batch))
        if len(given) != len(batch):
            raise Mismatch(f"{len(given)} counts for {len(batch)} candidates")
        expect_same(list(zip(batch, given, strict=True)), [(c, right[c]) for c in batch], "(candidate, count)")


def generates(generator: Any, baskets: list[Itemset], query: Query, k: int) -> None:
    """Judge the candidates from the frequent k-itemsets."""
    frequent, next_level = (level(baskets, query.min_support, size) for size in (k, k + 1))
    generate = bound(generator, Rows.of(baskets), query.min_count(len(baskets)))
    made = _listed(generate(frequent, sorted(set().union(*baskets)))) if frequent else []
    malformed = (c for c in made if len(c) != k + 1 or c != tuple(sorted(set(c))))
    expect_none(malformed, f"candidates that are not ascending tuples of {k + 1} items")
    expect_none((c for c, times in Counter(made).items() if times > 1), "repeated candidates")
    expect_none(sorted(set(next_level).difference(made)), "frequent itemsets that are not candidates")


def drives(strategy: Any, baskets: list[Itemset], query: Query, **son: int) -> None:
    """Mine with this strategy inside Apriori or, given SON's settings, inside SON."""
    mines(registry.built_in("son" if son else "apriori")(**{strategy.kind: strategy}, **son), baskets, query)


def assigns(partitioner: Any, baskets: list[Itemset], query: Query, parts: int, seed: int) -> None:
    """Deal twice. The parts may be uneven, or empty: SON is exact with any."""
    assign = bound(partitioner, Rows.of(baskets), query.min_count(len(baskets)))
    first, second = (_listed(assign(len(baskets), parts, seed), len(baskets)) for _ in range(2))
    if len(first) != len(baskets):
        raise Mismatch(f"a part for {len(first)} baskets, not for {len(baskets)}")
    expect_none((part for part in dict.fromkeys(first) if part not in range(parts)), f"parts outside range({parts})")
    moved = (number for number, part in enumerate(first) if second[number : number + 1] != [part])
    expect_none(moved, "baskets that the same seed puts in another part")


def maps(executor: Any, baskets: list[Itemset], parts: int, workers: int) -> None:
    """Cut the baskets into parts, each of which starts with its own number, and have each sent back."""
    cuts = pairwise(len(baskets) * number // max(parts, 1) for number in range(parts + 1))
    pieces = [Rows.of([(number,), *baskets[start:stop]]) for number, (start, stop) in enumerate(cuts)]
    given = _listed(executor.map(_echo, pieces, _RUN._replace(workers=workers)), parts)
    expect_same([result[0] for result in given], range(parts), "results, by the number of their part", ordered=True)
    changed = (number for number, baskets in given if baskets != list(pieces[number]))
    expect_none(changed, "parts whose baskets came back changed")


def _echo(part: Rows) -> tuple[int, list[Itemset]]:
    """The first part takes the longest, so that the tasks do not end in the order in which they began."""
    (number,) = part[0]
    time.sleep(0.05 * (number == 0))
    return number, list(part)


def passes_failure_on(executor: Any, parts: list[list[Itemset]]) -> None:
    """Run `max`, which fails on an empty part."""
    try:
        given = _listed(executor.map(max, [Rows.of(part) for part in parts], _RUN))
    except Exception:
        return
    raise Mismatch(f"no error, but the results {given}")
