"""Which items a catalogue relates."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from arm.data.baskets import Label, Listed


class Kin:
    """An item is kin to itself and to its ancestors. Column `item` of `lineages` has those, and then the item again.

    >>> kin = Kin(["dairy", "milk", "tea"], {"milk": Listed(("dairy",), ("milk", "dairy"))})
    >>> kin.of(np.array([0, 1, 2]), 1).tolist()
    [True, True, False]
    """

    def __init__(self, labels: Sequence[Label], listed: Mapping[Label, Listed | None]) -> None:
        ids = {label: item for item, label in enumerate(labels if listed else ())}
        above = {ids[label]: entry.ancestors for label, entry in listed.items() if entry and label in ids}
        self.lineages = np.tile(np.arange(len(labels)), (1 + max(map(len, above.values()), default=0), 1))
        for item, ancestors in above.items():
            self.lineages[1 : 1 + len(ancestors), item] = [ids[label] for label in ancestors]

    def lineage(self, item: int) -> list[int]:
        """Return an item and then its ancestors."""
        return list(dict.fromkeys(self.lineages[:, item].tolist()))

    def of(self, ones: Any, others: Any) -> Any:
        """Mark the pairs of items that are kin. The arrays broadcast."""
        kin = ones == others
        for above in self.lineages[1:]:
            kin |= (above[ones] == others) | (above[others] == ones)
        return kin
