"""The kernels of `compiled-rules`, and their driver.

A split is judged by looking its antecedent up among the sets whose counts are known. Where the itemsets lack their
subsets, a round notes the sets that it missed; those are counted together, and the next round gets further.
"""

from typing import NamedTuple

import numba
import numpy as np

from arm import thresholds
from arm.data.regrouping import concatenated
from arm.kernels.lookup import Index, find, indexed, item_hash, row_hash
from arm.kernels.ordering.paths import ordered
from arm.kernels.sorting import sort
from arm.mining.ordering import check_subsets
from arm.query import RuleQuery, Run
from arm.runtime.jit import Array, lean_kernel, routine, step
from arm.runtime.threads import even_spans, in_threads
from arm.tables import Count, ItemsetTable, Rows, RuleTable
from arm.tables.ragged import taken

_passes = step(thresholds.passes)
_ROOM = 1 << 16  # rules that one call of the kernel returns, unless a single itemset has more
_TASK = 1 << 14  # items of the itemsets in one task
_MOST_MISSED = 1 << 26  # items of the sets that one round notes
RULES, MISSES, FULL = range(3)


class _Job(NamedTuple):
    known: Index  # the sets whose counts are known
    counts: Array
    min_confidence: float
    max_consequent: int
    wanted: Array  # for each item, whether it qualifies a consequent


class _Found(NamedTuple):
    itemsets: Array  # for each rule
    sides: Array  # for each rule, the antecedent's row above the consequent's: one word, which sorts in rule order
    misses: Array  # the items of the sets not found, the last of each complemented
    marks: Array  # how many RULES and MISSES are in use, and whether the rules' room is FULL


@step
def _side(job: _Job, itemset: Array, moved: Array, consequent: bool, hashed: int, side: Array, found: _Found) -> int:
    """Return the row of the moved items (the consequent) or of the others, or note the set and return a negative."""
    size = 0
    for at in range(len(itemset)):
        side[numba.uintp(size)] = itemset[at]
        size += moved[at] == consequent
    row = find(job.known, side[:size], hashed)
    if row < 0 and found.marks[MISSES] + size <= len(found.misses):
        for at in range(size):
            found.misses[found.marks[MISSES] + at] = side[at] if at + 1 < size else ~side[at]
        found.marks[MISSES] += size
    return row


@routine
def _split(job: _Job, itemset: Array, count: int, work: Array, found: _Found) -> None:
    """Move items to the consequent, depth first. A split that fails is not grown: confidence could only fall."""
    order, moved, hopeless, chosen, side = work[0], work[1], work[2], work[3], work[4]
    size, whole, leading, trailing = len(itemset), row_hash(itemset), 0, len(itemset)
    for at in range(size):  # with the wanted items first, a consequent qualifies exactly when its first item does
        moved[at] = hopeless[at] = False
        if job.wanted[itemset[at]]:
            order[leading] = at
            leading += 1
        else:
            trailing -= 1
            order[trailing] = at
    depth, hashed, turn = 0, 0, leading - 1
    while turn >= 0 and not found.marks[FULL]:
        if depth and turn == chosen[depth - 1]:  # all later items have been tried, so take this one back
            depth -= 1
        elif hopeless[turn]:
            turn -= 1
            continue
        else:
            moved[order[turn]] = True
            hashed ^= item_hash(itemset[order[turn]])
            antecedent = _side(job, itemset, moved, numba.boolean(False), whole ^ hashed, side, found)
            if antecedent >= 0 and _passes(count, job.counts[antecedent], job.min_confidence):
                consequent = _side(job, itemset, moved, numba.boolean(True), hashed, side, found)
                found.sides[found.marks[RULES]] = antecedent << 32 | max(consequent, 0)
                found.marks[RULES] += 1
                found.marks[FULL] = found.marks[RULES] == len(found.sides)
                if depth + 1 < min(size - 1, job.max_consequent):
                    chosen[depth], turn = turn, size - 1
                    depth += 1
                    continue
            elif not depth:
                hopeless[turn] = True
        moved[order[turn]] = False
        hashed ^= item_hash(itemset[order[turn]])
        turn -= 1


@lean_kernel
def _find(job: _Job, start: int, offsets: Array, items: Array, work: Array, found: _Found) -> int:
    """Find the rules of the itemsets from row `start` on, until the room is full. Return how many itemsets are done."""
    for number in range(len(offsets) - 1):
        itemset, first = items[offsets[number] : offsets[number + 1]], found.marks[RULES]
        # With no set added yet, the known sets are the itemsets themselves, and the row need not be looked up.
        row = start + number if len(job.known.items) == len(items) else find(job.known, itemset, row_hash(itemset))
        _split(job, itemset, job.counts[row], work, found)
        if found.marks[FULL]:
            found.marks[RULES] = first
            return number
        sort(found.sides, first, found.marks[RULES])
        for rule in range(first, found.marks[RULES]):
            found.itemsets[rule] = row
    return len(offsets) - 1


def find_rules(itemsets: ItemsetTable, query: RuleQuery, count: Count, run: Run) -> RuleTable:
    """Find the rules in rounds, until one misses no set."""
    wanted = np.full(int(itemsets.arrays()[1].max(initial=0)) + 1, query.consequent is None)
    wanted[[item for item in query.consequent or () if item < len(wanted)]] = True
    most = min(query.max_consequent or len(wanted), len(wanted))

    def tried(sets: Rows, counts: Array) -> tuple[list[tuple[Array, Array]], Rows]:
        return _round(_Job(indexed(sets)[0], counts, float(query.min_confidence), most, wanted), itemsets, run)

    sets, counts = itemsets.rows, itemsets.arrays()[2]
    pieces, misses = tried(sets, counts)
    if not misses:
        return _table(itemsets, pieces)
    while misses:
        check_subsets(len(sets.items) - len(itemsets.rows.items) + len(misses.items), run)
        sets, counts = concatenated([sets, misses]), np.append(counts, count(misses))
        counts.flags.writeable = False  # as those of a table are, so that one compiled kernel serves both
        misses = tried(sets, counts)[1]
    # Sorting costs more than a round does, so the sets are sorted once, and a last round gives their new rows.
    table = ordered(sets, counts, run.workers)
    return _table(table, tried(table.rows, table.arrays()[2])[0])


def _table(sets: ItemsetTable, pieces: list[tuple[Array, Array]]) -> RuleTable:
    pieces = [(np.empty(0, np.int32), np.empty(0, np.int64)), *pieces]
    return RuleTable(
        sets,
        np.concatenate([wholes for wholes, _ in pieces]),
        np.concatenate([(sides >> 32).astype(np.int32) for _, sides in pieces]),
        np.concatenate([sides.astype(np.int32) for _, sides in pieces]),
    )


def _round(job: _Job, itemsets: ItemsetTable, run: Run) -> tuple[list[tuple[Array, Array]], Rows]:
    """Try all itemsets against the known sets. Return the rules in pieces, and once each some of the sets missed."""
    offsets, items = itemsets.rows.arrays()
    singles = itemsets.start(2)
    offsets = offsets[singles:]
    spans = even_spans(offsets - offsets[0], len(itemsets), _TASK)
    # The room for misses is large enough that rounds are few, and yet no round outgrows the memory.
    miss_room = min(32 * len(job.known.items) + (1 << 20), _MOST_MISSED) // max(1, len(spans))
    amounts: list[int] = []
    finished: list[tuple[int, int]] = []

    def task(span: tuple[int, int]) -> tuple[list[tuple[Array, Array]], Array]:
        (first, last), room, pieces = span, _ROOM, []
        longest = offsets[last] - offsets[last - 1]
        work = np.empty((5, longest + 1), np.int32)
        misses, marks = np.empty(miss_room + longest, np.int32), np.zeros(3, np.int64)
        while first < last:
            run.check(sum(amounts), "rules")
            marks[RULES] = marks[FULL] = 0
            found = _Found(np.empty(room, np.int32), np.empty(room, np.int64), misses, marks)
            done = _find(job, singles + first, offsets[first : last + 1], items, work, found)
            if not done:
                run.check(sum(amounts) + room, "rules")
                room = min(4 * room, run.limit + 1)
            first += done
            amounts.append(int(marks[RULES]))
            pieces.append((found.itemsets[: marks[RULES]].copy(), found.sides[: marks[RULES]].copy()))
        finished.append(span)
        run.progress("Finding rules", len(finished), len(spans))
        return pieces, misses[: marks[MISSES]].copy()

    results = in_threads(task, spans, run.workers)
    run.check(sum(amounts), "rules")
    pieces = [piece for some, _ in results for piece in some]
    missed = np.concatenate([np.empty(0, np.int32), *(misses for _, misses in results)])
    del results
    lasts = np.flatnonzero(missed < 0)
    missed[lasts] = ~missed[lasts]
    sets = Rows(np.append(0, lasts + 1), missed)
    return pieces, taken(sets, indexed(sets)[1]) if sets else sets
