"""Every registered strategy keeps the contract of its kind. A new one is tested here with no new test."""

import pytest
from hypothesis import settings

import arm
from arm.mining import registry
from arm.strategies import METHODS
from arm.testing import check_strategy
from arm.testing.contracts import CONTRACTS

# Spark needs a JVM, so its own tests put it through the checks.
NAMES = [name for name in registry.names() if "pyspark" not in getattr(registry.load(name), "requires", ())]


@pytest.mark.parametrize("name", NAMES)
def test_strategy_passes_its_checks(name, monkeypatch):
    monkeypatch.setenv("ARM_ENGINE", "compiled")
    assert check_strategy(name, examples=settings().max_examples)


@pytest.mark.parametrize("name", NAMES)
def test_strategy_passes_without_the_kernels(name, monkeypatch):
    """Only `auto` and `son` do their own work in another way then, so only they get the large cases again."""
    monkeypatch.setenv("ARM_ENGINE", "plain")
    strategy, examples = registry.get(name), settings().max_examples
    for check in CONTRACTS[strategy.kind]:
        if name in ("auto", "son") or not callable(check.cases):
            check.run(strategy, examples, seed=0)


@pytest.mark.parametrize("kind", METHODS)
def test_every_kind_is_covered(kind):
    assert set(registry.names(kind)) & set(NAMES)


@pytest.mark.parametrize("name", registry.names("miner"))
def test_miner_stops_at_the_limit(name, either_engine):
    with pytest.raises(arm.LimitError, match="more than 1,000"):
        arm.mine(2 * [list(range(60))], 0.5, miner=name, abort_above=1000)


@pytest.mark.parametrize("name", registry.names("finder"))
def test_finder_stops_at_the_limit(name):
    itemsets = arm.mine(2 * [list(range(8))], 0.5)
    total = 3**8 - 2 * 2**8 + 1
    assert len(itemsets.rules(1, finder=name, abort_above=total)) == total
    with pytest.raises(arm.LimitError, match="rules"):
        itemsets.rules(1, finder=name, abort_above=total - 1)


@pytest.mark.parametrize("size", [31, 32, 33, 63, 64, 65, 70])
@pytest.mark.parametrize("name", registry.names("finder"))
def test_finder_splits_an_itemset_wider_than_a_word(name, size):
    whole = list(range(size))
    itemsets = arm.mine([whole, whole, whole[:-1]], min_count=2, only="maximal")
    found = itemsets.rules(0.7, max_consequent=1, finder=name).table
    assert sorted(consequent for _, consequent in found) == [(item,) for item in whole[:-1]]
