"""What training any kind of model takes."""

import itertools
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import typer

from tagloom.cli.destinations import check_destination, check_report
from tagloom.cli.output import say
from tagloom.cli.progress import showing_progress
from tagloom.cluster import Files
from tagloom.core.errors import ClusterError, require
from tagloom.formats.text import STANDARD_INPUT
from tagloom.tasks.analysis.analyzer import STAGES, Analyzer
from tagloom.tasks.estimator import Estimator

Model = TypeVar("Model", bound=Estimator)


class Cluster(NamedTuple):
    address: str
    files: Files


def cluster_of(context: typer.Context) -> Cluster | None:
    """What the options say about training elsewhere."""
    given = context.params
    if given["scheduler"] is None:
        require(given["shards"] is None, "--shards needs --scheduler")
        return None
    require(STANDARD_INPUT not in map(str, given["corpora"]), "workers cannot read standard input")
    how = {"label_column": given.get("label_column"), "n_shards": given["shards"]}
    files = Files(given["corpora"], given["format"], given["encoding"], **how)
    return Cluster(given["scheduler"], files)


def fit_and_save(
    model: Any,
    output: Path,
    report: Path | None,
    quiet: bool,
    *data: Any,
    dev: Any,
    cluster: Cluster | None = None,
) -> None:
    """`data` are streams. With a `cluster`, only a report reads them, and only their start."""
    if report:
        from tagloom.cli.train.report import set_aside

        trial, data, dev = set_aside(data, dev)
    earlier = getattr(model, "history_", None)
    try:
        with showing_progress(quiet=quiet, stages=STAGES * isinstance(model, Analyzer)) as callback:
            if cluster:
                from tagloom.cluster.shards import connected

                with connected(cluster.address) as client:
                    model.fit(cluster.files, dev=dev, callback=callback, client=client)
            else:
                model.fit(*data, dev=dev, callback=callback)
    except (KeyboardInterrupt, ClusterError):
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
