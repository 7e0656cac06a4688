"""The few calls into CPython's stable C API that kernels need. All need the GIL.

Numba does not count references to these objects. A function here that returns an object gives
a new reference, or null with a Python exception set. A kernel that returns null raises it.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numba.core import cgutils, types
from numba.extending import intrinsic

from tagloom.core.arrays import Array
from tagloom.native.jit import inline
from tagloom.native.memory import address_of, array_at
from tagloom.native.objects import OBJECT
from tagloom.native.simd import prefetch

_SIZE, _INT = types.intp, types.int32


def _function(name: str, result: Any, *arguments: Any) -> Any:
    return types.ExternalFunction(name, result(*arguments))


drop = _function("Py_DecRef", types.none, OBJECT)  # accepts null
_keep = _function("Py_IncRef", types.none, OBJECT)
out_of_memory = _function("PyErr_NoMemory", OBJECT)
text_length = _function("PyUnicode_GetLength", _SIZE, OBJECT)
substring = _function("PyUnicode_Substring", OBJECT, OBJECT, _SIZE, _SIZE)
new_list = _function("PyList_New", OBJECT, _SIZE)
_as_ucs4 = _function("PyUnicode_AsUCS4", _SIZE, OBJECT, _SIZE, _SIZE, _INT)
_set_list_item = _function("PyList_SetItem", _INT, OBJECT, _SIZE, OBJECT)
_append = _function("PyList_Append", _INT, OBJECT, OBJECT)
_insert = _function("PyList_Insert", _INT, OBJECT, _SIZE, OBJECT)
_new_int = _function("PyLong_FromSsize_t", OBJECT, _SIZE)
copy_dict = _function("PyDict_Copy", OBJECT, OBJECT)
_set_dict_item = _function("PyDict_SetItem", _INT, OBJECT, OBJECT, OBJECT)
_new_float = _function("PyFloat_FromDouble", OBJECT, types.float64)
_new_tuple = _function("PyTuple_New", OBJECT, _SIZE)
_set_tuple_item = _function("PyTuple_SetItem", _INT, OBJECT, _SIZE, OBJECT)


@intrinsic
def null(_: Any) -> Any:
    return OBJECT(), lambda context, builder, signature, args: context.get_constant_null(OBJECT)


@intrinsic
def is_null(_: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return cgutils.is_null(builder, args[0])

    return types.boolean(OBJECT), generate


@inline
def copy_text(text: object, codes: Array) -> bool:
    """Fill an int32 array with the code points of a `str`."""
    return _as_ucs4(text, address_of(codes), len(codes), np.int32(0)) != 0


@inline
def put_item(items: object, index: int, item: object) -> bool:
    """Give `item` away to a slot of a new list. False if it is null."""
    return not is_null(item) and _set_list_item(items, index, item) == 0


@inline
def put_number(mapping: object, key: object, number: float) -> bool:
    """`mapping[key] = number`."""
    value = _new_float(number)
    done = not is_null(value) and _set_dict_item(mapping, key, value) == 0
    drop(value)
    return done


@inline
def insert_item(items: object, index: int, item: object) -> bool:
    """`items.insert(index, item)`, which takes `item` over. False if it is null."""
    if is_null(item):
        return False
    is_last = index >= list_length(items)  # Appending is quicker.
    done = (_append(items, item) if is_last else _insert(items, index, item)) == 0
    drop(item)
    return done


@inline
def new_span(word: object, start: int, end: int) -> object:
    """`(word, start, end)`. It takes `word` over, which may be null."""
    span = null() if is_null(word) else _new_tuple(3)
    if is_null(span):
        drop(word)
    elif not (
        _put_field(span, 0, word)
        and _put_field(span, 1, _new_int(start))
        and _put_field(span, 2, _new_int(end))
    ):
        drop(span)
        return null()
    return span


@inline
def _put_field(fields: object, index: int, field: object) -> bool:
    return not is_null(field) and _set_tuple_item(fields, index, field) == 0


# What follows only reads objects. References are borrowed, and hold while no Python code runs.

list_item = _function("PyList_GetItem", OBJECT, OBJECT, _SIZE)
list_length = _function("PyList_Size", _SIZE, OBJECT)
tuple_item = _function("PyTuple_GetItem", OBJECT, OBJECT, _SIZE)
tuple_length = _function("PyTuple_Size", _SIZE, OBJECT)
dict_length = _function("PyDict_Size", _SIZE, OBJECT)
_dict_next = _function("PyDict_Next", _INT, OBJECT, _SIZE, _SIZE, _SIZE)
_as_utf8 = _function("PyUnicode_AsUTF8AndSize", _SIZE, OBJECT, _SIZE)
_bytes_address = _function("PyBytes_AsString", _SIZE, OBJECT)
_bytes_length = _function("PyBytes_Size", _SIZE, OBJECT)
_float_value = _function("PyFloat_AsDouble", types.float64, OBJECT)
_int_value = _function("PyLong_AsDouble", types.float64, OBJECT)
_error = _function("PyErr_Occurred", OBJECT)
clear_error = _function("PyErr_Clear", types.none)

# Addresses differ between processes, so kernels take `EXACT_TYPES` as an argument.
STR, BYTES, FLOAT, INT, BOOL, DICT, LIST, TUPLE = range(8)
EXACT_TYPES = np.array(list(map(id, (str, bytes, float, int, bool, dict, list, tuple))), np.intp)
_TYPE_OFFSET = object.__basicsize__ - np.dtype(np.intp).itemsize  # The type ends every header.


@intrinsic
def object_at(_: Any, address: Any) -> Any:
    """The object whose `id` this is. The caller must keep it alive."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[0], context.get_value_type(OBJECT))

    return OBJECT(_SIZE), generate


def addresses_of(objects: Iterable[object]) -> Array:
    """A table for `object_in`. The caller must keep the objects alive."""
    return np.fromiter(map(id, objects), np.intp)


@inline
def object_in(table: Array, index: int) -> object:
    return object_at(table[index])


@inline
def note_object(table: Array, index: int, value: object) -> None:
    table[index] = id_of(value)


@inline
def share(value: object) -> object:
    """A new reference."""
    _keep(value)
    return value


@intrinsic
def id_of(_: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ptrtoint(args[0], cgutils.intp_t)

    return _SIZE(OBJECT), generate


@intrinsic
def type_id(_: Any, value: Any) -> Any:
    """`id(type(value))`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(
            cgutils.pointer_add(builder, args[0], _TYPE_OFFSET, cgutils.intp_t.as_pointer())
        )

    return _SIZE(OBJECT), generate


@inline
def expect(value: object) -> None:
    """Start to fetch an object's header, and the text that follows it in a short `str`."""
    prefetch(array_at(id_of(value), 64, np.uint8), 0)
    prefetch(array_at(id_of(value), 64, np.uint8), 56)


@inline
def next_entry(mapping: object, cursor: Array) -> tuple[object, object]:
    """A dict's next key and value. `cursor` has three or more intp, and starts as zeros."""
    at, size = address_of(cursor), cursor.itemsize
    _dict_next(mapping, at, at + size, at + 2 * size)
    return object_at(cursor[1]), object_at(cursor[2])


@inline
def utf8_of(value: object, exact_types: Array, scratch: Array) -> tuple[Array, bool]:
    """The bytes of a `str` or `bytes`, and False for anything else or a lone surrogate."""
    address = length = 0
    if type_id(value) == exact_types[STR]:
        address = _as_utf8(value, address_of(scratch))
        if address:
            length = scratch[0]
        else:
            clear_error()
    elif type_id(value) == exact_types[BYTES]:
        address, length = _bytes_address(value), _bytes_length(value)
    return array_at(address, length, np.uint8), address != 0


@inline
def number_of(value: object, exact_types: Array) -> float:
    """The value of a `float`, `int` or `bool`, and NaN for anything else or on overflow."""
    if type_id(value) == exact_types[FLOAT]:
        return _float_value(value)
    if type_id(value) == exact_types[INT] or type_id(value) == exact_types[BOOL]:
        number = _int_value(value)
        if number != -1 or is_null(_error()):
            return number
        clear_error()
    return np.nan
