"""The template languages of CRF++ and Wapiti."""

import re
import string
import warnings
from typing import NamedTuple

from tagloom.core.errors import TagloomError, excerpt, require
from tagloom.core.limits import FURTHEST_ROW, MOST_OPTIONS, MOST_STARS, MOST_TEMPLATE_PARTS

_MACRO = r'%([xtm])\[\s*(@?)([-+]?\d{1,9})\s*,\s*(\d{1,9})\s*(?:,\s*"((?:[^"\\]|\\.)*)"\s*)?\]'
_TOKEN = re.compile(rf"{_MACRO}|%.?|#|[^%#]+", re.IGNORECASE | re.ASCII)
_ONLY_IN_WAPITI = re.compile(
    r"^\s*(?:[ub*](?::|\s*$|[^\n]*%)|[UB][^#\n]*%(?:[XtTmM]\[|x\[@))", re.MULTILINE
)

_CLASSES = {
    "d": "0-9",
    "a": "A-Za-z",
    "w": "A-Za-z0-9",
    "l": "a-z",
    "u": "A-Z",
    "p": re.escape(string.punctuation),
    "s": re.escape(string.whitespace),
}


class Field(NamedTuple):
    """A column, and what to make of each of its cells."""

    column: int
    command: str  # x: the cell; t: whether it matches; m: the match. Capitals give lower case.
    pattern: re.Pattern[str] | None

    def of(self, cell: str) -> str:
        if self.pattern:
            match = self.pattern.search(cell)
            cell = (
                ("true" if match else "false")
                if self.command in "tT"
                else match[0]
                if match
                else ""
            )
        return cell.lower() if self.command.isupper() else cell


class Macro(NamedTuple):
    field: Field
    row: int  # from the current token; if absolute, 1 is the first and -1 the last
    absolute: bool


Line = list[str | Macro]


class Parsed(NamedTuple):
    states: list[Line]
    edges: list[Line]  # without the lines that have no macro
    has_transitions: bool  # whether there was such a line
    is_wapiti: bool

    def padding(self, distance: int) -> str:
        """What stands `distance` rows before the first token (negative) or after the last."""
        if not self.is_wapiti:
            return f"_B{distance:+}"
        return f"_x{distance:+}" if abs(distance) <= 4 else f"_x{'-+'[distance > 0]}#"


def parse(text: str, name: str) -> Parsed:
    is_wapiti = _ONLY_IN_WAPITI.search(text) is not None
    kinds = "UB*ub" if is_wapiti else "UB"
    states, edges, has_transitions, n_parts = [], [], False, 0
    for number, line in enumerate(re.split(r"\r\n?|\n", text.removeprefix("\ufeff")), 1):
        if not (line := line.strip()) or line[0] not in kinds:
            if "%x[" in line and line[0] != "#":
                _warn(f"{name}, line {number}: skipped, as it starts with neither U nor B")
            continue
        if re.search(r'%[tm]\[[^"]*"[^"]*(?<!\\)(\[.+\]|\{\d|[.\w]\+|\(.*\|)', line, re.IGNORECASE):
            _warn(
                f"{name}, line {number}: as in Wapiti, [ ] {{ }} ( ) | and + match only themselves"
            )
        try:
            parts = _parse_line(line, is_wapiti)
            n_parts += len(parts)
            require(n_parts <= MOST_TEMPLATE_PARTS, f"this is over {MOST_TEMPLATE_PARTS:,} parts")
        except TagloomError as error:
            raise TagloomError(f"{name}, line {number}: {error}") from None
        if line[0] in "Uu*":
            states.append(parts)
        if line[0] in "Bb*":
            if any(isinstance(part, Macro) for part in parts):
                edges.append(parts)
            else:
                has_transitions = True
    if not (edges or any(isinstance(part, Macro) for line in states for part in line)):
        raise TagloomError(f"{name}: no line gives a feature; one would look like U00:%x[0,0]")
    return Parsed(states, edges, has_transitions, is_wapiti)


def _warn(problem: str) -> None:
    warnings.warn(problem, stacklevel=4)


def _parse_line(line: str, is_wapiti: bool) -> Line:
    parts: Line = []
    for token in _TOKEN.finditer(line):
        command, absolute, row, column, pattern = token.groups()
        if token[0] == "#" and is_wapiti:
            break
        if command and (pattern is None) == (command in "xX"):
            if abs(int(row)) > FURTHEST_ROW or (absolute and int(row) == 0):
                raise TagloomError(
                    f"rows run from -{FURTHEST_ROW} to {FURTHEST_ROW}, and @ counts from 1"
                )
            field = Field(int(column), command, None if pattern is None else _translated(pattern))
            parts.append(Macro(field, int(row), bool(absolute)))
        elif token[0].startswith("%"):
            found = excerpt(line[token.start() :], 20)
            raise TagloomError(
                f'expected %x[row,column] or %t or %m[row,column,"pattern"], not {found}'
            )
        else:
            parts.append(token[0])
    if isinstance(parts[-1], str):
        parts[-1] = parts[-1].rstrip()
    return parts


def _translated(pattern: str) -> re.Pattern[str]:
    """Wapiti's patterns know only . ^ $ ? and a lazy *, and classes after a backslash."""
    tokens = re.findall(r"\\?.", pattern)
    if tokens.count("*") > MOST_STARS or tokens.count("?") > MOST_OPTIONS:
        raise TagloomError(f"a pattern may have {MOST_STARS} of * and {MOST_OPTIONS} of ? at most")
    out: list[str] = []
    for at, token in enumerate(tokens):
        if token in ("*", "?"):
            if at == 0 or out[-1] in ("*?", "?", r"\A"):
                raise TagloomError(f"{token} has nothing to repeat in {excerpt(pattern)}")
            out.append("*?" if token == "*" else "?")
        elif (token, at) in (("^", 0), ("$", len(tokens) - 1)) or token == ".":
            out.append({"^": r"\A", "$": r"\Z", ".": "."}[token])
        elif len(token) == 2 and token[1].lower() in _CLASSES:
            out.append(f"[{'^' * token[1].isupper()}{_CLASSES[token[1].lower()]}]")
        else:
            out.append(re.escape(token[-1]))
    return re.compile("".join(out), re.DOTALL)
