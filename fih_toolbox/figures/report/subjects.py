"""All that the report of edited rows says otherwise than that of a release of patterns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from fih_toolbox.api.methods import Method
from fih_toolbox.api.release import Release
from fih_toolbox.api.shareable import Shareable
from fih_toolbox.figures.charts.data_charts import loss_bars
from fih_toolbox.figures.lattice.build import lattice_scene
from fih_toolbox.figures.lattice.tree import tree_scene
from fih_toolbox.figures.report.document import Element
from fih_toolbox.hiding.problem import Problem
from fih_toolbox.hiding.registry import algorithms
from fih_toolbox.model.phrases import counted, listed
from fih_toolbox.releases.catalog import find_rule

_CHART_ROWS = 12
_EDITS = {
    "delete": "Deleting items, which keeps every basket true",
    "rows": "Leaving rows out, which keeps every basket true",
    "move": "Moving items, which keeps every total true",
}


@dataclass(frozen=True)
class _OfRows:
    run: Shareable
    title = "Hiding report"

    def method(self) -> Method | None:
        return algorithms().get(self.run.algorithm)

    def what_is_sent(self, sent: Sequence[str], left_behind: Sequence[str]) -> list[str]:
        if not sent:
            return ["Each basket, as a list of its items. The data has no other columns."]
        rest = "The data has no other columns."
        if left_behind:
            rest = f"Columns not sent: {listed(left_behind, 12)}."
        return [f"Columns sent: {listed(sent, 12)}.", rest]

    def hiding(self) -> dict[str, str]:
        return {**_cover(self.run.job.problem), "Hidden by": _EDITS[self.run.edit]}

    def sending(self) -> dict[str, str]:
        job = self.run.job
        shipment, settings = job.shipment, job.problem.settings
        kind = (
            "fresh in each delivery" if settings.fresh_pseudonyms else "steady across a project's deliveries"
        )
        earlier = shipment.history.ledger.deliveries if shipment.history else ()
        repeated = len(job.terms.frozen) if job.terms else 0
        return {
            "Also hidden by": listed((job.dataset.columns[k] for k in shipment.grouped_by), quote=False),
            "Pseudonyms": f"{listed(settings.pseudonyms, quote=False)}: {kind}"
            if settings.pseudonyms
            else "",
            "Earlier deliveries": listed(
                (f"{Path(one.output).name} ({one.when})" for one in earlier), 24, quote=False
            ),
            "Sent before": f"{counted(repeated, 'transaction')}, exactly as they were" if repeated else "",
        }

    def figures(self) -> Iterator[Element]:
        problem = self.run.job.problem
        yield loss_bars(self.run.product_losses, _CHART_ROWS)
        yield lattice_scene(problem.data, problem.frequent, problem, right=self.run)

    def proof(self) -> str:
        text = "The export was read back and counted before it took its name."
        if self.run.job.problem.stated_secrets:
            return f"{text} In it, every secret is hidden."
        return f"{text} In it, every secret's support is below {self.run.outcome.hidden_below:,}."


@dataclass(frozen=True)
class _OfPatterns:
    run: Release
    title = "Pattern release report"

    def method(self) -> Method | None:
        return find_rule(self.run.algorithm)

    def what_is_sent(self, sent: Sequence[str], left_behind: Sequence[str]) -> list[str]:
        return ["Only patterns, their counts and the number of baskets. No basket is sent."]

    def hiding(self) -> dict[str, str]:
        return {} if self.run.as_published else _cover(self.run.job.problem)

    def sending(self) -> dict[str, str]:
        return {}

    def figures(self) -> Iterator[Element]:
        yield tree_scene(self.run)

    def proof(self) -> str:
        return "The file was read back. It lists exactly the released patterns, and none holds a secret."


Subject = _OfRows | _OfPatterns


def subject_of(run: Shareable) -> Subject:
    return _OfPatterns(run) if isinstance(run, Release) else _OfRows(run)


def _cover(problem: Problem) -> dict[str, str]:
    settings = problem.settings
    if settings.margin == "auto":
        cover = f"A crowd of {settings.crowd:,} for each secret"
    else:
        cover = f"No decoys, and a margin of {settings.margin}"
    return {"Hidden below": f"{problem.hide_below:,}", "Cover": cover}
