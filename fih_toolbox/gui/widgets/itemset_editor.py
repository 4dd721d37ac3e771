"""A list of itemsets, with a field that completes items' names."""

import re
from collections.abc import Callable

from PySide6.QtCore import QStringListModel, Signal
from PySide6.QtWidgets import QAbstractItemView, QCompleter, QWidget

from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.client.link import Call
from fih_toolbox.gui.state import requests as ask
from fih_toolbox.gui.state.failures import Failure
from fih_toolbox.gui.state.values import Needs
from fih_toolbox.gui.state.wording import quoted_name
from fih_toolbox.gui.state.workspace import Marking
from fih_toolbox.gui.widgets.controls import Field, paragraph, say
from fih_toolbox.gui.widgets.itemset_list import ItemsetList
from fih_toolbox.gui.widgets.layouts import column
from fih_toolbox.projects.recipe import Items


def _before_last_name(text: str) -> str:
    """Up to the last comma, arrow or ~."""
    found = re.match(r".*[,>~→]", text)
    return found[0] if found else ""


class ItemsetEditor(QWidget):
    refused = Signal()

    def __init__(self, controller: Controller, role: Marking, name: str, hint: str) -> None:
        super().__init__()
        self._controller, self._workspace, self._role = controller, controller.workspace, role
        self.entry, self.slip = Field(name, hint), paragraph(role="alert")
        self.list = ItemsetList(name, has_details=role == "secrets")
        self.list.picked.connect(self._workspace.select)
        self.list.removed.connect(lambda gone: self._workspace.unmark(role, gone))
        self._names = QStringListModel(self)
        self.completer = QCompleter(self._names, self)
        self.completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.completer.setWidget(self.entry)
        self.completer.activated.connect(self._complete)
        self.entry.textEdited.connect(self._suggest)
        self.entry.returnPressed.connect(self._enter)
        self.setLayout(column(self.entry, self.slip, self.list, spacing=4))
        self.slip.hide()
        self._workspace.watch(self._refresh, "plan", "needs")
        self._workspace.watch(lambda: self.list.follow(self._workspace.selected), "selected")
        self._refresh()

    def _refresh(self) -> None:
        listed, needs = list(self._workspace.marked(self._role)), self._workspace.needs
        self.list.show_itemsets(listed, needs if isinstance(needs, Needs) else None)
        self.list.follow(self._workspace.selected)

    def _suggest(self, text: str) -> None:
        def offer(names: list[str]) -> None:
            self._names.setStringList(names)
            if names and self.entry.hasFocus() and typed not in names:
                self.completer.complete()
                self._popup.setCurrentIndex(self._names.index(-1))
            else:
                self._popup.hide()

        say(self.slip, "")
        typed = text[len(_before_last_name(text)) :].strip()
        self._controller.link.forget(self)
        if typed:
            asked = ask.CompleteName(self._workspace.plan, typed)
            self._controller.link.ask(self, Call(asked, offer, lambda _: None))
        else:
            self._popup.hide()

    @property
    def _popup(self) -> QAbstractItemView:
        popup = self.completer.popup()
        assert popup
        return popup

    def _complete(self, name: str) -> None:
        head = _before_last_name(self.entry.text())
        self.entry.setText(f"{head}{' ' if head else ''}{quoted_name(name)}, ")

    def _enter(self) -> None:
        takes_a_completion = self._popup.isVisible() and self._popup.currentIndex().isValid()
        if not takes_a_completion:
            self.submit(lambda: None)

    def submit(self, then: Callable[[], object]) -> None:
        """Add whatever has been typed, and go on only if it is understood."""
        text, plan = self.entry.text(), self._workspace.plan
        self._popup.hide()
        self._controller.link.forget(self)

        def add(itemsets: tuple[Items, ...]) -> None:
            if self._workspace.plan.source == plan.source:
                self._workspace.mark(self._role, itemsets)
                then()

        def refuse(failure: Failure) -> None:
            self.entry.setText(self.entry.text() or text)
            say(self.slip, failure.message)
            self.refused.emit()

        if lines := [line.strip(" ,") for line in text.splitlines() if line.strip(" ,")]:
            self.entry.clear()
            self._controller.link.send(
                Call(ask.ResolveItemsets(plan, tuple(lines), self._role == "secrets"), add, refuse)
            )
        else:
            then()
