"""Compare `least-loss` with the better of `hcba` and `wba`, at the papers' settings."""

import statistics
import sys
from argparse import ArgumentParser

from cases import SHARED, add_case_options, find_cases, markdown_table, write_section

import fih_toolbox as fih

# Thresholds that the search's constants were not chosen on.
FRESH = {
    "chess": (2300, 2650),
    "mushroom": (1450, 2200),
    "BMS1": (48, 70),
    "BMS2": (47, 65),
    "retail": (70, 110),
    "T10I4D100K": (130, 200),
    "kosarak25k": (75, 120),
}
RIVALS = ["hcba", "wba"]


def listed_cases(only):
    for case in find_cases(only):
        yield case.name, case.load(), {"sensitive": case.secrets_path, "min_support": case.min_count}


def fresh_cases(only):
    find_cases()  # Says so if the data is absent.
    for name, thresholds in FRESH.items():
        data = fih.load(SHARED / "data" / "benchmark" / f"{name}.dat.xz")
        for min_count, secrets in zip(thresholds, (15, 40), strict=True):
            case = f"{name}-{min_count}-{secrets}"
            if not only or any(text in case for text in only):
                yield case, data, {"draw": [secrets], "repeats": 1, "min_support": min_count}


def main():
    parser = ArgumentParser(description=__doc__)
    add_case_options(parser)
    parser.add_argument("--fresh", action="store_true", help="draw new secrets at other thresholds")
    parser.add_argument(
        "--time-limit", type=float, metavar="S", help="search this long, not a count of moves"
    )
    arguments = parser.parse_args()
    rows, ratios = [], []
    for name, data, job in (fresh_cases if arguments.fresh else listed_cases)(arguments.only):
        rivals = [run["side_effects"] for run in fih.compare(data, **job, algorithms=RIVALS).runs]
        (ours,) = fih.compare(data, **job, algorithms=["least-loss"], time_limit=arguments.time_limit).runs
        ratio = (ours["side_effects"] + 1) / (min(rivals) + 1)
        ratios += [ratio] if min(rivals) else []
        counts = (f"{count:,}" for count in (*rivals, ours["side_effects"]))
        rows.append([name, *counts, f"{ratio:.2f}" if min(rivals) else "–", f"{ours['seconds']:.1f}"])
        print(*rows[-1], file=sys.stderr)
    table = markdown_table(["Case", *RIVALS, "least-loss", "Ratio", "Seconds"], rows)
    print(text := f"{table}\n\nMean ratio: **{statistics.geometric_mean(ratios or [1]):.3f}**")
    if arguments.write:
        timed = "-timed" if arguments.time_limit else ""
        write_section(f"least-loss{'-fresh' if arguments.fresh else ''}{timed}", text)


if __name__ == "__main__":
    main()
