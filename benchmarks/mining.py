"""Time file-to-itemsets against pyfim and rusket, side by side, each at its best.

    pip install -e ".[bench]" && python benchmarks/mining.py [--all] [NAME ...]

Each figure is the best of several runs, taken in turns, with the kernels compiled and Python's garbage
collector off. A peer's figure is its quickest reader plus its quickest miner. The peers' readers are told
the separator and may take the items for numbers, while `fih.load` works out the layout and keeps names.
pyfim gives a list of tuples, and the others flat arrays. Every miner must find the same itemsets.
"""

import gc
import lzma
import sys
import tempfile
import time
from argparse import ArgumentParser
from functools import partial
from itertools import chain
from pathlib import Path

import fim
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from large import DATA
from rusket import _rusket

import fih_toolbox as fih

LARGE = {"chess": [1600], "mushroom": [400], "retail": [10], "BMS2": [15], "T10I4D100K": [20]}
OTHERS = {
    "chess": [2557, 2000],
    "mushroom": [1625, 800],
    "retail": [88, 44, 4],
    "BMS1": [51, 36],
    "BMS2": [39, 10],
    "T10I4D100K": [100, 5],
    "kosarak25k": [125, 30],
}
# A miner that takes this many times as long as its library's quickest is not run again.
OUTCLASSED = 1.5


def split_lines(path):
    return [line.split() for line in path.read_bytes().splitlines()]


def lists_by_polars(path):
    return _polars_rows(path).to_list()


def matrix_by_polars(path):
    return _matrix(_polars_rows(path).to_arrow())


def matrix_by_arrow(path):
    lines = pyarrow.csv.read_csv(path, pyarrow.csv.ReadOptions(column_names=["line"]))["line"]
    rows = pc.split_pattern(pc.ascii_rtrim(lines, " "), " ").cast(pa.list_(pa.int32()))
    return _matrix(rows.combine_chunks())


def matrix_by_numpy(path):
    numbers = np.fromstring(path.read_bytes().rstrip().replace(b"\n", b" -1 ") + b" -1", np.int32, sep=" ")
    ends = np.flatnonzero(numbers < 0)
    offsets = np.r_[0, ends - np.arange(len(ends))].astype(np.int32)
    return offsets, numbers[numbers >= 0], int(numbers.max()) + 1


def _polars_rows(path):
    lines = pl.scan_csv(path, has_header=False, infer_schema=False)
    rows = pl.first().str.strip_chars_end().str.split(" ").cast(pl.List(pl.Int32))
    return lines.select(rows).collect(engine="streaming").to_series()


def _matrix(rows):
    items = rows.values.to_numpy()
    return rows.offsets.to_numpy().astype(np.int32), items, int(items.max()) + 1


def fingerprint(offsets, items, counts, rows):
    """A hash of each itemset with its count, in order. pyfim omits those that are in every row."""
    values = np.random.default_rng(0).integers(1 << 63, size=int(items.max()) + 1, dtype=np.uint64)
    sums = np.add.reduceat(values[items], offsets[:-1].astype(np.int64))
    return np.sort((sums + counts.astype(np.uint64))[counts < rows])


def flat_from_pyfim(found):
    offsets = np.cumsum([0, *(len(items) for items, _ in found)])
    items = np.fromiter(map(int, chain.from_iterable(items for items, _ in found)), np.int32)
    return offsets, items, np.array([count for _, count in found])


def flat_from_rusket(used, found):
    counts, offsets, items = found
    return offsets, used[items], counts


def timed(job):
    began = time.perf_counter()
    result = job()  # Freeing it is not timed.
    return time.perf_counter() - began, result


def contenders(miners, flatten, expected, rows):
    """Check a library's miners, and keep those that might be its quickest."""
    seconds = {}
    for name, miner in miners.items():
        seconds[name], found = timed(miner)
        assert np.array_equal(fingerprint(*flatten(found), rows), expected), f"{name} finds other itemsets."
    return {name: miners[name] for name in miners if seconds[name] < OUTCLASSED * min(seconds.values())}


def best_times(jobs):
    """Each job's least time. They take turns, so that a slow spell of the machine falls on all of them."""
    rounds = []
    while len(rounds) < 5 or sum(map(sum, rounds)) < 2:
        rounds.append([timed(job)[0] for job in jobs.values()])
    return dict(zip(jobs, np.min(rounds, axis=0), strict=True))


def compare(path, min_count):
    data = fih.load(path)
    found = fih.mine(data, min_count)
    numbers = np.array(found.names, np.int32)[found.sets.items]
    expected = fingerprint(found.sets.offsets, numbers, found.counts, found.transactions)
    list_readers, matrix_readers = (
        (split_lines, lists_by_polars),
        (matrix_by_arrow, matrix_by_numpy, matrix_by_polars),
    )
    lists, matrix = {reader: reader(path) for reader in list_readers}, matrix_by_numpy(path)
    for reader in matrix_readers:
        assert all(map(np.array_equal, reader(path), matrix)), f"{reader.__name__} reads other rows."

    # The kind of item that a reader gives changes pyfim's time, so its miners are timed on each.
    pyfim = {
        (reader, miner): partial(miner, rows, supp=-min_count)
        for reader, rows in lists.items()
        for miner in (fim.eclat, fim.fpgrowth)
    }
    pyfim = contenders(pyfim, flat_from_pyfim, expected, found.transactions)
    # rusket's eclat is for dense data. On sparse data it takes many seconds.
    is_dense = len(matrix[1]) > found.transactions * len(found.names) / 10
    miners = [_rusket.fpgrowth_from_csr, _rusket.eclat_from_csr] if is_dense else [_rusket.fpgrowth_from_csr]
    used, columns = np.unique(matrix[1], return_inverse=True)  # It is quicker so, and not charged for this.
    rusket = {
        miner: partial(miner, matrix[0], columns.astype(np.int32), len(used), min_count, None)
        for miner in miners
    }
    rusket = contenders(rusket, partial(flat_from_rusket, used), expected, found.transactions)

    ours = {"file": lambda: fih.mine(fih.load(path), min_count), "rows": lambda: fih.mine(data, min_count)}
    readers = {reader: partial(reader, path) for reader in (*list_readers, *matrix_readers)}
    best = best_times(ours | readers | pyfim | rusket)
    pyfim_total = min(best[reader] + best[reader, miner] for reader, miner in pyfim)
    rusket_total = min(map(best.get, matrix_readers)) + min(map(best.get, rusket))
    their_mining = min(map(best.get, pyfim | rusket))
    print(
        f"| {path.stem} | {min_count} | {len(found):,} | {best['file'] * 1e3:.1f} | {pyfim_total * 1e3:.1f} "
        f"| {rusket_total * 1e3:.1f} | **{min(pyfim_total, rusket_total) / best['file']:.1f}×** "
        f"| {best['rows'] * 1e3:.1f} | {their_mining * 1e3:.1f} | {their_mining / best['rows']:.1f}× |",
        flush=True,
    )


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these data sets")
    parser.add_argument("--all", action="store_true", help="add more settings to the five large ones")
    arguments = parser.parse_args()
    if not DATA.is_dir():
        sys.exit("The public data is not beside the checkout, in ../shared/data.")
    print(
        "| Data | Count | Itemsets | From file, ms | pyfim | rusket | Gain | Mining, ms | Best peer | Gain |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|")
    gc.disable()
    with tempfile.TemporaryDirectory() as folder:
        for name, counts in [*LARGE.items(), *(OTHERS.items() if arguments.all else ())]:
            if arguments.names and name not in arguments.names:
                continue
            path = Path(folder, f"{name}.dat")
            path.write_bytes(lzma.decompress((DATA / f"{name}.dat.xz").read_bytes()))
            for min_count in counts:
                compare(path, min_count)
                gc.collect()


if __name__ == "__main__":
    main()
