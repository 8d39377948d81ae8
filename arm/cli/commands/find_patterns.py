"""`arm patterns` and `arm contrast`."""

from argparse import SUPPRESS
from collections.abc import Callable, Sequence
from typing import Any

from arm.api import searches
from arm.cli import flags
from arm.cli.job import Job
from arm.cli.terminal import say
from arm.display.preview import counted
from arm.keywords import READING, SEARCH
from arm.runtime.errors import OptionError
from arm.writing.listing import ARMA_FORMATS, FORMATS

_MEANS = ("memory", "executor", "master", "workers")
_ASKED = ("top", "containing", *SEARCH, "alpha", "min_count", "max_length")


def patterns(argv: Sequence[str]) -> None:
    """Find what goes together, or what stays apart."""
    parser = flags.file_parser(
        "arm patterns",
        "Find the items that are in a basket together more often than chance gives,\n"
        "allowing for the sizes of the baskets. Each finding shows once.",
        "arm patterns sales.csv",
        "arm patterns sales.csv --containing saffron",
        "arm patterns sales.csv --apart",
        'arm patterns sales.csv --amount "Quantity * Price" --by excess_amount',
    )
    group = parser.add_argument_group("what to find")
    flags.add(group, "top", help="the number of rows (default: 20)")
    flags.add(group, "containing", help="patterns with one of these items, however rare")
    flags.add(group, *SEARCH)
    _run(searches.patterns, "patterns", Job(_completed(parser, group, longest=4).parse_args(argv)))


def contrast(argv: Sequence[str]) -> None:
    """Find what differs between groups."""
    parser = flags.file_parser(
        "arm contrast",
        "Find the items and itemsets that are more common in each group than in the\n"
        "rest, allowing for the sizes of the baskets. Each finding shows once.",
        "arm contrast sales.csv --group Country",
        'arm contrast sales.csv --group "month(InvoiceDate)" --top 3',
        "arm contrast census.csv --group income",
    )
    group = parser.add_argument_group("what to find")
    flags.add(group, "top", help="the number of rows for each group (default: 10)")
    flags.add(group, "by", help="order by excess (the default), ratio, count or p_value")
    flags.add(group, "min_ratio")
    _run(searches.contrast, "contrasts", Job(_completed(parser, group, longest=3).parse_args(argv), searches.BINNED))


def _completed(parser: flags.Parser, group: Any, longest: int) -> flags.Parser:
    flags.add(group, "alpha")
    flags.add(group, "min_count", help=f"the least number of baskets (default: {searches.MIN_COUNT})")
    flags.add(group, "max_length", help=f"the most items (default: {longest})")
    shown = flags.add_output(parser, [name for name in FORMATS if name not in ARMA_FORMATS], show=False)
    for name, as_in_other_commands in (("top", "show"), ("by", "sort")):
        flags.add(shown, name, flag=as_in_other_commands, dest=name, help=SUPPRESS)
    shown.add_argument("--relatives", type=flags.positive, metavar="ROW", help="what that row stands for, from 1")
    flags.add_reading(parser)
    flags.add(parser.add_argument_group("how to find it (the answer is the same)"), *_MEANS)
    return parser


def _run(search: Callable[..., Any], kind: str, job: Job) -> None:
    with job.running():
        if (found := job.saved) is not None:
            job.check_saved([kind], *_ASKED, *READING)
        else:
            found = search(job.placement, progress=job.progress, **job.given(*_ASKED, *_MEANS))
        caption = found.caption
        if row := job.arguments.relatives:
            if row > len(found):
                raise OptionError(f"There is no row {row:,} among {len(found):,}. Lower --relatives, or raise --top.")
            head, found = found[row - 1], found.relatives(row - 1)
            caption = f"Row {row:,} stands for {counted(len(found), 'relative')}. It is {head}."
        job.write(found)
        if not found:
            say(caption)
        elif job.format == flags.TABLE:
            columns = {"row": range(1, len(found) + 1)} | found.shown()
            if columns["relatives"].any():
                caption += " --relatives ROW lists the findings that a row stands for."
            else:
                del columns["relatives"]
            job.show(columns, caption)
