"""Lines of `word/TAG`, with People's Daily's brackets: `[北京/ns 大学/n]nt`."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from tagloom.core.errors import TagloomError, excerpt
from tagloom.formats.text import PathLike, fault

_TAGGED = re.compile(r".+/[A-Za-z][\w$\]-]*", re.ASCII)
_NESTED = re.compile(r"\w\]\w")
_CLOSING = re.compile(r"(.+/\w+)\]/?(\w*)")


class Tagged(NamedTuple):
    words: list[str]
    tags: list[str]
    groups: list[tuple[int, int, str]]  # the first word in brackets, the one after the last, a tag

    def __str__(self) -> str:
        tokens = list(map("/".join, zip(self.words, self.tags, strict=True)))
        for start, end, tag in self.groups:
            tokens[start] = "[" + tokens[start]
            tokens[end - 1] += "]" + tag
        return " ".join(tokens)


def looks_tagged(lines: Iterable[str]) -> bool:
    tokens = " ".join(lines).split()
    return 3 * sum(_TAGGED.fullmatch(token) is not None for token in tokens) > len(tokens)


def parse_tagged(line: str) -> Tagged:
    """Split each token at its last slash. A bracket that is never closed is part of its word."""
    sentence = words, tags, groups = Tagged([], [], [])
    opened: int | None = None
    for token in line.split():
        word, _, tag = token.rpartition("/")
        if len(word) > 1 and word[0] == "[" and "]" not in word:
            opened = len(words)
        closing: re.Match[str] | None = None if opened is None else _CLOSING.fullmatch(token)
        if closing:
            word, _, tag = closing[1].rpartition("/")
        if not (word and tag) or tag.isdigit() or _NESTED.search(tag):
            raise TagloomError(f"expected word/TAG, not {excerpt(token)}")
        words.append(word)
        tags.append(tag)
        if closing and opened is not None:
            groups.append((opened, len(words), closing[2]))
            words[opened], opened = words[opened][1:], None
    return sentence


def tagged_line(path: PathLike, number: int, line: str) -> Tagged:
    try:
        return parse_tagged(line)
    except TagloomError as error:
        raise fault(path, number, str(error)) from None
