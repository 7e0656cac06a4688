"""CRFsuite's model files, both ways, against the real library."""

import json
import random
from importlib.resources import files

import numpy as np
import pycrfsuite
import pytest
from support import AS_CRFSUITE, FUZZ_RUNS, chunked, entities, run, write

import tagloom
from tagloom import Tagger, TagloomError, Template
from tagloom.tasks.tagging.crfsuite import exported, imported

X, Y = chunked(40)


@pytest.fixture
def theirs(tmp_path):
    trainer = pycrfsuite.Trainer(params={"c1": 0.01}, verbose=False)
    for pair in zip(X, Y, strict=True):
        trainer.append(*pair)
    trainer.train(str(tmp_path / "theirs.crfsuite"))
    return tmp_path / "theirs.crfsuite"


def assert_same_answers(ours, path):
    real = pycrfsuite.Tagger()
    real.open(str(path))
    unseen = chunked(50, seed=1)[0]
    assert ours.predict(unseen) == list(map(real.tag, unseen)) and ours.classes_ == real.labels()
    for x, rows in zip(unseen, ours.predict_marginals(unseen), strict=True):
        real.set(x)
        for t, row in enumerate(rows):
            assert row == pytest.approx({y: real.marginal(y, t) for y in row}, abs=1e-9)


def test_their_file_opens_and_saves_as_ours(theirs, tmp_path):
    tagloom.load(theirs).save(tmp_path / "ours")
    for path in (theirs, tmp_path / "ours"):
        assert_same_answers(tagloom.load(path), theirs)


def test_our_export_opens_in_crfsuite(tmp_path):
    tagger = Tagger(**AS_CRFSUITE).fit(X, Y)
    tagger.export_crfsuite(tmp_path / "model")
    assert_same_answers(tagger, tmp_path / "model")


def test_real_files_are_written_again_byte_for_byte(theirs):
    shipped = (
        files("usaddress") / "usaddr.crfsuite",
        files("pythainlp.corpus") / "han_solo.crfsuite",
    )
    for path in (theirs, *shipped):
        assert exported(imported(path.read_bytes())) == path.read_bytes()


@pytest.mark.parametrize(
    ("tagger", "data", "message"),
    [
        (Tagger(), (X, Y), "train it with start_state=False, scheme=None"),
        (Tagger(Template("U:%x[0,0]"), **AS_CRFSUITE), entities(3), "features=None"),
        (Tagger(**AS_CRFSUITE), ([[["a"], ["b"]]], [[0, 1]]), "labels that are strings"),
        (Tagger(**AS_CRFSUITE), ([[["a"], ["b\0"]]], [["x", "y"]]), "NUL character in 'b"),
    ],
)
def test_a_model_that_does_not_fit_says_why(tagger, data, message, tmp_path):
    with pytest.raises(TagloomError, match=message):
        tagger.fit(*data).export_crfsuite(tmp_path / "model")
    assert not list(tmp_path.iterdir())


def spoilt(data, chooser):
    """A copy with a few integers or bytes changed, or cut short."""
    copy = bytearray(data)
    live = np.flatnonzero(np.frombuffer(data, np.uint8))
    for _ in range(chooser.randint(1, 3)):
        at = int(chooser.choice(live)) if chooser.random() < 0.8 else chooser.randrange(4, 48, 4)
        value = chooser.choice([0, 1, 2, 255, len(data), 2**31, 2**32 - 1, chooser.getrandbits(12)])
        size = chooser.choice([1, 4])
        copy[at : at + size] = value.to_bytes(4, "little")[:size]
    return bytes(copy[: chooser.randrange(len(copy))] if chooser.random() < 0.05 else copy)


def test_a_spoilt_file_is_refused_or_safe(theirs):
    chooser, good, refused = random.Random(0), theirs.read_bytes(), 0
    for _ in range(FUZZ_RUNS):
        theirs.write_bytes(spoilt(good, chooser))
        try:
            assert len(tagloom.load(theirs).predict(X[:1])[0]) == len(X[0])
        except TagloomError as error:
            assert "theirs.crfsuite" in str(error)
            refused += 1
    assert refused > FUZZ_RUNS / 4


def test_the_command_line_reads_crfsuite_models_and_data(theirs, tmp_path):
    data = write(tmp_path / "data", "B-LOC\tword\\:Oslo\ttitle:1\nO\tword\\:met\tsize:0.75\n\n")
    out, _ = run("tag", data, "-m", theirs)
    assert [line.split("\t")[-1] for line in out.splitlines()] == ["B-LOC", "O", ""]
    run("train", "tagger", data, "--format", "crfsuite", "-o", tmp_path / "model", "-q")
    for model in (theirs, tmp_path / "model"):
        assert json.loads(run("evaluate", data, "-m", model, "--json")[0])["f1"] == 1
    assert "takes features" in run("tag", "-m", theirs, stdin="Oslo\n", status=1)[1]
