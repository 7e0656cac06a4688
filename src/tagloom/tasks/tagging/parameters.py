"""A tagger's feature source together with its weights, in a form free of the chain's layout.

There are two kinds. An encoder gives attributes, with a weight for each chosen pair of an
attribute and labels. Feature functions have one weight each.
"""

import copy
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from tagloom.chain import layout
from tagloom.chain.model import Chain
from tagloom.core.arrays import Array, within
from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.core.rows import Corpus
from tagloom.features.functions import FeatureFunctions
from tagloom.features.source import Batch
from tagloom.formats.model_file import Contents, compact
from tagloom.tasks.encoders import KINDS, Encoder, encoder_from
from tagloom.tasks.tagging.labels import Label


class Table(NamedTuple):
    """The weights of one kind of attribute: state or edge."""

    keys: Array = np.empty(0, np.int64)  # sorted; see `layout`
    weights: Array = np.empty(0)

    def plus(self, keys: Array) -> "Table":
        if len(self.keys) == 0:
            return Table(keys, np.zeros(len(keys)))
        new = keys[self.keys[self.keys.searchsorted(keys) % len(self.keys)] != keys]
        places = self.keys.searchsorted(new)
        return Table(np.insert(self.keys, places, new), np.insert(self.weights, places, 0))

    def without_zeros(self) -> tuple["Table", Array]:
        """With its attributes numbered afresh; and their old numbers."""
        kept = self.weights != 0
        attributes, previous, labels = layout.split_keys(self.keys[kept])
        is_first = np.diff(attributes, prepend=0) > 0
        keys = layout.make_keys(np.cumsum(is_first), previous, labels)
        return Table(keys, self.weights[kept]), attributes[is_first]

    def arrays(self, kind: str, n_attributes: int) -> dict[str, Array]:
        attributes, previous, labels = layout.split_keys(self.keys)
        counts = np.bincount(attributes, minlength=n_attributes + 1)[1:]
        return {
            f"{kind}_counts": counts.astype(np.uint32 if kind == "edge" else np.uint16),
            f"{kind}_labels": labels.astype(np.uint16),
            f"{kind}_weights": compact(self.weights),
        } | ({"edge_previous": previous.astype(np.uint16)} if kind == "edge" else {})

    @classmethod
    def from_contents(
        cls, contents: Contents, kind: str, n_attributes: int, n_labels: int
    ) -> "Table":
        counts = contents.array(f"{kind}_counts", np.uint32 if kind == "edge" else np.uint16)
        labels = contents.array(f"{kind}_labels", np.uint16)
        previous = contents.array("edge_previous", np.uint16) if kind == "edge" else 0 * labels
        weights = contents.weights(f"{kind}_weights").astype(np.float64)
        require(
            len(counts) == n_attributes
            and within(counts, 0, len(weights))
            and counts.sum() == len(weights) == len(labels) == len(previous),
            "its weights do not match its features",
        )
        require(
            within(previous, 0, n_labels - 1) and within(labels, 0, n_labels - 1),
            "a weight has no label",
        )
        keys = layout.make_keys(np.arange(1, len(counts) + 1).repeat(counts), previous, labels)
        require((np.diff(keys) > 0).all(), "its weights are out of order")
        return cls(keys, weights)


class AttributeParameters:
    def __init__(self, source: Encoder, tables: Sequence[Table] = (Table(), Table())) -> None:
        self.source = source
        self.tables = list(tables)

    def copy(self) -> Self:
        return type(self)(self.source.copy(), self.tables)

    def corpus(self, batch: Batch, labels: Sequence[Label], *, grow: bool) -> Corpus:
        return self.source.corpus(batch, grow=grow)

    def add_weights(self, *keys: Array) -> None:
        self.tables = list(map(Table.plus, self.tables, keys))

    def lay_out(self, n_labels: int, dtype: Any) -> tuple[Chain, Array]:
        """A chain that holds these weights, and where it holds them."""
        (states, edges), (n_states, n_edges) = self.tables, self.source.sizes
        keys, sizes = (states.keys, edges.keys), (n_states + 1, n_edges + 1)
        chain, index = layout.separate_weights(n_labels, keys, sizes, dtype)
        chain.weights[index] = self.weights
        return chain, index

    def keep(self, weights: Array) -> None:
        """Take learnt weights, in the order of `lay_out`. Those that are zero are dropped."""
        for kind, own in enumerate(np.split(weights, [len(self.tables[0].keys)])):
            table = self.tables[kind]._replace(weights=own.astype(np.float64))
            self.tables[kind], used = table.without_zeros()
            if len(used) < self.source.sizes[kind]:
                self.source.keep(kind, used)

    @property
    def weights(self) -> Array:
        return np.concatenate([table.weights for table in self.tables])

    def listed(self, labels: Sequence[Label]) -> dict[tuple[Any, ...], float]:
        listed = {}
        for kind, (keys, weights) in enumerate(self.tables):
            names = self.source.names(kind, np.arange(1, self.source.sizes[kind] + 1))
            columns = (column.tolist() for column in (*layout.split_keys(keys), weights))
            for attribute, p, y, weight in zip(*columns, strict=True):
                listed[names[attribute - 1], *[labels[p]] * kind, labels[y]] = weight
        return listed

    def contents(self) -> Contents:
        fields, arrays = self.source.contents()
        for table, kind, size in zip(self.tables, KINDS, self.source.sizes, strict=True):
            arrays |= table.arrays(kind, size)
        return Contents(fields, arrays)


class FunctionParameters:
    def __init__(self, source: FeatureFunctions, weights: Array | None = None) -> None:
        self.source = source
        self._counts = len(source.state), len(source.transition)
        self.weights = np.zeros(sum(self._counts)) if weights is None else weights

    def copy(self) -> Self:
        return copy.copy(self)

    def corpus(self, batch: Batch, labels: Sequence[Label], *, grow: bool) -> Corpus:
        return self.source.corpus(batch, labels)

    def lay_out(self, n_labels: int, dtype: Any) -> tuple[Chain, Array]:
        chain, index = layout.shared_weights(n_labels, self._counts, dtype)
        chain.weights[index] = self.weights
        return chain, index

    def keep(self, weights: Array) -> None:
        self.weights = weights.astype(np.float64)

    def listed(self, labels: Sequence[Label]) -> dict[tuple[Any, ...], float]:
        keys = [
            (kind, number)
            for kind, count in zip(("state", "transition"), self._counts, strict=True)
            for number in range(count)
        ]
        return dict(zip(keys, self.weights.tolist(), strict=True))

    def contents(self) -> Contents:
        return Contents({"functions": self.source.names()}, {"function_weights": self.weights})


Parameters = AttributeParameters | FunctionParameters


def parameters_from(contents: Contents, n_labels: int, features: object) -> Parameters:
    """`features` is what the user passed again, for a model that is built on functions."""
    if "functions" not in contents.fields:
        encoder = encoder_from(contents)
        kinds = zip(KINDS, encoder.sizes, strict=True)
        tables = [Table.from_contents(contents, kind, size, n_labels) for kind, size in kinds]
        return AttributeParameters(encoder, tables)
    names = contents.field("functions", list)
    if not (isinstance(features, FeatureFunctions) and features.names() == names):
        raise TagloomError(
            "it is built on Python functions: "
            "call tagloom.load(path, features=FeatureFunctions(...)) "
            f"with the state and transition functions {excerpt(names, 300)}, in that order"
        )
    weights = contents.weights("function_weights", np.float64)
    require(len(weights) == sum(map(len, names)), "its weights do not match its functions")
    return FunctionParameters(features, weights)
