"""Scores as `evaluate` gives them: figures for JSON, and text for people."""

from collections.abc import Mapping
from typing import Any

from tagloom.cli.output import percent, table
from tagloom.metrics.counts import Counts, ratio
from tagloom.metrics.labels import LabelScores, label_scores
from tagloom.metrics.spans import Rule
from tagloom.metrics.words import WordScores
from tagloom.report.findings import spans_if_marked
from tagloom.tasks.analysis.results import AnalysisScores

Scored = tuple[dict[str, Any], str]


def on_words(scores: WordScores) -> Scored:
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


def on_analyses(scores: AnalysisScores) -> Scored:
    """The headline figures are those of words with their tags."""
    parts = {"words": scores.words, "words with tags": scores.pos, "entities": scores.entities}
    figures = scores.pos.headline() | {"accuracy": ratio(scores.pos.correct, scores.words.correct)}
    named = {name: counts.as_dict() for name, counts in scores._asdict().items()}
    return figures | named, _by_class(parts)


def on_classes(gold: list[str], predicted: list[str], *, confusion: bool) -> Scored:
    tokens = label_scores([gold], [predicted])
    return _scored(tokens, tokens.by_label, "samples", confusion)


def on_labels(
    gold: list[list[str]], predicted: list[list[str]], rule: Rule | None, *, confusion: bool
) -> Scored:
    tokens = label_scores(gold, predicted)
    if spans := spans_if_marked(gold, predicted, tokens, rule):
        return _scored(tokens, spans.by_type, spans.rule, confusion)
    return _scored(tokens, tokens.by_label, "tokens", confusion)


def _scored(tokens: LabelScores, classes: dict[str, Counts], name: str, confusion: bool) -> Scored:
    overall = sum(classes.values(), Counts(0, 0, 0))
    figures = overall.as_dict() | {"accuracy": tokens.accuracy, "rule": name}
    figures["classes"] = {label: counts.as_dict() for label, counts in classes.items()}
    text = f"accuracy {percent(tokens.accuracy)}\nrule: {name}\n\n" + _by_class(
        classes, overall=overall
    )
    if confusion:
        figures["confusion"] = [[*pair, count] for pair, count in sorted(tokens.confusion.items())]
        text += "\n" + _confusion(tokens)
    return figures, text


def _by_class(classes: Mapping[str, Counts], **more: Counts) -> str:
    rows = [
        (name or "(no type)", *map(percent, counts.headline().values()), str(counts.gold))
        for name, counts in [*classes.items(), *more.items()]
    ]
    return table([("", "precision", "recall", "F1", "gold"), *rows])


def _confusion(tokens: LabelScores) -> str:
    labels = list(tokens.by_label)
    rows = [
        (gold, *(str(tokens.confusion[gold, label] or ".") for label in labels)) for gold in labels
    ]
    return table([("gold \\ predicted", *labels), *rows])
