"""Read a tagger's training data once, as a stream, into integer rows and counts."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from tagloom.core.arrays import Array, offsets_of
from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.core.inputs import finite_number, items_of
from tagloom.core.rows import Corpus, Examples, LabelSets
from tagloom.features.selection import Census, Thresholds, count_steps
from tagloom.features.source import Batch, joined, without_zeros
from tagloom.learn.problem import are_modest
from tagloom.metrics.schemes import count_ill_formed
from tagloom.native.threads import stream_map
from tagloom.tasks.tagging.labels import Label, LabelCoder
from tagloom.tasks.tagging.model import TaggerModel, input_batches
from tagloom.tasks.tagging.parameters import AttributeParameters, Parameters


class Selection(NamedTuple):
    """The settings that decide which weights and rules a model has."""

    every_from: float  # see `Thresholds`
    all_possible_transitions: bool
    min_count: int
    min_sum: float | None
    start_state: bool
    scheme: str | None
    partial: bool


class Encoded(NamedTuple):
    """In place of X: its rows, numbered by the encoder of the model that learns from them."""

    parts: Iterable[Corpus]


@dataclass
class Survey:
    """All that is needed to lay out a model for some data. It does not grow with the data."""

    parameters: Parameters  # a copy of the earlier model's, with the data's attributes added
    coder: LabelCoder
    censuses: list[Census]  # of states and of edges; none for feature functions
    steps: Counter[tuple[Label, Label]] = field(default_factory=Counter)
    ill_formed: Counter[str] = field(default_factory=Counter)  # sequences, by scheme
    n_sequences: int = 0
    n_positions: int = 0
    is_modest: bool = True  # see `are_modest`

    @classmethod
    def empty(cls, earlier: TaggerModel, selection: Selection) -> "Survey":
        named = isinstance(earlier.parameters, AttributeParameters)
        require(named or selection.min_count == 1, "min_count does not apply to feature functions")
        thresholds = Thresholds(selection.min_count, selection.every_from, selection.min_sum)
        censuses = [Census(thresholds, edges=edges) for edges in (False, True) if named]
        coder = LabelCoder(earlier.labels, grow=True, sets=selection.partial)
        return cls(earlier.parameters.copy(), coder, censuses)

    def absorb(self, other: "Survey") -> list[Array]:
        """Count further data. Gives our number for each of its state and edge attributes."""
        labels, numbers = self.coder.numbers(other.coder.labels), []
        if isinstance(self.parameters, AttributeParameters):
            numbers = self.parameters.source.absorb(other.parameters.source)
        for ours, theirs, attributes in zip(self.censuses, other.censuses, numbers, strict=True):
            ours.absorb(theirs, attributes, labels)
        self.steps += other.steps
        self.ill_formed += other.ill_formed
        self.n_sequences += other.n_sequences
        self.n_positions += other.n_positions
        self.is_modest &= other.is_modest
        return numbers


class Reading(NamedTuple):
    survey: Survey
    parts: list[Corpus]
    codes: Array  # of `survey.coder`
    importance: Array

    def examples(self, labels: list[Label], dtype: Any) -> Examples:
        """`labels` may be more than this data has, and in another order."""
        gold = self.survey.coder.label_sets(self.codes, labels)
        return Examples(joined(self.parts, dtype), gold, self.importance)


def read(
    earlier: TaggerModel,
    data: tuple[Any, Any, Any],
    selection: Selection,
    algorithm: str | None,
    n_jobs: int | None,
) -> Reading:
    """`data` is X, y and the sequence weights. Counting runs beside reading, on a second thread."""
    (X, y, weights), survey = data, Survey.empty(earlier, selection)
    coder, all_codes = survey.coder, array("i")
    if not survey.censuses:  # Feature functions are called for every label, so those come first.
        coder.read(y := list(items_of(y, "y", "a list of sequences")), "y")

    def encoded() -> Iterator[tuple[Corpus, LabelSets]]:
        batches = X.parts if isinstance(X, Encoded) else input_batches(survey.parameters, X, "X")
        for batch, codes in coder.along(batches, y, ("X", "y")):
            all_codes.frombytes(codes.data.cast("B"))
            part = batch
            if isinstance(batch, Batch):
                part = survey.parameters.corpus(batch, coder.labels, grow=True)
                if algorithm == "iis":
                    _refuse_for_iis(batch, part, codes)
            yield part, coder.evidence(codes)

    def counted(encoded: tuple[Corpus, LabelSets]) -> Corpus:
        for census in survey.censuses:
            census.add(*encoded)
        return without_zeros(encoded[0])

    parts = list(stream_map(counted, encoded(), n_jobs, in_turn=True))
    bounds = offsets_of(np.concatenate([np.empty(0, int), *(np.diff(p.bounds) for p in parts)]))
    codes, importance = np.frombuffer(all_codes, np.int32), _importance(weights, len(bounds) - 1)
    survey.n_sequences, survey.n_positions = len(importance), len(codes)
    survey.steps = count_steps(codes, bounds, coder.labels)
    if selection.scheme is not None:
        survey.ill_formed = count_ill_formed(coder.labels, codes, bounds)
    survey.is_modest = are_modest(importance, *(r.values for part in parts for r in part[1:]))
    return Reading(survey, parts, codes, importance)


def _importance(given: Iterable[float] | None, n_sequences: int) -> Array:
    if given is None:
        return np.ones(n_sequences)
    weights = list(items_of(given, "sample_weight", "a list of numbers"))
    require(
        len(weights) == n_sequences,
        f"X has {n_sequences} sequences, but sample_weight has {len(weights)}",
    )
    for number, weight in enumerate(map(finite_number, weights)):
        if weight is None or weight < 0:
            raise TagloomError(
                f"sample_weight, sequence {number}: {excerpt(weights[number])} is not 0 or more"
            )
    require(any(weights), "there is nothing to learn from: every sample_weight is 0")
    return np.array(weights, np.float64)


def _refuse_for_iis(batch: Batch, corpus: Corpus, codes: Array) -> None:
    for at in np.flatnonzero(codes < 0)[:1]:
        raise batch.fault(at, "iis needs every label; for partly labelled data use lbfgs or sgd")
    for rows in (corpus.states, corpus.edges):
        for k in np.flatnonzero(rows.values < 0)[:1]:
            at = int(rows.offsets.searchsorted(k, "right")) - 1
            raise batch.fault(
                at, f"iis cannot take the negative value {rows.values[k]}; use lbfgs or sgd"
            )
