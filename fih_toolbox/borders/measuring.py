"""The time and the peak memory of a border method, from the rows in memory to its answer."""

import functools
import time
import tracemalloc
from collections.abc import Callable
from typing import NamedTuple

from fih_toolbox.borders.task import Task
from fih_toolbox.model.arrays.sets import Sets
from fih_toolbox.model.transactions import Transactions


class Measured(NamedTuple):
    border: Sets
    seconds: float
    peak_bytes: int


def measure(task: Task, method: str) -> Measured:
    """Run the method twice, since watching its memory slows it down."""
    _load_kernels(method)
    peak = peak_bytes(lambda: task.revise(method))
    began = time.perf_counter()
    border = task.revise(method)
    return Measured(border, time.perf_counter() - began, peak)


def peak_bytes(work: Callable[[], object]) -> int:
    """The most that `work` holds at once. NumPy and numba both allocate through tracemalloc."""
    already_tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    try:
        tracemalloc.reset_peak()
        before = tracemalloc.get_traced_memory()[0]
        work()
        return tracemalloc.get_traced_memory()[1] - before
    finally:
        if not already_tracing:
            tracemalloc.stop()


@functools.cache
def _load_kernels(method: str) -> None:
    """Loading compiled code is no part of a method's cost."""
    data = Transactions.of(["abcd", "abc", "abd", "acd", "cd", "ac"])
    Task(data, 2, Sets.of([[0, 2], [0, 1, 3]])).revise(method)
