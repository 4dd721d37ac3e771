"""Large data is worked on a block at a time: memory stays flat, progress moves and Ctrl-C is heard."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from fih_toolbox.model.arrays.kernel import CORES, in_parallel
from fih_toolbox.model.arrays.sets import Array
from fih_toolbox.model.progress import Progress

T = TypeVar("T")
R = TypeVar("R")

#: Is told how much of a step is done, from 0 to 1.
OnFraction = Callable[[float], None]

BLOCK_CELLS = 500_000
_FEWEST_COLUMN_CELLS = 16_384


def unreported(_share: float) -> None:
    pass


def step(progress: Progress, text: str) -> OnFraction:
    return partial(progress.report, text)


def part(report: OnFraction, start: float, end: float) -> OnFraction:
    """The report of what takes up this stretch of a step."""
    return lambda share: report(start + share * (end - start))


def spans(offsets: Array) -> list[tuple[int, int]]:
    """Consecutive stretches of the runs at these offsets, of about a block each. There is at least one."""
    cuts: Array = offsets.searchsorted(np.arange(BLOCK_CELLS, offsets[-1], BLOCK_CELLS, dtype=offsets.dtype))
    return list(pairwise([0, *sorted({*cuts.tolist(), len(offsets) - 1})]))


def in_blocks(values: Array) -> list[Array]:
    """Consecutive parts of a block each. There is at least one."""
    return np.split(values, range(BLOCK_CELLS, len(values), BLOCK_CELLS))


def column_rows(width: int) -> int:
    """The rows in a block of a table that is held by column, where each column of each block has a cost."""
    return max(BLOCK_CELLS // max(1, width), _FEWEST_COLUMN_CELLS)


def reported(jobs: Sequence[T], report: OnFraction) -> Iterator[T]:
    for done, job in enumerate(jobs):
        report(done / len(jobs))
        yield job


def streamed(function: Callable[[T], R], jobs: Sequence[T], report: OnFraction = unreported) -> Iterator[R]:
    """Like `in_parallel`, but a few jobs at a time, so that results cannot pile up before a slow taker."""
    for _, result in zip(reported(jobs, report), in_parallel(function, jobs, ahead=2 * CORES), strict=True):
        yield result


def code_type(count: int) -> type[np.integer[Any]]:
    """The smallest type that holds the codes of this many things."""
    return np.uint8 if count <= 1 << 8 else np.uint16 if count <= 1 << 16 else np.int32


def offset_type(total: int) -> type[np.integer[Any]]:
    """Half of int32's range is left free, so that sums of offsets cannot overflow."""
    return np.int32 if total < 1 << 30 else np.int64


class Growing:
    """An array that grows in place, and whose type widens with what is put in."""

    def __init__(self) -> None:
        self._bytes, self._type = bytearray(), np.dtype(np.uint8)

    def extend(self, values: Array) -> None:
        if values.itemsize > self._type.itemsize:
            self._bytes, self._type = bytearray(self.array.astype(values.dtype).data), values.dtype
        self._bytes += np.ascontiguousarray(values, self._type).data

    def cut(self, length: int) -> None:
        del self._bytes[length * self._type.itemsize :]

    @property
    def array(self) -> Array:
        """A view. The array cannot grow while one is held."""
        return np.frombuffer(self._bytes, self._type)
