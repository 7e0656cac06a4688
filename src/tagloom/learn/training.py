"""Run a trainer: count its passes, score the development set, stop early, report."""

import dataclasses
import itertools
from collections.abc import Callable, Iterator
from numbers import Integral, Real
from typing import Any, NamedTuple

from tagloom.chain.model import Chain
from tagloom.core.arrays import Array, within
from tagloom.core.errors import ClusterError, UnavailableError, excerpt, require
from tagloom.core.limits import LARGEST_WEIGHT
from tagloom.core.progress import Callback, Epoch, History
from tagloom.learn.iis import iis_passes
from tagloom.learn.lbfgs import lbfgs_passes
from tagloom.learn.online import online_passes
from tagloom.learn.problem import Pass, Problem, Settings
from tagloom.learn.sgd import sgd_passes
from tagloom.learn.sharded import ShardedProblem


class Algorithm(NamedTuple):
    passes: Callable[[Problem, Settings], Iterator[Pass]]
    max_iter: int  # the default
    gives_probabilities: bool = False


ALGORITHMS = {
    "perceptron": Algorithm(online_passes, 20),
    "averaged": Algorithm(online_passes, 20),
    "margin": Algorithm(online_passes, 20),
    "pa": Algorithm(online_passes, 20),
    "arow": Algorithm(online_passes, 20),
    "lbfgs": Algorithm(lbfgs_passes, 1000, gives_probabilities=True),
    "sgd": Algorithm(sgd_passes, 100, gives_probabilities=True),
    "iis": Algorithm(iis_passes, 1000, gives_probabilities=True),
}
BATCH = ("lbfgs", "iis")  # These see all examples at once.


def checked_settings(given: dict[str, Any]) -> Settings:
    """The trainer's settings among those of an estimator, as plain Python numbers."""
    values = {f.name: given.get(f.name, f.default) for f in dataclasses.fields(Settings)}

    def check(name: str, holds: object, expected: str) -> None:
        require(holds, f"{name} must be {expected}, not {excerpt(given.get(name))}")

    def convert(name: str, kind: Any, low: int, expected: str) -> None:
        value: Any = values[name]
        check(name, isinstance(values[name], kind) and low <= value < 1e100, expected)
        values[name] = float(value) if kind is Real else int(value)

    algorithm = values["algorithm"]
    check("algorithm", algorithm in tuple(ALGORITHMS), f"one of {', '.join(ALGORITHMS)}")
    for name in ("margin", "dropout", "learning_rate", "c1", "c2", "tol"):
        convert(name, Real, 0, "a number, 0 or more")
    convert("n_iter_no_change", Integral, 1, "1 or more")
    for name, low in (("max_iter", 1), ("random_state", 0), ("n_jobs", -1)):
        if values[name] is not None:
            convert(name, Integral, low, f"None or a whole number, {low} or more")
    settings = Settings(**values)
    check("learning_rate", 0 < settings.learning_rate <= 1e6, "above 0, and a million at most")
    check("dropout", settings.dropout < 1, "below 1")
    check("dropout", not settings.dropout or algorithm not in BATCH, "0 for lbfgs and iis")
    check("c1", not settings.c1 or algorithm in ("lbfgs", "sgd"), "0 but for lbfgs and sgd")
    return settings


def require_probabilities(algorithm: str) -> None:
    if not (algorithm in ALGORITHMS and ALGORITHMS[algorithm].gives_probabilities):
        raise UnavailableError(
            f"a model trained by {algorithm} gives no probabilities; train with lbfgs, sgd or iis"
        )


def train(
    problem: Problem | ShardedProblem,
    settings: Settings,
    judge: Callable[[Chain], dict[str, float]] | None = None,
    callback: Callback | None = None,
) -> tuple[Chain, History]:
    """`run` for one chain."""
    weights, history = run(
        problem.passes()
        if isinstance(problem, ShardedProblem)
        else ALGORITHMS[settings.algorithm].passes(problem, settings),
        settings,
        None if judge is None else lambda weights: judge(problem.chain._replace(weights=weights)),
        callback,
    )
    return problem.chain._replace(weights=weights), history


def run(
    passes: Iterator[Pass],
    settings: Settings,
    judge: Callable[[Array], dict[str, float]] | None,
    callback: Callback | None,
) -> tuple[Array, History]:
    """The learnt weights and the history of the passes.

    `judge` scores weights on the development set. Early stopping follows its last score.
    Ctrl-C, or the loss of a cluster, ends the run with the best weights so far. The caller must
    then call `history.raise_if_stopped`.
    """
    require(
        callback is None or callable(callback),
        f"callback must be a function, not {excerpt(callback)}",
    )
    limit = settings.max_iter or ALGORITHMS[settings.algorithm].max_iter
    history, best, best_score, best_number = History(), None, -1.0, 0
    try:
        for number, latest in enumerate(itertools.islice(passes, limit), 1):
            scores = judge(weights := latest.weights(False)) if judge else {}
            if scores and (score := list(scores.values())[-1]) > best_score:
                best, best_score, best_number = weights, score, number
            history.append(Epoch(number, limit, float(latest.loss), scores))
            if callback:
                callback(history[-1])
            if settings.early_stopping and number - best_number >= settings.n_iter_no_change:
                break
    except (KeyboardInterrupt, ClusterError) as stop:
        if not history:
            raise
        history.stopped_by = stop.with_traceback(None)
    best = best if settings.early_stopping or history.stopped_by else None
    weights = latest.weights(True) if best is None else best
    bound = LARGEST_WEIGHT[weights.dtype.name]
    require(within(weights, -bound, bound), "training overflowed; scale the feature values down")
    return weights, history
