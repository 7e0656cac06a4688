"""What a tagger has learnt, and how it decodes. It never changes, so threads may share it."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tagloom.chain.layout import transition_index
from tagloom.chain.model import Chain
from tagloom.core.arrays import Array
from tagloom.core.errors import TagloomError, require
from tagloom.core.inputs import items_of
from tagloom.core.limits import MOST_LABELS
from tagloom.core.rows import LabelSets
from tagloom.features.functions import FeatureFunctions
from tagloom.features.source import Batch, batches_of
from tagloom.formats.model_file import Contents
from tagloom.learn.problem import precision_for
from tagloom.metrics.schemes import SCHEMES, fits, legal_steps
from tagloom.native.threads import stream_map, thread_count
from tagloom.tasks.encoders import WordEncoder
from tagloom.tasks.tagging import decoders
from tagloom.tasks.tagging.labels import Label, LabelCoder, is_label
from tagloom.tasks.tagging.parameters import Parameters, parameters_from
from tagloom.tasks.tagging.quick import Quick, quick_tagger

_MANY = 3000  # sequences, from which threads beat single calls


@dataclass(frozen=True)
class TaggerModel:
    labels: list[Label]
    parameters: Parameters
    transitions: Array  # (labels + 1, labels); the last row is the start state
    scheme: str | None
    n_ill_formed: int
    algorithm: str

    @classmethod
    def untrained(cls, parameters: Parameters, labels: Sequence[Label] = ()) -> "TaggerModel":
        return cls(list(labels), parameters, np.zeros((len(labels) + 1, len(labels))), None, 0, "")

    def pruned(self, min_weight: float) -> "TaggerModel":
        parameters = self.parameters.copy()
        parameters.keep(parameters.weights * (np.abs(parameters.weights) >= min_weight))
        return replace(self, parameters=parameters)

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
    def _viterbi_chain(self) -> Chain:
        """Word features are all 1, so their weights need no more digits than training had."""
        if isinstance(self.parameters.source, WordEncoder):
            dtype = precision_for(self.parameters.weights, self.transitions, fresh=True)
            return self.lay_out(dtype)[0].limited_to(self.legal())
        return self.chain

    @cached_property
    def quick(self) -> Quick:
        """The best labels of one sequence, or None if it needs `decode`."""
        source, labels = self.parameters.source, self._label_array
        if isinstance(source, FeatureFunctions):
            return lambda sequence: None
        return quick_tagger(source, self._viterbi_chain, labels) or (lambda sequence: None)

    def best(self, X: Any, allowed: Any, n_jobs: int | None) -> list[Any]:
        if allowed is None and type(X) is list and not (len(X) > _MANY and _has_threads(n_jobs)):
            results = list(map(self.quick, X))
            if None not in results:
                return results
            # Only the unusual sequences are done again. A fault's number comes from all of X.
            with contextlib.suppress(TagloomError):
                rest = [x for x, labels in zip(X, results, strict=True) if labels is None]
                if all(type(x) is list for x in rest):  # An iterator cannot be read again.
                    answers = iter(self.decode(rest, None, "", decoders.best, n_jobs))
                    return [next(answers) if labels is None else labels for labels in results]
        return self.decode(X, allowed, "allowed", decoders.best, n_jobs)

    @cached_property
    def _label_array(self) -> Array:
        return np.array(self.labels, object)

    def decode(
        self, X: Any, allowed: Any, name: str, decoder: decoders.Decoder, n_jobs: int | None
    ) -> list[Any]:
        """`name` is what errors call `allowed`."""
        chain = self._viterbi_chain if decoder is decoders.best else self.chain

        def decoded(limited: tuple[Batch, LabelSets | None]) -> list[Any]:
            batch, limits = limited
            corpus = self.parameters.corpus(batch, self.labels, grow=False)
            corpus = corpus.astype(chain.weights.dtype)
            job = decoders.Job(chain, corpus, limits, batch, self._label_array)
            return decoders.decode(job, decoder)

        # The user's own functions hold the GIL, and may not be safe in threads.
        n_jobs = 1 if isinstance(self.parameters.source, FeatureFunctions) else n_jobs
        batches = stream_map(decoded, self._limited_batches(X, allowed, name), n_jobs)
        return list(itertools.chain.from_iterable(batches))

    def _limited_batches(
        self, X: Any, allowed: Any, name: str
    ) -> Iterator[tuple[Batch, LabelSets | None]]:
        if allowed is None:
            return zip(input_batches(self.parameters, X, "X"), itertools.repeat(None))
        X, allowed = _spelt_out(X, allowed, name)
        coder = LabelCoder(self.labels, grow=False, sets=True)
        pairs = coder.along(input_batches(self.parameters, X, "X"), allowed, ("X", name))
        return ((batch, coder.label_sets(codes)) for batch, codes in pairs)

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


def _spelt_out(X: Any, allowed: Any, name: str) -> tuple[Any, list[Any]]:
    """None in place of a whole sequence of `allowed` stands for None at each position."""
    allowed = list(items_of(allowed, name, "a list of sequences"))
    if any(labels is None for labels in allowed):
        X = [
            x if isinstance(x, Sized) else list(x) for x in items_of(X, "X", "a list of sequences")
        ]
        for number, (x, labels) in enumerate(zip(X, allowed, strict=False)):
            allowed[number] = [None] * len(x) if labels is None else labels
    return X, allowed


def _has_threads(n_jobs: int | None) -> bool:
    return thread_count(n_jobs, 2) > 1


def input_batches(parameters: Parameters, X: Iterable[Any], name: str) -> Iterator[Batch]:
    source = parameters.source
    return batches_of(X, name, source.expected, texts=isinstance(source, FeatureFunctions))
