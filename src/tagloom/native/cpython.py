"""The few calls into CPython's stable C API that kernels need. All need the GIL.

Numba does not count references to these objects. A function here that returns an object gives
a new reference, or null with a Python exception set. A kernel that returns null raises it.
"""

from typing import Any

import numpy as np
from numba.core import cgutils, types
from numba.extending import intrinsic

from tagloom.core.arrays import Array
from tagloom.native.jit import inline
from tagloom.native.memory import address_of
from tagloom.native.objects import OBJECT

_SIZE, _INT = types.intp, types.int32


def _function(name: str, result: Any, *arguments: Any) -> Any:
    return types.ExternalFunction(name, result(*arguments))


drop = _function("Py_DecRef", types.none, OBJECT)  # accepts null
out_of_memory = _function("PyErr_NoMemory", OBJECT)
text_length = _function("PyUnicode_GetLength", _SIZE, OBJECT)
substring = _function("PyUnicode_Substring", OBJECT, OBJECT, _SIZE, _SIZE)
new_list = _function("PyList_New", OBJECT, _SIZE)
_as_ucs4 = _function("PyUnicode_AsUCS4", _SIZE, OBJECT, _SIZE, _SIZE, _INT)
_set_list_item = _function("PyList_SetItem", _INT, OBJECT, _SIZE, OBJECT)
_append = _function("PyList_Append", _INT, OBJECT, OBJECT)
_new_int = _function("PyLong_FromSsize_t", OBJECT, _SIZE)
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
def append_span(items: object, text: object, start: int, end: int) -> bool:
    """`items.append((text[start:end], start, end))`."""
    span = _new_tuple(3)
    done = (
        not is_null(span)
        and _put_field(span, 0, substring(text, start, end))
        and _put_field(span, 1, _new_int(start))
        and _put_field(span, 2, _new_int(end))
        and _append(items, span) == 0
    )
    drop(span)
    return done


@inline
def _put_field(fields: object, index: int, field: object) -> bool:
    return not is_null(field) and _set_tuple_item(fields, index, field) == 0
