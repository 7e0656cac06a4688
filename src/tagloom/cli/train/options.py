"""Options that the trainers share. Each sets the setting of its name."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tagloom.learn.training import ALGORITHMS

Corpora = Annotated[list[Path], Argument(metavar="CORPUS...", help="The files to learn from.")]
Output = Annotated[Path, Option("--output", "-o", help="Where to save the model.")]
Dev = Annotated[Path | None, Option(help="A corpus to score after each epoch.")]
Resume = Annotated[Path | None, Option(help="Go on from this model, with its settings.")]
Algorithm = Annotated[str | None, Option(help=f"One of {', '.join(ALGORITHMS)}.")]
MaxIter = Annotated[int | None, Option(help="The most epochs or iterations to run.")]
Margin = Annotated[float | None, Option(help="What a wrong label gains under 'margin'.")]
C1 = Annotated[float | None, Option(help="The L1 penalty, for lbfgs and sgd.")]
C2 = Annotated[float | None, Option(help="The L2 penalty, for CRFs. It is 1/2C of CRF++.")]
Tol = Annotated[float | None, Option(help="Stop when ten passes gain less than this share.")]
EarlyStopping = Annotated[
    bool, Option("--early-stopping", help="Stop when --dev stops improving, and keep the best.")
]
Patience = Annotated[int | None, Option(help="The epochs that early stopping waits.")]
Seed = Annotated[int | None, Option(help="The seed for shuffling.")]
Dropout = Annotated[float | None, Option(help="The share of features to hide in each epoch.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Train on the workers of this Dask scheduler.")
]
Shards = Annotated[
    int | None, Option(help="With --scheduler: parts of the corpus. Else one for each thread.")
]
Fold = Annotated[
    Path | None, Option(help="Lines of two characters: the first is read as the second.")
]
