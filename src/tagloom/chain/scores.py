"""From rows and weights to the scores of labels and of label pairs. All are logarithms."""

from typing import NamedTuple

import numpy as np

from tagloom.chain.model import DENSE, Chain, Runs, run_of, weight_index, width_of
from tagloom.core.arrays import Array, aligned_zeros
from tagloom.core.rows import Corpus, LabelSets, Rows
from tagloom.native.casts import single, unsigned
from tagloom.native.jit import inline, kernel, subroutine
from tagloom.native.simd import load, prefetch, splat, store

_CACHED = 500_000  # So few weights stay in the cache by themselves.
_STAGE = 16  # positions whose weights are fetched together


class Lattice(NamedTuple):
    """Room to decode one sequence. Each thread needs its own."""

    states: Array  # positions × width
    edges: Array  # labels × width, for one position at a time
    forward: Array  # positions × width

    @classmethod
    def sized(cls, chain: Chain, length: int) -> "Lattice":
        rows = (length, chain.n_labels, length)
        return cls(*(aligned_zeros(count * chain.width, chain.weights.dtype) for count in rows))


@inline
def span_of(corpus: Corpus, sequence: int) -> tuple[int, int]:
    """A sequence's first position and its length."""
    return corpus.bounds[sequence], corpus.bounds[sequence + 1] - corpus.bounds[sequence]


@inline
def row_of(rows: Rows, position: int) -> range:
    """The `k` of each of a position's attributes, for `attribute_of` and `value_of`."""
    if len(rows.window) or len(rows.offsets) == 0:
        return range(unsigned(0), unsigned(len(rows.window)))
    return range(unsigned(rows.offsets[position]), unsigned(rows.offsets[position + 1]))


@inline
def attribute_of(rows: Rows, position: int, k: int) -> int:
    if len(rows.window):
        at = rows.offsets[unsigned(position)] + rows.window[k, 0]
        return rows.attributes[unsigned(at)] + rows.window[k, 1]
    return rows.attributes[k]


@inline
def value_of(rows: Rows, k: int) -> float:
    return rows.values[k] if len(rows.values) else single(1)


@inline
def _weigh_row(
    chain: Chain, runs: Runs, rows: Rows, position: int, n_slots: int, out: Array, at: int
) -> None:
    # out[slot] = Σ_k value_k · w[attribute_k, slot]
    weights, lanes = chain.weights, chain.lanes
    for block in range(0, n_slots, len(lanes)):
        store(out, at + block, splat(0, weights, lanes))
    for block in range(0, n_slots, len(lanes)):
        scores = splat(0, weights, lanes)
        for k in row_of(rows, position):
            start, count = run_of(runs, attribute_of(rows, position, k), n_slots)
            if count == DENSE:
                scores += load(weights, start + block, lanes) * value_of(rows, k)
            elif block == 0:
                for entry in range(unsigned(start), unsigned(start + count)):
                    weight = weights[unsigned(runs.entries[entry, 1])]
                    out[unsigned(at + runs.entries[entry, 0])] += weight * value_of(rows, k)
        store(out, at + block, load(out, at + block, lanes) + scores)


@inline
def _expect_weights(chain: Chain, rows: Rows, start: int, stop: int) -> None:
    """Sparse weights are three cache misses away. Loops with no branches let the misses overlap."""
    table, entries = chain.states.table, chain.states.entries
    if (
        len(entries)
        and len(chain.weights) > _CACHED
        and len(rows.offsets)
        and len(rows.window) == 0
    ):
        attributes = rows.attributes[rows.offsets[start] : rows.offsets[stop]]
        for attribute in attributes:
            prefetch(table, 2 * attribute)
        for attribute in attributes:
            at, count = table[np.uint32(attribute), 0], table[np.uint32(attribute), 1]
            is_dense = count == DENSE
            index = at if is_dense else entries[unsigned(at * (count > 0)), 1]
            for y in range(0, len(chain.lanes), 16):
                prefetch(chain.weights, index + y * is_dense)


@inline
def _expect_window(chain: Chain, rows: Rows, start: int, stop: int) -> None:
    """Neighbours share their n-grams, so each position brings just one: the furthest ahead."""
    newest = 0
    for k in range(len(rows.window)):
        newest = k if rows.window[k, 0] > rows.window[newest, 0] else newest
    for t in range(start, stop if len(rows.window) else start):
        attribute = attribute_of(rows, t, newest)
        prefetch(chain.weights, run_of(chain.states, attribute, width_of(chain))[0])


@subroutine
def score_states(chain: Chain, rows: Rows, first: int, length: int, states: Array) -> None:
    """Fill `states`. The start state and what is barred at either end are folded in."""
    width, lanes = width_of(chain), chain.lanes
    _expect_window(chain, rows, first, first + length)
    for start in range(0, length, _STAGE):
        stop = min(start + _STAGE, length)
        _expect_weights(chain, rows, first + start, first + stop)
        for t in range(start, stop):
            _weigh_row(chain, chain.states, rows, first + t, width, states, t * width)
    start, last = chain.n_labels * width, (length - 1) * width
    for y in range(0, width, len(lanes)):
        entering = load(chain.weights, start + y, lanes) + load(chain.barred, start + y, lanes)
        store(states, y, load(states, y, lanes) + entering)
        leaving = load(chain.barred, start + width + y, lanes)
        store(states, last + y, load(states, last + y, lanes) + leaving)


@subroutine
def score_edges(chain: Chain, rows: Rows, position: int, edges: Array) -> None:
    """Fill `edges` with the score of each step into `position`."""
    n_slots, lanes = chain.n_labels * width_of(chain), chain.lanes
    _weigh_row(chain, chain.edges, rows, position, n_slots, edges, 0)
    for slot in range(0, n_slots, len(lanes)):
        plain = load(chain.weights, slot, lanes) + load(chain.barred, slot, lanes)
        store(edges, slot, load(edges, slot, lanes) + plain)


@inline
def edges_vary(corpus: Corpus) -> bool:
    """Whether edge scores must be made again at each position."""
    return len(corpus.edges.attributes) > 0


@subroutine
def restrict(chain: Chain, allowed: LabelSets, first: int, length: int, states: Array) -> None:
    """Give minus infinity to each label that `allowed` leaves out."""
    if len(allowed.codes) == 0:
        return
    for t in range(length):
        code = allowed.codes[first + t]
        for y in range(chain.n_labels):
            if not (y == code if code >= 0 else allowed.members[~code, y]):
                states[t * width_of(chain) + y] = -np.inf


@subroutine
def path_score(chain: Chain, corpus: Corpus, first: int, path: Array, states: Array) -> float:
    """w · φ(x, path), given the scores that `score_states` wrote."""
    width, edges = width_of(chain), corpus.edges
    score = 0.0 + states[path[0]]
    for t in range(1, len(path)):
        step = path[t - 1] * width + path[t]
        score += states[t * width + path[t]]
        score += chain.weights[step] + chain.barred[step]
        for k in row_of(edges, first + t):
            attribute = attribute_of(edges, first + t, k)
            index = weight_index(chain.edges, attribute, step, chain.n_labels * width)
            if index >= 0:
                score += chain.weights[index] * value_of(edges, k)
    return score


def path_scores(chain: Chain, corpus: Corpus, labels: Array) -> Array:
    """The score of each sequence under `labels`. An empty sequence scores 0."""
    scores = np.zeros(corpus.n_sequences)
    _score_paths(chain, corpus, labels, Lattice.sized(chain, corpus.longest).states, scores)
    return scores


@kernel
def _score_paths(chain: Chain, corpus: Corpus, labels: Array, states: Array, scores: Array) -> None:
    for sequence in range(len(scores)):
        first, length = span_of(corpus, sequence)
        if length:
            score_states(chain, corpus.states, first, length, states)
            scores[sequence] = path_score(
                chain, corpus, first, labels[first : first + length], states
            )


def position_scores(chain: Chain, rows: Rows, n_positions: int | None = None) -> Array:
    """What each position's attributes alone give to each label."""
    n_positions = len(rows.offsets) - 1 if n_positions is None else n_positions
    scores = np.empty((n_positions, chain.width), chain.weights.dtype)
    _score_positions(chain, rows, n_positions, scores.ravel())
    return scores[:, : chain.n_labels]


@kernel
def _score_positions(chain: Chain, rows: Rows, n_positions: int, scores: Array) -> None:
    for t in range(n_positions):
        _weigh_row(chain, chain.states, rows, t, width_of(chain), scores, t * width_of(chain))


def typical_gap(chain: Chain, corpus: Corpus) -> float:
    """The mean distance from a position's best label to its worst: the scale of the model."""
    scores = position_scores(chain, corpus.states, int(corpus.bounds[-1]))
    return float(np.ptp(scores, axis=1).mean())
