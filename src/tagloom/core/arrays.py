"""Small helpers for the flat arrays that kernels work on."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]

CACHE_LINE = 64


def aligned_zeros(size: int, dtype: Any) -> Array:
    """Zeros that start on a cache line, so that no row of 64 bytes lies across two."""
    n_bytes = size * np.dtype(dtype).itemsize
    raw = np.zeros(n_bytes + CACHE_LINE, np.uint8)
    skip = -raw.ctypes.data % CACHE_LINE
    return raw[skip : skip + n_bytes].view(dtype)


def aligned_copy(array: Array, *, size: int | None = None, dtype: Any = None) -> Array:
    """An aligned copy, padded with zeros up to `size`."""
    copy = aligned_zeros(len(array) if size is None else size, dtype or array.dtype)
    copy[: len(array)] = array
    return copy


def offsets_of(lengths: Array | Iterable[int]) -> Array:
    """Where each of several runs starts when they are laid end to end, then their total."""
    if not isinstance(lengths, np.ndarray):
        lengths = np.fromiter(lengths, np.int64)
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def batches(offsets: Array, size: int) -> list[tuple[int, int]]:
    """Group the runs that `offsets` bounds into ranges of about `size` items each."""
    n_runs = len(offsets) - 1
    cuts = np.searchsorted(offsets, np.arange(size, int(offsets[-1]), size)).tolist()
    edges = sorted({0, *cuts, n_runs})
    return list(zip(edges, edges[1:], strict=False))


def within(array: Array, low: float, high: float) -> bool:
    """Whether `low <= value <= high` for every value. NaN is within nothing."""
    return array.size == 0 or bool(low <= array.min() and array.max() <= high)


def code_points(text: str) -> Array:
    """The characters of `text` as int32, lone surrogates included."""
    return np.frombuffer(bytearray(text, "utf-32-le", "surrogatepass"), np.int32)


def text_of(codes: Array) -> str:
    """The inverse of `code_points`."""
    return str(codes.data, "utf-32-le", "surrogatepass")
