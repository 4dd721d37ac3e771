"""What was sent, and when."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QTreeWidget, QTreeWidgetItem, QWidget

from fih_toolbox.gui.widgets.controls import dialog_buttons, label, paragraph, tip
from fih_toolbox.gui.widgets.layouts import column
from fih_toolbox.projects.ledger import Ledger

_MEANING = (
    "Later deliveries keep these ones' decoys and levels, and the secrets stay hidden when they are joined. "
    "A basket that was sent goes out again exactly as it did."
)


class DeliveriesDialog(QDialog):
    def __init__(self, parent: QWidget, ledger: Ledger, run_on_new_data: Callable[[], object]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Deliveries")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.table = QTreeWidget()
        self.table.setAccessibleName("Deliveries")
        self.table.setRootIsDecorated(False)
        self.table.setHeaderLabels(["When", "Data", "Sent as", "What"])
        for one in reversed(ledger.deliveries):
            item = QTreeWidgetItem([one.when, Path(one.data).name, Path(one.output).name, one.remarks()])
            tips = (
                one.sent_at,
                f"{one.data}\n{one.data_sha256}",
                f"{one.output}\n{one.output_sha256}",
                one.headline,
            )
            for place, text in enumerate(tips):
                item.setToolTip(place, tip(text))
            self.table.addTopLevelItem(item)
        for place in range(self.table.columnCount()):
            self.table.resizeColumnToContents(place)

        def go_on() -> None:
            self.accept()
            run_on_new_data()

        buttons, self.go = dialog_buttons(self, "Run on new data…", go_on)
        heading = label("What was sent" if ledger.deliveries else "Nothing has been sent yet", "heading")
        self.setLayout(
            column(heading, self.table, paragraph(_MEANING, "note"), buttons, margin=18, grow=self.table)
        )
        self.resize(900, 440)
