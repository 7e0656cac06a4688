"""A set of words with a byte of marks for each, searched at every position of a text at once.

A node is the number of the pair (parent, character). The first character needs no look-up: its
node is `~character`. A word of one character hangs from `ROOT` instead.
"""

from typing import NamedTuple

import numpy as np

from tagloom.core.arrays import Array
from tagloom.core.errors import require
from tagloom.features.pair_index import ABSENT, PairIndex, find, number
from tagloom.native.casts import signed, unsigned
from tagloom.native.jit import inline, kernel, subroutine
from tagloom.native.simd import prefetch

ROOT = 0

_WORDS_PER_CALL = 1 << 12


class TrieView(NamedTuple):
    """What a search reads."""

    buckets: Array
    marks: Array  # uint8, for each node; 0 if no word ends there


class Trie:
    def __init__(self, edges: Array | None = None, marks: Array | None = None) -> None:
        self._index = PairIndex.of(edges)
        self.marks = np.zeros(self._index.capacity + 1, np.uint8)
        if marks is not None:
            require(len(marks) == self._index.size, "a word list has the wrong number of marks")
            self.marks[1 : len(marks) + 1] = marks

    def view(self) -> TrieView:
        return TrieView(self._index.buckets, self.marks)

    def arrays(self) -> tuple[Array, Array]:
        """The arguments that make this trie again."""
        return self._index.listed(), self.marks[1 : self._index.size + 1]

    def nodes(self, codes: Array, bounds: Array, *, add: bool) -> Array:
        """The node of each word `codes[bounds[i] : bounds[i + 1]]`. No word may be empty."""
        nodes = np.empty(len(bounds) - 1, np.int32)
        for start in range(0, len(nodes), _WORDS_PER_CALL):
            some = bounds[start : start + _WORDS_PER_CALL + 1]
            if add:
                self._make_room(int(some[-1] - some[0]))
            _walk_words(self._index, codes, some, add, nodes[start:])
        return nodes

    def _make_room(self, extra: int) -> None:
        # Both arrays are replaced together, so a view that another thread holds stays valid.
        self._index = self._index.with_room(extra)
        if missing := self._index.capacity + 1 - len(self.marks):
            self.marks = np.pad(self.marks, (0, missing))


@kernel
def _walk_words(index: PairIndex, codes: Array, bounds: Array, add: bool, nodes: Array) -> None:
    for word in range(len(bounds) - 1):
        start, end = bounds[word], bounds[word + 1]
        node, t = (ROOT, start) if end - start == 1 else (~codes[start], start + 1)
        while t < end:
            node = number(index, node, codes[t]) if add else find(index.buckets, node, codes[t])
            t = end if node == ABSENT else t + 1
        nodes[word] = node


class Walks(NamedTuple):
    """Searches in progress: where each began, and the node that it has reached."""

    starts: Array
    nodes: Array


@inline
def begin_walks(codes: Array, count: int, walks: Walks) -> None:
    """Start a search at each of the first `count` positions, one character deep."""
    for t in range(unsigned(count)):
        walks.starts[t], walks.nodes[t] = t, ~codes[t]


@inline
def extend_walks(trie: TrieView, codes: Array, length: int, count: int, walks: Walks) -> int:
    """Take `count` searches on to `length` characters. Keep those that go on; return how many.

    Going level by level makes the look-ups independent, so that their cache misses overlap.
    """
    while count and walks.starts[count - 1] + length > len(codes):
        count -= 1
    for walk in range(unsigned(count)):
        code = codes[unsigned(walks.starts[walk] + length - 1)]
        walks.nodes[walk] = find(trie.buckets, walks.nodes[walk], code)
    # A loop of its own: a store whose address waits for a look-up would hold up the next ones.
    kept = unsigned(0)
    for walk in range(unsigned(count)):
        node = walks.nodes[walk]
        prefetch(trie.marks, node)
        walks.starts[kept], walks.nodes[kept] = walks.starts[walk], node
        kept += unsigned(node != ABSENT)
    return signed(kept)


@subroutine
def marks_of(trie: TrieView, word: Array, folds: Array) -> int:
    """The marks of a word of two characters or more, or else 0. `folds` may be empty."""
    node = ABSENT
    for t in range(len(word) if len(word) > 1 else 0):
        code = word[t] ^ (folds[word[t]] if len(folds) else 0)
        node = find(trie.buckets, node, code) if t else ~code
        if node == ABSENT:
            break
    return trie.marks[node]
