"""Strings as numbers, in a `PairIndex` that is a trie: a string is (its start, its last character).

Walking a word therefore gives its prefixes on the way. Suffixes hang, reversed, from a root of
their own. Two strings are joined as (first, ~second). An unknown string is `ABSENT`, and so is
all that is built on it.
"""

import numpy as np

from tagloom.core.arrays import Array, within
from tagloom.core.errors import require
from tagloom.features.pair_index import PairIndex, find, number
from tagloom.features.unicode import N_CODE_POINTS
from tagloom.native.jit import inline, kernel

FORWARD, BACKWARD, _SPECIAL = -1, -2, -3  # roots
BEFORE, AFTER, EMPTY = 1, 2, 3  # what stands around a sequence, and the empty string
MOST_STRINGS = 1 << 25

_SPECIAL_TEXTS = ("<start>", "<end>", "")
_SPECIAL_PAIRS = np.array([[_SPECIAL, k] for k in range(len(_SPECIAL_TEXTS))], np.int32)


def new_strings() -> PairIndex:
    return PairIndex.of(_SPECIAL_PAIRS)


def checked_strings(pairs: Array) -> PairIndex:
    """The index of pairs from a file. Each may refer only to earlier ones."""
    (starts, lasts), own = pairs[EMPTY:].T, np.arange(EMPTY + 1, len(pairs) + 1)
    require(
        np.array_equal(pairs[:EMPTY], _SPECIAL_PAIRS)
        and len(pairs) < MOST_STRINGS
        and within(starts, BACKWARD, len(pairs))
        and within(lasts, -len(pairs), N_CODE_POINTS - 1)
        and ((starts != 0) & (starts < own) & (lasts != ~0) & (~lasts < own)).all()
        and (starts[lasts < 0] > 0).all()
        # Joins are never extended or joined again, so no text is longer than two words.
        and (pairs[starts[starts > 0] - 1, 1] >= 0).all()
        and (pairs[~lasts[lasts < 0] - 1, 1] >= 0).all(),
        "its strings are malformed",
    )
    return PairIndex.of(pairs)


def texts_of(strings: PairIndex, node: int) -> list[str]:
    """The text of a string, or the two texts of a join."""
    start, last = strings.pairs[node].tolist()
    if last < 0:
        return texts_of(strings, start) + texts_of(strings, ~last)
    characters = []
    while start != _SPECIAL:
        characters.append(chr(last))
        if start < 0:
            return ["".join(characters if start == BACKWARD else reversed(characters))]
        start, last = strings.pairs[start].tolist()
    return [_SPECIAL_TEXTS[last]]


@kernel
def absorb_strings(strings: PairIndex, pairs: Array, nodes: Array) -> None:
    """Write our node for each of another index's `pairs`, from 1. There must be room."""
    for k in range(len(pairs)):
        start, last = pairs[k, 0], pairs[k, 1]
        start, last = nodes[start] if start > 0 else start, ~nodes[~last] if last < 0 else last
        nodes[k + 1] = number(strings, start, last)


@inline
def step(strings: PairIndex, node: int, code: int, grow: bool) -> int:
    return number(strings, node, code) if grow else find(strings.buckets, node, code)


@kernel
def add_strings(strings: PairIndex, codes: Array, bounds: Array, nodes: Array) -> None:
    """Write the node of each `codes[bounds[k] : bounds[k + 1]]`. There must be room."""
    for k in range(len(nodes)):
        node = FORWARD
        for at in range(bounds[k], bounds[k + 1]):
            node = number(strings, node, codes[at])
        nodes[k] = node if node > 0 else EMPTY
