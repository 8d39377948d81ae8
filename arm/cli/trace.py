"""`--trace` and `--plot`: showing how a small job was worked out."""

from collections.abc import Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any

from arm.api.itemsets import Itemsets
from arm.api.placement import Placement
from arm.cli.running import check_output
from arm.cli.terminal import put, say
from arm.keywords import HOW, MEANS
from arm.runtime.errors import OptionError


def add_flags(group: Any) -> None:
    """Add both flags to a parser, or to one of its groups."""
    group.add_argument("--trace", action="store_true", default=None, help="print the algorithm's tables, step by step")
    group.add_argument("--plot", metavar="FILE", help="draw the lattice of a few items: .png or .svg")


def printer(stream: str) -> Any:
    """Return the `trace` that prints on "stdout" or "stderr"."""
    return SimpleNamespace(write=partial(put, stream=stream))


def check_plot(path: str | None, inputs: Sequence[str]) -> None:
    """Refuse, before any work is done, a picture that could not be written."""
    if path is not None:
        from arm.report.pictures import checked_format

        checked_format(path)
        check_output(path, inputs)


def plot(path: str | None, placement: Placement, found: Itemsets, keywords: dict[str, Any]) -> None:
    """Given a path, draw the lattice of the job that gave `found`, with the strategies that `keywords` name."""
    if path is None:
        return
    from arm.report import lattice

    if not placement.in_memory:
        raise OptionError("A lattice needs all the baskets in memory. Leave out --plot, or use a smaller input.")
    query, baskets = found.origin.query, placement.first
    support = min(found.table.counts) / len(baskets) if query.top and found else query.min_support
    how = {name: value for name, value in keywords.items() if name in HOW or name in MEANS}
    lattice.draw(baskets, path, min(support, 1) or 1, max_length=query.max_length, **how)
    say(f"Drew the lattice in {path}.")
