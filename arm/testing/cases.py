"""The small inputs of the checks: drawn by hypothesis, or listed where one particular input is the trap."""

from math import nextafter
from typing import Any

from hypothesis import strategies as st
from hypothesis.strategies import SearchStrategy

from arm.query import Query, RuleQuery
from arm.tables import Itemset
from arm.testing.verdicts import Case

ITEMS = (0, 1, 2, 3, 5, 64, 300)
"""Ids have gaps, as they do in a partition."""
WORD_BORDERS = (63, 64, 65, 127, 128, 129)


def _itemsets(shortest: int) -> SearchStrategy[Itemset]:
    return st.sets(st.sampled_from(ITEMS), min_size=shortest).map(lambda items: tuple(sorted(items)))


# Left alone, hypothesis draws so few and so short baskets that most answers are empty.
baskets = st.one_of(
    st.lists(_itemsets(0), max_size=14),
    st.lists(_itemsets(1), min_size=4, max_size=14),
    st.lists(_itemsets(3), min_size=3, max_size=14),
)
candidates = st.lists(_itemsets(1), max_size=10)
border_baskets = (
    st.sampled_from(WORD_BORDERS)
    .flatmap(lambda total: st.binary(min_size=total, max_size=total))
    .map(lambda masks: [tuple(item for bit, item in enumerate(ITEMS) if mask >> bit & 1) for mask in masks])
)
"""As many baskets as just fill, or just overflow, the words of a bitmap."""

# Small fractions often tie with a count among few baskets.
supports = st.sampled_from([0.1, 0.01, 1 / 7, 0.2, 0.25, 0.3, 1 / 3, 0.4, 0.5, 2 / 3, 1.0])
confidences = st.sampled_from([0.5, 0.0, 1 / 3, 0.6, 2 / 3, 5 / 7, 0.75, 0.8, 1.0])
partitions = st.integers(1, 4) | st.integers(1, 20)
seeds = st.just(0) | st.integers(0, 2**32 - 1)  # 0 is the default, and easily taken for no seed

plain_queries = supports.map(Query)
plain_rule_queries = confidences.map(RuleQuery)
rule_queries = st.builds(
    RuleQuery,
    confidences,
    st.none() | st.integers(1, 3),
    st.none() | st.frozensets(st.sampled_from(ITEMS), min_size=1, max_size=3),
)


@st.composite
def queries(draw: st.DrawFn, only: Any = None, top: bool = False) -> Query:
    """Draw a query with lengths. With `top` it may have no threshold, unless it asks for maximal itemsets."""
    shortest = draw(st.integers(1, 3))
    longest = draw(st.none() | st.integers(shortest, 4))
    only = draw(st.sampled_from([None, "closed", "maximal"])) if top else only
    support = draw(supports | st.just(0.0) if top and only != "maximal" else supports)
    return Query(support, shortest, longest, only, draw(st.integers(1, 20)) if top else None)


any_queries = queries() | queries("closed") | queries("maximal") | queries(top=True)


def mining(**arguments: SearchStrategy[Any]) -> SearchStrategy[Case]:
    """Draw baskets and a plain query, and any other arguments of a trial. These may also replace those two."""
    return st.builds(dict, **{"baskets": baskets, "query": plain_queries} | arguments)


def counting(baskets: SearchStrategy[Any]) -> SearchStrategy[Case]:
    """Draw candidates of mixed sizes for these baskets."""
    return st.builds(dict, baskets=baskets, candidates=candidates)


_TIES = [(3, 4), (4, 5), (5, 7), (7, 25), (7, 100), (29, 100), (55, 100)]

SUPPORT_TIES: list[Case] = [
    {"baskets": (count - 1) * [(0, 1, 2)] + [(0, 1)] + (total - count) * [(3,)], "query": Query(support)}
    for count, total in _TIES
    for support in (count / total, nextafter(count / total, 1))
]
"""Items 0 and 1 are exactly at the threshold, or a hair below it, and item 2 is one basket short."""

CONFIDENCE_TIES: list[Case] = [
    {
        "baskets": (count - 1) * [(0, 1, 2)] + [(0, 1)] + (total - count) * [(0,)] + others * [()],
        "query": Query(0.001),
        "wanted": RuleQuery(count / total),
    }
    for count, total in _TIES
    for others in range(8)  # a quotient of two supports is off by a rounding error for some numbers of baskets
]
"""The rule 0 => 1 is exactly at the threshold, and 0 => 2 is one basket short."""

EDGES: list[Case] = [
    {"baskets": edge, "query": Query(support)}
    for edge, support in [
        ([], 0.5),
        ([(), ()], 0.5),
        ([(0,), (0, 1), (0, 2), (0, 1, 2)], 0.25),
        ([(0, 1), (0, 1)], 1.0),
        ([(0, 1), (0, 1)], 1.5),  # a minimum count above the number of baskets
        ([(), (0, 1), (), (0,), ()], 0.4),
        *(((total - 1) * [(0, 1)] + [(0, 1, 2)], 1 / total) for total in WORD_BORDERS),
        *(([(item, item + 1, width - 1) for item in range(width - 2)], 1 / width) for width in WORD_BORDERS),
    ]
]
"""No baskets, empty ones, an item in every basket, and a last basket or last item beside a word's border."""
