"""The online trainers against a literal reading of each algorithm."""

import numpy as np
import pytest
from naive import Toy, best

from tagloom.learn.problem import Settings
from tagloom.learn.training import train

LENGTHS = (3, 1, 4, 2, 3, 2)


def literal(toy, algorithm, epochs, seed, importance, margin=2.0):
    weights, variances = toy.chain.weights.copy(), np.ones(toy.size)
    steps, losses = [], []
    random = np.random.default_rng(seed)
    for _ in range(epochs):
        losses.append(0)
        for sequence in random.permutation(len(LENGTHS)):
            gold, c = toy.part(toy.gold, sequence), importance[sequence]
            scores = toy.scores(sequence, weights)
            wrong = {path: np.count_nonzero(np.subtract(path, gold)) for path in scores}
            if algorithm == "margin":
                scores = {path: score + margin * wrong[path] for path, score in scores.items()}
            answer = best(scores)
            if answer != gold:
                delta = toy.phi(sequence, gold) - toy.phi(sequence, answer)
                loss = scores[answer] - scores[gold]
                if algorithm == "pa":
                    loss += wrong[answer] ** 0.5
                    weights = weights + min(c, loss / (delta @ delta)) * delta
                elif algorithm == "arow":
                    loss += wrong[answer]
                    weights = weights + loss / (1 / c + variances @ delta**2) * variances * delta
                    variances = 1 / (1 / variances + c * delta**2)
                else:
                    weights = weights + c * delta
                losses[-1] += c * loss
            steps.append(weights)
    return (weights if algorithm in ("perceptron", "arow") else np.mean(steps, axis=0)), losses


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("algorithm", ["perceptron", "averaged", "margin", "pa", "arow"])
def test_trainer_equals_literal_algorithm(algorithm, seed):
    toy = Toy(seed, lengths=LENGTHS, edges=seed % 2 == 0)
    if algorithm in ("pa", "arow"):
        toy.randomise()  # Fractional steps from zero leave ties that rounding would decide.
    importance = [1, 2, 1, 0.5, 1, 1] if seed > 1 else [1] * 6
    chain, history = train(toy.problem(importance), Settings(algorithm, 3, seed, margin=2.0))
    weights, losses = literal(toy, algorithm, 3, seed, importance)
    assert weights.any()
    np.testing.assert_allclose(chain.weights, weights, atol=1e-9)
    np.testing.assert_allclose([epoch.loss for epoch in history], losses[: len(history)])


def test_partial_labels_pull_toward_the_best_consistent_path():
    toy = Toy(5, lengths=(4,)).randomise()
    sets = toy.random_sets()
    target, answer = best(toy.scores(0, allowed=sets)), best(toy.scores(0))
    assert target != answer
    chain, _ = train(toy.problem(gold=sets), Settings("perceptron", 1))
    expected = toy.chain.weights + toy.phi(0, target) - toy.phi(0, answer)
    np.testing.assert_allclose(chain.weights, expected)


def test_early_stopping_keeps_the_best_epoch():
    scores, chains = iter([0.1, 0.5, 0.4, 0.5, 0.9]), []

    def judge(chain):
        chains.append(chain)
        return {"f1": next(scores)}

    settings = Settings("averaged", 5, early_stopping=True, n_iter_no_change=2)
    chain, history = train(Toy(0, lengths=LENGTHS).problem(), settings, judge)
    assert len(history) == 4
    assert np.array_equal(chain.weights, chains[1].weights)
    assert not np.array_equal(chain.weights, chains[3].weights)
