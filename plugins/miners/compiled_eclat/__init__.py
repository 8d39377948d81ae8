"""Eclat on all cores, compiled by Numba. `eclat.py` is its plain twin.

A node of the search is a path of items, together with the baskets that hold them all. The other items that are still
frequent there are *open*, if they may extend the path, or *barred*, if another branch covers them. A child takes one
open item; the open items before it, which are the more frequent ones, stay open, and those after it become barred.
Barred items matter only in the search for closed or maximal itemsets, where one can *absorb* the path: occur with it
often enough to show that it is neither.

An open item that is in all of a node's baskets is a *perfect extension*. It changes no count below the node, so it is
put on the path as optional and not searched.

A node's baskets take one of two forms. While they are sparse they are a projection (`sparse.py`), where one walk over
an item's baskets counts all of its partners. Once they are dense they are bitmaps (`dense.py`), a bit for each
basket, where a count is an AND and a popcount. Results leave as the trail that `arm.kernels.ordering.paths` describes.
"""

from arm.query import Query, Run
from arm.strategies import Miner
from arm.tables import ItemsetTable, Rows


class CompiledEclat(Miner):
    name = "compiled-eclat"
    summary = "Depth first on all cores: projections while the data is sparse, then bitmaps"
    answers = frozenset({"min_length", "max_length", "closed", "maximal"})
    requires = ("numba",)

    def mine(self, baskets: Rows, query: Query, run: Run) -> ItemsetTable:
        from arm.plugins.miners.compiled_eclat import driver

        if query.only:
            from arm.plugins.miners.compiled_eclat import long_baskets

            if long_baskets.suits(baskets, query):
                return long_baskets.mine(baskets, query, run)
        return driver.search(baskets, query.min_count(len(baskets)), query.lengths(driver.MOST_CELLS), query.only, run)
