"""What to find (`Query`, `RuleQuery`) and within what (`Run`)."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from arm.events import Trace
from arm.runtime.errors import LimitError
from arm.runtime.messages import Message, Option, Remedies
from arm.runtime.threads import cores
from arm.thresholds import least_count

DEFAULT_LIMIT = 20_000_000

Only = Literal["closed", "maximal"]
Progress = Callable[[str, int, int], None]
"""Called with the name of a stage, the steps done and the steps in all (0 where unknown)."""


class Query(NamedTuple):
    """Which itemsets to find.

    Closed and maximal are judged among all frequent itemsets; the lengths and `containing` then filter, and `top` cuts
    last. A support of 0 means any itemset that occurs, and goes with `top`. `containing` holds item ids, of which an
    itemset must have at least one. A result that `where` or `top` has `thinned` lacks some of the answer.
    """

    min_support: float
    min_length: int = 1
    max_length: int | None = None
    only: Only | None = None
    top: int | None = None
    containing: frozenset[int] | None = None
    thinned: bool = False

    def min_count(self, total: int) -> int:
        """Return how many of `total` baskets must hold an itemset."""
        return least_count(total, self.min_support)

    def lengths(self, longest: int) -> range:
        """Return the wanted lengths, where no itemset can be longer than `longest`."""
        return range(self.min_length, min(longest, self.max_length or longest) + 1)

    @property
    def keeps_subsets(self) -> bool:
        """Whether the answer holds every non-empty subset of each of its itemsets."""
        return self.min_length == 1 and self.only is None and self.containing is None and not self.thinned

    @property
    def implies_subsets(self) -> bool:
        """Whether each such subset is in exactly the baskets of an itemset of the answer, as with closed ones."""
        return self.only != "maximal" and self._replace(only=None).keeps_subsets


class RuleQuery(NamedTuple):
    """Which rules to find. `consequent` holds item ids, of which a rule's consequent must have at least one."""

    min_confidence: float
    max_consequent: int | None = None
    consequent: frozenset[int] | None = None


def unreported(stage: str, done: int, total: int) -> None:
    """The `Progress` that shows nothing."""


_HIGHER = Message("raise ", Option("min_support"))
_SHORTER = Message("set ", Option("max_length"))
_REMEDIES = {
    "itemsets": (
        _HIGHER,
        _SHORTER,
        Message("ask for ", Option("only", "closed"), ", ", Option("only", "maximal"), " or ", Option("top")),
    ),
    "candidates": (_HIGHER, _SHORTER, Message("use ", Option("miner", "auto"))),
    "rules": (Message(_HIGHER, " or ", Option("min_confidence")), Message("set ", Option("max_consequent", 1))),
}


class Run(NamedTuple):
    """The means of one job. They can decide whether it finishes, never what it finds."""

    limit: int = DEFAULT_LIMIT
    workers: int = cores()
    progress: Progress = unreported
    trace: Trace | None = None
    only: Only | None = None
    """What has been asked for already, and so is no remedy for too many itemsets."""

    def check(self, amount: float, what: Literal["itemsets", "candidates", "rules"]) -> None:
        """Stop the job if `amount` is past the limit."""
        if amount > self.limit:
            lifted = Message("lift the limit with ", Option("abort_above"))
            remedies = (each for each in _REMEDIES[what] if Option("only", self.only) not in each.options)
            raise LimitError(f"There are more than {self.limit:,} {what}. ", Remedies(*remedies, lifted))
