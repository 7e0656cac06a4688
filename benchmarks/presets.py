"""`Tagger("pos")` and `Tagger("ner")` from plain words, against LTP and sklearn-crfsuite.

The speed section takes about five minutes, nearly all of them the peers'.
"""

import contextlib
import os
import tempfile
from pathlib import Path
from typing import Any

from harness import CORPORA, PEOPLES_DAILY, race, run_sections, seconds, show

from tagloom import Tagger, read_columns, read_tagged
from tagloom.metrics import label_scores, span_scores

Data = tuple[list[list[str]], list[list[Any]]]

# The preset, the files by part, the names of the three parts, the word's column and the label's.
TASKS = {
    "English EWT, UPOS": ("pos", "ud-english-ewt/{}.conllu", "train dev test", 1, "UPOS"),
    "Chinese UD, XPOS": ("pos", "ud-chinese/{}.conllu", "train dev test", 1, "XPOS"),
    "People's Daily": ("pos", "", "", 0, ""),
    "CoNLL-2002 Spanish": ("ner", "conll2002/esp.{}", "train testa testb", 0, "2"),
    "Resume": ("ner", "resume-ner/{}.bmes", "train dev test", 0, "1"),
    "UNER Chinese": ("ner", "uner-chinese/{}.iob2", "train dev test", 1, "2"),
}


def split(task: str, *, test: bool) -> tuple[Data, Data]:
    """The training set, and the test or the development set."""
    _, pattern, parts, word, label = TASKS[task]
    if not pattern:  # The last tenth is the test set, and the one before it the development set.
        lines = read_tagged(CORPORA / PEOPLES_DAILY)
        start, end = (len(lines) * (tenth + test) // 10 for tenth in (8, 9))
        sides = lines[:start], lines[start:end]
        train, held = (([s.words for s in side], [s.tags for s in side]) for side in sides)
        return train, held
    names = parts.split()[:: 1 + test][:2]
    files = (read_columns(CORPORA / pattern.format(name), label_column=label) for name in names)
    train, held = (([[row[word] for row in rows] for rows in X], y) for X, y in files)
    return train, held


def scored(title: str, *, test: bool) -> None:
    rows = []
    for task, (features, *_) in TASKS.items():
        train, (X, y) = split(task, test=test)
        tagger = Tagger(features, partial=True, n_jobs=1)  # The Chinese treebank lacks some tags.
        Tagger(features, partial=True, max_iter=1).fit(*train)  # Fill the kernel cache.
        elapsed = seconds(lambda t=tagger, d=train: t.fit(*d))
        answers = tagger.predict(X)
        score = (
            span_scores(y, answers).f1 if features == "ner" else label_scores(y, answers).accuracy
        )
        rows.append((task, f"`{features}`", 100 * score, elapsed))
    show(title, ["corpus", "preset", "accuracy, or F1 for `ner`", "seconds to train"], rows)


def development() -> None:
    scored("Default settings, on the sets that they were chosen on", test=False)


def accuracy() -> None:
    scored("Default settings, on the test sets", test=True)


def tutorial_features(words: list[str]) -> list[dict[str, Any]]:
    """The kind that sklearn-crfsuite's tutorial has."""
    items = []
    for t, word in enumerate(words):
        item = {"bias": 1.0, "end3": word[-3:], "end2": word[-2:], "digit": word.isdigit()}
        for at in range(max(t - 1, 0), min(t + 2, len(words))):
            near = words[at]
            item[f"{at - t}:lower"] = near.lower()
            item[f"{at - t}:title"], item[f"{at - t}:upper"] = near.istitle(), near.isupper()
        items.append(item | {"first": t == 0, "last": t == len(words) - 1})
    return items


class Crfsuite:
    def __init__(self, **settings: Any) -> None:
        self._settings = settings

    def fit(self, X: list[list[str]], y: list[list[str]]) -> None:
        from sklearn_crfsuite import CRF

        self._crf = CRF(**self._settings).fit(map(tutorial_features, X), y)

    def predict(self, X: list[list[str]]) -> Any:
        return self._crf.predict(map(tutorial_features, X))


class Ltp:
    def fit(self, X: list[list[str]], y: list[list[str]]) -> None:
        from ltp_extension.perceptron import POSTrainer

        trainer = POSTrainer(sorted({tag for tags in y for tag in tags}))
        trainer.epoch, trainer.verbose = 10, False
        lines = (
            " ".join(map("/".join, zip(*pair, strict=True))) for pair in zip(X, y, strict=True)
        )
        with tempfile.TemporaryDirectory() as folder, silenced():
            Path(folder, "corpus").write_text("\n".join(lines), encoding="utf-8")
            trainer.load_train_data(str(Path(folder, "corpus")))
            self._model = trainer.train()

    def predict(self, X: list[list[str]]) -> Any:
        return self._model.batch_predict(X, False)


@contextlib.contextmanager
def silenced() -> Any:
    saved = os.dup(1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    try:
        yield
    finally:
        os.dup2(saved, 1)


def speed() -> None:
    rows = []
    quickest = {"sklearn-crfsuite, `ap`, 10 epochs": Crfsuite(algorithm="ap", max_iterations=10)}
    tutorial = Crfsuite(c1=0.1, c2=0.1, max_iterations=100, all_possible_transitions=True)
    for task, peers in {
        "People's Daily": {"LTP, 10 epochs": Ltp()} | quickest,
        "English EWT, UPOS": {"sklearn-crfsuite, the tutorial's `lbfgs`": tutorial} | quickest,
    }.items():
        train, (X, y) = split(task, test=True)
        models = {'`Tagger("pos")`': Tagger("pos", n_jobs=1).fit(X, y)} | peers
        fits = [seconds(lambda m=model, d=train: m.fit(*d)) for model in models.values()]
        runs = race(*(lambda m=model, X=X: m.predict(X) for model in models.values()))
        for (name, model), fit, run in zip(models.items(), fits, runs, strict=True):
            score = 100 * label_scores(y, model.predict(X)).accuracy
            rate, ratios = sum(map(len, X)) / run / 1000, (fit / fits[0], run / runs[0])
            rows.append(
                (task, name, score, fit, f"{ratios[0]:.1f}x", round(rate), f"{ratios[1]:.1f}x")
            )
    header = [
        "corpus",
        "",
        "accuracy",
        "seconds to train",
        "ours is",
        "thousand words/s",
        "ours is",
    ]
    show("POS tagging from plain words, one thread", header, rows)


if __name__ == "__main__":
    run_sections(development, accuracy, speed)
