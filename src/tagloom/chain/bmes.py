"""Viterbi for the four labels of word segmentation, with no branch on the data.

Each label has just two possible predecessors, so one bit records the choice. This is the twin
of `viterbi`, and the tests hold the two together.
"""

from typing import Any, NamedTuple

import numpy as np

from tagloom.core.arrays import Array
from tagloom.native import simd
from tagloom.native.casts import unsigned
from tagloom.native.jit import inline
from tagloom.native.simd import load, shuffle

LABELS = "BMES"
B, M, E, S = range(4)
FOUR = simd.lanes(4)

_IN_WORD, _BETWEEN_WORDS = [False, True, True, False], [True, False, False, True]
# Which labels may follow B, M, E and S; which may start a text; which may end it.
LEGAL = np.array([_IN_WORD] * 2 + [_BETWEEN_WORDS] * 3 + [[False, False, True, True]])

# What rules say about the joint before a character. GLUE is a JOIN that no later rule undoes.
FREE, CUT, JOIN, GLUE = range(4)
_JOINT_SCORES = np.where([[True] * 4, _BETWEEN_WORDS, _IN_WORD, _IN_WORD], 0, -np.inf)
_JOINT_SCORES = _JOINT_SCORES.astype(np.float32).ravel()


def labels_of(ends: Array) -> Array:
    """The label of each character, given which characters end a word."""
    begins = np.roll(ends, 1)
    return np.array([M, B, E, S], np.int32)[begins + 2 * ends.view(np.uint8)]


class Steps(NamedTuple):
    """Vectors of scores. Lane y of `lower` is the step to y from B or E, of `upper` from M or S."""

    start: Any
    lower: Any
    upper: Any


@inline
def steps_of(weights: Array) -> Steps:
    inside, between = load(_JOINT_SCORES, JOIN * 4, FOUR), load(_JOINT_SCORES, CUT * 4, FOUR)
    lower = simd.maximum(load(weights, B * 4, FOUR) + inside, load(weights, E * 4, FOUR) + between)
    upper = simd.maximum(load(weights, M * 4, FOUR) + inside, load(weights, S * 4, FOUR) + between)
    return Steps(load(weights, 16, FOUR) + between, lower, upper)


@inline
def advance(steps: Steps, forward: Any, states: Any, joint: int) -> tuple[Any, int]:
    """The forward scores one character on, and the choice made for each label."""
    # `here` is added to both sides, so that the next character waits for one addition less.
    here = states + load(_JOINT_SCORES, joint * 4, FOUR)
    from_lower = shuffle(forward, E, B, B, E) + (steps.lower + here)
    from_upper = shuffle(forward, S, M, M, S) + (steps.upper + here)
    return simd.maximum(from_upper, from_lower), simd.greater_bits(from_upper, from_lower)


@inline
def trace_back(forward: Any, choices: Array) -> None:
    """Overwrite each choice with 1 if the best path ends a word there, or else 0."""
    label = E + (simd.greater_bits(shuffle(forward, S, S, S, S), shuffle(forward, E, E, E, E)) & 1)
    for t in range(len(choices) - 1, -1, -1):
        chosen = choices[unsigned(t)] >> label & 1
        choices[unsigned(t)] = label >> 1
        label = (0b10010 >> label & 2) + chosen  # B and S follow E + chosen; M and E, B + chosen
