"""Options: one table for keywords and flags, remedies in each interface's spelling, the engine and the workers."""

import inspect
import os
import pickle
import subprocess
import sys

import pytest

import arm
from arm.cli.arma_command import main as arma
from arm.cli.main import main
from arm.keywords import KEYWORDS

DENSE = "".join(f"{row},a,b,c,d,e,f\n" for row in range(1, 9))


@pytest.mark.parametrize("call", [arm.read, arm.mine, arm.Itemsets.rules, arm.Rules.significant])
def test_every_keyword_of_the_library_is_in_the_table(call):
    parameters = list(inspect.signature(call).parameters.values())[1:]
    named = {each.name for each in parameters if each.kind != each.VAR_KEYWORD}
    assert named - {"progress", "trace"} <= set(KEYWORDS)


def test_a_remedy_is_a_keyword_in_python_and_a_flag_where_the_command_has_it(tmp_path, capsys):
    (file := tmp_path / "in.csv").write_text(DENSE)
    with pytest.raises(arm.LimitError) as caught:
        arm.mine(file, 0.5, abort_above=10)
    error = pickle.loads(pickle.dumps(caught.value))
    assert "only='closed'" in str(error) and "--" not in str(error)
    assert ("only", "closed") in error.message.options

    assert main(["itemsets", str(file), "--min-support", "0.5", "--abort-above", "10"]) == 2
    assert "--only closed" in capsys.readouterr().err
    assert arma([str(file), str(tmp_path / "out"), "0.5", "0.5", "--abort-above", "10"]) == 2
    assert capsys.readouterr().err.endswith("Raise min_support, or lift the limit with --abort-above.\n")


def python(script, *arguments, **variables):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.parametrize(("mode", "items", "loaded"), [("plain", 15, "False"), ("compiled", 2, "True")])
def test_the_engine_can_be_forced_either_way(mode, items, loaded):
    script = f"import arm, sys; print(len(arm.mine([range({items})] * 3, 0.5)), 'numba' in sys.modules)"
    assert python(script, ARM_ENGINE=mode) == [str(2**items - 1), loaded]


def test_an_unknown_engine_is_refused(monkeypatch):
    monkeypatch.setenv("ARM_ENGINE", "fast")
    with pytest.raises(arm.OptionError, match="auto, plain, compiled"):
        arm.mine([["a"]], 0.5)


@pytest.mark.parametrize("workers", [1, 3])
def test_no_step_uses_more_threads_than_workers(workers, tmp_path):
    """The main thread is not counted: while a search runs, it only waits for Ctrl-C."""
    script = """
import arm, numpy, sys, threading
cells = numpy.random.default_rng(0).random((40_000, 60)) < 0.2
means = {"workers": int(sys.argv[1])}
rules = arm.mine(cells, 0.005, only="closed", **means).rules(0.1, **means)
for ending in ("csv", "parquet"):
    rules.write(f"{sys.argv[2]}/rules.{ending}", **means)
arm.load(f"{sys.argv[2]}/rules.parquet", **means)
print(threading.active_count() - 1)
"""
    assert (python(script, workers, tmp_path) == ["1"]) == (workers == 1)


def test_a_result_is_narrowed_to_what_mining_would_give_and_never_widened():
    baskets = [["a", "b", "c"], ["a", "b"], ["a", "b"], ["a"], ["c"]]
    itemsets, direct = arm.mine(baskets, min_count=1), arm.mine(baskets, min_count=2)
    assert list(itemsets.narrowed(min_count=2)) == list(direct)
    assert list(itemsets.rules(0.1).narrowed(min_count=2, min_confidence=0.8)) == list(direct.rules(0.8))
    with pytest.raises(arm.OptionError, match="min_count asks for more"):
        direct.narrowed(min_count=1)


def test_a_refusal_does_not_advise_what_was_asked_for():
    baskets = [[a, b] for a in "abc" for b in "xyz"]
    for only, advises in ((None, True), ("maximal", False)):
        with pytest.raises(arm.LimitError) as raised:
            arm.mine(baskets, min_count=1, only=only, abort_above=7, miner="lcm")
        assert ("only='maximal'" in str(raised.value)) == advises
