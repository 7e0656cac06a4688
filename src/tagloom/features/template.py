"""Features from CRF++ and Wapiti templates. As there, the whole expanded line is the name."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from tagloom.core.arrays import Array, offsets_of
from tagloom.core.errors import excerpt, require
from tagloom.features.names import Names, encoded, end_name, write_piece
from tagloom.features.source import Batch, NamedRows
from tagloom.features.template_syntax import Field, Line, Macro, parse
from tagloom.native.jit import kernel

# A step of a program is (what to write, a literal or a field, a row).
_LITERAL, _RELATIVE, _ABSOLUTE, _END = range(4)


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
        self._literals = list(dict.fromkeys(part for part in parts if isinstance(part, str)))
        self._fields = list(dict.fromkeys(macro.field for macro in macros))
        self._reach = max((abs(macro.row) for macro in macros), default=0)
        self._padding = [parsed.padding(d) for d in range(-self._reach, self._reach + 1) if d]
        self._programs = self._program(parsed.states), self._program(parsed.edges)
        self.columns = sorted({field.column for field in self._fields})

    def __repr__(self) -> str:
        return f"Template({excerpt(self.text, 40)})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Template) and other.text == self.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __reduce__(self) -> tuple[Any, ...]:
        return Template, (self.text,)

    def _program(self, lines: list[Line]) -> Array:
        literals = {literal: number for number, literal in enumerate(self._literals)}
        fields = {field: number for number, field in enumerate(self._fields)}
        steps = []
        for line in lines:
            for part in line:
                if isinstance(part, str):
                    steps.append((_LITERAL, literals[part], 0))
                else:
                    steps.append(
                        (_ABSOLUTE if part.absolute else _RELATIVE, fields[part.field], part.row)
                    )
            steps.append((_END, 0, 0))
        return np.array(steps, np.int64).reshape(-1, 3)

    def named_rows(self, batch: Batch) -> tuple[NamedRows, NamedRows | None]:
        # The pieces that names are made of: the literals, then each field's padding and cells.
        columns = {column: self._padding + _cells(batch, column) for column in self.columns}
        texts = list(self._literals)
        for field in self._fields:
            texts += _transformed(field, columns[field.column])
        try:
            pieces = list(map(str.encode, texts))
        except UnicodeEncodeError:
            pieces = list(map(encoded, texts))
        pool = np.frombuffer(bytearray().join(pieces), np.uint8), offsets_of(map(len, pieces))
        states, edges = self._programs
        return self._run(states, pool, batch), self._run(edges, pool, batch) if len(edges) else None

    def _run(self, program: Array, pool: tuple[Array, Array], batch: Batch) -> NamedRows:
        offsets = np.arange(len(batch.items) + 1) * np.count_nonzero(program[:, 0] == _END)
        room = 32 * int(offsets[-1]) + 32
        while True:
            names = Names.with_room(offsets[-1], room)
            if _expand(program, pool, len(self._literals), self._reach, batch.bounds, names):
                return NamedRows(offsets.astype(np.uint32), names.first(offsets[-1]), np.empty(0))
            room *= 4


def _cells(batch: Batch, column: int) -> list[str]:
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


@kernel
def _expand(
    program: Array,
    pool: tuple[Array, Array],
    n_literals: int,
    reach: int,
    bounds: Array,
    names: Names,
) -> bool:
    data, starts = pool
    field_size, count, at = 2 * reach + bounds[-1], 0, 0
    for sequence in range(len(bounds) - 1):
        first, length = bounds[sequence], bounds[sequence + 1] - bounds[sequence]
        for t in range(length):
            for step in range(len(program)):
                action, piece, row = program[step, 0], program[step, 1], program[step, 2]
                if action == _END:
                    at = end_name(names, count, at)
                    count += 1
                    continue
                if action != _LITERAL:
                    row = t + row if action == _RELATIVE else row - 1 if row > 0 else length + row
                    cell = (
                        row if row < 0 else row - length if row >= length else reach + first + row
                    )
                    piece = n_literals + piece * field_size + reach + cell
                at = write_piece(names, at, data[starts[piece] : starts[piece + 1]])
    return at >= 0
