"""Results for a person to read: numbers in words, aligned tables, and the preview of the first rows."""

from collections.abc import Sequence
from typing import Any

from arm.data.baskets import Origin
from arm.display.names import shown, visible

Column = tuple[str, Sequence[str], bool]
"""A name, the cells, and whether they are numbers."""

_ROWS = 10
_WIDEST = 60
_DECIMALS = {"expected": 1, "excess": 1, "ratio": 2, "amount": 2, "excess_amount": 2}


def cell(value: Any, decimals: int = 4) -> str:
    """Spell a value for a person: a tuple as its items, a count with commas, a ratio with four decimals.

    >>> cell(("bread", "milk")), cell(2513), cell(0.25552), cell(3e-9)
    ('bread, milk', '2,513', '0.2555', '3.0e-09')
    """
    if isinstance(value, tuple):
        return shown(value)
    if isinstance(value, float):
        return f"{value:.1e}" if 0 < abs(value) < 1e-4 else f"{value:,.{decimals if abs(value) < 1000 else 0}f}"
    return f"{value:,}" if isinstance(value, int) else visible(str(value))


def counted(amount: int, noun: str) -> str:
    """Spell an amount of something.

    >>> counted(1, "rule"), counted(5668, "rule")
    ('1 rule', '5,668 rules')
    """
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def against_chance(count: int, expected: float) -> str:
    """Set a count beside the number of baskets that chance gives.

    >>> against_chance(2000, 1234.4), against_chance(1, 2.34)
    ('2,000 baskets, where chance gives 1,234', '1 basket, where chance gives 2.3')
    """
    return f"{counted(count, 'basket')}, where chance gives {roughly(expected)}"


def roughly(expected: float) -> str:
    """Round the number of baskets that chance gives."""
    return "almost none" if expected < 0.05 else f"{expected:,.{0 if expected >= 3 else 1}f}"


def headline(amount: int, origin: Origin) -> str:
    """Say how many itemsets were found, in what, and at which threshold."""
    query = origin.query
    found = counted(amount, f"{query.only} itemset" if query.only else "itemset")
    least = f" at support >= {query.min_support:.4g} (count {query.min_count(origin.total):,})"
    if query.min_support > 1:
        least = ", which are fewer than the minimum count"
    found += ", chosen from those" * query.thinned
    return f"{found}{with_items(origin)} in {counted(origin.total, 'basket')}{least if query.min_support else ''}"


def with_items(origin: Origin) -> str:
    """Say which items a result had to hold one of, as in " with jam or tea", or nothing where any would do."""
    names = [shown([origin.labels[item]]) for item in sorted(origin.query.containing or ())]
    return f" with {' or '.join(names)}" if names else ""


def column(name: str, values: Any) -> Column:
    """Spell each value of a sequence or a NumPy array."""
    listed = values.tolist() if hasattr(values, "tolist") else values
    return name, [cell(x, _DECIMALS.get(name, 4)) for x in listed], all(isinstance(x, int | float) for x in listed)


def aligned(columns: Sequence[Column]) -> list[str]:
    """Return the lines of a table, with text at the left of its column and numbers at the right."""
    padded = []
    for name, cells, numeric in columns:
        widest = max(map(_width, [name, *cells]))
        gaps = [(text, " " * (widest - _width(text))) for text in (name, *cells)]
        padded += [[gap + text if numeric else text + gap for text, gap in gaps]] if widest else []
    return ["  ".join(row).rstrip() for row in zip(*padded, strict=True)]


def _width(text: str) -> int:
    """Return the places that a text takes in a terminal."""
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(1 + (east_asian_width(c) in "WF") for c in text if not combining(c))


class Previewed:
    """Shows its caption and its first rows, as text for `repr` and as HTML in a notebook."""

    @property
    def caption(self) -> str:
        """What the rows are, in words."""
        raise NotImplementedError

    def shown(self, rows: int | None = None) -> dict[str, Any]:
        """Return the first rows, or all, as the columns that a person reads."""
        raise NotImplementedError

    def _preview(self) -> tuple[dict[str, Any], int]:
        """Return the rows to show, and the number of rows in all."""
        total = len(self)  # type: ignore[arg-type]
        return self.shown(None if total <= 2 * _ROWS else _ROWS), total  # so that a top 20 shows whole

    def _spelled(self) -> tuple[list[Column], str]:
        rows, total = self._preview()
        columns = [column(name, values) for name, values in rows.items()]
        rest = total - len(columns[0][1])
        return columns, f"... and {rest:,} more" if rest else ""

    def __repr__(self) -> str:
        columns, rest = self._spelled()
        short = [(name, list(map(_shortened, cells)), numeric) for name, cells, numeric in columns if cells]
        return "\n".join(filter(None, [visible(self.caption), *aligned(short), rest]))

    def _repr_html_(self) -> str:
        from html import escape

        (columns, rest), tagged = self._spelled(), []
        for name, cells, numeric in columns:
            style = f'style="text-align: {"right" if numeric else "left"}"'
            tagged.append([f"<th {style}>{escape(name)}</th>", *(f"<td {style}>{escape(x)}</td>" for x in cells)])
        head, *body = (f"<tr>{''.join(row)}</tr>" for row in zip(*tagged, strict=True))
        # The classes keep a notebook from typesetting what stands between two dollar signs.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(visible(self.caption))}</p>'
            f"<table><thead>{head}</thead><tbody>{''.join(body)}</tbody></table><p>{rest}</p></div>"
        )


def _shortened(text: str) -> str:
    return text if len(text) <= _WIDEST else text[: _WIDEST - 3] + "..."
