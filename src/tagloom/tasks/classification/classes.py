"""A classifier's y: checking it, and weighing its classes."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from sklearn.utils.validation import column_or_1d

from tagloom.core.arrays import Array
from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.core.inputs import finite_number
from tagloom.core.limits import MOST_LABELS


def checked_classes(y: Any, n_samples: int) -> Array:
    """y as a flat array of strings, whole numbers or bools. The wording is scikit-learn's."""
    require(y is not None, "Classifier requires y to be passed, but the target y is None")
    y = list(y) if isinstance(y, Iterator) else y
    try:
        array = column_or_1d(y, warn=True)
    except ValueError as error:
        raise TagloomError(str(error)) from None
    require(len(array) == n_samples, f"X has {n_samples} samples, but y has {len(array)}")
    require(n_samples, "there are no samples")
    # NumPy would turn a stray number or NaN among strings into a string.
    given = y if isinstance(y, list | tuple) and array.dtype.kind == "U" else array
    if (given is y or array.dtype == object) and set(map(type, given)) != {str}:
        kind = str if any(isinstance(label, str) for label in given) else int
        _refuse(given, [not isinstance(label, kind | list) for label in given])
    elif array.dtype.kind == "f":
        _refuse(array, ~np.isfinite(array) | (array != np.round(array)))
    require(array.dtype.kind in "UOfiub", f"Unknown label type: {array.dtype}")
    return array


def _refuse(y: Any, wrong: Any) -> None:
    for at in np.flatnonzero(wrong)[:1]:
        raise TagloomError(
            f"y, sample {at}: Unknown label type: {excerpt(y[at])}; classes are all strings or "
            "all whole numbers, never NaN, infinity or continuous values"
        )


def merged_classes(y: Array, known: Array, coming: Any) -> Array:
    parts = [np.unique(y), known, np.array([] if coming is None else list(coming))]
    parts = [part for part in parts if len(part)]
    kinds = {isinstance(part[0], str) for part in parts}
    require(len(kinds) == 1, "the classes mix strings and numbers")
    classes = np.unique(np.concatenate(parts))
    require(len(classes) > 1, "y holds only one class, so there is nothing to learn")
    require(
        len(classes) <= MOST_LABELS,
        f"there are over {MOST_LABELS} different classes; is this the right column?",
    )
    return classes


def importance_of(class_weight: Any, classes: Array, gold: Array) -> Array:
    if isinstance(class_weight, str) and class_weight == "balanced":
        counts = np.bincount(gold)
        return len(gold) / np.count_nonzero(counts) / counts[gold]
    weights = {} if class_weight is None else class_weight
    require(isinstance(weights, Mapping), 'class_weight must be None, "balanced" or a dict')
    for label, weight in weights.items():
        require(label in classes.tolist(), f"class_weight: there is no class {excerpt(label)}")
        require(
            finite_number(weight) is not None and weight >= 0,
            f"class_weight: {excerpt(weight)} is not a number, 0 or more",
        )
    return np.array([weights.get(label, 1) for label in classes.tolist()], np.float64)[gold]
