"""From a `str` to its tokens in one compiled call, strings and list included."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tagloom.chain.bmes import GLUE
from tagloom.core.arrays import Array, code_points, text_of
from tagloom.features.pair_index import ABSENT, find
from tagloom.features.unicode import SPACE, Unicode
from tagloom.features.user_dictionary import FORCED, REMOVED
from tagloom.native import cpython
from tagloom.native.bound import bound_kernel, unpin
from tagloom.native.casts import unsigned
from tagloom.native.jit import inline, kernel, subroutine
from tagloom.native.memory import allocate, carve, release
from tagloom.tasks.segmentation.decode import (
    Decoder,
    Scratch,
    carve_scratch,
    mark_ends,
    scratch_bytes,
)

Span = tuple[str, int, int]

_TOKENS, _TOKENS_AND_PARTS, _EVERY_WORD = range(3)
_NEWLINE, _BLANK = ord("\n"), ord(" ")


class Predictor:
    """Cuts with one state of a model. Any number of threads may share it."""

    def __init__(self, decoder: Decoder) -> None:
        self._decoder = decoder

    @functools.cached_property
    def cut(self) -> Callable[[str], list[str]]:
        return _cut(self._decoder)

    @functools.cached_property
    def tokenize(self) -> Callable[[str], list[Span]]:
        return _tokenize(self._decoder)

    @functools.cached_property
    def tokenize_for_search(self) -> Callable[[str], list[Span]]:
        return _tokenize_for_search(self._decoder)

    @functools.cached_property
    def find_words(self) -> Callable[[str], list[Span]]:
        return _find_words(self._decoder)

    def ends(self, codes: Array, bounds: Array) -> Array:
        """Whether a token ends at each character of several texts. Runs without the GIL."""
        ends = np.empty(len(codes), np.uint8)
        longest = int(np.diff(bounds).max(initial=0))
        if not _mark_texts(self._decoder, codes, bounds, longest, ends):
            raise MemoryError
        return ends.view(np.bool_)

    def spaced(self, lines: str) -> str:
        """Lines, each ending in a newline, with one space between words and none elsewhere."""
        codes = code_points(lines)
        # Each newline is a text of its own, so a line is cut just as `cut` would cut it.
        breaks = np.flatnonzero(codes == _NEWLINE)
        bounds = np.concatenate([[0], np.column_stack([breaks, breaks + 1]).ravel()])
        out = np.empty(2 * len(codes), np.int32)
        size = _insert_spaces(self._decoder.unicode, codes, self.ends(codes, bounds), out)
        return text_of(out[:size])


@kernel
def _mark_texts(decoder: Decoder, codes: Array, bounds: Array, longest: int, ends: Array) -> bool:
    (block,) = allocate(scratch_bytes(longest))
    if len(block) == 0:
        return False
    for text in range(len(bounds) - 1):
        first, last = bounds[text], bounds[text + 1]
        if last > first:
            scratch = carve_scratch(block, 0, last - first)
            mark_ends(decoder, codes[first:last], scratch, ends[first:last])
    release(block)
    return True


@kernel
def _insert_spaces(tables: Unicode, codes: Array, ends: Array, out: Array) -> int:
    size, begins = 0, True
    for t in range(len(codes)):
        if not (begins and tables.properties[np.uint32(codes[t])] & SPACE):
            out[unsigned(size)], out[unsigned(size + 1)] = codes[t], _BLANK
            size += 1 + ends[t]
            begins = ends[t]
        elif codes[t] == _NEWLINE:
            size -= size > 0 and out[size - 1] == _BLANK
            out[size] = _NEWLINE
            size += 1
    return size


class _Decoded(NamedTuple):
    block: Array  # to be released; empty after an error
    codes: Array
    ends: Array
    scratch: Scratch


@inline
def _decode_text(decoder: Decoder, text: object) -> _Decoded:
    length = cpython.text_length(text)
    is_text, length = length >= 0, max(length, 0)  # `copy_text` would not check.
    (block,) = allocate(5 * length + 32 + scratch_bytes(length))
    fits = len(block) > 0
    codes, at = carve(block, 0, length * fits, np.int32)
    ends, at = carve(block, at, length * fits, np.uint8)
    scratch = carve_scratch(block, at, length * fits)
    if not fits:
        cpython.out_of_memory()
    elif not (is_text and cpython.copy_text(text, codes)):
        release(block)
        block = block[:0]
    elif length:
        mark_ends(decoder, codes, scratch, ends)
    return _Decoded(block, codes, ends, scratch)


@bound_kernel
def _cut(pinned: object, text: object) -> object:
    block, codes, ends, _ = _decode_text(unpin(pinned), text)
    if len(block) == 0:
        return cpython.null()
    # The codes have done their job, so their room takes the offsets at which tokens end.
    stops, count = codes, 0
    for t in range(len(ends)):
        stops[unsigned(count)] = t + 1
        count += ends[unsigned(t)]
    words, start = cpython.new_list(count), 0
    for k in range(0 if cpython.is_null(words) else count):
        if not cpython.put_item(words, k, cpython.substring(text, start, stops[k])):
            cpython.drop(words)
            words = cpython.null()
            break
        start = stops[k]
    release(block)
    return words


@bound_kernel
def _tokenize(pinned: object, text: object) -> object:
    return _spans(unpin(pinned), text, _TOKENS)


@bound_kernel
def _tokenize_for_search(pinned: object, text: object) -> object:
    return _spans(unpin(pinned), text, _TOKENS_AND_PARTS)


@bound_kernel
def _find_words(pinned: object, text: object) -> object:
    return _spans(unpin(pinned), text, _EVERY_WORD)


@subroutine
def _spans(decoder: Decoder, text: object, which: int) -> object:
    decoded = _decode_text(decoder, text)
    if len(decoded.block) == 0:
        return cpython.null()
    spans, start = cpython.new_list(0), 0
    going = not cpython.is_null(spans)
    if going and which == _EVERY_WORD:
        going = _append_parts(decoder, text, decoded, 0, len(decoded.ends), True, spans)
    for end in range(1, len(decoded.ends) + 1 if which != _EVERY_WORD else 1):
        if going and decoded.ends[end - 1]:
            if which == _TOKENS_AND_PARTS and end - start > 2:
                going = _append_parts(decoder, text, decoded, start, end, False, spans)
            going = going and cpython.append_span(spans, text, start, end)
            start = end
    release(decoded.block)
    if going:
        return spans
    cpython.drop(spans)
    return cpython.null()


@inline
def _append_parts(
    decoder: Decoder,
    text: object,
    decoded: _Decoded,
    start: int,
    end: int,
    whole: bool,
    spans: object,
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
            if is_word and may_end and not cpython.append_span(spans, text, first, last + 1):
                return False
    return True
