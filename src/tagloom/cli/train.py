"""`tagloom train`."""

import itertools
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer
from typer import Argument, Option

from tagloom.cli import options
from tagloom.cli.columns import read_labelled, read_template, window_template
from tagloom.cli.progress import showing_progress
from tagloom.core.errors import require
from tagloom.formats import model_file
from tagloom.formats.columns import ColumnFile
from tagloom.formats.dictionary import read_counts, read_folds
from tagloom.formats.words import read_words
from tagloom.learn.training import ALGORITHMS
from tagloom.tasks.estimator import Estimator
from tagloom.tasks.segmentation.segmenter import Segmenter
from tagloom.tasks.tagging.tagger import Tagger

app = typer.Typer(help="Train a model.", no_args_is_help=True)

Model = TypeVar("Model", bound=Estimator)

Corpora = Annotated[list[Path], Argument(metavar="CORPUS...")]
Output = Annotated[Path, Option("--output", "-o", help="Where to save the model.")]
Dev = Annotated[Path | None, Option(help="A corpus to score after each epoch.")]
Resume = Annotated[Path | None, Option(help="Go on from this model, with its settings.")]
Algorithm = Annotated[str | None, Option(help=f"One of {', '.join(ALGORITHMS)}.")]
MaxIter = Annotated[int | None, Option(help="The most epochs or iterations to run.")]
Margin = Annotated[float | None, Option(help="What a wrong label gains under 'margin'.")]
C1 = Annotated[float | None, Option(help="The L1 penalty, for lbfgs and sgd.")]
C2 = Annotated[float | None, Option(help="The L2 penalty, for lbfgs, sgd and iis.")]
Tol = Annotated[float | None, Option(help="Stop when ten passes gain less than this share.")]
EarlyStopping = Annotated[
    bool, Option("--early-stopping", help="Stop when --dev stops improving, and keep the best.")
]
Patience = Annotated[int | None, Option(help="The epochs that early stopping waits.")]
Seed = Annotated[int | None, Option(help="The seed for shuffling.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Show no progress.")]


@app.command()
def segmenter(
    context: typer.Context,
    corpora: Corpora,
    output: Output,
    dev: Dev = None,
    resume: Resume = None,
    features: Annotated[str | None, Option(help="full (the default) or basic.")] = None,
    lexicon: Annotated[Path | None, Option(help="A word list to use as evidence.")] = None,
    fold: Annotated[
        Path | None, Option(help="Lines of two characters: the first is read as the second.")
    ] = None,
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
    format: options.WordFormat = "auto",
    dictionary_format: options.WordListFormat = "auto",
    encoding: options.Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Train a word segmenter on words between spaces, word/TAG or CoNLL-U."""
    _check_output(output, [*corpora, dev, lexicon, fold])
    require(
        not (resume and (features or lexicon or fold)),
        "--resume keeps the model's features, lexicon and folds; leave those options out",
    )
    model = _configured(
        Segmenter,
        resume,
        context,
        lexicon=lexicon and read_counts(lexicon, dictionary_format, encoding),
        fold=fold and read_folds(fold, encoding),
    )
    sentences = itertools.chain.from_iterable(
        read_words(path, format, encoding) for path in corpora
    )
    with showing_progress(quiet=quiet) as callback:
        model.fit(
            sentences, dev=read_words(dev, format, encoding) if dev else None, callback=callback
        )
    model.set_params(warm_start=False).save(output)


@app.command()
def tagger(
    context: typer.Context,
    corpora: Corpora,
    output: Output,
    dev: Dev = None,
    resume: Resume = None,
    template: Annotated[
        Path | None, Option(help="A CRF++ or Wapiti template. Else a window over each column.")
    ] = None,
    algorithm: Algorithm = None,
    max_iter: MaxIter = None,
    margin: Margin = None,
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
    format: options.ColumnFormat = "auto",
    label_column: options.LabelColumn = None,
    encoding: options.Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Train a sequence tagger on column files or CoNLL-U."""
    _check_output(output, [*corpora, dev, template])
    require(not (resume and template), "--resume keeps the model's template; leave --template out")
    model = _configured(
        Tagger, resume, context, features=template and read_template(template, encoding)
    )
    if scheme and scheme.lower() == "none":
        model.scheme = None
    files = [ColumnFile.open(path, format, encoding) for path in corpora]
    if not (resume or template):
        model.features = window_template(files[0], files[0].label_column(label_column))
        model.all_possible_states = bool(all_possible_states)
    parts = [read_labelled(file, model, label_column, partial=model.partial) for file in files]
    X, y = (list(itertools.chain.from_iterable(side)) for side in zip(*parts, strict=True))
    held_out = (
        read_labelled(ColumnFile.open(dev, format, encoding), model, label_column) if dev else None
    )
    with showing_progress(quiet=quiet) as callback:
        model.fit(X, y, dev=held_out, callback=callback)
    if label_column is not None:
        model.label_column = files[0].label_column(label_column)
    model.set_params(warm_start=False).save(output)
    if model.scheme_ and not quiet:
        print(
            f"scheme {model.scheme_}; gold sentences that break it: {model.n_ill_formed_}",
            file=sys.stderr,
        )


def _configured(
    kind: type[Model], resume: Path | None, context: typer.Context, **read: Any
) -> Model:
    """Each option that was given sets the setting of its name, unless `read` has a value for it."""
    model = kind.load(resume).set_params(warm_start=True) if resume else kind()
    given = context.params | {"n_jobs": context.params["jobs"]} | read
    return model.set_params(
        **{name: given[name] for name in model.get_params() if given.get(name) is not None}
    )


def _check_output(output: Path, inputs: Iterable[Path | None]) -> None:
    """Find out before training, not after, that the model cannot be saved."""
    for path in filter(None, inputs):
        same = output.exists() and path.exists() and output.samefile(path)
        require(not same, f"{output}: the model would overwrite this input")
    model_file.check_writable(output)
