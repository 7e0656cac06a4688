"""Scores as `evaluate` gives them: figures for JSON, and text for people."""

from collections.abc import Mapping
from typing import Any

from tagloom.cli.output import percent, table
from tagloom.metrics.counts import Counts, ratio
from tagloom.metrics.labels import LabelScores, label_scores
from tagloom.metrics.schemes import OUTSIDE, tag_of
from tagloom.metrics.spans import Rule, span_scores
from tagloom.metrics.words import WordScores
from tagloom.tasks.analysis.results import AnalysisScores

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


def on_analyses(scores: AnalysisScores) -> Report:
    """The headline figures are those of words with their tags."""
    parts = {"words": scores.words, "words with tags": scores.pos, "entities": scores.entities}
    figures = scores.pos.headline() | {"accuracy": ratio(scores.pos.correct, scores.words.correct)}
    named = {name: counts.as_dict() for name, counts in scores._asdict().items()}
    return figures | named, _by_class(parts)


def on_classes(gold: list[str], predicted: list[str], *, confusion: bool) -> Report:
    tokens = label_scores([gold], [predicted])
    return _report(tokens, tokens.by_label, "samples", confusion)


def on_labels(
    gold: list[list[str]], predicted: list[list[str]], rule: Rule | None, *, confusion: bool
) -> Report:
    """Spans where nearly all labels mark them, so that a stray one is reported; else tokens."""
    tokens = label_scores(gold, predicted)
    tags = {label: tag_of(label) for label in tokens.by_label}
    marking = sum(counts.gold for label, counts in tokens.by_label.items() if tags[label])
    has_spans = marking > 0.9 * tokens.confusion.total() and set(tags) != {OUTSIDE}
    if rule or (has_spans and not any(None in labels for labels in gold)):
        spans = span_scores(gold, predicted, rule or "conlleval")
        return _report(tokens, spans.by_type, spans.rule, confusion)
    return _report(tokens, tokens.by_label, "tokens", confusion)


def _report(tokens: LabelScores, classes: dict[str, Counts], name: str, confusion: bool) -> Report:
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
