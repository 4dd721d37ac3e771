"""The benchmark cases in the public data beside the checkout, and the tables that are made of them."""

import csv
import functools
import re
from argparse import ArgumentParser
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import fih_toolbox as fih

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
MEASUREMENTS = ROOT / "docs" / "measurements.md"


@dataclass(frozen=True)
class Case:
    """Its name is DATA-MINCOUNT-SECRETS."""

    name: str
    data_name: str
    min_count: int
    secret_count: int
    baseline: dict[str, int]  #: The side effects of `hcba` and `wba` in the cases' own table.

    @property
    def data_path(self) -> Path:
        return SHARED / "data" / "benchmark" / f"{self.data_name}.dat.xz"

    @property
    def secrets_path(self) -> Path:
        return SHARED / "cases" / f"{self.name}.txt"

    def load(self) -> Any:
        return _load(self.data_path)


@functools.lru_cache(maxsize=1)
def _load(path: Path) -> Any:
    return fih.load(path)


def add_case_options(parser: ArgumentParser) -> None:
    only = "only the cases whose name has this text, such as chess or retail-88-10; it may be repeated"
    parser.add_argument("--only", action="append", default=[], metavar="TEXT", help=only)
    parser.add_argument("--write", action="store_true", help="also put the tables in docs/measurements.md")


def find_cases(only: Sequence[str] = ()) -> list[Case]:
    """Ends the program, saying why, if there is none."""
    table = SHARED / "cases" / "baseline.tsv"
    if not table.is_file():
        raise SystemExit(f"The benchmark needs the public data in {SHARED}, and it is not there.")
    cases = []
    for row in csv.DictReader(table.read_text().splitlines(), delimiter="\t"):
        if not only or any(text in row["case"] for text in only):
            data, min_count, secrets = row["case"].split("-")
            baseline = {name: int(row[name]) for name in ("hcba", "wba")}
            cases.append(Case(row["case"], data, int(min_count), int(secrets), baseline))
    if not cases:
        raise SystemExit(f"No case's name has {' or '.join(only)}.")
    return cases


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The first column is to the left, and the rest to the right."""
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def write_section(name: str, text: str, page: Path = MEASUREMENTS) -> None:
    """Replace what is between `<!-- name -->` and `<!-- /name -->`. Missing markers go at the page's end."""
    start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
    old, section = page.read_text(encoding="utf-8") if page.exists() else "", f"{start}\n{text}\n{end}"
    new, found = re.subn(f"{start}.*?{end}", lambda _: section, old, flags=re.DOTALL)
    page.write_text(new if found else f"{old}\n{section}\n", encoding="utf-8")
