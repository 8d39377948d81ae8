"""`arm.patterns` and `arm.contrast`."""

from typing import TYPE_CHECKING, Any

from arm.analysis.findings import ALPHA, AMOUNTS, ORDERS, Question
from arm.api.found import Contrasts, Patterns
from arm.api.options import checked_run, completed, within_workers
from arm.api.placement import for_tally
from arm.data.baskets import Origin
from arm.data.schema import Schema
from arm.keywords import checked
from arm.query import Progress, Query
from arm.runtime.dependencies import require
from arm.runtime.errors import LimitError, OptionError, suggestion
from arm.runtime.messages import Option
from arm.thresholds import checked_share, checked_whole

if TYPE_CHECKING:
    from arm.mining.tally.tallies import Tallies

MIN_COUNT = 5
LONGEST = 8  # an itemset is tested against each of its parts
MOST_GROUPS = 1000
BINNED = Schema(bins=3)  # how a contrast reads, unless it is told otherwise


@within_workers
def patterns(
    source: Any,
    top: int | None = 20,
    *,
    by: str = "excess",
    alpha: float = ALPHA,
    apart: bool = False,
    containing: Any = None,
    across: str | None = None,
    min_count: int | None = None,
    max_length: int = 4,
    min_ratio: float | None = None,
    min_amount: float | None = None,
    min_excess_amount: float | None = None,
    executor: Any = None,
    master: str | None = None,
    memory: str | int | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
    **reading: Any,
) -> Patterns:
    """Find the itemsets that are in more baskets than their parts and the baskets' sizes explain, each finding once.

    Parameters
    ----------
    source, **reading
        The baskets, as for `arm.mine`. With `group=`, baskets are compared only within their group.
    top
        The number of rows, or None for all.
    by
        The order: "excess", "ratio", "count" or "p_value" and, with `amount=`, "amount" or "excess_amount".
    alpha
        The risk to accept that any pattern at all is found where there is none.
    apart
        Find instead the pairs that are in fewer baskets than chance gives.
    containing
        An item, or several: find only the patterns that hold one of them.
    across
        A column of the catalogue, such as "category": find only the patterns whose items are not all in one.
    min_count, max_length
        The search's limits: the fewest baskets (5, or 2 with `containing`), and the most items.
    min_ratio, min_amount, min_excess_amount
        Inclusive bounds on those columns.
    executor, master, memory, workers, progress
        As in `arm.mine`. The only executor is "spark".

    Examples
    --------
    >>> print(patterns([["bread", "butter"], ["jam", "tea"], ["milk", "tea"], ["jam", "milk"]] * 40)[0])
    bread, butter: 40 baskets, where chance gives 10
    """
    least = (MIN_COUNT if containing is None else 2) if min_count is None else min_count
    bounds = {"min_ratio": min_ratio, "min_amount": min_amount, "min_excess_amount": min_excess_amount}
    question = _question(top, by, alpha, least, checked_whole("max_length", max_length, least=2), **bounds)
    about_money = [Option("by", by)] * (question.by in AMOUNTS)
    about_money += [Option(name) for name in ("min_amount", "min_excess_amount") if bounds[name] is not None]
    for option in [*about_money, *[Option("min_ratio")] * (min_ratio is not None)] if apart else ():
        raise OptionError(option, " is for items that come together. Leave it out, or leave out ", Option("apart"), ".")
    from arm.analysis.discovery import find_patterns
    from arm.mining.tally.tallies import Tallies
    from arm.reading.catalogue import column

    run = checked_run(workers, None, progress)
    with for_tally(source, reading, executor, master, memory).baskets(run) as baskets:
        schema = baskets.reading.schema
        if apart and schema and len(schema.level) > 1:
            raise OptionError(Option("apart"), " compares items of one level. Give ", Option("level"), " just one.")
        place, tallies = None if across is None else column(schema, "across", across), Tallies(baskets)
        for option in () if tallies.has_amounts else about_money:
            raise OptionError(option, " needs amounts. Say what each row is worth, with ", Option("amount"), ".")
        origin = completed(Origin.of(baskets, Query(0.0, 2, question.max_length, top=question.top)), least, containing)
        question = question._replace(apart=bool(apart), containing=origin.query.containing)
        answer = find_patterns(tallies, question, run.progress, place)
    return Patterns(answer._replace(has_amounts=tallies.has_amounts, groups=tallies.groups), question, origin)


@within_workers
def contrast(
    source: Any,
    top: int | None = 10,
    *,
    by: str = "excess",
    alpha: float = ALPHA,
    min_count: int = MIN_COUNT,
    max_length: int = 3,
    min_ratio: float | None = None,
    executor: Any = None,
    master: str | None = None,
    memory: str | int | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
    **reading: Any,
) -> Contrasts:
    """Find the items and itemsets that are more common in each group than in the rest, allowing for basket size.

    An itemset counts only where it says more than each of its parts.

    Parameters
    ----------
    source, **reading
        The baskets, as for `arm.mine`, with `group=`. A table's numeric columns get `bins=3` unless that is given.
    top
        The number of rows for each group, or None for all.
    by, alpha, min_count, max_length, min_ratio, executor, master, memory, workers, progress
        As in `arm.patterns`. Counts are those within the group, and there are no amounts.
    """
    question = _question(top, by, alpha, min_count, max_length, min_ratio=min_ratio)
    if question.by in AMOUNTS:
        raise OptionError("A contrast compares baskets, not money. Leave out ", Option("by", by), ".")
    from arm.analysis.differences import find_contrasts
    from arm.mining.tally.tallies import Tallies

    run = checked_run(workers, None, progress)
    with for_tally(source, {"like": BINNED, **reading}, executor, master, memory).baskets(run) as baskets:
        tallies = Tallies(baskets, groups_as_items=True)
        _check_groups(tallies)
        answer = find_contrasts(tallies, question, run.progress)
    query = Query(0.0, 1, question.max_length, top=question.top)
    origin = completed(Origin.of(baskets, query), question.min_count, None)
    return Contrasts(answer._replace(groups=tallies.groups), question, origin)


def _question(top: Any, by: Any, alpha: Any, min_count: Any, max_length: Any, **bounds: Any) -> Question:
    require("numpy", "Testing against chance")
    order = str(by).strip().lower().replace(" ", "_").replace("-", "_")
    if order not in ORDERS:
        hint = suggestion(order, ORDERS) or f" Choose from: {', '.join(ORDERS)}."
        raise OptionError(Option("by"), f" cannot be {by!r}.{hint}")
    if (longest := checked_whole("max_length", max_length)) > LONGEST:
        raise OptionError(Option("max_length"), f" can be at most {LONGEST} here, as every part is tested. Lower it.")
    numbers: dict[str, Any] = {name: checked(name, bound) for name, bound in bounds.items()}
    risk, least = checked_share("alpha", alpha, zero=False), checked_whole("min_count", min_count)
    return Question(checked("top", top), order, risk, least, longest, **numbers)


def _check_groups(tallies: "Tallies") -> None:
    groups, group = tallies.groups, Option("group")
    if not groups:
        raise OptionError("A contrast needs groups to compare. Give ", group, " the column that names them.")
    if len(groups) == 1:
        raise OptionError(f"Every basket is in the group {groups[0][0]!r}. Give ", group, " a column that varies.")
    if len(groups) > MOST_GROUPS:
        found = f"There are {len(groups):,} groups, and a contrast takes {MOST_GROUPS:,} at most."
        raise LimitError(f"{found} Give ", group, " something coarser, such as the month in place of the time.")
