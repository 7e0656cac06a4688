"""Lists of words as flat arrays: the characters, and which of them end a word."""

import itertools
from array import array
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tagloom.core.arrays import Array, code_points, offsets_of
from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.core.inputs import items_of
from tagloom.features.lexicon import N_PARTS
from tagloom.features.unicode import is_space

_LONGEST_SENTENCE, _PIECE = 150, 100


class Gold(NamedTuple):
    codes: Array
    bounds: Array  # of the sentences; none is empty
    ends: Array  # bool, for each character

    @classmethod
    def of(cls, sentences: Iterable[Iterable[str]], name: str) -> "Gold":
        """Read `sentences` once. `name` is what errors call them."""
        texts: list[str] = []
        lengths = array("i")
        for number, sentence in enumerate(items_of(sentences, name, "a list of sentences")):
            words = sentence
            if type(words) is not list:
                words = list(items_of(sentence, f"{name}, sentence {number}", "a list of words"))
            try:
                text = "".join(words)
            except TypeError:
                at, word = next((at, w) for at, w in enumerate(words) if not isinstance(w, str))
                raise TagloomError(
                    f"{name}, sentence {number}, position {at}: "
                    f"a word must be a str, not {excerpt(word)}"
                ) from None
            if text:
                texts.append(text)
                lengths.extend(map(len, words))
        require(texts, f"{name} holds no words")

        codes = code_points("".join(texts))
        ends = np.zeros(len(codes), np.bool_)
        ends[np.cumsum(lengths) - 1] = True
        # Cutting sets whitespace apart, so learning does too.
        spaces = np.flatnonzero(is_space(codes))
        ends[spaces] = ends[spaces - 1] = True
        return cls(codes, offsets_of(map(len, texts)), ends)

    def sentences(self, start: int, stop: int) -> "Gold":
        first, last = self.bounds[start], self.bounds[stop]
        bounds = self.bounds[start : stop + 1] - first
        return Gold(self.codes[first:last], bounds, self.ends[first:last])

    def word_bounds(self) -> Array:
        return np.flatnonzero(np.concatenate([[True], self.ends]))

    def in_short_sentences(self) -> "Gold":
        """Cut whole documents at word ends: an online trainer takes one step for each sequence."""
        cuts = [self.bounds]
        for sentence in np.flatnonzero(np.diff(self.bounds) > _LONGEST_SENTENCE):
            first, last = self.bounds[sentence : sentence + 2]
            ends = first + 1 + np.flatnonzero(self.ends[first:last])
            cuts.append(ends[ends.searchsorted(np.arange(first + _PIECE, last, _PIECE))])
        return self._replace(bounds=np.unique(np.concatenate(cuts)))

    def parts(self) -> Array:
        """Each sentence's tenth of the corpus, from 1. Copies of a sentence share one."""
        ranks: dict[int, int] = {}
        texts = (self.codes[a:b].tobytes() for a, b in itertools.pairwise(self.bounds.tolist()))
        rank = np.array([ranks.setdefault(hash(text), len(ranks)) for text in texts])
        return (rank * N_PARTS // len(ranks) + 1).astype(np.uint8)
