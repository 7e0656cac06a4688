"""The tokens of a text with their offsets, or with the known words inside and across them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tagloom.chain.bmes import GLUE
from tagloom.core.arrays import Array
from tagloom.features.pair_index import ABSENT, find
from tagloom.features.trie import Trie, TrieView
from tagloom.features.user_dictionary import FORCED, REMOVED
from tagloom.native import cpython, substrings
from tagloom.native.bound import bound_kernel, unpin
from tagloom.native.casts import unsigned
from tagloom.native.jit import inline
from tagloom.native.memory import SPARE, on_stack, release
from tagloom.tasks.segmentation.calls import Decoded, decode_text
from tagloom.tasks.segmentation.decode import Decoder

_ANY = 1 << 62
_FAILED = -1


@dataclass(frozen=True, eq=False)
class Search:
    """What to list. Known words have two characters or more."""

    with_offsets: bool
    # Before each token come the known words inside it, in a group for each range of lengths.
    part_lengths: tuple[tuple[int, int], ...] = ()
    overlapping: bool = False  # In place of all that: every known word.
    fills_gaps: bool = False  # And each token with a character that none of those has.
    more: Trie | None = None  # further known words, folded as the model folds

    def bound_to(self, decoder: Decoder) -> Callable[[str], list[Any]]:
        lengths = np.array(self.part_lengths, np.int64).reshape(-1, 2)
        more = self.more.view() if self.more else decoder.characters.lexicon
        flags = self.with_offsets, self.overlapping, self.fills_gaps, self.more is not None
        return _search((decoder, _Wanted(*flags, lengths, more, substrings.TABLE)))


TOKENS = Search(with_offsets=True)
TOKENS_AND_PARTS = Search(with_offsets=True, part_lengths=((2, _ANY),))
WORDS_AND_PARTS = Search(with_offsets=False, part_lengths=((2, _ANY),))
EVERY_WORD = Search(with_offsets=True, overlapping=True)


class _Wanted(NamedTuple):
    with_offsets: bool
    overlapping: bool
    fills_gaps: bool
    has_more: bool
    part_lengths: Array
    more: TrieView
    shared: Array


class _Job(NamedTuple):
    decoder: Decoder
    wanted: _Wanted
    text: object
    decoded: Decoded
    found: object  # a list


@bound_kernel
def _search(pinned: object, text: object) -> object:
    (decoder, wanted), spare = unpin(pinned), on_stack(SPARE)
    decoded = decode_text(decoder, text, spare)
    if len(decoded.block) == 0:
        return cpython.null()
    job = _Job(decoder, wanted, text, decoded, cpython.new_list(0))
    start, covered = 0, _FAILED if cpython.is_null(job.found) else 0
    while start < len(decoded.ends) and covered != _FAILED:
        end = start + 1
        while not decoded.ends[unsigned(end - 1)]:
            end += 1
        if wanted.overlapping:
            covered = _list_overlapping(job, start, end, covered)
        elif not _list_token(job, start, end):
            covered = _FAILED
        start = end
    release(decoded.block, spare)
    if covered != _FAILED:
        return job.found
    cpython.drop(job.found)
    return cpython.null()


@inline
def _list_token(job: _Job, start: int, end: int) -> bool:
    lengths = job.wanted.part_lengths
    for group in range(len(lengths) if end - start > 2 else 0):
        shortest, longest = lengths[group, 0], min(lengths[group, 1], end - start - 1)
        for first in range(start, end - 1):
            if _list_words(job, first, first + shortest, min(first + longest, end)) == _FAILED:
                return False
    return _insert(job, _ANY, start, end)


@inline
def _list_overlapping(job: _Job, start: int, end: int, covered: int) -> int:
    """The words that start in a token. Takes and gives the furthest end of a word so far."""
    has_gap, place = False, 0
    for first in range(start, end):
        reach = _list_words(job, first, first + 2, len(job.decoded.codes))
        if reach == _FAILED:
            return _FAILED
        covered = max(covered, reach)
        has_gap |= covered <= first
        place = cpython.list_length(job.found) if first == start else place
    if has_gap and job.wanted.fills_gaps and not _insert(job, place, start, end):
        return _FAILED
    return covered


@inline
def _list_words(job: _Job, first: int, least_end: int, last_end: int) -> int:
    """The known words that start at `first` and end in a range. Gives the furthest end, or 0."""
    lexicon, entries = job.decoder.characters.lexicon, job.decoder.dictionary.trie
    codes, joints, folds = job.decoded.codes, job.decoded.joints, job.decoder.characters.folds
    known, reach, more = ~(codes[first] ^ folds[codes[first]]), 0, job.wanted.more
    own = ~codes[first] if job.decoder.dictionary.present else ABSENT
    further = known if job.wanted.has_more else ABSENT
    for end in range(first + 2, last_end + 1 if joints[first] != GLUE else 0):
        code = codes[unsigned(end - 1)]
        folded = code ^ folds[np.uint32(code)]
        known = find(lexicon.buckets, known, folded) if known else ABSENT
        further = find(more.buckets, further, folded) if further else ABSENT
        own = find(entries.buckets, own, code) if own else ABSENT
        if not (known | further | own):
            break
        mark, is_listed = entries.marks[own], lexicon.marks[known] | more.marks[further] != 0
        may_end = end >= least_end and (end == len(codes) or joints[end] != GLUE)
        if may_end and (mark == FORCED or (mark != REMOVED and is_listed)):
            reach = end
            if not _insert(job, _ANY, first, end):
                return _FAILED
    return reach


@inline
def _insert(job: _Job, place: int, start: int, end: int) -> bool:
    item = substrings.substring(job.wanted.shared, job.text, job.decoded.codes, start, end)
    item = cpython.new_span(item, start, end) if job.wanted.with_offsets else item
    return cpython.insert_item(job.found, place, item)
