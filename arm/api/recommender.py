"""`arm.recommender`."""

from typing import Any

from arm.analysis.recommending.matching import Matcher
from arm.analysis.recommending.model import Model
from arm.analysis.rule import Recommendation
from arm.api.offers import Backtest, CartOffers, Offers, for_every_item
from arm.api.options import within_workers
from arm.api.placement import Placement
from arm.api.read import like, read, read_by
from arm.data.baskets import Baskets, Origin
from arm.data.label_index import UNKNOWN
from arm.display.preview import counted
from arm.query import Progress, unreported
from arm.runtime.errors import OptionError
from arm.runtime.messages import Option
from arm.runtime.notices import notify
from arm.scale.thinning import thinned
from arm.thresholds import checked_whole
from arm.writing.objects import uncollected
from arm.writing.offer_table import keyed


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
    return Recommender(read_within(source, memory, reading))


def read_within(source: Any, memory: str | int | None, reading: dict[str, Any]) -> Baskets:
    """Read the baskets, or as large a sample of them as fits in memory."""
    placement = Placement(source, reading, None, memory)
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


class Recommender:
    """What `arm.recommender` gives. Several threads may use it at once, and it can be pickled."""

    def __init__(self, baskets: Baskets) -> None:
        if baskets.schema and len(baskets.schema.level) > 1:  # or the best offer for milk would be dairy
            raise OptionError("Offers are made at one level of a catalogue. Give ", Option("level"), " just one.")
        self.baskets = baskets
        self.origin = Origin.of(baskets)
        self._model = Model(baskets)
        self._matcher = Matcher(baskets.labels, baskets.codes)

    def recommend(self, cart: Any, n: int = 5) -> list[Recommendation]:
        """Return `n` items that are not in the cart, best first, each with its score and its main reason.

        `cart` is an item or several, by name or by code. One that the baskets lack is passed over, with a notice.
        """
        return CartOffers(self._model.offers(set(self._matcher.of_cart(cart)) - {UNKNOWN}, checked_whole("n", n)))

    def recommend_many(self, carts: Any, n: int = 5, *, progress: Progress | None = None, **reading: Any) -> Offers:
        """Do as `recommend` does for each of many carts, given as to `arm.read`."""
        n, baskets = checked_whole("n", n), read_by(carts, like(self.origin.reading, reading))
        found: list[list[Recommendation]] = []
        ids = self._matcher.of_labels(baskets)
        with uncollected():
            for cart in baskets.rows:
                if len(found) % 1024 == 0:
                    (progress or unreported)("Recommending", len(found), len(baskets))
                found.append(self._model.offers({ids[item] for item in cart} - {UNKNOWN}, n))
        return Offers(found, keyed(baskets.keys), self.origin, None)

    def every_item(self, n: int = 5, *, progress: Progress | None = None) -> Offers:
        """Return what customers also bought: `n` offers for each item of the catalogue."""
        return for_every_item(self.origin, lambda carts: self.recommend_many(carts, n, progress=progress))

    def backtest(self, n: int = 10, seed: int = 0) -> Backtest:
        """Learn anew from four fifths of the baskets, hide an item in each of the rest, and see if it is offered."""
        return Backtest(self.baskets, "recommender", Recommender, n, seed)

    def __repr__(self) -> str:
        return (
            f"<Recommender from {counted(self.origin.total, 'basket')} over {counted(len(self.origin.labels), 'item')}>"
        )
