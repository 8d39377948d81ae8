"""Putting the page together: its parts, its template, and the policy that lets only its own style and script run."""

from base64 import b64encode
from hashlib import sha256
from heapq import nlargest
from importlib.resources import files

import jinja2
import numpy as np
from markupsafe import Markup

from arm import __version__
from arm.api.emptiness import why_none
from arm.api.rules import SIZE_UNKNOWN, Rules
from arm.data.baskets import Baskets
from arm.display import names
from arm.mining.tally.tallies import Tallies
from arm.report import lasting, provenance, wording
from arm.report.highlights import LEADING, Opening
from arm.report.lasting import Verdict
from arm.report.payload import LISTED, payload
from arm.runtime.errors import OptionError, nearest
from arm.runtime.messages import as_flag, as_keyword, spelled
from arm.scale.stored import Stored

_SCRIPTS = ("data.js", "elements.js", "search.js", "table.js", "plot.js", "graph.js", "product.js", "page.js")
_TOP_ITEMS, _MISSING_ITEMS = 12, 5


def render(rules: Rules, baskets: Baskets | None, title: str | None, command: str | None) -> str:
    """Return the page."""
    origin, other = rules.origin, rules.other.baskets if rules.other else None
    if baskets is not None and (baskets.labels, len(baskets)) != (origin.labels, origin.total):
        raise OptionError("These are not the baskets that the rules were mined from. Give those, or leave them out.")
    mined = rules._baskets if baskets is None else baskets
    tallies = Tallies(mined) if isinstance(mined, Baskets | Stored) and len(mined) else None
    shortlist = rules.worth_reading(LISTED)
    notes, verdicts = np.array(shortlist.marks, object), lasting.of_rules(shortlist.rules)[0]
    # The reading order stays, except that what is known to have held comes first, and what failed comes last.
    order = np.lexsort(((verdicts > Verdict.HELD) | (notes != ""), verdicts == Verdict.FAILED))
    opening = Opening(rules, shortlist.rules[order[notes[order] == ""]], tallies)
    counts = {item: count for (item,), count in rules.table.sets.of_lengths(1, 1)}
    counts |= dict(enumerate(map(int, tallies.singles.totals()))) if tallies else {}
    top, missing = nlargest(_TOP_ITEMS, counts, key=counts.__getitem__), lasting.missing_items(rules)
    new = sorted(set(map(str, other.labels if other else ())) - set(map(str, origin.labels)))
    commonest = nlargest(_MISSING_ITEMS, missing, key=lambda item: counts.get(item, 0))
    spelling = as_flag if provenance.is_arm_report(command) else as_keyword
    return _template().render(
        title=title,
        command=command,
        rules=rules,
        total=origin.total,
        names=names.distinct_texts(origin.labels),
        basket_size=sum(counts.values()) / origin.total if tallies else None,
        top_items=[(item, counts[item]) for item in top],
        reading=provenance.told(origin.reading, spelling),
        other_reading=None if other is None else provenance.told(other.reading, spelling),
        other_name=provenance.other_name(origin.reading, None if other is None else other.reading),
        missing=missing,
        twins={item: nearest(origin.labels[item], new) for item in commonest},
        opening=opening,
        troubles=[spelled(trouble, spelling) for trouble in opening.troubles],
        caveats=[SIZE_UNKNOWN] * (SIZE_UNKNOWN in shortlist.caption),
        why_none=None if rules else spelled(why_none(rules, baskets), spelling),
        export=provenance.export(command) if len(rules) > LISTED else None,
        data=payload(shortlist.rules[order], notes[order], verdicts[order], opening, counts, top),
    )


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("arm.report", "web"),
        autoescape=True,
        finalize=lambda value: names.visible(value) if type(value) is str else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= wording.FILTERS
    environment.globals |= {"Verdict": Verdict, "LEADING": LEADING, "LISTED": LISTED, "version": __version__}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    for kind, parts in ("style", ["page.css"]), ("script", _SCRIPTS):
        text = "\n".join((files("arm.report") / "web" / part).read_text("utf-8") for part in parts)
        environment.globals |= {kind: Markup(text), f"{kind}_hash": b64encode(sha256(text.encode()).digest()).decode()}
    return environment.get_template("page.html")
