"""The `tagloom` command: its subcommands, and how it ends."""

import os
import sys
import warnings

import typer

from tagloom.cli import analyze, classify, evaluate, segment, tag, train
from tagloom.cli.output import say
from tagloom.core.errors import TagloomError

BAD_INPUT = 1

app = typer.Typer(
    help="Word segmentation and sequence labelling with linear models.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
app.command()(segment.segment)
app.command()(analyze.analyze)
app.command()(tag.tag)
app.command()(classify.classify)
app.add_typer(train.app, name="train")
app.command()(evaluate.evaluate)


def main() -> None:
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: PTH123, SIM115
    warnings.showwarning = say  # type: ignore[assignment]
    try:
        app(prog_name="tagloom")
    except (TagloomError, OSError, MemoryError) as error:
        say("there is not enough memory for this" if isinstance(error, MemoryError) else error)
        sys.exit(BAD_INPUT)
