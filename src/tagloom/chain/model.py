"""A chain's weights, and how attributes find theirs.

With L labels, a row of label scores is padded to `width`, a whole number of vectors. A state
attribute has one slot for each label y. An edge attribute has one for each pair, at
`y_prev * width + y`. `weights` opens with the plain transitions in that same form, followed by
one more row for the start state. The attributes' own weights come after `head_size`.
"""

from typing import Any, NamedTuple

import numpy as np

from tagloom.core.arrays import Array, aligned_copy, aligned_zeros
from tagloom.native import simd
from tagloom.native.casts import unsigned
from tagloom.native.jit import inline

DENSE = -1

_MOST_LANES = 64


class Runs(NamedTuple):
    """The weights that each attribute owns.

    `table[a]` is `(start, DENSE)` if attribute a has a weight for every slot, from
    `weights[start]` on. Otherwise it is `(start, count)`, a run of `entries`. Entries may share
    a weight. With an empty table, all attributes are dense and lie in order from `base`.
    """

    base: int
    table: Array  # int32, (attributes, 2)
    entries: Array  # int32, (entries, 2): slot, index of the weight

    @classmethod
    def in_order(cls, base: int) -> "Runs":
        return cls(base, np.empty((0, 2), np.int32), np.empty((0, 2), np.int32))


class Chain(NamedTuple):
    n_labels: int
    lanes: tuple[int, ...]  # see `simd.lanes`
    weights: Array  # float32 or float64
    states: Runs
    edges: Runs
    barred: Array  # 0 or -inf: L rows of transitions, a row for the start, a row for the end

    @property
    def width(self) -> int:
        return row_width(self.n_labels)

    def with_weights(self, weights: Array, dtype: Any = None) -> "Chain":
        """The same layout around a copy of `weights`."""
        copy = aligned_copy(weights, dtype=dtype or self.weights.dtype)
        return self._replace(weights=copy, barred=self.barred.astype(copy.dtype))

    def limited_to(self, legal: Array | None) -> "Chain":
        """Permit only the steps that `legal` marks, in the rows of `barred`. None permits all."""
        barred = np.full((self.n_labels + 2, self.width), -np.inf, self.weights.dtype)
        barred[:, : self.n_labels] = 0 if legal is None else np.where(legal, 0, -np.inf)
        return self._replace(barred=barred.ravel())


def new_chain(n_labels: int, n_weights: int, states: Runs, edges: Runs, dtype: Any) -> Chain:
    """A chain with zero weights that permits every path."""
    lanes = simd.lanes(_lane_count(n_labels))
    weights = aligned_zeros(n_weights, dtype)
    return Chain(n_labels, lanes, weights, states, edges, weights[:0]).limited_to(None)


def dense_chain(n_labels: int, n_attributes: int, dtype: Any) -> Chain:
    """A chain in which every state attribute has a weight for every label."""
    runs = Runs.in_order(head_size(n_labels))
    return new_chain(n_labels, runs.base + n_attributes * row_width(n_labels), runs, runs, dtype)


def flat_chain(weights: Array) -> Chain:
    """A row of weights for each attribute and nothing else: enough to score single positions."""
    n_labels, runs = weights.shape[1], Runs.in_order(0)
    padded = aligned_zeros(len(weights) * row_width(n_labels), weights.dtype)
    padded.reshape(len(weights), -1)[:, :n_labels] = weights
    return Chain(n_labels, simd.lanes(_lane_count(n_labels)), padded, runs, runs, padded[:0])


def _lane_count(n_labels: int) -> int:
    # Each count is compiled apart, so there are few.
    return next((count for count in (4, 16, 32) if n_labels <= count), _MOST_LANES)


def row_width(n_labels: int) -> int:
    return _round_up(n_labels, _lane_count(n_labels))


def head_size(n_labels: int) -> int:
    """The room that transitions and the start state take, up to a cache line."""
    return _round_up((n_labels + 1) * row_width(n_labels), 16)


def _round_up(number: int, step: int) -> int:
    return -(-number // step) * step


@inline
def width_of(chain: Chain) -> int:
    """`Chain.width` for kernels. Where a row is one vector it is a constant, and loops vanish."""
    step = len(chain.lanes)
    return step if step < _MOST_LANES else (chain.n_labels + step - 1) & -step


@inline
def run_of(runs: Runs, attribute: int, n_slots: int) -> tuple[int, int]:
    if len(runs.table) == 0:
        return runs.base + attribute * n_slots, DENSE
    row = unsigned(attribute)
    return runs.table[row, 0], runs.table[row, 1]


@inline
def weight_index(runs: Runs, attribute: int, slot: int, n_slots: int) -> int:
    """Where the attribute keeps its weight for `slot`, or -1 if it has none."""
    start, count = run_of(runs, attribute, n_slots)
    if count == DENSE:
        return start + slot
    for entry in range(start, start + count):
        if runs.entries[entry, 0] == slot:
            return runs.entries[entry, 1]
    return -1
