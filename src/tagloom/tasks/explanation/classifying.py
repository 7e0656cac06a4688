"""Explain a classifier's choice."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse

from tagloom.core.arrays import Array
from tagloom.core.errors import excerpt, require
from tagloom.core.rows import Rows
from tagloom.tasks.classification.model import ClassifierModel
from tagloom.tasks.display import item_text
from tagloom.tasks.explanation.lattice import ranked
from tagloom.tasks.explanation.names import encoded_features
from tagloom.tasks.explanation.results import Contribution, Explanation, Position

ColumnNames = Callable[[Array], list[str]]


def column_names(model: ClassifierModel, features: object, headings: Array | None) -> ColumnNames:
    """Names attributes, which count from 1. `headings` are those of a table's columns."""

    def names(numbers: Array) -> list[str]:
        if model.encoder:
            word = "given name" if features == "name" else "word"
            return encoded_features(model.encoder, 0, numbers, word)
        return [f"x{k - 1}" if headings is None else str(headings[k - 1]) for k in numbers]

    return names


def as_batch(model: ClassifierModel, x: Any) -> Any:
    """One sample as an X. It may be a row of a matrix, or a table of one row."""
    if model.encoder is None and scipy.sparse.issparse(x):
        return x.reshape(1, -1) if x.ndim == 1 else x
    if model.encoder is None and hasattr(x, "to_frame"):
        return x.to_frame().T
    return x if model.encoder is None and getattr(x, "ndim", 0) == 2 else [x]


def explain_class(
    model: ClassifierModel, x: Any, rows: Rows, names: ColumnNames, expected: Any
) -> Explanation:
    require(len(rows.offsets) == 2, f"explain takes one sample, not {len(rows.offsets) - 1}")
    classes = model.classes.tolist()
    require(
        expected is None or (np.ndim(expected) == 0 and expected in classes),
        f"expected: the model has no class {excerpt(expected)}",
    )
    chosen = classes.index(model.predict(rows)[0])
    standing = model.scores(rows)[0] if len(classes) > 2 else np.zeros(2)
    second = int(np.where(np.arange(len(classes)) == chosen, -np.inf, standing).argmax())

    known = rows.attributes > 0
    numbers, where = np.unique(rows.attributes[known], return_inverse=True)
    values = np.bincount(where, rows.values[known] if len(rows.values) else None, len(numbers))
    columns = np.vstack([model.weights[0], model.weights[numbers] * values[:, None]])
    features = ["bias", *names(numbers)]

    def beside(rival: int) -> list[Contribution]:
        if model.pairs is None:
            ours, theirs = columns[:, chosen], columns[:, rival]
        else:  # One column decides between the two, and is positive for the later class.
            duel = model.pairs.tolist().index(sorted((chosen, rival)))
            ours, theirs = columns[:, duel] * np.sign(chosen - rival), np.zeros(len(columns))
        return ranked(list(map(Contribution, features, ours.tolist(), theirs.tolist())))

    parts = beside(second)
    wanted = chosen if expected is None else classes.index(expected)
    position = Position(
        item_text(x) if model.encoder else "sample",
        classes[chosen],
        runner_up=classes[second],
        margin=sum(part.lead for part in parts),
        contributions=parts,
        expected=None if expected is None else classes[wanted],
        objections=[] if wanted == chosen else [part for part in beside(wanted) if part.lead],
    )
    return Explanation([position])
