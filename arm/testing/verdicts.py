"""Comparing an answer with the right one, and saying what is wrong with it."""

import signal
import traceback
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from itertools import chain, groupby
from textwrap import indent, shorten
from typing import Any

from arm.query import Query, RuleQuery
from arm.runtime.errors import Error, StrategyError

Case = Mapping[str, Any]
"""The keyword arguments of one trial."""

TIMEOUT = 60
_SHOWN = 5
_LONGEST_LINE = 2000


class CheckError(Error, AssertionError):
    """A strategy broke the contract of its kind. `case` holds the keywords for `rerun`."""

    case: Case


class Mismatch(Exception):
    """What is wrong with one answer."""


class Hang(BaseException):
    """A case took too long. This is no `Exception`, which the strategy might catch."""


def expect_none(faulty: Iterable[Any], what: str) -> None:
    """Fail unless `faulty` is empty. `what` says what its members are."""
    if listed := list(faulty):
        raise Mismatch(_listing(what, listed))


def expect_same(given: Sequence[Hashable], right: Sequence[Hashable], what: str, *, ordered: bool = False) -> None:
    """Fail unless the two hold the same members equally often and, if `ordered`, in the same order."""
    if list(given) == list(right):
        return
    times, right_times = Counter(given), Counter(right)
    faults = {
        f"missing {what}": [member for member in right_times if member not in times],
        f"wrong {what}": [member for member in times if member not in right_times],
        f"{what} given too often or too seldom": [m for m in right_times if times[m] not in (0, right_times[m])],
    }
    if lines := [_listing(fault, members) for fault, members in faults.items() if members]:
        raise Mismatch("\n".join(lines))
    if ordered:
        expect_none((member for member, due in zip(given, right, strict=True) if member != due), f"{what} out of order")


def _listing(what: str, members: Sequence[Any]) -> str:
    more = f" and {len(members) - _SHOWN:,} more" if len(members) > _SHOWN else ""
    return f"{what}: {', '.join(map(_spelled, members[:_SHOWN]))}{more}"


def fault_in(trial: Callable[..., None], strategy: Any, case: Case, timeout: float) -> BaseException | None:
    """Run a trial, and return what it raised. Where the core only put the strategy's name to an error, return that."""

    def stop(number: int, frame: Any) -> None:
        raise Hang(
            f"no answer within {timeout:g} s. It was stopped in {frame.f_code.co_filename}, line {frame.f_lineno}"
        )

    try:
        with ExitStack() as undo:
            with suppress(AttributeError, ValueError):  # Windows has no alarm, and only the main thread may set one
                undo.callback(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, stop))
                undo.callback(signal.setitimer, signal.ITIMER_REAL, *signal.setitimer(signal.ITIMER_REAL, timeout, 1))
            trial(strategy, **case)
    except (Exception, Hang) as error:
        fault: BaseException = error
        while isinstance(fault, StrategyError) and fault.__cause__:
            fault = fault.__cause__
        return fault
    return None


def report(strategy: Any, spec: Any, check: str, trial: str, case: Case, error: BaseException) -> CheckError:
    """Return the error for a failed check: the claim, the fault, and the case as Python to paste."""
    fault = str(error)
    if not isinstance(error, Mismatch | Hang):
        place = traceback.extract_tb(error.__traceback__)[-1]
        fault = f"{type(error).__name__}: {error} ({place.filename}, line {place.lineno})"
    named = repr(spec) if isinstance(spec, str) else type(strategy).__name__
    queries = [type(value).__name__ for value in case.values() if isinstance(value, Query | RuleQuery)]
    values = [f"{name} = {_spelled(value, len(case.get('baskets', ())))}" for name, value in case.items()]
    script = [f"from arm.testing import {', '.join([*queries, 'rerun'])}", *values]
    script.append(f"rerun({named}, {trial!r}, {', '.join(f'{name}={name}' for name in case)})")
    opening = "This Python runs the smallest failing case that was found:"
    if max(map(len, values)) > _LONGEST_LINE:
        opening = "The smallest failing case that was found is long. It starts like this:"
        sizes = [f"  # {len(value):,} in all" if isinstance(value, list) else "" for value in case.values()]
        script = [shorten(line, 200, placeholder=" ...") + size for line, size in zip(values, sizes, strict=True)]
        script.append(f"rerun({named}, {trial!r}, **error.case)  # with the CheckError that check_strategy raises")
    heading = f"The {strategy.kind} {strategy.name!r} fails {check}."
    failure = CheckError("\n".join([heading, indent(fault, "    "), opening, indent("\n".join(script), "    ")]))
    failure.case = case
    return failure


def _spelled(value: Any, total: int = 0) -> str:
    """Write a value briefly as Python: a long run as a product or a range, and a support as a share of `total`.

    >>> _spelled([(0,), (1,)] + 93 * [()]), _spelled((0, *range(5, 90))), _spelled(Query(2 / 7, top=3), 7)
    ('[(0,), (1,)] + 93 * [()]', '(0, *range(5, 90))', 'Query(min_support=2 / 7, top=3)')
    """
    if isinstance(value, Query | RuleQuery):
        given = {name: repr(part) for name, part in value._asdict().items() if part != value._field_defaults.get(name)}
        if isinstance(value, Query) and total and value.min_count(total) / total == value.min_support:
            given["min_support"] = f"{value.min_count(total)} / {total}"
        return f"{type(value).__name__}({', '.join(f'{name}={part}' for name, part in given.items())})"
    if type(value) is tuple and all(type(part) is int for part in value):
        runs = [[item for _, item in run] for _, run in groupby(enumerate(value), lambda pair: pair[1] - pair[0])]
        terms = [str(run)[1:-1] if len(run) < 6 else f"*range({run[0]}, {run[-1] + 1})" for run in runs]
        return repr(value) if len(value) < 6 else f"({', '.join(terms)}{',' * (len(terms) == 1)})"
    if isinstance(value, tuple) and len(value) > 1:
        return f"({', '.join(map(_spelled, value))})"
    if not isinstance(value, list) or not value:
        return repr(value)
    terms = []
    for long, alike in groupby((list(run) for _, run in groupby(value)), key=lambda run: len(run) > 3):
        if long:
            terms += [f"{len(run)} * [{_spelled(run[0])}]" for run in alike]
        else:
            terms.append(f"[{', '.join(map(_spelled, chain.from_iterable(alike)))}]")
    return " + ".join(terms)
