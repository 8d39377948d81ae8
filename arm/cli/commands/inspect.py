"""`arm inspect`: how a file reads, what is in it, and how many itemsets each support would give."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from arm.api.mine import mine
from arm.api.rules import Rules
from arm.api.suggest import rungs
from arm.cli import flags, terminal
from arm.cli.job import Job, account
from arm.data.baskets import Baskets, Reading
from arm.display.names import shown, visible
from arm.query import Progress
from arm.runtime.compiling import clock
from arm.runtime.dependencies import require
from arm.runtime.errors import Error, LimitError, OptionError
from arm.scale.census import Census

_MOST_ITEMSETS = 1_000_000


class _OutOfTime(Error):
    """Raised from the progress callback, to stop a miner."""


def inspect(argv: Sequence[str]) -> None:
    """Describe baskets, or a saved result."""
    parser = flags.file_parser(
        "arm inspect",
        "Show how a file is read, its basket sizes and top items, and how many itemsets\n"
        "a ladder of supports would give. For a saved result, show how it was found.",
        "arm inspect sales.csv",
        "arm inspect sales.csv --basket customer date --item product",
    )
    add = parser.add_argument
    add("--show", type=flags.positive, default=10, metavar="N", help="the number of top items (default: 10)")
    add("--seconds", type=float, default=2.0, metavar="S", help="the time for the ladder (default: 2)")
    flags.add(parser, "memory")
    flags.add_reading(parser)
    job = Job(parser.parse_args(argv))
    if not job.arguments.seconds > 0:
        raise OptionError(f"--seconds must be above 0, not {job.arguments.seconds:g}.")
    if job.saved is None:
        _describe_baskets(job)
    else:
        _describe_saved(job.saved)


def _describe_baskets(job: Job) -> None:
    require("rich", "arm inspect")
    import numpy as np

    sizes, census, first = Counter[int](), Census(), None
    with job.running():
        for part in job.placement.chunks():
            sizes += Counter(dict(enumerate(np.bincount(np.diff(part.rows.arrays()[0])).tolist())))
            census.add(part)
            first = first or part
            job.progress("Reading basket", census.total, 0)
    census.merge_case()
    total, top = census.total, census.counts.most_common(job.arguments.show)
    _print_facts(
        census.reading, {"Baskets": f"{total:,}", "Items": f"{len(census.counts):,}", "Basket sizes": _spread(sizes)}
    )
    if not first or not top:
        return
    print()
    columns = {"item": [(item,) for item, _ in top], "count": [count for _, count in top]}
    job.show(columns | {"support": [count / total for _, count in top]}, f"The {len(top):,} most frequent items.")
    print(flush=True)
    with job.running():
        rows, caption = _ladder(first, clock() + job.arguments.seconds, job.progress)
    sampled = f" Counted in the first {len(first):,} baskets, since the input is read in parts."
    job.show(rows, caption + sampled * (len(first) < total))


def _print_facts(how: Reading, facts: dict[str, str]) -> None:
    for line in account(how):
        print(terminal.hanging("", line))
    for name, fact in facts.items():
        print(terminal.hanging(f"{name:<14}", visible(fact)))


def _spread(sizes: Counter[int]) -> str:
    total, rising = sizes.total(), sorted(sizes)
    if not total:
        return ""
    reached = list(zip(rising, accumulate(sizes[size] for size in rising), strict=True))
    median, most = (next(size for size, below in reached if 100 * below >= share * total) for share in (50, 95))
    mean = sum(size * amount for size, amount in sizes.items()) / total
    small = f"; {sum(sizes[size] for size in (0, 1)):,} have fewer than two" if rising[0] < 2 else ""
    return f"{rising[0]:,} to {rising[-1]:,} items; mean {mean:.1f}, median {median:,}, 95% at most {most:,}{small}"


def _ladder(baskets: Baskets, deadline: float, progress: Progress) -> tuple[dict[str, Any], str]:
    """Mine at falling supports until the results are too many or the time is up."""

    def in_time(*step: Any) -> None:
        if clock() > deadline:
            raise _OutOfTime("The time is up.")

    supports, ending, rows = rungs(len(baskets)), "", list[tuple[str, int, int, int, int]]()
    for done, (min_count, support) in enumerate(supports.items()):
        progress("Trying supports", done, len(supports))
        decimal = f"{support:.12f}".rstrip("0").rstrip(".")
        try:
            sizes = mine(baskets, min_count=min_count, abort_above=_MOST_ITEMSETS, progress=in_time).table.sizes()
        except LimitError:
            ending = f" Support {decimal} gives over {_MOST_ITEMSETS:,}: there, use --only closed or --max-length."
            break
        except _OutOfTime:
            ending = f" The time ran out at {decimal}; --seconds gives more."
            break
        if not sizes:
            rows.clear()  # of the supports that give nothing, the lowest says it all
        amount = sum(sizes.values())
        rows.append((decimal, min_count, amount, amount - sizes.get(1, 0), max(sizes, default=0)))
    names = ("support", "count", "itemsets", "of two or more", "longest")
    columns = {name: [row[column] for row in rows] for column, name in enumerate(names)}
    return columns, "Itemsets at each support." + ending


def _describe_saved(result: Any) -> None:
    origin, facts = result.origin, {"Saved": result.caption, "Items": f"{len(result.origin.labels):,}"}
    asked = origin.query._asdict() | {"thinned": None}  # the caption says that
    asked["min_length"] = asked["min_length"] if asked["min_length"] > 1 else None
    if isinstance(result, Rules):
        facts["Saved"] += f"; {result.found:,} were found before any filter" * (result.found > len(result))
        asked |= result.query._asdict()
    asked |= {
        name: shown(origin.labels[x] for x in sorted(ids)) for name, ids in asked.items() if isinstance(ids, frozenset)
    }
    facts["Found with"] = ", ".join(f"{name} {value}" for name, value in asked.items() if value is not None)
    _print_facts(origin.reading, facts)
