"""`Tokenizer`."""

import functools
import os
import threading
from collections.abc import Iterable, Iterator
from typing import IO, Any

from tagloom.core.errors import require
from tagloom.formats.dictionary import parse_dictionary, read_dictionary
from tagloom.formats.text import PathLike
from tagloom.tasks.encoders import chinese_words
from tagloom.tasks.segmentation.predictor import Span
from tagloom.tasks.segmentation.segmenter import Segmenter


def decoded(sentence: Any) -> Any:
    """jieba takes bytes in UTF-8 or, failing that, GBK."""
    if not isinstance(sentence, bytes):
        return sentence
    try:
        return sentence.decode()
    except UnicodeDecodeError:
        return sentence.decode("gb18030")


@functools.cache
def _listed() -> Segmenter:
    """It also knows the compounds, such as 清华大学, that the model cuts into parts."""
    segmenter = Segmenter.pretrained()
    segmenter.add_words([word for words in chinese_words().values() for word in words], hint=True)
    return segmenter


class Tokenizer:
    """`HMM` and `use_paddle` are accepted, and change nothing."""

    def __init__(self, dictionary: PathLike | None = None) -> None:
        self._lock = threading.Lock()
        self.set_dictionary(dictionary)

    def set_dictionary(self, dictionary_path: PathLike | None) -> None:
        """Start afresh, with the words of this file as hints beside the model's own."""
        self.dictionary = dictionary_path
        self._segmenter: Segmenter | None = None

    def initialize(self, dictionary: PathLike | None = None) -> Segmenter:
        with self._lock:
            if dictionary and dictionary != self.dictionary:
                self.set_dictionary(dictionary)
            if self._segmenter is None:
                segmenter = Segmenter.pretrained()
                if self.dictionary:
                    segmenter.load_dictionary(self.dictionary, hint=True, format="jieba")
                self._segmenter = segmenter
            return self._segmenter

    @property
    def segmenter(self) -> Segmenter:
        return self._segmenter or self.initialize()

    def lcut(
        self,
        sentence: str | bytes,
        cut_all: bool = False,
        HMM: bool = True,
        use_paddle: bool = False,
    ) -> list[str]:
        text = sentence if type(sentence) is str else decoded(sentence)
        return (
            self._every_word(text) if cut_all else (self._segmenter or self.initialize()).cut(text)
        )

    def cut(
        self,
        sentence: str | bytes,
        cut_all: bool = False,
        HMM: bool = True,
        use_paddle: bool = False,
    ) -> Iterator[str]:
        yield from self.lcut(sentence, cut_all)

    def _every_word(self, text: str) -> list[str]:
        """The known words, and the tokens that have a character which none of those covers."""
        listed = (
            span for span in _listed().find_words(text) if span[0] not in self.segmenter.removed_
        )
        spans, covered = list({*self.segmenter.find_words(text), *listed}), bytearray(len(text))
        for _, start, end in spans:
            covered[start:end] = b"\1" * (end - start)
        spans += (span for span in self.segmenter.tokenize(text) if 0 in covered[span[1] : span[2]])
        return [word for word, _, _ in sorted(spans, key=lambda span: span[1:])]

    def lcut_for_search(self, sentence: str | bytes, HMM: bool = True) -> list[str]:
        return [word for word, _, _ in self._for_search(decoded(sentence))]

    def cut_for_search(self, sentence: str | bytes, HMM: bool = True) -> Iterator[str]:
        yield from self.lcut_for_search(sentence)

    def _for_search(self, text: str) -> list[Span]:
        """In jieba's order: a token's words of two characters, then of three, then the token."""
        spans = self.segmenter.tokenize(text, search=True)
        ordered: list[Span] = []
        while spans:
            ordered.append(token := spans.pop())
            if spans and spans[-1][1] >= token[1]:
                parts = []
                while spans and spans[-1][1] >= token[1]:
                    parts.append(spans.pop())
                ordered += (part for size in (3, 2) for part in parts if len(part[0]) == size)
        return ordered[::-1]

    def tokenize(
        self, unicode_sentence: str, mode: str = "default", HMM: bool = True
    ) -> Iterator[Span]:
        search = self.segmenter.tokenize if mode == "default" else self._for_search
        yield from search(unicode_sentence)

    def add_word(self, word: str | bytes, freq: int | None = None, tag: str | None = None) -> None:
        """A `freq` of 0 removes the word. With any other it always comes out whole."""
        word = decoded(word)
        if freq is not None and int(freq) == 0:
            self.segmenter.remove_word(word)
        else:
            self.segmenter.add_word(word, tag=tag or self.segmenter.tags_.get(word))

    def del_word(self, word: str | bytes) -> None:
        self.add_word(word, 0)

    def suggest_freq(self, segment: str | Iterable[str], tune: bool = False) -> int:
        """The `freq` that joins a string, which is 1, or that splits several, which is 0."""
        freq = int(isinstance(segment, str | bytes))
        if tune:
            self.add_word(decoded(segment) if freq else "".join(map(decoded, segment)), freq)
        return freq

    def load_userdict(self, f: PathLike | IO[Any]) -> None:
        if isinstance(f, str | os.PathLike):
            entries = read_dictionary(f, "jieba")
        else:
            require(isinstance(f, Iterable), "expected a path or an open file")
            lines = (decoded(line).removeprefix("\ufeff") for line in f)
            entries = parse_dictionary(getattr(f, "name", "the file"), enumerate(lines, 1), "jieba")
        self.segmenter.add_entries(entries)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())


dt = Tokenizer()
