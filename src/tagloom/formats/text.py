"""The one way in which text files are opened, and faults in them reported."""

import codecs
import contextlib
import gzip
import io
import itertools
import os
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

from tagloom.core.errors import TagloomError, excerpt, require

PathLike: TypeAlias = str | os.PathLike[str]

Lines: TypeAlias = Iterator[tuple[int, str]]

STANDARD_INPUT = "-"

_BLOCK_BYTES = 1 << 18

# Bad bytes decode to a lone surrogate, which good bytes never give, so their line can be named.
_UNDECODABLE = "\udcff"
codecs.register_error("tagloom.mark", lambda error: (_UNDECODABLE, error.end))


def fault(path: PathLike, line: int, problem: str) -> TagloomError:
    name = "standard input" if str(path) == STANDARD_INPUT else path
    return TagloomError(f"{name}, line {line}: {problem}")


def path_of(path: PathLike) -> Path:
    require(isinstance(path, str | os.PathLike), f"expected a path, not {excerpt(path)}")
    require("\0" not in str(path), f"a path cannot hold NUL: {excerpt(path)}")
    return Path(path)


def suffix_of(path: PathLike) -> str:
    """What a file's name says about its format."""
    return Path(str(path).lower().removesuffix(".gz")).suffix


def is_stored(path: PathLike) -> bool:
    """Whether reading ahead is free: no one is waiting for an answer to write the next line."""
    return str(path) != STANDARD_INPUT and Path(path).is_file()


@contextlib.contextmanager
def reporting_os_errors(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TagloomError(f"{path}: {error.strerror or error}") from error


def read_blocks(path: PathLike, encoding: str = "utf-8") -> Iterator[str]:
    """Whole lines, as many at a time as have arrived, each ending in one `\\n`. No BOM is kept."""
    line = 1
    for block in _whole_lines(_decoded(path, encoding)):
        if line == 1:
            block = block.removeprefix("\ufeff")
        if (bad := block.find(_UNDECODABLE)) >= 0:
            if good := block[: block.rfind("\n", 0, bad) + 1]:
                yield good
            advice = "name its encoding, as in --encoding gb18030 or utf-16"
            raise fault(path, line + good.count("\n"), f"this is not {encoding} text; {advice}")
        yield block
        line += block.count("\n")


def read_lines(path: PathLike, encoding: str = "utf-8", first: int = 1) -> Lines:
    """Each line's number and its text, from line `first`. For data files, which have no NUL."""
    return itertools.chain.from_iterable(_numbered_blocks(path, encoding, first))


def _numbered_blocks(path: PathLike, encoding: str, first: int) -> Iterator[Lines]:
    following = 1
    for block in read_blocks(path, encoding):
        start, following = following, following + block.count("\n")
        if following > first:
            lines = itertools.islice(
                enumerate(block[:-1].split("\n"), start), max(0, first - start), None
            )
            yield _checked(path, lines) if "\0" in block or "\ufeff" in block else lines


def _checked(path: PathLike, lines: Lines) -> Lines:
    for number, line in lines:
        if "\0" in line:
            raise fault(path, number, "NUL character; if this is UTF-16, use --encoding utf-16-le")
        yield number, line.removeprefix("\ufeff")  # Files joined with `cat` keep their BOMs.


def lines_within(path: PathLike, encoding: str, numbers: range, *, paragraphs: bool) -> Lines:
    """A range of lines. With `paragraphs`, each end moves on to a blank line, so none is cut."""

    def is_inside(row: tuple[int, str]) -> bool:
        return paragraphs and bool(row[1].strip())

    lines = read_lines(path, encoding, numbers.start)
    lines = itertools.dropwhile(is_inside, lines) if numbers.start > 1 else lines
    return itertools.takewhile(lambda row: row[0] < numbers.stop or is_inside(row), lines)


def peek(lines: Lines, count: int = 200) -> tuple[list[tuple[int, str]], Lines]:
    """The first lines that are not blank, to tell a format by; and all the lines again."""
    ahead, lines = itertools.tee(lines)
    return list(itertools.islice((row for row in ahead if row[1].strip()), count)), lines


def _decoded(path: PathLike, encoding: str) -> Iterator[str]:
    try:
        "".encode(encoding)
    except (LookupError, TypeError, UnicodeError):
        raise TagloomError(f"unknown text encoding {excerpt(encoding)}") from None
    decoder = codecs.getincrementaldecoder(encoding)("tagloom.mark")
    newlines = io.IncrementalNewlineDecoder(decoder, translate=True)
    with reporting_os_errors(path), _open_bytes(path) as file:
        try:
            while data := file.read1(_BLOCK_BYTES):
                yield newlines.decode(data)
            yield newlines.decode(b"", final=True)
        except UnicodeError as error:  # UTF-16 without a BOM does not go to the error handler.
            raise fault(path, 1, f"this is not {encoding} text: {error}") from None
        except (EOFError, zlib.error) as error:
            raise TagloomError(f"{path}: this gzip file is damaged: {error}") from None


def _open_bytes(path: PathLike) -> Any:
    if str(path) == STANDARD_INPUT:
        require(sys.stdin, "standard input is closed")
        return contextlib.nullcontext(sys.stdin.buffer)
    return gzip.open(path) if path_of(path).suffix.lower() == ".gz" else path_of(path).open("rb")


def _whole_lines(pieces: Iterator[str]) -> Iterator[str]:
    unfinished: list[str] = []
    for piece in pieces:
        finished, newline, rest = piece.rpartition("\n")
        if newline:
            yield "".join([*unfinished, finished, newline])
            unfinished.clear()
        unfinished.append(rest)
    if last := "".join(unfinished):
        yield last + "\n"
