"""Number feature names 1, 2, 3 … as they arrive. 0 stands for any unknown name."""

from typing import NamedTuple

import numpy as np

from tagloom.core.arrays import Array, offsets_of
from tagloom.core.errors import require
from tagloom.features.names import WORD, Names
from tagloom.features.pair_index import ABSENT, PairIndex, expect, find, number
from tagloom.native.casts import signed, unsigned
from tagloom.native.jit import inline, kernel, subroutine
from tagloom.native.simd import prefetch

_STAGE = 128


class View(NamedTuple):
    hashes: PairIndex
    pool: Names


class Vocabulary:
    """A `PairIndex` of 64-bit hashes, and the names themselves to tell equal hashes apart."""

    def __init__(self, names: Names | None = None) -> None:
        self._index = PairIndex.of()
        self._pool = Names.with_room(0, 0)
        if names:
            self.numbers(names, grow=True)
            require(self.size == len(names.starts) - 1, "a feature name is listed twice")

    @property
    def size(self) -> int:
        return self._index.size

    def view(self) -> View:
        return View(self._index, self._pool)

    def names(self) -> Names:
        """In order, from number 1."""
        return self._pool.first(self.size)

    def subset(self, numbers: Array) -> "Vocabulary":
        """The names with these numbers, which must ascend, numbered afresh."""
        data, starts = self.names()
        kept, lengths = np.zeros(self.size, np.bool_), np.diff(starts)
        kept[numbers - 1] = True
        words = data.view(np.uint64)[kept.repeat(lengths)]
        return Vocabulary(Names(words.view(np.uint8), offsets_of(lengths[kept])))

    def numbers(self, names: Names, *, grow: bool) -> Array:
        count = len(names.starts) - 1
        if grow:
            self._make_room(count, len(names.data))
        hashes, numbers = np.empty(count, np.int64), np.empty(count, np.int32)
        _look_up(self.view(), names, grow, hashes, numbers)
        return numbers

    def _make_room(self, n_names: int, n_bytes: int) -> None:
        self._index = self._index.with_room(n_names)
        size, (room_for_bytes, room_for_names) = self.size, map(len, self._pool)
        used = WORD * int(self._pool.starts[size])
        if used + n_bytes >= room_for_bytes or size + n_names >= room_for_names:
            data, starts = self.names()
            self._pool = Names.with_room(2 * self.size + n_names, 2 * len(data) + n_bytes)
            self._pool.data[: len(data)], self._pool.starts[: len(starts)] = data, starts


@kernel
def _look_up(view: View, names: Names, grow: bool, hashes: Array, numbers: Array) -> None:
    look_up(view, names, grow, hashes, numbers)


@subroutine
def look_up(view: View, names: Names, grow: bool, hashes: Array, numbers: Array) -> None:
    """Number the first `len(numbers)` names."""
    index, (_, known_starts) = view
    known_words, words, starts = (
        view.pool.data.view(np.uint64),
        names.data.view(np.uint64),
        names.starts,
    )
    # A look-up is three cache misses, each waiting for the last. Done in stages, they overlap.
    for first in range(0, len(numbers), _STAGE):
        stage = range(unsigned(first), unsigned(min(first + _STAGE, len(numbers))))
        for k in stage:
            hashes[k] = hash_of(words, starts[k], starts[k + unsigned(1)])
            expect(index.buckets, *_halves(hashes[k]))
        for k in stage:
            numbers[k] = find(index.buckets, *_halves(hashes[k]))
            prefetch(known_starts, numbers[k])
        for k in stage:
            prefetch(known_words, known_starts[unsigned(max(numbers[k] - 1, 0))])
        for k in stage:
            start, length = starts[k], starts[k + unsigned(1)] - starts[k]
            key, found = hashes[k], signed(numbers[k])
            if found == ABSENT and grow:  # It may have been added within this stage.
                found = find(index.buckets, *_halves(key))
            while found != ABSENT and not _same(
                (known_words, known_starts), found, words, start, length
            ):
                key += 1
                found = find(index.buckets, *_halves(key))
            if found == ABSENT and grow:
                found = number(index, *_halves(key))
                for at in range(length):
                    known_words[known_starts[found - 1] + at] = words[start + at]
                known_starts[found] = known_starts[found - 1] + length
            numbers[k] = found


@inline
def hash_of(words: Array, start: int, end: int) -> int:
    mixed = unsigned(end - start)
    for at in range(unsigned(start), unsigned(end)):
        mixed = (mixed ^ words[at]) * unsigned(0x9E3779B97F4A7C15)
        mixed ^= mixed >> unsigned(29)
    return mixed


@inline
def _halves(key: int) -> tuple[int, int]:
    return key >> 32, key << 32 >> 32


@inline
def _same(pool: tuple[Array, Array], found: int, words: Array, start: int, length: int) -> bool:
    known_words, known_starts = pool
    known = known_starts[unsigned(found - 1)]
    if known_starts[unsigned(found)] - known != length:
        return False
    for at in range(length):
        if known_words[unsigned(known + at)] != words[unsigned(start + at)]:
            return False
    return True
