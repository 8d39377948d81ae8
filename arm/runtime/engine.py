"""The one choice between plain Python and the compiled path.

Loading the kernels takes a third of a second, which is more than a small job does. So a process stays plain until
its plain work, the step at hand included, would pass a budget of that order. From then on it uses the kernels.
The variable ARM_ENGINE, or `forced`, overrules that choice. It never changes an answer.
"""

import os
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from arm.runtime.dependencies import installed
from arm.runtime.errors import OptionError
from arm.runtime.notices import notify

BUDGET = 300_000
"""Work is counted in units of about a microsecond of plain Python."""
STEP_BUDGET = 20_000
MODES = ("auto", "plain", "compiled")

_spent = 0.0
_spent_by: defaultdict[object, float] = defaultdict(float)
_broken = False


def mode() -> str:
    """Return which of the `MODES` is in force."""
    chosen = os.environ.get("ARM_ENGINE") or "auto"
    if chosen not in MODES:
        raise OptionError(f"The variable ARM_ENGINE is {chosen!r}. Unset it, or choose from: {', '.join(MODES)}.")
    return chosen


@contextmanager
def forced(chosen: str) -> Iterator[None]:
    """Put one of the `MODES` in force within the block, for this process and for those that it starts."""
    before, os.environ["ARM_ENGINE"] = mode(), chosen
    try:
        yield
    finally:
        os.environ["ARM_ENGINE"] = before


def available() -> bool:
    """Tell whether the kernels may run here."""
    return mode() != "plain" and installed("numba") and not _broken


def loaded() -> bool:
    """Tell whether this process has paid for loading the kernels."""
    return "arm.runtime.jit" in sys.modules


def spend(work: float) -> bool:
    """Count a step's plain work, and tell whether plain Python is still within its budget."""
    global _spent
    _spent += work
    if mode() != "auto":
        return mode() == "plain" and work <= BUDGET
    return _spent <= BUDGET and not loaded()


def foresee(work: float) -> None:
    """Give up plain Python now if the steps to come will pass the budget anyway. They still pay one by one."""
    if work > BUDGET:
        spend(work)


def compiled(work: float, step: object = None) -> bool:
    """Tell whether a step that would cost plain Python `work` units should run on the kernels.

    A step's own kernels take time to load too, and seconds on a first run. So one that gives a name for itself also
    stays plain until its own work has passed a small budget.
    """
    if step is not None and mode() == "auto":
        _spent_by[step] += work
        if _spent_by[step] <= STEP_BUDGET:
            spend(work)
            return False
    return not spend(work) and available() and (loaded() or _numba_imports())


def _numba_imports() -> bool:
    """Import Numba, which can be installed and yet fail, as it does beside a NumPy that is too new for it."""
    global _broken
    try:
        import numba  # noqa: F401
    except Exception as error:
        _broken, cause = True, str(error).strip().partition("\n")[0].rstrip(".")
        notify(
            f"Numba does not import ({cause}), so this runs in plain Python: the same answer, more slowly. "
            "To mend it, run: pip install --upgrade numba"
        )
    return not _broken


def vectorised() -> bool:
    """Tell whether a step that is quicker with NumPy, but not worth importing it for, should use it."""
    return "numpy" in sys.modules if mode() == "auto" else available()
