"""L-BFGS's memory: an estimate of the inverse Hessian from the last few steps.

The vector work is done here rather than by BLAS, whose sums vary with its number of threads.
"""

from typing import NamedTuple

import numpy as np

from tagloom.core.arrays import Array, aligned_zeros
from tagloom.native import simd
from tagloom.native.jit import inline, kernel
from tagloom.native.simd import load, store

ALIGNMENT = 32  # Vectors must be padded to a multiple of this.

_LANES = simd.lanes(ALIGNMENT)
_BLOCK = 64 * ALIGNMENT  # items to sum in the vectors' own precision, before moving to float64

# More memories mean fewer iterations. So a small model has up to 60, and only a huge one under 15.
_CHEAP_BYTES, _MOST_BYTES = 40 << 20, 512 << 20


class _Steps(NamedTuple):
    """A ring of the latest steps."""

    s: Array  # in each row, a change of the weights
    y: Array  # the change of the gradient that came with it
    curvatures: Array  # s · y
    alphas: Array  # room for the recursion


class InverseHessian:
    def __init__(self, diagonal: Array) -> None:
        size = 2 * diagonal.nbytes + 1
        count = max(5, min(15, _MOST_BYTES // size), min(60, _CHEAP_BYTES // size))
        s, y = aligned_zeros(2 * count * len(diagonal), diagonal.dtype).reshape(
            2, count, len(diagonal)
        )
        self._steps = _Steps(s, y, np.zeros(count), np.zeros(count))
        self._diagonal = diagonal  # the first guess, up to a factor
        self.forget()

    @property
    def is_empty(self) -> bool:
        return self._n_learnt == 0

    def forget(self) -> None:
        self._n_learnt, self._factor = 0, 1.0

    def learn(self, s: Array, y: Array) -> None:
        # With partly labelled data the loss is not convex, and some steps show no curvature.
        if (curvature := dot(s, y)) > 0:
            steps, row = self._steps, self._n_learnt % len(self._steps.s)
            steps.s[row], steps.y[row], steps.curvatures[row] = s, y, curvature
            self._factor = curvature / dot(y, y * self._diagonal)
            self._n_learnt += 1

    def times(self, gradient: Array) -> Array:
        q = gradient.copy()
        _two_loops(self._steps, self._n_learnt, self._diagonal, self._factor, q)
        return q


@kernel
def _two_loops(steps: _Steps, n_learnt: int, diagonal: Array, scale: float, q: Array) -> None:
    # Newest first:  α = s·q / s·y,  q −= α·y.     Then q *= scale · diagonal.
    # Oldest first:  β = y·q / s·y,  q += (α − β)·s.
    # Each update of q shares its sweep with the next dot product.
    count = len(steps.s)
    oldest, factor, along = max(0, n_learnt - count), 0.0, q
    for step in range(n_learnt - 1, oldest - 1, -1):
        row = step % count
        steps.alphas[row] = _add_then_dot(q, factor, along, steps.s[row]) / steps.curvatures[row]
        factor, along = -steps.alphas[row], steps.y[row]
    _add_then_dot(q, factor, along, along)
    for at in range(0, len(q), ALIGNMENT):
        store(q, at, load(q, at, _LANES) * load(diagonal, at, _LANES) * scale)
    factor = 0.0
    for step in range(oldest, n_learnt):
        row = step % count
        beta = _add_then_dot(q, factor, along, steps.y[row]) / steps.curvatures[row]
        factor, along = steps.alphas[row] - beta, steps.s[row]
    _add_then_dot(q, factor, along, along)


@kernel
def dot(a: Array, b: Array) -> float:
    return _add_then_dot(a, 0.0, a, b)


@inline
def _add_then_dot(q: Array, factor: float, along: Array, other: Array) -> float:
    """q += factor · along, then return q · other."""
    total = 0.0
    for block in range(0, len(q), _BLOCK):
        sums = simd.splat(0, q, _LANES)
        for at in range(block, min(block + _BLOCK, len(q)), ALIGNMENT):
            items = load(q, at, _LANES)
            if factor:
                items += load(along, at, _LANES) * factor
                store(q, at, items)
            sums += items * load(other, at, _LANES)
        total += simd.total(sums)
    return total
