"""Threads change no result, and training holds no corpus as Python objects."""

import os
import random
import threading
import tracemalloc

import pytest
from support import SENTENCES, chunked, entities, run, write

from tagloom import Analyzer, Classifier, Segmenter, Tagger, TagloomError, Template
from tagloom.formats import model_file
from tagloom.native.threads import stream_map, thread_count

WORDS = [word for words in SENTENCES for word in words] + ["", " ", "\U0001f600", "a\0"]


def texts(count):
    chooser = random.Random(0)
    return ["".join(chooser.choices(WORDS, k=chooser.randrange(40))) for _ in range(count)]


def saved(model):
    return model_file.pack(model.set_params(n_jobs=None).contents())


def test_the_default_keeps_to_the_affinity_and_to_the_container(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 64)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: set(range(8)), raising=False)
    monkeypatch.setattr("joblib.externals.loky.backend.context._cpu_count_cgroup", lambda n: n)
    assert (thread_count(None, 100), thread_count(-1, 5), thread_count(3, 100)) == (8, 5, 3)
    monkeypatch.setattr("joblib.externals.loky.backend.context._cpu_count_cgroup", lambda n: 2)
    assert thread_count(None, 100) == 2


@pytest.mark.parametrize("in_turn", [False, True])
def test_a_stream_is_read_on_the_calling_thread_and_keeps_its_order(in_turn):
    readers, workers = set(), set()

    def items():
        for number in range(50):
            readers.add(threading.get_ident())
            yield number
        raise OSError("cut short")

    def work(number):
        workers.add(threading.get_ident())
        return number

    results = []
    with pytest.raises(OSError, match="cut short"):
        results.extend(stream_map(work, items(), 4, in_turn=in_turn))
    assert results == list(range(50))
    assert readers == {threading.get_ident()} < workers
    assert len(workers) == 2 or not in_turn


def test_cut_batch_equals_cut(bundled):
    batch = texts(9000)
    assert bundled.set_params(n_jobs=3).cut_batch(batch) == list(map(bundled.cut, batch))
    with pytest.raises(TagloomError, match="n_jobs must be"):
        bundled.set_params(n_jobs="many").cut_batch(batch)


def test_analyze_batch_equals_analyze():
    analyzer, batch = Analyzer.pretrained().set_params(n_jobs=3), texts(1500)
    analyzer.add_word("图书馆", tag="ns")
    assert analyzer.analyze_batch(batch) == list(map(analyzer.analyze, batch))


@pytest.mark.parametrize("features", [None, "ner", Template("U:%x[0,0]\nB\nB1:%x[0,0]")])
def test_a_tagger_learns_and_predicts_alike_on_any_threads(features):
    X, y = (entities if features else chunked)(4000)
    allowed = [[labels[0], *[None] * (len(labels) - 1)] for labels in y]
    taggers = [Tagger(features, algorithm="lbfgs", max_iter=3, n_jobs=n).fit(X, y) for n in (1, 3)]
    one, many = (
        (t.predict(X), t.predict(X, allowed), t.predict_marginals(X), t.predict_nbest(X, 2))
        for t in taggers
    )
    assert one == many
    with pytest.raises(TagloomError, match="sequence 4000, position 0"):
        taggers[1].predict([*X, [3], *X, [4]])
    assert saved(taggers[0]) == saved(taggers[1])


def test_a_segmenter_and_a_classifier_learn_alike_on_any_threads(bundled):
    batch = texts(25_000)
    corpus, classes = bundled.cut_batch(batch), [len(text) % 3 for text in batch]
    assert len({saved(Segmenter(max_iter=1, n_jobs=n).fit(corpus)) for n in (1, 3)}) == 1
    models = [Classifier("text", max_iter=1, n_jobs=n).fit(iter(batch), classes) for n in (1, 3)]
    assert (models[0].decision_function(batch) == models[1].decision_function(batch)).all()
    assert saved(models[0]) == saved(models[1])


@pytest.mark.parametrize("command", ["segment", "analyze"])
def test_commands_write_the_same_on_any_threads(tmp_path, command):
    path = write(tmp_path / "text", os.linesep.join(texts(16_000)))
    one, many = (run(command, path, "--jobs", jobs)[0] for jobs in (1, 3))
    assert one == many
    assert one.count("\n") == 16_000


class Word(str):
    """Counts how many are alive."""

    alive = most = 0

    def __init__(self, _):
        Word.alive += 1
        Word.most = max(Word.most, Word.alive)

    def __del__(self):
        Word.alive -= 1


@pytest.mark.parametrize("kind", ["segmenter", "tagger", "classifier", "analyzer"])
def test_training_lets_go_of_what_it_has_read(kind):
    count, Word.most = 30_000, Word.alive
    sentences = ([Word(word) for word in SENTENCES[k % 9][:4]] for k in range(count))
    if kind == "segmenter":
        Segmenter(max_iter=1).fit(sentences)
    elif kind == "tagger":
        Tagger("pos", max_iter=1).fit(sentences, (list(map(Word, "abab")) for _ in range(count)))
    elif kind == "classifier":
        samples = (word for words in sentences for word in words)
        Classifier("text", max_iter=1).fit(samples, [0, 1] * 2 * count)
    else:
        Analyzer(max_iter=1).fit([(word, "n") for word in words] for words in sentences)
    assert Word.most < 4 * count / 3


def test_the_command_streams_a_column_file(tmp_path):
    from typer.testing import CliRunner

    from tagloom.cli.main import application

    def peak(count):
        path = write(tmp_path / "columns", "some\tB\nwords\tI\nof\tO\nthis\tB\n\n" * count)
        options = ["-o", str(tmp_path / "model"), "--max-iter", "1", "--features", "pos"]
        tracemalloc.start()
        assert (
            CliRunner().invoke(application(), ["train", "tagger", str(path), *options]).exit_code
            == 0
        )
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    _, small, large = map(peak, (10, 10_000, 30_000))
    # A token has about 30 attributes of 4 bytes, in up to three copies. Its objects would add 250.
    assert (large - small) / (4 * 20_000) < 420
