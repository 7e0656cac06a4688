"""A Numba type for any Python object: a bare pointer that passes in and out untouched."""

from typing import Any

from numba.core import types
from numba.extending import NativeValue, box, models, register_model, unbox


class PythonObject(types.Opaque):
    pass


OBJECT = PythonObject("PythonObject")
register_model(PythonObject)(models.OpaqueModel)


@unbox(PythonObject)
def borrow_argument(kind: Any, pointer: Any, context: Any) -> Any:
    return NativeValue(pointer)


@box(PythonObject)
def _hand_over_result(kind: Any, pointer: Any, context: Any) -> Any:
    return pointer
