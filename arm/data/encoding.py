"""Turning labels into item ids. Every reader ends in one of these functions."""

import sys
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate, chain, count, repeat
from numbers import Real
from typing import Any

from arm.data.baskets import Baskets, Label
from arm.runtime import engine
from arm.runtime.threads import cores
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
    return from_rows(Rows(offsets, codes), labels)


def from_rows(raw: Rows, labels: Sequence[Label | None]) -> Baskets:
    """Do as `from_codes` does, for codes that are in `Rows` already."""
    if not hasattr(raw, "bitmaps") and not engine.compiled(_WORK_PER_ITEM * len(raw.items)):
        kept, ids = numbered(labels, set(raw.items))
        return Baskets(Rows.of(sorted({ids[code] for code in row} - {-1}) for row in raw), kept)
    from arm.kernels.packing.bitmaps import BitmapRows
    from arm.kernels.packing.rows import item_counts, tidy_rows

    counts = raw.counts if isinstance(raw, BitmapRows) else item_counts(raw.arrays()[1], len(labels))
    kept, ids = numbered(labels, counts.nonzero()[0].tolist())
    return Baskets(raw.renumbered(ids) if isinstance(raw, BitmapRows) else tidy_rows(raw, ids), kept)


def numbered(labels: Sequence[Label | None], used: Iterable[int]) -> tuple[list[Label], list[int]]:
    """Return the sorted labels that are in use, and for each code its id among them, or -1."""
    distinct = dict.fromkeys(map(labels.__getitem__, used), 0)
    distinct.pop(None, None)
    kept = sorted_labels(distinct)
    distinct.update(zip(kept, count()))
    return kept, list(map(distinct.get, labels, repeat(-1)))


def rows_of_plain_lists(baskets: Any) -> tuple[Rows, list[Any]] | None:
    """Dictionary-encode lists as the arguments of `from_rows`, by a shortcut that checks its own input.

    It gives None unless the job is for the kernels, and these are lists or tuples of nothing but `str` and `int`.
    """
    # The kernel reads 64-bit objects by borrowed references, which only the GIL keeps another thread from freeing.
    if type(baskets) is not list or sys.maxsize < 2**32 or not getattr(sys, "_is_gil_enabled", lambda: True)():
        return None
    sample = [len(basket) for basket in baskets[:: len(baskets) // 64 + 1] if type(basket) in (list, tuple)]
    if not sample or not engine.compiled(_WORK_PER_ITEM * len(baskets) * sum(sample) / len(sample)):
        return None
    from arm.kernels.packing.lists import codes_of_plain_lists
    from arm.kernels.packing.rows import Draft

    encoded = codes_of_plain_lists(baskets)
    return (Draft(*encoded[:2]), encoded[2]) if encoded else None


def codes_of_lists(baskets: Sequence[Collection[Label]]) -> tuple[Any, Any, list[Any]]:
    """Dictionary-encode lists of labels, as the arguments of `from_codes`. An unhashable label is a TypeError."""
    if encoded := rows_of_plain_lists(baskets):
        return encoded[0].offsets, encoded[0].items, encoded[1]
    known: dict[Label, int] = defaultdict(count().__next__)
    codes = array("i", map(known.__getitem__, chain.from_iterable(baskets)))
    return array("q", accumulate(map(len, baskets), initial=0)), codes, list(known)


def codes_of_matrix(present: Any) -> tuple[Any, Any]:
    """Return the offsets and codes of a NumPy matrix of booleans, in either memory order. A code is a column."""
    if engine.compiled(present.size / 200):
        from arm.kernels.packing.matrix import codes_of_matrix

        return codes_of_matrix(present).arrays()
    from arm.tables.ragged import offsets_of

    return offsets_of(present.sum(axis=1)), present.nonzero()[1].astype("int32")


def rows_of_matrix(present: Any) -> Rows:
    """Return a NumPy matrix of booleans, in either memory order, as codes for `from_rows`. A code is a column."""
    sample = present[:: len(present) // 16 + 1]
    if 32 * sample.sum() > sample.size and engine.compiled(present.size / 20):  # bitmaps are smaller than lists
        from arm.kernels.packing.bitmaps import packed

        return packed(present, cores())
    return Rows(*codes_of_matrix(present))
