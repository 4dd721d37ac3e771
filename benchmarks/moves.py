"""Compare moving items with deleting them: side effects and processor time, at the papers' settings."""

import statistics
import sys
import tempfile
import time
from argparse import ArgumentParser
from pathlib import Path

from cases import add_case_options, find_cases, markdown_table, write_section
from large import CASES, write_job

import fih_toolbox as fih

HEADER = ("Case", "Lost, deleting", "Lost, moving", "Moved", "No place", "Deleting, s", "Moving, s")


def whole_job(data, secrets, support, edit, margin, folder):
    """Read, hide, judge and export, as `fih hide` does."""
    began = time.process_time()
    result = fih.hide(data, secrets, support, edit=edit, margin=margin)
    result.to_json()
    result.save(folder / "out.dat", force=True)
    return result.metrics, time.process_time() - began


def side_by_side(name, data, secrets, support, margin, folder):
    (deleting, first), (moving, second) = (
        whole_job(data, secrets, support, edit, margin, folder) for edit in ("delete", "move")
    )
    counts = (deleting.side_effects, moving.side_effects, moving.items_moved, moving.items_deleted)
    row = [name, *(f"{count:,}" for count in counts), f"{first:.1f}", f"{second:.1f}"]
    print(*row, sep="  ", file=sys.stderr)
    return row, moving.side_effects


def main():
    parser = ArgumentParser(description=__doc__)
    add_case_options(parser)
    large = "time the large cases whose names hold this instead, such as 5M, with the default cover"
    parser.add_argument("--large", action="append", default=[], metavar="TEXT", help=large)
    given, rows, ratios = parser.parse_args(), [], []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for edit in ("delete", "move"):  # Loading compiled code is charged to neither.
            whole_job([list("abc")] * 4 + [["c"]] * 3, [("a", "b")], 4, edit, 0, folder)
        for case in (case for case in CASES if any(text in case for text in given.large)):
            data, _, secrets, _, support = write_job(case, folder)
            rows.append(side_by_side(case, data, secrets, support, "auto", folder)[0])
        for case in () if given.large else find_cases(given.only):
            row, lost = side_by_side(case.name, case.data_path, case.secrets_path, case.min_count, 0, folder)
            rows.append(row)
            if best := min(case.baseline.values()):
                ratios.append((lost + 1) / (best + 1))
    text = markdown_table(HEADER, rows)
    if ratios:
        text += (
            f"\n\nMean ratio to the better of `hcba` and `wba`: **{statistics.geometric_mean(ratios):.3f}**"
        )
    print(text)
    if given.write:
        write_section("moves-large" if given.large else "moves", text)


if __name__ == "__main__":
    main()
