"""A report on baskets and their rules, as one HTML file that works offline."""

from typing import TYPE_CHECKING

from arm.runtime.dependencies import require

if TYPE_CHECKING:
    from arm.api.rules import Rules
    from arm.data.baskets import Baskets
    from arm.writing.files import Path


def write(
    rules: "Rules",
    path: "Path",
    *,
    baskets: "Baskets | None" = None,
    title: str | None = None,
    command: str | None = None,
) -> None:
    """Write the report, whole or not at all. For rules from `Rules.evaluate`, it marks what did not last.

    Parameters
    ----------
    baskets
        The baskets that were mined, for rules from a saved file. With them the page opens with their patterns, and
        without them with the best rules. Other rules know their baskets.
    title, command
        The name of the data, and the command or code that makes this report again.
    """
    for module in ("numpy", "jinja2"):
        require(module, "The report")
    from arm.display import names
    from arm.report.page import render
    from arm.writing.files import replacing

    with replacing(path) as file:
        file.write(names.utf8(render(rules, baskets, title, command)))
