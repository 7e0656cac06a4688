"""Training a segmenter: accuracy, time and memory against python-crfsuite. One thread."""

import copy
import random
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import (
    PEOPLES_DAILY,
    PKU,
    isolated,
    peak_megabytes,
    run_sections,
    seconds,
    sentences,
    show,
)

from tagloom import Segmenter
from tagloom.metrics.words import word_scores

TRACKS = {
    "People's Daily to PKU": (PEOPLES_DAILY, PKU),
    "CTB6": ("ctb6/train.txt", "ctb6/test.txt"),
}
NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


def narrowed(name: str) -> list[list[str]]:
    """The seven templates fold no widths, so both sides get text that is folded already."""
    corpus = sentences(name)
    for words in corpus:
        words[:] = (word.translate(NARROW) for word in words)
    return corpus


def seven_templates(text: str) -> list[list[str]]:
    c = f"\1\1{text}\1\1"
    return [
        [
            *("a" + c[t - 1], "b" + c[t], "c" + c[t + 1]),
            *(
                "d" + c[t - 2 : t],
                "e" + c[t - 1 : t + 1],
                "f" + c[t : t + 2],
                "g" + c[t + 1 : t + 3],
            ),
        ]
        for t in range(2, len(text) + 2)
    ]


def words_from(text: str, labels: list[str]) -> Iterator[str]:
    start = 0
    for end, label in enumerate(labels, 1):
        if label in "ES" or end == len(text):
            yield text[start:end]
            start = end


def train_crfsuite(train: str, test: str, path: str) -> tuple[float, float, float]:
    import pycrfsuite

    corpus, start = narrowed(train), time.perf_counter()
    trainer = pycrfsuite.Trainer("ap", {"max_iterations": 10}, verbose=False)
    for words in corpus:
        labels = "".join("S" if len(w) == 1 else "B" + "M" * (len(w) - 2) + "E" for w in words)
        trainer.append(seven_templates("".join(words)), list(labels))
    trainer.train(path)
    elapsed, peak = time.perf_counter() - start, peak_megabytes()
    tagger, gold = pycrfsuite.Tagger(), narrowed(test)
    tagger.open(path)
    answers = [list(words_from(t, tagger.tag(seven_templates(t)))) for t in map("".join, gold)]
    return elapsed, peak, word_scores(gold, answers).f1


def train_tagloom(train: str, test: str, path: str, settings: Any) -> tuple[float, float, float]:
    read = narrowed if settings else sentences
    corpus, segmenter = read(train), Segmenter(**settings)
    elapsed = seconds(lambda: segmenter.fit(corpus).save(path))
    return elapsed, peak_megabytes(), segmenter.score(read(test))


def training() -> None:
    Segmenter().fit(sentences(PKU)[:20])  # Fill the kernel cache.
    basic = {"features": "basic", "algorithm": "averaged", "max_iter": 10}
    for track, files in TRACKS.items():
        with tempfile.TemporaryDirectory() as folder:
            path = str(Path(folder, "model"))
            results = {
                "CRFsuite `ap`, seven templates, 10 epochs": isolated(train_crfsuite, *files, path),
                "`basic`, `averaged`, 10 epochs": isolated(train_tagloom, *files, path, basic),
                "default settings": isolated(train_tagloom, *files, path, {}),
            }
        peer = next(iter(results.values()))[0]
        rows = [
            (name, t, f"{peer / t:.1f}x", round(mb), 100 * f1)
            for name, (t, mb, f1) in results.items()
        ]
        show(
            f"{track}: from word lists to a saved model",
            ["", "seconds", "speed", "peak MB", "F1"],
            rows,
        )


def corrections() -> None:
    trained = Segmenter().fit(sentences("ctb6/train.txt"))
    pool, test = sentences("ctb6/dev.txt"), sentences("ctb6/test.txt")
    rows = []
    for name, model in {"trained on CTB6": trained, "bundled": Segmenter.pretrained()}.items():
        wrong = [words for words in pool if model.cut("".join(words)) != words]
        before, changes, learnt, elapsed = model.score(test), [], 0, 0.0
        copy.deepcopy(model).partial_fit(wrong[:1])
        for seed in range(10):
            corrected = copy.deepcopy(model)
            for words in random.Random(seed).sample(wrong, 20):
                start = time.perf_counter()
                corrected.partial_fit([words])
                elapsed += time.perf_counter() - start
                learnt += corrected.cut("".join(words)) == words
            changes.append(100 * (corrected.score(test) - before))
        rows.append(
            (name, f"{learnt} of 200", 1000 * elapsed / 200, sum(changes) / 10, min(changes))
        )
    header = ["model", "learnt", "ms each", "mean F1 change", "worst"]
    show("Ten draws of 20 corrections from CTB6 dev, scored on CTB6 test", header, rows)


if __name__ == "__main__":
    run_sections(training, corrections)
