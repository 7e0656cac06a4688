"""Lists of words as flat arrays: the characters, and which of them end a word."""

import itertools
import zlib
from array import array
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from tagloom.core.arrays import Array, code_points, offsets_of
from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.core.inputs import items_of
from tagloom.features.lexicon import N_PARTS
from tagloom.features.unicode import is_space

_LONGEST_SENTENCE, _PIECE = 150, 100
_WORDS_PER_BATCH = 1 << 13


class Gold(NamedTuple):
    codes: Array
    bounds: Array  # of the sentences; none is empty
    ends: Array  # bool, for each character

    @classmethod
    def of(cls, sentences: Iterable[Iterable[str]], name: str) -> "Gold":
        """Read `sentences` once. `name` is what errors call them."""
        gold = cls.maybe_empty(sentences, name)
        require(len(gold.codes), f"{name} holds no words")
        return gold

    @classmethod
    def maybe_empty(cls, sentences: Iterable[Iterable[str]], name: str) -> "Gold":
        all_codes, all_ends, lengths = bytearray(), bytearray(), array("q")
        for texts, words in _batches(sentences, name):
            codes = code_points("".join(texts))
            ends = np.zeros(len(codes), np.bool_)
            ends[offsets_of(map(len, words)) - 1] = True
            # Cutting sets whitespace apart, so learning does too.
            spaces = np.flatnonzero(is_space(codes))
            ends[spaces] = ends[spaces - 1] = True
            all_codes += codes.data
            all_ends += ends.data
            lengths.extend(map(len, texts))
        bounds = offsets_of(np.array(lengths, np.int64))
        return cls(np.frombuffer(all_codes, np.int32), bounds, np.frombuffer(all_ends, np.bool_))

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

    def fingerprints(self) -> Array:
        """A hash of each sentence, which is the same in every process."""
        codes = self.codes.data
        sentences = (codes[a:b] for a, b in itertools.pairwise(self.bounds.tolist()))
        return np.fromiter(map(zlib.crc32, sentences), np.uint32)


def parts_of(fingerprints: Array) -> Array:
    """Each sentence's tenth of the corpus, from 1. Copies of a sentence share one."""
    _, firsts, copies = np.unique(fingerprints, return_index=True, return_inverse=True)
    ranks = firsts.argsort().argsort()[copies]
    return (ranks * N_PARTS // len(firsts) + 1).astype(np.uint8)


def _batches(
    sentences: Iterable[Iterable[str]], name: str
) -> Iterator[tuple[list[str], list[str]]]:
    """The texts of some sentences that are not empty, and all their words."""
    texts: list[str] = []
    all_words: list[str] = []
    for number, sentence in enumerate(items_of(sentences, name, "a list of sentences")):
        words = sentence
        if type(words) is not list:
            words = list(items_of(sentence, f"{name}, sentence {number}", "a list of words"))
        try:
            text = "".join(words)
        except TypeError:
            at, word = next((at, w) for at, w in enumerate(words) if not isinstance(w, str))
            place = f"{name}, sentence {number}, position {at}"
            raise TagloomError(f"{place}: a word must be a str, not {excerpt(word)}") from None
        if text:
            texts.append(text)
            all_words += words
        if len(all_words) >= _WORDS_PER_BATCH:
            yield texts, all_words
            texts, all_words = [], []
    if texts:
        yield texts, all_words
