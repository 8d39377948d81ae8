"""What every comparison starts from: its strategies, and its baskets at each threshold."""

import os
from collections.abc import Iterable, Sequence
from inspect import signature
from typing import Any, NamedTuple

import arm
from arm.api.options import checked_query, checked_run, with_count
from arm.data.baskets import Baskets
from arm.keywords import READING, THRESHOLD, checked
from arm.mining import registry
from arm.mining.answering import find_itemsets
from arm.query import Query, Run, unreported
from arm.runtime.dependencies import require
from arm.runtime.errors import OptionError, ReadError
from arm.runtime.messages import Option
from arm.runtime.notices import notify
from arm.tables import ItemsetTable
from arm.thresholds import checked_whole

Result = dict[str, Any]
"""What a study returns: only numbers, text, lists and dicts."""

LABEL = ("data", "min_support", "min_count")
"""The keys by which a row of results names its data set and its threshold."""

_SYNTHETIC: dict[str, Result] = {"quest": {"items": 200, "patterns": 200}, "clicks": {}, "dense": {"attributes": 12}}
"""Each shape, with the settings that let plain strategies finish on 10,000 of its baskets."""


class Workload(NamedTuple):
    """One data set at one threshold."""

    baskets: Baskets
    query: Query
    run: Run
    label: Result

    def mined(self, miner: Any = None) -> ItemsetTable:
        """Find the itemsets, with the default miner unless another is given."""
        return find_itemsets(miner or registry.built_in("auto")(), self.baskets.rows, self.query, self.run)


class Setting:
    """The keywords of one comparison. It refuses any that is neither common to all comparisons nor its `own`."""

    def __init__(self, kind: str, keywords: Result, own: Iterable[str] = ()) -> None:
        self.given = {name: value for name, value in keywords.items() if value is not None}
        if unused := self.given.keys() - {*own, *READING, *THRESHOLD, "seed", "abort_above", "progress"}:
            raise OptionError(f"A comparison of {kind}s has no use for ", Option(min(unused)), ". Leave it out.")
        self.seed = checked("seed", self.given.get("seed", 0))
        self.run = checked_run(self.given.get("workers"), self.given.get("abort_above"))
        self.progress = self.given.get("progress", unreported)

    def workloads(self, data: Any) -> tuple[list[Workload], str]:
        """Return each data set at each threshold, and a line about the data."""
        shape = {name: self.given.get(name) for name in ("top", "max_length", "only")}
        supports = self.given.get("min_support", None if self.given.keys() & {"min_count", "top"} else 0.02)
        thresholds = [
            (checked_query(support, count, min_length=1, **shape), checked("min_count", count))
            for support in several(supports) or [None]
            for count in several(self.given.get("min_count")) or [None]
        ]
        listed = isinstance(data, list | tuple) and all(isinstance(each, str | os.PathLike | Baskets) for each in data)
        loads, lines = [], []
        for place, source in enumerate(data if listed and data else ["quest" if data is None else data], 1):
            name = os.fspath(source) if isinstance(source, str | os.PathLike) else f"data {place}"
            baskets = self._read(source)
            lines.append(f"{baskets.reading.summary} {len(baskets):,} baskets over {len(baskets.labels):,} items.")
            for query, count in thresholds:
                query = with_count(query, count, len(baskets))
                label = dict(zip(LABEL, (name, query.min_support or None, count), strict=True))
                loads.append(Workload(baskets, query, self.run, label))
        return loads, " ".join(lines).lstrip()

    def _read(self, source: Any) -> Baskets:
        """Return built-in data, or anything that `arm.read` takes. A file comes before a built-in name."""
        reading = {name: value for name, value in self.given.items() if name in READING}
        name, settings = registry.parsed(source) if isinstance(source, str) and not os.path.isfile(source) else ("", {})
        if name == "groceries" or name in _SYNTHETIC:
            require("numpy", "The built-in data")
            from arm import datasets

            if name == "groceries":
                return datasets.groceries(**settings | reading)
            if reading:
                raise OptionError(Option(min(reading)), " is for reading a file. Name one with ", Option("data"), ".")
            draw = getattr(datasets, name)
            if unknown := settings.keys() - (known := signature(draw).parameters):
                raise OptionError(f"{name} has no setting {min(unknown)!r}. Choose from: {', '.join(known)}.")
            source = draw(**{"baskets": 10_000, "seed": self.seed} | _SYNTHETIC[name] | settings)
        baskets = arm.read(source, **reading)
        if not len(baskets):
            raise ReadError("The data has no baskets, so there is nothing to compare on. Give other data.")
        for notice in baskets.reading.notices if baskets is not source else ():
            notify(notice)
        return baskets


def entrants(strategies: Any, kind: str | None = None) -> tuple[str, dict[str, Any]]:
    """Check that the strategies are of one kind and can run here. Return the kind, and each one under its name.

    The name includes any settings. One that is taken, as by an edited copy of a built-in strategy, gets a number.
    """
    specs = several(strategies)
    if not specs:
        raise OptionError("Name at least one strategy. To see them all, run: python -m arm strategies")
    ready = [registry.get(spec, kind) for spec in specs]
    if len({strategy.kind for strategy in ready}) > 1:
        kinds = ", ".join(f"{strategy.name} ({strategy.kind})" for strategy in ready)
        raise OptionError(
            f"These strategies do different jobs, so there is nothing to compare: {kinds}. "
            f"Name strategies of one kind, such as: {' '.join(registry.names(ready[0].kind))}"
        )
    named: dict[str, Any] = {}
    for place, (strategy, spec) in enumerate(zip(ready, specs, strict=True), 1):
        name = strategy.name + (spec.removeprefix(registry.parsed(spec)[0]) if isinstance(spec, str) else "")
        named[f"{name} ({place})" if name in named else name] = spec
    return ready[0].kind, named


def several(given: Any) -> Sequence[Any]:
    """Take one value, or any number of them."""
    return [given] if isinstance(given, str | type) or not hasattr(given, "__iter__") else list(given)


def whole_numbers(name: str, given: Any) -> list[int]:
    """Check one positive whole number, or several."""
    return [checked_whole(name, number) for number in several(given) or [given]]


def common(rows: Sequence[Result], key: str) -> Any:
    """Return the value that all rows have, or None where they differ."""
    values = {row[key] for row in rows}
    return values.pop() if len(values) == 1 else None
