"""The open data that the bundled model is made from."""

import math
import string
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import opencc

from tagloom.formats import conllu
from tagloom.formats.columns import ColumnFile
from tagloom.formats.dictionary import read_dictionary
from tagloom.formats.text import read_lines

XPOS = conllu.COLUMNS.index("XPOS")


class Token(NamedTuple):
    word: str
    pos: str  # the treebank's XPOS
    entity: str  # IOB2


class Entry(NamedTuple):
    frequency: int
    tag: str
    cohesion: float  # ln of how much commoner it is than its likeliest two halves by chance


def treebank(corpora: Path, part: str) -> list[list[Token]]:
    """UD Chinese's train, dev or test set, with Universal NER's entity tags for the same words."""
    words, names = corpora / f"ud-chinese/{part}.conllu", corpora / f"uner-chinese/{part}.iob2"
    entities = (line.split("\t")[2] for _, line in read_lines(names) if line[:1].isdigit())
    return [
        [Token(row[conllu.FORM], row[XPOS], next(entities)) for row in rows]
        for rows, _, _ in ColumnFile.open(words, "conllu", "utf-8")
        if rows
    ]


def dictionary() -> dict[str, Entry]:
    """jieba's dictionary."""
    rows = read_dictionary(str(files("jieba") / "dict.txt"), "jieba")
    counts = {word: count or 1 for word, count, _ in rows}
    total = sum(counts.values())

    def cohesion(word: str) -> float:
        halves = (counts.get(word[:k], 1) * counts.get(word[k:], 1) for k in range(1, len(word)))
        return math.log(counts[word] * total / max(halves, default=1))

    return {word: Entry(counts[word], tag or "", cohesion(word)) for word, _, tag in rows}


def folds() -> dict[str, str]:
    """Traditional characters to simplified ones by OpenCC, digits to 0, letters to a or A."""
    han = [chr(code) for code in (*range(0x3400, 0xA000), *range(0x20000, 0x2FA20))]
    table = dict(zip("123456789「」『』", "000000000“”‘’", strict=True))
    table |= dict.fromkeys(string.ascii_lowercase[1:], "a")
    table |= dict.fromkeys(string.ascii_uppercase[1:], "A")
    for standard in ("hk2s", "tw2s", "t2s"):
        simplified = opencc.OpenCC(standard).convert("\n".join(han)).split("\n")
        table |= {a: b for a, b in zip(han, simplified, strict=True) if a != b and len(b) == 1}
    # Taiwan's 著 is both 著 and 着, so the two must fold together; chains must end in one step.
    return {a: table.get(b, b) for a, b in table.items()}
