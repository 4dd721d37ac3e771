"""Time the whole job on large data: `fih hide` with its defaults, then `fih verify`.

    python benchmarks/scale.py [TEXT ...]

TEXT picks the cases whose names hold it. The 50-million-row case runs only when picked.
Each command runs in a process of its own, so the figures include its start-up. Linux and macOS only.
"""

import json
import lzma
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

from generated import Shape, write_baskets

DATA = Path(__file__).resolve().parents[2] / "shared/data/benchmark"
FIVE_MILLION = Shape(5_000_000, 1468, 4.07)
ONE_MILLION = Shape(1_000_000, 2398, 4.58)

DRAW = """
import sys, numpy as np, fih_toolbox as fih
found = fih.mine(sys.argv[1], sys.argv[2])
found = found.take((found.sets.lengths > 1) & (found.sets.lengths < 6))
for items, _ in found.take(np.random.default_rng(0).choice(len(found), int(sys.argv[3]), replace=False)):
    print(*items)
"""


def generated(shape):
    return partial(write_baskets, shape=shape)


def repeated(name, times):
    return lambda path: path.write_bytes(lzma.decompress((DATA / f"{name}.dat.xz").read_bytes()) * times)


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
CASES = {
    "5M rows": (generated(FIVE_MILLION), "0.1%", 20),
    "50M rows": (generated(replace(FIVE_MILLION, rows=50_000_000)), "0.1%", 20),
    "1M rows": (generated(ONE_MILLION), "0.05%", 20),
    "kosarak's shape": (generated(Shape(990_002, 41_270, 8.1, skew=1.05)), "0.2%", 20),
    "T40I10D100K's shape": (generated(Shape(100_000, 942, 39.6, 1000, 10, 0.3)), "0.6%", 20),
    "1,000 secrets": (generated(ONE_MILLION), "0.02%", 1000),
    "a basket of 5,000 items": (with_huge_basket, "0.05%", 200),
    **REAL,
}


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


def run_case(name, folder):
    _, threshold, count = CASES[name]
    data, secrets, out = (folder / file for file in ("data.dat", "secrets.txt", "out.dat"))
    # Linux starts a child's peak memory at its parent's, so the large work here has its own processes.
    subprocess.run([sys.executable, __file__, "--write", name, data], check=True)
    secrets.write_bytes(subprocess.check_output([sys.executable, "-c", DRAW, data, threshold, str(count)]))
    job = ("--sensitive", secrets, "--min-support", threshold)
    hidden, hiding, hiding_peak = measured("hide", data, *job, "-o", out, "--force")
    verified, verifying, verifying_peak = measured("verify", data, out, *job)
    assert verified["side_effects"] == hidden["side_effects"]
    print(
        f"| {name} | {hidden['transactions']:,} | {threshold} | {hidden['frequent']:,} | {count:,} "
        f"| {hidden['side_effects']:,} | {hiding:.1f} ({hidden['seconds']:.1f}) | {verifying:.1f} "
        f"| {max(hiding_peak, verifying_peak):.2f} |",
        flush=True,
    )


def main(wanted):
    print("| Case | Rows | Support | Itemsets | Secrets | Lost | Hide (search), s | Verify, s | Peak, GiB |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    for name in CASES:
        picked = any(text in name for text in wanted) if wanted else name != "50M rows"
        if picked and name in REAL and not DATA.is_dir():
            print(f"{name} needs the public data in ../shared/data.", file=sys.stderr)
        elif picked:
            with tempfile.TemporaryDirectory() as folder:
                run_case(name, Path(folder))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--write"]:
        CASES[sys.argv[2]][0](Path(sys.argv[3]))
    else:
        main(sys.argv[1:])
