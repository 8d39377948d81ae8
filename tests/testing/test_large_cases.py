"""Bugs that only large cases show are caught, and come out as a small case that can be run again."""

import textwrap
from pathlib import Path

import pytest

from arm.mining import registry
from arm.testing import CheckError, check_strategy, large, rerun
from arm.testing.contracts import CONTRACTS
from arm.testing.verdicts import Mismatch, report


def bug(name):
    return f"{Path(__file__).with_name('bugs.py')}:{name}"


def large_check(strategy):
    return CONTRACTS[strategy.kind][-1]


@pytest.mark.parametrize(
    ("name", "baskets", "sound"),
    [
        ("First16Items", [tuple(range(17))], "bitset"),
        ("First4096Baskets", 4097 * [(0,)], "bitset"),
        ("WrapsAt256", 256 * [(0,)], "bitset"),
        ("StopsAtNineItems", [tuple(range(10))], "apriori"),
        ("OverwritesOnCollision", None, bug("Hashing")),
    ],
)
def test_a_failure_is_reduced_to_python_that_runs_it_again(name, baskets, sound):
    strategy = registry.get(bug(name))
    with pytest.raises(CheckError) as raised:
        large_check(strategy).run(strategy, examples=1, seed=0, spec=bug(name))
    found = raised.value.case["baskets"]
    assert found == baskets if baskets else len(found) == 3
    script = textwrap.dedent(str(raised.value).partition("that was found:\n")[2])
    with pytest.raises(CheckError, match="fails this case") as again:
        exec(script)
    assert again.value.case == raised.value.case
    exec(script.replace(repr(bug(name)), repr(sound)))


@pytest.mark.parametrize("name", ["WrapsAt65536", "SaturatesAt255", "SaturatesAt65535"])
def test_high_counts_are_reached(name):
    strategy = registry.get(bug(name))
    check = large_check(strategy)
    with pytest.raises(Mismatch):
        for case in reversed(list(check.cases(0, False))):
            check.trial(strategy, **case)


def test_the_pcy_that_those_bugs_change_passes():
    assert check_strategy(bug("Hashing"), examples=10)


def test_a_case_that_stays_long_is_abridged_and_kept_whole():
    case = {"baskets": large.drawn(large.skewed, 0)["baskets"], "candidates": [(0,)]}
    error = report(registry.get("scan"), "scan", "this case", "counts", case, Mismatch("wrong"))
    assert len(str(error)) < 600 and "# 1,500 in all" in str(error)
    assert error.case == case
    rerun("scan", "counts", **error.case)
