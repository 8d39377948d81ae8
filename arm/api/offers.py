"""What the two ways to recommend share: the questions that they answer, their `Offers`, and a `Backtest`."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from arm.analysis.recommending.backtest import split
from arm.analysis.recommending.matching import Matcher
from arm.analysis.rule import Recommendation
from arm.api.read import like, read_by
from arm.api.result import Result
from arm.data.baskets import Baskets, Origin
from arm.data.label_index import UNKNOWN
from arm.display.preview import Previewed, counted
from arm.query import Progress, unreported
from arm.tables import Rows
from arm.thresholds import checked_whole
from arm.writing.listing import Cells, Listing
from arm.writing.objects import uncollected
from arm.writing.offer_table import About, keyed, offer_listing


class CartOffers(list[Recommendation], Previewed):
    """The recommendations for one cart: a plain list, which a notebook shows as a table."""

    @property
    def caption(self) -> str:
        return counted(len(self), "recommendation")

    def shown(self, rows: int | None = None) -> dict[str, Any]:
        first = self[:rows]
        columns: dict[str, Any] = {"item": [str(each.item) for each in first], "score": [each.score for each in first]}
        columns["reason"] = [each.rule.antecedent or "best seller" for each in first]
        return columns | {
            name: [getattr(each.rule, name) for each in first] for name in ("count", "confidence", "lift")
        }


class Offers(Result, list[list[Recommendation]]):
    """A list of recommendations for each cart. As a table, it has a row for each recommendation."""

    kind = "recommendations"

    def __init__(self, found: Iterable[list[Recommendation]], about: About, origin: Origin, by: str | None) -> None:
        super().__init__(found)
        self._about, self._origin, self._by = about, origin, by

    def _listing(self) -> Listing:
        return offer_listing(self._about, self, self._origin, self._by)

    def _preview(self) -> tuple[dict[str, Any], int]:
        return self.shown(10), sum(map(len, self))

    @property
    def caption(self) -> str:
        return f"{counted(sum(map(len, self)), 'recommendation')}, by {self._by or 'all the evidence in the cart'}."


class Adviser:
    """A way to recommend. The `offers` of its model serve one cart. `by` is the measure that ranks them, if any."""

    def __init__(self, origin: Origin, model: Any, by: str | None = None) -> None:
        self.origin, self._model, self.by, self._matcher = origin, model, by, Matcher(origin.labels, origin.codes)

    def recommend(self, cart: Any, n: int = 5) -> list[Recommendation]:
        """Return `n` items that are not in the cart, best first, each with its score and its main reason.

        `cart` is an item or several, by name or by code. One that the baskets lack is passed over, with a notice.
        """
        return CartOffers(self._model.offers(set(self._matcher.of_cart(cart)) - {UNKNOWN}, checked_whole("n", n)))

    def recommend_many(self, carts: Any, n: int = 5, *, progress: Progress | None = None, **reading: Any) -> Offers:
        """Do as `recommend` does for each of many carts, given as to `arm.read`."""
        n, baskets = checked_whole("n", n), read_by(carts, like(self.origin.reading, reading))
        ids, found = self._matcher.of_labels(baskets), list[list[Recommendation]]()
        with uncollected():
            for cart in baskets.rows:
                if len(found) % 1024 == 0:
                    (progress or unreported)("Recommending", len(found), len(baskets))
                found.append(self._model.offers({ids[item] for item in cart} - {UNKNOWN}, n))
        return Offers(found, keyed(baskets.keys), self.origin, self.by)

    def every_item(self, n: int = 5, *, progress: Progress | None = None) -> Offers:
        """Return what customers also bought: `n` offers for each item of the catalogue, as a cart of its own."""
        labels, codes = self.origin.labels, self.origin.codes
        carts = Baskets(Rows.of((item,) for item in range(len(labels))), labels)
        about: About = {"bought": labels} | ({"bought_code": codes} if codes else {})
        return Offers(self.recommend_many(carts, n, progress=progress), about, self.origin, self.by)


class Backtest(Result):
    """How a way to recommend does on baskets that it has not seen, beside offering best sellers.

    `results` has the `hit_rate` and the `coverage` of each, under "recommender" or "rules", and "best sellers".
    """

    kind = "backtest"

    def __init__(self, baskets: Baskets, learn: Callable[[Baskets], Adviser], n: int, seed: int) -> None:
        n, trial = checked_whole("n", n), split(baskets, checked_whole("seed", seed, least=0))
        adviser = learn(trial.training)
        ours = [[offer.item for offer in offers] for offers in adviser.recommend_many(trial.carts, n)]
        offered = {"rules" if adviser.by else "recommender": ours, "best sellers": trial.best_sellers(n)}
        self.results = {method: trial.judged(items) for method, items in offered.items()}
        self.carts, self._n, self._origin = len(trial.carts), n, Origin.of(baskets)._replace(total=len(trial.training))

    def __len__(self) -> int:
        return len(self.results)

    def _listing(self) -> Listing:
        rates, shares = (np.array([row[name] for row in self.results.values()]) for name in ("hit_rate", "coverage"))
        numbers = {"hit_rate": rates, "margin": 1.96 * np.sqrt(rates * (1 - rates) / self.carts), "coverage": shares}
        cells = {"method": Cells(list(self.results), np.arange(len(rates)))}
        return Listing.of_cells(self.kind, self._origin, cells, numbers)

    @property
    def caption(self) -> str:
        return (
            f"Learned from {counted(self._origin.total, 'basket')}, and hid one item in each of "
            f"{counted(self.carts, 'other')}. A hit is that item among {counted(self._n, 'offer')}. "
            f"Coverage is the share of the {counted(len(self._origin.labels), 'item')} that any cart was offered."
        )
