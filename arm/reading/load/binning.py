"""Turning a table's numbers into items, by bins that hold about equally many rows."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from arm.data.buffers import to_numpy
from arm.reading.cells import text
from arm.reading.load.columnar import lists_of
from arm.reading.load.labels import Book
from arm.reading.load.tables import BINS, length
from arm.reading.sheet import ITEMS, Table


def edges_of(values: Any, bins: int) -> tuple[float, ...]:
    """Return where the second and later bins start. A value that outweighs a bin stands twice, and has its own.

    >>> edges_of(np.arange(9.0), 3), edges_of(np.array([0, 0, 0, 0, 0, 1, 2, 3, 4.0]), 3)
    ((3.0, 6.0), (0.0, 0.0, 3.0))
    """
    values = np.sort(values[np.isfinite(values)])
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= bins:
        return tuple(distinct.repeat(2).tolist())
    if counts.max() * bins <= len(values):
        cuts, whole = _cuts(values, bins), bool((distinct == np.floor(distinct)).all())
        return tuple(sorted(cuts + [a for a, b in pairwise(cuts) if whole and b == a + 1]))  # 9<=x<10 is x=9
    dominant = float(distinct[counts.argmax()])
    below, above = values[values < dominant], values[values > dominant]
    lower = round((bins - 1) * len(below) / (len(below) + len(above)))
    lower = min(max(lower, bool(len(below))), bins - 1 - bool(len(above)))
    return (*_cuts(below, lower), dominant, dominant, *_cuts(above, bins - 1 - lower))


def _cuts(values: Any, bins: int) -> list[float]:
    return sorted({float(values[len(values) * part // bins]) for part in range(1, bins)} - set(values[:1].tolist()))


def labels_of(column: str, edges: Sequence[float]) -> list[str]:
    """Return an item for each bin.

    >>> labels_of("age", (31.0, 44.0)), labels_of("gain", (0.0, 0.0, 7.5))
    (['age<31', '31<=age<44', 'age>=44'], ['gain<0', 'gain=0', '0<gain<7.5', 'gain>=7.5'])
    """
    if not edges:
        return [column]
    closed = {edge: "=" * (edges.count(edge) == 1) for edge in edges}
    inner = [
        f"{column}={text(a)}" if a == b else f"{text(a)}<{closed[a]}{column}<{text(b)}" for a, b in pairwise(edges)
    ]
    return [f"{column}<{text(edges[0])}", *inner, f"{column}>{closed[edges[-1]]}{text(edges[-1])}"]


def binned(piece: Table, edges: dict[str, Sequence[float]], book: Book) -> Table:
    """Give each row of a piece an item for each of its numbers."""
    added = np.empty((length(piece), len(edges)), np.int32)
    for place, (column, cuts) in enumerate(edges.items()):
        values, starts = piece.pop((BINS, column)), np.array(cuts, float)
        again = np.flatnonzero(starts[1:] == starts[:-1]) + 1
        starts[again] = np.nextafter(starts[again], np.inf)
        codes = np.array([book.of_column(column, label) for label in labels_of(column, cuts)])
        added[:, place] = np.where(np.isnan(values), 0, codes[starts.searchsorted(values, "right")])
    offsets, items = to_numpy(piece[ITEMS].offsets), to_numpy(piece[ITEMS].values)
    items = np.insert(items, offsets[1:].repeat(len(edges)), added.ravel())
    return piece | {ITEMS: lists_of(offsets + len(edges) * np.arange(len(offsets)), items)}
