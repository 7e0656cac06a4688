"""The CRF's loss, gradient and trainers, against enumeration, finite differences and CRFsuite."""

import numpy as np
import pytest
from naive import Toy
from sklearn_crfsuite import CRF
from support import AS_CRFSUITE, chunked

from tagloom import Tagger
from tagloom.learn.likelihood import GRADIENT, Likelihood
from tagloom.learn.problem import Settings
from tagloom.learn.training import train

LENGTHS, IMPORTANCE = (3, 1, 4, 2), (1, 2, 0.5, 1)


def loss_by_enumeration(toy, weights, gold):
    def log_sum(sequence, allowed):
        return np.logaddexp.reduce(list(toy.scores(sequence, weights, allowed=allowed).values()))

    return sum(c * (log_sum(s, None) - log_sum(s, gold)) for s, c in enumerate(IMPORTANCE))


@pytest.mark.parametrize("scale", [1, 500])
@pytest.mark.parametrize("partial", [False, True])
@pytest.mark.parametrize("edges", [False, True])
def test_gradient_equals_finite_differences(edges, partial, scale):
    toy = Toy(3, lengths=LENGTHS, edges=edges).randomise(scale)
    problem = toy.problem(IMPORTANCE, toy.random_sets() if partial else None)
    weights, gold = toy.chain.weights, problem.examples.gold
    loss, gradient = Likelihood(problem, 1)(GRADIENT)
    assert loss == pytest.approx(loss_by_enumeration(toy, weights, gold))
    steps = 1e-5 * np.eye(toy.size)[toy.live]
    slopes = [
        loss_by_enumeration(toy, weights + step, gold)
        - loss_by_enumeration(toy, weights - step, gold)
        for step in steps
    ]
    assert np.abs(gradient).max() > 0.1
    np.testing.assert_allclose(gradient[toy.live], np.array(slopes) / 2e-5, atol=1e-5)


@pytest.mark.parametrize("n_labels", [3, 19, 67])
def test_single_precision_gives_nearly_the_same_gradient(n_labels):
    exact, quick = (
        Likelihood(Toy(1, n_labels, (30, 5), dtype=dtype).randomise().problem(), 1)(GRADIENT)
        for dtype in (np.float64, np.float32)
    )
    assert quick[0] == pytest.approx(exact[0], rel=1e-5)
    np.testing.assert_allclose(quick[1], exact[1], atol=1e-3)


@pytest.mark.parametrize("c2", [0, 0.5])
@pytest.mark.parametrize("values", [(1, 2), (0.01, 1, 3000)])
def test_the_penalised_likelihood_never_falls_under_iis(values, c2):
    toy = Toy(4, lengths=LENGTHS, values=values)
    problem = toy.problem(IMPORTANCE)
    chain, history = train(problem, Settings("iis", 60, c2=c2))
    losses = [epoch.loss for epoch in history]
    assert losses[-1] < losses[0] and (np.diff(losses) <= 1e-12).all()
    expected = loss_by_enumeration(toy, chain.weights, problem.examples.gold)
    assert losses[-1] == pytest.approx(expected + c2 * chain.weights @ chain.weights)


def test_iis_sgd_and_lbfgs_reach_one_optimum():
    toy = Toy(4, lengths=LENGTHS, values=(1, 2))
    lbfgs, iis, sgd = (
        train(toy.problem(IMPORTANCE), Settings(algorithm, 3000, tol=0))[0]
        for algorithm in ("lbfgs", "iis", "sgd")
    )
    gradient = Likelihood(toy.problem(IMPORTANCE)._replace(chain=lbfgs), 1)(GRADIENT)[1]
    np.testing.assert_allclose(gradient + 2 * lbfgs.weights, 0, atol=1e-3)
    np.testing.assert_allclose(iis.weights, lbfgs.weights, atol=1e-3)
    np.testing.assert_allclose(sgd.weights, lbfgs.weights, atol=0.01)


@pytest.mark.parametrize("algorithm", ["lbfgs", "sgd"])
def test_partial_labels_raise_the_summed_probability_of_consistent_paths(algorithm):
    toy = Toy(6, lengths=LENGTHS)
    sets = toy.random_sets()
    chain, _ = train(toy.problem(IMPORTANCE, sets), Settings(algorithm, c2=0.01))
    before, after = (loss_by_enumeration(toy, w.weights, sets) for w in (toy.chain, chain))
    assert after < before / 2


@pytest.mark.parametrize(("c1", "c2"), [(0, 1), (0.3, 0.05)])
def test_lbfgs_finds_the_model_that_crfsuite_finds(c1, c2):
    X, y = chunked(60)
    theirs = CRF(c1=c1, c2=c2, epsilon=1e-9, delta=1e-9).fit(X, y)
    ours = Tagger(c1=c1, c2=c2, tol=1e-8, **AS_CRFSUITE).fit(X, y)
    loss = theirs.training_log_.last_iteration["loss"]
    assert ours.history_[-1].loss == pytest.approx(loss, rel=1e-5)
    for key in theirs.state_features_.keys() | ours.weights_.keys():
        expected = theirs.state_features_.get(key, 0)
        assert ours.weights_.get(key, 0) == pytest.approx(expected, abs=0.02)
    assert len(ours.weights_) == pytest.approx(len(theirs.state_features_), abs=3)


def test_threads_do_not_change_the_model():
    X, y = chunked(3000)
    one, three = (Tagger(max_iter=5, n_jobs=n_jobs).fit(X, y) for n_jobs in (1, 3))
    assert one.weights_ == three.weights_ and one.history_ == three.history_
