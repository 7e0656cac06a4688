"""A Numba type for any Python object: a bare pointer that passes in and out untouched."""

from typing import Any

from numba.core import types
from numba.core.typeconv import Conversion
from numba.extending import NativeValue, box, lower_cast, models, register_model, unbox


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


class _LentType(types.Opaque):
    def can_convert_to(self, context: Any, other: Any) -> Any:
        return Conversion.safe if other == OBJECT else None


LENT = _LentType("Lent")
register_model(_LentType)(models.OpaqueModel)
lower_cast(LENT, OBJECT)(lambda context, builder, source, target, pointer: pointer)


class Lent:
    """Wraps an argument of a `gil_kernel`, which then gets the object itself."""

    _numba_type_ = LENT

    def __init__(self, value: object) -> None:
        self.value = value


@unbox(_LentType)
def _borrow_value(kind: Any, lent: Any, context: Any) -> Any:
    value = context.pyapi.object_getattr_string(lent, "value")
    context.pyapi.decref(value)  # The wrapper keeps it alive through the call.
    return NativeValue(value)
