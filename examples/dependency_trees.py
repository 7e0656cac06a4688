"""Dependency trees with `StructuredPerceptron`: `python dependency_trees.py [TRAIN TEST]`.

Both files are CoNLL-U. A tree is each word's head, and Eisner's algorithm finds the best one.
"""

import sys
from collections import Counter
from collections.abc import Mapping
from itertools import product
from pathlib import Path

import numpy as np

from tagloom import StructuredPerceptron, read_columns

Sentence = list[tuple[str, str]]  # words with their tags, after a root


def arc(x: Sentence, head: int, word: int) -> list[tuple[object, ...]]:
    (a, p), (b, q), way = x[head], x[word], head < word
    far = min(abs(head - word), 5) + (abs(head - word) > 10)
    around = [x[t][1] if 0 <= t < len(x) else "" for t in (head - 1, head + 1, word - 1, word + 1)]
    parts = [(p, q), (a, q), (p, b), (a, p), (b, q), (a, b)]
    parts += [(p, q, *pair) for pair in product(around[:2], around[2:])]
    between = {tag for _, tag in x[min(head, word) + 1 : max(head, word)]}
    names = [(k, way, d, *part) for k, part in enumerate(parts) for d in (0, far)]
    return names + [("over", way, p, tag, q) for tag in sorted(between)]


def features(x: Sentence, heads: list[int]) -> Counter[tuple[object, ...]]:
    return Counter(name for word, head in enumerate(heads, 1) for name in arc(x, head, word))


def argmax(x: Sentence, weights: Mapping[tuple[object, ...], float]) -> list[int]:
    n, heads = len(x), [0] * len(x)
    # [h, e] is a span from its head h to its end e: whole, or closed by the arc from h to e.
    whole, closed, split = np.zeros((n, n)), np.zeros((n, n)), {}
    for a, b in ((a, a + size) for size in range(1, n) for a in range(n - size)):
        inner = whole[a, a:b] + whole[b, a + 1 : b + 1]
        split["arc", a, b] = split["arc", b, a] = a + inner.argmax()
        for h, e in ((a, b), (b, a)):
            score = sum(weights.get(name, 0) for name in arc(x, h, e)) if e else -np.inf
            closed[h, e] = inner.max() + score
        for h, e, middle in ((a, b, np.arange(a + 1, b + 1)), (b, a, np.arange(a, b))):
            options = closed[h, middle] + whole[middle, e]
            whole[h, e], split["whole", h, e] = options.max(), middle[options.argmax()]
    spans = [(0, n - 1)]
    for h, e in spans:
        if h != e:
            word = split["whole", h, e]
            heads[word], gap = int(h), split["arc", h, word]
            spans += [(word, e), (min(h, word), gap), (max(h, word), gap + 1)]
    return heads[1:]


def read(path: str | Path) -> tuple[list[Sentence], list[list[int]]]:
    X, y = read_columns(path, label_column="HEAD")
    sentences = [[("", "ROOT"), *((row[1].lower(), row[3]) for row in rows)] for rows in X]
    return sentences, [list(map(int, heads)) for heads in y]


if __name__ == "__main__":
    data = Path(__file__).parent / "data"
    train, test = sys.argv[1:] or [data / "trees.conllu", data / "trees-test.conllu"]
    parser = StructuredPerceptron(features, argmax, max_iter=3)
    parser.fit(*read(train), callback=lambda e: print(f"epoch {e.number}  loss {e.loss:.0f}"))
    X, y = read(test)
    right = np.concatenate(parser.predict(X)) == np.concatenate(y)
    print(f"unlabelled attachment score {100 * right.mean():.2f}")
