"""Time the whole job on large data: `fih hide` with its defaults, then `fih verify`.

Each command runs in a process of its own, so the figures include its start-up. Linux and macOS only.
"""

import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path

from cases import markdown_table, write_section
from large import CASES, DATA, LONG, REAL, measured, write_job

JOBS = CASES | LONG
JOB_HEADER = (
    "Case",
    "Rows",
    "Support",
    "Itemsets",
    "Secrets",
    "Lost",
    "Hide (search), s",
    "Verify, s",
    "Peak, GiB",
)
ALGORITHMS = ("ma", "cbma", "hcba", "ilp", "mm1", "mm2", "wba", "inline", "exact")
ALGORITHM_CASES = (
    "5M rows",
    "1,000 secrets",
    "a basket of 5,000 items",
    "distinct dense rows",
    "5M itemsets (mushroom)",
)
TIME_LIMIT = 5


def whole_job(name, folder):
    data, *job = write_job(name, folder)
    out = data.with_stem("out")
    hidden, hiding, hiding_peak = measured("hide", data, *job, "-o", out, "--force")
    verified, verifying, verifying_peak = measured("verify", data, out, *job)
    assert verified["side_effects"] == hidden["side_effects"]
    _, threshold, secrets = JOBS[name]
    return [
        name,
        f"{hidden['transactions']:,}",
        threshold,
        *(f"{count:,}" for count in (hidden["frequent"], secrets, hidden["side_effects"])),
        f"{hiding:.1f} ({hidden['seconds']:.1f})",
        f"{verifying:.1f}",
        f"{max(hiding_peak, verifying_peak):.2f}",
    ]


def each_algorithm(name, folder):
    settings = ("--algorithms", ",".join(ALGORITHMS), "--time-limit", TIME_LIMIT)
    found, _, peak = measured("compare", *write_job(name, folder), *settings)
    cells = (
        "refused" if run["error"] else f"{run['seconds']:.1f}" + "†" * (run["status"] == "time limit")
        for run in found["runs"]
    )
    return [name, *cells, f"{peak:.2f}"]


def rows(names, measure):
    for name in names:
        if name in REAL and not DATA.is_dir():
            print(f"{name} needs the public data in ../shared/data.", file=sys.stderr)
            continue
        with tempfile.TemporaryDirectory() as folder:
            row = measure(name, Path(folder))
        print(*row, sep="  ", file=sys.stderr)
        yield row


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("wanted", nargs="*", metavar="TEXT", help="only the cases whose names hold this")
    parser.add_argument("--algorithms", action="store_true", help="time the other algorithms instead")
    parser.add_argument("--write", action="store_true", help="also put the table in docs/measurements.md")
    given = parser.parse_args()
    names = [name for name in JOBS if any(text in name for text in given.wanted)]
    if given.algorithms:
        header = ("Case", *(f"`{name}`" for name in ALGORITHMS), "Peak, GiB")
        text = markdown_table(header, rows(names or ALGORITHM_CASES, each_algorithm))
    else:
        text = markdown_table(JOB_HEADER, rows(names or JOBS, whole_job))
    print(text)
    if given.write:
        write_section("scale-algorithms" if given.algorithms else "scale", text)


if __name__ == "__main__":
    main()
