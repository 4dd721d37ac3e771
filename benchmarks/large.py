"""The large cases that several benchmarks share, and running `fih` on them. Linux and macOS only."""

import json
import lzma
import os
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from cases import SHARED
from generated import Shape, write_baskets, write_dense, write_shuffled_sales

import fih_toolbox as fih

DATA = SHARED / "data" / "benchmark"
FIVE_MILLION = Shape(5_000_000, 1468, 4.07)
ONE_MILLION = Shape(1_000_000, 2398, 4.58)


def generated(shape):
    return partial(write_baskets, shape=shape)


def repeated(name, times):
    return lambda path: path.write_bytes(lzma.decompress((DATA / f"{name}.dat.xz").read_bytes()) * times)


def write_long(path):
    from files import make

    make(path, 20_000_000)


def with_huge_basket(path):
    write_baskets(path, Shape(200_000, 6000, 8))
    with path.open("a") as file:
        print(*range(5000), file=file)


# The data, the threshold, and the number of secrets.
REAL = {
    "retail × 50": (repeated("retail", 50), "0.1%", 20),
    "BMS2 × 50": (repeated("BMS2", 50), "0.05%", 20),
    "mushroom × 100": (repeated("mushroom", 100), "20%", 20),
    "5M itemsets (mushroom)": (repeated("mushroom", 1), "300", 20),
}
# For the border methods only.
DEEP = {"10M itemsets (chess), 1,000 secrets": (repeated("chess", 1), "1200", 1000)}
# For the whole job only. The first has an order, a date, an item and a quantity on each line.
LONG = {
    "20M lines (long)": (write_long, "0.02%", 20),
    "20M lines (shuffled, with text keys)": (write_shuffled_sales, "0.02%", 20),
}
CASES = {
    "5M rows": (generated(FIVE_MILLION), "0.1%", 20),
    "50M rows": (generated(replace(FIVE_MILLION, rows=50_000_000)), "0.1%", 20),
    "1M rows": (generated(ONE_MILLION), "0.05%", 20),
    "kosarak's shape": (generated(Shape(990_002, 41_270, 8.1, skew=1.05)), "0.2%", 20),
    "T40I10D100K's shape": (generated(Shape(100_000, 942, 39.6, 1000, 10, 0.3)), "0.6%", 20),
    "1,000 secrets": (generated(ONE_MILLION), "0.02%", 1000),
    "a basket of 5,000 items": (with_huge_basket, "0.05%", 200),
    "distinct dense rows": (write_dense, "35%", 20),
    **REAL,
}
ALL_CASES = CASES | DEEP | LONG


def write_case(name, folder):
    """The case's data file, secrets file and threshold.

    Linux starts a child's peak memory at its parent's, so the writing has a process of its own.
    """
    data, secrets = folder / ("long.csv" if name in LONG else "data.dat"), folder / "secrets.txt"
    subprocess.run([sys.executable, __file__, name, data, secrets], check=True)
    return data, secrets, ALL_CASES[name][1]


def write_job(name, folder):
    """The case as a command's arguments."""
    data, secrets, threshold = write_case(name, folder)
    return data, "--sensitive", secrets, "--min-support", threshold


def measured(*arguments):
    """The command's JSON, its seconds, and its peak memory in GiB."""
    began = time.perf_counter()
    command = [sys.executable, "-m", "fih_toolbox", *map(str, arguments), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"fih {arguments[0]} failed"
    peak = usage.ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    return json.loads(output), time.perf_counter() - began, peak


def _write(name, data, secrets):
    write, threshold, count = ALL_CASES[name]
    write(Path(data))
    found = fih.mine(data, threshold)
    found = found.take((found.sets.lengths > 1) & (found.sets.lengths < 6))
    drawn = found.take(np.random.default_rng(0).choice(len(found), count, replace=False))
    separator = "," if name in LONG else " "
    Path(secrets).write_text("".join(separator.join(items) + "\n" for items, _ in drawn))


if __name__ == "__main__":
    _write(*sys.argv[1:])
