"""The data of the races: public files, and generated shapes with a seed of the caller's choice."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import arm
from arm import datasets

_LARGEST_ONE_HOT = 2 << 30


class Source(NamedTuple):
    make: Callable[[int], arm.Baskets]
    supports: tuple[float, ...]  # for frequent itemsets; the last serves the other races too
    condensed: float  # the support for closed and maximal itemsets
    rules: tuple[float, float]  # support and confidence


def _file(name: str) -> Callable[[int], arm.Baskets]:
    return lambda seed: arm.read(Path(os.environ["ARM_DATA_DIR"], name))


PUBLIC = {
    "groceries": Source(_file("groceries.csv"), (0.02, 0.0005), 0.0005, (0.0005, 0.3)),
    "retail": Source(_file("benchmark/retail.dat"), (0.001, 0.0001), 0.0001, (0.0001, 0.5)),
    "T10I4D100K": Source(_file("benchmark/T10I4D100K.dat"), (0.01, 0.0005), 0.0005, (0.001, 0.8)),
    "mushroom": Source(_file("benchmark/mushroom.dat"), (0.05, 0.1), 10 / 8124, (0.2, 0.9)),
    "chess": Source(_file("benchmark/chess.dat"), (0.6, 0.5), 0.5, (0.75, 0.9)),
}
GENERATED = {
    "clicks": Source(lambda seed: datasets.clicks(500_000, seed=seed), (0.01, 0.003, 0.0015), 0.002, (0.003, 0.8)),
    "dense": Source(lambda seed: datasets.dense(70_000, seed=seed), (0.9, 0.8, 0.7), 0.75, (0.9, 0.98)),
    "million": Source(
        lambda seed: datasets.quest(1_000_000, items=40_000, patterns=20_000, seed=seed),
        (0.001, 0.0002, 0.00005),
        0.00005,
        (0.0002, 0.8),
    ),
}


class Data:
    """One data set, in each form that a contestant takes."""

    def __init__(self, baskets: arm.Baskets) -> None:
        self.baskets = baskets

    @cached_property
    def lists(self) -> list[list[str]]:
        """Lists of strings as a parser makes them: an object for each occurrence, and in no particular order."""
        labels = [str(label) for label in self.baskets.labels]
        shuffled = np.random.default_rng(0).permutation(len(labels)).tolist().__getitem__
        lines = ("\t".join([labels[item] for item in sorted(row, key=shuffled)]) for row in self.baskets.rows)
        return [line.split("\t") if line else [] for line in lines]

    @cached_property
    def one_hot(self) -> Any:
        """A frame of booleans, stored by row, which suits rusket best; None where it would be huge."""
        offsets, items = self.baskets.rows.arrays()
        if len(self.baskets) * len(self.baskets.labels) > _LARGEST_ONE_HOT:
            return None
        cells = np.zeros((len(self.baskets), len(self.baskets.labels)), bool)
        cells[np.repeat(np.arange(len(self.baskets)), np.diff(offsets)), items] = True
        return pd.DataFrame(cells, columns=[str(label) for label in self.baskets.labels], copy=False)
