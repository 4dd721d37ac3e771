"""Stop, Cancel, a dead worker, stale results and changed files: none of them loses work."""

import json
import os
import subprocess
import sys
from dataclasses import replace

import psutil
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QSplitter

import fih_toolbox as fih
from fih_toolbox.cli import main
from fih_toolbox.figures.palette import theme_of
from fih_toolbox.files.options import ReadOptions
from fih_toolbox.gui.dialogs import prompts
from fih_toolbox.projects.recipe import DataFile


def start_a_long_run(user):
    user.tick_only("patient")
    user.click(user.steps.run, wait=False)
    user.until(lambda: "Best so far: 7 side effects" in user.status)


def kill_the_worker(user):
    pid = user.link.pid
    psutil.Process(pid).kill()
    user.until(lambda: user.link.pid != pid)
    user.settle()


def test_plugins_appear_and_a_broken_one_is_reported(user, newcomer):
    user.open_example()
    assert {"patient", "rss", *fih.algorithms()} <= user.steps.algorithms.entries.keys()
    other = newcomer(plugin="")
    other.settle()
    picker = other.steps.algorithms
    assert "lone" in other.notice and "lone" in picker.problems.text() and "lone" not in picker.entries


def test_stop_keeps_the_best_result_and_browsing_goes_on_meanwhile(user):
    user.open_example()
    start_a_long_run(user)
    user.qtbot.keyClicks(user.bench.patterns.search, "b")
    user.until(lambda: user.bench.patterns.table.rows.total == 6)
    assert user.link.job and not user.steps.run.isEnabled()
    user.click(user.window.status.stop)
    assert user.bench.summary.summary.text() == "Best when stopped"
    assert user.export("stopped.txt").exists()


def test_cancel_kills_the_worker_and_keeps_earlier_results(user):
    user.open_example()
    user.run("rss")
    release, release_before = user.workspace.current, user.export("before.json").read_bytes()
    start_a_long_run(user)
    user.click(user.window.status.stop)
    hiding_before = user.export("before.txt").read_bytes()
    start_a_long_run(user)
    pid, runs = user.link.pid, user.workspace.runs
    user.click(user.window.status.cancel)
    user.until(lambda: not psutil.pid_exists(pid))
    assert user.workspace.runs == runs and not user.notice
    # `patient` would never end if it were run again, so this is the very result that it gave.
    assert user.export("after.txt").read_bytes() == hiding_before
    user.pick(user.bench.results.chooser.box, release.algorithm)
    assert user.export("after.json").read_bytes() == release_before


def test_a_worker_that_dies_or_runs_out_of_memory_costs_only_its_own_run(user):
    user.open_example()
    user.run("wba", "fatal", "hungry", "naive")
    said = dict(zip(*(user.cells(user.bench.results.table, k) for k in (0, -1)), strict=True))
    assert "ended unexpectedly" in said["fatal"] and "not enough memory" in said["hungry"]
    assert [run.algorithm for run in user.workspace.fresh_runs] == ["wba", "naive"]
    assert user.workspace.current.algorithm == "wba" and user.bench.results.lattices.view.scene


def test_a_worker_killed_in_a_run_is_reported(user):
    user.open_example()
    start_a_long_run(user)
    kill_the_worker(user)
    assert "Your work is safe" in user.notice and len(user.workspace.plan.secrets) == 4
    user.run("wba")
    assert user.workspace.current.summary.metrics.hiding_failures == 0


def test_a_worker_killed_in_an_export_leaves_the_old_file_and_no_other(user):
    user.open_example()
    user.run("slow_disk")
    (folder := user.folder / "out").mkdir()
    (folder / "shared.txt").write_text("old")
    user.answer = prompts.Button.Yes
    user.click(user.steps.export)
    user.type(user.dialog.path, str(folder / "shared.txt"), enter=False)
    user.click(user.dialog.go, wait=False)
    user.until(lambda: len(list(folder.iterdir())) == 2)
    kill_the_worker(user)
    user.until(lambda: len(list(folder.iterdir())) == 1)
    assert (folder / "shared.txt").read_text() == "old" and "ended unexpectedly" in user.dialog.problem.text()
    user.click(user.dialog.go)
    assert "verified" in user.notice and (folder / "shared.txt").read_text() != "old"


def test_a_stale_result_cannot_be_exported(user):
    user.open_example()
    user.press("Ctrl+3")
    user.run("wba")
    user.type(user.steps.secrets.entry, "c, d")
    assert user.cells(user.bench.results.table, -1) == ["Out of date"] and "out of date" in user.status
    user.press("Ctrl+E")
    assert not user.dialog and not user.steps.export.isEnabled()
    user.menu("undo")
    assert user.steps.export.isEnabled()
    user.type(user.steps.support, "1", enter=False)
    user.press("Ctrl+E")
    assert not user.dialog and user.workspace.current is None


def test_a_stale_result_is_revived_with_its_settings(user):
    user.open_example()
    user.press("Ctrl+3")
    user.run("wba")
    run = user.workspace.current
    user.type(user.steps.support, "1")
    user.type(user.steps.secrets.entry, "c, d")
    user.click(user.bench.results.revive)
    assert user.workspace.current is run and user.steps.support.text() == "2"


def test_a_wish_to_keep_never_removes_a_secret(user):
    _, secrets = user.open_example()
    before = user.workspace.plan.secrets
    user.menu("load keep", secrets)
    assert user.workspace.plan.secrets == before
    assert "cannot be kept" in user.steps.secrets_text.text() and not user.steps.run.isEnabled()


def test_a_tab_out_of_sight_does_not_send_the_worker_back_to_the_old_data(user):
    data, _ = user.open_example()
    user.run("wba")
    user.open_text("other.txt", "x y\nx y\n", "1")
    data.write_text("changed\n")
    user.press("Ctrl+2")
    user.click_row(user.bench.patterns.table, 0)
    user.press("Ctrl+3")
    assert not user.notice and not user.bench.results.borders.rows.total


def test_a_file_that_changed_on_disk_is_noticed_by_a_new_worker(user):
    data, _ = user.open_example()
    user.run("wba")
    data.write_text(data.read_text() + "a c\n")
    kill_the_worker(user)
    user.export("shared.txt")
    assert "has changed on disk" in user.dialog.problem.text() and not (user.folder / "shared.txt").exists()
    user.dialog.reject()
    user.click(user.window.notices.action)
    assert user.workspace.facts.transactions == 7 and len(user.workspace.plan.secrets) == 4
    assert user.workspace.current is None


@pytest.mark.parametrize(
    ("support", "cause"), [("lots", "not a threshold"), ("0", "above zero"), ("5", "which is the limit")]
)
def test_a_bad_threshold_is_a_sentence(user, support, cause):
    user.open_text("wide.dat", (" ".join(map(str, range(60))) + "\n") * 5, "6")
    assert "no pattern" in user.steps.support_text.text()
    user.type(user.steps.support, support)
    assert cause in user.steps.support_text.text() and "--" not in user.steps.support_text.text()


def test_a_file_that_cannot_be_read_leaves_the_work_as_it_was(user):
    user.open_example()
    plan = user.workspace.plan
    user.window.documents.open(DataFile(str(user.folder / "gone.csv")))
    user.settle()
    assert "gone.csv" in user.notice
    (user.folder / "binary.csv").write_bytes(bytes(range(256)) * 9)
    user.menu("open", user.folder / "binary.csv")
    assert "binary" in user.dialog.problem.text() and not user.dialog.go.isEnabled()
    user.dialog.reject()
    user.run("wba")
    assert user.workspace.plan == plan and user.workspace.current


def test_an_ambiguous_file_offers_its_readings(user):
    user.open_text("genes.csv", "gene,kind\n" + "AA,x\nAa,y\n" * 9, "2")
    if not user.dialog:
        user.menu("reading")
    user.pick(user.dialog.editors["layout"], "A column for each attribute")
    assert "letter case" in user.dialog.problem.text()
    # The buttons of the last preview are hidden, but may not be deleted yet.
    offered = [one for one in user.dialog.findChildren(QPushButton) if one.isVisible()]
    user.click(next(one for one in offered if "of its own" in one.text()))
    user.qtbot.keyClick(user.dialog.focusWidget(), Qt.Key.Key_Return)
    user.settle()
    assert (user.workspace.facts.layout, user.workspace.facts.items) == ("table", 4)


def test_an_ambiguous_key_is_settled_by_keyboard(user):
    lines = (f"m{k % 7},{k % 5 + 10}-01-2020,{['tea', 'jam', 'egg'][k % 3]}\n" for k in range(99))
    user.open_text("visits.csv", "Member_number,Date,item\n" + "".join(lines), "2")
    with pytest.raises(fih.AmbiguityError) as asked:
        fih.load(user.folder / "visits.csv")
    first = asked.value.remedies[0]
    assert user.dialog.focusWidget().text() == first.purpose and "--" not in user.dialog.problem.text()
    for _ in range(2):
        user.qtbot.keyClick(user.dialog.focusWidget(), Qt.Key.Key_Return)
        user.settle()
    assert user.workspace.plan.source.options == ReadOptions(**first.options)


def test_a_json_file_opens_as_what_it_holds(user):
    user.open_example()
    user.run("rss")
    release = user.export("release.json")
    user.menu("save", user.folder / "project.json")
    user.menu("open", release)
    assert "release" in user.dialog.problem.text().removeprefix("release.json")
    user.dialog.reject()
    user.open_text("data.json", '[["tea", "jam"], ["tea"]]', "1")
    assert (user.workspace.facts.transactions, user.workspace.facts.items) == (2, 2)
    user.menu("open", user.folder / "project.json")
    assert user.workspace.current.algorithm == "rss"


def test_a_project_brings_back_its_results_and_notices_changed_data(user):
    data, _ = user.open_example()
    user.run("wba", "rss")
    before, project = user.export("before.txt").read_bytes(), user.folder / "work.fih"
    plan, summaries = user.workspace.plan, [run.summary for run in user.workspace.runs]
    assert user.window.isWindowModified()
    user.menu("save", project)
    assert not user.window.isWindowModified() and json.loads(project.read_text())["version"] == 2
    user.open_text("other.txt", "x y\n", "1")
    user.menu("open", project)
    settled = replace(plan.source, options=user.workspace.facts.reading)
    assert settled.options.layout == "baskets" and user.workspace.plan == replace(plan, source=settled)
    assert [run.summary for run in user.workspace.runs] == summaries
    assert not user.window.isWindowModified() and not user.questions
    assert user.export("after.txt").read_bytes() == before

    tampered = json.loads(project.read_text())
    tampered["results"][0] |= {"rows": "", "items": ""}
    (user.folder / "tampered.fih").write_text(json.dumps(tampered))
    user.menu("open", user.folder / "tampered.fih")
    assert "did not hide {a, c}" in user.workspace.runs[0].error

    data.write_text(data.read_text() + "a c\n")
    user.menu("open", project)
    assert (
        "has changed" in user.notice
        and not user.workspace.runs
        and user.workspace.plan.secrets == plan.secrets
    )
    data.rename(user.folder / "moved.txt")
    user.menu("open", project)
    user.paths.append(user.folder / "moved.txt")
    user.click(user.window.notices.action)
    assert user.workspace.plan.source.path.endswith("moved.txt")


def test_saving_a_project_keeps_the_results_that_were_not_yet_checked(user):
    user.open_example()
    user.run("wba", "mm1")
    project = user.folder / "work.fih"
    user.menu("save", project)
    saved = json.loads(project.read_text())["results"]
    documents = user.window.documents
    documents.opened.connect(user.link.cancel, Qt.ConnectionType.SingleShotConnection)
    user.menu("open", project)
    assert not user.workspace.runs and not user.window.isWindowModified()
    user.menu("save")
    assert json.loads(project.read_text())["results"] == saved
    user.run("wba")
    user.menu("save")
    assert sorted(one["algorithm"] for one in json.loads(project.read_text())["results"]) == ["mm1", "wba"]


def test_a_sweep_survives_a_slip_and_is_not_dropped_unasked(user):
    data, _ = user.open_example()
    user.tick_only("naive")
    user.press("Ctrl+6")
    pane = user.bench.sweep
    user.type(pane.values, "1, 2")
    user.type(pane.values, "1, two")
    assert "not a threshold" in user.notice and pane.table.rows.total == len(pane.runs) == 2
    user.answer = prompts.Button.Cancel
    user.menu("open", data)
    assert user.questions == ["Save this work as a project?"] and not user.dialog and pane.runs
    user.paths.append(user.folder / "sweep.csv")
    user.window.delivery.save_sweep(pane.runs)
    user.settle()
    assert len((user.folder / "sweep.csv").read_text().splitlines()) == 3


def test_a_sort_by_a_column_that_the_next_result_lacks(user):
    user.open_example()
    user.run("wba", "rss")
    user.press("Ctrl+4")
    pane = user.bench.changes
    user.pick(pane.chooser.box, "wba")
    pane.lost.sort_by(2)
    user.pick(pane.chooser.box, "rss")
    assert len(pane.lost.rows.columns) == 2 and "fault" not in pane.lost.placeholder


def test_a_row_picked_before_it_has_arrived_becomes_the_selection(user):
    user.open_text("nine.dat", "1 2 3 4 5 6 7 8 9\n" * 2, "2")
    user.press("Ctrl+2")
    table = user.bench.patterns.table
    user.click_row(table, 0)
    user.qtbot.keyClick(table, Qt.Key.Key_End, Qt.KeyboardModifier.ControlModifier)
    user.settle()
    user.press("Ctrl+D")
    assert user.workspace.plan.secrets == (tuple("123456789"),)


def test_a_support_that_is_replaced_at_once_leaves_no_trace(user):
    user.open_example()
    for support in ("1", "lots", "3"):
        user.workspace.edit(support=support)
    user.settle()
    assert user.workspace.patterns.min_count == user.workspace.needs.hide_below == 3 and not user.notice


def test_an_export_says_why_it_does_not_start(user):
    user.open_example()
    user.run("wba")
    user.click(user.steps.export)
    user.type(user.dialog.path, " ")
    assert "a name" in user.dialog.problem.text()
    user.workspace.mark("secrets", [("c", "d")])  # As when a typed secret is resolved late.
    user.type(user.dialog.path, str(user.folder / "out.txt"))
    assert "out of date" in user.dialog.problem.text() and not (user.folder / "out.txt").exists()


def test_closing_asks_first_leaves_no_process_and_remembers_the_look(newcomer):
    user = newcomer()
    user.click(user.window.start.samples[1])
    user.run("ma")  # Its solver is a process too.
    user.menu("dark")
    user.bench.findChild(QSplitter, "steps").setSizes([420, 900])
    width, worker = user.steps.width(), psutil.Process(user.link.pid)
    processes = [worker, *worker.children(recursive=True)]
    user.answer = prompts.Button.Cancel
    assert not user.window.close() and worker.is_running()
    user.answer = prompts.Button.Discard
    assert user.window.close()
    user.until(
        lambda: not any(one.is_running() and one.status() != psutil.STATUS_ZOMBIE for one in processes)
    )

    again = newcomer()
    again.window.resize(user.window.size())
    again.click(again.window.start.samples[1])
    assert theme_of(again.bench.patterns.lattices.view).name == "dark" and again.steps.width() == width
    again.menu("light")
    assert theme_of(again.bench.patterns.lattices.view).name == "light"


def test_a_plugin_that_ends_the_worker_does_not_lock_the_user_out(newcomer):
    user = newcomer(plugin="import os; os._exit(3)")
    user.settle()
    user.click(user.window.start.samples[1])
    user.run("wba")
    assert user.workspace.current and "Plugins were skipped" in user.steps.algorithms.problems.text()


def test_the_window_loads_no_heavy_library(tmp_path):
    script = """
import sys
from PySide6.QtCore import QEventLoop, QSettings
from PySide6.QtWidgets import QApplication
from fih_toolbox.cli import build_parser
from fih_toolbox.files.samples import SAMPLES
from fih_toolbox.gui.window import MainWindow

build_parser()
application = QApplication([])
window = MainWindow(QSettings(sys.argv[1], QSettings.Format.IniFormat))
window.show()
steps = [lambda: window.documents.open_sample(SAMPLES[1]), window.controller.run]
for step in [*steps, *(lambda k=k: window.show_tab(k) for k in range(5)), window.delivery.export]:
    step()
    application.processEvents()
    while not window.controller.link.idle:
        application.processEvents(QEventLoop.WaitForMoreEvents)
assert window.workspace.current
window.controller.link.close()
print(sorted({"numba", "pyarrow", "pyqtgraph", "networkx"} & sys.modules.keys()))
"""
    done = subprocess.run([sys.executable, "-c", script, tmp_path / "s.ini"], capture_output=True, text=True)
    assert done.stdout.strip() == "[]", done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--min-support", "1%"], "need data"), (["x.csv", "--min-support", "x"], "threshold")],
)
def test_the_command_refuses_a_slip_before_it_opens_a_window(arguments, cause, capsys):
    assert main(["gui", *arguments]) == 2 and cause in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")
def test_without_a_display_the_command_says_so(monkeypatch, capsys):
    for name in {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"} & os.environ.keys():
        monkeypatch.delenv(name)
    assert main([]) == 2 and "no display" in capsys.readouterr().err
