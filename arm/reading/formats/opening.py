"""Opening a file, and telling its format from its content."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from types import SimpleNamespace
from typing import IO, Any

from arm.data.schema import Schema
from arm.reading.formats.delimited import delimited
from arm.reading.formats.folders import is_data
from arm.reading.formats.text_blocks import text_blocks
from arm.reading.sheet import Room, Sheet
from arm.runtime.dependencies import require
from arm.runtime.errors import ReadError, suggestion
from arm.runtime.messages import Option

_PACKERS = {b"\x1f\x8b": "gzip", b"\xfd7zXZ": "lzma", b"\x28\xb5\x2f\xfd": "zstd"}
_PACKERS |= {b"BZh%d1AY" % level: "bz2" for level in range(1, 10)}
_PARQUET, _FEATHER, _ZIP, _OLD_EXCEL = b"PAR1\x15", b"ARROW1\0", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_PARSERS = ("zlib", "lzma", "zipfile", "pyarrow", "python_calamine", "pyo3")
_JSON = {"json", "jsonl", "ndjson"}


@contextmanager
def opened(source: str | IO[Any], given: Schema, room: Room, folder: str = "") -> Iterator[Iterator[Sheet]]:
    """Open a path, "-" or a file object as its sheets. Whatever goes wrong in reading them becomes a ReadError.

    `folder` is the part of the path whose names may stand for columns, as in `store=7`.
    """
    name = str(getattr(source, "name", "the input")) if not isinstance(source, str) else source
    name = "standard input" if source == "-" else name
    try:
        with ExitStack() as stack:
            yield _Opener(stack, given, room, folder).source(name, source)
    except FileNotFoundError:
        folder, base = os.path.split(name)
        near = suggestion(base, os.listdir(folder or ".")) if os.access(folder or ".", os.R_OK | os.X_OK) else ""
        raise ReadError(f"There is no file {name}.{near or ' Check the path.'}") from None
    except UnicodeError as error:
        near = str(error)
        if isinstance(error, UnicodeDecodeError):
            near = f"near {error.object[max(0, error.start - 20) : error.end + 10]!r}"
        raise ReadError(
            f"{name} is not {(given.encoding or 'utf-8').upper()} text ({near}). Save it as UTF-8, or name its "
            "encoding with ",
            Option("encoding"),
            ", such as cp1252 (Windows), utf-16 (Excel's Unicode text) or gbk.",
        ) from None
    except BaseException as error:
        if not _is_damage(error):
            raise
        reason = str(getattr(error, "strerror", None) or error).strip().rstrip(".")[:200]
        raise ReadError(f"Cannot read {name}: {reason}. Check that the file is whole and may be read.") from None


def _is_damage(error: BaseException) -> bool:
    """Each decompressor and parser has exceptions of its own, and most are loaded only when they are needed."""
    theirs = type(error).__module__.lstrip("_").startswith(_PARSERS)
    return theirs or isinstance(error, OSError | EOFError | NotImplementedError)


def _unpacked(file: Any) -> Any:
    start = file.peek(8)
    packer = next((module for magic, module in _PACKERS.items() if start.startswith(magic)), None)
    if packer == "zstd":
        require("pyarrow", "Unpacking zstd")
        pa = import_module("pyarrow")
        borrowed = SimpleNamespace(read=file.read, closed=False, close=lambda: None)  # or Arrow would close the file
        return io.BufferedReader(pa.CompressedInputStream(pa.PythonFile(borrowed, "r"), packer))
    return import_module(packer).open(file) if packer else file


class _Opener:
    def __init__(self, stack: ExitStack, given: Schema, room: Room, folder: str) -> None:
        self.stack, self.given, self.room, self.folder = stack, given, room, folder
        self.in_archive = False

    def source(self, name: str, source: str | IO[Any]) -> Iterator[Sheet]:
        if source == "-":
            file: IO[Any] = getattr(sys.stdin, "buffer", sys.stdin) or io.BytesIO()
        elif not isinstance(source, str):
            file = source
        elif "://" in source or "\0" in source or "\n" in source:
            raise ReadError(f"{source[:80]!r} is not the path of a file. Save the data, and give its path.")
        else:
            file = self.stack.enter_context(open(source, "rb"))  # noqa: SIM115
        if isinstance(file.read(0), str):
            return iter([self.text(name, file if hasattr(file, "readline") else io.StringIO(file.read()))])
        if not hasattr(file, "peek"):
            raw: Any = file if isinstance(file, io.BufferedIOBase | io.RawIOBase) else io.BytesIO(file.read())
            file = io.BufferedReader(raw)
            self.stack.callback(file.detach)  # or it would close a file that is the caller's
        return self.binary(name, file)

    def binary(self, name: str, packed: Any) -> Iterator[Sheet]:
        file = _unpacked(packed)
        start = file.peek(8)
        if start.startswith((_PARQUET, _FEATHER, _ZIP, _OLD_EXCEL)):
            seeks = isinstance(file, io.BufferedReader) and file.seekable()
            yield from self.container(name, file if seeks else self.held(name, file), start)
            return
        if self.given.encoding not in (None, "utf-8"):
            file = io.TextIOWrapper(file, self.given.encoding)
            self.stack.callback(file.detach)
        yield self.text(name, file)

    def held(self, name: str, file: IO[bytes]) -> IO[bytes]:
        """Copy a pipe, or what is being unpacked, into memory, for a format that must be read out of order."""
        copy = io.BytesIO()
        while copy.write(file.read(1 << 20)):
            self.room.check(name, copy.tell())
        return copy

    def container(self, name: str, file: IO[bytes], start: bytes) -> Iterator[Sheet]:
        if start.startswith((_PARQUET, _FEATHER)):
            require("pyarrow", f"Reading {name}")
            from arm.reading.formats.typed_tables import of_feather, of_parquet

            feather = start.startswith(_FEATHER)
            yield of_feather(name, file, self.room) if feather else of_parquet(name, file, self.room, self.folder)
            return
        archive = None
        if start.startswith(_ZIP):
            from zipfile import ZipFile

            archive = self.stack.enter_context(ZipFile(file))
            if not {"[Content_Types].xml", "mimetype"} & set(archive.namelist()) and not self.in_archive:
                self.in_archive = True
                for member in filter(is_data, sorted(archive.namelist())):
                    try:
                        inner = self.stack.enter_context(archive.open(member))
                    except (RuntimeError, ValueError) as error:  # encrypted, or packed in a way that Python lacks
                        raise ReadError(f"Cannot unpack {member} from {name}. Unpack it first.") from error
                    yield from self.binary(f"{name}/{member}", inner)
                return
        from arm.reading.formats.workbooks import workbook

        yield from workbook(name, file, archive, self.given, self.room)

    def text(self, name: str, file: IO[Any]) -> Sheet:
        head, others = text_blocks(name, file, self.room)
        start = head[:1000].lstrip()[:1]
        named = not _JSON.isdisjoint(os.path.basename(name).lower().split(".")[1:][-2:])
        is_split = self.given.sep is not None and not (named and self.given.format)  # a schema may be from other text
        if not is_split and (start in (b"[", b"{") or (start and named)):
            from arm.reading.formats.json_text import json_sheet

            if sheet := json_sheet(name, head, others, self.room, named=named):
                return sheet
        elif start in (b"@", b"%", b"#"):
            from arm.reading.formats.research import arff_or_spmf

            if sheet := arff_or_spmf(name, head, others):
                return sheet
        elif start == b"<" and re.match(rb"(?i)\s*<(\?xml|!doctype|html|table)", head):
            raise ReadError(f"{name} is a web page or XML, not a table of baskets. Save the data as CSV or .xlsx.")
        return delimited(name, head, others, self.given)
