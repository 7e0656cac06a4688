"""L-BFGS on loss + c1·‖u‖₁ + c2·‖u‖², with OWL-QN's rules where c1 > 0.

u holds the learnable weights, less their values at the start. Two things save most of the
iterations: a few epochs of AdaGrad come first, and the first guess at the inverse Hessian is its
diagonal to the power −0.3. The whole inverse does worse, as features are correlated.
"""

import math
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tagloom.core.arrays import Array, aligned_copy
from tagloom.learn.inverse_hessian import ALIGNMENT, InverseHessian, dot
from tagloom.learn.likelihood import CURVATURE, GRADIENT, Likelihood
from tagloom.learn.problem import Pass, Problem, Settings, has_settled, origin_of, penalty
from tagloom.learn.sgd import Descent

_WARM_UP_STEPS = (0.5, 0.3, 0.15, 0.07)
_POWER = 0.3
_MEMORIES, _FEWEST_MEMORIES, _MEMORY_BYTES = 15, 5, 1 << 29
_LEAST_CURVATURE = 0.2
_SUFFICIENT_DECREASE, _MOST_TRIALS = 1e-4, 20
_NEGLIGIBLE_LOSS = 1e-6


class _Point(NamedTuple):
    u: Array
    loss: float
    gradient: Array  # of all but the L1 term
    trials: int = 0  # of the line search that found it
    step: float = 0.0


class _Objective:
    def __init__(self, problem: Problem, settings: Settings) -> None:
        self._weights, self._settings = problem.chain.weights, settings
        self._free = np.flatnonzero(problem.learnable)
        self._origin = origin_of(self._weights[self._free], settings)
        descent = Descent(problem, settings)
        deque(descent.epochs(_WARM_UP_STEPS), maxlen=0)
        self._rates = self._packed(descent.rates[self._free])
        del descent
        self._likelihood = Likelihood(problem, settings.n_jobs)
        self.start = self._packed(self._weights[self._free] - self._origin)

    def _packed(self, free: Array) -> Array:
        return aligned_copy(free, size=-(-len(free) // ALIGNMENT) * ALIGNMENT)

    def weights_at(self, u: Array) -> Array:
        self._weights[self._free] = self._origin + u[: len(self._free)]
        return self._weights

    def at(self, u: Array) -> _Point:
        self.weights_at(u)
        loss, sums = self._likelihood(GRADIENT)
        gradient = u * float(2 * self._settings.c2)
        gradient[: len(self._free)] += sums[self._free]
        return _Point(u, loss + penalty(u, self._settings), gradient)

    def inverse_diagonal(self, u: Array) -> Array:
        """The root is taken as if no value exceeded 1, so large values are fully scaled."""
        self.weights_at(u)
        curvature = self._packed(np.abs(self._likelihood(CURVATURE)[1][self._free]))
        curvature += max(2 * self._settings.c2, _LEAST_CURVATURE)
        return self._rates ** (2 - 2 * _POWER) / curvature**_POWER


def lbfgs_passes(problem: Problem, settings: Settings) -> Iterator[Pass]:
    objective, c1 = _Objective(problem, settings), float(settings.c1)
    point = objective.at(objective.start)
    memories = min(_MEMORIES, max(_FEWEST_MEMORIES, _MEMORY_BYTES // (2 * point.u.nbytes + 1)))
    hessian = InverseHessian(memories, objective.inverse_diagonal(point.u))
    losses: list[float] = []
    slope = _steepest(point, c1)

    def weights(last: bool) -> Array:
        return aligned_copy(objective.weights_at(point.u))

    while True:
        following = _line_search(objective, point, slope, hessian, c1)
        if following is None and not hessian.is_empty:
            hessian.forget()
            following = _line_search(objective, point, slope, hessian, c1)
        if following:
            hessian.learn(following.u - point.u, following.gradient - point.gradient)
            point, slope = following, _steepest(following, c1)
        losses.append(point.loss)
        yield Pass(point.loss, weights, _details(point, slope))
        # With no step left that lowers the loss, this is the optimum as far as floats can tell.
        if not following or has_settled(losses, settings.tol) or point.loss < _NEGLIGIBLE_LOSS:
            return


def _details(point: _Point, slope: Array) -> dict[str, float]:
    return {
        "feature_norm": math.sqrt(dot(point.u, point.u)),
        "error_norm": math.sqrt(dot(slope, slope)),
        "active_features": int(np.count_nonzero(point.u != 0)),
        "linesearch_trials": point.trials,
        "linesearch_step": point.step,
    }


def _line_search(
    objective: _Objective, point: _Point, slope: Array, hessian: InverseHessian, c1: float
) -> _Point | None:
    """Step back from the quasi-Newton step until the loss falls by enough."""
    direction = hessian.times(slope)  # to be subtracted
    if c1:
        # A weight at zero may leave it only downhill. The others keep their part of the step.
        direction *= (point.u != 0) | (direction * slope > 0)
    promised = dot(direction, slope)
    if not 0 < promised < math.inf:
        return None
    step = min(1.0, 0.1 * point.loss / promised) if hessian.is_empty else 1.0
    for trials in range(1, _MOST_TRIALS + 1):
        u = point.u - step * direction
        if c1:
            u *= u * point.u >= 0  # No weight crosses zero in one step.
        trial = objective.at(u)
        rise = trial.loss - point.loss
        if rise < min(0.0, _SUFFICIENT_DECREASE * dot(u - point.u, slope)):
            return trial._replace(trials=trials, step=step)
        if step * promised < 1e-9 * point.loss:
            break
        lowest = step * promised / (2 * (rise + step * promised))  # of the parabola through both
        step *= min(0.5, lowest) if lowest > 0.1 else 0.1
    return None


def _steepest(point: _Point, c1: float) -> Array:
    """The smallest subgradient: at zero, the L1 term takes up to c1 off the gradient."""
    if not c1:
        return point.gradient
    at_zero = point.gradient - np.clip(point.gradient, -c1, c1)
    return np.where(point.u == 0, at_zero, point.gradient + c1 * np.sign(point.u))
