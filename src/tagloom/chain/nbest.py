"""The n best paths, from one Viterbi pass.

Any path is some better path with one more deviation: it shares that path's end, takes another
label at one position, and is the best possible before it. The forward scores give the exact cost
of each deviation, so the cheapest one that is waiting always makes the next path.
"""

from typing import NamedTuple

import numpy as np

from tagloom.chain.model import Chain, width_of
from tagloom.chain.scores import (
    Lattice,
    edges_vary,
    path_score,
    restrict,
    score_edges,
    score_states,
    span_of,
)
from tagloom.chain.viterbi import trace_back, viterbi
from tagloom.core.arrays import Array
from tagloom.core.rows import Corpus, LabelSets
from tagloom.native.jit import inline, kernel


class _Ranking(NamedTuple):
    """The paths found and, after them, the best deviations that are waiting, in order."""

    scores: Array
    deviations: Array  # (n, 3): the parent path, the position, the label


def nbest_paths(
    chain: Chain, corpus: Corpus, n: int, allowed: LabelSets | None = None
) -> list[tuple[Array, Array]]:
    """For each sequence, up to n paths as rows, and their scores. The best comes first."""
    lattice, found = Lattice.sized(chain, corpus.longest), []
    ranking = _Ranking(np.zeros(n), np.zeros((n, 3), np.int64))
    for sequence, length in enumerate(np.diff(corpus.bounds)):
        paths, ranking.scores[0] = np.empty((n, length), np.int32), 0
        limits = allowed or LabelSets.anything()
        count = _search(chain, corpus, sequence, limits, lattice, ranking, paths) if length else 1
        found.append((paths[:count], ranking.scores[:count].copy()))
    return found


@kernel
def _search(
    chain: Chain, corpus: Corpus, sequence: int, allowed: LabelSets, lattice: Lattice,
    ranking: _Ranking, paths: Array,
) -> int:  # fmt: skip
    first, length = span_of(corpus, sequence)
    score_states(chain, corpus.states, first, length, lattice.states)
    restrict(chain, allowed, first, length, lattice.states)
    if not viterbi(chain, corpus, first, length, lattice, paths[0]):
        return 0
    ranking.scores[0] = path_score(chain, corpus, first, paths[0], lattice.states)
    width, rank, listed, position = width_of(chain), 0, 1, length
    while True:
        path = paths[rank]
        for t in range(position):
            if t + 1 < length and edges_vary(corpus):
                score_edges(chain, corpus.edges, first + t + 1, lattice.edges)
            kept = _through(lattice, width, path, t, path[t])
            for y in range(chain.n_labels):
                cost = max(kept - _through(lattice, width, path, t, y), 0)
                if y != path[t] and cost < np.inf:
                    listed = _insert(ranking, listed, ranking.scores[rank] - cost, (rank, t, y))
        rank += 1
        if rank == listed:
            return rank
        parent, position = ranking.deviations[rank, 0], ranking.deviations[rank, 1]
        for t in range(position + 1, length):
            paths[rank, t] = paths[parent, t]
        paths[rank, position] = ranking.deviations[rank, 2]
        trace_back(chain, corpus, first, position, lattice, paths[rank])


@inline
def _through(lattice: Lattice, width: int, path: Array, t: int, label: int) -> float:
    """Up to a constant, the best score with `label` at t and the rest of `path` after it."""
    onward = lattice.edges[label * width + path[t + 1]] if t + 1 < len(path) else 0
    return lattice.forward[t * width + label] + onward


@inline
def _insert(ranking: _Ranking, listed: int, score: float, deviation: tuple[int, int, int]) -> int:
    scores, deviations = ranking
    if listed == len(scores) and score <= scores[listed - 1]:
        return listed
    at = min(listed, len(scores) - 1)
    while scores[at - 1] < score:
        scores[at] = scores[at - 1]
        for k in range(3):
            deviations[at, k] = deviations[at - 1, k]
        at -= 1
    scores[at] = score
    deviations[at, 0], deviations[at, 1], deviations[at, 2] = deviation
    return min(listed + 1, len(scores))
