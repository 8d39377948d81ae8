"""SON's choice of parts, and its ways on when pass one explodes. tests/plugins proves the two passes themselves."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arm
from arm.mining import registry
from arm.mining.answering import find_itemsets
from arm.mining.partitions import Partitioned
from arm.plugins.miners.apriori import Apriori
from arm.plugins.miners.son import Son
from arm.plugins.miners.son_closed import closed_or_maximal
from arm.plugins.miners.son_levels import level_wise
from arm.query import Query, Run
from arm.runtime import engine
from arm.tables import Rows

BASKETS = st.lists(st.sets(st.integers(0, 8)).map(sorted), max_size=14).map(Rows.of)
QUERIES = st.tuples(st.sampled_from([0.05, 0.25, 0.5, 1.0]), st.integers(1, 2), st.none() | st.integers(1, 4)).map(
    lambda fields: Query(*fields)
)
LONG = [f"item{number:02}" for number in range(60)]


class FourAtOnce:
    """Makes SON choose up to four parts by itself, as a machine with four cores would."""

    name, kind, summary = "four-at-once", "executor", "Claims four slots"

    def slots(self, run):
        return 4

    def map(self, task, parts, run):
        return map(task, parts)


@pytest.fixture(params=["plain", "compiled"], scope="module")
def either_engine(request):
    with engine.forced(request.param):
        yield


def cramped(baskets, parts, room, run=Run()):  # noqa: B008
    pieces = [Rows.of(baskets[part::parts]) for part in range(parts)]
    return Partitioned(pieces, len(baskets), registry.get("serial"), None, run, room)


@pytest.mark.usefixtures("either_engine")
@given(BASKETS, QUERIES, st.integers(1, 4), st.sampled_from([1, 7, 1000]))
def test_level_wise_counting_matches_apriori_in_batches_of_any_size(baskets, query, parts, room):
    found = level_wise(cramped(baskets, parts, room), query, Run())
    assert list(found) == list(find_itemsets(Apriori(), baskets, query, Run()))


def test_passes_for_pairs_follow_the_pairs_that_occur_and_not_the_catalogue():
    baskets, query, steps = Rows.of([(item, item + 1) for item in range(3000)] * 2), Query(2 / 6000), []
    run = Run(progress=lambda *step: steps.append(step))
    assert level_wise(cramped(baskets, 2, 1000, run), query, run).sizes() == {1: 3001, 2: 3000}
    assert steps.count(("Counting level 2", 0, 2)) == 2


@pytest.mark.usefixtures("either_engine")
@given(BASKETS, QUERIES, st.sampled_from(["closed", "maximal"]), st.integers(1, 4), st.sampled_from([1, 1000]))
def test_the_search_for_closed_itemsets_matches_apriori(baskets, query, only, parts, room):
    query = query._replace(only=only)
    found = closed_or_maximal(cramped(baskets, parts, room), query, Run())
    assert sorted(found) == sorted(find_itemsets(Apriori(), baskets, query, Run()))


def test_default_settings_survive_a_trap(trap):
    baskets, support = trap
    found = arm.mine(baskets, support, executor=FourAtOnce(), abort_above=10_000)
    assert list(found) == list(arm.mine(baskets, support))


def test_a_repeated_basket_sends_default_settings_level_by_level():
    stages = set()
    baskets = [LONG] * 399 + [["a", "b"]] * 3601
    found = arm.mine(baskets, 0.1, executor=FourAtOnce(), abort_above=1000, progress=lambda *at: stages.add(at[0]))
    assert list(found) == [(("a",), 3601), (("b",), 3601), (("a", "b"), 3601)]
    assert "Counting level 2" in stages


@pytest.mark.parametrize(
    ("partitioner", "baskets"),
    [("contiguous", [LONG] * 100 + [["a"]] * 100), ("round-robin", [LONG, ["a"]] * 100)],
)
def test_the_users_own_explosion_is_stopped_and_explained(partitioner, baskets):
    with pytest.raises(arm.LimitError, match=f"first pass.* 2 {partitioner} partitions.* 80 of about 100 baskets"):
        arm.mine(baskets, 0.8, partitioner=partitioner, partitions=2, abort_above=10_000)
    assert len(arm.mine(baskets, 0.8, partitioner="random", partitions=2, abort_above=10_000)) == 0


def test_an_answer_that_is_too_large_is_refused():
    with pytest.raises(arm.LimitError, match="more than 10,000 itemsets"):
        arm.mine([LONG] * 400, 0.5, executor=FourAtOnce(), abort_above=10_000)


@pytest.mark.parametrize(("only", "expected"), [("closed", [(30, 400), (60, 200)]), ("maximal", [(60, 200)])])
def test_few_closed_itemsets_are_found_among_too_many_frequent_ones(only, expected):
    found = arm.mine([LONG, LONG[:30]] * 200, 0.5, only=only, executor=FourAtOnce(), abort_above=10_000)
    assert [(len(items), count) for items, count in found] == expected


@pytest.mark.parametrize(("min_count", "parts"), [(1, 1), (99, 1), (100, 2), (199, 3), (200, 4), (900, 4)])
def test_default_parts_keep_a_local_count_of_fifty(min_count, parts):
    assert Son(executor=FourAtOnce()).deal(1000, Query(min_count / 1000), Run()).parts == parts
    assert Son().deal(1000, Query(min_count / 1000), Run()).parts == 1


@given(st.integers(0, 60), st.integers(1, 70))
def test_contiguous_cuts_as_numpy_does(total, parts):
    expected = [part for part, run in enumerate(np.array_split(range(total), parts)) for _ in run]
    assert list(registry.get("contiguous").assign(total, parts, 0)) == expected


@pytest.mark.parametrize("period", [2, 4, 16_384])
def test_a_long_random_deal_is_even_seeded_and_blind_to_a_period(period):
    assign = registry.get("random").assign
    dealt = list(assign(1_000_003, 4, 1))
    assert sorted(Counter(dealt).values()) == [250_000, 250_001, 250_001, 250_001]
    assert dealt == list(assign(1_000_003, 4, 1)) != list(assign(1_000_003, 4, 2))
    sample = dealt[::period]
    assert all(abs(sample.count(part) - len(sample) / 4) < 2 * len(sample) ** 0.5 for part in range(4))


@pytest.mark.parametrize("assigned", [[0, 2], [0, -1], [0]])
def test_a_faulty_partitioner_is_named(assigned):
    class Faulty:
        name, kind, summary = "faulty", "partitioner", "Misplaces a basket"

        def assign(self, total, parts, seed):
            return assigned

    with pytest.raises(arm.StrategyError, match="partitioner 'faulty'"):
        arm.mine([["a"], ["b"]], 0.5, partitioner=Faulty(), partitions=2)


@pytest.mark.parametrize("settings", [{"partitions": 0}, {"partitions": 10**9}, {"partitions": 2, "seed": "x"}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(arm.OptionError, match=list(settings)[-1]):
        arm.mine([["a"]], 0.5, **settings)
