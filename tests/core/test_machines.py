"""Machines that are not as they should be: a damaged cache, a full disk, a broken Numba, a Python without a GIL."""

import os
import subprocess
import sys

import pytest

import arm
from arm.data.encoding import rows_of_plain_lists
from arm.runtime import engine

ADDING = "from arm.data.counts import summed; print(*summed([[1, 2], [10, 20]]))"  # a kernel that compiles quickly


@pytest.fixture
def python(tmp_path):
    """Run a script on the compiled path, in a folder that also holds its cache. Give its output and its notices."""

    def run(script):
        environment = os.environ | {"ARM_ENGINE": "compiled", "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-B", "-c", script]  # a limit on file sizes would cut bytecode files short
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode(), done.stderr.decode()

    return run


def test_a_cache_that_cannot_be_saved_or_loaded_is_a_miss_and_mends_itself(python, tmp_path):
    def compiles(before=""):
        out, notices = python(before + ADDING)
        assert out == "11 22\n"
        return "Compiling" in notices

    assert compiles("from resource import *; setrlimit(RLIMIT_FSIZE, (2000, 2000)); ")  # room for the index alone
    assert compiles()
    for kind in ("nbc", "nbi"):
        (file,) = tmp_path.rglob(f"*.{kind}")
        file.write_bytes(b"")
        assert compiles()
    assert not compiles()


def test_a_kernel_that_was_cached_with_numbas_runtime_is_never_loaded_without_it(python, tmp_path):
    (tmp_path / "own.py").write_text("def first(values):\n    return values[0]\n")
    script = "import numpy, own; from arm.runtime import jit; print(jit.{}(own.first)(numpy.ones(1, int)))"
    assert [python(script.format(kind))[0] for kind in ("kernel", "lean_kernel", "lean_kernel")] == ["1\n"] * 3


def test_a_numba_that_does_not_import_leaves_plain_python_and_one_notice(python, tmp_path):
    (tmp_path / "numba.py").write_text("raise ImportError('Numba needs NumPy 2.0 or less. Got NumPy 2.9.')")
    (tmp_path / "in.csv").write_text("1, bread, milk\n2, bread\n3, bread, milk\n4, tea\n")
    out, notices = python("from arm.cli.arma_command import main; exit(main(['in.csv', '-', '0.5', '0.9']))")
    assert out.endswith("R, 0.5000, 1.0000, milk, ’=’, bread\n")
    assert notices.count("Numba does not import (Numba needs NumPy 2.0 or less. Got NumPy 2.9)") == 1


def test_a_small_step_stays_plain_until_its_own_work_adds_up(monkeypatch):
    arm.mine([[1]], 1, miner="compiled-eclat")
    monkeypatch.setenv("ARM_ENGINE", "auto")
    step = object()
    assert [engine.compiled(engine.STEP_BUDGET / 2, step) for _ in range(4)] == [False, False, True, True]
    assert engine.compiled(1)


def test_without_the_gil_lists_are_not_read_in_place(monkeypatch):
    baskets = [["tea", "milk"], ["tea"]]
    with engine.forced("compiled"):
        assert rows_of_plain_lists(baskets)
        monkeypatch.setattr(sys, "_is_gil_enabled", lambda: False, raising=False)
        assert not rows_of_plain_lists(baskets)
        assert list(arm.read(baskets)) == [("milk", "tea"), ("tea",)]
