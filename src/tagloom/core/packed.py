"""Many lists of repeated values, such as the words of a corpus, at four bytes for each value."""

import itertools
from array import array
from collections.abc import Hashable, Iterable, Iterator
from typing import Any


class Packed:
    def __init__(self, lists: Iterable[Iterable[Hashable]] = ()) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._codes, self._bounds = array("i"), array("q", [0])
        for values in lists:
            self.append(values)

    def append(self, values: Iterable[Hashable]) -> None:
        numbers = self._numbers
        self._codes.extend([numbers.setdefault(value, len(numbers)) for value in values])
        self._bounds.append(len(self._codes))

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def __iter__(self) -> Iterator[list[Any]]:
        value_of = list(self._numbers).__getitem__
        for start, stop in itertools.pairwise(self._bounds):
            yield list(map(value_of, self._codes[start:stop]))
