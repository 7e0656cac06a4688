"""Write src/tagloom/data/unicode.json from the `regex` package's Unicode data.

Run it again when `regex` moves to a new version of Unicode. Saved models store weights for the
classes below by number, so their order must never change.
"""

import json
import unicodedata
from pathlib import Path

import numpy as np
import regex

from tagloom.core.arrays import Array, text_of
from tagloom.features import unicode

EVERY_CHARACTER = text_of(np.arange(unicode.N_CODE_POINTS, dtype=np.int32))
SPACES = "[" + "".join(filter(str.isspace, EVERY_CHARACTER)) + "]"
LETTERS = r"[\p{L}&&[\p{Latin}\p{Greek}\p{Cyrillic}]]"

# The first pattern that fits gives the class.
CLASSES = [
    SPACES,
    r"\p{Nd}",
    "[〇○零一二三四五六七八九十百千万萬亿億两兩]",
    "[年月日]",
    LETTERS,
    r"[\p{Han}]",
    r"\p{Hiragana}",
    r"[\p{Katakana}ーｰﾞﾟ]",
    r"\p{Hangul}",
    r"\p{Logical_Order_Exception}",  # Thai and Lao vowels that are written before the consonant
    "[ะาำๅະາຳ]",  # those written after it
    r"[\p{M}--\p{Variation_Selector}--\p{Me}]",
    r"\p{L}",
    r"(?s:.)",  # punctuation and symbols; emoji too, since few corpora have any to learn from
]

# The last pattern that fits gives the kind.
GRAPHEME_KINDS = {
    "Other": r"(?s:.)",
    **{
        name: rf"\p{{GCB={name}}}"
        for name in (
            *("CR", "LF", "Control", "Extend", "Regional_Indicator", "Prepend", "SpacingMark"),
            *("L", "V", "T", "LV", "LVT"),
        )
    },
    "Pictograph": r"\p{Extended_Pictographic}",
    "Consonant": r"\p{InCB=Consonant}",
    "Linker": r"[\p{InCB=Linker}&&\p{GCB=Extend}]",
    "SpacingLinker": r"[\p{InCB=Linker}--\p{GCB=Extend}]",
    "ConjunctExtend": r"\p{InCB=Extend}",
    "ZWJ": r"\p{GCB=ZWJ}",
}
EXTENDERS = ("Extend", "Linker", "ConjunctExtend", "ZWJ")
CONTROLS = ("CR", "LF", "Control")

# The kind of the last character; how far into "pictograph, extenders, joiner"; whether a linker
# is waiting for its consonant.
State = tuple[str, int, bool]


def grapheme_step(state: State, kind: str) -> tuple[State, bool]:
    """The next state, and whether `kind` continues the cluster, by Unicode's UAX #29."""
    last, emoji, linked = state
    if last in CONTROLS or kind in CONTROLS:
        continues = (last, kind) == ("CR", "LF")
    else:
        continues = (
            kind in (*EXTENDERS, "SpacingMark")
            or last == "Prepend"
            or (last == "L" and kind in ("L", "V", "LV", "LVT"))
            or (last in ("LV", "V") and kind in ("V", "T"))
            or (last in ("LVT", "T") and kind == "T")
            or (linked and kind == "Consonant")
            or (emoji == 2 and kind == "Pictograph")
            or last == kind == "Regional_Indicator"
        )
    if kind == "Pictograph":
        emoji = 1
    elif emoji == 1 and kind in EXTENDERS:
        emoji += kind == "ZWJ"
    else:
        emoji = 0
    linked = kind in ("Linker", "SpacingLinker") or (linked and kind in ("ConjunctExtend", "ZWJ"))
    finished_flag = last == kind == "Regional_Indicator"
    return ("Other" if finished_flag else kind, emoji, linked), continues


def grapheme_steps() -> list[int]:
    states: list[State] = [("Other", 0, False)]
    steps = []
    for state in states:  # The list grows until no step leads anywhere new.
        for kind in GRAPHEME_KINDS:
            following, continues = grapheme_step(state, kind)
            if following not in states:
                states.append(following)
            steps.append(states.index(following) | continues * unicode.CONTINUES)
        steps += [0] * (unicode.GRAPHEME_KINDS - len(GRAPHEME_KINDS))
    return steps


def numbered(patterns: dict[int, str]) -> Array:
    """For each code point, the number of the last pattern that fits it, or 0."""
    numbers = np.zeros(unicode.N_CODE_POINTS, np.uint16)
    for number, pattern in patterns.items():
        for run in regex.finditer(f"{pattern}+", EVERY_CHARACTER, regex.V1):
            numbers[run.start() : run.end()] = number
    return numbers


def main() -> None:
    properties = numbered(dict(reversed(list(enumerate(CLASSES)))))
    properties |= numbered(dict(enumerate(GRAPHEME_KINDS.values()))) << unicode.CLASS_BITS
    properties |= numbered(
        {unicode.SPACE: SPACES, unicode.LETTER: LETTERS, unicode.DIGIT: r"\p{Nd}"}
    )
    properties[properties > unicode.CLASS_MASK] |= unicode.NOTABLE
    starts = np.flatnonzero(np.diff(properties, prepend=-1))
    widths = {
        code: int(decomposition[1], 16)
        for code in range(0xFF00, 0xFFF0)
        if (decomposition := unicodedata.decomposition(chr(code)).split())
    }
    table = {
        "properties": properties[starts].tolist(),
        "run_lengths": np.diff(starts, append=len(properties)).tolist(),
        "grapheme_steps": grapheme_steps(),
        "odd_widths": list(widths),
        "usual_widths": list(widths.values()),
    }
    target = Path(__file__).parents[1] / "src" / "tagloom" / "data" / "unicode.json"
    target.write_text(json.dumps(table, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
