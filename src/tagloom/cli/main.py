"""The `tagloom` command: its subcommands, and how it ends."""

import os
import sys
import warnings
from typing import Annotated

import typer

from tagloom.cli import analyze, classify, evaluate, explain, inspect, segment, tag, train
from tagloom.cli.output import say, write
from tagloom.cli.usage import epilog
from tagloom.core.errors import TagloomError

BAD_INPUT = 1

app = typer.Typer(
    help="Word segmentation and sequence labelling with linear models.",
    epilog=epilog("tagloom"),
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)
for command in (
    segment.segment,
    analyze.analyze,
    tag.tag,
    classify.classify,
    evaluate.evaluate,
    explain.explain,
    inspect.inspect,
):
    app.command(epilog=epilog(command.__name__))(command)
app.add_typer(train.app, name="train")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        write(f"tagloom {version('tagloom')}\n")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: PTH123, SIM115
    warnings.showwarning = say  # type: ignore[assignment]
    try:
        app(prog_name="tagloom")
    except (TagloomError, OSError, MemoryError) as error:
        say("there is not enough memory for this" if isinstance(error, MemoryError) else error)
        sys.exit(BAD_INPUT)
