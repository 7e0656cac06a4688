"""`tagloom train`."""

import itertools
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer
from typer import Argument, Option

from tagloom.cli import options
from tagloom.cli.progress import showing_progress
from tagloom.core.errors import require
from tagloom.formats import model_file
from tagloom.formats.dictionary import read_counts, read_folds
from tagloom.formats.words import read_words
from tagloom.learn.training import ALGORITHMS
from tagloom.tasks.estimator import Estimator
from tagloom.tasks.segmentation.segmenter import Segmenter

app = typer.Typer(help="Train a model.", no_args_is_help=True)

Model = TypeVar("Model", bound=Estimator)

Corpora = Annotated[list[Path], Argument(metavar="CORPUS...")]
Output = Annotated[Path, Option("--output", "-o", help="Where to save the model.")]
Dev = Annotated[Path | None, Option(help="A corpus to score after each epoch.")]
Resume = Annotated[Path | None, Option(help="Go on from this model, with its settings.")]
Algorithm = Annotated[str | None, Option(help=f"One of {', '.join(ALGORITHMS)}.")]
MaxIter = Annotated[int | None, Option(help="The most epochs or iterations to run.")]
Margin = Annotated[float | None, Option(help="What a wrong label gains under 'margin'.")]
EarlyStopping = Annotated[
    bool, Option("--early-stopping", help="Stop when --dev stops improving, and keep the best.")
]
Patience = Annotated[int | None, Option(help="The epochs that early stopping waits.")]
Seed = Annotated[int | None, Option(help="The seed for shuffling.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Show no progress.")]


@app.command()
def segmenter(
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
    early_stopping: EarlyStopping = False,
    n_iter_no_change: Patience = None,
    random_state: Seed = None,
    jobs: options.Jobs = None,
    format: options.Format = "auto",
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
        features=features,
        lexicon=lexicon and read_counts(lexicon, encoding),
        fold=fold and read_folds(fold, encoding),
        algorithm=algorithm,
        max_iter=max_iter,
        margin=margin,
        early_stopping=early_stopping,
        n_iter_no_change=n_iter_no_change,
        random_state=random_state,
        n_jobs=jobs,
    )
    sentences = itertools.chain.from_iterable(
        read_words(path, format, encoding) for path in corpora
    )
    with showing_progress(quiet=quiet) as callback:
        model.fit(
            sentences, dev=read_words(dev, format, encoding) if dev else None, callback=callback
        )
    model.set_params(warm_start=False).save(output)


def _configured(kind: type[Model], resume: Path | None, **settings: Any) -> Model:
    model = kind.load(resume).set_params(warm_start=True) if resume else kind()
    return model.set_params(
        **{name: value for name, value in settings.items() if value is not None}
    )


def _check_output(output: Path, inputs: Iterable[Path | None]) -> None:
    """Find out before training, not after, that the model cannot be saved."""
    for path in filter(None, inputs):
        same = output.exists() and path.exists() and output.samefile(path)
        require(not same, f"{output}: the model would overwrite this input")
    model_file.check_writable(output)
