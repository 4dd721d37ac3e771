"""From a file to a verified export, and every view on the way."""

import csv
import json
import random
import shlex

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QLabel, QPushButton

import fih_toolbox as fih
from fih_toolbox.cli import main
from fih_toolbox.figures.lattice.scene import State
from fih_toolbox.files.samples import SAMPLES
from fih_toolbox.gui.dialogs import prompts
from fih_toolbox.model.defaults import DEFAULT_ALGORITHM

ORDERS = "order,item,quantity,member\n" + "".join(
    f"{order},{item},2,m{order % 3}\n"
    for order, basket in enumerate(
        ["tea jam", "tea jam", "tea jam egg", "tea egg", "jam egg", "egg tea"] * 2, 1
    )
    for item in basket.split()
)


def save_button(view):
    return next(one for one in view.parentWidget().findChildren(QPushButton) if one.text() == "Save…")


def tip_of(view):
    return view.model().index(0, 0).data(Qt.ItemDataRole.ToolTipRole)


def test_from_an_empty_window_to_a_verified_export(user):
    data = user.folder / "shop.csv"
    data.write_bytes(SAMPLES[0].data.read_bytes())
    user.paths.append(data)
    user.click(user.window.start.open)
    assert user.dialog.baskets.rows.total == 100
    assert user.dialog.editors["layout"].currentText() == "Automatic: A row for each basket"
    user.click(user.dialog.go)
    assert user.bench.data.figures["baskets"].text() == "4,000"

    user.type(user.steps.support, "1%")
    assert (
        f"In 40 or more baskets (1%): {len(fih.mine(data, '1%')):,} patterns"
        in user.steps.support_text.text()
    )
    user.press("Ctrl+F")
    user.type(user.bench.patterns.search, "beer, nappies")
    table = user.bench.patterns.table
    assert user.cells(table)[0] == "beer, nappies"
    user.click_row(table, 0, x=14)
    assert user.workspace.plan.secrets == (("beer", "nappies"),)
    assert not user.steps.export.isEnabled()

    user.press("Ctrl+R")
    assert user.bench.tabs.currentWidget() is user.bench.summary
    expected = fih.hide(data, [{"beer", "nappies"}], "1%")
    assert user.bench.summary.reason.text() == expected.conclusion().reason
    shared = user.export("shared.csv")
    assert "verified" in user.notice
    verdict = fih.verify(data, shared, [{"beer", "nappies"}], "1%")
    assert verdict.hidden and verdict.metrics.items_deleted == expected.metrics.items_deleted


def test_the_pattern_table_sorts_and_filters(user):
    user.open_example()
    pane = user.bench.patterns
    assert pane.table.rows.total == 13
    user.pick(pane.kind, "Maximal only")
    assert sorted(user.cells(pane.table)) == ["a, b, c", "a, b, d", "a, c, d"]
    user.pick(pane.kind, "Closed only")
    assert "b" not in user.cells(pane.table) and "a, b" in user.cells(pane.table)
    user.pick(pane.kind, "All patterns")
    pane.shortest.setValue(2)
    pane.longest.setValue(2)
    header = pane.table.horizontalHeader()
    user.click(header.viewport(), QPoint(30, 8))
    assert user.cells(pane.table) == ["a, b", "a, c", "a, d", "b, c", "b, d", "c, d"]
    user.click(header.viewport(), QPoint(header.sectionViewportPosition(4) + 30, 8))
    assert user.cells(pane.table)[0] == "a, b" and pane.table.rows.data(pane.table.rows.index(0, 4)) == "1.20"
    assert pane.count.text() == "6 of 13 patterns"


def test_secrets_are_typed_marked_and_undone(user):
    user.open_text("words.csv", 'tea,"salt, fine",jam\ntea,"salt, fine"\ntea,jam\njam,"salt, fine"\n', "2")
    editor = user.steps.secrets
    user.press("Ctrl+T")
    user.type(editor.entry, "tea, sa", enter=False)
    popup = editor.completer.popup()
    user.qtbot.keyClick(popup, Qt.Key.Key_Down)
    user.qtbot.keyClick(popup, Qt.Key.Key_Return)
    assert editor.entry.text() == 'tea, "salt, fine", '
    user.qtbot.keyClick(editor.entry, Qt.Key.Key_Return)
    user.settle()
    assert user.workspace.plan.secrets == (("salt, fine", "tea"),)
    assert "In 2 baskets; must drop to 1" in tip_of(editor.list)

    user.press("Ctrl+2")
    lattice = user.bench.patterns.lattices.view
    user.click(lattice, lattice.center_of(("jam", "tea")))
    user.qtbot.keyClick(lattice, Qt.Key.Key_Space)
    user.settle()
    assert lattice.scene.sides[0].marks[lattice.scene.find(("jam", "tea"))].state is State.SECRET
    editor.entry.setFocus()
    user.press("Ctrl+Z")
    assert user.workspace.plan.secrets == (("salt, fine", "tea"),)
    user.menu("redo")
    user.menu("save secrets", user.folder / "saved.txt")
    user.qtbot.keyClick(editor.list, Qt.Key.Key_Delete)
    assert len(user.workspace.plan.secrets) == 1
    user.menu("load secrets", user.folder / "saved.txt")
    assert set(user.workspace.plan.secrets) == {("salt, fine", "tea"), ("jam", "tea")}


def test_every_pattern_that_the_filters_leave_is_marked_at_once(user):
    user.open_text("four.dat", "a b c d\n" * 2, "2")
    user.press("Ctrl+F")
    pane = user.bench.patterns
    pane.shortest.setValue(2)
    pane.longest.setValue(2)
    user.type(pane.search, "a")
    user.press("Ctrl+Shift+D")
    assert sorted(user.workspace.plan.secrets) == [("a", "b"), ("a", "c"), ("a", "d")]
    user.menu("undo")
    assert not user.workspace.plan.secrets


def test_long_names_get_room_and_short_ones_give_it_back(user):
    table = user.bench.patterns.table
    names = ",".join(f"a product with a long description number {k}" for k in range(3))
    seen = []
    for name, line in (("long.csv", names), ("short.csv", "a,b,c")):
        user.open_text(name, f"{line}\n" * 2 + line.partition(",")[2] + "\n", "1")
        user.press("Ctrl+2")
        seen.append((table.rowHeight(0) > 2 * table.fontMetrics().height(), table.isColumnHidden(1)))
    assert seen == [(True, True), (False, False)]


def test_a_view_is_enlarged_and_restored(user):
    user.open_example()
    user.press("Ctrl+3")
    user.run("wba")
    pane = user.bench.results
    border, before = pane.borders, pane.lattices.view.size()
    enlarge = next(
        one for one in pane.side.parentWidget().findChildren(QPushButton) if one.text() == "Enlarge"
    )
    user.click(enlarge)
    assert border.height() > before.height() and not pane.lattices.view.isVisible() and user.steps.isVisible()
    user.click(enlarge)
    assert pane.chart.isVisible() and pane.lattices.view.size() == before


def test_a_secret_that_was_typed_but_not_entered_is_not_left_out(user):
    user.open_example()
    user.type(user.steps.secrets.entry, "c, dd", enter=False)
    user.run("wba")
    assert not user.workspace.runs and "no item 'dd'" in user.steps.secrets.slip.text()
    user.type(user.steps.secrets.entry, "c, d", enter=False)
    user.run("wba")
    assert ("c", "d") in user.workspace.current.plan.secrets


def test_results_side_by_side(user):
    user.open_example()
    user.run(DEFAULT_ALGORITHM, "wba", "ma")
    pane = user.bench.results
    assert sorted(user.cells(pane.table)) == sorted([DEFAULT_ALGORITHM, "wba", "ma"])
    assert user.workspace.current.algorithm == DEFAULT_ALGORITHM
    assert "0 of 8 other patterns" in user.status
    assert user.cells(pane.table, -1)[user.cells(pane.table).index("ma")].startswith(
        ("Done, best by its own measure", "Done, and none")
    )

    def marks():
        rows = (pane.borders.rows.row(k) for k in range(pane.borders.rows.total))
        return {"".join(row.items): row.cells[1:4] for row in rows}

    gone, come = ("yes", "gone", ""), ("", "new", "yes")
    assert marks() == dict.fromkeys(["abc", "abd", "acd"], gone) | dict.fromkeys(
        ["ab", "ad", "bc", "cd"], come
    )
    assert pane.border_counts.text() == "Original 3 · Ideal 4 (+4 −3) · Achieved 4"
    assert pane.formula.text().endswith("(a ∧ c) ∨ (b ∧ d)")

    lattice = pane.lattices.view
    user.click(lattice, lattice.center_of(("a", "d"), 1))
    ideal = pane.borders
    assert ideal.rows.row(ideal.selectionModel().selectedRows()[0].row()).items == ("a", "d")
    user.pick(pane.side, "Negative")
    assert marks() == {"bcd": gone, "ac": come, "bd": come}
    user.click_row(ideal, 0)
    assert lattice.selection == ("a", "c") and user.steps.secrets.list.selectedIndexes()[0].data() == "a, c"
    user.pick(pane.side, "Positive")

    user.pick(pane.against, "wba")
    user.click_row(pane.table, user.cells(pane.table).index("ma"))
    assert [side.title for side in lattice.scene.sides] == ["wba", "ma"]
    user.pick(pane.against, "Original")


def test_options_are_checked_and_results_in_hand_are_not_run_again(user):
    user.open_example()
    user.run("wba")
    first, entry = user.workspace.current, user.steps.algorithms.entries[DEFAULT_ALGORITHM]
    user.tick_only("wba", DEFAULT_ALGORITHM)
    user.click(entry.opener)
    user.type(entry.editors["time_limit"], "soon")
    user.click(user.steps.run)
    assert "'soon'" in user.notice and user.workspace.runs == (first,)
    for seconds in ("0.1", "0.2"):
        user.type(entry.editors["time_limit"], seconds)
        user.click(user.steps.run)
    assert user.workspace.runs[0] is first
    assert user.cells(user.bench.results.table)[1:] == [
        f"{DEFAULT_ALGORITHM} (time limit {one})" for one in (0.1, 0.2)
    ]


def test_changes_exposure_and_the_columns_of_a_long_file(user):
    data = user.open_text("orders.csv", ORDERS, "4")
    user.type(user.steps.secrets.entry, "tea, jam")
    user.run("wba")
    expected = fih.hide(data, [{"tea", "jam"}], 4, "wba")
    user.press("Ctrl+4")
    pane = user.bench.changes
    assert pane.lost.rows.total == expected.metrics.side_effects
    assert pane.changed.rows.total == expected.metrics.rows_changed == 3
    where, deleted, before, after = pane.changed.rows.row(0).cells
    assert where.startswith("order ") and {*after.labels, *deleted.labels} == set(before.labels)
    assert tuple(before.labels[k] for k in before.deleted) == deleted.labels
    assert sum(map(float, user.cells(pane.products, 4))) == 6  # Two units a line.
    user.press("Ctrl+5")
    assert user.bench.exposure.advice.text() == expected.exposure.secrets[0].sentence()

    user.click(user.steps.export)
    dialog = user.dialog
    assert dialog.leaving.text() == "The file will have: 'order', 'item'."
    dialog.reject()
    user.send_columns(member="Sent")
    assert not user.steps.export.isEnabled()
    user.run("wba")
    user.click(user.steps.export)
    dialog, with_member = user.dialog, fih.hide(data, [{"tea", "jam"}], 4, "wba", columns="member")
    assert dialog.verdict.text() == with_member.conclusion().sentence()
    assert with_member.exposure.edit_findings()[-1].text in dialog.remarks.text().splitlines()
    user.type(dialog.path, str(user.folder / "out.csv"))
    assert (user.folder / "out.csv").read_text().splitlines()[0] == "order,item,member"


def test_cover_is_priced_before_the_run_and_judged_after_it(user):
    rng = random.Random(1)
    rows = (" ".join(f"i{k}" for k in range(9) if rng.random() < 0.6 - k / 25) for _ in range(600))
    data = user.open_text("dear.dat", "\n".join(rows), "60")
    user.type(user.steps.secrets.entry, "i0, i1")
    price, pane = fih.prepare(data, [{"i0", "i1"}], 60).price(), user.bench.exposure
    assert user.steps.price.text() == price.headline() != ""
    user.click(user.steps.decoys)
    assert pane.prices.isVisible() and user.cells(pane.prices, 3) == [" ".join(price.secrets[0].decoy_labels)]
    user.click(user.steps.cheaper)
    assert (user.workspace.plan.settings.crowd, user.workspace.price.patterns) == price.cheaper

    user.press("Ctrl+3")
    user.run("wba")
    expected = fih.hide(data, [{"i0", "i1"}], 60, "wba", crowd=price.cheaper[0])
    cells = user.bench.results.table.rows.row(0).cells
    assert cells[1:4] == ("Safe", expected.metrics.side_effects, expected.cover_cost)
    scene = user.bench.results.lattices.view.scene
    badged = {node.items for node, mark in zip(scene.nodes, scene.sides[1].marks, strict=True) if mark.role}
    assert badged == {decoy.items for decoy in expected.decoys}
    user.press("Ctrl+5")
    assert pane.isVisible() and pane.chart.chart.stressed == expected.exposure.secrets[0].suspects
    guesses = expected.exposure.guesses[1]
    user.pick(pane.ranking, guesses.title)
    assert user.cells(pane.guesses) == [one.label for one in guesses.suspects]

    user.workspace.edit(as_published=True)
    assert not user.notice
    user.run("wba")
    assert user.notice.startswith("Not safe") and user.cells(pane.verdicts, 1) == ["Stands out"]
    assert "default safety settings" in pane.advice.text()


def test_a_table_leaves_rows_out_and_can_leave_a_column_behind(user):
    rows = "".join(f"{'ab'[k % 2]},{'xyz'[k % 3]},{'pq'[k % 5 == 0]}\n" for k in range(60))
    user.open_text("table.csv", "kind,shop,paid\n" + rows, "8", layout="table")
    user.type(user.steps.secrets.entry, "kind=a, shop=x")
    user.run("wba")
    user.press("Ctrl+4")
    left_out = user.cells(user.bench.changes.changed, 2)
    assert 10 - sum("kind=a" in row and "shop=x" in row for row in left_out) < 8
    assert int(user.cells(user.bench.changes.products, 1)[0]) == len(left_out)
    user.send_columns(paid="Not sent")
    user.run("wba")
    user.click(user.steps.export)
    user.type(user.dialog.path, str(user.folder / "out.csv"))
    header, *lines = (user.folder / "out.csv").read_text().splitlines()
    assert header == "kind,shop" and len(lines) == 60 - len(left_out)
    user.pick(user.steps.safety.edit, "Deleting items")
    user.run("wba")
    assert user.notice.startswith("Not safe")


def test_keep_and_protect_reach_the_algorithm(user):
    user.open_example()
    user.click(user.steps.wishes.switch)
    user.type(user.steps.protect.entry, "a, c")
    assert "all its items are protected" in user.steps.secrets_text.text() and not user.steps.run.isEnabled()
    user.menu("undo")
    user.type(user.steps.protect.entry, "a")
    user.type(user.steps.keep.entry, "c, d")
    user.run(DEFAULT_ALGORITHM)
    user.press("Ctrl+4")
    assert "a" not in user.cells(user.bench.changes.products) and "c, d" not in user.cells(
        user.bench.changes.lost
    )
    user.click(user.steps.wishes.switch)


def test_a_release_is_compared_exported_and_synthesized(user):
    user.open_example()
    user.run("wba", "rss")
    pane = user.bench.results
    row = user.cells(pane.table).index("rss")
    assert [pane.table.rows.data(pane.table.rows.index(row, k)) for k in (6, 7)] == ["n/a", "n/a"]
    assert [bar.text for bar in pane.chart.chart.rows[row].bars].count("n/a") == 1
    user.click_row(pane.table, row)
    assert pane.lattices.view.scene.is_tree
    released = {tuple(one["items"]) for one in json.loads(user.export("out.json").read_text())["itemsets"]}
    assert ("a",) in released and not released & {("a", "c"), ("b", "d")}
    user.paths.append(user.folder / "synthetic.csv")
    user.click(pane.synthesize)
    assert {one.items for one in fih.mine(user.folder / "synthetic.csv", 2)} <= released
    user.menu("synthesize file", user.folder / "out.json", user.folder / "again.csv")
    assert "Built 6 transactions" in user.notice


def test_the_copied_command_repeats_the_export(user, capsys):
    data = user.open_text("it's; odd.csv", ORDERS.replace(",", ";").replace("egg", "-egg $(x)"), "4")
    user.type(user.steps.secrets.entry, "tea, jam")
    user.type(user.steps.protect.entry, "-egg $(x)")
    user.click(user.steps.safety.fold.switch)
    user.type(user.steps.safety.seed, "5")
    user.type(user.steps.safety.crowd, "2")
    user.type(user.steps.safety.hide_below, "3")
    user.click(user.steps.safety.fold.switch)
    user.run("ma")
    shared = user.export("shared.csv")
    user.menu("command", user.folder / "secrets.txt")
    from_window = shared.read_bytes()
    shared.unlink()
    program, *arguments = shlex.split(QApplication.clipboard().text())
    assert program == "fih" and str(data) in arguments and "--crowd 2" in " ".join(arguments)
    assert main(arguments) == 0, capsys.readouterr().err
    assert shared.read_bytes() == from_window


def test_figures_tables_and_the_report_are_saved(user):
    user.open_example()
    user.press("Ctrl+3")
    user.run("wba")
    shared, pane = user.export("shared.txt"), user.bench.results
    for view, name in ((pane.lattices.view, "a.png"), (pane.chart, "b.pdf"), (pane.table, "c.csv")):
        user.paths.append(user.folder / name)
        user.click(save_button(view))
        if view is not pane.table:
            user.click(user.dialog.go)
    user.press("Ctrl+2")
    user.paths.append(user.folder / "d.csv")
    user.click(save_button(user.bench.patterns.table))
    user.menu("report", user.folder / "report.pdf")
    assert "names the secrets" in user.notice
    assert all(path.parent != shared.parent for path in user.suggested)
    assert [(user.folder / name).read_bytes()[:4] for name in ("a.png", "b.pdf", "report.pdf")] == [
        b"\x89PNG",
        b"%PDF",
        b"%PDF",
    ]
    runs, patterns = (
        list(csv.DictReader((user.folder / name).read_text().splitlines())) for name in ("c.csv", "d.csv")
    )
    assert runs[0]["Algorithm"] == "wba" and len(patterns) == 13
    assert {one["Pattern"]: one["Support"] for one in patterns}["a, c"] == "4"


def test_nothing_overwrites_an_input_or_replaces_a_file_unasked(user):
    data, secrets = user.open_example()
    user.run("wba")
    other = user.folder / "other.txt"
    other.write_text("mine")
    before = [path.read_bytes() for path in (data, secrets, other)]
    user.click(user.steps.export)
    for path in (data, secrets):
        user.type(user.dialog.path, str(path))
        assert "is an input" in user.dialog.problem.text()
    user.answer = prompts.Button.No
    user.type(user.dialog.path, str(other))
    assert user.questions == ["other.txt exists."]
    user.dialog.reject()
    for command in ("save", "save secrets", "report"):
        user.menu(command, data)
        assert "is an input" in user.notice or "must end in .fih" in user.notice
    assert [path.read_bytes() for path in (data, secrets, other)] == before


def test_sweeps(user):
    user.open_example()
    user.tick_only("wba", "naive")
    user.press("Ctrl+6")
    pane = user.bench.sweep
    user.type(pane.values, "1, 2, 3")
    assert pane.table.rows.total == 6 and pane.chart.chart.names == ("wba", "naive")
    assert [point.x for point in pane.chart.chart.plots[0].series["wba"]] == [1, 2, 3]
    user.pick(pane.what, "Border methods")
    user.pick(pane.axis, "Number of secrets")
    user.type(pane.values, "1, 2")
    assert pane.table.rows.total == 3 * 2 * pane.repeats.value()
    assert [plot.title for plot in pane.chart.chart.plots] == ["Seconds", "Peak memory (MiB)"]


@pytest.mark.filterwarnings("ignore:Function. .QDragEnterEvent")  # Earlier Qt has no other form.
def test_a_dropped_file_is_previewed_and_its_reading_can_be_changed(user):
    path = user.folder / "dropped.csv"
    path.write_text("Milk;tea\nmilk;jam;bag\nmilk;tea;bag\n")
    dragged = QMimeData()
    dragged.setUrls([QUrl.fromLocalFile(str(path))])
    how = (Qt.DropAction.CopyAction, dragged, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(user.window, QDragEnterEvent(QPoint(9, 9), *how))
    QApplication.sendEvent(user.window, QDropEvent(QPointF(9, 9), *how))
    user.settle()
    dialog = user.dialog
    user.type(dialog.editors["exclude"], "bag", enter=False)
    user.pick(dialog.editors["case"], "“Milk” and “milk” are two items")
    assert user.cells(dialog.baskets, 1) == ["Milk, tea", "jam, milk", "milk, tea"]
    user.click(dialog.go)
    assert user.workspace.facts.items == 4
    assert user.window.documents.recent()[0].options.exclude == ("bag",)


def test_names_are_never_markup(user):
    user.open_text("<b>.csv", "<b>x</b>,<img src=y>\n" * 3 + "<b>x</b>\n<img src=y>\n", "2")
    user.type(user.steps.secrets.entry, "<b>x</b>, <img src=y>")
    user.press("Ctrl+3")
    user.run("wba")
    table = user.bench.results.borders.rows
    assert "&lt;b&gt;x" in table.data(table.index(0, 0), Qt.ItemDataRole.ToolTipRole)
    assert "&lt;img" in tip_of(user.steps.secrets.list)
    assert "<b>x</b>" in user.bench.results.formula.text()
    assert all(
        one.textFormat() == Qt.TextFormat.PlainText
        for one in user.window.findChildren(QLabel)
        if "<" in one.text()
    )


def test_all_of_it_fits_a_small_screen(user):
    user.open_example()
    user.run("wba", "ma", "mm1", "mm2", "rss")
    for number in range(1, 7):
        user.press(f"Ctrl+{number}")
        needed = user.window.minimumSizeHint()
        assert needed.width() <= 1366 and needed.height() <= 700
