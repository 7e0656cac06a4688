"""A hash table that numbers pairs of integers 1, 2, 3 … in the order they arrive.

It holds character n-grams and the edges of tries. A bucket is one cache line of 16 int32:
five first halves, five second halves, their five numbers, and a flag that says the bucket has
overflowed into the next. A look-up compares all five at once, with no unpredictable branch.

Each bucket also has a Bloom filter of 16 bits. The filters stay in the cache where the buckets do
not, and they turn away nine in ten of the pairs that are absent.
"""

from typing import NamedTuple

import numpy as np

from tagloom.core.arrays import Array, aligned_copy, aligned_zeros
from tagloom.core.errors import require
from tagloom.native import simd
from tagloom.native.casts import signed, unsigned
from tagloom.native.jit import inline, kernel

ABSENT = 0

_BUCKET, _SLOTS = 16, 5
_SECONDS, _NUMBERS, _FLAG = 5, 10, 15
_OVERFLOWED = -1
_EIGHT = simd.lanes(8)


class PairIndex(NamedTuple):
    buckets: Array
    filters: Array  # uint16
    pairs: Array  # int32, (capacity + 1, 2); row n is the pair numbered n
    filled: Array  # int64, one item, so that kernels can raise it

    @classmethod
    def of(cls, pairs: Array | None = None, capacity: int = 0) -> "PairIndex":
        """An index of distinct `pairs`, numbered in order, with room for `capacity` or more."""
        pairs = np.empty((0, 2), np.int32) if pairs is None else pairs
        capacity = max(capacity, len(pairs) + len(pairs) // 8, 64)
        # Two pairs to a bucket at most: then under one bucket in fifty overflows.
        index = cls(
            aligned_zeros((capacity // 2 + 1) * _BUCKET, np.int32),
            np.zeros(capacity // 2 + 1, np.uint16),
            np.zeros((capacity + 1, 2), np.int32),
            np.zeros(1, np.int64),
        )
        if len(pairs):
            index.numbers(pairs)
            require(index.size == len(pairs), "a table lists one key twice")
        return index

    @property
    def size(self) -> int:
        return int(self.filled[0])

    @property
    def capacity(self) -> int:
        return len(self.pairs) - 1

    def copy(self) -> "PairIndex":
        return PairIndex(aligned_copy(self.buckets), *(array.copy() for array in self[1:]))

    def listed(self) -> Array:
        return self.pairs[1 : self.size + 1]

    def numbers(self, pairs: Array) -> Array:
        """`ABSENT`, then the number of each pair. New ones are added, and there must be room."""
        numbers = np.zeros(len(pairs) + 1, np.int32)
        _number_all(self, np.require(pairs, np.int32, ["C", "W"]), numbers)
        return numbers

    def with_room(self, extra: int) -> "PairIndex":
        """This index if `extra` more pairs fit, or else a larger copy. `number` needs the room."""
        if self.size + extra <= self.capacity:
            return self
        return PairIndex.of(self.listed(), max(self.size + extra, self.capacity * 3 // 2))


@inline
def _hashed(buckets: Array, first: int, second: int) -> tuple[int, int]:
    """A pair's bucket, and its bit of that bucket's filter."""
    # The factors are the inverse powers of the plastic number, which spread a grid evenly.
    mixed = unsigned(np.int32(first)) * unsigned(0xC13FA9A902A6328F)
    mixed += unsigned(np.int32(second)) * unsigned(0x91E10DA5C79E7B1D)
    scaled = (mixed >> unsigned(32)) * unsigned(len(buckets) >> 4)
    return signed(scaled >> unsigned(32)), signed(scaled >> unsigned(28)) & 15


@inline
def _following(buckets: Array, at: int) -> int:
    return at + _BUCKET if at + _BUCKET < len(buckets) else 0


@inline
def expect(buckets: Array, first: int, second: int) -> int:
    """Start to fetch the bucket of a pair that will be looked up soon. Gives its place."""
    bucket, _ = _hashed(buckets, first, second)
    simd.prefetch(buckets, bucket * _BUCKET)
    return bucket


@inline
def probe(buckets: Array, filters: Array, first: int, second: int) -> tuple[int, int]:
    """`expect`, unless the pair is sure to be absent. Gives 1 if it may be there, and its place.

    The place is for `find_at`. That of an absent pair is the first bucket, which is in the cache.
    """
    bucket, bit = _hashed(buckets, first, second)
    likely = signed(filters[unsigned(bucket)]) >> bit & 1
    simd.prefetch(buckets, (bucket & -likely) * _BUCKET)
    return likely, bucket & -likely


@inline
def find(buckets: Array, first: int, second: int) -> int:
    """The number of a pair, or `ABSENT`."""
    return find_at(buckets, _hashed(buckets, first, second)[0], first, second)


@inline
def find_at(buckets: Array, place: int, first: int, second: int) -> int:
    at = place * _BUCKET
    while True:
        hits = simd.equal_bits(simd.load(buckets, at, _EIGHT), first)
        hits &= simd.equal_bits(simd.load(buckets, at + _SECONDS, _EIGHT), second)
        # With no hit this reads the flag, which is ABSENT unless the search must go on.
        found = buckets[unsigned(at + _NUMBERS + simd.lowest_bit(hits | 1 << _SLOTS))]
        if found != _OVERFLOWED:
            return signed(found)
        at = _following(buckets, at)


@inline
def number(index: PairIndex, first: int, second: int) -> int:
    """The number of a pair, which is added if it is new."""
    buckets = index.buckets
    bucket, bit = _hashed(buckets, first, second)
    found = find_at(buckets, bucket, first, second)
    if found != ABSENT:
        return found
    index.filters[bucket] |= 1 << bit
    at = bucket * _BUCKET
    while buckets[at + _NUMBERS + _SLOTS - 1] != ABSENT:
        buckets[at + _FLAG] = _OVERFLOWED
        at = _following(buckets, at)
    free = simd.equal_bits(simd.load(buckets, at + _BUCKET - 8, _EIGHT), ABSENT)
    at += simd.lowest_bit(free >> (_NUMBERS - 8))
    found = index.filled[0] + 1
    index.filled[0] = found
    index.pairs[found, 0], index.pairs[found, 1] = first, second
    buckets[at], buckets[at + _SECONDS], buckets[at + _NUMBERS] = first, second, found
    return found


@kernel
def _number_all(index: PairIndex, pairs: Array, numbers: Array) -> None:
    for row in range(len(pairs)):
        ahead = row + 16 if row + 16 < len(pairs) else row
        expect(index.buckets, pairs[ahead, 0], pairs[ahead, 1])
        numbers[row + 1] = number(index, pairs[row, 0], pairs[row, 1])
