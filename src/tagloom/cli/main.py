"""The `tagloom` command: its subcommands, and how it ends."""

import gc
import importlib
import os
import sys
import warnings
from typing import Annotated

import typer

from tagloom.cli.output import say, write
from tagloom.cli.usage import epilog
from tagloom.core.errors import TagloomError

BAD_INPUT = 1
_OBJECTS_BETWEEN_COLLECTIONS = 500_000  # Batches hold many small lists, and make no cycles.

_COMMANDS = ("segment", "analyze", "tag", "classify", "evaluate", "explain", "inspect", "train")


def application(first_argument: str = "") -> typer.Typer:
    """If the argument names a command, the others are left out, as they take time to import."""
    app = typer.Typer(
        help="Word segmentation and sequence labelling with linear models.",
        epilog=epilog("tagloom"),
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"]},
        callback=_options,
    )
    for name in [first_argument] if first_argument in _COMMANDS else _COMMANDS:
        module = importlib.import_module(f"{__package__}.{name}")
        if name == "train":
            app.add_typer(module.app, name=name)
        else:
            app.command(epilog=epilog(name))(getattr(module, name))
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        write(f"tagloom {version('tagloom')}\n")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: PTH123, SIM115
    warnings.showwarning = say  # type: ignore[assignment]
    # Imports make many objects and no garbage. Searching them would add a fifth to start-up.
    gc.disable()
    app = application(*sys.argv[1:2])
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    try:
        app(prog_name="tagloom")
    except (TagloomError, OSError, MemoryError) as error:
        say("there is not enough memory for this" if isinstance(error, MemoryError) else error)
        sys.exit(BAD_INPUT)
