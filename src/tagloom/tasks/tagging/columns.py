"""How column files are matched with a tagger."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import Any, NamedTuple

from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.features.template import Template
from tagloom.formats import conllu
from tagloom.formats.columns import ColumnFile, Labelled, Labels, Layout, crfsuite_item
from tagloom.formats.text import PathLike, fault
from tagloom.metrics.schemes import tag_of

Rows = list[list[str]]
ItemReader = Callable[[Rows], list[Any]]

_SAMPLE = 200  # sentences that show whether the labels' column is the right one
_WINDOWS = [(-2,), (-1,), (0,), (1,), (2,), (-1, 0), (0, 1)]


class Reader(NamedTuple):
    """What matters about a tagger here. It is small enough to send to a worker."""

    features: object
    layout: Layout | None
    partial: bool
    classes: list[Any]  # empty if it is untrained
    scheme: str | None

    @property
    def word_column(self) -> int:
        """Where the word is in one of the tagger's items."""
        return self.layout.word if self.layout and isinstance(self.features, Template) else 0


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


def open_for(
    tagger: Reader, path: PathLike, format: str, encoding: str, within: range | None = None
) -> ColumnFile:
    """A trained tagger that takes dicts reads CRFsuite's text format."""
    takes_items = format == "auto" and tagger.features is None and tagger.classes
    return ColumnFile.open(path, "crfsuite" if takes_items else format, encoding, within)


def item_reader(file: ColumnFile, tagger: Reader, label: int | None = None) -> ItemReader:
    """From rows of this file to the tagger's items. `label` is its column of labels, if any."""
    features, trained = tagger.features, tagger.layout
    if file.width == 0:
        return list
    if file.format == "crfsuite" or features is None:
        require(features is None, "this tagger takes columns, not CRFsuite's features")
        if not (file.format == "crfsuite" and file.first_row[1]):
            problem = "this tagger takes features: a label, then each feature after a tab"
            raise fault(file.path, file.first_line, problem)
        return lambda rows: [crfsuite_item(row[1]) for row in rows]

    # A template that reads only column 0 was written for words, even if this file has IDs there.
    if isinstance(features, Template) and features.columns not in ([0], [trained and trained.word]):
        _check_columns(file, trained, features.columns, label)
        return list
    if trained and trained.tag is not None:
        pair = itemgetter(trained.word, trained.tag)
        _check_columns(file, trained, [trained.word, trained.tag], label)
        return lambda rows: list(map(pair, rows))

    word = trained.word if trained and _is_alike(file, trained) else file.word_column(label)
    may_be_text = label is None and file.format == "spaces" and file.width > 2
    if may_be_text and trained and (file.width > trained.width or not _is_alike(file, trained)):
        problem = "expected a token on each line; for a sentence on each, use --format words"
        raise fault(file.path, file.first_line, problem)
    _check_columns(file, None, [word], label)
    if isinstance(features, Template) and features.columns[0]:
        return lambda rows: [[row[word]] * (features.columns[0] + 1) for row in rows]
    return lambda rows: list(map(itemgetter(word), rows))


def _is_alike(file: ColumnFile, trained: Layout) -> bool:
    """The same columns, perhaps without a last one of labels, or with one more of answers."""
    fewest = trained.width - (trained.label == trained.width - 1)
    return (
        trained.is_conllu == (file.format == "conllu") and fewest <= file.width <= trained.width + 1
    )


def _check_columns(
    file: ColumnFile, trained: Layout | None, columns: list[int], label: int | None
) -> None:
    for column in columns:
        file.column(column)
    if trained and not _is_alike(file, trained):
        kind = "CoNLL-U" if trained.is_conllu else f"{trained.width} columns"
        raise fault(file.path, file.first_line, f"the model was trained on {kind}; this differs")
    require(
        label not in columns, f"{file.path}: the model reads column {label}, which holds the labels"
    )


def label_column_of(file: ColumnFile, tagger: Reader, option: str | int | None) -> int:
    trained = tagger.layout
    if option is None and trained and trained[:2] == (file.format == "conllu", file.width):
        return trained.label
    if option is None and file.format == "conllu" and tagger.classes:
        require(not tagger.scheme, f"{file.path}: name the labels' column with --label-column")
        return file.column("UPOS" if conllu.UPOS_TAGS.issuperset(tagger.classes) else "XPOS")
    return file.label_column(option)


def labelled_items(
    file: ColumnFile, tagger: Reader, option: str | int | None
) -> Iterator[tuple[list[Any], Labels]]:
    """The tagger's items and the labels of each sentence, as a stream."""
    column = label_column_of(file, tagger, option)
    sentences = file.labelled(column, partial=tagger.partial)
    head = list(itertools.islice(sentences, _SAMPLE))
    if option is None and not tagger.classes and file.opens_at_start:
        _check_label_column(file, column, head)
    items = item_reader(file, tagger, column)
    return ((items(rows), labels) for rows, labels in itertools.chain(head, sentences))


def read_labelled(file: ColumnFile, tagger: Reader, option: str | None) -> Labelled:
    return Labelled.of(labelled_items(file, tagger, option))


def _check_label_column(file: ColumnFile, column: int, head: list[tuple[Rows, Labels]]) -> None:
    """The last column is a guess, and a poor one if only some other column marks spans."""

    def marks_spans(cells: Counter[Any]) -> bool:
        return all(map(tag_of, cells)) and any("-" in cell for cell in cells)

    labels = Counter(label for _, labels in head for label in labels)
    for other in range(0 if marks_spans(labels) else column):
        if marks_spans(Counter(row[other] for rows, _ in head for row in rows)):
            common = excerpt([label for label, _ in labels.most_common(3)])
            raise TagloomError(
                f"{file.path}: column {other} has span labels, but column {column} has {common}; "
                "say which to learn with --label-column"
            )
