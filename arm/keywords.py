"""The one table of options. Each is a keyword of the library, and a flag of the commands that take it."""

from collections.abc import Iterable
from contextlib import suppress
from math import isnan
from typing import Any, Literal, NamedTuple

from arm.runtime.errors import OptionError, suggestion
from arm.runtime.messages import Option
from arm.thresholds import checked_share, checked_whole

Kind = Literal["text", "texts", "number", "share", "positive", "whole", "switch", "yes or no"]


class Keyword(NamedTuple):
    """What kind of value an option takes, what help calls that value, and what the option means."""

    kind: Kind
    placeholder: str
    meaning: str


def _strategy(kind: str) -> Keyword:
    return Keyword("text", "NAME", f"the {kind}: a name, or file.py:Class")


ABOUT_THE_FILE = {
    "layout": Keyword("text", "NAME", "basket, id-basket, long, one-hot, list or table"),
    "basket": Keyword("texts", "COLUMN", "the columns that tell one basket from another"),
    "item": Keyword("texts", "COLUMN", "the columns that hold the items"),
    "code": Keyword("text", "COLUMN", "the items' codes, each of which takes its commonest name"),
    "quantity": Keyword("text", "COLUMN", "the column in which 0 or less is a return, or none"),
    "header": Keyword("yes or no", "", "whether the first row names the columns"),
    "skip": Keyword("whole", "N", "the rows above the table"),
    "sep": Keyword("text", "CHAR", "the separator, such as ';' or tab"),
    "encoding": Keyword("text", "NAME", "for text that is not UTF-8, such as cp1252 or gbk"),
    "sheet": Keyword("text", "NAME", "the sheet of a workbook"),
    "decimal": Keyword("text", "MARK", "the decimal mark, . or ,"),
    "dayfirst": Keyword("yes or no", "", "whether 01/02/2024 is the first of February"),
    "where": Keyword("text", "SQL", "only the rows that meet a condition, such as 'Price > 0'"),
    "amount": Keyword("text", "SQL", "the money in a row, such as 'Quantity * Price'"),
    "group": Keyword("text", "COLUMN", "each basket's group: a column, or such as 'month(Date)'"),
    "bins": Keyword("positive", "N", "turn each numeric column of a table into N items"),
    "repeat": Keyword("text", "COLUMN", "the number of baskets that a row stands for"),
    "schema": Keyword("text", "FILE", "read as a saved result's input was, or as a JSON file says"),
}
NAMING = {
    "catalogue": Keyword("texts", "FILE", "a table of the items' names and categories"),
    "level": Keyword("texts", "COLUMN", "the catalogue's columns to mine, such as category"),
    "drop": Keyword("texts", "ITEM", "items to leave out, such as NONE"),
    "ignore_case": Keyword("switch", "", "merge names that differ only in case"),
}
READING = ABOUT_THE_FILE | NAMING

THRESHOLD = {
    "min_support": Keyword("share", "SHARE", "the least share of baskets: 0.02 or 2%"),
    "min_count": Keyword("positive", "N", "the least number of baskets"),
}
SHAPE = {
    "min_length": Keyword("positive", "N", "the fewest items"),
    "max_length": Keyword("positive", "N", "the most items"),
    "only": Keyword("text", "KIND", "closed or maximal itemsets"),
    "containing": Keyword("texts", "ITEM", "itemsets with one of these items"),
}
SIDES = {
    "consequent": Keyword("texts", "ITEM", "rules that lead to one of these items"),
    "max_consequent": Keyword("positive", "N", "the most items in a consequent"),
}
ABOUT_ITEMS = {
    "antecedent": Keyword("texts", "ITEM", "rules that start from one of these items"),
    "antecedent_within": Keyword("texts", "ITEM", "rules that start from none but these items"),
    "without": Keyword("texts", "ITEM", "rules with none of these items"),
}
TEST = {
    "alpha": Keyword("share", "SHARE", "the risk to accept that chance passes the test (default: 0.01)"),
    "correction": Keyword("text", "NAME", "search (the default), bonferroni or none"),
    "tests": Keyword("positive", "N", "for bonferroni (default: the number of rules)"),
}
SEARCH = {
    "by": Keyword("text", "NAME", "order by excess (the default), ratio, count, p_value, amount or excess_amount"),
    "apart": Keyword("switch", "", "the pairs that avoid each other, such as substitutes"),
    "across": Keyword("text", "COLUMN", "patterns that cross this column of the catalogue"),
    "min_ratio": Keyword("number", "X", "the least count over what chance gives"),
    "min_amount": Keyword("number", "X", "the least money spent on the items together"),
    "min_excess_amount": Keyword("number", "X", "the least such money in the baskets beyond chance"),
}

HOW = {
    **{kind: _strategy(kind) for kind in ("miner", "generator", "counter", "partitioner", "executor")},
    "partitions": Keyword("positive", "N", "the number of SON's partitions"),
    "seed": Keyword("whole", "N", "the seed of the random partitioner"),
    "master": Keyword("text", "URL", "the Spark master, such as local[4]"),
    "memory": Keyword("text", "SIZE", "stream the input, within this much: 500MB"),
}
MEANS = {
    "workers": Keyword("positive", "N", "the cores to use (default: all)"),
    "abort_above": Keyword("positive", "N", "stop past N itemsets or rules (default: 20,000,000)"),
}

KEYWORDS = {
    **READING,
    **THRESHOLD,
    "top": Keyword("positive", "N", "only the N most frequent itemsets"),
    "n": Keyword("positive", "N", "the number of rows to keep"),
    **SHAPE,
    "min_confidence": Keyword("number", "SHARE", "the least confidence"),
    **SIDES,
    **ABOUT_ITEMS,
    **TEST,
    **SEARCH,
    **HOW,
    "finder": _strategy("finder"),
    **MEANS,
}


def checked(name: str, value: Any) -> Any:
    """Check a number against its keyword's kind. None, which leaves the keyword out, passes.

    >>> checked("workers", 2.0), checked("workers", None)
    (2, None)
    """
    kind = KEYWORDS[name].kind
    if value is None or kind not in ("number", "share", "positive", "whole"):
        return value
    if kind in ("number", "share"):
        return checked_share(name, value, zero=False) if kind == "share" else checked_number(name, value)
    return checked_whole(name, value, least=1 if kind == "positive" else 0)


def checked_number(name: str, value: Any) -> float:
    """Return a bound as a float, or explain why it is not one."""
    with suppress(TypeError, ValueError, OverflowError):
        if not isinstance(value, bool) and not isnan(float(value)):
            return float(value)
    raise OptionError(Option(name), f" must be a number, not {value!r}.")


def check_known(given: Iterable[str], known: Iterable[str]) -> None:
    """Refuse a keyword that is not among the known ones."""
    for name in sorted(set(given) - set(known)):
        raise OptionError("There is no option ", Option(name), f".{suggestion(name, [*known, *KEYWORDS])}")
