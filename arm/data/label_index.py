"""Finding items by what a user calls them."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any

UNKNOWN = -1


class LabelIndex:
    """Knows an item by its label, or else by that label's text, or else by its code.

    A command line can only spell a label as text, and what is a number in one file may be text in the next.

    >>> index = LabelIndex([7, "tea"], codes=[None, "T1"])
    >>> [index.find(name) for name in (7, "7", "T1", "jam")]
    [0, 0, 1, -1]
    """

    def __init__(self, labels: Sequence[Hashable], codes: Sequence[Hashable | None] | None = None) -> None:
        self.labels = labels
        self._by_label = {label: item for item, label in enumerate(labels)}
        self._by_code = {str(code): item for item, code in enumerate(codes or ()) if code is not None}

    @cached_property
    def _by_text(self) -> dict[str, int]:
        return self._by_code | {str(label): item for item, label in enumerate(self.labels)}

    def find(self, name: Hashable, code: Hashable | None = None) -> int:
        """Return an item's id, or `UNKNOWN`. A known `code` decides before the name, which may have changed since."""
        if code is not None and str(code) in self._by_code:
            return self._by_code[str(code)]
        return self._by_label[name] if name in self._by_label else self._by_text.get(str(name).strip(), UNKNOWN)

    def listed(self, given: Any) -> list[Any]:
        """Take one item, or several. A tuple is one item only if it is a label."""
        is_label = (
            isinstance(given, tuple) and all(isinstance(part, Hashable) for part in given) and given in self._by_label
        )
        return [given] if is_label or isinstance(given, str | bytes) or not isinstance(given, Iterable) else list(given)


def classes(names: Sequence[Hashable | None] | None, items: int) -> Any:
    """Give the same number to the items that share a name, such as that of their column. None is shared by no two.

    >>> classes(["size", None, "size", None], 4).tolist()
    [0, 1, 0, 3]
    """
    import numpy as np

    numbers, firsts = np.arange(items), dict[Hashable, int]()
    for item, name in enumerate(names or ()):
        numbers[item] = item if name is None else firsts.setdefault(name, item)
    return numbers
