"""Processor instructions that Numba has no name for. LLVM supplies each on every processor that lacks it."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

_WORD = ir.IntType(64)
_INT = ir.IntType(32)
STRIDE = 32

intrinsic: Callable[[Callable[..., Any]], Any] = extending.intrinsic


def _address(context: Any, builder: Any, signature: Any, arguments: Any, pointee: Any, at: int = 0) -> Any:
    """Point at `array[index]`, these being the arguments from `at` on."""
    array = context.make_array(signature.args[at])(context, builder, arguments[at])
    index = context.cast(builder, arguments[at + 1], signature.args[at + 1], types.intp)
    return builder.bitcast(builder.gep(array.data, [index]), pointee.as_pointer())


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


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
def prefetch(typing: Any, address: Any) -> Any:
    """Start loading memory into the cache. Any address is safe."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = builder.inttoptr(arguments[0], ir.IntType(8).as_pointer())
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, _INT(0), _INT(3), _INT(1))  # to read, soon, as data

    return types.void(types.int64), generate


@intrinsic
def load_word(typing: Any, address: Any) -> Any:
    """Read the 64-bit word at an address."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(builder.inttoptr(arguments[0], _WORD.as_pointer()), align=1)

    return types.int64(types.int64), generate


@intrinsic
def stack_words(typing: Any) -> Any:
    """Point at 128 words on the calling function's stack."""
    return types.CPointer(types.int64)(), lambda context, builder, *_: cgutils.alloca_once(builder, _WORD, size=128)


def foreign(name: str, arguments: int) -> Any:
    """Declare a function of the running interpreter, whose arguments and result are each a word."""
    return types.ExternalFunction(name, types.int64(*[types.int64] * arguments))


@intrinsic
def nonzero_bits(typing: Any, octets: Any, index: Any) -> Any:
    """Return a word whose bit b says whether `octets[index + b]` is not zero."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), 64)
        loaded = builder.load(_address(context, builder, signature, arguments, vector), align=1)
        return builder.bitcast(builder.icmp_unsigned("!=", loaded, vector(None)), _WORD)

    return types.int64(octets, index), generate


@intrinsic
def copy_stride(typing: Any, target: Any, to: Any, source: Any, start: Any) -> Any:
    """Copy `STRIDE` bytes: two instructions, where a loop over a text's bytes would mispredict its end."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.IntType(8), STRIDE)
        loaded = builder.load(_address(context, builder, signature, arguments, vector, 2), align=1)
        builder.store(loaded, _address(context, builder, signature, arguments, vector), align=1)

    return types.void(target, to, source, start), generate


def sorting_network(lanes: int) -> Any:
    """Make a function that sorts up to `lanes` signed integers from `values[index]` on, in registers, with no branch.

    This is Batcher's bitonic network: in each round every lane meets one other, and keeps the smaller or the larger.
    """
    flags, picks = ir.VectorType(ir.IntType(1), lanes), ir.VectorType(_INT, lanes)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        bits = signature.args[0].dtype.bitwidth
        vector, suffix = ir.VectorType(ir.IntType(bits), lanes), f"v{lanes}i{bits}.p0"
        address = _address(context, builder, signature, arguments, vector)
        padding = vector([2 ** (bits - 1) - 1] * lanes)
        in_use = builder.sub(builder.shl(_WORD(1), arguments[2]), _WORD(1))
        in_use = builder.bitcast(builder.trunc(in_use, ir.IntType(lanes)), flags)
        held = _call(builder, f"llvm.masked.load.{suffix}", vector, address, _INT(1), in_use, padding)
        for level in range(lanes.bit_length() - 1):
            for flip in [(2 << level) - 1, *(1 << lower for lower in reversed(range(level)))]:
                met = builder.shuffle_vector(held, held, picks([lane ^ flip for lane in range(lanes)]))
                less = builder.icmp_signed("<", held, met)
                kept = picks([lane if lane < lane ^ flip else lanes + lane for lane in range(lanes)])
                held = builder.shuffle_vector(builder.select(less, held, met), builder.select(less, met, held), kept)
        _call(builder, f"llvm.masked.store.{suffix}", ir.VoidType(), held, address, _INT(1), in_use)

    return intrinsic(lambda typing, values, index, amount: (types.void(values, index, types.int64), generate))
