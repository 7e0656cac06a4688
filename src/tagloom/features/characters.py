"""The attributes of each character of a text, for word segmentation.

Seven textbook templates: the characters at −1, 0 and +1, and the four pairs from (−2, −1) to
(+1, +2). Each character or pair has a number n, and owns the attributes from
`FIRST_NGRAM + 4·n`, one for each place that it can take. So one look-up serves several
templates, and their weights share a cache line.

The full set adds five attributes that need no look-up: the classes at −1, 0 and +1, the
pattern of repeated characters, and the reach of each lexicon tier.
"""

from typing import NamedTuple

import numpy as np

from tagloom.core.arrays import Array, within
from tagloom.core.errors import require
from tagloom.core.rows import Rows, require_addressable
from tagloom.features.lexicon import TIER_BITS, measure_reach
from tagloom.features.pair_index import ABSENT, PairIndex, expect, find_at, number
from tagloom.features.trie import WALK_BYTES, TrieView, Walks, begin_walks, carve_walks
from tagloom.features.unicode import CLASS_BITS, CLASS_MASK, N_CODE_POINTS
from tagloom.native.casts import signed, unsigned
from tagloom.native.jit import inline, kernel
from tagloom.native.memory import carve
from tagloom.native.simd import equal, lanes, load, store

PAD = N_CODE_POINTS  # stands around a text and for whitespace; no character has this code
_ALONE = -1  # the first half of a single character's key

_CHARACTER, _PAIR = range(2)
_TEMPLATES = (  # what is read, at which offset it starts, and the place that it takes
    *((_CHARACTER, offset, place) for place, offset in enumerate((-1, 0, 1))),
    *((_PAIR, offset, place) for place, offset in enumerate((-2, -1, 0, 1))),
)
_SPARE_RECORDS = 3  # for the n-grams that reach into a text's padding

N_BASIC, N_FURTHER = len(_TEMPLATES), 5
PLACES = 4
_FIRST_REPEAT = 1 << 3 * CLASS_BITS
_FIRST_REACH = _FIRST_REPEAT + 32
_REACHES = 1 << TIER_BITS
FIRST_NGRAM = _FIRST_REACH + 3 * _REACHES
_SIXTEEN = lanes(16)


class Ngrams(NamedTuple):
    """The numbers of characters and of pairs."""

    keys: PairIndex  # of both: a character is the second half of its key
    characters: Array  # int32: their numbers again, by code, which spares a search

    @classmethod
    def of(cls, index: PairIndex) -> "Ngrams":
        keys, characters = index.listed(), np.zeros(PAD + 1, np.int32)
        singles = np.flatnonzero(keys[:, 0] == _ALONE)
        require(within(keys[singles, 1], 0, PAD), "it has a feature of no character")
        characters[keys[singles, 1]] = singles + 1
        return cls(index, characters)

    def with_room(self, extra: int) -> "Ngrams":
        index = self.keys.with_room(extra)
        return self if index is self.keys else Ngrams.of(index)


class CharacterTables(NamedTuple):
    full: bool
    properties: Array  # see `unicode`
    folds: Array  # int32, for each code point; xor it with this to fold it
    characters: Array  # see `Ngrams`
    buckets: Array  # of the n-grams' `PairIndex`
    lexicon: TrieView


class Observation(NamedTuple):
    """What a text shows. In the first four, character t is at t + 2, amid padding."""

    folded: Array
    classes: Array
    characters: Array  # the first attribute of each character
    pairs: Array  # the first attribute of the pair that starts there
    contexts: Array  # three classes and, above them, the pattern of repeats
    reach: Array
    walks: Walks


# An observation of n characters takes `BYTES_PER_OBSERVED * (n + SLACK)` bytes at most.
BYTES_PER_OBSERVED, SLACK = 6 * 4 + WALK_BYTES, 20


@inline
def carve_observation(block: Array, at: int, length: int) -> Observation:
    folded, at = carve(block, at, length + 20, np.int32)
    classes, at = carve(block, at, length + 20, np.int32)
    characters, at = carve(block, at, length + 4, np.int32)
    pairs, at = carve(block, at, length + 4, np.int32)
    contexts, at = carve(block, at, length + 16, np.int32)
    reach, at = carve(block, at, length + 16, np.int32)
    walks = carve_walks(block, at, length)
    return Observation(folded, classes, characters, pairs, contexts, reach, walks)


@inline
def _fold(tables: CharacterTables, codes: Array, seen: Observation) -> None:
    for t in (0, 1, len(codes) + 2, len(codes) + 3):
        seen.folded[unsigned(t)], seen.classes[unsigned(t)] = PAD, 0
    for t in range(unsigned(len(codes))):
        code, at = np.uint32(codes[t]), t + unsigned(2)
        character_class = tables.properties[code] & CLASS_MASK
        folded = codes[t] ^ tables.folds[code]
        seen.folded[at], seen.classes[at] = folded if character_class else PAD, character_class


@inline
def observe_ngrams(tables: CharacterTables, codes: Array, seen: Observation) -> None:
    _fold(tables, codes, seen)
    for at in range(unsigned(len(codes) + 3)):
        code, following = seen.folded[at], seen.folded[at + unsigned(1)]
        seen.pairs[at] = expect(tables.buckets, code, following)
        seen.characters[at] = FIRST_NGRAM + PLACES * tables.characters[np.uint32(code)]
    if tables.full:  # Meanwhile, the buckets arrive.
        _begin_further(tables, len(codes), seen)
    for at in range(unsigned(len(codes) + 3)):
        code, following = seen.folded[at], seen.folded[at + unsigned(1)]
        pair = find_at(tables.buckets, seen.pairs[at], code, following)
        seen.pairs[at] = FIRST_NGRAM + PLACES * pair


@inline
def _begin_further(tables: CharacterTables, length: int, seen: Observation) -> None:
    folded, classes = seen.folded, seen.classes
    begin_walks(tables.lexicon, folded[2 : length + 2], length, seen.walks)
    for t in range(0, length, 16):
        before, here = load(folded, t + 1, _SIXTEEN), load(folded, t + 2, _SIXTEEN)
        after = load(folded, t + 3, _SIXTEEN)
        context = equal(here, before) + equal(here, after) * 2 + equal(before, after) * 4
        context += equal(here, load(folded, t, _SIXTEEN)) * 8
        context += equal(here, load(folded, t + 4, _SIXTEEN)) * 16
        for offset in range(1, 4):
            context = context * (1 << CLASS_BITS) + load(classes, t + offset, _SIXTEEN)
        store(seen.contexts, t, context)


@inline
def observe_words(tables: CharacterTables, part: int, length: int, seen: Observation) -> None:
    """The step after `observe_ngrams`. `part` is the part of the corpus that must be hidden."""
    if tables.full:
        measure_reach(tables.lexicon, part, seen.folded[2 : length + 2], seen.walks, seen.reach)


@inline
def _near(array: Array, t: int, offset: int) -> int:
    return signed(array[unsigned(t + 2 + offset)])


@inline
def basic_attribute(seen: Observation, t: int, k: int) -> int:
    kind, offset, place = _TEMPLATES[k]
    return _near(seen.pairs if kind == _PAIR else seen.characters, t, offset) + place


@inline
def further_attributes(seen: Observation, t: int) -> tuple[int, ...]:
    context, reach = _near(seen.contexts, t, -2), _near(seen.reach, t, -2)
    return (
        context & _FIRST_REPEAT - 1,
        _FIRST_REPEAT + (context >> 3 * CLASS_BITS),
        _FIRST_REACH + (reach & _REACHES - 1),
        _FIRST_REACH + _REACHES + (reach >> TIER_BITS & _REACHES - 1),
        _FIRST_REACH + 2 * _REACHES + (reach >> 2 * TIER_BITS),
    )


class Texts(NamedTuple):
    codes: Array
    bounds: Array
    parts: Array  # for each text, the part of the corpus whose words it must not see


def empty_rows(bounds: Array, *, full: bool) -> Rows:
    """Room for the rows. Each position has a record: character, pair, further attributes."""
    record = 2 + N_FURTHER * full
    n_records = int(bounds[-1]) + _SPARE_RECORDS * (len(bounds) - 1)
    require_addressable(n_records * record)
    window = [((2 + offset) * record + kind, place) for kind, offset, place in _TEMPLATES]
    window += [(column, 0) for column in range(2, record)]
    offsets, attributes = (
        np.zeros(bounds[-1] + 1, np.uint32),
        np.empty(n_records * record, np.int32),
    )
    return Rows(offsets, attributes, np.empty(0, np.float32), np.array(window, np.int32))


def pair_attributes(rows: Rows) -> Array:
    """The attributes that the pair templates give, at every position."""
    window = rows.window[[k for k, (kind, _, _) in enumerate(_TEMPLATES) if kind == _PAIR]]
    return rows.attributes[rows.offsets[:-1, None] + window[:, 0]] + window[:, 1]


def renumbered(rows: Rows, numbers: Array) -> Rows:
    """A copy in which n-gram n has become `numbers[n]`."""
    records = rows.attributes.reshape(-1, 2 + len(rows.window) - N_BASIC).copy()
    for column in (_CHARACTER, _PAIR):
        own = (records[:, column] - FIRST_NGRAM) // PLACES
        records[:, column] = FIRST_NGRAM + PLACES * numbers[own]
    return rows._replace(attributes=records.ravel())


def write_ngrams(
    tables: CharacterTables, ngrams: Ngrams, texts: Texts, span: tuple[int, int], rows: Rows
) -> None:
    """Number the n-grams of a range of texts, and write them to their records."""
    _write_ngrams(tables, ngrams, texts, span, _room(texts, span), rows)


def write_further(tables: CharacterTables, texts: Texts, span: tuple[int, int], rows: Rows) -> None:
    """Write the rest of those records."""
    if tables.full:
        _write_further(tables, texts, span, _room(texts, span), rows)


def _room(texts: Texts, span: tuple[int, int]) -> Array:
    longest = int(np.diff(texts.bounds[span[0] : span[1] + 1]).max())
    return np.empty(BYTES_PER_OBSERVED * (longest + SLACK), np.uint8)


@kernel
def _write_ngrams(
    tables: CharacterTables, ngrams: Ngrams, texts: Texts, span: tuple[int, int], block: Array,
    rows: Rows,
) -> None:  # fmt: skip
    record = 2 + N_FURTHER * tables.full
    for text in range(*span):
        first, length = texts.bounds[text], texts.bounds[text + 1] - texts.bounds[text]
        seen = carve_observation(block, 0, length)
        records = (first + _SPARE_RECORDS * text) * record
        _fold(tables, texts.codes[first : first + length], seen)
        for t in range(length + _SPARE_RECORDS):
            expect(ngrams.keys.buckets, seen.folded[t], seen.folded[t + 1])
        for t in range(length + _SPARE_RECORDS):
            code, at = seen.folded[t], records + t * record
            if ngrams.characters[code] == ABSENT:
                ngrams.characters[code] = number(ngrams.keys, _ALONE, code)
            pair = number(ngrams.keys, code, seen.folded[t + 1])
            rows.attributes[at + _CHARACTER] = FIRST_NGRAM + PLACES * ngrams.characters[code]
            rows.attributes[at + _PAIR] = FIRST_NGRAM + PLACES * pair
        for t in range(length):
            rows.offsets[first + t] = records + t * record


@kernel
def _write_further(
    tables: CharacterTables, texts: Texts, span: tuple[int, int], block: Array, rows: Rows
) -> None:
    for text in range(*span):
        first, length = texts.bounds[text], texts.bounds[text + 1] - texts.bounds[text]
        seen = carve_observation(block, 0, length)
        _fold(tables, texts.codes[first : first + length], seen)
        _begin_further(tables, length, seen)
        observe_words(tables, texts.parts[text], length, seen)
        for t in range(length):
            for k, attribute in enumerate(further_attributes(seen, t)):
                rows.attributes[rows.offsets[first + t] + 2 + k] = attribute
