"""Lay out a model for a tagger's training data, and turn the learnt weights back into a model."""

import dataclasses
import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from tagloom.chain.layout import transition_index
from tagloom.chain.model import Chain
from tagloom.core.arrays import within
from tagloom.core.errors import excerpt, require
from tagloom.learn.problem import Problem
from tagloom.metrics.labels import label_scores
from tagloom.metrics.schemes import best_scheme, fits, tag_of, unreachable
from tagloom.metrics.spans import span_scores
from tagloom.tasks.tagging import decoders
from tagloom.tasks.tagging.labels import LabelCoder
from tagloom.tasks.tagging.model import TaggerModel, input_batches
from tagloom.tasks.tagging.parameters import AttributeParameters
from tagloom.tasks.tagging.reading import Selection, Survey, read

# "auto" takes labels that look like a scheme for one unless more sequences than this break it.
_MOST_ILL_FORMED = 1 / 3


class Lesson:
    """The earlier model is never touched, so a fault or an interrupt leaves it as it was."""

    def __init__(
        self, earlier: TaggerModel, survey: Survey, selection: Selection, algorithm: str | None
    ) -> None:
        """With no `algorithm`, the data are corrections."""
        parameters, labels = survey.parameters, survey.coder.labels
        require(labels and survey.n_positions, "there is nothing to learn from: y holds no labels")
        if is_named := isinstance(parameters, AttributeParameters):
            parameters.add_weights(*(census.keys(len(labels)) for census in survey.censuses))
            survey.censuses.clear()

        transitions, known = np.zeros((len(labels) + 1, len(labels))), len(earlier.labels)
        transitions[:known, :known] = earlier.transitions[:-1]
        transitions[-1, :known] = earlier.transitions[-1]
        scheme, n_ill_formed = _scheme(selection.scheme, earlier.scheme, survey)
        self._model = TaggerModel(
            labels, parameters, transitions, scheme, n_ill_formed, algorithm or earlier.algorithm
        )

        is_single = survey.is_modest and algorithm != "iis" and not earlier.algorithm
        self.chain, self._index = self._model.lay_out(np.float32 if is_single else np.float64)
        self.learnable = np.zeros(len(self.chain.weights), np.bool_)
        self.learnable[self._index] = True
        steps = transition_index(len(labels))
        if parameters.source.has_transitions:
            least = max(selection.min_sum or 0, not selection.all_possible_transitions)
            self.learnable[steps[:-1]] = (least <= 0) | (transitions[:-1] != 0)
            for step, count in survey.steps.items():
                self.learnable[steps[tuple(survey.coder.numbers(step))]] |= count >= least
        self.learnable[steps[-1]] = selection.start_state and is_named

    def judge_on(self, dev: Any, *, partial: bool) -> Callable[[Chain], dict[str, float]]:
        require(isinstance(dev, tuple | list) and len(dev) == 2, "dev must be a pair (X, y)")
        model, legal = self._model, self._model.legal()
        coder = LabelCoder(model.labels, grow=True, sets=partial)
        sides = "the development X", "the development y"
        pairs = list(coder.along(input_batches(model.parameters, dev[0], sides[0]), dev[1], sides))
        names = np.array([*coder.labels, None], object)  # Only single labels are scored.
        batches = [batch for batch, _ in pairs]
        gold = [y for batch, codes in pairs for y in batch.split(names[codes.clip(-1)].tolist())]
        corpora = [model.parameters.corpus(batch, model.labels, grow=False) for batch in batches]
        is_whole = all(within(codes, 0, math.inf) for _, codes in pairs)
        has_spans = model.scheme and all(map(tag_of, names[:-1])) and is_whole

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
        weights = chain.weights[self._index]
        self._model.parameters.keep(weights * (np.abs(weights) >= negligible))
        transitions = chain.weights[transition_index(chain.n_labels)].astype(np.float64)
        return dataclasses.replace(self._model, transitions=transitions)


def local_lesson(
    earlier: TaggerModel,
    data: tuple[Any, Any, Any],
    selection: Selection,
    algorithm: str | None,
    n_jobs: int | None,
) -> tuple[Lesson, Problem]:
    """For data that this process reads: X, y and the sequence weights."""
    reading = read(earlier, data, selection, algorithm, n_jobs)
    lesson = Lesson(earlier, reading.survey, selection, algorithm)
    examples = reading.examples(reading.survey.coder.labels, lesson.chain.weights.dtype)
    return lesson, Problem(lesson.chain, examples, lesson.learnable)


def _scheme(wanted: Any, earlier: str | None, survey: Survey) -> tuple[str | None, int]:
    if wanted is None:
        return None, 0
    # A few new sequences are too little to choose a scheme by, but they can refute the old one.
    labels = survey.coder.labels
    keeps = wanted == "auto" and earlier and fits(labels, earlier)
    scheme, broken = best_scheme(earlier if keeps else wanted, labels, survey.ill_formed)
    if wanted == "auto" and broken > _MOST_ILL_FORMED * survey.n_sequences:
        return None, 0
    if scheme and broken and (lost := unreachable(labels, scheme)):
        warnings.warn(
            f"no well-formed {scheme} sequence has the labels {excerpt(lost)}, so they will never "
            "be predicted; mend the data, or set scheme to None",
            stacklevel=5,
        )
    return scheme, broken
