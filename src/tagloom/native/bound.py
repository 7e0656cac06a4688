"""Kernels bound to a model, for calls so small that Numba's dispatch would cost more than they do.

Numba would work out the type of every array, and unpack it, on each call. Here the arrays'
addresses are written down once, and the compiled function is called directly.
"""

from collections.abc import Callable, Iterator
from types import MethodType
from typing import Any

import numba
import numpy as np
from numba.core import cgutils, types
from numba.extending import intrinsic, models, register_model, unbox

from tagloom.native.jit import gil_kernel, inline
from tagloom.native.memory import make_array
from tagloom.native.objects import OBJECT, borrow_argument

_bytes_address = types.ExternalFunction("PyBytes_AsString", types.intp(OBJECT))


class _Pinned(bytes):
    """The addresses and shapes of some arrays, which it keeps alive."""

    value: Any


class _PinnedType(types.Opaque):
    def __init__(self, held: Any) -> None:
        self.held = held
        super().__init__(f"Pinned({held})")


register_model(_PinnedType)(models.OpaqueModel)
unbox(_PinnedType)(borrow_argument)


def bound_kernel(function: Callable[[Any, object], object]) -> Callable[[Any], Callable[..., Any]]:
    """Compile `function(pinned, argument)`, which holds the GIL and returns a Python object.

    Call the result with nested tuples of integers and contiguous arrays to get a function of
    `argument` alone. The kernel gets those tuples back from `unpin(pinned)`.
    """
    dispatcher: Any = gil_kernel(function)
    compiled: dict[tuple[Any, ...], Any] = {}

    def bind(value: Any) -> Callable[..., Any]:
        words: list[int] = []
        key: list[Any] = []
        _flatten(value, words, key)
        if (entry := compiled.get(tuple(key))) is None:
            entry = compiled[tuple(key)] = dispatcher.compile((_PinnedType(_type(value)), OBJECT))
        pinned = _Pinned(np.array(words, np.intp).tobytes())
        pinned.value = value
        return MethodType(entry, pinned)

    return bind


def _flatten(value: Any, words: list[int], key: list[Any]) -> None:
    for part in value:
        if isinstance(part, tuple):
            key.append(len(part))
            _flatten(part, words, key)
        elif not isinstance(part, np.ndarray):
            words.append(part)
        elif part.flags.c_contiguous:
            key.append(part.dtype)
            words += (part.ctypes.data, *part.shape)
        else:
            raise TypeError("only contiguous arrays can be pinned")


def _type(value: Any) -> Any:
    if isinstance(value, tuple):
        return types.BaseTuple.from_types(list(map(_type, value)), type(value))
    if isinstance(value, np.ndarray):
        return types.Array(numba.from_dtype(value.dtype), value.ndim, "C")
    return types.boolean if isinstance(value, bool) else types.int64


@intrinsic
def _as_object(_: Any, pinned: Any) -> Any:
    return OBJECT(pinned), lambda context, builder, signature, args: args[0]


@intrinsic
def _read(_: Any, pinned: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = builder.inttoptr(args[1], cgutils.intp_t.as_pointer())
        words = (builder.load(builder.gep(pointer, [cgutils.intp_t(i)])) for i in range(1 << 16))
        return _assemble(context, builder, pinned.held, words)

    return pinned.held(pinned, types.intp), generate


@inline
def unpin(pinned: Any) -> Any:
    return _read(pinned, _bytes_address(_as_object(pinned)))


def _assemble(context: Any, builder: Any, kind: Any, words: Iterator[Any]) -> Any:
    if isinstance(kind, types.Array):
        address = next(words)
        return make_array(context, builder, kind, address, *(next(words) for _ in range(kind.ndim)))
    if isinstance(kind, types.BaseTuple):
        parts = [_assemble(context, builder, part, words) for part in kind]
        return context.make_tuple(builder, kind, parts)
    return context.cast(builder, next(words), types.intp, kind)
