"""From the user's labels to label numbers and sets of them."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from tagloom.core.arrays import Array, offsets_of
from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.core.limits import MOST_LABELS
from tagloom.core.rows import LabelSets
from tagloom.features.source import Batch, batches_of

Label = str | int

_SETS = (set, frozenset, list, tuple)


def is_label(value: object) -> bool:
    return isinstance(value, str | int | np.integer | np.bool_)


class LabelCoder:
    """Numbers labels in the order they come, after those that are known already."""

    def __init__(self, known: Iterable[Label], *, grow: bool, sets: bool) -> None:
        self._numbers = {label: number for number, label in enumerate(known)}
        self._sets: dict[frozenset[int] | None, int] = {}
        self._grow, self._takes_sets = grow, sets

    @property
    def labels(self) -> list[Label]:
        return list(self._numbers)

    def read(self, sequences: Iterable[Any], name: str) -> tuple[LabelSets, Array]:
        """The code of each position, and the bounds of the sequences."""
        parts = [np.empty(0, np.int32)]
        lengths: list[int] = []
        for batch in batches_of(sequences, name, "a list of labels"):
            parts.append(self._codes(batch))
            lengths += map(len, batch.given)
        members = np.zeros((len(self._sets), len(self._numbers)), np.bool_)
        for row, numbers in enumerate(self._sets):
            members[row, slice(None) if numbers is None else list(numbers)] = True
        return LabelSets(np.concatenate(parts), members), offsets_of(lengths)

    def _codes(self, batch: Batch) -> Array:
        if set(map(type, batch.items)) <= {str, int} and self._numbers.keys() >= set(batch.items):
            return np.fromiter(
                map(self._numbers.__getitem__, batch.items), np.int32, len(batch.items)
            )
        codes = np.empty(len(batch.items), np.int32)
        for at, item in enumerate(batch.items):
            try:
                codes[at] = self._code(item)
            except TagloomError as error:
                raise batch.fault(at, str(error)) from None
        return codes

    def _code(self, item: Any) -> int:
        if item is not None and not isinstance(item, _SETS):
            return self._number(item)
        if not self._takes_sets:
            raise TagloomError(f"the label is {excerpt(item)}; unknown labels need partial=True")
        require(item is None or item, "the set of labels is empty")
        # Sorted, so that new labels get the same numbers in every process.
        numbers = None if item is None else frozenset(map(self._number, sorted(item, key=str)))
        if numbers and len(numbers) == 1:
            return min(numbers)
        return ~self._sets.setdefault(numbers, len(self._sets))

    def _number(self, label: Any) -> int:
        if not is_label(label):
            raise TagloomError(f"a label must be a str or an int, not {excerpt(label)}")
        if label not in self._numbers:
            require(self._grow, f"the model has no label {excerpt(label)}")
            require(
                len(self._numbers) < MOST_LABELS,
                f"there are over {MOST_LABELS} different labels; is this the right column?",
            )
            self._numbers[label.item() if isinstance(label, np.generic) else label] = len(
                self._numbers
            )
        return self._numbers[label]
