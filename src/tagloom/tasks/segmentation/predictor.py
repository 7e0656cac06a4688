"""The ways to cut with a model. Each is one compiled call, strings and lists included."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from tagloom.core.arrays import Array, batches, code_points, offsets_of
from tagloom.native import cpython, substrings
from tagloom.native.bound import bound_kernel, unpin
from tagloom.native.jit import gil_kernel, kernel
from tagloom.native.memory import SPARE, allocate, on_stack, release
from tagloom.native.objects import Lent
from tagloom.native.substrings import split
from tagloom.native.threads import ordered_map, thread_count
from tagloom.tasks.segmentation.calls import decode_text
from tagloom.tasks.segmentation.decode import (
    Decoder,
    carve_scratch,
    mark_ends,
    scratch_bytes,
)
from tagloom.tasks.segmentation.lines import spaced
from tagloom.tasks.segmentation.search import Search

Span = tuple[str, int, int]

_CHARACTERS_PER_BATCH = 1 << 15


class Predictor:
    """Cuts with one state of a model. Any number of threads may share it."""

    def __init__(self, decoder: Decoder) -> None:
        self._decoder = decoder
        self.searcher = functools.cache(functools.partial(Search.bound_to, decoder=decoder))

    @functools.cached_property
    def cut(self) -> Callable[[str], list[str]]:
        return _cut((self._decoder, substrings.TABLE))

    def cut_all(self, texts: list[str], n_jobs: int | None) -> list[list[str]]:
        """Other threads find where words end, while this one makes the strings."""
        n_characters = sum(map(len, texts))
        if n_characters < 8 * _CHARACTERS_PER_BATCH or (threads := thread_count(n_jobs, 64)) == 1:
            return list(map(self.cut, texts))
        texts = texts.copy()  # Kernels trust these lengths, whatever the caller does meanwhile.
        bounds = offsets_of(map(len, texts))

        def decoded(span: tuple[int, int]) -> tuple[list[str], Array, Array, Array]:
            some, own = texts[span[0] : span[1]], bounds[span[0] : span[1] + 1] - bounds[span[0]]
            codes = code_points("".join(some))
            return some, codes, own, self.ends(codes, own)

        words: list[list[str]] = []
        spans = batches(bounds, _CHARACTERS_PER_BATCH)
        for some, codes, own, ends in ordered_map(decoded, spans, threads):
            words += _split_all(Lent(some), codes, own, ends, substrings.TABLE)
        return words

    def ends(self, codes: Array, bounds: Array) -> Array:
        """Whether a token ends at each character of several texts. Runs without the GIL."""
        ends = np.empty(len(codes), np.uint8)
        longest = int(np.diff(bounds).max(initial=0))
        if not _mark_texts(self._decoder, codes, bounds, longest, ends):
            raise MemoryError
        return ends.view(np.bool_)

    def spaced(self, lines: str) -> bytes:
        return spaced(self._decoder, lines)


@kernel
def _mark_texts(decoder: Decoder, codes: Array, bounds: Array, longest: int, ends: Array) -> bool:
    spare = on_stack(SPARE)
    (block,) = allocate(scratch_bytes(longest), spare)
    if len(block) == 0:
        return False
    for text in range(len(bounds) - 1):
        first, last = bounds[text], bounds[text + 1]
        if last > first:
            scratch = carve_scratch(block, 0, last - first)
            mark_ends(decoder, codes[first:last], scratch, ends[first:last])
    release(block, spare)
    return True


@bound_kernel
def _cut(pinned: object, text: object) -> object:
    decoder, shared = unpin(pinned)
    spare = on_stack(SPARE)
    block, codes, ends, _ = decode_text(decoder, text, spare)
    if len(block) == 0:
        return cpython.null()
    words = split(shared, text, codes, ends)
    release(block, spare)
    return words


@gil_kernel
def _split_all(texts: object, codes: Array, bounds: Array, ends: Array, shared: Array) -> Any:
    lists = cpython.new_list(len(bounds) - 1)
    for k in range(0 if cpython.is_null(lists) else len(bounds) - 1):
        own = slice(bounds[k], bounds[k + 1])
        words = split(shared, cpython.list_item(texts, k), codes[own], ends[own].view(np.uint8))
        if not cpython.put_item(lists, k, words):
            cpython.drop(lists)
            return cpython.null()
    return lists
