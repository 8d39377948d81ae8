"""Strategies work with each other, and through the public functions."""

from itertools import chain, product, repeat

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arm
from arm.mining import registry
from arm.query import Query, RuleQuery, Run
from arm.runtime import engine
from arm.strategies import bound
from arm.tables import Rows
from arm.testing import cases, trials
from arm.testing.oracles import BRUTE_FORCE, MLXTEND

GENERATORS, COUNTERS, PARTITIONERS, MINERS, FINDERS = map(
    registry.names, ["generator", "counter", "partitioner", "miner", "finder"]
)
few = settings(max_examples=settings().max_examples // 3)
some_items = cases.baskets.filter(any)


@pytest.mark.parametrize(("generator", "counter"), list(product(GENERATORS, COUNTERS)))
@few
@given(cases.baskets, cases.plain_queries)
def test_every_generator_with_every_counter_matches_mlxtend(generator, counter, baskets, query):
    trials.mines(registry.get("apriori", generator=generator, counter=counter), baskets, query)


@pytest.mark.parametrize("partitioner", PARTITIONERS)
@given(cases.baskets, cases.plain_queries, st.sampled_from(MINERS), st.sampled_from(COUNTERS), cases.partitions)
def test_son_matches_mlxtend_with_any_miner_and_counter(partitioner, baskets, query, miner, counter, partitions):
    son = registry.get("son", miner=miner, counter=counter, partitioner=partitioner, partitions=partitions)
    trials.mines(son, baskets, query)


@pytest.mark.parametrize("partitioner", PARTITIONERS)
@given(cases.baskets, cases.any_queries, cases.partitions)
def test_son_answers_every_query_over_several_partitions(partitioner, baskets, query, partitions):
    trials.answers(registry.get("son", partitioner=partitioner, partitions=partitions), baskets, query)


@pytest.mark.parametrize("partitioner", PARTITIONERS)
@few
@given(cases.baskets, cases.plain_queries, cases.seeds)
def test_pass_one_is_a_superset_for_every_number_of_partitions(partitioner, baskets, query, seed):
    frequent = {itemset for itemset, _ in BRUTE_FORCE.itemsets(baskets, query)}
    for partitions in range(1, len(baskets) + 4):
        son = registry.get("son", partitioner=partitioner, partitions=partitions, seed=seed)
        assert frequent <= {each for table in son.first_pass(Rows.of(baskets), query, Run()) for each in table.rows}


@pytest.mark.parametrize("partitioner", PARTITIONERS)
@given(cases.baskets, cases.plain_queries, cases.partitions, cases.seeds)
def test_pass_one_mines_exactly_the_partitioners_parts(partitioner, baskets, query, partitions, seed):
    assign = bound(registry.get(partitioner), Rows.of(baskets), query.min_count(len(baskets)))
    assigned = list(assign(len(baskets), partitions, seed))
    parts = [[basket for basket, at in zip(baskets, assigned, strict=True) if at == n] for n in range(partitions)]
    son = registry.get("son", partitioner=partitioner, partitions=partitions, seed=seed)
    found = son.first_pass(Rows.of(baskets), query, Run())
    assert [list(table) for table in found] == [BRUTE_FORCE.itemsets(part, query) for part in parts]


@pytest.mark.parametrize("partitioner", PARTITIONERS)
@pytest.mark.parametrize("partitions", [2, 3, 4, 7, 100])
def test_son_keeps_ties(partitioner, partitions):
    son = registry.get("son", partitioner=partitioner, partitions=partitions)
    for case in cases.SUPPORT_TIES:
        trials.mines(son, **case)


@given(cases.baskets, cases.plain_queries)
def test_join_prune_lies_between_the_next_level_and_extend(baskets, query):
    frequent = [itemset for itemset, _ in BRUTE_FORCE.itemsets(baskets, query)]
    items = sorted(set().union(*baskets))
    for k in set(map(len, frequent)):
        level = [itemset for itemset in frequent if len(itemset) == k]
        pruned, extended = (set(registry.get(name).candidates(level, items)) for name in ("join-prune", "extend"))
        assert {itemset for itemset in frequent if len(itemset) == k + 1} <= pruned <= extended
        assert extended == {tuple(sorted({*itemset, item})) for itemset in level for item in set(items) - {*itemset}}
        assert pruned == {c for c in extended if all(c[:gap] + c[gap + 1 :] in level for gap in range(k + 1))}


def labelled_rules(rules):
    labels = rules.origin.labels
    return [tuple(tuple(labels[item] for item in side) for side in rule) for rule in rules.table]


@pytest.mark.parametrize("plain_steps", [0, 2, 3, 4, 5, 7, 10**6])
@given(some_items, cases.any_queries, cases.confidences)
def test_default_settings_match_mlxtend_wherever_the_kernels_take_over(plain_steps, baskets, query, confidence):
    choices = chain(repeat(True, plain_steps), repeat(False))
    keywords = {name: value for name, value in query._asdict().items() if value}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(engine, "spend", lambda work: next(choices))
        itemsets = arm.mine(baskets, **keywords)
        rules = itemsets.rules(confidence)
    assert list(itemsets) == MLXTEND.itemsets(baskets, query)
    assert labelled_rules(rules) == [rule[:2] for rule in MLXTEND.rules(baskets, query, RuleQuery(confidence))]


@pytest.mark.parametrize("miner", MINERS)
@pytest.mark.parametrize(("count", "total", "share"), [(7, 100, 0.07), (4, 5, 0.8), (3, 4, 0.75)])
def test_a_support_typed_as_a_decimal_keeps_its_tie(miner, count, total, share, either_engine):
    baskets = count * [("a", "b")] + (total - count) * [("a",)]
    assert list(arm.mine(baskets, share, miner=miner)) == BRUTE_FORCE.itemsets(baskets, Query(share))
    assert arm.mine(baskets, share, miner=miner).to_dict()[frozenset("ab")] == count


@pytest.mark.parametrize("finder", FINDERS)
@pytest.mark.parametrize(("count", "total", "share"), [(7, 100, 0.07), (4, 5, 0.8), (3, 4, 0.75)])
def test_a_confidence_typed_as_a_decimal_keeps_its_tie(finder, count, total, share, either_engine):
    itemsets = arm.mine(count * [("a", "b")] + (total - count) * [("a",)], min_count=1)
    assert labelled_rules(itemsets.rules(share, finder=finder)) == [(("a",), ("b",)), (("b",), ("a",))]
    assert labelled_rules(itemsets.rules(share + 1e-12, finder=finder)) == [(("b",), ("a",))]
