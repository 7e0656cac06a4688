"""The tagger against sklearn-crfsuite, on the same dicts and with the same weights allowed.

Each fit runs in a new process, which imports only its own library. The whole run takes about ten
minutes, nearly all of them CRFsuite's.
"""

import functools
import importlib
from typing import Any, NamedTuple

from harness import isolated, peak_megabytes, race, run_sections, seconds, show
from tagging_data import TASKS, load

AS_CRFSUITE = {"scheme": None, "start_state": False, "all_possible_transitions": False}


class Fit(NamedTuple):
    seconds: float
    megabytes: float
    losses: list[float]
    predicted: list[list[str]]


def fit_crfsuite(task: str, settings: dict[str, Any], library: str = "sklearn_crfsuite") -> Fit:
    crf = importlib.import_module(library).CRF(**settings)
    data = load(TASKS[task][0])
    elapsed, peak = seconds(lambda: crf.fit(*data)), peak_megabytes()
    losses = [iteration["loss"] for iteration in crf.training_log_.iterations]
    return Fit(elapsed, peak, losses, list(map(list, crf.predict(load(TASKS[task][1])[0]))))


def fit_tagloom(task: str, settings: dict[str, Any]) -> Fit:
    from tagloom import Tagger

    data, tagger = load(TASKS[task][0]), Tagger(**settings)
    elapsed, peak = seconds(lambda: tagger.fit(*data)), peak_megabytes()
    return Fit(
        elapsed,
        peak,
        [epoch.loss for epoch in tagger.history_],
        tagger.predict(load(TASKS[task][1])[0]),
    )


def compare(
    title: str,
    peer_settings: dict[str, Any],
    variants: dict[str, dict[str, Any]],
    *,
    to_its_loss: bool = False,
) -> None:
    from tagloom import Tagger
    from tagloom.metrics import span_scores

    rows = []
    for task, (_, test) in TASKS.items():
        for settings in variants.values():  # Fill the kernel cache.
            Tagger(**settings | {"max_iter": 1}).fit(*load(test))
        fits = {"sklearn-crfsuite": isolated(fit_crfsuite, task, peer_settings)}
        peer = fits["sklearn-crfsuite"]
        for name, settings in variants.items():
            if to_its_loss:
                first = isolated(fit_tagloom, task, settings)
                needed = next(
                    k for k, loss in enumerate(first.losses, 1) if loss <= peer.losses[-1]
                )
                settings = settings | {"max_iter": needed}
            fits[name] = isolated(fit_tagloom, task, settings)
        same = peer_settings | ({"max_iterations": needed} if to_its_loss else {})
        fits["the drop-in"] = isolated(fit_crfsuite, task, same, "tagloom.compat.sklearn_crfsuite")
        for name, fit in fits.items():
            loss = "" if peer_settings["algorithm"] == "ap" else fit.losses[-1]
            f1 = 100 * span_scores(load(test)[1], fit.predicted).f1
            speed = f"{peer.seconds / fit.seconds:.1f}x"
            rows.append(
                (task, name, fit.seconds, speed, len(fit.losses), loss, f1, round(fit.megabytes))
            )
    show(title, ["corpus", "", "seconds", "speed", "iterations", "loss", "F1", "peak MB"], rows)


def on_threads(**settings: Any) -> dict[str, dict[str, Any]]:
    return {
        f"{name} thread{'s' * (n > 1)}": AS_CRFSUITE | settings | {"n_jobs": n}
        for name, n in (("two", 2), ("one", 1))
    }


def l2() -> None:
    compare("Whole fit, lbfgs, c2 = 1", {"algorithm": "lbfgs", "c2": 1}, on_threads(c2=1))


def l1() -> None:
    title = "Whole fit, lbfgs, c1 = c2 = 0.1, to the loss that CRFsuite has after 100 iterations"
    peer = {"algorithm": "lbfgs", "c1": 0.1, "c2": 0.1, "max_iterations": 100}
    compare(title, peer, on_threads(c1=0.1, c2=0.1, max_iter=100), to_its_loss=True)


def averaged() -> None:
    ours = {"one thread": AS_CRFSUITE | {"algorithm": "averaged", "max_iter": 10}}
    compare(
        "Whole fit, averaged perceptron, 10 epochs", {"algorithm": "ap", "max_iterations": 10}, ours
    )


def prediction() -> None:
    from sklearn_crfsuite import CRF

    from tagloom import Tagger
    from tagloom.compat import sklearn_crfsuite as drop_in

    calls = {
        "`predict`": lambda model, X: model.predict(X),
        "`predict_marginals`": lambda model, X: model.predict_marginals(X),
        "`predict`, a sentence a call": lambda model, X: [model.predict([x]) for x in X],
    }
    rows = []
    for task, (train, test) in TASKS.items():
        data, (X, _) = load(train), load(test)
        models = (
            CRF(max_iterations=20),
            Tagger(max_iter=20, n_jobs=1),
            drop_in.CRF(max_iterations=20),
        )
        for model in models:
            model.fit(*data)
        for name, call in calls.items():
            peer, *ours = race(*(functools.partial(call, model, X) for model in models))
            rate = round(sum(map(len, X)) / peer / 1000)
            rows.append((task, name, rate, *(f"{peer / time:.1f}x" for time in ours)))
    header = [
        "corpus",
        "call",
        "sklearn-crfsuite, thousand tokens/s",
        "`Tagger`, one thread",
        "the drop-in",
    ]
    show("Prediction from dicts", header, rows)


if __name__ == "__main__":
    run_sections(l2, l1, averaged, prediction)
