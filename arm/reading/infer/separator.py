"""Finding what parts the cells of a text file."""

import re
from collections import Counter
from itertools import takewhile

from arm.data.schema import Schema
from arm.reading.evidence import shape
from arm.reading.infer.profile import Column
from arm.reading.listed import bracketed
from arm.reading.questions import question
from arm.reading.sheet import SPACES, WHOLE_LINES
from arm.runtime.errors import ReadError
from arm.runtime.messages import Option

_LINES = 200


def separator(name: str, head: str, given: Schema) -> str | None:
    """Return the separator of these first lines, or None where they have none."""
    skip = given.skip or 0
    lines = [line for line in head.split("\n", skip + _LINES)[skip : skip + _LINES] if line.strip()]
    lines = [line for line in lines if not line.startswith(("# ", "% "))] or lines
    if lines and all(bracketed(line.strip()) for line in lines[len(lines) > 1 :]):
        return WHOLE_LINES
    if lines and all("::" in line.split()[0] for line in lines):
        return "::"
    bare = [re.sub(r'(?<![^\s,;|])"(?:[^"]|"")*"', "_", line) if '"' in line else line for line in lines]
    counts = {sep: [line.count(sep) for line in bare] for sep in "\t;,|" if sep in head}
    if "\t" in counts and not any("\t" in re.sub(r"\s*[,;]\s*", ",", line.strip()) for line in bare):
        del counts["\t"]  # they are only white space around cells
    reach = {sep: sum(map(bool, found)) for sep, found in counts.items()}
    most = max(reach.values(), default=0)
    if most * 20 < sum(" " in line.strip() for line in bare if line[0] not in "#%@"):
        return _spaces(name, [line.split() for line in lines if line[0] not in "#%@"], given)
    if most and given.layout != "basket" and (after_ids := _after_ids(name, bare)):
        return after_ids
    rivals = [sep for sep in reach if most and (10 if sep == "\t" else 3) * reach[sep] >= most]
    if len(rivals) < 2:
        return rivals[0] if rivals else next((sep for sep in ",;\t" if sep in head), None)
    starts = [found for line in lines if (found := re.match(r'\s*"?([^\t;,|"]*?)"? *([\t;,|])', line))]
    after_id = Counter(found[2] for found in starts if " " not in found[1] and shape(found[1]) is not None)

    def merits(sep: str) -> tuple[float, ...]:
        """The right one makes all rows equally long, or follows the id, or leaves fewer distinct cells."""
        steady = max(Counter(filter(None, counts[sep])).values()) / len(lines)
        cells = [cell.strip() for line in bare for cell in line.split(sep)]
        return (
            steady == 1 and len(lines) > 9,
            after_id[sep] >= max(1, 0.9 * (len(starts) - 1)),
            head.count(sep + " ") < head.count(sep),  # a name's comma has a space after it
            steady * (steady >= 0.8),
            -len(set(cells)) / len(cells),
        )

    return max(rivals, key=merits)


def _after_ids(name: str, lines: list[str]) -> str | None:
    """Return the colon of "T1: a, b" or the space of "1 a,b". It parts the id from a cell that lists the items."""
    starts = takewhile(bool, (re.match(r"(\w*\d)(:(?!\d)| +[^\s,;|])", line) for line in lines))
    ids = Column([found[1] for found in starts if found])
    if len(ids.cells) < max(3, len(lines)) or not ids.running:
        return None
    if all(line.count(":") == 1 for line in lines):
        return ":"
    if all(len(line.split()) < 3 for line in lines):
        return SPACES
    problem = f"In {name}, the id and the first item share a cell: {lines[0][:60]!r}. Put the same separator after "
    raise ReadError(problem, "the id as between the items or, if that is no id, give ", Option("sep"), ".")


def _spaces(name: str, rows: list[list[str]], given: Schema) -> str:
    """Choose between items that are parted by spaces and one item, of several words, on each line."""
    spaced = [row for row in rows if len(row) > 1]
    firsts = [row[0] for row in rows[len(rows[0]) == 1 :]]  # a lone word at the top may be a title
    coded = sum(any(map(str.isdigit, first)) or len(first) == 1 for first in firsts) >= 0.8 * len(firsts)
    # In baskets, a word that comes first on one line comes later on another, or stands alone.
    movable = {row[0] for row in rows} & {word for row in spaced for word in row[1:]}
    is_csv = name.lower().removesuffix(".gz").endswith((".csv", ".tsv"))
    if coded or (movable and not is_csv) or Column(list(map(" ".join, rows))).listed:
        return SPACES
    if given.layout == "list" or len(spaced) == 1 < len(rows):
        return ","
    choices = [({"sep": "space"}, "each word is an item"), ({"sep": ","}, "each line is one item")]
    raise question(f"{name} has spaces, but no commas, semicolons or tabs", choices)
