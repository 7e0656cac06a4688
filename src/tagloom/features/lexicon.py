"""Word lists as evidence: how long are the known words that begin at, end at or span a character?

There are three tiers of words, each with features of its own: those of the training set, those
of an outside list, and the common ones of that list.
"""

import numpy as np

from tagloom.core.arrays import Array
from tagloom.core.limits import LONGEST_LEXICON_MATCH
from tagloom.features.trie import TrieView, Walks, extend_walk, n_blocks
from tagloom.native.casts import unsigned
from tagloom.native.jit import inline, kernel
from tagloom.native.simd import lanes, lowest_bit, splat, store

# Marks in the lexicon's trie. A hint counts in every tier.
TRAINED, LISTED, COMMON, HINT = 1, 2, 4, 8
TIERS = (TRAINED, LISTED, COMMON)
COMMON_COUNT = 30

# While training, the high four bits of a mark name the one part of the corpus that has the word.
# That part must not see it, or the model would never meet an unknown word and learn to trust the
# lexicon blindly.
N_PARTS = 10
EVERY_PART = 0
_PART_SHIFT, _PART_BITS = 4, 0xF0

# A position's reach has nine bits for each tier: three lengths, each capped at seven.
TIER_BITS = 9
_BEGINS, _ENDS, _SPANS = 0, 3, 6
_IN_EVERY_FIELD = 0o111_111_111
_SIXTEEN = lanes(16)


def _tier_fields() -> Array:
    """At `part * 256 + marks`: the bits of the `_BEGINS` fields that such a word sets."""
    part, marks = np.divmod(np.arange((N_PARTS + 1) * 256), 256)
    marks[(part != EVERY_PART) & (marks >> _PART_SHIFT == part)] &= ~TRAINED
    fields = [(marks & (tier | HINT) != 0) * (7 << TIER_BITS * i) for i, tier in enumerate(TIERS)]
    return np.sum(fields, axis=0).astype(np.int32)


_TIER_FIELDS = _tier_fields()


@kernel
def mark_jackknifed(marks: Array, nodes: Array, parts: Array) -> None:
    """Mark words as trained, given the part in which each occurrence lies."""
    for k in range(len(nodes)):
        mark = marks[nodes[k]]
        if not mark & TRAINED:
            marks[nodes[k]] = mark | TRAINED | parts[k] << _PART_SHIFT
        elif mark >> _PART_SHIFT != parts[k]:
            marks[nodes[k]] = mark & ~_PART_BITS


def keep_some_unknown(marks: Array) -> None:
    """If too few words are hidden anywhere, hide each of the others from one part.

    In natural text over half of all words occur in one part only. In a corpus of near-copies, or
    one that the model has seen before, hardly any do.
    """
    unhidden = np.flatnonzero(marks & (TRAINED | _PART_BITS) == TRAINED)
    if len(unhidden) > 0.55 * np.count_nonzero(marks & TRAINED):
        marks[unhidden] |= (unhidden % N_PARTS + 1).astype(np.uint8) << _PART_SHIFT


def forget_parts(marks: Array) -> None:
    marks &= 0xFF ^ _PART_BITS


@inline
def measure_reach(lexicon: TrieView, part: int, folded: Array, walks: Walks, reach: Array) -> None:
    """Fill `reach`, with 16 items to spare, from walks that have begun. Longer words prevail."""
    for t in range(0, len(folded), 16):
        store(reach, t, splat(0, reach, _SIXTEEN))
    for length in range(2, LONGEST_LEXICON_MATCH + 1):
        lengths, any_going = min(length, 7) * _IN_EVERY_FIELD, 0
        for block in range(n_blocks(len(folded))):
            alive, going = walks.alive[block], 0
            while alive:
                bit, alive = lowest_bit(alive), alive & alive - 1
                start = 64 * block + bit
                marks, goes_on = extend_walk(lexicon, folded, start, length, walks)
                going |= goes_on << bit
                fields = _TIER_FIELDS[unsigned(part * 256 + marks)]
                _overwrite(reach, start, fields << _BEGINS, lengths)
                _overwrite(reach, start + length - 1, fields << _ENDS, lengths)
                for t in range(start + 1, start + length - 1):
                    _overwrite(reach, t, fields << _SPANS, lengths)
            walks.alive[block] = going
            any_going |= going
        if not any_going:
            break


@inline
def _overwrite(reach: Array, t: int, fields: int, lengths: int) -> None:
    reach[unsigned(t)] = reach[unsigned(t)] & ~fields | lengths & fields
