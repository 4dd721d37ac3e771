"""A live preview of how a file will be read, with every assumption changeable."""

import csv
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QFormLayout, QPushButton, QWidget

from fih_toolbox.files.options import NO_KEY, ReadOptions
from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.client.link import Feed
from fih_toolbox.gui.state.failures import FIELD_TITLES, VALUE_TITLES, Failure, failure_of, fields_text
from fih_toolbox.gui.state.requests import PreviewFile
from fih_toolbox.gui.state.values import Basket, Column, DataFacts, TableRow
from fih_toolbox.gui.state.wording import joined
from fih_toolbox.gui.widgets.controls import (
    Field,
    OneLine,
    button,
    combo,
    dialog_buttons,
    literal,
    paragraph,
    refill,
    say,
    tip,
)
from fih_toolbox.gui.widgets.layouts import card, clear, column, panel, row
from fih_toolbox.gui.widgets.table_view import TableView
from fih_toolbox.model.errors import InputError, Remedy
from fih_toolbox.projects.recipe import DataFile

if TYPE_CHECKING:
    from fih_toolbox.files import Preview

_COLUMN_CHOICES = ("key", "item", "label", "quantity")
_SWITCHES = ("positive_only", "with_hidden")
_TYPED = {
    "header": "0 for none",
    "exclude": "such as: NONE, bag",
    "max_basket": "no limit",
    "max_unpacked_mb": "MB",
}
_EDITABLE = ("key", "separator", "item_separator", "encoding", "comment", "quantity")
_MAY_BE_NONE = ("label", "quantity", "item_separator", "comment")
_MOST_REMEDIES, _PURPOSE_LETTERS = 6, 90


class ImportDialog(QDialog):
    #: The whole file has been read: its source, and its facts.
    opened = Signal(object, object)
    another_wanted = Signal()

    def __init__(
        self, parent: QWidget, controller: Controller, source: DataFile, failure: Failure | None = None
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Open {Path(source.path).name}")
        self._controller, self._path = controller, source.path
        self._given = source.options.as_dict()
        self._reading = False
        self._failure = failure  # From reading all of the file, which a preview of its start may not meet.
        self.editors: dict[str, Any] = {}
        self._form = QFormLayout(
            verticalSpacing=7, fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow
        )
        for name in sorted(self._given, key=list(FIELD_TITLES).index):
            self._add_editor(name)
        self.cells = TableView(controller, "The file", (), in_dialog=True)
        self.baskets = TableView(controller, "Its baskets", (1,), in_dialog=True)
        self.notes = paragraph(role="note")
        self.problem = paragraph(role="alert")
        self._answers = column(spacing=4)
        buttons, self.go = dialog_buttons(self, "Open", self._read)
        self.another = button("Choose another file…", self.another_wanted.emit)
        file_name = OneLine(Path(source.path).name, "heading")
        self._settings = panel(
            column(row(file_name, self.another, grow=file_name), self._form, 4, self.notes, None)
        )
        self._settings.setFixedWidth(self.fontMetrics().averageCharWidth() * 67)
        views = column(card("The start of the file", self.cells), card("How it will be read", self.baskets))
        self.setLayout(
            column(row(self._settings, views, spacing=16), self.problem, self._answers, buttons, margin=16)
        )
        self.resize(1040, 580)
        self._feed = Feed(controller.link, self._show, lambda message: self._refuse(Failure(message)))
        self._pause = QTimer(self, singleShot=True, interval=250)
        self._pause.timeout.connect(self._look)
        self.cells.show_text("Reading…")
        self._show_typed()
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
        title = FIELD_TITLES[name]
        if name in _SWITCHES:
            self.editors[name] = box = QCheckBox(title)
            box.clicked.connect(lambda: self._change(name, box.isChecked()))
            self._form.addRow(box)
            return
        if name in _TYPED:
            self.editors[name] = entry = Field(title, _TYPED[name])
            entry.textEdited.connect(partial(self._type, name))
        else:
            self.editors[name] = choice = combo(title)
            choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            choice.activated.connect(lambda: self._change(name, choice.currentData()))
            choice.setEditable(name in _EDITABLE)
            if typing := choice.lineEdit():
                choice.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
                own = "several, separated by commas" if name == "key" else "your own"
                choice.setToolTip(tip(f"Pick one, or type {own}."))
                typing.textEdited.connect(partial(self._type, name))
        self._form.addRow(title, self.editors[name])

    def _show_typed(self) -> None:
        for name in _TYPED:
            given = self._given[name]
            self.editors[name].setText(
                joined(given) if name == "exclude" else "" if given is None else str(given)
            )

    def _type(self, name: str, text: str) -> None:
        value: Any = text.strip() or None
        if name == "exclude":
            value = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True))
        elif name in _TYPED and text.strip().isdecimal() and len(text) < 19:
            value = int(text)
        self._given[name] = value
        self._failure = None
        self._pause.start()

    def _change(self, name: str, value: Any) -> None:
        if name in ("layout", "sheet", "separator"):  # The columns' parts were for the old reading.
            self._given |= dict.fromkeys((*_COLUMN_CHOICES, "item_separator", "positive_only"))
        self._given[name] = value
        self._failure = None
        self._look()

    def _follow(self, options: Mapping[str, object]) -> None:
        """Apply a remedy. An option that it leaves to the user gets the keyboard."""
        settled = {name: value for name, value in options.items() if value is not None}
        if settled:
            self._given = ReadOptions.of(**self._given | settled).as_dict()
            self._failure = None
            self._show_typed()
            self._look()
        for name in options.keys() - settled.keys():
            self.editors[name].setFocus()

    def _source(self) -> DataFile | None:
        try:
            return DataFile(self._path, ReadOptions.of(**self._given))
        except InputError as error:
            self._feed.drop()
            self._refuse(failure_of(error))
            return None

    def _look(self) -> None:
        if source := self._source():
            self._feed.drop()
            self._feed.want(PreviewFile(source))

    def _show(self, answer: tuple["Preview", Failure | None]) -> None:
        seen, failure = answer
        width = max(map(len, seen.cells), default=0)
        rows = [TableRow((k, *cells, *[""] * (width - len(cells)))) for k, cells in enumerate(seen.cells, 1)]
        number = Column("", "{:,}", sortable=False, widest="100")
        declared = () if seen.options.header else seen.columns  # As ARFF and Parquet name their columns.
        titles = [declared[k] if k < len(declared) else str(k + 1) for k in range(width)]
        self.cells.show_rows([number, *(Column(title, sortable=False) for title in titles)], rows)
        baskets = [TableRow((k, Basket(items))) for k, items in enumerate(seen.transactions, 1)]
        self.baskets.show_rows(
            [number, Column("Items of each basket", sortable=False)],
            baskets,
            "The message below says what is needed first.",
        )
        say(self.notes, " ".join(seen.notes))
        self._show_options(seen.options, seen.columns, seen.sheets)
        self._refuse(failure or self._failure)

    def _show_options(self, found: ReadOptions, columns: tuple[str, ...], sheets: tuple[str, ...]) -> None:
        """The first choice of each box is whatever the reader works out, and it says what that is."""
        offered = {name: titles for name, titles in VALUE_TITLES.items() if name in self.editors}
        offered |= {"sheet": {name: name for name in sheets}, "comment": {"#": "#", "%": "%", "//": "//"}}
        offered |= {name: {one: one for one in columns} for name in _COLUMN_CHOICES}
        offered |= {name: {**offered[name], "": "None"} for name in _MAY_BE_NONE}
        offered["key"] |= {_plain(NO_KEY): "None"}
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
        for name in _SWITCHES:
            self.editors[name].setChecked(bool(self._given[name]))
        self.editors["header"].setPlaceholderText(
            "Automatic" + (f": {found.header or 'none'}" if found.header is not None else "")
        )
        is_long, in_one_cell = found.layout == "long", found.layout == "baskets" and bool(columns)
        applies = {
            **dict.fromkeys(("sheet", "with_hidden"), bool(sheets)),
            **dict.fromkeys(("separator", "encoding", "comment"), not sheets),
            **dict.fromkeys(("item", "item_separator"), is_long or in_one_cell or bool(found.item_separator)),
            "key": bool(columns) or found.layout != "baskets" or found.key not in ((), NO_KEY),
            "label": is_long,
            "quantity": found.layout in ("long", "baskets"),
            "positive_only": found.layout in ("long", "onehot"),
            "max_unpacked_mb": Path(self._path).suffix.lower() in (".gz", ".xz", ".bz2", ".zip"),
        }
        for name, visible in applies.items():
            self._form.setRowVisible(
                self.editors[name], visible or self._given[name] not in (None, False, ())
            )

    def _refuse(self, failure: Failure | None) -> None:
        say(self.problem, failure.cause.replace(self._path, Path(self._path).name) if failure else "")
        is_editing = self._settings.isAncestorOf(self.focusWidget())
        self.go.setEnabled(not self._reading and (failure is None or failure is self._failure))
        clear(self._answers)
        answers = self._offer(failure) if failure else []
        following = answers[0] if answers else self.go
        if following.isEnabled() and not is_editing:
            following.setFocus()  # Disabling Open makes Qt pass the keyboard on.

    def _offer(self, failure: Failure) -> list[QPushButton]:
        """A button for each reading that would settle it."""
        remedies = [one for one in failure.remedies if one.options.keys() <= self.editors.keys()]
        for name in {
            failure.option,
            *(name for one in remedies for name in one.options),
        } & self.editors.keys():
            self._form.setRowVisible(self.editors[name], True)
        return [self._answer(remedy) for remedy in remedies[:_MOST_REMEDIES]]

    def _answer(self, remedy: Remedy) -> QPushButton:
        answer = button(literal(remedy.purpose[:_PURPOSE_LETTERS]), partial(self._follow, remedy.options))
        effect = OneLine(f"Set {fields_text(remedy)}", "note")
        self._answers.addWidget(line := panel(row(answer, effect, grow=effect)))
        line.show()
        return answer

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
