"""The structured perceptron and its relatives: decode a sequence, then step along Δ.

With d wrong labels in the answer and m = score(answer) − score(target) = −w·Δ:

    perceptron, averaged   w += rate·Δ                      loss m
    margin                 the same, but a wrong label      loss m + margin·d
                           gains `margin` while decoding
    pa                     w += min(rate, loss / ‖Δ‖²)·Δ    loss m + √d
    arow                   w += loss·sΔ / (γ + Σ sΔ²)       loss m + d
                           1/s += Δ²/γ

`averaged`, `margin` and `pa` give the mean of w over all steps. Under `pa`, a damping may be added
to ‖Δ‖², and √d may be 1 instead.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tagloom.chain.model import Chain, width_of
from tagloom.chain.scores import Lattice, restrict, score_states, span_of, typical_gap
from tagloom.chain.viterbi import best_paths, viterbi
from tagloom.core.arrays import Array, aligned_copy, aligned_zeros
from tagloom.core.rows import Examples
from tagloom.learn.difference import Difference, collect_difference, merge_terms
from tagloom.learn.dropout import each_epoch
from tagloom.learn.problem import Pass, Problem, Settings, expect_examples
from tagloom.native.jit import inline, kernel
from tagloom.native.simd import prefetch

_UNIT_STEP, _PASSIVE_AGGRESSIVE, _AROW = range(3)

_VARIANTS = ("error_sensitive", "damping", "variance", "gamma", "counts_errors")

_MOST_CORRECTION_PASSES = 50
_LEAD = 0.25  # of a correction, as a share of the usual gap between labels


class _Rule(NamedTuple):
    step: int
    averaged: bool = False
    lure: float = 0.0  # what a wrong label gains while decoding
    lead: float = 1.0  # by how much a passive-aggressive step puts the target ahead
    rate: float = 1.0  # a unit step; the longest passive-aggressive one
    error_sensitive: bool = True
    damping: float = 0.0
    variance: float = 1.0
    gamma: float = 1.0
    counts_errors: bool = False


class _Memory(NamedTuple):
    learnable: Array  # empty if all are, which spares a cache miss for each term
    lagged: Array  # Σ (steps before an update) · update, so that mean(w) = w − lagged / steps
    variances: Array
    zeros: Array
    target: Array
    answer: Array
    delta: Difference
    lattice: Lattice


class Learner:
    def __init__(self, problem: Problem, rule: _Rule) -> None:
        chain, corpus = problem.chain, problem.examples.corpus
        size = len(chain.weights)
        self._problem = problem
        self._rule = rule
        self._steps = 0
        self._memory = _Memory(
            learnable=problem.learnable[:0] if problem.learnable.all() else problem.learnable,
            lagged=aligned_zeros(size if rule.averaged else 0, chain.weights.dtype),
            variances=np.full(size if rule.step == _AROW else 0, rule.variance),
            zeros=np.zeros(0 if rule.step == _UNIT_STEP else size),
            target=np.empty(corpus.longest, np.int32),
            answer=np.empty(corpus.longest, np.int32),
            delta=Difference.sized(corpus),
            lattice=Lattice.sized(chain, corpus.longest),
        )

    def run(self, examples: Examples, order: Array) -> tuple[float, int]:
        """Learn from the sequences in `order`. Returns the loss and the number of updates."""
        chain, loss, updates = self._problem.chain, 0.0, 0
        for some in self._problem.calls(order):
            self._steps += len(some)  # first, as Ctrl-C strikes just when the kernel returns
            done = _learn(chain, examples, some, self._steps - len(some), self._rule, self._memory)
            loss, updates = loss + done[0], updates + done[1]
        return loss, updates

    def weights(self, last: bool) -> Array:
        weights = self._problem.chain.weights
        if not self._rule.averaged:
            return aligned_copy(weights)
        mean = self._memory.lagged if last else aligned_copy(self._memory.lagged)
        mean /= -self._steps
        mean += weights
        return mean

    def mean_separates(self) -> bool:
        chain, (corpus, gold, _), _ = self._problem
        answers = best_paths(chain._replace(weights=self.weights(False)), corpus)
        return np.array_equal(answers, gold.codes)


def rule_of(settings: Settings) -> _Rule:
    rule = {
        "perceptron": _Rule(_UNIT_STEP),
        "averaged": _Rule(_UNIT_STEP, averaged=True),
        "margin": _Rule(_UNIT_STEP, averaged=True, lure=float(settings.margin)),
        "pa": _Rule(_PASSIVE_AGGRESSIVE, averaged=settings.averaging),
        "arow": _Rule(_AROW),
    }[settings.algorithm]
    variants = {name: getattr(settings, name) for name in _VARIANTS}
    return rule._replace(rate=settings.learning_rate, **variants)


def online_passes(problem: Problem, settings: Settings) -> Iterator[Pass]:
    rule = rule_of(settings)
    learner = Learner(problem, rule)
    random = np.random.default_rng(settings.random_state)
    for examples in each_epoch(problem.examples, settings.dropout, settings.random_state):
        loss, updates = learner.run(examples, random.permutation(examples.corpus.n_sequences))
        yield Pass(loss, learner.weights)
        if updates or settings.dropout:
            continue
        # A mean is still moving, and may not have arrived.
        if not rule.averaged or (settings.until_separated and learner.mean_separates()):
            return


def correct(problem: Problem) -> None:
    """Repeat the smallest step that puts the target clearly ahead, until all sequences are right.

    The weights change in place. Examples that contradict each other end in a bounded time.
    """
    chain, rows = problem.chain, problem.examples.corpus
    lead = _LEAD * typical_gap(chain, rows) or 1.0
    learner = Learner(problem, _Rule(_PASSIVE_AGGRESSIVE, lead=lead, rate=math.inf))
    order = np.arange(problem.examples.corpus.n_sequences)
    for _ in range(_MOST_CORRECTION_PASSES):
        if learner.run(problem.examples, order)[1] == 0:
            return


@kernel
def _learn(
    chain: Chain, examples: Examples, order: Array, steps_before: int, rule: _Rule, memory: _Memory
) -> tuple[float, int]:
    corpus, lattice = examples.corpus, memory.lattice
    loss, updates = 0.0, 0
    for turn in range(len(order)):
        expect_examples(examples, order, turn)
        first, length = span_of(corpus, order[turn])
        importance = examples.importance[order[turn]]
        if length == 0 or importance == 0:
            continue
        target, answer = memory.target[:length], memory.answer[:length]
        if not _find_target(chain, examples, first, target, lattice):
            continue
        score_states(chain, corpus.states, first, length, lattice.states)
        if rule.lure:
            _reward_mistakes(chain, examples, first, length, rule.lure, lattice.states)
        viterbi(chain, corpus, first, length, lattice, answer)
        wrong = 0
        for t in range(length):
            wrong += target[t] != answer[t]
        if wrong:
            size = collect_difference(chain, corpus, first, target, answer, memory.delta)
            step = steps_before + turn
            own = _update(chain.weights, size, wrong, importance, step, rule, memory)
            loss += importance * (wrong / length if rule.counts_errors else own)
            updates += 1
    return loss, updates


@inline
def _find_target(
    chain: Chain, examples: Examples, first: int, target: Array, lattice: Lattice
) -> bool:
    """The gold path or, where some labels are unknown, the best path that fits the known ones."""
    partial = False
    for t in range(len(target)):
        target[t] = examples.gold.codes[first + t]
        partial |= target[t] < 0
    if not partial:
        return True
    score_states(chain, examples.corpus.states, first, len(target), lattice.states)
    restrict(chain, examples.gold, first, len(target), lattice.states)
    return viterbi(chain, examples.corpus, first, len(target), lattice, target)


@inline
def _reward_mistakes(
    chain: Chain, examples: Examples, first: int, length: int, lure: float, states: Array
) -> None:
    # Taking from the right labels ranks paths just as giving to the wrong ones does.
    width, gold = width_of(chain), examples.gold
    for t in range(length):
        code = gold.codes[first + t]
        if code >= 0:
            states[t * width + code] -= lure
        else:
            for y in range(chain.n_labels):
                states[t * width + y] -= lure * gold.members[~code, y]


@inline
def _update(
    weights: Array, size: int, wrong: int, importance: float, step: int, rule: _Rule,
    memory: _Memory,
) -> float:  # fmt: skip
    """Apply one row of the table above, and return its loss."""
    indices, values = memory.delta
    if rule.step != _UNIT_STEP:
        merge_terms(memory.delta, size, memory.zeros)
    deficit, norm = 0.0, 0.0
    for term in range(size):
        index = indices[term]
        if rule.averaged:
            prefetch(memory.lagged, index)
        deficit -= weights[index] * values[term]
        if len(memory.learnable):
            values[term] *= memory.learnable[index]
        norm += values[term] * values[term] * (memory.variances[index] if rule.step == _AROW else 1)

    if rule.step == _UNIT_STEP:
        loss, rate = deficit + rule.lure * wrong, rule.rate * importance
    elif rule.step == _PASSIVE_AGGRESSIVE:
        loss = deficit + rule.lead * (math.sqrt(wrong) if rule.error_sensitive else 1)
        rate = min(rule.rate * importance, loss / (norm + rule.damping)) if norm > 0 else 0.0
    else:
        loss = deficit + wrong
        rate = loss / (rule.gamma / importance + norm)

    for term in range(size):
        index, change = indices[term], rate * values[term]
        if rule.step == _AROW:
            change *= memory.variances[index]
            precision = (
                1 / memory.variances[index] + importance * values[term] * values[term] / rule.gamma
            )
            memory.variances[index] = 1 / precision
        weights[index] += change
        if rule.averaged:
            memory.lagged[index] += step * change
    return loss
