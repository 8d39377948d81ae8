"""What is particular to one plain strategy."""

import subprocess
import sys
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import arm
from arm.plugins.counters import hash_tree
from arm.plugins.generators.join_prune import JoinPrune
from arm.testing import trials

colliding = st.sets(st.sampled_from([n + turn * hash_tree.BRANCHES for n in range(3) for turn in range(3)]))
colliding_itemsets = colliding.map(lambda items: tuple(sorted(items)))


@given(st.lists(colliding_itemsets), st.lists(colliding_itemsets.filter(bool), min_size=3 * hash_tree.LEAF_SIZE))
def test_hash_tree_counts_a_basket_once_where_items_hash_alike(baskets, candidates):
    trials.counts(hash_tree.HashTree(), baskets, candidates)


def test_hash_tree_splits_until_its_leaves_are_small():
    nodes = [hash_tree.build(list(combinations(range(30), 3)))]
    for node in nodes:
        nodes += node.children.values()
    assert max(len(node.candidates) for node in nodes) <= hash_tree.LEAF_SIZE
    assert sum(len(node.candidates) for node in nodes) == 4060


def test_fp_growth_takes_a_basket_longer_than_the_recursion_limit():
    width = sys.getrecursionlimit() + 100
    assert len(arm.mine([list(range(width))], 1, max_length=1, miner="fp-growth")) == width


def test_listing_and_running_the_plain_strategies_needs_only_the_standard_library(tmp_path):
    script = """
import sys
before = set(sys.modules)
import arm
from arm.mining import registry
for name in registry.names():
    strategy = registry.load(name)
    if not getattr(strategy, "requires", ()) and strategy.kind != "executor":
        how = {strategy.kind: name}
        finder = how.pop("finder", None)
        assert len(arm.mine([["a", "b"], ["a"]], 0.5, **how).rules(0.5, finder=finder)) == 2, name
print(*{module.partition(".")[0] for module in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert {name for name in done.stdout.split() if not name.startswith("_")} == {"arm"}


@pytest.mark.parametrize("size", [1, 2, 3])
@given(data=st.data())
def test_join_prune_gives_exactly_the_itemsets_whose_subsets_are_all_frequent(size, data):
    frequent = data.draw(st.sets(st.sampled_from(list(combinations(range(6), size)))))
    expected = [each for each in combinations(range(6), size + 1) if frequent.issuperset(combinations(each, size))]
    assert list(JoinPrune().candidates(frequent, range(6))) == expected
