"""A check, and the search for the smallest case that fails it."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from random import Random
from typing import Any, NamedTuple

import hypothesis
from hypothesis.errors import Flaky, NoSuchExample
from hypothesis.strategies import SearchStrategy

from arm.mining import registry
from arm.testing.reduction import Reduction
from arm.testing.verdicts import TIMEOUT, Case, Hang, fault_in, report

_SETTINGS = hypothesis.settings(
    phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
    verbosity=hypothesis.Verbosity.quiet,
    deadline=None,
    derandomize=False,
    database=None,
)


class Check(NamedTuple):
    """A claim, the trial that raises where it is false, and the cases to try.

    Those are small ones that hypothesis draws, or listed ones, or large ones that a function makes from the seed.
    That function is also told whether to include the largest.
    """

    claim: str
    trial: Callable[..., None]
    cases: SearchStrategy[Case] | Sequence[Case] | Callable[[int, bool], Iterable[Case]]

    def run(self, strategy: Any, examples: int, seed: int, spec: Any = None, timeout: float = TIMEOUT) -> None:
        """Raise `CheckError` if the claim is false of this strategy. `spec` is how the user named it."""
        failures: list[tuple[Case, BaseException]] = []  # the smallest is the last

        def fails(case: Case) -> bool:
            """Tell whether a case fails in the way that the first did. After a hang, no other is tried."""
            if failures and isinstance(failures[-1][1], Hang):
                return False
            fault = fault_in(self.trial, strategy, case, timeout)
            if fault is None or (failures and not isinstance(fault, type(failures[0][1]) | Hang)):
                return False
            failures.append((case, fault))
            return True

        if isinstance(self.cases, SearchStrategy):
            settings = hypothesis.settings(_SETTINGS, max_examples=examples)
            with suppress(NoSuchExample, Flaky):
                hypothesis.find(self.cases, fails, settings=settings, random=Random(seed))
        else:
            cases = self.cases(seed, examples >= 100) if callable(self.cases) else self.cases
            if "baskets" in (failing := next(filter(fails, cases), {})):
                Reduction(failing, fails).smallest()
        for case, fault in failures[-1:]:
            check = f"this check: {self.claim}"
            if not isinstance(fault, Hang) and not fault_in(self.trial, registry.get(spec or strategy), case, timeout):
                check += ". On another try the case passes, so the fault depends on earlier calls or on chance"
            raise report(strategy, spec, check, self.trial.__name__, case, fault) from fault
