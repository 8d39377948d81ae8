"""How much memory a job may use, and whether its input fits."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from arm.data.baskets import Baskets
from arm.runtime import engine
from arm.runtime.dependencies import installed
from arm.runtime.errors import OptionError
from arm.runtime.messages import Option

_LEAST = 1_000
_LARGEST_PART = 75 * 10**9  # more would have room for more items than the compiled miner can number in 32 bits
_UNKNOWN_MACHINE = 4 * 2**30


class Budget(NamedTuple):
    """Bytes for one process, beyond its imports and the answer. The ratios are measured peaks, with a margin."""

    total: int

    def holds(self, baskets: Baskets) -> bool:
        """Tell whether these baskets can be mined whole."""
        return self.beside(len(baskets.labels)).parts(len(baskets), len(baskets.rows.items)) == 1

    @property
    def reading(self) -> int:
        """The reader's share. The allocators keep some of it afterwards."""
        return max(self.total // 2, 500_000)

    def beside(self, labels: int) -> "Budget":
        """Return what is left beside this many distinct items, which stay in memory throughout."""
        return Budget(max(self.total - 300 * labels, self.total // 4))

    def parts(self, baskets: int, items: int) -> int:
        """Return the number of parts that this many baskets, with this many items in all, must be cut into."""
        needed = (8 * baskets + 4 * items) * (10 if engine.available() else 30)
        return 1 + needed // min(max(self.total, 1_000_000), _LARGEST_PART)

    @property
    def candidates(self) -> int:
        """The number of candidates that fit beside a part."""
        return max(self.total // 500, 20_000)


def checked_memory(memory: Any) -> Budget:
    """Read a size such as "500MB" or "1.5 GiB", or a number of bytes.

    >>> checked_memory("500MB").total, checked_memory("2g").total, checked_memory("1 KiB").total
    (500000000, 2000000000, 1024)
    """
    match = re.fullmatch(r"(\d{1,18}\.?\d*|\.\d+) *(?:([kmgt])(i?))?b?", str(memory).strip().lower())
    if match:
        number, unit, binary = match.groups()
        size = int(float(number) * (1024 if binary else 1000) ** " kmgt".index(unit or " "))
        if size >= _LEAST:
            return Budget(size)
    raise OptionError(
        f"{memory!r} is not a size of at least 1kB. Write it with a unit: ", Option("memory", "500MB"), "."
    )


def available(root: str = "/") -> int:
    """Return the bytes that this process can still take, from the machine and under every limit on it."""
    return max(0, min([_machine_room(root), *_container_room(root), *_process_room(root)]))


def _machine_room(root: str) -> int:
    """Ask Linux itself, which needs nothing installed, and any other system through psutil."""
    if (free := _fields(os.path.join(root, "proc/meminfo")).get("MemAvailable:")) is not None:
        return 1024 * free
    if not installed("psutil"):
        return _UNKNOWN_MACHINE
    import psutil

    return int(psutil.virtual_memory().available)


_CONTROL_GROUPS = {
    "": ("sys/fs/cgroup", "memory.max", "memory.current", "inactive_file"),
    "memory": ("sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}
"""By controller, for versions 2 and 1: the mount, the files of limit and usage, and the cache that can be given up."""


def _container_room(root: str) -> Iterator[int]:
    """Give what is left under the limit of this process's control group, and of each group above it."""
    for line in _text(os.path.join(root, "proc/self/cgroup")).splitlines():
        _, controller, path = line.split(":", 2)
        if controller not in _CONTROL_GROUPS:
            continue
        mount, limit, usage, cache = _CONTROL_GROUPS[controller]
        steps = path.rstrip("/").split("/")
        for depth in range(len(steps)):
            group = os.path.join(root, mount, *steps[: depth + 1])
            with suppress(ValueError):  # no such group here, or a limit of "max"
                most, used = (int(_text(os.path.join(group, name))) for name in (limit, usage))
                yield most - used + _fields(os.path.join(group, "memory.stat")).get(cache, 0)


def _process_room(root: str) -> Iterator[int]:
    """Give what is left under `ulimit -v` and `ulimit -d`, which batch systems set."""
    limits, status = (_text(os.path.join(root, "proc/self", name)) for name in ("limits", "status"))
    for limit, usage in (("Max address space", "VmSize"), ("Max data size", "VmData")):
        most, used = re.search(rf"{limit} +(\d+)", limits), re.search(rf"{usage}:\s+(\d+)", status)
        if most and used:
            yield int(most[1]) - 1024 * int(used[1])


def _fields(path: str) -> dict[str, int]:
    return {name: int(value) for name, value, *_ in map(str.split, _text(path).splitlines())}


def _text(path: str) -> str:
    with suppress(OSError), open(path, encoding="utf-8") as file:
        return file.read()
    return ""
