"""A check, and the search for the smallest case that fails it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import hypothesis
from hypothesis.errors import Flaky
from hypothesis.strategies import SearchStrategy

from arm.testing.verdicts import CheckError, report

Case = Mapping[str, Any]
"""The keyword arguments of one trial."""


class Check(NamedTuple):
    """A claim, the trial that raises where it is false, and the cases to try: drawn at random, or listed."""

    claim: str
    trial: Callable[..., None]
    cases: SearchStrategy[Case] | Sequence[Case]

    def run(self, strategy: Any, examples: int, seed: int) -> None:
        """Raise `CheckError` if the claim is false of this strategy."""
        failures: list[tuple[Case, Exception]] = []

        def attempt(case: Case) -> None:
            try:
                self.trial(strategy, **case)
            except Exception as error:
                failures.append((case, error))
                raise CheckError(self.claim) from None

        try:
            if isinstance(self.cases, SearchStrategy):
                _search(attempt, self.cases, examples, seed)
            else:
                for case in self.cases:
                    attempt(case)
        except (CheckError, Flaky):
            case, error = failures[-1]  # hypothesis tries the smallest case last
            raise report(strategy, self.claim, case, error) from error


def _search(attempt: Callable[[Case], None], cases: SearchStrategy[Case], examples: int, seed: int) -> None:
    settings = hypothesis.settings(
        max_examples=examples,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        report_multiple_bugs=False,
        verbosity=hypothesis.Verbosity.quiet,
        suppress_health_check=list(hypothesis.HealthCheck),
        deadline=None,
        derandomize=False,
        database=None,
    )
    hypothesis.seed(seed)(settings(hypothesis.given(cases)(attempt)))()
