"""Stochastic gradient descent on the CRF's loss, with AdaGrad's step for each weight.

For each sequence, and each weight that it touches, with u = w − (the weight at the start):

    G += g²        η = step / √G        u = shrink(u − η·g, η·c1·s) / (1 + 2·η·c2·s)

s is one over the number of sequences that touch the weight, so an epoch applies the whole penalty
without ever sweeping over all weights.
"""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from tagloom.chain.model import DENSE, Chain, Runs, run_of, width_of
from tagloom.chain.posterior import Trellis
from tagloom.chain.scores import attribute_of, row_of, span_of, value_of
from tagloom.core.arrays import Array, aligned_copy, aligned_zeros
from tagloom.core.rows import Examples, Rows
from tagloom.learn.dropout import each_epoch
from tagloom.learn.likelihood import GRADIENT, add_sequence
from tagloom.learn.problem import (
    Pass,
    Problem,
    Settings,
    expect_examples,
    has_settled,
    origin_of,
    penalty,
)
from tagloom.native import simd
from tagloom.native.casts import signed, unsigned
from tagloom.native.jit import inline, kernel, subroutine
from tagloom.native.simd import load, splat, store

_ONE = simd.lanes(1)
_FIRST_SQUARE = 1.0  # G at the start


class _Memory(NamedTuple):
    origin: Array
    squares: Array  # G
    shares: Array  # s
    rates: Array  # 0 for a fixed weight; else 1 over the largest value of its attributes, or 1
    gradient: Array
    touched: Array  # (room, 2): the ranges of weights that the current sequence touches
    seen_in: Array  # (2, attributes): the last turn in which each state or edge attribute occurred
    trellis: Trellis


class Descent:
    """Changes the weights of the problem's chain in place."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        chain, corpus = problem.chain, problem.examples.corpus
        size, dtype = len(chain.weights), chain.weights.dtype
        n_attributes = max(len(chain.states.table), len(chain.edges.table), size // chain.width)
        room = 1 + size // chain.width + len(chain.states.entries) + len(chain.edges.entries)
        self._problem, self._settings = problem, settings
        self._random = np.random.default_rng(settings.random_state)
        self._memory = memory = _Memory(
            origin=origin_of(chain.weights, settings),
            squares=np.full(size, _FIRST_SQUARE, dtype),
            shares=np.zeros(size, dtype),
            rates=np.ones(size, dtype),
            gradient=aligned_zeros(size, dtype),
            touched=np.empty((room, 2), np.uint32),
            seen_in=np.full((2, n_attributes), -1, np.int64),
            trellis=Trellis.sized(chain, corpus.longest),
        )
        for some in problem.calls(np.arange(corpus.n_sequences)):
            _survey(chain, problem.examples, some, memory)
        self._turns = corpus.n_sequences
        np.divide(1, memory.shares, out=memory.shares, where=memory.shares > 0)
        np.divide(problem.learnable, memory.rates, out=memory.rates)

    def survey(self, learnable: Array) -> tuple[Array, Array]:
        """For these weights, the largest value that each meets, and how many sequences touch it."""
        shares = self._memory.shares[learnable].copy()
        uses = np.divide(1, shares, out=shares, where=shares > 0)
        return 1 / self._memory.rates[learnable], uses

    def epochs(self, steps: Iterable[float]) -> Iterator[float]:
        """One pass for each step size. Yields the losses met on the way, plus the penalty."""
        chain, settings = self._problem.chain, self._settings
        c1, c2 = settings.c1, settings.c2
        epochs = each_epoch(self._problem.examples, settings.dropout, settings.random_state)
        for step, examples in zip(steps, epochs, strict=False):
            loss = 0.0
            for some in self._problem.calls(self._random.permutation(examples.corpus.n_sequences)):
                loss += _descend(chain, examples, some, self._turns, (step, c1, c2), self._memory)
                self._turns += len(some)
            yield loss + penalty(chain.weights - self._memory.origin, self._settings)


def sgd_passes(problem: Problem, settings: Settings) -> Iterator[Pass]:
    # √G grows like √epoch too. A faster decay would stop short of the optimum.
    steps = (settings.learning_rate / epoch**0.5 for epoch in itertools.count(1))
    losses: list[float] = []
    for loss in Descent(problem, settings).epochs(steps):
        losses.append(loss)
        yield Pass(loss, lambda last: aligned_copy(problem.chain.weights))
        if has_settled(losses, settings.tol):
            return


@kernel
def _survey(chain: Chain, examples: Examples, sequences: Array, memory: _Memory) -> None:
    """Count the sequences that touch each weight, and note the largest values."""
    corpus, width = examples.corpus, width_of(chain)
    for sequence in sequences:
        for span in range(_list_touched(chain, examples, sequence, sequence, memory)):
            for index in range(memory.touched[span, 0], memory.touched[span, 1]):
                memory.shares[index] += 1
        first, length = span_of(corpus, sequence)
        _note_values(chain.states, corpus.states, first, first + length, width, memory.rates)
        _note_values(
            chain.edges, corpus.edges, first, first + length, chain.n_labels * width, memory.rates
        )


@subroutine
def _note_values(
    runs: Runs, rows: Rows, start: int, stop: int, n_slots: int, largest: Array
) -> None:
    for position in range(start, stop if len(rows.values) else start):
        for k in row_of(rows, position):
            value = abs(value_of(rows, k))
            if value > 1:
                first, count = run_of(runs, attribute_of(rows, position, k), n_slots)
                size = n_slots if count == DENSE else count
                for at in range(first, first + size):
                    index = at if count == DENSE else runs.entries[at, 1]
                    largest[index] = max(largest[index], value)


@subroutine
def _list_touched(
    chain: Chain, examples: Examples, sequence: int, turn: int, memory: _Memory
) -> int:
    corpus, width, touched = examples.corpus, width_of(chain), memory.touched
    first, length = span_of(corpus, sequence)
    # The transitions, if the sequence has any, and the start state.
    touched[0, 0] = 0 if length > 1 else chain.n_labels * width
    touched[0, 1], size = (chain.n_labels + 1) * width, 1
    for runs, rows, n_slots, seen_in in (
        (chain.states, corpus.states, width, memory.seen_in[0]),
        (chain.edges, corpus.edges, chain.n_labels * width, memory.seen_in[1]),
    ):
        for position in range(first, first + length):
            for k in row_of(rows, position):
                attribute = attribute_of(rows, position, k)
                if seen_in[unsigned(attribute)] != turn:
                    seen_in[unsigned(attribute)] = turn
                    start, count = run_of(runs, attribute, n_slots)
                    if count == DENSE:
                        touched[size, 0], touched[size, 1] = start, start + n_slots
                        size += 1
                    for entry in range(start, start + count):
                        index = runs.entries[unsigned(entry), 1]
                        touched[size, 0], touched[size, 1] = index, index + 1
                        size += 1
    return size


@kernel
def _descend(
    chain: Chain, examples: Examples, order: Array, turns_before: int,
    sizes: tuple[float, float, float], memory: _Memory,
) -> float:  # fmt: skip
    loss, (step, c1, c2) = 0.0, sizes
    for turn in range(len(order)):
        expect_examples(examples, order, turn)
        loss += add_sequence(
            chain, examples, order[turn], GRADIENT, memory.trellis, memory.gradient
        )
        for span in range(_list_touched(chain, examples, order[turn], turns_before + turn, memory)):
            start, stop = signed(memory.touched[span, 0]), signed(memory.touched[span, 1])
            if stop - start == 1:
                _step(chain.weights, start, _ONE, step, c1, c2, memory)
            else:
                for at in range(start, stop, len(chain.lanes)):
                    _step(chain.weights, at, chain.lanes, step, c1, c2, memory)
    return loss


@inline
def _step(
    weights: Array,
    at: int,
    lanes: tuple[int, ...],
    step: float,
    c1: float,
    c2: float,
    memory: _Memory,
) -> None:
    rate, origin = load(memory.rates, at, lanes), load(memory.origin, at, lanes)
    gradient = load(memory.gradient, at, lanes)
    squares = load(memory.squares, at, lanes) + gradient * rate * gradient * rate
    eta = rate * rate * step / simd.sqrt(squares)
    moved = load(weights, at, lanes) - origin - eta * gradient
    pull = eta * load(memory.shares, at, lanes)
    shrunk = simd.maximum(moved - pull * c1, 0) + simd.minimum(moved + pull * c1, 0)
    store(weights, at, origin + shrunk / (pull * (2 * c2) + 1))
    store(memory.squares, at, squares)
    store(memory.gradient, at, splat(0, weights, lanes))
