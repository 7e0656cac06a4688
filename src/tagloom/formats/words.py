"""Segmented corpora: words between spaces, `word/TAG`, and CoNLL-U."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.formats import conllu
from tagloom.formats.text import PathLike, fault, read_lines

FORMATS = ("auto", "words", "tagged", "conllu")

_LINES_TO_SNIFF = 200
_LONGEST_USUAL_WORD = 12
_LABEL = re.compile(r"[A-Z][!-~]*")
_CLOSING = re.compile(r"(.+/\w+)\]/?\w*")
_TAGGED = re.compile(r".+/[A-Za-z][\w$\]-]*", re.ASCII)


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
    path: PathLike, format: str = "auto", encoding: str = "utf-8", *, doubting: bool = True
) -> Iterator[Sentence]:
    """Each sentence that has words, read as a stream.

    With `doubting`, the format "auto" refuses a file that does not look segmented.
    """
    require(format in FORMATS, f"a corpus format is one of {FORMATS}, not {excerpt(format)}")
    sentences = _read_sentences(path, format, encoding, doubting)
    first = next(sentences, None)
    if first is None:
        raise TagloomError(f"{path}: this file has no words")
    yield first
    yield from sentences


def _read_sentences(
    path: PathLike, format: str, encoding: str, doubting: bool
) -> Iterator[Sentence]:
    lines = read_lines(path, encoding)
    head = list(
        itertools.islice(
            itertools.dropwhile(lambda row: not row[1].strip(), lines), _LINES_TO_SNIFF
        )
    )
    lines = itertools.chain(head, lines)
    if format == "auto":
        format = _sniff(path, head, doubting)
    if format == "conllu":
        for number, rows in conllu.read_sentences(path, lines):
            yield Sentence(number, [row[conllu.FORM] for row in rows], None)
        return
    for number, line in lines:
        if tokens := line.split():
            yield (
                Sentence(number, tokens, None)
                if format == "words"
                else _untag(path, number, tokens)
            )


def _sniff(path: PathLike, head: list[tuple[int, str]], doubting: bool) -> str:
    if str(path).lower().endswith(".conllu") or conllu.looks_like_conllu(line for _, line in head):
        return "conllu"
    filled = [(number, tokens) for number, line in head if (tokens := line.split())]
    tokens = [token for _, tokens in filled for token in tokens]
    if 2 * sum(_TAGGED.fullmatch(token) is not None for token in tokens) > len(tokens):
        return "tagged"
    if doubting and (doubt := _doubt([tokens for _, tokens in filled])):
        advice = "if it really is words between spaces, use --format words"
        raise fault(path, filled[0][0], f"{doubt}; {advice}")
    return "words"


def _doubt(lines: list[list[str]]) -> str | None:
    """Why these lines are probably not segmented text."""
    widths = {len(tokens) for tokens in lines}
    text = [token for tokens in lines for token in tokens if not token.isascii()]
    in_clauses = sum(len(token) for token in text if len(token) > _LONGEST_USUAL_WORD)
    if widths == {1} or 2 * in_clauses > sum(map(len, text)):
        return "this text does not look segmented"
    if len(lines) > 1 and len(widths) == 1 and all(_LABEL.fullmatch(row[-1]) for row in lines):
        return "this looks like columns with labels"
    return None


def _untag(path: PathLike, number: int, tokens: list[str]) -> Sentence:
    """Split each token at its last slash, and take off the brackets of `[a/n b/n]nt`."""
    words: list[str] = []
    tags = []
    opened: int | None = None
    for token in tokens:
        closing: re.Match[str] | None = None if opened is None else _CLOSING.fullmatch(token)
        word, _, tag = (closing[1] if closing else token).rpartition("/")
        if not (word and tag):
            raise fault(path, number, f"expected word/TAG, not {excerpt(token)}")
        if closing and opened is not None:
            words[opened], opened = words[opened][1:], None
        elif len(word) > 1 and word[0] == "[" and "]" not in word:
            opened = len(words)
        words.append(word)
        tags.append(tag)
    return Sentence(number, words, tags)
