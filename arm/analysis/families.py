"""Showing each finding once: which pairs tell the same story, and which itemset tells it."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations, product

from arm.analysis.findings import Family, Finding
from arm.data.baskets import Label
from arm.mining.tally.kin import Kin
from arm.tables import Item, Itemset
from arm.thresholds import passes

TIED = 0.5
"""A pair joins a family if its ties to that have this much of its own excess."""
ALWAYS = 0.9
"""An item follows another if that is in this share of its baskets."""


def _habit(pair: Finding, counts: Sequence[int], attributes: Sequence[Label | None] | None) -> Hashable:
    """Name the habit behind a pair whose rarer item follows the other, or give None for any other pair.

    A deposit that is charged with fifty drinks is one habit. So are two columns of a table that say the same.
    """
    follower, leader = sorted(pair.itemset, key=counts.__getitem__)
    if not passes(pair.count, counts[follower], ALWAYS):
        return None
    if attributes and None not in (columns := frozenset({attributes[follower], attributes[leader]})):
        return columns
    return leader


def of_pairs(
    ranked: Sequence[Finding], counts: Sequence[int], attributes: Sequence[Label | None] | None
) -> list[Family]:
    """Let the best pair that is left found a family, and take in those of its habit and those closely tied to it.

    An item's tie is the weaker of its two pairs with the founder's items, and both must be among `ranked`. So ten
    lunch bags that all go together make one family, but two goods that each go with milk make two.
    """
    habits = [_habit(pair, counts, attributes) for pair in ranked]
    strengths: defaultdict[Item, dict[Item, float]] = defaultdict(dict)
    left: defaultdict[Item, dict[Item, Finding]] = defaultdict(dict)
    alike: defaultdict[Hashable, list[Itemset]] = defaultdict(list)
    for pair, name in zip(ranked, habits, strict=True):
        one, other = pair.itemset
        if name is not None:
            alike[name].append(pair.itemset)
        strengths[one][other] = strengths[other][one] = round(abs(pair.excess), 6)
        left[one][other] = pair
    families = []
    for founder, name in zip(ranked, habits, strict=True):
        one, other = founder.itemset
        if left[one].pop(other, None) is None:
            continue
        ones, others = strengths[one], strengths[other]
        ties = {item: min(ones[item], others[item]) for item in ones.keys() & others.keys()}
        ties[one] = ties[other] = float("inf")
        relatives = [
            left[item].pop(partner)
            for item, tie in ties.items()
            for partner in left[item].keys() & ties.keys()
            if TIED * strengths[item][partner] <= min(tie, ties[partner])
        ]
        relatives += [left[item].pop(partner) for item, partner in alike.pop(name, ()) if partner in left[item]]
        families.append(Family(founder, relatives))
    return families


def merged(ranked: Iterable[Family]) -> list[Family]:
    """Give each family whose head shares two items with that of an earlier one to the first such."""
    kept: list[Family] = []
    owners: dict[Itemset, int] = {}
    for family in ranked:
        pairs = list(combinations(family.head.itemset, 2))
        if earlier := [owners[pair] for pair in pairs if pair in owners]:
            kept[min(earlier)].relatives.extend([family.head, *family.relatives])
        else:
            owners |= dict.fromkeys(pairs, len(kept))
            kept.append(family)
    return kept


def most_specific(families: Iterable[Family], kin: Kin) -> list[Family]:
    """Give a family about categories to one about their members, if that has much of its excess.

    Bread goes with butter, and so bakery goes with butter and with dairy. That is one finding.
    """
    kept: list[Family] = []
    finer: defaultdict[Itemset, list[Family]] = defaultdict(list)

    def depth(family: Family) -> float:
        return sum(len(kin.lineage(item)) for item in family.head.itemset) / len(family.head.itemset)

    for family in sorted(families, key=depth, reverse=True):
        pairs = list(combinations(family.head.itemset, 2))
        owner = max((each for pair in pairs for each in finer[pair]), key=lambda each: each.head.excess, default=None)
        if owner and owner.head.excess >= TIED * family.head.excess:
            owner.relatives.extend([family.head, *family.relatives])
            continue
        kept.append(family)
        for one, other in pairs:
            for general in list(product(kin.lineage(one), kin.lineage(other)))[1:]:
                finer[tuple(sorted(general))].append(family)
    return kept
