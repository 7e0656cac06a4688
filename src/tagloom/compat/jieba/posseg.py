"""Words with their parts of speech."""

import functools
from collections.abc import Iterator
from typing import Any

from tagloom.compat.jieba import tokenizer as default
from tagloom.compat.jieba.tokenizer import Tokenizer, decoded
from tagloom.tasks.analysis.analyzer import bundled_tagger
from tagloom.tasks.analysis.pipeline import tags_of

_pos_tagger = functools.cache(functools.partial(bundled_tagger, "pos"))


class pair:
    __slots__ = ("word", "flag")

    def __init__(self, word: str, flag: str) -> None:
        self.word = word
        self.flag = flag

    def __iter__(self) -> Iterator[str]:
        return iter((self.word, self.flag))

    def __str__(self) -> str:
        return f"{self.word}/{self.flag}"

    def __repr__(self) -> str:
        return f"pair({self.word!r}, {self.flag!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, pair) and tuple(self) == tuple(other)

    def __lt__(self, other: "pair") -> bool:
        return self.word < other.word

    def __hash__(self) -> int:
        return hash(self.word)

    def encode(self, encoding: str) -> bytes:
        return str(self).encode(encoding)


class POSTokenizer:
    def __init__(self, tokenizer: Tokenizer | None = None) -> None:
        self.tokenizer = tokenizer or Tokenizer()

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "tokenizer"), name)

    def lcut(self, sentence: str | bytes, HMM: bool = True, use_paddle: bool = False) -> list[pair]:
        segmenter = self.tokenizer.segmenter
        words = segmenter.cut(sentence if type(sentence) is str else decoded(sentence))
        return list(map(pair, words, tags_of(words, _pos_tagger(), segmenter.tags_)))

    def cut(
        self, sentence: str | bytes, HMM: bool = True, use_paddle: bool = False
    ) -> Iterator[pair]:
        yield from self.lcut(sentence)


dt = POSTokenizer(default.dt)
cut, lcut, initialize = dt.cut, dt.lcut, default.dt.initialize
