"""Make product families from a search, a file or a column, and see their members."""

from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QWidget

from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.client.link import Call, Feed
from fih_toolbox.gui.dialogs import prompts
from fih_toolbox.gui.state import requests as ask
from fih_toolbox.gui.state.failures import FIELD_TITLES
from fih_toolbox.gui.state.values import FamilyListing, FoundItem
from fih_toolbox.gui.widgets.controls import (
    Field,
    button,
    combo,
    dialog_buttons,
    label,
    paragraph,
    refill,
    say,
)
from fih_toolbox.gui.widgets.layouts import column, row
from fih_toolbox.model.phrases import counted, listed
from fih_toolbox.model.settings import FamilyLists, Items

_NAME = Qt.ItemDataRole.UserRole
_HELP = (
    "A basket holds a family if it holds any member. Write it in a secret as [name]: "
    "“[pastry], *” hides all that sells with the pastries."
)


class FamiliesDialog(QDialog):
    def __init__(self, parent: QWidget, controller: Controller) -> None:
        super().__init__(parent)
        self.setWindowTitle("Families")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._link, self._workspace = controller.link, controller.workspace
        settings, self._plan = self._workspace.plan.settings, self._workspace.plan.reading
        self._lists, self._column = dict(settings.families), settings.family_column
        self._shown: list[FamilyListing] = []
        self._ticked: dict[str, None] = {}
        self._edited = ""  # The family whose members are ticked.
        self._part = ""  # What is said of a list that shows only some of what was found.
        self.families, self.items = QListWidget(), QListWidget()
        self.families.setAccessibleName("Families")
        self.items.setAccessibleName("Items")
        self.name = Field("Family name", "pastry")
        self.search = Field("Search the items", "Search, such as: muffin, scone")
        self.column = combo(FIELD_TITLES["family_column"])
        self.found = paragraph(role="note")
        self.slip = paragraph(role="alert")
        self._listing = Feed(self._link, self._show_families, lambda text: say(self.slip, text))
        self._finding = Feed(self._link, self._show_items, lambda text: say(self.slip, text))
        self.families.itemClicked.connect(lambda item: self._open(self.families.row(item)))
        self.families.itemActivated.connect(lambda item: self._open(self.families.row(item)))
        self.items.itemChanged.connect(self._tick)
        self.search.textChanged.connect(self._find)
        self.column.activated.connect(self._take_column)
        self.tick_all = button("Tick all", self._tick_all, "link")
        self.add = button("Save this family", self._keep)
        self.load = button("Load a file…", self._load, "link", "A file with the columns item and family")
        self.remove = button("Remove", self._remove, "link")
        buttons, self.go = dialog_buttons(self, "Done", self._finish)
        left = column(
            row(label("Families", "heading"), None, self.load, self.remove), self.families, self.column
        )
        right = column(
            row(label("Name"), self.name),
            self.search,
            self.items,
            row(self.found, self.tick_all, self.add, grow=self.found),
        )
        self.setLayout(
            column(paragraph(_HELP, "note"), row(left, right, spacing=16), self.slip, buttons, margin=14)
        )
        self.resize(760, 500)
        self.column.hide()
        self.name.setFocus()
        self._link.ask(self, Call(ask.ListColumns(self._plan), self._show_columns))
        self._list()
        self._find()

    def done(self, result: int) -> None:
        self._listing.drop()
        self._finding.drop()
        self._link.forget(self)
        self._link.forget(self.load)
        super().done(result)

    def _list(self) -> None:
        say(self.slip, "")
        self._listing.want(ask.ListFamilies(self._plan, tuple(self._lists.items()), self._column))

    def _find(self) -> None:
        self._finding.want(ask.FindItems(self._plan, self.search.text()))

    def _show_columns(self, columns: Items) -> None:
        offered = [
            ("No column of families", None),
            *((f"Also from the column {name}", name) for name in columns),
        ]
        refill(self.column, offered, self._column)
        self.column.setVisible(bool(columns))

    def _take_column(self) -> None:
        self._column = self.column.currentData()
        self._list()

    def _show_families(self, families: list[FamilyListing]) -> None:
        self._shown = families
        self.families.clear()
        for one in families:
            absent = f"; {len(one.absent):,} not in the data" if one.absent else ""
            self.families.addItem(f"[{one.name}]  {counted(len(one.members), 'item')}{absent}")

    def _show_items(self, found: tuple[list[FoundItem], int]) -> None:
        items, total = found
        with QSignalBlocker(self.items):
            self.items.clear()
            for one in items:
                entry = QListWidgetItem(f"{one.label}  ({one.baskets:,})", self.items)
                entry.setData(_NAME, one.name)
                entry.setCheckState(
                    Qt.CheckState.Checked if one.name in self._ticked else Qt.CheckState.Unchecked
                )
        self._part = f", showing {len(items):,} of {total:,}" if len(items) < total else ""
        self._count()

    def _count(self) -> None:
        self.found.setText(f"{len(self._ticked):,} ticked{self._part}")

    def _tick(self, entry: QListWidgetItem) -> None:
        if entry.checkState() == Qt.CheckState.Checked:
            self._ticked[entry.data(_NAME)] = None
        else:
            self._ticked.pop(entry.data(_NAME), None)
        self._count()

    def _tick_all(self) -> None:
        for k in range(self.items.count()):
            self.items.item(k).setCheckState(Qt.CheckState.Checked)

    def _open(self, place: int) -> None:
        family = self._shown[place]
        self._finding.drop()
        self._edited = family.name
        self._ticked = dict.fromkeys([*(one.name for one in family.members), *family.absent])
        self.name.setText(family.name)
        with QSignalBlocker(self.search):
            self.search.clear()
        self._show_items((list(family.members), len(family.members)))
        say(self.slip, f"Not in the data: {listed(family.absent, 12)}." if family.absent else "")

    def _keep(self) -> bool:
        name = self.name.text().strip().removeprefix("[").removesuffix("]").strip()
        if not name or set(name) & set("[]") or not self._ticked:
            say(self.slip, "Give the family a name, with no brackets in it, and tick its items.")
            return False
        earlier = self._lists.get(name, ()) if name != self._edited else ()
        self._lists[name] = tuple(sorted({*earlier, *self._ticked}))
        self._clear()
        return True

    def _remove(self) -> None:
        if (place := self.families.currentRow()) >= 0:
            self._lists.pop(self._shown[place].name, None)
            self._clear()

    def _clear(self) -> None:
        self._edited, self._ticked = "", {}
        self.name.clear()
        self.search.clear()
        self._finding.drop()
        self._find()
        self._list()

    def _load(self) -> None:
        def take(lists: FamilyLists) -> None:
            self._workspace.itemset_files[path] = ()  # No output may replace it.
            self._lists.update(lists)
            self._list()

        assert self._plan.source
        if path := prompts.file_to_open(
            self, "Load families", str(Path(self._plan.source.path).parent), "All files (*)"
        ):
            self._link.ask(
                self.load, Call(ask.ReadFamilies(path), take, lambda failure: say(self.slip, failure.message))
            )

    def _finish(self) -> None:
        """A family that was ticked but not yet saved is not lost."""
        shown = next((one for one in self._shown if one.name == self._edited), None)
        is_untouched = shown and {*self._ticked} == {*(one.name for one in shown.members), *shown.absent}
        if self._ticked and not is_untouched and not self._keep():
            return
        self._workspace.edit(families=tuple(self._lists.items()), family_column=self._column)
        self.accept()
