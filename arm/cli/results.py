"""`arm itemsets`, `arm rules` and `arm report`."""

import argparse
import os
import shlex
from collections.abc import Sequence
from typing import Any

from arm.analysis import measures
from arm.api.itemsets import Itemsets
from arm.api.rules import Rules
from arm.cli import flags, output, sources, terminal
from arm.cli.finding import Finding
from arm.cli.mining_flags import add_means, add_mining
from arm.cli.running import check_output
from arm.errors import OptionError
from arm.io.writing import Listing
from arm.io.writing.arma import write_arma
from arm.io.writing.listing import ARMA_FORMATS, FORMATS
from arm.io.writing.preview import counted, headline
from arm.query import Query

_ORDERS = {
    "count": "the most frequent first",
    "support": "the most frequent first",
    "length": "the longest first",
    "size": "the shortest first",
}


def itemsets(argv: Sequence[str]) -> int:
    """Find frequent itemsets."""
    parser = flags.Parser(
        prog="arm itemsets",
        usage="%(prog)s FILE [flags]",
        description="Find the sets of items that are often in a basket together.",
        epilog="""examples:
  arm itemsets sales.csv --min-support 2%
  arm itemsets sales.csv --top 20 --min-length 2
  arm itemsets sales.csv --min-count 10 --only closed -o itemsets.parquet""",
    )
    parser.set_defaults(enough=100)
    add_mining(parser, rules=False)
    orders = "count (a table's default), length (longest first) or size (shortest first; a file's default)"
    output.add_output(parser, FORMATS).add_argument("--sort", choices=_ORDERS, metavar="ORDER", help=orders)
    add_means(parser, rules=False)
    arguments = parser.parse_args(argv)
    path, format = output.destination(arguments)
    if format in ARMA_FORMATS and arguments.sort not in (None, "size"):
        raise OptionError("The arma format has its own order. Leave out --sort, or write another format.")
    order = arguments.sort or ("count" if format == output.TABLE else "size")
    with terminal.progress() as progress:
        found = Finding(arguments, progress).itemsets()
        listing = Listing.of_itemsets(found.table, found.origin, _positions(found, order))
        if format != output.TABLE:
            listing.write(path, format, progress, arguments.workers)
    output.confirm(counted(len(found), "itemset"), path)
    if not found:
        threshold = "--min-count" if arguments.min_count else "--min-support"
        terminal.say(f"{headline(0, found.origin)}. Lower {threshold}{_or_lengths(found.origin.query)}.")
    elif format == output.TABLE:
        from arm.cli import tables

        caption = f"{extent(arguments.show, len(found))}{headline(len(found), found.origin)}, {_ORDERS[order]}."
        tables.show(listing.columns(slice(arguments.show)), caption)
    return 0


def _positions(found: Itemsets, order: str) -> Any:
    if order == "size":
        return None
    offsets, _, counts = found.table.arrays()
    return (offsets[:-1] - offsets[1:] if order == "length" else -counts).argsort(kind="stable")


def rules(argv: Sequence[str]) -> int:
    """Find association rules."""
    parser = rule_parser(
        "arm rules",
        "Find association rules. A table leads with those worth reading: non-redundant,\n"
        "significant and with one item as consequent. A pipe or a file gets them all.",
        "arm rules sales.csv",
        "arm rules sales.csv --min-support 1% --min-confidence 40% -o rules.xlsx",
        'arm rules sales.csv --consequent "whole milk" --min-lift 1.5 --significant',
        "arm rules january.csv --evaluate february.csv",
    )
    add = output.add_output(parser, FORMATS).add_argument
    add("--sort", "--by", metavar="MEASURE", help="order by a measure, best first")
    add("--top", type=flags.positive, metavar="N", help="keep the N best, by --sort or else by lift")
    add(
        "--measures",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME",
        help=f"more columns: all, {', '.join(measures.MEASURES)}",
    )
    add_means(parser, rules=True)
    arguments = parser.parse_args(argv)
    path, format = output.destination(arguments)
    with terminal.progress() as progress:
        finding = Finding(arguments, progress)
        order, names = _order_and_measures(arguments, finding.evaluated)
        behind, found = finding.rules()
        kept = found.top(arguments.top, order) if order and format != output.TABLE else found
        if format in ARMA_FORMATS and behind is not None:
            write_arma(path, [behind.table, kept.table], kept.origin, format, progress)
        elif format != output.TABLE:
            kept.write(path, format, measures=names, workers=arguments.workers, progress=progress)
    output.confirm(counted(len(kept), "rule"), path)
    if not found:
        say_why_none(found)
    elif format == output.TABLE:
        _show_rules(found, arguments.top or arguments.show, order, names)
    return 0


def _order_and_measures(arguments: argparse.Namespace, evaluated: bool) -> tuple[str | None, list[str]]:
    """Check the names of measures before the mining. The one to sort by becomes a column."""
    order = arguments.sort or ("lift" if arguments.top else None)
    order = order and measures.checked(order, evaluated=evaluated)
    names = [name for listed in arguments.measures for name in listed.split(",") if name]
    names = (
        list(measures.MEASURES) if "all" in names else [measures.checked(name, evaluated=evaluated) for name in names]
    )
    return order, [order.removeprefix(measures.OTHER), *names] if order else names


def _show_rules(found: Rules, rows: int, order: str | None, names: Sequence[str]) -> None:
    from arm.cli import tables

    marks: Sequence[str] = ()
    if order:
        first = found.top(rows, order)
        caption = f"{extent(rows, len(found))}{counted(len(found), 'rule')}, by {order}, the best first."
    else:
        first, marks, _, caption = found.worth_reading(rows)
    if found.other:
        caption += f' "Other" is counted in the {counted(found.other.total, "basket")} of the evaluation.'
    tables.show(first.listing(names).columns(), caption, marks)


def extent(shown: int, total: int) -> str:
    """Start a caption with how many rows a table shows, where that is not all."""
    return f"{shown:,} of " if shown < total else ""


def say_why_none(found: Rules) -> None:
    """Give the hint that fits a result without rules."""
    if found.found:
        terminal.say(
            f"None of the {counted(found.found, 'rule')} passes the filters. Loosen them, or lower a threshold."
        )
    else:
        least = found.origin.query.min_count(found.origin.total)
        terminal.say(
            f"No rule holds in {counted(least, 'basket')} with a confidence of {found.query.min_confidence:g}. "
            f"Lower --min-support or --min-confidence{_or_lengths(found.origin.query)}."
        )


def _or_lengths(query: Query) -> str:
    return ", or allow other lengths" if query.min_length > 1 or query.max_length else ""


def rule_parser(
    prog: str, description: str, *examples: str, usage: str = "%(prog)s FILE [flags]", **defaults: float
) -> argparse.ArgumentParser:
    """Return the start of a parser for a command that finds rules. `enough` of them end the search for a support."""
    parser = flags.Parser(prog=prog, usage=usage, description=description, epilog="\n  ".join(["examples:", *examples]))
    parser.set_defaults(**{"enough": 100, "usual_confidence": 0.5} | defaults)
    add_mining(parser, rules=True)
    return parser


def report(argv: Sequence[str]) -> int:
    """Write the rules as a web page."""
    parser = rule_parser(
        "arm report",
        "Write the rules as one web page that works offline.",
        "arm report sales.csv -o report.html",
        'arm report january.csv --evaluate february.csv --title "Winter sales"',
    )
    add = parser.add_argument_group("output").add_argument
    add("-o", "--output", default="report.html", metavar="FILE", help="where to write (default: report.html)")
    add("--title", metavar="TEXT", help="the heading (default: the input's name)")
    add_means(parser, rules=True)
    arguments = parser.parse_args(argv)
    check_output(arguments.output, sources.inputs(arguments))
    if arguments.output.lower().endswith(tuple(f".{ending}" for ending in (*FORMATS, "pdf"))):
        raise OptionError(f"A report is a web page, so end {arguments.output} in .html. For a table, use: arm rules -o")
    from arm.report import write

    with terminal.progress() as progress:
        finding = Finding(arguments, progress)
        finding.read_whole()
        _, found = finding.rules()
        progress("Writing the report", 0, 0)
        title = arguments.title or ", ".join(os.path.basename(os.path.normpath(name)) for name in arguments.files)
        command = shlex.join(["arm", "report", *argv])
        write(found, arguments.output, baskets=finding.baskets, title=title, command=command)
    output.confirm(f"a report on {counted(len(found), 'rule')}", arguments.output)
    if not found:
        say_why_none(found)
    return 0
