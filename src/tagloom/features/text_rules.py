"""Joints that text itself settles: grapheme clusters, whitespace, whole words and numbers."""

import numpy as np

from tagloom.chain.bmes import CUT, FREE, GLUE, JOIN
from tagloom.core.arrays import Array
from tagloom.features.unicode import (
    CLASS_BITS,
    CONTINUES,
    DIGIT,
    GRAPHEME_KINDS,
    LETTER,
    NOTABLE,
    SPACE,
    Unicode,
    unicode,
)
from tagloom.native.casts import signed, unsigned
from tagloom.native.jit import inline, kernel, subroutine

# Kinds of run that stay whole, as bits. PERCENTS ties a per cent sign to its number.
LETTERS, NUMBERS, PERCENTS = 1, 2, 4
RUN_KINDS = (LETTERS, NUMBERS, PERCENTS)
ALL_RUNS = sum(RUN_KINDS)

_MANY_RUNS = 20
_COMMA, _POINTS, _PERCENT_SIGNS = ord(","), tuple(map(ord, ".．")), tuple(map(ord, "%％‰"))


def count_runs(codes: Array, bounds: Array, ends: Array) -> Array:
    """For each kind of run in a corpus: how many it has, how many it cuts, and their joints."""
    counts, joints = np.zeros((len(RUN_KINDS), 3), np.int64), np.empty((2, len(codes)), np.uint8)
    _mark_texts(unicode(), 0, codes, bounds, joints[0])
    for row, kind in enumerate(RUN_KINDS):
        _mark_texts(unicode(), kind, codes, bounds, joints[1])
        inside = np.flatnonzero(joints[0] != joints[1])
        run = np.cumsum(np.diff(inside, prepend=-2) > 1)
        counts[row] = run.max(initial=0), len(np.unique(run[ends[inside - 1]])), len(inside)
    return counts


def runs_kept_whole(counts: Array, n_characters: int) -> int:
    """The kinds of run that a corpus keeps whole: all but those of which it cuts most."""
    kept = 0
    for kind, (n_runs, n_cut, n_joints) in zip(RUN_KINDS, counts.tolist(), strict=True):
        # A few foreign names in a Chinese corpus, whose spaces were lost, are not a habit.
        evident = n_cut >= _MANY_RUNS or 10 * n_joints > n_characters
        if not (evident and 2 * n_cut > n_runs):
            kept |= kind
    return kept


@kernel
def _mark_texts(tables: Unicode, whole: int, codes: Array, bounds: Array, joints: Array) -> None:
    for text in range(len(bounds) - 1):
        first, last = bounds[text], bounds[text + 1]
        mark_joints(tables, whole, codes[first:last], joints[first:last])


@subroutine
def mark_joints(tables: Unicode, whole: int, codes: Array, joints: Array) -> bool:
    """Set the joint before each character. True for an ASCII letter or digit, as links have."""
    state = base = every = 0  # `base` is the properties of the last cluster's first character
    for t in range(len(codes)):
        properties = signed(tables.properties[np.uint32(codes[unsigned(t)])])
        joints[unsigned(t)] = FREE
        if not (properties | base) & NOTABLE and state == 0:
            continue
        kind = properties >> CLASS_BITS & GRAPHEME_KINDS - 1
        step = signed(tables.grapheme_steps[state * GRAPHEME_KINDS + kind])
        state = step & ~CONTINUES
        every |= properties if codes[t] < 128 else 0
        if t and step & CONTINUES:
            joints[t] = GLUE
            continue
        if (properties | base) & SPACE:
            joints[t] = CUT
        elif t and whole & _run_across(tables, codes, t, base, properties):
            joints[t] = GLUE
        base = properties
    return every & (LETTER | DIGIT) != 0


@inline
def _run_across(tables: Unicode, codes: Array, t: int, before: int, after: int) -> int:
    """The kind of run that goes on from t − 1 to t, or 0."""
    if before & after & LETTER:
        return LETTERS
    if before & DIGIT:
        if after & DIGIT or _inside_number(tables, codes, t):
            return NUMBERS
        for sign in _PERCENT_SIGNS:
            if codes[t] == sign:
                return PERCENTS
    elif after & DIGIT and _inside_number(tables, codes, t - 1):
        return NUMBERS
    return 0


@inline
def _inside_number(tables: Unicode, codes: Array, t: int) -> bool:
    """Whether the character at t is a decimal point, or a comma before a group of three."""
    is_point = codes[t] == _POINTS[0] or codes[t] == _POINTS[1]
    if not (is_point or codes[t] == _COMMA) or t == 0:
        return False
    digits = 0
    while digits < 4 and t + digits + 1 < len(codes):
        if not tables.properties[codes[t + digits + 1]] & DIGIT:
            break
        digits += 1
    return tables.properties[codes[t - 1]] & DIGIT != 0 and (
        digits > 0 if is_point else digits == 3
    )


@inline
def bind(joints: Array, start: int, end: int) -> None:
    """Make `start:end` one token, as far as glued joints let it be."""
    # At least three turns, even if some repeat: the end of a loop this short is hard to predict.
    for step in range(1, max(end - start, 4)):
        t = unsigned(min(start + step, end - 1))
        joints[t] = max(joints[t], JOIN)
    for edge in (start, end):
        if edge < len(joints) and joints[unsigned(edge)] != GLUE:
            joints[unsigned(edge)] = CUT
