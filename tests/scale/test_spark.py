"""The `spark` executor on real PySpark, on loopback. Each class has one session, since starting it is slow."""

import os
import random
import shutil
import subprocess
import sys
import time
from functools import partial

import pandas as pd
import pytest

import arm
from arm.data.baskets import Baskets
from arm.plugins.counters.bitset import Bitset
from arm.plugins.executors import spark, spark_session
from arm.plugins.miners.eclat import Eclat
from arm.runtime import dependencies
from arm.tables import Rows

pytestmark = pytest.mark.spark

_chance = random.Random(0)
BASKETS = [_chance.sample(["tea", "jam", "milk", "bread", "café", "egg"], _chance.randrange(6)) for _ in range(600)]


def session_on(master):
    if not dependencies.installed("pyspark"):
        pytest.skip("needs PySpark: install the extra `spark`")
    if not shutil.which("java") and "JAVA_HOME" not in os.environ:
        pytest.skip("needs Java 17")
    session = spark_session.session(master, 2)
    yield session
    session.stop()


def frame_of(session, baskets):
    return session.createDataFrame(list(enumerate(baskets)), "id int, items array<string>")


def mine_with_first_tries_failing(session, folder):
    """Fail each task of both passes once. Return the result, and the executors' process ids."""

    def stumble(step):
        from pyspark import TaskContext

        task = TaskContext.get()
        if task.attemptNumber() == 0:
            (folder / f"{step}-{task.partitionId()}-{os.getpgid(0)}").touch()
            raise RuntimeError("a passing fault")

    class Miner(Eclat):
        def mine(self, baskets, query, run):
            stumble("one")
            return super().mine(baskets, query, run)

    class Counter(Bitset):
        def index(self, baskets):
            stumble("two")
            return super().index(baskets)

    found = arm.mine(frame_of(session, BASKETS), 0.05, miner=Miner(), counter=Counter(), partitions=4)
    failures = [path.name.rpartition("-") for path in folder.iterdir()]
    assert sorted(task for task, _, _ in failures) == [f"{step}-{part}" for step in ("one", "two") for part in range(4)]
    return found, {daemon for _, _, daemon in failures}


class TestLocal:
    @pytest.fixture(scope="class")
    @staticmethod
    def session():
        yield from session_on("local[2,2]")

    def test_it_passes_the_public_checks(self, session):
        assert arm.testing.check_strategy("spark")

    def test_files_keep_their_amounts_and_levels_and_a_frame_says_that_it_cannot(self, session, pytestconfig):
        sales, products = (pytestconfig.rootpath / f"examples/{name}.csv" for name in ("sales", "products"))
        asked = {"amount": "Quantity * UnitPrice", "catalogue": products, "level": ["item", "category"]}
        here, there = (arm.mine(sales, 0.1, max_length=2, executor=each, **asked) for each in (None, "spark"))
        pd.testing.assert_frame_equal(here.to_pandas(), there.to_pandas())
        with pytest.raises(arm.OptionError, match="catalogue does not work on a Spark DataFrame"):
            arm.mine(frame_of(session, BASKETS), 0.1, catalogue=products)

    def test_an_array_column_is_mined_and_no_basket_comes_to_the_driver(self, session, monkeypatch):
        arrived = []

        def recorded(fetch):
            return lambda pairs: [arrived.append(pair[1]) or pair for pair in fetch(pairs)]

        for way in ("collect", "stream"):
            monkeypatch.setattr(spark.Pairs, way, recorded(getattr(spark.Pairs, way)))
        untidy = [[f" {item.upper()}" for item in basket] + [None, "bag", *basket] for basket in BASKETS]
        found = arm.mine(frame_of(session, untidy), 0.05, item="items", drop="bag", ignore_case=True, partitions=2)
        assert list(found) == list(arm.mine(BASKETS, 0.05))
        assert arrived
        assert not any(isinstance(value, Rows | Baskets) for value in arrived)

    def test_patterns_verdicts_and_evaluations_are_tallied_on_the_cluster(self, session):
        baskets = [[*basket, "salt", "pepper"] if row % 5 == 0 else basket for row, basket in enumerate(BASKETS)]
        frame, rules = frame_of(session, baskets), arm.mine(baskets, 0.1, max_length=2).rules(0.3)
        assert list(arm.patterns(frame, max_length=2)) == list(arm.patterns(baskets, max_length=2)) != []
        assert list(arm.mine(frame, 0.1, max_length=2).rules(0.3).significant()) == list(rules.significant())
        assert rules.evaluate(frame).to_pandas().equals(rules.evaluate(baskets).to_pandas())

    def test_long_rows_are_read_as_pandas_rows_are(self, session):
        rows = [
            (f"{n}{' ' * (at % 2)}", item, 1 - 2 * (n % 7 == at))
            for n, b in enumerate(BASKETS)
            for at, item in enumerate(b)
        ]
        rows = [*random.Random(1).sample(rows, len(rows)), (None, "tea", 1)]
        names, columns = ["order no.", "product", "quantity"], {"basket": "order no.", "item": "product"}
        found = arm.mine(session.createDataFrame(rows, names), min_count=20, **columns)
        expected = arm.mine(pd.DataFrame(rows, columns=names), min_count=20, **columns)
        assert (list(found), found.origin.total) == (list(expected), expected.origin.total)

    def test_a_renamed_product_stays_one_item(self, session, pytestconfig):
        sales = pd.read_csv(pytestconfig.rootpath / "examples/sales.csv", dtype=str, keep_default_na=False)
        sales = sales[["InvoiceNo", "StockCode", "Description", "Quantity"]]
        sales.loc[(sales.Description == "milk") & (sales.index % 3 == 0), "Description"] = "whole milk"
        found = arm.mine(session.createDataFrame(sales.values.tolist(), list(sales)), 0.02, basket="InvoiceNo")
        assert list(found) == list(arm.mine(sales, 0.02, basket="InvoiceNo"))
        assert "whole milk" not in found.origin.labels

    def test_rules_of_maximal_itemsets_are_counted_on_the_cluster_which_is_then_released(self, session):
        found = arm.mine(frame_of(session, BASKETS), 0.1, only="maximal", partitions=2)
        expected = arm.mine(BASKETS, 0.1, only="maximal").rules(0.3)
        assert found.rules(0.3).to_pandas().equals(expected.to_pandas())
        cached = session.sparkContext._jsc.getPersistentRDDs
        assert len(cached()) > 0
        del found
        deadline = time.monotonic() + 30
        while len(cached()) > 0:
            assert time.monotonic() < deadline
            time.sleep(0.05)

    def test_the_few_baskets_with_an_item_are_gathered_and_mined(self, session):
        found = arm.mine(frame_of(session, BASKETS), 0.1, containing="tea")
        assert list(found) == list(arm.mine(BASKETS, 0.1, containing="tea"))

    def test_an_explosion_is_survived_by_default_and_explained_otherwise(self, session):
        # Each item of the long basket is frequent, so none is left out, but the basket is one short of it.
        long, stages = [f"item {n}" for n in range(30)], set()
        baskets = [long] * 999 + [[item] for item in long] + [["a", "b", "c"]] * 8971
        frame = frame_of(session, baskets)
        found = arm.mine(frame, 0.1, memory="1MB", progress=lambda *at: stages.add(at[0]))
        assert list(found) == list(arm.mine(baskets, 0.1))
        assert "Counting level 2" in stages
        with pytest.raises(arm.LimitError, match="2 contiguous partitions"):
            arm.mine(frame, 0.1, partitioner="contiguous", partitions=2, abort_above=1000)

    def test_a_retried_task_leaves_the_answer_exact_also_as_on_spark_4_0(self, session, tmp_path, monkeypatch):
        for kind in type(session.range(1)).__mro__:
            if "repartitionById" in vars(kind):
                monkeypatch.delattr(kind, "repartitionById")
        found, _ = mine_with_first_tries_failing(session, tmp_path)
        assert list(found) == list(arm.mine(BASKETS, 0.05))

    def test_a_task_that_keeps_failing_is_one_line(self, session):
        class Broken(Eclat):
            def mine(self, baskets, query, run):
                raise RuntimeError("a lasting fault")

        with pytest.raises(arm.StrategyError, match="a lasting fault") as caught:
            arm.mine(BASKETS, 0.5, miner=Broken(), executor="spark")
        assert "\n" not in str(caught.value)

    def test_an_input_that_is_read_again_and_differs_is_an_error(self, session, tmp_path):
        (path := tmp_path / "baskets.txt").write_text("a b\na c\n")

        def lose_the_cache(stage, done, total):
            if stage == "Pass one":
                path.write_text("a b\nb c\n")
                session.catalog.clearCache()

        frame = session.read.text(str(path)).selectExpr("split(value, ' ') as items")
        with pytest.raises(arm.ReadError, match="changed between the passes"):
            arm.mine(frame, 0.5, progress=lose_the_cache)

    def test_no_baskets_give_no_itemsets(self, session):
        assert len(arm.mine(frame_of(session, []), 0.5)) == len(arm.mine(frame_of(session, [[], []]), 0.5)) == 0

    @pytest.mark.parametrize(
        ("keywords", "message"),
        [({"item": "id"}, "holds arrays"), ({"executor": "serial"}, "spark executor"), ({"basket": "no"}, "no column")],
    )
    def test_wrong_keywords_are_explained(self, session, keywords, message):
        with pytest.raises(arm.Error, match=message):
            arm.mine(frame_of(session, BASKETS), 0.5, **keywords)

    @pytest.mark.parametrize(
        "keywords",
        [{"where": "id > 1"}, {"amount": "id"}, {"group": "id"}, {"bins": 3}, {"repeat": "id"}, {"code": "id"}],
        ids=lambda keywords: next(iter(keywords)),
    )
    def test_a_keyword_that_a_frame_cannot_take_is_refused_before_any_job(self, session, keywords):
        frame, tracker = frame_of(session, BASKETS), session.sparkContext.statusTracker()
        jobs = set(tracker.getJobIdsForGroup())
        for call in (partial(arm.mine, min_support=0.1), arm.patterns, arm.contrast):
            with pytest.raises(arm.OptionError, match=f"^{next(iter(keywords))} does not work on a Spark DataFrame"):
                call(frame, **keywords)
        assert set(tracker.getJobIdsForGroup()) <= jobs

    def test_another_master_than_the_running_one_is_refused(self, session):
        with pytest.raises(arm.OptionError, match="running already"):
            arm.mine(BASKETS, 0.5, master="local[1]")


class TestSeparateExecutors:
    @pytest.fixture(scope="class")
    @staticmethod
    def session():
        yield from session_on("local-cluster[2,1,1024]")

    def test_a_retried_task_leaves_the_answer_exact(self, session, tmp_path):
        deadline = time.monotonic() + 120
        while session.sparkContext._jsc.sc().getExecutorMemoryStatus().size() < 3:  # the driver is one of them
            assert time.monotonic() < deadline
            time.sleep(0.1)
        found, executors = mine_with_first_tries_failing(session, tmp_path)
        assert list(found) == list(arm.mine(BASKETS, 0.05))
        assert len(executors) == 2

    def test_the_command_mines_a_file_in_the_running_session(self, session, tmp_path):
        from arm.cli.main import main

        (path := tmp_path / "baskets.csv").write_text("".join(f"{n},{','.join(b)}\n" for n, b in enumerate(BASKETS)))
        command = ["rules", str(path), "--min-support", "0.05", "--output"]
        how = ["--executor", "spark", "--master", "local-cluster[2,1,1024]", "--partitions", "2"]
        assert main([*command, str(tmp_path / "spark.csv"), *how]) == main([*command, str(tmp_path / "here.csv")]) == 0
        assert (tmp_path / "spark.csv").read_text() == (tmp_path / "here.csv").read_text()


def test_an_old_pyspark_is_named_before_a_session_starts(monkeypatch):
    monkeypatch.setattr(pytest.importorskip("pyspark"), "__version__", "3.4.1")
    with pytest.raises(arm.Error, match=r"This is PySpark 3\.4\.1"):
        arm.mine(BASKETS, 0.5, executor="spark")


def test_missing_pyspark_gets_the_install_command(monkeypatch):
    monkeypatch.setattr(dependencies, "installed", lambda module: module != "pyspark")
    with pytest.raises(arm.Error, match=r"needs pyspark.*pip install .*\[spark\]"):
        arm.mine(BASKETS, 0.5, executor="spark")


@pytest.mark.parametrize(
    ("how", "message"), [("--executor=spark", "needs Java 17"), ("--master=no", "no Spark master")]
)
def test_missing_java_and_a_misspelt_master_get_one_line(tmp_path, how, message):
    if not dependencies.installed("pyspark"):
        pytest.skip("needs PySpark: install the extra `spark`")
    (tmp_path / "baskets.csv").write_text("1,tea\n2,jam\n")
    command = [sys.executable, "-m", "arm", "rules", "baskets.csv", "--min-support", "0.5", how]
    ended = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"JAVA_HOME": "nowhere"}, capture_output=True, text=True
    )
    assert (ended.returncode, ended.stderr.count("\n")) == (2, 1)
    assert message in ended.stderr
