"""The command `arm`. Each subcommand has its own parser, and is imported only when it is chosen."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from arm import __version__
from arm.cli.running import guarded
from arm.runtime.errors import OptionError, suggestion

COMMANDS = {
    "inspect": ("arm.cli.commands.inspect:inspect", "how a file reads, and which support to try"),
    "patterns": ("arm.cli.commands.find_patterns:patterns", "what goes together more than chance gives; start here"),
    "contrast": ("arm.cli.commands.find_patterns:contrast", "what is more common in each group than in the rest"),
    "itemsets": ("arm.cli.commands.find_itemsets:itemsets", "the items that are often in a basket together"),
    "rules": ("arm.cli.commands.find_rules:rules", "which items go with which, and how surely"),
    "report": ("arm.cli.commands.report:report", "the rules as one web page that works offline"),
    "recommend": ("arm.cli.commands.recommend:recommend", "items to offer for a cart"),
    "strategies": ("arm.cli.commands.list_and_check:strategies", "list the miners, counters and other plugins"),
    "check": ("arm.cli.commands.list_and_check:check", "test a strategy against the reference"),
    "compare": ("arm.compare.command:main", "study or race several strategies"),
}

_LISTED = "\n".join(f"  {name:<12}{summary}" for name, (_, summary) in COMMANDS.items())
_HELP = f"""\
usage: arm COMMAND [FILE] [flags]

Find frequent itemsets and association rules in baskets.

commands:
{_LISTED}

examples:
  arm inspect sales.csv
  arm patterns sales.csv
  arm rules sales.csv
  arm rules sales.csv --min-support 1% --min-confidence 40% -o rules.xlsx
  arm recommend sales.csv bread butter

`arm COMMAND --help` lists a command's flags, and `arm --version` the version."""


@guarded
def main(argv: Sequence[str] | None) -> int:
    """Run the command, and return its exit status."""
    name, *rest = (sys.argv[1:] if argv is None else argv) or ["--help"]
    if name == "help" and rest:
        name, rest = rest[0], ["--help"]
    if name in ("-h", "--help", "help", "--version"):
        print(f"arm {__version__}" if name == "--version" else _HELP)
        return 0
    if name not in COMMANDS:
        hint = " A command goes before the file." if os.path.isfile(name) else suggestion(name, COMMANDS)
        raise OptionError(f"There is no command {name!r}.{hint} Start with one of: {', '.join(COMMANDS)}.")
    module, _, function = COMMANDS[name][0].partition(":")
    return getattr(import_module(module), function)(rest) or 0
