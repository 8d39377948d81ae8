"""What each kind of strategy promises, as a list of checks. The simplest come first."""

from hypothesis import strategies as st

from arm.query import Query
from arm.testing import cases, large, trials
from arm.testing.cases import mining
from arm.testing.search import Check

_LARGE = "with many baskets or items, large ids, and long baskets or itemsets"
_APRIORI = [
    Check("Apriori with it matches mlxtend", trials.drives, mining()),
    Check("Apriori with it is right on edge cases", trials.drives, cases.EDGES),
]

CONTRACTS = {
    "generator": [
        Check(
            "The candidates are well formed, are given once, and contain the next frequent level",
            trials.generates,
            mining(k=st.integers(1, 4)),
        ),
        *_APRIORI,
        Check(f"The candidates are right {_LARGE}", trials.generates, large.for_generators),
    ],
    "counter": [
        Check(
            "Counts are right for mixed sizes, absent items, repeated calls and two indexes",
            trials.counts,
            cases.counting(cases.baskets),
        ),
        Check("Counts are right across 64-bit word borders", trials.counts, cases.counting(cases.border_baskets)),
        *_APRIORI,
        Check(f"Counts are right {_LARGE}", trials.counts, large.for_counters),
    ],
    "partitioner": [
        Check(
            "Each basket gets one part, and the same one for the same seed",
            trials.assigns,
            mining(baskets=cases.baskets | cases.border_baskets, parts=cases.partitions, seed=cases.seeds),
        ),
        Check(
            "SON with it loses nothing in pass one, and matches mlxtend",
            trials.drives,
            mining(partitions=cases.partitions, seed=cases.seeds),
        ),
        Check("It deals large cases, into few parts and into many", trials.assigns, large.for_partitioners),
    ],
    "miner": [
        Check("Frequent itemsets and their counts match mlxtend", trials.mines, mining()),
        Check("A support exactly at the threshold passes, and none below it", trials.mines, cases.SUPPORT_TIES),
        Check("It is right on edge cases", trials.mines, cases.EDGES),
        Check("Bounds on the length are kept", trials.answers, mining(query=cases.queries())),
        Check("Closed itemsets are right", trials.answers, mining(query=cases.queries("closed"))),
        Check("Maximal itemsets are right", trials.answers, mining(query=cases.queries("maximal"))),
        Check("The most frequent itemsets are right", trials.answers, mining(query=cases.queries(top=True))),
        Check(
            "It is right across 64-bit word borders, with any number of workers",
            trials.answers,
            mining(baskets=cases.border_baskets, query=cases.any_queries, workers=st.integers(1, 3)),
        ),
        Check("Closed and maximal itemsets and lengths are right on large cases", trials.answers, large.of_other_forms),
        Check(f"It is right {_LARGE}", trials.mines, large.for_miners),
    ],
    "finder": [
        Check("Rules and their counts match mlxtend", trials.finds, mining(wanted=cases.plain_rule_queries)),
        Check("A confidence exactly at the threshold passes", trials.finds, cases.CONFIDENCE_TIES),
        Check("Bounds on the consequent are kept", trials.finds, mining(wanted=cases.rule_queries)),
        Check(
            "Rules are right where the itemsets lack their subsets",
            trials.finds,
            mining(query=cases.any_queries, wanted=cases.rule_queries),
        ),
        Check(f"Rules are right {_LARGE}", trials.finds, large.for_finders),
    ],
    # An executor may start processes for each call, so it gets a few listed cases in place of a search.
    "executor": [
        Check(
            "There is one result for each part, in order",
            trials.maps,
            [{"baskets": [(0, 1), (2,), ()], "parts": parts, "workers": 2} for parts in (0, 1, 5)],
        ),
        Check("A task's failure reaches the caller", trials.passes_failure_on, [{"parts": [[(0,)], []]}]),
        Check(
            "SON with it matches mlxtend",
            trials.drives,
            [
                {"baskets": [(0, 1), (), (0, 1, 2), (1, 2), (0, 1)], "query": Query(0.4), "partitions": n}
                for n in (2, 7)
            ],
        ),
        Check("Many parts, and large ones, come back whole and in order", trials.maps, large.for_executors),
        Check("SON with it is right on large cases", trials.drives, large.for_son),
    ],
}
