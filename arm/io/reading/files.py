"""Finding the files that a source names, opening them, and telling their formats apart."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import IO, Any

from arm.errors import ReadError, suggestion
from arm.io.reading.delimited import delimited, whole_lines
from arm.io.reading.options import Options
from arm.io.reading.plan import Sheet

_HEAD_SIZE = 1 << 16
_HEAD_LINES = 100
_PACKED = {b"\x1f\x8b": "gzip", b"BZh91AY": "bz2", b"\xfd7zXZ": "lzma"}
_PARSERS = ("zlib", "lzma", "zipfile", "pyarrow", "python_calamine", "pyo3")
_JSON = r"(?i)\.(json|jsonl|ndjson)(\.\w+)?$"
_DATA = (
    r"(?i)^part-\d+$|\.(csv|tsv|tab|txt|dat|data|basket|jsonl?|ndjson|arff|parquet|pq|xls[xmb]?|ods)(\.(gz|bz2|xz))?$"
)


def paths(source: Any) -> list[str]:
    """Return the files that a source names, in order. There are none where it is itself the data."""
    if isinstance(source, str | os.PathLike):
        source = [source]
    elif (
        not isinstance(source, list | tuple)
        or not source
        or not isinstance(source[0], str | os.PathLike)
        or not all(isinstance(each, str | os.PathLike) for each in source)
        or not any(map(_is_path, source[:100]))
    ):
        return []
    return [found for each in source for found in _expanded(os.fsdecode(each))]


def _is_path(name: Any) -> bool:
    return not isinstance(name, str) or name == "-" or os.path.exists(name) or re.search(_DATA, name) is not None


def _is_data(name: str) -> bool:
    hidden = any(part.startswith((".", "_", "~$")) for part in name.split("/"))
    base = os.path.basename(name)
    return not hidden and not base.lower().startswith(("readme", "licen")) and re.search(_DATA, base) is not None


def _expanded(path: str) -> list[str]:
    if path == "-" or not os.path.isdir(path):
        return [path if os.path.lexists(path) else os.path.expanduser(path)]
    inside = sorted(os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names)
    found = [file for file in inside if _is_data(os.path.relpath(file, path).replace(os.sep, "/"))]
    if not found:
        raise ReadError(f"The folder {path} holds no data file (.csv, .parquet, .json and the like). Name a file.")
    return found


@contextmanager
def opened(source: str | IO[Any], options: Options, block_size: int) -> Iterator[Iterator[Sheet]]:
    """Open a path, "-" or a file object as its sheets. Whatever goes wrong in reading them becomes a ReadError."""
    name = str(getattr(source, "name", "the input")) if not isinstance(source, str) else source
    name = "standard input" if source == "-" else name
    try:
        with ExitStack() as stack:
            yield _Opener(stack, options, block_size).source(name, source)
    except FileNotFoundError:
        folder, base = os.path.split(name)
        near = suggestion(base, os.listdir(folder or ".")) if os.access(folder or ".", os.R_OK | os.X_OK) else ""
        raise ReadError(f"There is no file {name}.{near or ' Check the path.'}") from None
    except UnicodeError as error:
        raise _undecodable(name, options, error) from None
    except BaseException as error:
        # Each decompressor and parser has exceptions of its own, and most are loaded only when they are needed.
        theirs = type(error).__module__.lstrip("_").startswith(_PARSERS)
        if not theirs and not isinstance(error, OSError | EOFError | NotImplementedError):
            raise
        reason = str(getattr(error, "strerror", None) or error).strip().rstrip(".")[:200]
        raise ReadError(f"Cannot read {name}: {reason}. Check that the file is whole and may be read.") from None


def _undecodable(name: str, options: Options, error: UnicodeError | None = None) -> ReadError:
    near = " (it holds NUL bytes)"
    if isinstance(error, UnicodeDecodeError):
        near = f" (near {error.object[max(0, error.start - 20) : error.end + 10]!r})"
    return ReadError(
        f"{name} is not {(options.encoding or 'utf-8').upper()} text{near}. Save it as UTF-8, or "
        "name its encoding with --encoding, such as cp1252 (Windows), utf-16 (Excel's Unicode text) or gbk."
    )


class _Rewound(io.RawIOBase):
    """A stream with its first bytes put back, since a pipe cannot seek. Closing it leaves the stream open."""

    def __init__(self, start: bytes, rest: IO[bytes]) -> None:
        self.start = io.BytesIO(start)
        self.rest = rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self.start.readinto(buffer) or io.BytesIO(self.rest.read(len(buffer))).readinto(buffer)


class _Opener:
    def __init__(self, stack: ExitStack, options: Options, block_size: int) -> None:
        self.stack = stack
        self.options = options
        self.block_size = block_size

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
            return iter([self.text(name, io.StringIO(file.read(), newline=None))])
        return self.binary(name, file)

    def binary(self, name: str, file: IO[bytes], depth: int = 0) -> Iterator[Sheet]:
        start = file.read(8)
        if isinstance(file, io.BufferedReader) and depth == 0 and file.seekable() and file.name == name:
            file.seek(0)
        else:
            file = io.BufferedReader(_Rewound(start, file))
        packer = next((module for magic, module in _PACKED.items() if start.startswith(magic)), None)
        if packer and depth < 3:
            yield from self.binary(name, self.stack.enter_context(import_module(packer).open(file)), depth + 1)
        elif start.startswith((b"PAR1\x15", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) and depth < 3:
            yield from self.container(name, file if file.seekable() else io.BytesIO(file.read()), start, depth)
        else:
            yield self.text(name, self.stack.enter_context(io.TextIOWrapper(file, self.options.encoding or "utf-8")))

    def container(self, name: str, file: IO[bytes], start: bytes, depth: int) -> Iterator[Sheet]:
        if start.startswith(b"PAR1"):
            from arm.io.reading.objects import parquet

            yield parquet(name, file, self.block_size)
            return
        if start.startswith(b"PK"):
            from zipfile import ZipFile

            archive = self.stack.enter_context(ZipFile(file))
            if not {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                for member in filter(_is_data, sorted(archive.namelist())):
                    try:
                        packed = self.stack.enter_context(archive.open(member))
                    except (RuntimeError, ValueError) as error:  # encrypted, or packed in a way that Python lacks
                        raise ReadError(f"Cannot unpack {member} from {name}. Unpack it first.") from error
                    yield from self.binary(f"{name}/{member}", packed, depth + 1)
                return
        from arm.io.reading.excel import workbook

        file.seek(0)
        yield from workbook(name, file, self.options)

    def text(self, name: str, file: IO[str]) -> Sheet:
        head = whole_lines(file, _HEAD_SIZE)
        while head.count("\n") < _HEAD_LINES and len(head) < self.block_size and (more := whole_lines(file, len(head))):
            head += more
        if "\0" in head:
            raise _undecodable(name, self.options)
        start = head.lstrip()[:1]
        if self.options.sep is None and (start in ("[", "{") or (start and re.search(_JSON, name))):
            from arm.io.reading.records import json_sheet

            if sheet := json_sheet(name, head, file, named=bool(re.search(_JSON, name))):
                return sheet
        elif start in ("@", "%", "#"):
            from arm.io.reading.research import arff_or_spmf

            if sheet := arff_or_spmf(name, head, file):
                return sheet
        elif start == "<" and re.match(r"(?i)\s*<(\?xml|!doctype|html|table)", head):
            raise ReadError(f"{name} is a web page or XML, not a table of baskets. Save the data as CSV or .xlsx.")
        return delimited(name, head, file, self.options, self.block_size)
