"""Keeping every total true, from the window."""

import random

import pandas as pd

from fih_toolbox.projects.recipe import DataFile


def test_moves_are_chosen_shown_saved_and_exported(user):
    draw, prices = random.Random(0), {"tea": 2, "jam": 9, "bun": 1, "egg": 3, "rye": 4, "fig": 5, "ham": 6}
    lines = [
        f"{order},{item},{prices[item]}\n"
        for order in range(100, 300)
        for item in (["tea", "jam"] if order % 7 == 0 else draw.sample(sorted(prices), draw.randint(1, 2)))
    ]
    data = user.open_text("till.csv", "order,item,price\n" + "".join(lines), "25")
    user.type(user.steps.secrets.entry, "tea, jam")
    user.steps.safety.fold.switch.setChecked(True)
    user.pick(user.steps.safety.value, "price")
    user.run("least-loss")
    assert "The value lost, by price, is" in user.workspace.current.summary.headline

    user.pick(user.steps.safety.truth, "Every total")
    assert user.steps.safety.edit.currentText() == "Moving items" and user.workspace.current is None
    user.run("least-loss")
    user.menu("save", user.folder / "p.fih")
    user.window.documents.open(DataFile(str(user.folder / "p.fih")))
    user.settle()
    user.press("Ctrl+4")
    pane = user.bench.changes
    user.settle()
    assert user.steps.safety.truth.currentText() == "Every total"
    assert "Every total is what it was." in pane.summary.text()
    told = " ".join(user.cells(pane.changed, 1))
    moved = user.workspace.current.summary.metrics.items_moved
    assert told.count(" to order ") == told.count(" from order ") == moved > 0
    before, after = (pd.read_csv(path)["item"].value_counts() for path in (data, user.export("out.csv")))
    assert before.to_dict() == after.to_dict()
