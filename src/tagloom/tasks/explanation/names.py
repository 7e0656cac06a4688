"""The names of features, in words that a reader needs no key for."""

import re
import warnings
from collections import Counter

from tagloom.core.arrays import Array
from tagloom.features.characters import FIRST_NGRAM, PAD, PLACES
from tagloom.features.functions import FeatureFunctions
from tagloom.features.lexicon import TIER_BITS
from tagloom.features.template import Template
from tagloom.features.template_syntax import Line, Macro, parse
from tagloom.features.unicode import CLASS_BITS, CLASS_MASK
from tagloom.tasks.encoders import Encoder, WordEncoder

_CHARACTER_PLACES = ("previous character", "this character", "next character")
_PAIR_PLACES = (
    "previous two characters",
    "previous and this character",
    "this and next character",
    "next two characters",
)
# In the order of `tools/make_unicode_table.py`.
_CLASSES = (
    "edge digit numeral 年月日 letter Han hiragana katakana hangul leading-vowel trailing-vowel "
    "mark other-letter symbol"
).split()
_REPEATS = ("as previous", "as next", "previous as next", "as two before", "as two after")
_TIERS = ("training word", "lexicon word", "common lexicon word")
_REACHES = ("starts here", "ends here", "spans this")
_FIRST_REPEAT, _FIRST_REACH = 1 << 3 * CLASS_BITS, FIRST_NGRAM - (len(_TIERS) << TIER_BITS)

_ATOMS = {
    "prefix1": "first character",
    "suffix1": "last character",
    "second": "second character",
    "penultimate": "last character but one",
    "listed": "gazetteer",
    "begins": "gazetteer entry starting",
    "inside": "gazetteer entry going on",
    "ends": "gazetteer entry ending",
    **{f"prefix{length}": f"first {length} characters" for length in range(2, 6)},
    **{f"suffix{length}": f"last {length} characters" for length in range(2, 6)},
}
_PART = re.compile(r"(\w+)(?:\[(..)\])?")


def character_feature(ngrams: Array, attribute: int) -> str:
    """A segmenter's attribute. `ngrams` has the pair of code points of each n-gram."""
    if attribute >= FIRST_NGRAM:
        number, place = divmod(attribute - FIRST_NGRAM, PLACES)
        codes = [code for code in ngrams[number].tolist() if code >= 0]
        text = "".join(chr(code) if code < PAD else "<edge>" for code in codes)
        return f"{(_PAIR_PLACES if len(codes) == 2 else _CHARACTER_PLACES * 2)[place]} = {text}"
    if attribute >= _FIRST_REACH:
        tier, reach = divmod(attribute - _FIRST_REACH, 1 << TIER_BITS)
        lengths = {where: reach >> 3 * k & 7 for k, where in enumerate(_REACHES)}
        found = [f"{where} ({n}{'+' * (n == 7)} long)" for where, n in lengths.items() if n]
        return f"{_TIERS[tier]} = {', '.join(found) or 'none here'}"
    if attribute >= _FIRST_REPEAT:
        found = [name for k, name in enumerate(_REPEATS) if attribute - _FIRST_REPEAT >> k & 1]
        return f"repeated character = {', '.join(found) or 'none'}"
    classes = (attribute >> CLASS_BITS * k & CLASS_MASK for k in (2, 1, 0))
    return f"kinds of character around = {' '.join(_CLASSES[k % len(_CLASSES)] for k in classes)}"


def encoded_features(encoder: Encoder, kind: int, numbers: Array, word: str = "word") -> list[str]:
    """Attributes of words, templates or dicts. `word` is what to call a token."""
    names = encoder.names(kind, numbers)
    if isinstance(encoder, WordEncoder):
        return [_word_feature(name, word) for name in names]
    if isinstance(encoder.source, Template):
        readings = _template_readings(encoder.source, kind)
        return [_template_feature(name, readings) for name in names]
    return names


def function_names(functions: FeatureFunctions) -> list[list[str]]:
    """Of the state functions and the transition functions. Namesakes get their numbers."""
    names = functions.names()
    uses = Counter(names[0] + names[1])
    return [
        [name if uses[name] == 1 else f"{name} ({kind} {k})" for k, name in enumerate(some)]
        for kind, some in zip(("state", "transition"), names, strict=True)
    ]


def _neighbour(noun: str, offset: int) -> str:
    if abs(offset) > 1:
        return f"{noun} {abs(offset)} {'before' if offset < 0 else 'after'}"
    return f"{('previous ', '', 'next ')[offset + 1]}{noun}"


def _word_feature(name: str, word: str) -> str:
    pattern, _, value = name.partition(" = ")
    parts = []
    for atom, offset in _PART.findall(pattern):
        whose, what = _neighbour(word, int(offset or 0)), _ATOMS.get(atom, atom)
        parts.append(whose if atom == "word" else f"{what} of the {whose}" if offset else what)
    return f"{' + '.join(parts)} = {value.strip() or 'none'}"


def _template_readings(template: Template, kind: int) -> dict[str, str]:
    """What the lines of a template read, by the identifiers that they open with."""
    with warnings.catch_warnings(action="ignore"):  # The user had these when it was first read.
        parsed = parse(template.text, "the template")
    lines = parsed.edges if kind else parsed.states
    uses = Counter(line[0] for line in lines)
    return {str(line[0]): _reading(line) for line in lines if uses[line[0]] == 1}


def _reading(line: Line) -> str:
    def cell(macro: Macro) -> str:
        row = f"row @{macro.row}" if macro.absolute else _neighbour("row", macro.row)
        text = f"column {macro.field.column}" + (f" of the {row}" if macro.row else "")
        return f"a pattern in {text}" if macro.field.pattern else text

    return " + ".join(cell(part) for part in line if isinstance(part, Macro))


def _template_feature(name: str, readings: dict[str, str]) -> str:
    if readings.get(name) == "":
        return f"{name} (bias)"
    openings = [opening for opening in readings if readings[opening] and name.startswith(opening)]
    if len(openings) != 1:
        return name
    (opening,) = openings
    return f"{readings[opening]} ({opening.rstrip(':')}) = {name.removeprefix(opening)}"
