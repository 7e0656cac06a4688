"""A user's own words: entries that must come out whole, and words that must not."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from tagloom.chain.bmes import GLUE
from tagloom.core.arrays import Array, code_points, offsets_of
from tagloom.features.pair_index import expect
from tagloom.features.text_rules import bind
from tagloom.features.trie import Trie, TrieView, Walks, extend_walks
from tagloom.features.unicode import N_CODE_POINTS
from tagloom.native import simd
from tagloom.native.casts import signed, unsigned
from tagloom.native.jit import inline, kernel, subroutine

# Marks in the trie, which holds the words exactly as typed.
FORCED, REMOVED = 1, 2

_CELL_BITS = 16
_NO_THIRD = -1
_SIXTEEN = simd.lanes(16)


class DictionaryView(NamedTuple):
    present: int  # the marks that have ever been set, so that searches for others are skipped
    trie: TrieView
    singles: Array  # uint8, for each code point: 1 if it is an entry by itself; may be empty
    # A Bloom filter of the trigrams in entries, and of the entries that are pairs. It stays in the
    # cache, and spares most searches of the trie, which does not.
    trigrams: Array


class WordRules:
    """The forced and the removed words, ready to be searched for."""

    def __init__(self) -> None:
        self._trie = Trie()
        self._present = 0
        self._singles = np.empty(0, np.uint8)
        self._trigrams = np.zeros(1 << _CELL_BITS, np.uint32)

    def view(self) -> DictionaryView:
        return DictionaryView(self._present, self._trie.view(), self._singles, self._trigrams)

    def mark(self, words: Collection[str], mark: int) -> None:
        """Replace the mark of each word. The work is in proportion to these words alone."""
        if not words:
            return
        codes, bounds = code_points("".join(words)), offsets_of(map(len, words))
        nodes = self._trie.nodes(codes, bounds, add=mark != 0)
        self._trie.marks[nodes] = mark
        self._present |= mark
        if mark == FORCED:
            _note_trigrams(codes, bounds, self._trigrams)
        if len(singles := codes[bounds[:-1][np.diff(bounds) == 1]]):
            if len(self._singles) == 0:
                self._singles = np.zeros(N_CODE_POINTS, np.uint8)
            self._singles[singles] = mark == FORCED


@inline
def _hashed(first: int, second: int, third: int) -> tuple[int, int]:
    """The filter's cell and bit. Trigrams that differ in `third` alone share a cell."""
    mixed = (first * 0x9E3779B1 + second * 0x85EBCA77) & 0xFFFFFFFF
    return unsigned(mixed >> 32 - _CELL_BITS), 1 << ((mixed >> 10) + third & 31)


@kernel
def _note_trigrams(codes: Array, bounds: Array, trigrams: Array) -> None:
    for word in range(len(bounds) - 1):
        t, length = bounds[word], bounds[word + 1] - bounds[word]
        for at in range(t, t + length - 2 + (length == 2)):
            third = codes[at + 2] if length > 2 else _NO_THIRD
            cell, bit = _hashed(codes[at], codes[at + 1], third)
            trigrams[cell] |= bit


@subroutine
def mark_entries(
    dictionary: DictionaryView, codes: Array, joints: Array, walks: Walks, longest: Array
) -> None:
    """Bind the leftmost, then longest, entries that neither start nor end at a glued joint.

    Entries are sought from a window of starts at a time. `longest` has 16 items to spare.
    """
    size, taken = len(longest) - 16, 0
    for first in range(0, len(codes), size):
        window = min(len(codes) - first, size)
        _find_longest(dictionary, codes[first:], joints[first:], window, walks, longest)
        for block in range(0, window, 16):
            found = simd.greater_bits(simd.load(longest, block, _SIXTEEN), 0)
            while found:
                t = block + simd.lowest_bit(found)
                found &= found - 1
                if first + t >= taken and joints[unsigned(first + t)] != GLUE:
                    taken = first + t + longest[unsigned(t)]
                    bind(joints, first + t, taken)


@inline
def _find_longest(
    dictionary: DictionaryView,
    codes: Array,
    joints: Array,
    window: int,
    walks: Walks,
    longest: Array,
) -> None:
    # Matches come at random, so flags are multiplied in where branches would be mispredicted.
    trie, last = dictionary.trie, len(codes) - 1
    for block in range(0, window, 16):
        simd.store(longest, block, simd.splat(0, longest, _SIXTEEN))
    if len(dictionary.singles):
        for t in range(unsigned(window)):
            longest[t] = dictionary.singles[np.uint32(codes[t])]
        for t in range(unsigned(min(window, last))):
            longest[t] *= joints[t + unsigned(1)] != GLUE

    count, length = _begin_likely_walks(dictionary, codes, min(window, last), walks), 1
    while count:
        length += 1
        count, kept = extend_walks(trie, codes, length, count, walks), unsigned(0)
        for walk in range(unsigned(count)):
            start, node = walks.starts[walk], walks.nodes[walk]
            end = unsigned(min(start + length, last))
            may_end = (start + length > last) | (joints[end] != GLUE)
            is_entry = trie.marks[np.uint32(node)] == FORCED
            longest[unsigned(start)] = max(longest[unsigned(start)], length * (is_entry & may_end))
            cell, bit = _hashed(
                codes[unsigned(start + length - 2)], codes[unsigned(start + length - 1)], codes[end]
            )
            walks.starts[kept], walks.nodes[kept] = start, node
            kept += unsigned(dictionary.trigrams[cell] & bit != 0)
        count = signed(kept)


@inline
def _begin_likely_walks(dictionary: DictionaryView, codes: Array, window: int, walks: Walks) -> int:
    for t in range(window):
        a, b = codes[unsigned(t)], codes[unsigned(t + 1)]
        cell, as_pair = _hashed(a, b, _NO_THIRD)
        _, as_triple = _hashed(a, b, codes[unsigned(min(t + 2, len(codes) - 1))])
        walks.nodes[unsigned(t)] = dictionary.trigrams[cell] & (as_pair | as_triple) != 0
    count = unsigned(0)
    for t in range(unsigned(window)):
        walks.starts[count] = t
        count += unsigned(walks.nodes[t])
    for walk in range(count):
        t = unsigned(walks.starts[walk])
        walks.nodes[walk] = ~codes[t]
        expect(dictionary.trie.buckets, ~codes[t], codes[t + unsigned(1)])
    return signed(count)
