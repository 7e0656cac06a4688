"""Short vectors for kernels, because LLVM does not vectorise loops over a few labels well.

A vector is a generic LLVM value, so the same source compiles for any CPU. It takes `+` and
`*`, and floats also `-` and `/`, with another vector or with a scalar on the right. The number of
lanes must be known at compile time, so it travels as the length of a tuple: see `lanes`.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

_INT32 = ir.IntType(32)


def lanes(count: int) -> tuple[int, ...]:
    """The argument that tells `load` and `splat` how wide a vector to make."""
    return (0,) * count


class Vector(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype = dtype
        self.count = count
        super().__init__(f"Vector({dtype}, {count})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.count))


def _address(context: Any, builder: Any, signature: Any, args: Any, count: int) -> Any:
    """A pointer to `count` items at `args[0][args[1]]`, checked when bounds checks are on."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    at = context.cast(builder, args[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        for index in (at, builder.add(at, at.type(count - 1))):
            negative = builder.icmp_signed("<", at, at.type(0))
            index = builder.select(negative, array.nitems, index)
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    element = context.get_data_type(signature.args[0].dtype)
    return builder.bitcast(
        builder.gep(array.data, [at]), ir.VectorType(element, count).as_pointer()
    )


def _permute(builder: Any, value: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(value, value, ir.VectorType(_INT32, len(order))(order))


def _as_vector(context: Any, builder: Any, value: Any, kind: Any, vector: Vector) -> Any:
    if isinstance(kind, Vector):
        return value
    scalar = context.cast(builder, value, kind, vector.dtype)
    first = builder.insert_element(context.get_value_type(vector)(ir.Undefined), scalar, _INT32(0))
    return _permute(builder, first, [0] * vector.count)


def _call(builder: Any, name: str, vector: Vector, value: Any) -> Any:
    full_name = f"llvm.{name}.v{vector.count}f{vector.dtype.bitwidth}"
    prototype = ir.FunctionType(value.type, [value.type])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, prototype, full_name), [value]
    )


@intrinsic
def load(_: Any, array: Any, at: Any, width: Any) -> Any:
    """`array[at : at + len(width)]` as a vector."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args, len(width)), align=1)

    return Vector(array.dtype, len(width))(array, at, width), generate


@intrinsic
def store(_: Any, array: Any, at: Any, vector: Any) -> Any:
    """Write a vector from `array[at]` on."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, vector.count), align=1)

    return types.none(array, at, Vector(array.dtype, vector.count)), generate


@intrinsic
def splat(_: Any, value: Any, array: Any, width: Any) -> Any:
    """A vector of the items that `array` holds, with `value` in every lane."""
    vector = Vector(array.dtype, len(width))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _as_vector(context, builder, args[0], value, vector)

    return vector(value, array, width), generate


@intrinsic
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Start to bring `array[at]` into the cache."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        pointer = builder.bitcast(_address(context, builder, signature, args, 1), cgutils.voidptr_t)
        prototype = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(builder.module, prototype, "llvm.prefetch.p0")
        builder.call(function, [pointer, _INT32(0), _INT32(3), _INT32(1)])

    return types.none(array, at), generate


def _is_whole(vector: Any) -> bool:
    return isinstance(vector.type.element, ir.IntType)


def _add(builder: Any, a: Any, b: Any) -> Any:
    return builder.add(a, b) if _is_whole(a) else builder.fadd(a, b, flags=["contract"])


def _subtract(builder: Any, a: Any, b: Any) -> Any:
    return builder.fsub(a, b, flags=["contract"])


def _multiply(builder: Any, a: Any, b: Any) -> Any:
    return builder.mul(a, b) if _is_whole(a) else builder.fmul(a, b, flags=["contract"])


def _divide(builder: Any, a: Any, b: Any) -> Any:
    return builder.fdiv(a, b)


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _smaller(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _equal(builder: Any, a: Any, b: Any) -> Any:
    return builder.zext(builder.icmp_signed("==", a, b), a.type)


def equal(a: Any, b: Any) -> Any:
    """For integers: 1 in each lane where they are equal, and 0 elsewhere."""
    raise TypeError("only kernels have vectors")


def maximum(a: Any, b: Any) -> Any:
    """The larger in each lane."""
    raise TypeError("only kernels have vectors")


def minimum(a: Any, b: Any) -> Any:
    """The smaller in each lane."""
    raise TypeError("only kernels have vectors")


def _define_binary(operation: Any, emit: Callable[[Any, Any, Any], Any]) -> None:
    def infer(a: Any, b: Any) -> Any:
        return a if isinstance(a, Vector) and (a == b or isinstance(b, types.Number)) else None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector, other = signature.args
        return emit(builder, args[0], _as_vector(context, builder, args[1], other, vector))

    type_callable(operation)(lambda _: infer)
    lower_builtin(operation, Vector, types.Any)(generate)


for _operation, _emit in {
    operator.add: _add,
    operator.iadd: _add,
    operator.sub: _subtract,
    operator.isub: _subtract,
    operator.mul: _multiply,
    operator.truediv: _divide,
    equal: _equal,
    maximum: _larger,
    minimum: _smaller,
}.items():
    _define_binary(_operation, _emit)


def _reduction(vector: Vector, emit: Callable[[Any, Any, Any], Any]) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value, half = args[0], vector.count // 2
        while half:
            low = _permute(builder, value, list(range(half)))
            value = emit(builder, low, _permute(builder, value, list(range(half, 2 * half))))
            half //= 2
        return builder.extract_element(value, _INT32(0))

    return vector.dtype(vector), generate


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes."""
    return _reduction(vector, _add)


@intrinsic
def largest(_: Any, vector: Any) -> Any:
    """The largest lane."""
    return _reduction(vector, _larger)


@intrinsic(prefer_literal=True)
def shuffle(_: Any, vector: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """The lanes a, b, c and d, which must be constants."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _permute(builder, args[0], [lane.literal_value for lane in (a, b, c, d)])

    return Vector(vector.dtype, 4)(vector, a, b, c, d), generate


def _comparison(vector: Vector, other: Any, relation: str) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        is_float = isinstance(vector.dtype, types.Float)
        compare = builder.fcmp_ordered if is_float else builder.icmp_signed
        holds = compare(relation, args[0], _as_vector(context, builder, args[1], other, vector))
        return builder.zext(builder.bitcast(holds, ir.IntType(vector.count)), ir.IntType(64))

    return types.int64(vector, other), generate


@intrinsic
def equal_bits(_: Any, vector: Any, other: Any) -> Any:
    """An integer with bit i set where lane i equals `other`."""
    return _comparison(vector, other, "==")


@intrinsic
def greater_bits(_: Any, vector: Any, other: Any) -> Any:
    """An integer with bit i set where lane i exceeds `other`."""
    return _comparison(vector, other, ">")


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The number of the lowest bit that is set."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), generate


@intrinsic
def sqrt(_: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, "sqrt", vector, args[0])

    return vector(vector), generate


@intrinsic
def exp(_: Any, vector: Any) -> Any:
    """e**x in each lane, for x <= 0. Results near the smallest normal float become 0."""
    width = vector.dtype.bitwidth
    fraction_bits, bias, degree, floor = (
        (23, 127, 7, -80.0) if width == 32 else (52, 1023, 13, -700.0)
    )

    # e**x = 2**k · e**r, with k = round(x / ln 2) and r = x − k·ln 2, and a Taylor series for e**r.
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        x = args[0]
        integers = ir.VectorType(ir.IntType(width), vector.count)

        def real(value: float) -> Any:
            return x.type([value] * vector.count)

        # Adding this leaves k + bias in the low bits of the fraction.
        rounder = real(1.5 * 2**fraction_bits + bias)
        shifted = builder.fadd(builder.fmul(x, real(1 / math.log(2))), rounder)
        k = builder.fsub(shifted, rounder)
        r = x
        for part in (0.693359375, -2.1219444005469058e-4):  # ln 2; k times the first is exact
            r = _subtract(builder, r, _multiply(builder, k, real(part)))
        series = real(1 / math.factorial(degree))
        for power in reversed(range(degree)):
            series = _add(builder, _multiply(builder, series, r), real(1 / math.factorial(power)))
        exponent = builder.shl(
            builder.bitcast(shifted, integers), integers([fraction_bits] * vector.count)
        )
        result = builder.fmul(series, builder.bitcast(exponent, x.type))
        return builder.select(builder.fcmp_ordered(">", x, real(floor)), result, real(0.0))

    return vector(vector), generate
