"""Training progress on standard error: a line for each epoch, under a bar on a terminal."""

import contextlib
import sys
from collections.abc import Iterator, Sequence

from tagloom.cli.output import percent
from tagloom.core.progress import Callback, Epoch

_SHORT_NAMES = {"precision": "P", "recall": "R", "f1": "F1"}


def _describe(epoch: Epoch) -> str:
    scores = [
        f"{_SHORT_NAMES.get(name, name)} {percent(value)}" for name, value in epoch.dev.items()
    ]
    return "  ".join(
        [f"epoch {epoch.number:>3}", f"loss {epoch.loss:,.2f}", *["dev"][: len(scores)], *scores]
    )


@contextlib.contextmanager
def showing_progress(*, quiet: bool, stages: Sequence[str] = ()) -> Iterator[Callback | None]:
    """Each of the `stages` counts its own epochs, from 1."""
    headings = iter(stages)

    def lines(epoch: Epoch) -> str:
        heading = next(headings, "") if epoch.number == 1 else ""
        return f"{heading}\n{_describe(epoch)}".lstrip()

    if quiet:
        yield None
    elif not sys.stderr.isatty():
        yield lambda epoch: print(lines(epoch), file=sys.stderr)
    else:
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("reading", total=None)

            def show(epoch: Epoch) -> None:
                bar.update(task, description="training", completed=epoch.number, total=epoch.limit)
                bar.console.print(lines(epoch), markup=False)

            yield show
