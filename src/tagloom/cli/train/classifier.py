"""`tagloom train classifier`."""

from collections.abc import Iterator
from typing import Annotated, Literal

import typer
from typer import Option

from tagloom.cli import options
from tagloom.cli.classify import require_preset
from tagloom.cli.train.options import (
    C1,
    C2,
    Algorithm,
    Corpora,
    Dev,
    Dropout,
    EarlyStopping,
    Margin,
    MaxIter,
    Output,
    Patience,
    Resume,
    Seed,
    Tol,
)
from tagloom.cli.train.steps import check_output, configured, fit_and_save
from tagloom.formats.table import Table


def classifier(
    context: typer.Context,
    corpora: Corpora,
    output: Output,
    dev: Dev = None,
    resume: Resume = None,
    report: options.Report = None,
    features: Annotated[
        Literal["text", "name"] | None, Option(help="text (the default), or Chinese names.")
    ] = None,
    multiclass: Annotated[str | None, Option(help="joint (the default), ovr or ovo.")] = None,
    algorithm: Algorithm = None,
    max_iter: MaxIter = None,
    learning_rate: Annotated[float | None, Option(help="The size of a step.")] = None,
    margin: Margin = None,
    dropout: Dropout = None,
    c1: C1 = None,
    c2: C2 = None,
    tol: Tol = None,
    class_weight: Annotated[
        Literal["balanced"] | None, Option(help="Make all classes count alike.")
    ] = None,
    early_stopping: EarlyStopping = False,
    n_iter_no_change: Patience = None,
    random_state: Seed = None,
    jobs: options.Jobs = None,
    format: options.TableFormat = "auto",
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    header: options.Header = None,
    encoding: options.Encoding = "utf-8",
    quiet: options.Quiet = False,
) -> None:
    """Train a classifier on CSV or TSV rows of a sample and its class."""
    from tagloom.tasks.classification.classifier import Classifier

    check_output(output, report, resume, [*corpora, dev])
    model = configured(
        Classifier, resume, context, features=features or (None if resume else "text")
    )
    require_preset(model.features)

    classes: list[str] = []  # They fill up as the samples are read, which comes first.

    def texts() -> Iterator[str]:
        for path in corpora:
            table = Table(path, format, encoding, header)
            for text, name in table.labelled(text_column, label_column):
                classes.append(name)
                yield text

    held_out = dev and Table(dev, format, encoding, header).samples(text_column, label_column)
    fit_and_save(model, output, report, quiet, texts(), classes, dev=held_out)
