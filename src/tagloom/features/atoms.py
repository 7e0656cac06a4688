"""What there is to say about one word: its forms, affixes and shape, and what lists it is in.

Each atom is a number from `strings`, or `MISSING` where it does not apply to the word.
"""

from typing import NamedTuple

from tagloom.core.arrays import Array, code_points
from tagloom.features.pair_index import ABSENT, PairIndex, find
from tagloom.features.strings import BACKWARD, EMPTY, FORWARD, step
from tagloom.features.unicode import CLASS_MASK, SPACE
from tagloom.native.casts import signed, unsigned
from tagloom.native.jit import inline, subroutine

MISSING = -1
_LONGEST_AFFIX, _LONGEST_SHAPE, _LONGEST_MATCH = 5, 6, 16
LONGEST_WORD = 64  # A longer word is known by this many characters, and its suffixes.
NEW_STRINGS_PER_CHARACTER, NEW_STRINGS_PER_WORD = 2, _LONGEST_AFFIX + _LONGEST_SHAPE + 3

ATOMS = (
    "word",  # in small letters, with 0 for each digit
    "spelling",  # as written, if that is different
    "shape",  # Xx for Oslo, 0.0 for 3.14
    "length",  # up to 7
    "second",  # character, of three or more
    "penultimate",  # of four or more
    "tag",  # the second half of an item that is a pair
    "listed",  # the gazetteers that have this word; empty if none has
    "begins",  # those of the longest entry of several words that begins here
    "inside",
    "ends",
    *(f"prefix{length + 1}" for length in range(_LONGEST_AFFIX)),
    *(f"suffix{length + 1}" for length in range(_LONGEST_AFFIX)),
)
N_ATOMS = len(ATOMS)
_WORD, _SPELLING, _SHAPE, _LENGTH, _SECOND, _PENULTIMATE = range(6)
_TAG, _LISTED, _BEGINS, _INSIDE, _ENDS, _PREFIX = range(6, 12)
_SUFFIX = _PREFIX + _LONGEST_AFFIX

# For each class of `tools/make_unicode_table.py`. NUL keeps the character itself.
_SHAPES = code_points(" 0一\0x字あア한xxxx\0")
_SMALL, _CAPITAL = ord("x"), ord("X")


class Tokens(NamedTuple):
    """Token t has its word from `starts[2t]` of `codes`, and then its tag from `starts[2t + 1]`."""

    codes: Array
    starts: Array


class Spelling(NamedTuple):
    """All that is needed to describe words."""

    strings: PairIndex
    folds: Array  # see `folding`
    plain: Array
    properties: Array
    listed: Array  # uint16: for a gazetteer's entry, the string that names its lists; else 0
    joins_words: bool  # whether entries of several words are looked for


@subroutine
def describe(spelling: Spelling, tokens: Tokens, first: int, grow: bool, atoms: Array) -> None:
    """Fill a row of `atoms` for each token of the sequence that starts with token `first`."""
    codes, starts = tokens
    length = len(atoms) // N_ATOMS
    for t in range(length):
        start, middle = starts[2 * (first + t)], starts[2 * (first + t) + 1]
        row = atoms[t * N_ATOMS : (t + 1) * N_ATOMS]
        for k in range(N_ATOMS):
            row[k] = MISSING
        _describe_word(spelling, codes[start:middle], grow, row)
        node = FORWARD
        for at in range(middle, min(starts[2 * (first + t) + 2], middle + LONGEST_WORD)):
            node = row[_TAG] = step(spelling.strings, node, codes[at], grow)
    for t in range(length if spelling.joins_words else 0):
        _match_entries(spelling, tokens, first, t, atoms)


@inline
def _folded(spelling: Spelling, code: int) -> tuple[int, int]:
    """A character as written but for the model's folds, and its plain form."""
    code ^= spelling.folds[unsigned(code)]
    return code, code ^ spelling.plain[unsigned(code)]


@inline
def _describe_word(spelling: Spelling, word: Array, grow: bool, row: Array) -> None:
    strings = spelling.strings
    plain = written = shape = FORWARD
    differs, last_kind, n_kinds = False, -1, 0
    for at in range(min(len(word), LONGEST_WORD)):
        code, plain_code = _folded(spelling, word[at])
        differs |= code != plain_code
        plain = step(strings, plain, plain_code, grow)
        written = step(strings, written, code, grow) if differs else plain
        if at < _LONGEST_AFFIX and (at == 0 or at + 1 < len(word)):
            row[_PREFIX + at] = plain
        kind = _SHAPES[spelling.properties[unsigned(code)] & CLASS_MASK] or code
        kind = _CAPITAL if kind == _SMALL and code != plain_code else kind
        if kind != last_kind and n_kinds < _LONGEST_SHAPE:
            shape, last_kind, n_kinds = step(strings, shape, kind, grow), kind, n_kinds + 1
    suffix = BACKWARD
    for at in range(min(len(word), max(1, len(word) - 1), _LONGEST_AFFIX)):
        code = _folded(spelling, word[len(word) - 1 - at])[1]
        suffix = row[_SUFFIX + at] = step(strings, suffix, code, grow)
    if len(word) > 2:
        row[_SECOND] = step(strings, FORWARD, _folded(spelling, word[1])[1], grow)
    if len(word) > 3:
        row[_PENULTIMATE] = step(strings, FORWARD, _folded(spelling, word[-2])[1], grow)
    row[_WORD], row[_SHAPE] = (plain, shape) if len(word) else (EMPTY, EMPTY)
    row[_SPELLING] = written if differs else MISSING
    row[_LENGTH] = step(strings, FORWARD, ord("0") + min(len(word), 7), grow)
    if len(spelling.listed):
        row[_LISTED] = _lists_of(spelling, row[_WORD]) or EMPTY


@inline
def _lists_of(spelling: Spelling, node: int) -> int:
    return signed(spelling.listed[node]) if node < len(spelling.listed) else 0


@inline
def _match_entries(spelling: Spelling, tokens: Tokens, first: int, t: int, atoms: Array) -> None:
    """Mark the longest entry that starts at token t and goes on. Earlier marks prevail."""
    codes, starts = tokens
    node, lists, last = signed(atoms[t * N_ATOMS + _WORD]), 0, t
    for following in range(t + 1, min(t + _LONGEST_MATCH, len(atoms) // N_ATOMS)):
        for at in range(starts[2 * (first + following)], starts[2 * (first + following) + 1]):
            if node != ABSENT and not spelling.properties[unsigned(codes[at])] & SPACE:
                node = find(spelling.strings.buckets, node, _folded(spelling, codes[at])[1])
        if node == ABSENT:
            break
        if _lists_of(spelling, node):
            lists, last = _lists_of(spelling, node), following
    for inner in range(t, last + 1 if lists else t):
        role = _BEGINS if inner == t else _ENDS if inner == last else _INSIDE
        if atoms[inner * N_ATOMS + role] == MISSING:
            atoms[inner * N_ATOMS + role] = lists
