"""Workbooks, parsed by calamine. What is ours is choosing the sheets."""

import re
from typing import IO, Any

from arm.data.schema import Schema
from arm.reading.cells import text
from arm.reading.headings import KEYS
from arm.reading.infer.sample import Sample
from arm.reading.questions import question
from arm.reading.sheet import Room, Sheet, sheet_of
from arm.runtime.dependencies import require
from arm.runtime.errors import OptionError, ReadError, suggestion
from arm.runtime.messages import Option

_MOST_EMPTY_CELLS = 5_000_000
_BYTES_PER_XML_BYTE = 2


def workbook(name: str, file: IO[bytes], archive: Any, given: Schema, room: Room) -> list[Sheet]:
    """Return the sheet that is asked for, or the only one with sales, or several that have one header."""
    require("python_calamine", f"Reading the workbook {name}")
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    if archive:
        _check_size(name, archive, room)
    file.seek(0)
    book = CalamineWorkbook.from_filelike(file)
    tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
    titles = [tab.name for tab in tabs if tab.visible == SheetVisibleEnum.Visible]
    if given.sheet is not None:
        titles = [_title(name, str(given.sheet), [tab.name for tab in tabs])]
    found = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in titles}
    sheets = {title: _sheet(f"{name}[{title}]", cells) for title, cells in found.items() if cells.start}
    sheets = {title: sheet for title, sheet in sheets.items() if len(sheet.sample) > 1} or sheets  # one row is a note
    if len(sheets) < 2:
        return list(sheets.values())
    samples = {title: Sample(sheet, Schema(header=given.header)) for title, sheet in sheets.items()}
    sales = {title: sample for title, sample in samples.items() if sample.having(*KEYS) and sample.having("item")}
    headers = {sample.names.headings for sample in (sales or samples).values()}
    if len(headers) == 1 and any(*headers):
        return [sheets[title] for title in sales or samples]
    choices = [
        ({"sheet": title}, sample.names.listing(most=6) if sample.headed else "") for title, sample in samples.items()
    ]
    raise question(f"{name} has several sheets", choices)


def _check_size(name: str, archive: Any, room: Room) -> None:
    """calamine sets memory aside for every cell up to the last that is filled, however many are empty."""
    parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".bin"))]
    room.check(name, _BYTES_PER_XML_BYTE * sum(part.file_size for part in parts))
    for part in parts:
        with archive.open(part) as xml:
            last = re.search(rb'<dimension ref="\w+:(([A-Z]+)(\d+))"', xml.read(4096))
        width = last and sum((letter - 64) * 26**place for place, letter in enumerate(last[2][::-1]))
        if last and width and width * int(last[3]) > _MOST_EMPTY_CELLS + part.file_size:
            raise ReadError(
                f"A sheet of {name} reaches to cell {last[1].decode()}, with over {_MOST_EMPTY_CELLS:,} empty cells "
                "on the way. Delete the rows and columns beyond its data, or save it as CSV."
            )


def _title(name: str, wanted: str, titles: list[str]) -> str:
    known = {str(number): title for number, title in enumerate(titles, 1)} | {t.casefold(): t for t in titles}
    if wanted.casefold() not in known:
        hint = suggestion(wanted, titles) or f" Its sheets are {', '.join(titles)}."
        raise OptionError(f"{name} has no sheet {wanted!r} for ", Option("sheet"), f".{hint}")
    return known[wanted.casefold()]


def _sheet(name: str, cells: Any) -> Sheet:
    # A column of codes mixes numbers (22423) with text (85123A), so all cells are read as text.
    margin = [""] * cells.start[1]
    rows = (margin + [cell if type(cell) is str else text(cell) for cell in row] for row in cells.iter_rows())
    return sheet_of(name, "Excel", rows)
