"""The command `python -m arm.compare`, which is also `arm compare`."""

import argparse
import re
from collections.abc import Callable, Sequence
from typing import Any

from arm.cli.commands.list_and_check import strategies as list_strategies
from arm.cli.flags import Parser, add, add_reading, given, share, whole
from arm.cli.running import check_output, guarded
from arm.cli.terminal import progress, say
from arm.compare import plots, sheets
from arm.compare.generators import generator_study
from arm.compare.partitioners import partitioner_study
from arm.compare.preparing import entrants
from arm.compare.racing import race
from arm.display.names import utf8
from arm.report.pictures import checked_format, format_of
from arm.writing.files import replacing

_STUDIES: dict[str, tuple[Callable[..., Any], ...]] = {
    "generator": (generator_study, sheets.generators, plots.generators),
    "partitioner": (partitioner_study, sheets.partitioners, plots.partitioners),
}
_DESCRIPTION = """\
Compare strategies of one kind. The kind picks the comparison:
  generators     how many candidates each makes from the same itemsets
  partitioners   how many itemsets SON's first pass finds, against Apriori
  all others     a race: time, peak memory, and whether the answers agree"""
_EXAMPLES = """\
examples:
  python -m arm.compare --strategy join-prune extend
  python -m arm.compare --strategy contiguous --data groceries
  python -m arm.compare --strategy eclat mine.py:MyMiner --min-support 2% 1%
  python -m arm.compare --strategy apriori:counter=scan apriori:counter=trie

The exit status is 1 if a strategy gives a wrong answer or fails in a race."""


@guarded
def main(argv: Sequence[str] | None) -> int:
    """Run the comparison that the strategies call for, show it, and write the files that were asked for."""
    arguments = _parser().parse_args(argv)
    if arguments.list:
        return list_strategies([])
    strategies = ["contiguous"] if arguments.strategy == ["son"] else arguments.strategy
    kind, _ = entrants(strategies)
    study, lay_out, plot = _STUDIES.get(kind, (race, sheets.race, plots.race))
    format = arguments.output and format_of(arguments.output, sheets.FORMATS)
    if arguments.plot:
        checked_format(arguments.plot)
    for path in filter(None, (arguments.output, arguments.plot)):
        check_output(path, arguments.data or [])
    with progress() as report:
        result = study(strategies, progress=report, **_settings(arguments))
    sheet = lay_out(result)
    try:
        sheets.show(sheet)
    finally:  # `| head` must not cost the files
        if format:
            with replacing(arguments.output) as file:
                file.write(utf8(sheets.document(result, sheet, format)))
        if arguments.plot:
            plots.save(plot, result, arguments.plot)
    for fault in result["faults"]:
        say(fault)
    return 1 if result["faults"] else 0


def _parser() -> Parser:
    parser = Parser(
        prog="python -m arm.compare",
        usage="%(prog)s --strategy NAME [NAME ...] [flags]",
        description=_DESCRIPTION,
        epilog=_EXAMPLES,
    )
    several: dict[str, Any] = {"nargs": "+", "action": "extend"}
    flag = parser.add_argument
    flag("--strategy", metavar="NAME", **several, default=[], help="a name or file.py:Class, and any :setting=value")
    flag("--list", action="store_true", help="show every strategy")
    flag("--data", metavar="DATA", **several, help="files, groceries, or the synthetic quest (default), clicks, dense")
    add(parser, "min_support", **several, help="one or more, such as 0.02 (the default) or 2%%")
    add(parser, "min_count", **several, help="instead, one or more numbers of baskets")
    add(parser, "seed", help="for all that is random (default: 0)")
    add(parser, "abort_above")
    flag("--output", metavar="FILE", help="also write .json, .csv or .md")
    flag("--plot", metavar="FILE", help="also draw .png or .svg")

    flag = parser.add_argument_group("generators").add_argument
    flag("--runs", metavar="N", type=whole, help="random collections to draw (default: 50)")
    flag("--k", metavar="K", nargs="+", type=_numbers, help="sizes to cycle through (default: 2 3 4)")
    flag("--items", metavar="N", nargs="+", type=_numbers, help="fewest and most items (default: 8 12)")
    flag("--density", metavar="D", **several, type=share, help="lowest and highest (default: 0.4 0.9)")
    flag("--frequent", metavar="SET", **several, type=_itemset, help="your own collection: ab ac bc, or tea,jam ...")

    flag = parser.add_argument_group("partitioners and executors").add_argument
    flag("--partitions", metavar="N", nargs="+", type=_numbers, help="such as 2 4 8 (default: 5-10; in a race, 4)")

    races = parser.add_argument_group("races")
    races.add_argument("--timeout", metavar="SECONDS", type=float, help="the budget for one run (default: 60)")
    add(races, "workers", "max_length", "top", "only", "max_consequent")
    add(races, "min_confidence", help="for rule finders (default: 0.5)")
    add_reading(parser)
    return parser


def _numbers(text: str) -> list[int]:
    """Read one number, a list or a range.

    >>> _numbers("5-8"), _numbers("2,4")
    ([5, 6, 7, 8], [2, 4])
    """
    if (match := re.fullmatch(r"(\d+)(?:-|\.\.)(\d+)", text)) and 0 <= int(match[2]) - int(match[1]) < 1000:
        return list(range(int(match[1]), int(match[2]) + 1))
    if re.fullmatch(r"\d+(,\d+)*", text):
        return list(map(int, text.split(",")))
    raise argparse.ArgumentTypeError(f"{text!r} is not a number, a list such as 2,4,8 or a short range such as 5-10")


def _itemset(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")] if "," in text else list(text)


def _settings(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the flags in use as the study's keywords."""
    own = {"strategy", "list", "output", "plot"}
    settings = given(arguments, tuple(name for name in vars(arguments) if name not in own))
    for name in settings.keys() & {"k", "items", "partitions"}:
        groups = settings[name]
        numbers = [number for group in groups for number in group]
        bounds = name == "items" and len(groups) == 1  # 8-12 means the same as 8 12
        settings[name] = [min(numbers), max(numbers)] if bounds else numbers[0] if len(numbers) == 1 else numbers
    return settings
