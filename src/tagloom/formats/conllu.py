"""The lines of CoNLL-U, the format of Universal Dependencies."""

import re
from collections.abc import Iterable

from tagloom.core.errors import excerpt
from tagloom.formats.text import PathLike, fault, suffix_of

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
FORM, MISC = COLUMNS.index("FORM"), COLUMNS.index("MISC")
UPOS_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()
)

_ID = re.compile(r"[0-9]+([-.][0-9]+)?")


def is_conllu(path: PathLike, lines: Iterable[str]) -> bool:
    """By the file's name, or because most of its first lines are rows of this format."""
    rows = [line.strip().split("\t") for line in lines if line.strip() and line[0] != "#"]
    fitting = sum(len(row) == len(COLUMNS) and _ID.fullmatch(row[0]) is not None for row in rows)
    return suffix_of(path) == ".conllu" or 2 * fitting > len(rows)


def word_fields(path: PathLike, number: int, line: str) -> list[str] | None:
    """The fields of a word's line. None for a comment, a range or an empty node."""
    if line.startswith("#") and line.count("\t") != len(COLUMNS) - 1:
        return None
    fields = [field.strip(" ") or field for field in line.strip().split("\t")]
    if len(fields) != len(COLUMNS) or not (_ID.fullmatch(fields[0]) and fields[FORM]):
        problem = f"expected an ID, a word and eight more fields between tabs, not {excerpt(line)}"
        raise fault(path, number, problem)
    return fields if fields[0].isdigit() else None
