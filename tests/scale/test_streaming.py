"""Mining within a memory budget gives what mining in memory gives, and leaves nothing behind."""

import gzip
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

import arm
from arm.scale.census import encoded

ARMA = Path(__file__).parents[2] / "arma.py"
ITEMS = [f"item {letter}" for letter in "abcdefghijkl"]


def shop(size):
    chance = random.Random(size)
    return [sorted({*chance.choices(ITEMS, range(12, 0, -1), k=6), f"rare {number % 999}"}) for number in range(size)]


def written(path, rows):
    text = "".join(",".join(map(str, row)) + "\n" for row in rows)
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())
    return path


def scattered(baskets):
    rows = [(number, item) for number, basket in enumerate(baskets) for item in basket]
    return [("order_id", "product"), *random.Random(0).sample(rows, len(rows))]


LAYOUTS = {
    "basket.csv": lambda baskets: baskets,
    "basket.csv.gz": lambda baskets: baskets,
    "id-basket.csv": lambda baskets: [(number, *basket) for number, basket in enumerate(baskets)],
    "long.csv": scattered,
    "one-hot.csv": lambda baskets: [ITEMS, *([int(item in basket) for item in ITEMS] for basket in baskets)],
    "list.csv": lambda baskets: [("order_id", "items"), *((n, '"' + ",".join(b) + '"') for n, b in enumerate(baskets))],
}


@pytest.fixture(scope="module")
def sales(tmp_path_factory):
    return written(tmp_path_factory.mktemp("sales") / "sales.csv", LAYOUTS["id-basket.csv"](shop(12_000)))


def in_parts(source, *threshold, **keywords):
    """Mine with a small budget, and make sure that it took several parts."""
    parts = set()

    def progress(stage, done, total):
        parts.add(total if stage == "Pass one" else 0)

    found = arm.mine(source, *threshold, memory="200kB", progress=progress, **keywords)
    assert max(parts) > 1
    return found


def temporary_files(folder):
    """Return the files in a folder, also those that have no name but are still open in this process."""
    opened = [os.path.realpath(link) for link in Path("/proc/self/fd").glob("*")]
    return [*folder.iterdir(), *(path for path in opened if path.startswith(str(folder)))]


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    return folder


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_streams(tmp_path, name):
    path, layout = written(tmp_path / name, LAYOUTS[name](shop(8000))), name.partition(".")[0]
    whole, streamed = arm.mine(path, 0.05, layout=layout), in_parts(path, 0.05, layout=layout)
    assert list(streamed) == list(whole) != []
    assert streamed.origin == whole.origin


@pytest.mark.parametrize(
    "query",
    [
        {"min_count": 600},
        {"min_support": 0.05, "only": "closed"},
        {"min_support": 0.05, "only": "maximal"},
        {"min_support": 0.05, "only": "maximal", "max_length": 3},
        {"min_support": 0.05, "min_length": 3, "max_length": 3},
        {"top": 11},
        {"top": 40, "min_length": 2},
    ],
    ids=str,
)
def test_every_query_and_its_rules_are_exact(sales, query):
    whole, streamed = arm.mine(sales, **query), in_parts(sales, **query)
    assert list(streamed) == list(whole)
    for finder in ("all-splits", "compiled-rules"):
        rules, expected = streamed.rules(0.3, finder=finder), whole.rules(0.3)
        assert rules.to_pandas().equals(expected.to_pandas())
        assert len(rules) > 0
        assert len(rules.non_redundant()) == len(expected.non_redundant())


@pytest.mark.parametrize(
    "how", [{"executor": "processes", "workers": 2}, {"miner": "apriori"}, {"partitioner": "contiguous"}], ids=str
)
def test_strategies_work_on_a_stream(sales, how):
    assert list(in_parts(sales, 0.1, **how)) == list(arm.mine(sales, 0.1))


def test_case_is_ignored_across_chunks(tmp_path):
    baskets = shop(8000)
    baskets[:4000] = [[item.upper() if item > "item d" else item for item in basket] for basket in baskets[:4000]]
    path, keywords = written(tmp_path / "sales.csv", baskets), {"layout": "basket", "ignore_case": True}
    assert list(in_parts(path, 0.05, **keywords)) == list(arm.mine(path, 0.05, **keywords))


def test_a_chunk_that_orders_its_items_otherwise_is_sorted_again():
    chunk = arm.read([["MILK", "bread", "rare"], ["MILK"]])
    assert list(encoded(chunk, {"bread": 3, "MILK": 5})) == [(3, 5), (5,)]


def test_objects_keep_to_a_budget_too():
    baskets = shop(8000)
    expected = list(arm.mine(baskets, 0.1))
    assert all(list(in_parts(source, 0.1)) == expected for source in (baskets, iter(baskets)))


def test_too_few_partitions_are_raised_with_a_notice(sales, caplog):
    assert list(in_parts(sales, 0.1, partitions=1)) == list(arm.mine(sales, 0.1))
    assert "would not fit in memory" in caplog.text


def test_a_trap_is_survived_within_a_budget(tmp_path, trap):
    baskets, support = trap
    # An item that is rare in the whole never reaches a part, so make each one frequent.
    singles = [(item,) for item in max(baskets, key=len)] * 800
    path = written(tmp_path / "trap.csv", baskets * 4 + singles)
    min_count = int(support * 4 * len(baskets))
    assert list(in_parts(path, min_count=min_count, layout="basket")) == list(
        arm.mine(path, min_count=min_count, layout="basket")
    )


def test_the_default_budget_streams_a_file_that_memory_cannot_hold(tmp_path, monkeypatch):
    stages, sales = set(), tmp_path / "sales.txt"
    sales.write_text("".join(f"bread loaf {row % 5},milk carton {row % 3}\n" for row in range(100_000)))
    monkeypatch.setattr("arm.api.placement.available", lambda: 10**6)
    assert len(arm.mine(sales, 0.1, layout="basket", progress=lambda *at: stages.add(at[0]))) > 0
    assert "Pass two" in stages


def test_arma_streams_with_nothing_installed_and_writes_the_same_bytes(sales, tmp_path):
    for name, flags in (("whole", []), ("streamed", ["--memory", "1MB"])):
        subprocess.run([sys.executable, "-S", ARMA, sales, tmp_path / name, "0.1", "0.5", *flags], check=True)
    assert (tmp_path / "streamed").read_bytes() == (tmp_path / "whole").read_bytes() != b""


@pytest.mark.parametrize("stage", ["Reading baskets", "Pass two"])
def test_a_file_that_changes_is_an_error(tmp_path, stage):
    path = written(tmp_path / "sales.csv", shop(8000))
    once = iter([True])

    def meddle(at, done, total):
        if at == stage and next(once, False):
            with open(path, "a") as file:
                file.write("item a\n")

    with pytest.raises(arm.ReadError, match=r"sales\.csv changed"):
        arm.mine(path, 0.1, layout="basket", memory="200kB", progress=meddle)


@pytest.mark.parametrize("stage", ["Reading baskets", "Partitioning", "Pass two"])
@pytest.mark.parametrize("failure", [KeyboardInterrupt, arm.Error("stop")], ids=repr)
def test_temporary_files_go_on_error_and_ctrl_c(tmp_path, scratch, stage, failure):
    path, seen = written(tmp_path / "long.csv", scattered(shop(8000))), []

    def fail(at, done, total):
        if at == stage:
            seen.extend(temporary_files(scratch))
            raise failure

    with pytest.raises((KeyboardInterrupt, arm.Error)):
        arm.mine(path, 0.1, memory="200kB", progress=fail)
    assert seen or sys.platform != "linux"
    assert temporary_files(scratch) == []


def test_temporary_files_go_with_the_results_that_need_them(sales, scratch):
    everything = in_parts(sales, 0.1)
    maximal = in_parts(sales, 0.1, only="maximal")
    assert 0 < len(maximal.rules()) < len(everything.rules())
    assert list(scratch.iterdir()) == []
    del maximal, everything
    assert temporary_files(scratch) == []


def test_no_room_for_temporary_files_is_explained(sales, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "gone"))
    with pytest.raises(arm.WriteError, match="TMPDIR"):
        in_parts(sales, 0.1)
