"""Choose which pairs of an attribute and labels get a weight."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tagloom.chain.layout import every_key, make_keys
from tagloom.chain.scores import row_of, value_of
from tagloom.core.arrays import Array, batches
from tagloom.core.rows import Corpus, LabelSets, Rows
from tagloom.features.pair_index import PairIndex, expect, number
from tagloom.native.casts import unsigned
from tagloom.native.jit import inline, kernel

_PAIRS_PER_CALL = 1 << 16


class Thresholds(NamedTuple):
    min_count: int = 1  # the times that a pair must be seen
    every_from: float = math.inf  # an attribute seen this often gets all labels, seen or not
    min_sum: float | None = None  # what a pair's values must add up to, as CRFsuite's minfreq


class _Tally(NamedTuple):
    uses: Array  # of each attribute
    pairs: PairIndex  # of an attribute and `y_prev << 16 | y`
    counts: Array  # of each pair
    sums: Array  # of each pair's values; empty if no threshold needs them


class Census:
    """Counts state or edge attributes with their labels, a batch of the corpus at a time.

    A set of labels counts for each member.
    """

    def __init__(self, thresholds: Thresholds, *, edges: bool) -> None:
        self._thresholds, self._edges = thresholds, edges
        self._needs_sums = thresholds.min_sum is not None
        self._needs_pairs = self._needs_sums or thresholds.every_from > thresholds.min_count
        self._tally = _Tally(
            np.zeros(0, np.int64), PairIndex.of(), np.zeros(0, np.uint32), np.zeros(0)
        )

    def add(self, corpus: Corpus, gold: LabelSets) -> None:
        rows = corpus.edges if self._edges else corpus.states
        if len(rows.attributes) == 0:
            return
        starts = np.zeros(corpus.bounds[-1] + 1, np.bool_)
        starts[corpus.bounds] = True
        widest = int(gold.members.sum(axis=1).max(initial=1)) ** (1 + self._edges)
        gold = gold if self._needs_pairs else gold._replace(codes=gold.codes[:0])
        n_attributes = int(rows.attributes.max()) + 1
        for start, stop in batches(rows.offsets, max(1, _PAIRS_PER_CALL // widest)):
            most_new = widest * int(rows.offsets[stop] - rows.offsets[start]) * self._needs_pairs
            self._make_room(n_attributes, most_new)
            _count(rows, gold, starts if self._edges else starts[:0], start, stop, self._tally)

    def absorb(self, other: "Census", attributes: Array, labels: Array) -> None:
        """Add the counts of another, given our number for each of its attributes and labels."""
        theirs, n_pairs = other._tally, other._tally.pairs.size
        self._make_room(int(attributes.max()) + 1, n_pairs)
        uses = theirs.uses[: len(attributes)]
        self._tally.uses[attributes[: len(uses)]] += uses
        owners, steps = theirs.pairs.listed().T
        steps = labels[steps >> 16] * self._edges << 16 | labels[steps & 0xFFFF]
        numbers = self._tally.pairs.numbers(np.column_stack([attributes[owners], steps]))[1:]
        self._tally.counts[numbers] += theirs.counts[1 : n_pairs + 1]
        if self._needs_sums:
            self._tally.sums[numbers] += theirs.sums[1 : n_pairs + 1]

    def _make_room(self, n_attributes: int, n_new_pairs: int) -> None:
        uses, pairs, counts, sums = self._tally
        pairs = pairs.with_room(n_new_pairs)
        self._tally = _Tally(
            _padded(uses, 2 * n_attributes if n_attributes > len(uses) else 0),
            pairs,
            _padded(counts, pairs.capacity + 1),
            _padded(sums, (pairs.capacity + 1) * self._needs_sums),
        )

    def keys(self, n_labels: int) -> Array:
        """The chosen weights, sorted."""
        (uses, pairs, counts, sums), (min_count, every_from, min_sum) = (
            self._tally,
            self._thresholds,
        )
        attributes, labels = pairs.listed().T
        seen = make_keys(attributes, labels >> 16, labels & 0xFFFF)
        frequent = uses >= max(min_count, every_from if (min_sum or 0) <= 0 else math.inf)
        n_previous = n_labels if self._edges else 1
        every = every_key(np.flatnonzero(frequent), n_previous, n_labels)
        others = seen[(counts[1 : len(seen) + 1] >= min_count) & ~frequent[attributes]]
        keys = np.sort(np.concatenate([every, others])) if len(others) else every
        if min_sum is None:
            return keys
        return np.setdiff1d(keys, seen[sums[1 : len(seen) + 1] < min_sum], assume_unique=True)


def _padded(array: Array, size: int) -> Array:
    return np.pad(array, (0, size - len(array))) if size > len(array) else array


@kernel
def _count(
    rows: Rows, gold: LabelSets, starts: Array, start: int, stop: int, tally: _Tally
) -> None:
    """`starts` marks the first positions of sequences, for edges; it is empty for states."""
    for t in range(start, stop):
        if len(starts) and starts[t]:
            continue
        for k in row_of(rows, t):
            tally.uses[unsigned(rows.attributes[k])] += 1
        if len(gold.codes):
            before, here = gold.codes[t - 1] if len(starts) else 0, gold.codes[t]
            for p in _candidates(gold, before):
                for y in _candidates(gold, here):
                    if _holds(gold, before, p) and _holds(gold, here, y):
                        _count_pairs(rows, t, p << 16 | y, tally)


@inline
def _count_pairs(rows: Rows, t: int, labels: int, tally: _Tally) -> None:
    for k in row_of(rows, t):
        expect(tally.pairs.buckets, rows.attributes[k], labels)
    for k in row_of(rows, t):
        pair = unsigned(number(tally.pairs, rows.attributes[k], labels))
        tally.counts[pair] += 1
        if len(tally.sums):
            tally.sums[pair] += value_of(rows, k)


@inline
def _candidates(gold: LabelSets, code: int) -> range:
    return range(code, code + 1) if code >= 0 else range(gold.members.shape[1])


@inline
def _holds(gold: LabelSets, code: int, candidate: int) -> bool:
    return code >= 0 or gold.members[~code, candidate]


def count_steps(codes: Array, bounds: Array, labels: Sequence[Any]) -> Counter[tuple[Any, Any]]:
    """How often each plain transition occurs between two known labels."""
    inside = np.ones(len(codes) + 1, np.bool_)
    inside[bounds] = False
    before, here = np.roll(codes, 1)[inside[:-1]], codes[inside[:-1]]
    counts = np.bincount((before * len(labels) + here)[(before >= 0) & (here >= 0)])
    steps = ((divmod(step, len(labels)), counts[step]) for step in np.flatnonzero(counts).tolist())
    return Counter({(labels[p], labels[y]): int(count) for (p, y), count in steps})
