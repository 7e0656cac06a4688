"""The tagger against sklearn-crfsuite, on the same dicts and with the same weights allowed.

Each fit runs in a new process, which imports only its own library. The whole run takes about ten
minutes, nearly all of them CRFsuite's.
"""

from typing import Any, NamedTuple

from harness import isolated, peak_megabytes, race, run_sections, seconds, show
from tagging_data import TASKS, load

AS_CRFSUITE = {"scheme": None, "start_state": False, "all_possible_transitions": False}


class Fit(NamedTuple):
    seconds: float
    megabytes: float
    losses: list[float]
    predicted: list[list[str]]


def fit_crfsuite(task: str, settings: dict[str, Any]) -> Fit:
    from sklearn_crfsuite import CRF

    data, crf = load(TASKS[task][0]), CRF(**settings)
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
    from tagloom.metrics import span_scores

    rows = []
    for task, (_, test) in TASKS.items():
        fits = {"sklearn-crfsuite": isolated(fit_crfsuite, task, peer_settings)}
        peer = fits["sklearn-crfsuite"]
        for name, settings in variants.items():
            first = isolated(fit_tagloom, task, settings)  # It also fills the kernel cache.
            if to_its_loss:
                needed = next(
                    k for k, loss in enumerate(first.losses, 1) if loss <= peer.losses[-1]
                )
                settings = settings | {"max_iter": needed}
            fits[name] = isolated(fit_tagloom, task, settings)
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

    rows = []
    for task, (train, test) in TASKS.items():
        data, (X, _) = load(train), load(test)
        ours, theirs = Tagger(max_iter=20).fit(*data), CRF(max_iterations=20).fit(*data)
        n_tokens = sum(map(len, X))
        for call, mine, peer in [
            ("`predict`", lambda m=ours, X=X: m.predict(X), lambda m=theirs, X=X: m.predict(X)),
            (
                "`predict_marginals`",
                lambda m=ours, X=X: m.predict_marginals(X),
                lambda m=theirs, X=X: m.predict_marginals(X),
            ),
            (
                "`predict`, a sentence a call",
                lambda m=ours, X=X: [m.predict([x]) for x in X],
                lambda m=theirs, X=X: [m.predict([x]) for x in X],
            ),
        ]:
            times = race(mine, peer)
            rows.append(
                (
                    task,
                    call,
                    *(round(n_tokens / t / 1000) for t in times),
                    f"{times[1] / times[0]:.1f}x",
                )
            )
    show(
        "Thousand tokens a second, from dicts, one thread",
        ["corpus", "call", "tagloom", "sklearn-crfsuite", "ratio"],
        rows,
    )


if __name__ == "__main__":
    run_sections(l2, l1, averaged, prediction)
