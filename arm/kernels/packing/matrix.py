"""From a one-hot matrix to codes."""

import numba
import numpy as np

from arm.kernels.instructions import lowest_bit, nonzero_bits
from arm.kernels.packing.rows import transposed
from arm.runtime.jit import Array, lean_kernel
from arm.runtime.threads import cores, even_spans, in_threads
from arm.tables import Rows
from arm.tables.ragged import offsets_of

_BLOCK = 1 << 18  # cells at a time, so that their positions stay in the cache


@lean_kernel
def _scan(lines: Array, found: Array, lengths: Array) -> int:
    """Write the positions of each line's true cells, testing 64 cells at a time, and return how many there are."""
    end, width = 0, lines.shape[1]
    for number in range(len(lines)):
        line, start = lines[number], end
        for at in range(0, width - 63, 64):
            bits = nonzero_bits(line, at)
            while bits:
                found[numba.uintp(end)] = at + lowest_bit(bits)
                end += 1
                bits &= bits - 1
        for at in range(width - width % 64, width):
            found[numba.uintp(end)] = at
            end += line[numba.uintp(at)] != 0
        lengths[number] = end - start
    return end


def _true_cells(lines: Array) -> tuple[Array, Array]:
    """Return the number of true cells in each line of a matrix, and their positions."""
    stride = max(1, _BLOCK // max(1, lines.shape[1]))
    lengths, pieces = np.empty(len(lines), np.int32), [np.empty(0, np.int32)]
    found = np.empty(min(stride, len(lines)) * lines.shape[1] + 1, np.int32)
    for first in range(0, len(lines), stride):
        block = np.ascontiguousarray(lines[first : first + stride]).view(np.uint8)
        block.flags.writeable = False  # one type, so one compilation
        pieces.append(found[: _scan(block, found, lengths[first:])].copy())
    return lengths, np.concatenate(pieces)


def codes_of_matrix(present: Array) -> Rows:
    """Find the true cells of each row, reading the matrix in the order in which it is stored."""
    by_column = abs(present.strides[0]) < abs(present.strides[1])
    lines = present.T if by_column else present
    spans = even_spans(np.arange(len(lines) + 1) * lines.shape[1], cores(), _BLOCK) or [(0, 0)]
    pieces = in_threads(lambda span: _true_cells(lines[span[0] : span[1]]), spans, cores())
    lengths, codes = map(np.concatenate, zip(*pieces, strict=True))
    rows = Rows(offsets_of(lengths), codes)
    return transposed(rows, len(present)) if by_column else rows
