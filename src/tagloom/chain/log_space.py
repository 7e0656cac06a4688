"""Forward-backward in logarithms: slow, but right for scores of any size.

    a_t[y] = states_t[y] + ln Σ_p exp(a_{t−1}[p] + edges_t[p, y])
    g_t[p] = states_t[p] + b_t[p]         b_{t−1}[p] = ln Σ_y exp(edges_t[p, y] + g_t[y])

Each row is shifted to keep it near zero, and each marginal is normalised by itself, so huge
scores cannot make one exceed 1.
"""

import math

import numpy as np

from tagloom.chain.model import Chain, width_of
from tagloom.chain.scores import Lattice, score_edges
from tagloom.core.arrays import Array
from tagloom.core.rows import Corpus
from tagloom.native.jit import subroutine


@subroutine
def forward_backward(
    chain: Chain,
    corpus: Corpus,
    first: int,
    length: int,
    lattice: Lattice,
    g: Array,
    marginals: Array,
) -> float:
    """ln Z. Leaves a in `lattice.forward`."""
    width, n = width_of(chain), chain.n_labels
    states, edges, a = lattice
    log_z = 0.0
    for t in range(length):
        here = t * width
        if t:
            score_edges(chain, corpus.edges, first + t, edges)
        for y in range(n):
            arriving = _log_sum(a, here - width, edges, y, width, n) if t else 0.0
            a[here + y] = arriving + states[here + y]
        log_z += _normalise(a, here, n)
    for t in range(length - 1, -1, -1):
        here = t * width
        if t < length - 1:
            score_edges(chain, corpus.edges, first + t + 1, edges)
        for p in range(n):
            leaving = _log_sum(g, here + width, edges, p * width, 1, n) if t < length - 1 else 0.0
            g[here + p] = leaving + states[here + p]
            marginals[here + p] = leaving + a[here + p]
        _normalise(g, here, n)
        _normalise(marginals, here, n)
        for y in range(width):
            marginals[here + y] = math.exp(marginals[here + y]) if y < n else 0
    return log_z


@subroutine
def pair_marginals(
    chain: Chain, corpus: Corpus, first: int, t: int, lattice: Lattice, g: Array, pairs: Array
) -> None:
    width, n = width_of(chain), chain.n_labels
    score_edges(chain, corpus.edges, first + t, pairs)
    for p in range(n):
        for y in range(n):
            pairs[p * width + y] += lattice.forward[(t - 1) * width + p] + g[t * width + y]
    _normalise(pairs, 0, n * width)
    for slot in range(n * width):
        pairs[slot] = math.exp(pairs[slot])


@subroutine
def _log_sum(row: Array, at: int, edges: Array, start: int, step: int, n: int) -> float:
    """ln Σ_k exp(row[at + k] + edges[start + k·step])."""
    top, total = -np.inf, 0.0
    for k in range(n):
        top = max(top, row[at + k] + edges[start + k * step])
    for k in range(n if top > -np.inf else 0):
        total += math.exp(row[at + k] + edges[start + k * step] - top)
    return top + math.log(total)


@subroutine
def _normalise(row: Array, at: int, n: int) -> float:
    """Shift n items so that their exponentials sum to 1, and return the shift."""
    top, total = -np.inf, 0.0
    for k in range(at, at + n):
        top = max(top, row[k])
    if top == -np.inf:
        return top
    for k in range(at, at + n):
        row[k] -= top  # apart from the next step, which a huge top would swallow
        total += math.exp(row[k])
    for k in range(at, at + n):
        row[k] -= math.log(total)
    return top + math.log(total)
