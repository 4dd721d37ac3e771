"""Other tools' files, sweeps and figures, in the window."""

import json
from xml.etree import ElementTree

import pytest

from fih_toolbox.files.samples import SAMPLES
from fih_toolbox.model.errors import InputError
from fih_toolbox.projects.storage import read_project


def test_another_tools_file_is_compared_and_saved_but_never_exported(user):
    user.open_example()
    user.run("wba")
    other, project = user.folder / "theirs.txt", user.folder / "p.fih"
    other.write_text("a b c d\na b c\na b d\na d\nb c d\na\na b\n")
    user.menu("other files", [other])
    pane = user.bench.results
    user.window.bench.tabs.setCurrentWidget(pane)
    user.settle()
    assert pane.lattices.view.scene.sides[1].title == "theirs.txt"
    assert user.cells(pane.table, 1)[1] == "Not hidden" and pane.borders.rows.row(0).cells[3] in (
        "new",
        "gone",
    )
    assert not any(bar.best for bar in pane.chart.chart.rows[1].bars)
    assert not user.steps.export.isEnabled() and not user.window.menus.actions["report"].isEnabled()
    summary = user.bench.summary
    user.bench.tabs.setCurrentWidget(summary)
    user.settle()
    assert user.cells(summary.products) == ["c"] and not summary.export.isVisible()
    user.bench.tabs.setCurrentWidget(user.bench.changes)
    user.settle()
    assert user.cells(user.bench.changes.changed)[-1] == "Added"
    user.menu("save secrets", other)
    assert "is an input" in user.notice
    user.menu("save as", project)
    user.menu("open", project)
    assert [run.algorithm for run in user.workspace.fresh_runs] == ["wba", "theirs.txt"]
    user.workspace.edit(support="3")
    user.settle()
    user.run("wba")
    assert [run.algorithm for run in user.workspace.fresh_runs] == ["wba", "theirs.txt"]
    other.write_text("a b\n" * 6)
    user.menu("open", project)
    assert "has changed since it was added" in user.workspace.runs[-1].error


def test_sweeps_are_saved_and_one_chart_is_an_svg(user):
    user.open_example()
    user.tick_only("mm1")
    pane, project, chart = user.bench.sweep, user.folder / "p.fih", user.folder / "one.svg"
    user.bench.tabs.setCurrentWidget(pane)
    user.settle()
    user.click(pane.go)
    assert {run["secrets_to_hide"] for run in pane.runs} == {4} and len(pane.runs) > 1
    user.type(pane.values, "1, 2, 3")
    assert "from a support of 3" in pane.chart.chart.note
    before = pane.chart.chart
    user.menu("save as", project)
    user.open_example()
    assert not pane.runs
    user.menu("open", project)
    user.bench.tabs.setCurrentWidget(pane)
    user.settle()
    assert pane.kept.count() == 2 and pane.chart.chart == before and not user.workspace.unsaved
    assert "before your last change" not in pane.note.text()
    user.window.delivery.offer_figure(before, "sweep")
    dialog = user.dialog
    user.pick(dialog.part, "Items deleted")
    dialog.wide.setValue(500)
    dialog.high.setValue(320)
    user.paths.append(chart)
    user.click(dialog.go)
    root = ElementTree.parse(chart).getroot()
    assert root.get("viewBox") == "0 0 500 320" and "Side effects" not in "".join(root.itertext())
    document = json.loads(project.read_text())
    document["sweeps"][0]["runs"][0]["side_effects"] = "many"
    project.write_text(json.dumps(document))
    with pytest.raises(InputError, match="damaged"):
        read_project(str(project))


def test_a_sweep_marks_the_window_as_modified(user):
    user.open_example()
    user.tick_only("mm1")
    user.menu("save as", user.folder / "p.fih")
    user.bench.tabs.setCurrentWidget(user.bench.sweep)
    user.settle()
    assert not user.window.isWindowModified()
    user.click(user.bench.sweep.go)
    assert user.workspace.unsaved and user.window.isWindowModified()


def test_the_worked_example_has_the_papers_settings_and_eight_results_fit(user):
    user.window.documents.open_sample(SAMPLES[1])
    user.settle()
    assert user.steps.safety.papers.isChecked() and not user.workspace.unsaved
    user.run("ma", "cbma", "hcba", "mm1", "mm2", "wba", "rss", "naive")
    pane = user.bench.results
    assert pane.table.rows.total == 8 and user.window.height() == 730
    assert not pane.table.verticalScrollBar().maximum() and not pane.chart.verticalScrollBar().maximum()
    user.menu("papers")
    assert not user.workspace.plan.as_published
