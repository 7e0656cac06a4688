"""Dicts, templates and feature functions give the features that their peers and docs say."""

import runpy
from collections import Counter, OrderedDict

import numpy as np
import pycrfsuite
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT

import tagloom
from tagloom import FeatureFunctions, Tagger, TagloomError, Template
from tagloom.features import vocabulary
from tagloom.features.items import Items
from tagloom.features.source import batches_of


def named(source, sequence, which=0):
    """The features of each position, as dicts. `which` is 1 for those of edges."""
    (batch,) = batches_of([sequence], "X", "")
    offsets, names, values = source.named_rows(batch)[which]
    names = names.strings()
    pairs = list(zip(names, values if len(values) else [1] * len(names), strict=True))
    rows = [Counter() for _ in sequence]
    for t, row in enumerate(rows):
        for name, value in pairs[offsets[t] : offsets[t + 1]]:
            row[name] += value
    return list(map(dict, rows))


NAMES = st.text("ab:=名 \n", max_size=3) | st.just("long" * 100) | st.just(b"bytes")
NUMBERS = st.booleans() | st.integers(-3, 3) | st.sampled_from([0.5, np.float32(2), np.int64(3)])
LISTS = st.lists(NAMES, max_size=3)
DICTS = st.recursive(
    st.dictionaries(NAMES, NAMES | NUMBERS | LISTS | st.sets(NAMES, max_size=3), max_size=4),
    lambda inner: st.dictionaries(NAMES, inner | NAMES | NUMBERS, max_size=3),
    max_leaves=3,
)


@given(st.lists(DICTS | LISTS | LISTS.map(tuple) | DICTS.map(OrderedDict), min_size=1, max_size=4))
def test_items_mean_what_they_mean_to_crfsuite(sequence):
    summed = [pycrfsuite.ItemSequence([item]).items()[0] for item in sequence]
    for ours, theirs in zip(named(Items(), sequence), summed, strict=True):
        assert ours.keys() == theirs.keys()
    distinct = [item for item in sequence if isinstance(item, dict) and len(item) == 1]
    for item in distinct:  # `items()` shows only the last of a repeated name.
        if not isinstance(*item.values(), list | set | dict):
            assert named(Items(), [item]) == pycrfsuite.ItemSequence([item]).items()


def test_repeats_add_up_and_vectors_get_a_feature_for_each_dimension():
    items = [["a", "a"], {"v": np.array([0.5, -2]), "w": [3.0]}, np.array([1.5, 2.5])]
    expected = [{"a": 2}, {"v:0": 0.5, "v:1": -2, "w:0": 3}, {"0": 1.5, "1": 2.5}]
    assert named(Items(), items) == expected


def test_a_tagger_learns_from_embeddings():
    random = np.random.default_rng(0)
    vectors = random.normal(size=(300, 4, 8)).astype(np.float32)
    X = [[{"vector": vector} for vector in sequence] for sequence in vectors]
    y = np.where(vectors[:, :, 0] > vectors[:, :, 5], "up", "down")
    assert Tagger().fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.95


@pytest.mark.parametrize("value", [None, float("nan"), float("inf"), 10**400, 1j, [1.0, None]])
def test_t3_an_unusable_value_is_placed_and_changes_nothing(value):
    tagger = Tagger().fit([[{"len": 1}, {"len": -1}]], [["a", "b"]])
    before = tagger.weights_
    for learn in (tagger.fit, tagger.partial_fit):
        with pytest.raises(TagloomError, match="sequence 1, position 2: .* feature 'len"):
            learn([[{"new": 1}], [{}, {}, {"len": value}]], [["c"], ["a", "b", "a"]])
    assert tagger.weights_ == before and tagger.classes_ == ["a", "b"]


def test_t7_odd_names_survive(tmp_path):
    names = ["w=\n", "w= ", "w=", "w=a:2", "w=\0", "w=\ud800"]
    tagger = Tagger().fit([[[name] for name in names]], [list("abcdef")])
    tagger.save(tmp_path / "model")
    assert tagloom.load(tmp_path / "model").weights_ == tagger.weights_
    assert list(tagger.weights_) == list(zip(names, "abcdef", strict=True))


def test_names_with_equal_hashes_stay_apart():
    from tagloom.features.names import Names

    words = np.array([1, 2, 3, 0], np.uint64)
    # The hash mixes word by word, so a second word can cancel a difference in the first.
    with np.errstate(over="ignore"):
        mixed = (np.uint64(2) ^ words[[0, 2]]) * np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> np.uint64(29)
    words[3] = mixed[0] ^ words[1] ^ mixed[1]
    with np.errstate(over="ignore"):
        assert len({int(vocabulary.hash_of.py_func(words, at, at + 2)) for at in (0, 2)}) == 1
    names, table = Names(words.view(np.uint8), np.array([0, 2, 4])), vocabulary.Vocabulary()
    for grow in (True, False):
        assert table.numbers(names, grow=grow).tolist() == [1, 2]


ROWS = [["The", "DT"], ["A4-size", "JJ"]]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("U01:%x[-1,0]/%x[0,1]", ["U01:_B-1/DT", "U01:The/JJ"]),
        ("U:%x[-2,1]%x[3,0] #1", ["U:_B-2_B+2 #1", "U:_B-1_B+3 #1"]),
        ("u:%X[0,0]/%x[5,0]  # a comment", ["u:the/_x+4", "u:a4-size/_x+#"]),
        ("u:%x[@1,0]%x[@-1,1]", ["u:TheJJ", "u:TheJJ"]),
        (r'u:%t[0,0,"\d"]%m[0,0,".?.?$"]', ["u:falsehe", "u:trueze"]),
        (r'u:%M[0,0,"^\u.*\L"]%m[0,0,"\p\l*"]', ["u:", "u:a4-"]),
    ],
)
def test_template_lines(line, expected):
    template = Template(f"# a comment\r\n\r\n{line}\r\nB\r\n")
    assert named(template, ROWS) == [{name: 1} for name in expected]


@pytest.mark.parametrize(
    "line", ["U:%x[0]", "U:%y[0,0]", "U:%x[101,0]", "u:%x[@0,0]", 'u:%t[0,0,"*"]', "u:%t[0,0]"]
)
def test_a_bad_template_line_is_named(line):
    with pytest.raises(TagloomError, match="chunk.tpl, line 2"):
        Template(f"U0:%x[0,0]\n{line}", "chunk.tpl")


def test_a_missing_column_is_placed():
    with pytest.raises(TagloomError, match="sequence 0, position 1: .* column 1"):
        Tagger(Template("U:%x[0,1]")).fit([[["a", "b"], ["c"]]], [["x", "y"]])


@pytest.mark.parametrize("algorithm", ["lbfgs", "averaged"])
def test_edge_templates_let_transitions_depend_on_the_input(algorithm):
    words = np.random.default_rng(0).choice(["keep", "flip"], (60, 6))
    X = [["start", *sequence] for sequence in words.tolist()]
    y = [[0, *parities] for parities in (np.cumsum(words == "flip", axis=1) % 2).tolist()]
    plain, edged = (
        Tagger(Template(f"U:%x[0,0]\n{edge}"), algorithm=algorithm).fit(X[:40], y[:40])
        for edge in ("B", "B:%x[0,0]")
    )
    assert plain.score(X[40:], y[40:]) < 0.8 and edged.score(X[40:], y[40:]) == 1
    assert edged.weights_["B:flip", 0, 1] > edged.weights_["B:flip", 0, 0]


def test_which_weights_exist():
    X, y = [["a", "a", "b"]], [["x", "x", "y"]]

    def pairs(features=None, **settings):
        items = X if features else [[[f"U{word}"] for word in X[0]]]
        return {"".join(key) for key in Tagger(features, **settings).fit(items, y).weights_}

    seen, every, template = {"Uax", "Uby"}, {"Uax", "Uay", "Ubx", "Uby"}, Template("U%x[0,0]")
    assert pairs() == seen == pairs(template, all_possible_states=False)
    assert pairs(template) == every == pairs(all_possible_states=True)
    assert pairs(min_count=2) == {"Uax"} and pairs(template, min_count=2) == {"Uax", "Uay"}


def is_short(y, x, i):
    return y == "short" and len(x[i]) < 3


def is_long(y, x, i):
    return (y == "long") * len(x[i]) / 5


def repeats(previous, y, x, i):
    return previous == y and x[i - 1] == x[i]


WORDS = [["a", "a", "lengthy"], ["lengthy", "of"]]
SIZES = [["short", "short", "long"], ["long", "short"]]


def test_functions_have_one_weight_each_and_are_called_once():
    calls = Counter()

    def counted(y, x, i):
        calls[y, tuple(x), i] += 1
        return is_short(y, x, i)

    tagger = Tagger(FeatureFunctions([counted, is_long], [repeats])).fit(WORDS, SIZES)
    assert len(tagger.history_) > 3 and len(calls) == 10 and set(calls.values()) == {1}
    w, x = tagger.weights_, WORDS[0]
    assert len(w) == 3
    for y, score in tagger.predict_nbest([x], 8)[0]:
        expected = sum(
            w["state", 0] * is_short(y[i], x, i)
            + w["state", 1] * is_long(y[i], x, i)
            + w["transition", 0] * (i > 0 and repeats(y[i - 1], y[i], x, i))
            for i in range(3)
        )
        assert score == pytest.approx(expected)


def test_a_model_on_functions_needs_them_again(tmp_path):
    functions, path = FeatureFunctions([is_short, is_long], [repeats]), tmp_path / "model"
    Tagger(functions).fit(WORDS, SIZES).save(path)
    assert tagloom.load(path, features=functions).predict(WORDS) == SIZES
    for wrong in (None, FeatureFunctions([is_long, is_short], [repeats])):
        with pytest.raises(TagloomError, match="features=FeatureFunctions.*is_short"):
            tagloom.load(path, features=wrong)


def test_a_function_that_gives_no_number_is_named():
    with pytest.raises(TagloomError, match="sequence 0, position 0: <lambda> .* None"):
        Tagger(FeatureFunctions([lambda y, x, i: None])).fit(WORDS, SIZES)


def test_the_textbook_example(capsys):
    runpy.run_path(str(ROOT / "examples" / "feature_functions.py"), run_name="__main__")
    lines = capsys.readouterr().out.splitlines()
    losses = [float(line.split()[-1]) for line in lines if line.startswith("iteration")]
    assert len(losses) > 5 and losses == sorted(losses, reverse=True)
    assert sum("0 1 2 3" in line for line in lines) == 4
