"""A user's own words: entries that must come out whole, and words that must not."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from tagloom.chain.bmes import GLUE
from tagloom.core.arrays import Array, code_points, offsets_of
from tagloom.features.text_rules import bind
from tagloom.features.trie import Trie, TrieView, Walks, begin_walks, extend_walk, n_blocks
from tagloom.features.unicode import N_CODE_POINTS
from tagloom.native import simd
from tagloom.native.casts import unsigned
from tagloom.native.jit import inline, subroutine

# Marks in the trie, which holds the words exactly as typed.
FORCED, REMOVED = 1, 2

_SIXTEEN = simd.lanes(16)


class DictionaryView(NamedTuple):
    present: int  # the marks that have ever been set, so that searches for others are skipped
    trie: TrieView
    singles: Array  # uint8, for each code point: 1 if it is an entry by itself; may be empty


class WordRules:
    """The forced and the removed words, ready to be searched for."""

    def __init__(self) -> None:
        self._trie = Trie()
        self._present = 0
        self._singles = np.empty(0, np.uint8)

    def view(self) -> DictionaryView:
        return DictionaryView(self._present, self._trie.view(), self._singles)

    def mark(self, words: Collection[str], mark: int) -> None:
        """Replace the mark of each word. The work is in proportion to these words alone."""
        if not words:
            return
        codes, bounds = code_points("".join(words)), offsets_of(map(len, words))
        nodes = self._trie.nodes(codes, bounds, add=mark != 0)
        self._trie.marks[nodes] = mark
        self._present |= mark
        if len(singles := codes[bounds[:-1][np.diff(bounds) == 1]]):
            if len(self._singles) == 0:
                self._singles = np.zeros(N_CODE_POINTS, np.uint8)
            self._singles[singles] = mark == FORCED


@subroutine
def mark_entries(
    dictionary: DictionaryView, codes: Array, joints: Array, walks: Walks, longest: Array
) -> None:
    """Bind the leftmost, then longest, entries that neither start nor end at a glued joint.

    Entries are sought from a window of starts at a time. `longest` has 16 items more than `walks`.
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

    begin_walks(trie, codes, window, walks)
    length, any_going = 1, 1
    while any_going:
        length, any_going = length + 1, 0
        for block in range(n_blocks(window)):
            alive, going = walks.alive[block], 0
            while alive:
                bit, alive = simd.lowest_bit(alive), alive & alive - 1
                start = 64 * block + bit
                marks, goes_on = extend_walk(trie, codes, start, length, walks)
                going |= goes_on << bit
                end, at = start + length, unsigned(start)
                may_end = (end > last) | (joints[unsigned(min(end, last))] != GLUE)
                longest[at] = max(longest[at], length * ((marks == FORCED) & may_end))
            walks.alive[block] = going
            any_going |= going
