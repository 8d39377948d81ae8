"""What one cell says. Both loaders ask here, so they cannot disagree."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from arm.runtime.errors import ReadError

LISTS = (list, tuple, set, frozenset, dict)
NULLS = frozenset({"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "None", "NULL", "null", "\\N", "?"})
"""How programs spell a missing value. As a product's name, each is kept."""
NULL_PATTERN = "|".join(sorted(map(re.escape, NULLS)))
TIME_OF_DAY = r"[T ]*\d\d?:\d\d.*"

_FLAGS = dict.fromkeys(["1", "1.0", "true", "t", "yes", "y", "x", "✓", "✔", "wahr", "vrai", "verdadero"], True)
_FLAGS |= dict.fromkeys(["0", "0.0", "false", "f", "no", "n", "-", "", "falsch", "faux", "falso"], False)
_FLAGS |= dict.fromkeys(["ja", "oui", "si", "sí", "sì", "sim", "ya", "evet", "tak", "да", "是", "present"], True)
_FLAGS |= dict.fromkeys(["nein", "nee", "non", "nao", "não", "tidak", "hayir", "nie", "нет", "否", "absent"], False)
_FLAGS |= dict.fromkeys(map(str.lower, NULLS), False)
_LOOKALIKES = {0xA0: " ", 0x202F: " ", 0xFEFF: "", 0x200B: ""}
_LOOKALIKES |= {code + 0xFEE0: chr(code) for code in range(128) if chr(code).isalnum()}
_NUMBER = r"([-+\u2212(]?)[$€£]?([\d.,' \xa0\u202f]*\d\.?)(?:[eE][-+]?\d+)?([-)]?)"
_DATE = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?\b|\d\d?:\d\d"
    r"|\d\d?[- ][A-Z][a-z]{2,8}[- ,]+\d\d|[A-Z][a-z]{2,8} \d\d?,? \d{4}"
)


def missing(value: Any) -> bool:
    """Tell whether a typed value is None, NaN or one of pandas' own kinds of nothing."""
    return value is None or type(value).__name__ == "NAType" or (not is_list(value) and bool(value != value))


def is_list(value: Any) -> bool:
    """Tell whether a typed value is a collection."""
    return isinstance(value, LISTS) or getattr(value, "ndim", 0) > 0


def text(value: Any) -> str:
    """Return any cell as trimmed text, which is the form in which layouts are judged and keys compared.

    >>> [text(value) for value in (" a ", None, float("nan"), 17850.0, ["x"])]
    ['a', '', '', '17850', '[…]']
    """
    if isinstance(value, str):
        return value.strip()
    if type(value) is int:
        return str(value)
    if is_list(value):
        return "[…]"
    if missing(value):
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def normalised(name: str) -> str:
    """Return text trimmed and in one Unicode form, so that names which look the same are the same.

    NFKC would also rewrite ™, ½ and ㎡, so of its changes only those to spaces and full-width letters are made.
    """
    if name.isascii():
        return str(name.strip())
    from unicodedata import normalize

    return normalize("NFC", name.translate(_LOOKALIKES).strip())


def unbracketed(cell: str) -> str:
    """Return an item without the brackets and quotes of the list that it was cut from."""
    return cell.strip().strip("[]{}").strip().strip("'")


def uncounted(cell: str) -> str:
    """Return an item without the quantity that a list gives with it.

    >>> [uncounted(cell) for cell in ("2 x tea", "2x tea", "tea x2", "tea=0.5", "xylophone")]
    ['tea', 'tea', 'tea', 'tea', 'xylophone']
    """
    return re.sub(r"^\s*\d+ ?[x\u00d7] | [x\u00d7] ?\d+\s*$|=[\d.]+\s*$", "", cell, count=1)


TRIMS = {"brackets": unbracketed, "counts": uncounted}
"""What a schema's `trim` can cut from each item."""


def key_text(value: Any) -> str:
    """Return a cell as the text by which keys are compared."""
    return normalised(text(value))


def is_number(cell: str) -> bool:
    """Tell whether text is a number, with either decimal mark."""
    return cell.isdigit() or (not cell[:1].isalpha() and " " not in cell and re.fullmatch(_NUMBER, cell) is not None)


def is_date(cell: str) -> bool:
    """Tell whether text starts with a date or a time of day."""
    return len(cell) > 4 and any(map(str.isdigit, cell[:11])) and re.match(_DATE, cell) is not None


def is_flag(cell: str) -> bool:
    """Tell whether text spells yes, no or nothing."""
    return cell.lower() in _FLAGS


def positive(cell: str) -> bool | None:
    """Tell whether text is a number above zero, or return None where it is no number. A unit may follow.

    >>> [positive(cell) for cell in ("1,5", "0,00", "-2", "(2)", "2-", "3 kg", "many")]
    [True, False, False, False, False, True, None]
    """
    if cell.isdecimal():
        return bool(cell.strip("0"))
    number = None if cell[:1].isalpha() else re.fullmatch(_NUMBER + r"(?: ?[^\W\d]+\.?)?", cell)
    return number and number[1] in ("", "+") and not number[3] and bool(number[2].strip("0.,' \xa0\u202f"))


def present(value: Any) -> bool | None:
    """Tell whether a cell of a one-hot table says that its item is there, or return None where it says neither."""
    cell = key_text(value).lower()
    return _FLAGS[cell] if cell in _FLAGS else positive(cell)


def returned(value: Any) -> bool:
    """Tell whether a quantity is zero or less. A blank one is not."""
    return positive(key_text(value)) is False


def day(value: Any) -> str:
    """Return a date without its time of day."""
    return re.sub(TIME_OF_DAY, "", text(value))


def negative(value: Any) -> bool:
    """Tell whether a sum of money is below zero."""
    cell = text(value)
    signed = "-" in cell or cell.startswith(("(", "\u2212"))
    return signed and positive(cell) is not True and re.search("[1-9]", cell) is not None


def padding(rows: Sequence[Any]) -> str:
    """Return a word for nothing that fills rows up to one length. It stands twice, and only at their ends."""
    if set(map(type, rows)) != {list} or len(set(map(len, rows))) > 1 or len(rows[0]) < 2:
        return ""
    ends = Counter(last for *_, before, last in rows if type(last) is type(before) is str and last == before in NULLS)
    word = max(ends, key=ends.__getitem__, default="")
    marked = ([type(cell) is str and cell == word for cell in row] for row in (rows if word else ()))
    return word if all(marks == sorted(marks) for marks in marked) else ""


def not_an_item(where: str, values: Iterable[Any]) -> ReadError:
    """Return the error for values among which one cannot be hashed."""
    culprit = next((value for value in values if is_list(value)), "a value")
    return ReadError(
        f"{where}: {culprit!r:.60} cannot be an item. An item is a name or a number; flatten what is nested."
    )


def is_flat(kind: Any) -> bool:
    """Tell whether an Arrow type, or that of a dictionary's values, is one of single plain values."""
    name = str(kind).removeprefix("dictionary<values=")
    return name.startswith(("string", "large_string", "int", "uint", "double", "float", "bool", "date", "time", "null"))


def arrow_values(column: Any) -> list[Any]:
    """Return an Arrow column as Python's values. A map, which Arrow gives as pairs, becomes a dict."""
    values: list[Any] = column.to_pylist()
    return [pairs and dict(pairs) for pairs in values] if str(column.type).startswith("map<") else values
