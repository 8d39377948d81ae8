"""Eclat on all cores, compiled by Numba. `eclat.py` is its plain twin; the kernels are in `eclat_kernels.py`."""

from arm.query import Query, Run
from arm.strategies import Miner
from arm.tables import ItemsetTable, Rows


class CompiledEclat(Miner):
    name = "compiled-eclat"
    summary = "Depth first on all cores: projections while the data is sparse, then bitmaps"
    answers = frozenset({"min_length", "max_length", "closed", "maximal"})
    requires = ("numba",)

    def mine(self, baskets: Rows, query: Query, run: Run) -> ItemsetTable:
        from arm.plugins.miners.eclat_driver import mine

        return mine(baskets, query, run)
