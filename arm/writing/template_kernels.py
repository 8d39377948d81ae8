"""The compiled side of `template.py`. Every piece of text is spelled beforehand, and the kernel only copies."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numba import int64, uintp

from arm.display.names import utf8
from arm.kernels.instructions import STRIDE, copy_stride
from arm.runtime.jit import Array, lean_kernel, step
from arm.tables import Rows
from arm.tables.ragged import offsets_of
from arm.writing.fields import Field, Items, Pool, Texts


@step
def _append(text: Array, end: int, pool: Pool, number: int) -> int:
    """Copy a piece. The copy may run past it, so the text and the pool each need a stride to spare."""
    start = pool.starts[uintp(number)]
    length: int = pool.starts[uintp(number + 1)] - start
    copy_stride(text, end, pool.data, start)
    if length > STRIDE:
        for copied in range(STRIDE, length, STRIDE):
            copy_stride(text, end + copied, pool.data, start + copied)
    return end + length


@lean_kernel
def _concatenate(text: Array, numbers: Array, is_set: Array, sets: Any, names: Pool, gap: int, cells: Pool) -> int:
    """Fill `text` with a row for each column of `numbers`, and return the number of bytes.

    A number is that of a cell or, in a field that `is_set`, of a set. Each name ends in a separator of `gap` bytes.
    """
    offsets, items = sets
    end: int = int64(0)
    for row in range(numbers.shape[1]):
        for field in range(numbers.shape[0]):
            number = numbers[field, row]
            if not is_set[field]:
                end = _append(text, end, cells, number)
                continue
            first, last = offsets[uintp(number)], offsets[uintp(number + 1)]
            for at in range(first, last):
                end = _append(text, end, names, items[uintp(at)])
            end -= gap if last > first else 0
    return end


def speller(sets: Rows, names: Sequence[str], separator: str) -> Callable[[Sequence[Field], int], Any]:
    """Return a function that spells some rows, given their fields and their number."""
    words, gap = _joined([Pool.of(name + separator for name in names)]), len(utf8(separator))
    widest_set = int(np.sort(np.diff(words.starts))[::-1][: len(sets[-1])].sum())

    def spelled(fields: Sequence[Field], rows: int) -> Any:
        numbers, pools, cells, widest = np.empty((len(fields), rows), np.int32), [], 0, 0
        for column, given in zip(numbers, fields, strict=True):
            field = Texts(0, Pool.of([given])) if isinstance(given, str) else given
            own = field.numbers
            column[:] = np.arange(own.start, own.stop, dtype=np.int32) if isinstance(own, range) else own
            if isinstance(field, Items):
                widest += widest_set
            else:
                column += cells
                pools.append(field.pool)
                cells += len(field.pool.starts) - 1
                widest += int(np.diff(field.pool.starts).max())
        is_set = np.array([isinstance(field, Items) for field in fields])
        text = np.empty(rows * widest + STRIDE, np.uint8)
        return text[: _concatenate(text, numbers, is_set, sets.arrays(), words, gap, _joined(pools))]

    return spelled


def _joined(pools: Sequence[Pool]) -> Pool:
    """Put pools one after another, as NumPy arrays with room for the last stride."""
    data = b"".join([*(pool.data for pool in pools), bytes(STRIDE)])
    return Pool(np.frombuffer(data, np.uint8), offsets_of(np.concatenate([np.diff(pool.starts) for pool in pools])))
