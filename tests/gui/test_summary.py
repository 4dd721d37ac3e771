"""The window gives the answer first."""

import hashlib
import random

import fih_toolbox as fih
from fih_toolbox.files.samples import SAMPLES


def test_one_run_opens_on_its_summary_and_several_on_their_comparison(user):
    shop = SAMPLES[0]
    user.window.documents.open_sample(shop)
    user.settle()
    user.run("wba")
    pane, expected = user.bench.summary, fih.hide(shop.data, shop.secrets, "1%", "wba").conclusion()
    assert pane.isVisible() and pane.headline.text() == "Safe to send" and not user.notice
    assert user.cells(pane.secrets, 1) == ["Covered"] * 3
    assert user.cells(pane.products) == [one.label for one in expected.products]
    shared = user.export("out.csv")
    assert pane.next_step.text() == f"Next: {expected.next_step('out.csv')}"
    user.paths.append(user.folder / "note.txt")
    user.click(pane.note)
    assert user.suggested[-1] == user.folder / "out-note.txt"
    assert hashlib.sha256(shared.read_bytes()).hexdigest() in (user.folder / "note.txt").read_text()

    user.workspace.edit(as_published=True)
    user.run("wba", "mm1")
    assert user.bench.results.isVisible() and user.notice.startswith("Not safe to send")
    user.click(user.window.notices.action)
    assert pane.isVisible() and pane.headline.text() == "Not safe to send"


def test_comparing_with_a_worse_algorithm_leaves_the_better_result_chosen(user):
    user.window.documents.open_sample(SAMPLES[0])
    user.settle()
    user.run("wba")
    user.run("wba", "mm1")
    lost = {run.algorithm: run.summary.metrics.side_effects for run in user.workspace.fresh_runs}
    assert lost["wba"] < lost["mm1"] and user.workspace.current.algorithm == "wba"


def test_the_steps_fit_a_small_screen_with_every_feature_in_use(newcomer):
    user = newcomer()
    rng, names = random.Random(0), [f"A PRODUCT WITH A LONG NAME {k}" for k in range(9)]
    lines = (f"{k},m{k % 150},{name}" for k in range(400) for name in rng.sample(names, 4))
    user.open_text(
        "till.csv",
        "order,member,item\n" + "\n".join(lines),
        "10%",
        layout="long",
        key=("order",),
        item="item",
    )
    for secret in (*(f"{names[k]}, {names[k + 1]}" for k in range(5)), f"{names[7]} ~ {names[8]}"):
        user.type(user.steps.secrets.entry, secret)
    user.workspace.edit(columns=("member",), edit="move")
    user.workspace.set(project_path=str(user.folder / "p.fih"))
    user.settle()
    user.qtbot.wait(150)
    assert user.steps.columns_price.isVisible() and user.steps.price.isVisible()
    assert user.steps.scroller.verticalScrollBar().maximum() == 0
