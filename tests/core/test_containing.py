"""`containing` gives what filtering the whole answer gives, without finding the whole answer."""

import random

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import arm
from arm.runtime import engine

BASKETS = st.lists(st.lists(st.integers(0, 6), max_size=6), min_size=1, max_size=14)
SHAPES = st.fixed_dictionaries(
    {"min_count": st.integers(1, 4), "min_length": st.integers(1, 3)},
    optional={"max_length": st.integers(3, 4), "only": st.sampled_from(["closed", "maximal"])},
) | st.fixed_dictionaries({"min_count": st.just(1), "max_length": st.integers(1, 2)})
WAYS = [
    *({"miner": miner} for miner in ("auto", "apriori", "eclat", "fp-growth", "compiled-eclat")),
    {"partitions": 3},
    {"memory": "1MB"},
]


def filtered(itemsets, wanted, top=None):
    kept = [pair for pair in itemsets if set(pair[0]) & set(wanted)]
    best = sorted(kept, key=lambda pair: (-pair[1], len(pair[0]), pair[0]))[:top]
    return [pair for pair in kept if pair in best] if top else kept


def items_of(baskets):
    assume(any(baskets))
    return st.lists(st.sampled_from(sorted(set().union(*baskets))), min_size=1, max_size=3)


@settings(max_examples=200)
@given(BASKETS, SHAPES, st.none() | st.integers(1, 9), st.sampled_from(WAYS), st.booleans(), st.data())
def test_it_equals_filtering(baskets, shape, top, way, plain, data):
    wanted = data.draw(items_of(baskets))
    with engine.forced("plain" if plain else "compiled"):
        found = arm.mine(baskets, containing=wanted, top=top, **shape, **way)
    assert list(found) == filtered(arm.mine(baskets, **shape), wanted, top)


@given(BASKETS, SHAPES, st.data())
def test_it_equals_filtering_where_the_limit_rules_out_one_search_for_all_the_items(baskets, shape, data):
    wanted = data.draw(items_of(baskets))
    whole = [*baskets, *[[item, *range(10, 13)] for item in wanted]]  # together, these hold itemsets without them
    expected = filtered(arm.mine(whole, **shape), wanted)
    assert list(arm.mine(whole, containing=wanted, abort_above=max(len(expected), 1), **shape)) == expected


@given(BASKETS, SHAPES, st.sampled_from([0, 0.5, 0.8]), st.sampled_from(WAYS), st.booleans(), st.data())
def test_its_rules_and_their_verdicts_are_those_of_the_whole(baskets, shape, confidence, way, plain, data):
    wanted, whole = data.draw(items_of(baskets)), arm.mine(baskets, **shape)
    expected = whole.rules(confidence).where(item=wanted)
    with engine.forced("plain" if plain else "compiled"):
        mined = arm.mine(baskets, containing=wanted, **shape, **way).rules(confidence)
    for found in (mined, whole.narrowed(containing=wanted).rules(confidence)):
        assert list(found) == list(expected)
        assert list(found.non_redundant()) == list(expected.non_redundant())
        assert list(found.productive(0.5)) == list(expected.productive(0.5))
        assert list(found.significant(1)) == list(expected.significant(1))


@pytest.mark.parametrize("query", [{}, {"only": "closed"}, {"only": "maximal", "top": 5}, {"min_length": 3, "top": 9}])
def test_baskets_that_are_too_many_to_gather_are_searched_in_their_parts(query):
    draw = random.Random(0)
    baskets = [draw.sample(range(9), 5) for _ in range(9000)]
    found = arm.mine(baskets, 0.05, containing=[2, 5], memory="1MB", **query)
    whole = arm.mine(baskets, 0.05, **query | {"top": None})
    assert list(found) == filtered(whole, [2, 5], query.get("top"))
    assert list(found.rules(0.4)) == list(arm.mine(baskets, 0.05, containing=[2, 5], **query).rules(0.4))


@pytest.mark.parametrize("way", [{}, {"memory": "1MB"}])
def test_the_limit_is_for_the_answer_alone(way):
    baskets = [[f"item {number}" for number in range(40)]] * 9 + [["saffron", "rice", "item 1"]] * 5
    found = arm.mine(baskets, min_count=5, containing="saffron", abort_above=4, **way)
    assert len(found) == 4 and len(found.rules(0, finder="all-splits")) == 10
    assert repr(found).startswith("4 itemsets with saffron in 14 baskets")
    with pytest.raises(arm.LimitError, match="more than 3 itemsets"):
        arm.mine(baskets, min_count=5, containing="saffron", abort_above=3, **way)


def test_several_items_are_searched_one_by_one_where_the_whole_answer_is_vast():
    baskets = [[*range(3, 43), 0], [*range(3, 43), 1], [0, 1, 2], [0, 1, 2]]
    found = arm.mine(baskets, min_count=2, containing=[0, 1])
    assert list(found) == [((0,), 3), ((1,), 3), ((0, 1), 2), ((0, 2), 2), ((1, 2), 2), ((0, 1, 2), 2)]


@pytest.mark.parametrize(("wanted", "message"), [("safron", "Did you mean 'saffron'"), ([], "names no item")])
def test_an_item_that_is_not_there_is_an_error(wanted, message):
    with pytest.raises(arm.OptionError, match=message):
        arm.mine([["saffron"]], 1, containing=wanted)


def test_a_saved_result_remembers_it(tmp_path):
    baskets = [["jam", "milk", "tea"]] * 3 + [["milk", "tea"], ["milk"], ["jam"]]
    found = arm.mine(baskets, min_count=2, containing=["jam", "tea"], only="closed")
    for result in (found, found.rules(0.5)):
        result.write(tmp_path / "saved.xlsx")
        result.write(tmp_path / "saved.parquet")
        loaded = arm.load(tmp_path / "saved.parquet")
        assert (loaded.origin.query, list(loaded)) == (found.origin.query, list(result))
        assert 0 < len(loaded.narrowed(containing="jam")) < len(loaded)
        with pytest.raises(arm.OptionError, match="containing asks for more"):
            loaded.narrowed(containing="milk")
    assert list(loaded.non_redundant()) == list(result.non_redundant())
    found.write(tmp_path / "saved.parquet")
    with pytest.raises(arm.OptionError, match="was mined with containing"):
        arm.load(tmp_path / "saved.parquet").rules()
