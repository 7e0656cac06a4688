"""Integer rows: what every feature source produces and every trainer and decoder reads.

Positions are numbered through the whole corpus. Optional arrays are empty rather than None,
so that one compiled kernel serves every case.
"""

from typing import Any, NamedTuple

import numpy as np

from tagloom.core.arrays import Array
from tagloom.core.errors import require
from tagloom.core.limits import MOST_ATTRIBUTES

_NO_WINDOW = np.empty((0, 2), np.int32)


class Rows(NamedTuple):
    """The attributes of each position, in CSR form.

    With a `window`, neighbours share their storage instead: the kth attribute of position t is
    `attributes[offsets[t] + window[k, 0]] + window[k, 1]`. That suits n-grams, each of which
    serves several positions.
    """

    offsets: Array  # uint32, one more than the positions; empty if no position has attributes
    attributes: Array  # int32
    values: Array  # floats of the weights' type; empty if all are 1
    window: Array = _NO_WINDOW  # int32, (attributes in a row, 2)

    @classmethod
    def none(cls, dtype: Any) -> "Rows":
        return cls(np.empty(0, np.uint32), np.empty(0, np.int32), np.empty(0, dtype))

    def counts(self, bounds: Array) -> Array:
        """How many attributes each sequence has in all."""
        if len(self.window) or not len(self.offsets):
            return np.diff(bounds) * len(self.window)
        return np.diff(self.offsets[bounds]).astype(np.int64)

    def astype(self, dtype: Any) -> "Rows":
        return self._replace(values=self.values.astype(dtype, copy=False))


def require_addressable(n_attributes: int) -> None:
    require(n_attributes <= MOST_ATTRIBUTES, f"this corpus has over {MOST_ATTRIBUTES:,} features")


class Corpus(NamedTuple):
    """Sequence s holds the positions `bounds[s]` to `bounds[s + 1]`."""

    bounds: Array  # int64
    states: Rows  # attributes that weigh a position's label
    edges: Rows  # attributes that weigh its label together with the one before

    @property
    def n_sequences(self) -> int:
        return len(self.bounds) - 1

    @property
    def longest(self) -> int:
        return int(np.diff(self.bounds).max(initial=0))

    def astype(self, dtype: Any) -> "Corpus":
        return Corpus(self.bounds, self.states.astype(dtype), self.edges.astype(dtype))


class LabelSets(NamedTuple):
    """The labels that each position may take: gold answers, or limits on a decoder.

    A code of 0 or more is one label. A negative code c stands for the set `members[~c]`.
    """

    codes: Array  # int32; empty if every position may take every label
    members: Array  # bool, (sets, labels)

    @classmethod
    def exactly(cls, labels: Array) -> "LabelSets":
        return cls(labels.astype(np.int32, copy=False), np.empty((0, 0), np.bool_))

    @classmethod
    def anything(cls) -> "LabelSets":
        return cls.exactly(np.empty(0, np.int32))


class Examples(NamedTuple):
    """A corpus with its answers."""

    corpus: Corpus
    gold: LabelSets
    importance: Array  # float64, the weight of each sequence in the loss
