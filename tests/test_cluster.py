"""Training on real worker processes, on loopback."""

import os
import random
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import dask.bag
import numpy as np
import pytest
from distributed import Client, LocalCluster
from support import ROOT, SENTENCES, chunked, entities, run, write

import tagloom
from tagloom import FeatureFunctions, Segmenter, Tagger, TagloomError, Template
from tagloom.cluster import Files
from tagloom.formats.columns import ColumnFile
from tagloom.formats.words import read_sentences

WORDS = [word for words in SENTENCES for word in words]
CORPUS = [random.Random(seed).choices(WORDS, k=3 + seed % 9) for seed in range(300)]
TEMPLATE = Template("U0:%x[0,0]\nU1:%x[-1,0]\nB\nB1:%x[0,0]")
SETTLED = {"algorithm": "lbfgs", "tol": 1e-7}


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 100}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def columns(X, y):
    return "\n".join(
        "".join(f"{word}\t{label}\n" for word, label in zip(*pair, strict=True))
        for pair in zip(X, y, strict=True)
    )


def assert_same_optimum(ours, alone):
    assert ours.history_[-1].loss == pytest.approx(alone.history_[-1].loss, rel=1e-4)


@pytest.mark.parametrize("n_shards", [1, 2, 3, 7, 40])
@pytest.mark.parametrize("form", ["columns", "words", "conllu"])
def test_shards_hold_every_sentence_once_and_in_order(tmp_path, form, n_shards):
    row = {"columns": "{1}\tX", "conllu": "{0}\t{1}" + "\t_" * 8}.get(form)
    blocks = [
        "\r\n".join(row.format(*pair) for pair in enumerate(words, 1)) + "\r\n" * (1 + k % 2)
        if row
        else " ".join(words)
        for k, words in enumerate(SENTENCES)
    ]
    halves = ["\ufeff" + "\r\n".join(half) for half in (blocks[:5], blocks[5:])]
    files = Files(write(tmp_path / f"{k}.txt", text) for k, text in enumerate(halves))
    shards = files.shards(list(map(files.count_lines, files.paths)), n_shards)
    found = []
    for path, lines in (piece for shard in shards for piece in shard):
        if form == "columns":
            sentences = ColumnFile.open(path, "auto", "utf-8", lines).labelled(1, partial=False)
            found += ([word for (word,) in rows] for rows, _ in sentences)
        else:
            found += (sentence.words for sentence in read_sentences(path, within=lines))
    assert found == SENTENCES


@pytest.mark.parametrize("features", ["basic", "full"])
def test_a_segmenter_has_the_features_and_the_optimum_of_one_machine(client, tmp_path, features):
    path = write(tmp_path / "words.txt", "\n".join(map(" ".join, CORPUS)))
    alone = Segmenter(features, **SETTLED).fit(CORPUS)
    for data in (Files(path, n_shards=5), dask.bag.from_sequence(CORPUS, npartitions=3)):
        ours = Segmenter(features, **SETTLED).fit(data, client=client)
        assert_same_optimum(ours, alone)
        for name in ("ngrams", "lexicon_edges", "lexicon_marks"):
            assert np.array_equal(ours.contents().arrays[name], alone.contents().arrays[name])


@pytest.mark.parametrize(
    "settings",
    [
        {"features": None, "min_count": 2, "all_possible_transitions": False},
        {"features": None, "c1": 0.1, "min_sum": 1.5},
        {"features": "ner", "gazetteers": {"places": ["New Lind"]}},
        {"features": TEMPLATE},
        {"features": TEMPLATE, "all_possible_states": False, "partial": True},
        {"features": FeatureFunctions([lambda y, x, t: x[t].istitle() == (y == "O")])},
    ],
    ids=["dicts", "l1", "preset", "template", "partial", "functions"],
)
def test_a_tagger_has_the_weights_of_one_machine(client, settings):
    X, y = (entities if settings["features"] else chunked)(90)
    # Sorted, the shards meet the labels in different orders, and some never meet them all.
    X, y = map(list, zip(*sorted(zip(X, y, strict=True), key=lambda pair: pair[1]), strict=True))
    if settings.get("partial"):
        y = [[None, *labels[1:-1], {"O", "B-LOC"}] for labels in y[:40]] + y[40:]
    alone = Tagger(**settings | SETTLED).fit(X, y)
    bags = (dask.bag.from_sequence(side, npartitions=6) for side in (X, y))
    ours = Tagger(**settings | SETTLED).fit(*bags, client=client)
    assert_same_optimum(ours, alone)
    assert (ours.classes_, ours.scheme_) == (alone.classes_, alone.scheme_)
    if "c1" not in settings:
        assert ours.weights_ == pytest.approx(alone.weights_, abs=0.02)
    assert ours.predict(X) == alone.predict(X)


def test_training_goes_on_from_a_model_with_new_labels(client):
    X, y = entities(60)
    more = [["Acme", "sang"]] * 5, [["B-ORG", "O"]] * 5
    ours, alone = (Tagger("ner", warm_start=True, **SETTLED).fit(X, y) for _ in range(2))
    assert_same_optimum(ours.fit(*more, client=client), alone.fit(*more))
    assert ours.predict(X[:5] + more[0]) == y[:5] + more[1]


@pytest.mark.parametrize("algorithm", ["perceptron", "averaged", "margin", "pa"])
def test_perceptrons_learn_by_mixing_even_with_empty_shards(client, tmp_path, algorithm):
    X, y = entities(80)
    path = write(tmp_path / "train.txt", columns(X, y) + "\n" * 300)
    tagger = Tagger("ner", algorithm=algorithm).fit(Files(path, n_shards=6), client=client)
    assert tagger.score(*entities(50, seed=1)) > 0.97


@pytest.mark.parametrize("algorithm", ["lbfgs", "margin"])
def test_a_killed_worker_changes_nothing(client, tmp_path, algorithm):
    files = Files(write(tmp_path / "words.txt", "\n".join(map(" ".join, CORPUS))), n_shards=5)
    client.wait_for_workers(2)
    killed = []

    def kill(epoch):
        if epoch.number == 3:
            holder = max(client.has_what().items(), key=lambda held: len(held[1]))[0]
            killed.append(client.run(os.getpid, workers=[holder])[holder])
            os.kill(killed[0], signal.SIGKILL)

    calm, struck = (
        Segmenter(algorithm=algorithm, max_iter=8).fit(files, client=client, callback=callback)
        for callback in (None, kill)
    )
    assert killed[0] not in client.run(os.getpid).values()
    assert struck.history_ == calm.history_
    assert np.array_equal(*(model.contents().arrays["weight_rows"] for model in (calm, struck)))
    client.wait_for_workers(2)


def test_a_lost_scheduler_leaves_the_best_model_so_far(client):
    segmenter, other = Segmenter(), Client(client.scheduler.address, set_as_default=False)
    with pytest.raises(TagloomError, match="scheduler is lost"):
        segmenter.fit(CORPUS, client=other, callback=lambda e: e.number == 3 and other.close())
    assert len(segmenter.history_) == 3
    assert segmenter.score(CORPUS) > 0.9


def test_the_labels_of_one_shard_do_not_make_their_column_doubtful(client, tmp_path):
    write(tmp_path / "a.txt", "EU B-NP B-ORG\nwins B-VP O\n\n" * 3 + "it B-NP O\n\n" * 20)
    tagger = Tagger("ner").fit(tmp_path.glob("*.txt"), client=client)
    assert tagger.classes_ == ["B-ORG", "O"]


def test_faults_name_their_place(client, tmp_path):
    text = columns(*entities(60))
    path = write(tmp_path / "train.txt", text + "one\ttoo\tmany\n")
    bag = dask.bag.from_sequence([["好"], ["好"], ["好", 3], ["好"]], npartitions=2)
    for model, data, message in [
        (Tagger("pos"), path, f"train.txt, line {len(text.splitlines()) + 1}: 3 columns"),
        (Segmenter(), bag, "shard 1: the training set, sentence 0, position 1"),
        (Segmenter(), tmp_path / "missing.txt", "missing.txt: the workers find no regular file"),
        (Segmenter(), write(tmp_path / "blank.txt", "\n\n"), "holds no words"),
        (Tagger("pos"), dask.bag.from_sequence([["a", "b", "c"]]), "a pair of a sequence"),
        (Tagger(), path, 'reads columns through features="pos"'),
        (Segmenter(algorithm="arow"), bag, "arow does not run on a cluster"),
    ]:
        with pytest.raises(TagloomError, match=message):
            model.fit(data, client=client)
    with pytest.raises(TagloomError, match="a file needs a Dask client"):
        Segmenter().fit(Files(path))
    _, said = run(
        "train", "segmenter", path, "-o", tmp_path / "m", "--scheduler", "127.0.0.1:x", status=1
    )
    assert "no Dask scheduler answers" in said
    with pytest.raises(TagloomError, match="must be a Dask Client"):
        Segmenter().fit(bag, client="tcp://127.0.0.1:8786")


def test_the_commands_of_the_manual_train_on_a_cluster(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    page = (ROOT / "docs" / "scaling.md").read_text("utf-8").replace("8786", port)
    commands = re.findall(r"^(dask .*?|tagloom train .*--scheduler.*?)(?:  +#.*)?$", page, re.M)
    *servers, train = (line.split() for line in commands)
    write(tmp_path / "words.txt", "\n".join(map(" ".join, CORPUS)))
    write(tmp_path / "columns.txt", columns(*entities(80)))
    scripts, quiet = (
        Path(sys.executable).parent,
        dict.fromkeys(["stdout", "stderr"], subprocess.DEVNULL),
    )
    started = [subprocess.Popen([scripts / name, *rest], **quiet) for name, *rest in servers]
    try:
        subprocess.run([scripts / train[0], *train[1:]], cwd=tmp_path, check=True)
        tagger = ["train", "tagger", tmp_path / "columns.txt", "-o", tmp_path / "tagger"]
        run(*tagger, "--scheduler", f"127.0.0.1:{port}", "--shards", 3)
        ours = tagloom.load(tmp_path / "tagger")
        run(*tagger)
    finally:
        for server in reversed(started):
            server.terminate()
            server.wait()
    assert tagloom.load(tmp_path / train[train.index("-o") + 1]).score(CORPUS) > 0.99
    alone = tagloom.load(tmp_path / "tagger")
    assert ours.history_[-1].loss == pytest.approx(alone.history_[-1].loss, rel=1e-3)
    assert ours.layout == alone.layout
