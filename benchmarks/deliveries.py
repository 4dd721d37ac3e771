"""What a recipient finds in a project's deliveries joined, against one delivery of the same data.

The recipient and the drawn secrets are those of `../shared/tools`, which share no code with the toolbox.
"""

import math
import statistics
import sys
import tempfile
from argparse import ArgumentParser
from collections import Counter
from itertools import combinations
from pathlib import Path

import pandas as pd
from cases import SHARED, markdown_table, write_section

import fih_toolbox as fih

REAL, SHARE, GUESSES = SHARED / "data" / "real", 0.01, 3
HEADER = ("Data", "Secrets", "One file", "Joined", "Never frequent", "Lost, one file", "Lost, joined")
RULE_LIMITS = {"Bread Basket, 5 months": 0.5, "groceries, 6 parts": 0.35}


def visits_by_month(lines, keys, item, dates):
    months = (month for _, month in lines.groupby(dates.dt.to_period("M")))
    return [list(month.groupby(keys)[item].agg(frozenset)) for month in months]


def monthly_data(coverboard):
    members = pd.read_csv(REAL / "Groceries_dataset.csv")
    dates = pd.to_datetime(members.Date, dayfirst=True)
    year = visits_by_month(members, ["Member_number", "Date"], "itemDescription", dates)[-12:]
    bakery = pd.read_csv(REAL / "BreadBasket_DMS.csv").query("Item != 'NONE'")
    winter = visits_by_month(bakery, "Transaction", "Item", pd.to_datetime(bakery.Date, dayfirst=True))[1:-1]
    undated = coverboard.read("groceries.csv")
    parts = [undated[len(undated) * k // 6 : len(undated) * (k + 1) // 6] for k in range(6)]
    return {
        "Groceries_dataset, 12 months": year,
        "Bread Basket, 5 months": winter,
        "groceries, 6 parts": parts,
    }


def deliver(months, secrets, folder, **keywords):
    """Each month as the recipient reads it."""
    paths = [folder / f"{k:02}.csv" for k in range(len(months))]
    for k, (path, rows) in enumerate(zip(paths, months, strict=True)):
        lines = [(f"{k}-{number}", item) for number, row in enumerate(rows) for item in sorted(row)]
        pd.DataFrame(lines, columns=["receipt", "item"]).to_csv(path, index=False)
    (out := folder / "out").mkdir()
    first = fih.hide(paths[0], secrets, SHARE, allow_infrequent=True, **keywords)
    first.save(out / "00.csv", project=folder / "p.fih")
    fih.run(folder / "p.fih", paths[1:], out)
    return [
        list(pd.read_csv(path).groupby("receipt")["item"].agg(frozenset)) for path in sorted(out.iterdir())
    ]


def never_frequent(months):
    """The commonest pairs among those that reached the threshold in no month."""
    counts = [Counter(pair for row in rows for pair in combinations(sorted(row), 2)) for rows in months]
    seen = {
        pair
        for rows, found in zip(months, counts, strict=True)
        for pair, count in found.items()
        if count >= SHARE * len(rows)
    }
    rest = [pair for pair, _ in sum(counts, Counter()).most_common() if pair not in seen]
    return set(map(frozenset, rest[:GUESSES]))


def table_row(name, months, kind, draws, coverboard, recipient):
    rows = [row for month in months for row in month]
    level = math.ceil(SHARE * len(rows))
    frequent = {frozenset(x): count for x, count in recipient.mine(rows, level).items()}
    pairs = {frozenset(x): count for x, count in recipient.mine(rows, level // 2).items() if len(x) < 3}
    sold = frozenset().union(*months[0])  # A project's first file must have the secrets' items.
    single, joined, hits = [], [], 0

    def case(shared, secrets):
        ideal = {x for x in frequent if not any(secret <= x for secret in secrets)}
        lost = ideal - set(map(frozenset, recipient.mine(shared, level)))
        return coverboard.Case(name, kind, secrets, recipient.suspects(shared, level), len(lost) / len(ideal))

    for seed in range(draws):
        # Few pairs are frequent in some of these files, so the top fifth is of those from half the threshold.
        choices = {x: count for x, count in (pairs if kind == "popular" else frequent).items() if x <= sold}
        secrets = coverboard.draw(choices, len(rows), kind, seed)
        whole = fih.hide(list(map(sorted, rows)), list(map(set, secrets)), SHARE, allow_infrequent=True)
        single.append(case(list(map(frozenset, whole.sanitized())), secrets))
        with tempfile.TemporaryDirectory() as folder:
            received = deliver(months, list(map(set, secrets)), Path(folder))
        joined.append(case([row for month in received for row in month], secrets))
        hits += len(never_frequent(received) & set(secrets))
    rates = [coverboard.hit_rates(cases) for cases in (single, joined)]
    found = (*(max(one.values()) for one in rates), hits / (GUESSES * draws))
    lost = (statistics.mean(case.lost_share for case in cases) for cases in (single, joined))
    return name, kind, *(f"{rate:.2f}" for rate in found), *(f"{share:.1%}" for share in lost)


def confidences(rows):
    """Of each rule between two items that are together in half the minimum support or more."""
    rules = fih.rules(list(map(sorted, rows)), SHARE / 2, "1%").to_pandas()
    rules = rules[rules.antecedents.map(len) + rules.consequents.map(len) == 2]
    sides = zip(rules.antecedents, rules.consequents, strict=True)
    return dict(zip(((*left, *right) for left, right in sides), rules.confidence, strict=True))


def rule_ranks(months, limit, draws):
    """Each secret rule's place, by its joined confidence, among the rules that never reached the limit."""
    whole, first = confidences([row for month in months for row in month]), confidences(months[0])
    for rule in sorted(rule for rule in first if whole.get(rule, 0) >= limit)[:draws]:
        with tempfile.TemporaryDirectory() as folder:
            received = deliver(months, ['"{}" -> "{}"'.format(*rule)], Path(folder), min_confidence=limit)
        seen = {one for rows in received for one, value in confidences(rows).items() if value >= limit}
        joined = confidences([row for month in received for row in month])
        yield sum(value >= joined.get(rule, 0) for one, value in joined.items() if one not in seen)


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=10, help="lists of three secrets for each row")
    parser.add_argument("--write", action="store_true", help="put the table in docs/measurements.md")
    arguments = parser.parse_args()
    if not SHARED.is_dir():
        sys.exit(f"Skipped: {SHARED} is not there.")
    sys.path.insert(0, str(SHARED / "tools"))
    import coverboard
    import recipient

    data = monthly_data(coverboard)
    rows = [
        table_row(name, months, kind, arguments.draws, coverboard, recipient)
        for name, months in data.items()
        for kind in ("popular", "random")
    ]
    ranks = [
        rank for name, limit in RULE_LIMITS.items() for rank in rule_ranks(data[name], limit, arguments.draws)
    ]
    text = markdown_table(HEADER, rows) + (
        f"\n\nOf {len(ranks)} secret rules, each in a project of its own, {ranks.count(1)} came first "
        f"among those that never reached the limit. The median place was {statistics.median(ranks):g}."
    )
    print(text)
    if arguments.write:
        write_section("joined", text)


if __name__ == "__main__":
    main()
