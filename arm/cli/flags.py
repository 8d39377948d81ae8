"""The parser, and the making of flags from the table in `arm.keywords`."""

import argparse
import re
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NoReturn

from arm.keywords import ABOUT_THE_FILE, KEYWORDS, READING, Kind
from arm.runtime.errors import OptionError, suggestion
from arm.runtime.messages import Option, as_flag

TABLE = "table"
SWITCH: dict[str, Any] = {"action": "store_true", "default": None}
SEVERAL: dict[str, Any] = {"nargs": "+", "action": "extend"}
OTHER_READING = tuple(f"other_{name}" for name in ABOUT_THE_FILE)


class Parser(argparse.ArgumentParser):
    """A parser whose errors are one short message, and whose description and examples keep their lines."""

    def __init__(self, **settings: Any) -> None:
        layout = partial(argparse.RawDescriptionHelpFormatter, max_help_position=28, width=80)
        super().__init__(**dict[str, Any](formatter_class=layout, allow_abbrev=False) | settings)

    def error(self, message: str) -> NoReturn:
        if unknown := re.match(r"unrecognized arguments:.*? (--[^\s=]+)", message):
            near = _near(unknown[1], self._option_string_actions)
            message = f"There is no flag {unknown[1]}.{suggestion(unknown[1], near)}"
        elif message.endswith("required: FILE"):  # a flag that takes several values may have taken it
            message = "Name the FILE to read, before any flag."
        else:
            message = f"{message[0].upper()}{message[1:].rstrip('.')}."
        raise OptionError(f"{message} See: {self.prog} --help")


def file_parser(prog: str, description: str, *examples: str, usage: str = "%(prog)s FILE [flags]") -> Parser:
    """Return the start of a parser for a command that takes baskets, or a saved result."""
    parser = Parser(prog=prog, usage=usage, description=description, epilog="\n  ".join(["examples:", *examples]))
    meaning = "baskets (files, a folder, or - for standard input), or a result saved as .parquet"
    parser.add_argument("files", nargs="+", metavar="FILE", help=meaning)
    parser.set_defaults(output=None, executor=None, master=None, workers=None)  # a `Job` asks for these in any command
    return parser


def _near(unknown: str, known: Iterable[str]) -> list[str]:
    """Keep the flags that a user may have meant. Their dashes and a "min-" alone would make them all look alike.

    >>> _near("--support", ["--sort", "--min-support"]), _near("--min-price", ["--min-lift", "--min-cosine"])
    (['--min-support'], [])
    """
    from difflib import get_close_matches

    bare = {flag: re.sub(r"^--(m(in|ax)[-_]?)?", "", flag.lower()) for flag in (*known, unknown)}
    typed = bare.pop(unknown)
    misspelt = get_close_matches(typed, set(bare.values()), cutoff=0.75)
    return [flag for flag, name in bare.items() if name in misspelt or (len(typed) > 2 and name.startswith(typed))]


def add(group: argparse._ActionsContainer, *names: str, flag: str = "", **changes: Any) -> None:
    """Add the flags of some keywords. `flag` gives one another name, and `changes` overrule its settings."""
    kinds: dict[Kind, dict[str, Any]] = {
        "text": {},
        "texts": SEVERAL,
        "number": {"type": share},
        "share": {"type": share},
        "positive": {"type": positive},
        "whole": {"type": whole},
        "switch": SWITCH,
        "yes or no": {"action": argparse.BooleanOptionalAction},
    }
    for name in names:
        kind, placeholder, meaning = KEYWORDS[name]
        words: dict[str, Any] = {"help": meaning.replace("%", "%%")} | ({"metavar": placeholder} if placeholder else {})
        group.add_argument(spelled(flag or name), **kinds[kind] | words | changes)


def add_bounds(group: argparse._ActionsContainer, names: Iterable[str], **meanings: str) -> None:
    """Add bounds on measures. The help lists only the least amount, and those that are given a meaning."""
    meanings["min_amount"] = KEYWORDS["min_amount"].meaning
    for name in names:
        group.add_argument(spelled(name), type=share, metavar="X", help=meanings.get(name, argparse.SUPPRESS))


def add_output(parser: argparse.ArgumentParser, formats: Sequence[str], show: bool = True) -> argparse._ArgumentGroup:
    """Add the flags that say where the result goes, and return their group."""
    group = parser.add_argument_group("output (a table in a terminal; in a pipe, every row as CSV)")
    group.add_argument("-o", "--output", metavar="FILE", help="write every row: .csv, .jsonl, .parquet or .xlsx")
    group.add_argument("--format", choices=(*formats, TABLE), metavar="NAME", help=", ".join((*formats, TABLE)))
    if show:
        add(group, "n", flag="show", default=20, help="the rows of a table (default: 20)")
    return group


def add_reading(parser: argparse.ArgumentParser, *, other: bool = False) -> None:
    """Add the flags that say how to read the input and, with `other`, their twins for a second input."""
    twins = "A second file takes these too, or its own: --other-layout and so on."
    group = parser.add_argument_group("reading the input (needed only where a message asks)", twins if other else None)
    add(group, *READING)
    for name in ABOUT_THE_FILE if other else ():
        add(group, name, flag=f"other_{name}", help=argparse.SUPPRESS)


def given(arguments: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    """Return those of the named keywords that the user gave."""
    return {name: value for name in names if (value := getattr(arguments, name, None)) is not None}


def spelled(keyword: str) -> str:
    """Return the flag for a keyword."""
    return as_flag(Option(keyword))


def share(text: str) -> float:
    """Read a support or a confidence, as a fraction or a percentage.

    >>> share("0.07"), share("7%"), share("0.07%")
    (0.07, 0.07, 0.0007)
    """
    try:
        # Shifting the exponent gives the very float of the decimal fraction. Dividing by 100 can miss it, and a tie.
        return float(text.rstrip()[:-1].rstrip() + "e-2" if text.rstrip().endswith("%") else text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number. Write it as 0.02 or as 2%") from None


def whole(text: str) -> int:
    """Read a whole number, which may be spelled as messages spell it.

    >>> whole("20,000,000"), whole("5e7")
    (20000000, 50000000)
    """
    match = re.fullmatch(r"(-?\d+|\d{1,3}(?:[,_]\d{3})+)(?:[eE](\d\d?))?", text.strip())
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(match[1].replace(",", "") + "0" * int(match[2] or 0))


def positive(text: str) -> int:
    """Read a whole number of at least 1."""
    if (number := whole(text)) < 1:
        raise argparse.ArgumentTypeError(f"it must be at least 1, not {number}")
    return number
