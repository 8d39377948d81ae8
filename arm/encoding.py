"""Turning labels into item ids. Every reader ends in one of these functions."""

from collections.abc import Collection, Sequence
from itertools import chain
from numbers import Real
from typing import Any

from arm import engine
from arm.baskets import Baskets, Label
from arm.tables import Rows

_WORK_PER_ITEM = 0.2


def sorted_labels(labels: Collection[Any]) -> list[Label]:
    """Sort labels: text by code point, numbers by value, and a mixture with the numbers first."""
    kinds = set(map(type, labels))
    if kinds <= {str} or kinds <= {int}:
        return sorted(labels)
    return sorted(labels, key=lambda x: (0, x) if isinstance(x, Real) else (1, str(x), type(x).__name__))


def from_codes(offsets: Any, codes: Any, labels: Sequence[Label | None]) -> Baskets:
    """Build baskets from dictionary-encoded ones: basket `i` holds `labels[c]` for `c` in its slice of `codes`.

    `offsets` is a buffer of 64-bit integers that starts at 0, and `codes` one of 32-bit integers. Codes may repeat
    within a basket, in any order. Equal labels become one item, and a label that is None or unused becomes none.
    So to trim, merge or drop items, a reader need only rewrite `labels`.
    """
    raw = Rows(offsets, codes)
    used = set(raw.items)
    kept = sorted_labels({label for code, label in enumerate(labels) if code in used and label is not None})
    ids = {label: item for item, label in enumerate(kept)}
    new = [ids.get(label, -1) for label in labels]
    engine.compiled(_WORK_PER_ITEM * len(raw.items))
    return Baskets(Rows.of(sorted({new[code] for code in row} - {-1}) for row in raw), kept)


def codes_of_lists(baskets: Sequence[Collection[Label]]) -> tuple[Any, Any, list[Any]]:
    """Dictionary-encode lists of labels, as the arguments of `from_codes`. An unhashable label is a TypeError."""
    codes = {label: code for code, label in enumerate(dict.fromkeys(chain.from_iterable(baskets)))}
    rows = Rows.of([codes[label] for label in basket] for basket in baskets)
    return rows.offsets, rows.items, list(codes)


def codes_of_matrix(present: Any) -> tuple[Any, Any]:
    """Return the offsets and codes of a NumPy matrix of booleans, in either memory order. A code is a column."""
    import numpy as np

    offsets = np.concatenate([[0], np.cumsum(present.sum(axis=1))]).astype(np.int64)
    return offsets, np.nonzero(present)[1].astype(np.int32)
