import json
import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import ROOT, run, write
from test_model_file import tampered

import tagloom
from tagloom import Classifier, TagloomError, read_samples
from tagloom.learn.training import ALGORITHMS

NAMES = "王丽 李丽娟 张娟 刘芳 陈秀芳 王强 李国强 张军 刘建军 陈刚".split()
GENDERS = ["女"] * 5 + ["男"] * 5
TEXTS = [
    "球队赢了比赛",
    "The team WON the match",
    "股票价格上涨",
    "Stock prices rose",
    "下雨",
    "rain",
]
TOPICS = ["sport", "sport", "money", "money", "weather", "weather"]


def blobs(n_samples, n_classes, spread=1.0):
    random = np.random.default_rng(0)
    y = np.arange(n_samples) % n_classes
    return 3 * np.eye(n_classes)[y] + random.normal(0, spread, (n_samples, n_classes)), y


@parametrize_with_checks(
    [
        Classifier(),
        Classifier(algorithm="averaged", multiclass="ovo"),
        Classifier(algorithm="sgd", multiclass="ovr"),
    ]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("algorithm", ["perceptron", "averaged"])
def test_the_binary_perceptron_is_the_textbook_one(algorithm):
    X, y = blobs(30, 2, spread=2)
    X = np.round(X)
    w, steps, losses, random = np.zeros(3), [], [], np.random.default_rng(0)
    for _ in range(4):
        losses.append(0)
        for k in random.permutation(len(X)):
            x, sign = np.append(X[k], 1), 2 * y[k] - 1
            if (w @ x >= 0) != (sign > 0):
                losses[-1] -= sign * w @ x
                w = w + 0.5 * sign * x
            steps.append(w)
    model = Classifier(algorithm=algorithm, max_iter=4, learning_rate=0.5).fit(X, y)
    expected = w if algorithm == "perceptron" else np.mean(steps, axis=0)
    np.testing.assert_allclose([*model.coef_[0], *model.intercept_], expected, rtol=1e-5)
    assert [epoch.loss for epoch in model.history_] == pytest.approx(losses)


@pytest.mark.parametrize("n_samples", [90, 3000])  # Many samples share chains.
@pytest.mark.parametrize("n_classes", [2, 3])
def test_lbfgs_is_logistic_regression(n_samples, n_classes):
    X, y = blobs(n_samples, n_classes, spread=2)
    ours = Classifier(c2=2, tol=1e-9).fit(X, y)
    biased = np.column_stack([X, np.ones(len(X))])  # Our bias is penalised like any weight.
    theirs = LogisticRegression(C=1 / 4, fit_intercept=False, tol=1e-9).fit(biased, y)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(biased), atol=1e-3)


@pytest.mark.parametrize("multiclass", ["joint", "ovr", "ovo"])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_trainer_with_every_strategy(algorithm, multiclass):
    X, y = blobs(120, 4, spread=0.4)
    model = Classifier(algorithm=algorithm, multiclass=multiclass).fit(X.clip(0), y)
    assert model.score(X.clip(0), y) > 0.98 and len(model.coef_) == (
        6 if multiclass == "ovo" else 4
    )


@pytest.mark.parametrize("algorithm", ["perceptron", "averaged", "pa"])
def test_training_stops_once_the_data_is_separated(algorithm):
    X, y = blobs(60, 3, spread=0.5)
    model = Classifier(algorithm=algorithm, max_iter=500).fit(X, y)
    assert model.n_iter_ < 100 and model.history_[-1].loss == 0 and model.score(X, y) == 1
    with pytest.raises(TagloomError, match="gives no probabilities"):
        model.predict_proba(X)


def test_dicts_arrays_and_sparse_matrices_give_one_model():
    X, y = blobs(60, 3)
    dicts = [{f"x{k}": value for k, value in enumerate(row)} for row in X.tolist()]
    forms = (X, X.tolist(), scipy.sparse.coo_matrix(X), pd.DataFrame(X), dicts, pd.Series(dicts))
    first, *others = (Classifier().fit(form, y).decision_function(form) for form in forms)
    np.testing.assert_allclose(others, [first] * len(others))


def test_a_name_is_judged_by_its_given_name():
    model = Classifier("name").fit(NAMES * 3, GENDERS * 3)
    assert model.predict(["赵丽", "赵 建强", "诸葛芳", "司马国军"]).tolist() == [
        "女",
        "男",
        "女",
        "男",
    ]
    assert len(set(model.decision_function(["王丽", "欧阳丽", "丽"]))) == 1
    assert "suffix1 = 丽" in model.attributes_ and "prefix1 = 王" not in model.attributes_


def test_texts_in_chinese_and_english():
    model = Classifier("text").fit(TEXTS, TOPICS)
    answers = model.predict(["比赛", "they won", "ＳＴＯＣＫＳ", "", "?"]).tolist()
    assert answers[:3] == ["sport", "sport", "money"] and len(answers) == 5


@pytest.mark.parametrize("multiclass", ["joint", "ovr", "ovo"])
@pytest.mark.parametrize("known", [4, 6])
def test_a_correction_may_bring_a_new_class(multiclass, known):
    model = Classifier("text", multiclass=multiclass).fit(TEXTS[:known], TOPICS[:known])
    model.partial_fit(["new film opens"], ["arts"])
    assert model.predict([*TEXTS[:known], "new film opens"]).tolist() == [*TOPICS[:known], "arts"]


def last_letter(word):
    return {"last": word[-1]}


def test_saving_and_pickling(tmp_path):
    frame = pd.DataFrame(blobs(30, 2)[0], columns=["a", "b"])
    for features, X, y in [
        ("text", TEXTS, TOPICS),
        (last_letter, NAMES, GENDERS),
        (None, frame, [True, False] * 15),
    ]:
        model = Classifier(features, class_weight={y[0]: 2}).fit(X, y)
        model.save(tmp_path / "model")
        given = {"features": features} if callable(features) else {}
        for twin in (tagloom.load(tmp_path / "model", **given), pickle.loads(pickle.dumps(model))):
            assert np.array_equal(twin.decision_function(X), model.decision_function(X))
            assert twin.get_params() == model.get_params() and twin.attributes_ == model.attributes_
    Classifier(last_letter).fit(NAMES, GENDERS).save(tmp_path / "model")
    with pytest.raises(TagloomError, match="last_letter"):
        tagloom.load(tmp_path / "model")


def test_a_classifier_of_format_version_1_opens_and_tampering_is_safe(tmp_path):
    path, refused = ROOT / "tests/models/classifier-v1.tagloom", 0
    assert tagloom.load(path).predict(TEXTS).tolist() == TOPICS
    for data in tampered(path.read_bytes()):
        (tmp_path / "model").write_bytes(data)
        try:
            model = tagloom.load(tmp_path / "model")
            assert len(model.predict(TEXTS)) == len(TEXTS) and model.attributes_
        except TagloomError:
            refused += 1
    assert refused > 100


@pytest.mark.parametrize(
    ("features", "X", "y", "message"),
    [
        ("name", "王丽", ["女"], "expected a list of samples"),
        ("name", ["王丽", None], ["女", "男"], "sample 1: expected a str"),
        ("name", ["王丽", "王强"], ["女", float("nan")], "y, sample 1"),
        (None, ["王丽", "王强"], ["女", "男"], 'use features="name"'),
        (None, [{"a": 1}, {"a": None}], [0, 1], "sample 1: the value of feature 'a'"),
        (None, [[0, 1], [2, np.inf]], [0, 1], "row 1, column 1"),
        (None, [[0], [1]], [0, 0], "only one class"),
    ],
)
def test_bad_data_is_placed(features, X, y, message):
    with pytest.raises(TagloomError, match=message):
        Classifier(features).fit(X, y)


ROWS = "".join(f"{name},{gender}\n" for name, gender in zip(NAMES, GENDERS, strict=True))


@pytest.mark.parametrize(
    "text",
    [
        ROWS,
        "\ufeffname,label\r\n" + ROWS.replace("\n", "\r\n,\r\n"),
        "名单;\n\n姓名;性别\n" + ROWS.replace(",", " ; "),
        "Survey,2024\nname,label\n" + ROWS + "Name,Label\n",
        "label,who\n" + "".join(f"{row[-1]},{row[:-2]}\n" for row in ROWS.split()),
        "type,name,text,label\n" + "".join(f"a,b,{row}\n" for row in ROWS.split()),
        "sep=,\n" + '"' + ROWS.replace(",", '" , "').replace("\n", '"\n"')[:-1],
        "id\tGender\tName\n" + "".join(f"7\t{row[-1]}\t{row[:-2]}\n" for row in ROWS.split()),
    ],
)
def test_tables_as_spreadsheets_save_them(tmp_path, text):
    assert read_samples(write(tmp_path / "table", text)) == (NAMES, GENDERS)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("who,what\n" + ROWS, "line 1: only this row has 'what'"),
        ("who,what\n" + ROWS * 3 + "王五,未知\n", "line 1: only this row has 'what'"),
        ("".join(f"{row[-1]},{row[:-2]}\n" for row in ROWS.split()), "--label-column"),
        ("a;b,c\nd;e,f\n", "--format csv"),
        (ROWS + "王五\n", "line 11: a sample or its class is missing"),
        (ROWS + "王,五,男\n", "line 11: 3 cells"),
        (ROWS + '"王五,男\n', "line 11: the quotes"),
    ],
)
def test_doubtful_tables_are_refused(tmp_path, text, message):
    with pytest.raises(TagloomError, match=message):
        read_samples(write(tmp_path / "table", text))


def test_train_classify_evaluate(tmp_path):
    corpus, model = write(tmp_path / "names.csv", "name,label\n" + ROWS * 3), tmp_path / "model"
    _, log = run("train", "classifier", corpus, "--features", "name", "-o", model, "--dev", corpus)
    assert "loss" in log and log.endswith("accuracy 100.00\n")
    out, _ = run("classify", "-m", model, stdin="赵丽\n\n=1+强\n")
    assert out == "赵丽\t女\n\n'=1+强\t男\n"
    answers = write(
        tmp_path / "answers", run("classify", corpus, "-m", model, "--probabilities")[0]
    )
    for source in (("-m", model), ("--predicted", answers)):
        assert json.loads(run("evaluate", corpus, *source, "--json")[0])["accuracy"] == 1
