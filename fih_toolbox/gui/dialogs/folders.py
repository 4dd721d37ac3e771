"""The folder that each kind of file was last taken from or saved to, kept from one start to the next."""

from pathlib import Path
from typing import Literal

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QWidget

from fih_toolbox.gui.dialogs import prompts

#: Exports and private files have a folder each, so that a report is not offered a place among the exports.
Purpose = Literal["data", "list", "export", "private"]


class Folders:
    def __init__(self, window: QWidget, settings: QSettings) -> None:
        self._window, self._settings = window, settings

    def last(self, purpose: Purpose) -> Path | None:
        """None if there was none, or if it has gone."""
        stored = self._settings.value(f"{purpose} folder")
        return Path(str(stored)) if stored and Path(str(stored)).is_dir() else None

    def remember(self, purpose: Purpose, file: str | Path) -> None:
        self._settings.setValue(f"{purpose} folder", str(Path(file).parent))

    def file_to_open(self, purpose: Purpose, title: str, kinds: str) -> str:
        start = self.last(purpose) or self.last("data") or ""
        path = prompts.file_to_open(self._window, title, str(start), kinds)
        if path:
            self.remember(purpose, path)
        return path

    def file_to_save(self, purpose: Purpose, title: str, suggested: Path, kinds: str) -> str:
        path = prompts.file_to_save(self._window, title, suggested, kinds)
        if path:
            self.remember(purpose, path)
        return path
