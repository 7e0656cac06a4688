"""The partition function, marginals and n-best against all paths enumerated."""

import numpy as np
import pytest
from naive import Toy

from tagloom.chain.nbest import nbest_paths
from tagloom.chain.posterior import posteriors

# One shape for each width of vector, and one whose rows take two vectors.
SHAPES = [(1, (3,)), (4, (1, 2, 4)), (5, (1, 3)), (19, (2,)), (67, (1, 2))]


def limited(seed, n_labels, lengths, scale=1.0):
    toy = Toy(seed, n_labels, lengths, edges=seed % 3 != 0).randomise(scale)
    legal = toy.random.random((n_labels + 2, n_labels)) < 0.7 if seed % 2 else None
    return toy, legal, toy.random_sets() if seed % 4 > 1 else None


@pytest.mark.parametrize("scale", [1, 1000])  # The second underflows, and needs logarithms.
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("n_labels", "lengths"), SHAPES)
def test_partition_function_and_marginals(seed, n_labels, lengths, scale):
    toy, legal, allowed = limited(seed, n_labels, lengths, scale)
    marginals, log_z = posteriors(toy.chain.limited_to(legal), toy.corpus, allowed)
    for sequence, length in enumerate(lengths):
        scores = toy.scores(sequence, legal=legal, allowed=allowed)
        expected_log_z = np.logaddexp.reduce([-np.inf, *scores.values()])
        assert log_z[sequence] == pytest.approx(expected_log_z, rel=1e-12, abs=1e-12)
        if scores:
            expected = np.zeros((length, n_labels))
            for path, score in scores.items():
                expected[range(length), path] += np.exp(score - expected_log_z)
            np.testing.assert_allclose(toy.part(marginals, sequence), expected, atol=1e-9)


@pytest.mark.parametrize("n", [1, 7, 300])
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("n_labels", "lengths"), SHAPES[:4])
def test_nbest(seed, n_labels, lengths, n):
    toy, legal, allowed = limited(seed, n_labels, lengths)
    found = nbest_paths(toy.chain.limited_to(legal), toy.corpus, n, allowed)
    for sequence, (paths, scores) in enumerate(found):
        expected = toy.scores(sequence, legal=legal, allowed=allowed)
        paths = list(map(tuple, paths.tolist()))
        assert len(set(paths)) == len(paths)
        assert scores.tolist() == pytest.approx(sorted(expected.values(), reverse=True)[:n])
        assert scores.tolist() == pytest.approx([expected[path] for path in paths])


@pytest.mark.parametrize("values", [(1, -1), (1, 1e100, -1e100)])
def test_marginals_stay_finite_on_100_000_positions(values):
    toy = Toy(2, lengths=(100_000,), values=values).randomise(5)
    marginals, log_z = posteriors(toy.chain, toy.corpus)
    assert np.isfinite(log_z).all()
    np.testing.assert_allclose(marginals.sum(axis=1), 1, atol=1e-6)
