"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Inputs = Annotated[
    list[str] | None,
    Argument(metavar="[FILE]...", help="With no file, or with -, read standard input."),
]
Encoding = Annotated[str, Option(help="The encoding of the input. Output is always UTF-8.")]
Json = Annotated[bool, Option("--json", help="Write JSON.")]
Jobs = Annotated[int | None, Option(min=1, help="Threads to use. The default is every core.")]
Format = Annotated[str, Option(help="The corpus format: auto, words, tagged or conllu.")]
Model = Annotated[Path | None, Option("--model", "-m", help="A model file.")]
