"""Seeded basket data with planted patterns, in the shapes of the data sets in Verykios and others' slides."""

from dataclasses import dataclass

import numpy as np

from fih_toolbox.model.arrays.sets import Sets

_BLOCK = 500_000


@dataclass(frozen=True)
class Shape:
    rows: int
    items: int
    length: float
    patterns: int = 400
    pattern_length: float = 3
    skew: float = 0.8  #: The exponent of the items' Zipf distribution.


def write_baskets(path, shape, seed=0):
    """Each basket is some planted patterns, less a fifth of their items, and items drawn by popularity."""
    # Late, since the window's benchmark imports this and must stay as light as the window.
    import pyarrow as pa
    import pyarrow.compute as pc

    from fih_toolbox.model.arrays.set_ops import renumber

    rng = np.random.default_rng(seed)
    popularity = np.cumsum(np.arange(2, shape.items + 2) ** -shape.skew)
    favour = np.cumsum(rng.exponential(size=shape.patterns))

    def draw(weights, count):
        return np.searchsorted(weights, rng.random(count) * weights[-1])

    sizes = 2 + rng.poisson(shape.pattern_length - 2, shape.patterns)
    patterns = Sets.of(draw(popularity, size) for size in sizes)
    names = pa.array([str(item) for item in range(shape.items)], pa.large_string())
    with path.open("wb") as file:
        for first in range(0, shape.rows, _BLOCK):
            rows = np.arange(min(_BLOCK, shape.rows - first))
            owners = np.repeat(
                rows, rng.poisson(0.5 * shape.length / (0.8 * shape.pattern_length), len(rows))
            )
            planted = patterns.take(draw(favour, len(owners)))
            kept = rng.random(len(planted.items)) < 0.8
            loose = np.repeat(rows, 1 + rng.poisson(0.52 * shape.length - 1, len(rows)))
            owners = np.concatenate([owners[planted.owners][kept], loose])
            items = np.concatenate([planted.items[kept], draw(popularity, len(loose))])
            order = np.argsort(owners, kind="stable")
            offsets = np.searchsorted(owners[order], np.arange(len(rows) + 1))
            baskets = renumber(offsets, items[order], np.arange(shape.items))
            words = pa.LargeListArray.from_arrays(baskets.offsets, names.take(baskets.items))
            lines = pc.binary_join(words, pa.scalar(" ", names.type))
            file.write(("\n".join(lines.to_pylist()) + "\n").encode())


def write_dense(path, rows=270_000):
    """50 independent items, about half of them in each row, so that hardly two rows are equal."""
    shares = np.r_[np.linspace(0.95, 0.5, 24), np.linspace(0.45, 0.05, 26)]
    holds = np.random.default_rng(1).random((rows, len(shares))) < shares
    path.write_text("".join(" ".join(map(str, np.flatnonzero(row))) + "\n" for row in holds))
