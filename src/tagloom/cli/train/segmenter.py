"""`tagloom train segmenter`."""

import itertools
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from tagloom.cli import options
from tagloom.cli.train.options import (
    C1,
    C2,
    Algorithm,
    Corpora,
    Dev,
    EarlyStopping,
    Fold,
    Margin,
    MaxIter,
    Output,
    Patience,
    Resume,
    Scheduler,
    Seed,
    Shards,
    Tol,
)
from tagloom.cli.train.steps import check_output, cluster_of, configured, fit_and_save
from tagloom.core.errors import require
from tagloom.formats.dictionary import read_counts, read_folds
from tagloom.formats.words import read_words
from tagloom.tasks.segmentation.segmenter import Segmenter


def segmenter(
    context: typer.Context,
    corpora: Corpora,
    output: Output,
    dev: Dev = None,
    resume: Resume = None,
    report: options.Report = None,
    features: Annotated[str | None, Option(help="full (the default) or basic.")] = None,
    lexicon: Annotated[Path | None, Option(help="A word list to use as evidence.")] = None,
    fold: Fold = None,
    algorithm: Algorithm = None,
    max_iter: MaxIter = None,
    margin: Margin = None,
    c1: C1 = None,
    c2: C2 = None,
    tol: Tol = None,
    early_stopping: EarlyStopping = False,
    n_iter_no_change: Patience = None,
    random_state: Seed = None,
    jobs: options.Jobs = None,
    scheduler: Scheduler = None,
    shards: Shards = None,
    format: options.WordFormat = "auto",
    dictionary_format: options.WordListFormat = "auto",
    encoding: options.Encoding = "utf-8",
    quiet: options.Quiet = False,
) -> None:
    """Train a word segmenter on words between spaces, word/TAG or CoNLL-U."""
    check_output(output, report, resume, [*corpora, dev, lexicon, fold])
    require(
        not (resume and (features or lexicon or fold)),
        "--resume keeps the model's features, lexicon and folds; leave those options out",
    )
    model = configured(
        Segmenter,
        resume,
        context,
        lexicon=lexicon and read_counts(lexicon, dictionary_format, encoding),
        fold=fold and read_folds(fold, encoding),
    )
    sentences = itertools.chain.from_iterable(
        read_words(path, format, encoding) for path in corpora
    )
    held_out = dev and read_words(dev, format, encoding)
    fit_and_save(model, output, report, quiet, sentences, dev=held_out, cluster=cluster_of(context))
