"""Strategies that misbehave in a race, each in one way."""

import itertools
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from arm.plugins.counters.bitset import Bitset
from arm.plugins.finders.all_splits import AllSplits
from arm.plugins.miners.apriori import Apriori


class Hangs(Apriori):
    """Starts two processes, one of them outside its group, and a temporary folder. Notes them in the working folder."""

    name = "hangs"

    def mine(self, baskets, query, run):
        sleep = [sys.executable, "-c", "import time; time.sleep(60)"]
        children = [subprocess.Popen(sleep, start_new_session=apart) for apart in (False, True)]
        Path("scratch").write_text(tempfile.mkdtemp())
        Path("draft").write_text(" ".join(map(str, [os.getpid(), *(child.pid for child in children)])))
        Path("draft").rename("pids")
        time.sleep(60)


class Raises(Apriori):
    name = "raises"

    def mine(self, baskets, query, run):
        raise KeyError("[red]oops")


class Dies(Apriori):
    name = "dies"

    def mine(self, baskets, query, run):
        os.kill(os.getpid(), signal.SIGKILL)


class Endless(Apriori):
    name = "endless"

    def mine(self, baskets, query, run):
        return (((item,), 1) for item in itertools.count())


class WrongLater(Apriori):
    name = "wrong-later"
    runs = 0

    def mine(self, baskets, query, run):
        self.runs += 1
        return [(s, n + (s == (0, 1) and self.runs > 1)) for s, n in super().mine(baskets, query, run)]


class Hungry(Apriori):
    """Prints, and holds 80 MB for a moment inside a kernel whose compiling takes 4 s."""

    name = "hungry"

    def __init__(self):
        import numba
        import numpy as np
        from numba.extending import overload

        super().__init__()

        def size():
            pass

        @overload(size)
        def slow_to_compile():
            time.sleep(4)
            return lambda: 10_000_000

        self.kernel = numba.njit(lambda: np.ones(size()).sum())

    def mine(self, baskets, query, run):
        print("chatter", self.kernel(), flush=True)
        return super().mine(baskets, query, run)


class CountsTooFew(Bitset):
    name = "too-few"

    def index(self, baskets):
        count = super().index(baskets)
        return lambda candidates: count(candidates)[: None if len(candidates[0]) == 1 else -1]


class LosesARule(AllSplits):
    name = "loses-a-rule"

    def rules(self, itemsets, query, count, run):
        return (rule for rule in super().rules(itemsets, query, count, run) if rule != ((0,), (1,)))


class Lazy(Apriori):
    name = "lazy"

    def mine(self, baskets, query, run):
        return []


class Uneven(Apriori):
    name = "uneven"
    pauses = (0, 0.2, 1.5)

    def mine(self, baskets, query, run):
        pause, *self.pauses = self.pauses
        time.sleep(pause)
        return super().mine(baskets, query, run)
