"""A listing as Arrow arrays.

They are built from buffers, because `pa.array` and `pa.scalar` import pandas, which costs a third of a second.
"""

from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa

from arm.data.buffers import strings, to_arrow
from arm.display.names import distinct_texts
from arm.tables import Rows


def label_array(labels: Sequence[Any]) -> pa.Array:
    """Return the labels in their own type where they share one that Arrow has, or else as distinct strings."""
    kinds = set(map(type, labels))
    if len(kinds) == 1 and isinstance(labels[0], int | float | bytes | date | Decimal | np.number):
        try:
            typed = pa.array(labels)
            if not isinstance(labels[0], datetime) or typed.to_pylist() == list(labels):
                return typed
        except (pa.ArrowException, OverflowError):  # such as an integer of more than 64 bits
            pass
    return strings(distinct_texts(labels), large=True)


def cell_array(values: Sequence[Any]) -> pa.Array:
    """Do as `label_array` does for values that may repeat, or be None."""
    distinct = [value for value in dict.fromkeys(values) if value is not None]
    places = {value: place for place, value in enumerate(distinct)}
    typed = label_array(distinct)
    with_null = pa.concat_arrays([typed, pa.nulls(1, typed.type)])
    return with_null.take(to_arrow(np.array([places.get(value, len(distinct)) for value in values], np.int64)))


def id_lists(rows: Rows, chosen: Any) -> pa.LargeListArray:
    """Return the rows with the chosen numbers as lists of item ids. A range of them needs no copy."""
    offsets, items = rows.arrays()
    if isinstance(chosen, range):
        offsets = offsets[chosen.start : chosen.stop + 1]
        offsets, items = offsets - offsets[0], items[offsets[0] : offsets[-1]]
    lists = pa.LargeListArray.from_arrays(to_arrow(offsets), to_arrow(items))
    return lists if isinstance(chosen, range) else lists.take(to_arrow(chosen))


def label_lists(rows: Rows, chosen: Any, labels: pa.Array) -> pa.LargeListArray:
    """Return the rows with the chosen numbers as lists of dictionary-encoded labels."""
    lists = id_lists(rows, chosen)
    return pa.LargeListArray.from_arrays(
        lists.offsets, pa.DictionaryArray.from_arrays(lists.values, labels, safe=False)
    )
