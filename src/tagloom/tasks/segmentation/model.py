"""What a segmenter has learnt: n-grams, lexicon and weights, and how they grow and are stored."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from tagloom.chain import bmes
from tagloom.chain.model import Chain, dense_chain, head_size
from tagloom.core.arrays import (
    Array,
    aligned_copy,
    code_points,
    offsets_of,
    within,
)
from tagloom.core.errors import require
from tagloom.core.rows import Examples
from tagloom.features import characters, folding, lexicon
from tagloom.features.characters import FIRST_NGRAM, PAD, PLACES, CharacterTables, Ngrams
from tagloom.features.pair_index import PairIndex
from tagloom.features.text_rules import ALL_RUNS
from tagloom.features.trie import Trie
from tagloom.features.unicode import is_space, unicode
from tagloom.features.user_dictionary import DictionaryView
from tagloom.formats.model_file import Contents
from tagloom.tasks.segmentation.decode import Decoder

_FIRST_NGRAM_WEIGHT = head_size(4) + 4 * FIRST_NGRAM
_NGRAM_WEIGHTS = 4 * PLACES


@dataclass
class SegmenterModel:
    full: bool
    whole_runs: int
    folds: Array  # see `CharacterTables`
    ngrams: Ngrams
    lexicon: Trie
    weights: Array  # covers the whole capacity of `ngrams`, so a reader never indexes past it

    @classmethod
    def untrained(cls, *, full: bool, fold: object) -> "SegmenterModel":
        folds, ngrams = folding.fold_table(fold, widths=full), Ngrams.of(PairIndex.of())
        return cls(full, ALL_RUNS, folds, ngrams, Trie(), _weights_for(ngrams, np.empty(0)))

    def chain(self) -> Chain:
        """The general form of the model. It shares the weights."""
        in_use = self.weights[: _weight_count(self.ngrams.keys.size)]
        return dense_chain(4, 0, np.float32).limited_to(bmes.LEGAL)._replace(weights=in_use)

    def decoder(self, dictionary: DictionaryView) -> Decoder:
        return Decoder(self.weights, self.whole_runs, unicode(), self.tables(), dictionary)

    def tables(self) -> CharacterTables:
        keys, numbers = self.ngrams
        by_code = unicode().properties, self.folds, numbers
        return CharacterTables(self.full, *by_code, keys.buckets, self.lexicon.view())

    def word_nodes(self, codes: Array, bounds: Array, *, add: bool) -> Array:
        """The lexicon's node for each word. It keeps words folded."""
        folded = self.folds[codes]
        folded ^= codes
        folded[is_space(codes)] = PAD
        return self.lexicon.nodes(folded, bounds, add=add)

    def mark_words(self, words: Collection[str], marks: int | Array, *, on: bool = True) -> None:
        if words:
            nodes = self.word_nodes(
                code_points("".join(words)), offsets_of(map(len, words)), add=on
            )
            if on:
                np.bitwise_or.at(self.lexicon.marks, nodes, np.uint8(marks))
            else:
                self.lexicon.marks[nodes] &= ~np.uint8(marks)

    def make_room_for_weights(self) -> None:
        if len(self.weights) < _weight_count(self.ngrams.keys.capacity):
            self.weights = _weights_for(self.ngrams, self.weights)

    def pair_weights(self, examples: Examples) -> Array:
        """A mask of the weights of the character pairs in `examples`: the narrowest features."""
        pairs = characters.pair_attributes(examples.corpus.states)
        mask = np.zeros(len(self.weights), np.bool_)
        mask[head_size(4) :].reshape(-1, 4)[pairs] = True
        return mask

    def drop_unused_ngrams(self) -> None:
        rows = self._ngram_rows()
        used = rows.any(axis=1)
        head = self.weights[: _FIRST_NGRAM_WEIGHT + _NGRAM_WEIGHTS]
        self.ngrams = Ngrams.of(PairIndex.of(self.ngrams.keys.listed()[used]))
        self.weights = _weights_for(self.ngrams, head)
        np.take(
            rows, np.flatnonzero(used), axis=0, out=self._ngram_rows(), mode="clip"
        )  # unbuffered

    def _ngram_rows(self) -> Array:
        rows = self.weights[_FIRST_NGRAM_WEIGHT:].reshape(-1, _NGRAM_WEIGHTS)
        return rows[1 : self.ngrams.keys.size + 1]

    def contents(self) -> Contents:
        rows = self.weights[: _weight_count(self.ngrams.keys.size)].view("V16")
        halves = rows.view(np.uint64)
        nonzero = (halves[::2] | halves[1::2]) != 0
        edges, marks = self.lexicon.arrays()
        arrays = {
            "folds": folding.pairs_of(self.folds),
            "ngrams": self.ngrams.keys.listed(),
            "lexicon_edges": edges,
            "lexicon_marks": marks,
            "nonzero_rows": np.packbits(nonzero),
            "weight_rows": rows[nonzero].view(np.float32).reshape(-1, 4),
        }
        return Contents({"full": self.full, "whole_runs": self.whole_runs}, arrays)

    @classmethod
    def from_contents(cls, contents: Contents) -> "SegmenterModel":
        folds = folding.table_of(contents.array("folds", np.int32, columns=2))
        marks = contents.array("lexicon_marks", np.uint8)
        require(within(marks, 0, 2 * lexicon.HINT - 1), "its lexicon has unknown marks")
        whole_runs = contents.field("whole_runs", int)
        require(0 <= whole_runs <= ALL_RUNS, "it has unknown text rules")

        ngrams = Ngrams.of(PairIndex.of(contents.array("ngrams", np.int32, columns=2)))
        n_rows = _weight_count(ngrams.keys.size) // 4
        nonzero = np.unpackbits(contents.array("nonzero_rows", np.uint8))[:n_rows].view(np.bool_)
        rows = contents.weights("weight_rows", np.float32, columns=4)
        require(
            len(nonzero) == n_rows and np.count_nonzero(nonzero) == len(rows),
            "its weights do not match its features",
        )
        weights = _weights_for(ngrams, np.empty(0))
        weights.view("V16")[np.flatnonzero(nonzero)] = rows.ravel().view("V16")

        words = Trie(contents.array("lexicon_edges", np.int32, columns=2), marks)
        return cls(contents.field("full", bool), whole_runs, folds, ngrams, words, weights)


def _weight_count(n_ngrams: int) -> int:
    return _FIRST_NGRAM_WEIGHT + _NGRAM_WEIGHTS * (n_ngrams + 1)


def _weights_for(ngrams: Ngrams, first: Array) -> Array:
    return aligned_copy(first, size=_weight_count(ngrams.keys.capacity), dtype=np.float32)
