"""`tagloom train analyzer`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from tagloom.cli import options
from tagloom.cli.train.options import (
    Algorithm,
    Corpora,
    Dev,
    EarlyStopping,
    Fold,
    MaxIter,
    Output,
    Patience,
    Resume,
    Seed,
)
from tagloom.cli.train.steps import check_output, configured, fit_and_save
from tagloom.core.errors import require
from tagloom.formats.dictionary import read_folds
from tagloom.formats.words import read_tagged, stream_tagged
from tagloom.tasks.analysis.analyzer import Analyzer


def analyzer(
    context: typer.Context,
    corpora: Corpora,
    output: Output,
    dev: Dev = None,
    resume: Resume = None,
    report: options.Report = None,
    lexicon: Annotated[Path | None, Option(help="A UTF-8 dictionary to use as evidence.")] = None,
    fold: Fold = None,
    algorithm: Algorithm = None,
    max_iter: MaxIter = None,
    early_stopping: EarlyStopping = False,
    n_iter_no_change: Patience = None,
    random_state: Seed = None,
    jobs: options.Jobs = None,
    encoding: options.Encoding = "utf-8",
    quiet: options.Quiet = False,
) -> None:
    """Train a segmenter, a POS tagger and an entity tagger on word/TAG lines."""
    check_output(output, report, resume, [*corpora, dev, lexicon, fold])
    require(not (resume and (lexicon or fold)), "--resume keeps the model's lexicon and folds")
    model = configured(Analyzer, resume, context, fold=fold and read_folds(fold, encoding))
    sentences = (sentence for path in corpora for sentence in stream_tagged(path, encoding))
    fit_and_save(model, output, report, quiet, sentences, dev=dev and read_tagged(dev, encoding))
