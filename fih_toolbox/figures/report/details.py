"""The report's later pages, for whoever checks or repeats the run."""

from collections.abc import Iterator, Sequence

from fih_toolbox.api.shareable import Shareable
from fih_toolbox.evaluation.conclusion import Conclusion
from fih_toolbox.evaluation.scores import MEANINGS, TITLES, show_metric
from fih_toolbox.evaluation.verdicts import Exposure
from fih_toolbox.figures.charts.run_charts import RunRecord, metric_bars
from fih_toolbox.figures.charts.values import Scatter
from fih_toolbox.figures.report.document import Element, Heading, Paragraph, TextTable
from fih_toolbox.figures.report.subjects import Subject
from fih_toolbox.figures.report.summary import secrets_table
from fih_toolbox.files.dataset import Export
from fih_toolbox.model.findings import Finding
from fih_toolbox.model.phrases import counted, listed
from fih_toolbox.model.version import VERSION

_MOST_SENTENCES, _MOST_SECRETS = 30, 2000


def settings(subject: Subject, notes: Sequence[str]) -> Iterator[Element]:
    run = subject.run
    problem, dataset = run.job.problem, run.job.dataset
    data = problem.data
    known = subject.method()
    about = ", ".join(filter(None, (known.title, known.source))) if known else ""
    gap = run.hiding.gap
    size = f"{counted(len(data), 'transaction')}, {counted(len(data.names), 'item')}, {dataset.layout} layout"
    rows = {
        "Data": size,
        "Minimum support": f"{problem.min_count:,}, which gives {counted(len(problem.frequent), 'pattern')}",
        **subject.hiding(),
        "Decoys": listed((one.describe(data) for one in run.all_decoys), 20, quote=False),
        "Minimum confidence": problem.settings.min_confidence or "",
        "Families": " ".join(run.job.families()),
        **subject.sending(),
        "Algorithm": f"{run.algorithm} ({about})" if about else run.algorithm,
        "Options": ", ".join(f"{name} = {value}" for name, value in run.options.items() if value is not None),
        "Status": run.status + (f", gap {gap:.2%}" if gap else ""),
        "Seed": str(problem.settings.seed),
        "Itemsets to keep": listed(map(data.describe, problem.keep)),
        "Protected items": listed(data.labels[item] for item in problem.asked_to_protect),
        "Notes": " ".join(notes),
        "Version": f"FIH Toolbox {VERSION}",
    }
    yield Heading("Settings", new_page=True)
    yield TextTable((), tuple((name, value) for name, value in rows.items() if value), (1, 4), most_lines=10)


def metrics(run: Shareable, others: Sequence[RunRecord]) -> Iterator[Element]:
    values = run.metrics.shown()
    rows = tuple((TITLES[key], show_metric(key, value), MEANINGS[key]) for key, value in values.items())
    yield Heading("Metrics")
    yield TextTable(("Metric", "Value", "Meaning"), rows, (2, 1.2, 6.8), (1,))
    if others:
        yield metric_bars([{**values, "algorithm": run.algorithm}, *others])


def charts(subject: Subject, exposure: Exposure, conclusion: Conclusion) -> Iterator[Element]:
    yield Heading("Charts")
    if crowds := Scatter.of(exposure):
        yield crowds
    yield from subject.figures()
    if total := subject.run.metrics.side_effects:
        rows = tuple((label, f"{count:,}") for label, count in conclusion.lost)
        some = f": the commonest {len(rows)} of {total:,}" if total > len(rows) else ""
        yield Heading(f"Patterns lost{some}")
        yield TextTable(("Pattern", "Support before"), rows, (6, 1.2), (1,))


def verification(subject: Subject, written: Export | None) -> Iterator[Element]:
    dataset = subject.run.job.dataset
    original = dataset.path.name if dataset.path else "Data in memory; the hash is of its transactions"
    rows = [("Original", original), ("SHA-256", dataset.sha256)]
    yield Heading("Verification")
    if written:
        rows += [("Export", written.path.name), ("SHA-256", written.sha256)]
        yield Paragraph(subject.proof())
    else:
        yield Paragraph("No exported file goes with this report, so none was verified.")
    yield TextTable((), tuple(rows), (1, 4))


def appendix(
    run: Shareable, exposure: Exposure, findings: Sequence[Finding], conclusion: Conclusion
) -> Iterator[Element]:
    yield from _sentences("What a recipient can still see", [finding.text for finding in findings])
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


def _sentences(title: str, sentences: Sequence[str]) -> Iterator[Element]:
    if sentences:
        yield Heading(title)
    yield from (Paragraph(sentence, bullet=True) for sentence in sentences[:_MOST_SENTENCES])
    if len(sentences) > _MOST_SENTENCES:
        yield Paragraph(f"And {len(sentences) - _MOST_SENTENCES:,} more.")
