"""The checks themselves: each can fail, and a failure says what to look at."""

import contextlib
import itertools
import math
import signal
import threading

import pytest

import arm
from arm.mining import registry
from arm.mining.answering import TableCount
from arm.runtime import dependencies
from arm.strategies import METHODS
from arm.testing import CheckError, check_strategy
from arm.testing.contracts import CONTRACTS
from arm.testing.verdicts import Mismatch


def spoiled(name, wrapper, **attributes):
    """Return a built-in strategy whose one method goes through `wrapper(method, *arguments)`."""
    sound = registry.get(name)
    method = getattr(sound, METHODS[sound.kind])
    members = {"name": "broken", "kind": sound.kind, "summary": "Wrong on purpose", **attributes}
    return type("Broken", (), {**members, METHODS[sound.kind]: lambda _, *arguments: wrapper(method, *arguments)})()


def recounting(choose):
    return spoiled("scan", lambda index, baskets: index(choose(list(baskets))))


def asking(change, **attributes):
    return spoiled(
        "apriori", lambda mine, baskets, query, run: mine(baskets, change(query, baskets), run), **attributes
    )


def wanting(change):
    return spoiled("all-splits", lambda rules, table, query, count, run: rules(table, change(query), count, run))


def multiplied(query, baskets):
    """The classic fault: 0.07 * 100 rounds up to 8."""
    return query._replace(min_support=math.ceil(query.min_support * len(baskets)) / max(len(baskets), 1))


def swallowing(run_all, task, parts, run):
    for part in parts:
        if len(part):
            yield task(part)


ticks = itertools.count()
repeats = spoiled("extend", lambda candidates, *arguments: 2 * list(candidates(*arguments)))
unsorted = spoiled("join-prune", lambda candidates, *arguments: (c[::-1] for c in candidates(*arguments)))
loses_last = spoiled("join-prune", lambda candidates, *arguments: list(candidates(*arguments))[:-1])
skips_a_basket = recounting(lambda baskets: baskets[1:])
one_word = recounting(lambda baskets: baskets[:64])
short = spoiled("contiguous", lambda assign, *arguments: list(assign(*arguments))[:-1])
pairs_only = asking(lambda query, _: query._replace(max_length=2))

BROKEN = [
    ("The candidates are well formed", repeats),
    ("The candidates are well formed", unsorted),
    ("The candidates are well formed", loses_last),
    ("Apriori with it matches", loses_last),
    ("Apriori with it is right", loses_last),
    ("Counts are right for mixed", skips_a_basket),
    ("Counts are right for mixed", spoiled("scan", lambda index, rows: lambda c: index(rows)(sorted(c)))),
    ("Counts are right for mixed", spoiled("scan", lambda index, rows: lambda c: index(rows)(c[:1]))),
    ("Counts are right across", one_word),
    ("Apriori with it matches", skips_a_basket),
    ("Apriori with it is right", one_word),
    ("Each basket gets", short),
    ("Each basket gets", spoiled("random", lambda _, total, parts, seed: total * [parts])),
    ("Each basket gets", spoiled("random", lambda *_: itertools.repeat(0))),
    ("Each basket gets", spoiled("random", lambda assign, total, parts, seed: assign(total, parts, next(ticks)))),
    ("SON with it loses", short),
    ("Frequent itemsets", pairs_only),
    ("Frequent itemsets", spoiled("apriori", lambda mine, *arguments: ((s, n + 1) for s, n in mine(*arguments)))),
    ("Frequent itemsets", spoiled("apriori", lambda mine, *arguments: 2 * list(mine(*arguments)))),
    ("A support exactly", asking(multiplied)),
    (
        "It is right on edge",
        spoiled("apriori", lambda mine, rows, *rest: (x for x in mine(rows, *rest) if x[1] < len(rows))),
    ),
    ("Bounds on the length", asking(lambda query, _: query._replace(max_length=None), answers={"max_length"})),
    ("Bounds on the length", asking(lambda query, _: query, answers={"min_length"})),
    ("Closed itemsets", asking(lambda query, _: query, answers={"closed"})),
    ("Maximal itemsets", asking(lambda query, _: query, answers={"maximal"})),
    ("The most frequent", pairs_only),
    ("It is right across", spoiled("apriori", lambda mine, *rest: ((s, min(n, 31)) for s, n in mine(*rest)))),
    ("Rules and their counts", wanting(lambda query: query._replace(max_consequent=1))),
    ("Rules and their counts", spoiled("all-splits", lambda rules, *arguments: 2 * list(rules(*arguments)))),
    ("A confidence exactly", wanting(lambda query: query._replace(min_confidence=query.min_confidence + 1e-12))),
    ("Bounds on the consequent", wanting(lambda query: query._replace(max_consequent=None))),
    ("Bounds on the consequent", wanting(lambda query: query._replace(consequent=None))),
    (
        "Rules are right where",
        spoiled("all-splits", lambda rules, table, query, _, run: rules(table, query, TableCount(table), run)),
    ),
    ("There is one result", spoiled("serial", lambda run_all, task, parts, run: run_all(task, parts[::-1], run))),
    ("A task's failure", spoiled("serial", swallowing)),
    ("SON with it matches", spoiled("serial", lambda run_all, task, parts, run: [task(parts[0]) for _ in parts])),
    ("The candidates are right with", spoiled("join-prune", lambda made, level, items: made(level[:100], items))),
    ("Counts are right with", recounting(lambda baskets: baskets[:140])),
    ("It deals large", spoiled("contiguous", lambda assign, total, *rest: assign(min(total, 140), *rest))),
    ("It is right with many", pairs_only),
    ("Closed and maximal itemsets and", pairs_only),
    ("Rules are right with many", wanting(lambda query: query._replace(max_consequent=1))),
    ("Many parts", spoiled("serial", lambda run_all, task, parts, run: sorted(run_all(task, parts, run), key=str))),
    ("SON with it is right", spoiled("serial", lambda run_all, task, parts, run: [task(parts[0]) for _ in parts])),
]


def check_of(kind, opening):
    (check,) = (check for check in CONTRACTS[kind] if check.claim.startswith(opening))
    return check


@pytest.mark.parametrize(("opening", "strategy"), BROKEN, ids=[f"{s.kind}: {opening}" for opening, s in BROKEN])
def test_check_catches_a_broken_strategy(opening, strategy):
    check = check_of(strategy.kind, opening)
    if callable(check.cases):  # reducing each large failure would take too long
        with pytest.raises(Mismatch):
            for case in check.cases(0, False):
                check.trial(strategy, **case)
    else:
        with pytest.raises(CheckError, match=f"{strategy.kind} 'broken' fails this check: {opening}"):
            check.run(strategy, examples=100, seed=0)


@pytest.mark.parametrize(
    ("strategy", "place"),
    [
        (asking(lambda query, _: query._replace(max_length=16)), -1),
        (spoiled("join-prune", lambda made, level, items: made(level[:1000], items)), -2),
        (recounting(lambda baskets: baskets[:100_000]), -4),
        (spoiled("all-splits", lambda rules, *arguments: itertools.islice(rules(*arguments), 150_000)), -1),
    ],
)
def test_the_full_check_has_cases_for_still_larger_faults(strategy, place):
    check = CONTRACTS[strategy.kind][-1]
    with pytest.raises(Mismatch):
        check.trial(strategy, **list(check.cases(0, True))[place])


def test_every_check_has_a_broken_strategy():
    exposed = {(strategy.kind, check_of(strategy.kind, opening).claim) for opening, strategy in BROKEN}
    assert exposed == {(kind, check.claim) for kind in METHODS for check in CONTRACTS[kind]}


@pytest.mark.parametrize("name", ["join-prune", "scan", "random", "apriori", "all-splits", "serial"])
def test_the_wrapper_alone_breaks_nothing(name):
    sound = spoiled(name, lambda method, *arguments: method(*arguments))
    assert check_strategy(sound, examples=10) == [c.claim for c in CONTRACTS[sound.kind]]


def failure(strategy, **settings):
    with pytest.raises(CheckError) as raised:
        check_strategy(strategy, **settings)
    return str(raised.value)


def test_failure_shows_the_shrunk_baskets(capsys):
    assert failure(pairs_only).splitlines() == [
        "The miner 'broken' fails this check: Frequent itemsets and their counts match mlxtend.",
        "    missing (itemset, count): ((0, 1, 2), 1)",
        "This Python runs the smallest failing case that was found:",
        "    from arm.testing import Query, rerun",
        "    baskets = [(0, 1, 2)]",
        "    query = Query(min_support=0.1)",
        "    rerun(Broken, 'mines', baskets=baskets, query=query)",
    ]
    assert capsys.readouterr() == ("", "")


def test_a_listed_case_is_reduced_too():
    assert failure(asking(multiplied)).splitlines()[-3].count("(0,)") == 1


def test_crash_is_shown_with_its_place():
    message = failure(spoiled("extend", lambda *_: 1 / 0))
    assert "baskets = [(0,)]" in message
    assert f"ZeroDivisionError: division by zero ({__file__}, line " in message


def spinning(mine, *arguments):
    while True:
        with contextlib.suppress(Exception):
            mine(*arguments)


@pytest.mark.parametrize("hang", [spinning, lambda *_: threading.Event().wait()])
def test_a_strategy_that_hangs_is_stopped_and_named(hang):
    check_strategy("contiguous", examples=1)  # so that no import falls within the second
    message = failure(spoiled("apriori", hang), timeout=1)
    assert message.startswith("The miner 'broken' fails") and "no answer within 1 s. It was stopped in" in message
    assert signal.getitimer(signal.ITIMER_REAL) == (0, 0)


def test_fault_that_comes_and_goes_is_still_a_failure():
    calls = itertools.count()
    once = spoiled("apriori", lambda mine, *arguments: [((9,), 1)] if next(calls) == 3 else mine(*arguments))
    message = failure(once)
    assert "wrong (itemset, count): ((9,), 1)" in message and "On another try the case passes" in message


def test_seed_and_examples_choose_the_cases():
    def cases_tried(**settings):
        seen = []
        check_strategy(spoiled("contiguous", lambda method, *case: seen.append(case) or method(*case)), **settings)
        return seen

    assert cases_tried(examples=5, seed=1) == cases_tried(examples=5, seed=1) != cases_tried(examples=5, seed=2)
    assert len(cases_tried(examples=5)) < len(cases_tried(examples=15))


def test_uneven_parts_are_allowed():
    assert check_strategy(spoiled("random", lambda _, total, parts, seed: total * [0]), examples=10)


def test_no_examples_is_refused():
    with pytest.raises(arm.OptionError, match="examples"):
        check_strategy("scan", examples=0)


def test_missing_hypothesis_gets_the_install_command(monkeypatch):
    monkeypatch.setattr(dependencies, "installed", lambda module: module != "hypothesis")
    with pytest.raises(arm.Error, match=r"needs hypothesis.*pip install .*\[test\]"):
        check_strategy("scan")
