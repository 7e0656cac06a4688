"""Run a trainer: count its passes, score the development set, stop early, report."""

import dataclasses
import itertools
import math
from collections.abc import Callable, Iterator
from numbers import Integral, Real
from typing import Any, NamedTuple

from tagloom.chain.model import Chain
from tagloom.core.errors import excerpt, require
from tagloom.core.progress import Callback, Epoch
from tagloom.learn.iis import iis_passes
from tagloom.learn.lbfgs import lbfgs_passes
from tagloom.learn.online import online_passes
from tagloom.learn.problem import Pass, Problem, Settings
from tagloom.learn.sgd import sgd_passes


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


def checked_settings(given: dict[str, Any]) -> Settings:
    """The trainer's settings among those of an estimator."""
    settings = Settings(**{field.name: given[field.name] for field in dataclasses.fields(Settings)})

    def check(name: str, holds: bool, expected: str) -> None:
        require(holds, f"{name} must be {expected}, not {excerpt(given[name])}")

    def at_least(name: str, kind: type, low: int) -> bool:
        value: Any = given[name]
        return isinstance(given[name], kind) and low <= value < math.inf

    check("algorithm", settings.algorithm in tuple(ALGORITHMS), f"one of {', '.join(ALGORITHMS)}")
    for name in ("margin", "c1", "c2", "tol"):
        check(name, at_least(name, Real, 0), "a number, 0 or more")
    check(
        "c1", not settings.c1 or settings.algorithm in ("lbfgs", "sgd"), "0 but for lbfgs and sgd"
    )
    check("n_iter_no_change", at_least("n_iter_no_change", Integral, 1), "1 or more")
    for name, low in (("max_iter", 1), ("random_state", 0), ("n_jobs", -1)):
        holds = given[name] is None or at_least(name, Integral, low)
        check(name, holds, f"None or a whole number, {low} or more")
    return settings


def train(
    problem: Problem,
    settings: Settings,
    judge: Callable[[Chain], dict[str, float]] | None = None,
    callback: Callback | None = None,
) -> tuple[Chain, list[Epoch]]:
    """The trained chain and the history of its passes.

    `judge` scores a chain on the development set. Early stopping follows its last score.
    """
    require(
        callback is None or callable(callback),
        f"callback must be a function, not {excerpt(callback)}",
    )
    algorithm = ALGORITHMS[settings.algorithm]
    limit = settings.max_iter or algorithm.max_iter
    history: list[Epoch] = []
    best_chain, best_score, best_number = None, -1.0, 0
    for number, latest in enumerate(
        itertools.islice(algorithm.passes(problem, settings), limit), 1
    ):
        chain = problem.chain._replace(weights=latest.weights(False)) if judge else problem.chain
        scores = judge(chain) if judge else {}
        history.append(Epoch(number, limit, float(latest.loss), scores))
        if callback:
            callback(history[-1])
        if scores and settings.early_stopping:
            *_, score = scores.values()
            if score > best_score:
                best_chain, best_score, best_number = chain, score, number
            elif number - best_number >= settings.n_iter_no_change:
                break
    return best_chain or problem.chain._replace(weights=latest.weights(True)), history
