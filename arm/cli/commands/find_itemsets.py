"""`arm itemsets`."""

from collections.abc import Sequence

from arm.api.emptiness import or_lengths
from arm.cli import flags
from arm.cli.finding import Finding, add_means
from arm.cli.terminal import say
from arm.display.preview import counted
from arm.keywords import SHAPE, THRESHOLD
from arm.runtime.errors import OptionError
from arm.writing.listing import ARMA_FORMATS, FORMATS

_FIRST = {
    "count": ("the most frequent", "the least frequent"),
    "support": ("the most frequent", "the least frequent"),
    "amount": ("the highest amount", "the lowest amount"),
    "length": ("the longest", "the shortest"),
    "size": ("the shortest", "the shortest"),
}
_BOUNDS = ("min_amount", "max_amount", "max_count", "max_support")


def itemsets(argv: Sequence[str]) -> None:
    """Find frequent itemsets."""
    parser = flags.file_parser(
        "arm itemsets",
        "Find the sets of items that are often in a basket together.",
        "arm itemsets sales.csv --min-support 2%",
        "arm itemsets sales.csv --top 20 --min-length 2",
        'arm itemsets sales.csv --min-support 1% --amount "Quantity * Price" --sort amount',
        "arm itemsets sales.csv --min-count 10 --only closed -o itemsets.parquet",
    )
    flags.add(parser.add_argument_group("what to find (given no threshold, one is chosen)"), *THRESHOLD, "top", *SHAPE)
    group = parser.add_argument_group(
        "which itemsets to keep", "There are also --max-count, --max-support and --max-amount."
    )
    flags.add(group, "without", help="itemsets with none of these items")
    flags.add_bounds(group, _BOUNDS)
    orders = "count (a table's default), amount, length (longest first) or size (shortest first; a file's default)"
    add = flags.add_output(parser, FORMATS).add_argument
    add("--sort", "--by", choices=_FIRST, metavar="ORDER", help=orders)
    add("--ascending", action="store_true", help="put the lowest first instead")
    add_means(parser, rules=False)
    arguments = parser.parse_args(argv)
    with Finding(arguments).running() as job:
        if job.format in ARMA_FORMATS and (arguments.sort not in (None, "size") or arguments.ascending):
            raise OptionError("The arma format has its own order. Leave out --sort, or write another format.")
        order = arguments.sort or ("count" if job.format == flags.TABLE or arguments.ascending else "size")
        conditions = job.given("without", *_BOUNDS)
        # The search can only stop at the most frequent of all. Any other top is taken from all that it finds.
        afterwards = conditions or order == "amount" or arguments.ascending or job.saved is not None
        top, arguments.top_itemsets = (arguments.top, None) if afterwards else (None, arguments.top)
        mined = job.itemsets()
        found = mined.where(**conditions) if conditions else mined
        if top:
            found = found.top(top, "amount" if order == "amount" else "count", ascending=arguments.ascending)
        if order != "size" or top:
            found = found.top(None, order.replace("size", "length"), ascending=arguments.ascending or order == "size")
        job.write(found)
        if mined and not found:
            say(f"None of the {counted(len(mined), 'itemset')} passes the filters. Loosen them.")
        elif not found:
            threshold = "--min-count" if arguments.min_count else "--min-support"
            say(f"{found.caption}. Lower {threshold}{or_lengths(found.origin.query)}.")
        elif job.format == flags.TABLE:
            job.show(
                found.shown(arguments.show), f"{found.caption}, {_FIRST[order][arguments.ascending]} first.", len(found)
            )
