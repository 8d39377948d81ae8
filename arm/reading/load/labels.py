"""From the cells' values to items. Loading only numbers the values, and each distinct one gets its label at the end."""

from _thread import allocate_lock
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from arm.data.baskets import Label
from arm.data.schema import Schema
from arm.reading.cells import NULLS, missing, normalised, text
from arm.reading.listed import NoItem
from arm.runtime.messages import Message, Option

_PLACEHOLDERS = ("NONE", "None", "none", "NULL", "null", "nan", "NaN", "N/A")


def cleaned(value: Any) -> Label | None:
    """Return a value as a label: text trimmed and normalised, NumPy's scalars as Python's, None for a blank."""
    if isinstance(value, str):
        return normalised(value) or None
    if missing(value) or isinstance(value, NoItem):
        return None
    label: Label = value.item() if type(value).__module__ == "numpy" and value.dtype.kind in "biuf" else value
    return label


def _all_cleaned(values: Sequence[Any]) -> Sequence[Label | None]:
    """The usual values, which are whole numbers or ASCII text, cost no call each."""
    kinds = set(map(type, values))
    if kinds <= {int}:
        return values
    if kinds <= {str} and "".join(values).isascii():
        trimmed = list(map(str.strip, values))
        return trimmed if all(trimmed) else [name or None for name in trimmed]
    return list(map(cleaned, values))


class Memo(dict[Any, Any]):
    """Looks up what a function gives for a value. It is called once for each, as long as they are not too many."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.function = function
        self.arrays: dict[Any, tuple[Any, Any]] = {}
        """Some of the same values and answers, by their type, as the columnar kit keeps them."""

    def __missing__(self, value: Any) -> Any:
        if len(self) > 50_000:
            self.clear()
        self[value] = result = self.function(value)
        return result


class Numbering(Memo):
    """Gives each distinct value the next code, on any thread. `seen[code]` is the value, and a blank has the code 0."""

    def __init__(self) -> None:
        self.update({None: 0, "": 0})
        self.arrays = {}
        self.seen: list[Any] = [""]
        self._lock = allocate_lock()

    def __missing__(self, value: Any) -> int:
        if type(value) is float and value != value:  # no NaN equals another, so they would pile up
            return 0
        with self._lock:
            if (code := self.setdefault(value, len(self.seen))) == len(self.seen):
                self.seen.append(value)
        return int(code)


class Book(Numbering):
    """The values that stand for the items of one input. Where items have codes, a value is a pair of code and name."""

    def __init__(self, given: Schema) -> None:
        super().__init__()
        self.attributes: dict[Any, Label] = {}
        """For the label of a table's item, its column."""
        self.codes: dict[Any, Label] = {}
        """For a folded label, its commonest code."""
        self._ignore_case = given.ignore_case
        self._drop = {self.folded(normalised(name)): name for name in given.drop}
        self._dropped: set[str] = set()

    def folded(self, label: Any) -> Any:
        """Return the form in which labels are compared."""
        return label.lower() if self._ignore_case and isinstance(label, str) else label

    def of_column(self, column: Label, value: Label) -> int:
        """Return the code of an item that belongs to a table's column."""
        self.attributes[cleaned(value)] = column
        return int(self[value])

    def rename(self, counts: Mapping[int, int]) -> int:
        """Put in place of each pair the commonest name of its code. Return how many codes have several names."""
        pairs = [(None if text(code) in NULLS else cleaned(code), cleaned(name)) for code, name in self.seen[1:]]
        rows: Counter[tuple[Any, Any]] = Counter()
        for number, pair in enumerate(pairs, 1):
            rows[pair] += counts.get(number, 0)
        rising = sorted((pair for pair in rows if None not in pair), key=lambda pair: (rows[pair], str(pair)))
        names = dict(rising)
        self.seen[1:] = [name if name is None else names.get(code, name) for code, name in pairs]
        self.codes = {self.folded(names[code]): code for code, _ in rising}
        return len({code for code, name in rising if names[code] != name})

    def labels(self, values: Sequence[Any]) -> Sequence[Label | None]:
        """Return the label of each value, or None where it is no item."""
        labels = _all_cleaned(values)
        if self._drop:
            names = [self.folded(text(label)) for label in labels]
            self._dropped.update(self._drop.keys() & names)
            labels = [None if name in self._drop else label for name, label in zip(names, labels, strict=True)]
        if self._ignore_case:  # keep the last spelling in code-point order, which does not depend on that of the rows
            spellings: dict[Any, Any] = {x.lower(): x for x in sorted(x for x in labels if isinstance(x, str))}
            labels = [spellings.get(self.folded(label), label) for label in labels]
        return labels

    def notices(self, labels: Sequence[Any]) -> list[str]:
        """Return what deserves a second look among the final labels."""
        notes: list[str] = [
            Message(Option("drop", value), " matches no item. Check its spelling and case.")
            for name, value in self._drop.items()
            if name not in self._dropped
        ]
        names = labels if set(map(type, labels)) == {str} else [label for label in labels if type(label) is str]
        joined = "\0".join(names)  # one long text is searched far faster than many short ones
        if (lowered := joined.lower()) != joined and len(set(lowered.split("\0"))) < len(set(names)):
            first, second = _alike(set(names))
            problem = f"Names that differ only in case stay apart, such as {first!r} and {second!r}. "
            notes.append(Message(problem, Option("ignore_case", True), " merges them."))
        return notes + [
            Message(f"{name} is counted as an item. If it is a placeholder, remove it with ", Option("drop", name), ".")
            for name in _PLACEHOLDERS
            if name in joined and name in names
        ]


def _alike(names: set[str]) -> list[str]:
    """Return the first two names that differ only in case."""
    spellings = Counter(map(str.lower, names))
    first = min(name for name in names if spellings[name.lower()] > 1)
    return sorted(name for name in names if name.lower() == first.lower())[:2]
