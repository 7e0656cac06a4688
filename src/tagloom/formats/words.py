"""Segmented corpora: words between spaces, `word/TAG`, and CoNLL-U."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.formats import conllu
from tagloom.formats.columns import ColumnFile, looks_like_columns
from tagloom.formats.tagged import Tagged, looks_tagged, tagged_line
from tagloom.formats.text import Lines, PathLike, fault, lines_within, peek, read_lines

FORMATS = ("auto", "words", "tagged", "conllu")

_LONGEST_USUAL_WORD = 12
# Tokens that give a file away as something else, if a third of them fit.
_TELLTALES = {
    "this looks like word_TAG, which is not word/TAG": re.compile(r".+_[A-Za-z]{1,5}"),
    "this has slashes between its words": re.compile(r".*/"),
    "this looks like JSON or CSV": re.compile(r'[\[{]?".+"[,:\]}]+'),
}


class Sentence(NamedTuple):
    line: int
    words: list[str]
    tags: list[str] | None


def read_words(
    path: PathLike, format: str = "auto", encoding: str = "utf-8"
) -> Iterator[list[str]]:
    """The words of each sentence of a corpus, as `Segmenter.fit` takes them."""
    return (sentence.words for sentence in read_sentences(path, format, encoding))


def read_sentences(
    path: PathLike,
    format: str = "auto",
    encoding: str = "utf-8",
    *,
    doubting: bool = True,
    within: range | None = None,
) -> Iterator[Sentence]:
    """Each sentence that has words, read as a stream.

    With `doubting`, the format "auto" refuses a file that does not look segmented. `within`
    is as for `ColumnFile.open`.
    """
    require(format in FORMATS, f"a corpus format is one of {FORMATS}, not {excerpt(format)}")
    head, lines = peek(read_lines(path, encoding))
    if format == "auto":
        format = _sniff(path, head, doubting)
    if within is not None:
        lines = lines_within(path, encoding, within, paragraphs=format == "conllu")
    empty = within is None
    for sentence in _sentences(path, format, lines):
        empty = False
        yield sentence
    if empty:
        raise TagloomError(f"{path}: this file has no words")


def _sentences(path: PathLike, format: str, lines: Lines) -> Iterator[Sentence]:
    if format == "conllu":
        for rows, numbers, _ in ColumnFile(path, lines, format):
            if rows:
                yield Sentence(numbers[0], [row[conllu.FORM] for row in rows], None)
        return
    for number, line in lines:
        if tokens := line.split():
            words = tokens if format == "words" else tagged_line(path, number, line).words
            yield Sentence(number, words, None)


def _sniff(path: PathLike, head: list[tuple[int, str]], doubting: bool) -> str:
    lines = [line for _, line in head]
    if conllu.is_conllu(path, lines):
        return "conllu"
    if looks_tagged(lines):
        return "tagged"
    tokens = " ".join(lines).split()
    if doubting and tokens and (doubt := _doubt(lines, tokens)):
        advice = "if it really is words between spaces, use --format words"
        raise fault(path, head[0][0], f"{doubt}; {advice}")
    return "words"


def _doubt(lines: list[str], tokens: list[str]) -> str | None:
    """Why these lines are probably not segmented text."""
    for doubt, pattern in _TELLTALES.items():
        if 3 * sum(pattern.fullmatch(token) is not None for token in tokens) > len(tokens):
            return doubt
    text = [token for token in tokens if not token.isascii()]
    in_clauses = sum(len(token) for token in text if len(token) > _LONGEST_USUAL_WORD)
    if len(tokens) == len(lines) or 2 * in_clauses > sum(map(len, text)):
        return "this text does not look segmented"
    if looks_like_columns(lines) or (
        len(lines) > 1 and all(_ends_in_class(line) for line in lines)
    ):
        return "this looks like columns with labels"
    return None


def _ends_in_class(line: str) -> bool:
    text, _, last = line.strip().rpartition("\t")
    return " " in text and "\t" not in text and last.isascii()


def read_tagged(path: PathLike, encoding: str = "utf-8") -> list[Tagged]:
    """The sentences of a `word/TAG` corpus, as `Analyzer.fit` takes them."""
    return list(stream_tagged(path, encoding))


def stream_tagged(path: PathLike, encoding: str) -> Iterator[Tagged]:
    head, lines = peek(read_lines(path, encoding), 1)
    require(head, f"{path}: this file has no words")
    return (tagged_line(path, number, line) for number, line in lines if line.strip())
