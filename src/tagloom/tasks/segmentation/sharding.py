"""A segmenter's training data on Dask's workers.

The driver adds each shard's words and n-grams in order, so they get the numbers that one machine
would give them.
"""

import dataclasses
from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import Any

import numpy as np

from tagloom.cluster.files import Files, Piece
from tagloom.core.arrays import Array, offsets_of
from tagloom.core.errors import require
from tagloom.core.rows import Examples
from tagloom.features import characters, lexicon
from tagloom.features.characters import Ngrams
from tagloom.features.pair_index import PairIndex
from tagloom.features.text_rules import count_runs, runs_kept_whole
from tagloom.features.trie import Trie
from tagloom.formats.words import read_sentences
from tagloom.learn.problem import Settings
from tagloom.learn.sharded import Shard, ShardedProblem, Task
from tagloom.tasks.segmentation.gold import Gold, parts_of
from tagloom.tasks.segmentation.lesson import NAME, Words, add_words, examples_of, finish, words_of
from tagloom.tasks.segmentation.model import SegmenterModel


def sharded_problem(
    model: SegmenterModel, data: Any, settings: Settings, client: Any
) -> ShardedProblem:
    from tagloom.cluster.shards import Source

    golds = Source(client, data, _read_piece).digest(_shard_gold)
    fingerprints, runs, lengths = zip(*golds.fetch(_survey), strict=True)
    require(sum(lengths), f"{NAME} holds no words")
    model.whole_runs &= runs_kept_whole(np.sum(runs, axis=0), sum(lengths))
    cuts = offsets_of(map(len, fingerprints))[1:-1]
    parts = np.split(parts_of(np.concatenate(fingerprints)), cuts)
    for words in golds.map(_distinct_words, None, parts).fetch(list):
        add_words(model, words)
    lexicon.keep_some_unknown(model.lexicon.marks)

    # A copy, as the graph may be pickled after this model has moved on.
    words = Trie(*model.lexicon.arrays())
    words_alone = dataclasses.replace(_without_ngrams(model), lexicon=words)
    own, keys, numbers = golds.map(_shard_examples, words_alone, parts), model.ngrams.keys, []
    for theirs in own.fetch(itemgetter(1)):
        keys = keys.with_room(len(theirs))
        numbers.append(keys.numbers(theirs))
    model.ngrams = Ngrams.of(keys)
    finish(model)
    task = Task(model.chain(), np.ones(len(model.chain().weights), np.bool_), settings)
    return ShardedProblem(task, own.map(_shard, task, list(enumerate(numbers))))


def _without_ngrams(model: SegmenterModel) -> SegmenterModel:
    return dataclasses.replace(model, ngrams=Ngrams.of(PairIndex.of()), weights=np.empty(0))


# What follows runs on the workers.


def _read_piece(files: Files, piece: Piece) -> Iterator[list[str]]:
    sentences = read_sentences(piece.path, files.format, files.encoding, within=piece.lines)
    return (sentence.words for sentence in sentences)


def _shard_gold(sentences: Iterable[Iterable[str]]) -> Gold:
    return Gold.maybe_empty(sentences, NAME).in_short_sentences()


def _survey(gold: Gold) -> tuple[Array, Array, int]:
    return gold.fingerprints(), count_runs(*gold), len(gold.codes)


def _distinct_words(gold: Gold, _: None, parts: Array) -> list[Words]:
    """The first occurrence of each word in each part."""
    trie, seen, found = Trie(), PairIndex.of(), []
    for codes, bounds, word_parts in words_of(gold, parts):
        pairs = np.column_stack([trie.nodes(codes, bounds, add=True), word_parts])
        n_known, seen = seen.size, seen.with_room(len(pairs))
        highest = np.maximum.accumulate(seen.numbers(pairs)[1:]).clip(n_known)
        is_new, lengths = np.diff(highest, prepend=n_known) > 0, np.diff(bounds)
        new = codes[is_new.repeat(lengths)], offsets_of(lengths[is_new]), word_parts[is_new]
        found.append(Words(*new))
    return found


def _shard_examples(gold: Gold, words: SegmenterModel, parts: Array) -> tuple[Examples, Array]:
    """With n-grams numbered by this shard alone; and those n-grams."""
    model = _without_ngrams(words)
    return examples_of(model, gold, parts, 1), model.ngrams.keys.listed()


def _shard(own: tuple[Examples, Array], task: Task, numbered: tuple[int, Array]) -> Shard:
    (examples, _), (number, ngram_numbers) = own, numbered
    rows = characters.renumbered(examples.corpus.states, ngram_numbers)
    return Shard(number, examples._replace(corpus=examples.corpus._replace(states=rows)), task)
