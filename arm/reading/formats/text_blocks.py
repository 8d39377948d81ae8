"""Cutting a stream into blocks of whole lines, as UTF-8 with one kind of line end."""

import re
from collections.abc import Iterator
from importlib import import_module
from itertools import chain, repeat
from typing import IO, Any

from arm.reading.sheet import SAMPLE_ROWS, Room
from arm.runtime import engine
from arm.runtime.errors import ReadError

LONGEST_LINE = 1 << 24
STEP = 1 << 19
"""The bytes that NumPy looks at in one go, which stay in the cache."""

_HEAD_SIZE = 1 << 16
_LARGEST_HEAD = 1 << 19
_BYTES_PER_JSON_BYTE = 10


def text_blocks(name: str, file: IO[Any], room: Room) -> tuple[bytes, Iterator[bytes]]:
    """Return the first lines of a file of text or of UTF-8 bytes, which are enough for a sample, and the others."""
    sizes = chain([_HEAD_SIZE], (min(_HEAD_SIZE << n, room.block) for n in range(6)), repeat(room.block))
    blocks = filter(None, map(_tidied, _whole_lines(name, file, sizes, room)))
    head = b""
    while head.count(b"\n") < SAMPLE_ROWS and len(head) < _LARGEST_HEAD and (more := next(blocks, b"")):
        head += more
    return head, blocks


def whole(name: str, head: bytes, blocks: Iterator[bytes], room: Room) -> bytearray:
    """Return all of a JSON document, if there is room for it."""
    held = bytearray(head)
    for block in blocks:
        held += block
        room.check(name, _BYTES_PER_JSON_BYTE * len(held))
    return held


def arrow_text() -> Any:
    """Return the module that has Arrow parse blocks, which a small file need not import."""
    return import_module("arm.reading.formats.arrow_text")


def count(block: bytes, byte: bytes) -> int:
    """Count a byte. NumPy is several times as fast at it, and lets other threads run."""
    if not engine.vectorised():
        return block.count(byte)
    import numpy as np

    data = np.frombuffer(block, np.uint8)
    return sum(int(np.count_nonzero(data[at : at + STEP] == ord(byte))) for at in range(0, len(data), STEP))


def _whole_lines(name: str, file: IO[Any], sizes: Iterator[int], room: Room) -> Iterator[bytes]:
    rest, is_json = b"", None
    while read := file.read(max(next(sizes), len(rest))):
        read += file.readline(_HEAD_SIZE)
        data = rest + (read.encode(errors="replace") if isinstance(read, str) else read)
        if is_json is None:
            is_json = data[:100].lstrip(b"\xef\xbb\xbf \t\r\n")[:1] in (b"[", b"{")
        end = len(data) if data.endswith(b"\n") else max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1
        rest = data[end:]
        if is_json:  # a document is often one line
            room.check(name, _BYTES_PER_JSON_BYTE * len(rest))
        elif len(rest) > LONGEST_LINE:
            raise ReadError(f"{name} has a line of more than {LONGEST_LINE >> 20} MB. Give each basket its own line.")
        yield data[:end]
    yield rest and rest + b"\n"


def _tidied(data: bytes) -> bytes:
    """Files that were joined have a BOM in the middle, and text that was copied from a page may be in a code fence."""
    if b"\0" in data:
        if 20 * data.count(b"\0") > len(data):
            raise UnicodeError("it is full of NUL bytes")
        data = data.replace(b"\0", b"")
    if not data.isascii():
        data.decode()  # or raise
        data = data.replace(b"\xef\xbb\xbf", b"")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return re.sub(rb"(?m)^```\w*$", b"", data) if b"`" in data else data
