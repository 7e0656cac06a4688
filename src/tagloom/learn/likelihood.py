"""The CRF's loss and its gradient, without any penalty.

    loss = Σ_x importance(x) · (ln Z(x) − ln Σ_{y that fit the gold labels} exp(w · φ(x, y)))
    ∇loss = Σ_x importance(x) · (E[φ | x] − E[φ | x, gold labels])

With every label known, the inner sum has one term and the second expectation is φ(x, gold).
"""

from typing import NamedTuple

import numpy as np

from tagloom.chain.model import DENSE, Chain, Runs, run_of, width_of
from tagloom.chain.posterior import Trellis, forward_backward, pair_marginals
from tagloom.chain.scores import (
    attribute_of,
    edges_vary,
    path_score,
    restrict,
    row_of,
    score_states,
    span_of,
    value_of,
)
from tagloom.core.arrays import Array, aligned_zeros, batches, offsets_of
from tagloom.core.rows import Corpus, Examples, Rows
from tagloom.learn.problem import Problem
from tagloom.native.casts import single, unsigned
from tagloom.native.jit import inline, kernel, subroutine
from tagloom.native.simd import load, store
from tagloom.native.threads import ordered_map, thread_count

_SMALLEST_CHUNK, _MOST_CHUNKS = 4096, 32


class Terms(NamedTuple):
    """What to sum for each weight: `expected`·E[φ] − `observed`·φ(x, gold), or the curvature."""

    expected: float
    observed: float
    curvature: bool = False  # Σ value² · p(1 − p): near the diagonal of the Hessian


GRADIENT, CURVATURE = Terms(1.0, 1.0), Terms(1.0, 0.0, True)
EXPECTATIONS, COUNTS = Terms(1.0, 0.0), Terms(0.0, -1.0)


class Likelihood:
    """Sums over some sequences, at the weights that the problem's chain holds at the time.

    The chunks depend on the data alone and are added in order, so threads never change a result.
    """

    def __init__(self, problem: Problem, n_jobs: int | None) -> None:
        chain, corpus = problem.chain, problem.examples.corpus
        self._problem = problem
        # Each chunk costs a sweep over all weights, which must stay small beside its work.
        n_positions = int(corpus.bounds[-1])
        affordable = int(corpus.states.counts(corpus.bounds).sum()) // len(chain.weights)
        n_chunks = min(n_positions // _SMALLEST_CHUNK, max(2, affordable), _MOST_CHUNKS) & ~1 or 1
        self._chunk_size = n_positions // n_chunks + 1
        self._threads = thread_count(n_jobs, n_chunks)
        self._rooms = [
            (
                Trellis.sized(chain, corpus.longest),
                aligned_zeros(len(chain.weights), chain.weights.dtype),
            )
            for _ in range(self._threads + (self._threads > 1))
        ]
        self._all = self.chunks(np.arange(corpus.n_sequences))

    def chunks(self, sequences: Array) -> list[list[Array]]:
        offsets = offsets_of(np.diff(self._problem.examples.corpus.bounds)[sequences])
        ranges = batches(offsets, self._chunk_size)
        return [self._problem.calls(sequences[start:stop]) for start, stop in ranges]

    def __call__(
        self, terms: Terms, chunks: list[list[Array]] | None = None
    ) -> tuple[float, Array]:
        chain, examples, _ = self._problem

        def run(numbered: tuple[int, list[Array]]) -> tuple[float, Array]:
            trellis, sums = self._rooms[numbered[0] % len(self._rooms)]
            sums.fill(0)
            calls = (some for some in numbered[1] if wanted)
            return sum(_sum(chain, examples, some, terms, trellis, sums) for some in calls), sums

        loss, total, wanted = 0.0, chain.weights[:0], True
        try:
            for part, sums in ordered_map(run, enumerate(chunks or self._all), self._threads):
                loss += part
                total = np.add(total, sums, out=total) if len(total) else sums.copy()
        finally:
            wanted = False  # After Ctrl-C, the threads leave their chunks unfinished.
        return loss, total


@kernel
def _sum(
    chain: Chain, examples: Examples, sequences: Array, terms: Terms, trellis: Trellis, sums: Array
) -> float:
    loss = 0.0
    for sequence in sequences:
        loss += add_sequence(chain, examples, sequence, terms, trellis, sums)
    return loss


@subroutine
def add_sequence(
    chain: Chain, examples: Examples, sequence: int, terms: Terms, trellis: Trellis, sums: Array
) -> float:
    """Add one sequence's terms to `sums`, and return its loss."""
    corpus, importance, states = (
        examples.corpus,
        examples.importance[sequence],
        trellis.lattice.states,
    )
    first, length = span_of(corpus, sequence)
    if length == 0 or importance == 0:
        return 0.0
    gold, complete = examples.gold.codes[first : first + length], True
    for label in gold:
        complete &= label >= 0
    expected, observed = importance * terms.expected, importance * terms.observed

    score_states(chain, corpus.states, first, length, states)
    log_z, scaled = forward_backward(chain, corpus, first, length, trellis)
    own = Terms(expected, observed if complete else 0.0, terms.curvature)
    _add_marginals(chain, corpus, first, gold, own, scaled, trellis, sums)
    if complete:
        return importance * (log_z - path_score(chain, corpus, first, gold, states))
    restrict(chain, examples.gold, first, length, states)
    log_fitting, scaled = forward_backward(chain, corpus, first, length, trellis)
    _add_marginals(chain, corpus, first, gold, Terms(-observed, 0.0, False), scaled, trellis, sums)
    return importance * (log_z - log_fitting)


@subroutine
def _add_marginals(
    chain: Chain, corpus: Corpus, first: int, gold: Array, terms: Terms, scaled: bool,
    trellis: Trellis, sums: Array,
) -> None:  # fmt: skip
    width, length = width_of(chain), len(gold)
    marginals, pairs, n_pairs = trellis.marginals, trellis.pairs, chain.n_labels * width
    _weigh(chain, marginals, length * width, terms, 1)
    for t in range(length if terms.observed else 0):
        marginals[t * width + gold[t]] -= terms.observed
    _add_row(chain, sums, n_pairs, marginals, 0, width, single(1))  # the start state
    for t in range(length):
        _spread(
            chain, chain.states, corpus.states, first + t, marginals, t * width, width, terms, sums
        )

    stride = length if scaled and not edges_vary(corpus) else 1
    for start in range(1, length, stride):
        stop = min(start + stride, length)
        pair_marginals(chain, corpus, first, start, stop, scaled, trellis)
        _weigh(chain, pairs, n_pairs, terms, stop - start)
        for t in range(start, stop if terms.observed else start):
            pairs[gold[t - 1] * width + gold[t]] -= terms.observed
        _add_row(chain, sums, 0, pairs, 0, n_pairs, single(1))
        _spread(chain, chain.edges, corpus.edges, first + start, pairs, 0, n_pairs, terms, sums)


@inline
def _weigh(chain: Chain, probabilities: Array, size: int, terms: Terms, n_summed: int) -> None:
    """Scale in place. For the curvature, a sum of probabilities counts as that many equal ones."""
    for at in range(0, size, len(chain.lanes)):
        p = load(probabilities, at, chain.lanes)
        store(probabilities, at, (p - p * p / n_summed if terms.curvature else p) * terms.expected)


@inline
def _add_row(
    chain: Chain, sums: Array, to: int, row: Array, at: int, size: int, factor: float
) -> None:
    for k in range(0, size, len(chain.lanes)):
        store(
            sums, to + k, load(sums, to + k, chain.lanes) + load(row, at + k, chain.lanes) * factor
        )


@inline
def _spread(
    chain: Chain, runs: Runs, rows: Rows, position: int, row: Array, at: int, n_slots: int,
    terms: Terms, sums: Array,
) -> None:  # fmt: skip
    # sums[attribute_k, slot] += value_k · row[slot]
    for k in row_of(rows, position):
        value = value_of(rows, k) * value_of(rows, k) if terms.curvature else value_of(rows, k)
        start, count = run_of(runs, attribute_of(rows, position, k), n_slots)
        if count == DENSE:
            _add_row(chain, sums, start, row, at, n_slots, value)
        else:
            for entry in range(unsigned(start), unsigned(start + count)):
                slot, index = runs.entries[entry, 0], runs.entries[entry, 1]
                sums[unsigned(index)] += value * row[unsigned(at + slot)]
