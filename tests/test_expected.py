"""Default settings give the published answers on public data."""

import csv
import os
from pathlib import Path

import pytest

import arm


def expected_rows():
    """Read the rows at collection, so that each is a test. Without the folder, `data_dir` skips a placeholder."""
    file = Path(__file__).parents[1] / os.environ.get("ARM_DATA_DIR", "absent") / "expected.csv"
    if not file.exists():
        return [pytest.param(None, id="expected.csv")]
    rows = csv.DictReader(file.read_text().splitlines())
    return [pytest.param(row, id=f"{Path(row['file']).stem}-{row['min_support']}") for row in rows]


@pytest.mark.parametrize("row", expected_rows())
def test_row_of_expected_csv(row, data_dir):
    baskets = arm.read(data_dir / row["file"])
    support = float(row["min_support"])
    itemsets = arm.mine(baskets, support)
    found = {
        "baskets": len(baskets),
        "min_count": itemsets.origin.query.min_count(len(baskets)),
        "itemsets": len(itemsets),
        "sum_of_counts": sum(itemsets.table.counts),
        "closed": len(arm.mine(baskets, support, only="closed")),
        "maximal": len(arm.mine(baskets, support, only="maximal")),
    }
    if row["rules"]:
        found["rules"] = len(itemsets.rules(float(row["min_confidence"])))
    assert found == {column: int(row[column]) for column in found}


def spmf_lines(file):
    """Give each line's items, and its measures by name: `4 ==> 5 #SUP: 3 #CONF: 0,75`."""
    for line in file.read_text().splitlines():
        items, *measures = line.split("#")
        yield items, {name: float(value.replace(",", ".")) for name, value in (m.split(":") for m in measures)}


def as_text(items):
    return frozenset(map(str, items))


def test_itemsets_of_chess_are_spmfs(data_dir):
    folder = data_dir / "benchmark"
    expected = {as_text(items.split()): of["SUP"] for items, of in spmf_lines(folder / "spmf_chess_ms2500.txt")}
    assert len(expected) == 11_493
    assert {as_text(items): count for items, count in arm.mine(folder / "chess.dat", min_count=2500)} == expected


def test_rules_of_context_igb_are_spmfs(data_dir):
    folder = data_dir / "benchmark"
    expected = {
        tuple(as_text(side.split()) for side in sides.split("==>")): pytest.approx(of, abs=1e-5)
        for sides, of in spmf_lines(folder / "spmf_contextIGB_rules.txt")
    }
    rules = arm.mine(folder / "contextIGB.txt", min_count=3).rules(0.5).to_pandas().to_dict("records")
    assert len(rules) == len(expected) == 60
    assert expected == {
        (as_text(rule["antecedent"]), as_text(rule["consequent"])): {
            "SUP": rule["count"],
            "CONF": rule["confidence"],
            "LIFT": rule["lift"],
        }
        for rule in rules
    }
