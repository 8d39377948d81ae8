"""The checks that every strategy must pass, built-in or not."""

from typing import Any

from arm.mining import registry
from arm.query import Query, RuleQuery
from arm.runtime.dependencies import require
from arm.testing.verdicts import TIMEOUT, CheckError, fault_in, report
from arm.thresholds import checked_whole

__all__ = ["CheckError", "Query", "RuleQuery", "check_strategy", "rerun"]


def check_strategy(strategy: Any, *, examples: int = 100, seed: int = 0, timeout: int = TIMEOUT) -> list[str]:
    """Hold a strategy to the contract of its kind, on many small cases and a few large ones.

    Parameters
    ----------
    strategy
        A name, an instance, a class or "file.py:Class".
    examples, seed
        How many small cases each check tries, and which cases. With fewer than 100, the largest cases are left out.
    timeout
        The seconds after which a case is stopped, and the strategy is taken to hang.

    Returns
    -------
    One line for each check, saying what holds. The first that does not hold raises `CheckError`, which shows the
    smallest failing case found.

    Examples
    --------
    >>> check_strategy("contiguous", examples=10)[0]
    'Each basket gets one part, and the same one for the same seed'
    """
    examples, seed = checked_whole("examples", examples), checked_whole("seed", seed, least=0)
    subject, timeout = registry.get(strategy), checked_whole("timeout", timeout)
    for module in ("hypothesis", "mlxtend"):
        require(module, "Checking a strategy")
    from arm.testing.contracts import CONTRACTS

    for check in CONTRACTS[subject.kind]:
        check.run(subject, examples, seed, strategy, timeout)
    return [check.claim for check in CONTRACTS[subject.kind]]


def rerun(strategy: Any, trial: str, /, **case: Any) -> None:
    """Run the one case that a failure shows. Raise `CheckError` if the strategy still fails it.

    >>> rerun("scan", "counts", baskets=256 * [(0,)], candidates=[(0,)])
    """
    from arm.testing import trials

    subject = registry.get(strategy)
    if fault := fault_in(getattr(trials, trial), subject, case, TIMEOUT):
        raise report(subject, strategy, "this case", trial, case, fault) from fault
