"""Bitmap counting on all cores, compiled by Numba. `bitset.py` is its plain twin."""

from arm.strategies import Counter
from arm.tables import Count, Rows


class CompiledBitset(Counter):
    name = "compiled-bitset"
    summary = "Intersects bitmaps on all cores, over just the baskets of each candidate's rarest item"
    requires = ("numba",)

    def index(self, baskets: Rows) -> Count:
        from arm.plugins.counters.bitset_kernels import BitmapIndex

        return BitmapIndex(baskets).count
