"""Numbers and thresholds in the words of the report."""

import re
from typing import Any

from markupsafe import Markup, escape

from arm.api.rules import Rules
from arm.display.names import visible
from arm.display.preview import against_chance, counted, roughly, with_items


def of_100(share: float) -> str:
    """Round a share to baskets in a hundred, but never to all or to none unless it is so.

    >>> of_100(0.5), of_100(0.998), of_100(1), of_100(0.002), of_100(0)
    ('50', '99', '100', 'fewer than 1', '0')
    """
    return "fewer than 1" if 0 < share <= 0.005 else str(min(round(100 * share), 100 if share == 1 else 99))


def percent(share: float) -> str:
    """Round a share, but never to all or to none unless it is so.

    >>> percent(0.256), percent(0.0256), percent(0.9991), percent(0.0001), percent(0)
    ('26%', '2.6%', '99%', '<0.1%', '0%')
    """
    if 0 < share < 0.0995:
        return f"{share:.1%}" if share >= 0.001 else "<0.1%"
    return f"{of_100(share)}%"


def money(amount: float) -> str:
    """Round an amount, whose currency is not known."""
    return f"{amount:,.{0 if abs(amount) >= 100 else 2}f}"


def prose(text: str) -> Markup:
    """Escape a sentence, and keep each run of right-to-left words in it from drawing in what stands beside it."""
    letters = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]+"
    return Markup(re.sub(f"{letters}(?: {letters})*", r"<bdi>\g<0></bdi>", escape(visible(text))))


def thresholds(rules: Rules) -> list[str]:
    """Say which rules were looked for, and how many of them were filtered out before the report."""
    query, total, asked = rules.origin.query, rules.origin.total, rules.query
    wanted = " or ".join(str(rules.origin.labels[item]) for item in sorted(asked.consequent or ()))
    least = counted(query.min_count(total), "basket")
    lines = [
        query.min_support and f"A rule must be seen in at least {least} (support {100 * query.min_support:.3g}%).",
        asked.min_confidence and f"It must hold at least {100 * asked.min_confidence:.3g}% of the time (confidence).",
        query.top and f"Only the {query.top:,} most frequent itemsets were used.",
        query.only and f"Only {query.only} itemsets were used.",
        query.containing not in (None, asked.consequent) and f"Only itemsets{with_items(rules.origin)} were used.",
        query.min_length > 2 and f"A rule has at least {query.min_length} items.",
        query.max_length and f"A rule has at most {counted(query.max_length, 'item')}.",
        asked.max_consequent and f"It predicts at most {counted(asked.max_consequent, 'item')}.",
        wanted and f"It predicts {wanted}.",
        rules.found > len(rules) and f"Filters kept {len(rules):,} of the {rules.found:,} rules that were found.",
    ]
    return [line for line in lines if isinstance(line, str) and line]


FILTERS: Any = {
    each.__name__: each for each in (against_chance, counted, money, of_100, percent, prose, roughly, thresholds)
}
FILTERS["figure"] = format
