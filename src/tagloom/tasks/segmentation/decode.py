"""Find where words end: rules set the joints, then one Viterbi pass runs over the whole text."""

from typing import Any, NamedTuple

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
from tagloom.native.simd import largest, load, prefetch, splat

# Characters are scored a window at a time, with enough context on each side to give the same
# scores as the whole text would. The scratch arrays then stay small and in the cache.
_WINDOW = 1024
_CONTEXT = LONGEST_LEXICON_MATCH
_OBSERVED = _WINDOW + 2 * _CONTEXT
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
    seen: Observation


@inline
def scratch_bytes(length: int) -> int:
    return length + 16 + BYTES_PER_OBSERVED * (min(length, _OBSERVED) + SLACK)


@inline
def carve_scratch(block: Array, at: int, length: int) -> Scratch:
    joints, at = carve(block, at, length, np.uint8)
    return Scratch(joints, carve_observation(block, at, min(length, _OBSERVED)))


@inline
def mark_ends(decoder: Decoder, codes: Array, scratch: Scratch, ends: Array) -> None:
    """Set `ends[t]` to 1 where a token ends, and to 0 elsewhere. The text must not be empty."""
    joints, seen = scratch
    if mark_joints(decoder.unicode, decoder.whole_runs, codes, joints):
        mark_links(codes, joints)
    if decoder.dictionary.present & FORCED:
        mark_entries(decoder.dictionary, codes, joints, seen.walks, seen.reach)

    weights, tables, steps = decoder.weights, decoder.characters, bmes.steps_of(decoder.weights)
    forward = steps.start
    for start in range(0, len(codes), _WINDOW):
        stop, first = min(start + _WINDOW, len(codes)), max(0, start - _CONTEXT)
        window = codes[first : stop + _CONTEXT]
        observe_ngrams(tables, window, seen)
        for at in range(unsigned(len(window) + 3)):  # These arrive while the lexicon is searched.
            prefetch(weights, _FIRST_WEIGHT + 4 * seen.pairs[at])
        observe_words(tables, EVERY_PART, len(window), seen)
        for t in range(start, stop):
            states = _states(weights, tables.full, seen, t - first)
            onward, ends[unsigned(t)] = bmes.advance(steps, forward, states, joints[unsigned(t)])
            forward = onward if t else steps.start + states
        forward -= largest(forward)  # Only differences matter, and float32 has few digits.
    bmes.trace_back(forward, ends)

    if decoder.dictionary.present & REMOVED:
        _split_removed(decoder, codes, joints, ends)


@inline
def _states(weights: Array, full: bool, seen: Observation, t: int) -> Any:
    # states[y] = Σ w[attribute, y], over the attributes of character t
    basic = further = splat(0, weights, FOUR)
    for k in range(N_BASIC):
        basic += load(weights, _FIRST_WEIGHT + 4 * basic_attribute(seen, t, k), FOUR)
    if full:
        for attribute in further_attributes(seen, t):
            further += load(weights, _FIRST_WEIGHT + 4 * attribute, FOUR)
    return basic + further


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
