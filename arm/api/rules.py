"""The public `Rules`."""

from arm.baskets import Origin
from arm.query import RuleQuery
from arm.tables import RuleTable


class Rules:
    """What `Itemsets.rules` gives."""

    def __init__(self, table: RuleTable, origin: Origin, query: RuleQuery) -> None:
        self.table = table
        self.origin = origin
        self.query = query

    def __len__(self) -> int:
        return len(self.table)
