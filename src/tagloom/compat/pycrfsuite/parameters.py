"""CRFsuite's algorithms and parameters, and what they mean to our trainers."""

import math
from typing import Any, NamedTuple

from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.learn.problem import Settings
from tagloom.tasks.tagging.reading import Selection

_HINT = " It is checked, but tagloom's optimiser does not need it."
_LINE_SEARCHES = ("MoreThuente", "Backtracking", "StrongBacktracking")


class Parameter(NamedTuple):
    default: Any  # It gives the type too.
    help: str
    low: float = 0
    high: float = 1e100


def _passes(default: int) -> dict[str, Parameter]:
    return {"max_iterations": Parameter(default, "The most passes to make.", 1)}


def _settling(delta: float) -> dict[str, Parameter]:
    return {
        "period": Parameter(10, "The passes over which the loss must improve." + _HINT),
        "delta": Parameter(delta, "Stop when the loss improves by about this share, or less."),
    }


_TINY = 1e-100
_C2 = {"c2": Parameter(1.0, "The weight of the L2 penalty.")}
_ONLINE = _passes(100) | {"epsilon": Parameter(0.0, "Stop when the mean loss is this or less.")}
_FEATURES = {
    "feature.minfreq": Parameter(0.0, "What a feature's values must add up to.", -1e100),
    "feature.possible_states": Parameter(False, "Give each attribute a weight for every label."),
    "feature.possible_transitions": Parameter(False, "Give every pair of labels a weight."),
}
ALGORITHMS = {
    "lbfgs": _FEATURES
    | {"c1": Parameter(0.0, "The weight of the L1 penalty.")}
    | _C2
    | _passes(2**31 - 1)
    | {
        "num_memories": Parameter(6, "The steps that L-BFGS remembers." + _HINT, 1),
        "epsilon": Parameter(1e-5, "How small a gradient ends training." + _HINT),
    }
    | _settling(1e-5)
    | {
        "linesearch": Parameter("MoreThuente", f"One of {', '.join(_LINE_SEARCHES)}." + _HINT),
        "max_linesearch": Parameter(20, "The most trials of one line search." + _HINT, 1),
    },
    "l2sgd": _FEATURES
    | _C2
    | _passes(1000)
    | _settling(1e-6)
    | {
        f"calibration.{name}": Parameter(default, "For choosing the first step." + _HINT, _TINY)
        for name, default in [
            ("eta", 0.1), ("rate", 2.0), ("samples", 1000.0), ("candidates", 10), ("max_trials", 20)
        ]
    },
    "ap": _FEATURES | _ONLINE,
    "pa": _FEATURES
    | {
        "type": Parameter(1, "0 takes whole steps, 1 caps them at c, and 2 damps them by c.", 0, 2),
        "c": Parameter(1.0, "How aggressive a step may be.", _TINY),
        "error_sensitive": Parameter(True, "Ask for a lead that grows with the wrong labels."),
        "averaging": Parameter(True, "Keep the mean of the weights over all steps."),
    }
    | _ONLINE,
    "arow": _FEATURES
    | {
        "variance": Parameter(1.0, "The variance that each weight starts with.", _TINY),
        "gamma": Parameter(1.0, "The larger, the smaller the steps.", _TINY),
    }
    | _ONLINE,
}  # fmt: skip
_LONG_NAMES = {"averaged-perceptron": "ap", "passive-aggressive": "pa"}
_OURS = {"l2sgd": "sgd", "ap": "averaged"}


def algorithm_named(name: str) -> str:
    short = _LONG_NAMES.get(str(name).lower(), str(name).lower())
    require(short in ALGORITHMS, f"{excerpt(name)} is not one of {', '.join(ALGORITHMS)}")
    return short


def checked(name: str, parameter: Parameter, value: Any) -> Any:
    """CRFsuite takes numbers as text too."""
    kind = type(parameter.default)
    if kind is str:
        require(value in _LINE_SEARCHES, f"{name} must be one of {', '.join(_LINE_SEARCHES)}")
        return value
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not (parameter.low <= number <= parameter.high and (kind is float or number.is_integer())):
        raise TagloomError(f"{name} cannot be {excerpt(value)}")
    return kind(number)


def translated(algorithm: str, values: dict[str, Any]) -> tuple[Settings, Selection]:
    pa_type, c = values.get("type", 1), values.get("c", 1.0)
    same = ("c1", "c2", "error_sensitive", "averaging", "variance", "gamma")
    settings = Settings(
        _OURS.get(algorithm, algorithm),
        values["max_iterations"],
        learning_rate=c if pa_type == 1 else math.inf,
        damping=1 / (2 * c) if pa_type == 2 else 0.0,
        counts_errors=algorithm == "ap",
        # We need under half of CRFsuite's iterations, so ten of ours go further than its ten.
        tol=3 * values.get("delta", 0.0),
        **{name: values[name] for name in same if name in values},
    )
    selection = Selection(
        every_from=1 if values["feature.possible_states"] else math.inf,
        all_possible_transitions=values["feature.possible_transitions"],
        min_count=1,
        min_sum=values["feature.minfreq"],
        start_state=False,
        scheme=None,
        partial=False,
    )
    return settings, selection
