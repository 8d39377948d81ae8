"""`arma input_filename output_filename min_support min_confidence`, which is also `python3 arma.py`.

On a small file this imports only light modules of the standard library.
"""

import os
import sys
from collections.abc import Sequence
from functools import cache
from typing import Any

from arm.api.mine import mine
from arm.api.placement import Placement
from arm.api.read import read
from arm.cli import terminal
from arm.cli.running import check_output, guarded
from arm.display.names import visible
from arm.keywords import READING
from arm.runtime import notices
from arm.runtime.errors import Error
from arm.runtime.messages import Option, as_flag, spelled
from arm.thresholds import checked_share
from arm.writing.arma_format import SPELLINGS, write_arma
from arm.writing.files import is_stream

_FLAGS = ("miner", "generator", "counter", "partitioner", "partitions", "seed", "memory", "abort_above")
_QUICK = 10_000_000  # bytes that are worth reading for a hint
_DESCRIPTION = """\
Find frequent itemsets and association rules. The input has a row per basket:
an id, then its items. The output has a row per itemset, then a row per rule:

  S, support, item, ...
  R, support, confidence, item, ..., arrow, item, ..."""


@guarded
def main(argv: Sequence[str] | None) -> int:
    """Run the command, and return its exit status."""
    words = sys.argv[1:] if argv is None else argv
    notices.listeners[-1] = cache(_notify)
    try:
        if len(words) == 4 and not any(word.startswith("-") for word in words):
            _run(*words)  # setting up argparse would take a fifth of a small run
        else:
            _run(**{name: value for name, value in vars(_parser().parse_args(words)).items() if value is not None})
    except Error as error:
        raise Error(error.message.spelled(_spelled)) from error
    return 0


def _notify(notice: str) -> None:
    """Print a notice that names only the arguments of this command."""
    terminal.say(visible(spelled(notice, _spelled)))


def _spelled(option: Option) -> str | None:
    if option.name in ("min_support", "min_confidence"):
        return option.name
    return as_flag(option) if option.name in (*_FLAGS, *READING, "trace", "format") else None


def _run(
    input_filename: str,
    output_filename: str,
    min_support: str,
    min_confidence: str,
    format: str = "arma",
    **keywords: Any,
) -> None:
    keywords.setdefault("layout", "arma")
    reading = {name: keywords.pop(name) for name in READING if name in keywords}
    # A whole number above 1 is refused. It may be meant as a count, which the hint can convert if the file is at hand.
    counted = min_support.isdecimal() and float(min_support) > 1 and os.path.isfile(input_filename)
    total = len(read(input_filename, **reading)) if counted and os.path.getsize(input_filename) < _QUICK else None
    support = checked_share("min_support", min_support, zero=False, total=total)
    confidence = checked_share("min_confidence", min_confidence, zero=True)
    check_output(output_filename, [input_filename])
    steps, picture = None, keywords.pop("plot", None)
    if keywords.get("trace") or picture is not None:
        from arm.cli import trace

        trace.check_plot(picture, [input_filename])
        steps = keywords.pop("trace", None) and trace.printer("stderr" if is_stream(output_filename) else "stdout")
    with terminal.progress() as progress:
        placement = Placement(input_filename, reading, None, keywords.get("memory"))
        itemsets = mine(placement, support, progress=progress, trace=steps, **keywords)
        if picture:
            trace.plot(picture, placement, itemsets, keywords)
        rules = itemsets.rules(confidence, abort_above=keywords.get("abort_above"), progress=progress, trace=steps)
        write_arma(output_filename, [itemsets.table, rules.table], itemsets.origin, format, progress)
    if not rules:
        from arm.api.emptiness import why_none

        _notify(why_none(rules))


def _parser() -> Any:
    from arm.cli import flags, trace

    parser = flags.Parser(
        usage="%(prog)s input_filename output_filename min_support min_confidence [flags]",
        description=_DESCRIPTION,
        epilog="example:\n  %(prog)s examples/baskets.csv out.csv 0.3 0.7",
    )
    add = parser.add_argument
    add("input_filename", help="the baskets; - is standard input")
    add("output_filename", help="where to write; /dev/stdout prints")
    add("min_support", help="the least share of baskets: above 0, at most 1")
    add("min_confidence", help="the least confidence of a rule: from 0 to 1")
    trace.add_flags(parser)
    add("--format", choices=SPELLINGS, metavar="NAME", help="arma, or arma-compact: no spaces, and '=>'")
    flags.add(parser, *_FLAGS)
    flags.add_reading(parser)
    return parser
