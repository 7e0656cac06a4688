"""From the user's labels to label numbers and sets of them."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from tagloom.core.arrays import Array
from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.core.inputs import items_of
from tagloom.core.limits import MOST_LABELS
from tagloom.core.rows import LabelSets
from tagloom.features.source import Batch, batches_of

Label = str | int

_SETS = (set, frozenset, list, tuple)
_EXPECTED = "a list of labels"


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

    def numbers(self, labels: Iterable[Label]) -> Array:
        return np.fromiter(map(self._number, labels), np.int32)

    def read(self, sequences: Iterable[Any], name: str) -> Array:
        """The code of each position."""
        parts = map(self._codes, batches_of(sequences, name, _EXPECTED))
        return np.concatenate([np.empty(0, np.int32), *parts])

    def along(
        self, batches: Iterable[Any], sequences: Iterable[Any], names: tuple[str, str]
    ) -> Iterator[tuple[Any, Array]]:
        """Each batch of inputs, with the code of each of its positions. Both are read as streams.

        `names` are what errors call the inputs and the labels.
        """
        (inputs, name), first = names, 0
        rest = items_of(sequences, name, "a list of sequences")
        for batch in batches:
            ours = np.diff(batch.bounds)
            some = batches_of(islice(rest, len(ours)), name, _EXPECTED, first=first, size=math.inf)
            answers = next(some, Batch(name, first, [], [], np.zeros(1, int)))
            theirs, codes = np.diff(answers.bounds), self._codes(answers)
            require(
                len(theirs) == len(ours),
                f"{inputs} has more sequences than the {first + len(theirs)} of {name}",
            )
            for at in np.flatnonzero(ours != theirs)[:1]:
                problem = f"{inputs} has {ours[at]} items, but {name} has {theirs[at]}"
                raise TagloomError(f"sequence {first + at}: {problem}")
            first += len(ours)
            yield batch, codes
        if n_left := sum(1 for _ in rest):
            raise TagloomError(f"{inputs} has {first} sequences, but {name} has {first + n_left}")

    def label_sets(self, codes: Array, labels: list[Label] | None = None) -> LabelSets:
        """What the codes stand for, numbered as in `labels`, which has all of ours."""
        if labels is None or labels == self.labels:
            return LabelSets(codes, self._members(True))
        own = LabelCoder(labels, grow=False, sets=False).numbers(self._numbers)
        members = np.zeros((len(self._sets), len(labels)), np.bool_)
        members[:, own] = self._members(True)
        members[[numbers is None for numbers in self._sets]] = True
        # A set's code is negative, and so counts from the end.
        return LabelSets(
            np.append(own, np.arange(-len(members), 0, dtype=np.int32))[codes], members
        )

    def evidence(self, codes: Array) -> LabelSets:
        """As `label_sets`, but "any label" speaks for none."""
        return LabelSets(codes, self._members(False))

    def _members(self, anything: bool) -> Array:
        members = np.full((len(self._sets), len(self._numbers)), False)
        for row, numbers in enumerate(self._sets):
            members[row, list(numbers) if numbers else slice(None)] = bool(numbers) or anything
        return members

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
