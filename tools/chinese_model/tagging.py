"""The bundled POS and entity taggers: the treebank's merged words, with jieba's kind of tags."""

import random
import re

from sources import Entry, Token
from standard import MERGED
from variation import MARKS, PARTICLES, Variation

from tagloom import Tagger
from tagloom.tasks.analysis.analyzer import ENTITY_SETTINGS
from tagloom.tasks.analysis.corpus import jackknifed_tags, paired
from tagloom.tasks.analysis.entities import TAGS

Columns = tuple[list[list[str]], list[list[str | None]], list[list[str]]]

# For each XPOS: its tag, then the dictionary's tags that may refine it. docs/chinese-model.md has
# this table too. Any other XPOS is punctuation, and `_` is unknown.
TABLE = {
    "NN": "n vn t s f j i",
    "NNP": "nz j t",
    "SFN": "n k f",
    "NNB": "q",
    "VV": "v i a",
    "VC": "v",
    "MD": "v",
    "SFV": "v",
    "JJ": "a b i",
    "SFA": "a",
    "PFA": "b a f",
    "PFN": "b",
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
    MERGED: "n v vn a ad b c d f i j m p q r s t nz",
}
# Rare tags, merged so that the 32 left fit one row of vectors.
_COARSER = {"an": "a", "z": "a", "l": "i", "ng": "n"}
_DATE = re.compile(".+[年月日]")
_VARIANTS, _SWAP_RATE = 2, 0.15
_SWAPPED = ("n", "v", "a", "d", "vn", "ns", "r", "t", "i", "nz", "b", "y", "c", "s", "f")


def tag_of(token: Token, entry: Entry | None) -> str | None:
    word, pos, entity = token
    listed = _COARSER.get(entry.tag, entry.tag) if entry else ""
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
    """Each sentence, then copies with other names and words, and the particles of speech."""
    chooser, sentences = random.Random(0), []

    def instead_of(word: str, tag: str | None, label: str) -> list[tuple[str, str | None, str]]:
        chance = chooser.random()
        if tag == "nr" and len(word) > 1 and chance < 0.5:
            word = variation.name()
        elif tag in _SWAPPED and (label == "O" or tag == "ns") and chance < _SWAP_RATE:
            word = variation.tagged(tag)
        elif word in ("，", "。") and label == "O" and chance < 0.06:
            if chance < 0.03:
                return [(chooser.choice(PARTICLES[:-1]), "y", "O"), (word, tag, label)]
            word = chooser.choice(MARKS)
        return [(word, tag, label)]

    for columns_of_one in zip(*data, strict=True):
        tokens = list(zip(*columns_of_one, strict=True))
        sentences.append(tokens)
        sentences += ([new for old in tokens for new in instead_of(*old)] for _ in range(_VARIANTS))
    words, tags, labels = (
        [[token[k] for token in tokens] for tokens in sentences] for k in range(3)
    )
    return words, tags, labels


def train(data: Columns, gazetteers: dict[str, list[str]], fold: dict[str, str]) -> list[Tagger]:
    words, tags, labels = data
    pos = Tagger("pos", gazetteers=gazetteers, fold=fold, partial=True, max_iter=10)
    guesses = jackknifed_tags(pos, words, tags)
    entities = Tagger("ner", gazetteers=None, fold=fold, scheme="IOB2", **ENTITY_SETTINGS)
    entities.fit(paired(words, guesses), labels)
    return [pos.fit(words, tags).prune(2), entities.prune(3)]  # to stay under 10 MB
