"""Rules, links and families, from the window."""

import random
import shlex

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from fih_toolbox.cli import main
from fih_toolbox.gui.widgets.run_table import RunTable
from fih_toolbox.projects.storage import read_project

BUNS = {"cheese bun", "iced bun"}


def open_shop(user):
    rng, rows = random.Random(3), []
    for _ in range(500):
        row = {item for item in ("toast", *sorted(BUNS), "jam", "milk", "soup", "egg") if rng.random() < 0.2}
        row |= {"coffee"} if rng.random() < (0.8 if "toast" in row else 0.4) else {"water"}
        rows.append(row | {"tea"} if rng.random() < (0.6 if row & BUNS else 0.1) else row)
    user.open_text("shop.csv", "".join(",".join(sorted(row)) + "\n" for row in rows), "20", layout="baskets")


def exported(user):
    user.run("wba")
    return [set(line.split(",")) for line in user.export("out.csv").read_text().splitlines()]


def test_a_rule_is_found_marked_in_one_click_and_hidden(user):
    open_shop(user)
    user.press("Ctrl+7")
    pane = user.bench.rules
    user.type(pane.search, "toast, coffee")
    pane.table.sort_by(2)
    user.settle()
    assert (user.cells(pane.table)[0], user.cells(pane.table, 1)[0]) == ("toast", "coffee")
    user.click_row(pane.table, 0, x=12)
    assert (user.workspace.plan.lines, user.workspace.plan.settings.min_confidence) == (
        ("toast -> coffee",),
        "50%",
    )
    assert [dot.label for dot in pane.chart.chart.dots if dot.key in pane.chart.chart.secrets] == [
        "toast -> coffee"
    ]
    with_toast = [row for row in exported(user) if "toast" in row]
    assert 0.4 < sum("coffee" in row for row in with_toast) / len(with_toast) < 0.5
    user.press("Ctrl+3")
    table = user.bench.results.findChild(RunTable)
    assert table.rows.columns[-3].title == "Lost rules"
    assert user.cells(table, -3) == [str(user.workspace.summary.metrics.lost_rules)]
    user.press("Ctrl+5")
    assert user.cells(user.bench.exposure.verdicts) == ["toast -> coffee"]


def test_a_typed_rule_asks_for_its_confidence(user):
    open_shop(user)
    user.type(user.steps.secrets.entry, "toast -> coffee")
    assert "no confidence is given" in user.steps.secrets_text.text()
    assert not user.steps.run.isEnabled()
    assert user.steps.kinds.min_confidence.isVisible()
    user.type(user.steps.kinds.min_confidence, "70%")
    assert user.steps.run.isEnabled()


def test_a_pair_becomes_a_link_with_both_prices_shown_and_an_edge_is_marked(user):
    open_shop(user)
    user.type(user.steps.secrets.entry, "toast, coffee")
    user.click(user.steps.secrets.list.viewport(), QPoint(20, 8))
    assert "Made rare" in user.steps.kinds.offer.text()
    assert "As the link coffee ~ toast" in user.steps.kinds.offer.text()
    user.click(user.steps.kinds.link)
    assert user.workspace.plan.sensitive == ("coffee ~ toast",)
    user.press("Ctrl+8")
    view = user.bench.links.before
    edge = next(one for one in view.chart.edges if one.key == ("iced bun ~ tea",))
    user.click(view.viewport(), view.scatter.line_of(edge).center().toPoint())
    assert user.workspace.plan.lines == ("coffee ~ toast", "iced bun ~ tea")
    user.run("wba")
    user.press("Ctrl+8")
    before, after = view.chart, user.bench.links.after.chart
    assert [one.lift > before.ordinary for one in before.edges if one.key in before.secrets] == [True, True]
    assert [one.lift <= after.ordinary for one in after.edges if one.key in after.secrets] == [True, True]


def test_a_family_made_from_a_search_is_browsed_hidden_saved_and_repeated(user):
    open_shop(user)
    user.click(user.steps.families)
    dialog = user.dialog
    user.type(dialog.name, "buns", enter=False)
    user.type(dialog.search, "bun", enter=False)
    user.click(dialog.tick_all)
    user.click(dialog.go)
    user.press("Ctrl+2")
    pane = user.bench.patterns
    user.click(pane.by_family)
    user.type(pane.search, "[buns], tea")
    user.click_row(pane.table, 0, x=12)
    pane.by_family.setChecked(False)
    pane.clear_filters()
    assert user.workspace.plan.lines == ("[buns], tea",)
    assert "[buns] is 2 items: cheese bun, iced bun." in user.steps.kinds.members.text()
    assert sum("tea" in row and bool(row & BUNS) for row in exported(user)) < 20

    user.menu("save", user.folder / "p.fih")
    plan = read_project(str(user.folder / "p.fih")).plan
    assert (plan.lines, plan.settings.families) == (("[buns], tea",), (("buns", tuple(sorted(BUNS))),))
    user.menu("command", user.folder / "secrets.txt", user.folder / "families.csv")
    first = (user.folder / "out.csv").read_bytes()
    assert main([*shlex.split(QApplication.clipboard().text())[1:], "--force"]) == 0
    assert (user.folder / "out.csv").read_bytes() == first
