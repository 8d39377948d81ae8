"""How kernels are compiled and cached.

Kernels release the GIL, so that Python can drive them from several threads, show progress and answer Ctrl-C.
They never recurse, which crashes when loaded from Numba's cache, and they have no eager signatures, so a job
compiles only what it calls.
"""

import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.runtime import rtsys

from arm.runtime import compiling

Array = Any
"""A NumPy array inside a kernel, where Numba does the type checking."""

_Function = TypeVar("_Function", bound=Callable[..., Any])
_LOADS_DIRECTLY = {(0, 68)}
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


@cache
def _version(folder: str) -> str:
    """Return a checksum of the source that a kernel in this folder may call into."""
    root, checksum = Path(__file__).parents[1], 0
    for path in sorted(
        {*Path(folder).glob("*.py"), *root.glob("kernels/**/*.py"), Path(__file__), root / "thresholds.py"}
    ):
        checksum = zlib.crc32(path.read_bytes(), checksum)
    return f"{checksum:08x}"


def kernel(function: _Function, *, nogil: bool = True, allocates: bool = True) -> _Function:
    """Compile a function on its first call, and keep the machine code on disk where a folder is writable."""
    # Numba notices a change only in the kernel's own file, and none in its options. It names cache files after this.
    function.__qualname__ += f"_{_version(os.path.dirname(function.__code__.co_filename))}_{allocates:d}"
    compiled = numba.njit(function, nogil=nogil, _nrt=allocates, **_OPTIONS)
    with suppress(RuntimeError, AttributeError):  # there is no folder to write to, or Numba is told not to compile
        compiled.enable_caching()
        store, tested = compiled._cache, numba.version_info.short in _LOADS_DIRECTLY
        load = partial(_load_directly, store, allocates) if tested else store.load_overload
        store.load_overload = partial(_or_miss, store, load)
        store.save_overload = partial(_or_miss, store, store.save_overload)
    return cast(_Function, compiled)


def lean_kernel(function: _Function) -> _Function:
    """Mark a kernel that makes no array. Without Numba's reference counts it compiles, loads and runs sooner."""
    return kernel(function, allocates=False)


def routine(function: _Function, **options: bool) -> _Function:
    """Mark a function that only kernels call, and that makes no array."""
    return cast(_Function, numba.njit(function, no_cpython_wrapper=True, _nrt=False, **options, **_OPTIONS))


def step(function: _Function) -> _Function:
    """Mark a routine that is small enough to be copied into each of its callers."""
    return routine(function, forceinline=True)


def _load_directly(store: Any, allocates: bool, signature: Any, context: Any) -> Any:
    """Load cached code without first importing all that Numba needs to compile, SciPy included, which takes 0.2 s.

    Machine code needs at most the runtime. This reaches into Numba, so it is done only for versions that were tested.
    """
    if allocates:
        rtsys.initialize(context)
    with store._guard_against_spurious_io_errors():
        return store._load_overload(signature, context)


def _or_miss(store: Any, action: Callable[..., Any], *arguments: Any) -> Any:
    """Load or save a kernel. A damaged file or a full disk is only a cache miss, which costs a compilation.

    The kernel's index is then emptied: a damaged one would stop every save, and after a failed save it names a file
    that does not hold this code.
    """
    try:
        return action(*arguments)
    except Exception:  # unpickling damaged bytes can raise anything
        with suppress(OSError):
            store.flush()
        return None


class _Listener(event.Listener):  # type: ignore[misc]
    """Passes on the compilations of this package's functions."""

    def on_start(self, compilation: Any) -> None:
        if _is_ours(compilation):
            compiling.started()

    def on_end(self, compilation: Any) -> None:
        if _is_ours(compilation):
            compiling.ended()


def _is_ours(compilation: Any) -> bool:
    return (compilation.data["dispatcher"].py_func.__module__ or "").startswith("arm.")


event.register("numba:compile", _Listener())
