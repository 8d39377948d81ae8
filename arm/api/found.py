"""The public `Patterns` and `Contrasts`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Self, TypeVar

from arm.analysis.findings import AMOUNTS, Answer, Family, Finding, Question
from arm.api.result import OfItems
from arm.data.baskets import Label, Origin
from arm.display.names import shown
from arm.display.preview import against_chance, counted, with_items
from arm.mining.ordering import ordered

if TYPE_CHECKING:
    from arm.saving.opener import Saved
    from arm.writing.listing import Listing

_Row = TypeVar("_Row", "Pattern", "Contrast")


class Pattern(NamedTuple):
    """One row of `Patterns`. The two amounts are None where the baskets have none."""

    itemset: tuple[Label, ...]
    count: int  # type: ignore[assignment]  # it hides tuple.count, which a pattern has no use for
    expected: float
    excess: float
    ratio: float
    p_value: float
    amount: float | None
    excess_amount: float | None
    relatives: int

    def __str__(self) -> str:
        return f"{shown(self.itemset)}: {against_chance(self.count, self.expected)}"


class Contrast(NamedTuple):
    """One row of `Contrasts`. `share` is of the group's baskets, and `other_share` of all the others."""

    group: Label
    itemset: tuple[Label, ...]
    count: int  # type: ignore[assignment]
    share: float
    other_share: float
    excess: float
    p_value: float
    relatives: int

    def __str__(self) -> str:
        own, other = (f"{share:.{0 if share >= 0.1 else 1}%}" for share in (self.share, self.other_share))
        return (
            f"{shown(self.itemset)}: {own} of the baskets in group {shown([self.group])}, against {other} of the others"
        )


class _Found(OfItems, Generic[_Row]):
    """Findings in order. Iterating, or indexing by position, yields a row; a slice gives a result of the same kind."""

    def __init__(self, answer: Answer, question: Question, origin: Origin) -> None:
        self.answer, self.question, self.origin = answer, question, origin

    @classmethod
    def from_saved(cls, saved: "Saved") -> Self:
        """Read an open file's rows, for `arm.load`."""
        return cls(*saved.findings(), saved.origin)

    def _row(self, found: Finding, relatives: int) -> _Row:
        raise NotImplementedError

    def _labels(self, found: Finding) -> tuple[Label, ...]:
        return tuple(self.origin.labels[item] for item in found.itemset)

    def _with(self, families: list[Family], found: int) -> Self:
        return type(self)(self.answer._replace(families=families, found=found), self.question, self.origin)

    def __len__(self) -> int:
        return len(self.answer.families)

    def __iter__(self) -> Iterator[_Row]:
        return (self._row(head, len(relatives)) for head, relatives in self.answer.families)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, str):
            raise TypeError(f"{self.kind.title()} are indexed by position. For a column, use to_pandas()[{index!r}].")
        if isinstance(index, slice):
            return self._with(self.answer.families[index], self.answer.found)
        head, relatives = self.answer.families[index]
        return self._row(head, len(relatives))

    def relatives(self, index: int) -> Self:
        """Return the findings that the row at this position stands for, the best first."""
        relatives = self.answer.families[index].relatives
        return self._with([Family(found, []) for found in relatives], len(relatives) or 1)

    def _listing(self) -> "Listing":
        import numpy as np

        from arm.writing.listing import Cells, Listing

        heads, rows = [head for head, _ in self.answer.families], list(self)
        distinct = {head.itemset: head.count for head in heads}
        sets = ordered(list(distinct), list(distinct.values()))
        places = {itemset: place for place, itemset in enumerate(sets.rows)}
        sides = {"itemset": np.array([places[head.itemset] for head in heads], np.int32)}
        numbers = {name: np.array([getattr(row, name) for row in rows], kind) for name, kind in self._numbers().items()}
        listing = Listing(self.kind, sets, self.origin, sides, lambda part: {x: numbers[x][part] for x in numbers})
        if self.kind == Contrasts.kind:
            groups = np.array([head.group for head in heads], np.int32)
            listing.cells["group"] = Cells([name for name, _ in self.answer.groups], groups)
        listing.findings = self.answer, self.question
        return listing

    def _numbers(self) -> dict[str, Any]:
        """Return the numeric columns, with their types."""
        left_out = {"group", "itemset", *(() if self.answer.has_amounts else AMOUNTS)}
        names = (Contrast if self.kind == Contrasts.kind else Pattern)._fields
        return {name: int if name in ("count", "relatives") else float for name in names if name not in left_out}

    def shown(self, rows: int | None = None) -> dict[str, Any]:
        """Return the columns that a person reads: of the p-value and the excess amount, only the one to order by."""
        hidden = {"p_value", "excess_amount"} - {self.question.by}
        return {name: column for name, column in super().shown(rows).items() if name not in hidden}

    def _preview(self) -> tuple[dict[str, Any], int]:
        return self.shown(None if len(self) <= 60 else 20), len(self)  # so that several groups show whole

    def _nothing(self, what: str) -> str:
        """Say that nothing was found, and why."""
        answer, question = self.answer, self.question
        start = f"No {what} in {counted(self.origin.total, 'basket')}."
        if answer.found:  # these are only a part of the answer
            return f"No {self.kind}."
        if answer.too_few:
            never = "never" if question.apart else "always"
            return f"{start} That is too little to tell: even two items that {never} came together could be chance."
        if answer.nearest is None:
            enough = "" if question.apart else f" in {counted(question.min_count, 'basket')} or more"
            return f"{start} No candidate{enough} is even one basket beyond what chance gives."
        cause = "which luck explains among so many candidates" if question.admits(answer.nearest) else "out of bounds"
        return f"{start} The nearest is {self._row(answer.nearest, 0)}, {cause}."


class Patterns(_Found[Pattern]):
    """What `arm.patterns` gives. Its columns are the fields of `Pattern`."""

    kind = "patterns"

    def _row(self, found: Finding, relatives: int) -> Pattern:
        amount, in_excess = (found.amount, found.excess_amount) if self.answer.has_amounts else (None, None)
        numbers = found.count, found.expected, found.excess, found.ratio, found.p_value
        return Pattern(self._labels(found), *numbers, amount, in_excess, relatives)

    @property
    def caption(self) -> str:
        about, apart, found = with_items(self.origin), self.question.apart, self.answer.found
        if not self:
            return self._nothing(f"two items{about} avoid each other" if apart else f"pattern{about}")
        extent = f"{len(self):,} of " * (len(self) < found) + counted(found, "avoided pair" if apart else "pattern")
        within = f", compared within {counted(len(self.answer.groups), 'group')}" if self.answer.groups else ""
        return (
            f"{extent}{about} in {counted(self.origin.total, 'basket')}{within}, by {self.question.by}. "
            f"The first is {self[0]}."
        )


class Contrasts(_Found[Contrast]):
    """What `arm.contrast` gives, group by group. Its columns are the fields of `Contrast`."""

    kind = "contrasts"

    def _row(self, found: Finding, relatives: int) -> Contrast:
        name, total = self.answer.groups[found.group]
        shares = found.count / total, found.elsewhere / (self.origin.total - total)
        return Contrast(name, self._labels(found), found.count, *shares, found.excess, found.p_value, relatives)

    @property
    def caption(self) -> str:
        groups = self.answer.groups
        if not self:
            return self._nothing(f"difference between {len(groups):,} groups")
        differing = len({head.group for head, _ in self.answer.families})
        which = f"{differing:,} of " * (differing < len(groups)) + counted(len(groups), "group")
        cut = f", at most {self.question.top:,} for each" if len(self) < self.answer.found and self.question.top else ""
        return (
            f"{counted(len(self), 'contrast')} for {which} in {counted(self.origin.total, 'basket')}{cut}, "
            f"by {self.question.by}. The first is {self[0]}."
        )
