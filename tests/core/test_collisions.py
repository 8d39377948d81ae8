"""Equal hashes never pass for equal values. Collisions are too rare to meet by chance, so these are worked out."""

from itertools import count

import numpy as np
import pytest

import arm
from arm.data.row_index import RowIndex
from arm.kernels.lookup import item_hash
from arm.runtime import engine
from arm.tables import Rows

WORD = 2**64


@pytest.fixture(autouse=True)
def compiled():
    with engine.forced("compiled"):
        yield


def cancelling_items():
    """Find an even number of items whose hashes have the XOR 0, by Gaussian elimination. Bit 64 counts the items."""
    basis = {}
    for item in range(66):  # 66 vectors of 65 bits cannot be independent
        with np.errstate(over="ignore"):
            bits, items = int(item_hash.py_func(np.int64(item))) % WORD + WORD, {item}
        while bits.bit_length() in basis:
            other, others = basis[bits.bit_length()]
            bits, items = bits ^ other, items ^ others
        if not bits:
            break
        basis[bits.bit_length()] = bits, items
    return sorted(items)


def test_itemsets_with_one_hash_stay_apart():
    items = cancelling_items()
    one, other, shorter, longer = items[::2], items[1::2], items[:1], items[1:]
    index = RowIndex(Rows.of([one, shorter]))
    assert index.find(Rows.of([one, other, shorter, longer])).tolist() == [0, -1, 1, -1]


def test_labels_with_one_key_stay_apart():
    def scrambled(text):
        """The key of a label of 16 bytes is this function of the first eight, XOR the last eight."""
        word = int.from_bytes(text.encode(), "little")
        return (word ^ word >> 32) * 0x9E3779B97F4A7C15 % WORD

    key = scrambled("a label:") ^ int.from_bytes(b"original", "little")
    ends = ((start, (key ^ scrambled(start)).to_bytes(8, "little")) for start in map("{:08}".format, count()))
    twin = next(start + end.decode() for start, end in ends if all(32 < byte < 127 for byte in end))
    baskets = [("a label:original",), (twin,), ("a label:original",)]
    assert list(arm.read(baskets)) == baskets
