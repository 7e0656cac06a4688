"""Turn a segmenter's training data into examples, here or on Dask's workers.

The model gains the words and the n-grams of the data. They get the same numbers either way.
"""

import dataclasses
from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from tagloom.chain import bmes
from tagloom.cluster.files import Files, Piece
from tagloom.core.arrays import Array, batches, offsets_of
from tagloom.core.errors import require
from tagloom.core.rows import Corpus, Examples, LabelSets, Rows
from tagloom.features import characters, lexicon
from tagloom.features.characters import Ngrams
from tagloom.features.pair_index import PairIndex
from tagloom.features.text_rules import count_runs, runs_kept_whole
from tagloom.features.trie import Trie
from tagloom.formats.words import read_sentences
from tagloom.learn.problem import Problem, Settings
from tagloom.learn.sharded import Shard, ShardedProblem, Task
from tagloom.native.threads import stream_map
from tagloom.tasks.segmentation.gold import Gold, parts_of
from tagloom.tasks.segmentation.model import SegmenterModel

_NAME = "the training set"
_CHARACTERS_PER_CALL = 1 << 17
_CHARACTERS_TO_NUMBER = 1 << 13  # at a time, as the index needs room for all that may be new


class _Words(NamedTuple):
    codes: Array
    bounds: Array
    parts: Array  # of the corpus, for each word


def local_problem(model: SegmenterModel, sentences: Any, settings: Settings) -> Problem:
    gold = Gold.of(sentences, _NAME).in_short_sentences()
    model.whole_runs &= runs_kept_whole(count_runs(*gold), len(gold.codes))
    parts = parts_of(gold.fingerprints())
    _add_words(model, _words_of(gold, parts))
    lexicon.keep_some_unknown(model.lexicon.marks)
    examples = examples_of(model, gold, parts, settings.n_jobs)
    del gold  # Peak memory comes later, so each large thing goes as soon as it can.
    _finish(model)
    return Problem(model.chain(), examples, np.ones(len(model.chain().weights), np.bool_))


def correction_problem(model: SegmenterModel, gold: Gold) -> Problem:
    """Only the weights of character pairs may change: they are the narrowest features."""
    parts = np.full(len(gold.bounds) - 1, lexicon.EVERY_PART, np.uint8)
    _add_words(model, _words_of(gold, parts))
    examples = examples_of(model, gold, parts, 1)
    _finish(model)
    return Problem(model.chain(), examples, model.pair_weights(examples))


def sharded_problem(
    model: SegmenterModel, data: Any, settings: Settings, client: Any
) -> ShardedProblem:
    from tagloom.cluster.shards import Source

    golds = Source(client, data, _read_piece).digest(_shard_gold)
    fingerprints, runs, lengths = zip(*golds.fetch(_survey), strict=True)
    require(sum(lengths), f"{_NAME} holds no words")
    model.whole_runs &= runs_kept_whole(np.sum(runs, axis=0), sum(lengths))
    cuts = offsets_of(map(len, fingerprints))[1:-1]
    parts = np.split(parts_of(np.concatenate(fingerprints)), cuts)
    for words in golds.map(_distinct_words, None, parts).fetch(list):
        _add_words(model, words)
    lexicon.keep_some_unknown(model.lexicon.marks)

    # A copy, as the graph may be pickled after this model has moved on.
    words = Trie(*model.lexicon.arrays())
    words_alone = dataclasses.replace(_without_ngrams(model), lexicon=words)
    own, keys, numbers = golds.map(_shard_examples, words_alone, parts), model.ngrams.keys, []
    for theirs in own.fetch(itemgetter(1)):
        keys = keys.with_room(len(theirs))
        numbers.append(keys.numbers(theirs))
    model.ngrams = Ngrams.of(keys)
    _finish(model)
    task = Task(model.chain(), np.ones(len(model.chain().weights), np.bool_), settings)
    return ShardedProblem(task, own.map(_shard, task, list(enumerate(numbers))))


def _words_of(gold: Gold, parts: Array) -> Iterator[_Words]:
    for start, stop in batches(gold.bounds, _CHARACTERS_PER_CALL):
        some = gold.sentences(start, stop)
        bounds = some.word_bounds()
        words_in = np.diff(bounds.searchsorted(some.bounds))
        yield _Words(some.codes, bounds, parts[start:stop].repeat(words_in))


def _add_words(model: SegmenterModel, batches: Iterable[_Words]) -> None:
    for codes, bounds, parts in batches:
        nodes = model.word_nodes(codes, bounds, add=True)
        lexicon.mark_jackknifed(model.lexicon.marks, nodes, parts)


def examples_of(model: SegmenterModel, gold: Gold, parts: Array, n_jobs: int | None) -> Examples:
    """N-grams are numbered in order on this thread. The other attributes may come from any."""
    rows, tables = characters.empty_rows(gold.bounds, full=model.full), model.tables()
    texts = characters.Texts(gold.codes, gold.bounds, parts)

    def numbered() -> Iterator[tuple[int, int]]:
        for first, last in batches(gold.bounds, _CHARACTERS_PER_CALL):
            bounds = gold.bounds[first : last + 1]
            for start, stop in batches(bounds - bounds[0], _CHARACTERS_TO_NUMBER):
                most_new = 2 * (int(bounds[stop] - bounds[start]) + 3 * (stop - start))
                model.ngrams = model.ngrams.with_room(most_new)
                span = first + start, first + stop
                characters.write_ngrams(tables, model.ngrams, texts, span, rows)
            yield first, last

    def describe(span: tuple[int, int]) -> None:
        characters.write_further(tables, texts, span, rows)

    for _ in stream_map(describe, numbered(), n_jobs if model.full else 1):
        pass
    corpus = Corpus(gold.bounds, rows, Rows.none(np.float32))
    return Examples(corpus, LabelSets.exactly(bmes.labels_of(gold.ends)), np.ones(len(parts)))


def _without_ngrams(model: SegmenterModel) -> SegmenterModel:
    return dataclasses.replace(model, ngrams=Ngrams.of(PairIndex.of()), weights=np.empty(0))


def _finish(model: SegmenterModel) -> None:
    lexicon.forget_parts(model.lexicon.marks)
    model.make_room_for_weights()


# What follows runs on the workers.


def _read_piece(files: Files, piece: Piece) -> Iterator[list[str]]:
    sentences = read_sentences(piece.path, files.format, files.encoding, within=piece.lines)
    return (sentence.words for sentence in sentences)


def _shard_gold(sentences: Iterable[Iterable[str]]) -> Gold:
    return Gold.maybe_empty(sentences, _NAME).in_short_sentences()


def _survey(gold: Gold) -> tuple[Array, Array, int]:
    return gold.fingerprints(), count_runs(*gold), len(gold.codes)


def _distinct_words(gold: Gold, _: None, parts: Array) -> list[_Words]:
    """The first occurrence of each word in each part."""
    trie, seen, found = Trie(), PairIndex.of(), []
    for codes, bounds, word_parts in _words_of(gold, parts):
        pairs = np.column_stack([trie.nodes(codes, bounds, add=True), word_parts])
        n_known, seen = seen.size, seen.with_room(len(pairs))
        highest = np.maximum.accumulate(seen.numbers(pairs)[1:]).clip(n_known)
        is_new, lengths = np.diff(highest, prepend=n_known) > 0, np.diff(bounds)
        new = codes[is_new.repeat(lengths)], offsets_of(lengths[is_new]), word_parts[is_new]
        found.append(_Words(*new))
    return found


def _shard_examples(gold: Gold, words: SegmenterModel, parts: Array) -> tuple[Examples, Array]:
    """With n-grams numbered by this shard alone; and those n-grams."""
    model = _without_ngrams(words)
    return examples_of(model, gold, parts, 1), model.ngrams.keys.listed()


def _shard(own: tuple[Examples, Array], task: Task, numbered: tuple[int, Array]) -> Shard:
    (examples, _), (number, ngram_numbers) = own, numbered
    rows = characters.renumbered(examples.corpus.states, ngram_numbers)
    return Shard(number, examples._replace(corpus=examples.corpus._replace(states=rows)), task)
