"""The flags of the commands that mine: what to find, which rules to keep, and how."""

import argparse

from arm.analysis.measures import MEASURES, OTHER
from arm.cli import flags
from arm.cli.trace import Levels

SHAPE = ("min_length", "max_length", "only")
HOW = ("miner", "generator", "counter", "partitioner", "executor", "partitions", "seed", "master", "memory", "trace")
MEANS = ("workers", "abort_above")
SIDES = ("consequent", "max_consequent")
BOUNDS = tuple(
    f"{bound}_{name}"
    for bound in ("min", "max")
    for name in (*MEASURES, *(OTHER + name for name in MEASURES), "antecedent", "consequent")
    if f"{bound}_{name}" not in ("min_count", "min_support", "min_confidence", "max_consequent")
)


def rule_parser(
    prog: str, description: str, *examples: str, usage: str = "%(prog)s FILE [flags]", **defaults: float
) -> argparse.ArgumentParser:
    """Return the start of a parser for a command that finds rules. `enough` of them end the search for a support."""
    parser = flags.Parser(prog=prog, usage=usage, description=description, epilog="\n  ".join(["examples:", *examples]))
    parser.set_defaults(**{"enough": 100, "usual_confidence": 0.5} | defaults)
    add_mining(parser, rules=True)
    return parser


def add_mining(parser: argparse.ArgumentParser, *, rules: bool) -> None:
    """Add the files, and the keywords of `arm.mine` that say what to find. For rules, add theirs too."""
    parser.add_argument("files", nargs="+", metavar="FILE", help=flags.FILES)
    add = parser.add_argument_group("what to find (given no threshold, one is chosen)").add_argument
    add("--min-support", type=flags.share, metavar="SHARE", help="the least share of baskets: 0.02 or 2%%")
    add("--min-count", type=flags.positive, metavar="N", help="the least number of baskets")
    if rules:
        usual = f"the least confidence (default: {parser.get_default('usual_confidence')})"
        add("--min-confidence", type=flags.share, metavar="SHARE", help=usual)
        add("--consequent", **flags.ITEMS, help="rules that lead to one of these items")
        add("--max-consequent", type=flags.positive, metavar="N", help="the most items in a consequent")
    add(
        "--top-itemsets" if rules else "--top",
        type=flags.positive,
        metavar="N",
        help="only the N most frequent itemsets",
    )
    add("--min-length", type=flags.positive, metavar="N", help="the fewest items")
    add("--max-length", type=flags.positive, metavar="N", help="the most items")
    add("--only", choices=("closed", "maximal"), metavar="KIND", help="closed or maximal itemsets")
    if rules:
        _add_filters(parser)


def _add_filters(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "which rules to keep", "Every measure has bounds, such as --min-conviction 2 or --max-p-value 0.01."
    ).add_argument
    add("--antecedent", **flags.ITEMS, help="rules that start from one of these items")
    add("--with", dest="with_item", **flags.ITEMS, help="rules with one of these items on either side")
    add("--without", **flags.ITEMS, help="rules with none of these items")
    shown = {"min_lift": "the least lift; 1 is no link"}
    for name in BOUNDS:
        add(flags.spelled(name), type=flags.share, metavar="X", help=shown.get(name, argparse.SUPPRESS))
    add("--non-redundant", action="store_true", help="drop rules that a simpler rule matches")
    add("--productive", action="store_true", help="drop also those that beat it only by chance")
    add("--significant", action="store_true", help="drop rules that could be chance")
    add("--alpha", type=flags.share, metavar="SHARE", help="the risk that these two take (default: 0.01)")
    add("--correction", metavar="NAME", help="search (the default), bonferroni or none")
    add("--tests", type=flags.positive, metavar="N", help="for bonferroni (default: the number of rules)")
    add("--evaluate", nargs="+", metavar="FILE", help="count the same rules in other baskets")


def add_means(parser: argparse.ArgumentParser, *, rules: bool) -> None:
    """Add the flags that say how to read and how to mine, which few runs need."""
    flags.add_reading(parser, other=rules)
    add = parser.add_argument_group("how to find it (the answer is the same; see arm strategies)").add_argument
    for kind in ("miner", "generator", "counter", "partitioner", "executor", *(["finder"] if rules else [])):
        add(f"--{kind}", metavar="NAME", help=f"the {kind}: a name, or file.py:Class")
    add("--partitions", type=flags.positive, metavar="N", help="the number of SON's partitions")
    add("--seed", type=flags.whole, metavar="N", help="the seed of the random partitioner")
    add("--master", metavar="URL", help="the Spark master, such as local[4]")
    add("--workers", type=flags.positive, metavar="N", help="the cores to use (default: all)")
    flags.add_limits(add)
    add("--trace", action="store_const", const=Levels(), help="print Apriori's levels on standard error")
