"""The estimator that gives one label to a whole input."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from sklearn import exceptions
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

from tagloom.core import errors
from tagloom.core.arrays import Array
from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.core.progress import Callback
from tagloom.core.rows import Rows
from tagloom.features.functions import function_name
from tagloom.formats.model_file import Contents
from tagloom.learn.problem import Settings
from tagloom.learn.training import ALGORITHMS, run
from tagloom.tasks.classification import matrices, rarity, samples
from tagloom.tasks.classification.classes import checked_classes, importance_of, merged_classes
from tagloom.tasks.classification.lesson import Lesson
from tagloom.tasks.classification.model import (
    STRATEGIES,
    ClassifierModel,
    require_class_probabilities,
)
from tagloom.tasks.encoders import WordEncoder
from tagloom.tasks.estimator import Estimator

if TYPE_CHECKING:
    from tagloom.tasks.explanation.results import Explanation
    from tagloom.tasks.explanation.summary import Summary

_SETTINGS = {"algorithm": "lbfgs", "c2": 1.0, "dropout": 0.0}


class NotFittedError(errors.NotFittedError, exceptions.NotFittedError):
    pass


class Classifier(ClassifierMixin, Estimator, BaseEstimator):
    """A perceptron or a logistic regression, for two classes or many.

    >>> Classifier("name").fit(["王丽", "李强"], ["女", "男"]).predict(["欧阳丽"]).tolist()
    ['女']

    Args:
        features: None if the samples are dicts, lists of feature names, or the rows of an array or
            sparse matrix; "name" for Chinese names; "text" for short texts; or a function from a
            sample to a dict or a list of names.
        multiclass: "joint" learns all classes at once, "ovr" each against the rest, and "ovo"
            each pair, which then vote.
        algorithm: None, here and for `max_iter`, `c2` and `dropout`, takes what suits `features`.
        class_weight: A weight for some classes, or "balanced" to make all count alike.
        warm_start: Make `fit` go on from the current model. New features and classes may come.

    docs/training.md describes the trainers' settings.
    """

    kind = "classifier"
    _not_fitted = NotFittedError

    def __init__(
        self,
        features: Literal["name", "text"] | Callable[[Any], Any] | None = None,
        *,
        multiclass: Literal["joint", "ovr", "ovo"] = "joint",
        algorithm: str | None = None,
        max_iter: int | None = None,
        learning_rate: float = 1.0,
        margin: float = 10.0,
        dropout: float | None = None,
        c1: float = 0.0,
        c2: float | None = None,
        tol: float = 3e-5,
        class_weight: Mapping[Any, float] | Literal["balanced"] | None = None,
        early_stopping: bool = False,
        n_iter_no_change: int = 5,
        warm_start: bool = False,
        random_state: int | None = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.features = features
        self.multiclass = multiclass
        self.algorithm = algorithm
        self.max_iter = max_iter
        self.learning_rate = learning_rate
        self.margin = margin
        self.dropout = dropout
        self.c1 = c1
        self.c2 = c2
        self.tol = tol
        self.class_weight = class_weight
        self.early_stopping = early_stopping
        self.n_iter_no_change = n_iter_no_change
        self.warm_start = warm_start
        self.random_state = random_state
        self.n_jobs = n_jobs
        super().__init__()
        self._model: ClassifierModel | None = None
        self._features: Any = None  # those that the model was trained with

    def __sklearn_tags__(self) -> Tags:
        takes_text = self.features is not None
        inputs = InputTags(two_d_array=not takes_text, sparse=not takes_text, string=takes_text)
        inputs.positive_only = self.algorithm == "iis"
        required = TargetTags(required=True)
        return Tags("classifier", required, classifier_tags=ClassifierTags(), input_tags=inputs)

    @property
    def classes_(self) -> Array:
        return self._fitted(self._model).classes

    @property
    def coef_(self) -> Array:
        """A row for each class or, with two classes or "ovo", for each pair."""
        return self._fitted(self._model).weights[1:].T.copy()

    @property
    def intercept_(self) -> Array:
        return self._fitted(self._model).weights[0].copy()

    @property
    def attributes_(self) -> list[str]:
        """The name of each column of `coef_`."""
        model = self._fitted(self._model)
        if model.encoder:
            return model.encoder.names(0, np.arange(1, len(model.weights)))
        columns = (f"x{column}" for column in range(len(model.weights) - 1))
        return list(getattr(self, "feature_names_in_", columns))

    @property
    def n_iter_(self) -> int:
        return len(self._fitted(getattr(self, "history_", None)))

    def fit(
        self,
        X: Any,
        y: Any,
        *,
        dev: tuple[Any, Any] | None = None,
        callback: Callback | None = None,
    ) -> Self:
        """Learn from samples and their classes. `dev`, a pair `(X, y)`, is scored each pass."""
        return self._fit(X, y, None, dev, callback)

    def _fit(self, X: Any, y: Any, classes: Any, dev: Any, callback: Callback | None) -> Self:
        preset = samples.PRESETS.get(self.features) if isinstance(self.features, str) else None
        settings = self._training_settings(dev, _SETTINGS | (preset.settings if preset else {}))
        settings = dataclasses.replace(settings, until_separated=True)
        # It takes scikit-learn's notes on the columns, which must not reach `self` before success.
        draft = self._draft(self.warm_start)
        start, lesson = draft._lesson(X, y, classes, settings)
        judge = None
        if dev is not None:
            require(isinstance(dev, tuple | list) and len(dev) == 2, "dev must be a pair (X, y)")
            dev_rows = draft._rows(start, dev[0])
            gold = checked_classes(dev[1], len(dev_rows.offsets) - 1)

            def judge(weights: Array) -> dict[str, float]:
                answers = dataclasses.replace(start, weights=weights).predict(dev_rows)
                return {"accuracy": float(np.mean(answers == gold))}

        weights, history = run(lesson.passes(settings), settings, judge, callback)
        with self._lock:
            self._adopt(draft, dataclasses.replace(start, weights=weights))
            self._end_training(history, settings)
        return self

    def partial_fit(self, X: Any, y: Any, classes: Iterable[Any] | None = None) -> Self:
        """Learn corrections at once, by the smallest steps that make them come out right.

        They may bring new features and classes. An untrained classifier is trained on them
        instead, and `classes` may then name those that are still to come.
        """
        with self._lock:
            if self._model is None:
                return self._fit(X, y, classes, None, None)
            draft = self._draft(True)
            start, lesson = draft._lesson(X, y, classes, None)
            self._adopt(draft, dataclasses.replace(start, weights=lesson.corrected()))
        return self

    def _draft(self, going_on: bool) -> "Classifier":
        draft = Classifier(**self.get_params())
        if going_on and self._model:
            require(
                self.features == self._features and self.multiclass == self._model.strategy,
                "a model cannot go on learning with other features, or another multiclass",
            )
            draft._adopt(self, self._model)
        draft._features = self.features
        return draft

    def _adopt(self, other: "Classifier", model: ClassifierModel) -> None:
        self._features, self._model = other._features, model
        for name in ("n_features_in_", "feature_names_in_"):
            if hasattr(other, name):
                setattr(self, name, getattr(other, name))
            elif hasattr(self, name):
                delattr(self, name)

    def _lesson(
        self, X: Any, y: Any, classes: Any, settings: Settings | None
    ) -> tuple[ClassifierModel, Lesson]:
        """With no `settings`, these are corrections."""
        require(
            self.multiclass in STRATEGIES,
            f"multiclass must be joint, ovr or ovo, not {excerpt(self.multiclass)}",
        )
        (head, X), earlier = samples.peeked(X), self._model
        if earlier is None:
            encoder = samples.new_encoder(self.features, head)
            earlier = ClassifierModel(np.empty(0), self.multiclass, "", encoder, np.empty((0, 0)))
        model = dataclasses.replace(earlier, encoder=earlier.encoder and earlier.encoder.copy())
        rows = self._rows(model, X, grow=True)
        y = checked_classes(y, len(rows.offsets) - 1)
        classes = merged_classes(y, earlier.classes, classes)
        n_attributes = model.encoder.sizes[0] if model.encoder else self.n_features_in_
        if self.features == "text":
            rarities = rarity.rarities_of(rows, n_attributes, earlier.rarities)
            model, rows = (
                dataclasses.replace(model, rarities=rarities),
                rarity.weighed(rows, rarities),
            )
        model = dataclasses.replace(
            model,
            classes=classes,
            algorithm=settings.algorithm if settings else earlier.algorithm,
            weights=earlier.widened(classes, n_attributes),
        )
        gold = classes.searchsorted(y)
        importance = importance_of(self.class_weight, classes, gold)
        return model, Lesson(model, rows, gold, importance, settings)

    def _rows(self, model: ClassifierModel, X: Any, *, grow: bool = False) -> Rows:
        if model.encoder:
            return samples.encoded_rows(model, self._features, X, grow=grow, n_jobs=self._jobs)
        reset = grow and self._model is None
        return matrices.matrix_rows(matrices.checked_matrix(self, samples.listed(X), reset=reset))

    def predict(self, X: Any) -> Array:
        model = self._fitted(self._model)
        return model.predict(self._rows(model, X))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy."""
        return super().score(X, samples.listed(y), sample_weight)

    def decision_function(self, X: Any) -> Array:
        """A score for each class or, with two classes, one that is 0 or more for the second."""
        model = self._fitted(self._model)
        return model.scores(self._rows(model, X))

    @property
    def predict_proba(self) -> Callable[[Any], Array]:
        """`predict_proba(X)`: the probability of each class. Only a logistic regression has it."""
        model = self._model
        algorithm = model.algorithm if model else self.algorithm
        require_class_probabilities(
            algorithm if algorithm in tuple(ALGORITHMS) else "lbfgs", self.multiclass
        )

        def predict_proba(X: Any) -> Array:
            model = self._fitted(self._model)
            return np.exp(model.log_probabilities(self._rows(model, X)))

        return predict_proba

    def explain(self, x: Any, expected: Any = None) -> "Explanation":
        """Why one sample gets its class, and not the `expected` one."""
        from tagloom.tasks.explanation import classifying

        model = self._fitted(self._model)
        rows = self._rows(model, classifying.as_batch(model, x))
        return classifying.explain_class(model, x, rows, self._names_in(model), expected)

    def summary(self, top: int = 10) -> "Summary":
        """Settings, sizes, history, and the `top` features of each class."""
        from tagloom.tasks.explanation.summary import of_classifier

        model = self._fitted(self._model)
        return of_classifier(self, model, self._names_in(model), top)

    def _names_in(self, model: ClassifierModel) -> Callable[[Array], list[str]]:
        from tagloom.tasks.explanation.classifying import column_names

        return column_names(model, self._features, getattr(self, "feature_names_in_", None))

    def _saved_settings(self) -> dict[str, Any]:
        weights = self.class_weight  # JSON would turn the keys of a dict into strings.
        listed = {"class_weight": list(weights.items())} if isinstance(weights, Mapping) else {}
        return super()._saved_settings() | listed

    def _contents(self) -> Contents:
        if self._model is None:
            return Contents({}, {})
        fields, arrays = self._model.contents()
        if callable(self._features):
            fields["function"] = function_name(self._features)
        elif self._features:
            fields["preset"] = self._features
        if hasattr(self, "feature_names_in_"):
            fields["columns"] = self.feature_names_in_.tolist()
        return Contents(fields, arrays)

    def _restore(self, contents: Contents) -> None:
        if isinstance(self.class_weight, list):
            try:
                self.class_weight = dict(self.class_weight)
            except (TypeError, ValueError):
                raise TagloomError("its class weights are malformed") from None
        if not contents.arrays:
            return
        self._model = model = ClassifierModel.from_contents(contents)
        if isinstance(model.encoder, WordEncoder):
            self._features = samples.saved_preset(contents)
        elif "function" in contents.fields:
            name, self._features = contents.field("function", str), self.features
            require(
                callable(self.features) and function_name(self.features) == name,
                f"it is built on the Python function {excerpt(name)}: "
                "call tagloom.load(path, features=that function)",
            )
        elif model.encoder is None:
            self.n_features_in_ = len(model.weights) - 1
            if "columns" in contents.fields:
                self.feature_names_in_ = np.array(contents.strings("columns"), object)
