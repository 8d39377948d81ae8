"""`arm.recommender`."""

from typing import Any

from arm.analysis.recommending.model import Model
from arm.api.offers import Adviser, Backtest
from arm.api.options import within_workers
from arm.api.placement import Placement
from arm.api.read import read
from arm.data.baskets import Baskets, Origin
from arm.display.preview import counted
from arm.runtime.errors import OptionError
from arm.runtime.messages import Option
from arm.runtime.notices import notify
from arm.scale.thinning import thinned


@within_workers
def recommender(
    source: Any, *, memory: str | int | None = None, workers: int | None = None, **reading: Any
) -> "Recommender":
    """Learn what to offer for a cart. There is no threshold to choose, and every item can be offered.

    Parameters
    ----------
    source, **reading
        The baskets, anything that `arm.read` takes, with its keywords.
    memory
        What the job may take, such as "500MB" (half of what is available). Of a larger input it learns from a random
        sample, with a notice.
    workers
        The cores to use (all). They never change the answer.

    Examples
    --------
    >>> shop = recommender([["tea", "milk"], ["tea", "milk"], ["jam", "bread"], ["bread"]])
    >>> [(offer.item, offer.rule.antecedent, offer.best_seller) for offer in shop.recommend("tea", n=2)]
    [('milk', ('tea',), False), ('bread', (), True)]
    """
    return Recommender(read_within(Placement(source, reading, None, memory)))


def read_within(placement: Placement) -> Baskets:
    """Read the baskets, or as large a sample of them as fits in memory."""
    if placement.in_memory:
        return placement.first
    sample, total = thinned(placement.chunks(), placement.budget)
    if len(sample) < total:
        notify(
            f"Learning from a random {len(sample):,} of the {total:,} baskets, and counting in those. ",
            "To use more of them, raise ",
            Option("memory"),
            ".",
        )
    if sample.schema and sample.schema.ignore_case:  # chunks may spell a name differently
        return read(sample, ignore_case=True)
    return sample


class Recommender(Adviser):
    """What `arm.recommender` gives. Several threads may use it at once, and it can be pickled."""

    def __init__(self, baskets: Baskets) -> None:
        if baskets.schema and len(baskets.schema.level) > 1:  # or the best offer for milk would be dairy
            raise OptionError("Offers are made at one level of a catalogue. Give ", Option("level"), " just one.")
        super().__init__(Origin.of(baskets), Model(baskets))
        self.baskets = baskets

    def backtest(self, n: int = 10, seed: int = 0) -> Backtest:
        """Learn anew from four fifths of the baskets, hide an item in each of the rest, and see if it is offered."""
        return Backtest(self.baskets, Recommender, n, seed)

    def __repr__(self) -> str:
        baskets, items = counted(self.origin.total, "basket"), counted(len(self.origin.labels), "item")
        return f"<Recommender from {baskets} over {items}>"
