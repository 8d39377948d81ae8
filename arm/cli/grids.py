"""Results as rich tables that fit the terminal."""

import re
from collections.abc import Sequence
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.table import Table

from arm.cli.terminal import console
from arm.display.names import shown
from arm.display.preview import Column, column

_LEAST_TEXT = 13  # a column of items wraps, but not to less than this
_GAP = 2


def show(columns: dict[str, Any], caption: str = "", marks: Sequence[str] = ()) -> None:
    """Print columns, which are lists or NumPy arrays. A row with a mark gets a letter, which the caption explains."""
    screen = console()
    letters = {mark: chr(ord("a") + number) for number, mark in enumerate(dict.fromkeys(filter(None, marks)))}
    if letters:
        columns = columns | {"note": [letters.get(mark, "") for mark in marks]}
    spelled, room = list(map(column, columns, columns.values())), screen.width + _GAP
    left_out = _too_wide(spelled, room)
    kept = [each for each in spelled if each[0] not in left_out]
    # rich would make room by cropping numbers, so the text alone is narrowed here, as little as will do.
    most = next((most for most in range(room, _LEAST_TEXT, -1) if _extent(kept, most) <= room), _LEAST_TEXT)

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for each in kept:
        justify: Any = "right" if each[2] else "left"
        table.add_column("\n".join(_heading(each[0])), width=_width(each, most), justify=justify, overflow="fold")
    cells = [[_packed(*cell, most) for cell in zip(columns[name], texts, strict=True)] for name, texts, _ in kept]
    for number, row in enumerate(zip(*cells, strict=True)):
        table.add_row(*row, style="dim" if letters and marks[number] else None)
    screen.print(table)

    notes = [caption, *(f"{letter}: {mark}" for mark, letter in letters.items())]
    if left_out:
        notes.append(f"No room for {', '.join(left_out)}; a pipe or a file gets every column.")
    screen.print("\n" + "\n".join(filter(None, notes)), style="italic")


def _packed(value: Any, text: str, width: int) -> str:
    """Break a long list between its items, since a break inside one reads as two."""
    if not isinstance(value, tuple) or cell_len(text) <= width:
        return text
    first, *names = (_broken(shown([item]), width) for item in value)
    lines = [first]
    for name in names:
        if cell_len(f"{lines[-1]}, {name},") <= width:
            lines[-1] += f", {name}"
        else:
            lines.append(name)
    return ",\n".join(lines)


def _broken(name: str, width: int) -> str:
    """Break a long `column=value` between the two, and not within a word."""
    return name if cell_len(name) < width else re.sub(r"(?<=\w)=(?=\S)", "=\n", name, count=1)


def _heading(name: str) -> list[str]:
    return name.replace("other_confidence", "other_conf.").split("_")


def _width(spelled: Column, most: int) -> int:
    name, cells, numeric = spelled
    widest = max(map(cell_len, [*_heading(name), *cells]))
    return widest if numeric else min(widest, most)


def _extent(columns: Sequence[Column], most: int) -> int:
    return sum(_width(each, most) + _GAP for each in columns)


def _too_wide(columns: Sequence[Column], room: int) -> list[str]:
    """Name the measures to leave out, each with its twin on other baskets, so that the rest fit."""
    numbers = [name for name, _, numeric in columns if numeric]
    measures = list(dict.fromkeys(name.removeprefix("other_") for name in numbers))
    # The counts imply the supports. The fifth measure, after the usual four, is the one that was asked for first.
    dispensable = ["support", *measures[:4:-1], "count", *measures[4:1:-1]]
    left_out: list[str] = []
    for measure in dispensable:
        if _extent([each for each in columns if each[0] not in left_out], _LEAST_TEXT) > room:
            left_out += [measure, f"other_{measure}"]
    return [name for name in numbers if name in left_out]
