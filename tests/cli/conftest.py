"""Ways to run the commands, and a small shop to run them on."""

import csv
import io
import random
from typing import NamedTuple

import pytest

from arm.cli.main import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out)))

    @property
    def prose(self):
        """The output without its line breaks and padding."""
        return " ".join(self.out.split())


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command in this process, in an empty folder. Its output is a pipe."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")

    def run(*words, command=main):
        return Outcome(command([str(word) for word in words]), *capsys.readouterr())

    return run


@pytest.fixture
def shop(tmp_path):
    """Write shop.csv: 400 baskets of chance items, in which tea brings milk, and chips bring salsa."""
    draw, baskets = random.Random(1), []
    for _ in range(400):
        basket = {item for item in ("bread", "eggs", "tea", "chips", "jam", "rice") if draw.random() < 0.3}
        basket |= {
            then for given, then in (("tea", "milk"), ("chips", "salsa")) if given in basket and draw.random() < 0.9
        }
        baskets.append(sorted(basket) or ["bread"])
    (tmp_path / "shop.csv").write_text(
        "".join(",".join([str(row), *items]) + "\n" for row, items in enumerate(baskets))
    )
    return baskets
