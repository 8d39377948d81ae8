"""Checking the keywords of `arm.mine` and `Itemsets.rules`, and turning them into the core's terms."""

import sys
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from typing import Any, ParamSpec, TextIO, TypeVar

from arm.data.baskets import Label, Origin
from arm.events import Counts, Event, Level, Started, Trace
from arm.keywords import checked
from arm.mining import registry
from arm.query import DEFAULT_LIMIT, Progress, Query, Run, unreported
from arm.runtime.errors import OptionError
from arm.runtime.messages import Message, Option
from arm.runtime.notices import notify
from arm.runtime.threads import at_most, cores
from arm.strategies import Miner, Strategy
from arm.tables import Itemset
from arm.thresholds import checked_whole

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
Tracing = bool | TextIO | list[Event] | Callable[[int, Sequence[Itemset], Counts], object] | None

_FORMS = "Give True, an open text file, a list, or a function of (size, candidates, frequent)."
_TRACED = {"miner": "apriori", "finder": "all-splits"}


def within_workers(call: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Hold every step of a public call to its keyword `workers`."""

    @wraps(call)
    def bounded(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        with at_most(checked("workers", keywords.get("workers"))):
            return call(*arguments, **keywords)

    return bounded


def checked_query(min_support: Any, min_count: Any, top: Any, min_length: Any, max_length: Any, only: Any) -> Query:
    """Check what to find. A `min_count` becomes a support later, in `with_count`, when the baskets are known."""
    support, count = Option("min_support"), Option("min_count")
    if min_support is None and min_count is None and top is None:
        choices = Message(support, " (such as 0.02), ", count, " or ", Option("top"))
        raise OptionError("Say what counts as frequent: give ", choices, ".")
    if checked("min_count", min_count) and min_support is not None:
        raise OptionError(support, " and ", count, " are two ways to set one threshold. Give only one.")
    if only not in (None, "closed", "maximal"):
        raise OptionError(Option("only"), f" must be 'closed' or 'maximal', not {only!r}.")
    query = Query(
        checked("min_support", min_support) or 0.0,
        checked_whole("min_length", min_length),
        checked("max_length", max_length),
        only,
        checked("top", top),
    )
    if query.max_length and query.max_length < query.min_length:
        shortest, longest = Option("min_length", min_length), Option("max_length", max_length)
        raise OptionError(shortest, " is above ", longest, ". Lower one or raise the other.")
    return query


def with_count(query: Query, min_count: int | None, total: int) -> Query:
    """Express a minimum count as the support that means the same among `total` baskets."""
    return query if min_count is None else query._replace(min_support=min(min_count, total + 1) / max(total, 1))


def completed(origin: Origin, min_count: int | None, containing: Any) -> Origin:
    """Add to an origin's query what could not be said before the baskets were known: a count, and items."""
    wanted = origin.query.containing if containing is None else origin.ids(containing)
    if wanted is not None and not wanted:
        raise OptionError(Option("containing"), " names no item. Give at least one, or leave it out.")
    return origin._replace(query=with_count(origin.query, min_count, origin.total)._replace(containing=wanted))


def checked_run(workers: Any, abort_above: Any, progress: Progress | None = None) -> Run:
    """Check within what to work."""
    limit = min(checked("abort_above", abort_above) or DEFAULT_LIMIT, 2**62)
    return Run(limit, checked("workers", workers) or cores(), progress or unreported)


def chosen_miner(miner: Any, generator: Any, counter: Any, son: dict[str, Any], *, traced: bool = False) -> Miner:
    """Put a miner together. A generator or counter implies `apriori`, and any of SON's settings implies `son`."""
    son = {setting: value for setting, value in son.items() if value is not None}
    if miner == "son" or son.keys() - {"seed"}:
        inner = chosen_miner(None if miner == "son" else miner, generator, None, {})
        composed: Miner = registry.built_in("son")(miner=inner, counter=counter, **son)
    elif generator is not None or counter is not None or (traced and miner in (None, "auto")):
        if miner not in (None, "auto", "apriori"):
            name = getattr(miner, "name", miner)
            raise OptionError(
                f"The miner {name!r} takes no generator or counter. Use ", Option("miner", "apriori"), " with them."
            )
        composed = registry.built_in("apriori")(generator, counter)
    elif miner == "toivonen":
        composed = registry.built_in(miner)(**son)
    else:
        composed = registry.built_in("auto")() if miner in (None, "auto") else registry.get(miner, "miner")
    return composed


def wanted(trace: Tracing) -> bool:
    """Tell whether a trace is asked for, which an empty list does too."""
    return trace is not None and trace is not False


@contextmanager
def traced(
    run: Run, trace: Tracing, strategy: Strategy | None, labels: Sequence[Label], keys: Sequence[Hashable] = ()
) -> Iterator[Run]:
    """Give the means of a job that reports to `trace`, and say so if the strategy reports nothing."""
    if not wanted(trace):
        yield run
        return
    listener, kinds = _listener(trace, labels, keys), set()

    def report(event: Event) -> None:
        kinds.add(type(event))
        try:
            listener(event)
        except (TypeError, ValueError) as error:  # or the strategy that reported the event would be blamed
            raise OptionError(Option("trace"), f" failed with {type(error).__name__}: {error}. {_FORMS}") from error

    yield run._replace(trace=report)
    if strategy and not kinds - {Started}:
        usual = Option(strategy.kind, _TRACED[strategy.kind])
        remedy = ("",) if usual.value == strategy.name else (" Use ", usual, ".")
        notify(f"The {strategy.kind} {strategy.name!r} reported no steps to trace.", *remedy)


def _listener(trace: Tracing, labels: Sequence[Label], keys: Sequence[Hashable]) -> Trace:
    if isinstance(trace, list):
        return trace.append
    if callable(trace):

        def levels(event: Event) -> None:
            if isinstance(event, Level):
                trace(event.size, list(event.counts), event.frequent)

        return levels
    from arm.display.steps import Steps

    file: Any = sys.stdout if trace is True else trace
    if not hasattr(file, "write"):
        raise OptionError(Option("trace"), f" cannot be {trace!r}. {_FORMS}")
    return Steps(file.write, labels, keys)
