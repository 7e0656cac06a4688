"""Gender from a Chinese name: the plain perceptron against the averaged one.

The plain one keeps its last weights, so its accuracy jumps with each late mistake. The mean of the
weights over all steps moves less and less.
"""

import sys
from pathlib import Path

from tagloom import Classifier, read_samples
from tagloom.report import learning_curve

DATA = Path(__file__).parent / "data"


def given_name(name: str) -> dict[str, str]:
    """The two textbook features. `Classifier("name")` has more, and knows compound surnames."""
    return {"first": name[1:2], "second": name[2:3]}


train, test = map(read_samples, sys.argv[1:] or [DATA / "names.csv", DATA / "names-test.csv"])
histories = {}
for algorithm in ("perceptron", "averaged"):
    classifier = Classifier(given_name, algorithm=algorithm, max_iter=15).fit(*train, dev=test)
    histories[algorithm] = classifier.history_
    print(
        f"{algorithm:10}", *(f"{100 * epoch.dev['accuracy']:.0f}" for epoch in classifier.history_)
    )

Path("name_gender.svg").write_text(learning_curve(histories, "accuracy"), encoding="utf-8")
print("That is the accuracy after each epoch. name_gender.svg has the curves.\n")
print(classifier.explain("林晓梅"))
