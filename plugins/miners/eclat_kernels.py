"""The search of `compiled-eclat`.

A node of the search is a path of items, together with the baskets that hold them all. The other items that are still
frequent there are *open*, if they may extend the path, or *barred*, if another branch covers them. A child takes one
open item; the open items before it, which are the more frequent ones, stay open, and those after it become barred.
Barred items matter only in the search for closed or maximal itemsets, where one can *absorb* the path: occur with it
often enough to show that it is neither.

An open item that is in all of a node's baskets is a *perfect extension*. It changes no count below the node, so it
is put on the path as optional and not searched.

A node's baskets take one of two forms. While they are sparse they are a `Projection`, where one walk over an item's
baskets counts all of its partners. Once they are dense they are a `Stack` of bitmaps, a bit for each basket, where a
count is an AND and a popcount. Results leave as the trail that `arm.kernels.ordering` describes.

The kernels stay in one file because Numba's cache would not notice a change in another.
"""

from typing import NamedTuple

import numba
import numpy as np

from arm.kernels.instructions import popcount, prefetch
from arm.kernels.jit import Array, kernel, phase, routine, step
from arm.kernels.sorting import SCRATCH, sort, sort_each

ALL, CLOSED, MAXIMAL = 0, 1, 2
FENCE = -1
_LOW = (1 << 31) - 1
_ROUND = 1 << 22  # words to intersect between two looks at the halt flag: a few milliseconds


class Goal(NamedTuple):
    min_count: int
    shortest: int
    longest: int
    only: int  # ALL, CLOSED or MAXIMAL
    allowance: int  # the search gives up when it has found more itemsets than this


class Log(NamedTuple):
    """The current path, and the trail of the paths reported so far."""

    path: Array
    records: Array
    marks: Array  # indexed by the four names below
    halt: Array  # another thread sets its one cell to end the search


USED, WRITTEN, FOUND, DEEPEST = range(4)  # records in use; how much of the path they hold; itemsets; longest path


class Node(NamedTuple):
    length: int  # of the path
    fixed: int  # how many of its items are not optional
    open: int  # the node's items are numbered with the open ones first
    width: int  # open and barred


class Projection(NamedTuple):
    """An item's partners are the items before it in a basket or, where barred items matter, the `whole` basket."""

    cells: Array  # the baskets' item numbers, ascending unless `whole`, with a FENCE on both sides of each basket
    places: Array  # for each open item and basket, the cell below which its partners are
    starts: Array  # where in `places` each open item starts
    names: Array  # what each item is called in the trail
    node: Node
    whole: bool


class Stack(NamedTuple):
    """The bitmaps of the nodes along the path. Frame 0 has the first node's barred items, and frame 1 its open ones."""

    bits: Array
    entries: Array  # NAME, COUNT and where the item's BITMAP starts; each frame's entries by falling count
    frames: Array  # FIRST and LAST entry, the CHOSEN one, and the path's LENGTH and FIXED


NAME, COUNT, BITMAP = range(3)
FIRST, LAST, CHOSEN, LENGTH, FIXED = range(5)


# Reporting


@step
def _extend(log: Log, length: int, name: int) -> None:
    log.path[length] = name
    log.marks[WRITTEN] = min(log.marks[WRITTEN], length)


@step
def _ways(optional: int, fewest: int, most: int) -> float:
    """Count the ways to choose from `fewest` to `most` of the optional items. It is exact below any usable limit."""
    if fewest <= 0 and most >= optional:
        return float(1 << min(optional, 62))
    total = 0.0
    for picks in range(max(fewest, 0), min(most, optional) + 1):
        ways = 1.0
        for taken in range(min(picks, optional - picks, 64)):
            ways = ways * (optional - taken) / (taken + 1)
        total += ways
    return total


@step
def _report(log: Log, goal: Goal, length: int, fixed: int, count: int) -> None:
    """Add the path to the trail, if it stands for any itemset of a wanted length."""
    ways = _ways(length - fixed, goal.shortest - fixed, goal.longest - fixed)
    if not ways:
        return
    records, marks = log.records, log.marks
    used = marks[USED]
    for depth in range(min(marks[WRITTEN], length - 1), length):
        records[used, 0], records[used, 1], records[used, 2] = depth, log.path[depth], 0
        used += 1
    records[used - 1, 2] = count
    marks[USED], marks[WRITTEN], marks[DEEPEST] = used, length, max(marks[DEEPEST], length)
    marks[FOUND] += int(min(ways, goal.allowance + 1.0))


@step
def _over(log: Log, goal: Goal) -> bool:
    return bool(log.halt[0] or log.marks[FOUND] > goal.allowance)


@step
def _log_is_tight(log: Log) -> bool:
    """One node reports at most its path and a leaf for each other item."""
    return bool(log.marks[USED] + len(log.path) > len(log.records))


@phase
def _with_room(log: Log) -> Log:
    if not _log_is_tight(log):
        return log
    records = np.empty((2 * len(log.records) + len(log.path), 3), np.int32)
    for used in range(log.marks[USED]):
        for field in range(3):
            records[used, field] = log.records[used, field]
    return Log(log.path, records, log.marks, log.halt)


# The dense form


@step
def _intersect(bits: Array, left: int, right: int, into: int, words: int) -> int:
    count = 0
    for at in range(words):
        both = bits[numba.uintp(left + at)] & bits[numba.uintp(right + at)]
        bits[numba.uintp(into + at)] = both
        count += popcount(both)
    return count


@step
def _insert(entries: Array, first: int, last: int, name: int, count: int, bitmap: int) -> None:
    """Add an entry after `last - 1`, keeping the entries from `first` on in order of falling count."""
    while last > first and entries[last - 1, COUNT] < count:
        for field in range(3):
            entries[last, field] = entries[last - 1, field]
        last -= 1
    entries[last, NAME], entries[last, COUNT], entries[last, BITMAP] = name, count, bitmap


@routine
def _absorbed(stack: Stack, depth: int, words: int, bitmap: int, count: int, enough: int) -> bool:
    """Tell whether a barred item is in `enough` of these `count` baskets. Most fail on the first word or two."""
    bits, entries, frames = stack
    start = 0
    while not bits[bitmap + start]:
        start += 1
    for frame in range(depth, -1, -1):
        for entry in range(frames[frame, CHOSEN] + 1, frames[frame, LAST]):
            if entries[entry, COUNT] < enough:
                break
            other, spare, at = entries[entry, BITMAP], count - enough, start
            while at < words and spare >= 0:
                spare -= popcount(bits[numba.uintp(bitmap + at)] & ~bits[numba.uintp(other + at)])
                at += 1
            if spare >= 0:
                return True
    return False


@routine
def _settle_maximal(stack: Stack, depth: int, words: int, free: int, log: Log, goal: Goal) -> bool:
    """Look ahead from the node in frame `depth + 1`: if all its open items are frequent together, nothing smaller is
    maximal. Then report them, unless absorbed, and return True."""
    bits, entries, frames = stack
    chosen, child = frames[depth, CHOSEN], frames[depth + 1]
    bitmap, count, length = entries[chosen, BITMAP], entries[chosen, COUNT], child[LENGTH]
    for entry in range(child[LAST] - 1, child[FIRST] - 1, -1):
        count = _intersect(bits, bitmap, entries[entry, BITMAP], free, words)
        if count < goal.min_count:
            return False
        bitmap = free
        _extend(log, length, entries[entry, NAME])
        length += 1
    if not _absorbed(stack, depth, words, bitmap, count, goal.min_count):
        _report(log, goal, length, length, count)
    return True


@step
def _visit(stack: Stack, depth: int, words: int, log: Log, goal: Goal) -> bool:
    """Make the child for the chosen item of a frame, and report it. Return whether it has children to search."""
    bits, entries, frames = stack
    first, last, chosen = frames[depth, FIRST], frames[depth, LAST], frames[depth, CHOSEN]
    count, bitmap = entries[chosen, COUNT], entries[chosen, BITMAP]
    length, fixed = frames[depth, LENGTH] + 1, frames[depth, FIXED] + 1
    if length + chosen - first < goal.shortest:
        return False
    if goal.only != ALL and _absorbed(stack, depth, words, bitmap, count, count):
        return False
    _extend(log, length - 1, entries[chosen, NAME])
    end = last
    for entry in range(first, chosen if goal.only != ALL or fixed < goal.longest else first):
        together = _intersect(bits, bitmap, entries[entry, BITMAP], end * words, words)
        if together == count:
            _extend(log, length, ~entries[entry, NAME] if goal.only == ALL else entries[entry, NAME])
            length += 1
            fixed += goal.only != ALL
        elif together >= goal.min_count:
            _insert(entries, last, end, entries[entry, NAME], together, end * words)
            end += 1
    child = frames[depth + 1]
    child[FIRST], child[LAST], child[CHOSEN], child[LENGTH], child[FIXED] = last, end, end, length, fixed
    if goal.only != MAXIMAL:
        _report(log, goal, length, fixed, count)
    elif _settle_maximal(stack, depth, words, end * words, log, goal):
        return False
    return bool(end > last and fixed < goal.longest)


@routine
def _dive(stack: Stack, depth: int, floor: int, words: int, log: Log, goal: Goal) -> int:
    """Search depth first, down to entry `floor` of frame 1. Return 0 when done, or else the depth to go on from."""
    frames, work = stack.frames, 0
    while depth:
        if frames[depth, CHOSEN] == (floor if depth == 1 else frames[depth, FIRST]):
            depth -= 1
        elif work > _ROUND or _log_is_tight(log) or _stack_is_tight(stack, depth, words) or _over(log, goal):
            break
        else:
            frames[depth, CHOSEN] -= 1
            work += (frames[depth, LAST] - frames[depth, FIRST]) * words
            depth += _visit(stack, depth, words, log, goal)
    return depth


@step
def _stack_is_tight(stack: Stack, depth: int, words: int) -> bool:
    entries = 2 * stack.frames[depth, LAST] - stack.frames[depth, FIRST] + 1
    return bool(entries > len(stack.entries) or entries * words > len(stack.bits))


@phase
def _stack_for(stack: Stack, entries: int, words: int, kept: int) -> Stack:
    """Return a stack with room for this many entries, holding the first `kept` of the given one."""
    if entries <= len(stack.entries) and entries * words <= len(stack.bits):
        return stack
    larger = Stack(np.empty(2 * entries * words, np.int64), np.empty((2 * entries, 3), np.int64), stack.frames)
    for at in range(kept * words):
        larger.bits[at] = stack.bits[at]
    for entry in range(kept):
        for field in range(3):
            larger.entries[entry, field] = stack.entries[entry, field]
    return larger


@kernel
def search_bitmaps(stack: Stack, floor: int, words: int, log: Log, goal: Goal) -> tuple[Stack, Log]:
    """Search below the entries of frame 1 from `floor` up to its chosen one. Either buffer may come back larger."""
    depth = numba.int64(1)
    while depth and not _over(log, goal):
        log, last = _with_room(log), stack.frames[depth, LAST]
        stack = _stack_for(stack, 2 * last + 1, words, last)
        depth = _dive(stack, depth, floor, words, log, goal)
    return stack, log


# The sparse form


class _Tally(NamedTuple):
    """What one walk over an item's baskets found, and the room to do it in."""

    counts: Array  # for each item, its count above a base that rises with every walk, so that nothing needs clearing
    kept: Array  # the frequent items
    kept_counts: Array
    numbers: Array  # for each item, its number in the child, or -1
    order: Array
    scratch: Array


@step
def _walk_from(cells: Array, places: Array, at: int) -> int:
    """Return the first cell of a walk down a basket, and ask for a later basket, which is seldom in the cache."""
    prefetch(numba.int64(cells.ctypes.data) + 4 * places[min(at + 8, len(places) - 1)] - 16)
    return int(places[at] - 1)


@routine
def _count_partners(cells: Array, places: Array, base: int, min_count: int, tally: _Tally) -> int:
    """Count the items in the baskets at `places`. List the frequent ones, ascending, and return how many they are."""
    counts, kept, found = tally.counts, tally.kept, 0
    for at in range(len(places)):
        place = _walk_from(cells, places, at)
        while cells[numba.uintp(place)] != FENCE:
            item = cells[numba.uintp(place)]
            count = counts[numba.uintp(item)] = max(counts[numba.uintp(item)], base) + 1
            if count == base + min_count:
                kept[found] = item
                found += 1
            place -= 1
    sort(kept[:found], tally.scratch)
    return found


@routine
def _branch(parent: Projection, chosen: int, base: int, tally: _Tally, log: Log, goal: Goal) -> Node:
    """Make and report the child for an item, leaving its items in the tally. It has none open if it ends there."""
    places = parent.places[parent.starts[chosen] : parent.starts[chosen + 1]]
    length, fixed, found = parent.node.length + 1, parent.node.fixed + 1, 0
    _extend(log, length - 1, parent.names[chosen])
    if goal.only != ALL or fixed < goal.longest:
        found = _count_partners(parent.cells, places, base, goal.min_count, tally)
    width = opened = 0
    for item in tally.kept[:found]:
        count = tally.counts[item] - base
        if count < len(places):
            tally.kept[width], tally.kept_counts[width] = item, count
            width += 1
            opened += item < chosen
        elif item > chosen:  # absorbed
            return Node(length, fixed, 0, 0)
        elif item < chosen:
            _extend(log, length, ~parent.names[item] if goal.only == ALL else parent.names[item])
            length += 1
            fixed += goal.only != ALL
    if goal.only != MAXIMAL or not width:
        _report(log, goal, length, fixed, len(places))
    if fixed >= goal.longest or length + opened < goal.shortest:
        opened = 0
    elif goal.only == ALL and (opened == 1 or fixed + 1 == goal.longest):  # the children are leaves, already counted
        for number in range(opened):
            _extend(log, length, parent.names[tally.kept[number]])
            _report(log, goal, length + 1, fixed + 1, tally.kept_counts[number])
        opened = 0
    return Node(length, fixed, opened, width)


@kernel
def prefers_bitmaps(baskets: int, items: int, occurrences: int, min_count: int) -> bool:
    """Weigh the two forms for a node with this many open items, by a rough cost of each in nanoseconds.

    The choice is not delicate: a factor of three either way moves most jobs by a few percent.
    """
    words, density = min(baskets, occurrences) / 64, occurrences / baskets / items
    intersections = items * items / 2
    as_bitmaps = intersections * (6 + 0.75 * words)
    if baskets * density * density >= min_count:  # pairs will be frequent, and a projection would shorten their bitmaps
        as_bitmaps += intersections * items / 3 * (1 - density) * 0.75 * words
    return as_bitmaps < occurrences * (12 + 1.5 * occurrences / baskets) + 100 * items


@routine
def _fill_bitmaps(parent: Projection, places: Array, node: Node, words: int, tally: _Tally, stack: Stack) -> None:
    """Give each of a child's items a bitmap over its baskets, and set up the first two frames."""
    bits, entries, frames = stack
    barred, spare, row = node.width - node.open, node.width * words, 0
    for at in range(spare):
        bits[at] = 0
    for at in range(len(places)):
        place, useful = _walk_from(parent.cells, places, at), False
        while parent.cells[numba.uintp(place)] != FENCE:
            item = parent.cells[numba.uintp(place)]
            number = tally.numbers[numba.uintp(item)]
            bits[numba.uintp((number * words if number >= 0 else spare) + (row >> 6))] |= 1 << (row & 63)
            useful |= number >= 0
            place -= 1
        row += useful  # a basket with none of the items needs no bit
    order = tally.order[: node.width]
    for number in range(node.width):  # sort keys: the barred first, then by falling count
        order[number] = (number < node.open) << 62 | (_LOW - tally.kept_counts[number]) << 31 | number
    sort(order, tally.order[node.width :])
    for entry in range(node.width):
        number = order[entry] & _LOW
        entries[entry, NAME], entries[entry, COUNT] = parent.names[tally.kept[number]], tally.kept_counts[number]
        entries[entry, BITMAP] = number * words
    frames[0, LAST], frames[0, CHOSEN] = barred, -1
    frames[1, FIRST], frames[1, LAST], frames[1, CHOSEN] = barred, node.width, node.width
    frames[1, LENGTH], frames[1, FIXED] = node.length, node.fixed


@routine
def _fill_projection(parent: Projection, places: Array, tally: _Tally, child: Projection) -> None:
    """Copy a child's baskets, with only its items. They are walked downwards, so the cells are written from the end."""
    cells, starts, node = child.cells, child.starts, child.node
    end = len(cells) - 1
    cells[end] = FENCE
    for at in range(len(places)):
        place = _walk_from(parent.cells, places, at)
        while parent.cells[numba.uintp(place)] != FENCE:
            item = parent.cells[numba.uintp(place)]
            number = cells[numba.uintp(end - 1)] = tally.numbers[numba.uintp(item)]
            end -= number >= 0
            place -= 1
        cells[numba.uintp(end - 1)] = FENCE
        end -= cells[numba.uintp(end)] != FENCE
    total = 0
    for number in range(node.width):
        child.names[number] = parent.names[tally.kept[number]]
        if number < node.open:
            total += tally.kept_counts[number]
            starts[number] = total  # its end, from which filling counts back to its start
    starts[node.open] = total
    fence = 0
    for place in range(len(cells) - 1, end, -1):
        number = cells[place]
        fence = place if number == FENCE else fence
        if 0 <= number < node.open:
            starts[number] -= 1
            child.places[starts[number]] = fence if child.whole else place


@kernel
def search_projection(root: Projection, first: int, last: int, stack: Stack, log: Log, goal: Goal) -> Log:
    """Search below the root's items from `first` up to `last`."""
    size = root.node.width + 1
    tally = _Tally(
        np.empty(size, np.int64),
        np.empty(size, np.int32),
        np.empty(size, np.int64),
        np.empty(size, np.int32),
        np.empty(size + SCRATCH, np.int64),
        np.empty(SCRATCH, np.int32),
    )
    for item in range(size):
        tally.counts[item], tally.numbers[item] = 0, -1
    projections, remaining, base = [root], np.empty(size, np.int64), 0
    remaining[0] = last
    while len(projections) and not _over(log, goal):
        depth = len(projections) - 1
        if remaining[depth] == (0 if depth else first):
            projections.pop()
            continue
        remaining[depth] -= 1
        parent, chosen, log = projections[depth], remaining[depth], _with_room(log)
        places = parent.places[parent.starts[chosen] : parent.starts[chosen + 1]]
        node = _branch(parent, chosen, base, tally, log, goal)
        base += len(places)
        if not node.open:
            continue
        occurrences = in_all = 0
        for number in range(node.width):
            tally.numbers[tally.kept[number]] = number
            in_all += tally.kept_counts[number]
            occurrences = in_all if number < node.open else occurrences
        if prefers_bitmaps(len(places), node.open, occurrences, goal.min_count):
            words = (min(len(places), in_all) + 63) // 64
            stack = _stack_for(stack, node.width + 2, words, numba.int64(0))
            _fill_bitmaps(parent, places, node, words, tally, stack)
            stack, log = search_bitmaps(stack, node.width - node.open, words, log, goal)
        else:
            child = Projection(
                np.empty(in_all + len(places) + 2, np.int32),
                np.empty(occurrences, np.int32),
                np.empty(node.open + 1, np.int64),
                np.empty(node.width, np.int32),
                node,
                root.whole,
            )
            _fill_projection(parent, places, tally, child)
            projections.append(child)
            remaining[depth + 1] = node.open
        for number in range(node.width):
            tally.numbers[tally.kept[number]] = -1
    return log


# The root, from the baskets


@kernel
def fill_root(offsets: Array, items: Array, numbers: Array, root: Projection, end: int, cursors: Array) -> None:
    """Write some baskets into the root from the cell `end` on, and each item's places at its cursor.

    Each step runs over a batch of baskets, since a vector sort stalls on cells that were only just written.
    """
    cells, places, scratch, starts = root.cells, root.places, np.empty(SCRATCH, np.int32), np.empty(65, np.int64)
    for first in range(0, len(offsets) - 1, 64):
        rows, starts[0] = min(64, len(offsets) - 1 - first), end
        for row in range(rows):
            for at in range(offsets[first + row], offsets[first + row + 1]):
                number = cells[numba.uintp(end)] = numbers[numba.uintp(items[numba.uintp(at)])]
                end += number >= 0
            cells[end] = FENCE
            end = starts[row + 1] = end + 1
        if not root.whole:
            sort_each(cells, starts[: rows + 1], numba.int64(1), scratch)
        for row in range(rows):
            for place in range(starts[row], starts[row + 1] - 1):
                number = numba.uintp(cells[numba.uintp(place)])
                places[numba.uintp(cursors[number])] = starts[row + 1] - 1 if root.whole else place
                cursors[number] += 1
