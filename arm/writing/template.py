"""Writing rows of text from a list of fields. The arma format, CSV and JSON Lines are each such a list.

Plain Python strings small tables together and a kernel large ones (`template_kernels.py`), with the same bytes.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, repeat
from typing import Any, BinaryIO

from arm.display.names import utf8, visible
from arm.query import Run
from arm.runtime import engine
from arm.runtime.threads import ahead
from arm.tables import Rows
from arm.writing.fields import Field, Items

_WORK_PER_ROW = 2
_BLOCK_ROWS = 1 << 15
_BLOCK_BYTES = 16 << 20


def write_rows(
    file: BinaryIO,
    fields: Callable[[slice], Iterable[Field]],
    length: int,
    sets: Rows,
    names: Sequence[str],
    separator: str,
    kind: str,
    run: Run,
) -> None:
    """Write `length` rows of a `kind` a block at a time, while other cores spell the next blocks.

    `fields` gives those of a block. `sets` has its longest last, and `separator` stands between its items' `names`.
    """
    if not length:
        return
    names = list(map(visible, names)) if file.isatty() else names
    widest = sum(sorted(map(len, names), reverse=True)[: len(sets[-1])])
    size = max(1, min(_BLOCK_ROWS, _BLOCK_BYTES // (1 + widest)))
    parts = [slice(start, min(start + size, length)) for start in range(0, length, size)]
    speller, workers = _speller, 1
    if engine.compiled(_WORK_PER_ROW * length, "writing"):
        from arm.writing import template_kernels

        speller, workers = template_kernels.speller, min(run.workers, len(parts))
    spelled = speller(sets, names, separator)
    texts = ahead(lambda part: spelled(list(fields(part)), part.stop - part.start), parts, workers)
    for part, text in zip(parts, texts, strict=True):
        file.write(text)
        run.progress(f"Writing {kind}", part.stop, length)


def _speller(sets: Rows, names: Sequence[str], separator: str) -> Callable[[Sequence[Field], int], Any]:
    """Return a function that spells some rows, given their fields and their number."""
    offsets, items = sets.offsets, sets.items

    @lru_cache(8 * _BLOCK_ROWS)
    def listed(number: int) -> bytes:
        return utf8(separator.join([names[item] for item in items[offsets[number] : offsets[number + 1]]]))

    def cells(field: Field, rows: int) -> Iterator[bytes]:
        if isinstance(field, str):
            return repeat(utf8(field), rows)
        return map(listed if isinstance(field, Items) else field.pool.texts().__getitem__, field.numbers)

    return lambda fields, rows: b"".join(chain.from_iterable(zip(*map(cells, fields, repeat(rows)), strict=True)))
