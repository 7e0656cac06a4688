"""`tagloom train tagger`."""

import itertools
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from tagloom.cli import options
from tagloom.cli.train.options import (
    C1,
    C2,
    Algorithm,
    Corpora,
    Dev,
    Dropout,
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
from tagloom.core.inputs import unzipped
from tagloom.features.template import Template
from tagloom.formats.dictionary import read_folds, read_gazetteers
from tagloom.formats.text import read_blocks
from tagloom.tasks.tagging.columns import (
    labelled_items,
    layout_of,
    open_for,
    read_labelled,
    window_template,
)
from tagloom.tasks.tagging.tagger import Tagger


def tagger(
    context: typer.Context,
    corpora: Corpora,
    output: Output,
    dev: Dev = None,
    resume: Resume = None,
    report: options.Report = None,
    features: Annotated[
        Literal["pos", "ner"] | None, Option(help="Ready-made features for plain words.")
    ] = None,
    gazetteer: Annotated[
        list[Path] | None, Option(help="A list of entries, for --features. May be repeated.")
    ] = None,
    fold: Fold = None,
    template: Annotated[
        Path | None, Option(help="A CRF++ or Wapiti template. Else a window over each column.")
    ] = None,
    algorithm: Algorithm = None,
    max_iter: MaxIter = None,
    margin: Margin = None,
    dropout: Dropout = None,
    c1: C1 = None,
    c2: C2 = None,
    tol: Tol = None,
    all_possible_states: Annotated[
        bool | None, Option(help="Weights for unseen pairs too.")
    ] = None,
    all_possible_transitions: Annotated[
        bool | None, Option(help="The same for transitions.")
    ] = None,
    min_count: Annotated[int | None, Option(help="Leave out features seen less often.")] = None,
    min_sum: Annotated[float | None, Option(help="The same by the sum of their values.")] = None,
    start_state: Annotated[bool | None, Option(help="Weights for the first label.")] = None,
    scheme: Annotated[str | None, Option(help="auto, none, IOB2, BIOES, BMES and so on.")] = None,
    partial: Annotated[bool | None, Option(help="Take the label _ as unknown.")] = None,
    early_stopping: EarlyStopping = False,
    n_iter_no_change: Patience = None,
    random_state: Seed = None,
    jobs: options.Jobs = None,
    scheduler: Scheduler = None,
    shards: Shards = None,
    format: options.ColumnFormat = "auto",
    label_column: options.LabelColumn = None,
    word_column: Annotated[str | None, Option(help="Else the first, or FORM.")] = None,
    tag_column: Annotated[
        str | None, Option(help="One more column for --features to read.")
    ] = None,
    encoding: options.Encoding = "utf-8",
    quiet: options.Quiet = False,
) -> None:
    """Train a sequence tagger on column files, CoNLL-U or word/TAG lines."""
    check_output(output, report, resume, [*corpora, dev, template, fold, *(gazetteer or ())])
    require(not (features and template), "give --features or --template, not both")
    require(
        not (resume and (features or template or gazetteer or fold)),
        "--resume keeps the model's features; leave the options that set them out",
    )
    model = configured(
        Tagger,
        resume,
        context,
        features=read_template(template, encoding) if template else features,
        gazetteers=gazetteer and read_gazetteers(gazetteer, encoding),
        fold=fold and read_folds(fold, encoding),
    )
    if scheme and scheme.lower() == "none":
        model.scheme = None
    files = [open_for(model.reader(), path, format, encoding) for path in corpora]
    model.layout = model.layout or layout_of(files[0], label_column, word_column, tag_column)
    if model.features is None and not resume and format != "crfsuite":
        model.features = window_template(model.layout)
        model.all_possible_states = bool(all_possible_states)

    reader = model.reader()
    sentences = (labelled_items(file, reader, label_column) for file in files)
    X, y = unzipped(itertools.chain.from_iterable(sentences))
    held_out = dev and read_labelled(open_for(reader, dev, format, encoding), reader, label_column)
    fit_and_save(model, output, report, quiet, X, y, dev=held_out, cluster=cluster_of(context))
    if model.scheme_ and not quiet:
        broken = f"gold sentences that break it: {model.n_ill_formed_}"
        print(f"scheme {model.scheme_}; {broken}", file=sys.stderr)


def read_template(path: Path, encoding: str) -> Template:
    return Template("".join(read_blocks(path, encoding)), str(path))
