"""Choose the columns that leave. It comes before the run, since the secrets are hidden under them too."""

from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QGridLayout, QWidget

from fih_toolbox.gui.state.values import ColumnFacts
from fih_toolbox.gui.state.workspace import Workspace
from fih_toolbox.gui.widgets.controls import OneLine, combo, dialog_buttons, label, paragraph, say, tip
from fih_toolbox.gui.widgets.layouts import column, panel, scrolling

STAYS, SENT, DISGUISED = "Not sent", "Sent", "Sent as pseudonyms"
_INTRODUCTION = (
    "Send only the columns that you must. One such as a member's number gathers the lines into other "
    "baskets, so the secrets are hidden in those too, and that deletes far more."
)
_GROUPS = "Hide the secrets in the baskets that this column gives. One that looks like a member's always is."
_PSEUDONYMS = (
    "Steady pseudonyms let the recipient follow a member from one delivery to the next. Fresh ones cost less "
    "data. Neither is anonymisation: someone's baskets can still identify them."
)
_ROWS_IN_SIGHT = 9


class ColumnControls(NamedTuple):
    fate: QComboBox
    groups: QCheckBox


class ColumnsDialog(QDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self.setWindowTitle("Columns to send")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        assert workspace.facts
        self._workspace, self._facts = workspace, workspace.facts.columns
        self.controls = [self._controls(one) for one in self._facts]
        grid = QGridLayout()
        grid.setColumnStretch(0, 1)
        for place, (one, controls) in enumerate(zip(self._facts, self.controls, strict=True)):
            for across, widget in enumerate((OneLine(one.name), *controls)):
                grid.addWidget(widget, place, across)
        grid.setRowStretch(len(self._facts), 1)
        area = scrolling(panel(grid))
        area.setMinimumHeight(
            (self.controls[0].fate.sizeHint().height() + 8) * min(len(self._facts), _ROWS_IN_SIGHT) + 16
        )
        self.fresh = QCheckBox("Fresh pseudonyms in each delivery")
        self.fresh.setChecked(workspace.plan.settings.fresh_pseudonyms)
        self.problem = paragraph(role="alert")
        buttons, self.go = dialog_buttons(self, "Use these columns", self._take)
        heading = label("Columns to send", "heading")
        parts = (paragraph(_INTRODUCTION), area, self.fresh, paragraph(_PSEUDONYMS, "note"), self.problem)
        self.setLayout(column(heading, *parts, buttons, margin=18, grow=area))
        self.setMinimumWidth(560)
        self._refresh()

    def _controls(self, one: ColumnFacts) -> ColumnControls:
        settings = self._workspace.plan.settings
        fates = [STAYS, SENT] if one.is_optional else [SENT]
        if not one.holds_items:
            fates.append(DISGUISED)
        fate = combo(one.name, [(text, text) for text in fates])
        is_sent = one.name in self._workspace.sent_columns
        fate.setCurrentText(DISGUISED if one.name in settings.pseudonyms else SENT if is_sent else STAYS)
        fate.setEnabled(len(fates) > 1)
        fate.activated.connect(self._refresh)
        groups = QCheckBox("Hide by it too")
        groups.setAccessibleName(f"Hide by {one.name} too")
        groups.setToolTip(tip(_GROUPS))
        return ColumnControls(fate, groups)

    def _refresh(self) -> None:
        also_key = self._workspace.plan.settings.also_key
        for one, (fate, groups) in zip(self._facts, self.controls, strict=True):
            is_automatic = one.regroups and fate.currentData() != STAYS
            if one.regroups or not self.isVisible():
                groups.setChecked(is_automatic or one.name in also_key)
            groups.setEnabled(not one.holds_items and not one.regroups)
        self.fresh.setEnabled(bool(self._named(DISGUISED)))
        is_empty = not self._named(SENT, DISGUISED)
        say(self.problem, "Send at least one column." if is_empty else "")
        self.go.setEnabled(not is_empty)

    def _named(self, *fates: str) -> tuple[str, ...]:
        pairs = zip(self._facts, self.controls, strict=True)
        return tuple(one.name for one, controls in pairs if controls.fate.currentData() in fates)

    def _take(self) -> None:
        sent, pseudonyms = self._named(SENT, DISGUISED), self._named(DISGUISED)
        is_usual = sent == tuple(one.name for one in self._facts if one.is_usual)
        pairs = zip(self._facts, self.controls, strict=True)
        self._workspace.edit(
            columns=() if is_usual else sent,
            also_key=tuple(
                one.name for one, controls in pairs if controls.groups.isChecked() and not one.regroups
            ),
            pseudonyms=pseudonyms,
            fresh_pseudonyms=self.fresh.isChecked() and bool(pseudonyms),
        )
        self.accept()
