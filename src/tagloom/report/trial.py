"""Run a model of any kind on gold data, in the form that its `fit` takes."""

from collections.abc import Iterator
from typing import Any

from tagloom.core.errors import require
from tagloom.core.inputs import items_of
from tagloom.report import findings
from tagloom.report.findings import Findings
from tagloom.tasks.analysis.corpus import parsed_sentences
from tagloom.tasks.analysis.results import Analysis
from tagloom.tasks.display import item_text
from tagloom.tasks.tagging.tagger import Tagger


def findings_on(model: Any, X: Any, y: Any) -> list[Findings]:
    takes_y = model.kind in ("tagger", "classifier")
    wanted = "X and y" if takes_y else "sentences alone"
    require((y is not None) == takes_y, f"this {model.kind} is scored on {wanted}")
    if model.kind == "classifier":
        is_matrix = getattr(X, "ndim", 1) == 2
        X = X if is_matrix else list(items_of(X, "X", "a list of samples"))
        predicted = model.predict(X).tolist()
        texts = [f"row {k}" for k in range(len(predicted))] if is_matrix else list(map(_sample, X))
        return [findings.of_classes(texts, list(items_of(y, "y", "a list")), predicted)]
    if model.kind == "analyzer":
        lines = parsed_sentences(X, "the gold set")
        given = model.analyze_batch("".join(line.words) for line in lines)
        words = model.segmenter_.evaluate(line.words for line in lines)
        return findings.of_analyses(list(map(Analysis.of, lines)), given, words)
    X = _lists(X, "X")
    if model.kind == "segmenter":
        scores = model.evaluate(X)
        return [findings.of_words(X, model.cut_batch(map("".join, X)), scores)]
    predicted = model.predict(X)
    return [findings.of_labels(list(tokens_of(model, X)), _lists(y, "y"), predicted)]


def tokens_of(tagger: Tagger, X: list[Any]) -> Iterator[list[str]]:
    column = tagger.reader().word_column
    return ([item_text(item, column) for item in x] for x in X)


def _sample(x: Any) -> str:
    return x if isinstance(x, str) else item_text(x)


def _lists(sequences: Any, name: str) -> list[Any]:
    """What could be read only once is read into lists. Anything amiss is left to the model."""
    listed = items_of(sequences, name, "a list of sequences")
    return [list(x) if hasattr(x, "__next__") else x for x in listed]
