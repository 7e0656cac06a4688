"""Features of plain words: patterns that combine up to three atoms of nearby words.

A pattern is written `word[-1] suffix2`. An attribute is the pair (first atom and the pattern's
number, the other atoms), so no name is ever built, and yet each can be read back.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from tagloom.core.arrays import Array, code_points, offsets_of
from tagloom.core.errors import excerpt, require
from tagloom.core.rows import Corpus, Rows
from tagloom.features import atoms, strings
from tagloom.features.atoms import ATOMS, MISSING, N_ATOMS, Spelling, Tokens, describe
from tagloom.features.folding import plain_forms
from tagloom.features.pair_index import ABSENT, PairIndex, expect
from tagloom.features.strings import AFTER, BEFORE, EMPTY, step
from tagloom.features.unicode import is_space, unicode
from tagloom.native.casts import signed, unsigned
from tagloom.native.jit import inline, kernel, subroutine

_PATTERN_BITS = 6
_PART = re.compile(r"([a-z0-9]+)(?:\[([-+][1-3])\])?")
_REACH = 3
_OPTIONAL = [
    ATOMS.index(name) for name in ("spelling", "tag", "listed", "begins", "inside", "ends")
]
# The atoms of the rows around a sequence.
_PADDING = np.array([[BEFORE] * N_ATOMS, [AFTER] * N_ATOMS], np.int32)
_PADDING[:, _OPTIONAL] = MISSING
_PADDING = np.tile(_PADDING, _REACH)


class WordTables(NamedTuple):
    spelling: Spelling
    attributes: PairIndex
    patterns: (
        Array  # int32, (patterns, 5): its number, how many atoms, how far each is in their array
    )


class WordFeatures:
    """Numbers the attributes of words from 1. Only a copy that no one else has may `grow`."""

    def __init__(
        self,
        patterns: Sequence[str],
        folds: Array,
        known: PairIndex | None = None,
        listed: Array | None = None,
        attributes: PairIndex | None = None,
    ) -> None:
        require(0 < len(patterns) <= 1 << _PATTERN_BITS, "its patterns are malformed")
        self.patterns, self.folds = list(patterns), folds
        self.strings = known or strings.new_strings()
        self.listed = np.empty(0, np.uint16) if listed is None else listed
        self.attributes = attributes or PairIndex.of()
        self._joins_words = re.search("begins|inside|ends", " ".join(patterns)) is not None
        self._in_use: Array | None = None
        self._compiled = np.array([[k, *_compiled(p)] for k, p in enumerate(patterns)], np.int32)

    def copy(self) -> Self:
        tables = self.strings.copy(), self.listed, self.attributes.copy()
        return type(self)(self.patterns, self.folds, *tables)

    def tables(self, *, grow: bool) -> WordTables:
        forms = self.folds, plain_forms(), unicode().properties
        spelling = Spelling(
            self.strings, *forms, self.listed, self._joins_words and len(self.listed) > 0
        )
        if grow:
            self._in_use = None
            return WordTables(spelling, self.attributes, self._compiled)
        if self._in_use is None:  # Most models have no tags or gazetteers, and skip those patterns.
            numbers = self.attributes.listed()[:, 0] & (1 << _PATTERN_BITS) - 1
            self._in_use = self._compiled[np.flatnonzero(np.bincount(numbers))]
        return WordTables(spelling, self.attributes, self._in_use)

    def learn_lists(self, gazetteers: Mapping[str, Iterable[str]]) -> None:
        """Call this first of all, so that the lists' names get small numbers."""
        entries = {name: list(entries) for name, entries in sorted(gazetteers.items())}
        codes = code_points("".join(text for texts in entries.values() for text in texts))
        bounds = offsets_of(len(text) for texts in entries.values() for text in texts)
        # Entries match with or without their spaces, since tokens carry none.
        kept = ~is_space(codes)
        codes, bounds = codes[kept], offsets_of(kept)[bounds]
        codes ^= self.folds[codes]
        codes ^= plain_forms()[codes]

        names = list(entries)
        lists: dict[int, str] = {}
        numbers = np.arange(len(names)).repeat([len(texts) for texts in entries.values()])
        nodes, self.strings = self._added(codes, bounds), strings.new_strings()
        for node, number in dict.fromkeys(zip(nodes.tolist(), numbers.tolist(), strict=True)):
            lists[node] = f"{lists[node]}|{names[number]}" if node in lists else names[number]
        distinct = list(dict.fromkeys(lists.values()))
        named = self._added(code_points("".join(distinct)), offsets_of(map(len, distinct)))
        require(self.strings.size < 1 << 16, "the gazetteers overlap in too many ways")
        marks = dict(zip(distinct, named.tolist(), strict=True))
        final = self._added(codes, bounds)
        self.listed = np.zeros(self.strings.size + 1, np.uint16)
        self.listed[final] = [marks[lists[node]] for node in nodes.tolist()]

    def _added(self, codes: Array, bounds: Array) -> Array:
        nodes = np.empty(len(bounds) - 1, np.int32)
        self._make_room(len(codes), 0)
        strings.add_strings(self.strings, codes, bounds, nodes)
        return nodes

    def _make_room(self, n_strings: int, n_attributes: int) -> None:
        require(
            self.strings.size + n_strings < strings.MOST_STRINGS,
            f"these words have over {strings.MOST_STRINGS:,} different parts",
        )
        self.strings = self.strings.with_room(n_strings)
        self.attributes = self.attributes.with_room(n_attributes)

    def corpus(self, tokens: Tokens, bounds: Array, *, grow: bool) -> Corpus:
        n_tokens, longest = int(bounds[-1]), int(np.diff(bounds).max(initial=0))
        most = n_tokens * len(self.patterns)
        if grow:
            n_characters = int(np.diff(tokens.starts).clip(max=atoms.LONGEST_WORD).sum())
            n_strings = n_characters * atoms.NEW_STRINGS_PER_CHARACTER
            n_strings += n_tokens * atoms.NEW_STRINGS_PER_WORD
            n_joins = n_tokens * int(np.count_nonzero(self._compiled[:, 1] == 3))
            self._make_room(n_strings + n_joins, most)
        offsets, found = np.zeros(n_tokens + 1, np.uint32), np.empty(most, np.int32)
        scratch = np.empty(scratch_size.py_func(longest, len(self.patterns)), np.int32)  # type: ignore[attr-defined]
        _write_corpus(self.tables(grow=grow), tokens, bounds, grow, scratch, offsets, found)
        used = found[: offsets[-1]]
        rows = Rows(offsets, used.copy() if grow else used, np.empty(0))
        return Corpus(bounds, rows, Rows.none(np.float64))

    def absorb(self, other: "WordFeatures") -> Array:
        """Add the attributes of a copy that has grown apart, and give our number for each."""
        self._make_room(other.strings.size, other.attributes.size)
        nodes = np.zeros(other.strings.size + 1, np.int32)
        strings.absorb_strings(self.strings, other.strings.listed(), nodes)
        first, others = other.attributes.listed().T
        first = nodes[first >> _PATTERN_BITS] << _PATTERN_BITS | first & (1 << _PATTERN_BITS) - 1
        self._in_use = None
        return self.attributes.numbers(np.column_stack([first, nodes[others]]))

    def keep(self, numbers: Array) -> None:
        """Keep the attributes with these numbers, which must ascend, and number them afresh."""
        self.attributes = PairIndex.of(self.attributes.pairs[numbers])

    def name(self, attribute: int) -> str:
        first, others = self.attributes.pairs[attribute].tolist()
        pattern = self.patterns[first & (1 << _PATTERN_BITS) - 1]
        nodes = (first >> _PATTERN_BITS, others)[: len(pattern.split())]
        texts = [text for node in nodes for text in strings.texts_of(self.strings, node)]
        return f"{pattern} = {' '.join(texts)}"

    def check(self) -> None:
        """For tables from a file."""
        first, others = self.attributes.listed().T
        nodes = np.concatenate([first >> _PATTERN_BITS, others, self.listed[self.listed > 0]])
        require(
            ((nodes > 0) & (nodes <= self.strings.size)).all()
            and (first & (1 << _PATTERN_BITS) - 1 < len(self.patterns)).all(),
            "its features are malformed",
        )


def _compiled(pattern: str) -> list[int]:
    parts = [_PART.fullmatch(part) for part in pattern.split()]
    places = [
        int(part[2] or 0) * N_ATOMS + ATOMS.index(part[1])
        for part in parts
        if part and part[1] in ATOMS
    ]
    require(1 <= len(places) == len(parts) <= 3, f"its pattern {excerpt(pattern)} is malformed")
    return [len(places), *places, 0, 0, 0][:4]


@inline
def scratch_size(length: int, n_patterns: int) -> int:
    return (length + 2 * _REACH) * N_ATOMS + 4 * n_patterns


@kernel
def _write_corpus(
    tables: WordTables, tokens: Tokens, bounds: Array, grow: bool, scratch: Array,
    offsets: Array, found: Array,
) -> None:  # fmt: skip
    for sequence in range(len(bounds) - 1):
        first, last = bounds[sequence], bounds[sequence + 1]
        write_rows(tables, tokens, first, grow, scratch, offsets[first : last + 1], found)


@subroutine
def write_rows(
    tables: WordTables, tokens: Tokens, first: int, grow: bool, scratch: Array, offsets: Array,
    found: Array,
) -> None:  # fmt: skip
    """The rows of the sequence that starts with token `first`, from `found[offsets[0]]` on."""
    length, room = len(offsets) - 1, 2 * len(tables.patterns)
    keys, table = scratch[: 2 * room], scratch[2 * room :]
    after = table[(_REACH + length) * N_ATOMS :]
    for k in range(_REACH * N_ATOMS):
        table[k], after[k] = _PADDING[0, k], _PADDING[1, k]
    own = table[_REACH * N_ATOMS : (_REACH + length) * N_ATOMS]
    describe(tables.spelling, tokens, first, grow, own)

    # The keys of one token are looked up while those of the next are on their way to the cache.
    size, waiting = signed(offsets[0]), 0
    for t in range(length + 1):
        ours, earlier = keys[(t & 1) * room :], keys[(~t & 1) * room :]
        coming = _write_keys(tables, table, (_REACH + t) * N_ATOMS, grow, ours) if t < length else 0
        for k in range(unsigned(waiting)):
            at = k + k
            attribute = step(tables.attributes, earlier[at], earlier[at + unsigned(1)], grow)
            found[unsigned(size)] = attribute
            size += attribute != ABSENT
        offsets[t], waiting = size, coming


@inline
def _write_keys(tables: WordTables, table: Array, here: int, grow: bool, keys: Array) -> int:
    patterns, count = tables.patterns, unsigned(0)
    for k in range(unsigned(len(patterns))):
        first = signed(table[unsigned(here + patterns[k, 2])])
        others = signed(table[unsigned(here + patterns[k, 3])])
        others = others if patterns[k, 1] > 1 else EMPTY
        if patterns[k, 1] > 2:
            third = table[unsigned(here + patterns[k, 4])]
            is_known = others > 0 and third > 0
            others = step(tables.spelling.strings, others, ~third, grow) if is_known else ABSENT
        # Which atoms a word has is hard to predict, so a key is always written, and maybe kept.
        keys[count], keys[count + unsigned(1)] = first << _PATTERN_BITS | patterns[k, 0], others
        count += unsigned(2 * ((first > 0) & (others > 0)))
    for at in range(unsigned(0), count, unsigned(2)):
        expect(tables.attributes.buckets, keys[at], keys[at + unsigned(1)])
    return signed(count) // 2
