"""How hot loops are compiled and spread over the cores."""

import contextlib
import pickle
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, event, serialize
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.cpython.unsafe.numbers import trailing_zeros as trailing_zeros
from numba.extending import intrinsic

from fih_toolbox.model.version import VERSION

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
R = TypeVar("R")

# Casts for kernels. A 64-bit literal spares a second compilation of the kernel that it is passed to, and an
# unsigned index spares the test for a negative one. To the type checker they are plain numbers.
i64: Callable[[Any], int] = np.int64  # type: ignore[assignment]
u64: Callable[[Any], int] = np.uint64  # type: ignore[assignment]
u32: Callable[[Any], int] = np.uint32  # type: ignore[assignment]
f32: Callable[[Any], float] = np.float32  # type: ignore[assignment]

CORES: int = numba.config.NUMBA_DEFAULT_NUM_THREADS
_PATIENCE_SECONDS = 0.25


class _Checksummed(CompileResultCacheImpl):
    """Damaged machine code would unpickle well enough, and then crash at every start."""

    def reduce(self, result: Any) -> tuple[bytes, int]:
        data = serialize.dumps(super().reduce(result))
        return data, zlib.crc32(data)

    def rebuild(self, target_context: Any, payload: tuple[bytes, int]) -> Any:
        data, checksum = payload
        return super().rebuild(target_context, pickle.loads(data)) if zlib.crc32(data) == checksum else None


class _MendingCache(FunctionCache):
    """A cache is only a shortcut: where a file is damaged or cannot be written, the kernel is compiled."""

    _impl_class = _Checksummed

    def _index_key(self, sig: Any, codegen: Any) -> tuple[Any, ...]:
        """After an upgrade, an unchanged kernel must not keep the old code of one that it calls."""
        return *super()._index_key(sig, codegen), VERSION

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # Unpickling damaged bytes can raise anything.
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except Exception:
            # The index is written first, and may now point to the code of an earlier version.
            with contextlib.suppress(OSError):
                Path(self._cache_file._index_path).unlink()


def kernel(function: F, counts_references: bool = True) -> F:
    """Compile `function` on first use, keep it on disk, and release the GIL while it runs.

    The disk cache watches only the file that defines the function. After editing a kernel that other
    files call, delete their `__pycache__`.
    """
    compiled = numba.njit(nogil=True, error_model="numpy", _nrt=counts_references)(function)
    with contextlib.suppress(RuntimeError):  # No folder is writable, so each process compiles.
        compiled._cache = _MendingCache(function)
    return compiled


def lean_kernel(function: F) -> F:
    """A kernel that makes and returns no array, and so needs no reference counts.

    Those are atomic, and numba leaves many in loops that pass arrays on. They can take most of the time.
    """
    return kernel(function, counts_references=False)


def inline_kernel(function: F) -> F:
    """Mark a small helper of kernels. Inlining spares the reference counting of its array arguments."""
    return numba.njit(nogil=True, error_model="numpy", inline="always")(function)


@intrinsic
def popcount(_context: Any, word: Any) -> Any:
    """The number of set bits in a uint64, as an int64. For kernels only."""

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return numba.int64(numba.uint64), emit


@intrinsic
def prefetch(_context: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]` into the cache. For kernels only."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        for_reading_data = [cgutils.int32_t(flag) for flag in (0, 3, 1)]
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *for_reading_data])
        return context.get_dummy_value()

    return numba.void(array, numba.int64), emit


def in_parallel(
    function: Callable[[T], R],
    jobs: Iterable[T],
    meanwhile: Callable[[], None] | None = None,
    ahead: int | None = None,
) -> Iterator[R]:
    """Yield `function(job)` for each job in order, working on all cores. Ctrl-C drops the waiting jobs.

    While a job keeps the caller waiting, the caller's thread runs `meanwhile` a few times a second. At most
    `ahead` jobs are started before their results are taken.
    """
    jobs = list(jobs)
    if len(jobs) == 1:
        yield function(jobs[0])
        return
    pool = ThreadPoolExecutor(CORES)
    try:
        started = (pool.submit(function, job) for job in jobs)
        futures = deque(islice(started, ahead))
        while futures:
            while meanwhile and wait([futures[0]], _PATIENCE_SECONDS).not_done:
                meanwhile()
            futures.extend(islice(started, 1))
            yield futures.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def on_compile(notify: Callable[[], None]) -> None:
    """Call `notify` whenever a kernel is compiled, as opposed to loaded from disk."""

    class Listener(event.Listener):
        def on_start(self, _event: Any) -> None:
            notify()

        def on_end(self, _event: Any) -> None:
            pass

    event.register("numba:compile", Listener())
