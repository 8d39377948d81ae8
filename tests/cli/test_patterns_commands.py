"""`arm patterns` and `arm contrast`."""

import json

import pytest

import arm


@pytest.fixture
def stores(shop, tmp_path):
    """Write stores.csv: the shop as order lines with a price, where the north also sells ice."""
    lines = [
        f"{row},{item},{len(item)},{'north' if row % 2 else 'south'}\n"
        for row, basket in enumerate(shop * 3)
        for item in [*basket, *["=ice"] * (row % 4 == 1)]
    ]
    (tmp_path / "stores.csv").write_text("order,product,price,store\n" + "".join(lines))


def test_a_pipe_gets_the_rows_of_the_library(run, shop):
    rows = run("patterns", "shop.csv", "--by", "ratio").rows
    assert [(row["itemset"], int(row["count"]), float(row["ratio"])) for row in rows] == [
        (", ".join(found.itemset), found.count, found.ratio) for found in arm.patterns(shop, by="ratio")
    ]
    assert {row["itemset"] for row in rows} >= {"chips, salsa", "milk, tea"}


def test_the_flags_of_the_other_commands_for_order_and_length_work_too(run, shop):
    rows = run("patterns", "shop.csv", "--sort", "ratio", "--show", 1).rows
    assert len(rows) == 1 and rows == run("patterns", "shop.csv", "--by", "ratio", "--top", 1).rows


def test_a_table_reads_its_first_row_in_words(run, shop):
    outcome = run("patterns", "shop.csv", "--format", "table", "--containing", "tea")
    assert str(arm.patterns(shop, containing="tea")[0]) in outcome.prose
    assert max(map(len, outcome.out.splitlines())) <= 80


def test_finding_nothing_is_said_and_still_gives_a_header(run, tmp_path):
    (tmp_path / "few.csv").write_text("tea,jam\ntea,milk,egg\njam\n")
    outcome = run("patterns", "few.csv", "--layout", "basket")
    assert (outcome.status, outcome.rows) == (0, []) and outcome.out.startswith("itemset,count")
    assert "too little to tell" in outcome.err


@pytest.mark.parametrize("command", [["patterns", "--amount", "price"], ["contrast"]])
def test_streamed_and_saved_results_are_the_same(run, stores, command):
    asked = [command[0], "stores.csv", *command[1:], "--group", "store"]
    whole = run(*asked)
    assert whole.rows and run(*asked, "--memory", "20kB").rows == whole.rows
    assert [run(*asked, "-o", name).status for name in ("saved.parquet", "saved.xlsx")] == [0, 0]
    assert run(command[0], "saved.parquet").rows == whole.rows
    assert "The first is" in run("inspect", "saved.parquet").prose
    assert f"arm {command[0]}" in run("rules", "saved.parquet").err


def test_a_contrast_names_each_group(run, stores):
    lines = run("contrast", "stores.csv", "--group", "store", "--top", 1, "--format", "jsonl").out.splitlines()
    first = json.loads(lines[0])
    assert (first["group"], first["itemset"], first["share"], first["other_share"]) == ("north", ["=ice"], 0.5, 0)


def test_the_relatives_of_a_row_are_listed(run, tmp_path):
    others = "".join(f"x{row % 17},y{row % 13},z{row % 11}\n" for row in range(300))
    (tmp_path / "trio.csv").write_text("gin,lime,tonic\n" * 30 + others)
    asked = ["patterns", "trio.csv", "--layout", "basket"]
    assert [(row["itemset"], row["relatives"]) for row in run(*asked).rows] == [("gin, lime, tonic", "3")]
    assert [row["itemset"] for row in run(*asked, "--relatives", 1).rows] == ["gin, lime", "gin, tonic", "lime, tonic"]
    assert "no row 2" in run(*asked, "--relatives", 2).err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("contrast shop.csv", "--group"),
        ("patterns shop.csv --by amount", "--amount"),
        ("patterns shop.csv -o found.arma", "only itemsets and rules"),
    ],
)
def test_a_mistake_names_the_remedy(run, shop, words, message):
    outcome = run(*words.split())
    assert outcome.status == 2 and message in outcome.err
