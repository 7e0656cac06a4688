"""Items as python-crfsuite takes them, and dense vectors.

    ["a", "b"]               a and b, each with the value 1
    {"k": "v"}               k:v
    {"k": 0.5}               k, with that value; a bool counts as 0 or 1
    {"k": ["a", "b"]}        k:a and k:b; any inner item gets the prefix, to any depth
    {"k": [0.1, 0.2]}        k:0 and k:1 with those values; so does a NumPy vector

A kernel reads the first three forms straight from the objects, if their types are exactly the
built-in ones. It runs no Python code, so nothing can change under it. All else is first rewritten
into those forms, which is also where faults are found and named.
"""

import functools
import math
from collections.abc import Iterable, Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np

from tagloom.core.arrays import Array
from tagloom.core.errors import TagloomError, excerpt
from tagloom.core.inputs import finite_number
from tagloom.features.names import Names, encoded, end_name, write_piece
from tagloom.features.source import Batch, NamedRows, tamed
from tagloom.native import cpython
from tagloom.native.cpython import DICT, EXACT_TYPES, LIST, TUPLE
from tagloom.native.jit import gil_kernel, inline

_DONE, _UNUSUAL, _NO_ROOM = range(3)
_COLON = np.frombuffer(b":", np.uint8)
_DEEPEST = 20


class Items:
    expected = "a list of dicts or of lists of feature names"
    has_transitions = True
    every_from = math.inf  # see `Thresholds`

    def __init__(self) -> None:
        self._room = 32  # names for each item; it grows to fit

    def named_rows(self, batch: Batch) -> tuple[NamedRows, None]:
        items, room = batch.items, self._room
        offsets, cursor = np.zeros(len(items) + 1, np.uint32), np.zeros(4, np.intp)
        while True:
            n_names = room * (len(items) + 1)
            names, values = Names.with_room(n_names, 32 * n_names), np.empty(n_names)
            status, at = _read(id(items), EXACT_TYPES, cursor, offsets, names, values)
            if status == _DONE:
                self._room = min(room, 1024)
                used = tamed(values[: offsets[-1]].copy())
                return NamedRows(offsets, names.first(offsets[-1]), used), None
            if status == _UNUSUAL:
                items = items[:at] + [_plain(batch, k) for k in range(at, len(items))]
            else:
                room *= 4


def _plain(batch: Batch, number: int) -> dict[bytes, float]:
    item = batch.items[number]
    plain: dict[bytes, float] = {}
    try:
        if isinstance(item, str | bytes) or not isinstance(item, Iterable):
            raise TagloomError(f"expected a dict or a list of feature names, not {excerpt(item)}")
        for name, value in _features(b"", item, 0):
            plain[name] = max(-1e308, min(plain.get(name, 0.0) + value, 1e308))
    except TagloomError as error:
        raise batch.fault(number, str(error)) from None
    return plain


def _features(prefix: bytes, item: Iterable[Any], depth: int) -> Iterator[tuple[bytes, float]]:
    if depth > _DEEPEST:
        raise TagloomError(f"features are nested over {_DEEPEST} deep")
    if not isinstance(item, Mapping):
        members = item.tolist() if isinstance(item, np.ndarray) else list(item)
        if not isinstance(members, list):  # a 0-d array
            yield prefix[:-1], _number(prefix[:-1], members)
        elif members and isinstance(members[0], Real) and not isinstance(item, set | frozenset):
            names = _dimensions(prefix, len(members))
            yield from zip(names, map(_number, names, members), strict=True)
        else:
            # Sets are sorted, or the model would depend on how strings hash in this process.
            given = [prefix + _name(member) for member in members]
            yield from (
                (name, 1.0)
                for name in (sorted(given) if isinstance(item, set | frozenset) else given)
            )
        return
    for key, value in item.items():
        name = prefix + _name(key)
        if isinstance(value, str | bytes):
            yield name + b":" + _name(value), 1.0
        elif isinstance(value, Iterable):
            yield from _features(name + b":", value, depth + 1)
        else:
            yield name, _number(name, value)


@functools.lru_cache(64)
def _dimensions(prefix: bytes, count: int) -> list[bytes]:
    return [b"%b%d" % (prefix, dimension) for dimension in range(count)]


def _name(name: object) -> bytes:
    if isinstance(name, str):
        return encoded(name)
    if isinstance(name, bytes) and name.decode(errors="ignore").encode() == name:
        return bytes(name)
    raise TagloomError(f"a feature name must be a str or UTF-8 bytes, not {excerpt(name)}")


def _number(name: bytes, value: Any) -> float:
    number = finite_number(value)
    if number is None:
        feature = excerpt(name.decode(errors="replace"))
        raise TagloomError(
            f"the value of feature {feature} is {excerpt(value)}, not a finite number"
        )
    return number


@gil_kernel
def _read(
    items_id: int, exact: Array, cursor: Array, offsets: Array, names: Names, values: Array
) -> tuple[int, int]:
    """Returns a status, and the item at which it stopped."""
    count = at = 0
    for t in range(len(offsets) - 1):
        item = cpython.list_item(cpython.object_at(items_id), t)
        kind, cursor[0] = cpython.type_id(item), 0
        size = _size_of(item, exact)
        if size < 0:
            return _UNUSUAL, t
        if count + size > len(values):
            return _NO_ROOM, t
        for k in range(size):
            if kind == exact[DICT]:
                key, value = cpython.next_entry(item, cursor)
            else:
                key = value = (
                    cpython.list_item(item, k)
                    if kind == exact[LIST]
                    else cpython.tuple_item(item, k)
                )
            piece, is_name = cpython.utf8_of(key, exact, cursor[3:])
            at, number = write_piece(names, at, piece), 1.0
            if kind == exact[DICT]:
                piece, is_text = cpython.utf8_of(value, exact, cursor[3:])
                if is_text:
                    at = write_piece(names, write_piece(names, at, _COLON), piece)
                else:
                    number = cpython.number_of(value, exact)
            if not (is_name and math.isfinite(number)):
                return _UNUSUAL, t
            at, values[count] = end_name(names, count, at), number
            count += 1
        if at < 0:
            return _NO_ROOM, t
        offsets[t + 1] = count
    return _DONE, 0


@inline
def _size_of(item: object, exact: Array) -> int:
    kind = cpython.type_id(item)
    if kind == exact[DICT]:
        return cpython.dict_length(item)
    if kind == exact[LIST]:
        return cpython.list_length(item)
    return cpython.tuple_length(item) if kind == exact[TUPLE] else -1
