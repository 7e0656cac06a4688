"""The drop-ins for python-crfsuite and sklearn-crfsuite, against the real ones."""

import functools
import json
import os
import pickle
import subprocess
import sys
import tempfile

import numpy as np
import pycrfsuite as real
import pytest
import sklearn_crfsuite as real_sklearn
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import GridSearchCV
from support import ROOT, chunked
from test_feature_sources import DICTS, LISTS

from tagloom.compat import pycrfsuite as ours
from tagloom.compat import sklearn_crfsuite as our_sklearn

X, Y = chunked(40)
ALGORITHMS = ["lbfgs", "l2sgd", "AP", "passive-aggressive", "arow"]


def trained(library, algorithm, params, data=(X, Y), groups=(0,), holdout=-1):
    """The trainer, and the bytes of its model."""
    trainer = library.Trainer(algorithm, params, verbose=False)
    for number, pair in enumerate(zip(*data, strict=True)):
        trainer.append(*pair, groups[number % len(groups)])
    with tempfile.NamedTemporaryFile() as file:
        trainer.train(file.name, holdout)
        with open(file.name, "rb") as model:  # noqa: PTH123
            return trainer, model.read()


def opened(library, data):
    tagger = library.Tagger()
    tagger.open_inmemory(data)
    return tagger


def weights_of(data):
    info = opened(real, data).info()
    return info.state_features | info.transitions


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_parameters_log_fields_and_holdout(algorithm):
    assert ours.Trainer(algorithm).get_params() == real.Trainer(algorithm).get_params()
    assert ours.Trainer(algorithm).params() == real.Trainer(algorithm).params()
    (a, model), (b, _) = (
        trained(library, algorithm, {"max_iterations": 30}, groups=(0, 0, 1), holdout=1)
        for library in (ours, real)
    )
    assert a.logparser.featgen_num_features == b.logparser.featgen_num_features
    last = a.logparser.last_iteration
    assert last.keys() == b.logparser.last_iteration.keys() and last["item_accuracy"] > 0.9
    answers = list(map(opened(real, model).tag, X[2::3]))
    right = sum(map(list.__eq__, answers, Y[2::3]))
    assert last["instance_accuracy"] * len(answers) == right


SIGNED = [[item | {"sign": 1 - item["size"]} for item in x] for x in X]


@pytest.mark.parametrize(
    "params",
    [
        {},
        {"c1": 0.2, "c2": 0.1},
        {"feature.minfreq": 2.5, "feature.possible_transitions": True},
        {"feature.possible_states": True, "feature.possible_transitions": True},
        {"feature.minfreq": -1, "feature.possible_states": True},
    ],
)
def test_the_objective_is_exact(params):
    (a, mine), (b, theirs) = (
        trained(library, "lbfgs", params | {"delta": 1e-9, "epsilon": 1e-9}, (SIGNED, Y))
        for library in (ours, real)
    )
    assert a.logparser.featgen_num_features == b.logparser.featgen_num_features
    assert a.logparser.last_iteration["loss"] == pytest.approx(
        b.logparser.last_iteration["loss"], 1e-5
    )
    mine, theirs = weights_of(mine), weights_of(theirs)
    assert all(abs(mine.get(key, 0) - theirs.get(key, 0)) < 0.02 for key in mine | theirs)


@pytest.mark.parametrize(
    ("algorithm", "params"),
    [
        *(("pa", {"type": kind, "c": 0.05, "averaging": False}) for kind in range(3)),
        ("pa", {"error_sensitive": False, "averaging": False}),
        ("arow", {"variance": 0.5, "gamma": 3}),
    ],
)
def test_online_rules_are_exact_where_nothing_is_shuffled(algorithm, params):
    results = [
        trained(library, algorithm, params | {"max_iterations": 1}, (X[:1], Y[:1]))
        for library in (ours, real)
    ]
    assert weights_of(results[0][1]) == pytest.approx(weights_of(results[1][1]), abs=1e-5)
    assert len({round(trainer.logparser.last_iteration["loss"], 4) for trainer, _ in results}) == 1


@functools.cache
def taggers():
    """Both libraries on one model, with a weight for many of the names that the strategies make."""
    names = ["", "a", "b", ":", "名", "a:", "a:b", "b:a", "::", "a:a", "bytes", "bytes:a", "a:b:a"]
    random = np.random.default_rng(0)
    data = [[{name: random.normal() + 1 for name in names}] * 2 for _ in range(9)]
    model = trained(real, "lbfgs", {}, (data, random.choice(list("xyz"), (9, 2)).tolist()))[1]
    return opened(ours, model), opened(real, model), model


@given(st.lists(DICTS | LISTS | LISTS.map(tuple) | st.just({"a\0b": "b", "a": 2}), max_size=4))
def test_every_form_of_item_is_tagged_alike(sequence):
    mine, theirs, _ = taggers()
    labels = theirs.tag(sequence)
    assert mine.tag(sequence) == labels == mine.tag(ours.ItemSequence(sequence)) == mine.tag()
    for t, label in enumerate(labels):
        assert mine.marginal(label, t) == pytest.approx(theirs.marginal(label, t), abs=1e-9)
        assert mine.probability(labels) == pytest.approx(theirs.probability(labels), abs=1e-9)


def test_info_and_dump(tmp_path):
    model = trained(real, "lbfgs", {})[1]
    mine, theirs = opened(ours, model), opened(real, model)
    assert mine.info()._asdict() == vars(theirs.info())
    mine.dump(tmp_path / "ours"), theirs.dump(str(tmp_path / "theirs"))
    assert (tmp_path / "ours").read_text() == (tmp_path / "theirs").read_text()


def test_callbacks_come_in_order(capsys):
    events = []

    class Listener(ours.Trainer):
        def on_iteration(self, log, info):
            events.append(info["num"])

        def on_end(self, log):
            events.append("end")

    trainer = Listener("ap", {"max_iterations": "2"})
    trainer.append(X[0], tuple(Y[0]))
    trainer.train("")
    assert events == [1, 2, "end"] and "features" in capsys.readouterr().out


def test_faults_have_the_types_that_callers_catch(tmp_path):
    tagger, trainer = opened(ours, taggers()[2]), ours.Trainer(verbose=False)
    tagger.set([["a"]])
    for kind, action in [
        (FileNotFoundError, lambda: ours.Tagger().open(tmp_path / "absent")),
        (ValueError, lambda: ours.Tagger().open_inmemory(b"hello")),
        (ValueError, lambda: ours.Tagger().tag([])),
        (RuntimeError, lambda: ours.Tagger().info()),
        (RuntimeError, lambda: tagger.marginal("unknown", 0)),
        (ValueError, lambda: tagger.marginal("x", -1)),
        (ValueError, lambda: tagger.probability(["x", "x"])),
        (TypeError, lambda: tagger.tag([{"a": float("nan")}])),
        (TypeError, lambda: trainer.append([{"a": None}], ["x"])),
        (TypeError, lambda: trainer.append([["a"]], [1])),
        (ValueError, lambda: trainer.append([["a"]], ["x", "y"])),
        (ValueError, lambda: trainer.select("svm")),
        (ValueError, lambda: trainer.set("gamma", 1)),
        (ValueError, lambda: trainer.set("c1", "abc")),
        (ValueError, lambda: trainer.set("max_iterations", 2.7)),
        (ours.CRFSuiteError, lambda: trainer.train(tmp_path / "model")),
        (ours.CRFSuiteError, lambda: trainer.append([["a"]], ["x"]) or trainer.train(tmp_path)),
    ]:
        with pytest.raises(kind):
            action()
    assert not list(tmp_path.iterdir())


def test_crf_equals_the_real_one_on_its_file(tmp_path):
    path = str(tmp_path / "model")
    assert our_sklearn.CRF().get_params() == real_sklearn.CRF().get_params()
    assert our_sklearn.CRF().classes_ is None is our_sklearn.CRF().state_features_
    fitted = our_sklearn.CRF(c1=0.1, model_filename=path).fit(X, Y, X[:5], Y[:5])
    theirs = real_sklearn.CRF(model_filename=path)
    assert fitted.training_log_.last_iteration["item_accuracy"] == 1
    for crf in (fitted, our_sklearn.CRF(model_filename=path), pickle.loads(pickle.dumps(fitted))):
        for (
            name
        ) in "classes size num_attributes attributes state_features transition_features".split():
            assert getattr(crf, f"{name}_") == getattr(theirs, f"{name}_")
        for some in (X, [x[:2] for x in X]):
            assert np.array_equal(crf.predict(some), theirs.predict(some))
            assert crf.predict_marginals(some).shape == theirs.predict_marginals(some).shape
        assert crf.predict_single(X[0]) == Y[0] and crf.score(X, Y) == theirs.score(X, Y)
        assert crf.predict_marginals_single(X[0])[0] == pytest.approx(
            theirs.predict_marginals_single(X[0])[0]
        )


def test_metrics_and_searches():
    from sklearn_crfsuite import metrics

    gold, given = [["a", "b"], ["b", "b"]], [["a", "a"], ["b", "b"]]
    for name, options in [
        ("accuracy_score", {}),
        *((f"{name}_score", {"average": "macro"}) for name in ("precision", "recall", "f1")),
        ("fbeta_score", {"beta": 2, "average": "macro"}),
        ("classification_report", {"labels": ["b"], "digits": 3}),
    ]:
        both = (getattr(module, f"flat_{name}") for module in (our_sklearn.metrics, metrics))
        assert len({score(gold, given, **options) for score in both}) == 1
    assert our_sklearn.metrics.sequence_accuracy_score(gold, np.array(given, object)) == 0.5
    scorer = our_sklearn.scorers.sequence_accuracy
    search = GridSearchCV(our_sklearn.CRF(), {"c1": np.array([100, 0.1])}, scoring=scorer, cv=2)
    assert search.fit(X, Y).best_params_ == {"c1": 0.1}


def test_real_clients_run_unchanged_after_install(tmp_path):
    (tmp_path / "crf.pickle").write_bytes(pickle.dumps(real_sklearn.CRF().fit(X, Y)))
    command = [sys.executable, ROOT / "tests" / "crfsuite_clients.py"]
    environment = os.environ | {"PYTHAINLP_DATA": str(tmp_path), "PYTHAINLP_OFFLINE": "1"}
    mine, theirs = (
        json.loads(subprocess.check_output([*command, side], cwd=tmp_path, env=environment))
        for side in ("ours", "real")
    )
    assert (mine.pop("library"), theirs.pop("library")) == ("tagloom", "pycrfsuite")
    assert mine.pop("nltk") == pytest.approx(theirs.pop("nltk"), abs=0.005)
    assert mine == theirs and min(map(len, mine.values())) >= 200


def test_ctrl_c_is_raised_and_leaves_the_earlier_file(tmp_path):
    class Impatient(ours.Trainer):
        def on_iteration(self, log, info):
            if info["num"] == 2:
                raise KeyboardInterrupt

    path, trainer = tmp_path / "model", Impatient()
    path.write_bytes(b"earlier")
    trainer.extend(X, Y)
    with pytest.raises(KeyboardInterrupt):
        trainer.train(path)
    assert path.read_bytes() == b"earlier"
