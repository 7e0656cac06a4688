"""The structured perceptron for any structure: the user writes the features and the decoder."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, Literal, Self

import numpy as np

from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.core.inputs import finite_number, items_of
from tagloom.core.progress import Callback
from tagloom.features.functions import function_name
from tagloom.formats.model_file import Contents
from tagloom.learn.problem import Pass, Settings
from tagloom.learn.training import run
from tagloom.tasks.estimator import Estimator

_MOST_CORRECTION_PASSES = 50


class Weights(dict[Any, float]):
    """What `argmax` is given. A feature that has no weight yet weighs 0."""

    def __missing__(self, name: Hashable) -> float:
        return 0.0


class StructuredPerceptron(Estimator):
    """Learns `w` so that `argmax(x, w)` is the right structure y.

    Args:
        features: `features(x, y)` gives `{name: value}`. To be saved, names must be strings,
            numbers, None, or tuples of those.
        argmax: `argmax(x, weights)` gives the y with the highest `Σ weights[name] * value`.
        algorithm: "averaged" keeps the mean of the weights over all steps; "perceptron" the last.

    Nearly all the time goes to those two functions, so the weights stay in a dict for them.
    """

    kind = "structured perceptron"
    _unsaved_settings = ("argmax",)

    def __init__(
        self,
        features: Callable[[Any, Any], Mapping[Any, float]] | None = None,
        argmax: Callable[[Any, Weights], Any] | None = None,
        *,
        algorithm: Literal["averaged", "perceptron"] = "averaged",
        max_iter: int | None = 10,
        learning_rate: float = 1.0,
        warm_start: bool = False,
        random_state: int | None = 0,
    ) -> None:
        self.features = features
        self.argmax = argmax
        self.algorithm = algorithm
        self.max_iter = max_iter
        self.learning_rate = learning_rate
        self.warm_start = warm_start
        self.random_state = random_state
        super().__init__()
        self._weights: Weights | None = None

    @property
    def weights_(self) -> Weights:
        return self._fitted(self._weights)

    def fit(self, X: Iterable[Any], y: Iterable[Any], *, callback: Callback | None = None) -> Self:
        """Learn from inputs and their structures."""
        require(
            self.algorithm in ("averaged", "perceptron"),
            f"algorithm must be averaged or perceptron, not {excerpt(self.algorithm)}",
        )
        settings = self._training_settings(None)
        weights = Weights(self._weights or {}) if self.warm_start else Weights()
        values, history = run(
            self._passes(_pairs(X, y), weights, settings), settings, None, callback
        )
        with self._lock:
            learnt = zip(weights, values.tolist(), strict=False)
            self._weights = Weights(pair for pair in learnt if pair[1])
            self._end_training(history, settings)
        return self

    def _passes(self, pairs: list[Any], weights: Weights, settings: Settings) -> Iterator[Pass]:
        # As in `learn.online`: mean(w) = w − Σ (steps before an update) · update / steps.
        lagged, steps, random = Weights(), 0, np.random.default_rng(settings.random_state)
        averaged, updates = settings.algorithm == "averaged", 1

        def mean(last: bool) -> Any:
            return np.array([w - averaged * lagged[name] / steps for name, w in weights.items()])

        while updates or averaged:
            loss, updates = 0.0, 0
            for number in random.permutation(len(pairs)).tolist():
                x, gold = pairs[number]
                delta = self._difference(number, x, gold, weights)
                for name, value in delta.items():
                    loss -= weights[name] * value
                    weights[name] += settings.learning_rate * value
                    lagged[name] += steps * settings.learning_rate * value
                steps, updates = steps + 1, updates + bool(delta)
            yield Pass(loss, mean)

    def partial_fit(self, X: Iterable[Any], y: Iterable[Any]) -> Self:
        """Learn corrections at once, by the smallest steps that make them come out right.

        An untrained model is trained on them instead.
        """
        with self._lock:
            if self._weights is None:
                return self.fit(X, y)
            pairs, weights = _pairs(X, y), Weights(self._weights)
            for _ in range(_MOST_CORRECTION_PASSES):
                if not sum(self._correct(k, *pair, weights) for k, pair in enumerate(pairs)):
                    break
            self._weights = weights
        return self

    def _correct(self, number: int, x: Any, gold: Any, weights: Weights) -> bool:
        delta = self._difference(number, x, gold, weights)
        loss = 1 - sum(weights[name] * value for name, value in delta.items())
        norm = sum(value * value for value in delta.values())
        for name, value in delta.items():
            weights[name] += loss / norm * value
        return bool(delta)

    def _difference(self, number: int, x: Any, gold: Any, weights: Weights) -> dict[Any, float]:
        """φ(x, gold) − φ(x, answer), without zeros. Structures are never compared."""
        features, argmax = self._functions()
        delta = Weights()
        for structure, sign in ((gold, 1), (argmax(x, weights), -1)):
            given = features(x, structure)
            if not isinstance(given, Mapping):
                raise TagloomError(f"example {number}: features gave {excerpt(given)}, not a dict")
            for name, value in given.items():
                if (finite := finite_number(value)) is None:
                    problem = f"feature {excerpt(name)} is {excerpt(value)}, not a finite number"
                    raise TagloomError(f"example {number}: {problem}")
                delta[name] += sign * finite
        return {name: value for name, value in delta.items() if value}

    def _functions(self) -> tuple[Any, Any]:
        require(callable(self.features) and callable(self.argmax), "give features and argmax")
        return self.features, self.argmax

    def predict(self, X: Iterable[Any]) -> list[Any]:
        weights, argmax = self.weights_, self._functions()[1]
        return [argmax(x, weights) for x in items_of(X, "X", "a list of inputs")]

    def score(self, X: Iterable[Any], y: Iterable[Any]) -> float:
        """The share of structures whose features are all as the gold ones."""
        pairs = _pairs(X, y)
        wrong = sum(bool(self._difference(k, *pair, self.weights_)) for k, pair in enumerate(pairs))
        return 1 - wrong / len(pairs)

    def _contents(self) -> Contents:
        if self._weights is None:
            return Contents({}, {})
        fields = {"functions": list(map(function_name, self._functions()))}
        weights = np.array(list(self._weights.values()), np.float64)
        return Contents(fields | {"names": list(map(_name, self._weights))}, {"weights": weights})

    def _restore(self, contents: Contents) -> None:
        if contents.arrays:
            names, given = contents.field("functions", list), (self.features, self.argmax)
            require(
                names == [function_name(function) for function in given if callable(function)],
                f"it is built on the Python functions {excerpt(names, 200)}: "
                "call tagloom.load(path, features=..., argmax=...)",
            )
            keys, weights = contents.field("names", list), contents.weights("weights")
            require(len(keys) == len(weights), "its weights do not match its features")
            self._weights = Weights(zip(map(_name, keys), weights.tolist(), strict=True))


def _name(name: object, depth: int = 0) -> Any:
    """A name in the form that survives JSON, which gives tuples back as lists."""
    if isinstance(name, list | tuple) and depth < 20:
        return tuple(_name(part, depth + 1) for part in name)
    if name is None or isinstance(name, str | int | float | np.generic):
        return name
    raise TagloomError(f"a feature name of type {type(name).__name__} cannot be saved")


def _pairs(X: Iterable[Any], y: Iterable[Any]) -> list[tuple[Any, Any]]:
    inputs, golds = list(items_of(X, "X", "a list")), list(items_of(y, "y", "a list"))
    require(len(inputs) == len(golds), f"X has {len(inputs)} examples, but y has {len(golds)}")
    require(inputs, "there are no examples")
    return list(zip(inputs, golds, strict=True))
