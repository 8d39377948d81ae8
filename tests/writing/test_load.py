"""`arm.load` opens a saved result whole."""

import pickle
from array import array
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arm
from arm.data.baskets import Groups

INVOICES = Path(__file__).parents[2] / "examples/invoices.csv"
BASKETS = [["tea", "milk", "jam"], ["tea", "milk"], ["tea", "milk"], ["tea", "jam"], ["salt"]]
baskets = st.lists(st.lists(st.sampled_from("abcdef"), min_size=1), min_size=1, max_size=12)


@pytest.fixture(scope="module")
def reloaded(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "result.parquet"

    def through_file(result):
        result.write(path)
        return arm.load(path)

    return through_file


@given(baskets, st.sampled_from([None, "closed"]), st.none() | st.integers(1, 9), st.none() | st.integers(1, 4))
def test_loaded_itemsets_are_equal_and_give_the_same_rules(reloaded, baskets, only, top, max_length):
    itemsets = arm.mine(baskets, 0.2, only=only, top=top, max_length=max_length)
    loaded = reloaded(itemsets)
    assert (list(loaded), loaded.origin) == (list(itemsets), itemsets.origin)
    assert list(loaded.rules(0.3)) == list(itemsets.rules(0.3)) == list(pickle.loads(pickle.dumps(loaded)).rules(0.3))
    assert only or loaded.rules(0.3).worth_reading()[1:] == itemsets.rules(0.3).worth_reading()[1:]


@given(baskets)
def test_loaded_rules_are_equal_in_order_and_in_every_measure(reloaded, baskets):
    found = arm.mine(baskets, 0.2).rules(0.3, max_consequent=2, consequent=baskets[0][0])
    rules = found.top(60, by="lift")
    loaded = reloaded(rules)
    pd.testing.assert_frame_equal(loaded.to_pandas("all"), rules.to_pandas("all"), check_exact=True)
    assert (loaded.origin, loaded.query, loaded.found) == (rules.origin, rules.query, len(found))
    assert loaded.recommend(baskets[-1]) == rules.recommend(baskets[-1])


SHAPES = [{}, {"only": "closed"}, {"only": "maximal"}, {"min_length": 3}, {"top": 20}]


@given(baskets, st.sampled_from(SHAPES), st.integers(1, 4), st.sampled_from([0.01, 0.9]))
def test_loaded_rules_are_judged_as_the_saved_ones_were(reloaded, baskets, shape, step, alpha):
    rules = arm.mine(baskets * 3, 0.1, **shape).rules(0.3)[::-step]
    loaded = reloaded(rules)
    for saved, opened in ((rules, loaded), (rules[::2], reloaded(loaded[::2]))):
        assert list(opened.non_redundant()) == list(saved.non_redundant())
        assert list(opened.productive(alpha)) == list(saved.productive(alpha))
        assert opened.worth_reading()[1:] == saved.worth_reading()[1:]


def test_a_repeated_rule_does_not_pass_for_the_simpler_one_that_it_replaced(reloaded):
    rules = arm.mine(BASKETS, 0.2).rules(0.3)
    redundant = [rule[:2] for rule in rules].index((("jam", "milk"), ("tea",)))
    assert not reloaded(rules[[redundant] * len(rules)]).non_redundant()


@given(baskets, baskets)
def test_an_evaluation_is_loaded_with_its_rules(reloaded, baskets, later):
    rules = arm.mine(baskets, 0.2).rules(0.3).evaluate([*later, baskets[0]])[::2]
    pd.testing.assert_frame_equal(reloaded(rules).to_pandas("all"), rules.to_pandas("all"), check_exact=True)


@pytest.mark.parametrize("shape", [{"only": "maximal"}, {"min_length": 2}, {"min_length": 2, "only": "closed"}])
def test_itemsets_without_their_subsets_refuse_rules_but_their_rules_load(reloaded, shape):
    itemsets = arm.mine(BASKETS, 0.2, **shape)
    with pytest.raises(arm.OptionError, match="lacks the counts"):
        reloaded(itemsets).rules()
    assert list(reloaded(itemsets.rules())) == list(itemsets.rules())


@pytest.mark.parametrize(
    "items",
    [
        ["007", "7", "\ud800"],
        [7, -1],
        [2**70, 1],
        [0.1, float("inf")],
        [True, False],
        [1, "1", 2.5],
        [b"\xff", b"a"],
        [(1, "a"), (2, (3,)), frozenset([1, 2])],
        [date(2024, 2, 29), date(1, 1, 1)],
        [datetime(2024, 1, 1, 12, 0, 0, 1), datetime(2024, 1, 1)],
        [datetime(2024, 1, 1, tzinfo=UTC), datetime(2025, 1, 1, tzinfo=UTC)],
        [datetime(2024, 1, 1, tzinfo=UTC), datetime(2024, 1, 1)],
        [Decimal("1.50"), Decimal("20")],
        [time(1, 2), timedelta(1, 2, 3), UUID(int=1)],
    ],
    ids=ascii,
)
def test_labels_keep_their_types(reloaded, items):
    itemsets = arm.mine([items, items[:1]], 0.5)
    loaded = reloaded(itemsets)
    assert list(loaded) == list(itemsets)
    assert list(map(type, loaded.origin.labels)) == list(map(type, itemsets.origin.labels))


def test_an_empty_result_loads(reloaded):
    nothing = arm.mine([["a"], ["b"]], 1)
    assert list(reloaded(nothing)) == list(reloaded(nothing).rules()) == list(reloaded(nothing.rules())) == []


def test_a_label_that_would_not_come_back_is_refused(reloaded):
    with pytest.raises(arm.WriteError, match="is a complex"):
        reloaded(arm.mine([[1j]], 1))


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_file_of_each_version_still_opens(version, caplog):
    rules = arm.load(Path(__file__).with_name(f"rules_version_{version}.parquet"))
    assert list(rules) == [
        (("tea",), ("milk",), 3, 0.6, 0.75, 1.25),
        (("milk",), ("tea",), 3, 0.6, 1.0, 1.25),
        (("jam",), ("tea",), 2, 0.4, 1.0, 1.25),
    ]
    assert (rules.origin.labels, rules.origin.total) == (("jam", "milk", "salt", "tea"), 5)
    assert (rules.origin.query.min_support, rules.query.min_confidence) == (0.4, 0.7)
    assert not rules.significant()
    said = ("cannot allow for size" in text for text in (caplog.text, rules.worth_reading().caption))
    assert list(said) == [version == 1] * 2


def test_a_stored_file_of_version_1_keeps_its_simpler_rules():
    rules = arm.load(Path(__file__).with_name("filtered_rules_version_1.parquet"))
    assert ([rule[:2] for rule in rules], len(rules.non_redundant())) == ([(("jam", "milk"), ("tea",))], 0)


def test_the_schema_is_loaded(reloaded, tmp_path):
    (path := tmp_path / "lines.csv").write_text("order,product\n1,tea\n1,jam\n2,tea\n")
    assert reloaded(arm.mine(path, 0.5)).origin.reading.schema == arm.read(path).schema is not None


def test_many_labels_stay_out_of_the_footer(tmp_path):
    itemsets = arm.mine([[f"product {number}", "bag"] for number in range(5000)], 0.5)
    itemsets.write(path := tmp_path / "itemsets.parquet")
    assert pq.read_metadata(path).serialized_size < 3000
    assert list(pd.read_parquet(path)["count"]) == [5000]
    assert arm.load(path).origin == itemsets.origin


def test_patterns_and_contrasts_load_with_their_relatives(reloaded):
    plain = arm.read([["a", "b", "c"], ["d", "e", "f"], ["a", "g", "h"], ["i", "j", "k"], ["l", "m", "n"]] * 40)
    groups = Groups(array("i", [0, 1, 1, 1, 1] * 40), (date(2025, 1, 1), date(2025, 2, 1)))
    baskets = arm.Baskets(plain.rows, plain.labels, groups=groups, amounts=array("d", range(600)))
    for found in (arm.patterns(baskets, containing="e"), arm.contrast(baskets), arm.patterns(baskets, min_ratio=99)):
        loaded = reloaded(found)
        assert (type(loaded), list(loaded), loaded.caption) == (type(found), list(found), found.caption)
        assert not found or list(loaded.relatives(0)) == list(found.relatives(0)) != []


def test_a_file_that_another_program_wrote_again_is_refused(tmp_path):
    arm.mine(BASKETS, 0.4).rules().write(path := tmp_path / "rules.parquet")
    pq.write_table(pq.read_table(path), path)
    with pytest.raises(arm.ReadError, match="damaged or changed"):
        arm.load(path)


def newer(table):
    facts = table.schema.metadata[b"arm"].replace(b'"format_version": 1', b'"format_version": 3')
    return table.replace_schema_metadata({b"arm": facts})


def with_column(name, cell):
    return lambda table: table.drop_columns(name).append_column(name, pa.array([cell] * len(table)))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (newer, "format version 3"),
        (lambda table: table.replace_schema_metadata(), "not a saved result"),
        (lambda table: table.slice(1), "damaged or changed"),
        (lambda table: table.drop_columns("count"), "damaged or changed"),
        (with_column("count", 99), "out of range"),
        (with_column("consequent", ["cake"]), "unknown"),
        (with_column("consequent", ["tea"]), "repeated"),
        (with_column("consequent", None), "damaged or changed"),
    ],
)
def test_a_changed_file_is_refused(tmp_path, change, message):
    path = tmp_path / "rules.parquet"
    pq.write_table(change(pq.read_table(Path(__file__).with_name("rules_version_1.parquet"))), path)
    with pytest.raises(arm.ReadError, match=message):
        arm.load(path)


def test_a_missing_foreign_or_cut_file_is_refused(tmp_path):
    path = tmp_path / "rules.parquet"
    with pytest.raises(arm.ReadError, match="No such file"):
        arm.load(path)
    arm.mine(BASKETS, 0.4).write(path)
    for content, message in ((path.read_bytes()[:-20], "damaged"), (b"a,b\n", "not a saved result")):
        path.write_bytes(content)
        with pytest.raises(arm.ReadError, match=message):
            arm.load(path)


def test_rules_in_several_row_groups_load_whole(tmp_path):
    rules = arm.mine([range(size) for size in range(1, 13)], min_count=1).rules(0)
    rules.write(tmp_path / "many.parquet")
    assert pq.ParquetFile(tmp_path / "many.parquet").num_row_groups > 1
    assert arm.load(tmp_path / "many.parquet").to_arrow().equals(rules.to_arrow())


def test_rules_of_saved_closed_itemsets_still_allow_for_basket_size(reloaded, caplog):
    noise = arm.datasets.shuffled(INVOICES)
    baskets = [[*basket, *["bag", "deposit"] * (row % 9 == 0)] for row, basket in enumerate(noise)]
    found = arm.mine(baskets, min_count=8, only="closed")
    assert frozenset(["bag"]) not in found.to_dict()
    rules = found.rules(0.1)
    assert 0 < len(rules.significant()) < len(rules.significant(correction="bonferroni"))
    for itemsets in (reloaded(found), pickle.loads(pickle.dumps(reloaded(found))), reloaded(reloaded(found))):
        assert list(itemsets.rules(0.1).significant()) == list(rules.significant())
        assert list(reloaded(itemsets.rules(0.1)).productive()) == list(rules.productive())
    assert "cannot allow for size" not in caplog.text


def test_over_a_million_saved_itemsets_still_allow_for_basket_size(reloaded, caplog):
    noise = arm.datasets.shuffled(INVOICES)
    found = arm.mine([*noise, *[[f"kit {part}" for part in range(20)]] * 8], min_count=8)
    rules, loaded = (itemsets.rules(0.1, consequent="milk") for itemsets in (found, reloaded(found)))
    assert len(found) > 2**20 and len(rules.significant(0.5)) < len(rules.significant(0.5, "bonferroni"))
    assert list(loaded.significant(0.5)) == list(rules.significant(0.5))
    assert loaded.worth_reading()[1:] == rules.worth_reading()[1:]
    assert "cannot allow for size" not in caplog.text


@pytest.mark.parametrize("only", [None, "closed"])
def test_itemsets_of_streamed_baskets_give_the_same_verdicts_from_a_pickle(only):
    found = arm.mine(INVOICES, min_count=15, only=only, memory="100kB")
    rules, unpickled = (itemsets.rules(0.1) for itemsets in (found, pickle.loads(pickle.dumps(found))))
    assert (
        list(unpickled.significant()) == list(rules.significant()) != list(rules.significant(correction="bonferroni"))
    )


@pytest.mark.parametrize("baskets", [BASKETS, [["jam", "tea"]]])  # the second lists its items alike in both orders
def test_ranked_itemsets_keep_their_order(reloaded, baskets):
    ranked = arm.mine(baskets, 0.2).top(None, "length")
    assert list(reloaded(ranked)) == list(ranked) and list(reloaded(ranked).rules()) == list(ranked.rules())
