"""The kernels behind the methods of `Sets`. NumPy would need three 64-bit numbers for each item."""

from fih_toolbox.model.arrays.kernel import kernel, u64
from fih_toolbox.model.arrays.sets import Array


@kernel
def copy_runs(items: Array, starts: Array, offsets: Array, out: Array) -> None:
    """Fill each run of `out` that `offsets` marks, from its own start in `items`."""
    for run in range(len(starts)):
        source, target = u64(starts[run]), u64(offsets[run])
        for k in range(u64(offsets[run + 1] - offsets[run])):
            out[target + u64(k)] = items[source + u64(k)]


@kernel
def copy_picked(offsets: Array, items: Array, picked: Array, out_offsets: Array, out: Array) -> None:
    """`out` has one spare place, so that no entry needs a branch."""
    size = out_offsets[0] = 0
    for run in range(len(offsets) - 1):
        for k in range(u64(offsets[run]), u64(offsets[run + 1])):
            out[u64(size)] = items[k]
            size += picked[k]
        out_offsets[run + 1] = size


@kernel
def find_in_runs(starts: Array, ends: Array, items: Array, wanted: Array, out: Array) -> None:
    for run in range(len(out)):
        out[run] = -1
        for k in range(starts[run], ends[run]):
            if items[u64(k)] == wanted[run]:
                out[run] = k
                break


@kernel
def add_runs(offsets: Array, places: Array | None, values: Array, out: Array) -> None:
    """Add up each run of `values`, or of the values at each run of `places`. `out` starts at zero."""
    for run in range(len(out)):
        total = out[run]
        for k in range(u64(offsets[run]), u64(offsets[run + 1])):
            total += values[k] if places is None else values[u64(places[k])]
        out[run] = total
