"""The report's first page, for a manager. Every list is capped, so that it is one page for any run."""

from collections.abc import Iterator, Sequence

import numpy as np

from fih_toolbox.api.release import Release
from fih_toolbox.api.result import Result
from fih_toolbox.api.shareable import Shareable
from fih_toolbox.evaluation.verdicts import COVERED, Exposure
from fih_toolbox.figures.report.document import Block, Heading, Paragraph, TextTable, Tiles
from fih_toolbox.hiding.secrets import RuleSecret, Standing
from fih_toolbox.model.findings import Finding
from fih_toolbox.model.itemsets import Itemsets
from fih_toolbox.model.phrases import counted, listed
from fih_toolbox.model.statements import Kind

_MOST_SECRETS, _LONGEST_NAME = 6, 70
SECRETS_HEADER, SECRETS_WIDTHS = ("Secret", "Before", "After", "Crowd", "Verdict"), (6, 1.3, 1.5, 1.1, 1.7)
_NOT_ANONYMOUS = (
    "This is not anonymisation. Someone who holds the original, or two different releases, sees what changed."
)


def summary(
    run: Shareable,
    exposure: Exposure,
    findings: Sequence[Finding],
    leaving: Sequence[str],
    left_behind: Sequence[str],
) -> Iterator[Block]:
    yield _tiles(run, exposure)
    yield from _hidden(run, exposure)
    yield from _cost(run)
    yield Heading("What can still be learned")
    yield Paragraph(exposure.headline(), bullet=True)
    yield from _bullets([finding.text for finding in findings], 4, "finding")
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


def commonest_lost(run: Shareable, most: int) -> Itemsets:
    """The first few of `run.lost`, without sorting what may be millions."""
    ideal, places = run.job.problem.ideal, np.flatnonzero(run.outcome.is_lost)
    counts = ideal.counts[places]
    least = np.partition(counts, -most)[-most] if len(places) > most else 0
    return ideal.take(places[counts >= least]).by_support(most)


def _tiles(run: Shareable, exposure: Exposure) -> Tiles:
    problem, metrics = run.job.problem, run.metrics
    secrets, exposed = len(problem.secrets), len(exposure.standing_out)
    verdict = (f"{secrets:,} of {secrets:,}", "secrets hidden and covered")
    if exposed:
        verdict = (f"{exposed:,} of {secrets:,}", "secrets stand out")
    extent = (f"{metrics.rows_changed or 0:,}", f"of {counted(len(problem.data), 'transaction')} changed")
    if isinstance(run, Release):
        extent = (f"{run.size:,}", "patterns released")
        if run.provable:
            verdict = (f"{len(run.provable):,} of {secrets:,}", "secrets can still be deduced")
    lost = (f"{metrics.side_effects:,}", f"of {counted(len(problem.ideal), 'other pattern')} lost")
    return Tiles((verdict, lost, extent))


def _hidden(run: Shareable, exposure: Exposure) -> Iterator[Block]:
    problem = run.job.problem
    yield Heading("What is hidden")
    promise = f"Each secret is now in fewer than {exposure.min_count:,}, so mining there misses it."
    if problem.stated_secrets:
        promise = " ".join(dict.fromkeys(map(_promise, run.outcome.standings)))
    if isinstance(run, Release):
        promise = "No secret is in the released list of patterns, nor is any pattern that holds one."
    yield Paragraph(
        f"A pattern is a set of items that occur together in at least {problem.min_count:,} of the "
        f"{counted(len(problem.data), 'transaction')}. {promise}"
    )
    rows = secret_rows(run, exposure)[:_MOST_SECRETS]
    yield TextTable(SECRETS_HEADER, rows, SECRETS_WIDTHS, (1, 2, 3), most_lines=1)
    if len(exposure.secrets) > len(rows):
        yield Paragraph(f"And {len(exposure.secrets) - len(rows):,} more, listed at the end.")


def _promise(standing: Standing) -> str:
    kind = standing.secret.statement.kind
    if isinstance(standing.secret, RuleSecret):
        rare = ", or is too rare to be mined" if standing.secret.rare_will_do else ""
        return f"Each secret rule now has a confidence {standing.demand()}{rare}."
    return f"Each secret {kind} {'now has a lift of' if kind == Kind.LINK else 'is now'} {standing.demand()}."


def secret_rows(run: Shareable, exposure: Exposure) -> tuple[tuple[str, ...], ...]:
    """Those that stand out come first, then the commonest."""
    return tuple(
        (
            one.label,
            one.figures()[0],
            "not listed" if isinstance(run, Release) else one.figures()[1],
            f"{one.crowd:,}" if one.crowd else "n/a",
            one.verdict.capitalize(),
        )
        for one in sorted(exposure.secrets, key=lambda one: (one.verdict == COVERED, -one.support_before))
    )


def _cost(run: Shareable) -> Iterator[Block]:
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
    if run.cover_cost:
        yield Paragraph(
            f"Hiding the secrets cost {metrics.side_effects - run.cover_cost:,} of those. The other "
            f"{run.cover_cost:,} bought cover, with {counted(len(run.all_decoys), 'decoy')}.",
            bullet=True,
        )
    if isinstance(run, Result) and metrics.rows_changed:
        yield Paragraph(_edited(run), bullet=True, most_lines=3)
        yield Paragraph(" ".join(run.product_losses.sentences(_LONGEST_NAME)), bullet=True, most_lines=2)


def _edited(run: Result) -> str:
    metrics, change = run.metrics, run.outcome.change
    what = f"{metrics.items_deleted:,} of {counted(run.job.problem.data.occurrences, 'item')}"
    if metrics.items_moved:
        rest = f" Deleted for want of a safe place: {what}." if metrics.items_deleted else ""
        return (
            f"Moved to other transactions: {counted(metrics.items_moved, 'item')}. That keeps the totals "
            f"true, and not the baskets: {metrics.rows_changed:,} never happened as shown.{rest}"
        )
    what = f"Deleted: {what}"
    if change.left_out:
        what = f"Left out: {counted(change.left_out, 'transaction')}, with {change.deleted:,} items"
    return (
        f"{what} ({metrics.dissimilarity:.2%}). Nothing is added, so every basket is true as far as it goes."
    )


def _bullets(sentences: Sequence[str], most: int, noun: str) -> Iterator[Paragraph]:
    for sentence in sentences[:most]:
        yield Paragraph(sentence, bullet=True, most_lines=3)
    if len(sentences) > most:
        yield Paragraph(
            f"The later pages tell of {counted(len(sentences) - most, f'more {noun}')}.", bullet=True
        )
