"""Unicode properties, from the table that `tools/make_unicode_table.py` writes."""

import functools
import json
from typing import NamedTuple

import numpy as np

from tagloom.core import DATA
from tagloom.core.arrays import Array

N_CODE_POINTS = 0x110000

# A character's properties are 16 bits: its class, its part in grapheme clusters, and flags.
CLASS_BITS = 4
CLASS_MASK = (1 << CLASS_BITS) - 1
HAN = 5  # the class of most Chinese characters
GRAPHEME_KINDS = 32
SPACE = 1 << 9  # as `str.isspace`; such characters have class 0, like the padding around a text
LETTER = 1 << 10  # Latin, Greek or Cyrillic
DIGIT = 1 << 11
NOTABLE = 1 << 12  # some text rule may apply beside this character

# A step of the grapheme automaton is the next state, with this bit if no cut may come before.
CONTINUES = 0x80


class Unicode(NamedTuple):
    properties: Array  # uint16, for each code point
    grapheme_steps: Array  # uint8, at `state * GRAPHEME_KINDS + kind`; 0 follows a plain character


@functools.cache
def _table() -> dict[str, list[int]]:
    return json.loads((DATA / "unicode.json").read_bytes())


@functools.cache
def unicode() -> Unicode:
    table = _table()
    properties = np.repeat(np.array(table["properties"], np.uint16), table["run_lengths"])
    return Unicode(properties, np.array(table["grapheme_steps"], np.uint8))


def width_folds() -> dict[int, int]:
    """From full-width ASCII and half-width kana to their usual forms."""
    return dict(zip(_table()["odd_widths"], _table()["usual_widths"], strict=True))


def is_space(codes: Array) -> Array:
    return unicode().properties[codes] & SPACE != 0
