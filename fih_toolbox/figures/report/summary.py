"""The report's first page, for a manager. Every list is capped, so that it is one page for any run."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fih_toolbox.api.release import Release
from fih_toolbox.api.result import Result
from fih_toolbox.evaluation.findings import Exposure
from fih_toolbox.figures.charts.data_charts import most_exposed_first
from fih_toolbox.figures.report.document import Block, Heading, Paragraph, TextTable, Tiles
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.phrases import counted, listed
from fih_toolbox.model.sets import Array

_MOST_SECRETS, _LONGEST_NAME = 6, 70
_NOT_ANONYMOUS = (
    "This is not anonymisation. Someone who holds the original, or two different releases, sees what changed."
)


def summary(
    run: Result | Release, exposure: Exposure | None, leaving: Sequence[str], left_behind: Sequence[str]
) -> Iterator[Block]:
    """`exposure` is None for a release."""
    yield _tiles(run)
    yield from _hidden(run)
    yield from _cost(run)
    yield Heading("What can still be learned")
    if isinstance(run, Release):
        yield from _bullets([finding.text for finding in run.findings()], 4, "finding")
    elif exposure:
        yield from _exposure(exposure)
    yield Paragraph(_NOT_ANONYMOUS, bullet=True)
    yield Heading("Which columns leave")
    if isinstance(run, Release):
        yield Paragraph("None. No row is shared: only patterns, their counts and the number of transactions.")
    elif not leaving:
        yield Paragraph(
            "The data has no columns besides its items. Each transaction leaves as a list of items."
        )
    else:
        yield Paragraph(f"These leave: {listed(leaving, 12)}.", most_lines=3)
        stay = f"These stay behind: {listed(left_behind, 12)}." if left_behind else "No column stays behind."
        yield Paragraph(stay, most_lines=2)


def commonest_first(run: Result | Release) -> Array:
    return np.argsort(-run.job.problem.secret_supports, kind="stable")


def commonest_lost(run: Result | Release, most: int) -> Itemsets:
    """The first few of `run.lost`, without sorting what may be millions."""
    ideal, places = run.job.problem.ideal, np.flatnonzero(run.outcome.is_lost)
    counts = ideal.counts[places]
    least = np.partition(counts, -most)[-most] if len(places) > most else 0
    return ideal.take(places[counts >= least]).by_support(most)


def _tiles(run: Result | Release) -> Tiles:
    problem, metrics = run.job.problem, run.metrics
    secrets, others = len(problem.secrets), len(problem.ideal)
    deducible = len(run.provable) if isinstance(run, Release) else 0
    return Tiles(
        (
            (f"{deducible:,} of {secrets:,}", "secrets can still be deduced")
            if deducible
            else (f"{secrets - metrics.hiding_failures:,} of {secrets:,}", "secrets hidden"),
            (f"{metrics.side_effects:,}", f"of {counted(others, 'other pattern')} lost"),
            (f"{len(run.itemsets):,}", "patterns released")
            if isinstance(run, Release)
            else (f"{metrics.rows_changed:,}", f"of {counted(len(problem.data), 'transaction')} changed"),
        )
    )


def _hidden(run: Result | Release) -> Iterator[Block]:
    problem = run.job.problem
    after = ["not listed"] * len(problem.secrets)
    if isinstance(run, Result):
        after = [f"{count:,}" for count in run.outcome.secret_supports.tolist()]
    yield Heading("What is hidden")
    promise = (
        "No secret is in the released list of patterns, nor is any pattern that holds one."
        if isinstance(run, Release)
        else f"Each secret is now in fewer than {problem.hide_below:,}, so mining there misses it."
    )
    yield Paragraph(
        f"A pattern is a set of items that occur together in at least {problem.min_count:,} of the "
        f"{counted(len(problem.data), 'transaction')}. {promise}"
    )
    rows = tuple(
        (problem.data.describe(problem.secret_sets[k]), f"{problem.secret_supports[k]:,}", after[k])
        for k in commonest_first(run)[:_MOST_SECRETS]
    )
    yield TextTable(("Secret", "Transactions before", "After"), rows, (6, 2, 1), (1, 2), most_lines=1)
    if len(after) > len(rows):
        yield Paragraph(f"And {len(after) - len(rows):,} more, listed at the end.")


def _cost(run: Result | Release) -> Iterator[Block]:
    problem, metrics = run.job.problem, run.metrics
    data = problem.data
    yield Heading("What it cost")
    if metrics.side_effects:
        worst, others = (
            data.describe(commonest_lost(run, 1).sets[0]),
            counted(len(problem.ideal), "other pattern"),
        )
        lost = f"Lost: {metrics.side_effects:,} of {others}. The commonest is {worst}."
    else:
        lost = "No other pattern is lost."
    yield Paragraph(lost, bullet=True, most_lines=2)
    if run.lost_keeps:
        names = listed(("{" + ", ".join(items) + "}" for items in run.lost_keeps), 3)
        yield Paragraph(f"Asked to be kept, and lost all the same: {names}.", bullet=True, most_lines=2)
    if isinstance(run, Result) and len(run.deletions):
        losses = np.bincount(run.deletions.items)
        yield Paragraph(
            f"Deleted: {len(run.deletions):,} of {counted(data.occurrences, 'item')} "
            f"({len(run.deletions) / data.occurrences:.2%}). Nothing is added. "
            f"The item that loses most is {_shortened(data.labels[losses.argmax()])}, with {losses.max():,}.",
            bullet=True,
            most_lines=2,
        )


def _exposure(exposure: Exposure) -> Iterator[Paragraph]:
    """The secrets nearest the threshold. Their ranks by lift are only summed up here."""
    secrets = most_exposed_first(exposure)
    brief = (replace(one, label=_shortened(one.label), lift_rank=None) for one in secrets)
    yield from _bullets([one.sentence(exposure.min_count) for one in brief], 3, "secret")
    marked = sum(one.lift_rank * 10 <= (one.lift_peers or 0) for one in secrets if one.lift_rank)
    if marked:
        yield Paragraph(
            f"A careful analyst may notice {counted(marked, 'secret')} for another reason: the items now "
            "occur together less, for how common they are, than in nine in ten similar sets of items.",
            bullet=True,
        )
    yield from _bullets([finding.text for finding in exposure.edit_findings()], 2, "trace")


def _shortened(name: str) -> str:
    """A long name must not push the facts out of its sentence."""
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


def _bullets(sentences: Sequence[str], most: int, noun: str) -> Iterator[Paragraph]:
    for sentence in sentences[:most]:
        yield Paragraph(sentence, bullet=True, most_lines=3)
    if len(sentences) > most:
        yield Paragraph(
            f"The later pages tell of {counted(len(sentences) - most, f'more {noun}')}.", bullet=True
        )
