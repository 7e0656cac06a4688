"""The estimator that cuts text into words."""

import dataclasses
import os
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, KeysView, Mapping
from itertools import compress
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np

from tagloom.chain.model import Chain
from tagloom.core import DATA
from tagloom.core.arrays import code_points, offsets_of, text_of
from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.core.inputs import finite_number, items_of
from tagloom.core.progress import Callback
from tagloom.features import lexicon as tiers
from tagloom.features.trie import Trie
from tagloom.features.unicode import is_space
from tagloom.features.user_dictionary import WordRules
from tagloom.formats.dictionary import DictionaryFormat, Entry, read_counts, read_dictionary
from tagloom.formats.model_file import Contents
from tagloom.formats.text import PathLike
from tagloom.learn.online import correct
from tagloom.learn.training import train
from tagloom.metrics.words import WordScores, score_words
from tagloom.tasks.estimator import Estimator
from tagloom.tasks.segmentation import lesson
from tagloom.tasks.segmentation.edits import Edits, checked_word
from tagloom.tasks.segmentation.gold import Gold
from tagloom.tasks.segmentation.model import SegmenterModel
from tagloom.tasks.segmentation.predictor import Predictor, Span
from tagloom.tasks.segmentation.search import (
    EVERY_WORD,
    TOKENS,
    TOKENS_AND_PARTS,
    WORDS_AND_PARTS,
    Search,
)
from tagloom.tasks.segmentation.sharding import sharded_problem

if TYPE_CHECKING:
    from tagloom.tasks.explanation.results import Explanation
    from tagloom.tasks.explanation.summary import Summary

Sentences = Iterable[Iterable[str]]

_ONLY_STR = frozenset([str])


class Segmenter(Estimator):
    """Cuts unspaced text into words, by labelling each character B, M, E or S.

    >>> segmenter = Segmenter().fit([["今天", "下雨"], ["明天", "晴"]])
    >>> segmenter.cut("今天下雨")
    ['今天', '下雨']

    Args:
        features: "basic" is the seven textbook templates. "full" adds width folding, character
            classes, repeats, and the words of the training set and of `lexicon`.
        lexicon: Outside words to use as evidence: a dictionary file, some words, or a mapping
            from words to counts. They are stored in the model.
        fold: Characters that the model should read as others, such as traditional ones as
            simplified. Tokens keep the characters as typed.
        warm_start: Make `fit` go on from the current model, with its features and lexicon.

    docs/training.md describes the trainers' settings.
    """

    kind = "segmenter"
    _unsaved_settings = ("lexicon", "fold")

    def __init__(
        self,
        features: Literal["full", "basic"] = "full",
        *,
        algorithm: str = "margin",
        max_iter: int | None = None,
        margin: float = 60.0,
        c1: float = 0.0,
        c2: float = 1.0,
        tol: float = 3e-5,
        lexicon: PathLike | Iterable[str] | Mapping[str, int] | None = None,
        fold: Mapping[str, str] | None = None,
        early_stopping: bool = False,
        n_iter_no_change: int = 5,
        warm_start: bool = False,
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.features = features
        self.algorithm = algorithm
        self.max_iter = max_iter
        self.margin = margin
        self.c1 = c1
        self.c2 = c2
        self.tol = tol
        self.lexicon = lexicon
        self.fold = fold
        self.early_stopping = early_stopping
        self.n_iter_no_change = n_iter_no_change
        self.warm_start = warm_start
        self.random_state = random_state
        self.n_jobs = n_jobs
        super().__init__()
        self._model: SegmenterModel | None = None
        self._edits = Edits()
        self._predictor: Predictor | None = None
        self._cut: Callable[[str], list[str]] | None = None  # the predictor's

    @classmethod
    def pretrained(cls) -> Self:
        """A fresh copy of the bundled Chinese model."""
        return cls.load(DATA / "chinese.tagloom")

    def fit(
        self,
        sentences: Sentences | Any,
        y: None = None,
        *,
        dev: Sentences | None = None,
        callback: Callback | None = None,
        client: Any = None,
    ) -> Self:
        """Learn from lists of words. `dev` is scored, and `callback` called, after each epoch.

        With a Dask `client` its workers do the work, and `sentences` may be files or a bag.
        """
        require(y is None, "a segmenter learns from lists of words alone; pass dev= by name")
        settings = self._training_settings(dev)
        self._check_place(sentences, dev, client, settings)
        dev_gold = None if dev is None else Gold.of(dev, "the development set")
        if self.warm_start and self._model:
            model = SegmenterModel.from_contents(self._model.contents())
        else:
            model = self._untrained()
        problem = (
            lesson.local_problem(model, sentences, settings)
            if client is None
            else sharded_problem(model, sentences, settings, client)
        )

        def judge(chain: Chain) -> dict[str, float]:
            assert dev_gold
            decoder = dataclasses.replace(model, weights=chain.weights).decoder(WordRules().view())
            return _score(Predictor(decoder), None, dev_gold).headline()

        chain, history = train(problem, settings, judge if dev_gold else None, callback)
        del problem
        model.weights = chain.weights
        model.drop_unused_ngrams()
        with self._lock:
            model.mark_words(self._edits.hints, tiers.HINT)
            self._model, self._predictor, self._cut = model, None, None
            self._end_training(history, settings)
        return self

    def _untrained(self) -> SegmenterModel:
        require(
            self.features in ("full", "basic"),
            f'features must be "full" or "basic", not {excerpt(self.features)}',
        )
        full = self.features == "full"
        require(full or self.lexicon is None, 'a lexicon needs features="full"')
        model = SegmenterModel.untrained(full=full, fold=self.fold)
        if isinstance(self.lexicon, Iterator | KeysView):  # These would not refit or pickle.
            self.lexicon = list(self.lexicon)
        counts = _word_counts(self.lexicon)
        common = np.array(list(counts.values())) >= tiers.COMMON_COUNT
        model.mark_words(counts, tiers.LISTED + tiers.COMMON * common)
        return model

    def partial_fit(self, sentences: Sentences, y: None = None) -> Self:
        """Learn corrections at once, changing as little else as possible.

        An untrained segmenter is trained on them instead.
        """
        if self._model is None:
            return self.fit(sentences, y)
        gold = Gold.of(sentences, "the corrections")
        with self._lock:
            correct(lesson.correction_problem(self._model, gold))
            self._predictor = self._cut = None
            missed = np.flatnonzero(
                self._new_predictor().ends(gold.codes, gold.bounds) != gold.ends
            )
        if len(missed):
            place = text_of(gold.codes[max(0, missed[0] - 3) : missed[0] + 5])
            warnings.warn(
                f"{len(missed)} of these cuts could not be learnt, the first in {place!r}: a text "
                "rule, an edit of the dictionary or another correction stands against it",
                stacklevel=2,
            )
        return self

    def cut(self, text: str, search: bool = False) -> list[str]:
        """The tokens of `text`. Joined, they give `text` back, whitespace included.

        With `search`, each long word is preceded by the shorter known words inside it.
        """
        try:  # On a short text, every look-up and test here would show in the time.
            if search:
                return (self._predictor or self._new_predictor()).searcher(WORDS_AND_PARTS)(text)
            return (self._cut or self._new_cut())(text)
        except TypeError:
            raise _not_text(text) from None

    def cut_batch(self, texts: Iterable[str]) -> list[list[str]]:
        """`cut` for each text."""
        if type(texts) is not list or not _ONLY_STR.issuperset(map(type, texts)):
            texts = list(items_of(texts, "texts", "a list of strings"))
            for number, text in enumerate(texts):
                if not isinstance(text, str):
                    raise TagloomError(f"texts, item {number}: {_not_text(text)}")
            texts = list(map(str.__str__, texts))  # A subclass may have a length of its own.
        return (self._predictor or self._new_predictor()).cut_all(texts, self._jobs)

    def cut_lines(self, text: str) -> str:
        """Each line of `text` with single spaces between its words, and a newline after it.

        This makes no string for each word and runs without the GIL, so it suits bulk work.
        """
        return self.cut_lines_to_utf8(text).decode("utf-8", "surrogatepass")

    def cut_lines_to_utf8(self, text: str) -> bytes:
        """`cut_lines`, ready to be written to a file."""
        if not isinstance(text, str):
            raise _not_text(text)
        lines = text if text[-1:] in "\n" else text + "\n"
        return (self._predictor or self._new_predictor()).spaced(lines)

    def tokenize(self, text: str, search: bool = False) -> list[Span]:
        """As `cut`, but each token is `(word, start, end)`, with `text[start:end] == word`."""
        return self.search(text, TOKENS_AND_PARTS if search else TOKENS)

    def find_words(self, text: str) -> list[Span]:
        """Every known word of two characters or more in `text`, however they overlap."""
        return self.search(text, EVERY_WORD)

    def search(self, text: str, wanted: Search) -> list[Any]:
        """The general form of `tokenize` and `find_words`, for the drop-in."""
        try:
            return (self._predictor or self._new_predictor()).searcher(wanted)(text)
        except TypeError:
            raise _not_text(text) from None

    def word_list(self, words: Collection[str]) -> Trie:
        """Those of some words that the model lacks, in the form that a `Search` takes."""
        model = self._fitted(self._model)
        nodes = model.word_nodes(
            code_points("".join(words)), offsets_of(map(len, words)), add=False
        )
        apart = dataclasses.replace(model, lexicon=Trie())
        apart.mark_words(list(compress(words, model.lexicon.marks[nodes] == 0)), tiers.HINT)
        return apart.lexicon

    def explain(self, text: str, expected: str | Iterable[str] | None = None) -> "Explanation":
        """Why `text` is cut as it is. `expected` is other words, as a list or between spaces."""
        from tagloom.tasks.explanation.segmenting import explain_cut

        with self._lock:
            return explain_cut(self._fitted(self._model), self._edits, self.cut(text), expected)

    def summary(self, top: int = 10) -> "Summary":
        """Settings, sizes, history, transitions, and the `top` features of each label."""
        from tagloom.tasks.explanation.summary import of_segmenter

        with self._lock:
            return of_segmenter(self, self._fitted(self._model), self._edits, top)

    def evaluate(self, sentences: Sentences) -> WordScores:
        """Cut the text of gold sentences, and score the result."""
        gold = Gold.of(sentences, "the gold set")
        return _score(self._predictor or self._new_predictor(), self._model, gold)

    def score(self, sentences: Sentences, y: None = None) -> float:
        """Word F1 on gold sentences."""
        return self.evaluate(sentences).f1

    def add_word(self, word: str, *, tag: str | None = None, hint: bool = False) -> None:
        """Make `word` come out as one token. With `hint`, only tell the model that it is a word."""
        self.add_words({checked_word(word): tag}, hint=hint)

    def add_words(
        self, words: Iterable[str] | Mapping[str, str | None], *, hint: bool = False
    ) -> None:
        """`add_word` for many words, or for a mapping from words to tags."""
        if not isinstance(words, Mapping):
            words = dict.fromkeys(map(checked_word, items_of(words, "words", "a list of strings")))
        with self._lock:
            full = self._model.full if self._model else self.features == "full"
            require(full or not hint, 'hints need a model with features="full"')
            self._edits.add(words, self._model, hint=hint)
            self._predictor = self._cut = None

    @property
    def tags_(self) -> Mapping[str, str]:
        """The tag of each added word that has one."""
        return self._edits.tags

    @property
    def removed_(self) -> KeysView[str]:
        return self._edits.removed.keys()

    def take_edits(self, other: "Segmenter") -> None:
        """Add and remove the words that `other` has had added and removed."""
        self.add_words(other._edits.hints, hint=True)
        self.add_words(other._edits.entries)
        self._remove(list(other._edits.removed))

    def remove_word(self, word: str) -> None:
        """Stop `word` from coming out as one token, whether it was an entry or the model's idea."""
        self._remove([word])

    def _remove(self, words: list[str]) -> None:
        with self._lock:
            self._edits.remove(words, self._model)
            self._predictor = self._cut = None

    def load_dictionary(
        self,
        path: PathLike,
        *,
        hint: bool = False,
        format: DictionaryFormat = "auto",
        encoding: str = "utf-8",
    ) -> None:
        """Add the words of a file that has `word [count] [tag]` or one word on each line."""
        self.add_entries(read_dictionary(path, format, encoding), hint=hint)

    def add_entries(self, entries: Iterable[Entry], *, hint: bool = False) -> None:
        """Add words, each with a count and a tag that may be None.

        As in jieba, a count of 0 removes the word. Other counts do not matter: entries always win.
        """
        last = {word: (count, tag) for word, count, tag in entries}
        self.add_words({word: tag for word, (count, tag) in last.items() if count != 0}, hint=hint)
        self._remove([word for word, (count, _) in last.items() if count == 0])

    def _new_predictor(self) -> Predictor:
        with self._lock:
            model = self._fitted(self._model)
            self._predictor = predictor = Predictor(model.decoder(self._edits.rules.view()))
        return predictor

    def _new_cut(self) -> Callable[[str], list[str]]:
        with self._lock:
            self._cut = cut = (self._predictor or self._new_predictor()).cut
        return cut

    def _contents(self) -> Contents:
        learnt = self._model.contents() if self._model else Contents({}, {})
        return Contents(learnt.fields | self._edits.fields(), learnt.arrays)

    def _restore(self, contents: Contents) -> None:
        self._model = SegmenterModel.from_contents(contents) if contents.arrays else None
        self._edits = Edits.from_contents(contents)


def _score(predictor: Predictor, model: SegmenterModel | None, gold: Gold) -> WordScores:
    ends = predictor.ends(gold.codes, gold.bounds)
    counted, known = ~is_space(gold.codes), None
    if model:
        nodes = model.word_nodes(gold.codes, gold.word_bounds(), add=False)
        known = (model.lexicon.marks[nodes] & tiers.TRAINED != 0)[counted[gold.ends]]
    return score_words(gold.ends[counted], ends[counted], known)


def _word_counts(lexicon: Any) -> Mapping[str, int]:
    if lexicon is None:
        return {}
    if isinstance(lexicon, str | os.PathLike):
        return read_counts(lexicon)
    if not isinstance(lexicon, Mapping):
        return dict.fromkeys(map(checked_word, items_of(lexicon, "lexicon", "some words")), 0)
    for word, count in lexicon.items():
        if finite_number(count) is None:
            raise TagloomError(f"lexicon: the count of {excerpt(word)} is {excerpt(count)}")
    return dict(zip(map(checked_word, lexicon), lexicon.values(), strict=True))


def _not_text(text: object) -> TagloomError:
    advice = "; decode it first" if isinstance(text, bytes) else ""
    return TagloomError(f"text must be a str, not {type(text).__name__}{advice}")
