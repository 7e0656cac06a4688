"""A classifier's training as chains of length one: one for all classes, or several binary ones."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tagloom.chain.layout import require_room
from tagloom.chain.model import Chain, dense_chain, head_size
from tagloom.core.arrays import Array, offsets_of
from tagloom.core.rows import Corpus, Examples, LabelSets, Rows, require_addressable
from tagloom.learn.online import correct
from tagloom.learn.problem import Pass, Problem, Settings, precision_for
from tagloom.learn.training import ALGORITHMS
from tagloom.tasks.classification.model import ClassifierModel

# A chain with no transitions labels each position by itself, and has the same likelihood as its
# positions apart. So samples may share one, and its overhead, if each label pair costs little.
_PACK, _FEWEST_TO_PACK, _MOST_LABELS_TO_PACK = 16, 2000, 32


class _Part(NamedTuple):
    """One problem, and the part of the weights that it learns."""

    problem: Problem
    attributes: Array | slice
    columns: slice


class Lesson:
    def __init__(
        self,
        start: ClassifierModel,
        rows: Rows,
        gold: Array,
        importance: Array,
        settings: Settings | None,
    ) -> None:
        """`gold` holds the numbers of classes. With no `settings`, these are corrections."""
        correcting, self._seed = settings is None, settings.random_state if settings else 0
        self._packs = (
            settings is not None
            and settings.algorithm in ("lbfgs", "sgd")
            and len(gold) >= _FEWEST_TO_PACK
            and (start.strategy != "joint" or len(start.classes) <= _MOST_LABELS_TO_PACK)
            and np.ptp(importance) == 0
        )
        self._weights, self._importance = start.weights, importance
        self._dtype = precision_for(rows.values, importance, fresh=not start.weights.any())
        # A correction should move only what is particular to its sample.
        self._learns_bias = not (correcting and start.encoder)
        rows, pairs, n_classes = rows.astype(self._dtype), start.pairs, len(start.classes)
        # In a binary problem, label 0 is the positive class. It alone has weights, and wins ties.
        if pairs is not None:
            self._parts = [
                self._part(rows, gold == a, slice(column, column + 1), (gold == a) | (gold == b))
                for column, (a, b) in enumerate(pairs)
                if a in gold or b in gold
            ]
        elif start.strategy == "ovr" and not correcting:
            require_room(4 * self._weights.size)
            self._parts = [self._part(rows, gold != k, slice(k, k + 1)) for k in range(n_classes)]
        else:
            self._parts = [self._part(rows, gold, slice(0, n_classes))]

    def _part(self, rows: Rows, gold: Array, columns: slice, chosen: Array | None = None) -> _Part:
        order = np.arange(len(gold)) if chosen is None else np.flatnonzero(chosen)
        bounds = np.arange(len(order) + 1)
        if self._packs:
            order = np.random.default_rng(self._seed).permutation(order)
            bounds = np.append(bounds[:-1:_PACK], len(order))
        rows, importance = _with_bias(rows, order), self._importance[order[bounds[:-1]]]
        attributes: Array | slice = slice(None)
        if len(order) < len(gold):  # Each pair of classes keeps only the attributes that it has.
            attributes, numbers = np.unique(rows.attributes, return_inverse=True)
            rows = rows._replace(attributes=numbers.astype(np.int32))
        own = self._weights[attributes, columns]
        chain = dense_chain(max(2, own.shape[1]), len(own), self._dtype)
        learnable = np.zeros(len(chain.weights), np.bool_)
        _table(chain, chain.weights, columns)[:] = own
        _table(chain, learnable, columns)[0 if self._learns_bias else 1 :] = True
        corpus = Corpus(bounds, rows, Rows.none(self._dtype))
        examples = Examples(corpus, LabelSets.exactly(gold[order]), importance)
        return _Part(Problem(chain, examples, learnable), attributes, columns)

    def _assembled(self, learnt: Iterator[Array]) -> Array:
        weights = self._weights.copy()
        for (problem, attributes, columns), own in zip(self._parts, learnt, strict=True):
            weights[attributes, columns] = _table(problem.chain, own, columns)
        return weights

    def passes(self, settings: Settings) -> Iterator[Pass]:
        """All the problems in step. One that has finished keeps its last loss and weights."""
        runs = [ALGORITHMS[settings.algorithm].passes(p.problem, settings) for p in self._parts]
        latest: dict[int, Pass] = {}

        def weights(last: bool) -> Array:
            return self._assembled(done.weights(last) for done in latest.values())

        while newest := {k: done for k, run in enumerate(runs) if (done := next(run, None))}:
            latest.update(newest)
            yield Pass(sum(done.loss for done in latest.values()), weights)

    def corrected(self) -> Array:
        for part in self._parts:
            correct(part.problem)
        return self._assembled(part.problem.chain.weights for part in self._parts)


def _table(chain: Chain, array: Array, columns: slice) -> Array:
    """A view with a row for each attribute."""
    rows = array[head_size(chain.n_labels) :].reshape(-1, chain.width)
    return rows[:, : columns.stop - columns.start]


def _with_bias(rows: Rows, order: Array) -> Rows:
    """The rows of some samples, each opened by attribute 0 with the value 1."""
    offsets = offsets_of(np.diff(rows.offsets)[order] + 1)
    require_addressable(int(offsets[-1]))
    places = np.arange(offsets[-1]) + (rows.offsets[order] - offsets[:-1]).repeat(np.diff(offsets))
    places[offsets[:-1]] = 0
    values = np.insert(rows.values, 0, 1)[places] if len(rows.values) else rows.values
    return Rows(offsets.astype(np.uint32), np.insert(rows.attributes, 0, 0)[places], values)
