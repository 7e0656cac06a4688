import itertools
import math
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from support import AS_CRFSUITE, ROOT, chunked, entities
from test_model_file import tampered

import tagloom
from tagloom import FeatureFunctions, NotFittedError, Tagger, TagloomError, Template
from tagloom.learn.training import ALGORITHMS

TEMPLATE = Template("U0:%x[0,0]\nU1:%x[-1,0]\nB\nB1:%x[0,0]")
LABELS = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]


@pytest.fixture
def tagger():
    return Tagger().fit(*chunked(40))


def functions_for(X):
    words = sorted({word for words in X for word in words})
    return FeatureFunctions(
        [lambda y, x, i, k=k: (x[i], y) == k for k in itertools.product(words, LABELS)],
        [lambda p, y, x, i, k=k: (p, y) == k for k in itertools.product(LABELS, LABELS)],
    )


@pytest.mark.parametrize("source", ["dicts", "template", "functions"])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_trainer_works_with_every_source(algorithm, source):
    X, y = chunked(60) if source == "dicts" else entities(60)
    features = functions_for(X) if source == "functions" else TEMPLATE
    tagger = Tagger(None if source == "dicts" else features, algorithm=algorithm, c2=0.1)
    assert tagger.fit(X[:45], y[:45]).score(X[45:], y[45:]) > 0.97


def test_the_decoders_agree(tagger):
    x = chunked(1)[0][0][:3]
    ((log_z,), (paths,)) = tagger.log_partition([x]), tagger.predict_nbest([x], 1000)
    assert [paths[0][0]] == tagger.predict([x])
    chances = tagger.probability([x] * len(paths), [labels for labels, _ in paths])
    assert chances == pytest.approx([math.exp(score - log_z) for _, score in paths])
    assert sum(chances) == pytest.approx(1)
    for label, marginal in tagger.predict_marginals([x])[0][1].items():
        through = [p for p, (labels, _) in zip(chances, paths, strict=True) if labels[1] == label]
        assert marginal == pytest.approx(sum(through))
        assert tagger.probability([x], [[None, label, None]]) == pytest.approx([marginal])


def test_allowed_limits_every_decoder(tagger):
    X, allowed = [[{"word": "met"}] * 3], [[None, "I-LOC", {"O", "B-PER"}]]
    assert tagger.predict(X, allowed) == [["B-LOC", "I-LOC", "O"]]
    assert len(tagger.predict_nbest(X, 50, allowed)[0]) == 2
    first, _, last = tagger.predict_marginals(X, allowed)[0]
    assert first["B-LOC"] == pytest.approx(1) and last["B-LOC"] == 0
    for wrong, message in [
        ([["O", "I-LOC", None]], "sequence 0: no well-formed"),
        ([[None, "B-ORG", None]], "position 1: the model has no label 'B-ORG'"),
        ([[None, None]], "X has 3 items, but allowed has 2"),
    ]:
        with pytest.raises(TagloomError, match=message):
            tagger.predict(X, wrong)


def test_only_crfs_give_probabilities():
    X, y = chunked(5)
    with pytest.raises(TagloomError, match="trained by averaged gives no probabilities"):
        Tagger(algorithm="averaged").fit(X, y).predict_marginals(X)


def test_t6_no_ill_formed_sequence_comes_out():
    X, y = [["甲", "乙"], ["丙", "丁"]], [["B-PER", "I-PER"], ["B-LOC", "I-LOC"]]
    kept, free = (
        Tagger(Template("U:%x[0,0]"), scheme=scheme, start_state=False).fit(X, y)
        for scheme in ("BIO", None)
    )
    assert free.predict([["甲", "丁"], ["丁"]]) == [["B-PER", "I-LOC"], ["I-LOC"]]
    pairs = [labels for labels, _ in kept.predict_nbest([["甲", "丁"]], 99)[0]]
    assert len(pairs) == 6 and ["B-PER", "I-LOC"] not in pairs
    assert kept.predict([["丁"]])[0][0][0] == "B"
    assert kept.predict_marginals([["丁"]])[0][0]["I-LOC"] == 0


@pytest.mark.parametrize(
    ("labels", "scheme"),
    [
        ("B-X I-X O B-X", "IOB2"),
        ("I-X I-X B-X O I-X", "IOB1"),
        ("B-X I-X E-X O S-X", "BIOES"),
        ("B-X I-X L-X O U-X", "BILOU"),
        ("B M E S", "BMES"),
        ("B-X M-X E-X O", "BMES"),
        ("NOUN B-X", None),
        ("S M L M S", None),
    ],
)
def test_the_scheme_is_read_off_the_labels(labels, scheme):
    y = labels.split()
    assert Tagger().fit([[[label] for label in y]], [y]).scheme_ == scheme


def test_a_few_ill_formed_gold_sequences_are_borne_and_counted():
    X, y = chunked(40)
    y[0][0] = y[1][0] = "I-PER"
    tagger = Tagger().fit(X, y)
    assert (tagger.scheme_, tagger.n_ill_formed_) == ("IOB2", 2)


def test_233_labels():
    y = np.random.default_rng(0).permutation(233 * 3).reshape(-1, 3) % 233
    X = [[{"n": str(label)} for label in labels] for labels in y]
    for algorithm in ("lbfgs", "margin"):
        assert Tagger(algorithm=algorithm, max_iter=9).fit(X, y).predict(X) == y.tolist()


@pytest.mark.parametrize("algorithm", ["lbfgs", "sgd", "averaged", "arow"])
def test_partly_labelled_data(algorithm):
    X, y = chunked(150)
    hidden = [
        [(label, None, {label, "O"})[(s + t) % 3] for t, label in enumerate(labels)]
        for s, labels in enumerate(y)
    ]
    assert Tagger(algorithm=algorithm, partial=True).fit(X, hidden).score(X, y) > 0.97
    with pytest.raises(TagloomError, match="sequence 0, position 1: .*partial=True"):
        Tagger(algorithm=algorithm).fit(X, hidden)


def test_iis_refuses_unknown_labels_and_negative_values():
    iis = Tagger(algorithm="iis", partial=True)
    with pytest.raises(TagloomError, match="position 1: iis needs every label"):
        iis.fit([[["a"], ["b"]]], [["x", None]])
    with pytest.raises(TagloomError, match="position 1: iis cannot take the negative"):
        iis.fit([[{"a": 1}, {"a": -1}]], [["x", "y"]])


def test_a_weight_of_two_is_two_copies():
    X, y = chunked(10)
    weighted = Tagger(tol=0).fit(X, y, [2] + [1] * 9).weights_
    assert weighted == pytest.approx(Tagger(tol=0).fit(X + X[:1], y + y[:1]).weights_, abs=5e-3)
    assert weighted != pytest.approx(Tagger(tol=0).fit(X, y).weights_, abs=5e-3)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_huge_values_leave_everything_finite(algorithm):
    X, y = [[{"up": 1e300, "bias": 1}, {"down": 1e30, "bias": 1}]], [["a", "b"]]
    tagger = Tagger(algorithm=algorithm).fit(X, y)
    assert np.isfinite(list(tagger.weights_.values())).all()
    assert tagger.predict(X) == y or algorithm == "iis"  # Its steps shrink with the largest value.
    if tagger.gives_probabilities_:
        assert sum(tagger.predict_marginals(X)[0][0].values()) == pytest.approx(1)


@pytest.mark.parametrize("how", ["partial_fit", "warm_start"])
def test_further_training_brings_new_features_and_labels(tagger, how):
    X, y = [[{"word": "met"}, {"word": "Acme"}, {"word": "Ltd"}]], [["O", "B-ORG", "I-ORG"]]
    if how == "partial_fit":
        tagger.partial_fit(X, y)
    else:
        tagger.set_params(warm_start=True).fit(X * 5, y * 5)
    assert tagger.predict(X) == y and tagger.score(*chunked(40)) > 0.97


def test_development_scores_can_stop_training():
    tagger = Tagger(early_stopping=True, n_iter_no_change=2).fit(*chunked(40), dev=chunked(9, 1))
    assert len(tagger.history_) == 3 and tagger.history_[0].dev["f1"] == 1


def test_t2_nothing_to_tag_or_to_learn_from(tagger, tmp_path):
    for action in (lambda: Tagger().predict([[{}]]), lambda: Tagger().save(tmp_path / "model")):
        with pytest.raises(NotFittedError):
            action()
    for empty in ([], [[]]):
        with pytest.raises(TagloomError, match="nothing to learn"):
            Tagger().fit(empty, empty)
        assert tagger.predict(empty) == tagger.predict_marginals(empty) == empty
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (["some words"], [["a"]], "X, sequence 0: expected a list"),
        ([["some", "words"]], [["a", "b"]], "position 0: expected a dict"),
        ([[{}, {}]], ["ab"], "y, sequence 0: expected a list of labels"),
        ([[{}], [{}]], [["a"], ["a", "b"]], "sequence 1: X has 1 items, but y has 2"),
        ([[{}]], [["a"], ["b"]], "X has 1 sequences, but y has 2"),
        ([[{}]], [[0.5]], "must be a str or an int"),
        ([[{}] * 2001], [range(2001)], "over 2000 different labels"),
    ],
)
def test_bad_data_is_placed(X, y, message):
    with pytest.raises(TagloomError, match=message):
        Tagger().fit(X, y)


def test_t4_threads_share_a_model(tagger):
    X = chunked(200, 1)[0]

    def answers(_):
        return [tagger.predict([x]) for x in X], tagger.predict_marginals(X)

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(answers, range(8))) == [answers(0)] * 8


def test_t5_a_tagger_pickles_into_a_new_process():
    X, y = entities(30)
    tagger = Tagger(TEMPLATE).fit(X, y)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(tagger.predict_marginals, X).result() == tagger.predict_marginals(X)


def test_scikit_learn_can_clone_and_search(tagger):
    assert repr(clone(Tagger(TEMPLATE, c2=3))) == repr(Tagger(TEMPLATE, c2=3))
    assert not hasattr(clone(tagger), "classes_")
    search = GridSearchCV(Tagger(**AS_CRFSUITE), {"c1": [1e3, 0.1]}, cv=2).fit(*chunked(40))
    assert search.best_params_ == {"c1": 0.1} and pickle.loads(pickle.dumps(search)).best_score_


def test_a_tagger_of_format_version_1_opens():
    X, y = entities(20)
    tagger = tagloom.load(ROOT / "tests/models/tagger-v1.tagloom")
    assert tagger.predict(X) == y and tagger.features == TEMPLATE and tagger.scheme_ == "IOB2"
    assert tagger.probability(X[:1], y[:1]) == pytest.approx([0.474439], abs=1e-6)


def test_a_tampered_tagger_is_refused_or_safe(tmp_path):
    (X, y), path, refused = entities(3), tmp_path / "model", 0
    for data in tampered((ROOT / "tests/models/tagger-v1.tagloom").read_bytes()):
        path.write_bytes(data)
        try:
            assert list(map(len, tagloom.load(path).predict(X))) == list(map(len, y))
        except TagloomError:
            refused += 1
    assert refused > 100


def test_numpy_settings_and_a_scheme_that_new_data_refutes():
    tagger = Tagger(c2=np.float64(0.1), max_iter=np.int64(9)).fit(
        [[["al"], ["ran"]]], [["I-X", "O"]]
    )
    assert tagger.scheme_ == "IOB1"
    X, y = [[["bo"], ["li"], ["ran"]]], [["B-X", "I-X", "O"]]
    assert tagger.partial_fit(X, y).predict(X) == y and tagger.scheme_ is None
    with pytest.raises(TagloomError, match="other features"):
        tagger.set_params(features=TEMPLATE).partial_fit(X, y)
