"""The estimator that labels any sequence."""

import math
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import chain
from numbers import Integral
from typing import TYPE_CHECKING, Any, Literal, Self

from tagloom.core.arrays import Array
from tagloom.core.errors import excerpt, require
from tagloom.core.inputs import finite_number, items_of
from tagloom.core.limits import MOST_PATHS
from tagloom.core.progress import Callback
from tagloom.features.functions import FeatureFunctions
from tagloom.features.template import Template
from tagloom.formats import model_file
from tagloom.formats.columns import Layout
from tagloom.formats.model_file import Contents
from tagloom.formats.text import PathLike
from tagloom.learn.online import correct
from tagloom.learn.problem import Problem
from tagloom.learn.sharded import ShardedProblem
from tagloom.learn.training import ALGORITHMS, require_probabilities, train
from tagloom.metrics.labels import label_scores
from tagloom.tasks.estimator import Estimator
from tagloom.tasks.tagging import decoders, presets
from tagloom.tasks.tagging.columns import Reader
from tagloom.tasks.tagging.crfsuite import exported
from tagloom.tasks.tagging.labels import Label
from tagloom.tasks.tagging.lesson import local_lesson
from tagloom.tasks.tagging.model import TaggerModel
from tagloom.tasks.tagging.reading import Selection
from tagloom.tasks.tagging.sharding import ShardedData

if TYPE_CHECKING:
    from tagloom.tasks.explanation.results import Explanation
    from tagloom.tasks.explanation.summary import Summary

Sequences = Iterable[Iterable[Any]]


class Tagger(Estimator):
    """Labels each item of a sequence, with a linear-chain CRF or a structured perceptron.

    >>> X = [[{"word": "Ada"}, {"word": "sings"}], [{"word": "Bo"}, {"word": "sings"}]]
    >>> Tagger().fit(X, [["B-PER", "O"], ["B-PER", "O"]]).predict(X[:1])
    [['B-PER', 'O']]

    Args:
        features: None if the items are dicts or lists of feature names; "pos" or "ner" if they
            are words, or pairs of a word and a tag; a `Template` if they are rows of columns; or
            `FeatureFunctions`.
        algorithm: None, here and for `max_iter`, `c2`, `margin` and `dropout`, takes what
            suits `features`.
        gazetteers: For "pos" and "ner": lists of entries by name, or a dictionary file whose tags
            are the names. For "ner", an entry may span words. They are stored in the model. "auto"
            gives "ner" a bundled list of words if the text is Chinese.
        fold: For "pos" and "ner": characters that the model should read as others.
        all_possible_states: Give each attribute a weight for every label, not only for those that
            it was seen with. None means yes for templates, as in CRF++, no for dicts, and yes
            for the frequent attributes of "pos" and "ner".
        all_possible_transitions: The same for pairs of labels.
        min_count: Leave out features that were seen less often than this.
        min_sum: Leave out weights whose values add up to less than this, as CRFsuite's minfreq.
        start_state: Learn a weight for each label at the first position.
        scheme: The span scheme that predictions keep to, None, or "auto" to read it off the labels.
        partial: Let None, or a set of labels, stand for an unknown label in training.
        warm_start: Make `fit` go on from the current model. New features and labels may come.

    docs/training.md describes the trainers' settings.
    """

    kind = "tagger"
    _unsaved_settings = ("gazetteers", "fold")

    def __init__(
        self,
        features: Literal["pos", "ner"] | Template | FeatureFunctions | None = None,
        *,
        algorithm: str | None = None,
        max_iter: int | None = None,
        c1: float = 0.0,
        c2: float | None = None,
        tol: float = 3e-5,
        margin: float | None = None,
        dropout: float | None = None,
        gazetteers: Mapping[str, Iterable[str]] | PathLike | None = "auto",
        fold: Mapping[str, str] | None = None,
        all_possible_states: bool | None = None,
        all_possible_transitions: bool = True,
        min_count: int = 1,
        min_sum: float | None = None,
        start_state: bool = True,
        scheme: str | None = "auto",
        partial: bool = False,
        early_stopping: bool = False,
        n_iter_no_change: int = 5,
        warm_start: bool = False,
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.features = features
        self.algorithm = algorithm
        self.max_iter = max_iter
        self.c1 = c1
        self.c2 = c2
        self.tol = tol
        self.margin = margin
        self.dropout = dropout
        self.gazetteers = gazetteers
        self.fold = fold
        self.all_possible_states = all_possible_states
        self.all_possible_transitions = all_possible_transitions
        self.min_count = min_count
        self.min_sum = min_sum
        self.start_state = start_state
        self.scheme = scheme
        self.partial = partial
        self.early_stopping = early_stopping
        self.n_iter_no_change = n_iter_no_change
        self.warm_start = warm_start
        self.random_state = random_state
        self.n_jobs = n_jobs
        super().__init__()
        self._model: TaggerModel | None = None
        self.layout: Layout | None = None  # of the files that the command line trained it on

    @property
    def classes_(self) -> list[Label]:
        """The labels, in the order first seen."""
        return list(self._fitted(self._model).labels)

    @property
    def scheme_(self) -> str | None:
        """The span scheme that predictions keep to."""
        return self._fitted(self._model).scheme

    @property
    def n_ill_formed_(self) -> int:
        """How many of the sequences last learnt from break that scheme."""
        return self._fitted(self._model).n_ill_formed

    @property
    def weights_(self) -> dict[tuple[Any, ...], float]:
        """By `(name, label)` and `(name, previous, label)`; for functions, by `(kind, number)`."""
        model = self._fitted(self._model)
        return model.parameters.listed(model.labels)

    @property
    def transitions_(self) -> Array:
        """At `[previous, label]`, in the order of `classes_`. The last row is the start state."""
        return self._fitted(self._model).transitions.copy()

    @property
    def gives_probabilities_(self) -> bool:
        algorithm = ALGORITHMS.get(self._fitted(self._model).algorithm)
        return bool(algorithm and algorithm.gives_probabilities)

    def fit(
        self,
        X: Sequences | Any,
        y: Sequences | None = None,
        sample_weight: Iterable[float] | None = None,
        *,
        dev: tuple[Sequences, Sequences] | None = None,
        callback: Callback | None = None,
        client: Any = None,
    ) -> Self:
        """Learn from sequences and their labels. `dev`, a pair `(X, y)`, is scored each pass.

        With a Dask `client` its workers do the work. X and y may then be bags, or X alone may be
        files or a bag of pairs.
        """
        settings = self._training_settings(dev, presets.suited(self.features))
        self._check_place(X, dev, client, settings)
        selection, earlier = self._selection(), self._earlier() if self.warm_start else None
        problem: Problem | ShardedProblem
        if client is None:
            X = items_of(X, "X", "a list of sequences")
            sample = presets.sample_of(X)
            earlier, data = earlier or self._untrained(sample), (chain(sample, X), y, sample_weight)
            lesson, problem = local_lesson(earlier, data, selection, settings.algorithm, self._jobs)
        else:
            require(sample_weight is None, "sample_weight cannot be used on a cluster")
            reader = self.reader() if earlier else self.reader()._replace(classes=[])
            sharded = ShardedData(client, X, y, reader)
            earlier = earlier or self._untrained(sharded.sample())
            lesson, problem = sharded.lesson(earlier, selection, settings)
        judge = None if dev is None else lesson.judge_on(dev, partial=self.partial)
        learnt, history = train(problem, settings, judge, callback)
        del problem
        negligible = 0.0 if earlier.labels else presets.negligible(self.features, settings, learnt)
        with self._lock:
            self._model = lesson.learnt(learnt, negligible)
            self._end_training(history, settings)
        return self

    def _untrained(self, sample: Iterable[Any]) -> TaggerModel:
        parameters = presets.new_parameters(self.features, self.fold, self.gazetteers, sample)
        return TaggerModel.untrained(parameters)

    def reader(self) -> Reader:
        """What decides how column files are read for this tagger."""
        labels, scheme = (self._model.labels, self._model.scheme) if self._model else ([], None)
        return Reader(self.features, self.layout, self.partial, labels, scheme)

    def _earlier(self) -> TaggerModel | None:
        require(
            self._model is None or presets.is_made_by(self._model.parameters, self.features),
            "a model cannot go on learning with other features",
        )
        return self._model

    def prune(self, min_weight: float) -> Self:
        """Drop the weights that are smaller than this either way. The model shrinks with them."""
        require(finite_number(min_weight) is not None, f"{excerpt(min_weight)} is not a number")
        with self._lock:
            self._model = self._fitted(self._model).pruned(min_weight)
        return self

    def partial_fit(
        self, X: Sequences, y: Sequences, sample_weight: Iterable[float] | None = None
    ) -> Self:
        """Learn corrections at once, by the smallest steps that make them come out right.

        They may bring new features and labels. An untrained tagger is trained on them instead.
        """
        with self._lock:
            if (earlier := self._earlier()) is None:
                return self.fit(X, y, sample_weight)
            selection = self._selection()._replace(min_count=1, min_sum=None)
            lesson, problem = local_lesson(earlier, (X, y, sample_weight), selection, None, 1)
            correct(problem)
            self._model = lesson.learnt(problem.chain, 0.0)
        return self

    def export_crfsuite(self, path: PathLike) -> None:
        """Write a file that CRFsuite opens. If it cannot hold the model, the error says why."""
        model_file.write(path, exported(self._fitted(self._model)))

    def _selection(self) -> Selection:
        require(
            isinstance(self.min_count, Integral) and self.min_count >= 1,
            f"min_count must be a whole number, 1 or more, not {excerpt(self.min_count)}",
        )
        require(
            self.min_sum is None or finite_number(self.min_sum) is not None,
            f"min_sum must be None or a number, not {excerpt(self.min_sum)}",
        )
        every_from = presets.every_from(self.features, self.all_possible_states)
        return Selection(every_from, *(getattr(self, name) for name in Selection._fields[1:]))

    def predict(self, X: Sequences, allowed: Sequences | None = None) -> list[list[Any]]:
        """The best labels of each sequence.

        `allowed` has an item for each position: None, a label, or a collection of labels.
        """
        return self._fitted(self._model).best(X, allowed, self._jobs)

    def predict_single(self, x: Iterable[Any]) -> list[Any]:
        """The best labels of one sequence."""
        return (self._model and self._model.quick(x)) or self.predict([x])[0]

    def predict_marginals(
        self, X: Sequences, allowed: Sequences | None = None
    ) -> list[list[dict[Any, float]]]:
        """For each position of each sequence, the probability of every label."""
        self._require_probabilities()
        return self._decode(X, allowed, decoders.marginals)

    def predict_nbest(
        self, X: Sequences, n: int, allowed: Sequences | None = None
    ) -> list[list[tuple[list[Any], float]]]:
        """For each sequence, up to n pairs of labels and their score, best first."""
        return self._decode(X, allowed, partial(decoders.nbest, _checked_count(n)))

    def labellings(self, X: Sequences, n: int, marginals: bool) -> list[list[decoders.Labelling]]:
        """`predict_nbest`, with probabilities if there are any. `marginals` insists on them."""
        if marginals:
            self._require_probabilities()
        decoder = partial(decoders.labellings, _checked_count(n), self.gives_probabilities_)
        return self._decode(X, None, decoder)

    def log_partition(self, X: Sequences, allowed: Sequences | None = None) -> list[float]:
        """ln Z of each sequence. A labelling's probability is `exp(score - ln Z)`."""
        self._require_probabilities()
        return self._decode(X, allowed, decoders.log_partition)

    def probability(self, X: Sequences, y: Sequences, *, log: bool = False) -> list[float]:
        """P(labels | sequence) for each pair. None or a set of labels is summed over."""
        self._require_probabilities()
        logarithms = self._decode(X, y, decoders.log_probability, "y")
        return logarithms if log else list(map(math.exp, logarithms))

    def explain(self, x: Iterable[Any], expected: Iterable[Any] | None = None) -> "Explanation":
        """Why one sequence gets its labels, and not the `expected` ones."""
        from tagloom.tasks.explanation.tagging import explain_labels

        return explain_labels(self._fitted(self._model), x, expected, self.reader().word_column)

    def summary(self, top: int = 10) -> "Summary":
        """Settings, sizes, history, transitions, and the `top` features of each label."""
        from tagloom.tasks.explanation.summary import of_tagger

        return of_tagger(self, self._fitted(self._model), top)

    def score(self, X: Sequences, y: Sequences) -> float:
        """Token accuracy, where the label is known. `tagloom.metrics` has span scores."""
        return label_scores(y, self.predict(X)).accuracy

    def _require_probabilities(self) -> None:
        require_probabilities(self._fitted(self._model).algorithm)

    def _decode(
        self,
        X: Sequences,
        allowed: Sequences | None,
        decode: decoders.Decoder,
        name: str = "allowed",
    ) -> list[Any]:
        return self._fitted(self._model).decode(X, allowed, name, decode, self._jobs)

    def _contents(self) -> Contents:
        fields, arrays = self._model.contents() if self._model else Contents({}, {})
        return Contents(fields | {"layout": self.layout}, arrays)

    def _restore(self, contents: Contents) -> None:
        if contents.fields.get("layout") is not None:
            self.layout = Layout.checked(contents.field("layout", list))
        if contents.arrays:
            self._model = TaggerModel.from_contents(contents, self.features)
            if self.features is None and "template" in contents.fields:
                self.features = Template(contents.field("template", str))


def _checked_count(n: Any) -> int:
    require(
        isinstance(n, Integral) and 1 <= int(n) <= MOST_PATHS,
        f"n must be from 1 to {MOST_PATHS}, not {excerpt(n)}",
    )
    return int(n)
