"""The best path through a lattice, for any number of labels."""

import numpy as np

from tagloom.chain.model import Chain, width_of
from tagloom.chain.scores import (
    Lattice,
    edges_vary,
    restrict,
    score_edges,
    score_states,
    span_of,
)
from tagloom.core.arrays import Array
from tagloom.core.rows import Corpus, LabelSets
from tagloom.native.casts import signed, single, unsigned
from tagloom.native.jit import inline, kernel, subroutine
from tagloom.native.simd import greater_bits, load, maximum, splat, store

NO_PATH = -1

# Scores are brought back to zero this often, or float32 would run out of digits.
RECENTRE_EVERY = 256
_HUGE = 1e9  # So are scores above this, which would swallow all that follows.


def best_paths(chain: Chain, corpus: Corpus, allowed: LabelSets | None = None) -> Array:
    """The label of every position. A sequence with no permitted path is all `NO_PATH`."""
    labels = np.empty(corpus.bounds[-1], np.int32)
    lattice = Lattice.sized(chain, corpus.longest)
    _decode(chain, corpus, allowed or LabelSets.anything(), lattice, labels)
    return labels


@kernel
def _decode(
    chain: Chain, corpus: Corpus, allowed: LabelSets, lattice: Lattice, labels: Array
) -> None:
    for sequence in range(len(corpus.bounds) - 1):
        first, length = span_of(corpus, sequence)
        if length:
            score_states(chain, corpus.states, first, length, lattice.states)
            restrict(chain, allowed, first, length, lattice.states)
            if not viterbi(chain, corpus, first, length, lattice, labels[first:]):
                for t in range(length):
                    labels[first + t] = NO_PATH


@subroutine
def viterbi(
    chain: Chain, corpus: Corpus, first: int, length: int, lattice: Lattice, path: Array
) -> bool:
    """Write the best path under `lattice.states`; False if all are barred.

    Ties go to the lowest label. Each row of `lattice.forward` is left true up to a constant.
    """
    width, lanes = width_of(chain), chain.lanes
    states, edges, forward = lattice
    for y in range(0, width, len(lanes)):
        store(forward, y, load(states, y, lanes))

    # forward[t, y] = states[t, y] + max_p (forward[t − 1, p] + edges[p, y])
    for t in range(1, length):
        if t == 1 or edges_vary(corpus):
            score_edges(chain, corpus.edges, first + t, edges)
        before, here = (t - 1) * width, t * width
        if t % RECENTRE_EVERY == 0 or _has_huge(chain, forward, before):
            _recentre(forward, before, chain.n_labels)
        for y in range(0, width, len(lanes)):
            best = splat(-np.inf, forward, lanes)
            for p in range(chain.n_labels):
                best = maximum(
                    best, load(edges, p * width + y, lanes) + forward[unsigned(before + p)]
                )
            store(forward, here + y, best + load(states, here + y, lanes))

    last = (length - 1) * width
    path[length - 1] = _best_label(forward, last, chain.n_labels)
    trace_back(chain, corpus, first, length - 1, lattice, path)
    return forward[last + path[length - 1]] > -np.inf


@inline
def trace_back(
    chain: Chain, corpus: Corpus, first: int, position: int, lattice: Lattice, path: Array
) -> None:
    """Fill `path` before `position` with the best way to the label that it has there."""
    # Finding each step again is cheaper than storing pointers for all labels on the way forward.
    width, label = width_of(chain), signed(path[position])
    for t in range(position, 0, -1):
        if edges_vary(corpus):
            score_edges(chain, corpus.edges, first + t, lattice.edges)
        best, winner = single(-np.inf), 0
        for p in range(chain.n_labels):
            score = lattice.forward[unsigned((t - 1) * width + p)]
            score += lattice.edges[unsigned(p * width + label)]
            winner = p if score > best else winner
            best = score if score > best else best
        path[t - 1] = label = winner


@inline
def _best_label(scores: Array, at: int, n_labels: int) -> int:
    best, winner = scores[at], 0
    for y in range(1, n_labels):
        if scores[at + y] > best:
            best, winner = scores[at + y], y
    return winner


@inline
def _has_huge(chain: Chain, scores: Array, at: int) -> bool:
    bits = 0
    for y in range(at, at + width_of(chain), len(chain.lanes)):
        bits |= greater_bits(load(scores, y, chain.lanes), _HUGE)
    return bits != 0


@inline
def _recentre(scores: Array, at: int, n_labels: int) -> None:
    top = scores[at + _best_label(scores, at, n_labels)]
    if top > -np.inf:
        for y in range(n_labels):
            scores[at + y] -= top
