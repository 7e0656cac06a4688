"""The inputs of `breadth.py`, and the models that its rows use."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, NamedTuple

import sklearn_crfsuite
from harness import CORPORA, sentences

import tagloom
from tagloom.compat import sklearn_crfsuite as drop_in

TEMPLATE = "U0:%x[0,0]\nU1:%x[-1,0]\nU2:%x[1,0]\nU3:%x[-1,0]/%x[0,0]\nU4:%x[0,0]/%x[1,0]\nB\n"


class Case(NamedTuple):
    feature: str
    interface: str
    peer: str
    ours: Callable[[], object]
    theirs: Callable[[], object]


def window(words: list[str]) -> list[dict[str, str]]:
    """The features of `TEMPLATE`, as a user of CRFsuite makes them."""
    padded = ["<", *words, ">"]
    return [
        {"w": here, "l": left, "r": right, "lw": f"{left}/{here}", "wr": f"{here}/{right}"}
        for left, here, right in zip(padded, words, padded[2:], strict=False)
    ]


def spelling(words: list[str]) -> list[dict[str, Any]]:
    """The same, with the usual affixes and shapes. It is a third of what "pos" makes."""
    return [
        item | {"lower": w.lower(), "s2": w[-2:], "s3": w[-3:], "p2": w[:2], "title": w.istitle()}
        for item, w in zip(window(words), words, strict=True)
    ]


def _words_and_labels(name: str, column: int, count: int | None) -> tuple[Any, Any]:
    X, y = tagloom.read_columns(CORPORA / name)
    return [[row[column] for row in rows] for rows in X[:count]], y[:count]


class Data:
    """Tiny is one sentence to label, or twenty to learn from. The models are the same for both."""

    def __init__(self, is_large: bool) -> None:
        self.is_large = is_large
        to_label, to_learn = (None, None) if is_large else (1, 20)
        self.segmented = sentences("sighan2005/msr_test_gold.utf8")[:to_learn]
        corpus = sentences("ctb6/train.txt") if is_large else self.segmented[3:4]
        self.texts = list(map("".join, corpus))
        self.characters, self.entities = _words_and_labels("resume-ner/train.bmes", 0, to_learn)
        self.words, self.tags = _words_and_labels("ud-english-ewt/dev.conllu", 1, to_learn)
        self.dicts = list(map(window, self.characters))
        self.X, self.y = self.dicts[:to_label], self.entities[:to_label]
        titles = tagloom.read_samples(CORPORA / "thucnews-titles/test.tsv")
        self.titles, self.classes = (side if is_large else side[::500] for side in titles)
        self.to_label = slice(to_label)

    @cached_property
    def crfs(self) -> tuple[Any, Any, Any]:
        """A tagger, the drop-in and the real sklearn-crfsuite, trained alike."""
        characters, y = _words_and_labels("resume-ner/train.bmes", 0, None)
        makers = (
            partial(tagloom.Tagger, max_iter=10, all_possible_transitions=False),
            *(partial(library.CRF, max_iterations=10) for library in (drop_in, sklearn_crfsuite)),
        )
        return tuple(make().fit(list(map(window, characters)), y) for make in makers)

    @cached_property
    def template_tagger(self) -> Any:
        data = _words_and_labels("resume-ner/train.bmes", 0, None)
        features = tagloom.Template(TEMPLATE)
        return tagloom.Tagger(features, max_iter=10, all_possible_states=False).fit(*data)

    @cached_property
    def pos_taggers(self) -> tuple[Any, Any]:
        words, tags = _words_and_labels("ud-english-ewt/test.conllu", 1, None)
        peer = sklearn_crfsuite.CRF("ap", max_iterations=5).fit(list(map(spelling, words)), tags)
        return tagloom.Tagger("pos").fit(words, tags), peer

    @cached_property
    def classifiers(self) -> tuple[Any, Any]:
        data = tagloom.read_samples(CORPORA / "thucnews-titles/train.tsv")
        return tagloom.Classifier("text").fit(*data), text_pipeline().fit(*data)


def text_pipeline(**settings: Any) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import SGDClassifier
    from sklearn.pipeline import make_pipeline

    model = SGDClassifier(**{"loss": "log_loss", "max_iter": 5, "tol": None} | settings)
    return make_pipeline(TfidfVectorizer(analyzer="char", ngram_range=(1, 2)), model)
