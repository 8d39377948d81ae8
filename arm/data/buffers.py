"""Moving numbers and text between Python, NumPy and Arrow as bare buffers.

pyarrow's own conversions import pandas, which takes longer than reading or writing most files does.
"""

from collections.abc import Iterable
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def to_numpy(array: Any) -> NDArray[Any]:
    """View an Arrow array of numbers or booleans, without nulls, as NumPy's."""
    if pa.types.is_boolean(array.type):
        return to_numpy(array.cast(pa.int8())).view(bool)
    dtype = np.dtype(array.type.to_pandas_dtype())
    if not len(array):
        return np.empty(0, dtype)
    return np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * dtype.itemsize)


def to_arrow(values: Any) -> Any:
    """View a buffer of numbers or booleans as an Arrow array."""
    flat = np.ascontiguousarray(values)
    data = np.packbits(flat, bitorder="little") if flat.dtype == bool else flat
    return pa.Array.from_buffers(pa.from_numpy_dtype(flat.dtype), len(flat), [None, pa.py_buffer(data)])


def strings(texts: Iterable[str], *, large: bool = False) -> Any:
    """Return texts as an Arrow array, whose offsets have 64 bits if it is `large`."""
    encoded = [each.encode(errors="backslashreplace") for each in texts]  # JSON input can hold half a surrogate pair
    offsets = np.fromiter(accumulate(map(len, encoded), initial=0), np.int64 if large else np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string() if large else pa.string(), len(encoded), buffers)
