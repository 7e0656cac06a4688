"""Show results to people, as text or as HTML. Whatever users' text holds, it stays text."""

import functools
import math
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any

from tagloom.core.errors import excerpt, require

if TYPE_CHECKING:
    import jinja2

_JOINERS = "\u200c\u200d"
_LONGEST_ITEM = 40


def visible(text: str) -> str:
    """`text` on one line, with all spelt out that a reader would miss or a display would obey."""
    if text.isprintable():
        return "␣" * len(text) if text.isspace() else text
    kept = _JOINERS if text.strip(_JOINERS) else ""  # Inside a word, they shape it.
    return "".join(c if c.isprintable() or c in kept else ascii(c)[1:-1] for c in text)


def item_text(item: Any, column: int = 0) -> str:
    """What to call an item of a sequence: itself, a cell of a row, or its first string feature."""
    parts = [item]
    if isinstance(item, Mapping):
        parts = [*item.values(), *item]
    elif isinstance(item, list | tuple):
        parts = [*item[column:], *item]
    text = next((part for part in parts if isinstance(part, str)), None)
    return shortened(str(item) if text is None else text, _LONGEST_ITEM)


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def figure(number: float, sign: str = "-") -> str:
    """A weight or a score: two decimals, unless that would hide it or run long."""
    is_plain = number == 0 or 0.01 <= abs(number) < 1e9 or not math.isfinite(number)
    return f"{number + 0:{sign},.2f}" if is_plain else f"{number:{sign}.1e}"


def check_top(top: int) -> None:
    """`top` is how many features to show."""
    require(isinstance(top, Integral) and top >= 0, f"top must be 0 or more, not {excerpt(top)}")


def aligned(rows: Sequence[Sequence[str]], sides: str) -> str:
    """Columns for a terminal. `sides` has < for each that keeps left, and > for the others."""
    from rich.cells import cell_len

    shown = [list(map(visible, row)) for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*shown, strict=True)]

    def padded(cell: str, width: int, side: str) -> str:
        gap = " " * (width - cell_len(cell))
        return cell + gap if side == "<" else gap + cell

    return "".join("  ".join(map(padded, row, widths, sides)).rstrip() + "\n" for row in shown)


def render(template: str, package: str = __name__, **values: Any) -> str:
    """Fill a file of the `templates` folder of a package."""
    return _environment(package).get_template(template).render(values)


@functools.cache
def _environment(package: str) -> "jinja2.Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        autoescape=True,
        finalize=lambda v: visible(v) if isinstance(v, str) and not hasattr(v, "__html__") else v,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"figure": figure, "shortened": shortened}
    return environment
