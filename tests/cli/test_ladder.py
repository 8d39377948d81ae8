"""Choosing thresholds."""

from itertools import product

import pytest

import arm


def alone(number):
    """Baskets that share no item."""
    return [[f"single {row}"] for row in range(number)]


def kit(name, items, baskets):
    return [[f"{name} {part}" for part in range(items)]] * baskets


@pytest.mark.parametrize("total", [1, 2, 7, 100, 1234])
def test_the_ladder_falls_from_every_basket_to_one(run, tmp_path, total):
    (tmp_path / "same.csv").write_text("tea,jam\n" * total)
    lines = run("inspect", "same.csv", "--layout", "basket", "--seconds", 60).out.splitlines()
    counts = [int(cells[1].replace(",", "")) for cells in map(str.split, lines) if cells[2:] == ["3", "1", "2"]]
    assert counts == sorted(set(counts), reverse=True) and (counts[0], counts[-1]) == (total, 1)


def test_the_highest_support_with_enough_results_is_chosen_but_none_that_rests_on_a_few_baskets():
    baskets = [*kit("a", 3, 500), *kit("b", 7, 100), *kit("c", 7, 50), *alone(9350)]
    assert arm.suggest(baskets, rules=False) == (0.01, None)
    assert arm.suggest([*kit("a", 7, 4), *alone(9996)], rules=False) == (0.0005, None)


@pytest.mark.parametrize("edge", [12, 37, 333, 444])
def test_a_narrow_gap_between_nothing_and_a_flood_is_found(edge):
    baskets = [*kit("few", 6, edge), *kit("flood", 30, edge - 1), *alone(1001 - 2 * edge)]
    support = arm.suggest(baskets, rules=False).min_support
    assert arm.mine(baskets, support).origin.query.min_count(1000) == edge


@pytest.mark.parametrize(("together", "confidence"), [(120, 0.5), (60, 0.25), (30, 0.1)])
def test_confidence_falls_only_as_far_as_significant_rules_need(together, confidence):
    linked = [basket for pair in range(6) for basket in kit(pair, 2, together)]
    apart = [
        [f"{pair} {part}", f"other {pair} {part} {row}"]
        for pair, part, row in product(range(6), (0, 1), range(200 - together))
    ]
    filler = [[f"left {row}", f"right {row}"] for row in range(20_000)]
    assert arm.suggest([*linked, *apart, *filler]).min_confidence == confidence


def test_where_no_rule_is_significant_confidence_falls_until_there_are_a_few():
    every_pair = [[f"row {row}", f"column {column}"] for row, column in product(range(3), repeat=2)]
    assert arm.suggest(every_pair * 5).min_confidence == 0.25
    assert arm.suggest([["tea", "jam"]] * 9).min_confidence == 0.5
