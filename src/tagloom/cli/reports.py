"""Scores as `evaluate` gives them: figures for JSON, and text for people."""

from collections.abc import Mapping
from typing import Any

from tagloom.cli.output import percent, table
from tagloom.metrics.counts import Counts
from tagloom.metrics.labels import LabelScores, label_scores
from tagloom.metrics.schemes import OUTSIDE, tag_of
from tagloom.metrics.spans import Rule, span_scores
from tagloom.metrics.words import WordScores

Report = tuple[dict[str, Any], str]


def on_words(scores: WordScores) -> Report:
    figures = {
        "precision": scores.precision,
        "recall": scores.recall,
        "F1": scores.f1,
        "OOV rate": scores.oov_rate,
        "OOV recall": scores.oov_recall,
        "IV recall": scores.iv_recall,
    }
    rows = [(name, percent(value)) for name, value in figures.items()]
    return scores.as_dict(), table([*rows, ("gold words", str(scores.gold))])


def on_labels(
    gold: list[list[str]], predicted: list[list[str]], rule: Rule, *, confusion: bool
) -> Report:
    """Spans where the labels mark them, and tokens otherwise."""
    tokens = label_scores(gold, predicted)
    if all(map(tag_of, tokens.by_label)) and set(tokens.by_label) != {OUTSIDE}:
        spans = span_scores(gold, predicted, rule)
        overall, classes, name = (
            Counts(spans.correct, spans.predicted, spans.gold),
            spans.by_type,
            spans.rule,
        )
    else:
        overall, classes, name = (
            sum(tokens.by_label.values(), Counts(0, 0, 0)),
            tokens.by_label,
            "tokens",
        )
    figures = overall.as_dict() | {"accuracy": tokens.accuracy, "rule": name}
    figures["classes"] = {label: counts.as_dict() for label, counts in classes.items()}
    text = f"accuracy {percent(tokens.accuracy)}\nrule: {name}\n\n" + _by_class(classes, overall)
    if confusion:
        figures["confusion"] = [[*pair, count] for pair, count in sorted(tokens.confusion.items())]
        text += "\n" + _confusion(tokens)
    return figures, text


def _by_class(classes: Mapping[str, Counts], overall: Counts) -> str:
    named = [*((name, counts) for name, counts in classes.items() if name), ("all", overall)]
    rows = [
        (name, *map(percent, counts.headline().values()), str(counts.gold))
        for name, counts in named
    ]
    return table([("", "precision", "recall", "F1", "gold"), *rows])


def _confusion(tokens: LabelScores) -> str:
    labels = list(tokens.by_label)
    rows = [
        (gold, *(str(tokens.confusion[gold, label] or ".") for label in labels)) for gold in labels
    ]
    return table([("gold \\ predicted", *labels), *rows])
