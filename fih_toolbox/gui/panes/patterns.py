"""The Patterns tab: find the frequent itemsets that matter, and mark them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QCheckBox, QMenu, QSpinBox, QStyle, QStyleOptionButton

from fih_toolbox.gui.client.controller import Controller
from fih_toolbox.gui.delivery import Saver
from fih_toolbox.gui.panes.pane import MARGIN, Lattices, Pane
from fih_toolbox.gui.state import requests as ask
from fih_toolbox.gui.state.values import Patterns, TableRow
from fih_toolbox.gui.state.wording import counted
from fih_toolbox.gui.state.workspace import Marking
from fih_toolbox.gui.widgets.controls import OneLine, SearchField, button, combo, label
from fih_toolbox.gui.widgets.layouts import card, column, enlarger, row, split
from fih_toolbox.gui.widgets.table_cells import PADDING, CellLook
from fih_toolbox.gui.widgets.table_view import TableView
from fih_toolbox.projects.recipe import Items

_BOX = 22  # The room that a row's tick box takes.
_MOST_MARKED = 2000
_KINDS = (("All patterns", "frequent"), ("Closed only", "closed"), ("Maximal only", "maximal"))


class PatternsPane(Pane):
    def __init__(self, controller: Controller, delivery: Saver) -> None:
        super().__init__(controller, delivery, "plan", "patterns")
        self.table = MarkingTable(controller, "Patterns")
        self.lattices = Lattices(controller, self.refresh_soon)
        self.search = SearchField("Search the patterns")
        self.search.textChanged.connect(lambda: self.refresh_soon())
        self.search.returnPressed.connect(self.table.setFocus)
        self.shortest, self.longest = self._length("Fewest items", 1), self._length("Most items", 0)
        self.longest.setSpecialValueText("any")
        self.kind = combo("Kind of patterns", _KINDS)
        self.kind.setToolTip(
            "Closed: no longer pattern has the same support. Maximal: no longer pattern is frequent."
        )
        self.kind.currentIndexChanged.connect(lambda: self.refresh_soon())
        self.by_family = QCheckBox("By family")
        self.by_family.setToolTip("Count each member of a family as that family.")
        self.by_family.toggled.connect(lambda: self.refresh_soon())
        filters = row(
            self.search,
            6,
            label("Items from"),
            self.shortest,
            label("to"),
            self.longest,
            6,
            self.kind,
            self.by_family,
        )
        self.count = OneLine(role="heading")
        self.table.rows.modelReset.connect(self._show_count)
        self.mark = button("", lambda: self.table.toggle_selected("secrets"), "link")
        self.keep = button("", lambda: self.table.toggle_selected("keep"), "link")
        lattice = self.lattices.view
        views = split(
            "patterns",
            True,
            (card(self.count, self.table, self.mark, self.keep, self.saver(self.table, "patterns")), 11),
            (card("Lattice", lattice, enlarger(), self.saver(lattice, "lattice")), 10),
        )
        self.setLayout(column(filters, views, margin=MARGIN, grow=views))
        self.workspace.watch(self._name_buttons, "plan", "selected")
        self.table.selectionModel().selectionChanged.connect(lambda: self._name_buttons())
        self._name_buttons()

    def refresh(self) -> None:
        plan, found = self.workspace.plan, self.workspace.patterns
        families, column = plan.settings.families, plan.settings.family_column
        self.by_family.setVisible(bool(families or column))
        if not isinstance(found, Patterns) or not found.count:
            if isinstance(found, Patterns):
                self.table.show_text("Nothing is frequent at this support. Try a lower one.")
            else:
                self.table.show_text(found.message if found else "Mining…")
            self.lattices.say("")
            return
        shortest, longest = self.shortest.value(), self.longest.value() or None
        wanted = ask.PatternRows(plan.mining, self.search.terms, shortest, longest, self.kind.currentData())
        is_pooled = self.by_family.isChecked() and (families or column)
        self.table.show_query(
            ask.FamilyRows(plan.mining, families, column, wanted) if is_pooled else wanted,
            "No pattern matches.",
        )
        self.lattices.show(lambda focus: ask.DrawOriginal(replace(plan.mining, secrets=plan.secrets), focus))

    def clear_filters(self) -> None:
        self.search.clear()
        self.kind.setCurrentIndex(0)
        for box in (self.shortest, self.longest):
            box.setValue(box.minimum())

    def _length(self, name: str, least: int) -> QSpinBox:
        box = QSpinBox(minimum=least, maximum=99)
        box.setAccessibleName(name)
        box.valueChanged.connect(lambda: self.refresh_soon())
        return box

    def _show_count(self) -> None:
        found, shown = self.workspace.patterns, self.table.rows.total
        if isinstance(found, Patterns):
            total = counted(found.count, "pattern")
            self.count.setText(total if shown == found.count else f"{shown:,} of {total}")
        else:
            self.count.setText("Patterns")

    def _name_buttons(self) -> None:
        plan, selected = self.workspace.plan, self.workspace.selected
        if (count := self.table.selected_count) > 1:
            self.mark.setText(f"Mark or unmark {count:,}")
            self.keep.setText("Keep")
            self.mark.setEnabled(True)
            self.keep.setEnabled(True)
            return
        self.mark.setText("Unmark secret" if selected in plan.secrets else "Mark as secret")
        self.keep.setText("Stop keeping" if selected in plan.settings.keep else "Keep")
        self.mark.setEnabled(bool(selected))
        self.keep.setEnabled(
            bool(selected) and (selected in plan.settings.keep or selected not in plan.secrets)
        )


class MarkingTable(TableView):
    """A tick makes a pattern a secret. The patterns that must go with the secrets are struck out."""

    def __init__(
        self,
        controller: Controller,
        name: str,
        stretch: Sequence[int] = (0,),
        mark: Callable[[tuple[Items, ...]], None] | None = None,
    ) -> None:
        """`mark` makes secrets of some rows, where that takes more than listing them."""
        super().__init__(controller, name, stretch)
        self._workspace = controller.workspace
        self._mark = mark or partial(self._workspace.mark, "secrets")
        self._box = QCheckBox(self)  # It lends its style to the boxes that are drawn.
        self._box.hide()
        self._workspace.watch(self._index_marks, "plan")
        self._index_marks()

    def _index_marks(self) -> None:
        plan = self._workspace.plan
        self._secrets, self._kept = set(self._workspace.marked("secrets")), set(plan.settings.keep)
        self._by_first: dict[str, list[tuple[str, ...]]] = {}
        for secret in plan.secrets:
            self._by_first.setdefault(secret[0], []).append(secret)
        self.viewport().update()

    def mark_all(self) -> None:
        """Make a secret of each pattern that the filters leave."""
        self._with_patterns((range(self.rows.total),), self._mark)

    def toggle_selected(self, role: Marking) -> None:
        if self.selected_count > 1:
            self._with_patterns(self.selected_spans, partial(self._toggle_all, role))
        elif self._workspace.selected:
            self._toggle_all(role, (self._workspace.selected,))

    def _with_patterns(self, spans: tuple[range, ...], then: Callable[[tuple[Items, ...]], None]) -> None:
        controller, plan = self.controller, self._workspace.plan

        def arrive(rows: list[TableRow]) -> None:
            if self._workspace.plan.mining == plan.mining:
                then(tuple(row.items for row in rows))

        if self.rows.is_behind or not (self.rows.query and self.rows.total):
            controller.tell("There are no patterns in the table yet.")
        elif sum(map(len, spans)) > _MOST_MARKED:
            controller.tell(
                f"At most {_MOST_MARKED:,} patterns can be marked at once. Narrow the search.", True
            )
        else:
            self.rows.gather(spans, arrive)

    def look(self, row: TableRow, column: int) -> CellLook:
        if row.items in self._secrets:
            return CellLook("alert", bold=not column)
        held = set(row.items)
        if any(held.issuperset(secret) for item in held for secret in self._by_first.get(item, ())):
            return CellLook("muted", struck=not column)
        return CellLook("accent", bold=not column) if row.items in self._kept else CellLook()

    def decorate(self, painter: QPainter, room: QRect, row: TableRow, column: int) -> QRect:
        if column:
            return room
        box = QStyleOptionButton()
        box.rect = QRect(room.left(), room.center().y() - 7, 15, 15)
        ticked = QStyle.StateFlag.State_On if row.items in self._secrets else QStyle.StateFlag.State_Off
        box.state = QStyle.StateFlag.State_Enabled | ticked
        self._box.style().drawPrimitive(QStyle.PrimitiveElement.PE_IndicatorCheckBox, box, painter, self._box)
        return room.adjusted(_BOX, 0, 0, 0)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        number = self.rowAt(int(event.position().y()))
        is_tick = event.button() == Qt.MouseButton.LeftButton and self._on_box(event)
        if not (is_tick and self._is_among_several(number)):
            super().mousePressEvent(event)
        if is_tick:
            self._toggle(number)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self._on_box(event):
            self._toggle(self.rowAt(int(event.position().y())))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._toggle(self.currentIndex().row())
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if items := self._workspace.selected:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            secret = "Unmark as &secret" if items in self._secrets else "Mark as &secret"
            menu.addAction(f"{secret}\tSpace", lambda: self.toggle_selected("secrets"))
            menu.addAction(
                "Stop &keeping" if items in self._kept else "&Keep",
                lambda: self.toggle_selected("keep"),
            )
            menu.addSeparator()
            menu.addAction(f"Mark &all {self.rows.total:,} in this table", self.mark_all)
            menu.popup(event.globalPos())

    def _on_box(self, event: QMouseEvent) -> bool:
        return event.position().x() < self.columnViewportPosition(0) + PADDING + _BOX

    def _is_among_several(self, number: int) -> bool:
        return self.selected_count > 1 and any(number in span for span in self.selected_spans)

    def _toggle(self, number: int) -> None:
        if self._is_among_several(number):
            self.toggle_selected("secrets")
        elif row := self.rows.row(number):
            self.toggle(row.items)

    def toggle(self, items: Items) -> None:
        self._toggle_all("secrets", (items,))

    def _toggle_all(self, role: Marking, itemsets: tuple[Items, ...]) -> None:
        """Mark them all or, if they all are marked already, unmark them."""
        if set(self._workspace.marked(role)).issuperset(itemsets):
            self._workspace.unmark(role, itemsets)
        elif role == "secrets":
            self._mark(itemsets)
        else:
            self._workspace.mark(role, itemsets)
