"""Add cover to a result until no secret stands out, where that can be done."""

from dataclasses import replace

from fih_toolbox.api.result import Result
from fih_toolbox.evaluation.more_cover import more_cover
from fih_toolbox.files.groupings.grouping import Grouping
from fih_toolbox.hiding.cover.plan import FEWEST_TRANSACTIONS
from fih_toolbox.hiding.groupings.running import hide_more
from fih_toolbox.hiding.groupings.terms import Terms
from fih_toolbox.model.defaults import DEFAULT_ALGORITHM
from fih_toolbox.model.errors import HidingError
from fih_toolbox.model.progress import Progress

_ROUNDS = 5
# With more secrets standing out than this, a few more decoys would not make the result safe.
_MOST_EXPOSED = 20


def mended(result: Result, progress: Progress) -> Result:
    """The same result, or one with further edits in which fewer secrets stand out."""
    problem, settings = result.job.problem, result.job.problem.settings
    if settings.margin != "auto" or settings.crowd < 2 or len(problem.data) < FEWEST_TRANSACTIONS:
        return result

    def exposed(one: Result) -> int:
        return len(one.exposure_of_rows(progress).standing_out)

    best, latest, cover = result, result, problem.cover
    for _ in range(_ROUNDS):
        if progress.should_stop() or not 0 < exposed(latest) <= _MOST_EXPOSED:
            break
        progress.report("Adding cover")
        if (more := more_cover(latest.outcome, cover, progress)) is None:
            break
        cover, is_joint = more, result.algorithm == DEFAULT_ALGORITHM
        terms = result.job.terms or Terms((Grouping.by_transaction(problem.data),))
        try:
            edits = hide_more(replace(problem, cover=cover), terms, latest.edits, progress, is_joint)
        except HidingError:  # Rows that were sent before, or protected items, are in the way.
            break
        latest = replace(result, hiding=result.hiding.with_edits(edits))
        if exposed(latest) < exposed(best):
            best = latest
        elif best is not result:  # It has helped as far as it can.
            break
    return best
