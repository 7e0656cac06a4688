import pickle
import runpy
from collections import Counter
from itertools import product

import numpy as np
import pytest
from support import ROOT

import tagloom
from tagloom import StructuredPerceptron, TagloomError

X = ["ab", "ba", "abb", "aab"]
Y = [(0, 1), (1, 0), (0, 1, 1), (0, 0, 1)]


def features(x, y):
    return Counter([*zip(x, y, strict=True), *zip(y, y[1:], strict=False)])


def argmax(x, weights):
    def score(y):
        return sum(weights.get(name, 0) * value for name, value in features(x, y).items())

    return max(product((0, 1), repeat=len(x)), key=score)


@pytest.mark.parametrize("algorithm", ["perceptron", "averaged"])
def test_it_equals_the_literal_algorithm(algorithm):
    weights, total, random = Counter(), Counter(), np.random.default_rng(0)
    for k in np.concatenate([random.permutation(4) for _ in range(3)]):
        answer = argmax(X[k], weights)
        weights.update(features(X[k], Y[k]))
        weights.subtract(features(X[k], answer))
        total.update({name: weight / 12 for name, weight in weights.items()})
    expected = {k: w for k, w in (weights if algorithm == "perceptron" else total).items() if w}
    model = StructuredPerceptron(features, argmax, algorithm=algorithm, max_iter=3).fit(X, Y)
    assert model.weights_ == pytest.approx(expected) and model.predict(["bba"]) == [(1, 1, 0)]


def test_corrections_saving_and_pickling(tmp_path):
    model = StructuredPerceptron(features, argmax).fit(X, Y).partial_fit(["cd"], [(1, 1)])
    assert model.score([*X, "cd"], [*Y, (1, 1)]) == 1
    model.save(tmp_path / "model")
    loaded = tagloom.load(tmp_path / "model", features=features, argmax=argmax)
    assert loaded.weights_ == model.weights_ == pickle.loads(pickle.dumps(model)).weights_
    with pytest.raises(TagloomError, match="features=..., argmax=..."):
        tagloom.load(tmp_path / "model")


def test_a_model_of_format_version_1_opens():
    path = ROOT / "tests/models/structured-v1.tagloom"
    assert tagloom.load(path, features=features, argmax=argmax).predict(X) == Y


def test_a_bad_value_is_placed():
    with pytest.raises(TagloomError, match="example 0: feature 'a' is None"):
        StructuredPerceptron(lambda x, y: {"a": None}, lambda x, weights: 0).fit([0], [0])


def test_the_examples_decoder_finds_the_best_projective_tree():
    example = runpy.run_path(str(ROOT / "examples" / "dependency_trees.py"))
    x, random = [(str(t), str(t)) for t in range(5)], np.random.default_rng(0)

    def is_projective_tree(heads):
        arcs, reached = [sorted(arc) for arc in enumerate(heads, 1)], {0}
        for _ in heads:
            reached |= {word for word, head in enumerate(heads, 1) if head in reached}
        return len(reached) == 5 and not any(a < c < b < d for a, b in arcs for c, d in arcs)

    trees = [list(heads) for heads in product(range(5), repeat=4) if is_projective_tree(heads)]
    counts = [example["features"](x, tree) for tree in trees]
    for _ in range(5):
        weights = {name: random.normal() for name in sum(counts, Counter())}
        scores = [sum(weights[name] * n for name, n in count.items()) for count in counts]
        assert example["argmax"](x, weights) == trees[np.argmax(scores)]
