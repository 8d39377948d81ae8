"""`where`, `amount`, `group`, `bins`, `repeat` and the keys, each against a few lines of pandas."""

import io
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arm
from arm.reading import chunks, text_table
from arm.runtime import engine

HOW = ["plain", "compiled", "frame", "parquet", "chunks"]


def parts(frame, how, **options):
    """Read a frame in one of several ways, as a list of chunks."""
    if how in ("frame", "parquet"):
        return [arm.read(frame if how == "frame" else io.BytesIO(frame.to_parquet()), **options)]
    with engine.forced("plain" if how == "plain" else "compiled"):
        return list(chunks(io.StringIO(frame.to_csv(index=False)), 3000 if how == "chunks" else None, **options))


def entries(baskets):
    offsets = baskets.rows.offsets
    for row, key in enumerate(baskets.keys):
        for place in range(offsets[row], offsets[row + 1]):
            yield int(key), baskets.labels[baskets.rows.items[place]], place, row


@st.composite
def sales(draw):
    random = np.random.default_rng(draw(st.integers(0, 999)))
    orders = np.append(random.integers(1, 30, draw(st.integers(10, 90))), 30)
    return pd.DataFrame(
        {
            "Order": orders,
            "Product": random.choice(["tea", "jam", "oats", "POSTAGE"], len(orders)),
            "Quantity": np.append(random.choice([-1, 1, 2, 12], len(orders) - 1), 1),
            "Unit Price": np.append(random.choice([0, 0.5, 2.25], len(orders) - 1), 1),
            "Country": np.array(["Peru", "Laos", None])[orders % 3],
            "Date": pd.Timestamp("2024-01-01") + pd.to_timedelta(orders * 5, "D"),
        }
    )


@settings(max_examples=25)
@given(sales(), st.sampled_from(HOW))
def test_conditions_amounts_and_groups_are_those_of_pandas(frame, how):
    where = "unitprice > 0 and (Product not like '%POST%' or \"Order\" = 30)"
    found = parts(frame, how, basket="Order", where=where, amount='Quantity * "Unit Price"', group="Country")
    meets = (frame["Unit Price"] > 0) & ((frame.Product != "POSTAGE") | (frame.Order == 30))
    rows = frame[meets & (frame.Quantity > 0)]
    kept = rows.dropna().assign(money=rows.Quantity * rows["Unit Price"])
    amounts = {(key, item): part.amounts[at] for part in found for key, item, at, _ in entries(part)}
    assert amounts == kept.groupby(["Order", "Product"]).money.sum().to_dict()
    groups = {key: part.groups.names[part.groups.ids[row]] for part in found for key, _, _, row in entries(part)}
    assert groups == kept.groupby("Order").Country.first().to_dict()
    summary, blank = found[-1].reading.summary, rows[rows.Country.isna()].Order.nunique()
    assert meets.all() or f"left out {(~meets).sum()} row" in summary
    assert not blank or f"{blank} groupless basket" in summary


@settings(max_examples=15)
@given(sales(), st.sampled_from(HOW))
def test_a_group_may_be_an_expression(frame, how):
    found = parts(frame, how, basket="Order", group="month(Date)", where="Date >= '2024-02-01'", quantity="none")
    groups = {key: part.groups.names[part.groups.ids[row]] for part in found for key, _, _, row in entries(part)}
    assert groups == frame[frame.Date >= "2024-02-01"].groupby("Order").Date.first().dt.month.to_dict()


@settings(max_examples=15)
@given(st.lists(st.integers(0, 40), min_size=6, max_size=6).filter(any), st.sampled_from(HOW))
def test_a_counted_row_stands_for_that_many_baskets(counts, how):
    frame = pd.DataFrame({"items": ["a|b", "b", "c|a", "b|c", "a", "c|b|a"], "count": counts})
    expected = frame["items"].repeat(counts).str.split("|").map(sorted).map(tuple)
    found = parts(frame, how, repeat="count")
    assert [basket for part in found for basket in part] == list(expected)
    assert [key for part in found for key in part.keys] == list(expected.index + 1)


@settings(max_examples=15)
@given(st.integers(0, 999), st.integers(2, 5), st.sampled_from(HOW))
def test_bins_are_those_of_qcut(seed, bins, how):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"sex": random.choice(["f", "m"], 60), "age": random.permutation(900)[:60] / 4})
    found = parts(frame, how, bins=bins, group="sex", layout="table")
    labels = pd.Series([item for part in found for (item,) in part])
    assert labels.factorize()[0].tolist() == pd.qcut(frame.age, bins).factorize()[0].tolist()
    assert {*found[0].attributes} == {"age"}


def test_a_dominant_value_has_a_bin_and_later_data_gets_the_same_bins(read):
    rows = [f"{'fm'[n % 2]},{20 + n * 7 % 30},{max(0, n - 23) * 100}" for n in range(30)]
    first = read("\n".join(["sex,age,gain", *rows]), bins=3)
    assert set(first.labels) == {
        "sex=f",
        "sex=m",
        "age<30",
        "30<=age<40",
        "age>=40",
        "gain=0",
        "0<gain<400",
        "gain>=400",
    }
    later = read("gain,sex,age\n0,f,99\n,m,30\n", schema=first.schema)
    assert list(later) == [("age>=40", "gain=0", "sex=f"), ("30<=age<40", "sex=m")]
    assert "bins=3" in read("\n".join(["sex,age,gain", *rows]), layout="table").reading.notices[0]


EUROPE = "Bon;Artikel;Preis;Datum\n1;Tee;1.200,50;01/02/2024\n1;Brot;0,5;01/02/2024\n2;Tee;3;{}\n"


def test_decimal_commas_and_day_first_dates(read):
    baskets = read(EUROPE.format("13/03/2024"), amount="Preis", group="month(Datum)")
    assert (baskets.amounts.tolist(), baskets.groups.names) == ([0.5, 1200.5, 3], (2, 3))
    with pytest.raises(arm.ReadError, match="--no-dayfirst"):
        read(EUROPE.format("03/03/2024"), group="month(Datum)")
    assert read(EUROPE.format("03/03/2024"), group="month(Datum)", dayfirst=False).groups.names == (1, 3)
    with pytest.raises(arm.ReadError, match="--decimal ,"):
        read("Bon;Artikel;Preis\n1;Tee;1,200\n1;Brot;3\n", amount="Preis")


def test_a_date_beyond_the_sample_settles_which_comes_first(read):
    rows = [f"{n // 2},item {n % 7},12/{1 + n // 200}/2010 8:26 PM" for n in range(3000)]
    assert read("\n".join(["order,item,date", *rows]), group="month(date)").groups.names == (12,)


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"where": "Pries > 0"}, "Did you mean 'Preis'"),
        ({"where": "Preis >"}, "syntax"),
        ({"where": "Preis > 9999"}, "no baskets left.*3 rows by the condition"),
        ({"where": "true) FROM input; SELECT (1"}, "Write it as in SQL"),
        ({"where": "Artikel IN (FROM 'other.csv')"}, "beyond one row"),
        ({"amount": "sum(Preis)"}, "one value for each row"),
        ({"amount": "Artikel * 2"}, "Cannot use --amount"),
        ({"group": "Artikel", "item": "Artikel"}, "basket '1' differ in --group Artikel"),
        ({"repeat": "Preis"}, "whole number"),
        ({"bins": 3, "layout": "long"}, "for the table layout"),
    ],
)
def test_what_cannot_be_calculated_is_explained(read, options, advice):
    with pytest.raises(arm.Error, match=advice):
        read(EUROPE.format("13/03/2024"), **options)


def test_a_stored_expression_reaches_no_file(read, tmp_path):
    (tmp_path / "other.csv").write_text("x\nTee\n")
    content = EUROPE.format("13/03/2024")
    stored = read(content).schema.to_dict() | {"where": f"Artikel IN (FROM read_csv('{tmp_path}/other.csv'))"}
    with pytest.raises(arm.OptionError, match="beyond one row"):
        read(content, schema=stored)


def test_a_heading_stays_text_whatever_it_holds(read):
    baskets = read('order,item,"a""; b"\n1,tea,1\n1,jam,0\n', where='"a""; b" > 0')
    assert list(baskets) == [("tea",)]


def test_keys_keep_the_type_and_the_spelling_of_the_input(read):
    frame = pd.DataFrame({"order": [9, 7, 9], "store": ["a", "b", "a"], "item": ["x", "y", "z"]})
    assert list(arm.read(frame).keys) == [9, 7]
    assert list(arm.read(frame, basket=["store", "order"]).keys) == [("a", 9), ("b", 7)]
    assert list(arm.read(pd.crosstab(frame.order, frame.item)).keys) == [7, 9]
    assert list(arm.read({"k": ["x"], "l": ["y"]}).keys) == ["k", "l"]
    assert list(read("order,item\n007,a\n7,b\n007,c\n").keys) == ["007", "7"]
    assert list(read("a,b,c\n1,0,1\n0,1,1\n1,1,0\n", where="a = 1").keys) == [1, 3]


@pytest.mark.parametrize("how", HOW)
def test_each_code_takes_its_commonest_name(how):
    names = {"S1": ["tea"] * 3 + ["old tea"], "S2": ["jam"] * 4} | {f"S{n}": [f"nut {n}"] * 4 for n in range(3, 9)}
    rows = [(order, code, each[order % 4]) for order in range(24) for code, each in names.items()]
    frame = pd.DataFrame(rows, columns=["order", "sku", "description"])
    found = parts(frame, how, drop="jam")
    assert Counter(item for part in found for basket in part for item in basket)["tea"] == 24
    assert dict(zip(found[0].labels, found[0].codes, strict=True)) == {
        each[0]: code for code, each in names.items() if code != "S2"
    }
    assert "old tea" in arm.read(frame, item="description").labels


def test_a_catalogue_can_be_had_as_text(tmp_path):
    (path := tmp_path / "products.csv").write_text("Our range\n\nid;name;aisle\n007; tea ;drinks\n\n8;jam\n")
    assert text_table(path) == (("id", "name", "aisle"), [["007", "tea", "drinks"], ["8", "jam", ""]])
    assert text_table(pd.DataFrame({"id": [7.0], "name": [None]})) == (("id", "name"), [["7", ""]])


@pytest.mark.parametrize(
    ("where", "baskets", "items"),
    [
        (None, 20728, 3941),
        ("UnitPrice > 0", 19960, 3922),
        ("Country = 'France'", 392, 1542),
        ("month(InvoiceDate) = 11", 2884, 2946),
    ],
)
def test_online_retail(data_dir, where, baskets, items):
    found = arm.read(data_dir / "online_retail.parquet", item="StockCode", where=where)
    assert (len(found), len(found.labels)) == (baskets, items)


@pytest.mark.parametrize("how", HOW)
@pytest.mark.parametrize("where", ["status = 'paid'", "status = 'paid' and note is null"])
def test_a_column_that_only_an_orders_first_row_fills_holds_for_all_its_rows(how, where):
    rows = [
        (
            1000 + order,
            f"item {(order + line) % 7}",
            "paid" if order % 3 else "void",
            "gift" if order % 4 == line else None,
        )
        for order in range(300)
        for line in range(3)
    ]
    full = pd.DataFrame(rows, columns=["order_id", "product", "status", "note"])
    sparse = full.assign(status=full.status.mask(full.order_id.duplicated()))
    kept = full[(full.status == "paid") & (full.note.isna() | ("note" not in where))]
    found = [basket for part in parts(sparse, how, where=where) for basket in part]
    assert sorted(found) == sorted(kept.groupby("order_id")["product"].agg(lambda items: tuple(sorted(items))))


def test_the_census_table(data_dir):
    found = arm.read(data_dir / "adult.csv.gz", group="income", bins=3)
    assert (len(found), Counter(found.groups.ids.tolist())[found.groups.names.index("large")]) == (32561, 7841)
    assert "income" not in found.attributes
    assert "31<=age<44" in arm.read(data_dir / "adult.csv.gz", bins=3).labels


def test_a_table_tells_of_a_column_that_is_often_blank(read):
    rows = [f"{'fm'[n % 2]},{['low', 'high', ''][n % 3]},{'ab'[n % 2]}" for n in range(30)]
    content = "\n".join(["sex,income,town", *rows])
    assert "income is blank in 10 rows" in read(content, layout="table").reading.notices[0]
    assert not any("is blank" in x for x in read(content, layout="table", where='"income" is not null').reading.notices)


def test_lines_that_are_left_out_add_nothing_to_the_amounts(read):
    baskets = read(
        "order,item,price\n1,tea,2\n1,POST,9\n1,tea,3\n2,POST,9\n3,,1\n3,jam,4\n", amount="price", drop="POST"
    )
    assert (list(baskets), list(baskets.keys), baskets.amounts.tolist()) == ([("tea",), ("jam",)], ["1", "3"], [5, 4])


@pytest.mark.parametrize("how", HOW)
def test_a_row_without_an_item_has_no_say_in_its_basket(how):
    rows = [(1, "tea", "food", 2), (1, "post", "fees", 1), (1, " ", "notes", 0), (2, "", "notes", None)]
    frame = pd.DataFrame([*rows, (3, "pot", "home", 1)], columns=["order", "product", "kind", "times"])
    (baskets,) = parts(frame, how, basket="order", item="product", group="kind", repeat="times", drop="post")
    assert list(baskets) == [("tea",), ("tea",), ("pot",)] and baskets.groups.names == ("food", "home")
    assert "2 blank names" in baskets.reading.summary and "1 dropped item" in baskets.reading.summary


def test_counts_that_are_all_zero_leave_no_baskets(read):
    with pytest.raises(arm.ReadError, match="no baskets left"):
        read("order,product,times\n1,tea,0\n2,jam,0\n", basket="order", item="product", repeat="times")
