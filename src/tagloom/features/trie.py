"""A set of words with a byte of marks for each, searched at every position of a text at once.

A node is the number of the pair (parent, character). The first character needs no look-up: its
node is `~character`. A word of one character hangs from `ROOT` instead.
"""

from typing import NamedTuple

import numpy as np

from tagloom.core.arrays import Array
from tagloom.core.errors import require
from tagloom.features.pair_index import ABSENT, PairIndex, find, find_at, number, probe
from tagloom.native.casts import signed, unsigned
from tagloom.native.jit import inline, kernel, subroutine
from tagloom.native.memory import carve

ROOT = 0

_WORDS_PER_CALL = 1 << 12


class TrieView(NamedTuple):
    """What a search reads."""

    buckets: Array
    filters: Array
    marks: Array  # uint8, for each node; 0 if no word ends there


class Trie:
    def __init__(self, edges: Array | None = None, marks: Array | None = None) -> None:
        self._index = PairIndex.of(edges)
        self.marks = np.zeros(self._index.capacity + 1, np.uint8)
        if marks is not None:
            require(len(marks) == self._index.size, "a word list has the wrong number of marks")
            self.marks[1 : len(marks) + 1] = marks

    def view(self) -> TrieView:
        return TrieView(self._index.buckets, self._index.filters, self.marks)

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
    """A search from each position of a text. They all go one character deeper together.

    That makes their look-ups independent, so that the cache misses overlap.
    """

    alive: Array  # int64: bit t % 64 of item t // 64 is set while the search from t goes on
    nodes: Array  # that each has reached
    places: Array  # of its next edge, for `find_at`


WALK_BYTES = 9  # for each position, with 8 positions to spare


@inline
def carve_walks(block: Array, at: int, count: int) -> Walks:
    alive, at = carve(block, at, n_blocks(count), np.int64)
    nodes, at = carve(block, at, count, np.int32)
    places, at = carve(block, at, count, np.int32)
    return Walks(alive, nodes, places)


@inline
def n_blocks(count: int) -> int:
    return count + 63 >> 6


@inline
def begin_walks(trie: TrieView, codes: Array, count: int, walks: Walks) -> None:
    """Start a search at each of the first `count` positions, one character deep."""
    for block in range(n_blocks(count)):
        alive = 0
        for t in range(min(64 * block + 64, count, len(codes) - 1) - 1, 64 * block - 1, -1):
            at, node = unsigned(t), ~codes[unsigned(t)]
            likely, place = probe(trie.buckets, trie.filters, node, codes[unsigned(t + 1)])
            walks.nodes[at], walks.places[at], alive = node, place, 2 * alive + likely
        walks.alive[block] = alive


@inline
def extend_walk(trie: TrieView, codes: Array, t: int, length: int, walks: Walks) -> tuple[int, int]:
    """Take the search from t to `length` characters. Gives their marks, and 1 if it may go on."""
    at, following = unsigned(t), min(t + length, len(codes) - 1)
    node = find_at(trie.buckets, walks.places[at], walks.nodes[at], codes[unsigned(t + length - 1)])
    likely, walks.places[at] = probe(trie.buckets, trie.filters, node, codes[unsigned(following)])
    walks.nodes[at] = node
    return signed(trie.marks[unsigned(node)]), likely & (node != ABSENT) & (following == t + length)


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
