"""How the commands match column files with a tagger."""

from pathlib import Path

from tagloom.core.errors import TagloomError, require
from tagloom.features.template import Template
from tagloom.formats import conllu
from tagloom.formats.columns import ColumnFile, Labelled
from tagloom.formats.text import read_blocks
from tagloom.tasks.tagging.tagger import Tagger

_WINDOWS = [(-2,), (-1,), (0,), (1,), (2,), (-1, 0), (0, 1)]


def read_template(path: Path, encoding: str) -> Template:
    return Template("".join(read_blocks(path, encoding)), str(path))


def window_template(file: ColumnFile, label_column: int) -> Template:
    """Cells and pairs near the token, in the word's column or in all before the label's."""
    columns = (
        [conllu.FORM] if file.format == "conllu" else range(label_column) or range(1, file.width)
    )
    require(columns, f"{file.path}: each line needs a token and a label, between tabs or spaces")
    macros = [
        "/".join(f"%x[{row},{column}]" for row in rows) for column in columns for rows in _WINDOWS
    ]
    return Template(
        "".join(f"U{number:02}:{macro}\n" for number, macro in enumerate(macros)) + "U\nB\n"
    )


def check_columns(file: ColumnFile, tagger: Tagger) -> Template:
    """The tagger's template, once it is clear that the file has what that reads."""
    if not isinstance(tagger.features, Template):
        raise TagloomError("this tagger takes feature dicts, not columns; call it from Python")
    for column in tagger.features.columns if file.width else ():
        file.column(column)
    return tagger.features


def label_column_of(file: ColumnFile, tagger: Tagger, option: str | None) -> int:
    return file.label_column(tagger.label_column if option is None else option)


def read_labelled(
    file: ColumnFile, tagger: Tagger, option: str | None, *, partial: bool = False
) -> Labelled:
    column = label_column_of(file, tagger, option)
    require(
        column not in check_columns(file, tagger).columns,
        f"{file.path}: the template reads column {column}, which holds the labels",
    )
    return file.labelled(column, partial=partial)
