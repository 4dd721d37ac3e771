"""Steps of kernels that work on many array entries at once, in the lanes of a vector register.

Rows and itemsets are short and of uneven length, so a loop over one mostly pays for mispredicting its end,
and numba does not vectorise it. These are written in LLVM's portable vector operations, which it fits to
whatever processor is at hand. They are for kernels only, on contiguous arrays.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numba
from llvmlite import ir
from llvmlite.ir import Value
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable

#: The int32 entries that one step takes.
LANES = 16
_WORDS = 4

_I32, _I64 = ir.IntType(32), ir.IntType(64)


class _Emitter:
    """Writes the instructions for vectors of one type."""

    def __init__(self, builder: ir.IRBuilder, lanes: int, entry: ir.IntType = _I32) -> None:
        self.builder, self.lanes, self.type = builder, lanes, ir.VectorType(entry, lanes)

    def call(self, name: str, result: ir.Type, *values: Value) -> Value:
        kind = ir.FunctionType(result, [value.type for value in values])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, kind, name), values)

    def address(self, array: Value, index: Value) -> Value:
        return self.builder.bitcast(self.builder.gep(array, [index]), self.type.as_pointer())

    def pick(self, vector: Value, places: list[int], other: Value | None = None) -> Value:
        """Places past the end of `vector` are in `other`."""
        return self.builder.shuffle_vector(vector, other or vector, ir.VectorType(_I32, self.lanes)(places))

    def spread(self, value: Value) -> Value:
        single = self.builder.insert_element(
            self.type(None), self.builder.trunc(value, self.type.element), _I32(0)
        )
        return self.pick(single, [0] * self.lanes)

    def load(self, array: Value, start: Value, count: Value) -> Value:
        """The lanes after `count` read no memory. They hold -1, which is the largest when unsigned."""
        values = self.address(array, start), _I32(4), self._first(count), self.type([-1] * self.lanes)
        return self.call(f"llvm.masked.load.v{self.lanes}i32.p0", self.type, *values)

    def store(self, vector: Value, array: Value, start: Value, count: Value) -> None:
        values = vector, self.address(array, start), _I32(4), self._first(count)
        self.call(f"llvm.masked.store.v{self.lanes}i32.p0", ir.VoidType(), *values)

    def ordered(self, one: Value, other: Value) -> tuple[Value, Value]:
        """The lesser and the greater in each lane, unsigned."""
        less = self.builder.icmp_unsigned("<", one, other)
        return self.builder.select(less, one, other), self.builder.select(less, other, one)

    def leading(self, flags: Value) -> Value:
        """How many lanes are true before the first that is false."""
        bits = self.builder.not_(self.builder.bitcast(flags, ir.IntType(self.lanes)))
        return self.builder.zext(self.builder.cttz(bits, cgutils.false_bit), _I64)

    def _first(self, count: Value) -> Value:
        count = self.call("llvm.smin.i64", _I64, count, _I64(self.lanes))
        return self.builder.icmp_signed("<", self.type(list(range(self.lanes))), self.spread(count))


def _step(emit: Callable[..., Value]) -> Callable[..., int]:
    """Let kernels call `emit`, which gets the builder, each array's data, and each number as an int64."""

    def typed(_context: Any, *kinds: Any) -> Any:
        def generate(context: Any, builder: ir.IRBuilder, _signature: Any, packed: Any) -> Value:
            values = [
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, numba.types.Array)
                else context.cast(builder, value, kind, numba.int64)
                for value, kind in zip(cgutils.unpack_tuple(builder, packed[0]), kinds, strict=True)
            ]
            return emit(builder, *values)

        return numba.int64(numba.types.StarArgTuple(kinds)), generate

    return intrinsic(typed)


@_step
def copy_below(
    builder: ir.IRBuilder, source: Value, start: Value, count: Value, bound: Value, out: Value, to: Value
) -> Value:
    """Copy up to `LANES` of `count` entries, and give how many of them come before one of `bound` or more.

    `out` must have room for `LANES`.
    """
    vectors = _Emitter(builder, LANES)
    entries = vectors.load(source, start, count)
    builder.store(entries, vectors.address(out, to), align=4)
    return vectors.leading(builder.icmp_unsigned("<", entries, vectors.spread(bound)))


@_step
def copy_inserting(
    builder: ir.IRBuilder, source: Value, start: Value, count: Value, extra: Value, out: Value, to: Value
) -> Value:
    """Copy `count` ascending entries with `extra` in its place among them, and give where the copy ends."""
    vectors, carried = _Emitter(builder, LANES), cgutils.alloca_once_value(builder, extra)
    total = builder.add(count, _I64(1))
    with cgutils.for_range_slice(builder, _I64(0), total, _I64(LANES)) as (done, _):
        entries = vectors.load(source, builder.add(start, done), builder.sub(count, done))
        extras = vectors.spread(builder.load(carried))
        pushed = vectors.ordered(entries, extras)[1]
        merged = vectors.ordered(entries, vectors.pick(pushed, [LANES, *range(LANES - 1)], extras))[0]
        vectors.store(merged, out, builder.add(to, done), builder.sub(total, done))
        builder.store(builder.zext(builder.extract_element(pushed, _I32(LANES - 1)), _I64), carried)
    return builder.add(to, total)


def _sorter(lanes: int) -> Callable[..., int]:
    def sort(builder: ir.IRBuilder, values: Value, start: Value, count: Value, to: Value) -> Value:
        """Sort up to `lanes` entries to `to`, with any -1 last, by Batcher's bitonic network.

        Gives how many come before the first -1 or the first that is repeated.
        """
        vectors, places = _Emitter(builder, lanes), range(lanes)
        entries = vectors.load(values, start, count)
        for level in range(lanes.bit_length() - 1):
            for flip in ((2 << level) - 1, *(1 << lower for lower in reversed(range(level)))):
                low, high = vectors.ordered(entries, vectors.pick(entries, [k ^ flip for k in places]))
                entries = vectors.pick(low, [k if k < k ^ flip else lanes + k for k in places], high)
        vectors.store(entries, values, to, count)
        following = vectors.pick(entries, [k + 1 for k in places], vectors.type([-1] * lanes))
        return vectors.leading(builder.icmp_unsigned("<", entries, following))

    return _step(sort)


sort_16, sort_64 = _sorter(16), _sorter(64)


@register_jitable
def padded_words(bits: int) -> int:
    """The length of a bitmap that `intersect` can take."""
    return -(-bits // (64 * _WORDS)) * _WORDS


@_step
def intersect(
    builder: ir.IRBuilder, covers: Value, one: Value, other: Value, to: Value, words: Value
) -> Value:
    """Write the intersection of the bitmaps that start at `one` and `other` to `to`, and count its bits."""
    vectors = _Emitter(builder, _WORDS, _I64)
    counts = cgutils.alloca_once_value(builder, vectors.type(None))
    with cgutils.for_range_slice(builder, _I64(0), words, _I64(_WORDS)) as (word, _):
        first, second, joint = (vectors.address(covers, builder.add(at, word)) for at in (one, other, to))
        both = builder.and_(builder.load(first, align=8), builder.load(second, align=8))
        builder.store(both, joint, align=8)
        bits = vectors.call(f"llvm.ctpop.v{_WORDS}i64", vectors.type, both)
        builder.store(builder.add(builder.load(counts), bits), counts)
    return vectors.call(f"llvm.vector.reduce.add.v{_WORDS}i64", _I64, builder.load(counts))


#: The bytes that `find_bytes` takes.
BYTE_LANES = 64


@_step
def find_bytes(builder: ir.IRBuilder, text: Value, start: Value, *wanted: Value) -> Value:
    """A bit for each of `BYTE_LANES` bytes, which is set if the byte is one of those wanted."""
    vectors = _Emitter(builder, BYTE_LANES, ir.IntType(8))
    found = builder.load(vectors.address(text, start), align=1)
    matches = (builder.icmp_unsigned("==", found, vectors.spread(byte)) for byte in wanted)
    return builder.bitcast(reduce(builder.or_, matches), _I64)


def _word_address(builder: ir.IRBuilder, text: Value, at: Value) -> Value:
    return builder.bitcast(builder.gep(text, [at]), _I64.as_pointer())


@_step
def word_at(builder: ir.IRBuilder, text: Value, at: Value) -> Value:
    """Eight bytes, with the first as the lowest."""
    return builder.load(_word_address(builder, text, at), align=1)


@_step
def copy_words(
    builder: ir.IRBuilder, text: Value, start: Value, count: Value, out: Value, to: Value
) -> Value:
    """Copy `count` bytes, and give where the copy ends. Both arrays need eight bytes to spare after them."""
    with cgutils.for_range_slice(builder, _I64(0), count, _I64(8)) as (done, _):
        word = builder.load(_word_address(builder, text, builder.add(start, done)), align=1)
        builder.store(word, _word_address(builder, out, builder.add(to, done)), align=1)
    return builder.add(to, count)
