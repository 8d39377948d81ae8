"""Comparing strategies of one kind. Each study is a function that returns what `--output` writes as JSON.

Each takes one value or a list as `data`, `min_support` (0.02 by default) or `min_count`, and runs on every data set at
every threshold. `seed`, `abort_above`, `progress` and the keywords for reading are as in `arm.mine`.
"""

from arm.compare.generators import generator_study
from arm.compare.partitioners import partitioner_study
from arm.compare.racing import race

__all__ = ["generator_study", "partitioner_study", "race"]
