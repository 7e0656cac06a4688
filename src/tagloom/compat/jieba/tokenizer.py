"""`Tokenizer`."""

import functools
import os
from collections.abc import Iterable, Iterator
from typing import IO, Any

from tagloom.core.errors import require
from tagloom.formats.dictionary import parse_dictionary, read_dictionary
from tagloom.formats.text import PathLike
from tagloom.tasks.encoders import chinese_words
from tagloom.tasks.segmentation.predictor import Span
from tagloom.tasks.segmentation.search import TOKENS, Search
from tagloom.tasks.segmentation.segmenter import Segmenter

# jieba lists a token's words of two characters, then those of three, then the token.
_SEARCH_WORDS, _SEARCH_SPANS = (Search(offsets, ((2, 2), (3, 3))) for offsets in (False, True))


def decoded(sentence: Any) -> Any:
    """jieba takes bytes in UTF-8 or, failing that, GBK."""
    if not isinstance(sentence, bytes):
        return sentence
    try:
        return sentence.decode()
    except UnicodeDecodeError:
        return sentence.decode("gb18030")


@functools.cache
def _full_mode() -> Search:
    """It also knows the compounds, such as 清华大学, that the model cuts into parts."""
    listed = [word for words in chinese_words().values() for word in words]
    more = Segmenter.pretrained().word_list(listed)
    return Search(with_offsets=False, overlapping=True, fills_gaps=True, more=more)


class Tokenizer:
    """`HMM` and `use_paddle` are accepted, and change nothing."""

    def __init__(self, dictionary: PathLike | None = None) -> None:
        self.set_dictionary(dictionary)

    def set_dictionary(self, dictionary_path: PathLike | None) -> None:
        """Start afresh, with the words of this file as hints beside the model's own."""
        self.dictionary = dictionary_path
        self._first: dict[str, Segmenter] = {}
        self._segmenter: Segmenter | None = None

    def initialize(self, dictionary: PathLike | None = None) -> Segmenter:
        if dictionary and dictionary != self.dictionary:
            self.set_dictionary(dictionary)
        if (segmenter := self._segmenter) is None:
            segmenter = Segmenter.pretrained()
            if self.dictionary:
                segmenter.load_dictionary(self.dictionary, hint=True, format="jieba")
            # Of threads that race here, all take the first one's. A lock would not survive a fork.
            segmenter = self._segmenter = self._first.setdefault("segmenter", segmenter)
        return segmenter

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
        segmenter = self._segmenter or self.initialize()
        return segmenter.search(text, _full_mode()) if cut_all else segmenter.cut(text)

    def cut(
        self,
        sentence: str | bytes,
        cut_all: bool = False,
        HMM: bool = True,
        use_paddle: bool = False,
    ) -> Iterator[str]:
        yield from self.lcut(sentence, cut_all)

    def lcut_for_search(self, sentence: str | bytes, HMM: bool = True) -> list[str]:
        text = sentence if type(sentence) is str else decoded(sentence)
        return (self._segmenter or self.initialize()).search(text, _SEARCH_WORDS)

    def cut_for_search(self, sentence: str | bytes, HMM: bool = True) -> Iterator[str]:
        yield from self.lcut_for_search(sentence)

    def tokenize(
        self, unicode_sentence: str, mode: str = "default", HMM: bool = True
    ) -> Iterator[Span]:
        wanted = TOKENS if mode == "default" else _SEARCH_SPANS
        yield from (self._segmenter or self.initialize()).search(unicode_sentence, wanted)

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


dt = Tokenizer()
