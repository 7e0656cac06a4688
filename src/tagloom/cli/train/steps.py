"""What training any kind of model takes."""

import itertools
from pathlib import Path
from typing import Any, TypeVar

import typer

from tagloom.cli.destinations import check_destination, check_report
from tagloom.cli.output import say
from tagloom.cli.progress import showing_progress
from tagloom.tasks.analysis.analyzer import STAGES, Analyzer
from tagloom.tasks.estimator import Estimator

Model = TypeVar("Model", bound=Estimator)


def fit_and_save(
    model: Any, output: Path, report: Path | None, quiet: bool, *data: Any, dev: Any
) -> None:
    if report:
        from tagloom.cli.train.report import set_aside

        trial, data, dev = set_aside(data, dev)
    earlier = getattr(model, "history_", None)
    try:
        with showing_progress(quiet=quiet, stages=STAGES * isinstance(model, Analyzer)) as callback:
            model.fit(*data, dev=dev, callback=callback)
    except KeyboardInterrupt:
        if getattr(model, "history_", None) is earlier:
            say("interrupted in the first pass, with nothing to keep yet")
        else:
            beside = (f"{output}.interrupted{k if k > 1 else ''}" for k in itertools.count(1))
            path = next(p for p in itertools.chain([output], map(Path, beside)) if not p.exists())
            model.set_params(warm_start=False).save(path)
            say(f"interrupted; the best model so far is {path}, which --resume goes on from")
        raise
    model.set_params(warm_start=False).save(output)
    if report:
        trial.report(model, output, report)


def configured(
    kind: type[Model], resume: Path | None, context: typer.Context, **read: Any
) -> Model:
    """Each option that was given sets the setting of its name, unless `read` has a value for it."""
    model = kind.load(resume).set_params(warm_start=True) if resume else kind()
    given = context.params | {"n_jobs": context.params["jobs"]} | read
    return model.set_params(
        **{name: given[name] for name in model.get_params() if given.get(name) is not None}
    )


def check_output(
    output: Path, report: Path | None, resume: Path | None, inputs: list[Path | None]
) -> None:
    """The model may replace the one that it resumes, and nothing else may be replaced."""
    check_destination(output, "model", inputs)
    check_report(report, [*inputs, resume, output])
