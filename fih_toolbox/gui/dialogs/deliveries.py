"""What was sent, and when."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPushButton, QTreeWidget, QTreeWidgetItem, QWidget

from fih_toolbox.gui.widgets.controls import dialog_buttons, label, paragraph
from fih_toolbox.gui.widgets.layouts import column
from fih_toolbox.projects.ledger import DeliveryLedger

_MEANING = (
    "Later deliveries keep the same decoys and limits, and the secrets stay hidden when they are joined. "
    "A basket that was sent goes out again exactly as it did."
)


class DeliveriesDialog(QDialog):
    def __init__(
        self, parent: QWidget, ledger: DeliveryLedger, run_on_new_data: Callable[[], object]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Deliveries")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.table = QTreeWidget()
        self.table.setAccessibleName("Deliveries")
        self.table.setRootIsDecorated(False)
        self.table.setHeaderLabels(["When", "Data", "Sent as", "Verdict", "What"])
        self._deliveries = ledger.deliveries[::-1]
        self.details = paragraph()
        for one in self._deliveries:
            names = Path(one.data).name, Path(one.output).name
            self.table.addTopLevelItem(
                QTreeWidgetItem([one.when, *names, one.verdict.capitalize(), one.remarks()])
            )
        self.table.currentItemChanged.connect(self._explain)
        self.table.setCurrentIndex(self.table.model().index(0, 0))
        for place in range(self.table.columnCount()):
            self.table.resizeColumnToContents(place)

        def go_on() -> None:
            self.accept()
            run_on_new_data()

        buttons, self.go = dialog_buttons(self, "Run on new data…", go_on)
        for other in buttons.findChildren(QPushButton):
            if other is not self.go:
                other.setText("Close")
        heading = label("What was sent" if ledger.deliveries else "Nothing has been sent yet", "heading")
        self.setLayout(
            column(
                heading,
                self.table,
                self.details,
                paragraph(_MEANING, "note"),
                buttons,
                margin=18,
                grow=self.table,
            )
        )
        self.resize(900, 500)

    def _explain(self, item: QTreeWidgetItem) -> None:
        one = self._deliveries[self.table.indexOfTopLevelItem(item)]
        self.details.setText(f"{one.headline}\n{one.output}\nSHA-256 {one.output_sha256}")
