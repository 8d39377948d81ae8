"""Catalogues: names, levels and `across`, each against a few lines of pandas."""

from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arm
from arm.plugins.miners.eclat import Eclat
from arm.runtime import engine

EXAMPLES = Path(__file__).parents[2] / "examples"
SALES, PRODUCTS = EXAMPLES / "sales.csv", EXAMPLES / "products.csv"
SHELF = pd.DataFrame(
    {
        "product_id": [1, 2, 3, 4, 5, 6],
        "product_name": ["milk", "cream", "brie", "tea", "cocoa", "jam"],
        "aisle": ["milk", "milk", "cheese", "hot", "hot", "spreads"],
        "department": ["dairy", "dairy", "dairy", "drinks", "drinks", "pantry"],
    }
)
LEVELS = [["aisle"], ["product_id", "aisle"], ["department", "aisle"], ["product_id", "aisle", "department"]]
STRATEGIES = [
    *({"miner": name} for name in ("eclat", "lcm", "fp-growth", "compiled-eclat", "mlxtend")),
    {"generator": "pcy", "counter": "trie"},
    {"partitions": 2},
]


def orders(seed, rows=60):
    """Product 7 is not in the catalogue."""
    random = np.random.default_rng(seed)
    columns = {"order_id": 15, "product_id": 8, "price": 9}
    return pd.DataFrame({name: random.integers(1, stop, rows) for name, stop in columns.items()})


def by_pandas(frame, levels, least):
    """Return each frequent itemset that has no item beside its ancestor, with its count and its amount."""
    named = {level: f"{level}=" * (len(levels) > 1) + SHELF[level] for level in levels if level != "product_id"}
    named = pd.DataFrame(named | ({"own": SHELF.product_name} if "product_id" in levels else {}))
    related = {frozenset(pair) for row in named.values for pair in combinations(row, 2)}
    lines = frame.join(named.set_index(SHELF.product_id).stack().droplevel(1).rename("label"), on="product_id")
    money = lines.assign(label=lines.label.astype(object).fillna(7)).groupby(["order_id", "label"], sort=False).price
    counts, amounts = Counter(), Counter()
    for _, basket in money.sum().groupby(level=0):
        prices = basket.droplevel(0).to_dict()
        grown = [()]
        for item in prices:
            grown += [(*each, item) for each in grown if all(frozenset((item, x)) not in related for x in each)]
        counts.update(map(frozenset, grown[1:]))
        amounts.update({frozenset(each): sum(map(prices.get, each)) for each in grown[1:]})
    return {itemset: (count, amounts[itemset]) for itemset, count in counts.items() if count >= least}


def mined(source, **keywords):
    found = arm.mine(source, basket="order_id", item="product_id", catalogue=SHELF, **keywords).to_pandas()
    numbers = zip(found["count"], found.amount, strict=True)
    return {
        frozenset(7 if x == "7" else x for x in items): pair for items, pair in zip(found.itemset, numbers, strict=True)
    }


@settings(max_examples=20)
@given(st.integers(0, 999), st.sampled_from(LEVELS), st.sampled_from(["plain", "compiled"]))
def test_levels_and_their_amounts_are_those_of_pandas(seed, levels, mode):
    with engine.forced(mode):
        assert mined(orders(seed), min_count=3, level=levels, amount="price") == by_pandas(orders(seed), levels, 3)


@settings(max_examples=20)
@given(st.integers(0, 999), st.sampled_from([None, "closed", "maximal"]), st.booleans(), st.sampled_from([None, 2]))
def test_any_question_is_answered_among_unrelated_items(seed, only, targeted, longest):
    frame, wanted = orders(seed), ["aisle=milk", "tea"] if targeted else None
    every = by_pandas(frame, LEVELS[1], 3)
    expected = {
        itemset: numbers
        for itemset, numbers in every.items()
        if not (only and any(itemset < x and (only == "maximal" or every[x][0] == numbers[0]) for x in every))
        and len(itemset) <= (longest or 9)
        and (not wanted or itemset & set(wanted))
    }
    asked = {"min_count": 3, "level": LEVELS[1], "amount": "price", "only": only, "max_length": longest}
    assert mined(frame, containing=wanted, **asked) == expected
    top = mined(frame, containing=wanted, top=5, **asked)
    assert sorted(count for count, _ in top.values()) == sorted(count for count, _ in expected.values())[-5:]


@settings(max_examples=12)
@given(st.integers(0, 999), st.sampled_from(LEVELS[1:]), st.sampled_from(STRATEGIES), st.booleans())
def test_every_strategy_gives_the_same_answer_whether_or_not_the_search_is_split(seed, levels, strategy, split):
    expected = by_pandas(orders(seed), levels, 3)
    limit = len(expected) if split and "miner" in strategy else None  # which leaves no room for relatives
    assert mined(orders(seed), min_count=3, level=levels, amount="price", abort_above=limit, **strategy) == expected


def test_the_named_miner_does_the_work_and_is_spared_most_relatives():
    class Watched(Eclat):
        listed = 0

        def mine(self, baskets, query, run):
            for found in super().mine(baskets, query, run):
                self.listed += 1
                yield found

    shelf, miner = pd.DataFrame({"item": list("abcdefghij"), "kind": list("ABCDEFGHIJ")}), Watched()
    baskets = arm.read([list("abcdefghij")] * 2, catalogue=shelf, level=["item", "kind"])
    assert len(arm.mine(baskets, min_count=2, miner=miner)) == 3**10 - 1
    assert 3**9 < miner.listed < 4**10 / 2


def test_relatives_do_not_count_towards_the_limit_whatever_the_miner():
    shelf = pd.DataFrame({"item": list("abcdef"), "kind": list("ABCDEF")})
    baskets = arm.read([list("abcdef")] * 2, catalogue=shelf, level=["item", "kind"])
    for miner in (None, "apriori", "eclat"):
        assert len(arm.mine(baskets, min_count=2, abort_above=3**6, miner=miner)) == 3**6 - 1


@pytest.mark.parametrize("level", [["category"], ["StockCode", "category"]])
def test_a_memory_budget_gives_the_same_answers(level):
    reading = {"catalogue": PRODUCTS, "level": level, "amount": "Quantity * UnitPrice"}
    whole, parts = (arm.mine(SALES, 0.04, min_length=2, memory=memory, **reading) for memory in (None, "1MB"))
    pd.testing.assert_frame_equal(whole.rules().to_pandas(), parts.rules().to_pandas())
    assert len(whole.rules())
    assert whole.origin.reading.notices == parts.origin.reading.notices
    whole, parts = (arm.patterns(SALES, across="department", memory=memory, **reading) for memory in (None, "1MB"))
    pd.testing.assert_frame_equal(whole.to_pandas(), parts.to_pandas())


def test_codes_get_names_and_a_saved_result_remembers_them(tmp_path):
    SHELF.drop(columns="aisle").assign(aisle_id=[1, 1, 2, 3, 3, 4]).to_csv(tmp_path / "products.csv", index=False)
    (tmp_path / "aisles.csv").write_text("aisle_id;aisle\n1;milk\n2;cheese\n3;hot\n4;spreads\n")
    files = [tmp_path / "products.csv", tmp_path / "aisles.csv"]
    frame = pd.DataFrame({"order_id": [1, 1, 1, 2, 2], "product_id": [1, 2, 4, 4, 7]})
    named = arm.read(frame, catalogue=files)
    assert list(named) == [("cream", "milk", "tea"), (7, "tea")]
    assert named.reading.notices == ("The catalogue lacks 1 item, 7. Such an item is kept as it is.",)
    assert list(arm.mine(named, min_count=2, containing=4)) == [(("tea",), 2)]
    assert list(arm.read(frame, catalogue=files, drop="tea")) == [("cream", "milk"), (7,)]
    assert list(arm.read(arm.read(frame), catalogue=files, level="aisle")) == [("hot", "milk"), (7, "hot")]
    arm.mine(frame[:4], min_count=1, catalogue=files, level="Aisle").rules().write(tmp_path / "rules.parquet")
    for file in files:
        file.unlink()
    assert list(arm.read(frame, schema=tmp_path / "rules.parquet")) == [("hot", "milk"), (7, "hot")]
    assert arm.load(tmp_path / "rules.parquet").origin.reading.schema.products[0] == (
        "product_id",
        "product_name",
        "aisle",
    )
    for reading in ({}, {"where": "order_id = 1"}):
        assert set(arm.load(tmp_path / "rules.parquet").evaluate(frame, **reading).to_pandas().other_count) == {1}


def test_baskets_read_without_the_catalogue_get_it_from_the_result():
    baskets = arm.read(SALES)
    found = arm.mine(baskets, 0.1, catalogue=PRODUCTS, level="category")
    assert found.cover(baskets).sum(axis=0).tolist() == [count for _, count in found]
    table = found.rules(0.1).evaluate(baskets).to_pandas()
    assert table.other_count.tolist() == table["count"].tolist() != []


def test_the_recommender_takes_one_level():
    with pytest.raises(arm.OptionError, match="one level"):
        arm.recommender(SALES, catalogue=PRODUCTS, level=["item", "category"])


def test_products_of_one_name_stay_apart():
    shelf = pd.DataFrame({"sku": ["A1", "A2", "A3"], "name": ["tea", "tea", "jam"]})
    assert list(arm.read([["A1", "A2", "A3"]], catalogue=shelf)) == [("jam", "tea (A1)", "tea (A2)")]


def test_across_removes_variants_and_several_levels_show_a_finding_once():
    def found(**keywords):
        return {each.itemset for each in arm.patterns(SALES, None, catalogue=PRODUCTS, group="Store", **keywords)}

    assert found() - found(across="category") == {("green candle", "red candle")}
    assert found(apart=True)
    assert not found(apart=True, across="category")
    both = found(level=["item", "category"])
    assert {("bread", "butter"), ("biscuits", "coffee")} <= both
    assert not {("butter", "category=bakery"), ("category=hot drinks", "category=snacks")} & both


def test_shuffled_baskets_have_no_patterns_at_any_level():
    from arm.datasets import shuffled

    noise = shuffled(arm.read(SALES))
    assert not arm.patterns(noise, catalogue=PRODUCTS, level=["item", "category", "department"])


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"catalogue": SHELF, "level": "isle"}, "no column 'isle'.*Did you mean 'aisle'"),
        ({"level": "aisle"}, "Give that with catalogue, or mine a column of the input with item"),
        ({"across": "aisle"}, "Give that with catalogue"),
        ({"catalogue": pd.concat([SHELF, SHELF[:1].assign(aisle="tea")])}, "lists '1' twice, with aisle 'milk' and"),
        ({"catalogue": SHELF[["product_name", "aisle"]]}, "lists none of the items"),
        ({"catalogue": pd.DataFrame({"a": [1, 2], "b": [2, 1]})}, "by a or by b"),
        ({"catalogue": [SHELF, SHELF]}, "shares 4 headings"),
        ({"catalogue": SHELF, "level": LEVELS[1], "apart": True}, "one level"),
        ({"schema": {"catalogue": ["products.csv"]}}, "lacks its rows"),
    ],
)
def test_a_wrong_catalogue_is_explained(keywords, message):
    with pytest.raises(arm.Error, match=message):
        arm.patterns(orders(0), basket="order_id", item="product_id", **keywords)


@pytest.mark.parametrize(("level", "itemsets", "rules"), [("category", 625, 533), (["item", "category"], 2436, 1689)])
def test_groceries_agree_with_arules(data_dir, level, itemsets, rules):
    found = arm.mine(data_dir / "groceries.csv", 0.01, catalogue=data_dir / "groceries_catalogue.csv", level=level)
    assert (len(found), len(found.rules(0.5, max_consequent=1))) == (itemsets, rules)
