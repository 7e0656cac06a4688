"""How the commands match column files with a tagger."""

from collections import Counter
from pathlib import Path
from typing import Any

from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.features.template import Template
from tagloom.formats import conllu
from tagloom.formats.columns import ColumnFile, Labelled, Layout, crfsuite_item
from tagloom.formats.text import PathLike, fault, read_blocks
from tagloom.metrics.schemes import tag_of
from tagloom.tasks.tagging.tagger import Tagger

Rows = list[list[str]]

_WINDOWS = [(-2,), (-1,), (0,), (1,), (2,), (-1, 0), (0, 1)]


def read_template(path: Path, encoding: str) -> Template:
    return Template("".join(read_blocks(path, encoding)), str(path))


def window_template(layout: Layout) -> Template:
    """Cells and pairs near the token, in the word's column and those up to the label's."""
    last = layout.label if layout.label > layout.word else layout.width
    columns = range(layout.word, layout.word + 1 if layout.is_conllu else last)
    macros = [
        "/".join(f"%x[{row},{column}]" for row in rows) for column in columns for rows in _WINDOWS
    ]
    return Template("".join(f"U{k:02}:{macro}\n" for k, macro in enumerate(macros)) + "U\nB\n")


def layout_of(
    file: ColumnFile, label: str | int | None, word: str | None, tag: str | None
) -> Layout:
    """From the options that name columns."""
    column = file.label_column(label)
    words = file.word_column(column) if word is None else file.column(word)
    tags = None if tag is None else file.column(tag)
    require(column not in (words, tags) or file.width == 1, "the labels' column is read as input")
    return Layout(file.format == "conllu", file.width, words, tags, column)


def open_for(tagger: Tagger, path: PathLike, format: str, encoding: str) -> ColumnFile:
    """A trained tagger that takes dicts reads CRFsuite's text format."""
    takes_items = format == "auto" and tagger.features is None and hasattr(tagger, "history_")
    return ColumnFile.open(path, "crfsuite" if takes_items else format, encoding)


class Reader:
    """Gives a tagger what it reads from the rows of one file."""

    def __init__(self, file: ColumnFile, tagger: Tagger, label: int | None = None) -> None:
        """`label` is the column of the labels, if the file is known to have one."""
        features, trained = tagger.features, tagger.layout
        self._file = file
        if file.format == "crfsuite" or features is None:
            require(features is None, "this tagger takes columns, not CRFsuite's features")
            if file.width and not (file.format == "crfsuite" and file.first_row[1]):
                problem = "this tagger takes features: a label, then each feature after a tab"
                raise fault(file.path, file.first_line, problem)
            return
        is_conllu = file.format == "conllu"
        is_alike = trained is not None and trained.is_conllu == is_conllu
        is_alike &= trained is not None and 0 <= trained.width - file.width <= 1
        if trained and is_alike and (trained.width == file.width or trained.label == file.width):
            word, tag = trained.word, trained.tag
        else:
            word, tag = file.word_column(label), None
        self._columns: list[int] | None = [word] if tag is None else [word, tag]
        needs_more = trained is not None and trained.tag is not None
        if isinstance(features, Template):
            # In CoNLL-U, a template that was written for plain columns means the word, not the ID.
            needs_more = features.columns not in ([0], [trained.word if trained else 0])
            keeps_rows = needs_more or (features.columns == [0] and not is_conllu and not trained)
            self._columns = None if keeps_rows else [word] * (features.columns[0] + 1)
        read = features.columns if isinstance(features, Template) and needs_more else self._columns
        for column in (read or ()) if file.width else ():
            file.column(column)
        if trained and file.width and not is_alike and (needs_more or self._is_running_text(label)):
            kind = "CoNLL-U" if trained.is_conllu else f"{trained.width} columns"
            problem = f"the model reads {kind}, with a token on each line"
            problem += "; for a sentence on each line, use --format words" * (not needs_more)
            raise fault(file.path, file.first_line, problem)
        require(
            label not in (read or ()),
            f"{file.path}: the model reads column {label}, which holds the labels",
        )

    def _is_running_text(self, label: int | None) -> bool:
        return label is None and self._file.format == "spaces" and self._file.width > 2

    def items(self, rows: Rows) -> list[Any]:
        if self._file.format == "crfsuite":
            return [crfsuite_item(row[1]) for row in rows]
        if self._columns is None:
            return rows
        if len(self._columns) == 1:
            return [row[self._columns[0]] for row in rows]
        return [tuple(row[column] for column in self._columns) for row in rows]


def label_column_of(file: ColumnFile, tagger: Tagger, option: str | None) -> int:
    trained = tagger.layout
    if option is None and trained and trained[:2] == (file.format == "conllu", file.width):
        return trained.label
    if option is None and file.format == "conllu" and hasattr(tagger, "history_"):
        require(not tagger.scheme_, f"{file.path}: name the labels' column with --label-column")
        return file.column("UPOS" if conllu.UPOS_TAGS.issuperset(tagger.classes_) else "XPOS")
    return file.label_column(option)


def read_labelled(
    file: ColumnFile, tagger: Tagger, option: str | None, *, partial: bool = False
) -> Labelled:
    column = label_column_of(file, tagger, option)
    X, y = file.labelled(column, partial=partial)
    if option is None and not hasattr(tagger, "history_"):
        _check_label_column(file, column, X, y)
    return Labelled(list(map(Reader(file, tagger, column).items, X)), y)


def _check_label_column(file: ColumnFile, column: int, X: list[Rows], y: list[list[Any]]) -> None:
    """The last column is a guess, and a poor one if only some other column marks spans."""

    def marks_spans(cells: Counter[Any]) -> bool:
        return all(map(tag_of, cells)) and any("-" in cell for cell in cells)

    labels = Counter(label for labels in y[:200] for label in labels)
    for other in range(0 if marks_spans(labels) else column):
        if marks_spans(Counter(row[other] for rows in X[:200] for row in rows)):
            common = excerpt([label for label, _ in labels.most_common(3)])
            raise TagloomError(
                f"{file.path}: column {other} has span labels, but column {column} has {common}; "
                "say which to learn with --label-column"
            )
