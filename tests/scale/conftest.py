"""Baskets that make SON's first pass explode, though their answers are small."""

import random

import pytest


def _noise(baskets):
    chance = random.Random(0)
    return [chance.sample("abcdefgh", 3) for _ in range(baskets)]


_LONG = [f"item{number:02}" for number in range(30)]


@pytest.fixture(params=["ordered", "periodic", "repeated"])
def trap(request):
    """4,000 baskets in which one of 30 items is repeated just under the threshold, and that threshold."""
    if request.param == "ordered":
        return [_LONG] * 1200 + _noise(2800), 0.35
    if request.param == "periodic":
        return [_LONG if number % 4 == 0 else basket for number, basket in enumerate(_noise(4000))], 0.27
    return _noise(3601) + [_LONG] * 399, 0.1
