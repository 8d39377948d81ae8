"""Shortening the first run after an install.

Numba compiles on one core. So while a command compiles the search, a second process runs the later steps on a few
made-up baskets, which leaves their kernels in the cache by the time that the command needs them.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from arm.runtime import compiling, engine
from arm.runtime.threads import cores, pooled


@contextmanager
def rehearsing() -> Iterator[None]:
    """Start that process at the block's first compilation, if there is a core to spare, and end it with the block."""

    def start() -> None:
        if (pooled.get() or cores()) > 1:
            from subprocess import DEVNULL

            from arm.runtime import children

            compiling.watchers.remove(start)
            unheard = dict.fromkeys(("stdin", "stdout", "stderr"), DEVNULL)
            with suppress(OSError):  # the command then compiles all by itself
                endings.callback(
                    children.ended, children.started(__name__, "rehearse", start_new_session=False, **unheard)
                )

    with ExitStack() as endings:
        compiling.watchers.append(start)
        endings.callback(compiling.watchers.clear)
        yield


def rehearse() -> None:
    """Order itemsets, rank their rules, find those and write them. First come the kernels that most commands need."""
    import numpy as np

    from arm.api.mine import mine
    from arm.kernels.ordering.paths import Trail, table_of_trails

    table_of_trails([Trail(np.array([[0, 0, 1]], np.int32), 1)], np.zeros(1, np.int32), range(1, 2), 1)
    with engine.forced("plain"):
        itemsets = mine([range(24), range(24), range(1)], min_count=1, max_length=2)
        rules = itemsets.rules()
    with engine.forced("compiled"):
        rules.worth_reading()
        itemsets.rules().write(os.devnull, "arma")
