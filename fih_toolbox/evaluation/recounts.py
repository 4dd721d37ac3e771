"""The secrets' counts under the columns that leave, and in the deliveries joined."""

from dataclasses import asdict, dataclass, replace

from fih_toolbox.evaluation.verdicts import Exposure
from fih_toolbox.hiding.groupings.terms import Count, Terms
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.model.edits import Edits
from fih_toolbox.model.findings import Finding, Severity
from fih_toolbox.model.phrases import counted

_TOO_LATE = "Decide whether to send more, since the earlier deliveries already give a secret away."


@dataclass(frozen=True)
class Recount:
    """A secret's support if a recipient takes another column as the key, or as the item's name."""

    secret: int  #: Its index among the secrets.
    column: str  #: Empty for the transactions of all the deliveries.
    role: str  #: "key" or "item".
    support: int
    transactions: int
    joined: bool  #: Whether the earlier deliveries are counted too.


def with_recounts(exposure: Exposure, problem: Problem, terms: Terms | None, edits: Edits) -> Exposure:
    recounts, found, secrets = [], list(exposure.layout_findings), list(exposure.secrets)
    for grouping in terms.groupings if terms else ():
        if not grouping.where:
            continue
        count, is_key = Count(problem, grouping, edits), bool(grouping.column or grouping.is_join)
        column, role = (grouping.column, "key") if is_key else (grouping.named_by[0], "item")
        where = grouping.where[0].upper() + grouping.where[1:]
        for index, standing in enumerate(count.standings):
            recounts.append(Recount(index, column, role, standing.support, count.baskets, grouping.is_join))
            if not standing.is_hidden:
                statement = standing.secret.statement
                text = (
                    f"{where}, {statement.describe(problem.data)} is {standing.fact()}, so it is not hidden."
                )
                if count.is_out[index]:
                    text += " The earlier deliveries show it by themselves, and that cannot be undone."
                advice = _TOO_LATE if count.is_out[index] else "Send fewer columns, and run again."
                secrets[index] = secrets[index].standing_out(f"{grouping.where}, it is not hidden", advice)
                found.append(Finding(Severity.LEAK, text, statement.names(problem.data)))
        if all(standing.is_hidden for standing in count.standings):
            most = max(standing.support for standing in count.standings)
            text = f"{where}, every secret is hidden too: "
            text += f"none is in more than {most:,} of {counted(count.baskets, 'basket')}."
            found.append(Finding(Severity.NOTE, text))
        if grouping.is_join and not grouping.column and not problem.threshold.is_share:
            text = (
                "The support is a count, so all deliveries together stay under it. A percentage loses less."
            )
            found.append(Finding(Severity.NOTE, text))
    layout = {**exposure.layout, "recounts": [asdict(recount) for recount in recounts]}
    return replace(
        exposure,
        secrets=tuple(secrets),
        layout=layout,
        layout_findings=(*found, *(terms.findings if terms else ())),
    )
