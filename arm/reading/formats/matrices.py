"""One-hot matrices from NumPy, SciPy and pandas, encoded whole. With `counts`, any number above zero is a yes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from arm.data.encoding import rows_of_matrix
from arm.reading import cells
from arm.tables import Rows


class Coded(NamedTuple):
    """Baskets that need no loader, as the arguments of `arm.data.encoding.from_rows`, and their keys if any."""

    rows: Rows
    values: Sequence[Any]
    keys: Any = None


def flags(matrix: Any, *, counts: bool) -> Any:
    """Return a NumPy matrix as booleans, or None unless it holds only 0, 1 and NaN, or any numbers if `counts`."""
    import numpy as np

    if matrix.dtype.kind not in "biuf":
        return None
    matrix = np.asarray(matrix.filled(0) if hasattr(matrix, "filled") else matrix)
    if matrix.dtype.kind == "b":
        return matrix
    if counts or not matrix.size:
        return matrix > 0
    if matrix.dtype.kind == "f":
        present = matrix == 1
        return present if np.count_nonzero(np.abs(matrix) > 0) == np.count_nonzero(present) else None
    if matrix.view(matrix.dtype.str.replace("i", "u")).max() > 1:  # seen without its sign, a negative number is large
        return None
    return matrix.view(bool) if matrix.itemsize == 1 else matrix > 0


def of_sparse(matrix: Any, names: Sequence[Any]) -> Coded:
    """Encode a SciPy matrix."""
    present = (matrix.tocsr() > 0).tocsr()
    return Coded(Rows(present.indptr.astype("int64"), present.indices.astype("int32", copy=False)), names)


def of_frame(frame: Any, *, counts: bool) -> Coded | None:
    """Encode a DataFrame with its columns' numbers for items, or return None unless it is all flags."""
    import numpy as np
    import pandas as pd

    stored = stored_values(frame) if isinstance(frame.iloc[:, 0].dtype, pd.SparseDtype) else None
    if stored is not None and flags(stored.data, counts=counts) is not None:
        return of_sparse(stored, range(frame.shape[1]))
    # Columns of one block share one dtype object, and comparing identities is far quicker than hashing dtypes.
    dtypes = frame.dtypes.to_numpy().tolist()
    kinds = dtypes[:1] if dtypes.count(dtypes[0]) == len(dtypes) else list({id(each): each for each in dtypes}.values())
    if any(kind.kind not in "biuf" for kind in kinds):
        return None
    if "bool[pyarrow]" in map(str, kinds):  # pandas cannot put a 0 into the blanks of those
        frame, kinds = frame.astype("Float32"), [pd.Float32Dtype()]
    # The first rows rule out most other tables before the whole is copied.
    certain = counts or all(kind.kind == "b" for kind in kinds)
    if not certain and flags(frame.iloc[:20].to_numpy(float, na_value=0), counts=False) is None:
        return None
    plain = len(kinds) == 1 and isinstance(kinds[0], np.dtype)
    present = flags(frame.to_numpy() if plain else frame.to_numpy(np.float32, na_value=0), counts=counts)
    return None if present is None else Coded(rows_of_matrix(present), range(frame.shape[1]))


def stored_values(frame: Any) -> Any:
    """Return as a SciPy matrix what a DataFrame stores, or None unless its columns are sparse and leave out a no."""
    import numpy as np
    from pandas.arrays import SparseArray
    from scipy.sparse import csc_array

    # Every public way to the columns makes a Series of each, which takes several times as long as all the rest.
    columns = list(frame._iter_column_arrays())
    if set(map(type, columns)) != {SparseArray} or any(map(cells.present, {each.fill_value for each in columns})):
        return None
    values = np.concatenate([column.sp_values for column in columns])
    rows = [column.sp_index.to_int_index().indices for column in columns]
    starts = np.cumsum([0, *map(len, rows)])
    return csc_array((values, np.concatenate(rows), starts), shape=frame.shape) if values.dtype.kind in "biuf" else None
