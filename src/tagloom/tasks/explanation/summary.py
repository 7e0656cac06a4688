"""What a model has learnt, in brief."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from tagloom.chain import bmes
from tagloom.chain.layout import split_keys, transition_index
from tagloom.chain.model import head_size
from tagloom.core.arrays import Array
from tagloom.core.errors import excerpt, require
from tagloom.core.inputs import finite_number
from tagloom.core.progress import Epoch
from tagloom.tasks.display import check_top
from tagloom.tasks.estimator import Estimator
from tagloom.tasks.explanation.names import character_feature, encoded_features, function_names
from tagloom.tasks.segmentation.edits import Edits
from tagloom.tasks.segmentation.model import SegmenterModel
from tagloom.tasks.tagging.model import TaggerModel
from tagloom.tasks.tagging.parameters import AttributeParameters

if TYPE_CHECKING:  # It needs scikit-learn, which is slow to import.
    from tagloom.tasks.classification.model import ClassifierModel

Weighted = list[tuple[str, float]]


@dataclass(frozen=True)
class Summary:
    kind: str
    settings: dict[str, Any]  # a None was left to the model; `algorithm` is the one that ran
    history: list[Epoch]
    labels: list[Any] = field(default_factory=list)
    sizes: dict[str, int] = field(default_factory=dict)
    # At [previous][label], and last the start state. None is a step that the scheme forbids.
    transitions: list[list[float | None]] | None = None
    strongest: dict[str, Weighted] = field(default_factory=dict)  # features, for each label
    parts: dict[str, "Summary"] = field(default_factory=dict)  # of an analyzer

    def as_dict(self) -> dict[str, Any]:
        history = [epoch._asdict() for epoch in self.history]
        parts = {name: part.as_dict() for name, part in self.parts.items()}
        return vars(self) | {"history": history, "parts": parts}


def of_segmenter(estimator: Estimator, model: SegmenterModel, edits: Edits, top: int) -> Summary:
    weights = model.chain().weights
    rows = weights[head_size(4) :].reshape(-1, 4)

    def names(numbers: Array) -> list[str]:
        return [character_feature(model.ngrams.keys.pairs, number) for number in numbers.tolist()]

    return Summary(
        estimator.kind,
        _settings(estimator),
        _history(estimator),
        list(bmes.LABELS),
        _sizes(rows)
        | {"known words": int(np.count_nonzero(model.lexicon.marks))}
        | {name: len(getattr(edits, name)) for name in ("entries", "hints", "removed")},
        _transitions(weights[transition_index(4)], bmes.LEGAL),
        {label: _strongest(rows[:, y], names, top) for y, label in enumerate(bmes.LABELS)},
    )


def of_tagger(estimator: Estimator, model: TaggerModel, top: int) -> Summary:
    parameters, legal = model.parameters, model.legal()
    if isinstance(parameters, AttributeParameters):
        n_features = sum(parameters.source.sizes)
        strongest = {
            str(label): _strongest_for(model, parameters, y, top)
            for y, label in enumerate(model.labels)
        }
    else:  # A function's weight belongs to no one label.
        states, edges = function_names(parameters.source)
        n_features, names = len(parameters.weights), np.array(states + edges, object)
        strongest = {"any label": _strongest(parameters.weights, lambda k: list(names[k]), top)}
    return Summary(
        estimator.kind,
        _settings(estimator) | {"algorithm": model.algorithm, "scheme": model.scheme},
        _history(estimator),
        list(model.labels),
        {"features": n_features, "weights": int(np.count_nonzero(parameters.weights))},
        _transitions(model.transitions, legal) if model.transitions.any() else None,
        strongest,
    )


def of_classifier(
    estimator: Estimator, model: "ClassifierModel", names: Callable[[Array], list[str]], top: int
) -> Summary:
    classes, weights = model.classes.tolist(), model.weights[1:]

    def favouring(y: int) -> Array:
        if model.pairs is None:
            return weights[:, y]
        return weights @ ((model.pairs == y) @ [-1, 1]) / (len(classes) - 1)

    return Summary(
        estimator.kind,
        _settings(estimator) | {"algorithm": model.algorithm},
        _history(estimator),
        classes,
        _sizes(weights),
        strongest={
            str(label): _strongest(favouring(y), lambda k: names(k + 1), top)
            for y, label in enumerate(classes)
        },
    )


def of_parts(estimator: Estimator, parts: dict[str, Summary]) -> Summary:
    return Summary(estimator.kind, _settings(estimator), [], parts=parts)


def _settings(estimator: Estimator) -> dict[str, Any]:
    return {
        name: value if value is None or type(value) in (str, int, float, bool) else excerpt(value)
        for name, value in estimator.get_params().items()
    }


def _history(estimator: Estimator) -> list[Epoch]:
    """Nothing else computes with a loaded history, so its figures are first checked here."""
    for number, limit, loss, dev in estimator.history_:
        figures = [number, limit, loss, *(dev.values() if isinstance(dev, dict) else [None])]
        require(
            all(finite_number(figure) is not None for figure in figures),
            "this model's training history is malformed",
        )
    return estimator.history_


def _sizes(rows: Array) -> dict[str, int]:
    return {"features": int(rows.any(axis=1).sum()), "weights": int(np.count_nonzero(rows))}


def _transitions(weights: Array, legal: Array | None) -> list[list[float | None]]:
    table = weights.astype(object)
    if legal is not None:
        table[~legal[:-1]] = None
    return table.tolist()


def _strongest(weights: Array, names: Callable[[Array], list[str]], top: int) -> Weighted:
    check_top(top)
    positive = np.flatnonzero(weights > 0)
    best = positive[np.argsort(-weights[positive], kind="stable")[:top]]
    return list(zip(names(best), weights[best].tolist(), strict=True)) if len(best) else []


def _strongest_for(
    model: TaggerModel, parameters: AttributeParameters, label: int, top: int
) -> Weighted:
    def of_kind(kind: int) -> Weighted:
        keys, weights = parameters.tables[kind]
        attributes, previous, labels = split_keys(keys)

        def names(found: Array) -> list[str]:
            plain = encoded_features(parameters.source, kind, attributes[found])
            after = (f", previous label = {model.labels[y]}" * kind for y in previous[found])
            return list(map(str.__add__, plain, after))

        return _strongest(weights * (labels == label), names, top)

    return sorted(of_kind(0) + of_kind(1), key=lambda pair: -pair[1])[:top]
