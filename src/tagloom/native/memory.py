"""Memory that kernels reach without Numba unpacking arrays on every call."""

from collections.abc import Callable, Iterator
from typing import Any

import numba
import numpy as np
from numba.core import cgutils, types
from numba.extending import intrinsic

from tagloom.core.arrays import Array
from tagloom.native.jit import inline
from tagloom.native.objects import OBJECT

_malloc = types.ExternalFunction("PyMem_RawMalloc", types.intp(types.intp))
_free = types.ExternalFunction("PyMem_RawFree", types.none(types.intp))
_bytes_address = types.ExternalFunction("PyBytes_AsString", types.intp(OBJECT))


def _make_array(context: Any, builder: Any, kind: Any, address: Any, length: Any) -> Any:
    array = context.make_array(kind)(context, builder)
    item_size = context.get_constant(types.intp, kind.dtype.bitwidth // 8)
    data = builder.inttoptr(address, array.data.type)
    context.populate_array(
        array, data=data, shape=[length], strides=[item_size], itemsize=item_size, meminfo=None
    )
    return array._getvalue()


@intrinsic
def array_at(_: Any, address: Any, length: Any, dtype: Any) -> Any:
    """An array over memory that something else owns."""
    kind = types.Array(dtype.instance_type, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _make_array(context, builder, kind, args[0], args[1])

    return kind(types.intp, types.intp, dtype), generate


@intrinsic
def address_of(_: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        return builder.ptrtoint(data, cgutils.intp_t)

    return types.intp(array), generate


@inline
def allocate(n_bytes: int) -> tuple[Array]:
    """Uninitialised bytes, which the caller must `release`. Empty if memory has run out.

    The tuple is there because Numba lets no bare array out of a function that it did not count.
    """
    address = _malloc(n_bytes)
    return (array_at(address, n_bytes if address else 0, np.uint8),)


@inline
def release(block: Array) -> None:
    _free(address_of(block))


@intrinsic
def carve(_: Any, block: Any, at: Any, length: Any, dtype: Any) -> Any:
    """An array of `length` items from byte `at` of a block, and the first aligned byte after it."""
    kind = types.Array(dtype.instance_type, 1, "C")
    result = types.Tuple((kind, types.intp))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        whole, word = context.make_array(block)(context, builder, args[0]), cgutils.intp_t
        end = builder.add(args[1], builder.mul(args[2], word(kind.dtype.bitwidth // 8)))
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, end, builder.add(whole.nitems, word(1)))
        address = builder.add(builder.ptrtoint(whole.data, word), args[1])
        array = _make_array(context, builder, kind, address, args[2])
        aligned = builder.and_(builder.add(end, word(15)), word(-16))
        return context.make_tuple(builder, result, (array, aligned))

    return result(block, types.intp, types.intp, dtype), generate


@intrinsic
def copy_bytes(_: Any, target: Any, at: Any, source: Any) -> Any:
    """`target[at : at + len(source)] = source`, for arrays of bytes that do not overlap."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        to = context.make_array(target)(context, builder, args[0])
        origin = context.make_array(source)(context, builder, args[2])
        if context.enable_boundscheck:
            limit = builder.add(to.nitems, cgutils.intp_t(1))
            cgutils.do_boundscheck(context, builder, builder.add(args[1], origin.nitems), limit)
        cgutils.raw_memcpy(builder, builder.gep(to.data, [args[1]]), origin.data, origin.nitems, 1)

    return types.none(target, types.intp, source), generate


class Pinned(bytes):
    """The addresses and lengths of some arrays, which it keeps alive."""

    value: Any


class Pinner:
    """Hands nested named tuples of integers and flat arrays to kernels as one Python object.

    Python calls `pin(value)`, and the kernel gets the value back from `unpin(pinned)`. Every
    value must have the types of the prototype.
    """

    def __init__(self, prototype: Any) -> None:
        self._dtypes = [getattr(leaf, "dtype", None) for leaf in _leaves(prototype)]

        @intrinsic
        def read(_: Any, address: Any) -> Any:
            kind = numba.typeof(prototype)

            def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
                pointer = builder.inttoptr(args[0], cgutils.intp_t.as_pointer())
                words = (
                    builder.load(builder.gep(pointer, [cgutils.intp_t(i)]))
                    for i in range(2 * len(self._dtypes))
                )
                return _assemble(context, builder, kind, words)

            return kind(types.intp), generate

        self.unpin: Callable[[object], Any] = inline(lambda pinned: read(_bytes_address(pinned)))

    def pin(self, value: Any) -> Pinned:
        words: list[int] = []
        for leaf, dtype in zip(_leaves(value), self._dtypes, strict=True):
            if dtype is None:
                words.append(leaf)
            elif leaf.dtype == dtype and leaf.ndim == 1 and leaf.flags.c_contiguous:
                words += (leaf.ctypes.data, len(leaf))
            else:
                raise TypeError(f"expected a flat array of {dtype}")
        pinned = Pinned(np.array(words, np.intp).tobytes())
        pinned.value = value
        return pinned


def _leaves(value: Any) -> list[Any]:
    return (
        [leaf for part in value for leaf in _leaves(part)] if isinstance(value, tuple) else [value]
    )


def _assemble(context: Any, builder: Any, kind: Any, words: Iterator[Any]) -> Any:
    if isinstance(kind, types.Array):
        return _make_array(context, builder, kind, next(words), next(words))
    if isinstance(kind, types.BaseTuple):
        parts = [_assemble(context, builder, part, words) for part in kind]
        return context.make_tuple(builder, kind, parts)
    return context.cast(builder, next(words), types.intp, kind)
