"""Gathering the rows of the long layout into baskets, by way of the disk where they do not fit in memory."""

from array import array
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, Any, NamedTuple

from arm.errors import ReadError
from arm.io.reading.plan import Batch

_BUCKET_BITS = 6
_BUCKETS = 1 << _BUCKET_BITS
_BYTES_PER_ROW = 64
_BYTES_PER_PLAIN_ROW = 250


class Grouped(NamedTuple):
    """Whole baskets, in the order of their first rows, and how many of them have rows with different witnesses."""

    batch: Batch
    mixed: int


def grouped(batches: Iterable[Batch], budget: int | None, depth: int = 0) -> Iterator[Grouped]:
    """Gather purchases by key. Within a budget of bytes, the baskets come in several groups."""
    held: list[Batch] = []
    weight = 0
    rest = iter(batches)
    for batch in rest:
        held.append(batch)
        weight += _weight(batch)
        # Past the last bits of the hash, what is left is one basket, which cannot be split.
        if budget is not None and weight > budget and (depth + 1) * _BUCKET_BITS <= 30:
            del batch
            yield from _spilled(chain(_drained(held), rest), budget, depth)
            return
    yield _together(held)


def _weight(batch: Batch) -> int:
    """Estimate the bytes that it takes to hold and group a batch."""
    if isinstance(batch.keys, list):
        return _BYTES_PER_PLAIN_ROW * len(batch.keys)
    return int(_BYTES_PER_ROW * len(batch.keys) + 3 * batch.keys.nbytes)


def _drained(held: list[Batch]) -> Iterator[Batch]:
    held.reverse()
    while held:
        yield held.pop()


def _spilled(batches: Iterable[Batch], budget: int, depth: int) -> Iterator[Grouped]:
    """Deal rows into buckets on disk by a hash of their keys, then gather as many buckets at a time as fit.

    The files have no names, so the system removes them however the process ends.
    """
    import pickle
    from contextlib import ExitStack
    from tempfile import TemporaryFile, gettempdir

    def loaded(file: IO[bytes]) -> Iterator[Batch]:
        end = file.tell()
        file.seek(0)
        while file.tell() < end:
            yield pickle.load(file)
        file.close()

    try:
        with ExitStack() as stack:
            files = [stack.enter_context(TemporaryFile(buffering=1024)) for _ in range(_BUCKETS)]
            weights = [0] * _BUCKETS
            for batch in batches:
                for bucket, part in _dealt(batch, depth * _BUCKET_BITS):
                    pickle.dump(part, files[bucket], protocol=5)
                    weights[bucket] += _weight(part)
            start = 0
            while start < _BUCKETS:
                stop = start + 1
                while stop < _BUCKETS and sum(weights[start : stop + 1]) <= budget:
                    stop += 1
                yield from grouped(chain.from_iterable(map(loaded, files[start:stop])), budget, depth + 1)
                start = stop
    except OSError as error:
        raise ReadError(
            f"Cannot set rows aside in {gettempdir()}: {error.strerror}. Point TMPDIR at a disk with room, or raise --memory."
        ) from None


def _dealt(batch: Batch, shift: int) -> Iterator[tuple[int, Batch]]:
    from zlib import crc32

    if isinstance(batch.keys, list):
        rows: dict[int, list[int]] = {}
        for row, key in enumerate(batch.keys):
            rows.setdefault(crc32(key.encode(errors="surrogatepass")) >> shift & _BUCKETS - 1, []).append(row)
        for bucket, chosen in rows.items():
            codes, witnesses = (
                each and array("i", map(each.__getitem__, chosen)) for each in (batch.codes, batch.witnesses)
            )
            yield bucket, Batch(codes, None, list(map(batch.keys.__getitem__, chosen)), witnesses)
        return
    import numpy as np

    from arm.io.reading.columnar import to_arrow, to_numpy

    encoded = batch.keys.dictionary_encode()
    hashes = np.fromiter(map(crc32, encoded.dictionary.cast("binary").to_pylist()), np.uint32)
    buckets = (hashes >> shift & _BUCKETS - 1).astype(np.uint8)[to_numpy(encoded.indices)]
    ends = np.cumsum(np.bincount(buckets, minlength=_BUCKETS))
    for bucket, picked in enumerate(np.split(np.argsort(buckets, kind="stable"), ends[:-1])):
        if len(picked):
            seen = None if batch.witnesses is None else np.asarray(batch.witnesses)[picked]
            yield bucket, Batch(batch.codes[picked], None, batch.keys.take(to_arrow(picked)), seen)


def _together(batches: list[Batch]) -> Grouped:
    if not all(isinstance(batch.keys, list) for batch in batches):
        return _together_in_columns(batches)
    baskets: dict[str, list[int]] = {}
    first: dict[str, int] = {}
    mixed: set[str] = set()
    for batch in _drained(batches):
        for key, code in zip(batch.keys, batch.codes, strict=True):
            baskets.setdefault(key, []).append(code)
        if batch.witnesses is not None:
            mixed.update(
                key
                for key, seen in zip(batch.keys, batch.witnesses, strict=True)
                if first.setdefault(key, seen) != seen
            )
    codes = array("i", chain.from_iterable(baskets.values()))
    return Grouped(Batch(codes, array("i", map(len, baskets.values()))), len(mixed))


def _together_in_columns(batches: list[Batch]) -> Grouped:
    import numpy as np
    import pyarrow as pa

    from arm.io.reading.columnar import strings, to_numpy

    def joined(parts: Iterable[Any]) -> Any:
        return np.concatenate([np.asarray(part, np.int32) for part in parts])

    codes = joined(batch.codes for batch in batches)
    witnessed = all(batch.witnesses is not None for batch in batches)
    witnesses = joined(batch.witnesses for batch in batches) if witnessed else None
    keys = pa.chunked_array([strings(b.keys) if isinstance(b.keys, list) else b.keys for b in _drained(batches)])
    baskets = joined([[], *(to_numpy(chunk.indices) for chunk in keys.dictionary_encode().chunks)])
    del keys
    pa.default_memory_pool().release_unused()
    sizes = np.bincount(baskets).astype(np.int32)
    mixed = 0
    if witnesses is not None:
        one = np.empty(len(sizes), np.int32)
        one[baskets] = witnesses
        mixed = len(np.unique(baskets[one[baskets] != witnesses]))
    if (baskets[1:] < baskets[:-1]).any():
        pairs = baskets.astype(np.int64)
        pairs <<= 32
        pairs |= codes
        pairs.sort()
        codes = pairs.astype(np.int32)
    return Grouped(Batch(codes, sizes), mixed)
