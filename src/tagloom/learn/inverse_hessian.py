"""L-BFGS's memory: an estimate of the inverse Hessian from the last few steps.

The vector work is done here rather than by BLAS, whose sums vary with its number of threads.
"""

from collections import deque
from typing import NamedTuple

from tagloom.core.arrays import Array
from tagloom.native import simd
from tagloom.native.jit import kernel
from tagloom.native.simd import load, store

ALIGNMENT = 32  # Vectors must be padded to a multiple of this.

_LANES = simd.lanes(ALIGNMENT)
_BLOCK = 64 * ALIGNMENT  # items to sum in the vectors' own precision, before moving to float64

# More memories mean fewer iterations. So a small model has up to 60, and only a huge one under 15.
_CHEAP_BYTES, _MOST_BYTES = 80 << 20, 512 << 20


class _Step(NamedTuple):
    s: Array  # the change of the weights
    y: Array  # the change of the gradient
    curvature: float  # s · y


class InverseHessian:
    def __init__(self, diagonal: Array) -> None:
        self._diagonal = diagonal  # the first guess, up to a factor
        size = 2 * diagonal.nbytes + 1
        memories = max(5, min(15, _MOST_BYTES // size), min(60, _CHEAP_BYTES // size))
        self._steps: deque[_Step] = deque(maxlen=memories)

    @property
    def is_empty(self) -> bool:
        return not self._steps

    def forget(self) -> None:
        self._steps.clear()

    def learn(self, s: Array, y: Array) -> None:
        # With partly labelled data the loss is not convex, and some steps show no curvature.
        if (curvature := dot(s, y)) > 0:
            self._steps.append(_Step(s, y, curvature))

    def times(self, gradient: Array) -> Array:
        """The two-loop recursion. Each update of q shares its sweep with the next dot product."""
        q, alphas = gradient.copy(), []
        factor, along = 0.0, gradient
        for s, y, curvature in reversed(self._steps):
            alphas.append(_add_then_dot(q, factor, along, s) / curvature)
            factor, along = -alphas[-1], y
        _add_then_dot(q, factor, along, along)
        q *= self._diagonal
        if self._steps:
            _, y, curvature = self._steps[-1]
            q *= curvature / dot(y, y * self._diagonal)
        factor = 0.0
        for s, y, curvature in self._steps:
            beta = _add_then_dot(q, factor, along, y) / curvature
            factor, along = alphas.pop() - beta, s
        _add_then_dot(q, factor, along, along)
        return q


def dot(a: Array, b: Array) -> float:
    return _add_then_dot(a, 0.0, a, b)


@kernel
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
