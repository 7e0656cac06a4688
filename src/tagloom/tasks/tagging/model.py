"""What a tagger has learnt, and how it decodes. It never changes, so threads may share it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tagloom.chain.layout import transition_index
from tagloom.chain.model import Chain
from tagloom.core.arrays import Array
from tagloom.core.errors import TagloomError, require
from tagloom.core.limits import MOST_LABELS
from tagloom.features.functions import FeatureFunctions
from tagloom.features.source import Batch, batches_of
from tagloom.formats.model_file import Contents
from tagloom.metrics.schemes import SCHEMES, fits, legal_steps
from tagloom.tasks.tagging import decoders
from tagloom.tasks.tagging.labels import Label, LabelCoder, is_label
from tagloom.tasks.tagging.parameters import Parameters, parameters_from


@dataclass(frozen=True)
class TaggerModel:
    labels: list[Label]
    parameters: Parameters
    transitions: Array  # (labels + 1, labels); the last row is the start state
    scheme: str | None
    n_ill_formed: int
    algorithm: str

    def lay_out(self, dtype: Any) -> tuple[Chain, Array]:
        """A chain without the scheme, and where the parameters' weights lie in it."""
        chain, index = self.parameters.lay_out(len(self.labels), dtype)
        chain.weights[transition_index(len(self.labels))] = self.transitions
        return chain, index

    def legal(self) -> Array | None:
        return legal_steps(self.labels, self.scheme) if self.scheme else None

    @cached_property
    def chain(self) -> Chain:
        return self.lay_out(np.float64)[0].limited_to(self.legal())

    @cached_property
    def _label_array(self) -> Array:
        return np.array(self.labels, object)

    def decode(self, X: Any, allowed: Any, name: str, decoder: decoders.Decoder) -> list[Any]:
        """`name` is what errors call `allowed`."""
        results: list[Any] = []
        limits = bounds = None
        if allowed is not None:
            limits, bounds = LabelCoder(self.labels, grow=False, sets=True).read(allowed, name)
        for batch in input_batches(self.parameters, X, "X", bounds, name):
            corpus, own = self.parameters.corpus(batch, self.labels, grow=False), None
            if limits and bounds is not None:
                own = limits._replace(codes=limits.codes[bounds[batch.first] :])
            results += decoders.decode(
                decoders.Job(self.chain, corpus, own, batch, self._label_array), decoder
            )
        return results

    def contents(self) -> Contents:
        fields, arrays = self.parameters.contents()
        own = ("labels", "scheme", "n_ill_formed", "algorithm")
        return Contents(
            fields | {name: getattr(self, name) for name in own},
            arrays | {"transitions": self.transitions},
        )

    @classmethod
    def from_contents(cls, contents: Contents, features: object) -> "TaggerModel":
        labels, scheme = contents.field("labels", list), contents.fields.get("scheme")
        require(
            0 < len(labels) <= MOST_LABELS
            and all(map(is_label, labels))
            and len(set(labels)) == len(labels),
            "its labels are malformed",
        )
        require(
            scheme is None or (scheme in tuple(SCHEMES) and fits(labels, scheme)),
            "its scheme is unknown",
        )
        transitions = contents.weights("transitions", np.float64, columns=len(labels))
        require(len(transitions) == len(labels) + 1, "its transitions do not match its labels")
        parameters = parameters_from(contents, len(labels), features)
        counted, algorithm = contents.field("n_ill_formed", int), contents.field("algorithm", str)
        return cls(labels, parameters, transitions, scheme, counted, algorithm)


def input_batches(
    parameters: Parameters, X: Iterable[Any], name: str, bounds: Array | None, labels_name: str
) -> Iterator[Batch]:
    """The sequences of X, checked against the `bounds` of their labels if there are any."""
    source, count = parameters.source, 0
    for batch in batches_of(X, name, source.expected, texts=isinstance(source, FeatureFunctions)):
        count += len(batch.given)
        if bounds is not None:
            require(
                count < len(bounds),
                f"{name} has more sequences than the {len(bounds) - 1} of {labels_name}",
            )
            ours, theirs = np.diff(batch.bounds), np.diff(bounds[batch.first : count + 1])
            for at in np.flatnonzero(ours != theirs)[:1]:
                raise TagloomError(
                    f"sequence {batch.first + at}: {name} has {ours[at]} items, "
                    f"but {labels_name} has {theirs[at]}"
                )
        yield batch
    if bounds is not None:
        require(
            count == len(bounds) - 1,
            f"{name} has {count} sequences, but {labels_name} has {len(bounds) - 1}",
        )
