"""Training on examples that lie in shards elsewhere.

In each round every shard is given the learnable weights, and what the shards give back is summed.
A shard remembers nothing between rounds, so a lost one can be made again with no effect.

The CRF sums losses and gradients, and so has the optimum that one machine would find. The
perceptrons run an epoch on each shard from the same w, and then mix the changes Δ_s:

    w += Σ_s Δ_s / (the number of shards that changed that weight)

The plain mean over all shards would water down what one of them alone has seen. The average of
w gives epoch n the weight √n, as mixing makes the first epochs slower than on one machine.
"""

import dataclasses
import itertools
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from tagloom.chain.model import Chain
from tagloom.core.arrays import Array
from tagloom.core.errors import require
from tagloom.core.rows import Examples
from tagloom.learn.dropout import each_epoch
from tagloom.learn.lbfgs import minimise
from tagloom.learn.likelihood import Terms
from tagloom.learn.objective import LocalObjective, WarmStart
from tagloom.learn.online import Learner, rule_of
from tagloom.learn.problem import Pass, Problem, Settings, spread

_ALGORITHMS = ("perceptron", "averaged", "margin", "pa", "lbfgs")


def require_shardable(settings: Settings) -> None:
    require(
        settings.algorithm in _ALGORITHMS,
        f"{settings.algorithm} does not run on a cluster; use one of {', '.join(_ALGORITHMS)}",
    )


class Task(NamedTuple):
    """What all the shards have in common."""

    chain: Chain
    learnable: Array
    settings: Settings


class Shard:
    """Some of the examples, numbered as the whole model numbers them."""

    def __init__(self, number: int, examples: Examples, task: Task) -> None:
        self._number, self._examples, self._task = number, examples, task

    def __reduce__(self) -> tuple[Any, ...]:
        return Shard, (self._number, self._examples, self._task)

    @cached_property
    def _problem(self) -> Problem:
        chain = self._task.chain
        return Problem(chain.with_weights(chain.weights), self._examples, self._task.learnable)

    @cached_property
    def _objective(self) -> LocalObjective:
        # A worker runs as many shards at once as it has threads.
        return LocalObjective(self._problem, dataclasses.replace(self._task.settings, n_jobs=1))

    def sums(self, weights: Array, terms: Terms) -> tuple[float, Array]:
        return self._objective.sums(terms, weights)

    def warm_up(self, weights: Array) -> tuple[Array, ...]:
        reached, scales, uses = self._objective.warm_up(weights)
        return (reached - weights) * uses, (scales - 1) * uses, uses

    def epoch(self, weights: Array, seed: int) -> tuple[float, Array, Array, Array]:
        """The loss, the change of the weights and of their mean, and which of them changed."""
        problem, settings = self._problem, self._task.settings
        problem.chain.weights[problem.learnable] = weights
        random = np.random.default_rng([seed, self._number])
        examples = next(each_epoch(self._examples, settings.dropout, int(random.integers(2**62))))
        learner = Learner(problem, rule_of(settings))
        loss, updates = learner.run(examples, random.permutation(examples.corpus.n_sequences))
        change = problem.chain.weights[problem.learnable] - weights
        mean_change = learner.weights(True)[problem.learnable] - weights if updates else change
        return loss, change, mean_change, (change != 0).astype(np.uint16)


class Shards(Protocol):
    def total(self, function: Callable[[Shard, Array], Any], weights: Array) -> tuple[Any, ...]:
        """The sum, item by item and always in one order, of `function(shard, weights)`."""


class ShardedProblem(NamedTuple):
    task: Task
    shards: Shards

    @property
    def chain(self) -> Chain:
        return self.task.chain

    def passes(self) -> Iterator[Pass]:
        chain, learnable, settings = self.task
        if settings.algorithm == "lbfgs":
            return minimise(_SummedObjective(self.shards), chain.weights, learnable, settings)
        return _mixing_passes(self.task, self.shards)


class _SummedObjective(NamedTuple):
    shards: Shards

    def warm_up(self, weights: Array) -> WarmStart:
        """Each shard has a say in a weight by how often it has used it."""
        changes, scales, uses = self.shards.total(Shard.warm_up, weights)
        return WarmStart(weights + changes / uses.clip(1), 1 + scales / uses.clip(1), uses)

    def sums(self, terms: Terms, weights: Array) -> tuple[float, Array]:
        loss, sums = self.shards.total(partial(Shard.sums, terms=terms), weights)
        return loss, sums


def _mixing_passes(task: Task, shards: Shards) -> Iterator[Pass]:
    weights = task.chain.weights[task.learnable]
    mean, random = np.zeros_like(weights), np.random.default_rng(task.settings.random_state)
    averaged, total_weight = rule_of(task.settings).averaged, 0.0

    def learnt(last: bool) -> Array:
        return spread(mean if averaged else weights, task.chain.weights, task.learnable)

    for number in itertools.count(1):
        epoch = partial(Shard.epoch, seed=int(random.integers(2**62)))
        loss, change, mean_change, n_changing = shards.total(epoch, weights)
        total_weight += number**0.5
        mean += (weights + mean_change / n_changing.clip(1) - mean) * (number**0.5 / total_weight)
        weights = weights + change / n_changing.clip(1)
        yield Pass(loss, learnt)
        if not (averaged or task.settings.dropout or n_changing.any()):
            return
