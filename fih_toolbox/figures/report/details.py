"""The report's later pages, for whoever checks or repeats the run."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from fih_toolbox.api.hide import Job
from fih_toolbox.api.release import Release
from fih_toolbox.api.result import Result
from fih_toolbox.api.shareable import Shareable
from fih_toolbox.evaluation.conclusion import Conclusion
from fih_toolbox.evaluation.scores import MEANINGS, TITLES, show_metric
from fih_toolbox.evaluation.verdicts import Exposure
from fih_toolbox.figures.charts.data_charts import loss_bars
from fih_toolbox.figures.charts.run_charts import RunRecord, metric_bars
from fih_toolbox.figures.charts.values import Scatter
from fih_toolbox.figures.lattice.build import lattice_scene
from fih_toolbox.figures.lattice.tree import tree_scene
from fih_toolbox.figures.report.document import Block, Heading, Paragraph, TextTable
from fih_toolbox.figures.report.summary import secrets_table
from fih_toolbox.files.dataset import Export
from fih_toolbox.hiding.registry import algorithms
from fih_toolbox.model.findings import Finding
from fih_toolbox.model.phrases import counted, listed
from fih_toolbox.model.settings import Settings
from fih_toolbox.model.version import VERSION
from fih_toolbox.releases.catalog import find_rule

_CHART_ROWS, _MOST_SENTENCES, _MOST_SECRETS = 12, 30, 2000
_EDITS = {
    "delete": "Deleting items, which keeps every basket true",
    "rows": "Leaving rows out, which keeps every basket true",
    "move": "Moving items, which keeps every total true",
}


def settings(run: Shareable, notes: Sequence[str]) -> Iterator[Block]:
    problem, dataset = run.job.problem, run.job.dataset
    data = problem.data
    known = find_rule(run.algorithm) if isinstance(run, Release) else algorithms().get(run.algorithm)
    about = ", ".join(filter(None, (known.title, known.source))) if known else ""
    gap = run.hiding.gap
    size = f"{counted(len(data), 'transaction')}, {counted(len(data.names), 'item')}, {dataset.layout} layout"
    unedited = isinstance(run, Release) and run.as_published
    rows = {
        "Data": size,
        "Minimum support": f"{problem.min_count:,}, which gives {counted(len(problem.frequent), 'pattern')}",
        "Hidden below": "" if unedited else f"{problem.hide_below:,}",
        "Cover": "" if unedited else _cover(problem.settings),
        "Hidden by": "" if isinstance(run, Release) else _EDITS[run.edit],
        "Decoys": listed((one.describe(data) for one in run.all_decoys), 20, quote=False),
        "Minimum confidence": problem.settings.min_confidence or "",
        "Families": " ".join(run.job.families()),
        **({} if isinstance(run, Release) else _sending(run.job)),
        "Algorithm": f"{run.algorithm} ({about})" if about else run.algorithm,
        "Options": ", ".join(f"{name} = {value}" for name, value in run.options.items() if value is not None),
        "Status": run.status + (f", gap {gap:.2%}" if gap else ""),
        "Seed": str(problem.settings.seed),
        "Itemsets to keep": listed(map(data.describe, problem.keep)),
        "Protected items": listed(data.labels[item] for item in problem.protected),
        "Notes": " ".join(notes),
        "Version": f"FIH Toolbox {VERSION}",
    }
    yield Heading("Settings", new_page=True)
    yield TextTable((), tuple((name, value) for name, value in rows.items() if value), (1, 4), most_lines=10)


def _sending(job: Job) -> dict[str, str]:
    shipment, settings = job.shipment, job.problem.settings
    kind = "fresh in each delivery" if settings.fresh_pseudonyms else "steady across a project's deliveries"
    earlier = shipment.history.ledger.deliveries if shipment.history else ()
    repeated = len(job.terms.frozen) if job.terms else 0
    return {
        "Also hidden by": listed(
            (job.dataset.columns[column] for column in shipment.grouped_by), quote=False
        ),
        "Pseudonyms": f"{listed(settings.pseudonyms, quote=False)}: {kind}" if settings.pseudonyms else "",
        "Earlier deliveries": listed(
            (f"{Path(one.output).name} ({one.when})" for one in earlier), 24, quote=False
        ),
        "Sent before": f"{counted(repeated, 'transaction')}, exactly as they were" if repeated else "",
    }


def _cover(settings: Settings) -> str:
    if settings.margin == "auto":
        return f"A crowd of {settings.crowd:,} for each secret"
    return f"No decoys, and a margin of {settings.margin}"


def metrics(run: Shareable, others: Sequence[RunRecord]) -> Iterator[Block]:
    values = run.metrics.shown()
    rows = tuple((TITLES[key], show_metric(key, value), MEANINGS[key]) for key, value in values.items())
    yield Heading("Metrics")
    yield TextTable(("Metric", "Value", "Meaning"), rows, (2, 1.2, 6.8), (1,))
    if others:
        yield metric_bars([{**values, "algorithm": run.algorithm}, *others])


def charts(run: Shareable, exposure: Exposure, conclusion: Conclusion) -> Iterator[Block]:
    problem = run.job.problem
    yield Heading("Charts")
    if crowds := Scatter.of(exposure):
        yield crowds
    if isinstance(run, Release):
        yield tree_scene(run)
    elif isinstance(run, Result):
        yield loss_bars(run, _CHART_ROWS)
        yield lattice_scene(problem.data, problem.frequent, problem, right=run)
    if run.metrics.side_effects:
        rows = tuple((label, f"{count:,}") for label, count in conclusion.lost)
        total = run.metrics.side_effects
        some = f": the commonest {len(rows)} of {total:,}" if total > len(rows) else ""
        yield Heading(f"Patterns lost{some}")
        yield TextTable(("Pattern", "Support before"), rows, (6, 1.2), (1,))


def verification(run: Shareable, written: Export | None) -> Iterator[Block]:
    dataset = run.job.dataset
    yield Heading("Verification")
    if written is None:
        yield Paragraph("No exported file goes with this report, so none was verified.")
    elif isinstance(run, Release):
        yield Paragraph(
            "The file was read back. It lists exactly the released patterns, and none holds a secret."
        )
    else:
        yield Paragraph(
            "The export was read back and counted before it took its name. "
            + (
                "In it, every secret is hidden."
                if run.job.problem.stated_secrets
                else f"In it, every secret's support is below {run.outcome.hidden_below:,}."
            )
        )
    rows = [
        (
            "Original",
            dataset.path.name if dataset.path else "Data in memory; the hash is of its transactions",
        ),
        ("SHA-256", dataset.sha256),
    ]
    rows += [("Export", written.path.name), ("SHA-256", written.sha256)] if written else []
    yield TextTable((), tuple(rows), (1, 4))


def appendix(
    run: Shareable, exposure: Exposure, findings: Sequence[Finding], conclusion: Conclusion
) -> Iterator[Block]:
    yield from _sentences("What a recipient can still see", [finding.text for finding in findings])
    if isinstance(run, Release):
        yield from _sentences("Why each victim went", run.victim_sentences())
    guesses = tuple(
        (one.title, "; ".join(f"{suspect.label} ({suspect.kind})" for suspect in one.suspects[:3]))
        for one in exposure.guesses
        if one.suspects
    )
    if guesses:
        yield Heading("A recipient's best guesses")
        yield TextTable(("Ranking", "Its first three"), guesses, (3, 7))
    yield Heading("The secrets")
    yield secrets_table(conclusion.secrets[:_MOST_SECRETS], most_lines=2)
    if len(conclusion.secrets) > _MOST_SECRETS:
        yield Paragraph(f"And {len(conclusion.secrets) - _MOST_SECRETS:,} more.")


def _sentences(title: str, sentences: Sequence[str]) -> Iterator[Block]:
    if sentences:
        yield Heading(title)
    yield from (Paragraph(sentence, bullet=True) for sentence in sentences[:_MOST_SENTENCES])
    if len(sentences) > _MOST_SENTENCES:
        yield Paragraph(f"And {len(sentences) - _MOST_SENTENCES:,} more.")
