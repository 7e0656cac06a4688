"""The textbook CRF: a function for each word and label, and one for each pair of labels."""

from collections.abc import Callable
from itertools import product

from rich.console import Console
from rich.table import Table

from tagloom import FeatureFunctions, Tagger

TRAIN = ["i am good .", "i am bad .", "you are good .", "you are bad .", "it is good ."]
TEST = ["you is good .", "i are bad .", "it are good .", "it is bad ."]
LABELS = [0, 1, 2, 3]


def word_has_label(word: str, label: int) -> Callable[..., bool]:
    return lambda y, x, i: x[i] == word and y == label


def label_follows(before: int, after: int) -> Callable[..., bool]:
    return lambda y_prev, y, x, i: y_prev == before and y == after


words = sorted({word for sentence in TRAIN for word in sentence.split()})
features = FeatureFunctions(
    state=[word_has_label(word, label) for word, label in product(words, LABELS)],
    transition=[label_follows(before, after) for before, after in product(LABELS, LABELS)],
)
tagger = Tagger(features, algorithm="iis", c2=0.1, max_iter=20).fit(
    [sentence.split() for sentence in TRAIN],
    [LABELS] * len(TRAIN),
    callback=lambda epoch: print(f"iteration {epoch.number:2}  loss {epoch.loss:.4f}"),
)

X = [sentence.split() for sentence in TEST]
answers = tagger.predict(X)
table = Table("sentence", "labels", "probability")
for sentence, labels, chance in zip(TEST, answers, tagger.probability(X, answers), strict=True):
    table.add_row(sentence, " ".join(map(str, labels)), f"{chance:.3f}")
Console().print(table)
