"""The `tagloom` command: its subcommands, and how it ends."""

import os
import sys
import warnings

import typer

from tagloom.cli import analyze, classify, evaluate, segment, tag, train
from tagloom.cli.output import printable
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


def _say(message: object, *_: object) -> None:
    print(f"tagloom: {printable(str(message))}", file=sys.stderr)


def main() -> None:
    warnings.showwarning = _say  # type: ignore[assignment]
    try:
        app(prog_name="tagloom")
    except (TagloomError, OSError) as error:
        _say(error)
        # Output that could not be written would be tried again at exit, with a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(BAD_INPUT)
