"""Drawing into a .png or .svg file. A figure is made without pyplot, so it needs no display."""

import os
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from arm.runtime.dependencies import require
from arm.runtime.errors import OptionError
from arm.writing.files import Path, replacing

_STYLE: Any = {
    # Okabe and Ito's colours, which colour-blind readers can tell apart. The markers do the same in print.
    "axes.prop_cycle": "cycler(color=['#0072B2', '#D55E00', '#009E73', '#CC79A7', '#E69F00', '#56B4E9', '#000000'])"
    " + cycler(marker=['o', 's', '^', 'D', 'v', 'P', 'X'])",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlesize": "medium",
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "text.parse_math": False,  # a name with dollar signs is text
    "svg.fonttype": "none",
    "svg.hashsalt": "arm",  # the same result gives the same file
}


def format_of(path: Path, endings: Sequence[str]) -> str:
    """Return the one of these endings that a file's name has."""
    if (ending := os.path.splitext(path)[1].lower()) not in endings:
        raise OptionError(f"The format of {os.fspath(path)} is told by its ending. End it in {' or '.join(endings)}.")
    return ending


def checked_format(path: Path) -> str:
    """Return the format that a picture's name asks for, once it is known that pictures can be made."""
    require("matplotlib", "Drawing a picture")
    return format_of(path, (".png", ".svg"))[1:]


@contextmanager
def picture(path: Path, caption: str) -> Iterator[Any]:
    """Give a matplotlib figure to draw on, and then save it, whole or not at all."""
    format = checked_format(path)
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context(_STYLE), replacing(path) as file:
        yield (figure := Figure(figsize=(8, 4.5), dpi=130, layout="constrained"))
        figure.supxlabel(textwrap.fill(caption, int(14 * figure.get_figwidth())), fontsize="small", color="#555555")
        figure.savefig(file, format=format, metadata={"Date": None} if format == "svg" else None)
