"""A live preview of how a file will be read, with every assumption changeable."""

import csv
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QPushButton,
    QWidget,
)

from fih_toolbox.files.options import SEPARATORS, ReadOptions
from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.client.link import Feed
from fih_toolbox.gui.state.messages import Basket, Column, DataFacts, Failure, Row
from fih_toolbox.gui.state.wording import FIELD_TITLES, for_window, joined
from fih_toolbox.gui.widgets.basics import (
    button,
    card,
    clear,
    column,
    combo,
    field,
    literal,
    panel,
    paragraph,
    refill,
    row,
    say,
    styled,
    tip,
)
from fih_toolbox.gui.widgets.table_view import Table
from fih_toolbox.model.errors import InputError
from fih_toolbox.projects.recipe import DataFile

_FIXED_CHOICES = {
    "layout": {
        "baskets": "A basket a row",
        "long": "A line for each purchase",
        "onehot": "A column for each item",
        "table": "A column for each attribute",
    },
    "separator": {mark: name for name, mark in SEPARATORS.items()},
    "encoding": {
        name: name for name in ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "shift_jis", "gbk")
    },
    "case": {"merge": "Milk is milk", "keep": "Milk is not milk"},
}
_COLUMN_CHOICES = ("key", "item", "label", "quantity")
_TYPED = {
    "header": "0 for none",
    "exclude": "such as: NONE, bag",
    "max_basket": "no limit",
    "max_unpacked_mb": "MB",
}
_ONLY_FOR = {
    "item": ("long",),
    "label": ("long",),
    "quantity": ("long",),
    "positive_only": ("long", "onehot"),
}
_MOST_CHOICES = 6


class ImportDialog(QDialog):
    #: The whole file has been read: its source, and its facts.
    opened = Signal(object, object)

    def __init__(
        self, parent: QWidget, controller: Controller, source: DataFile, failure: Failure | None = None
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Open {Path(source.path).name}")
        self._controller, self._path = controller, source.path
        self._given, self._reading = source.options.as_dict(), False
        self._failure = failure  # From reading all of the file, which a preview of its start may not meet.
        self.editors: dict[str, Any] = {}
        self._form = QFormLayout(
            verticalSpacing=7, fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow
        )
        for name in (name for name in FIELD_TITLES if name in {one.name for one in fields(ReadOptions)}):
            self._add_editor(name)
        self.cells = Table(controller, "The file", (), in_dialog=True)
        self.baskets = Table(controller, "Its baskets", (1,), in_dialog=True)
        self.notes, self.problem, self._answers = paragraph(role="note"), paragraph(role="alert"), row()
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, self)
        self.go = styled(buttons.addButton("Open", QDialogButtonBox.ButtonRole.AcceptRole), "primary")
        self.go.setDefault(True)
        buttons.accepted.connect(self._read)
        buttons.rejected.connect(self.reject)
        self._settings = panel(column(self._form, 4, self.notes, None))
        self._settings.setFixedWidth(self.fontMetrics().averageCharWidth() * 62)
        views = column(card("The start of the file", self.cells), card("How it will be read", self.baskets))
        self.setLayout(
            column(
                row(self._settings, views, spacing=16),
                self.problem,
                row(self._answers, None, buttons),
                margin=16,
            )
        )
        self.resize(1040, 580)
        self._feed = Feed(controller.link, self._show, lambda message: self._refuse(Failure(message)))
        self._pause = QTimer(self, singleShot=True, interval=250)
        self._pause.timeout.connect(self._look)
        self.cells.show_text("Reading…")
        self._show_options(ReadOptions(), (), ())
        self._refuse(failure)
        self._look()
        self.go.setFocus()

    def done(self, result: int) -> None:
        self._pause.stop()
        self._feed.drop()
        if self._reading:
            self._controller.link.cancel()
        super().done(result)

    def _add_editor(self, name: str) -> None:
        title, given = FIELD_TITLES[name], self._given[name]
        editor: QWidget
        if name == "positive_only":
            editor = box = QCheckBox(title)
            box.clicked.connect(lambda: self._change(name, box.isChecked()))
            self._form.addRow(box)
        elif name in _TYPED:
            editor = entry = field(title, _TYPED[name])
            listed = given if name == "exclude" else () if given is None else (str(given),)
            entry.setText(joined(listed))
            entry.textEdited.connect(partial(self._type, name))
        else:
            editor = choice = combo(title)
            choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            choice.activated.connect(lambda: self._change(name, choice.currentData()))
            if name in ("key", "separator", "encoding"):
                choice.setEditable(True)
                choice.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
                choice.setToolTip(
                    tip("Pick one, or type your own." + " Put commas between columns." * (name == "key"))
                )
                typing = choice.lineEdit()
                assert typing
                typing.textEdited.connect(partial(self._type, name))
        if name != "positive_only":
            self._form.addRow(title, editor)
        self.editors[name] = editor

    def _type(self, name: str, text: str) -> None:
        value: Any = text.strip() or None
        if name == "exclude":
            value = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True))
        elif name in _TYPED and text.strip().isdecimal() and len(text) < 19:
            value = int(text)
        self._given[name], self._failure = value, None
        self._pause.start()

    def _change(self, name: str, value: Any) -> None:
        if name in ("layout", "sheet", "separator"):  # The columns' parts were for the old reading.
            self._given |= dict.fromkeys((*_COLUMN_CHOICES, "positive_only"))
        self._given[name], self._failure = value, None
        self._look()

    def _source(self) -> DataFile | None:
        try:
            return DataFile(self._path, ReadOptions.of(**self._given))
        except InputError as error:
            self._feed.drop()
            self._refuse(Failure(str(error)))
            return None

    def _look(self) -> None:
        if source := self._source():
            self._feed.drop()
            self._feed.want("answers.preview", source)

    def _show(self, answer: tuple[Any, Failure | None]) -> None:
        seen, failure = answer
        width = max(map(len, seen.cells), default=0)
        rows = [Row((k, *cells, *[""] * (width - len(cells)))) for k, cells in enumerate(seen.cells, 1)]
        number = Column("", "{:,}", sortable=False, widest="100")
        declared = () if seen.options.header else seen.columns  # As ARFF and Parquet name their columns.
        titles = [declared[k] if k < len(declared) else str(k + 1) for k in range(width)]
        self.cells.show_rows([number, *(Column(title, sortable=False) for title in titles)], rows)
        baskets = [Row((k, Basket(items))) for k, items in enumerate(seen.transactions, 1)]
        self.baskets.show_rows(
            [number, Column("Items of each basket", sortable=False)],
            baskets,
            "The message below says what is needed first.",
        )
        say(self.notes, for_window(" ".join(seen.notes)))
        self._show_options(seen.options, seen.columns, seen.sheets)
        self._refuse(failure or self._failure)

    def _show_options(self, found: ReadOptions, columns: tuple[str, ...], sheets: tuple[str, ...]) -> None:
        """The first choice of each box is whatever the reader works out, and it says what that is."""
        offered = {**_FIXED_CHOICES, "sheet": {name: name for name in sheets}}
        for name in _COLUMN_CHOICES:
            offered[name] = {one: one for one in columns} | (
                {"": "None"} if name in ("label", "quantity") else {}
            )
        for name, choices in offered.items():
            box, given, settled = self.editors[name], _plain(self._given[name]), _plain(getattr(found, name))
            if box.hasFocus() and box.isEditable() and box.lineEdit().isModified():
                continue
            guess = f": {choices.get(settled, settled)}" if given is None and settled is not None else ""
            choices = choices if given is None else {**choices, given: choices.get(given, given)}
            refill(
                box, [(f"Automatic{guess}", None), *((text, value) for value, text in choices.items())], given
            )
            if box.isEditable():
                box.lineEdit().setCursorPosition(0)
        self.editors["positive_only"].setChecked(bool(self._given["positive_only"]))
        self.editors["header"].setPlaceholderText(
            "Automatic" + (f": {found.header or 'none'}" if found.header is not None else "")
        )
        packed = Path(self._path).suffix.lower() in (".gz", ".xz", ".bz2", ".zip")
        shown = {name: found.layout in layouts for name, layouts in _ONLY_FOR.items()}
        shown |= {
            "sheet": bool(sheets),
            "separator": not sheets,
            "encoding": not sheets,
            "max_unpacked_mb": packed,
        }
        shown["key"] = bool(columns) or found.layout != "baskets"
        for name, visible in shown.items():
            self._form.setRowVisible(
                self.editors[name], visible or self._given[name] not in (None, False, ())
            )

    def _refuse(self, failure: Failure | None) -> None:
        say(self.problem, failure.message.replace(self._path, Path(self._path).name) if failure else "")
        is_editing = self._settings.isAncestorOf(self.focusWidget())
        self.go.setEnabled(not self._reading and (failure is None or failure is self._failure))
        clear(self._answers)
        answers = self._offer(failure) if failure else []
        following = answers[0] if answers else self.go
        if following.isEnabled() and not is_editing:
            following.setFocus()  # Disabling Open makes Qt pass the keyboard on.

    def _offer(self, failure: Failure) -> list[QPushButton]:
        """A button for each reading that would settle it."""
        if failure.option in self.editors:
            self._form.setRowVisible(self.editors[failure.option], True)
        titles = _FIXED_CHOICES.get(failure.option, {})
        answers = [
            button(literal(titles.get(choice, choice)[:32]), partial(self._change, failure.option, choice))
            for choice in failure.choices[:_MOST_CHOICES]
        ]
        for answer in answers:
            self._answers.addWidget(answer)
            answer.show()
        return answers

    def _read(self) -> None:
        if source := self._source():
            self._controller.read(source, self._finish, self._fail)
            self._set_reading(True)

    def _set_reading(self, reading: bool) -> None:
        self._reading = reading
        self.go.setText("Reading…" if reading else "Open")
        self.go.setEnabled(not reading)
        self._settings.setEnabled(not reading)

    def _finish(self, source: DataFile, facts: DataFacts) -> None:
        self._set_reading(False)
        self.accept()
        self.opened.emit(source, facts)

    def _fail(self, failure: Failure) -> None:
        self._set_reading(False)
        self._failure = failure
        self._refuse(failure)


def _plain(value: Any) -> Any:
    """A key of several columns is one choice in its box."""
    return (",".join(value) or None) if isinstance(value, tuple) else value
