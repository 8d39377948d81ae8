"""From the pieces of all sheets to finished baskets: bins, merging, groups, repeats and labels."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from typing import Any

from arm.data.baskets import Baskets, Groups, Label
from arm.data.encoding import sorted_labels
from arm.reading.listed import NoItem
from arm.reading.load.account import Account
from arm.reading.load.keys import Keys
from arm.reading.load.labels import Book, Numbering, cleaned
from arm.reading.load.spilling import Gatherer, Shelf
from arm.reading.load.tables import BINS, GROUP, KEY, REPEAT, ROW, kit, length, piece_kit
from arm.reading.sheet import ITEMS, Table
from arm.runtime.errors import ReadError
from arm.runtime.messages import Option

MOST_REPEATED = 300_000_000
"""The baskets and items that `repeat` may spell out in memory."""


class Assembly:
    """Makes chunks of baskets that keep within a budget of bytes, or one chunk for None."""

    def __init__(self, book: Book, account: Account, files: ExitStack, budget: int | None) -> None:
        self.book, self.account, self.files, self.budget = book, account, files, budget
        self.groups = Numbering()
        self.whole_keys: tuple[bool, ...] = ()

    def chunks(self, pieces: Iterator[Table]) -> Iterator[tuple[Baskets, bool]]:
        """Yield each chunk, and whether it is the last. There is always one."""
        first = list(islice(pieces, 1))  # which settles the plan
        plan, pieces = self.account.plan, chain(first, pieces)
        del first
        pieces = self._binned(pieces) if plan.edges else pieces
        pieces = self._merged(pieces) if plan.merged else pieces
        pieces = map(self._in_groups, pieces) if plan.group is not None else pieces
        pieces = self._repeated(pieces) if plan.repeat is not None else pieces
        held, weight = list[Table](), 0
        for piece in pieces:
            weight += (own := piece_kit(piece).weight(piece))
            if self.budget is not None and held and weight > self.budget // 2:
                yield self._packed(held), False
                weight = own
            held.append(piece)
        yield self._packed(held or [{ITEMS: []}]), True

    def _binned(self, pieces: Iterable[Table]) -> Iterator[Table]:
        from arm.reading.load.binning import binned, edges_of

        schema = self.account.schema
        edges = dict(schema.edges)
        if None in edges.values():  # they depend on all the rows
            held: Any = [] if self.budget is None else Shelf(self.files)
            for piece in pieces:
                held.append(piece)
            for column in edges:
                numbers = kit("arrays").joined([{BINS: piece[BINS, column]} for piece in held])[BINS]
                edges[column] = edges_of(numbers, schema.bins or 2)
            self.account.schema, pieces = schema._replace(edges=tuple(edges.items())), held
        return (binned(piece, edges, self.book) for piece in pieces)

    def _merged(self, pieces: Iterable[Table]) -> Iterator[Table]:
        gatherer, counts = Gatherer(self.files, self.budget and self.budget * 2 // 5), Counter[int]()
        for piece in pieces:
            if self.account.plan.code is not None:
                counts.update(piece_kit(piece).tally(piece))
            gatherer.add(piece)
        if self.account.plan.code is not None:
            self.account.renamed(self.book.rename(counts))
        for rows in gatherer.gathered():
            piece, mixed = piece_kit(rows).merged(rows)
            self.account.mixed(mixed)
            yield piece

    def _in_groups(self, piece: Table) -> Table:
        (blank,) = (piece[GROUP] == 0).nonzero()
        self.account.left_out["groupless basket"] += len(blank)
        kept: Table = kit("arrays").without(piece, blank)
        return kept

    def _repeated(self, pieces: Iterable[Table]) -> Iterator[Table]:
        import numpy as np

        size, column = 0, Option("repeat", self.account.schema.repeat)
        for piece in filter(length, pieces):
            counts, sizes = piece.pop(REPEAT).astype(np.int64) - 1, np.diff(piece[ITEMS].offsets.to_numpy())
            if counts.min() < 0:
                raise ReadError("A basket has no count for ", column, ". Fill it in, or leave its rows out.")
            ends, size = counts.cumsum(), size + int(counts @ (sizes + 1.0))
            if size > (MOST_REPEATED if self.budget is None else 100 * MOST_REPEATED):
                problem = f" makes over {size:,} baskets and items, which is too many. Divide the counts"
                raise ReadError(column, problem, *(() if self.budget else (", or give ", Option("memory"))), ".")
            step = max(1, min(self.budget or 1 << 28, 1 << 28) // (100 * (int(sizes.max()) + 3)))
            for start in range(0, int(ends[-1]), step):
                rows = ends.searchsorted(np.arange(start, min(start + step, ends[-1])), "right")
                yield kit("arrays").taken(piece, rows)

    def _packed(self, pieces: list[Table]) -> Baskets:
        """Join pieces into baskets, and empty the list."""
        tools, book, account = piece_kit(*pieces), self.book, self.account
        piece = tools.joined(pieces)
        labels, lost = self._labels(tools.tally(piece))
        account.left_out.update(lost)
        if lost and account.plan.layout == "long":
            piece = tools.without(piece, tools.itemless(piece, labels))
        baskets: Baskets = tools.baskets_of(piece, labels)
        numbers = piece.get(ROW, range(account.baskets + 1, account.baskets + len(baskets) + 1))
        baskets.keys = Keys(piece[KEY], self.whole_keys) if KEY in piece else numbers
        account.baskets += len(baskets)
        account.items += len(baskets.rows.items)
        if account.plan.code is not None:
            baskets.codes = [book.codes.get(book.folded(label)) for label in baskets.labels]
        if account.plan.layout == "table":
            baskets.attributes = list(map(book.attributes.get, baskets.labels))
        if GROUP in piece:
            baskets.groups = _groups(piece[GROUP], self.groups.seen)
        return baskets

    def _labels(self, counts: dict[int, int]) -> tuple[list[Label | None], Counter[str]]:
        """Return the labels of the codes that are counted, and how many of those are no items, by reason."""
        seen, columns, lost = self.book.seen, self.book.attributes, Counter[str]()
        labels: list[Label | None] = [None] * len(seen)
        for code, label in zip(counts, self.book.labels([seen[code] for code in counts]), strict=True):
            labels[code] = label
            if columns and (column := columns.get(label, label)) != label:
                self.account.filled[column] += counts[code]
            if label is None and isinstance(seen[code], NoItem):
                lost[seen[code].value] += counts[code]
            elif label is None and cleaned(seen[code]) is not None:
                lost["dropped item"] += counts[code]
            elif label is None and self.account.plan.layout == "long":
                lost["blank name"] += counts[code]
        return labels, lost


def _groups(codes: Any, labels: list[Label]) -> Groups:
    import numpy as np

    names = sorted_labels([labels[code] for code in np.unique(codes).tolist()])
    ids = {name: place for place, name in enumerate(names)}
    return Groups(np.array([ids.get(label, 0) for label in labels], np.int32)[codes], tuple(names))
