"""What one thread's search looks for, where it stands, and the trail of what it has found.

All of it is in arrays that Python owns. So the kernel can stop after any node, and go on where it left off.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import int64

from arm.kernels.ordering.groups import choose
from arm.runtime.jit import Array, step

CLOSED, MAXIMAL = 1, 2
Kind = int | None
"""CLOSED, MAXIMAL, or None for all itemsets. Numba compiles None apart, and then leaves out the code of the others."""


def _record(*fields: str) -> Any:
    return np.dtype([(name, np.int64) for name in fields])


ENTRY = _record("name", "count", "where")
"""An item of a node: what the trail calls it, and the number of its baskets and where they start in the memory."""
FRAME = _record("first", "last", "chosen", "length", "fixed", "words", "start", "top")
"""A node. Its entries run from `first` up to `last`, and its children are taken from the back. Its path has `length`
items, of which `fixed` are not optional. It has bitmaps of so many `words` or, with none, a projection. These fill
the memory from `start` up to `top`."""
MARKS = _record("depth", "seen", "found", "used", "written", "base", "entries", "memory")
"""The frame at hand; the nodes seen and the itemsets found; the records used, and how much of the path they hold;
the base of the next tally; and the room that the stack must have."""


class Goal(NamedTuple):
    min_count: int
    shortest: int
    longest: int
    deepest: int  # an itemset of this length or more is not extended
    allowance: int  # the search gives up when it has found more itemsets than this


class Stack(NamedTuple):
    """The nodes along the path. Frame 0 is empty, and frame 1 is the root."""

    memory: Array  # of 64-bit words
    entries: Array
    frames: Array


class Log(NamedTuple):
    """The current path, and the trail of the paths reported so far."""

    path: Array
    records: Array
    marks: Any


@step
def extend(log: Log, length: int, name: int) -> None:
    log.path[length] = name
    log.marks.written = min(log.marks.written, length)


@step
def report(log: Log, goal: Goal, length: int, fixed: int, count: int) -> None:
    """Add the path to the trail, if it stands for any itemset of a wanted length."""
    path, records, marks = log
    ways = 0.0
    if goal.shortest <= fixed and length <= goal.longest:
        ways += 1 << min(length - fixed, 62)
    else:
        for size in range(max(goal.shortest, fixed), min(goal.longest, length) + 1):
            ways += choose(length - fixed, size - fixed)
    if ways:
        used = marks.used
        for depth in range(min(marks.written, length - 1), length):
            records[used, 0], records[used, 1], records[used, 2] = depth, path[depth], 0
            used += 1
        records[used - 1, 2], marks.used, marks.written = count, used, length
        marks.found += int64(ways) if ways <= goal.allowance else goal.allowance + 1
