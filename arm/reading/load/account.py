"""What is learnt of the input while it is read: whether it bears out the schema, and what to tell the user."""

from collections import Counter
from contextlib import ExitStack
from typing import Any

from arm.data.baskets import Reading
from arm.data.schema import Schema
from arm.reading.columns import Columns
from arm.reading.evidence import Repeats
from arm.reading.headings import role
from arm.reading.load.spilling import Gatherer
from arm.reading.load.summary import UNKNOWN, UNPRICED, counted, summary
from arm.reading.load.tables import CONSTANT, FILE, KEY, KEY_JOINER, REPEAT, length, piece_kit
from arm.reading.questions import BY_COLUMNS, question
from arm.reading.sheet import Plan, Sheet, Table
from arm.runtime.errors import ReadError
from arm.runtime.messages import Message, Option


class Account:
    """Keeps count over all sheets of a source."""

    def __init__(self, files: ExitStack, budget: int | None) -> None:
        self.files, self.budget = files, budget
        self.left_out: Counter[str] = Counter()
        self.notices: list[str] = []
        self.sources: list[str] = []
        self.plan, self.schema = Plan(), Schema()
        self.baskets = self.items = 0
        self.filled: Counter[Any] = Counter()
        """For each column of a table's values, the baskets that have one."""
        self._mixed: Counter[Any] = Counter()

    def begin(self, sheet: Sheet, plan: Plan) -> None:
        """Note the start of a sheet."""
        if not self.sources:
            self.plan, self.schema = plan, Columns(sheet.name, plan.columns).named(plan)
        self.sources.append(sheet.name)
        self.left_out["title row"] += sum(map(any, sheet.sample[: plan.skip or 0])) + plan.units
        self._ids, self._single = Gatherer(self.files, self.budget and self.budget // 4), True

    def watch(self, piece: Table) -> None:
        """Note the ids of some rows, each of which was taken for a basket."""
        self._single &= piece_kit(piece).size(piece) == length(piece)
        self._ids.add({KEY: piece[KEY]})

    def end(self, sheet: Sheet) -> None:
        """Stop if the ids of a sheet repeat too often to be those of baskets."""
        total, shared, keys, example, layout = 0, 0, 0, "", self.plan.layout or ""
        for ids in self._ids.gathered():
            counts = piece_kit(ids).repeated(ids)
            total += length(ids) - counts.pop("", 0)
            shared, keys, example = shared + sum(counts.values()), keys + len(counts), example or next(iter(counts), "")
        if Repeats(total, shared, shared - keys).many(single=self._single or layout != "id-basket"):
            choices = [BY_COLUMNS if layout == "table" else "long", layout, *["basket"] * (layout == "id-basket")]
            problem = f"In {sheet.name}, the ids repeat (such as {example!r}), so a row may not be a basket"
            raise question(problem, choices)
        if shared:
            rows = counted(shared - keys, "row")
            self.notices.append(f"{rows} with a repeated id, such as {example!r}: each stays a separate basket.")

    def mixed(self, keys: dict[Any, list[str]]) -> None:
        """Note the baskets whose rows differ in a mark. A basket can have only one group, and one count."""
        for mark, differing in keys.items():
            if differing and isinstance(mark, str) and mark != FILE:
                example, what = differing[0].replace(KEY_JOINER, ", "), "count" if mark == REPEAT else mark
                raise ReadError(
                    f"In {self._source()}, the rows of basket {example!r} differ in ",
                    Option(mark, getattr(self.schema, mark)),
                    f". A basket has one {what}: choose what is the same in all its rows, or add the column to ",
                    Option("basket"),
                    ".",
                )
            self._mixed[mark] += len(differing)

    def renamed(self, codes: int) -> None:
        """Note how many codes have several names."""
        if codes:
            problem = f"{counted(codes, 'value')} of {self.schema.code} with several names: each takes its commonest. "
            self.notices.append(Message(problem, Option("item", *self.schema.item), " keeps them apart."))

    def reading(self, notices: list[str], *, quiet: bool = False) -> Reading:
        """Return the summary and the notices, or stop if keys have turned out to stand for several baskets each.

        A `quiet` caller shows no summary, so that is a notice too where more was left out than ids and their header.
        """
        plan, counts, notices = self.plan, self.left_out, [*self.notices, *notices]
        if varying := [name for name in self.schema.constant if self._mixed[CONSTANT, name]]:
            key, mixed = list(self.schema.basket), max(self._mixed[CONSTANT, name] for name in varying)
            problem = f"{mixed:,} of {self.baskets:,} values of {' and '.join(key)} have rows with more than one "
            problem += " or ".join(varying)
            if 10 * mixed > self.baskets:
                choices = [
                    ({"basket": key + varying}, "the numbers are used again"),
                    ({"basket": key}, "each number is one basket"),
                ]
                raise question(f"In {self._source()}, {problem}", choices)
            notices.append(Message(f"{problem}. Each is one basket; ", Option("basket", key + varying), " parts them."))
        elif self._mixed[FILE]:
            notices.append(
                f"{counted(self._mixed[FILE], 'key')} in more than one file: rows with one key are one basket."
            )
        if self.baskets == self.items > 3 and plan.layout == "long":
            problem = "Every basket has one item, so there are no rules. Check "
            notices.append(Message(problem, Option("basket"), ", or try ", Option("layout", "table"), "."))
        if unknown := counts[UNKNOWN]:
            problem = f"{counted(unknown, 'row')} failed "
            notices.append(
                Message(problem, Option("where"), " only for a blank cell. To keep such rows, add OR column IS NULL.")
            )
        if unpriced := counts[UNPRICED]:
            notices.append(f"The amount is blank in {counted(unpriced, 'row')}, and counts there as 0.")
        if gaps := [column for column, rows in self.filled.most_common() if 10 * rows <= 9 * self.baskets]:
            problem = f"{gaps[-1]} is blank in {counted(self.baskets - self.filled[gaps[-1]], 'row')}, which count as "
            problem += f"having none of its values{f' (as in {len(gaps) - 1:,} more columns)' * (len(gaps) > 1)}. "
            notices.append(Message(problem, Option("where", f'"{gaps[-1]}" is not null'), " leaves them out."))
        unusual = plan.item or plan.tail != 1 or plan.padding or (any(plan.columns) and not role(plan.columns[0]).kind)
        if quiet and (unusual or any(count for why, count in counts.items() if why != "dropped item")):
            notices.append(self.summary())
        return Reading(self.summary(), tuple(notices), self.schema)

    def _source(self) -> str:
        first, *others = self.sources or ["an empty input"]
        return f"{first} and {len(others)} more" if others else first

    def summary(self) -> str:
        """Return one line on how the input was read."""
        return summary(self._source(), self.plan, self.left_out)
