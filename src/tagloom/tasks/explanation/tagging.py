"""Explain a tagger's labels."""

from dataclasses import replace
from typing import Any

import numpy as np

from tagloom.core.arrays import Array
from tagloom.core.errors import require
from tagloom.core.inputs import items_of
from tagloom.features.functions import FeatureFunctions
from tagloom.tasks.display import item_text
from tagloom.tasks.explanation.lattice import Evidence, Paths, steps_of
from tagloom.tasks.explanation.names import encoded_features, function_names
from tagloom.tasks.explanation.results import Explanation
from tagloom.tasks.tagging.labels import LabelCoder
from tagloom.tasks.tagging.model import TaggerModel, input_batches

_ROUNDING = 1e-9


def explain_labels(model: TaggerModel, x: Any, expected: Any, word_column: int) -> Explanation:
    (batch,) = input_batches(model.parameters, [x], "x")
    wanted = None
    if expected is not None:
        expected = expected.split() if isinstance(expected, str) else expected
        wanted = _numbers(model, list(items_of(expected, "expected", "a list of labels")))
        require(
            len(wanted) == len(batch.items),
            f"expected has {len(wanted)} labels, but there are {len(batch.items)} items",
        )
    if not batch.items:
        return Explanation([])
    path = _numbers(model, model.best(batch.given, None, 1)[0])
    corpus = model.parameters.corpus(batch, model.labels, grow=False)
    evidence = Evidence(model.chain, corpus, model.labels, lambda *which: _names(model, *which))

    # Where no well-formed labels fit the sequence, the tagger sets its scheme aside.
    legal = model.legal()
    legal = None if _ill_formed(path, legal).any() else legal
    paths = Paths(evidence, legal)
    positions = paths.positions(
        [item_text(item, word_column) for item in batch.items], path, wanted
    )
    if legal is not None:
        scheme, free = f"the {model.scheme} scheme", Paths(evidence, None).through
        loss = free.max(axis=1) - free[np.arange(len(path)), path]
        for t, position in enumerate(positions):
            if position.runner_up is None or loss[t] > _ROUNDING * np.abs(free[t]).max():
                positions[t] = replace(position, cause=scheme)
        for t in np.flatnonzero(_ill_formed(wanted, legal)).tolist() if wanted is not None else ():
            positions[t] = replace(positions[t], obstacle=scheme)
    return Explanation(positions)


def _numbers(model: TaggerModel, labels: list[Any]) -> Array:
    require(not any(label is None for label in labels), "expected: give a label for every item")
    return LabelCoder(model.labels, grow=False, sets=False).read([labels], "expected")


def _ill_formed(path: Array, legal: Array | None) -> Array:
    if legal is None:
        return np.zeros(len(path), np.bool_)
    broken = np.array([not legal[:-1][step] for step in steps_of(path)])
    broken[-1] |= not legal[-1, path[-1]]
    return broken


def _names(model: TaggerModel, kind: int, numbers: Array) -> list[str]:
    source = model.parameters.source
    if isinstance(source, FeatureFunctions):
        names = function_names(source)[kind]
        return [names[k] for k in numbers // len(model.labels) ** (kind + 1)]
    return encoded_features(source, kind, numbers) if len(numbers) else []
