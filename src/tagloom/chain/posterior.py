"""Forward-backward: the partition function Z, and the marginals of labels and of label pairs.

The fast way works with probabilities, scaled at each position:

    ψ_t = exp(states_t − max states_t)        M_t = exp(edges_t − max edges_t)
    α_t = (α_{t−1} M_t) ⊙ ψ_t / c_t           with c_t such that α_t sums to 1
    γ_t = ψ_t ⊙ β_t / c_t                     β_{t−1} = M_t γ_t

Then P(y_t) = α_t ⊙ β_t and P(y_{t−1}, y_t) = α_{t−1} ⊗ γ_t ⊙ M_t. A number that underflowed
can matter only where β_t / c_t is huge. In that case the sequence is done again in logarithms.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from tagloom.chain import log_space
from tagloom.chain.model import Chain, width_of
from tagloom.chain.scores import Lattice, edges_vary, restrict, score_edges, score_states, span_of
from tagloom.core.arrays import Array, aligned_zeros
from tagloom.core.rows import Corpus, LabelSets
from tagloom.native import simd
from tagloom.native.casts import unsigned
from tagloom.native.jit import inline, kernel, subroutine
from tagloom.native.simd import load, splat, store


class Trellis(NamedTuple):
    """Room for forward-backward on one sequence."""

    lattice: Lattice  # `forward` holds α, and `edges` holds M
    incoming: Array  # ψ, then γ
    marginals: Array  # β, then P(y_t)
    inverse_scales: Array  # 1 / c
    pairs: Array  # labels × width: M transposed, then P(y_{t−1}, y_t)

    @classmethod
    def sized(cls, chain: Chain, length: int) -> "Trellis":
        sizes = (length * chain.width, length * chain.width, length, chain.n_labels * chain.width)
        arrays = (aligned_zeros(size, chain.weights.dtype) for size in sizes)
        return cls(Lattice.sized(chain, length), *arrays)


def posteriors(
    chain: Chain, corpus: Corpus, allowed: LabelSets | None = None
) -> tuple[Array, Array]:
    """Each position's marginals, and each sequence's ln Z: minus infinity if it has no path."""
    marginals = np.zeros((corpus.bounds[-1], chain.n_labels), chain.weights.dtype)
    log_z = np.zeros(corpus.n_sequences)
    trellis = Trellis.sized(chain, corpus.longest)
    _posteriors(chain, corpus, allowed or LabelSets.anything(), trellis, marginals, log_z)
    return marginals, log_z


@kernel
def _posteriors(
    chain: Chain,
    corpus: Corpus,
    allowed: LabelSets,
    trellis: Trellis,
    marginals: Array,
    log_z: Array,
) -> None:
    for sequence in range(len(log_z)):
        first, length = span_of(corpus, sequence)
        if length:
            score_states(chain, corpus.states, first, length, trellis.lattice.states)
            restrict(chain, allowed, first, length, trellis.lattice.states)
            log_z[sequence], _ = forward_backward(chain, corpus, first, length, trellis)
            for t in range(length):
                for y in range(chain.n_labels):
                    marginals[first + t, y] = trellis.marginals[t * width_of(chain) + y]


@subroutine
def forward_backward(
    chain: Chain, corpus: Corpus, first: int, length: int, trellis: Trellis
) -> tuple[float, bool]:
    """Fill `trellis.marginals` from `trellis.lattice.states`. Returns ln Z and "is scaled"."""
    largest_safe = 1e25 if chain.weights.itemsize == 4 else 1e250
    log_z = _forward(chain, corpus, first, length, trellis, largest_safe)
    if not math.isnan(log_z) and _backward(chain, corpus, first, length, trellis, largest_safe):
        return log_z, True
    lattice, incoming, marginals = trellis.lattice, trellis.incoming, trellis.marginals
    return log_space.forward_backward(
        chain, corpus, first, length, lattice, incoming, marginals
    ), False


@inline
def _exponentiate(chain: Chain, scores: Array, at: int, size: int, out: Array) -> float:
    """out = exp(scores − their maximum), over `size` items from `at`. Returns the maximum."""
    lanes = chain.lanes
    tops = load(scores, at, lanes)
    for k in range(at + len(lanes), at + size, len(lanes)):
        tops = simd.maximum(tops, load(scores, k, lanes))
    top = simd.largest(tops)
    for k in range(at, at + size, len(lanes)):
        store(out, k, simd.exp(load(scores, k, lanes) - top))
    return top


@subroutine
def _edge_potentials(chain: Chain, corpus: Corpus, position: int, edges: Array) -> float:
    score_edges(chain, corpus.edges, position, edges)
    return _exponentiate(chain, edges, 0, chain.n_labels * width_of(chain), edges)


@inline
def _product(chain: Chain, vector: Array, at: int, matrix: Array, y: int) -> Any:
    """Σ_p vector[at + p] · matrix[p, y:]. Two sums, as each addition waits for the last."""
    width, lanes, is_odd = width_of(chain), chain.lanes, chain.n_labels & 1
    even, odd = load(matrix, y, lanes) * vector[unsigned(at)], splat(0, matrix, lanes)
    for pair in range(chain.n_labels - 1 >> 1):
        p = 2 * pair + 1
        odd += load(matrix, p * width + y, lanes) * vector[unsigned(at + p)]
        even += load(matrix, (p + 1) * width + y, lanes) * vector[unsigned(at + p + 1)]
    if not is_odd:
        p = chain.n_labels - 1
        odd += load(matrix, p * width + y, lanes) * vector[unsigned(at + p)]
    return even + odd


@inline
def _transpose(chain: Chain, matrix: Array, out: Array) -> None:
    width = width_of(chain)
    for y in range(chain.n_labels):
        store(out, (y + 1) * width - len(chain.lanes), splat(0, out, chain.lanes))  # the padding
        for p in range(chain.n_labels):
            out[unsigned(y * width + p)] = matrix[unsigned(p * width + y)]


@inline
def _forward(
    chain: Chain, corpus: Corpus, first: int, length: int, trellis: Trellis, largest_safe: float
) -> float:
    """ln Z, or NaN if a scale is too small to trust."""
    width, lanes = width_of(chain), chain.lanes
    (states, edges, alpha), psi = trellis.lattice, trellis.incoming
    log_z, product, edge_top = 0.0, 1.0, 0.0
    for t in range(length):
        log_z += _exponentiate(chain, states, t * width, width, psi)
    for t in range(length):
        if t == 1 or (t > 0 and edges_vary(corpus)):
            edge_top = _edge_potentials(chain, corpus, first + t, edges)
        before, here = (t - 1) * width, t * width
        sums = splat(0, alpha, lanes)
        for y in range(0, width, len(lanes)):
            arriving = _product(chain, alpha, before, edges, y) if t else splat(1, alpha, lanes)
            arriving = arriving * load(psi, here + y, lanes)
            store(alpha, here + y, arriving)
            sums += arriving
        scale = simd.total(sums)
        if not scale * largest_safe > 1:
            return math.nan
        trellis.inverse_scales[t] = inverse = 1 / scale
        for y in range(here, here + width, len(lanes)):
            store(alpha, y, load(alpha, y, lanes) * inverse)
        log_z += edge_top
        product *= scale  # One logarithm serves many positions.
        if not 1e-50 < product < 1e50:
            log_z, product = log_z + math.log(product), 1.0
    return log_z + math.log(product)


@inline
def _backward(
    chain: Chain, corpus: Corpus, first: int, length: int, trellis: Trellis, largest_safe: float
) -> bool:
    """False if an underflow may have mattered."""
    width, lanes = width_of(chain), chain.lanes
    (_, edges, alpha), gamma, beta = trellis.lattice, trellis.incoming, trellis.marginals
    for y in range(0, width, len(lanes)):
        store(beta, (length - 1) * width + y, splat(1, beta, lanes))
    for t in range(length - 1, -1, -1):
        before, here = (t - 1) * width, t * width
        for y in range(here, here + width, len(lanes)):
            boost = load(beta, y, lanes) * trellis.inverse_scales[t]
            if simd.greater_bits(boost, largest_safe):
                return False
            store(gamma, y, load(gamma, y, lanes) * boost)
            store(beta, y, load(beta, y, lanes) * load(alpha, y, lanes))
        if t == 0:
            break
        if edges_vary(corpus):
            _edge_potentials(chain, corpus, first + t, edges)
        if t == length - 1 or edges_vary(corpus):
            _transpose(chain, edges, trellis.pairs)
        for p in range(0, width, len(lanes)):
            store(beta, before + p, _product(chain, gamma, here, trellis.pairs, p))
    return True


@subroutine
def pair_marginals(
    chain: Chain, corpus: Corpus, first: int, start: int, stop: int, scaled: bool, trellis: Trellis
) -> None:
    """Fill `trellis.pairs` with Σ P(y_{t−1}, y_t), for t from `start` to `stop`.

    The range may be longer than one only if the edges do not vary and the trellis is scaled.
    """
    width, lanes = width_of(chain), chain.lanes
    _, edges, alpha = trellis.lattice
    if not scaled:
        log_space.pair_marginals(
            chain, corpus, first, start, trellis.lattice, trellis.incoming, trellis.pairs
        )
        return
    if edges_vary(corpus):
        _edge_potentials(chain, corpus, first + start, edges)
    for p in range(chain.n_labels):
        for y in range(0, width, len(lanes)):
            sums = splat(0, alpha, lanes)
            for t in range(start, stop):
                sums += (
                    load(trellis.incoming, t * width + y, lanes)
                    * alpha[unsigned((t - 1) * width + p)]
                )
            store(trellis.pairs, p * width + y, sums * load(edges, p * width + y, lanes))
