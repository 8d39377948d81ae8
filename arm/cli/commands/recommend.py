"""`arm recommend`: items to offer for one cart, for each of many, or for every item; and a backtest."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from arm.analysis import measures
from arm.api.emptiness import why_none
from arm.api.placement import Placement
from arm.cli import flags
from arm.cli.finding import Finding, add_means, rule_parser
from arm.cli.job import announce
from arm.cli.terminal import say
from arm.data.baskets import Baskets
from arm.display.preview import counted
from arm.keywords import READING
from arm.runtime.dependencies import require
from arm.runtime.errors import OptionError
from arm.tables import Rows
from arm.writing.listing import ARMA_FORMATS, FORMATS
from arm.writing.objects import uncollected

if TYPE_CHECKING:
    from arm.api.offers import Adviser

_TASKS = ("cart", "carts", "every_item", "backtest")
_SETTINGS = ("files", "output", "format", "show", "top", "seed", "memory", "workers", "enough", "usual_confidence")
_OF_EITHER_WAY = {*_TASKS, *_SETTINGS, *READING, *flags.OTHER_READING}
"""Any other flag is about rules, and so asks for them."""


def recommend(argv: Sequence[str]) -> None:
    """Rank the items to offer."""
    arguments = _parser().parse_intermixed_args(argv)
    if not flags.given(arguments, _TASKS):
        arguments.files, arguments.cart = arguments.files[:1], arguments.files[1:] or None
    if len(flags.given(arguments, _TASKS)) != 1:
        others = "--carts FILE, --every-item and --backtest"
        raise OptionError(f"Give one cart, as in `arm recommend FILE bread butter`, or else one of {others}.")
    require("numpy", "Recommending")
    with _Recommending(arguments).running() as job, uncollected():
        if job.format in ARMA_FORMATS:
            raise OptionError("The arma format has no row for a recommendation. Write .csv, .jsonl, .parquet or .xlsx.")
        result = job.backtest() if arguments.backtest else job.offers()
        job.write(result)
        total = len(result) if arguments.backtest else sum(map(len, result))
        if not total:
            say(job.why_none)
        elif job.format == flags.TABLE:
            columns = result.shown(None if arguments.cart else arguments.show)
            if "antecedent" in columns:
                columns["antecedent"] = [given or "(best seller)" for given in columns["antecedent"]]
            hidden = {"reason", "consequent", "rank", "support", "bought_code", "item_code"}
            hidden |= {"cart"} if arguments.cart else set()
            hidden |= {"score"} if "consequent" in columns else set()  # it repeats the measure that ranked the rules
            kept = {"because of" if x == "antecedent" else x: columns[x] for x in columns if x not in hidden}
            job.show(kept, result.caption, total)
        elif arguments.backtest:
            say(result.caption)


def _parser() -> flags.Parser:
    parser = rule_parser(
        "arm recommend",
        "Rank items that are not in a cart, each with its main reason.\n"
        "All the evidence in the cart counts. Given --by, a threshold, any other flag\n"
        "about rules, or a saved result, each item is ranked by its best rule instead.",
        "arm recommend sales.csv bread butter",
        "arm recommend sales.csv --backtest",
        "arm recommend sales.csv --every-item -o also_bought.csv",
        "arm recommend sales.csv --carts today.csv -o offers.csv",
        "arm recommend rules.parquet bread --by lift",
        usage="%(prog)s FILE ITEM... [flags]\n       %(prog)s FILE --carts FILE | --every-item | --backtest [flags]",
        enough=2000,  # a cart meets few of the rules, so it takes many
        usual_confidence=0.1,
    )
    add = parser.add_argument_group("the carts").add_argument
    add("--cart", **flags.SEVERAL, metavar="ITEM", help="the items of one cart, if not right after FILE")
    add("--carts", nargs="+", metavar="FILE", help="many carts, in any layout")
    add("--every-item", **flags.SWITCH, help='"customers also bought", for each item')
    add("--backtest", **flags.SWITCH, help="try it on baskets that are held out")
    add = flags.add_output(parser, [format for format in FORMATS if format not in ARMA_FORMATS]).add_argument
    add("--top", "-n", type=flags.positive, metavar="N", help="items for each cart (default: 5; backtest: 10)")
    add("--sort", "--by", metavar="MEASURE", help="rank by rules, and by this measure (confidence)")
    add_means(parser, rules=True)
    return parser


class _Recommending(Finding):
    why_none = "There is no other item to offer."

    def backtest(self) -> Any:
        from arm.api.offers import Backtest

        if self.saved is not None:
            self.check_saved(["itemsets", "rules"], "backtest")
        return Backtest(self._read(), self._learn, self.arguments.top or 10, self.arguments.seed or 0)

    def offers(self) -> Any:
        arguments, adviser = self.arguments, self._learn()
        origin, n = adviser.origin, arguments.top or 5
        if arguments.every_item:
            return adviser.every_item(n, progress=self.progress)
        if arguments.carts:
            carts = self.read_other(arguments.carts, origin.reading)
        else:  # here an unknown item is a slip of the hand, and so an error
            carts = Baskets(Rows.of([sorted(origin.ids(arguments.cart))]), origin.labels)
        return adviser.recommend_many(carts, n, progress=self.progress)

    def _read(self) -> Baskets:
        """Read the baskets, or as many as fit in memory."""
        from arm.api.recommender import read_within

        baskets = read_within(self.placement)
        announce(baskets.reading)
        return baskets

    def _learn(self, baskets: Baskets | None = None) -> "Adviser":
        """Learn from these baskets, or else from the command's files."""
        from arm.api.recommender import Recommender

        if self.saved is None and not self.given(*vars(self.arguments).keys() - _OF_EITHER_WAY):
            baskets = self._read() if baskets is None else baskets
            self.progress("Learning", 0, 0)
            return Recommender(baskets)
        by = measures.checked(self.arguments.sort or "confidence", evaluated=self.evaluated)
        if baskets is not None:
            self.placement = Placement(baskets, {}, None, None)
        _, rules = self.rules()
        fruitless = f"None of the {counted(len(rules), 'rule')} offers another item. Lower thresholds give more."
        self.why_none = fruitless if rules else why_none(rules)
        return rules.adviser(by)
