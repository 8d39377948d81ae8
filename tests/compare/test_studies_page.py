"""docs/studies.md says what the code gives."""

import re
import runpy
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"
GENERATED = re.compile(r"<!-- (\w+) -->\n(.*?)<!-- end -->", re.DOTALL)
FIGURE = re.compile(r"\d+(?:[.,]\d+)+|\d+%|\b\d{3,}\b")


def test_the_tables_are_those_that_the_code_gives(groceries):
    script = runpy.run_path(str(DOCS / "studies.py"))
    page, (parts, *_) = (DOCS / "studies.md").read_text("utf-8"), script["computed"]()
    assert {name for name, _ in GENERATED.findall(page)} == set(parts)
    assert page == script["filled"](page, parts), "Run: python docs/studies.py"


def test_every_figure_in_the_analysis_stands_in_a_table():
    page = (DOCS / "studies.md").read_text("utf-8")
    in_tables = {figure for _, part in GENERATED.findall(page) for figure in FIGURE.findall(part)}
    assert set(FIGURE.findall(GENERATED.sub("", page))) - in_tables == {"9,835", "2006"}  # the data's size and year
