"""The depth-first search itself, and the threads that share the root's children."""

from collections import deque
from concurrent.futures import FIRST_EXCEPTION, wait
from typing import Any, NamedTuple

import numpy as np

from arm.kernels.ordering.paths import Trail
from arm.plugins.miners.compiled_eclat import dense, sparse
from arm.plugins.miners.compiled_eclat.state import FRAME, MARKS, Goal, Kind, Log, Stack
from arm.query import Run
from arm.runtime.compiling import clock
from arm.runtime.jit import Array, lean_kernel
from arm.runtime.messages import Message, Option, Remedies
from arm.runtime.notices import notify
from arm.runtime.threads import pool

_ROUND = 1 << 22  # the work of one call, in words intersected: a few milliseconds
_RECORDS = 1 << 14  # in one trail
_TRAIL = 5000  # itemsets after which a thread starts a new trail, so that ordering can share them out evenly
_PATIENCE = 5  # seconds


class Root(NamedTuple):
    """The first node, which has either bitmaps or cells."""

    entries: Array
    spans: list[tuple[int, int]]  # of the entries, one for each task
    bitmaps: Array = np.empty((0, 0), np.int64)
    cells: Array = np.empty(0, np.int32)


@lean_kernel
def _descend(
    stack: Stack, floor: int, root: Array, own: Array, tally: sparse.Tally, log: Log, goal: Goal, only: Kind
) -> None:
    """Search on, down to the root's entry `floor`. Stop after a round of work, or where more room is needed.

    `root` has the root's cells, and `own` is the stack's memory seen as cells.
    """
    (memory, entries, frames), marks, work = stack, log.marks, 0
    # One node reports at most its path and a leaf for each other item.
    while marks.depth and work < _ROUND and marks.used <= _RECORDS and marks.found <= goal.allowance:
        depth = marks.depth
        frame, child = frames[depth], frames[depth + 1]
        if frame.chosen <= (floor if depth == 1 else frame.first):
            marks.depth -= 1
            continue
        width = frame.last - frame.first
        marks.entries, marks.memory = frame.last + width, frame.top + width * frame.words
        if marks.entries > len(entries) or marks.memory > len(memory):
            return
        frame.chosen -= 1
        marks.seen += 1
        if frame.words:
            work += width * frame.words
            marks.depth += dense.visit(stack, depth, log, goal, only)
            continue
        cells, baskets = root if depth == 1 else own[2 * frame.start :], entries[frame.chosen].count
        used, found, base = marks.used, marks.found, marks.base
        goes_on = sparse.branch(stack, depth, cells, tally, log, goal, only)
        marks.base += baskets + 1 + width
        work += 64 * baskets
        if not goes_on:
            continue
        sparse.plan(stack, depth, tally, base, goal.min_count, only)
        if child.top > len(memory):  # take the node back, to come to it again with more room
            marks.memory, marks.used, marks.found, marks.written = child.top, used, found, 0
            frame.chosen += 1
            return
        if child.words:
            sparse.fill_bitmaps(stack, depth, cells, tally.counts, base + baskets + 1)
        else:
            sparse.fill_projection(stack, depth, cells, tally.counts, base + baskets + 1, own[2 * child.start :], only)
        marks.depth += 2 if child.words else 1


def trails_below(root: Root, goal: Goal, only: Kind, run: Run) -> list[Trail]:
    """Search on other threads, so that this one can show progress, keep the limit and answer Ctrl-C."""
    trails: list[Trail] = []
    tasks, width = len(root.spans), len(root.entries)
    waiting, halted = deque(root.spans), False
    everyones = np.zeros((min(run.workers, tasks), 4), MARKS)[:, 0]  # far apart, so that threads share no cache line

    def work(marks: Any) -> None:
        # The root's arrays have no room to spare, so the first step copies them into a stack of the thread's own.
        stack = Stack(root.bitmaps.ravel(), root.entries, np.zeros(width + 4, FRAME))
        tally = sparse.Tally(np.zeros(width, np.int64), np.empty(width, np.int64))
        log, sealed = Log(np.empty(width + 1, np.int32), np.empty((_RECORDS + width + 1, 3), np.int32), marks), 0
        while not halted and everyones["found"].sum() <= goal.allowance:
            if not marks["depth"]:
                try:
                    floor, chosen = waiting.pop()  # the last have the most open items before them
                except IndexError:
                    break
                stack.frames[1], marks["depth"] = (
                    (0, width, chosen, 0, 0, root.bitmaps.shape[1], 0, root.bitmaps.size),
                    1,
                )
            _descend(stack, floor, root.cells, stack.memory.view(np.int32), tally, log, goal, only)
            stack = Stack(_grown(stack.memory, marks["memory"]), _grown(stack.entries, marks["entries"]), stack.frames)
            if marks["used"] > _RECORDS or marks["found"] - sealed > _TRAIL:
                trails.append(Trail(log.records[: marks["used"]].copy(), int(marks["found"]) - sealed))
                marks["used"], marks["written"], sealed = 0, 0, int(marks["found"])
        trails.append(Trail(log.records[: marks["used"]], int(marks["found"]) - sealed))

    running = {pool(run.workers).submit(work, marks) for marks in everyones}
    deadline, stuck = clock() + _PATIENCE, False
    try:
        while running:
            done, running = wait(running, timeout=0.1, return_when=FIRST_EXCEPTION)
            for worker in done:
                worker.result()
            run._replace(limit=goal.allowance).check(everyones["found"].sum(), "itemsets")
            if not stuck and clock() > deadline and 2 * len(waiting) > tasks:
                stuck = True
                notify(_advice(goal))
            if stuck and running:  # a bar would stand still
                run.progress("Mining, itemsets tried:", int(everyones["seen"].sum()), 0)
            else:
                run.progress("Mining", tasks - len(waiting), tasks)
    finally:
        halted = True
    return trails


def _grown(array: Array, needed: int) -> Array:
    if needed <= len(array):
        return array
    larger = np.empty(2 * needed, array.dtype)
    larger[: len(array)] = array
    return larger


def _advice(goal: Goal) -> Message:
    remedies = [Message("lower ", Option("min_length"))] if goal.shortest > 1 else []
    return Message(
        f"This search may take very long: after {_PATIENCE} s it is far from done with the itemsets in "
        f"{goal.min_count:,} baskets or more. ",
        Remedies(*remedies, Message("raise ", Option("min_support"))),
    )
