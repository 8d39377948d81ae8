"""What to say about each study's result, and spelling that for the terminal or as Markdown, CSV or JSON."""

import csv
import io
import json
import re
from collections.abc import Callable, Sequence
from statistics import fmean, stdev
from typing import Any

from arm.cli.terminal import console, say
from arm.compare.generators import density_of, reductions
from arm.compare.preparing import LABEL, Result, common
from arm.display.names import FORMULA, plain, shown, visible
from arm.runtime.dependencies import installed
from arm.runtime.messages import Message, Option, as_flag, spelled

FORMATS = (".json", ".csv", ".md")

Table = list[tuple[str, list[str], bool]]
"""For each column its heading, its cells, and whether they are figures."""
Sheet = list[str | Table]
"""A title, then paragraphs and tables."""
_Column = tuple[str, str, str | Callable[[Any], str]]
"""A heading, the key of its value in a row, and a format or function that spells it. Text has an empty format."""

_LOWER = Message("Lower ", Option("min_support"), ".")


def generators(study: Result) -> Sheet:
    """Lay out the candidate study."""
    runs, (first, second, *others) = study["runs"], study["strategies"]
    rows = [_flat(run, "by ") | {"run": number, "density": density_of(run)} for number, run in enumerate(runs, 1)]
    columns: list[_Column] = [(key, key, ",") for key in ("run", "k", "items", "frequent")]
    columns += [("density", "density", "#.2g"), *((name, f"by {name}", ",") for name in study["strategies"])]
    table = _table(rows, [*columns, ("reduction", "reduction", ".4f")])
    sheet: Sheet = [f"Candidates of {first} against {second}{threshold(runs)}", study["data"], table]
    sheet += [f"{name} makes {_listed(made)}." for run in runs for name, made in run.get("made", {}).items()]
    if not (ratios := reductions(runs)):
        cause = f"{second} made no candidates." if runs else Message("no itemset is frequent. ", _LOWER)
        return [*sheet, Message("There is no average reduction, as ", cause)]
    average, counts = study["average_reduction"], [run["candidates"] for run in runs if run["reduction"] is not None]
    summary = f"Average reduction: {average:.4f} over {len(ratios):,} run"
    if len(ratios) > 1:
        summary += f"s (standard deviation {stdev(ratios):.4f}, from {min(ratios):.4f} to {max(ratios):.4f})"
    left_out = f" Left out, as {second} made no candidates: {len(runs) - len(ratios):,}." * (len(ratios) < len(runs))
    return [
        *sheet,
        f"{summary}.{left_out}",
        f"Reduction = candidates of {first} / candidates of {second}, so lower means more pruning: "
        f"in an average run, {first} makes {100 * average:,.0f} for every 100 of {second}.",
        *(f"Average reduction of {n} against {second}: {fmean(c[n] / c[second] for c in counts):.4f}." for n in others),
    ]


def _flat(run: Result, prefix: str = "") -> Result:
    """Make a row of a run, whose input is then given by its size."""
    sizes = {"k": run["k"], "items": len(run["items"]), "frequent": len(run["frequent"])}
    candidates = {prefix + name: amount for name, amount in run["candidates"].items()}
    return sizes | candidates | {key: run[key] for key in ("reduction", *LABEL)}


def _listed(itemsets: list[list[Any]]) -> str:
    """Spell itemsets as a textbook does.

    >>> _listed(["abc", "acd", "cde"]), _listed([["jam", "tea"]])
    ('abc, acd and cde', '{jam, tea}')
    """
    short = all(len(str(item)) == 1 for itemset in itemsets for item in itemset)
    words = ["".join(map(str, itemset)) if short else f"{{{shown(itemset)}}}" for itemset in itemsets]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]])) or "no candidates"


def partitioners(study: Result) -> Sheet:
    """Lay out the SON study."""
    rows = [row | {"pass two": "exact" if row["exact"] else "WRONG"} for row in study["rows"]]
    columns: list[_Column] = [("partitioner", "partitioner", ""), ("parts", "partitions", ",")]
    for key in ("summed", "distinct"):
        columns += [(key, key, ","), (f"{key} ratio", f"{key}_ratio", ",.2f")]
    columns += [("missing", "missing", ","), ("pass two", "pass two", "")]
    sheet: Sheet = ["Over-generation in SON's first pass", study["data"]]
    if swept(rows):
        columns.insert(0, ("Apriori", "apriori", ","))
    else:
        sheet.append(f"mlxtend's Apriori finds {study['apriori']:,} frequent itemsets{threshold(rows)}.")
    sheet += [
        _table(rows, columns),
        "Over-generation ratio = itemsets found in pass one / itemsets found by Apriori, so lower means less wasted "
        "work. That is the summed ratio. The distinct ratio takes each itemset once, as pass two does.",
    ]
    if not all(row["apriori"] for row in rows):
        sheet.append(Message("There are no ratios where no itemset is frequent. ", _LOWER))
    if not study["faults"]:
        sheet.append("In every row, pass one missed none of Apriori's itemsets, and pass two gave exactly its answer.")
    return sheet


def race(result: Result) -> Sheet:
    """Lay out a race."""
    rows = ranked(result)
    columns: list[_Column] = [("strategy", "strategy", ""), ("time", "seconds", duration), ("ratio", "ratio", ",.1f")]
    columns += [("peak memory", "peak_bytes", megabytes), ("first run", "first_seconds", duration)]
    notes = (Message(f"{row['strategy']}: ", row["note"]) for row in rows if row["status"] in ("timeout", "limit"))
    return [
        f"Race of {result['kind']}s",
        result["data"],
        f"{result['job']}{threshold(rows)}. Workers: {result['workers']}.",
        _table(rows, [*columns, (result["unit"], "results", ","), ("answer", "outcome", "")]),
        "Time is the best run after the first, and the ratio is to the fastest. No figure includes compiling. "
        "Peak memory is what a run adds to its process, plus any processes that it starts.",
        *dict.fromkeys(notes),
    ]


def ranked(result: Result) -> list[Result]:
    """Return a race's rows, for each job the fastest first, each with a word or two on how it ended."""
    unfinished = {"timeout": "over time", "limit": "over limit", "failed": "FAILED"}
    jobs = [(row["data"], row["min_support"]) for row in result["rows"]]
    rows = sorted(result["rows"], key=lambda row: (jobs.index((row["data"], row["min_support"])), row["ratio"] or 1e99))
    return [r | {"outcome": unfinished.get(r["status"], "agrees" if r["agrees"] else "DISAGREES")} for r in rows]


def swept(rows: Sequence[Result]) -> bool:
    """Tell whether the rows are of more than one data set or threshold."""
    return len({(row["data"], row["min_support"]) for row in rows}) > 1


def threshold(rows: Sequence[Result]) -> str:
    """Return the words for the threshold that all rows share, if they do."""
    count, support = common(rows, "min_count"), common(rows, "min_support")
    return f" at count {count:,}" if count else f" at support {support:g}" if support else ""


def duration(seconds: float) -> str:
    """Spell a time.

    >>> duration(0.00123), duration(0.25), duration(12.345)
    ('1.23 ms', '250 ms', '12.35 s')
    """
    return f"{1000 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:,.2f} s"


def megabytes(size: int) -> str:
    """Spell an amount of memory."""
    return f"{size / 1e6:,.1f} MB"


def _table(rows: Sequence[Result], columns: list[_Column]) -> Table:
    """Spell the columns, after the data and the threshold where those are not the same in all rows."""

    def cell(value: Any, spell: Any) -> str:
        return "-" if value is None else visible(spell(value) if callable(spell) else format(value, spell))

    if swept(rows):
        least = ("count", "min_count", ",") if rows[0]["min_count"] else ("support", "min_support", "g")
        columns = [("data", "data", ""), least, *columns]
    return [(visible(heading), [cell(row[key], spell) for row in rows], bool(spell)) for heading, key, spell in columns]


def show(sheet: Sheet) -> None:
    """Print a sheet. A number is never cut short or folded: a table that cannot fit runs past the edge."""
    if not installed("rich"):
        print(markdown(sheet), end="", flush=True)
        say("This is Markdown. For an aligned table, run: pip install rich")
        return
    from rich import box, cells, table

    screen = console()
    for number, block in enumerate(sheet):
        if isinstance(block, str):
            screen.print(visible(spelled(block, as_flag)), style="" if number else "bold")
            continue
        grid = table.Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for heading, texts, figures in block:
            lines = heading.split() if figures else [heading]
            least = max(map(cells.cell_len, lines + texts))
            grid.add_column("\n".join(lines), justify="right" if figures else "left", min_width=least)
        for row in zip(*(texts for _, texts, _ in block), strict=True):
            grid.add_row(*row)
        screen.print(grid, crop=False)


def markdown(sheet: Sheet) -> str:
    """Spell paragraphs and tables in Markdown."""

    def escaped(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|&~$#]", r"\\\g<0>", visible(spelled(text, as_flag)))

    def piped(table: Table) -> str:
        columns = ([escaped(name), "--:" if figures else "---", *map(escaped, texts)] for name, texts, figures in table)
        return "\n".join(f"| {' | '.join(row)} |" for row in zip(*columns, strict=True))

    return "\n\n".join(escaped(block) if isinstance(block, str) else piped(block) for block in sheet) + "\n"


def document(result: Result, sheet: Sheet, format: str) -> str:
    """Return the text of a file in one of `FORMATS`. CSV has a line for each run or row, with numbers in full."""
    if format == ".json":
        return json.dumps(result, ensure_ascii=False) + "\n"
    if format == ".md":
        return "# " + markdown([*sheet, *result["faults"]])
    rows, text = result.get("rows") or list(map(_flat, result["runs"])), io.StringIO()
    for row in [*rows[:1], *map(dict.values, rows)]:
        csv.writer(text, lineterminator="\n").writerow("" if cell is None else plain(cell, FORMULA) for cell in row)
    return text.getvalue()
