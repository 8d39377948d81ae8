"""Asking a result for less than it holds: the thresholds that it then has, and a refusal of anything more."""

from operator import eq, ge, le
from typing import Any, NoReturn, TypeVar

from arm.api.options import checked_query, with_count
from arm.data.baskets import Origin
from arm.keywords import KEYWORDS, SIDES, THRESHOLD, check_known, checked
from arm.query import Query, RuleQuery
from arm.runtime.errors import OptionError
from arm.runtime.messages import Option

OF_ITEMSETS = (*THRESHOLD, "min_length", "max_length", "containing")
OF_RULES = (*OF_ITEMSETS, "min_confidence", *SIDES)
_Query = TypeVar("_Query", Query, RuleQuery)


def narrowed_origin(origin: Origin, asked: dict[str, Any], known: tuple[str, ...] = OF_ITEMSETS) -> Origin:
    """Return what itemsets that were mined with these keywords would remember."""
    check_known(asked, known)
    old, total, support, count = origin.query, origin.total, asked.get("min_support"), asked.get("min_count")
    # Which itemsets are the top changes with the lengths and the items, and which are maximal with the threshold.
    new = _tightened(old, origin, asked | {"min_support": None}, fixed=bool(old.top))
    threshold = checked_query(support, count, 1, new.min_length, new.max_length, None)  # with a top, it may be absent
    new = new._replace(min_support=with_count(threshold, count, total).min_support or old.min_support)
    raised = new.min_count(total) - old.min_count(total)
    if raised < 0 or (raised and old.only == "maximal"):
        _refuse("min_support" if count is None else "min_count")
    return origin._replace(query=new)


def narrowed_question(origin: Origin, query: RuleQuery, asked: dict[str, Any]) -> tuple[Origin, RuleQuery]:
    """Return what rules that were mined with these keywords would remember."""
    return narrowed_origin(origin, asked, OF_RULES), _tightened(query, origin, asked)


def _tightened(query: _Query, origin: Origin, asked: dict[str, Any], *, fixed: bool = False) -> _Query:
    """A lower bound may rise. An upper bound may fall, and a set of items shrink."""
    for name in (name for name in query._fields if asked.get(name) is not None):
        old: Any = getattr(query, name)
        new: Any = origin.ids(asked[name]) if KEYWORDS[name].kind == "texts" else checked(name, asked[name])
        allowed = eq if fixed else ge if name.startswith("min_") else le
        if (fixed or old is not None) and not allowed(new, old):
            _refuse(name)
        query = query._replace(**{name: new})
    return query


def _refuse(name: str) -> NoReturn:
    raise OptionError(Option(name), " asks for more than this result was found with. Mine the baskets again.")
