"""Choosing thresholds."""

from hypothesis import given
from hypothesis import strategies as st

import arm
from arm.api.suggest import rungs, useful_confidence, useful_support
from arm.thresholds import least_count


@given(st.integers(1, 10**9))
def test_the_ladder_falls_from_every_basket_to_one(total):
    counts = list(rungs(total))
    assert counts == sorted(set(counts), reverse=True) and (counts[0], counts[-1]) == (total, 1)


def test_the_highest_support_with_enough_results_is_chosen_but_none_that_rests_on_a_few_baskets():
    assert useful_support(10_000, lambda support: int(1 / support), enough=100) == 0.01
    assert useful_support(10_000, lambda support: 0, enough=100) == 0.0005


@given(st.integers(10, 990))
def test_a_narrow_gap_between_nothing_and_a_flood_is_found(edge):
    def results(support):
        if least_count(1000, support) < edge:
            raise arm.LimitError("Too many.")
        return 50 * (least_count(1000, support) == edge)

    assert least_count(1000, useful_support(1000, results, enough=100)) == edge


def test_confidence_falls_only_as_far_as_it_helps():
    assert useful_confidence(lambda confidence: (50 * (confidence < 0.2), 500), 0.5) == 0.1
    assert useful_confidence(lambda confidence: (0, 50 * (confidence < 0.3)), 0.5) == 0.25
    assert useful_confidence(lambda confidence: (3, 3), 0.5) == 0.5
