"""Time the whole job on generated till data, without and with the member number, and then a next month.

Each command runs in a process of its own, so the figures include its start-up. Linux and macOS only.
"""

import resource
import tempfile
from argparse import ArgumentParser
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from cases import markdown_table, write_section
from generated import Shape, write_baskets
from large import measured

import fih_toolbox as fih

HEADER = ("Lines", "Job", "Deleted", "Lost", "Seconds", "CPU seconds", "CPU, times the first", "Peak, GiB")
SUPPORT, SECRETS, LINES_A_VISIT, VISITS_A_MEMBER = "0.5%", 10, 8, 4


def write_tills(folder, lines):
    """Two months of the same shop, and a file of secrets."""
    visits, rng = lines // LINES_A_VISIT, np.random.default_rng(0)
    write_baskets(folder / "all.dat", Shape(2 * visits, 2_000, LINES_A_VISIT))
    data = fih.load(folder / "all.dat")
    names = pa.array([f"item {name}" for name in data.transactions.names])
    for month in (0, 1):
        rows = data.transactions.rows.between(month * visits, (month + 1) * visits)
        columns = {
            "receipt": rows.owners + month * visits,
            "member": rng.integers(visits // VISITS_A_MEMBER, size=visits)[rows.owners],
            "item": names.take(rows.items),
        }
        options = pyarrow.csv.WriteOptions(quoting_style="none")
        pyarrow.csv.write_csv(pa.table(columns), folder / f"{month}.csv", options)
    pairs = sorted(one.items for one in fih.mine(data, "0.6%") if len(one.items) == 2)
    chosen = [pairs[k] for k in rng.choice(len(pairs), SECRETS, replace=False)]
    (folder / "secrets.txt").write_text("".join(f"item {a}, item {b}\n" for a, b in chosen))
    return len(rows.items)


def rows_of(size, folder):
    lines = write_tills(folder, size)
    out = ("-o", folder / "out.csv", "--force")
    hide = ("hide", folder / "0.csv", "--sensitive", folder / "secrets.txt", "--min-support", SUPPORT, *out)
    jobs = {
        "By receipt": hide,
        "By member too": (*hide, "--columns", "member"),
        "The same, with pseudonyms and a project": (
            *hide,
            "--pseudonyms",
            "member",
            "--project",
            folder / "p.fih",
        ),
        "The next month, by `fih run`": ("run", folder / "p.fih", folder / "1.csv", *out),
    }
    first = None
    for name, command in jobs.items():
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        found, seconds, peak = measured(*command)
        cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        first = first or cpu
        counts = (f"{found[key]:,}" for key in ("items_deleted", "side_effects"))
        yield [
            f"{lines:,}",
            name,
            *counts,
            f"{seconds:.1f}",
            f"{cpu:.1f}",
            f"{cpu / first:.2f}",
            f"{peak:.2f}",
        ]


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("lines", nargs="*", type=int, default=[100_000, 5_000_000], help="about how many")
    parser.add_argument("--write", action="store_true", help="also put the table in docs/measurements.md")
    given, rows = parser.parse_args(), []
    for size in given.lines:
        with tempfile.TemporaryDirectory() as folder:
            rows += rows_of(size, Path(folder))
    text = markdown_table(HEADER, rows)
    print(text)
    if given.write:
        write_section("groupings", text)


if __name__ == "__main__":
    main()
