"""Questions that the system's own dialogs ask."""

import re
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox, QWidget

Button = QMessageBox.StandardButton
RESEND = "Send them changed all the same? Whoever has both files can see the edits, and may find the secrets."


def file_to_open(parent: QWidget, title: str, folder: str, kinds: str) -> str:
    return QFileDialog.getOpenFileName(parent, title, folder, kinds)[0]


def files_to_open(parent: QWidget, title: str, folder: str) -> list[str]:
    return QFileDialog.getOpenFileNames(parent, title, folder)[0]


def folder(parent: QWidget, title: str, near: str) -> str:
    return QFileDialog.getExistingDirectory(parent, title, near)


def file_to_save(parent: QWidget, title: str, suggested: Path, kinds: str) -> str:
    """A name without an ending takes its kind's, before the dialog asks about replacing a file."""
    dialog = QFileDialog(parent, title, str(suggested), kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)

    def take_ending(kind: str) -> None:
        if found := re.search(r"\*\.(\w+)", kind):
            dialog.setDefaultSuffix(found[1])

    take_ending(kinds)
    dialog.filterSelected.connect(take_ending)
    chosen = dialog.selectedFiles()[0] if dialog.exec() == QDialog.DialogCode.Accepted else ""
    dialog.deleteLater()
    return chosen


def ask(parent: QWidget, question: str, detail: str, buttons: Button, default: Button) -> Button:
    box = QMessageBox(QMessageBox.Icon.NoIcon, "FIH Toolbox", f"{question}\n\n{detail}", buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(default)
    answer = Button(box.exec())
    box.deleteLater()
    return answer
