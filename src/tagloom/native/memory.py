"""Raw memory for the kernels that cannot be handed their scratch arrays."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from tagloom.core.arrays import CACHE_LINE, Array
from tagloom.native.jit import inline

_malloc = types.ExternalFunction("PyMem_RawMalloc", types.intp(types.intp))
_free = types.ExternalFunction("PyMem_RawFree", types.none(types.intp))

SPARE = 16384  # bytes of its stack that a kernel may use in place of the heap


def make_array(context: Any, builder: Any, kind: Any, address: Any, *shape: Any) -> Any:
    """Emit a contiguous array that owns nothing."""
    array = context.make_array(kind)(context, builder)
    strides = [context.get_constant(types.intp, kind.dtype.bitwidth // 8)]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], length))
    data = builder.inttoptr(address, array.data.type)
    context.populate_array(
        array, data=data, shape=list(shape), strides=strides, itemsize=strides[-1], meminfo=None
    )
    return array._getvalue()


@intrinsic
def array_at(_: Any, address: Any, length: Any, dtype: Any) -> Any:
    """An array over memory that something else owns."""
    kind = types.Array(dtype.instance_type, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return make_array(context, builder, kind, args[0], args[1])

    return kind(types.intp, types.intp, dtype), generate


@intrinsic
def address_of(_: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        return builder.ptrtoint(data, cgutils.intp_t)

    return types.intp(array), generate


@intrinsic(prefer_literal=True)
def on_stack(_: Any, n_bytes: Any) -> Any:
    """A constant number of uninitialised bytes, which last until the calling function ends."""
    kind = types.Array(types.uint8, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        with builder.goto_entry_block():
            room = builder.alloca(ir.ArrayType(ir.IntType(8), n_bytes.literal_value))
        room.align = 64
        address, length = builder.ptrtoint(room, cgutils.intp_t), n_bytes.literal_value
        return make_array(context, builder, kind, address, cgutils.intp_t(length))

    return kind(n_bytes), generate


@inline
def allocate(n_bytes: int, spare: Array) -> tuple[Array]:
    """Uninitialised bytes, from `spare` if it has enough. Empty if memory has run out.

    The caller must `release` them. The tuple is there because Numba lets no bare array out of a
    function that it did not count.
    """
    address = address_of(spare) if n_bytes <= len(spare) else _malloc(n_bytes)
    return (array_at(address, n_bytes if address else 0, np.uint8),)


@inline
def release(block: Array, spare: Array) -> None:
    if address_of(block) != address_of(spare):
        _free(address_of(block))


@inline
def first_line_of(block: Array) -> int:
    """The first byte of a block that starts a cache line."""
    return -address_of(block) % CACHE_LINE


@intrinsic
def carve(_: Any, block: Any, at: Any, length: Any, dtype: Any) -> Any:
    """An array of `length` items from byte `at` of a block, and the first aligned byte after it."""
    return _carving(types.Array(dtype.instance_type, 1, "C"), block, dtype)


@intrinsic
def carve_like(_: Any, block: Any, at: Any, length: Any, example: Any) -> Any:
    """`carve`, for an array of the same type as `example`."""
    return _carving(example, block, example)


def _carving(kind: Any, block: Any, last_argument: Any) -> Any:
    result = types.Tuple((kind, types.intp))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        whole, word = context.make_array(block)(context, builder, args[0]), cgutils.intp_t
        end = builder.add(args[1], builder.mul(args[2], word(kind.dtype.bitwidth // 8)))
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, end, builder.add(whole.nitems, word(1)))
        address = builder.add(builder.ptrtoint(whole.data, word), args[1])
        array = make_array(context, builder, kind, address, args[2])
        aligned = builder.and_(builder.add(end, word(15)), word(-16))
        return context.make_tuple(builder, result, (array, aligned))

    return result(block, types.intp, types.intp, last_argument), generate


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
