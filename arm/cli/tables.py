"""Results as rich tables that fit the terminal."""

from collections.abc import Sequence
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.table import Table

from arm.cli.terminal import console
from arm.io.writing.preview import spelled_columns

_LEAST_TEXT = 14  # a column of items wraps, but not to less than this
_GAP = 2


def show(columns: dict[str, Any], caption: str = "", marks: Sequence[str] = ()) -> None:
    """Print columns, which are lists or NumPy arrays. A row with a mark gets a letter, which the caption explains."""
    screen = console()
    letters = {mark: chr(ord("a") + number) for number, mark in enumerate(dict.fromkeys(filter(None, marks)))}
    spelled = spelled_columns(columns | ({"note": [letters.get(mark, "") for mark in marks]} if letters else {}))
    left_out = _too_wide(spelled, screen.width)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    kept = [column for column in spelled if column[0] not in left_out]
    for name, cells, numeric in kept:
        layout: dict[str, Any] = {"justify": "right", "no_wrap": True} if numeric else {"overflow": "fold"}
        table.add_column(name.replace("_", "\n"), min_width=_width(name, cells, numeric), **layout)
    for row, cells in enumerate(zip(*(cells for _, cells, _ in kept), strict=True)):
        table.add_row(*cells, style="dim" if letters and marks[row] else None)
    screen.print(table)
    notes = [caption, *(f"{letter}: {mark}" for mark, letter in letters.items())]
    if left_out:
        notes.append(f"No room for {', '.join(left_out)}. A wider terminal, a pipe or a file gets every column.")
    if any(notes):
        screen.print("\n" + "\n".join(filter(None, notes)), style="italic")


def _width(name: str, cells: Sequence[str], numeric: bool) -> int:
    widest = max(map(cell_len, [*name.split("_"), *cells]))
    return widest if numeric else min(widest, _LEAST_TEXT)


def _too_wide(columns: Sequence[tuple[str, Sequence[str], bool]], room: int) -> list[str]:
    """Name the numbers to leave out so that none is cropped: supports, which the counts imply, then the last ones."""
    widths = {name: _width(name, cells, numeric) + _GAP for name, cells, numeric in columns}
    numbers = [name for name, _, numeric in columns if numeric]
    left_out: list[str] = []
    for name in sorted(numbers[:0:-1], key=lambda name: name not in ("support", "other_support")):
        if sum(widths.values()) - _GAP > room or (name == "support" and "other_support" in left_out):
            left_out.append(name)
            del widths[name]
    return [name for name in numbers if name in left_out]
