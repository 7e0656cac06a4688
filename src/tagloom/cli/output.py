"""Results on standard output: UTF-8 in any locale, and harmless on a terminal."""

import json
import os
import re
import sys
from collections.abc import Sequence
from typing import Any

from tagloom.core.errors import TagloomError, printable, require

_CLOSED_PIPE = 141  # as a shell reports SIGPIPE
_JSON = json.JSONEncoder(ensure_ascii=False)
_NUMBER = re.compile(r"[-+][0-9.]*")


def encoded(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")


def write(text: str) -> None:
    write_bytes(encoded(text))


def write_bytes(data: bytes) -> None:
    """Write UTF-8 at once, so that the other end of a pipe can answer line by line."""
    require(sys.stdout, "standard output is closed")
    if sys.stdout.isatty():
        data = printable(data.decode("utf-8", "backslashreplace")).encode()
    try:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    except OSError as error:
        # What could not be written would be tried again at exit, with a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            sys.exit(_CLOSED_PIPE)
        raise TagloomError(f"standard output: {error.strerror}") from None


def say(message: object, *_: object) -> None:
    """Tell the user something that is not a result."""
    print(f"tagloom: {printable(str(message))}", file=sys.stderr)


def inert_cell(value: object) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    text = str(value)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text)
    return "'" + text if is_formula else text


def json_line(value: Any) -> str:
    return _JSON.encode(value) + "\n"


def percent(fraction: float | None) -> str:
    return "-" if fraction is None else f"{100 * fraction:.2f}"


def table(rows: Sequence[Sequence[str]]) -> str:
    """Aligned columns: names on the left, then figures."""
    from tagloom.tasks.display import aligned

    return aligned(rows, "<".ljust(len(rows[0]), ">"))
