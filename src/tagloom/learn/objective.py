"""The CRF's loss as a function of the learnable weights alone, which is all that L-BFGS sees."""

from collections import deque
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from tagloom.core.arrays import Array
from tagloom.learn.likelihood import Likelihood, Terms
from tagloom.learn.problem import Problem, Settings
from tagloom.learn.sgd import Descent

_WARM_UP_STEPS = (0.5, 0.3, 0.15, 0.07)


class WarmStart(NamedTuple):
    weights: Array
    scales: Array  # the largest value that each weight is multiplied by, or 1
    uses: Array  # how many sequences touch each weight


class Objective(Protocol):
    """Every array here has an item for each learnable weight."""

    def warm_up(self, weights: Array) -> WarmStart:
        """A few epochs of AdaGrad."""

    def sums(self, terms: Terms, weights: Array) -> tuple[float, Array]:
        """The loss without its penalty, and the sums that `terms` asks for."""


class LocalObjective:
    """On examples that this process holds. It overwrites the weights of the problem's chain."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self._problem, self._settings = problem, settings
        learnable = problem.learnable
        self._free: Any = slice(None) if learnable.all() else np.flatnonzero(learnable)

    @cached_property
    def _likelihood(self) -> Likelihood:
        return Likelihood(self._problem, self._settings.n_jobs)

    def warm_up(self, weights: Array) -> WarmStart:
        self._problem.chain.weights[self._free] = weights
        descent = Descent(self._problem, self._settings)
        deque(descent.epochs(_WARM_UP_STEPS), maxlen=0)
        reached = self._problem.chain.weights[self._free].copy()
        return WarmStart(reached, *descent.survey(self._free))

    def sums(self, terms: Terms, weights: Array) -> tuple[float, Array]:
        self._problem.chain.weights[self._free] = weights
        loss, sums = self._likelihood(terms)
        return loss, sums[self._free]
