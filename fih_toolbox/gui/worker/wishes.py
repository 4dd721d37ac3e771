"""Secrets of any kind as the window lists them, and what each typed line stands for."""

from fih_toolbox import files
from fih_toolbox.api.hide import Job
from fih_toolbox.gui.state.values import Line, Need
from fih_toolbox.hiding.kinds.stating import Limits
from fih_toolbox.hiding.secrets import judge
from fih_toolbox.model.phrases import counted, listed
from fih_toolbox.model.settings import Items
from fih_toolbox.model.statements import EACH_OTHER_ITEM, Kind, Statement, members_of
from fih_toolbox.model.transactions import Transactions

_MOST_MEMBERS = 60


def entry_of(data: Transactions, statement: Statement) -> Items:
    if statement.kind == Kind.ITEMSET and not any(term.written for term in statement.left):
        return data.named(members_of(statement.left))
    return Line((files.write_statement(data, statement),))


def line_needs(job: Job, lines: Items) -> dict[Items, tuple[Items, Need]]:
    """For each line, how it is shown and how it stands."""
    if not lines:
        return {}
    problem, data = job.problem, job.problem.data
    found: dict[Items, tuple[Items, Need]] = {}
    limits = Limits(data, problem.threshold, problem.settings)
    known = {one.secret: one for one in problem.standings}
    families = files.families_of(job.dataset, problem.settings.families, problem.settings.family_column)
    for line in lines:
        statement = files.parse_secret(job.dataset, line, families)
        secrets = limits.spelled_out(statement)
        standings = [known.get(one) or judge([one], data.rows, data.filled)[0] for one in secrets]
        worst = max(standings, key=lambda one: (not one.is_hidden, one.support))
        if worst.is_hidden:
            state = f"{worst.fact('basket')}: hidden already"
        elif EACH_OTHER_ITEM in statement.terms:
            state = f"makes {counted(len(secrets), 'secret')}"
        else:
            state = f"{worst.fact('basket')}, to be {worst.demand()}"
        about = statement.membership(data, _MOST_MEMBERS)
        if EACH_OTHER_ITEM in statement.terms and not worst.is_hidden:
            others = sorted(
                {item for one in secrets for item in one.items} - set(members_of(statement.terms))
            )
            about.append(
                f"* stands for {listed((data.labels[k] for k in others), _MOST_MEMBERS, quote=False)}."
            )
        need = Need(worst.support, 0, 0, state.capitalize(), tuple(about), statement.kind)
        found[Line((line,))] = Line((statement.label(data),)), need
    return found
