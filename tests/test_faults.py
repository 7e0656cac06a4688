"""Interrupts, full disks, threads, processes and limits: nothing is lost."""

import multiprocessing
import os
import resource
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import SENTENCES, chunked, command, entities, run, write

import tagloom
from tagloom import Analyzer, Classifier, Tagger, TagloomError, Template

CORPUS = "".join(" ".join(words) + "\n" for words in SENTENCES)


def stop_at(count):
    seen = []

    def callback(epoch):
        seen.append(epoch)
        if len(seen) == count:
            raise KeyboardInterrupt

    return callback


@pytest.mark.parametrize("algorithm", ["lbfgs", "iis"])
def test_an_interrupted_crf_resumes_to_the_same_optimum(algorithm, tmp_path):
    X, y = [[["a"], ["b"]], [["a"], ["a"]], [["b"]]], [["x", "y"], ["x", "y"], ["x"]]
    whole, broken = (Tagger(algorithm=algorithm, tol=1e-9) for _ in range(2))
    with pytest.raises(KeyboardInterrupt):
        broken.fit(X, y, callback=stop_at(2))
    broken.save(tmp_path / "model")
    resumed = tagloom.load(tmp_path / "model").set_params(warm_start=True).fit(X, y)
    assert len(broken.history_) == 2
    assert resumed.weights_ == pytest.approx(whole.fit(X, y).weights_, abs=1e-3)


def test_an_interrupt_keeps_the_best_on_the_development_set():
    X, y = chunked(30)
    settings = {"algorithm": "perceptron", "scheme": None, "dropout": 0.9}  # It never settles.
    dev, tagger = (X, y), Tagger(max_iter=99, **settings)
    with pytest.raises(KeyboardInterrupt):
        tagger.fit(X, y, dev=dev, callback=stop_at(30))
    scores = [epoch.dev["accuracy"] for epoch in tagger.history_]
    assert tagger.score(*dev) == max(scores) > scores[-1]


@pytest.mark.parametrize("count", [2, 22, 37])
def test_an_interrupted_analyzer_can_be_resumed(count):
    lines, analyzer = ["小林/nr 去/v 杭州/ns", "她/r 看/v 书/n"], Analyzer()
    with pytest.raises(KeyboardInterrupt):
        analyzer.fit(lines, callback=stop_at(count))
    assert analyzer.set_params(warm_start=True).fit(lines).score(lines) == 1


@pytest.mark.parametrize("earlier", [False, True])
def test_ctrl_c_saves_beside_an_earlier_model(tmp_path, earlier):
    corpus, model = write(tmp_path / "corpus", CORPUS * 300), tmp_path / "model"
    if earlier:
        write(model, "earlier")
    arguments = command("train", "segmenter", corpus, "-o", model, "--max-iter", 10**9)
    with subprocess.Popen(
        arguments,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        log = process.stderr.read().decode()
    kept = tmp_path / "model.interrupted" if earlier else model
    assert process.returncode == 130 and f"so far is {kept}," in log and "Traceback" not in log
    assert not earlier or model.read_text() == "earlier"
    run("train", "segmenter", corpus, "--resume", kept, "-o", model, "--max-iter", 3, "-q")
    assert tagloom.load(model).score(SENTENCES) == 1


@pytest.mark.parametrize("killed", [False, True])
def test_a_full_disk_or_a_kill_leaves_the_old_file(small, tmp_path, killed):
    small.save(tmp_path / "model")
    before = (tmp_path / "model").read_bytes()
    script = f"""if True:
        import resource, signal, tagloom
        model = tagloom.Segmenter.pretrained()
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if {killed} else signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
        model.save("model")"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.returncode == -signal.SIGXFSZ if killed else b"model: File too large" in done.stderr
    assert (tmp_path / "model").read_bytes() == before


@pytest.mark.parametrize(
    ("redirection", "status"), [("> /dev/full", 1), (">&-", 1), ("<&-", 1), ("2>&-", 0)]
)
def test_streams_that_are_full_or_closed(redirection, status):
    shell = ["sh", "-c", f'"$@" {redirection}', "sh", *command("segment")]
    done = subprocess.run(shell, input="今天\n".encode(), capture_output=True)
    assert done.returncode == status and done.stderr.count(b"\n") == status


def test_threads_read_while_another_learns():
    (words, labels), analyzer = entities(20), Analyzer.pretrained()
    tagger, texts = Tagger("ner").fit(words, labels), list(map(" ".join, words))
    classifier, done = Classifier("text").fit(texts, [y[0] for y in labels]), threading.Event()

    def read():
        while not done.is_set():
            assert len(tagger.predict(words)) == len(classifier.predict(texts)) == 20
            assert "".join(token.text for token in analyzer.analyze(CORPUS).tokens) == CORPUS

    with ThreadPoolExecutor(2) as pool:
        readers = [pool.submit(read) for _ in range(2)]
        try:
            for k in range(4):
                tagger.partial_fit([[f"new{'x' * k}"]], [[f"B-{k}"]])
                classifier.partial_fit([f"new{'x' * k}"], [str(k)])
                analyzer.add_word(f"新词{k}", tag="nz")
                analyzer.partial_fit(f"新{'奇' * k}/tag{k}")
        finally:
            done.set()
    assert [reader.result() for reader in readers] == [None, None]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_works_while_another_thread_holds_the_model(small):
    Tagger(n_jobs=2, max_iter=1).fit(*chunked(3000))  # The parent has used threads.
    holding, forked = threading.Event(), threading.Event()

    def hold():
        with small._lock:
            holding.set()
            forked.wait()

    def child():
        small.add_word("岚语舟")
        Tagger(n_jobs=2, max_iter=1).fit(*chunked(3000))
        os._exit(small.cut("岚语舟") != ["岚语舟"])

    threading.Thread(target=hold).start()
    holding.wait()
    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    forked.set()
    process.join(120)
    assert process.exitcode == 0


def test_two_processes_compile_at_once(tmp_path):
    script = "import tagloom; print(tagloom.Segmenter.pretrained().tokenize('ab'))"
    options = {"env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, "stdout": subprocess.PIPE}
    both = [subprocess.Popen([sys.executable, "-c", script], **options) for _ in range(2)]
    outputs = [process.communicate()[0] for process in both]
    outputs.append(subprocess.run([sys.executable, "-c", script], **options).stdout)
    assert outputs == [b"[('ab', 0, 2)]\n"] * 3


def test_the_word_column_as_label_is_refused_under_a_memory_cap(tmp_path):
    corpus = write(
        tmp_path / "corpus", "".join(f"N w{k}\n" + "\n" * (k % 2) for k in range(50_000))
    )
    done = subprocess.run(
        command("train", "tagger", corpus, "-o", tmp_path / "model"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30)),
        capture_output=True,
    )
    assert b"corpus, line 3001: column 1 has over 2000 different labels" in done.stderr


def test_limits():
    tagger = Tagger().fit(*chunked(2))
    wide = [[[f"{k}"] for k in range(2000)]]
    for action, message in [
        (lambda: tagger.predict_nbest([[{}]], 10**9), "from 1 to 10000"),
        (lambda: Template("U:%x[0,0]\n" * 10_000), "over 10,000 parts"),
        (lambda: Template('u:%t[0,0,".*.*.*.*x"]'), "at most"),
        (lambda: Tagger(Template("B:%x[0,0]")).fit(wide, [range(2000)]), "over the limit"),
        (lambda: Classifier(multiclass="ovo").fit(wide[0], range(2000)), "200 classes"),
    ]:
        with pytest.raises(TagloomError, match=message):
            action()
