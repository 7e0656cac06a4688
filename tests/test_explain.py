"""Explanations, held against the decoders and against every path."""

import itertools
import math
import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st
from support import AS_CRFSUITE, SENTENCES, chunked, cuts, entities

import tagloom
from tagloom import (
    Analyzer,
    Classifier,
    FeatureFunctions,
    Segmenter,
    Tagger,
    TagloomError,
    Template,
)
from tagloom.chain import bmes
from tagloom.chain.scores import path_scores
from tagloom.core.arrays import code_points
from tagloom.tasks.segmentation.gold import Gold
from tagloom.tasks.segmentation.lesson import examples_of

close = lambda value: pytest.approx(value, rel=1e-5, abs=1e-3)  # noqa: E731


def features_of(position):
    return {part.feature for part in position.contributions}


def check_against_all(explanation, scores):
    """`scores` has every permitted labelling."""
    chosen = tuple(explanation.labels)
    assert explanation.score == close(scores[chosen]) == max(scores.values())
    for t, position in enumerate(explanation.positions):
        others = {path: score for path, score in scores.items() if path[t] != chosen[t]}
        assert position.margin == close(scores[chosen] - max(others.values(), default=-math.inf))
        if others:
            through = max(s for path, s in others.items() if path[t] == position.runner_up)
            assert through == close(max(others.values()))
        leads = [abs(part.lead) for part in position.contributions]
        assert leads == sorted(leads, reverse=True)


def every_cut(text):
    for ends in itertools.product([False, True], repeat=len(text) - 1):
        stops = [0, *(t for t, end in enumerate(ends, 1) if end), len(text)]
        yield [text[a:b] for a, b in itertools.pairwise(stops)]


def score_of_cut(segmenter, words):
    """By the trainers' rows and scoring, which share no code with explanations."""
    model = pickle.loads(pickle.dumps(segmenter))._model
    gold = Gold.of([words], "words")
    whole = gold._replace(ends=np.arange(len(gold.codes)) == len(gold.codes) - 1)
    corpus = examples_of(model, whole, np.zeros(1, np.uint8), 1).corpus
    model.make_room_for_weights()
    labels = bmes.labels_of(gold.ends)
    return tuple(bmes.LABELS[y] for y in labels), path_scores(model.chain(), corpus, labels)[0]


@pytest.mark.parametrize("features", ["basic", "full"])
def test_a_segmenters_margins_and_shortfalls_match_every_cut(features):
    segmenter, text = Segmenter(features).fit(SENTENCES * 3), "他们明天看书馆"
    before = segmenter.contents()
    scored = [(words, *score_of_cut(segmenter, words)) for words in every_cut(text)]
    explanation = segmenter.explain(text)
    assert explanation.words == segmenter.cut(text)
    check_against_all(explanation, {labels: score for _, labels, score in scored})
    for words, labels, score in scored:
        against = segmenter.explain(text, " ".join(words))
        assert tuple(against.expected) == labels and not against.obstacles
        assert against.shortfall == close(explanation.score - score)
    after = segmenter.contents()
    assert all(np.array_equal(array, after.arrays[name]) for name, array in before.arrays.items())


def test_features_are_named_by_what_they_read(bundled):
    positions = bundled.explain("商品和服务").positions
    assert {"previous character = 商", "this character = 品", "next character = 和"} <= features_of(
        positions[1]
    )
    assert "kinds of character around = edge Han Han" in features_of(positions[0])
    assert "lexicon word = starts here (2 long)" in features_of(positions[0])
    assert "repeated character = as next" in features_of(bundled.explain("看看").positions[0])
    pairs = features_of(Segmenter("basic").fit(SENTENCES * 3).explain("今天下雨，").positions[2])
    names = ["previous two characters", "previous and this character", "this and next character"]
    texts = zip([*names, "next two characters"], ["今天", "天下", "下雨", "雨，"], strict=True)
    assert {f"{name} = {text}" for name, text in texts} <= pairs


@pytest.mark.parametrize(
    ("text", "at", "expected", "named"),
    [
        ("住在星河湾里", 3, "住 在 星河 湾 里", "dictionary entry 星河湾"),
        ("星河湾", 1, "星 河湾", "dictionary entry 星河湾"),
        ("去Blue Fox吧", 5, ["去", "Blue", " ", "Fox", "吧"], "dictionary entry Blue Fox"),
        ("这位运动员来了", 3, "这 位 运动员 来 了", "removal of the word 运动员"),
        ("用Kelvin算", 3, "用 Kel vin 算", "alphabetic word"),
        ("涨了12.75元", 4, "涨 了 12 .75 元", "a number whole"),
        ("涨了5%", 3, "涨 了 5 %", "per cent"),
        ("见a.com/b吧", 2, "见 a . com/b 吧", "URL"),
        ("赞👩\u200d💻", 2, ["赞", "👩", "\u200d💻"], "grapheme"),
        ("今天 下雨", 2, ["今天 ", "下雨"], "whitespace"),
    ],
)
def test_the_rule_that_forced_a_cut_is_named(bundled, text, at, expected, named):
    bundled.add_words(["星河湾", "星河", "Blue Fox"])
    bundled.remove_word("运动员")
    explanation = bundled.explain(text, expected)
    position = explanation.positions[at]
    assert named in position.cause and named in str(explanation)
    assert (position.runner_up, position.margin) == (None, math.inf)
    (obstacle,) = explanation.obstacles
    assert named in obstacle


def test_a_character_between_two_entries_names_both(bundled):
    bundled.add_words(["商", "和"])
    first, middle, *_, last = bundled.explain("商品和服务").positions
    assert first.cause == "the dictionary entry 商" and last.cause is None
    assert middle.runner_up is None and "entry 商 and the dictionary entry 和" in middle.cause


@pytest.fixture(scope="module")
def edited():
    segmenter = Segmenter().fit(SENTENCES * 3)
    segmenter.add_words(["天下", "a 1", "书", "m/图"])
    segmenter.add_entries([("图书馆", 0, None), ("今天", 0, None), ("下雨", 0, None)])
    return segmenter


@settings(max_examples=150)
@given(
    st.lists(
        st.sampled_from([*"今天下雨书 a1%.,\n\u0301\ud800\0", "图书馆", "今天", "a 1", "t.com/"]),
        max_size=12,
    ).map("".join)
)
def test_an_explanation_never_disagrees_with_the_cut(edited, text):
    words = edited.cut(text)
    explanation = edited.explain(text, words)
    ends = {t for t, label in enumerate(explanation.labels, 1) if label in "ES"}
    assert ends == cuts(words) and len(explanation.positions) == len(code_points(text))
    assert not explanation.obstacles and not explanation.objections
    for position in explanation.positions:
        assert position.margin > -1e-3
        assert position.runner_up or position.cause or len(text) == 1
    assert str(explanation).replace("\n", "").isprintable()
    assert "\0" not in explanation.to_html().encode().decode()


def capital(y, x, i):
    return x[i].istitle() and y != "O"


def trained_taggers(folder):
    (X, y), dicts = entities(60), chunked(60)[0]
    functions = FeatureFunctions(
        state=[capital, *(lambda y, x, i, k=k: len(x[i]) / 3 * (y == k) for k in ("O", "B-LOC"))],
        transition=[lambda p, y, x, i: p[2:] == y[2:], lambda p, y, x, i: p == "O" and i > 1],
    )
    Tagger(**AS_CRFSUITE, max_iter=15).fit(dicts, y).export_crfsuite(folder / "m.crfsuite")
    template = Template("U0:%x[0,0]\nU1:%x[-1,0]/%x[0,0]\nU\nB2:%x[0,0]\nB")
    return {
        "dicts": (Tagger(max_iter=15).fit(dicts, y), dicts),
        "template": (Tagger(template, max_iter=15).fit(X, y), X),
        "pos": (Tagger("pos", scheme=None).fit(X, y), X),
        "ner": (Tagger("ner", gazetteers={"city": ["Port May"]}, max_iter=5).fit(X, y), X),
        "functions": (Tagger(functions, max_iter=15).fit(X, y), X),
        "crfsuite": (tagloom.load(folder / "m.crfsuite"), dicts),
    }


@pytest.fixture(scope="module")
def taggers(tmp_path_factory):
    return trained_taggers(tmp_path_factory.mktemp("taggers"))


@pytest.mark.parametrize("kind", ["dicts", "template", "pos", "ner", "functions", "crfsuite"])
def test_a_taggers_margins_and_shortfalls_match_every_path(taggers, kind):
    tagger, X = taggers[kind]
    for x in (X[0][:4], X[1][1:5], X[2][:1]):
        scores = {tuple(path): score for path, score in tagger.predict_nbest([x], 1000)[0]}
        explanation = tagger.explain(x)
        assert explanation.labels == tagger.predict([x])[0]
        check_against_all(explanation, scores)
        for path in list(scores)[::7]:
            against = tagger.explain(x, path)
            assert against.shortfall == close(explanation.score - scores[path])
            assert not against.obstacles
    assert tagger.explain([]).positions == []


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("dicts", ["word:Lind", "size", "previous label = B-PER"]),
        ("template", ["column 0 of the previous row + column 0 (U1) = Bo/Lind", "U (bias)"]),
        ("template", ["column 0 (B2) = Lind, previous label = B-PER"]),
        ("ner", ["previous word = bo", "last 2 characters = nd", "shape of the next word = <end>"]),
        ("functions", ["capital", "<lambda>, previous label = B-PER"]),
    ],
)
def test_a_taggers_features_are_named(taggers, kind, names):
    x = [{"word": w, "size": 1.0} for w in ("Bo", "Lind")] if kind == "dicts" else ["Bo", "Lind"]
    tagger = taggers[kind][0]
    position = tagger.explain(x).positions[1]
    first = tagger.predict([x])[0][0]
    assert position.item == "Lind"
    shown = {name.partition(" (not ")[0] for name in features_of(position)}
    assert {name.replace("B-PER", first) for name in names} <= shown


def test_the_scheme_is_named_where_it_overrules_the_weights():
    X, y = [[["a"], ["b"]], [["c"], ["d"]]], [["B-PER", "I-PER"], ["B-LOC", "I-LOC"]]
    explanation = Tagger(start_state=False).fit(X, y).explain([["d"]], ["I-LOC"])
    assert explanation.positions[0].cause == "the IOB2 scheme"
    assert explanation.obstacles == ["the IOB2 scheme"] and explanation.shortfall < 0
    assert Tagger().fit(X, y).explain(X[0]).positions[0].cause is None


def test_a_sequence_that_no_well_formed_labels_fit_is_explained_without_the_scheme():
    tagger = Tagger(scheme="BMES").fit([[["a"], ["b"]]], [["B", "E"]])
    assert tagger.explain([["a"]]).positions[0].margin > 0


@pytest.mark.parametrize("multiclass", ["joint", "ovr", "ovo"])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_a_classifiers_contributions_add_up_to_its_decision(multiclass, n_classes):
    random = np.random.default_rng(0)
    X = random.normal(size=(80, 5))
    y = X[:, :n_classes].argmax(axis=1)
    classifier = Classifier(multiclass=multiclass).fit(X, y)
    pairs = list(itertools.combinations(range(n_classes), 2))
    for x in X[:12]:
        explanation = classifier.explain(x, 0)
        (position,), columns = explanation.positions, classifier.coef_ @ x + classifier.intercept_

        def lead(other, chosen=position.label, columns=columns):
            if len(columns) == n_classes:
                return columns[chosen] - columns[other]
            duel = pairs.index(tuple(sorted((chosen, other)))) if chosen != other else 0
            return columns[duel] * np.sign(chosen - other)

        assert position.label == classifier.predict([x])[0] != position.runner_up
        assert position.margin == close(lead(position.runner_up))
        assert explanation.shortfall == close(lead(0)) and explanation.expected == [0]
        if len(columns) == n_classes:
            assert explanation.score == close(classifier.decision_function([x]).max())
            assert position.runner_up == columns.argsort()[-2]
        assert features_of(position) == {"bias", "x0", "x1", "x2", "x3", "x4"}
        assert classifier.explain(scipy.sparse.csr_array([x])).score == close(explanation.score)


@pytest.mark.parametrize(
    ("features", "X", "name"),
    [
        ("name", ["王丽", "李强"], "given name = 丽"),
        ("text", ["good good film", "bad film"], "word = good"),
        (None, [{"size": 2.0, "unit": "cm"}, {"size": 1.0}], "unit:cm"),
        (lambda text: list(text), ["aab", "cd"], "a"),
        (None, pd.DataFrame({"height": [1.0, -2.0], "age": [3.0, 1.0]}), "height"),
    ],
)
def test_a_classifiers_features_are_named(features, X, name):
    classifier = Classifier(features).fit(X, ["one", "two"])
    explanation = classifier.explain(X.iloc[0] if isinstance(X, pd.DataFrame) else X[0])
    assert explanation.score == close(abs(classifier.decision_function(X)[0]))
    assert name in features_of(explanation.positions[0])
    assert name in dict(classifier.summary(50).strongest["one"])


def test_an_analyzer_explains_each_stage_as_it_ran():
    analyzer, text = Analyzer.pretrained(), "云杉 在深圳大学学习"
    analyzer.add_word("云杉", tag="nt")
    analysis = analyzer.analyze(text)
    words = [token for token in analysis.tokens if token.text != " "]
    assert analyzer.explain(text).words == analyzer.cut(text)
    tags = analyzer.explain(text, ["n"] * len(words), stage="pos")
    assert tags.labels == [token.pos for token in words]
    assert tags.obstacles == ["the dictionary entry 云杉, with the tag nt"] and tags.objections
    labels = analyzer.explain(text, ["O"] * len(words), stage="entities").labels
    assert labels[0] == "B-ORG" and sum(label[0] == "B" for label in labels) == len(
        analysis.entities
    )


def test_a_summary_lists_the_largest_weights_of_each_label(taggers, small):
    tagger = taggers["dicts"][0]
    summary = tagger.summary(3)
    for label, listed in summary.strongest.items():
        own = [(key[0], weight) for key, weight in tagger.weights_.items() if key[1] == label]
        assert listed == sorted(own, key=lambda pair: -pair[1])[:3]
    assert summary.sizes["weights"] == len(tagger.weights_)
    begin, inside = map(summary.labels.index, ("B-PER", "I-PER"))
    assert summary.transitions[begin][inside] == tagger.transitions_[begin, inside]
    assert summary.transitions[-1][inside] is None
    assert "capital" in dict(taggers["functions"][0].summary().strongest["any label"])
    edges = taggers["template"][0].summary(200).strongest["I-PER"]
    assert "column 0 (B2) = Lind, previous label = B-PER" in dict(edges)
    seen = {
        (part.feature, position.label): part.score
        for words in SENTENCES
        for position in small.explain("".join(words)).positions
        for part in position.contributions
    }
    for label in "BES":
        name, weight = small.summary(1).strongest[label][0]
        assert seen[name, label] == weight


def test_bad_questions_get_clear_errors(small, taggers):
    tagger, classifier = taggers["pos"][0], Classifier().fit([[1.0], [-1.0]], ["a", "b"])
    small.history_[0] = small.history_[0]._replace(loss="<b>")
    for ask, message in [
        (small.summary, "history is malformed"),
        (lambda: small.explain("今天", "明 天"), "spell '明天'"),
        (lambda: small.explain("今天", [1]), "must be a str"),
        (lambda: small.explain(b"x"), "must be a str"),
        (lambda: tagger.summary(-1), "top must be"),
        (lambda: small.explain("今天").to_text(-1), "top must be"),
        (lambda: Segmenter().explain("今天"), "has not been trained"),
        (lambda: tagger.explain("Bo sang"), "a list of words"),
        (lambda: tagger.explain(["Bo"], ["O", "O"]), "2 labels, but there are 1"),
        (lambda: tagger.explain(["Bo"], ["VERB"]), "no label 'VERB'"),
        (lambda: classifier.explain([1.0], "c"), "no class 'c'"),
        (lambda: classifier.explain(np.ones((2, 1))), "one sample, not 2"),
        (lambda: Analyzer.of(small, tagger, taggers["ner"][0]).explain("a", stage="x"), "stage"),
    ]:
        with pytest.raises(TagloomError, match=message):
            ask()
