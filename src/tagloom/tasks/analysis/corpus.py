"""An analyzer's training data, which its three models read one after another."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.core.inputs import in_batches, items_of
from tagloom.core.packed import Packed
from tagloom.formats.tagged import Tagged, parse_tagged
from tagloom.tasks.analysis import entities
from tagloom.tasks.tagging.tagger import Tagger

Sentences = Iterable[str | Tagged | Iterable[tuple[str, str]]]
Column = Packed | list[list[Any]]

FEWEST_TO_JACKKNIFE = 200  # sentences
_SENTENCES_PER_BATCH = 2000


class Columns(NamedTuple):
    words: Packed
    tags: Packed  # None is unknown
    labels: Packed  # of entities

    @classmethod
    def of(cls, sentences: Sentences, name: str) -> "Columns":
        columns = cls(Packed(), Packed(), Packed())
        for sentence in _nonempty(sentences, name):
            columns.words.append(sentence.words)
            columns.tags.append([None if tag == "_" else tag for tag in sentence.tags])
            columns.labels.append(entities.labels_of(sentence))
        return columns


def paired(words: Iterable[list[str]], tags: Iterable[list[Any]]) -> Iterator[list[Any]]:
    for pair in zip(words, tags, strict=True):
        yield [(word, tag or "") for word, tag in zip(*pair, strict=True)]


def jackknifed_tags(pos: Tagger, words: Column, tags: Column) -> Column:
    """Each half's tags by a tagger trained on the other, so that they have the usual mistakes."""
    if len(words) < FEWEST_TO_JACKKNIFE:
        return tags
    twin, guesses = Tagger(**pos.get_params()).set_params(early_stopping=False), Packed()
    halves = (0, len(words) // 2), (len(words) // 2, None)
    for own, other in (halves, halves[::-1]):
        twin.fit(islice(words, *other), islice(tags, *other))
        for batch in in_batches(islice(words, *own), _SENTENCES_PER_BATCH):
            for guess in twin.predict(batch):
                guesses.append(guess)
    return guesses


def parsed_sentences(sentences: Sentences, name: str) -> list[Tagged]:
    return list(_nonempty(sentences, name))


def _nonempty(sentences: Sentences, name: str) -> Iterator[Tagged]:
    has_words = False
    for number, sentence in enumerate(items_of(sentences, name, "a list of sentences")):
        try:
            parsed = _parsed(sentence)
        except TagloomError as error:
            raise TagloomError(f"{name}, sentence {number}: {error}") from None
        if parsed.words:
            has_words = True
            yield parsed
    require(has_words, f"{name} holds no words")


def _parsed(sentence: Any) -> Tagged:
    if isinstance(sentence, Tagged | str):
        return parse_tagged(sentence) if isinstance(sentence, str) else sentence
    parsed = Tagged([], [], [])
    for at, pair in enumerate(items_of(sentence, "it", "word/TAG or a list of pairs")):
        parts = tuple(pair) if isinstance(pair, Iterable) and not isinstance(pair, str) else ()
        if len(parts) != 2 or not all(isinstance(part, str) and part for part in parts):
            raise TagloomError(f"position {at}: expected a word and its tag, not {excerpt(pair)}")
        if not parts[0].isspace():
            parsed.words.append(parts[0])
            parsed.tags.append(parts[1])
    return parsed
