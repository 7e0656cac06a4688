"""A feature source together with the numbers that it has given to attributes, and their storage.

Attributes are numbered from 1, states and edges apart. A trained model never changes its encoder,
so threads may share it; training grows a copy.
"""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np

from tagloom.core import DATA
from tagloom.core.arrays import Array, offsets_of, within
from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.core.inputs import items_of
from tagloom.core.rows import Corpus, Rows
from tagloom.features import folding
from tagloom.features.items import Items
from tagloom.features.names import WORD, Names
from tagloom.features.pair_index import PairIndex
from tagloom.features.source import Batch, NamedRows
from tagloom.features.strings import checked_strings
from tagloom.features.template import Template
from tagloom.features.tokens import tokens_of
from tagloom.features.vocabulary import Vocabulary
from tagloom.features.words import WordFeatures
from tagloom.formats.dictionary import read_gazetteers
from tagloom.formats.model_file import Contents

KINDS = ("state", "edge")


class NameEncoder:
    """For sources that give each attribute a name: dicts and templates."""

    def __init__(self, source: Items | Template, vocabularies: Iterable[Vocabulary] = ()) -> None:
        self.source = source
        self.expected, self.has_transitions = source.expected, source.has_transitions
        self.vocabularies = list(vocabularies) or [Vocabulary(), Vocabulary()]

    @property
    def sizes(self) -> list[int]:
        return [vocabulary.size for vocabulary in self.vocabularies]

    def copy(self) -> Self:
        return type(self)(self.source, (Vocabulary(old.names()) for old in self.vocabularies))

    def corpus(self, batch: Batch, *, grow: bool) -> Corpus:
        def rows(named: NamedRows | None, vocabulary: Vocabulary) -> Rows:
            if named is None:
                return Rows.none(np.float64)
            return Rows(named.offsets, vocabulary.numbers(named.names, grow=grow), named.values)

        return Corpus(batch.bounds, *map(rows, self.source.named_rows(batch), self.vocabularies))

    def absorb(self, other: Any) -> list[Array]:
        """Add the attributes of an encoder like this one. Gives our numbers at its numbers."""
        pairs = zip(self.vocabularies, other.vocabularies, strict=True)
        return [np.insert(ours.numbers(theirs.names(), grow=True), 0, 0) for ours, theirs in pairs]

    def keep(self, kind: int, numbers: Array) -> None:
        """Keep the attributes with these numbers, which must ascend, and number them afresh."""
        self.vocabularies[kind] = self.vocabularies[kind].subset(numbers)

    def names(self, kind: int, numbers: Array) -> list[str]:
        return self.vocabularies[kind].names().strings(numbers - 1)

    def contents(self) -> Contents:
        arrays: dict[str, Array] = {}
        for kind, vocabulary in zip(KINDS, self.vocabularies, strict=True):
            data, starts = vocabulary.names()
            arrays |= {
                f"{kind}_names": data,
                f"{kind}_name_words": np.diff(starts).astype(np.int32),
            }
        if isinstance(self.source, Template):
            return Contents({"template": self.source.text}, arrays)
        return Contents({"ends_at_nul": self.source.ends_at_nul}, arrays)

    @classmethod
    def from_contents(cls, contents: Contents) -> Self:
        vocabularies = []
        for kind in KINDS:
            data = contents.array(f"{kind}_names", np.uint8)
            words = contents.array(f"{kind}_name_words", np.int32)
            require(
                within(words, 0, len(data)) and WORD * words.sum() == len(data),
                "its feature names are malformed",
            )
            vocabularies.append(Vocabulary(Names(data.copy(), offsets_of(words))))
        if "template" in contents.fields:
            return cls(Template(contents.field("template", str)), vocabularies)
        return cls(Items(ends_at_nul=contents.field("ends_at_nul", bool)), vocabularies)


class WordEncoder:
    """For plain words. The patterns are saved, so a preset may change and old models still work."""

    expected = "a list of words"
    has_transitions = True

    def __init__(self, features: WordFeatures) -> None:
        self.features = features

    @classmethod
    def untrained(cls, patterns: str, fold: object, gazetteers: object) -> Self:
        """`patterns` has commas between them."""
        listed = [pattern.strip() for pattern in patterns.split(",")]
        features = WordFeatures(listed, folding.fold_table(fold, widths=True))
        if gazetteers is not None:
            features.learn_lists(_lists(gazetteers))
        return cls(features)

    @property
    def sizes(self) -> list[int]:
        return [self.features.attributes.size, 0]

    def copy(self) -> Self:
        return type(self)(self.features.copy())

    def corpus(self, batch: Batch, *, grow: bool) -> Corpus:
        return self.features.corpus(tokens_of(batch), batch.bounds, grow=grow)

    def absorb(self, other: Any) -> list[Array]:
        return [self.features.absorb(other.features), np.zeros(1, np.int32)]

    def keep(self, kind: int, numbers: Array) -> None:
        self.features.keep(numbers)

    def names(self, kind: int, numbers: Array) -> list[str]:
        return list(map(self.features.name, numbers.tolist()))

    def contents(self) -> Contents:
        features = self.features
        arrays = {
            "folds": folding.pairs_of(features.folds),
            "strings": features.strings.listed(),
            "listed": features.listed,
            "attributes": features.attributes.listed(),
        }
        return Contents({"patterns": features.patterns}, arrays)

    @classmethod
    def from_contents(cls, contents: Contents) -> Self:
        features = WordFeatures(
            contents.strings("patterns"),
            folding.table_of(contents.array("folds", np.int32, columns=2)),
            checked_strings(contents.array("strings", np.int32, columns=2)),
            contents.array("listed", np.uint16).copy(),
            PairIndex.of(contents.array("attributes", np.int32, columns=2)),
        )
        features.check()
        return cls(features)


Encoder = NameEncoder | WordEncoder


def encoder_from(contents: Contents) -> Encoder:
    return (WordEncoder if "patterns" in contents.fields else NameEncoder).from_contents(contents)


def chinese_words() -> dict[str, list[str]]:
    """The bundled gazetteers: common Chinese words, by their tags in jieba's dictionary."""
    table = json.loads((DATA / "chinese-words.json").read_bytes())
    return {tag: words.split() for tag, words in table.items()}


def _lists(gazetteers: Any) -> dict[str, list[str]]:
    if isinstance(gazetteers, str | os.PathLike):
        return read_gazetteers([gazetteers])
    if not isinstance(gazetteers, Mapping):
        raise TagloomError(
            f"gazetteers must be a dict of lists or a file, not {excerpt(gazetteers)}"
        )
    lists = {}
    for name, entries in gazetteers.items():
        require(isinstance(name, str) and name, f"gazetteers: {excerpt(name)} is not a name")
        lists[name] = list(items_of(entries, f"the gazetteer {excerpt(name)}", "a list of entries"))
        for entry in lists[name]:
            if not (isinstance(entry, str) and entry.strip()):
                raise TagloomError(f"the gazetteer {excerpt(name)} has the entry {excerpt(entry)}")
    return lists
