"""A user's own words: entries that must come out whole, and words that must not."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from tagloom.chain.bmes import GLUE, JOIN
from tagloom.core.arrays import Array, code_points, offsets_of
from tagloom.features.pair_index import find
from tagloom.features.text_rules import bind
from tagloom.features.trie import ROOT, Trie, TrieView, Walks, begin_walks, extend_walks
from tagloom.native.casts import unsigned
from tagloom.native.jit import subroutine

# Marks in the trie, which holds the words exactly as typed. SHORT is set only in `present`.
FORCED, REMOVED, SHORT = 1, 2, 4


class DictionaryView(NamedTuple):
    present: int  # the marks that have ever been set, so that searches for others are skipped
    trie: TrieView


class WordRules:
    """The trie of forced and removed words."""

    def __init__(self) -> None:
        self._trie = Trie()
        self._present = 0

    def view(self) -> DictionaryView:
        return DictionaryView(self._present, self._trie.view())

    def mark(self, words: Collection[str], mark: int) -> None:
        """Replace the mark of each word. The work is in proportion to these words alone."""
        if words:
            lengths = np.fromiter(map(len, words), np.int64, len(words))
            nodes = self._trie.nodes(
                code_points("".join(words)), offsets_of(lengths), add=mark != 0
            )
            self._trie.marks[nodes] = mark
            self._present |= mark | (SHORT if mark == FORCED and lengths.min() == 1 else 0)


@subroutine
def mark_entries(
    dictionary: DictionaryView, codes: Array, joints: Array, walks: Walks, longest: Array
) -> None:
    """Bind the leftmost, then longest, entries that neither start nor end at a glued joint."""
    trie, first = dictionary.trie, 0
    while first < len(codes):
        # Entries are sought from a window of starts at a time, and may run on past its end.
        rest, rest_joints = codes[first:], joints[first:]
        window = count = min(len(rest), len(longest))
        for t in range(unsigned(window)):
            longest[t] = 0
        begin_walks(rest, count, walks)
        length = 1
        if dictionary.present & SHORT:
            for t in range(window):
                if trie.marks[find(trie.buckets, ROOT, rest[t])] == FORCED:
                    longest[t] = t + 1 == len(rest) or rest_joints[t + 1] != GLUE
        while count:
            length += 1
            count = extend_walks(trie, rest, length, count, walks)
            for walk in range(unsigned(count)):
                if trie.marks[np.uint32(walks.nodes[walk])] == FORCED:
                    end = walks.starts[walk] + length
                    if end == len(rest) or rest_joints[end] != GLUE:
                        longest[walks.starts[walk]] = length
        t = 0
        while t < window:
            if longest[unsigned(t)] and rest_joints[t] != GLUE:
                bind(rest_joints, t, t + longest[t], JOIN)
                t += longest[t]
            else:
                t += 1
        first += t
