"""Find where words end: rules set the joints, then one Viterbi pass runs over the whole text."""

from typing import NamedTuple

import numpy as np

from tagloom.chain import bmes
from tagloom.chain.bmes import FOUR, FREE
from tagloom.chain.model import head_size
from tagloom.core.arrays import Array
from tagloom.core.limits import LONGEST_LEXICON_MATCH
from tagloom.features.characters import (
    BYTES_PER_OBSERVED,
    N_BASIC,
    SLACK,
    CharacterTables,
    Observation,
    basic_attribute,
    carve_observation,
    further_attributes,
    observe_ngrams,
    observe_words,
)
from tagloom.features.lexicon import EVERY_PART
from tagloom.features.links import mark_links
from tagloom.features.text_rules import mark_joints
from tagloom.features.trie import marks_of
from tagloom.features.unicode import Unicode
from tagloom.features.user_dictionary import FORCED, REMOVED, DictionaryView, mark_entries
from tagloom.native.casts import unsigned
from tagloom.native.jit import inline, subroutine
from tagloom.native.memory import carve
from tagloom.native.simd import load, prefetch, splat, store

# Characters are scored a window at a time, with enough context on each side to give the same
# scores as the whole text would. The scratch arrays then stay small and in the cache.
_WINDOW = 1024
_CONTEXT = LONGEST_LEXICON_MATCH
_FIRST_WEIGHT = head_size(4)


class Decoder(NamedTuple):
    """All that cutting reads."""

    weights: Array
    whole_runs: int
    unicode: Unicode
    characters: CharacterTables
    dictionary: DictionaryView


class Scratch(NamedTuple):
    joints: Array
    states: Array
    seen: Observation


@inline
def _window_for(length: int) -> int:
    return min(length, _WINDOW + 2 * _CONTEXT)


@inline
def scratch_bytes(length: int) -> int:
    return length + 16 + (16 + BYTES_PER_OBSERVED) * (_window_for(length) + SLACK)


@inline
def carve_scratch(block: Array, at: int, length: int) -> Scratch:
    joints, at = carve(block, at, length, np.uint8)
    states, at = carve(block, at, 4 * _window_for(length), np.float32)
    return Scratch(joints, states, carve_observation(block, at, _window_for(length)))


@subroutine
def mark_ends(decoder: Decoder, codes: Array, scratch: Scratch, ends: Array) -> None:
    """Set `ends[t]` to 1 where a token ends, and to 0 elsewhere. The text must not be empty."""
    joints, states, seen = scratch
    if mark_joints(decoder.unicode, decoder.whole_runs, codes, joints):
        mark_links(codes, joints)
    if decoder.dictionary.present & FORCED:
        mark_entries(decoder.dictionary, codes, joints, seen.walks, seen.reach)

    forward = splat(0, states, FOUR)
    for start in range(0, len(codes), _WINDOW):
        stop, skip = min(start + _WINDOW, len(codes)), int(start == 0)
        _score(decoder, codes, start, stop, scratch)
        if skip:
            forward = bmes.start_scores(decoder.weights, states)
        rest = slice(start + skip, stop)
        forward = bmes.advance(
            decoder.weights, forward, states[4 * skip :], joints[rest], ends[rest]
        )
    bmes.trace_back(forward, ends)

    if decoder.dictionary.present & REMOVED:
        _split_removed(decoder, codes, joints, ends)


@inline
def _score(decoder: Decoder, codes: Array, start: int, stop: int, scratch: Scratch) -> None:
    # states[t − start, y] = Σ w[attribute, y], over the attributes of character t
    weights, first = decoder.weights, max(0, start - _CONTEXT)
    window = codes[first : stop + _CONTEXT]
    observe_ngrams(decoder.characters, window, scratch.seen)
    for at in range(unsigned(len(window) + 3)):  # These arrive while the lexicon is searched.
        prefetch(weights, _FIRST_WEIGHT + 4 * scratch.seen.pairs[at])
    observe_words(decoder.characters, EVERY_PART, len(window), scratch.seen)
    for t in range(start - first, stop - first):
        scores = splat(0, weights, FOUR)
        for k in range(N_BASIC):
            scores += load(weights, _FIRST_WEIGHT + 4 * basic_attribute(scratch.seen, t, k), FOUR)
        if decoder.characters.full:
            for attribute in further_attributes(scratch.seen, t):
                scores += load(weights, _FIRST_WEIGHT + 4 * attribute, FOUR)
        store(scratch.states, 4 * (t + first - start), scores)


@subroutine
def _split_removed(decoder: Decoder, codes: Array, joints: Array, ends: Array) -> None:
    """Cut each token that is a removed word in two, then look at the pieces in the same way.

    This cannot be a joint rule: a removed word may still be part of a longer token. The cut
    leaves the most characters in known words; among equals it is the last.
    """
    lexicon, folds = decoder.characters.lexicon, decoder.characters.folds
    start = 0
    while start < len(codes):
        end = start + 1
        while not ends[end - 1]:
            end += 1
        best_cut, most_known = start, 0
        if marks_of(decoder.dictionary.trie, codes[start:end], folds[:0]) == REMOVED:
            for cut in range(start + 1, end):
                known = (cut - start) * (marks_of(lexicon, codes[start:cut], folds) != 0)
                known += (end - cut) * (marks_of(lexicon, codes[cut:end], folds) != 0)
                if joints[cut] == FREE and known >= most_known:
                    best_cut, most_known = cut, known
        if best_cut > start:
            ends[best_cut - 1] = 1
        else:
            start = end
