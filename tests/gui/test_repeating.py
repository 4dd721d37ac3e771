"""Columns, deliveries and new data, from the window."""

import shutil
import subprocess

import pandas as pd
import pytest
from tills import SECRETS, highest_share, till, write_months

from fih_toolbox.gui.dialogs.prompts import Button
from fih_toolbox.projects.recipe import DataFile
from fih_toolbox.projects.storage import read_project

SMALL = {"visits": 400, "members": 200}


def deliver_january(user, months):
    user.window.documents.open(DataFile(str(months[0])), "2%")
    user.settle()
    for secret in SECRETS:
        user.type(user.steps.secrets.entry, ", ".join(secret))
    user.send_columns(member="Sent as pseudonyms")
    user.run("wba")
    (user.folder / "out").mkdir()
    return user.export("out/01-shared.csv")


def test_a_project_is_run_on_new_data(user):
    months = write_months(user.folder, 3, **SMALL)
    till(3, **SMALL).replace("tea", "tea bags").to_csv(months[2], index=False)
    deliver_january(user, months)
    assert user.steps.columns_text.text() == "Sends receipt, member (pseudonyms), item"
    assert user.steps.columns_price.text().startswith("Hiding per member too")
    user.answer = Button.Yes
    user.menu("repeat", user.folder / "p.fih", months[1:], user.folder / "out")
    assert "'tea bags'" in user.questions[-1] and "Exported and verified 2 files" in user.notice
    joined = pd.concat(map(pd.read_csv, (user.folder / "out").iterdir())).replace("tea bags", "tea")
    assert highest_share(joined, "member") < 0.02 and joined.member.nunique() <= 200
    assert len(read_project(str(user.folder / "p.fih")).ledger.deliveries) == 3 and not user.workspace.unsaved
    user.click(user.steps.deliveries)
    table = user.dialog.table
    assert "03-shared.csv" in user.dialog.details.text()
    assert [table.topLevelItem(k).text(2) for k in range(3)] == [f"0{k}-shared.csv" for k in (3, 2, 1)]


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_a_reopened_project_knows_what_it_sent(user):
    sent = deliver_january(user, write_months(user.folder, 1, **SMALL))
    user.menu("save", user.folder / "p.fih")
    user.open_example()
    user.window.documents.open_path(str(user.folder / "p.fih"))
    user.settle()
    user.menu("report", user.folder / "report.pdf")
    text = subprocess.check_output(["pdftotext", user.folder / "report.pdf", "-"], text=True)
    assert "exported as 01-shared.csv" in text and "member: steady" in text
    assert user.export("again.csv").read_bytes() == sent.read_bytes()

    user.workspace.edit(seed=5)
    user.run("wba")
    user.answer = Button.No
    assert not user.export("other.csv").exists() and "would show the edits" in user.questions[-1]
    user.answer = Button.Yes
    user.click(user.dialog.go)
    assert list(pd.read_csv(user.folder / "other.csv")) == ["receipt", "member", "item"]
