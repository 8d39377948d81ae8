"""What each kind of strategy promises, as a list of checks. The simplest come first."""

from functools import partial

from hypothesis import strategies as st

from arm.query import Query
from arm.testing import cases, trials
from arm.testing.cases import drawn
from arm.testing.oracles import BRUTE_FORCE
from arm.testing.search import Check

_plain = drawn(baskets=cases.baskets, query=cases.plain_queries)
_levels = drawn(baskets=cases.baskets, query=cases.plain_queries, k=st.integers(1, 4))
_splits = drawn(total=st.integers(0, 200), parts=cases.partitions, seed=cases.seeds)
_partitioned = drawn(baskets=cases.baskets, query=cases.plain_queries, partitions=cases.partitions, seed=cases.seeds)
_batches = st.lists(cases.candidates, min_size=1, max_size=3)
_apriori = [
    Check("Apriori with it matches mlxtend", trials.drives_apriori, _plain),
    Check("Apriori with it is right on edge cases", partial(trials.drives_apriori, oracle=BRUTE_FORCE), cases.EDGES),
]

CONTRACTS = {
    "generator": [
        Check(
            "Each candidate is given once, and is an ascending tuple of k+1 items",
            trials.generates_well_formed,
            _levels,
        ),
        Check("The candidates contain the next frequent level", trials.generates_next_level, _levels),
        *_apriori,
    ],
    "counter": [
        Check(
            "Counts are right for mixed sizes, absent items and repeated calls",
            trials.counts,
            drawn(baskets=cases.baskets, batches=_batches),
        ),
        Check(
            "Counts are right across 64-bit word borders",
            trials.counts,
            drawn(baskets=cases.border_baskets, batches=_batches),
        ),
        *_apriori,
    ],
    "partitioner": [
        Check("The parts are disjoint and cover the baskets", trials.assigns_every_basket, _splits),
        Check("The sizes of the parts differ by at most one", trials.assigns_evenly, _splits),
        Check("The same seed gives the same parts", trials.assigns_repeatably, _splits),
        Check("SON's pass one with it holds every frequent itemset", trials.keeps_all_in_pass_one, _partitioned),
        Check("SON with it matches mlxtend", trials.drives_son, _partitioned),
    ],
    "miner": [
        Check("Frequent itemsets and their counts match mlxtend", trials.mines, _plain),
        Check(
            "A support exactly at the threshold passes", partial(trials.mines, oracle=BRUTE_FORCE), cases.SUPPORT_TIES
        ),
        Check("It is right on edge cases", partial(trials.mines, oracle=BRUTE_FORCE), cases.EDGES),
        *(
            Check(claim, trials.answers, drawn(baskets=cases.baskets, query=queries))
            for claim, queries in [
                ("Bounds on the length are kept", cases.queries()),
                ("Closed itemsets are right", cases.queries("closed")),
                ("Maximal itemsets are right", cases.queries("maximal")),
                ("The most frequent itemsets are right", cases.queries(top=True)),
            ]
        ),
        Check(
            "It is right across 64-bit word borders, with any number of workers",
            trials.answers,
            drawn(baskets=cases.border_baskets, query=cases.any_queries, workers=st.integers(1, 3)),
        ),
    ],
    "finder": [
        Check(
            "Rules and their counts match mlxtend",
            trials.finds,
            drawn(baskets=cases.baskets, query=cases.plain_queries, wanted=cases.plain_rule_queries),
        ),
        Check(
            "A confidence exactly at the threshold passes",
            partial(trials.finds, oracle=BRUTE_FORCE),
            cases.CONFIDENCE_TIES,
        ),
        Check(
            "Bounds on the consequent are kept",
            trials.finds,
            drawn(baskets=cases.baskets, query=cases.plain_queries, wanted=cases.rule_queries),
        ),
        Check(
            "Rules are right where the itemsets lack their subsets",
            trials.finds,
            drawn(baskets=cases.baskets, query=cases.any_queries, wanted=cases.rule_queries),
        ),
    ],
    # An executor may start processes for each call, so it gets a few listed cases in place of a search.
    "executor": [
        Check(
            "There is one result for each part, in order",
            trials.maps,
            [{"parts": []}, {"parts": [[(0, 1)], [], [(2,), ()], [(0, 1)], [(3,)]]}],
        ),
        Check("A task's failure reaches the caller", trials.passes_failure_on, [{"parts": [[(0,)], []]}]),
        Check(
            "SON with it matches mlxtend",
            trials.drives_son,
            [
                {"baskets": [(0, 1), (), (0, 1, 2), (1, 2), (0, 1)], "query": Query(0.4), "partitions": n}
                for n in (2, 7)
            ],
        ),
    ],
}
