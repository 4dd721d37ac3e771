"""Time the listing of rules against mlxtend, and 50 rules, links or family secrets against 50 itemsets.

    python benchmarks/kinds.py [--only retail-88] [--write]

Times are CPU seconds, after a small run that loads the compiled code.
"""

import random
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from cases import SHARED, Case, add_case_options, find_cases, markdown_table, write_section
from mlxtend.frequent_patterns import association_rules

import fih_toolbox as fih
from fih_toolbox.gui.state.requests import FetchPage, ReadFile, RuleRows, SortedRows
from fih_toolbox.gui.worker.server import Context, Store
from fih_toolbox.mining.rules import find_rules
from fih_toolbox.model.statements import read_confidence
from fih_toolbox.projects.recipe import DataFile, Plan

LISTINGS = (("retail", 20, "0.5"), ("chess", 2557, "0.9"), ("mushroom", 2400, "0.8"))
SECRETS, FAMILY_SIZE, PAGES = 50, 4, 100


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    began = time.process_time()
    return work(), time.process_time() - began


def listing_rows() -> Iterator[list[str]]:
    """Both start from the same frequent itemsets."""
    fih.rules([list("abc")], 1, 1).to_pandas()
    for name, min_count, confidence in LISTINGS:
        frequent = fih.mine(SHARED / "data" / "benchmark" / f"{name}.dat.xz", min_count)
        given = frequent.to_pandas(), frequent.transactions
        rules, ours = timed(partial(find_rules, frequent, read_confidence(confidence)))
        _, framing = timed(rules.to_pandas)
        _, theirs = timed(partial(association_rules, *given, min_threshold=float(confidence)))
        times = (f"{seconds:.3f}" for seconds in (ours, ours + framing, theirs))
        yield [
            f"{name}-{min_count}",
            f"{len(rules):,}",
            *times,
            f"{theirs / ours:.0f}",
            f"{theirs / (ours + framing):.0f}",
        ]


def scrolling() -> str:
    """What the window's worker does for the Rules tab."""
    context, path = Context(Store()), str(SHARED / "data" / "benchmark" / "chess.dat.xz")
    plan = Plan(DataFile(path, sha256=context.answer(ReadFile(DataFile(path))).sha256), "2400")
    query = RuleRows(plan, "90%", 0, (), False)
    page, first = timed(lambda: context.answer(FetchPage(query, 0)))
    starts = random.Random(0).sample(range(page.total), PAGES)
    _, pages = timed(lambda: [context.answer(FetchPage(query, start)) for start in starts])
    _, sorting = timed(lambda: context.answer(FetchPage(SortedRows(query, 5, True), 0)))
    return (
        f"The Rules tab lists {page.total:,} rules in {first:.2f} s, fetches a page anywhere in "
        f"{1000 * pages / PAGES:.1f} ms, and sorts them by lift in {sorting:.2f} s."
    )


def hiding_row(case: Case) -> list[str]:
    """The same 50 pairs as itemsets, rules and links, and with one item of each widened to a family."""
    data, rng = case.load(), random.Random(0)
    rules = fih.rules(data, case.min_count, "30%", one_item=True)
    short = rules.take((rules.frequent.sets.lengths[rules.whole] == 2) & (rules.lifts > 1.001))
    pairs = {
        frozenset((*one.antecedent, *one.consequent)): (*one.antecedent, *one.consequent) for one in short
    }
    chosen = rng.sample(sorted(pairs.values()), min(SECRETS, len(pairs)))
    spare = sorted(set(data.transactions.names) - {item for pair in chosen for item in pair})
    families = {a: [a, *rng.sample(spare, FAMILY_SIZE - 1)] for a, _ in chosen}
    kinds: list[tuple[str, dict[str, Any]]] = [
        ("{}, {}", {}),
        ("{} -> {}", {"min_confidence": "30%"}),
        ("{} ~ {}", {"max_lift": 1}),
        ("[{}], {}", {"families": families}),
    ]
    cells = []
    for form, keywords in kinds:
        lines = [form.format(*pair) for pair in chosen]
        fih.hide(data, lines[:1], case.min_count, options={"effort": 0.01}, **keywords)
        cells.append(f"{timed(partial(fih.hide, data, lines, case.min_count, **keywords))[1]:.1f}")
    print(case.name, *cells, file=sys.stderr)
    return [f"{case.data_name}-{case.min_count}", str(len(chosen)), *cells]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_case_options(parser)
    arguments = parser.parse_args()
    cases = [
        case
        for case in find_cases(arguments.only or ["BMS", "retail-88", "T10"])
        if case.secret_count == SECRETS
    ]
    header = ["Data", "Rules", "Listed", "As a DataFrame", "mlxtend", "Times as fast", "With the DataFrame"]
    parts = [markdown_table(header, listing_rows()), scrolling()]
    parts.append(
        markdown_table(["Data", "Secrets", "Itemsets", "Rules", "Links", "Families"], map(hiding_row, cases))
    )
    print(text := "\n\n".join(parts))
    if arguments.write:
        write_section("kinds", text)


if __name__ == "__main__":
    main()
