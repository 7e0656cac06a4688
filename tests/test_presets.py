"""`Tagger("pos")` and `Tagger("ner")`."""

import json
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, chunked, entities, run, write
from test_model_file import tampered

import tagloom
from tagloom import Tagger, TagloomError
from tagloom.features.source import batches_of
from tagloom.tasks.encoders import WordEncoder


def described(patterns, words, gazetteers=None):
    encoder = WordEncoder.untrained(patterns, None, gazetteers)
    rows = encoder.corpus(next(batches_of([words], "X", "")), grow=True).states
    return [encoder.names(0, row) for row in np.split(rows.attributes, rows.offsets[1:-1])]


@given(st.lists(st.text("abAB字.3", min_size=1, max_size=7), min_size=1, max_size=4))
def test_patterns_equal_their_plain_reading(words):
    plain = ["<start>", *(word.lower().replace("3", "0") for word in words), "<end>"]
    expected = [
        [f"word[-1] word word[+1] = {' '.join(plain[t : t + 3])}"]
        + [f"spelling = {word}"] * (word != plain[t + 1])
        + [f"prefix2 suffix3 = {plain[t + 1][:2]} {plain[t + 1][-3:]}"] * (len(word) > 3)
        + [f"length = {len(word)}"]
        for t, word in enumerate(words)
    ]
    assert described("word[-1] word word[+1], spelling, prefix2 suffix3, length", words) == expected


def test_shapes_and_tags():
    found = described("shape, tag", ["McCoy", ("３.14", "NUM"), "三百年", ""])
    assert found == [["shape = XxXx"], ["shape = 0.0", "tag = NUM"], ["shape = 一年"], ["shape = "]]


def test_gazetteer_entries_span_words():
    lists = {"city": ["New York City", "york"], "name": ["York"]}
    found = described("listed, begins, inside, ends", ["NEW", "York", "City"], lists)
    assert found == [
        ["listed = ", "begins = city"],
        ["listed = city|name", "inside = city"],
        ["listed = ", "ends = city"],
    ]


def test_a_gazetteer_teaches_unseen_entries():
    things = [f"{a}{b}{c}" for a in "bdfg" for b in "aeiou" for c in "klmn"]
    cities = set(np.random.default_rng(0).choice(things, 40, replace=False).tolist())
    X, y = [[word] for word in things], [["B-LOC" if word in cities else "O"] for word in things]
    scores = [
        Tagger("ner", gazetteers=lists).fit(X[:60], y[:60]).score(X[60:], y[60:])
        for lists in (None, {"city": cities})
    ]
    assert scores[0] < 0.8 and scores[1] == 1


def test_chinese_text_gets_the_bundled_word_list():
    X, y = [list("去杭州")], [["O", "B-LOC", "I-LOC"]]
    assert ("begins = ns", "B-LOC") in Tagger("ner").fit(X, y).weights_
    assert ("begins = ns", "B-LOC") not in Tagger("ner", gazetteers=None).fit(X, y).weights_


@pytest.mark.parametrize("features", ["pos", "ner", None])
def test_the_quick_route_equals_the_general_one_and_leaks_nothing(features):
    X, y = entities(60) if features else chunked(60)
    tagger = Tagger(features).fit(X[:9], y[:9])
    model, label = tagger._model, tagger.classes_[0]
    assert list(map(model.quick, X)) == tagger.predict(iter(X)) and model.quick(tuple(X[0])) is None
    before = sys.getrefcount(label), sys.getrefcount(X[0][0])
    for _ in range(1000):
        model.quick(X[0])
    assert (sys.getrefcount(label), sys.getrefcount(X[0][0])) == before


@pytest.mark.parametrize("algorithm", [None, "lbfgs", "sgd", "iis", "arow"])
def test_every_kind_of_trainer(algorithm):
    X, y = entities(60)
    assert Tagger("pos", algorithm=algorithm).fit(X, y).score(map(np.array, X), y) > 0.97


@pytest.mark.parametrize("X", [["a sentence"], [["word", 3]], [[("a", "b", "c")]], [[{"a": 1}]]])
def test_only_words_are_taken(X):
    with pytest.raises(TagloomError, match="sequence 0"):
        Tagger("pos").fit([["a"]], [["x"]]).predict(X)


def test_a_preset_of_format_version_1_opens_and_tampering_is_safe(tmp_path):
    (X, y), path, refused = entities(5), ROOT / "tests/models/preset-v1.tagloom", 0
    assert tagloom.load(path).predict(X) == y
    for data in tampered(path.read_bytes()):
        (tmp_path / "model").write_bytes(data)
        try:
            tagger = tagloom.load(tmp_path / "model")
            assert len(tagger.predict(X)) == 5 and tagger.weights_
        except TagloomError:
            refused += 1
    assert refused > 100


def test_the_command_line_finds_the_words_in_any_layout(tmp_path):
    pairs = [list(zip(*sentence, strict=True)) for sentence in zip(*entities(30), strict=True)]
    numbered = "\n".join(
        "".join(f"{t}\t{word}\t{label}\t-\n" for t, (word, label) in enumerate(rows, 1))
        for rows in pairs
    )
    corpus, model = write(tmp_path / "train", numbered), tmp_path / "model"
    train = ("train", "tagger", corpus, "--features", "ner", "-o", model, "-q")
    assert "column 2 has span labels" in run(*train, status=1)[1]
    run(*train, "--label-column", 2, "--gazetteer", write(tmp_path / "places", "Oslo\n"))
    assert run("tag", "-m", model, stdin="Oslo\nsang\n")[0] == "Oslo\tB-LOC\nsang\tO\n\n"
    assert "a token on each line" in run("tag", "-m", model, stdin="a b c d e f\n", status=1)[1]
    assert run("tag", "-m", model, "--format", "words", stdin="Oslo sang\n")[0].count("\t") == 2
    lines = write(tmp_path / "lines", "".join(" ".join(map("/".join, r)) + "\n" for r in pairs))
    for gold in (corpus, lines):
        assert json.loads(run("evaluate", gold, "-m", model, "--json")[0])["f1"] == 1
