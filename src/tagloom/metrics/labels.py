"""Score labels token by token."""

import itertools
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from tagloom.core.errors import require
from tagloom.core.inputs import items_of
from tagloom.metrics.counts import Counts, ratio

Labelled = Iterable[Iterable[Any]]

_UNKNOWN = {type(None), set, frozenset, list, tuple}


@dataclass(frozen=True)
class LabelScores:
    accuracy: float
    by_label: dict[Any, Counts]
    confusion: Counter[tuple[Any, Any]]  # how often each (gold, predicted) pair occurs


def aligned(gold: Labelled, predicted: Labelled) -> tuple[list[list[Any]], list[list[Any]]]:
    """Both sides as lists, checked to have the same lengths."""
    ours, theirs = (
        [
            list(items_of(labels, f"{name}, sequence {number}", "a list of labels"))
            for number, labels in enumerate(items_of(side, name, "a list of sequences"))
        ]
        for name, side in (("gold", gold), ("predicted", predicted))
    )
    require(
        len(ours) == len(theirs),
        f"there are {len(ours)} gold sequences and {len(theirs)} predicted",
    )
    for number, (a, b) in enumerate(zip(ours, theirs, strict=True)):
        require(len(a) == len(b), f"sequence {number}: {len(a)} gold labels and {len(b)} predicted")
    return ours, theirs


def counts_by_class(
    correct: Counter[Any], predicted: Counter[Any], gold: Counter[Any]
) -> dict[Any, Counts]:
    return {
        key: Counts(correct[key], predicted[key], gold[key])
        for key in sorted(gold | predicted, key=str)
    }


def label_scores(gold: Labelled, predicted: Labelled) -> LabelScores:
    """Token accuracy, the counts of each label, and the confusion table.

    A position whose gold label is unknown, being None or a set of labels, is left out.
    """
    ours, theirs = (list(itertools.chain.from_iterable(side)) for side in aligned(gold, predicted))
    if not _UNKNOWN.isdisjoint(map(type, ours)):
        known = [type(label) not in _UNKNOWN for label in ours]
        ours, theirs = (list(itertools.compress(side, known)) for side in (ours, theirs))
    confusion = Counter(zip(ours, theirs, strict=True))
    correct = Counter({a: count for (a, b), count in confusion.items() if a == b})
    by_label = counts_by_class(correct, Counter(theirs), Counter(ours))
    return LabelScores(ratio(correct.total(), len(ours)), by_label, confusion)
