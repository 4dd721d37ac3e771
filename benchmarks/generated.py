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


def write_shuffled_sales(path, lines=20_000_000, products=12_000):
    """A shop's lines as a database dumps them: text keys and names, dates and prices, in no order."""
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.csv

    rng = np.random.default_rng(2)
    words = ["".join(rng.choice(list("abcdefghiklmnoprstu"), rng.integers(4, 9))) for _ in range(900)]
    names = pa.array([f"{' '.join(rng.choice(words, 2)).title()} {k}g" for k in range(products)])
    prices = pa.array([f"{cents / 100:.2f}" for cents in rng.integers(19, 3_000, products)])
    popularity = np.cumsum(np.arange(2, products + 2) ** -0.9)
    receipts = lines // 5
    with path.open("wb") as file:
        file.write(b"date,receipt,product,price,quantity\n")
        for _ in range(0, lines, _BLOCK):
            receipt = rng.integers(receipts, size=_BLOCK)
            product = np.searchsorted(popularity, rng.random(_BLOCK) * popularity[-1])
            columns = [
                (19_000 + receipt * 730 // receipts).astype("datetime64[D]"),
                pc.binary_join_element_wise("INV", pa.array(10_000_000 + receipt).cast(pa.string()), "-"),
                names.take(product),
                prices.take(product),
                rng.integers(1, 6, _BLOCK),
            ]
            options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
            pyarrow.csv.write_csv(pa.table(columns, list("abcde")), file, options)
