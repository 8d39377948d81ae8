"""A node of the search whose baskets are a *projection*: cells of 32 bits, in two stretches.

The first has the baskets, with a FENCE on both sides of each. An item is called by the number of its entry, and the
open ones come first. The second has, for each open item and each of its baskets, the *place* below which its partners
are. Those are the items before it in the basket, which is sorted, or the whole basket where barred items matter.
"""

from typing import Any, NamedTuple

from numba import int64, uintp

from arm.kernels.instructions import prefetch
from arm.kernels.sorting import sort, sort_each
from arm.plugins.miners.compiled_eclat.state import MAXIMAL, Goal, Kind, Log, Stack, extend, report
from arm.runtime.jit import Array, lean_kernel, routine, step

FENCE = -1
LONG = 500
"""So many frequent items make a basket very long."""
_LOW = (1 << 31) - 1


class Tally(NamedTuple):
    """What a walk over an item's baskets found. Its base rises with every walk, so that nothing needs clearing."""

    counts: Array  # for each item, its count above the base; later, its number in the child above a higher base
    kept: Array  # the frequent items


@step
def _walk_from(cells: Array, at: int) -> int:
    """Return the first cell of a walk down a basket, and ask for a later basket, which is seldom in the cache."""
    later = int64(cells.ctypes.data) + 4 * cells[uintp(min(at + 24, len(cells) - 1))]
    prefetch(later - 4)
    prefetch(later - 48)  # a basket often starts in the cache line before
    return cells[uintp(at)] - 1  # type: ignore[no-any-return]


@step
def _has_twin(cells: Array, entry: Any, other: Any) -> bool:
    """Tell, without a walk, whether two items are in just the same baskets. Most items of a huge basket are."""
    same = 0
    while other.count == entry.count > same and cells[entry.where + same] == cells[other.where + same]:
        same += 1
    return bool(same == entry.count)


@routine
def branch(stack: Stack, depth: int, cells: Array, tally: Tally, log: Log, goal: Goal, only: Kind) -> bool:
    """Report the child for the chosen item of a frame. If it has children, start its frame and return True."""
    (_, entries, frames), (counts, kept) = stack, tally
    frame, child, base = frames[depth], frames[depth + 1], log.marks.base
    entry, chosen, length, fixed = entries[frame.chosen], frame.chosen - frame.first, frame.length + 1, frame.fixed + 1
    if only is not None and frame.chosen + 1 < frame.last and _has_twin(cells, entry, entries[frame.chosen + 1]):
        return False  # absorbed
    found, enough = int64(0), base + goal.min_count
    for at in range(entry.where, entry.where + entry.count if only is not None or fixed < goal.longest else 0):
        place = _walk_from(cells, at)
        while cells[uintp(place)] != FENCE:
            item = uintp(cells[uintp(place)])
            count = counts[item] = max(counts[item], base) + 1
            if count == enough:
                kept[found] = item
                found += 1
            place -= 1
    sort(kept, int64(0), found)

    extend(log, length - 1, entry.name)
    width = opened = 0
    for at in range(found):
        other = entries[frame.first + kept[at]]
        if counts[kept[at]] - base < entry.count:
            kept[width] = kept[at]
            width, opened = width + 1, opened + (kept[at] < chosen)
        elif kept[at] > chosen:
            return False  # absorbed
        elif kept[at] < chosen:
            extend(log, length, ~other.name if only is None else other.name)
            length, fixed = length + 1, fixed + (only is not None)
    if only != MAXIMAL or not width:
        report(log, goal, length, fixed, entry.count)
    if not opened or fixed >= goal.deepest or length + opened < goal.shortest:
        return False
    if only is None and (opened == 1 or fixed + 1 == goal.longest):  # the children are leaves, already counted
        for at in range(opened):
            extend(log, length, entries[frame.first + kept[at]].name)
            report(log, goal, length + 1, fixed + 1, counts[kept[at]] - base)
        return False
    child.first, child.last, child.chosen = frame.last, frame.last + width, frame.last + opened
    child.length, child.fixed = length, fixed
    return True


def prefers_bitmaps(baskets: int, items: int, occurrences: int, min_count: int) -> bool:
    """Weigh the two forms for a node with this many open items, by a rough cost of each in nanoseconds.

    The choice is not delicate: a factor of three either way moves most jobs by a few percent.
    """
    words, density = min(baskets, occurrences) / 64, occurrences / baskets / items
    intersections = items * items / 2
    as_bitmaps = intersections * (6 + 0.75 * words)
    # Where pairs will be frequent, a projection shortens the bitmaps of the triples. Those of very long baskets are
    # too many to try in either form, so a search there that ends at all is one that skips them.
    if baskets * density * density >= min_count and occurrences < LONG * baskets:
        as_bitmaps += intersections * items / 3 * (1 - density) * 0.75 * words
    return as_bitmaps < occurrences * (12 + 1.5 * occurrences / baskets) + 100 * items


_prefers_bitmaps = step(prefers_bitmaps)


@routine
def plan(stack: Stack, depth: int, tally: Tally, base: int, min_count: int, only: Kind) -> None:
    """Choose the form of the child that `branch` started, and give it its entries and its stretch of the memory."""
    (_, entries, frames), (counts, kept) = stack, tally
    frame, child = frames[depth], frames[depth + 1]
    baskets, width, opened = entries[frame.chosen].count, child.last - child.first, child.chosen - child.first
    occurrences = in_all = int64(0)
    for number in range(width):
        in_all += counts[kept[number]] - base
        occurrences = in_all if number < opened else occurrences
    words = (min(baskets, in_all) + 63) // 64
    lean = (width - opened) * words <= 2 * in_all  # or the bitmaps of rare barred items would fill memory
    twins = only is not None and opened > baskets * baskets  # which bitmaps dismiss soonest
    if lean and (twins or _prefers_bitmaps(baskets, opened, occurrences, min_count)):
        for number in range(width):  # the barred come first, and each kind by falling count
            kept[number] |= (number < opened) << 62 | (_LOW - counts[kept[number]] + base) << 31
        sort(kept, int64(0), width)
        where, child.top = frame.top, frame.top + (width + 1) * words
    else:
        words, where = 0, in_all + baskets + 2
        child.top = frame.top + (where + occurrences + 1) // 2
    child.words, child.start = words, frame.top
    for number in range(width):
        item, entry = kept[number] & _LOW, entries[child.first + number]
        entry.name = entries[frame.first + item].name
        entry.count = counts[item] - base if words or number < opened else 0
        entry.where = where = where + (words or entry.count)  # places are filled from their end
        counts[item] = base + baskets + 1 + number


@routine
def fill_bitmaps(stack: Stack, depth: int, cells: Array, numbers: Array, base: int) -> None:
    """Give each of a child's items a bitmap over its baskets. The barred ones get a frame of their own, below it."""
    bits, entries, frames = stack
    entry, barred, child = entries[frames[depth].chosen], frames[depth + 1], frames[depth + 2]
    start, words, row = barred.start, barred.words, 0
    for at in range(start, barred.top):
        bits[uintp(at)] = 0
    for at in range(entry.where, entry.where + entry.count):
        place, useful = _walk_from(cells, at), False
        while cells[uintp(place)] != FENCE:
            bitmap = max(numbers[uintp(cells[uintp(place)])] - base + 1, 0)  # the first takes the other items
            bits[uintp(start + bitmap * words + (row >> 6))] |= 1 << (row & 63)
            useful |= bitmap > 0
            place -= 1
        row += useful  # a basket with none of the items needs no bit
    frames[depth + 2] = barred
    child.first = barred.last = child.last - (child.chosen - child.first)
    child.chosen, barred.chosen = child.last, barred.first - 1


@routine
def fill_projection(stack: Stack, depth: int, cells: Array, numbers: Array, base: int, new: Array, only: Kind) -> None:
    """Copy a child's baskets, with only its items. They are walked downwards, so the cells are written from the end."""
    entries, child = stack.entries, stack.frames[depth + 1]
    entry, opened = entries[stack.frames[depth].chosen], child.chosen - child.first
    end = last = entries[child.first].where - entries[child.first].count - 1
    new[end] = FENCE
    for at in range(entry.where, entry.where + entry.count):
        place = _walk_from(cells, at)
        while cells[uintp(place)] != FENCE:
            number = new[uintp(end - 1)] = numbers[uintp(cells[uintp(place)])] - base
            end -= number >= 0
            place -= 1
        new[uintp(end - 1)] = FENCE
        end -= new[uintp(end)] != FENCE
    fence = last
    for place in range(last, end, -1):
        number = new[uintp(place)]
        fence = place if number == FENCE else fence
        if 0 <= number < opened:
            own = entries[uintp(child.first + number)]
            own.where -= 1
            new[uintp(own.where)] = place if only is None else fence


@lean_kernel
def fill_root(
    offsets: Array, items: Array, numbers: Array, cells: Array, starts: Array, cursors: Array, whole: bool
) -> None:
    """Write some baskets from the cell `starts[0]` on, and each item's places at its cursor.

    Each step runs over a batch of baskets, since a vector sort stalls on cells that were only just written.
    """
    end, batch = starts[0], len(starts) - 1
    for first in range(0, len(offsets) - 1, batch):
        rows, starts[0] = min(batch, len(offsets) - 1 - first), end
        for row in range(rows):
            for at in range(offsets[first + row], offsets[first + row + 1]):
                number = cells[uintp(end)] = numbers[uintp(items[uintp(at)])]
                end += number >= 0
            cells[end] = FENCE
            end = starts[row + 1] = end + 1
        if not whole:
            sort_each(cells, starts, rows, int64(1))
        for row in range(rows):
            fence = starts[row + 1] - 1
            for place in range(starts[row], fence):
                item = uintp(cells[uintp(place)])
                cells[uintp(cursors[item])] = fence if whole else place
                cursors[item] += 1
