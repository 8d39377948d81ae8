"""Loops over integer buffers that are written once, and run as plain Python or as kernels."""

from array import array
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from arm.runtime import engine

_BLOCK = 65_536


def loop(function: Callable[..., Any]) -> Callable[..., Any]:
    """Leave it to the engine whether a function is compiled, by the size of the buffers that it is called with.

    The function takes integers and buffers, writes its results into buffers that it is given, and calls no other.
    It makes no array.
    """

    def call(*arguments: Any) -> Any:
        if not engine.compiled(sum(len(buffer) for buffer in arguments if not isinstance(buffer, int)) / 10):
            return function(*arguments)
        import numpy as np

        return _compiled(function)(*(value if isinstance(value, int) else np.asarray(value) for value in arguments))

    return call


def plain_or_compiled(function: Callable[..., Any], work: float, *, allocates: bool = True) -> Callable[..., Any]:
    """Do as `loop` does for a function of NumPy arrays, whose work does not follow from their size.

    It may make arrays of its own. One that `allocates` none loads sooner.
    """
    return _compiled(function, allocates) if engine.compiled(work, function) else function


@cache
def _compiled(function: Callable[..., Any], allocates: bool = False) -> Callable[..., Any]:
    from arm.runtime.jit import kernel

    return kernel(function, allocates=allocates)


def zeros(typecode: str, length: int) -> "array[int]":
    """Return a buffer to write into: of 32-bit integers for "i", of 64-bit ones for "q"."""
    return array(typecode, [0]) * length


def blocks(total: int) -> Iterator[tuple[int, int]]:
    """Cut `range(total)` into starts and stops, so that Ctrl-C need not wait for one long call of a kernel."""
    return ((start, min(start + _BLOCK, total)) for start in range(0, total, _BLOCK))
