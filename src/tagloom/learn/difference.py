"""Δ = φ(x, target) − φ(x, answer): the direction of every online update."""

from typing import NamedTuple

import numpy as np

from tagloom.chain.model import Chain, Runs, weight_index, width_of
from tagloom.chain.scores import attribute_of, row_of, value_of
from tagloom.core.arrays import Array
from tagloom.core.rows import Corpus, Rows
from tagloom.native.jit import inline, subroutine


class Difference(NamedTuple):
    """Room for Δ as a list of terms. A weight may occur in several."""

    indices: Array
    values: Array

    @classmethod
    def sized(cls, corpus: Corpus) -> "Difference":
        terms = np.diff(corpus.bounds)
        for rows in (corpus.states, corpus.edges):
            terms += rows.counts(corpus.bounds)
        size = 2 * int(terms.max(initial=0))
        return cls(np.empty(size, np.uint32), np.empty(size, np.float64))


@subroutine
def collect_difference(
    chain: Chain, corpus: Corpus, first: int, target: Array, answer: Array, delta: Difference
) -> int:
    """Write the terms where the two paths differ, and return their number."""
    width = width_of(chain)
    n_pairs = chain.n_labels * width
    size = 0
    for t in range(len(target)):
        label_differs = target[t] != answer[t]
        if label_differs or (t > 0 and target[t - 1] != answer[t - 1]):
            for path, sign in ((target, 1.0), (answer, -1.0)):
                step = (path[t - 1] if t else chain.n_labels) * width + path[t]
                delta.indices[size], delta.values[size] = step, sign
                size += 1
                if t:
                    size = _append(
                        chain.edges, corpus.edges, first + t, step, n_pairs, sign, delta, size
                    )
                if label_differs:
                    size = _append(
                        chain.states, corpus.states, first + t, path[t], width, sign, delta, size
                    )
    return size


@inline
def _append(
    runs: Runs, rows: Rows, position: int, slot: int, n_slots: int, sign: float,
    delta: Difference, size: int,
) -> int:  # fmt: skip
    for k in row_of(rows, position):
        index = weight_index(runs, attribute_of(rows, position, k), slot, n_slots)
        if index >= 0:
            delta.indices[size], delta.values[size] = index, sign * value_of(rows, k)
            size += 1
    return size


@inline
def merge_terms(delta: Difference, size: int, zeros: Array) -> None:
    """Move each weight's total into its first term, as norms need. `zeros` is left all zero."""
    for term in range(size):
        zeros[delta.indices[term]] += delta.values[term]
    for term in range(size):
        delta.values[term] = zeros[delta.indices[term]]
        zeros[delta.indices[term]] = 0
