"""The record of a training run. Nothing is parsed, but python-crfsuite gives it this name."""

from fractions import Fraction
from typing import Any, NamedTuple

from tagloom.metrics.labels import label_scores


class LabelScore(NamedTuple):
    match: int
    model: int
    ref: int
    precision: float
    recall: float
    f1: float


class TrainLogParser:
    def __init__(self) -> None:
        self.log: list[str] = []
        self.iterations: list[dict[str, Any]] = []
        self.last_iteration: dict[str, Any] | None = None
        self.featgen_num_features: int | None = None
        self.featgen_seconds: float | None = None
        self.training_seconds: float | None = None
        self.storing_seconds: float | None = None


def holdout_fields(gold: list[Any], predicted: list[Any], n_labels: int) -> dict[str, Any]:
    """As in CRFsuite, the means count a label that the holdout lacks as 0."""
    labels = label_scores(gold, predicted)
    scores = {
        label: LabelScore(
            *vars(counts).values(), *(round(x, 4) for x in counts.headline().values())
        )
        for label, counts in labels.by_label.items()
        if counts.gold
    }
    fields: dict[str, Any] = {"scores": scores}
    for name in ("precision", "recall", "f1"):
        total = sum(getattr(labels.by_label[label], name) for label in scores)
        fields[f"avg_{name}"] = round(total / n_labels, 6)
    for name, right, total in (
        ("item", sum(score.match for score in scores.values()), labels.confusion.total()),
        ("instance", sum(a == b for a, b in zip(gold, predicted, strict=True)), len(gold)),
    ):
        fields[f"{name}_accuracy"] = accuracy = Fraction(right, total or 1)
        fields[f"{name}_accuracy_float"] = round(float(accuracy), 4)
    return fields


def described(iteration: dict[str, Any]) -> str:
    figures = (f"{name} {value:g}" for name, value in iteration.items() if type(value) is float)
    return "  ".join([f"iteration {iteration['num']:>3}", *figures]) + "\n"
