"""The two oracles agree with each other, and with answers small enough to verify by eye."""

import pytest
from hypothesis import given

from arm.query import Query, RuleQuery
from arm.testing import cases
from arm.testing.oracles import BRUTE_FORCE, MLXTEND

BASKETS = [(0, 1, 2), (0, 1), (0, 2), (0, 1), (3,)]


@given(cases.baskets, cases.any_queries, cases.rule_queries)
def test_mlxtend_agrees_with_brute_force(baskets, query, wanted):
    assert MLXTEND.itemsets(baskets, query) == BRUTE_FORCE.itemsets(baskets, query)
    assert MLXTEND.rules(baskets, query, wanted) == BRUTE_FORCE.rules(baskets, query, wanted)


def test_mlxtend_is_kept_clear_of_ties():
    for case in cases.SUPPORT_TIES:
        assert [itemset for itemset, _ in MLXTEND.itemsets(**case) if 3 not in itemset] == [(0,), (1,), (0, 1)]
    for case in cases.CONFIDENCE_TIES:
        assert [rule.consequent for rule in MLXTEND.rules(**case) if rule.antecedent == (0,)] == [(1,)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (Query(0.4), [((0,), 4), ((1,), 3), ((2,), 2), ((0, 1), 3), ((0, 2), 2)]),
        (Query(0.4, only="closed"), [((0,), 4), ((0, 1), 3), ((0, 2), 2)]),
        (Query(0.4, only="maximal"), [((0, 1), 3), ((0, 2), 2)]),
        (Query(0.2, max_length=2, only="maximal"), [((3,), 1)]),
        (Query(0.0, top=4), [((0,), 4), ((1,), 3), ((2,), 2), ((0, 1), 3)]),
        (Query(0.0, min_length=2, top=1), [((0, 1), 3)]),
    ],
)
def test_queries_on_five_baskets(query, expected):
    assert BRUTE_FORCE.itemsets(BASKETS, query) == expected


def test_rules_on_five_baskets():
    assert BRUTE_FORCE.rules(BASKETS, Query(0.4), RuleQuery(0.75)) == [
        ((0,), (1,), (3, 4, 3)),
        ((1,), (0,), (3, 3, 4)),
        ((2,), (0,), (2, 2, 4)),
    ]
