"""What a recipient finds in an export, and what cover and leaving rows out cost.

The recipient and the drawn secrets are those of `../shared/tools`, which share no code with the toolbox.
"""

import statistics
import sys
from argparse import ArgumentParser

import numpy as np
from cases import SHARED, markdown_table, write_section

import fih_toolbox as fih

# Thresholds and seeds that cover's constants were not chosen on.
SETTINGS = [
    ("groceries.csv", 140),
    ("groceries.csv", 70),
    ("store_data.csv", 45),
    ("BreadBasket_DMS.csv", 35),
]
FIRST_SEED, FOLDS = 1000, 3
TABLE_SECRETS = [{"odor=f", "type=p"}, {"bruises=t", "habitat=d", "ring_type=p"}]


def learned_hit_rate(cases, recipient):
    """A recipient who learns a ranking from other cases, and has three guesses."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    def features(case):
        return np.column_stack([*case.suspects[1:], [len(x) for x in case.suspects.itemsets]])

    hits = 0
    for fold in range(FOLDS):
        lessons = [case for k, case in enumerate(cases) if k % FOLDS != fold]
        labels = [frozenset(x) in case.secrets for case in lessons for x in case.suspects.itemsets]
        model = HistGradientBoostingClassifier(max_iter=60, max_depth=4, l2_regularization=5, random_state=0)
        model.fit(np.vstack([features(case) for case in lessons]), labels)
        for case in cases[fold::FOLDS]:
            guesses = recipient.best(case.suspects, model.predict_proba(features(case))[:, 1], 3)
            hits += len(set(guesses) & set(case.secrets))
    return hits / (3 * len(cases))


def recipient_table(draws):
    sys.path.insert(0, str(SHARED / "tools"))
    import coverboard
    import recipient

    rows = []
    for kind in coverboard.KINDS:
        for margin in ("auto", 0):
            seeds = range(FIRST_SEED, FIRST_SEED + draws)
            cases = list(coverboard.run_cases(kind, seeds, SETTINGS, margin=margin))
            best, learned = max(coverboard.hit_rates(cases).values()), learned_hit_rate(cases, recipient)
            lost = statistics.mean(case.lost_share for case in cases)
            rows.append(
                (
                    kind,
                    "defaults" if margin else "`--margin 0`",
                    f"{best:.2f}",
                    f"{learned:.2f}",
                    f"{lost:.1%}",
                )
            )
    return markdown_table(("Secrets", "Settings", "Best of six lists", "Learned list", "Patterns lost"), rows)


def dense_table():
    data, rows = fih.load(SHARED / "data" / "benchmark" / "mushroom.dat.xz"), []
    for count in (10, 20, 50):
        secrets = SHARED / "cases" / f"mushroom-1625-{count}.txt"
        bare, covered = (fih.hide(data, secrets, 1625, margin=m).metrics.side_effects for m in (0, "auto"))
        rows.append((secrets.stem, f"{bare:,}", f"{covered:,}", f"{covered / bare:.1f}×"))
    return markdown_table(("Case", "`--margin 0`", "Defaults", "Ratio"), rows)


def rows_table():
    job, rows = fih.prepare(SHARED / "data" / "real" / "mushrooms.csv", TABLE_SECRETS, "20%"), []
    for name in ("least-loss", "ma", "hcba", "wba"):
        metrics = job.run(name).metrics
        rows.append(
            (f"`{name}`", *(f"{n:,}" for n in (metrics.rows_changed, metrics.side_effects, metrics.ghosts)))
        )
    return markdown_table(
        ("Algorithm", "Rows left out", f"Lost of {len(job.problem.ideal):,}", "Ghosts"), rows
    )


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=6, help="lists of three secrets for each setting")
    parser.add_argument("--write", action="store_true", help="put the tables in docs/measurements.md")
    arguments = parser.parse_args()
    if not SHARED.is_dir():
        sys.exit(f"Skipped: {SHARED} is not there.")
    tables = {"cover": recipient_table(arguments.draws), "cover-dense": dense_table(), "rows": rows_table()}
    for name, table in tables.items():
        print(table, end="\n\n")
        if arguments.write:
            write_section(name, table)


if __name__ == "__main__":
    main()
