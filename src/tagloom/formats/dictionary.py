"""Word lists: jieba's `word [count] [tag]`, or one word on each line."""

import re
from collections.abc import Iterator
from typing import Literal, TypeAlias, get_args

from tagloom.core.errors import excerpt, require
from tagloom.core.limits import LONGEST_ENTRY
from tagloom.formats.text import PathLike, fault, read_lines

DictionaryFormat: TypeAlias = Literal["auto", "jieba", "words"]
Entry: TypeAlias = tuple[str, int | None, str | None]

_JIEBA_TAGS = frozenset(
    "a ad ag an b c d df dg e eng f g h i j k l m mg mq n ng nr nrfg nrt ns nt nx nz o p q r rg "
    "rr rz s t tg u ud ug uj ul uv uz v vd vg vi vn vq w x y z zg".split()
)
_TAG = re.compile(r"[A-Za-z][A-Za-z_]*")
_LATIN_END = re.compile(r"[A-Za-zÀ-ɏ]\Z")


def read_dictionary(
    path: PathLike, format: DictionaryFormat = "auto", encoding: str = "utf-8"
) -> Iterator[Entry]:
    """Each word with its count and tag, where the line has them."""
    formats = get_args(DictionaryFormat)
    require(format in formats, f"a dictionary's format is one of {formats}, not {excerpt(format)}")
    doubtful: tuple[int, str] | None = None
    any_bare = any_sure = False
    for number, line in read_lines(path, encoding):
        if not (line := line.strip()):
            continue
        word, count, tag = entry = (line, None, None) if format == "words" else _parse(line, format)
        if len(word) > LONGEST_ENTRY:
            raise fault(path, number, f"this word is over the limit of {LONGEST_ENTRY} characters")
        if "\t" in word:
            raise fault(path, number, f"expected a word, a count and a tag, not {excerpt(line)}")
        if word is line:
            any_bare = True
        elif tag is None and "\t" not in line and _LATIN_END.search(word):
            doubtful = doubtful or (number, line)
        else:
            any_sure = True
        yield entry
    # In a file that is otherwise bare words, "iPhone 15" is hardly a word and its count.
    if format == "auto" and doubtful and any_bare and not any_sure:
        raise fault(
            path,
            doubtful[0],
            f"{excerpt(doubtful[1])} may be one word, or a word and its count; "
            "say which with the dictionary format 'words' or 'jieba'",
        )


def _parse(line: str, format: DictionaryFormat) -> Entry:
    rest, last = _split_last(line)
    if not rest:
        return line, None, None
    if _is_count(last):
        return rest, int(last), None
    if _TAG.fullmatch(last):
        word, count = _split_last(rest)
        lower_case = last.islower()
        if (
            word
            and _is_count(count)
            and (lower_case or not _LATIN_END.search(word) or "\t" in line)
        ):
            return word, int(count), last
        # "machine learning" is a word, although jieba would take "learning" for its tag.
        sure = format == "jieba" or last in _JIEBA_TAGS or not _LATIN_END.search(rest)
        if (lower_case and sure) or "\t" in line:
            return rest, None, last
    return line, None, None


def _split_last(text: str) -> tuple[str, str]:
    """All but the last field, and the last. Where there are tabs, only they part fields."""
    *rest, last = text.rsplit("\t" if "\t" in text else None, 1)
    return rest[0].rstrip() if rest else "", last.strip()


def _is_count(field: str) -> bool:
    return field.isascii() and field.isdigit() and len(field) < 20


def read_counts(path: PathLike, encoding: str = "utf-8") -> dict[str, int]:
    """Each word of a dictionary file with its count, or 0 where it has none."""
    return {word: count or 0 for word, count, _ in read_dictionary(path, encoding=encoding)}


def read_folds(path: PathLike, encoding: str = "utf-8") -> dict[str, str]:
    """Lines of a character and the one to read it as. Further ones, as OpenCC has, are ignored."""
    folds = {}
    for number, line in read_lines(path, encoding):
        if (pair := line.split()[:2]) and not line.startswith("# "):
            if list(map(len, pair)) != [1, 1]:
                raise fault(path, number, f"expected two characters, not {excerpt(line)}")
            folds[pair[0]] = pair[1]
    return folds
