"""Under the algorithms: what is to stay true, and the settings that say how well the secrets are hidden."""

from PySide6.QtWidgets import QCheckBox, QLayout, QWidget

from fih_toolbox.gui.state.failures import FIELD_TITLES, VALUE_TITLES
from fih_toolbox.gui.state.values import Needs
from fih_toolbox.gui.state.wording import titled
from fih_toolbox.gui.state.workspace import Workspace
from fih_toolbox.gui.widgets.controls import combo, paragraph, refill, say
from fih_toolbox.gui.widgets.layouts import Fold, captioned, column
from fih_toolbox.gui.widgets.plan_field import PlanField

_TRUTH = (
    "Deleting keeps every basket true, and lowers some products' totals. Moving items to other baskets "
    "keeps every total true and loses fewer patterns, but writes baskets that did not happen."
)
_PAPERS = "As published, with no look-alikes or decoys. Fair for comparing, but not safe to send."
_CROWD = "Each secret hides among this many look-alikes. More is safer, and loses more patterns."
_EDIT = "Automatic leaves rows out of a table, where a blank would show, and otherwise deletes items."
_VALUE = "A price or an amount. The result then gives the value lost, and keeps it low."
_HIDE_BELOW = "If the recipient might use a lower support than yours, the secrets go below that too."
_MARGIN = "Best left at auto. With a number, secrets end up to that far under the support, undisguised."
_SEED = "Settles random choices. The same seed repeats a run."


class SafetySettings(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.truth = combo("Keep true", [("Every basket", None), ("Every total", "move")])
        self.truth.setToolTip(_TRUTH)
        self.truth.activated.connect(self._choose_truth)
        self.truth_text = paragraph(role="note")
        self.papers = QCheckBox("Use the papers' settings")
        self.papers.clicked.connect(lambda on: workspace.edit(as_published=on))
        kinds = [("Automatic", None), *((title, edit) for edit, title in VALUE_TITLES["edit"].items())]
        self.edit, self.value = combo(FIELD_TITLES["edit"], kinds), combo(FIELD_TITLES["value"])
        self.edit.activated.connect(lambda: workspace.edit(edit=self.edit.currentData()))
        self.value.activated.connect(lambda: workspace.edit(value=self.value.currentData()))
        self.crowd = PlanField(
            workspace,
            FIELD_TITLES["crowd"],
            lambda plan: plan.settings.crowd,
            lambda text: workspace.edit(crowd=_whole(text, workspace.plan.settings.crowd)),
        )
        self.hide_below = PlanField(
            workspace,
            FIELD_TITLES["hide_below"],
            lambda plan: plan.settings.hide_below,
            lambda text: workspace.edit(hide_below=text or None),
            "the same",
        )
        self.margin = PlanField(
            workspace,
            FIELD_TITLES["margin"],
            lambda plan: plan.settings.margin,
            lambda text: workspace.edit(margin=text or "auto"),
        )
        self.seed = PlanField(
            workspace,
            FIELD_TITLES["seed"],
            lambda plan: plan.settings.seed,
            lambda text: workspace.edit(seed=_whole(text, workspace.plan.settings.seed)),
        )
        settings = column(
            column(self.papers, paragraph(_PAPERS, "note"), spacing=2),
            _explained(self.crowd, _CROWD),
            _explained(self.edit, _EDIT),
            _explained(self.value, _VALUE),
            _explained(self.hide_below, _HIDE_BELOW),
            _explained(self.margin, _MARGIN),
            _explained(self.seed, _SEED),
        )
        self.fold = Fold("", settings)
        truth = column(captioned("Keep true", self.truth), self.truth_text, spacing=2)
        self.setLayout(column(truth, self.fold, spacing=3))
        workspace.watch(self._refresh, "plan", "facts", "needs")
        self._refresh()

    def _choose_truth(self) -> None:
        if (self.truth.currentData() == "move") != (self._workspace.plan.settings.edit == "move"):
            self._workspace.edit(edit=self.truth.currentData())

    def _refresh(self) -> None:
        plan, facts, needs = self._workspace.plan, self._workspace.facts, self._workspace.needs
        settings = plan.settings
        self.papers.setChecked(plan.as_published)
        for overridden in (self.truth, self.edit, self.hide_below, self.margin):
            overridden.setEnabled(not plan.as_published)
        self.crowd.setEnabled(plan.in_force.margin == "auto")
        moves = plan.in_force.edit == "move"
        self.truth.setCurrentIndex(int(moves))
        say(self.truth_text, "Items move, so some baskets are made up." if moves else "")
        self.edit.setCurrentIndex(max(0, self.edit.findData(settings.edit)))
        names = dict.fromkeys((None, *(facts.value_columns if facts else ()), settings.value))
        refill(self.value, ((name or "None", name) for name in names), settings.value)
        self.value.setEnabled(len(names) > 1)
        if plan.as_published:
            state = "as in the papers"
        else:
            state = f"crowd of {settings.crowd}" if settings.margin == "auto" else "no crowd"
            if isinstance(needs, Needs):
                state += f", below {needs.hide_below:,}"
        self.fold.set_title(titled("Safety", state))


def _explained(control: QWidget, meaning: str) -> QLayout:
    return column(captioned(control.accessibleName(), control), paragraph(meaning, "note"), spacing=2)


def _whole(text: str, otherwise: int) -> int:
    return int(text) if text.isdecimal() and len(text) < 19 else otherwise
