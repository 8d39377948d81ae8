"""Streams of rows or of records, which is what JSON, JSON Lines and Python's own collections hold."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

from arm.reading.cells import is_list, missing
from arm.reading.headings import KEYS, role
from arm.reading.sheet import SAMPLE_ROWS, Room, Row, Sheet, sheet_of
from arm.runtime.errors import ReadError

_BYTES_PER_FIELD = 150


def collection(name: str, form: str, values: Iterable[Any], room: Room) -> Sheet:
    """Describe a mapping, or an iterable of records, of baskets or of delimited texts."""
    if isinstance(values, Mapping):
        return _mapping(name, form, values, room)
    rest = iter(values)
    first = list(islice(rest, SAMPLE_ROWS))
    everything = chain(first, rest)
    if any(isinstance(value, Mapping) for value in first):
        return _records(name, form, first, rest, room)
    if any(isinstance(value, str) for value in first) and not any(map(is_list, first)):
        return sheet_of(name, form, ([value] for value in everything), names=["items"], layout="list")
    if first and isinstance(first[0], tuple) and hasattr(first[0], "_fields"):
        return sheet_of(name, form, everything, names=first[0]._fields)
    rows = (basket_of(name, number, value) for number, value in enumerate(everything, 1))
    headed = bool(first) and isinstance(first[0], list | tuple) and is_heading(first[0])
    return sheet_of(name, form, rows, layout=None if headed else "basket")


def is_heading(row: Row) -> bool:
    """Tell whether the first of some lists is surely a header, as in the rows of `csv.reader`, and not a basket."""
    keyed = [
        cell for cell in row[:20] if isinstance(cell, str) and cell.lower().endswith(("id", "no", "order", "number"))
    ]
    return any(role(cell).kind in KEYS for cell in keyed) and any(role(str(cell)).kind == "item" for cell in row[:20])


def basket_of(name: str, number: int, value: Any) -> list[Any]:
    """Return one basket as a list. Text is never taken for a basket of letters."""
    if type(value) is list:
        return value
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
        return list(value.tolist() if hasattr(value, "tolist") else value)
    if missing(value):
        return []
    raise ReadError(f"In {name}, basket {number} is {value!r:.60}, not a list of items. Give each basket as a list.")


def _mapping(name: str, form: str, mapping: Mapping[Any, Any], room: Room) -> Sheet:
    values = list(mapping.values())
    if {"columns", "data"} <= mapping.keys() and all(isinstance(mapping[key], list) for key in ("columns", "data")):
        rows = (basket_of(name, number, row) for number, row in enumerate(mapping["data"], 1))
        return sheet_of(name, form, rows, names=mapping["columns"])
    nested = [value for value in values if isinstance(value, list) and value and isinstance(value[0], list | Mapping)]
    kinds = {role(str(key)).kind for key in islice(mapping, 200)}
    sized = all(is_list(value) for value in values) and len(set(map(len, values))) == 1
    if sized and len(values) > 1 and (("item" in kinds and kinds & set(KEYS)) or _flag_columns(values)):
        columns = [value.values() if isinstance(value, Mapping) else value for value in values]
        return sheet_of(name, form, zip(*columns, strict=True), names=list(mapping))
    if len(nested) == 1 and (len(values) == 1 or not all(isinstance(value, list) for value in values)):
        is_order = kinds & set(KEYS) and any(
            mapping[key] is nested[0] and role(str(key)).kind == "item" for key in mapping
        )
        if not is_order:
            return collection(name, form, nested[0], room)  # a wrapper, such as {"orders": [...], "page": 1}
    if len(values) == 1 and isinstance(values[0], Mapping) and all(map(is_list, values[0].values())):
        return _mapping(name, form, values[0], room)
    if "item" in kinds and not all(map(is_list, values)):
        return collection(name, form, [mapping], room)
    if values and all(isinstance(value, Mapping) for value in values):
        return collection(name, form, values, room)
    return sheet_of(name, form, mapping.items(), names=["id", "items"], layout="list")


def _flag_columns(columns: list[Any]) -> bool:
    """Tell whether the values of a mapping are the columns of a one-hot table, rather than baskets by their ids."""
    if isinstance(columns[0], Mapping):
        return all(isinstance(each, Mapping) for each in columns) and list(columns[0])[:2] in (["0", "1"], [0, 1])
    cells = list(chain.from_iterable(columns))
    return all(not is_list(cell) and not missing(cell) and cell in (0, 1) for cell in cells) and len(columns[0]) > 2


def flat(name: str, record: Any) -> Mapping[Any, Any]:
    """Lift the fields of inner records, so that {"order": {"id": 1}} has the field "order.id"."""
    if type(record) is not dict and not isinstance(record, Mapping):
        raise ReadError(f"{name} mixes records with {record!r:.60}. Make every entry a record, or every one a list.")
    if dict not in map(type, record.values()):
        return record
    lifted = {}
    for field, value in record.items():
        amounts = (
            isinstance(value, dict) and role(str(field)).kind == "item" and not any(role(str(k)).kind for k in value)
        )
        inner = isinstance(value, dict) and not amounts
        lifted.update({f"{field}.{key}": each for key, each in value.items()} if inner else {field: value})
    return lifted


def has_fixed_fields(fields: Collection[Any]) -> bool:
    """Tell whether some field holds the items. If none does, the fields may be items, and any record can add one."""
    return len(fields) < 200 and any(role(str(field)).kind == "item" for field in fields)


def _records(name: str, form: str, first: list[Any], rest: Iterator[Any], room: Room) -> Sheet:
    sample = [flat(name, record) for record in first]
    later = (flat(name, record) for record in rest)
    fields = dict.fromkeys(chain.from_iterable(sample))
    if has_fixed_fields(fields):
        return sheet_of(name, form, (list(map(r.get, fields)) for r in chain(sample, later)), names=list(fields))
    held = 0
    for record in later:
        sample.append(record)
        room.check(name, held := held + _BYTES_PER_FIELD * len(record))
    fields = dict.fromkeys(chain.from_iterable(sample))
    return sheet_of(name, form, (list(map(record.get, fields)) for record in sample), names=list(fields))
