"""Time loading, exporting and pairing each layout, on seeded data.

    python benchmarks/files.py                a million lines of each layout
    python benchmarks/files.py --large        5 million transactions; a long file has 20 million lines
    python benchmarks/files.py --baskets 50   only baskets, this many million

Each case runs in its own process, so that its peak memory is its own. An export deletes 1% of the items,
and its time includes reading the file back and checking it. Pairing is what `verify` does with the export.
"""

import argparse
import json
import multiprocessing
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from fih_toolbox import files
from fih_toolbox.files.io.xlsx import write_workbook
from fih_toolbox.model.arrays.set_ops import renumber
from fih_toolbox.model.arrays.sets import offsets_of
from fih_toolbox.model.edits import Deletions, Edits
from fih_toolbox.model.transactions import Transactions

ITEMS = 1_468
CASES = [
    ("baskets.dat", 1_000_000),
    ("baskets.csv", 1_000_000),
    ("baskets.dat.gz", 1_000_000),
    ("baskets-in-a-cell.csv", 1_000_000),
    ("baskets.jsonl", 200_000),
    ("long.csv", 1_000_000),
    ("long-quoted.csv", 1_000_000),
    ("onehot.csv", 1_000_000),
    ("table.csv", 1_000_000),
    ("table.arff", 1_000_000),
    ("long.parquet", 1_000_000),
    ("long.xlsx", 50_000),
    ("onehot-wide.csv", 10_000),
]
LARGE_CASES = [
    ("baskets.dat", 5_000_000),
    ("baskets.csv", 5_000_000),
    ("long-two-columns.csv", 20_000_000),
    ("long.csv", 20_000_000),
    ("long-two-columns.parquet", 20_000_000),
    ("onehot.csv", 5_000_000),
    ("table.csv", 5_000_000),
]


def draw_items(rng, count):
    return (ITEMS * rng.random(count, np.float32) ** 3).astype(np.int32).clip(max=ITEMS - 1)


def make_table(layout, name, rows, rng):
    if layout == "onehot":
        width, share = (5_000, 0.01) if "wide" in name else (16, 0.25)
        return pa.table({f"product {k:03}": (rng.random(rows) < share).astype(np.int8) for k in range(width)})
    if layout == "table":
        values = pa.array(["low", "middle", "high", "none"])
        return pa.table({letter: values.take(rng.integers(0, 4, rows)) for letter in "abcdefghij"})
    orders = np.sort(rng.integers(0, rows // 4, rows))
    names = pa.array([f"product {k}" for k in range(ITEMS)])
    days = (orders * 1_000 // rows).astype("datetime64[D]")
    items, quantities = names.take(draw_items(rng, rows)), rng.integers(1, 9, rows)
    table = pa.table({"order": orders, "date": days, "item": items, "quantity": quantities})
    return table.select(["order", "item"]) if "two-columns" in name else table


def make(path, rows):
    rng, layout = np.random.default_rng(1), path.name.split(".")[0].split("-")[0]
    if layout == "baskets":  # Four items a row.
        offsets = offsets_of(1 + rng.poisson(3.05, rows))
        names = tuple(sorted(f"product {k}" if path.suffix == ".csv" else str(k) for k in range(ITEMS)))
        sets = renumber(offsets, draw_items(rng, offsets[-1]), np.arange(ITEMS))
        if path.suffix == ".jsonl":
            records = ({"order": k, "items": [names[item] for item in row]} for k, row in enumerate(sets))
            path.write_text("".join(json.dumps(record) + "\n" for record in records))
        elif "in-a-cell" in path.name:
            lines = (f"{k},{';'.join(names[item] for item in row)}\n" for k, row in enumerate(sets))
            path.write_text("order,items\n" + "".join(lines))
        else:
            files.write_baskets(path, Transactions(sets, names), force=True)
        return
    table = make_table(layout, path.name, rows, rng)
    if path.suffix == ".parquet":
        pyarrow.parquet.write_table(table, path)
    elif path.suffix == ".xlsx":
        write_workbook(path, [table.column_names, *zip(*table.to_pydict().values(), strict=True)], "Sales")
    else:
        header = ",".join(table.column_names)
        if path.suffix == ".arff":
            attributes = "".join(
                f"@attribute {name} {{low,middle,high,none}}\n" for name in table.column_names
            )
            header = f"@relation bench\n{attributes}@data"
        quoting = "all_valid" if "quoted" in path.name else "none"
        with path.open("wb") as file:
            file.write(f"{header}\n".encode())
            pyarrow.csv.write_csv(
                table, file, pyarrow.csv.WriteOptions(include_header=False, quoting_style=quoting)
            )


def measure(path):
    start = time.perf_counter()
    dataset = files.load(path)
    loading = time.perf_counter() - start
    rows = dataset.transactions.rows
    gone = np.arange(0, len(rows.items), 100)
    deletions = Edits(Deletions.of(np.searchsorted(rows.offsets, gone, "right") - 1, rows.items[gone]))
    start = time.perf_counter()
    out = files.write_export(dataset, deletions, path.with_name(f"out-{path.name}"), lambda _: None).path
    exporting, start = time.perf_counter() - start, time.perf_counter()
    files.load_pair(dataset, out)
    return loading, exporting, time.perf_counter() - start


def run(path, small):
    measure(small)  # Imports, and loads the kernels.
    return *measure(path), peak_bytes()


def peak_bytes():
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def make_both(path, small, rows):
    make(small, 200)
    make(path, rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--baskets", type=int, metavar="MILLIONS")
    parser.add_argument("--large", action="store_true")
    arguments = parser.parse_args()
    cases = LARGE_CASES if arguments.large else CASES
    print("| File | Lines | MB | Load (s) | Export and read back (s) | Pair (s) | Peak memory (MiB) |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, rows in [("baskets.dat", arguments.baskets * 1_000_000)] if arguments.baskets else cases:
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as other:
            path, small = Path(folder) / name, Path(other) / name
            in_new_process(make_both, path, small, rows)
            *seconds, peak = in_new_process(run, path, small)
            size, times = path.stat().st_size / 1e6, " | ".join(f"{one:.2f}" for one in seconds)
            print(f"| {name} | {rows:,} | {size:.0f} | {times} | {peak >> 20:,} |", flush=True)


if __name__ == "__main__":
    main()
