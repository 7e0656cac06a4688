"""Features from CRF++ and Wapiti templates. As there, the whole expanded line is the name."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from tagloom.core.arrays import Array, offsets_of
from tagloom.core.errors import excerpt, require
from tagloom.features.names import Names, encoded, end_name, write_piece
from tagloom.features.source import DONE, NO_ROOM, UNUSUAL, Batch, NamedRows
from tagloom.features.template_syntax import Field, Line, Macro, parse
from tagloom.native import cpython
from tagloom.native.cpython import BYTES, EXACT_TYPES, LIST, STR, TUPLE
from tagloom.native.jit import gil_kernel, inline, kernel, subroutine
from tagloom.native.objects import Lent

# A step of a program is (what to write, a literal or a field, a row).
_LITERAL, _RELATIVE, _ABSOLUTE, _END = range(4)


class Pieces(NamedTuple):
    """Piece k is the bytes from `starts[k]` to `starts[k + 1]`."""

    data: Array
    starts: Array


class Program(NamedTuple):
    steps: Array
    n_names: int  # for each position
    fixed: Pieces  # each field's padding, from the furthest before to the furthest after; literals
    reach: int  # rows of padding on either side
    columns: Array  # of each field


class Template:
    """Features of rows of columns, in the template language of CRF++ or of Wapiti.

    >>> Template("U00:%x[0,0]\\nU01:%x[-1,0]/%x[0,0]\\nB").columns
    [0]

    `name` is what errors call the text, such as the file that it came from.
    """

    expected = "a list of rows of columns"

    def __init__(self, text: str, name: str = "the template") -> None:
        require(isinstance(text, str), f"a template is text, not {excerpt(text)}")
        self.text = text
        parsed = parse(text, name)
        self.has_transitions = parsed.has_transitions
        parts = [part for line in parsed.states + parsed.edges for part in line]
        macros = [part for part in parts if isinstance(part, Macro)]
        self._fields = list(dict.fromkeys(macro.field for macro in macros))
        reach = max((abs(macro.row) for macro in macros), default=0)
        padding = [parsed.padding(distance) for distance in range(-reach, reach + 1) if distance]
        texts = [text for field in self._fields for text in _transformed(field, padding)]
        literals = dict.fromkeys(part for part in parts if isinstance(part, str))
        numbers: dict[Any, int] = {field: number for number, field in enumerate(self._fields)}
        numbers |= {literal: number for number, literal in enumerate(literals, len(texts))}
        pieces = list(map(encoded, [*texts, *literals]))
        fixed = Pieces(
            np.frombuffer(bytearray().join(pieces), np.uint8), offsets_of(map(len, pieces))
        )
        columns = np.array([field.column for field in self._fields], np.int64)
        self.states, self.edges = (
            Program(_steps(lines, numbers), len(lines), fixed, reach, columns)
            for lines in (parsed.states, parsed.edges)
        )
        self.takes_cells_as_they_are = all(field.command == "x" for field in self._fields)
        self.columns = sorted({field.column for field in self._fields})

    def __repr__(self) -> str:
        return f"Template({excerpt(self.text, 40)})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Template) and other.text == self.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __reduce__(self) -> tuple[Any, ...]:
        return Template, (self.text,)

    def named_rows(self, batch: Batch) -> tuple[NamedRows, NamedRows | None]:
        cells = self._cells(batch)
        edges = _named(self.edges, cells, batch) if self.edges.n_names else None
        return _named(self.states, cells, batch), edges

    def _cells(self, batch: Batch) -> Pieces:
        """A kernel reads plain rows. All else is first rewritten, and its faults named."""
        rows, columns, kind = batch.items, self.states.columns, STR
        status, room = NO_ROOM if self.takes_cells_as_they_are else UNUSUAL, 16
        starts, scratch = np.zeros(len(rows) * len(columns) + 1, np.int64), np.empty(1, np.intp)
        while status != DONE:
            if status == UNUSUAL:
                given = {column: _column(batch, column) for column in self.columns}
                sides = (map(encoded, _transformed(f, given[f.column])) for f in self._fields)
                rows, columns, kind = list(zip(*sides, strict=True)), np.arange(len(columns)), BYTES
            cells, room = Pieces(np.empty(room * len(starts) + 32, np.uint8), starts), 4 * room
            status = _read_cells(Lent(rows), columns, EXACT_TYPES, kind, scratch, cells)
        return cells


def _steps(lines: list[Line], numbers: dict[Any, int]) -> Array:
    steps = []
    for line in lines:
        for part in line:
            if isinstance(part, str):
                steps.append((_LITERAL, numbers[part], 0))
            else:
                steps.append(
                    (_ABSOLUTE if part.absolute else _RELATIVE, numbers[part.field], part.row)
                )
        steps.append((_END, 0, 0))
    return np.array(steps, np.int64).reshape(-1, 3)


def _named(program: Program, cells: Pieces, batch: Batch) -> NamedRows:
    offsets = np.arange(len(batch.items) + 1) * program.n_names
    room = 32 * int(offsets[-1]) + 32
    while True:
        names = Names.with_room(offsets[-1], room)
        if _expand(program, cells, batch.bounds, names):
            return NamedRows(offsets.astype(np.uint32), names.first(offsets[-1]), np.empty(0))
        room *= 4


def _column(batch: Batch, column: int) -> list[str]:
    rows = batch.items
    if set(map(type, rows)) <= {list, tuple} and min(map(len, rows), default=0) > column:
        cells = list(map(itemgetter(column), rows))
        if set(map(type, cells)) == {str}:
            return cells
    return [_cell(batch, number, column) for number in range(len(rows))]


def _cell(batch: Batch, number: int, column: int) -> str:
    given = batch.items[number]
    row = [given] if isinstance(given, str) else given  # A word is a row of one column.
    if not isinstance(row, Sequence | np.ndarray) or len(row) <= column:
        raise batch.fault(
            number, f"the template reads column {column}, which {excerpt(given)} lacks"
        )
    if not isinstance(cell := row[column], str):
        raise batch.fault(number, f"column {column} must be a str, not {excerpt(cell)}")
    return cell


def _transformed(field: Field, cells: list[str]) -> list[str]:
    if field.command == "x":
        return cells
    return list(map({cell: field.of(cell) for cell in set(cells)}.__getitem__, cells))


@gil_kernel
def _read_cells(
    rows: object, columns: Array, exact: Array, kind: int, scratch: Array, cells: Pieces
) -> int:
    return read_cells(rows, columns, exact, kind, scratch, cells)


@subroutine
def read_cells(
    rows: object, columns: Array, exact: Array, kind: int, scratch: Array, cells: Pieces
) -> int:
    """Write the cells of a list of rows, row by row, if each is of exactly this `kind`."""
    at = cells.starts[0] = 0
    for piece in range(len(cells.starts) - 1):
        t, field = divmod(piece, len(columns))
        cell = _cell_of(cpython.list_item(rows, t), columns[field], exact)
        if cpython.is_null(cell) or cpython.type_id(cell) != exact[kind]:
            return UNUSUAL
        text, is_text = cpython.utf8_of(cell, exact, scratch)
        at = cells.starts[piece + 1] = write_piece(Names(*cells), at, text)
        if at < 0 or not is_text:
            return NO_ROOM if is_text else UNUSUAL
    return DONE


@inline
def _cell_of(row: object, column: int, exact: Array) -> object:
    if cpython.type_id(row) == exact[LIST] and column < cpython.list_length(row):
        return cpython.list_item(row, column)
    if cpython.type_id(row) == exact[TUPLE] and column < cpython.tuple_length(row):
        return cpython.tuple_item(row, column)
    return cpython.null() if column else row  # A word is a row of one column.


@kernel
def _expand(program: Program, cells: Pieces, bounds: Array, names: Names) -> bool:
    return expand(program, cells, bounds, names)


@subroutine
def expand(program: Program, cells: Pieces, bounds: Array, names: Names) -> bool:
    """Write the names of every position. False if they need more room."""
    steps, reach = program.steps, program.reach
    count = at = names.starts[0] = 0
    for sequence in range(len(bounds) - 1):
        first, length = bounds[sequence], bounds[sequence + 1] - bounds[sequence]
        for t in range(length):
            for step in range(len(steps)):
                action, piece, row = steps[step, 0], steps[step, 1], steps[step, 2]
                data, starts = program.fixed
                if action == _END:
                    at, count = end_name(names, count, at), count + 1
                    continue
                if action != _LITERAL:
                    row = t + row if action == _RELATIVE else row - 1 if row > 0 else length + row
                    if 0 <= row < length:
                        (data, starts), piece = cells, (first + row) * len(program.columns) + piece
                    else:
                        piece = (2 * piece + 1) * reach + (row if row < 0 else row - length)
                at = write_piece(names, at, data[starts[piece] : starts[piece + 1]])
    return at >= 0
