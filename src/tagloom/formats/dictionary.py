"""Word lists: jieba's `word [count] [tag]`, or one word on each line."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, TypeAlias, get_args

from tagloom.core.errors import excerpt, require
from tagloom.core.limits import LONGEST_ENTRY
from tagloom.formats.text import Lines, PathLike, fault, path_of, read_lines

DictionaryFormat: TypeAlias = Literal["auto", "jieba", "words"]
Entry: TypeAlias = tuple[str, int | None, str | None]

_JIEBA_TAGS = frozenset(
    "a ad ag an b c d df dg e eng f g h i j k l m mg mq n ng nr nrfg nrt ns nt nx nz o p q r rg "
    "rr rz s t tg u ud ug uj ul uv uz v vd vg vi vn vq w x y z zg".split()
)
_TAG = re.compile(r"[A-Za-z][A-Za-z_]*")
_LATIN_END = re.compile(r"[A-Za-zÀ-ɏ]\Z")
# Words that are more likely to be rows of some other format.
_OTHER_FORMAT = re.compile(
    r'".+"'  # quoted
    r"|.*[^0-9][,;，] ?([0-9.]+([,;，] ?\w*)?|[a-z]{0,4})"  # 星河湾,5,n
    r"|.*[^ -~] +([0-9.]+( +\S+)?|[A-Z]{1,5})"  # 星河湾 0.5, 星河湾 NN
)


def read_dictionary(
    path: PathLike, format: DictionaryFormat = "auto", encoding: str = "utf-8"
) -> list[Entry]:
    """Each word with its count and tag, where the line has them."""
    return parse_dictionary(path, read_lines(path, encoding), format)


def parse_dictionary(path: PathLike, numbered: Lines, format: DictionaryFormat) -> list[Entry]:
    formats = get_args(DictionaryFormat)
    require(format in formats, f"a dictionary's format is one of {formats}, not {excerpt(format)}")
    lines = {number: text for number, line in numbered if (text := line.strip())}
    entries = [_parse(line, format) for line in lines.values()]
    for (number, line), (word, _, _) in zip(lines.items(), entries, strict=True):
        if len(word) > LONGEST_ENTRY:
            raise fault(path, number, f"this word is over the limit of {LONGEST_ENTRY} characters")
        if "\t" in word:
            raise fault(path, number, f"expected a word, a count and a tag, not {excerpt(line)}")
    if format == "auto":
        for number, doubt in _doubts(lines, entries):
            advice = "say which with the dictionary format 'words' or 'jieba'"
            raise fault(
                path, number, f"{excerpt(lines[number])} may be one word, or {doubt}; {advice}"
            )
    return entries


def _doubts(lines: dict[int, str], entries: list[Entry]) -> Iterator[tuple[int, str]]:
    """What only the whole file shows."""
    rows = dict(zip(lines, entries, strict=True))
    bare = [number for number, (word, _, _) in rows.items() if word == lines[number]]
    foreign = [number for number in bare if _OTHER_FORMAT.fullmatch(lines[number])]
    if 2 * len(foreign) > len(rows):
        yield foreign[0], "a row that should be 'word count tag', with spaces and no quotes"
    # Among bare words, "iPhone 15" is hardly a word and its count.
    fielded = [number for number, (word, _, _) in rows.items() if word != lines[number]]
    if bare and not any(rows[number][2] or "\t" in lines[number] for number in fielded):
        named = [number for number in fielded if _LATIN_END.search(rows[number][0])]
        if named and (len(named) == len(fielded) or len(bare) > 4 * len(fielded)):
            yield named[0], "a word and its count"


def _parse(line: str, format: DictionaryFormat) -> Entry:
    rest, last = ("", line) if format == "words" else _split_last(line)
    if not rest:
        return line, None, None
    word, middle = _split_last(rest)
    if _is_count(last):
        is_hanlp = word and middle in _JIEBA_TAGS and not _LATIN_END.search(word)  # word tag count
        return (word, int(last), middle) if is_hanlp else (rest, int(last), None)
    if _TAG.fullmatch(last):
        tabbed = "\t" in line
        if word and _is_count(middle) and (last.islower() or tabbed or not _LATIN_END.search(word)):
            return word, int(middle), last
        # "machine learning" is a word, although jieba would take "learning" for its tag.
        sure = format == "jieba" or last in _JIEBA_TAGS or not _LATIN_END.search(rest)
        if tabbed or (last.islower() and sure):
            return rest, None, last
    return line, None, None


def _split_last(text: str) -> tuple[str, str]:
    """All but the last field, and the last. Where there are tabs, only they part fields."""
    *rest, last = text.rsplit("\t" if "\t" in text else None, 1)
    return rest[0].rstrip() if rest else "", last.strip()


def _is_count(field: str) -> bool:
    return field.isascii() and field.isdigit() and len(field) < 20


def read_counts(
    path: PathLike, format: DictionaryFormat = "auto", encoding: str = "utf-8"
) -> dict[str, int]:
    """Each word of a dictionary file with its count, or 0 where it has none."""
    return {word: count or 0 for word, count, _ in read_dictionary(path, format, encoding)}


def read_gazetteers(paths: Iterable[PathLike], encoding: str = "utf-8") -> dict[str, list[str]]:
    """Entries by their tag or, where they have none, by the name of their file."""
    lists = defaultdict(list)
    for path in paths:
        for word, _, tag in read_dictionary(path, "auto", encoding):
            lists[tag or path_of(path).stem].append(word)
    return lists


def read_folds(path: PathLike, encoding: str = "utf-8") -> dict[str, str]:
    """Lines of a character and the one to read it as. Further ones, as OpenCC has, are ignored."""
    folds = {}
    for number, line in read_lines(path, encoding):
        if (pair := line.split()[:2]) and not line.startswith("# "):
            if list(map(len, pair)) != [1, 1]:
                raise fault(path, number, f"expected two characters, not {excerpt(line)}")
            folds[pair[0]] = pair[1]
    return folds
