"""The kernels against their plain twins, on inputs large enough to take every path in them."""

import itertools
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from functools import cache, partial
from pathlib import Path

import numba
import pytest

import arm
from arm.mining import registry
from arm.mining.answering import find_itemsets
from arm.query import Query, Run


@cache
def baskets(shape):
    draw = random.Random(shape)
    if shape == "sparse":  # projections within projections, then bitmaps
        bundles = [draw.sample(range(400), draw.randint(2, 7)) for _ in range(40)]
        weights = [1 / (rank + 1) for rank in range(400)]
        rows = [
            draw.choice(bundles)[draw.randint(0, 2) :] + draw.choices(range(400), weights, k=5) for _ in range(3000)
        ]
        return arm.read([[*row, 400] for row in rows]), 8
    if shape == "dense":  # bitmaps from the root, several words long
        return arm.read([[item for item in range(14) if draw.random() < 0.5 + item / 28] for _ in range(321)]), 60
    long = [draw.sample(range(3000), 150) for _ in range(6)]  # closed itemsets longer than one vector
    return arm.read([[item for item in draw.choice(long) if draw.random() < 0.99] for _ in range(40)]), 3


QUERIES = [{}, {"max_length": 1}, {"max_length": 2}, {"min_length": 3, "max_length": 4}, {"min_length": 6}]


@pytest.mark.parametrize("shape", ["sparse", "dense", "long"])
@pytest.mark.parametrize("only", [None, "closed", "maximal"])
@pytest.mark.parametrize("lengths", QUERIES, ids=str)
def test_compiled_eclat_equals_eclat(shape, only, lengths):
    data, count = baskets(shape)
    if shape == "long" and not only:
        lengths = {"min_length": lengths.get("min_length", 1) % 2 + 1, "max_length": 2}
    expected = list(arm.mine(data, min_count=count, only=only, miner="lcm", **lengths))
    for workers in (1, 3):
        found = arm.mine(data, min_count=count, only=only, miner="compiled-eclat", workers=workers, **lengths)
        assert list(found) == expected


@pytest.mark.parametrize("only", ["closed", "maximal"])
@pytest.mark.parametrize(("total", "items", "count"), [(9, 400, 1), (9, 400, 3), (70, 1500, 2), (70, 1500, 9)])
@pytest.mark.parametrize("lengths", [{}, {"min_length": 4}, {"max_length": 3}], ids=str)
def test_a_few_long_baskets_give_what_the_search_over_items_does(only, total, items, count, lengths):
    draw = random.Random(total)
    rows = [draw.sample(range(items), 80) for _ in range(total)]
    padded = rows + [[]] * 1000  # which makes them short on average, and changes no count
    found, expected = (
        arm.mine(data, min_count=count, only=only, miner="compiled-eclat", **lengths) for data in (rows, padded)
    )
    assert list(found) == list(expected)


@pytest.mark.parametrize("only", ["closed", "maximal"])
@pytest.mark.parametrize("lengths", [{}, {"min_length": 5}, {"max_length": 9}], ids=str)
def test_the_limit_on_long_baskets_is_for_the_answer(only, lengths):
    draw = random.Random(0)
    data = arm.read([draw.sample(range(300), 90) for _ in range(10)])
    mine = partial(arm.mine, data, min_count=3, only=only, miner="compiled-eclat", **lengths)
    amount = len(mine())
    assert len(mine(abort_above=amount)) == amount
    with pytest.raises(arm.LimitError):
        mine(abort_above=amount - 1)


@pytest.mark.parametrize("only", ["closed", "maximal"])
def test_two_huge_baskets_among_short_ones(only):
    draw = random.Random(0)
    data = arm.read([draw.sample(range(600), 3) for _ in range(3000)] + [range(0, 600, 2)] * 2)
    found, expected = (arm.mine(data, min_count=2, only=only, miner=miner) for miner in ("compiled-eclat", "lcm"))
    assert list(found) == list(expected)


def test_very_long_baskets_that_nest():
    data = [range(length) for length in range(1, 1200)]
    found = arm.mine(data, min_count=1, only="closed", miner="compiled-eclat")
    assert list(found) == [(tuple(basket), 1200 - len(basket)) for basket in data]


@pytest.mark.parametrize("items", [63, 64, 65])
@pytest.mark.parametrize("lengths", [(1, 2), (2, 2), (62, 65)])
def test_optional_items_across_the_word_border(items, lengths):
    keywords = {"min_count": 1, "min_length": lengths[0], "max_length": lengths[1]}
    data = [range(items), range(1, items)]
    assert list(arm.mine(data, miner="compiled-eclat", **keywords)) == list(arm.mine(data, miner="lcm", **keywords))


@pytest.mark.parametrize("shape", ["sparse", "dense"])
@pytest.mark.parametrize("only", ["closed", "maximal"])
def test_direct_mining_equals_deriving(shape, only, either_engine):
    data, count = baskets(shape)
    direct = arm.mine(data, min_count=count, only=only, miner="compiled-eclat")
    assert list(direct) == list(arm.mine(data, min_count=count, only=only, miner="fp-growth"))


@pytest.mark.parametrize("only", ["closed", "maximal"])
def test_barred_items_reach_a_projection_of_a_projection(only):
    class AllFrequent(registry.load("compiled-eclat")):
        answers = frozenset()

    draw = random.Random(0)
    data = arm.read([draw.sample(range(500), 10) for _ in range(30_000)])
    direct, derived = (arm.mine(data, min_count=3, only=only, miner=miner) for miner in ("compiled-eclat", AllFrequent))
    assert list(direct.table) == list(derived.table)


@pytest.mark.parametrize("shape", ["sparse", "dense"])
def test_compiled_bitset_equals_bitset(shape):
    rows, draw = baskets(shape)[0].rows, random.Random(0)
    candidates = [tuple(sorted(draw.sample(row, draw.randint(1, len(row))))) for row in rows if row]
    candidates += [*sorted(candidates), (0, 9999), (9998, 9999), (9999,)]
    compiled, plain = (registry.get(name).index(rows) for name in ("compiled-bitset", "bitset"))
    assert list(compiled(candidates)) == plain(candidates)
    assert list(compiled([])) == []


@pytest.mark.parametrize("mining", [{}, {"only": "maximal"}, {"top": 300, "min_length": 3}], ids=str)
@pytest.mark.parametrize("asked", [{}, {"max_consequent": 2}, {"consequent": [3, 12]}], ids=str)
def test_compiled_rules_equals_all_splits(mining, asked):
    itemsets = arm.mine(baskets("dense")[0], min_count=110, **mining)
    compiled, plain = (itemsets.rules(0.6, finder=name, **asked) for name in ("compiled-rules", "all-splits"))
    assert len(plain) > 100
    assert list(compiled) == list(plain)


def test_one_itemset_with_more_rules_than_a_kernel_call_returns():
    itemsets = arm.mine([range(18)], 1, only="maximal")
    assert len(itemsets.rules(1, finder="compiled-rules")) == 2**18 - 2


@pytest.mark.parametrize("miner", ["auto", "apriori", "eclat", "fp-growth", "lcm", "compiled-eclat"])
def test_the_limit_on_itemsets_is_inclusive(miner):
    assert len(arm.mine([range(10)], 1, miner=miner, abort_above=1023)) == 1023
    with pytest.raises(arm.LimitError, match="1,022 itemsets"):
        arm.mine([range(10)], 1, miner=miner, abort_above=1022)


@pytest.mark.parametrize("finder", [None, "all-splits", "compiled-rules"])
def test_the_limit_on_rules_is_inclusive(finder, either_engine):
    itemsets, rules = arm.mine([range(6)], 1), 3**6 - 2**7 + 1
    assert len(itemsets.rules(1, finder=finder, abort_above=rules)) == rules
    with pytest.raises(arm.LimitError, match="rules"):
        itemsets.rules(1, finder=finder, abort_above=rules - 1)


@pytest.mark.parametrize("miner", ["auto", "lcm", "compiled-eclat"])
def test_two_long_baskets_are_refused_and_their_closed_itemset_is_not(miner):
    with pytest.raises(arm.LimitError, match="max_length"):
        arm.mine([range(60)] * 2, 0.5, miner=miner)
    assert list(arm.mine([range(1100)] * 2, 0.5, only="closed", miner=miner)) == [(tuple(range(1100)), 2)]


def test_few_rules_with_vast_sides_are_refused():
    itemsets = arm.mine([range(1000)] * 2, 1, only="closed")
    assert len(itemsets.rules(1, max_consequent=1, finder="compiled-rules", abort_above=1000)) == 1000
    with pytest.raises(arm.LimitError, match=r"80,000,000 items.*abort_above=40000000"):
        itemsets.rules(1, max_consequent=2, finder="compiled-rules")


def test_progress_reaches_the_end():
    calls = []
    run = Run(progress=lambda *call: calls.append(call))
    find_itemsets(registry.get("compiled-eclat"), baskets("sparse")[0].rows, Query(0.01), run)
    assert calls[-1][1] == calls[-1][2] > 0


def test_a_search_that_is_stuck_says_what_to_change_and_keeps_counting(monkeypatch, caplog):
    draw, tried = random.Random(0), []
    dense = arm.read([[item for item in range(100) if draw.random() < 0.8] for _ in range(500)])

    def progress(stage, done, total):
        tried.extend([done] * (not total))
        if len(set(tried)) > 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(time, "monotonic", partial(next, itertools.count(step=3)))  # so that its patience ends at once
    with pytest.raises(KeyboardInterrupt):
        arm.mine(dense, top=10, min_length=12, miner="compiled-eclat", progress=progress)
    assert "This search may take very long" in caplog.text
    assert "Lower min_length, or raise min_support." in caplog.text


@pytest.mark.parametrize(("items", "copies", "lengths"), [(16, 1, {}), (16, 1, {"min_length": 2}), (14, 5, {})])
def test_large_results_are_ordered_as_words_where_their_items_are_few(items, copies, lengths):
    rows = [range(copy * items, (copy + 1) * items) for copy in range(copies) for _ in range(copy // 2 + 1)]
    found, expected = (arm.mine(rows, min_count=1, miner=miner, **lengths) for miner in ("compiled-eclat", "lcm"))
    pairs = sorted(expected, key=lambda pair: (len(pair[0]), -pair[1], pair[0]))
    assert len(found) > 60_000
    assert list(found) == pairs


ENDLESS = """
import arm
baskets = [[item for item in range(70) if item != left_out] for left_out in range(70)]
def progress(*_):
    print("mining", flush=True)
arm.mine([[1, 2]], 1, miner="compiled-eclat")
arm.mine(baskets, min_count=35, min_length=36, miner="compiled-eclat", progress=progress)
"""


def test_ctrl_c_ends_a_search_that_would_take_years(tmp_path):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", ENDLESS], cwd=tmp_path, **pipes) as process:
        try:
            assert process.stdout.readline() == "mining\n"
            time.sleep(0.3)
            process.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in process.communicate(timeout=30)[1]
        finally:
            process.kill()


def compiled_run(folder, **environment):
    script = "import arm; print(len(arm.mine([[1, 2], [1, 2, 3]], 1, miner='compiled-eclat')))"
    environment = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"} | environment
    done = subprocess.run([sys.executable, "-c", script], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.stdout == "3\n", done.stderr
    return done.stderr


def test_a_cold_cache_is_announced_and_a_warm_one_is_silent(tmp_path):
    assert compiled_run(tmp_path, NUMBA_CACHE_DIR=str(tmp_path)).count("Compiling") == 1
    assert compiled_run(tmp_path, NUMBA_CACHE_DIR=str(tmp_path)) == ""


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    """Files stand where the cache folders would, which stops even root."""
    import arm.plugins

    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(arm.__file__).parent, tmp_path / "arm", ignore=ignored)
    shutil.copytree(arm.plugins.__path__[0], tmp_path / "arm/plugins", ignore=ignored, dirs_exist_ok=True)
    for folder in [path for path in (tmp_path / "arm").rglob("*") if path.is_dir()]:
        (folder / "__pycache__").touch()
    (tmp_path / "home").touch()
    assert "Compiling" in compiled_run(tmp_path, HOME=str(tmp_path / "home"), XDG_CACHE_HOME=str(tmp_path / "home"))
    assert not list(tmp_path.rglob("*.nbi"))


def test_a_function_without_a_module_compiles_beside_the_kernels():
    arm.mine([[1]], 1, miner="compiled-eclat")
    assert numba.njit(eval("lambda number: number + 1", {}))(1) == 2
