"""A node of the search whose baskets are bitmaps. Its entries are in order of falling count."""

from numba import uintp

from arm.kernels.instructions import popcount
from arm.plugins.miners.compiled_eclat.state import CLOSED, MAXIMAL, Goal, Kind, Log, Stack, extend, report
from arm.runtime.jit import Array, routine, step

_MANY = 64


@step
def _intersect(bits: Array, left: int, right: int, into: int, words: int) -> int:
    count = 0
    for at in range(words):
        both = bits[uintp(into + at)] = bits[uintp(left + at)] & bits[uintp(right + at)]
        count += popcount(both)
    return count


@routine
def _absorbed(stack: Stack, depth: int, bitmap: int, count: int, enough: int) -> bool:
    """Tell whether a barred item is in `enough` of these `count` baskets. Most fail on the first word or two."""
    bits, entries, frames = stack
    start, words = 0, frames[depth].words
    while not bits[bitmap + start]:
        start += 1
    while frames[depth].words:
        for entry in range(frames[depth].chosen + 1, frames[depth].last):
            if entries[entry].count < enough:
                break
            other, spare, at = entries[entry].where, count - enough, start
            while spare >= 0 and at + 8 <= words and count > enough:  # eight words cost less than a mispredicted branch
                for word in range(8):
                    spare -= popcount(bits[uintp(bitmap + at + word)] & ~bits[uintp(other + at + word)])
                at += 8
            while at < words and spare >= 0:
                spare -= popcount(bits[uintp(bitmap + at)] & ~bits[uintp(other + at)])
                at += 1
            if spare >= 0:
                return True
        depth -= 1
    return False


@step
def _settle_maximal(stack: Stack, depth: int, bitmap: int, count: int, log: Log, goal: Goal) -> bool:
    """Look ahead from the node in frame `depth + 1`: if all its open items are frequent together, nothing smaller is
    maximal. Then report them, unless absorbed, and return True."""
    bits, entries, frames = stack
    child = frames[depth + 1]
    length = child.length
    for entry in range(child.last - 1, child.first - 1, -1):
        count, bitmap = _intersect(bits, bitmap, entries[entry].where, child.top, child.words), child.top
        if count < goal.min_count:
            return False
        extend(log, length, entries[entry].name)
        length += 1
    if not _absorbed(stack, depth, bitmap, count, goal.min_count):
        report(log, goal, length, length, count)
    return True


@step
def visit(stack: Stack, depth: int, log: Log, goal: Goal, only: Kind) -> bool:
    """Make the child for the chosen item of a frame, and report it. Return whether it has children to search."""
    bits, entries, frames = stack
    frame, child = frames[depth], frames[depth + 1]
    first, last, chosen, words = frame.first, frame.last, frame.chosen, frame.words
    count, bitmap, length, fixed = entries[chosen].count, entries[chosen].where, frame.length + 1, frame.fixed + 1
    if length + chosen - first < goal.shortest:
        return False
    # For maximal itemsets this test waits, unless many intersections would come first: most nodes never need it.
    at_once = only == CLOSED or chosen - first > _MANY
    if only is not None and at_once and _absorbed(stack, depth, bitmap, count, count):
        return False
    extend(log, length - 1, entries[chosen].name)
    end, top = last, frame.top
    for entry in range(first, chosen if only is not None or fixed < goal.longest else first):
        name, together = entries[entry].name, _intersect(bits, bitmap, entries[entry].where, top, words)
        if together == count:
            extend(log, length, ~name if only is None else name)
            length, fixed = length + 1, fixed + (only is not None)
        elif together >= goal.min_count:
            place = end
            while place > last and entries[uintp(place - 1)].count < together:
                entries[uintp(place)] = entries[uintp(place - 1)]
                place -= 1
            new = entries[uintp(place)]
            new.name, new.count, new.where = name, together, top
            end, top = end + 1, top + words
    child.first, child.last, child.chosen, child.length, child.fixed = last, end, end, length, fixed
    child.words, child.top = words, top
    if only != MAXIMAL:
        report(log, goal, length, fixed, count)
    elif _settle_maximal(stack, depth, bitmap, count, log, goal) or (
        not at_once and _absorbed(stack, depth, bitmap, count, count)
    ):
        return False
    return end > last and fixed < goal.deepest  # type: ignore[no-any-return]
