"""Find out before the work, not after, that a file cannot be written."""

from collections.abc import Iterable
from pathlib import Path

from tagloom.core.errors import require
from tagloom.formats import model_file


def check_destination(path: Path, what: str, inputs: Iterable[Path | None]) -> None:
    for other in filter(None, inputs):
        require(not _is_same(path, other), f"{path}: the {what} would overwrite this input")
    model_file.check_writable(path)


def check_report(path: Path | None, others: Iterable[Path | None]) -> None:
    """`others` are all the files that the command reads or writes."""
    if path:
        # With its name forgotten, `--report` would take that of the corpus or model after it.
        is_page = path.suffix.lower() in (".html", ".htm")
        require(is_page, f"{path}: the name of a report must end in .html")
        check_destination(path, "report", others)


def _is_same(path: Path, other: Path) -> bool:
    if path.exists() and other.exists():
        return path.samefile(other)
    return path.resolve() == other.resolve()
