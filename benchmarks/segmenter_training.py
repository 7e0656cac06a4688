"""Training a segmenter: accuracy, time and memory against python-crfsuite. One thread.

Each trainer runs in a new process, which imports only its own library.
"""

import copy
import random
import tempfile
import time
import warnings
from collections.abc import Iterator
from functools import partial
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

Result = tuple[float, float, list[list[str]]]  # seconds, peak MB, the cut test set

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


def bmes(words: list[str]) -> list[str]:
    return list("".join("S" if len(w) == 1 else "B" + "M" * (len(w) - 2) + "E" for w in words))


def words_from(text: str, labels: list[str]) -> Iterator[str]:
    start = 0
    for end, label in enumerate(labels, 1):
        if label in "ES" or end == len(text):
            yield text[start:end]
            start = end


def read_spaced(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8") as file:
        return [line.split() for line in file]


def train_crfsuite(train: Path, texts: list[str], path: str) -> Result:
    import pycrfsuite

    corpus, start = read_spaced(train), time.perf_counter()
    trainer = pycrfsuite.Trainer("ap", {"max_iterations": 10}, verbose=False)
    for words in corpus:
        trainer.append(seven_templates("".join(words)), bmes(words))
    trainer.train(path)
    elapsed, peak = time.perf_counter() - start, peak_megabytes()
    tagger = pycrfsuite.Tagger()
    tagger.open(path)
    return elapsed, peak, [list(words_from(t, tagger.tag(seven_templates(t)))) for t in texts]


def train_tagloom(train: Path, texts: list[str], path: str, **settings: Any) -> Result:
    from tagloom import Segmenter

    corpus, segmenter = read_spaced(train), Segmenter(n_jobs=1, **settings)
    elapsed = seconds(lambda: segmenter.fit(corpus).save(path))
    return elapsed, peak_megabytes(), segmenter.cut_batch(texts)


def training() -> None:
    from tagloom import Segmenter
    from tagloom.metrics.words import word_scores

    Segmenter().fit(sentences(PKU)[:20])  # Fill the kernel cache.
    basic = partial(train_tagloom, features="basic", algorithm="averaged", max_iter=10)
    trainers = {
        "CRFsuite `ap`, seven templates, 10 epochs": (train_crfsuite, narrowed),
        "`basic`, `averaged`, 10 epochs": (basic, narrowed),
        "default settings": (train_tagloom, sentences),
    }
    for track, (train, test) in TRACKS.items():
        rows: list[Any] = []
        for name, (trainer, read) in trainers.items():
            with tempfile.TemporaryDirectory() as folder:
                corpus, gold = Path(folder, "corpus"), read(test)
                corpus.write_text("\n".join(map(" ".join, read(train))), encoding="utf-8")
                texts, model = list(map("".join, gold)), str(Path(folder, "model"))
                elapsed, peak, answers = isolated(trainer, corpus, texts, model)
            speed = f"{(rows[0][1] if rows else elapsed) / elapsed:.1f}x"
            rows.append((name, elapsed, speed, round(peak), 100 * word_scores(gold, answers).f1))
        header = ["", "seconds", "speed", "peak MB", "F1"]
        show(f"{track}: from word lists to a saved model", header, rows)


def corrections() -> None:
    from tagloom import Segmenter

    warnings.simplefilter("ignore")  # A few gold cuts go against the text rules.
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
