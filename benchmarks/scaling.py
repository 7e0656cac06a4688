"""Threads, large corpora, and Dask with worker processes on loopback. Linux only."""

import contextlib
import functools
import itertools
import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import (
    CORPORA,
    PEOPLES_DAILY,
    PKU,
    isolated,
    least_costs,
    peak_megabytes,
    process_cost,
    race,
    run_sections,
    seconds,
    sentences,
    show,
    write_text_of,
)
from tagging_data import TASKS, TEMPLATE, load

from tagloom import Segmenter, Tagger, Template, read_columns, read_words
from tagloom.cluster import Files
from tagloom.learn.likelihood import GRADIENT, Likelihood
from tagloom.metrics import span_scores
from tagloom.tasks.tagging import presets
from tagloom.tasks.tagging.lesson import local_lesson
from tagloom.tasks.tagging.model import TaggerModel


def threads() -> None:
    rows = []

    def add(name: str, one: float, two: float) -> None:
        rows.append((name, f"{one:.3f}", f"{two:.3f}", f"{one / two:.2f}x"))

    for task, (train, _) in TASKS.items():
        data = load(train)
        start = TaggerModel.untrained(presets.new_parameters(None, None, None, []))
        read = functools.partial(local_lesson, start, (*data, None), Tagger()._selection(), "lbfgs")
        gradients = (functools.partial(Likelihood(read(1)[1], n), GRADIENT) for n in (1, 2))
        add(f"CRF gradient, {task}", *race(*gradients, rounds=25))
        add(f"features from dicts, {task}", *race(*(functools.partial(read, n) for n in (1, 2))))
    texts = list(map("".join, sentences(PEOPLES_DAILY)))
    segmenters = [Segmenter.pretrained().set_params(n_jobs=n) for n in (1, 2)]
    add("`cut_batch`", *race(*(functools.partial(s.cut_batch, texts) for s in segmenters)))
    rows_of, tags = read_columns(CORPORA / "ud-english-ewt/train.conllu")
    words = [[row[1] for row in rows] for rows in rows_of]
    taggers = [Tagger("pos", n_jobs=n).fit(words, tags) for n in (1, 2)]
    add('`Tagger("pos").predict`', *race(*(functools.partial(t.predict, words) for t in taggers)))
    with tempfile.TemporaryDirectory() as folder:
        write_text_of(text := Path(folder, "text"), 200)
        segment = functools.partial(process_cost, "-m", "tagloom", "segment", text, "--jobs")
        runs = (functools.partial(segment, n, output=Path(folder, "out")) for n in (1, 2))
        add("`tagloom segment`, 200 MB", *(cost.seconds for cost in least_costs(*runs, rounds=5)))
    show("Seconds", ["", "one thread", "two", "speed"], rows)


def memory() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for megabytes in (10, 10, 1000):  # The first fills the kernel cache.
            write_text_of(text := Path(folder, "text"), megabytes)
            cost = process_cost("-m", "tagloom", "segment", text)
            rows.append((f"{megabytes:,} MB", cost.seconds, round(cost.megabytes)))
    show("`tagloom segment`", ["file", "seconds", "peak MB"], rows[1:])


def varied(corpus: list[list[str]], copies: int) -> Iterator[str]:
    """In each copy after the first, a quarter of the Chinese characters trade places at random."""
    text = "".join(" ".join(words) + "\n" for words in corpus)
    characters = sorted(c for c in set(text) if "一" <= c <= "鿿")
    for copy in range(copies):
        chosen = random.Random(copy).sample(characters, len(characters) // 4 if copy else 0)
        yield text.translate(dict(zip(map(ord, chosen), chosen[1:] + chosen[:1], strict=True)))


def fit_file(path: Path) -> tuple[float, float]:
    Segmenter().fit(itertools.islice(read_words(path), 20))  # Load the kernels.
    return seconds(lambda: Segmenter().fit(read_words(path))), peak_megabytes()


def corpus() -> None:
    month, rows = sentences(PEOPLES_DAILY), []
    with tempfile.TemporaryDirectory() as folder:
        for copies in (1, 10):
            text = "".join(varied(month, copies))
            Path(folder, str(copies)).write_text(text, encoding="utf-8")
            text = text.replace(" ", "")
            rows.append([f"{len(text) / 1e6:.1f}M", f"{len(set(itertools.pairwise(text))):,}"])
        runs = (functools.partial(isolated, fit_file, Path(folder, name)) for name in ("1", "10"))
        costs = least_costs(*runs)
    for row, (elapsed, peak) in zip(rows, costs, strict=True):
        row += elapsed, f"{elapsed / costs[0][0]:.1f}x", round(peak)
    header = ["characters", "different pairs", "seconds", "time", "peak MB"]
    show("Training a segmenter from a file, with default settings", header, rows)


@contextlib.contextmanager
def workers() -> Iterator[Any]:
    from distributed import Client

    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client:
        yield client


def timed_fit(model: Any, *data: Any, **options: Any) -> tuple[float, float, int, float]:
    """Seconds in all and for a typical iteration, the iterations, and the loss."""
    ticks = [time.perf_counter()]
    model.fit(*data, callback=lambda _: ticks.append(time.perf_counter()), **options)
    each = statistics.median(b - a for a, b in itertools.pairwise(ticks))
    return time.perf_counter() - ticks[0], each, len(model.history_), model.history_[-1].loss


def bytes_on_loopback() -> int:
    import psutil

    return psutil.net_io_counters(pernic=True)["lo"].bytes_sent


def crf() -> None:
    chunks, month = CORPORA / "conll2000/train.txt", CORPORA / PEOPLES_DAILY
    chunker = functools.partial(Tagger, Template(TEMPLATE), all_possible_states=False, n_jobs=1)
    segmenter = functools.partial(Segmenter, algorithm="lbfgs", n_jobs=1)
    window = Template("B\nU0:%x[-1,0]\nU1:%x[0,0]\nU2:%x[1,0]")
    pos = functools.partial(Tagger, window, all_possible_states=False, n_jobs=1)
    jobs = {
        "POS, People's Daily": (pos, month, lambda: read_columns(month)),
        "chunker, CoNLL-2000": (chunker, chunks, lambda: read_columns(chunks)),
        "segmenter, People's Daily": (segmenter, month, lambda: [read_words(month)]),
    }
    rows = []
    with workers() as client:
        for name, (make, path, read) in jobs.items():
            make(max_iter=1).fit(*read())  # Load the kernels, and count the bytes of setting up.
            traffic = [bytes_on_loopback()]
            make(max_iter=1).fit(path, client=client)
            traffic.append(bytes_on_loopback())

            def alone(make: Any = make, read: Any = read) -> Any:
                data: list[Any] = []
                reading = seconds(lambda: data.extend(read()))
                total, *rest = timed_fit(make(), *data)
                return total + reading, *rest

            def shared(make: Any = make, path: Path = path) -> Any:
                return timed_fit(make(), path, client=client)

            one, two = least_costs(alone, shared, rounds=1)
            sent = (bytes_on_loopback() - traffic[1]) - (traffic[1] - traffic[0])
            for where, fit, traffic in (("one thread", one, ""), ("two workers", two, sent)):
                total, each, count, loss = fit
                megabytes = traffic and f"{traffic / (count - 1) / 1e6:.1f}"
                speed = f"{one[0] / total:.2f}x"
                rows.append((name, where, total, speed, count, f"{each:.3f}", megabytes, loss))
    header = ["model", "", "seconds", "speed", "iterations", "seconds each", "MB each", "loss"]
    show("`lbfgs` from a file", header, rows)


def mixing() -> None:
    rows = []
    with workers() as client:
        for name, train, test in [
            ("segmenter, People's Daily to PKU", PEOPLES_DAILY, PKU),
            ("segmenter, CTB6", "ctb6/train.txt", "ctb6/test.txt"),
        ]:
            alone = Segmenter().fit(sentences(train))
            mixed = Segmenter().fit(Files(CORPORA / train, n_shards=4), client=client)
            rows.append((name, *(100 * model.score(sentences(test)) for model in (alone, mixed))))
        train, (X, y) = (
            CORPORA / "conll2000/train.txt",
            read_columns(CORPORA / "conll2000/test.txt"),
        )
        make = functools.partial(Tagger, Template(TEMPLATE), algorithm="averaged")
        models = (
            make().fit(*read_columns(train)),
            make().fit(Files(train, n_shards=4), client=client),
        )
        scores = (100 * span_scores(y, model.predict(X)).f1 for model in models)
        rows.append(("chunker, CoNLL-2000, `averaged`", *scores))
    show("F1 of the perceptrons", ["model", "one machine", "four shards"], rows)


if __name__ == "__main__":
    run_sections(threads, memory, corpus, crf, mixing)
