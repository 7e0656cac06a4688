"""The estimator that cuts text, tags its words and finds its entities."""

import copy
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, Self

from tagloom.core import DATA
from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.core.inputs import items_of
from tagloom.core.progress import Callback
from tagloom.formats.model_file import Contents
from tagloom.formats.text import PathLike
from tagloom.tasks.analysis.corpus import (
    FEWEST_TO_JACKKNIFE,
    Columns,
    Sentences,
    jackknifed_tags,
    paired,
    parsed_sentences,
)
from tagloom.tasks.analysis.pipeline import analyses, tags_of
from tagloom.tasks.analysis.results import Analysis, AnalysisScores
from tagloom.tasks.estimator import Estimator
from tagloom.tasks.segmentation.segmenter import Segmenter
from tagloom.tasks.tagging.tagger import Tagger

if TYPE_CHECKING:
    from tagloom.tasks.explanation.results import Explanation
    from tagloom.tasks.explanation.summary import Summary

Parts = tuple[Segmenter, Tagger, Tagger]

STAGES = ("words", "parts of speech", "entities")

_PART_NAMES = ("segmenter", "pos", "entities")
_TEXTS_PER_BATCH = 4000
ENTITY_SETTINGS: dict[str, Any] = {"max_iter": 15, "margin": 60.0}  # With tags, less will do.


class Analyzer(Estimator):
    """A segmenter, a POS tagger and an entity tagger as one.

    >>> analysis = Analyzer().fit(["小林/nr 去/v 杭州/ns"]).analyze("小林去杭州")
    >>> analysis.entities[1]
    Entity(text='杭州', start=3, end=5, label='LOC')

    Args:
        lexicon: A dictionary file. Its words are evidence for cutting, and its tags for tagging.

    The other settings go to all three models. None takes what suits each.
    """

    kind = "analyzer"
    _unsaved_settings = ("lexicon", "fold")

    def __init__(
        self,
        *,
        algorithm: str | None = None,
        max_iter: int | None = None,
        lexicon: PathLike | None = None,
        fold: Mapping[str, str] | None = None,
        early_stopping: bool = False,
        n_iter_no_change: int = 5,
        warm_start: bool = False,
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.algorithm = algorithm
        self.max_iter = max_iter
        self.lexicon = lexicon
        self.fold = fold
        self.early_stopping = early_stopping
        self.n_iter_no_change = n_iter_no_change
        self.warm_start = warm_start
        self.random_state = random_state
        self.n_jobs = n_jobs
        super().__init__()
        self._parts: Parts | None = None

    @classmethod
    def of(cls, segmenter: Segmenter, pos_tagger: Tagger, entity_tagger: Tagger) -> Self:
        """From trained models. The last takes pairs of a word and its tag, and gives IOB2."""
        analyzer = cls()
        analyzer._parts, analyzer.history_ = _checked(segmenter, pos_tagger, entity_tagger), []
        return analyzer

    @classmethod
    def pretrained(cls) -> Self:
        """A fresh copy of the bundled Chinese models."""
        return cls.of(Segmenter.pretrained(), bundled_tagger("pos"), bundled_tagger("entities"))

    @property
    def segmenter_(self) -> Segmenter:
        return self._fitted(self._parts)[0]

    @property
    def pos_tagger_(self) -> Tagger:
        return self._fitted(self._parts)[1]

    @property
    def entity_tagger_(self) -> Tagger:
        return self._fitted(self._parts)[2]

    def fit(
        self,
        sentences: Sentences,
        y: None = None,
        *,
        dev: Sentences | None = None,
        callback: Callback | None = None,
    ) -> Self:
        """Learn from lines of `word/TAG`, or from lists of pairs of a word and its tag."""
        require(y is None, "an analyzer learns from tagged sentences alone; pass dev= by name")
        words, tags, labels = Columns.of(sentences, "the training set")
        held: Any = None if dev is None else Columns.of(dev, "the development set")
        segmenter, pos, ner = parts = self._to_train()
        try:
            segmenter.fit(words, dev=held and held[0], callback=callback)
            pos.fit(words, tags, dev=held and held[:2], callback=callback)
            guesses = tags if pos.warm_start else jackknifed_tags(pos, words, tags)
            ner_dev = held and (paired(held[0], pos.predict(held[0])), held[2])
            ner.fit(paired(words, guesses), labels, dev=ner_dev, callback=callback)
        except KeyboardInterrupt:
            if hasattr(segmenter, "history_"):  # What was not reached gets a start to resume from.
                few = [list(islice(c, FEWEST_TO_JACKKNIFE)) for c in (words, tags, labels)]
                for tagger, data in ((pos, few[:2]), (ner, (paired(*few[:2]), few[2]))):
                    if not hasattr(tagger, "history_"):
                        tagger.set_params(early_stopping=False).fit(*data)
                self._adopt(parts)
            raise
        self._adopt(parts)
        return self

    def _adopt(self, parts: Parts) -> None:
        with self._lock:
            if self._parts:
                parts[0].take_edits(self.segmenter_)
            self._parts, self.history_ = parts, [e for part in parts for e in part.history_]

    def _to_train(self) -> Parts:
        common: dict[str, Any] = self.get_params() | {
            "warm_start": bool(self.warm_start and self._parts)
        }
        lexicon = common.pop("lexicon")
        if self.warm_start and self._parts:
            parts = copy.deepcopy(self._parts)
        else:
            parts = (
                Segmenter(lexicon=lexicon),
                Tagger("pos", gazetteers=lexicon, partial=True),
                Tagger("ner", gazetteers=None, scheme="IOB2", **ENTITY_SETTINGS),
            )
        given = {name: value for name, value in common.items() if value is not None}
        given["random_state"] = self.random_state
        for part in parts:
            part.set_params(**given)
        return parts

    def partial_fit(self, sentences: Sentences | str, y: None = None) -> Self:
        """Learn corrections at once: one line of `word/TAG`, several, or lists of pairs."""
        sentences = sentences.splitlines() if isinstance(sentences, str) else sentences
        with self._lock:
            if self._parts is None:
                return self.fit(sentences, y)
            words, tags, labels = Columns.of(sentences, "the corrections")
            segmenter, pos, ner = self._parts
            pos.partial_fit(words, tags)
            ner.partial_fit(paired(words, tags), labels)
            segmenter.partial_fit(words)
        return self

    def add_word(self, word: str, *, tag: str | None = None, hint: bool = False) -> None:
        """As `Segmenter.add_word`. The word always gets this tag, if one is given."""
        self.segmenter_.add_word(word, tag=tag, hint=hint)

    def remove_word(self, word: str) -> None:
        self.segmenter_.remove_word(word)

    def load_dictionary(self, path: PathLike, **options: Any) -> None:
        """As `Segmenter.load_dictionary`."""
        self.segmenter_.load_dictionary(path, **options)

    def cut(self, text: str, *, search: bool = False) -> list[str]:
        return self.segmenter_.cut(text, search=search)

    def tag(self, tokens: list[str]) -> list[str]:
        """One part of speech for each token of a text that is cut already."""
        segmenter, pos, _ = self._fitted(self._parts)
        tokens = tokens if type(tokens) is list else list(items_of(tokens, "tokens", "a list"))
        for at, token in enumerate(tokens):
            if not isinstance(token, str):
                raise TagloomError(f"tokens, position {at}: expected a str, not {excerpt(token)}")
        return tags_of(tokens, pos, segmenter.tags_)

    def analyze(self, text: str) -> Analysis:
        """The tokens of `cut`, each with its part of speech, and the entities among them."""
        segmenter, pos, ner = self._fitted(self._parts)
        return analyses([text], [segmenter.cut(text)], pos, ner, segmenter.tags_)[0]

    def analyze_batch(self, texts: Iterable[str]) -> list[Analysis]:
        segmenter, pos, ner = self._fitted(self._parts)
        texts = list(items_of(texts, "texts", "a list of strings"))
        cuts, found = segmenter.cut_batch(texts), []
        for start in range(0, len(texts), _TEXTS_PER_BATCH):
            some = slice(start, start + _TEXTS_PER_BATCH)
            found += analyses(texts[some], cuts[some], pos, ner, segmenter.tags_)
        return found

    def set_params(self, /, **settings: Any) -> Self:
        for part in self._parts if self._parts and "n_jobs" in settings else ():
            part.set_params(n_jobs=settings["n_jobs"])
        return super().set_params(**settings)

    def explain(
        self,
        text: str,
        expected: str | Iterable[str] | None = None,
        *,
        stage: Literal["words", "pos", "entities"] = "words",
    ) -> "Explanation":
        """Why one stage decides as it does. `expected` is words, tags, or IOB2 labels of words."""
        from tagloom.tasks.explanation.analyzing import explain_stage

        return explain_stage(self, text, expected, stage)

    def summary(self, top: int = 10) -> "Summary":
        """The summaries of the three models, in `parts`."""
        from tagloom.tasks.explanation.summary import of_parts

        segmenter, pos, ner = self._fitted(self._parts)
        summaries = segmenter.summary(top), pos.summary(top), ner.summary(top)
        return of_parts(self, dict(zip(STAGES, summaries, strict=True)))

    def evaluate(self, sentences: Sentences) -> AnalysisScores:
        """Analyse the text of gold sentences, and score the result by offsets."""
        gold = parsed_sentences(sentences, "the gold set")
        given = self.analyze_batch("".join(sentence.words) for sentence in gold)
        words = self.segmenter_.evaluate(sentence.words for sentence in gold)
        return AnalysisScores.of(words, map(Analysis.of, gold), given)

    def score(self, sentences: Sentences, y: None = None) -> float:
        """The F1 of words with their tags."""
        return self.evaluate(sentences).pos.f1

    def _contents(self) -> Contents:
        parts = zip(_PART_NAMES, self._parts or (), strict=False)
        return Contents.nesting({name: part.contents() for name, part in parts})

    def _restore(self, contents: Contents) -> None:
        if contents.arrays:
            words, pos, ner = map(contents.nested, _PART_NAMES)
            self._parts = _checked(
                Segmenter.from_contents(words), Tagger.from_contents(pos), Tagger.from_contents(ner)
            )


def bundled_tagger(name: str) -> Tagger:
    return Tagger.load(DATA / f"chinese-{name}.tagloom")


def _checked(segmenter: Segmenter, pos: Tagger, ner: Tagger) -> Parts:
    require(
        pos.features in ("pos", "ner") and all(isinstance(tag, str) for tag in pos.classes_),
        "an analyzer needs a POS tagger that takes words and gives strings",
    )
    require(
        ner.features in ("pos", "ner") and ner.scheme_ == "IOB2",
        "an analyzer needs an entity tagger that takes words and keeps to IOB2",
    )
    return segmenter, pos, ner
