import numpy as np
import pytest
from naive import Toy, best

from tagloom.chain.viterbi import NO_PATH, RECENTRE_EVERY, best_paths


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("edges", [False, True])
@pytest.mark.parametrize(
    ("n_labels", "lengths"), [(1, (3,)), (4, (1, 2, 4)), (5, (1, 3)), (19, (2,))]
)
def test_viterbi_equals_enumeration(seed, edges, n_labels, lengths):
    toy = Toy(seed, n_labels, lengths, edges).randomise()
    legal = toy.random.random((n_labels + 2, n_labels)) < 0.7 if seed % 2 else None
    allowed = toy.random_sets() if seed % 4 > 1 else None
    labels = best_paths(toy.chain.limited_to(legal), toy.corpus, allowed)
    for sequence, length in enumerate(lengths):
        scores = toy.scores(sequence, legal=legal, allowed=allowed)
        if scores:
            assert scores[toy.part(labels, sequence)] == pytest.approx(max(scores.values()))
        else:
            assert toy.part(labels, sequence) == (NO_PATH,) * length


def test_ties_go_to_the_lowest_label():
    toy = Toy(0)
    assert not best_paths(toy.chain, toy.corpus).any()
    assert best(toy.scores(3)) == (0, 0, 0, 0)


def test_single_precision_holds_on_a_long_sequence():
    exact, quick = (
        Toy(1, lengths=(0, 40 * RECENTRE_EVERY), dtype=dtype).randomise()
        for dtype in (np.float64, np.float32)
    )
    for toy in (exact, quick):
        toy.chain.weights[: 3 * toy.width] += 1000  # The running score passes ten million.
    paths = [toy.part(best_paths(toy.chain, toy.corpus), 1) for toy in (exact, quick)]
    scores = [exact.chain.weights @ exact.phi(1, path) for path in paths]
    assert scores[0] - scores[1] < 5
