"""`arm.load`."""

import os
from typing import Any

from arm.api.found import Contrasts, Patterns
from arm.api.itemsets import Itemsets
from arm.api.options import within_workers
from arm.api.rules import Rules
from arm.runtime.dependencies import require
from arm.writing.files import Path


@within_workers
def load(path: Path, *, workers: int | None = None) -> Itemsets | Rules | Patterns | Contrasts:
    """Open a result that was written as Parquet, with its items, counts, thresholds and reading.

    It answers as the saved one did. Only where saved itemsets lack the counts of their subsets, as those of
    `only="maximal"` or `min_length=2` do, is asking them for rules an error.
    """
    require("pyarrow", "Loading a result")
    from arm.saving.opener import opened

    with opened(os.fspath(path)) as saved:
        kinds: dict[str, Any] = {each.kind: each for each in (Itemsets, Rules, Patterns, Contrasts)}
        result: Itemsets | Rules | Patterns | Contrasts = kinds[saved.kind].from_saved(saved)
    return result
