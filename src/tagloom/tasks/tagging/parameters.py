"""A tagger's feature source together with its weights, in a form free of the chain's layout.

There are two kinds. Dicts and templates give named attributes, with a weight for each chosen pair
of an attribute and labels. Feature functions have one weight each.
"""

import copy
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from tagloom.chain import layout
from tagloom.chain.model import Chain
from tagloom.core.arrays import Array, offsets_of, within
from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.core.rows import Corpus, Rows
from tagloom.features.functions import FeatureFunctions
from tagloom.features.items import Items
from tagloom.features.names import WORD, Names
from tagloom.features.source import Batch, NamedRows
from tagloom.features.template import Template
from tagloom.features.vocabulary import Vocabulary
from tagloom.formats.model_file import Contents
from tagloom.tasks.tagging.labels import Label


class _Table:
    """The weights of one kind of attribute: state or edge."""

    def __init__(
        self,
        vocabulary: Vocabulary | None = None,
        keys: Array | None = None,
        weights: Array | None = None,
    ) -> None:
        self.vocabulary = vocabulary or Vocabulary()
        self.keys = np.empty(0, np.int64) if keys is None else keys  # sorted; see `layout`
        self.weights = np.empty(0) if weights is None else weights

    def rows(self, named: NamedRows | None, grow: bool) -> Rows:
        if named is None:
            return Rows.none(np.float64)
        return Rows(named.offsets, self.vocabulary.numbers(named.names, grow=grow), named.values)

    def add(self, keys: Array) -> None:
        keys = np.union1d(self.keys, keys) if len(self.keys) else keys
        weights = np.zeros(len(keys))
        weights[np.searchsorted(keys, self.keys)] = self.weights
        self.keys, self.weights = keys, weights

    def without_zeros(self) -> "_Table":
        kept = self.weights != 0
        attributes, previous, labels = layout.split_keys(self.keys[kept])
        is_first = np.diff(attributes, prepend=0) > 0
        keys = layout.make_keys(np.cumsum(is_first), previous, labels)
        used = attributes[is_first]
        vocabulary = (
            self.vocabulary if len(used) == self.vocabulary.size else self.vocabulary.subset(used)
        )
        return _Table(vocabulary, keys, self.weights[kept])

    def arrays(self, kind: str) -> dict[str, Array]:
        names, (attributes, previous, labels) = (
            self.vocabulary.names(),
            layout.split_keys(self.keys),
        )
        return {
            f"{kind}_names": names.data,
            f"{kind}_name_words": np.diff(names.starts).astype(np.int32),
            f"{kind}_counts": np.bincount(attributes, minlength=len(names.starts))[1:].astype(
                np.int32
            ),
            f"{kind}_labels": np.column_stack([previous, labels]).astype(np.uint16),
            f"{kind}_weights": self.weights,
        }

    @classmethod
    def from_contents(
        cls, contents: Contents, kind: str, n_previous: int, n_labels: int
    ) -> "_Table":
        data, words = (
            contents.array(f"{kind}_names", np.uint8),
            contents.array(f"{kind}_name_words", np.int32),
        )
        counts = contents.array(f"{kind}_counts", np.int32)
        previous, labels = contents.array(f"{kind}_labels", np.uint16, columns=2).T
        weights = contents.weights(f"{kind}_weights", np.float64)
        require(
            within(words, 0, len(data)) and WORD * words.sum() == len(data),
            "its feature names are malformed",
        )
        require(
            len(counts) == len(words)
            and within(counts, 0, len(weights))
            and counts.sum() == len(weights) == len(labels),
            "its weights do not match its features",
        )
        require(
            within(previous, 0, n_previous - 1) and within(labels, 0, n_labels - 1),
            "a weight has no label",
        )
        keys = layout.make_keys(np.arange(1, len(counts) + 1).repeat(counts), previous, labels)
        require((np.diff(keys) > 0).all(), "its weights are out of order")
        return cls(Vocabulary(Names(data.copy(), offsets_of(words))), keys, weights)


class NamedParameters:
    def __init__(self, source: Items | Template, tables: Sequence[_Table] = ()) -> None:
        self.source = source
        self._states, self._edges = tables or (_Table(), _Table())

    def copy(self) -> Self:
        tables = (self._states, self._edges)
        return type(self)(
            self.source,
            [_Table(Vocabulary(t.vocabulary.names()), t.keys, t.weights) for t in tables],
        )

    def corpus(self, batch: Batch, labels: Sequence[Label], *, grow: bool) -> Corpus:
        states, edges = self.source.named_rows(batch)
        return Corpus(batch.bounds, self._states.rows(states, grow), self._edges.rows(edges, grow))

    def add_weights(self, state_keys: Array, edge_keys: Array) -> None:
        self._states.add(state_keys)
        self._edges.add(edge_keys)

    def lay_out(self, n_labels: int, dtype: Any) -> tuple[Chain, Array]:
        """A chain that holds these weights, and where it holds them."""
        states, edges = self._states, self._edges
        sizes = states.vocabulary.size + 1, edges.vocabulary.size + 1
        chain, index = layout.separate_weights(n_labels, (states.keys, edges.keys), sizes, dtype)
        chain.weights[index] = np.concatenate([states.weights, edges.weights])
        return chain, index

    def keep(self, weights: Array) -> None:
        """Take learnt weights, in the order of `lay_out`. Those that are zero are dropped."""
        self._states.weights, self._edges.weights = np.split(
            weights.astype(np.float64), [len(self._states.keys)]
        )
        self._states, self._edges = self._states.without_zeros(), self._edges.without_zeros()

    def listed(self, labels: Sequence[Label]) -> dict[tuple[Any, ...], float]:
        listed = {}
        for table in (self._states, self._edges):
            names, columns = (
                table.vocabulary.names().strings(),
                (*layout.split_keys(table.keys), table.weights),
            )
            for attribute, p, y, weight in zip(
                *(column.tolist() for column in columns), strict=True
            ):
                step = (labels[y],) if table is self._states else (labels[p], labels[y])
                listed[names[attribute - 1], *step] = weight
        return listed

    def contents(self) -> Contents:
        source = {"template": self.source.text} if isinstance(self.source, Template) else {}
        return Contents(source, self._states.arrays("state") | self._edges.arrays("edge"))


class FunctionParameters:
    def __init__(self, source: FeatureFunctions, weights: Array | None = None) -> None:
        self.source = source
        self._counts = len(source.state), len(source.transition)
        self._weights = np.zeros(sum(self._counts)) if weights is None else weights

    def copy(self) -> Self:
        return copy.copy(self)

    def corpus(self, batch: Batch, labels: Sequence[Label], *, grow: bool) -> Corpus:
        return self.source.corpus(batch, labels)

    def lay_out(self, n_labels: int, dtype: Any) -> tuple[Chain, Array]:
        chain, index = layout.shared_weights(n_labels, self._counts, dtype)
        chain.weights[index] = self._weights
        return chain, index

    def keep(self, weights: Array) -> None:
        self._weights = weights.astype(np.float64)

    def listed(self, labels: Sequence[Label]) -> dict[tuple[Any, ...], float]:
        keys = [
            (kind, number)
            for kind, count in zip(("state", "transition"), self._counts, strict=True)
            for number in range(count)
        ]
        return dict(zip(keys, self._weights.tolist(), strict=True))

    def contents(self) -> Contents:
        return Contents({"functions": self.source.names()}, {"function_weights": self._weights})


Parameters = NamedParameters | FunctionParameters


def new_parameters(features: object) -> Parameters:
    if isinstance(features, FeatureFunctions):
        return FunctionParameters(features)
    if features is None or isinstance(features, Template):
        return NamedParameters(features or Items())
    raise TagloomError(
        f"features must be None, a Template or FeatureFunctions, not {excerpt(features)}"
    )


def parameters_from(contents: Contents, n_labels: int, features: object) -> Parameters:
    """`features` is what the user passed again, for a model that is built on functions."""
    if "functions" not in contents.fields:
        source = (
            Template(contents.field("template", str)) if "template" in contents.fields else Items()
        )
        kinds = (("state", 1), ("edge", n_labels))
        return NamedParameters(
            source, [_Table.from_contents(contents, *kind, n_labels) for kind in kinds]
        )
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
