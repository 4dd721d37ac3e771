"""Selecting several rows, changing the file, the folders that dialogs remember, and the manual."""

import re
from itertools import combinations

from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtWidgets import QApplication

from fih_toolbox.files.samples import SAMPLES
from fih_toolbox.gui.dialogs import prompts
from fih_toolbox.gui.dialogs.manual import manual_folder
from fih_toolbox.gui.widgets import table_cells


def pattern_table(user, text, support="2"):
    user.open_text("data.csv", text, support, layout="baskets", separator=",", header=0)
    user.window.find_pattern()
    user.settle()
    return user.bench.patterns.table


def test_shift_click_marks_several_patterns_and_select_all_copies_rows_that_are_not_in_sight(user):
    table = pattern_table(user, "=a,b,c,d,e,f,g,h\n" * 2)
    user.click_row(table, 9)
    place = QPoint(60, table.rowViewportPosition(11) + 5)
    user.qtbot.mouseClick(
        table.viewport(), Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier, place
    )
    user.press("Space")
    assert user.workspace.plan.secrets == tuple(table.rows.row(k).items for k in (9, 10, 11))
    user.click_row(table, 10, x=14)
    assert user.workspace.plan.secrets == ()
    user.press("Ctrl+A")
    user.press("Ctrl+C")
    header, *lines = QApplication.clipboard().text().splitlines()
    assert header.startswith("Pattern\t") and len(set(lines)) == 255
    assert any(line.startswith("'=a\t") for line in lines) and not any(line[0] == "=" for line in lines)


def test_ticking_a_pattern_shows_as_much_of_its_name_as_before(user, monkeypatch):
    names = [f"a product named {'x' * k}" for k in range(1, 21)]
    table = pattern_table(user, "".join(f"{name}\n" for name in names) * 2)
    drawn, fitted = [], table_cells._fitted
    monkeypatch.setattr(table_cells, "_fitted", lambda *given: drawn.append(fitted(*given)) or drawn[-1])

    def shown():
        drawn.clear()
        table.viewport().grab()
        return list(drawn)

    before = shown()
    user.workspace.mark("secrets", combinations(names, 1))
    assert shown() == before and any("…" in name for name in before) and names[8] in before


def test_the_offer_of_a_smaller_crowd_leaves_the_steps_no_wider_than_their_room(user):
    user.window.documents.open_sample(SAMPLES[0])
    user.settle()
    user.workspace.edit(lines=("pa*, *",))
    user.settle()
    assert user.steps.cheaper.isVisible() and user.steps.decoys.isVisible()
    assert user.steps.scroller.widget().width() <= user.steps.scroller.viewport().width()


def test_change_takes_another_file_and_keeps_the_secrets(user):
    data, _ = user.open_example()
    secrets, other = user.workspace.plan.secrets, user.folder / "next month.txt"
    other.write_text(data.read_text() * 2)
    user.menu("reading")
    user.paths.append(other)
    user.click(user.dialog.another)
    user.click(user.dialog.go)
    assert user.workspace.plan.source.path == str(other) and user.workspace.facts.transactions == 12
    assert user.workspace.plan.secrets == secrets


def test_dialogs_start_where_they_last_ended(user, monkeypatch):
    _, secrets = user.open_example()
    lists, out = user.folder / "lists", user.folder / "out"
    for folder in (lists, out):
        folder.mkdir()
    copy, starts = lists / "secrets.txt", []
    copy.write_bytes(secrets.read_bytes())
    monkeypatch.setattr(prompts, "file_to_open", lambda _, __, start, ___: starts.append(start) or str(copy))
    user.menu("load secrets")
    user.menu("load secrets")
    assert starts == [str(user.folder), str(lists)]
    user.run("mm1")
    user.export("out/first.txt")
    user.click(user.steps.export)
    assert user.dialog.path.text() == str(out / "example-shared.txt")


def test_help_has_the_manual_and_a_glossary(user):
    user.menu("glossary")
    manual = user.window.manual
    assert "A harmless pattern that is hidden on purpose" in manual.text.toPlainText()
    manual.text.anchorClicked.emit(QUrl("protection.md#what-it-does-not-protect"))
    assert manual.page == "protection" and manual.text.verticalScrollBar().value() > 0
    user.type(manual.search, "entry point")
    assert manual.text.textCursor().selectedText().lower() == "entry point" and manual.contents.isRowHidden(1)
    manual.close()


def test_no_link_leads_out_of_the_manual():
    for page in manual_folder().glob("*.md"):
        assert not re.findall(r"\]\(\.\./", page.read_text(encoding="utf-8")), page.name
