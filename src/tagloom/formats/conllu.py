"""CoNLL-U, the format of Universal Dependencies."""

import re
from collections.abc import Iterable, Iterator

from tagloom.core.errors import excerpt
from tagloom.formats.text import PathLike, fault

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
FORM = COLUMNS.index("FORM")

_ID = re.compile(r"[0-9]+([-.][0-9]+)?")


def looks_like_conllu(lines: Iterable[str]) -> bool:
    """Whether the first line that is neither blank nor a comment is a row of this format."""
    first = next((line for line in lines if line.strip() and not line.startswith("#")), "")
    fields = first.strip().split("\t")
    return len(fields) == len(COLUMNS) and _ID.fullmatch(fields[0]) is not None


def word_fields(path: PathLike, number: int, line: str) -> list[str] | None:
    """The fields of a word's line. None for a comment, a range or an empty node."""
    if line.startswith("#"):
        return None
    fields = line.strip().split("\t")
    if len(fields) != len(COLUMNS) or not _ID.fullmatch(fields[0]):
        problem = f"expected an ID and nine more fields between tabs, not {excerpt(line)}"
        raise fault(path, number, problem)
    return fields if fields[0].isdigit() else None


def read_sentences(
    path: PathLike, lines: Iterable[tuple[int, str]]
) -> Iterator[tuple[int, list[list[str]]]]:
    """The number of each sentence's first word line, and the fields of its words."""
    first = 0
    rows: list[list[str]] = []
    for number, line in lines:
        fields = word_fields(path, number, line) if line.strip() else None
        if rows and (not line.strip() or (fields and fields[0] == "1")):
            yield first, rows
            rows = []
        if fields:
            first = first if rows else number
            rows.append(fields)
    if rows:
        yield first, rows
