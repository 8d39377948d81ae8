"""Cells that hold a whole basket: delimited text, JSON, a Python list or a typed list."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from enum import Enum
from typing import Any

from arm.reading.cells import NULLS, is_list, is_number, present, returned, text
from arm.reading.headings import BARE_NAME, LAST_RESORT, role
from arm.reading.sheet import SPACES


class NoItem(Enum):
    """Stands in for a line of an order that gives no item, and says why."""

    RETURNED = "return"
    NAMELESS = "blank name"


Rank = tuple[int, ...]

_SCALARS = frozenset({str, int})


def bracketed(cell: str) -> bool:
    """Tell whether text is written as a list or a set."""
    if cell[:1] + cell[-1:] in ("[]", "{}"):
        inside = cell[1:-1].lstrip()
        return inside.startswith(('"', "'", "u'", "[", "{")) or cell[-1] not in inside  # "[new] mug [blue]" is a name
    return cell.startswith(("('", "frozenset(")) or cell in ("()", "set()")


def members(value: Any, mark: str, rank: Rank | None = None) -> Iterable[Any]:
    """Return the items in one cell. Text that opens a list which cannot be parsed is a ValueError.

    >>> members("a; b", ";"), members("['a, b', 7]", ","), members("{a,b}", ",")
    (['a', ' b'], ['a, b', '7'], ['a', 'b'])
    """
    if type(value) is list and _SCALARS.issuperset(map(type, value)):
        return value
    if not isinstance(value, str):
        return _typed(value, rank) if is_list(value) else [value]
    cell = value.strip()
    if not bracketed(cell):
        if cell.startswith(("['", "[u'", '["', "[{")):
            raise ValueError(cell)
        return [] if cell in NULLS and cell != "NA" else _split(value, mark)
    inside = cell.removeprefix("frozenset").removeprefix("set")[1:-1].strip("{} ")
    names = inside[1:-1].split("', '")
    if inside[:1] == inside[-1:] == "'" and inside.count("'") == 2 * len(names) and "\\" not in inside:
        return names  # how Python prints most lists, and far quicker to split than to parse
    if not inside.startswith(("'", "u'")) and '"' not in inside and ":" not in inside:
        return _split(inside, SPACES if "," not in inside and all(map(is_number, inside.split())) else ",")
    items = _typed(_literal(cell.replace("\xa0", " ")), rank)
    return [item if isinstance(item, NoItem) or is_list(item) else text(item) for item in items]


def _split(cell: str, mark: str) -> list[str]:
    return cell.split(None if mark == SPACES else mark)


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


def _typed(values: Any, rank: Rank | None) -> list[Any]:
    if isinstance(values, Mapping):
        return [name for name, amount in values.items() if present(amount) is not False]
    return [_named(value, rank) if isinstance(value, Mapping) else value for value in values]


def naming(cells: Iterable[Any]) -> Rank | None:
    """Return the rank of the best field that the lines of some orders have for their items."""
    ranks: set[Rank] = set()
    for cell in cells:
        if isinstance(cell, str) and "{" in cell and ":" in cell and bracketed(cell.strip()):
            with suppress(ValueError):  # the loader says which cell it is
                cell = _literal(cell.strip())
        if is_list(cell) and isinstance(next(iter(cell), None), Mapping):
            ranks.update(rank for line in cell if isinstance(line, Mapping) for rank in _names(line))
    return min(ranks, default=None)


def _named(line: Mapping[Any, Any], rank: Rank | None) -> Any:
    """Return the item of one line of an order, such as {"name": "tea", "quantity": 2}.

    A line that lacks the field in which the others have their names has no item. Its id is no name.
    """
    if any(role(str(field)).kind == "quantity" and returned(value) for field, value in line.items()):
        return NoItem.RETURNED
    names = _names(line)
    if rank is None:
        return names[min(names)] if names else line
    return names.get(rank, NoItem.NAMELESS)


def _names(line: Mapping[Any, Any]) -> dict[Rank, Any]:
    """Return what could name the item of a line, by the ranks of the fields that lead to it. The least is the best."""
    names: dict[Rank, Any] = {}
    roles = {field: role(str(field)) for field in line}
    others = [field for field, each in roles.items() if each.kind not in ("quantity", "price", "amount")]
    for field, value in line.items():
        kind, rank = roles[field]
        if not kind and others == [field]:  # whatever it is called, it is what the quantity counts
            kind = "id"
        if kind in ("item", "id"):
            # Within a line, a bare "name" can only be the product's.
            rank = LAST_RESORT - 1 if kind == "id" else 0 if rank == BARE_NAME else rank
            inner = _names(value) if isinstance(value, Mapping) else {(0,): value} if text(value) else {}
            for path, name in inner.items():
                names.setdefault((rank,) if path == (0,) else (rank, *path), name)
    return names
