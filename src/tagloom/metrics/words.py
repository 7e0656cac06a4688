"""Score a segmentation. A word is right if both of its offsets are."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from tagloom.core.arrays import Array
from tagloom.core.errors import require
from tagloom.metrics.counts import Counts, ratio


@dataclass(frozen=True)
class WordScores(Counts):
    """The last three are None without a vocabulary, or where no word is in their class."""

    accuracy: float  # of the characters' B, M, E and S labels
    oov_rate: float | None
    oov_recall: float | None
    iv_recall: float | None


def score_words(gold_ends: Array, predicted_ends: Array, known: Array | None = None) -> WordScores:
    """Compare two masks of the characters that end words. `known` has an item per gold word."""
    agree = gold_ends == predicted_ends
    label_right = agree & np.roll(agree, 1)
    wrong_so_far = np.cumsum(~label_right)[gold_ends]
    found = np.diff(wrong_so_far, prepend=0) == 0

    def share(flags: Array) -> float | None:
        return float(flags.mean()) if len(flags) else None

    return WordScores(
        correct=int(found.sum()),
        predicted=int(predicted_ends.sum()),
        gold=len(found),
        accuracy=ratio(int(label_right.sum()), len(label_right)),
        oov_rate=None if known is None else share(~known),
        oov_recall=None if known is None else share(found[~known]),
        iv_recall=None if known is None else share(found[known]),
    )


def word_scores(
    gold: Iterable[Sequence[str]],
    predicted: Iterable[Sequence[str]],
    vocabulary: Container[str] | None = None,
) -> WordScores:
    """Score lists of words against gold ones with the same text. Whitespace does not count."""
    sides = [[" ".join(words).split() for words in side] for side in (gold, predicted)]
    require(
        len(sides[0]) == len(sides[1]),
        f"there are {len(sides[0])} gold sentences and {len(sides[1])} predicted ones",
    )
    for number, (expected, given) in enumerate(zip(*sides, strict=True)):
        require("".join(expected) == "".join(given), f"sentence {number}: the texts differ")
    gold_words, predicted_words = ([word for words in side for word in words] for side in sides)
    known = None if vocabulary is None else np.array([w in vocabulary for w in gold_words], bool)
    return score_words(_ends(gold_words), _ends(predicted_words), known)


def _ends(words: list[str]) -> Array:
    lengths = np.fromiter(map(len, words), np.int64, len(words))
    ends = np.zeros(lengths.sum(), np.bool_)
    ends[np.cumsum(lengths) - 1] = True
    return ends
