"""scikit-learn's scores, over the labels of all sequences together."""

from typing import Any

from sklearn import metrics

from tagloom.compat.sklearn_crfsuite.utils import flatten
from tagloom.metrics.counts import ratio
from tagloom.metrics.labels import Labelled, aligned


def _flat(y_true: Labelled, y_pred: Labelled) -> list[list[Any]]:
    return list(map(flatten, aligned(y_true, y_pred)))


def flat_accuracy_score(y_true: Labelled, y_pred: Labelled) -> float:
    return metrics.accuracy_score(*_flat(y_true, y_pred))


def flat_precision_score(y_true: Labelled, y_pred: Labelled, **options: Any) -> Any:
    return metrics.precision_score(*_flat(y_true, y_pred), **options)


def flat_recall_score(y_true: Labelled, y_pred: Labelled, **options: Any) -> Any:
    return metrics.recall_score(*_flat(y_true, y_pred), **options)


def flat_f1_score(y_true: Labelled, y_pred: Labelled, **options: Any) -> Any:
    return metrics.f1_score(*_flat(y_true, y_pred), **options)


def flat_fbeta_score(y_true: Labelled, y_pred: Labelled, beta: float, **options: Any) -> Any:
    return metrics.fbeta_score(*_flat(y_true, y_pred), beta=beta, **options)


def flat_classification_report(
    y_true: Labelled, y_pred: Labelled, labels: Any = None, **options: Any
) -> Any:
    return metrics.classification_report(*_flat(y_true, y_pred), labels=labels, **options)


def sequence_accuracy_score(y_true: Labelled, y_pred: Labelled) -> float:
    """The share of sequences with every label right."""
    gold, predicted = aligned(y_true, y_pred)
    return ratio(sum(a == b for a, b in zip(gold, predicted, strict=True)), len(gold))
