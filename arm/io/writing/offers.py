"""Recommendations as a listing: a row for each item that a cart is offered."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from arm.baskets import Label, Origin
from arm.encoding import sorted_labels
from arm.io.writing.listing import Listing
from arm.ordering import ordered


def offer_listing(
    carts: Sequence[Sequence[Label]], offers: Sequence[Sequence[Any]], origin: Origin, by: str
) -> Listing:
    """List what `Rules.recommend_many` gave for these carts, ranked by the measure `by`."""
    flat = list(chain.from_iterable(offers))
    places: dict[int, int] = {}  # carts share their recommendations, so each is looked into once
    which = np.array([places.setdefault(id(offer), len(places)) for offer in flat], np.intp)
    distinct = list({id(offer): offer for offer in flat}.values())
    sizes = np.array(list(map(len, offers)), np.intp)
    cart_of_row = np.arange(len(carts)).repeat(sizes)

    labels = tuple(sorted_labels({*origin.labels, *chain.from_iterable(carts)}))
    ids = {label: item for item, label in enumerate(labels)}
    named = {
        "cart": (carts, cart_of_row),
        "item": ([[offer.item] for offer in distinct], which),
        "antecedent": ([offer.rule.antecedent for offer in distinct], which),
        "consequent": ([offer.rule.consequent for offer in distinct], which),
    }
    encoded = {name: [tuple(sorted(map(ids.__getitem__, each))) for each in sets] for name, (sets, _) in named.items()}
    unique = list(set(chain.from_iterable(encoded.values())) - {()})  # an empty cart is offered nothing
    table = ordered(unique, [0] * len(unique))
    rows = {itemset: row for row, itemset in enumerate(table.rows)}
    sides = {
        name: np.array([rows.get(itemset, 0) for itemset in encoded[name]], np.int32)[chosen]
        for name, (_, chosen) in named.items()
    }

    usual = {"count": np.int64, "support": np.float64, "confidence": np.float64, "lift": np.float64}
    values = {name: np.array([getattr(offer.rule, name) for offer in distinct], kind) for name, kind in usual.items()}
    values.setdefault(by, np.array([offer.score for offer in distinct]))
    ranks = np.arange(len(flat)) - (np.cumsum(sizes) - sizes)[cart_of_row] + 1

    def numbers(part: slice) -> dict[str, Any]:
        measures = {name: column[which[part]] for name, column in values.items()}
        return {"cart_number": cart_of_row[part] + 1, "rank": ranks[part], **measures}

    return Listing("recommendations", table, origin._replace(labels=labels), sides, numbers)
