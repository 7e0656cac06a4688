"""Turn a segmenter's training data into examples. The model gains its words and n-grams."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from tagloom.chain import bmes
from tagloom.core.arrays import Array, batches
from tagloom.core.rows import Corpus, Examples, LabelSets, Rows
from tagloom.features import characters, lexicon
from tagloom.features.text_rules import count_runs, runs_kept_whole
from tagloom.learn.problem import Problem, Settings
from tagloom.native.threads import stream_map
from tagloom.tasks.segmentation.gold import Gold, parts_of
from tagloom.tasks.segmentation.model import SegmenterModel

NAME = "the training set"
_CHARACTERS_PER_CALL = 1 << 17
_CHARACTERS_TO_NUMBER = 1 << 13  # at a time, as the index needs room for all that may be new


class Words(NamedTuple):
    codes: Array
    bounds: Array
    parts: Array  # of the corpus, for each word


def local_problem(model: SegmenterModel, sentences: Any, settings: Settings) -> Problem:
    gold = Gold.of(sentences, NAME).in_short_sentences()
    model.whole_runs &= runs_kept_whole(count_runs(*gold), len(gold.codes))
    parts = parts_of(gold.fingerprints())
    add_words(model, words_of(gold, parts))
    lexicon.keep_some_unknown(model.lexicon.marks)
    examples = examples_of(model, gold, parts, settings.n_jobs)
    del gold  # Peak memory comes later, so each large thing goes as soon as it can.
    finish(model)
    return Problem(model.chain(), examples, np.ones(len(model.chain().weights), np.bool_))


def correction_problem(model: SegmenterModel, gold: Gold) -> Problem:
    """Only the weights of character pairs may change: they are the narrowest features."""
    parts = np.full(len(gold.bounds) - 1, lexicon.EVERY_PART, np.uint8)
    add_words(model, words_of(gold, parts))
    examples = examples_of(model, gold, parts, 1)
    finish(model)
    return Problem(model.chain(), examples, model.pair_weights(examples))


def words_of(gold: Gold, parts: Array) -> Iterator[Words]:
    for start, stop in batches(gold.bounds, _CHARACTERS_PER_CALL):
        some = gold.sentences(start, stop)
        bounds = some.word_bounds()
        words_in = np.diff(bounds.searchsorted(some.bounds))
        yield Words(some.codes, bounds, parts[start:stop].repeat(words_in))


def add_words(model: SegmenterModel, batches: Iterable[Words]) -> None:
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


def finish(model: SegmenterModel) -> None:
    lexicon.forget_parts(model.lexicon.marks)
    model.make_room_for_weights()
