"""Turn a tagger's training data into a trainer's problem, and the result back into a model."""

import dataclasses
import math
import warnings
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from tagloom.chain.layout import transition_index
from tagloom.chain.model import Chain
from tagloom.core.arrays import Array, within
from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.core.inputs import finite_number, items_of
from tagloom.core.rows import Corpus, Examples, LabelSets
from tagloom.features.selection import Census, Thresholds, count_steps
from tagloom.features.source import Batch, joined, without_zeros
from tagloom.learn.problem import Problem, precision_for
from tagloom.metrics.labels import label_scores
from tagloom.metrics.schemes import best_scheme, fits, tag_of, unreachable
from tagloom.metrics.spans import span_scores
from tagloom.tasks.tagging import decoders
from tagloom.tasks.tagging.labels import Label, LabelCoder
from tagloom.tasks.tagging.model import TaggerModel, input_batches
from tagloom.tasks.tagging.parameters import AttributeParameters, Parameters

# "auto" takes labels that look like a scheme for one unless more sequences than this break it.
_MOST_ILL_FORMED = 1 / 3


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


class Lesson:
    """The earlier model is never touched, so a fault or an interrupt leaves it as it was."""

    def __init__(
        self,
        earlier: TaggerModel,
        data: tuple[Any, Any, Any],
        selection: Selection,
        algorithm: str | None,
    ) -> None:
        """`data` is X, y and the sequence weights. With no `algorithm`, these are corrections."""
        parameters = earlier.parameters.copy()
        coder = LabelCoder(earlier.labels, grow=True, sets=selection.partial)
        gold, bounds = coder.read(data[1], "y")
        labels = coder.labels
        require(labels and bounds[-1], "there is nothing to learn from: y holds no labels")
        parts = _read(parameters, data[0], labels, (gold, bounds), selection, algorithm)
        importance = _importance(data[2], len(bounds) - 1)

        transitions, known = np.zeros((len(labels) + 1, len(labels))), len(earlier.labels)
        transitions[:known, :known], transitions[-1, :known] = (
            earlier.transitions[:-1],
            earlier.transitions[-1],
        )
        scheme, n_ill_formed = _scheme(selection.scheme, earlier.scheme, labels, gold, bounds)
        self._model = TaggerModel(
            labels, parameters, transitions, scheme, n_ill_formed, algorithm or earlier.algorithm
        )

        values = [importance, *(rows.values for part in parts for rows in part[1:])]
        dtype = precision_for(*values, fresh=algorithm != "iis" and not earlier.algorithm)
        examples = Examples(joined(parts, dtype), gold, importance)
        del parts, values
        chain, self._index = self._model.lay_out(dtype)
        learnable = np.zeros(len(chain.weights), np.bool_)
        learnable[self._index] = True
        steps = transition_index(len(labels))
        if parameters.source.has_transitions:
            least = max(selection.min_sum or 0, not selection.all_possible_transitions)
            counts = count_steps(gold, bounds, len(labels))
            learnable[steps[:-1]] = (counts >= least) | (transitions[:-1] != 0)
        learnable[steps[-1]] = selection.start_state and isinstance(parameters, AttributeParameters)
        self.problem = Problem(chain, examples, learnable)

    def judge_on(self, dev: Any, *, partial: bool) -> Callable[[Chain], dict[str, float]]:
        require(isinstance(dev, tuple | list) and len(dev) == 2, "dev must be a pair (X, y)")
        model, legal = self._model, self._model.legal()
        coder = LabelCoder(model.labels, grow=True, sets=partial)
        (codes, _), bounds = coder.read(dev[1], "the development y")
        names = np.array([*coder.labels, None], object)  # Only single labels are scored.
        gold = np.split(names[codes.clip(-1)], bounds[1:-1])
        batches = list(
            input_batches(model.parameters, dev[0], "the development X", bounds, "its y")
        )
        corpora = [model.parameters.corpus(batch, model.labels, grow=False) for batch in batches]
        has_spans = model.scheme and all(map(tag_of, names[:-1])) and within(codes, 0, math.inf)

        def judge(chain: Chain) -> dict[str, float]:
            chain = chain.with_weights(chain.weights, np.float64).limited_to(legal)
            predicted = [
                labels
                for batch, corpus in zip(batches, corpora, strict=True)
                for labels in decoders.decode(
                    decoders.Job(chain, corpus, None, batch, names), decoders.best
                )
            ]
            scores = {"accuracy": label_scores(gold, predicted).accuracy}
            return scores | span_scores(gold, predicted).headline() if has_spans else scores

        return judge

    def learnt(self, chain: Chain, negligible: float) -> TaggerModel:
        del self.problem
        weights = chain.weights[self._index]
        self._model.parameters.keep(weights * (np.abs(weights) >= negligible))
        transitions = chain.weights[transition_index(chain.n_labels)].astype(np.float64)
        return dataclasses.replace(self._model, transitions=transitions)


def _read(
    parameters: Parameters,
    X: Any,
    labels: list[Label],
    answers: tuple[LabelSets, Array],
    selection: Selection,
    algorithm: str | None,
) -> list[Corpus]:
    """The rows of X. The parameters gain its attributes, and the weights chosen for them."""
    (gold, bounds), parts = answers, []
    named = parameters if isinstance(parameters, AttributeParameters) else None
    require(named or selection.min_count == 1, "min_count does not apply to feature functions")
    thresholds = Thresholds(selection.min_count, selection.every_from, selection.min_sum)
    censuses = [Census(len(labels), thresholds, edges=edges) for edges in (False, True) if named]

    def encoded(batch: Batch) -> Corpus:
        part = parameters.corpus(batch, labels, grow=True)
        if algorithm == "iis":
            _refuse_for_iis(batch, part, gold.codes[bounds[batch.first] :])
        return part

    done, batches = 0, input_batches(parameters, X, "X", bounds, "y")
    for part in X.parts if isinstance(X, Encoded) else map(encoded, batches):
        for census in censuses:
            census.add(part, gold._replace(codes=gold.codes[done:]))
        parts.append(without_zeros(part))
        done += int(part.bounds[-1])
    if named:
        named.add_weights(*(census.keys() for census in censuses))
    return parts


def _scheme(
    wanted: Any, earlier: str | None, labels: list[Label], gold: LabelSets, bounds: Array
) -> tuple[str | None, int]:
    if wanted is None:
        return None, 0
    # A few new sequences are too little to choose a scheme by, but they can refute the old one.
    keeps = wanted == "auto" and earlier and fits(labels, earlier)
    scheme, broken = best_scheme(earlier if keeps else wanted, labels, gold.codes, bounds)
    if wanted == "auto" and broken > _MOST_ILL_FORMED * (len(bounds) - 1):
        return None, 0
    if scheme and broken and (lost := unreachable(labels, scheme)):
        warnings.warn(
            f"no well-formed {scheme} sequence has the labels {excerpt(lost)}, so they will never "
            "be predicted; mend the data, or set scheme to None",
            stacklevel=4,
        )
    return scheme, broken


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
    for at in np.flatnonzero(codes[: len(batch.items)] < 0)[:1]:
        raise batch.fault(at, "iis needs every label; for partly labelled data use lbfgs or sgd")
    for rows in (corpus.states, corpus.edges):
        for k in np.flatnonzero(rows.values < 0)[:1]:
            at = int(rows.offsets.searchsorted(k, "right")) - 1
            raise batch.fault(
                at, f"iis cannot take the negative value {rows.values[k]}; use lbfgs or sgd"
            )
