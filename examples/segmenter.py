"""Word segmentation: each character begins a word, goes on, ends it, or is a single word."""

import sys
from pathlib import Path

from tagloom import Segmenter, read_words
from tagloom.report import Report

DATA = Path(__file__).parent / "data"

paths = sys.argv[1:] or [DATA / "words.txt", DATA / "words-test.txt"]
train, test = (list(read_words(path)) for path in paths)

textbook = Segmenter("basic", algorithm="averaged").fit(train)
print(f"seven templates, averaged perceptron: F1 {100 * textbook.score(test):.1f}")
segmenter = Segmenter().fit(train, dev=test)
print(f"the default features and trainer:     F1 {100 * segmenter.score(test):.1f}\n")

print(textbook.explain("学生去商店").to_text(top=2))
Report.of(segmenter, test).save("segmenter.html")
print("segmenter.html has the learning curve and the errors.")
