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

from tagloom.core.arrays import Array
from tagloom.features.lexicon import TIER_BITS, measure_reach
from tagloom.features.pair_index import PairIndex, expect, find, number
from tagloom.features.trie import TrieView, Walks
from tagloom.features.unicode import CLASS_BITS, CLASS_MASK, N_CODE_POINTS
from tagloom.native.casts import signed, unsigned
from tagloom.native.jit import inline, kernel
from tagloom.native.memory import carve

PAD = N_CODE_POINTS  # stands around a text and for whitespace; no character has this code
_ALONE = -1  # the first half of a single character's key

N_BASIC, N_FULL = 7, 12
PAIR_COLUMNS = slice(3, 7)
PLACES = 4
_FIRST_REPEAT = 1 << 3 * CLASS_BITS
_FIRST_REACH = _FIRST_REPEAT + 32
_REACHES = 1 << TIER_BITS
FIRST_NGRAM = _FIRST_REACH + 3 * _REACHES


class CharacterTables(NamedTuple):
    full: bool
    properties: Array  # see `unicode`
    folds: Array  # int32, for each code point; xor it with this to fold it
    ngrams: Array  # the buckets of a `PairIndex`
    lexicon: TrieView


class Observation(NamedTuple):
    """What a text shows. Character t is at t + 2, amid padding, except in `reach`."""

    folded: Array
    classes: Array
    characters: Array  # the first attribute of each character
    pairs: Array  # the first attribute of the pair that starts there
    reach: Array
    walks: Walks


# An observation of n characters takes `BYTES_PER_OBSERVED * (n + SLACK)` bytes at most.
BYTES_PER_OBSERVED, SLACK = 7 * 4, 8


@inline
def carve_observation(block: Array, at: int, length: int) -> Observation:
    folded, at = carve(block, at, length + 4, np.int32)
    classes, at = carve(block, at, length + 4, np.int32)
    characters, at = carve(block, at, length + 4, np.int32)
    pairs, at = carve(block, at, length + 4, np.int32)
    reach, at = carve(block, at, length + 4, np.int32)
    starts, at = carve(block, at, length + 4, np.int32)
    nodes, at = carve(block, at, length + 4, np.int32)
    return Observation(folded, classes, characters, pairs, reach, Walks(starts, nodes))


@inline
def _fold(tables: CharacterTables, codes: Array, seen: Observation) -> None:
    for t in (0, 1, len(codes) + 2, len(codes) + 3):
        seen.folded[t], seen.classes[t] = PAD, 0
    for t in range(unsigned(len(codes))):
        code, at = np.uint32(codes[t]), t + unsigned(2)
        character_class = tables.properties[code] & CLASS_MASK
        seen.folded[at] = codes[t] ^ tables.folds[code] if character_class else PAD
        seen.classes[at] = character_class


@inline
def observe_ngrams(tables: CharacterTables, codes: Array, seen: Observation) -> None:
    _fold(tables, codes, seen)
    for at in range(unsigned(len(codes) + 3)):
        code, following = seen.folded[at], seen.folded[at + unsigned(1)]
        expect(tables.ngrams, code, following)
        expect(tables.lexicon.buckets, ~code, following)
    for at in range(unsigned(len(codes) + 3)):
        seen.characters[at] = FIRST_NGRAM + PLACES * find(tables.ngrams, _ALONE, seen.folded[at])
    for at in range(unsigned(len(codes) + 3)):
        code, following = seen.folded[at], seen.folded[at + unsigned(1)]
        seen.pairs[at] = FIRST_NGRAM + PLACES * find(tables.ngrams, code, following)


@inline
def observe_words(tables: CharacterTables, part: int, length: int, seen: Observation) -> None:
    """The step after `observe_ngrams`. `part` is the part of the corpus that must be hidden."""
    if tables.full:
        measure_reach(tables.lexicon, part, seen.folded[2 : length + 2], seen.walks, seen.reach)


@inline
def _near(array: Array, t: int, offset: int) -> int:
    return signed(array[unsigned(t + 2 + offset)])


@inline
def basic_attributes(seen: Observation, t: int) -> tuple[int, ...]:
    characters, pairs = seen.characters, seen.pairs
    return (
        _near(characters, t, -1),
        _near(characters, t, 0) + 1,
        _near(characters, t, 1) + 2,
        _near(pairs, t, -2),
        _near(pairs, t, -1) + 1,
        _near(pairs, t, 0) + 2,
        _near(pairs, t, 1) + 3,
    )


@inline
def further_attributes(seen: Observation, t: int) -> tuple[int, ...]:
    classes, folded, reach = seen.classes, seen.folded, _near(seen.reach, t, -2)
    before, here, after = _near(folded, t, -1), _near(folded, t, 0), _near(folded, t, 1)
    repeats = (
        (here == before)
        + 2 * (here == after)
        + 4 * (before == after)
        + 8 * (here == _near(folded, t, -2))
        + 16 * (here == _near(folded, t, 2))
    )
    two_classes = _near(classes, t, -1) << CLASS_BITS | _near(classes, t, 0)
    return (
        two_classes << CLASS_BITS | _near(classes, t, 1),
        _FIRST_REPEAT + repeats,
        _FIRST_REACH + (reach & _REACHES - 1),
        _FIRST_REACH + _REACHES + (reach >> TIER_BITS & _REACHES - 1),
        _FIRST_REACH + 2 * _REACHES + (reach >> 2 * TIER_BITS),
    )


@kernel
def write_rows(
    tables: CharacterTables, ngrams: PairIndex, codes: Array, bounds: Array, parts: Array,
    block: Array, attributes: Array,
) -> None:  # fmt: skip
    """Number the n-grams of some texts, and write each character's attributes."""
    row_length = N_FULL if tables.full else N_BASIC
    for text in range(len(bounds) - 1):
        first, length = bounds[text], bounds[text + 1] - bounds[text]
        seen = carve_observation(block, 0, length)
        _fold(tables, codes[first : first + length], seen)
        for at in range(length + 3):
            number(ngrams, _ALONE, seen.folded[at])
            number(ngrams, seen.folded[at], seen.folded[at + 1])
        observe_ngrams(tables, codes[first : first + length], seen)
        observe_words(tables, parts[text], length, seen)
        for t in range(length):
            at = (first + t) * row_length
            for k, attribute in enumerate(basic_attributes(seen, t)):
                attributes[at + k] = attribute
            if tables.full:
                for k, attribute in enumerate(further_attributes(seen, t)):
                    attributes[at + N_BASIC + k] = attribute
