"""Named entities from plain words, with a CRF so that each label has a probability."""

import sys
from pathlib import Path

from tagloom import Tagger, metrics, read_columns

DATA = Path(__file__).parent / "data"


def read(path: str | Path) -> tuple[list[list[str]], list[list[str | None]]]:
    X, y = read_columns(path)
    return [[row[0] for row in rows] for rows in X], y


train, (X, y) = map(read, sys.argv[1:] or [DATA / "entities.txt", DATA / "entities-test.txt"])
tagger = Tagger("ner", algorithm="lbfgs").fit(*train)
for kind, counts in metrics.span_scores(y, tagger.predict(X)).by_type.items():
    print(f"{kind}: found {counts.correct} of {counts.gold}, F1 {100 * counts.f1:.1f}")

words = "Uma Thorne moved to Lisbon".split()
(labels,), (marginals,) = tagger.predict([words]), tagger.predict_marginals([words])
print()
for word, label, chances in zip(words, labels, marginals, strict=True):
    print(f"{word:8} {label:6} {chances[label]:.2f}")
print(f"\n{tagger.explain(words).to_text(top=2)}")
