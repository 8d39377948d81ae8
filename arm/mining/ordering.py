"""Putting what a strategy found into a table, in the standard order."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import islice

from arm.query import DEFAULT_LIMIT, Run
from arm.runtime import engine
from arm.runtime.errors import LimitError
from arm.runtime.messages import Message, Option, Remedies
from arm.runtime.threads import cores
from arm.tables import Count, Counted, Itemset, ItemsetTable, Rows, RuleTable, Split

_ITEMS_PER_RULE = 4
_FEW = 200  # sorting this many takes less time than a call of the kernels does


def itemset_table(found: Iterable[Counted], run: Run) -> ItemsetTable:
    """Collect itemsets with their counts, within the limit."""
    if not isinstance(found, ItemsetTable):
        pairs = list(islice(found, run.limit + 1))
        run.check(len(pairs), "itemsets")
        found = ordered([itemset for itemset, _ in pairs], [count for _, count in pairs])
    run.check(len(found), "itemsets")
    return found


def ordered(itemsets: Sequence[Itemset], counts: Sequence[int]) -> ItemsetTable:
    """Sort distinct, non-empty itemsets by size, then falling count, then items. `Rows` and NumPy counts will do."""
    if len(itemsets) > _FEW and engine.compiled(len(itemsets), "ordering"):
        from arm.kernels.ordering import paths

        return paths.ordered(Rows.of(itemsets), counts, cores())
    keys = sorted((len(itemset), -count, itemset) for itemset, count in zip(itemsets, counts, strict=True))
    return ItemsetTable(Rows.of(key[2] for key in keys), array("q", [-key[1] for key in keys]))


def check_subsets(items: int, run: Run) -> None:
    """Stop a search for rules if the sides that it must hold have too many items in all.

    A rule is small only while its sides are among the itemsets. Those of a long maximal itemset are not, and fill the
    memory far below the limit on rules. A lower limit is meant for the answer, and leaves this one as it is.
    """
    if items > (most := _ITEMS_PER_RULE * max(run.limit, DEFAULT_LIMIT)):
        raise LimitError(
            f"The rules are too many and too long: their sides hold more than {most:,} items. ",
            Remedies(
                Message("raise ", Option("min_support"), " or ", Option("min_confidence")),
                Message("lower ", Option("max_consequent"), " or ", Option("max_length")),
                Message("lift the limit with ", Option("abort_above", 2 * most // _ITEMS_PER_RULE)),
            ),
        )


def rule_table(found: Iterable[Split], count: Count, run: Run) -> RuleTable:
    """Collect rules, within the limit, and sort them by the order of their itemsets, then of their antecedents."""
    if isinstance(found, RuleTable):
        run.check(len(found), "rules")
        return found
    seen: dict[Itemset, int] = {}
    numbers, held = array("i"), 0
    for antecedent, consequent in islice(found, run.limit + 1):
        for itemset in (tuple(sorted(antecedent + consequent)), antecedent, consequent):
            if itemset not in seen:
                seen[itemset] = len(seen)
                check_subsets(held := held + len(itemset), run)
            numbers.append(seen[itemset])
    run.check(len(numbers) // 3, "rules")
    sets = ordered(list(seen), count(list(seen)))
    place = {seen[itemset]: row for row, itemset in enumerate(sets.rows)}
    places = map(place.__getitem__, numbers)
    rules = sorted(zip(places, places, places, strict=True))
    return RuleTable(sets, *(array("i", [rule[column] for rule in rules]) for column in range(3)))
