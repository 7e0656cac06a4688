"""L-BFGS on loss + c1·‖u‖₁ + c2·‖u‖², with OWL-QN's rules where c1 > 0.

u holds the learnable weights, less their values at the start. Two things save most of the
iterations: a few epochs of AdaGrad come first, and the first guess at the inverse Hessian is its
diagonal to the power −0.3. The whole inverse does worse, as features are correlated.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tagloom.core.arrays import Array, aligned_copy
from tagloom.learn.inverse_hessian import ALIGNMENT, InverseHessian, dot
from tagloom.learn.likelihood import CURVATURE, GRADIENT
from tagloom.learn.objective import LocalObjective, Objective
from tagloom.learn.problem import (
    Pass,
    Problem,
    Settings,
    has_settled,
    origin_of,
    penalty,
    spread,
)

_POWER = 0.3
_LEAST_CURVATURE = 0.2
_SUFFICIENT_DECREASE, _MOST_TRIALS = 1e-4, 20
_NEGLIGIBLE_LOSS = 1e-6


class _Point(NamedTuple):
    u: Array
    loss: float
    gradient: Array  # of all but the L1 term
    trials: int = 0  # of the line search that found it
    step: float = 0.0


class _Penalised:
    """An objective with its penalty, as a function of u, which is padded to whole vectors."""

    def __init__(self, objective: Objective, first: Array, settings: Settings) -> None:
        self._objective, self._settings = objective, settings
        self._origin = origin_of(first, settings)
        reached, self._scales, _ = objective.warm_up(first)
        self.start = _padded(reached - self._origin)

    def weights_at(self, u: Array) -> Array:
        return self._origin + u[: len(self._origin)]

    def at(self, u: Array) -> _Point:
        loss, sums = self._objective.sums(GRADIENT, self.weights_at(u))
        gradient = u * float(2 * self._settings.c2)
        gradient[: len(sums)] += sums
        return _Point(u, loss + penalty(u, self._settings), gradient)

    def inverse_diagonal(self, u: Array) -> Array:
        """The root is taken as if no value exceeded 1, so large values are fully scaled."""
        curvature = np.abs(self._objective.sums(CURVATURE, self.weights_at(u))[1])
        curvature += max(2 * self._settings.c2, _LEAST_CURVATURE)
        return _padded(self._scales ** (2 * _POWER - 2) / curvature**_POWER)


def _padded(vector: Array) -> Array:
    return aligned_copy(vector, size=-(-len(vector) // ALIGNMENT) * ALIGNMENT)


def lbfgs_passes(problem: Problem, settings: Settings) -> Iterator[Pass]:
    objective = LocalObjective(problem, settings)
    return minimise(objective, problem.chain.weights, problem.learnable, settings)


def minimise(
    unpenalised: Objective, first: Array, learnable: Array, settings: Settings
) -> Iterator[Pass]:
    """Iterations from the weights `first`, of which only the `learnable` ones move."""
    objective, c1 = _Penalised(unpenalised, first[learnable], settings), float(settings.c1)
    point = objective.at(objective.start)
    hessian = InverseHessian(objective.inverse_diagonal(point.u))
    losses: list[float] = []
    slope = _steepest(point, c1)

    def weights(last: bool) -> Array:
        return spread(objective.weights_at(point.u), first, learnable)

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
    objective: _Penalised, point: _Point, slope: Array, hessian: InverseHessian, c1: float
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
