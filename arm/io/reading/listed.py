"""Cells that hold a whole basket: delimited text, JSON, a Python list or a typed list."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from arm.io.reading.cells import NULLS, is_list, is_number, present, returned, text
from arm.io.reading.headings import BARE_NAME, LAST_RESORT, role
from arm.io.reading.options import SPACES

RETURNED = object()
"""Stands in for an item whose quantity is zero or less."""


def bracketed(cell: str) -> bool:
    """Tell whether text is written as a list or a set."""
    if cell[:1] + cell[-1:] in ("[]", "{}"):
        inside = cell[1:-1].lstrip()
        return inside.startswith(('"', "'", "[", "{")) or cell[-1] not in inside  # "[new] mug [blue]" is a name
    return cell.startswith(("('", "frozenset(")) or cell in ("()", "set()")


def delimiter(cells: Sequence[str]) -> str | None:
    """Return the text that parts the items in these cells, or None where they seem to hold one item each."""
    distinct = set(cells) - {""}
    counts = {mark: sum(mark in cell for cell in distinct) for mark in ("\n", "|", ";", ",", " / ", " + ")}
    most = max(counts.values())
    # Names often hold a comma, and seldom any of the others.
    mark = next(mark for mark, count in counts.items() if 2 * count >= most)
    if most and 4 * most >= len(distinct):
        return mark
    words = [word for cell in distinct for word in cell.split()]
    coded = all(len(word) == 1 or any(map(str.isdigit, word)) for word in words)
    return SPACES if len(words) > len(distinct) and (coded or len(set(words)) < len(distinct)) else None


def combinations(cells: Sequence[str], mark: str) -> bool:
    """Tell whether cells are combinations of items, rather than names that happen to hold the mark.

    In lists, what comes first in one cell comes later in another. In "Milk, whole" and "Tea, green" it never does.
    """
    lists = [[part.strip() for part in cell.split(mark)] for cell in set(cells)]
    first, later = {parts[0] for parts in lists}, {part for parts in lists for part in parts[1:]}
    if mark == SPACES:
        return 2 * len(first & later) > len(first) and (len(first | later) < len(lists) or all(map(is_number, later)))
    return 4 * len(first & later) >= len(first)


def members(value: Any, mark: str) -> Iterable[Any]:
    """Return the items in one cell. Text that opens a list which cannot be parsed is a ValueError.

    >>> members("a; b", ";"), members("['a, b', 7]", ","), members("{a,b}", ",")
    (['a', ' b'], ['a, b', '7'], ['a', 'b'])
    """
    if is_list(value):
        return _typed(value)
    if not isinstance(value, str):
        return [value]
    cell = value.strip()
    if not bracketed(cell):
        if cell.startswith(("['", '["', "[{")):
            raise ValueError(cell)
        return [] if cell in NULLS - {"NA"} else [_uncounted(piece) for piece in _split(value, mark)]
    inside = cell.removeprefix("frozenset").removeprefix("set")[1:-1].strip("{} ")
    names = inside[1:-1].split("', '")
    if inside[:1] == inside[-1:] == "'" and inside.count("'") == 2 * len(names) and "\\" not in inside:
        return names  # how Python prints most lists, and far quicker to split than to parse
    if not inside.startswith("'") and '"' not in inside and ":" not in inside:
        return _split(inside, SPACES if "," not in inside and all(map(is_number, inside.split())) else ",")
    return [
        item if item is RETURNED or is_list(item) else text(item)
        for item in _typed(_literal(cell.replace("\xa0", " ")))
    ]


def _split(cell: str, mark: str) -> list[str]:
    return cell.split(None if mark == SPACES else mark)


def _uncounted(piece: str) -> str:
    """Strip a number and a multiplication sign from before a name, which is how web shops list an order."""
    count, times, name = piece.partition("\N{MULTIPLICATION SIGN}")
    return name if times and name.startswith(" ") and count.lstrip().isdigit() else piece


def _literal(cell: str) -> Any:
    import ast
    import csv
    import json
    import re
    import warnings

    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        pass
    if cell[0] == "{" and "'" not in cell and '":' not in cell:  # an array as PostgreSQL writes it
        return next(csv.reader([cell[1:-1].replace("\n", " ")], escapechar="\\", skipinitialspace=True))
    # NumPy prints an array without commas, and Python would join such neighbours into one string.
    source = re.sub(r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")(\s+(?=['"]))?""", lambda m: m[1] + "," * bool(m[2]), cell)
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = ast.literal_eval(source.removeprefix("frozenset"))
    except (SyntaxError, TypeError, RecursionError, MemoryError) as error:
        raise ValueError(cell) from error
    return parsed if is_list(parsed) else [parsed]


def _typed(values: Any) -> list[Any]:
    if isinstance(values, Mapping):
        return [name for name, amount in values.items() if present(amount) is not False]
    return [_named(value) if isinstance(value, Mapping) else value for value in values]


def _named(line: Mapping[Any, Any]) -> Any:
    """Return the item of one line of an order, such as {"name": "tea", "quantity": 2}."""
    roles = [(role(str(field)), value) for field, value in line.items()]
    if any(found.kind == "quantity" and returned(value) for found, value in roles):
        return RETURNED
    # Within a line, a bare "name" can only be the product's.
    names = [(0 if found.rank == BARE_NAME else found.rank, value) for found, value in roles if found.kind == "item"]
    names += [(LAST_RESORT - 1, value) for found, value in roles if found.kind == "id"]
    name = min(names, key=lambda pair: pair[0])[1] if names else line
    return _named(name) if name is not line and isinstance(name, Mapping) else name
