"""Results on standard output: UTF-8 in any locale, and harmless on a terminal."""

import json
import re
import sys
from collections.abc import Sequence
from typing import Any

_CONTROLS = [code for code in (*range(0x20), *range(0x7F, 0xA0)) if chr(code) not in "\t\n"]
_NUMBER = re.compile(r"[-+][0-9.]*")
_ESCAPES = {code: f"\\u{code:04x}" for code in _CONTROLS}


def printable(text: str) -> str:
    """`text` with control characters spelt out, so that a terminal does not obey them."""
    return text.translate(_ESCAPES)


def write(text: str) -> None:
    """Write at once, so that the other end of a pipe can answer line by line."""
    if sys.stdout.isatty():
        text = printable(text)
    sys.stdout.buffer.write(text.encode("utf-8", "backslashreplace"))
    sys.stdout.buffer.flush()


def inert_cell(value: object) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    text = str(value)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text)
    return "'" + text if is_formula else text


def json_line(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False) + "\n"


def percent(fraction: float | None) -> str:
    return "-" if fraction is None else f"{100 * fraction:.2f}"


def table(rows: Sequence[Sequence[str]]) -> str:
    """Aligned columns: names on the left, then figures."""
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for name, *figures in rows:
        cells = [name + " " * (widths[0] - cell_len(name))]
        cells += [
            " " * (width - cell_len(cell)) + cell
            for cell, width in zip(figures, widths[1:], strict=True)
        ]
        lines.append("  ".join(cells).rstrip() + "\n")
    return "".join(lines)
