"""Tick algorithms and set their options. It is built from the registry, so plugins appear by themselves."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.state.values import MethodChoice
from fih_toolbox.gui.state.wording import titled
from fih_toolbox.gui.widgets.controls import Field, OneLine, button, literal, paragraph, say, tip
from fih_toolbox.gui.widgets.layouts import Fold, captioned, column, panel, row
from fih_toolbox.hiding.algorithm import Option
from fih_toolbox.model.defaults import DEFAULT_ALGORITHM
from fih_toolbox.model.sharing import SHARINGS

_INDENT = 20


class AlgorithmPicker(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller, self._workspace = controller, controller.workspace
        self.entries: dict[str, _Entry] = {}
        self._first, self._others = column(), column()
        self.others = Fold("Compare with others", self._others)
        self.problems = paragraph(role="alert")
        self.setLayout(column(self._first, self.others, self.problems, spacing=4))
        controller.listed.connect(self._build)
        self._workspace.watch(self._refresh, "ticked", "options")
        self._build()

    def _build(self) -> None:
        choices = self._controller.choices
        say(self.problems, "\n".join(self._controller.broken_plugins))
        if self.entries or not choices:
            return
        self.entries = {
            name: _Entry(choice, self._tick, self._set_option) for name, choice in choices.items()
        }
        self._first.addWidget(self.entries[DEFAULT_ALGORITHM])
        for sharing in SHARINGS:
            self._others.addLayout(
                column(4, OneLine(sharing.heading, "heading"), paragraph(sharing.meaning, "note"), spacing=0)
            )
            for name, choice in choices.items():
                if choice.sharing == sharing and name != DEFAULT_ALGORITHM:
                    self._others.addWidget(self.entries[name])
        self._refresh()

    def _tick(self, name: str, ticked: bool) -> None:
        rest = tuple(one for one in self._workspace.ticked if one != name)
        self._workspace.set(ticked=(*rest, name) if ticked else rest)

    def _set_option(self, algorithm: str, option: str, value: object) -> None:
        options = self._workspace.options
        self._workspace.set(options={**options, algorithm: {**options.get(algorithm, {}), option: value}})

    def _refresh(self) -> None:
        ticked = self._controller.ticked
        for name, entry in self.entries.items():
            entry.show_state(name in ticked, self._workspace.options.get(name, {}))
        others = sum(name != DEFAULT_ALGORITHM for name in ticked)
        self.others.set_title(titled("Compare with others", f"{others} ticked" if others else ""))


class _Entry(QWidget):
    def __init__(
        self,
        choice: MethodChoice,
        tick: Callable[[str, bool], None],
        set_option: Callable[[str, str, object], None],
    ) -> None:
        super().__init__()
        self.box = QCheckBox(literal(choice.name))
        self.box.setToolTip(tip("\n".join(filter(None, (choice.title, choice.source)))))
        self.box.clicked.connect(lambda: tick(choice.name, self.box.isChecked()))
        self._options = choice.options
        self.editors = {
            one.name: _editor(one, partial(set_option, choice.name, one.name)) for one in self._options
        }
        form = column(spacing=6)
        for option in self._options:
            line = captioned(option.name.replace("_", " ").capitalize(), self.editors[option.name])
            form.addLayout(column(line, paragraph(option.help, "note"), spacing=1))
        self.form = panel(form)
        self.form.hide()
        self.opener = button("Options", lambda: self.form.setVisible(self.form.isHidden()), "link")
        title = OneLine(
            "" if choice.title.casefold().replace(" ", "-") == choice.name else choice.title, "note"
        )
        head = row(self.box, title, self.opener, grow=title, spacing=4)
        head.addStrut(self.opener.sizeHint().height())
        body = column(paragraph(choice.summary, "note"), self.form, spacing=4)
        body.setContentsMargins(_INDENT, 0, 0, 0)
        self.setLayout(column(head, body, spacing=0))

    def show_state(self, ticked: bool, given: dict[str, Any]) -> None:
        self.box.setChecked(ticked)
        self.opener.setVisible(ticked and bool(self._options))
        self.form.setVisible(ticked and not self.form.isHidden())
        for option in self._options:
            editor, value = self.editors[option.name], given.get(option.name)
            if isinstance(editor, QCheckBox):
                editor.setChecked(bool(option.default if value is None else value))
            elif editor.text().strip() != (text := "" if value is None else str(value)):
                editor.setText(text)


def _editor(option: Option, changed: Callable[[object], None]) -> QCheckBox | QLineEdit:
    """An empty field means the default, which it shows."""
    if option.type is bool:
        box = QCheckBox()
        box.setAccessibleName(option.help)
        box.clicked.connect(lambda: changed(box.isChecked()))
        return box
    default = f"{option.default:g}" if isinstance(option.default, float) else str(option.default)
    entry = Field(option.help, "none" if option.default is None else default)
    entry.setFixedWidth(76)
    entry.textEdited.connect(lambda text: changed(text.strip() or None))
    return entry
