import pickle
import random

import pytest

from arm.kernels.ordering.paths import ordered
from arm.tables import Rows


@pytest.mark.parametrize("items", [1, 5, 63, 64, 65, 300, 100_000])
@pytest.mark.parametrize("counts", [[1], [0, 3, 2**40]])
def test_the_compiled_order_is_size_then_falling_count_then_items(items, counts):
    draw = random.Random(items)
    stem = draw.sample(range(items), min(items, 40))  # a long shared stem makes the packed sort keys tie
    itemsets = {
        tuple(sorted({*stem[: draw.choice([0, 0, 12, 40])], *draw.choices(range(items), k=draw.randint(1, 4))}))
        for _ in range(30_000 if items == 65 else 8000)  # large results go by way of words
    } | {(items - 1,)}
    pairs = [(itemset, draw.choice(counts)) for itemset in itemsets]
    table = ordered(Rows.of(itemset for itemset, _ in pairs), [count for _, count in pairs], workers=3)
    assert list(table) == sorted(pairs, key=lambda pair: (len(pair[0]), -pair[1], pair[0]))
    assert list(pickle.loads(pickle.dumps(table))) == list(table)
