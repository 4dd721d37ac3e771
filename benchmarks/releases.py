"""Repeat the RSS paper's experiment, and time releases and inverse mining.

The parts `victims`, `large` and `large-synthesis` run only when picked. The last two need Linux or macOS.
"""

import statistics
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from cases import SHARED, find_cases, markdown_table, write_section
from large import measured, write_job

import fih_toolbox as fih
from fih_toolbox.model.arrays.sets import Sets
from fih_toolbox.releases.catalog import RULES
from fih_toolbox.releases.proofs import Prover

THRESHOLD = "0.5%"
ROWS = (1_000, 2_500, 5_000, 7_500, 10_000)
SECRETS = (1, 2, 3, 4, 5)
DRAWS = 20
CASES = ("BMS2-39-50", "chess-2557-50")
VICTIM_CASES = ("chess-2557-10", "mushroom-1625-10", "BMS1-51-20", "retail-88-20", "T10I4D100K-100-20")
LARGE = ("5M rows", "1,000 secrets", "5M itemsets (mushroom)")
#: The data, the threshold, and the secrets that are taken out before inverse mining.
SYNTHESES = (
    ("real/groceries.csv", "1%", None),
    (
        "real/groceries.csv",
        "1%",
        [{"whole milk", "yogurt", "other vegetables"}, {"whole milk", "rolls/buns"}],
    ),
    ("benchmark/chess.dat.xz", "90%", None),
    ("benchmark/chess.dat.xz", "2557", SHARED / "cases" / "chess-2557-20.txt"),
    ("benchmark/BMS1.dat.xz", "51", None),
)


def timed(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> tuple[Any, float]:
    began = time.perf_counter()
    return function(*arguments, **keywords), time.perf_counter() - began


def paper() -> str:
    whole = find_cases(["T10I4D100K"])[0].load().transactions
    rng, table, means = np.random.default_rng(0), [], {rule: list[float]() for rule in RULES}
    for size in ROWS:
        data = fih.load([whole.named(row) for row in whole.rows.between(0, size)])
        frequent = fih.mine(data, THRESHOLD)
        long = np.flatnonzero(frequent.sets.lengths >= 3)  # On shorter secrets the three rules are the same.
        for count in SECRETS:
            runs: dict[str, list[Any]] = {rule: [] for rule in RULES}
            for seed in range(DRAWS):
                secrets = frequent.sets.take(rng.choice(long, count, replace=False))
                job = fih.prepare(data, secrets, THRESHOLD, margin=0, seed=seed, frequent=frequent)
                for rule in RULES:
                    runs[rule].append(fih.release(job, rule, as_published=True).metrics)
            cells = [f"{size:,}", f"{len(frequent):,}", str(count)]
            for key, form, scale in (
                ("dissimilarity", ".1f", 100),
                ("side_effects", ",.0f", 1),
                ("seconds", ".1f", 1000),
            ):
                figures = {rule: statistics.mean(getattr(one, key) for one in runs[rule]) for rule in RULES}
                cells.append(" / ".join(format(scale * figure, form) for figure in figures.values()))
            for rule in RULES:
                means[rule].append(statistics.mean(one.dissimilarity for one in runs[rule]))
            if size in (ROWS[0], ROWS[-1]) and count % 2:
                table.append(cells)
    under = ", ".join(f"{rule} in {sum(mean < 0.05 for mean in means[rule])}" for rule in RULES)
    return (
        f"The first rows of T10I4D100K at {THRESHOLD}, as published. Each cell is {' / '.join(RULES)}, "
        f"as the mean of {DRAWS} draws of secrets from the frequent itemsets of three or more items.\n\n"
        + markdown_table(
            ("Rows", "Itemsets", "Secrets", "Dissimilarity, %", "Side effects", "Milliseconds"), table
        )
        + f"\n\nOf all {len(ROWS) * len(SECRETS)} settings tried, dissimilarity is under 5% for {under}."
    )


def speed_rows(folder: Path) -> Iterator[list[str]]:
    for case in find_cases(CASES):
        job = fih.prepare(case.load(), case.secrets_path, case.min_count)
        for as_published in (True, False):
            release, seconds = timed(fih.release, job, as_published=as_published)
            prover = Prover(job.problem.data, release.tree, release.counts, len(job.problem.data))
            proofs, proving = timed(prover.proofs, job.problem.secret_sets, case.min_count)
            _, saving = timed(release.save, folder / "release.json", force=True)
            counts = len(job.problem.frequent), len(release.itemsets), release.lowered.counts, len(proofs)
            yield [
                f"{case.name}, {'as published' if as_published else 'with a witness'}",
                *(f"{count:,}" for count in counts),
                *(f"{figure:.2f}" for figure in (seconds, proving, saving)),
                "" if as_published else f"{timed(job.run)[1]:.2f}",
            ]


def victim_rows() -> Iterator[list[str]]:
    for case in find_cases(VICTIM_CASES):
        default = fih.patterns(case.load(), case.secrets_path, case.min_count)
        victims = default.tree.sets.take(np.unique([walk.victim for walk in default.walks]))
        closed = fih.patterns(
            case.load(), Sets.join(default.job.problem.secret_sets, victims), case.min_count
        )
        yield [
            case.name,
            f"{len(default.provable_victims)} of {len(victims)}",
            f"{default.size:,} / {closed.size:,}",
            f"{default.lowered.mean:,.1f} / {closed.lowered.mean:,.1f}",
        ]


def large_rows(folder: Path) -> Iterator[list[str]]:
    for name in LARGE:
        job = (*write_job(name, folder), "-o", folder / "release.json", "--force")
        runs = measured("patterns", *job, "--as-published"), measured("patterns", *job)
        yield [
            name,
            f"{runs[0][0]['frequent']:,}",
            *(f"{found['released']:,} / {seconds:.1f} / {peak:.2f}" for found, seconds, peak in runs),
        ]


def large_synthesis_rows(folder: Path) -> Iterator[list[str]]:
    release, cases = folder / "release.json", find_cases(("retail-44-20", "BMS2-39-10"))
    jobs = {c.name: (c.data_path, "--sensitive", c.secrets_path, "--min-support", c.min_count) for c in cases}
    for name, job in {"5M rows": write_job("5M rows", folder), **jobs}.items():
        measured("patterns", *job, "-o", release, "--force")
        found, seconds, peak = measured("synthesize", release, "-o", folder / "synthetic.dat", "--force")
        yield [
            f"{name}, after rss",
            f"{found['released']:,}",
            f"{found['mean_error']:.3%}",
            f"{found['max_error']:.2%}",
            found["status"],
            f"{seconds:.1f}",
            f"{peak:.2f}",
        ]


def synthesis_rows(folder: Path) -> Iterator[list[str]]:
    for name, support, secrets in SYNTHESES:
        data = fih.load(SHARED / "data" / name)
        itemsets = fih.patterns(data, secrets, support).itemsets if secrets else fih.mine(data, support)
        built, building = timed(fih.synthesize, itemsets)
        _, saving = timed(built.save, folder / "synthetic.csv", force=True)
        yield [
            f"{Path(name).name.split('.')[0]} at {support}, {'after rss' if secrets else 'as mined'}",
            f"{len(itemsets):,}",
            f"{built.mean_error:.3%}",
            f"{built.max_error:.2%}",
            str(built.ghosts),
            built.status,
            f"{building + saving:.1f}",
        ]


def speed(folder: Path) -> str:
    header = "Case|Itemsets|Released|Counts lowered|Provable|rss, s|Proofs, s|Save, s|Default hiding alone, s"
    return markdown_table(header.split("|"), speed_rows(folder))


def synthesis(folder: Path) -> str:
    header = ("Release", "Itemsets", "Mean error", "Largest error", "Ghosts", "Status", "Seconds")
    return markdown_table(header, synthesis_rows(folder))


def victims(_folder: Path) -> str:
    header = ("Case", "Victims provable", "Released", "Mean drop of a lowered count")
    caption = "`rss` with a witness: by default / with every victim made a secret."
    return f"{caption}\n\n{markdown_table(header, victim_rows())}"


def large(folder: Path) -> str:
    header = ("Case", "Itemsets", "As published: released / s / GiB", "With a witness: released / s / GiB")
    return markdown_table(header, large_rows(folder))


def large_synthesis(folder: Path) -> str:
    header = ("Release", "Itemsets", "Mean error", "Largest error", "Status", "Seconds", "Peak, GiB")
    return markdown_table(header, large_synthesis_rows(folder))


def warm_up(folder: Path) -> None:
    """Load or compile every kernel, so that no figure includes that."""
    for as_published, rule in product((True, False), RULES):
        release = fih.patterns([list("abc")] * 8 + [["a"]], [set("abc")], 5, rule, as_published=as_published)
        release.to_json()
        release.save(folder / "release.json", force=True)
    fih.synthesize(release).save(folder / "synthetic.csv", force=True)


def main() -> None:
    usual: dict[str, Callable[[Path], str]] = {
        "paper": lambda _: paper(),
        "speed": speed,
        "synthesis": synthesis,
    }
    # A command's peak memory starts at this process's, so the large parts come first.
    parts = {"large": large, "large-synthesis": large_synthesis, "victims": victims, **usual}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=parts, help="only this part; it may be repeated")
    parser.add_argument("--write", action="store_true", help="also put the tables in docs/measurements.md")
    arguments = parser.parse_args()
    find_cases()  # Says so if the data is not there.
    with tempfile.TemporaryDirectory() as folder:
        warm_up(Path(folder))
        for name in sorted(arguments.only or usual, key=list(parts).index):
            text = parts[name](Path(folder))
            print(text, end="\n\n", flush=True)
            if arguments.write:
                write_section(f"releases-{name}", text)


if __name__ == "__main__":
    main()
