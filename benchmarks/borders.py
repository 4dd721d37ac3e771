"""Time the three border methods on large data, as whole commands. Linux and macOS only."""

import tempfile
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path

from cases import find_cases, markdown_table, write_section
from large import DEEP, measured, write_job

from fih_toolbox.borders.catalog import METHODS

CASES = (
    "5M rows",
    "T40I10D100K's shape",
    "1,000 secrets",
    "a basket of 5,000 items",
    "5M itemsets (mushroom)",
    *DEEP,
)


def rows(names: list[str], folder: Path) -> Iterator[list[str]]:
    for name in names:
        job = write_job(name, folder)
        found, _, peaks = zip(
            *(measured("border", *job, "--method", method) for method in METHODS), strict=True
        )
        assert all(one["positive"] == found[0]["positive"] for one in found), f"The methods differ on {name}."
        cells = [f"{one['seconds']:.2f} / {one['peak_bytes'] / 2**20:,.0f}" for one in found]
        yield [name, f"{found[0]['border_size']:,}", *cells, f"{max(peaks):.2f}"]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="also put the table in docs/measurements.md")
    parser.add_argument("--only", default="", metavar="TEXT", help="only the cases whose names hold this")
    arguments = parser.parse_args()
    names = [name for name in CASES if arguments.only in name]
    find_cases()  # Says so if the data is not there.
    header = ("Case", "Border", *(f"{method}, s / MiB" for method in METHODS), "Largest command, GiB")
    with tempfile.TemporaryDirectory() as folder:
        text = markdown_table(header, rows(names, Path(folder)))
    print(text)
    if arguments.write:
        write_section("borders-large", text)


if __name__ == "__main__":
    main()
