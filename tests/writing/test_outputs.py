"""Every output holds the same rows, and keeps a user's text as text."""

import csv
import gc
import io
import json
import math
import subprocess
import sys
from itertools import combinations
from zipfile import ZipFile

import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

import arm
from arm.runtime import engine
from arm.writing import excel

pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")

AWKWARD = ["=1+1", "+1", "-x", "@a", "salt, coarse", '12" pizza', "two\nlines", "[red]", "\x1b[31m", "<r>&</r>", "牛奶"]
BASKETS = [[*pair, "milk"] for pair in combinations(AWKWARD, 2)] + [["milk"], ["tea"]]


def items_of(cell):
    return tuple(next(csv.reader(io.StringIO(cell, newline=""), skipinitialspace=True)))


def read_back(path):
    if path.suffix == ".parquet":
        frame = pd.read_parquet(path)
    elif path.suffix == ".jsonl":
        frame = pd.DataFrame(map(json.loads, path.read_bytes().splitlines()))
    elif path.suffix == ".csv":
        frame = pd.read_csv(path, converters=dict.fromkeys(["support", "confidence", "lift"], float))
    else:
        frame = pd.read_excel(path, engine="calamine")
    for side in frame.columns.intersection(["itemset", "antecedent", "consequent"]):
        frame[side] = frame[side].map(lambda cell: items_of(cell) if isinstance(cell, str) else tuple(cell))
    return frame


@pytest.fixture(params=["itemsets", "rules"])
def result(request):
    itemsets = arm.mine(BASKETS, min_count=1)
    return itemsets if request.param == "itemsets" else itemsets.rules(0.05)


@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet", "xlsx"])
def test_a_file_holds_the_rows_of_the_frame(result, tmp_path, ending):
    result.write(tmp_path / f"out.{ending}")
    expected = result.to_pandas()
    found = read_back(tmp_path / f"out.{ending}")[expected.columns]
    pd.testing.assert_frame_equal(found, expected, check_exact=ending != "xlsx")


@pytest.mark.parametrize(("ending", "items"), [("csv", 10), ("jsonl", 10), ("xlsx", 8)])
def test_a_file_of_several_blocks_holds_them_all_in_order(tmp_path, ending, items):
    rules, steps = arm.mine([list("abcdefghij"[:n]) for n in range(1, items + 1)], min_count=1).rules(0), []
    rules.write(tmp_path / f"out.{ending}", progress=lambda stage, done, total: steps.append(0 < done < total))
    assert any(steps)
    pd.testing.assert_frame_equal(read_back(tmp_path / f"out.{ending}"), rules.to_pandas(), check_dtype=False)


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_plain_python_and_the_kernel_write_the_same_bytes(result, tmp_path, ending):
    options = {"measures": ["conviction"]} if isinstance(result, arm.Rules) else {}  # which may be infinite
    for mode in ("plain", "compiled"):
        with engine.forced(mode):
            result.write(tmp_path / mode, ending, **options)
    assert (tmp_path / "plain").read_bytes() == (tmp_path / "compiled").read_bytes()


@pytest.mark.parametrize("ending", ["csv", "parquet", "xlsx"])
def test_an_empty_result_keeps_its_columns(tmp_path, ending):
    nothing = arm.mine([["a"], ["b"]], 1)
    for empty in (nothing, nothing.rules()):
        empty.write(tmp_path / f"out.{ending}")
        found = read_back(tmp_path / f"out.{ending}")
        assert found.empty and set(empty.to_pandas()) <= set(found) and empty.to_arrow().num_rows == 0


def test_python_objects_agree_with_the_table():
    itemsets = arm.mine(BASKETS, min_count=1)
    expected = [(tuple(itemsets.origin.labels[item] for item in ids), count) for ids, count in itemsets.table]
    assert list(itemsets) == expected
    assert itemsets.to_dict() == {frozenset(items): count for items, count in expected}
    assert list(itemsets.to_pandas().itertuples(index=False)) == [(*row, row[1] / len(BASKETS)) for row in expected]
    assert gc.isenabled()


def test_arrow_holds_the_rows_of_the_frame(result):
    table = result.to_arrow()
    table.validate(full=True)
    rows = [
        {name: tuple(cell) if isinstance(cell, list) else cell for name, cell in row.items()}
        for row in table.to_pylist()
    ]
    assert rows == result.to_pandas().to_dict("records")


def test_a_frame_can_be_changed_without_changing_the_result():
    itemsets = arm.mine(BASKETS, min_count=1)
    before, frame = itemsets.to_dict(), itemsets.to_pandas()
    frame.loc[0, "count"] = -1
    assert itemsets.to_dict() == before


def test_a_number_and_its_text_stay_apart(tmp_path):
    for ending in ("csv", "xlsx"):
        arm.mine([[1, "1"]], 1, min_length=2).write(tmp_path / f"out.{ending}")
        assert read_back(tmp_path / f"out.{ending}")["itemset"].tolist() == [("1", "'1'")]


def test_tuples_as_labels_stay_single_items():
    assert arm.mine([[(1, 2), (3, 4)]], 1).to_pandas()["itemset"].tolist() == [((1, 2),), ((3, 4),), ((1, 2), (3, 4))]


@given(st.lists(st.text(min_size=1).filter(str.strip), min_size=1, max_size=3))
def test_a_csv_cell_has_one_reading_and_is_no_formula(tmp_path_factory, basket):
    path, itemsets = tmp_path_factory.getbasetemp() / "cells.csv", arm.mine([basket, ["=1", "\t=1"]], 0.5)
    itemsets.write(path)
    with open(path, encoding="utf-8", newline="") as file:
        cells = [row["itemset"] for row in csv.DictReader(file)]
    assert list(map(items_of, cells)) == [items for items, _ in itemsets]
    assert not any(cell.startswith(tuple("=+-@\t\r")) for cell in cells)


def test_a_sheet_holds_text_and_no_formula_and_says_how_it_was_found(tmp_path):
    arm.mine(BASKETS, 0.1).write(tmp_path / "out.xlsx")
    book = CalamineWorkbook.from_path(tmp_path / "out.xlsx")
    assert "=1+1" in [row[0] for row in book.get_sheet_by_name("itemsets").to_python()]
    assert ["min_support", 0.1] in book.get_sheet_by_name("about").to_python()
    with ZipFile(tmp_path / "out.xlsx") as archive:
        assert b"<f>" not in archive.read("xl/worksheets/sheet1.xml")


def test_what_a_sheet_cannot_hold_is_refused(tmp_path, monkeypatch):
    with pytest.raises(arm.WriteError, match="a cell holds 32,767"):
        arm.mine([["a" * 20_000, "b" * 20_000]], 1).write(tmp_path / "out.xlsx")
    monkeypatch.setattr(excel, "SHEET_ROWS", 2)
    with pytest.raises(arm.WriteError, match="3 itemsets do not fit"):
        arm.mine([["a", "b"]], 1).write(tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


def test_an_infinite_measure_is_valid_in_every_format(tmp_path):
    rules = arm.mine([[1, 2], [2], [3]], min_count=1).rules(1)
    for ending in ("csv", "jsonl", "xlsx"):
        rules.write(tmp_path / f"out.{ending}", measures=["conviction"])
    row = json.loads((tmp_path / "out.jsonl").read_text(), parse_constant=pytest.fail)
    assert (row["antecedent"], row["conviction"]) == ([1], None)
    assert pd.read_csv(tmp_path / "out.csv")["conviction"][0] == math.inf
    assert CalamineWorkbook.from_path(tmp_path / "out.xlsx").get_sheet_by_index(0).to_python()[1][-1] == "inf"


def test_other_programs_see_plain_lists_in_parquet(tmp_path):
    for items, kind in ((["a", "b"], "string"), ([1, 2], "int64")):
        arm.mine([items], 1).write(tmp_path / "out.parquet")
        assert pq.read_schema(tmp_path / "out.parquet").field("itemset").type.value_type == kind


def test_an_unknown_format_is_refused(tmp_path):
    itemsets = arm.mine([["a"]], 1)
    with pytest.raises(arm.OptionError, match="does not tell which format"):
        itemsets.write(tmp_path / "out.xls")
    with pytest.raises(arm.OptionError, match="no format called 'xml'"):
        itemsets.write(tmp_path / "out.csv", "xml")


def test_files_are_written_without_pandas(tmp_path):
    script = """import sys, arm
for ending in ("csv", "jsonl", "parquet", "xlsx"):
    arm.mine([["a", "b"]], 1).rules().write("out." + ending)
assert len(arm.load("out.parquet")) == 2 and "pandas" not in sys.modules"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_previews_show_the_first_rows_and_escape_names():
    itemsets = arm.mine([["<b>\x1b", "a", "b", "c", "d"]], 1)
    text, html = repr(itemsets), itemsets._repr_html_()
    assert text.splitlines()[:3] == [
        "31 itemsets in 1 basket at support >= 1 (count 1)",
        "itemset     count  support",
        r"<b>\x1b         1   1.0000",
    ]
    assert text.endswith("... and 21 more") and "&lt;b&gt;" in html and "<b>" not in html
