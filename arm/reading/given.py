"""The keywords of `arm.read`, checked and put into a schema."""

import codecs
import os
from collections.abc import Iterable, Mapping
from typing import Any

from arm.data.schema import Schema
from arm.keywords import READING, check_known, checked
from arm.reading.cells import text
from arm.reading.sheet import SPACES, WHOLE_LINES
from arm.runtime.dependencies import require
from arm.runtime.errors import OptionError, suggestion
from arm.runtime.messages import Option

LAYOUTS = ("basket", "id-basket", "long", "one-hot", "list", "table")

_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": SPACES, "\\s+": SPACES, "comma": ",", "semicolon": ";"}
_SEPARATORS |= {"none": WHOLE_LINES, WHOLE_LINES: WHOLE_LINES}
_LEAVE_THE_DETAILS = {"encoding", "sep", "sheet", "where", "amount", "drop", "ignore_case", "decimal", "dayfirst"}


def given_schema(keywords: Mapping[str, Any]) -> Schema:
    """Return what the user has settled. Keywords overrule the same fields of a `schema` that comes with them."""
    check_known(keywords, READING)
    fields = {name: value for name, value in keywords.items() if value is not None}
    base = fields.pop("schema", Schema())
    base = _stored(os.fsdecode(base)) if isinstance(base, str | os.PathLike) else base
    base = Schema.from_dict(base) if isinstance(base, Mapping) else base
    if not isinstance(base, Schema):
        raise OptionError(Option("schema"), f" takes the schema of other baskets, not {base!r:.60}.")
    base = _with_catalogue(base, fields.pop("catalogue", None), fields.pop("level", None))
    if base.format and fields.keys() <= _LEAVE_THE_DETAILS:
        return _checked(base._replace(**fields))
    inherited: dict[str, Any] = base.keywords() | ({"code": None} if "item" in fields else {})
    return _checked(Schema(**inherited | fields).catalogued_as(base))


def _with_catalogue(schema: Schema, source: Any, level: Any) -> Schema:
    if source is None and level is None and not schema.catalogue and not schema.level:
        return schema
    require("numpy", "A catalogue")
    from arm.reading import catalogue

    levels = tuple(map(str, _several(schema.level if level is None else level)))
    return catalogue.checked(schema._replace(level=levels, **({} if source is None else catalogue.loaded(source))))


def _stored(path: str) -> Any:
    """Return the schema that a saved result keeps, or the fields in a JSON file."""
    import json

    try:
        with open(path, "rb") as file:
            if not file.peek(4).startswith(b"PAR1"):
                return json.load(file)
    except (OSError, ValueError) as error:
        problem = f"Cannot take a schema from {path}: {getattr(error, 'strerror', None) or 'it is not JSON'}. Give "
        raise OptionError(problem, Option("schema"), " a saved result, or the JSON of Schema.to_dict().") from None
    require("pyarrow", f"Reading {path}")
    from arm.saving import opener

    with opener.opened(path) as saved:
        schema = saved.origin.reading.schema
    if not schema:
        raise OptionError(f"{path} was saved without a schema. Mine its input again, and save that.")
    return schema


def _checked(given: Schema) -> Schema:
    if given.layout not in (None, "arma", *LAYOUTS):
        hint = suggestion(given.layout, LAYOUTS) or f" The layouts are {', '.join(LAYOUTS)}."
        raise OptionError(f"There is no layout {given.layout!r}.{hint}")
    for name in ("header", "dayfirst"):
        if (value := getattr(given, name)) not in (None, True, False):
            raise OptionError(Option(name), f" must be True, False or None, not {value!r}.")
    for name in ("where", "amount"):
        if not isinstance(value := getattr(given, name), str | None):
            raise OptionError(Option(name), f' takes an expression as text, such as "Price > 0", not {value!r:.60}.')
    if given.decimal not in (None, ".", ","):
        raise OptionError(Option("decimal"), f" must be '.' or ',', not {given.decimal!r}.")
    if checked("bins", given.bins) == 1:
        raise OptionError(Option("bins"), " must be at least 2.")
    keeps_returns = given.quantity is False or str(given.quantity).lower() == "none"
    return given._replace(
        basket=tuple(map(str, _several(given.basket))),
        item=tuple(map(str, _several(given.item))),
        drop=tuple(map(text, _several(given.drop))),
        quantity=False if keeps_returns and given.quantity is not None else given.quantity,
        group=None if given.group is None else str(given.group),
        skip=checked("skip", given.skip),
        bins=checked("bins", given.bins),
        sep=_separator(given.sep),
        encoding=_encoding(given.encoding),
    )


def _several(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else (value,)


def _separator(sep: Any) -> str | None:
    if sep is None:
        return None
    if not isinstance(sep, str) or not sep or (sep not in _SEPARATORS and set(sep) & set('"\r\n')):
        raise OptionError(Option("sep"), f" cannot be {sep!r}. Give the text between cells, such as ';', tab or space.")
    return _SEPARATORS.get(sep, sep.strip(" ") or SPACES)


def _encoding(encoding: Any) -> str | None:
    if encoding is None:
        return None
    try:
        "".encode(encoding)
        return codecs.lookup(encoding).name
    except (LookupError, TypeError, ValueError):
        raise OptionError(Option("encoding", encoding), " is unknown. Try one such as cp1252, utf-16 or gbk.") from None
