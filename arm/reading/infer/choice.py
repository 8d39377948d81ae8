"""Choosing a reading. The layouts propose, the values strike out, the headings rank, and any doubt is a question."""

from collections.abc import Sequence
from typing import Any

from arm.data.schema import Schema
from arm.reading.columns import Columns
from arm.reading.evidence import Repeats
from arm.reading.headings import role
from arm.reading.infer.details import completed, notices
from arm.reading.infer.profile import pooled
from arm.reading.infer.proposals import PLACES, Proposal, proposals
from arm.reading.infer.sample import Sample
from arm.reading.infer.trials import TRIALS, passed
from arm.reading.infer.value_types import Values, with_types
from arm.reading.questions import BY_COLUMNS, MEANINGS, Choice, question
from arm.reading.sheet import Plan, Sheet
from arm.runtime.errors import OptionError, ReadError
from arm.runtime.messages import Option

_MOST_CHOICES = 7
_LONGEST_NAME = 40
_DOUBTS = [*(trial.doubt for trial in TRIALS), "the cells can be read in more than one way"]


def inferred(sheet: Sheet, given: Schema, values: Values) -> tuple[Plan, list[str]]:
    """Return the complete plan for a sheet, and notices about it. What is given stays as it is."""
    if sheet.names is not None and given.skip:
        raise OptionError(f"{sheet.name} has named columns, and no rows above them. Leave out ", Option("skip"), ".")
    if given.layout in ("long", "list") and len(given.item) > 1:
        raise OptionError(
            f"The {given.layout} layout has one column of items. Give ", Option("item"), " a single name."
        )
    if sheet.layout and given.layout in (None, "arma", sheet.layout) and not given.basket + given.item:
        given = given._replace(layout=sheet.layout, header=given.header or False)
    sample = Sample(sheet, given)
    if not sample.rows and (given.layout not in MEANINGS or not sample.columns):
        plan = sample.names.placed(given)._replace(format=sheet.format, sep=sheet.sep, layout="basket", tail=0)
        return plan._replace(header=sample.headed, where=None, amount=None, group=None, repeat=None, code=None), []
    reading = _for_arma(sample) if given.layout == "arma" and not given.basket + given.item else _chosen(sample)
    plan = completed(reading)
    return with_types(plan, reading.sample, values), notices(reading, plan)


def _chosen(sample: Sample) -> Proposal:
    layout = sample.given.layout if sample.given.layout in MEANINGS else None
    if layout == "long" and len(sample.columns) < 2:
        problem = f"{sample.sheet.name} has one column, but the long layout needs two. Check "
        raise ReadError(problem, Option("sep"), " and ", Option("layout"), ".")
    readings = proposals(sample, layout)
    if sample.doubtful and not layout:
        readings += proposals(Sample(sample.sheet, sample.given._replace(header=True)))
    left = readings if layout and len(readings) == 1 else _survivors(readings, ranked=not sample.doubtful)
    if len(left) == 1:
        return left[0]
    if layout == "long" and len(sample.columns) == 2:  # with no sign against it, the key comes first
        return readings[0]
    raise _question(sample, readings)


def _survivors(readings: Sequence[Proposal], *, ranked: bool = True) -> list[Proposal]:
    """Return the readings that pass all trials, but only the first of those that give the same baskets.

    If the headings back a reading that is worth offering, no other can win, even if that one is in doubt.
    """
    marks = {each: passed(each) for each in readings if each.backed and ranked}
    if not any(_DOUBTS[mark] for mark in marks.values()):
        marks = {each: passed(each) for each in readings}
    left = [each for each, mark in marks.items() if mark == len(TRIALS)]
    return list({each.figures: each for each in reversed(left)}.values()) if len(left) > 1 else left


def _for_arma(sample: Sample) -> Proposal:
    """Take the first cells as ids, unless they repeat or the rows clearly have another layout."""
    if sample.doubtful:
        choices = [({"header": True}, "the first row names the columns"), ({"header": False}, "it is a basket")]
        raise question(f"In {sample.sheet.name}, {', '.join(sample.rows[0][:6])} may be headings or items", choices)
    first, (ids,) = sample.columns[0], proposals(sample, "id-basket")
    plain = ids.backed or (not sample.worded and len(sample.columns) > 2)
    if plain and (not first.recurs or (first.distinct and first.stock.isdisjoint(pooled(ids.items).stock))):
        return ids
    left = _survivors(readings := proposals(sample))
    repeated = Repeats.of(first.filled).many(single=len(sample.columns) == 2 and sample.even)
    if left and all(each.figures == ids.figures for each in left):  # under headings, counts or dates may come first
        fits = not repeated or (sample.worded and first not in sample.keys and left[0].layout == "id-basket")
    elif left:
        fits = not (first.recurs or sample.headed or any(each.layout == "list" for each in left))
    else:
        fits = not repeated and not (sample.worded and len(sample.columns) > 2)
    if fits:
        return ids
    problem = "first cells repeat, so they are not ids" if repeated else "the rows are not ids with their items"
    raise _question(sample, left if left and sample.headed else readings, problem)


def _question(sample: Sample, readings: Sequence[Proposal], problem: str = "") -> ReadError:
    """Return the error that lists the readings, with those that came nearest to passing first."""
    marks = {each: mark for each in readings if _DOUBTS[mark := passed(each)]}
    offered = sorted(marks, key=lambda each: (not each.backed, -marks[each]))[:_MOST_CHOICES]
    if offered and offered[0].backed and offered[0].layout not in PLACES and not sample.doubtful:
        offered = [each for each in offered if each.layout not in PLACES]
    choices = [_choice(each, sample) for each in offered] + [BY_COLUMNS] * (len(sample.columns) > 2 or not offered)
    if sample.doubtful:
        problem = problem or f"{', '.join(sample.rows[0][:6])} may be headings or items"
    elif not sample.headed and sample.given.header is None and any(role(cell).kind for cell in sample.rows[0][:50]):
        choices.append(({"header": True}, "the first row names the columns"))
    problem = problem or _DOUBTS[max((marks[each] for each in offered[:1]), default=-1)]
    short = Columns("", [" ".join(heading.split())[:_LONGEST_NAME] for heading in sample.names.headings])
    columns = f". Its columns are {short.listing(most=12)}" if sample.headed else ""
    return question(f"In {sample.sheet.name}, {problem}{columns}", choices)


def _choice(reading: Proposal, first: Sample) -> Choice:
    """Return the keywords that give a reading, and what they mean."""
    sample, layout, meanings = reading.sample, reading.layout, []
    keywords: dict[str, Any] = {"layout": layout} | ({"header": sample.headed} if first.doubtful else {})
    named = [("basket", "a basket per", reading.key)] if layout == "long" else []
    if layout == "list" or (layout == "long" and not reading.backed):
        named.append(("item", "lists in" if layout == "list" else "items in", reading.items))
    for keyword, words, columns in named:
        names = [sample.names.name(column.place) for column in columns]
        if numbered := not sample.headed or any(len(name) > _LONGEST_NAME or "\n" in name for name in names):
            names = [str(column.place + 1) for column in columns]
        keywords[keyword] = names[0] if len(names) == 1 else names
        meanings.append(f"{words} {'column ' * numbered}{' and '.join(names)}")
    if layout == "one-hot" and sample.two_words:
        meanings.append(f"each column is an item, which is there if its cell is {sample.two_words[0]!r}")
    return keywords, ", ".join(meanings) or MEANINGS[layout]
