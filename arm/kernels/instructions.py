"""Processor instructions that Numba has no name for. LLVM supplies each on every processor that lacks it."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_WORD = ir.IntType(64)
_INT = ir.IntType(32)
LANES = 16


def _address(context: Any, builder: Any, signature: Any, arguments: Any, pointee: Any) -> Any:
    """Point at `array[index]`, these being the first two arguments."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(array.data, [index]), pointee.as_pointer())


@intrinsic
def popcount(typing: Any, word: Any) -> Any:
    """Count the set bits of a 64-bit word."""
    return types.int64(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@intrinsic
def lowest_bit(typing: Any, word: Any) -> Any:
    """Return the position of the lowest set bit of a 64-bit word, or 64 if there is none."""
    defined_at_zero = ir.Constant(ir.IntType(1), 0)
    return types.int64(word), lambda context, builder, signature, arguments: builder.cttz(arguments[0], defined_at_zero)


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]` into the cache."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])  # to read, soon, as data

    return types.void(array, index), generate


@intrinsic
def word_at(typing: Any, octets: Any, index: Any) -> Any:
    """Read the eight bytes from `octets[index]` on as one little-endian word."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, _WORD), align=1)

    return types.int64(octets, index), generate


@intrinsic
def nonzero_bits(typing: Any, octets: Any, index: Any) -> Any:
    """Return a word whose bit b says whether `octets[index + b]` is not zero."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), 64)
        loaded = builder.load(_address(context, builder, signature, arguments, vector), align=1)
        return builder.bitcast(builder.icmp_unsigned("!=", loaded, vector(None)), _WORD)

    return types.int64(octets, index), generate


@intrinsic
def smaller_bits(typing: Any, values: Any, index: Any, bound: Any) -> Any:
    """Return a word whose bit b, for b below `LANES`, says whether `values[index + b] < bound`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(arguments[2].type, LANES)
        loaded = builder.load(_address(context, builder, signature, arguments, vector), align=1)
        first = builder.insert_element(vector(None), arguments[2], _INT(0))
        bounds = builder.shuffle_vector(first, first, ir.VectorType(_INT, LANES)(None))
        return builder.zext(builder.bitcast(builder.icmp_signed("<", loaded, bounds), ir.IntType(LANES)), _WORD)

    return types.int64(values, index, values.dtype), generate
