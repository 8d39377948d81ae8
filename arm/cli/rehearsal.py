"""Shortening the first run after an install.

Numba compiles on one core. So while a command compiles the search, a second process runs the later steps on a few
made-up baskets, which leaves their kernels in the cache by the time that the command needs them.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from arm.runtime import compiling, engine
from arm.runtime.threads import cores


@contextmanager
def rehearsing() -> Iterator[None]:
    """Start that process at the block's first compilation, if there is a core to spare, and end it with the block."""

    def start() -> None:
        if cores() > 1:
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
    """Order itemsets, find their rules, rank those and write them. First come the kernels that most commands need."""
    from arm.api.mine import mine
    from arm.api.read import read

    with engine.forced("plain"):
        baskets = read([range(24), range(24), range(1)])
    with engine.forced("compiled"):
        itemsets = mine(baskets, min_count=1, max_length=2, miner="eclat")
    with engine.forced("plain"):
        rules = itemsets.rules()
    with engine.forced("compiled"):
        rules.worth_reading()
        itemsets.rules().write(os.devnull, "arma")
