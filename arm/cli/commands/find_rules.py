"""`arm rules`."""

from collections.abc import Sequence

from arm.analysis import measures
from arm.api.emptiness import why_none
from arm.api.rules import Rules
from arm.cli import flags
from arm.cli.finding import Finding, add_means, rule_parser
from arm.cli.terminal import say
from arm.display.preview import counted
from arm.writing.arma_format import write_arma
from arm.writing.listing import ARMA_FORMATS, FORMATS


def rules(argv: Sequence[str]) -> None:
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
    add = flags.add_output(parser, FORMATS).add_argument
    add("--sort", "--by", metavar="MEASURE", help="order by a measure or by amount, best first")
    add("--ascending", **flags.SWITCH, help="put the lowest first instead")
    add("--top", type=flags.positive, metavar="N", help="keep the N best, by --sort or else by lift")
    add("--measures", **flags.SEVERAL, metavar="NAME", help=f"more columns: all, {', '.join(measures.MEASURES)}")
    add_means(parser, rules=True)
    arguments = parser.parse_args(argv)
    with Finding(arguments).running() as job:
        order = arguments.sort or ("lift" if arguments.top or arguments.ascending else None)
        order = order and measures.checked(order, evaluated=job.evaluated)
        asked = [name for listed in arguments.measures or () for name in listed.split(",") if name]
        columns = [order.removeprefix(measures.OTHER)] if order else []
        for name in measures.MEASURES if "all" in asked else asked:
            columns.append(measures.checked(name, evaluated=job.evaluated))
        itemsets, found = job.rules()
        if job.format != flags.TABLE:
            kept = found.top(arguments.top, order, ascending=arguments.ascending) if order else found
            if job.format in ARMA_FORMATS and itemsets is not None:
                write_arma(job.path, [itemsets.table, kept.table], kept.origin, job.format, job.progress)
                job.confirm(counted(len(kept), "rule"))
            else:
                job.write(kept, columns)
        elif found:
            _show(job, found, order, columns)
        if not found:
            say(why_none(found))


def _show(job: Finding, found: Rules, order: str | None, columns: Sequence[str]) -> None:
    rows, ascending = job.arguments.top or job.arguments.show, job.arguments.ascending
    other = (
        f' "Other" is counted in the {counted(found.other.total, "basket")} of the evaluation.' if found.other else ""
    )
    if order:
        caption = f"{counted(len(found), 'rule')}, by {order}, the {'lowest' if ascending else 'best'} first."
        job.show(found.top(rows, order, ascending=ascending).listing(columns).columns(), caption + other, len(found))
    else:
        first, marks, _, caption = found.worth_reading(rows)
        job.show(first.listing(columns).columns(), caption + other, marks=marks)
