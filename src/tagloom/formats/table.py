"""CSV and TSV as spreadsheets save them: rows of a sample and its class."""

import csv
import itertools
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tagloom.core.errors import excerpt, require
from tagloom.core.limits import MOST_LABELS
from tagloom.formats.text import Lines, PathLike, fault, peek, read_lines

SEPARATORS = {"tsv": "\t", "csv": ",", "semicolons": ";"}
FORMATS = ("auto", *SEPARATORS, "lines")

_LABEL_HEADINGS = frozenset(
    "label labels class category gender sex target tag type topic sentiment "
    "标签 类别 分类 类型 性别 標籤 類別 分類 性別".split()
)
_TEXT_HEADINGS = frozenset(
    "name names text title sentence content review headline sample "
    "姓名 名字 文本 标题 内容 句子 標題 內容".split()
)
_PADDED = re.compile(r'((?<!")"(?:"")*) +(?=[,;\t\n])')  # spaces after a closing quote
_MOST_TITLES = 6
_FEWEST_TO_JUDGE = 20  # rows, among which a class with one member stands out


class Row(NamedTuple):
    line: int
    cells: list[str]  # stripped, and without empty ones at the end


class Samples(NamedTuple):
    X: list[str]
    y: list[str]


class Table:
    """Its rows can be read once. Empty rows, a title and a header are not among them."""

    def __init__(
        self,
        path: PathLike,
        format: str,
        encoding: str,
        header: bool | None = None,
        *,
        doubting: bool = True,
    ) -> None:
        require(format in FORMATS, f"a table's format is one of {FORMATS}, not {excerpt(format)}")
        self.path = path
        head, lines = peek(read_lines(path, encoding))
        if head and head[0][1].lower().strip() in ("sep=,", "sep=;"):  # Excel's hint
            hint = head.pop(0)[0]
            lines = ((number, line) for number, line in lines if number != hint)
        self.separator = SEPARATORS.get(format) if format != "auto" else _separator(path, head)
        rows = _rows(path, lines, self.separator)
        first = list(itertools.islice(rows, len(head)))
        self.width = (
            Counter(len(row.cells) for row in reversed(first)).most_common(1)[0][0] if first else 0
        )
        self.header, first = _without_heading(path, first, self.width, header)
        self._is_sure = header is not None or bool(self.header) or not doubting
        self.width = max(self.width, len(self.header))
        self._first_row = first[0].cells if first else []
        self._rows = itertools.chain(first, rows)

    def column(self, name: str | int) -> int:
        """The index of a column, given its heading, or its number from 0 or from the end."""
        headings = [heading.lower() for heading in self.header]
        if str(name).lower() in headings:
            return headings.index(str(name).lower())
        numbers = {str(number): number % self.width for number in range(-self.width, self.width)}
        require(str(name) in numbers, f"{self.path}: there is no column {excerpt(name)}")
        return numbers[str(name)]

    def _named(self, headings: frozenset[str], usual: str) -> int | None:
        found = {name.lower(): k for k, name in enumerate(self.header) if name.lower() in headings}
        require(
            usual in found or len(found) < 2,
            f"{self.path}: say which of {', '.join(found)} to read, with --{usual}-column",
        )
        return found.get(usual, next(iter(found.values()), None))

    def text_column(self, name: str | int | None, label: int | None) -> int:
        """With no `label`, a second column is taken for one, and numbers for IDs."""
        named = self._named(_TEXT_HEADINGS, "text") if name is None else self.column(name)
        if named is not None and (named != label or name is not None):
            return named
        others = [k for k, cell in enumerate(self._first_row) if cell and k != label]
        others = [k for k in others if not self._first_row[k].isdigit()] or others
        require(
            len(others) <= (1 if label is not None else 2),
            f"{self.path}: there are {self.width} columns; name the samples' with --text-column",
        )
        return others[0] if others else 0

    def cells(self, *columns: int) -> Iterator[Row]:
        """Those cells of each row, which must all be filled."""
        header = list(map(str.lower, self.header))
        for line, cells in self._rows:
            if header and list(map(str.lower, cells)) == header:  # `cat` repeats it.
                continue
            if len(cells) > self.width or (
                len(cells) < self.width and not self.header and len(columns) < 2
            ):
                advice = "a cell that holds the separator needs quotes"
                raise fault(self.path, line, f"{len(cells)} cells, not {self.width}; {advice}")
            chosen = [cells[column] for column in columns if column < len(cells)]
            if len(chosen) < len(columns) or not all(chosen):
                raise fault(self.path, line, f"a sample or its class is missing: {excerpt(cells)}")
            yield Row(line, chosen)

    def label_column(self, name: str | int | None) -> int:
        require(self.width, f"{self.path}: this file has no rows")
        require(
            self.width > 1,
            f"{self.path}: a row needs a sample and its class, with a tab or ASCII comma between",
        )
        named = self._named(_LABEL_HEADINGS, "label") if name is None else self.column(name)
        return self.width - 1 if named is None else named

    def samples(self, text_column: str | int | None, label_column: str | int | None) -> Samples:
        pairs = list(self.labelled(text_column, label_column))
        return Samples([text for text, _ in pairs], [label for _, label in pairs])

    def labelled(
        self, text_column: str | int | None, label_column: str | int | None
    ) -> Iterator[tuple[str, str]]:
        """Each sample with its class. Doubts about the whole table are raised at its end."""
        label = self.label_column(label_column)
        text = self.text_column(text_column, label)
        require(text != label, f"{self.path}: the samples and the classes are one column")
        counts, texts, first_line = Counter[str](), set[str](), 0
        for line, (sample, name) in self.cells(text, label):
            counts[name] += 1
            first_line = first_line or line
            if len(texts) <= MOST_LABELS:
                texts.add(sample)
            yield sample, sys.intern(name)
        require(counts, f"{self.path}: this file has no samples")
        n_rows, first = counts.total(), next(iter(counts))
        are_swapped = len(texts) <= MOST_LABELS and n_rows / 2 < len(counts) > 2 * len(texts)
        require(
            label_column is not None or not are_swapped,
            f"{self.path}: column {label} is nearly all different, and column {text} is not; "
            "say which has the classes with --label-column",
        )
        others_alone = list(counts.values()).count(1) - 1
        can_judge = n_rows >= min(_FEWEST_TO_JUDGE, 2 * len(counts)) and others_alone < n_rows / 10
        if not self._is_sure and can_judge and counts[first] == 1:
            advice = "say whether it is a header with --header or --no-header"
            raise fault(self.path, first_line, f"only this row has {excerpt(first)}; {advice}")


def _without_heading(
    path: PathLike, rows: list[Row], width: int, header: bool | None
) -> tuple[list[str], list[Row]]:
    """The header, if there is one, and the rows after it and after any title."""
    for at in range(0 if header is False else min(_MOST_TITLES if width > 1 else 1, len(rows))):
        if _is_header(rows[at].cells, rows[at + 1 :], width) and not any(
            len(row.cells) > 1 and row.cells[-1] == later.cells[-1]
            for row in rows[:at]
            for later in rows[at:]
        ):
            return rows[at].cells, rows[at + 1 :]
    # With no header to go by, a title is a single cell above an empty row.
    at = next((k for k, row in enumerate(rows) if sum(map(bool, row.cells)) >= min(width, 2)), 0)
    if at and header is None and rows[at].line == rows[at - 1].line + 1:
        advice = "if it is a title, say what follows it with --header or --no-header"
        raise fault(path, rows[at - 1].line, f"this row has only one cell; {advice}")
    return (rows[at].cells, rows[at + 1 :]) if header and rows else ([], rows[at:])


def _is_header(cells: list[str], following: list[Row], width: int) -> bool:
    """By its words. A class may be called "type" too, but then it comes again."""
    words = [cell.lower() for cell in cells]
    has_text = not _TEXT_HEADINGS.isdisjoint(words)
    if width == 1 or _LABEL_HEADINGS.isdisjoint(words):
        return has_text and width == 1
    later = {cell.lower() for row in following for cell in row.cells}
    return len(cells) > 1 and (has_text or ("label" in words and "label" not in later))


def _separator(path: PathLike, head: list[tuple[int, str]]) -> str | None:
    """The one that parts most lines into the same number of cells. None if there is none."""

    def regularity(separator: str) -> float:
        try:
            rows = list(_rows(path, iter(head), separator, strict=False))
        except csv.Error:
            return 0
        widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
        return max(widths.values(), default=0) / max(1, len(rows))

    shares = {separator: regularity(separator) for separator in "\t;,"}
    best = max(shares, key=shares.__getitem__)
    require(
        best == "\t" or not shares[";"] == shares[","] > 0.5,
        f"{path}: both , and ; could part these cells; use --format csv or --format semicolons",
    )
    return best if shares[best] > 0.5 else None


def _rows(
    path: PathLike, lines: Lines, separator: str | None, *, strict: bool = True
) -> Iterator[Row]:
    for number, line in lines:
        if separator is None:
            cells = [line]
        elif '"' in line and (separator != "\t" or _has_quoted_cell(line)):
            cells = _quoted(path, number, line, lines, separator, strict)
        else:
            cells = line.split(separator)
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(number, cells)


def _has_quoted_cell(line: str) -> bool:
    """Most TSV files quote nothing, and a title may well open with a quotation mark."""
    quoted = [cell for cell in map(str.strip, line.split("\t")) if cell.startswith('"')]
    return bool(quoted) and all(
        cell.endswith('"') and '"' not in cell[1:-1].replace('""', "") for cell in quoted
    )


def _quoted(
    path: PathLike, number: int, line: str, rest: Lines, separator: str, strict: bool
) -> list[str]:
    """One record, which may go on over the next lines."""
    texts: Iterable[str] = (text + "\n" for _, text in itertools.chain([(number, line)], rest))
    padded = (_PADDED.sub(r"\1", text) for text in texts)
    try:
        return next(csv.reader(padded, delimiter=separator, skipinitialspace=True, strict=strict))
    except csv.Error as error:
        if not strict:
            raise
        raise fault(path, number, f"the quotes of this row do not match: {error}") from None


def read_samples(
    path: PathLike,
    format: str = "auto",
    encoding: str = "utf-8",
    *,
    text_column: str | int | None = None,
    label_column: str | int | None = None,
    header: bool | None = None,
) -> Samples:
    """X and y for a `Classifier`, from CSV or TSV."""
    return Table(path, format, encoding, header).samples(text_column, label_column)
