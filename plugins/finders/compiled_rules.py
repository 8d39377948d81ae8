"""Rule finding on all cores, compiled by Numba. `all_splits.py` is its plain twin."""

from arm.query import RuleQuery, Run
from arm.strategies import Finder
from arm.tables import Count, ItemsetTable, RuleTable


class CompiledRules(Finder):
    name = "compiled-rules"
    summary = "Grows consequents depth first on all cores, looking counts up in a hash table"
    requires = ("numba",)

    def rules(self, itemsets: ItemsetTable, query: RuleQuery, count: Count, run: Run) -> RuleTable:
        from arm.plugins.finders.rules_kernels import find_rules

        return find_rules(itemsets, query, count, run)
