"""What the feature sources of a tagger have in common."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from tagloom.core.arrays import Array, offsets_of
from tagloom.core.errors import TagloomError
from tagloom.core.inputs import items_of
from tagloom.core.limits import LARGEST_VALUE
from tagloom.core.rows import Corpus, Rows, require_addressable
from tagloom.features.names import Names

_POSITIONS_PER_BATCH = 2048

# How a kernel that reads the user's objects may end. What is unusual is left to Python.
DONE, UNUSUAL, NO_ROOM = range(3)


class Batch(NamedTuple):
    """A few of the user's sequences: enough to spread overheads, and few enough for the cache."""

    name: str  # of the argument that they came from
    first: int  # the number of the first
    given: list[Any]  # as the user gave them
    items: list[Any]  # of all of them, end to end
    bounds: Array

    def fault(self, item: int, problem: str) -> TagloomError:
        if self.given is self.items:  # A classifier's samples are not in sequences.
            return TagloomError(f"{self.name}, sample {self.first + item}: {problem}")
        sequence = int(np.searchsorted(self.bounds, item, "right")) - 1
        place = f"sequence {self.first + sequence}, position {item - self.bounds[sequence]}"
        return TagloomError(f"{self.name}, {place}: {problem}")

    def split(self, flat: list[Any]) -> list[list[Any]]:
        """One list for each sequence, from a value for each item."""
        return [flat[start:end] for start, end in itertools.pairwise(self.bounds.tolist())]


def batches_of(
    sequences: Iterable[Any],
    name: str,
    expected: str,
    *,
    texts: bool = False,
    first: int = 0,
    size: float = _POSITIONS_PER_BATCH,
) -> Iterator[Batch]:
    """Read `sequences` once. With `texts`, a string counts as a sequence of characters."""
    items, ends = [], [0]
    given: list[Any] = []
    for sequence in items_of(sequences, name, "a list of sequences"):
        if type(sequence) is not list and not (texts and isinstance(sequence, str)):
            members = items_of(sequence, f"{name}, sequence {first + len(given)}", expected)
            sequence = sequence if isinstance(sequence, Sequence | np.ndarray) else list(members)
        given.append(sequence)
        items.extend(sequence)
        ends.append(len(items))
        if len(items) >= size:
            yield Batch(name, first, given, items, np.array(ends))
            first, given, items, ends = first + len(given), [], [], [0]
    if given:
        yield Batch(name, first, given, items, np.array(ends))


class NamedRows(NamedTuple):
    """Rows whose attributes are still names."""

    offsets: Array
    names: Names
    values: Array  # float64; empty if all are 1


def tamed(values: Array) -> Array:
    """Feature values as rows hold them."""
    low, high = values.min(initial=1), values.max(initial=1)
    if low == high:
        return np.empty(0)
    return values.clip(-LARGEST_VALUE, LARGEST_VALUE) if max(-low, high) > LARGEST_VALUE else values


def without_zeros(corpus: Corpus) -> Corpus:
    """Flags that are False cost time in every pass, and keep all the values in memory."""
    return Corpus(corpus.bounds, _nonzero(corpus.states), _nonzero(corpus.edges))


def _nonzero(rows: Rows) -> Rows:
    if rows.values.all():
        return rows
    kept = np.flatnonzero(rows.values != 0)
    offsets = kept.searchsorted(rows.offsets).astype(np.uint32)
    return Rows(offsets, rows.attributes[kept], tamed(rows.values[kept]))


def joined(corpora: list[Corpus], dtype: Any) -> Corpus:
    """One corpus, with values of the weights' type."""
    lengths = np.concatenate([np.empty(0, int), *(np.diff(corpus.bounds) for corpus in corpora)])
    states, edges = [corpus.states for corpus in corpora], [corpus.edges for corpus in corpora]
    return Corpus(offsets_of(lengths), _joined_rows(states, dtype), _joined_rows(edges, dtype))


def _joined_rows(parts: list[Rows], dtype: Any) -> Rows:
    if not any(len(rows.offsets) for rows in parts):
        return Rows.none(dtype)
    offsets = offsets_of(np.concatenate([np.diff(rows.offsets) for rows in parts]))
    require_addressable(int(offsets[-1]))
    values = np.empty(0, dtype)
    if any(len(rows.values) for rows in parts):
        values = np.concatenate(
            [
                rows.values if len(rows.values) else np.ones(len(rows.attributes), np.float32)
                for rows in parts
            ],
            dtype=dtype,
        )
    return Rows(
        offsets.astype(np.uint32), np.concatenate([rows.attributes for rows in parts]), values
    )
