"""Comparing strategies of one kind. Each study is a function that returns what `--output` writes as JSON."""

from arm.compare.generators import generator_study
from arm.compare.partitioners import partitioner_study
from arm.compare.racing import race

__all__ = ["generator_study", "partitioner_study", "race"]
