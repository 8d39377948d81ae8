"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

from arm.reading.cells import is_list
from arm.reading.formats.records import collection, flat, has_fixed_fields
from arm.reading.formats.text_blocks import arrow_text, count, whole
from arm.reading.sheet import SAMPLE_ROWS, Plan, Room, Row, Sheet, by_columns
from arm.runtime.errors import ReadError
from arm.writing.objects import uncollected


@uncollected()
def json_sheet(name: str, head: bytes, others: Iterator[bytes], room: Room, *, named: bool) -> Sheet | None:
    """Describe JSON or JSON Lines. Return None for other text, unless the file is `named` as one of them."""
    head = re.sub(rb"\A(\s*(//|#).*)+", lambda comments: b"\n" * comments[0].count(b"\n"), head)
    first, _, rest = head.strip().partition(b"\n")
    try:
        value, is_document = json.loads(first), False
    except (ValueError, RecursionError):
        if not named and not re.match(rb'\s*(\[\s*[\[{]|[\[{]\s*\n|{\s*"[^"]*"\s*:)', head):
            return None
        value, rest, is_document = _parsed(name, whole(name, head, others, room), 1), b"", True
    if not is_list(value):
        raise ReadError(f"{name} starts with {value!r:.60}, which is neither a list nor a record. Check its format.")
    second = b"" if rest else next(filter(bytes.strip, others), b"")
    if not rest and not second and (is_document or isinstance(value, dict) or not value or any(map(is_list, value))):
        return collection(name, "JSON", value, room)
    return _lines(name, head + second, others, room)


def _parsed(name: str, source: bytes | bytearray, line: int) -> Any:
    try:
        return json.loads(source)
    except (ValueError, RecursionError) as error:
        line += getattr(error, "lineno", 1) - 1
        reason = getattr(error, "msg", "too deep or too long")
        raise ReadError(f"{name}, line {line}: this is not valid JSON ({reason}). Repair or export it again.") from None


def _numbered(blocks: Iterator[bytes]) -> Iterator[tuple[bytes, int]]:
    line = 1
    for block in blocks:
        yield block, line
        line += count(block, b"\n")


def _values(name: str, block: bytes, line: int) -> Iterator[Any]:
    return (_parsed(name, each, number) for number, each in enumerate(block.split(b"\n"), line) if each.strip())


def _lines(name: str, head: bytes, others: Iterator[bytes], room: Room) -> Sheet:
    """Describe JSON Lines. Where each line is a list, or has fields that are known by now, Arrow can parse them."""
    blocks = _numbered(chain([head], others))
    first = list(islice(_values(name, head, 1), SAMPLE_ROWS))
    sheet = collection(name, "JSON Lines", first, room)
    lists, names = sheet.layout == "basket", sheet.names or ()
    if not lists and not (isinstance(first[0], dict) and has_fixed_fields(names)):
        return collection(name, "JSON Lines", chain.from_iterable(_values(name, *each) for each in blocks), room)

    def rows(block: bytes, line: int) -> Iterator[Row]:
        for value in _values(name, block, line):
            if lists and type(value) is not list:
                raise ReadError(f"{name} mixes lists with {value!r:.60}. Make every line a list, or each a record.")
            yield value if lists else list(map(flat(name, value).get, names))

    def parsed(_: Plan, places: Sequence[int]) -> Iterator[Any]:
        # The fields of inner records have no cells here, and so no type.
        cells = {"": first} if lists else {names[at]: [each.get(names[at]) for each in first] for at in places}
        for block, line in blocks:
            types = (
                {field: arrow_text().type_of(each) for field, each in cells.items()} if by_columns(len(block)) else {}
            )
            if types and None not in types.values():
                yield partial(arrow_text().of_json_lines, block, types, places, rows(block, line))
            else:
                yield rows(block, line)

    return sheet._replace(blocks=parsed)
