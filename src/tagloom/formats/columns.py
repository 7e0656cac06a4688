"""Files with a token on each line and a blank line after each sentence, CoNLL-U among them."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Any, NamedTuple

from tagloom.core.errors import excerpt, require
from tagloom.core.limits import MOST_LABELS
from tagloom.formats import conllu
from tagloom.formats.tagged import looks_tagged, tagged_line
from tagloom.formats.text import Lines, PathLike, fault, lines_within, read_lines

FORMATS = ("auto", "tabs", "spaces", "conllu", "tagged", "words", "crfsuite")

Labels = list[str | None]

_DOCUMENT_MARKER = "-DOCSTART-"
_METADATA = re.compile(r"#\s*(\w[\w. ]* = |newdoc\b|newpar\b)")
_CRFSUITE_FIELD = re.compile(r"((?:\\[\\:]|[^:\t])+)(?::([^\t]*))?")
_NUMBER = re.compile(r" *[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_MAYBE_NUMBERED = re.compile(r"(1|id|index)(\s+\S+){2}", re.IGNORECASE)
_HASHTAG = re.compile(r"#\w+\s*")
_HEADINGS = frozenset(
    "id index sentence word words token tokens char character text form lemma pos upos xpos chunk "
    "ne bio iob ner entity tag tags label labels".split()
)


class Sentence(NamedTuple):
    """All that lies between two blank lines. It may have no rows."""

    rows: list[list[str]]  # one for each token
    numbers: list[int]  # the line of each row
    others: list[tuple[int, str]]  # lines to pass through, each with the count of rows before it


class Layout(NamedTuple):
    """Where a file keeps what a tagger reads and writes."""

    is_conllu: bool
    width: int
    word: int
    tag: int | None  # the column that goes with each word to "pos" and "ner"
    label: int

    @classmethod
    def checked(cls, fields: list[object]) -> "Layout":
        kinds = list(map(type, fields))
        require(
            kinds in ([bool, int, int, k, int] for k in (int, type(None))),
            "its layout is malformed",
        )
        return cls._make(fields)


def looks_like_columns(lines: Iterable[str]) -> bool:
    """Whether most lines have one width, and end in an ASCII label."""
    rows = [cells for line in lines if len(cells := line.split()) > 1 and line[0] != "#"]
    widths = Counter(map(len, rows))
    if len(rows) < 3 or max(widths.values()) < 0.8 * len(rows):
        return False
    labels = [row[-1] for row in rows if row[-1].isascii()]
    # Sentences of lower-case letters may happen to have one width, but no other text does.
    plain = all(cell.isascii() and cell.islower() for row in rows for cell in row)
    return len(labels) >= 0.8 * len(rows) and not plain


class ColumnFile:
    """An iterator over sentences. The first row settles the format and the number of columns."""

    def __init__(self, path: PathLike, lines: Lines, format: str) -> None:
        require(format in FORMATS, f"a column format is one of {FORMATS}, not {excerpt(format)}")
        self.path = path
        self._is_whole = self.opens_at_start = True
        head = []
        self.first_line, first = 0, ""
        for number, line in lines:
            head.append((number, line))
            if line.strip() and not line.startswith(("#", _DOCUMENT_MARKER)):
                self.first_line, first = number, line
                break
        # Only a row that may be numbered makes us wait for another line.
        if _MAYBE_NUMBERED.match(first):
            head += itertools.islice(lines, 1)
        self._second_opening = "".join(head[-1][1].split()[:1]) if head else ""
        self._lines: Lines = itertools.chain(head, lines)
        if format == "auto":
            is_conllu = conllu.is_conllu(path, [first])
            is_tagged = all("/" in token[1:] for token in first.split()) and looks_tagged([first])
            separator = "tagged" if is_tagged else "tabs" if "\t" in first.strip() else "spaces"
            format = "conllu" if is_conllu else separator
        self.format, self.width = format, 0
        self.first_row = {"tagged": ["", ""], "words": [""]}.get(format) or self._cells(first)
        self.width = len(conllu.COLUMNS) if format == "conllu" else len(self.first_row)

    @classmethod
    def open(
        cls, path: PathLike, format: str, encoding: str, within: range | None = None
    ) -> "ColumnFile":
        """Ranges of lines that cover a file, given as `within`, give each sentence just once."""
        file = cls(path, read_lines(path, encoding), format)
        if within is not None:
            file._is_whole, file.opens_at_start = False, within.start == 1
            paragraphs = file.format not in ("tagged", "words")
            file._lines = lines_within(path, encoding, within, paragraphs=paragraphs)
        return file

    def column(self, name: str | int) -> int:
        """The index of a column, given its number from 0 or from the end, or its CoNLL-U name."""
        if self.format == "conllu" and str(name).upper() in conllu.COLUMNS:
            return conllu.COLUMNS.index(str(name).upper())
        require(self.width, f"{self.path}: this file has no tokens")
        if not (re.fullmatch(r"-?[0-9]{1,9}", str(name)) and -self.width <= int(name) < self.width):
            problem = f"there is no column {name}: this line has {self.width}, numbered from 0"
            raise fault(self.path, self.first_line, problem)
        return int(name) % self.width

    def label_column(self, name: str | int | None) -> int:
        usual: dict[str, str | int] = {"conllu": "UPOS", "crfsuite": 0}
        return self.column(usual.get(self.format, -1) if name is None else name)

    def word_column(self, label: int | None) -> int:
        """The first that holds neither the labels nor the numbers of tokens."""
        if self.format == "conllu":
            return conllu.FORM
        following = {"1": "2", "id": "1", "index": "1"}.get(self.first_row[0].lower())
        is_numbered = self.width > 2 and following is not None and self._second_opening == following
        return next((k for k in range(is_numbered, self.width) if k != label), 0)

    def __iter__(self) -> Iterator[Sentence]:
        return (
            self._lines_as_sentences() if self.format in ("tagged", "words") else self._sentences()
        )

    def _lines_as_sentences(self) -> Iterator[Sentence]:
        for number, line in self._lines:
            if self.format == "words":
                yield Sentence([[word] for word in line.split()], [number] * len(line.split()), [])
                continue
            words, tags, _ = tagged_line(self.path, number, line)
            yield Sentence(
                list(map(list, zip(words, tags, strict=True))), [number] * len(words), []
            )

    def _sentences(self) -> Iterator[Sentence]:
        sentence = Sentence([], [], [])
        # Most lines are plain rows: single separators, and nothing to strip or to pass through.
        separator, other = {"tabs": ("\t", " "), "spaces": (" ", "\t")}.get(self.format, (None, ""))
        for number, line in self._lines:
            cells = line.split(separator) if other not in line else []
            is_plain = len(cells) == self.width and all(map(str.strip, cells))
            if is_plain and cells and line[0] not in "#-" and number != self.first_line:
                sentence.rows.append(cells)
                sentence.numbers.append(number)
                continue
            # A file of single characters may well have U+3000 as a token.
            if not line.strip(" \t" if self.width == 1 else None):
                yield sentence
                sentence = Sentence([], [], [])
                continue
            row = self._row(number, line, bool(sentence.rows))
            starts_anew = line.startswith(_DOCUMENT_MARKER) or (
                self.format == "conllu" and row and row[0] == "1"
            )
            if starts_anew and sentence.rows:
                yield sentence
                sentence = Sentence([], [], [])
            if row is None:
                sentence.others.append((len(sentence.rows), line))
            else:
                sentence.rows.append(row)
                sentence.numbers.append(number)
        if sentence.rows or sentence.others:
            yield sentence

    def labelled(self, column: int, *, partial: bool) -> Iterator[tuple[list[list[str]], Labels]]:
        """The rows and labels of each sentence. `_` is an unknown label with `partial`.

        Columns keep their numbers, so the label's cell is left empty unless it is the last.
        """
        distinct: set[str] = set()
        if self.width == 1:
            problem = "each line needs a token and a label, with a tab or spaces between"
            raise fault(self.path, self.first_line, problem)
        for rows, numbers, _ in filter(attrgetter("rows"), self):
            labels: Labels = []
            for row, number in zip(rows, numbers, strict=True):
                label, row[column] = row[column], ""
                del row[column if column == self.width - 1 else self.width :]
                if not label.strip() or (label == "_" and self.format == "conllu" and not partial):
                    advice = "choose another with --label-column, or train on _ with --partial"
                    raise fault(self.path, number, f"column {column} has no label; {advice}")
                distinct.add(label)
                if len(distinct) > MOST_LABELS:
                    problem = f"column {column} has over {MOST_LABELS} different labels by now"
                    raise fault(self.path, number, f"{problem}; is it the right column?")
                labels.append(None if label == "_" and partial else label)
            yield rows, labels
        require(distinct or not self._is_whole, f"{self.path}: this file has no tokens")

    def _row(self, number: int, line: str, inside_sentence: bool) -> list[str] | None:
        if self.format == "conllu":
            return conllu.word_fields(self.path, number, line)
        cells = self._cells(line)
        if self.format == "crfsuite":
            if line.startswith("@"):
                raise fault(self.path, number, "@ lines are not read; pass weights from Python")
            return cells
        is_comment = (
            line[0] == "#"
            and not inside_sentence
            and (
                (len(cells) != self.width and not _HASHTAG.fullmatch(line)) or _METADATA.match(line)
            )
        )
        is_heading = (
            number == self.first_line
            and len(cells) > 1
            and _HEADINGS.issuperset(map(str.lower, cells))
        )
        if is_comment or is_heading or line.startswith(_DOCUMENT_MARKER):
            return None
        if len(cells) != self.width:
            problem = f"{len(cells)} columns, but line {self.first_line} has {self.width}"
            advice = "; if a token may hold spaces, use --format tabs" * (self.width == 1)
            raise fault(self.path, number, f"{problem}: {excerpt(line)}{advice}")
        return cells

    def _cells(self, line: str) -> list[str]:
        if self.format == "crfsuite":  # the label, and all the features
            return list(line.partition("\t")[::2])
        if self.format == "spaces":
            return list(filter(None, line.replace("\t", " ").split(" ")))
        cells = [cell.strip(" ") or cell for cell in line.split("\t")]
        while len(cells) > max(self.width, 1) and not cells[-1].strip():
            cells.pop()
        return cells


def crfsuite_item(fields: str) -> dict[str, float]:
    """`name` or `name:value`, between tabs. As in CRFsuite, a value that is no number is 0."""
    item: dict[str, float] = {}
    for match in _CRFSUITE_FIELD.finditer(fields):
        name, number = re.sub(r"\\([\\:])", r"\1", match[1]), _NUMBER.match(match[2] or "1")
        item[name] = item.get(name, 0.0) + (float(number[0]) if number else 0.0)
    return item


class Labelled(NamedTuple):
    X: list[list[Any]]
    y: list[Labels]

    @classmethod
    def of(cls, sentences: Iterable[tuple[list[Any], Labels]]) -> "Labelled":
        pairs = list(sentences)
        return cls([x for x, _ in pairs], [y for _, y in pairs])


def read_columns(
    path: PathLike,
    format: str = "auto",
    encoding: str = "utf-8",
    label_column: str | int | None = None,
) -> Labelled:
    """X and y for a `Tagger` with a `Template`. CoNLL-U's label `_` becomes None."""
    file = ColumnFile.open(path, format, encoding)
    column = file.label_column(label_column)
    return Labelled.of(file.labelled(column, partial=file.format == "conllu"))
