"""Improved iterative scaling.

Let T(x) be the largest total of feature values over all labellings of x. Each iteration solves

    Σ_x E[f_k | x] · exp(δ·T(x)) + 2·c2·(u_k + δ) = count_k

for every feature k, and adds δ to its weight; u_k is the change in that weight so far. δ
maximises a lower bound on the gain in penalised likelihood, so that never falls. The bound holds
for any larger T too, so T is rounded up to a few levels and the sum has only that many terms.
"""

import math
from collections.abc import Iterator

import numpy as np

from tagloom.chain.scores import path_scores
from tagloom.chain.viterbi import best_paths
from tagloom.core.arrays import Array, aligned_copy, within
from tagloom.core.errors import require
from tagloom.learn.likelihood import COUNTS, EXPECTATIONS, Likelihood
from tagloom.learn.problem import Pass, Problem, Settings, has_settled, origin_of, penalty
from tagloom.native.jit import kernel

_LEVELS, _NEWTON_STEPS = 8, 50


def iis_passes(problem: Problem, settings: Settings) -> Iterator[Pass]:
    given, examples = problem.chain, problem.examples
    corpus = examples.corpus.astype(np.float64)
    require(within(examples.gold.codes, 0, math.inf), "iis needs every label; use lbfgs or sgd")
    require(
        within(corpus.states.values, 0, math.inf) and within(corpus.edges.values, 0, math.inf),
        "Negative values in data: iis needs values of 0 or more; use lbfgs or sgd",
    )
    chain = given.with_weights(given.weights, np.float64)
    problem = Problem(chain, examples._replace(corpus=corpus), problem.learnable)
    likelihood = Likelihood(problem, settings.n_jobs)
    counts = likelihood(COUNTS)[1]
    # Without a penalty, a feature that the gold labels never show would run to minus infinity.
    free = problem.learnable & ((counts > 0) | (settings.c2 > 0))

    counter = chain.with_weights(free)
    totals = path_scores(counter, corpus, best_paths(counter, corpus))
    levels = np.unique(np.quantile(totals, np.arange(1, _LEVELS + 1) / _LEVELS, method="higher"))
    level_of = np.searchsorted(levels, totals)
    groups = [likelihood.chunks(np.flatnonzero(level_of == level)) for level in range(len(levels))]

    expected = np.empty((np.count_nonzero(free), len(levels)))
    counts, origin = counts[free], origin_of(chain.weights[free], settings)
    change = chain.weights[free] - origin
    losses: list[float] = []
    while True:
        loss = penalty(change, settings)
        for level, chunks in enumerate(groups):
            part, sums = likelihood(EXPECTATIONS, chunks)
            loss, expected[:, level] = loss + part, sums[free]
        if losses:
            yield Pass(loss, lambda last: aligned_copy(chain.weights, dtype=given.weights.dtype))
        losses.append(loss)
        if has_settled(losses, settings.tol):
            return
        _solve(expected, levels, counts, float(settings.c2), change)
        chain.weights[free] = origin + change


@kernel
def _solve(expected: Array, levels: Array, counts: Array, c2: float, change: Array) -> None:
    # The left side is convex and rising. From above the root, Newton's method descends to it
    # without overshooting, so no exponential overflows.
    for k in range(len(change)):
        target = counts[k] - 2 * c2 * change[k]
        delta = 0.0
        if target > 0:  # At the least δ with which one term reaches the target, the sum does.
            delta = target / (2 * c2)
            for level in range(len(levels)):
                if expected[k, level] > 0:
                    reach = (math.log(target) - math.log(expected[k, level])) / levels[level]
                    delta = min(delta, reach)
        for _ in range(_NEWTON_STEPS if delta < math.inf else 0):
            excess, slope = 2 * c2 * delta - target, 2 * c2
            for level in range(len(levels)):
                if expected[k, level] > 0:
                    term = math.exp(math.log(expected[k, level]) + delta * levels[level])
                    excess, slope = excess + term, slope + term * levels[level]
            delta -= excess / slope
            if abs(excess) <= 1e-12 * (slope + abs(target)):
                break
        if math.isfinite(delta):
            change[k] += delta
