"""The bundled POS and entity taggers: the treebank's merged words, with jieba's kind of tags."""

import random
import re

from sources import Entry, Token
from standard import MERGED
from variation import Variation

from tagloom import Tagger
from tagloom.tasks.analysis.analyzer import jackknifed_tags, paired
from tagloom.tasks.analysis.entities import TAGS

Columns = tuple[list[list[str]], list[list[str | None]], list[list[str]]]

# For each XPOS: its tag, then the dictionary's tags that may refine it. docs/chinese-model.md has
# this table too. Any other XPOS is punctuation, and `_` is unknown.
TABLE = {
    "NN": "n vn an t s f j i l ng",
    "NNP": "nz j t",
    "SFN": "n k f ng",
    "NNB": "q",
    "VV": "v i l a z",
    "VC": "v",
    "MD": "v",
    "SFV": "v",
    "JJ": "a b z i l",
    "SFA": "a",
    "PFA": "b a f",
    "PFN": "h",
    "RB": "d ad c r t",
    "IN": "p f c u",
    "BB": "p",
    "CC": "c",
    "CD": "m",
    "PRP": "r",
    "PRD": "r",
    "DT": "r m",
    "WP": "r",
    "DEC": "u uj ud",
    "DEV": "u uv ud",
    "AS": "u ul uz ug",
    "UH": "y uj ul",
    "FW": "eng",
    MERGED: "n v vn a ad an b c d f i j l m p q r s t z nz",
}
_DATE = re.compile(".+[年月日]")
_VARIANTS, _SWAP_RATE = 2, 0.15
_SWAPPED = ("n", "v", "a", "d", "vn", "ns", "r", "t", "i", "nz", "b", "y", "c", "z", "s", "f")


def tag_of(token: Token, entry: Entry | None) -> str | None:
    word, pos, entity = token
    listed = entry.tag if entry else ""
    if pos in ("NNP", MERGED) and entity != "O":
        if entity.endswith("PER"):
            return "nr"
        if listed == "ns" or (pos == "NNP" and entity.endswith("LOC")):
            return "ns"
        if entity.startswith("B") and (listed not in TABLE[MERGED].split() or pos == MERGED):
            return TAGS[entity[2:]]
    if pos == "NNP" and listed == "ns":
        return "ns"
    if pos == MERGED and _DATE.fullmatch(word) and not entry:
        return "t"
    if pos not in TABLE:
        return None if pos == "_" else "x"
    choices = TABLE[pos].split()
    return listed if listed in choices else choices[0]


def columns(treebank: list[list[Token]], dictionary: dict[str, Entry]) -> Columns:
    words, tags, labels = result = ([], [], [])
    for sentence in treebank:
        tokens = [token for token in sentence if not token.word.isspace()]
        words.append([token.word for token in tokens])
        tags.append([tag_of(token, dictionary.get(token.word)) for token in tokens])
        given = [token.entity for token in tokens]
        # Merging may have swallowed the start of an entity.
        steps = zip(["O", *given], given, strict=False)
        labels.append([y if y[1:] == p[1:] else y.replace("I-", "B-") for p, y in steps])
    return result


def varied(data: Columns, variation: Variation) -> Columns:
    """Each sentence, then copies with other names and other words of the same tags."""
    chooser, (words, tags, labels) = random.Random(0), ([], [], [])

    def swapped(word: str, tag: str | None, label: str) -> str:
        if tag == "nr" and len(word) > 1 and chooser.random() < 0.5:
            return variation.name()
        is_free = tag in _SWAPPED and (label == "O" or tag == "ns")
        return variation.tagged(tag) if is_free and chooser.random() < _SWAP_RATE else word

    for sentence in zip(*data, strict=True):
        words += [sentence[0], *(list(map(swapped, *sentence)) for _ in range(_VARIANTS))]
        tags += [sentence[1]] * (1 + _VARIANTS)
        labels += [sentence[2]] * (1 + _VARIANTS)
    return words, tags, labels


def train(data: Columns, gazetteers: dict[str, list[str]], fold: dict[str, str]) -> list[Tagger]:
    words, tags, labels = data
    pos = Tagger("pos", gazetteers=gazetteers, fold=fold, partial=True, max_iter=10)
    guesses = jackknifed_tags(pos, words, tags)
    entities = Tagger("ner", gazetteers=None, fold=fold, scheme="IOB2", max_iter=15)
    entities.fit(paired(words, guesses), labels)
    return [pos.fit(words, tags).prune(2), entities.prune(3)]  # to stay under 10 MB
