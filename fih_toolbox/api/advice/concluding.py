"""Weigh all that is known of a result into one answer: safe to send, or not."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from fih_toolbox.api.release import Release
from fih_toolbox.api.result import Result
from fih_toolbox.api.shareable import Shareable
from fih_toolbox.evaluation.conclusion import Conclusion, ProductLoss, SecretFate
from fih_toolbox.evaluation.verdicts import COVERED, Exposure
from fih_toolbox.hiding.secrets import RuleSecret, Standing
from fih_toolbox.model.findings import Finding, Severity
from fih_toolbox.model.phrases import counted, listed, shortened
from fih_toolbox.model.progress import Progress
from fih_toolbox.model.statements import Kind

_LISTED = 12
_HEAVY_LOSS = 0.1  # From this share of one product's baskets, the sender is asked to weigh it.
_NOT_HIDDEN = "Not hidden"
_NOT_ANONYMOUS = "It is not anonymisation, and someone who holds the original sees what changed."


def conclude(run: Shareable, progress: Progress) -> Conclusion:
    exposure, findings = run.exposure_with(None, progress), run.findings(None, progress)
    leaks = [one for one in findings if one.severity is Severity.LEAK]
    secrets, products, lost = _fates(run, exposure, leaks), _worst_hit(run), _commonest_lost(run)
    is_safe = not leaks and all(one.is_safe for one in secrets)
    told = {one.reason for one in secrets} | {one.sentence() for one in exposure.secrets}
    return Conclusion(
        is_safe=is_safe,
        reason=_reason(secrets, leaks),
        advice=_to_weigh(run, products) if is_safe else _to_change(exposure),
        cautions=tuple(one.text for one in findings if one.severity > Severity.NOTE and one.text not in told),
        scope=f"{_promise(run)} {_NOT_ANONYMOUS}",
        figures=tuple(_figures(run, secrets, products)),
        secrets=secrets,
        costs=tuple(_costs(run, lost)),
        products=products,
        lost=lost,
        is_ours=isinstance(run, Result | Release),
    )


def _fates(run: Shareable, exposure: Exposure, leaks: Sequence[Finding]) -> tuple[SecretFate, ...]:
    leak_of, fates = {one.items: one for one in reversed(leaks)}, []
    for one in sorted(
        exposure.secrets,
        key=lambda one: (one.items not in leak_of, one.verdict == COVERED, -one.support_before),
    ):
        before, after = one.figures()
        verdict, reason = one.verdict.capitalize(), f"{one.reason[:1].upper()}{one.reason[1:]}."
        if one.items in leak_of:
            verdict, reason = _NOT_HIDDEN, leak_of[one.items].text
        after = "not listed" if isinstance(run, Release) else after
        is_safe = one.verdict == COVERED and one.items not in leak_of
        fates.append(SecretFate(one.items, one.label, before, after, verdict, reason, is_safe))
    return tuple(fates)


def _reason(secrets: Sequence[SecretFate], leaks: Sequence[Finding]) -> str:
    def some(count: int) -> str:
        if count == len(secrets):
            return {1: "the secret", 2: "both secrets"}.get(count, f"all {count:,} secrets")
        return f"{count:,} of the {len(secrets):,} secrets"

    found = sum(one.verdict == _NOT_HIDDEN for one in secrets)
    exposed = sum(not one.is_safe for one in secrets)
    if found:
        more = f", and could guess {exposed - found:,} more" if exposed > found else ""
        return f"A recipient can still find {some(found)}{more}."
    if leaks:
        return leaks[0].text
    if exposed:
        return f"A careful recipient could guess {some(exposed)} from the gaps that the hiding leaves."
    if len(secrets) == 1:
        return "The secret is hidden among harmless look-alikes, so it cannot be picked out."
    every = "Both" if len(secrets) == 2 else f"All {len(secrets):,}"
    return f"{every} secrets are hidden among harmless look-alikes, so none can be picked out."


def _to_change(exposure: Exposure) -> str:
    """The advice that helps the most secrets."""
    advice = Counter(one.advice for one in exposure.standing_out if one.advice)
    return " ".join(text for text, _ in advice.most_common(2))


def _to_weigh(run: Shareable, products: Sequence[ProductLoss]) -> str:
    parts = []
    if run.lost_keeps:
        kept = counted(len(run.lost_keeps), "pattern")
        parts.append(f"Check that the recipient can do without {kept} that you asked to keep.")
    if products and run.edit == "move":
        names = listed((shortened(one.label) for one in products), 3, quote=False)
        parts.append(
            f"Not every item found a safe place, so the total is short for {names}. "
            "Where a total must be exact, protect that product and run again."
        )
    elif products and products[0].share >= _HEAVY_LOSS:
        parts.append(
            f"Check that it is acceptable for {shortened(products[0].label)} to lose "
            f"{products[0].share:.0%} of its baskets. "
            "If not, protect it, or hide by moving items, and run again."
        )
    return " ".join(parts)


def _promise(run: Shareable) -> str:
    problem = run.job.problem
    text = (
        f"A pattern is a set of items that are together in at least {problem.min_count:,} of the "
        f"{counted(len(problem.data), 'basket')}. "
    )
    if isinstance(run, Release):
        return text + "The list of patterns leaves out each secret, and each pattern that contains one."
    demands = " ".join(dict.fromkeys(map(_demand, run.outcome.standings)))
    if all(one.secret.statement.kind == Kind.ITEMSET for one in run.outcome.standings):
        demands += " A recipient who looks for rarer patterns than that can meet it again."
    return text + demands


def _demand(standing: Standing) -> str:
    secret = standing.secret
    if isinstance(secret, RuleSecret):
        rare = ", or it is too rare to be found" if secret.rare_will_do else ""
        return f"A rule counts as hidden when its confidence is {standing.demand()}{rare}."
    if secret.statement.kind == Kind.LINK:
        return f"A link counts as hidden when its lift is {standing.demand()}."
    return f"A secret counts as hidden when it is {standing.demand()} baskets."


def _worst_hit(run: Shareable) -> tuple[ProductLoss, ...]:
    if isinstance(run, Release):
        return ()
    data, losses = run.job.problem.data, run.product_losses
    columns = (column[:_LISTED].tolist() for column in (losses.items, losses.baskets, losses.shares))
    return tuple(
        ProductLoss(data.labels[item], int(data.item_counts[item]), lost, share)
        for item, lost, share in zip(*columns, strict=True)
    )


def _commonest_lost(run: Shareable) -> tuple[tuple[str, int], ...]:
    """The first few of `run.lost`, without sorting what may be millions."""
    problem, places = run.job.problem, np.flatnonzero(run.outcome.is_lost)
    counts = problem.ideal.counts[places]
    least = np.partition(counts, -_LISTED)[-_LISTED] if len(places) > _LISTED else 0
    lost = problem.ideal.take(places[counts >= least]).by_support(_LISTED)
    return tuple(zip(map(problem.data.describe, lost.sets), lost.counts.tolist(), strict=True))


def _figures(
    run: Shareable, secrets: Sequence[SecretFate], products: Sequence[ProductLoss]
) -> Iterator[tuple[str, str]]:
    problem, exposed = run.job.problem, sum(not one.is_safe for one in secrets)
    if exposed:
        yield f"{exposed:,} of {len(secrets):,}", "secrets at risk"
    else:
        yield f"{len(secrets):,} of {len(secrets):,}", "secrets covered"
    yield f"{run.metrics.side_effects:,}", f"of {len(problem.ideal):,} patterns lost"
    if isinstance(run, Release):
        yield f"{run.size:,}", "patterns released"
        return
    yield f"{products[0].share:.1%}" if products else "0%", "worst product's loss"
    edited = "left out" if run.edit == "rows" else "changed"
    yield f"{(run.metrics.rows_changed or 0) / max(1, len(problem.data)):.1%}", f"of baskets {edited}"


def _costs(run: Shareable, lost: Sequence[tuple[str, int]]) -> Iterator[str]:
    problem, metrics = run.job.problem, run.metrics
    if lost:
        others = counted(len(problem.ideal), "other pattern")
        cover = f" Of those, {run.cover_cost:,} went to disguise the secrets." if run.cover_cost else ""
        if run.cover_cost == metrics.side_effects:
            cover = " All went to disguise the secrets."
        yield f"The recipient will miss {metrics.side_effects:,} of the {others}.{cover}"
    else:
        yield "The recipient will still find every other pattern."
    if metrics.ghosts:
        yield f"The recipient will find {counted(metrics.ghosts, 'pattern')} that the original does not have."
    if run.lost_keeps:
        names = listed(map(problem.data.describe, run.outcome.lost_keeps), 3, quote=False)
        yield f"Could not keep {names}."
    if isinstance(run, Result) and metrics.rows_changed:
        yield " ".join(run.product_losses.sentences())
        yield _edited(run)


def _edited(run: Result) -> str:
    metrics, change, data = run.metrics, run.outcome.change, run.job.problem.data
    deleted = f"{metrics.items_deleted:,} of {counted(data.occurrences, 'item')}"
    if metrics.items_moved:
        moved = f"Moved to other baskets: {counted(metrics.items_moved, 'item')}."
        untrue = f"{counted(metrics.rows_changed or 0, 'basket')} never happened as shown."
        if metrics.items_deleted:
            return f"{moved} So {untrue} Deleted, having no safe place to go: {deleted}."
        return f"{moved} That keeps the totals true, but {untrue}"
    if change.left_out:
        return f"Left out: {change.left_out:,} of {counted(len(data), 'basket')}. The rest are unchanged."
    return f"Deleted: {deleted} ({metrics.dissimilarity:.2%}). Nothing is added or made up."
