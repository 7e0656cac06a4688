"""Items as python-crfsuite takes them, and dense vectors.

    ["a", "b"]               a and b, each with the value 1
    {"k": "v"}               k:v
    {"k": 0.5}               k, with that value; a bool counts as 0 or 1
    {"k": ["a", "b"]}        k:a and k:b; any inner item gets the prefix, to any depth
    {"k": [0.1, 0.2]}        k:0 and k:1 with those values; so does a NumPy vector

A kernel reads the first four forms straight from the objects, if their types are exactly the
built-in ones. It runs no Python code, so nothing can change under it. All else is first rewritten
into those forms, which is also where faults are found and named.
"""

import functools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np

from tagloom.core.arrays import Array
from tagloom.core.errors import TagloomError, excerpt
from tagloom.core.inputs import finite_number
from tagloom.core.limits import LARGEST_VALUE
from tagloom.features.names import Names, encoded, end_name, write_piece
from tagloom.features.source import DONE, NO_ROOM, UNUSUAL, Batch, NamedRows, tamed
from tagloom.native import cpython
from tagloom.native.cpython import DICT, EXACT_TYPES, LIST, TUPLE
from tagloom.native.jit import gil_kernel, inline, subroutine
from tagloom.native.objects import Lent

_COLON = np.frombuffer(b":", np.uint8)
_DEEPEST, _LONGEST_PREFIX = 20, 512
SCRATCH = 4 * _DEEPEST + 4 + _LONGEST_PREFIX // 4  # machine words that `read_items` needs


class Items:
    expected = "a list of dicts or of lists of feature names"
    has_transitions = True

    def __init__(self, *, ends_at_nul: bool = False) -> None:
        self.ends_at_nul = ends_at_nul  # as names do in CRFsuite
        self._room = 32  # names for each item; it grows to fit

    def named_rows(self, batch: Batch) -> tuple[NamedRows, None]:
        items, room = batch.items, self._room
        offsets, scratch = np.zeros(len(items) + 1, np.uint32), np.empty(SCRATCH, np.intp)
        while True:
            n_names = room * (len(items) + 1)
            names, values = Names.with_room(n_names, 32 * n_names), np.empty(n_names)
            status, at = _read(Lent(items), EXACT_TYPES, scratch, offsets, names, values)
            if status == DONE and self.ends_at_nul and not names.first(offsets[-1]).data.all():
                items = [_cut_at_nul(_plain(batch, k)) for k in range(len(items))]
            elif status == DONE:
                self._room = min(room, 1024)
                used = tamed(values[: offsets[-1]].copy())
                return NamedRows(offsets, names.first(offsets[-1]), used), None
            elif status == UNUSUAL:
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


def _cut_at_nul(item: dict[bytes, float]) -> dict[bytes, float]:
    cut: dict[bytes, float] = defaultdict(float)
    for name, value in item.items():
        cut[name.partition(b"\0")[0]] += max(-LARGEST_VALUE, min(value, LARGEST_VALUE))
    return dict(cut)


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
    for key, value in list(item.items()):  # Reading a value may run code that changes the item.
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
    items: object, exact: Array, scratch: Array, offsets: Array, names: Names, values: Array
) -> tuple[int, int]:
    return read_items(items, exact, scratch, offsets, names, values)


@subroutine
def read_items(
    items: object, exact: Array, scratch: Array, offsets: Array, names: Names, values: Array
) -> tuple[int, int]:
    """Read a list. Returns a status, and the item at which it stopped."""
    # The walk keeps its own stack: a container, its entries so far, a dict's cursor, its prefix.
    stack, cursor = scratch[: 4 * _DEEPEST], scratch[4 * _DEEPEST : 4 * _DEEPEST + 4]
    prefix = scratch[4 * _DEEPEST + 4 :].view(np.uint8)[:_LONGEST_PREFIX]
    prefixes = Names(prefix, names.starts)
    count = at = offsets[0] = names.starts[0] = 0
    for t in range(len(offsets) - 1):
        _expect_items(items, t, len(offsets) - 1, exact, cursor)
        item, k, cursor[0], n_prefix, top = cpython.list_item(items, t), 0, 0, 0, 0
        size = _size_of(item, exact)
        while k != size or top:
            if k == size:
                top -= 4
                item, k = cpython.object_in(stack, top), stack[top + 1]
                cursor[0], n_prefix, size = stack[top + 2], stack[top + 3], _size_of(item, exact)
                continue
            if size < 0:
                return UNUSUAL, t
            key, value = _entry(item, k, exact, cursor)
            name, is_name = cpython.utf8_of(key, exact, cursor[3:])
            k += 1
            if not cpython.is_null(value) and _is_nested(value, exact):
                cpython.note_object(stack, top, item)
                stack[top + 1] = k
                stack[top + 2], stack[top + 3] = cursor[0], n_prefix
                n_prefix = write_piece(prefixes, write_piece(prefixes, n_prefix, name), _COLON)
                item, k, cursor[0], size, top = value, 0, 0, _size_of(value, exact), top + 4
                if not is_name or n_prefix < 0 or top == len(stack):
                    return UNUSUAL, t
                continue
            if n_prefix:
                at = write_piece(names, at, prefix[:n_prefix])
            at, number = write_piece(names, at, name), 1.0
            if not cpython.is_null(value):
                text, is_text = cpython.utf8_of(value, exact, cursor[3:])
                if is_text:
                    at = write_piece(names, write_piece(names, at, _COLON), text)
                else:
                    number = cpython.number_of(value, exact)
            if not (is_name and math.isfinite(number)):
                return UNUSUAL, t
            if at < 0 or count == len(values):
                return NO_ROOM, t
            values[count] = max(-LARGEST_VALUE, min(number, LARGEST_VALUE))
            at, count = end_name(names, count, at), count + 1
        offsets[t + 1] = count
    return DONE, 0


@inline
def _expect_items(items: object, t: int, count: int, exact: Array, cursor: Array) -> None:
    """Each value is an object of its own, seldom in the cache, so fetch them an item ahead."""
    for ahead in range(t + 3 if t else 1, min(t + 4, count)):
        cpython.expect(cpython.list_item(items, ahead))
    for ahead in range(t + 1 if t else 0, min(t + 2, count)):
        item, cursor[0] = cpython.list_item(items, ahead), 0
        for k in range(_size_of(item, exact)):
            key, value = _entry(item, k, exact, cursor)
            cpython.expect(key if cpython.is_null(value) else value)


@inline
def _entry(item: object, k: int, exact: Array, cursor: Array) -> tuple[object, object]:
    """A name, and its value if the item is a dict."""
    if cpython.type_id(item) == exact[DICT]:
        return cpython.next_entry(item, cursor)
    if cpython.type_id(item) == exact[LIST]:
        return cpython.list_item(item, k), cpython.null()
    return cpython.tuple_item(item, k), cpython.null()


@inline
def _is_nested(value: object, exact: Array) -> bool:
    return cpython.type_id(value) == exact[DICT] or cpython.type_id(value) == exact[LIST]


@inline
def _size_of(item: object, exact: Array) -> int:
    kind = cpython.type_id(item)
    if kind == exact[DICT]:
        return cpython.dict_length(item)
    if kind == exact[LIST]:
        return cpython.list_length(item)
    return cpython.tuple_length(item) if kind == exact[TUPLE] else -1
