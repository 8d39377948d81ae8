"""The keys of finished baskets."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from arm.reading.load.tables import KEY_JOINER


class Keys(Sequence[Hashable]):
    """Each basket's key, as a tuple where it has several columns. A Python object is made for one only on request.

    Keys are compared as text. `whole` says of each column whether the input gave whole numbers, as they are then again.
    """

    def __init__(self, keys: Any, whole: tuple[bool, ...]) -> None:
        self._keys, self._whole = keys, whole

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return list(Keys(self._keys[index], self._whole))
        key = self._keys[index]
        return self._typed(key if isinstance(key, str) else key.as_py())

    def __iter__(self) -> Iterator[Hashable]:
        return map(self._typed, self._keys if isinstance(self._keys, list) else self._keys.to_pylist())

    def __repr__(self) -> str:
        return f"<{len(self):,} keys: {', '.join(map(repr, self[:5]))}{', ...' * (len(self) > 5)}>"

    def _typed(self, key: Any) -> Hashable:
        parts: list[Any] = str(key).split(KEY_JOINER, len(self._whole) - 1)
        for place, part in enumerate(parts):
            with suppress(ValueError):
                parts[place] = int(part) if self._whole[place] else part
        return parts[0] if len(parts) == 1 else tuple(parts)
