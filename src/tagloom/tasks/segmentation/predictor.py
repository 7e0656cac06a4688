"""From a `str` to its tokens in one compiled call, strings and list included."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tagloom.chain.bmes import GLUE
from tagloom.core.arrays import Array, batches, code_points, offsets_of
from tagloom.features.pair_index import ABSENT, find
from tagloom.features.user_dictionary import FORCED, REMOVED
from tagloom.native import cpython, substrings
from tagloom.native.bound import bound_kernel, unpin
from tagloom.native.casts import unsigned
from tagloom.native.jit import gil_kernel, inline, kernel
from tagloom.native.memory import SPARE, allocate, carve, on_stack, release
from tagloom.native.substrings import split, substring
from tagloom.native.threads import ordered_map, thread_count
from tagloom.tasks.segmentation.decode import (
    Decoder,
    Scratch,
    carve_scratch,
    mark_ends,
    scratch_bytes,
)
from tagloom.tasks.segmentation.lines import spaced

Span = tuple[str, int, int]

_TOKENS, _TOKENS_AND_PARTS, _EVERY_WORD = range(3)
_CHARACTERS_PER_BATCH = 1 << 15


class _Wanted(NamedTuple):
    which: int
    with_offsets: bool
    shared: Array = substrings.TABLE


class Predictor:
    """Cuts with one state of a model. Any number of threads may share it."""

    def __init__(self, decoder: Decoder) -> None:
        self._decoder = decoder

    @functools.cached_property
    def cut(self) -> Callable[[str], list[str]]:
        return _cut((self._decoder, substrings.TABLE))

    @functools.cached_property
    def cut_for_search(self) -> Callable[[str], list[str]]:
        return _search((self._decoder, _Wanted(_TOKENS_AND_PARTS, False)))

    @functools.cached_property
    def tokenize(self) -> Callable[[str], list[Span]]:
        return _search((self._decoder, _Wanted(_TOKENS, True)))

    @functools.cached_property
    def tokenize_for_search(self) -> Callable[[str], list[Span]]:
        return _search((self._decoder, _Wanted(_TOKENS_AND_PARTS, True)))

    @functools.cached_property
    def find_words(self) -> Callable[[str], list[Span]]:
        return _search((self._decoder, _Wanted(_EVERY_WORD, True)))

    def cut_all(self, texts: list[str], n_jobs: int | None) -> list[list[str]]:
        """Other threads find where words end, while this one makes the strings."""
        n_batches = sum(map(len, texts)) / _CHARACTERS_PER_BATCH
        if (threads := thread_count(n_jobs, n_batches / 4)) == 1:
            return list(map(self.cut, texts))
        bounds = offsets_of(map(len, texts))

        def decoded(span: tuple[int, int]) -> tuple[list[str], Array, Array, Array]:
            some, own = texts[span[0] : span[1]], bounds[span[0] : span[1] + 1] - bounds[span[0]]
            codes = code_points("".join(some))
            return some, codes, own, self.ends(codes, own)

        words: list[list[str]] = []
        spans = batches(bounds, _CHARACTERS_PER_BATCH)
        for some, codes, own, ends in ordered_map(decoded, spans, threads):
            words += _split_all(id(some), codes, own, ends, substrings.TABLE)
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


class _Decoded(NamedTuple):
    block: Array  # to be released; empty after an error
    codes: Array
    ends: Array
    scratch: Scratch


@inline
def _decode_text(decoder: Decoder, text: object, spare: Array) -> _Decoded:
    length = cpython.text_length(text)
    is_text, length = length >= 0, max(length, 0)  # `copy_text` would not check.
    (block,) = allocate(5 * length + 32 + scratch_bytes(length), spare)
    fits = len(block) > 0
    codes, at = carve(block, 0, length * fits, np.int32)
    ends, at = carve(block, at, length * fits, np.uint8)
    scratch = carve_scratch(block, at, length * fits)
    if not fits:
        cpython.out_of_memory()
    elif not (is_text and cpython.copy_text(text, codes)):
        release(block, spare)
        block = block[:0]
    elif length:
        mark_ends(decoder, codes, scratch, ends)
    return _Decoded(block, codes, ends, scratch)


@bound_kernel
def _cut(pinned: object, text: object) -> object:
    decoder, shared = unpin(pinned)
    spare = on_stack(SPARE)
    block, codes, ends, _ = _decode_text(decoder, text, spare)
    if len(block) == 0:
        return cpython.null()
    words = split(shared, text, codes, ends)
    release(block, spare)
    return words


@gil_kernel
def _split_all(texts_id: int, codes: Array, bounds: Array, ends: Array, shared: Array) -> Any:
    texts, lists = cpython.object_at(texts_id), cpython.new_list(len(bounds) - 1)
    for k in range(0 if cpython.is_null(lists) else len(bounds) - 1):
        own = slice(bounds[k], bounds[k + 1])
        words = split(shared, cpython.list_item(texts, k), codes[own], ends[own].view(np.uint8))
        if not cpython.put_item(lists, k, words):
            cpython.drop(lists)
            return cpython.null()
    return lists


@bound_kernel
def _search(pinned: object, text: object) -> object:
    decoder, wanted = unpin(pinned)
    spare = on_stack(SPARE)
    decoded = _decode_text(decoder, text, spare)
    if len(decoded.block) == 0:
        return cpython.null()
    found, start, length = _Found(cpython.new_list(0), text, wanted), 0, len(decoded.ends)
    going, every = not cpython.is_null(found.items), wanted.which == _EVERY_WORD
    for end in range(1, length + 1):
        if going and (end == length if every else decoded.ends[unsigned(end - 1)] != 0):
            if every or (wanted.which == _TOKENS_AND_PARTS and end - start > 2):
                going = _append_parts(decoder, decoded, start, end, every, found)
            going = going and (every or _append(found, decoded.codes, start, end))
            start = end
    release(decoded.block, spare)
    if going:
        return found.items
    cpython.drop(found.items)
    return cpython.null()


class _Found(NamedTuple):
    items: object  # a list
    text: object
    wanted: _Wanted


@inline
def _append(found: _Found, codes: Array, start: int, end: int) -> bool:
    item = substring(found.wanted.shared, found.text, codes, start, end)
    item = cpython.new_span(item, start, end) if found.wanted.with_offsets else item
    return cpython.append_item(found.items, item)


@inline
def _append_parts(
    decoder: Decoder, decoded: _Decoded, start: int, end: int, whole: bool, found: _Found
) -> bool:
    """Append the known words inside a range; the range itself only if `whole`."""
    lexicon, entries = decoder.characters.lexicon, decoder.dictionary.trie
    codes, folds, joints = decoded.codes, decoder.characters.folds, decoded.scratch.joints
    for first in range(start, end - 1):
        if joints[first] == GLUE:
            continue
        known, own = ~(codes[first] ^ folds[codes[first]]), ~codes[first]
        for last in range(first + 1, end - (first == start and not whole)):
            if known != ABSENT:
                known = find(lexicon.buckets, known, codes[last] ^ folds[codes[last]])
            if own != ABSENT:
                own = find(entries.buckets, own, codes[last])
            if known == ABSENT and own == ABSENT:
                break
            mark = entries.marks[own]
            is_word = mark == FORCED or (mark != REMOVED and lexicon.marks[known] != 0)
            may_end = last + 1 == end or joints[last + 1] != GLUE
            if is_word and may_end and not _append(found, codes, first, last + 1):
                return False
    return True
