"""Applying a catalogue to baskets that have been read: each item becomes its name, or its categories, or both."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import count
from typing import Any

import numpy as np

from arm.data.baskets import Baskets, Label, Reading
from arm.data.encoding import from_rows, sorted_labels
from arm.data.schema import Schema
from arm.reading.catalogue import Catalogue, chosen_key
from arm.reading.cells import normalised
from arm.runtime.messages import Message, Option
from arm.tables import Rows
from arm.tables.ragged import owners


def at_levels(chunks: Iterable[Baskets], given: Schema, so_far: Callable[[], Schema]) -> Iterator[Baskets]:
    """Give each chunk at the levels of a schema. `so_far` tells how the input is being read."""
    levels = _Levels(given)
    for chunk in chunks:
        changed = levels.applied(chunk, so_far())
        if chunk.schema:  # which only the last chunk has
            changed.reading = levels.reading(chunk.reading)
        del chunk
        yield changed


class _Levels:
    """Keeps account, over all chunks, of the items that the catalogue lacks."""

    def __init__(self, given: Schema) -> None:
        self.given = given
        self.catalogue: Catalogue | None = None
        self.fold = str.lower if given.ignore_case else str
        self.drop = {self.fold(normalised(name)): name for name in given.drop}
        self.dropped: set[str] = set()
        self.lacking: set[Label] = set()

    def applied(self, chunk: Baskets, read_as: Schema) -> Baskets:
        if not chunk.labels:
            return chunk
        items = list(zip(chunk.labels, chunk.codes or [None] * len(chunk.labels), strict=True))
        if not self.catalogue:
            key = self.given.product_key or chosen_key(self.given, items, [read_as.code, *read_as.item])
            self.given = self.given._replace(product_key=key)
            self.catalogue = Catalogue(self.given)
        becomes, codes = zip(*(self._becomes(self.catalogue, *item) for item in items), strict=True)
        changed = _mapped(chunk, list(map(list, becomes)), len(self.catalogue.levels))
        finest = [next(iter(each), None) for each in becomes]
        listed = {label: entry for each in becomes for label, entry in each.items()}
        changed.listed = list(map(listed.get, changed.labels))
        if len(self.catalogue.levels) > 1:
            changed.sizes = np.diff(from_rows(chunk.rows, finest).rows.arrays()[0])
        if coded := {label: code for label, code in zip(finest, codes, strict=True) if code is not None}:
            changed.codes = list(map(coded.get, changed.labels))
        if chunk.attributes:
            changed.attributes = list(map(dict(zip(chunk.labels, chunk.attributes, strict=True)).get, changed.labels))
        return changed

    def _becomes(self, catalogue: Catalogue, label: Label, code: Label | None) -> tuple[dict[Label, Any], Any]:
        """Do as `Catalogue.items` does, also for an item that is to be dropped, or that the catalogue lacks."""
        row = catalogue.row(label, code)
        if row and self.drop and (dropped := self.drop.keys() & map(self.fold, catalogue.names(row))):
            self.dropped |= {self.drop[name] for name in dropped}
            return {}, None
        if row and (found := catalogue.items(row, label, code))[0]:
            return found
        self.lacking.add(label)
        return {label: None}, code

    def reading(self, read: Reading) -> Reading:
        if not (catalogue := self.catalogue) or not read.schema:
            return read
        given, levels = self.given, tuple(catalogue.headings[level] for level in catalogue.levels)
        named = None if catalogue.name is None else catalogue.headings[catalogue.name]
        schema = read.schema.catalogued_as(given._replace(level=levels if given.level else (), product_name=named))
        name = " and ".join(each for each in given.catalogue if each != "...") or "the catalogue"
        what = f", at the level of {' and of '.join(levels)}" if given.level else ""
        summary = f"{read.summary} Looked up {given.product_key} in {name}{what}.".lstrip()
        notices = [notice for notice in read.notices if not _about(notice, self.dropped)]
        if lacking := sorted_labels(self.lacking):
            some = f"{len(lacking):,} items, such as {lacking[0]!r}" if lacking[1:] else f"1 item, {lacking[0]!r}"
            lacks = f"has no {levels[0]} for" if not catalogue.has_items else "lacks"
            notices.append(f"The catalogue {lacks} {some}. Such an item is kept as it is.")
        return Reading(summary, tuple(notices), schema)


def _about(notice: str, dropped: Collection[str]) -> bool:
    """Tell whether a notice says that a name matches no item, though the catalogue has since matched it."""
    return isinstance(notice, Message) and any(Option("drop", name) in notice.options for name in dropped)


def _mapped(chunk: Baskets, targets: Sequence[list[Label]], most: int) -> Baskets:
    """Replace each item by up to `most` others. Those that meet in a basket become one, with their amounts summed."""
    labels = [label for each in targets for label in (each + [None] * most)[:most]]
    offsets, items = chunk.rows.arrays()
    codes = np.stack([items * most + place for place in range(most)], 1).ravel()
    changed = from_rows(Rows(offsets * most, codes), labels)
    changed.keys, changed.groups = chunk.keys, chunk.groups
    if chunk.amounts is not None:
        ids, (starts, merged) = dict(zip(changed.labels, count())), changed.rows.arrays()
        targeted = np.array([ids.get(label, -1) for label in labels])[codes]
        entries = (owners(starts) << 32 | merged).searchsorted((owners(offsets * most) << 32 | targeted)[targeted >= 0])
        changed.amounts = np.bincount(entries, np.repeat(chunk.amounts, most)[targeted >= 0], len(merged))
    return changed
