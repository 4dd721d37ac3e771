"""The manual, read from the pages that come with the toolbox. It needs no network and no browser."""

import re
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, QUrl
from PySide6.QtGui import QColor, QDesktopServices, QImage, QTextBlock, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

import fih_toolbox
from fih_toolbox.figures.palette import theme_of
from fih_toolbox.gui.widgets.controls import Field
from fih_toolbox.gui.widgets.layouts import column, panel, row

#: These come first in the contents, and the rest follow by name.
_FIRST = ("walkthrough", "glossary", "sending", "protection", "files")
_PICTURE_WIDTH = 680


def manual_folder() -> Path:
    """Installing copies docs/ into the package. A checkout has it beside the package."""
    package = Path(fih_toolbox.__file__).parent
    return package / "manual" if (package / "manual").is_dir() else package.parent / "docs"


class ManualWindow(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("FIH Toolbox manual")
        self._folder = manual_folder()
        found = {path.stem: path.read_text(encoding="utf-8") for path in sorted(self._folder.glob("*.md"))}
        self._pages = {name: found[name] for name in _FIRST} | found
        self.search, self.contents = Field("Search the manual", "Search"), QListWidget()
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find_next)
        self.contents.setAccessibleName("Contents")
        self.contents.setWordWrap(True)
        self.contents.setSpacing(3)
        self.contents.addItems([text.partition("\n")[0].lstrip("# ") for text in self._pages.values()])
        self.contents.currentRowChanged.connect(lambda place: self.show_page(list(self._pages)[place]))
        self.text = QTextBrowser(openLinks=False)
        self.text.setAccessibleName("The page")
        self.text.document().setDocumentMargin(18)
        self.text.anchorClicked.connect(self._follow)
        side = panel(column(self.search, self.contents))
        side.setFixedWidth(self.fontMetrics().averageCharWidth() * 34)
        self.setLayout(row(side, self.text, margin=10, grow=self.text))
        self.resize(1020, 660)
        self.page = ""

    def show_page(self, name: str, anchor: str = "") -> None:
        """`name` is a page's file name without its ending, and `anchor` a heading's, as links spell it."""
        self.page = name
        with QSignalBlocker(self.contents):
            self.contents.setCurrentRow(list(self._pages).index(name))
        document = self.text.document()
        document.setMarkdown(self._pages[name], QTextDocument.MarkdownFeature.MarkdownDialectGitHub)
        self._dress()
        self.show()
        self.raise_()
        self.text.moveCursor(QTextCursor.MoveOperation.Start)
        for block in self._blocks():
            if block.blockFormat().headingLevel() and _anchor_of(block.text()) == anchor:
                top = document.documentLayout().blockBoundingRect(block).top()
                self.text.verticalScrollBar().setValue(round(top))
        if not anchor:
            self._find_next()

    def _blocks(self) -> Iterator[QTextBlock]:
        document = self.text.document()
        return map(document.findBlockByNumber, range(document.blockCount()))

    def _dress(self) -> None:
        """Qt sets Markdown with cramped tables and headings, and pictures at their full size."""
        cursor = QTextCursor(self.text.document())
        cursor.beginEditBlock()
        for frame in self.text.document().rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                grid = frame.format()
                grid.setCellPadding(5)
                grid.setBorderCollapse(True)
                grid.setBorder(1)
                grid.setBorderStyle(grid.BorderStyle.BorderStyle_Solid)
                grid.setBorderBrush(QColor(theme_of(self).rule))
                frame.setFormat(grid)
        for block in self._blocks():
            cursor.setPosition(block.position())
            if block.blockFormat().headingLevel():
                spacing = block.blockFormat()
                spacing.setTopMargin(16)
                spacing.setBottomMargin(6)
                cursor.setBlockFormat(spacing)
            cursor.movePosition(QTextCursor.MoveOperation.NextCharacter, QTextCursor.MoveMode.KeepAnchor)
            if cursor.charFormat().isImageFormat():
                picture = cursor.charFormat().toImageFormat()
                picture.setWidth(_PICTURE_WIDTH)
                cursor.setCharFormat(picture)
                self._scale(picture.name())
        cursor.endEditBlock()

    def _scale(self, name: str) -> None:
        """Qt's own scaling drops pixels, which breaks up the text in a screenshot."""
        width = round(_PICTURE_WIDTH * self.devicePixelRatioF())
        picture = QImage(str(self._folder / name)).scaledToWidth(
            width, Qt.TransformationMode.SmoothTransformation
        )
        self.text.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), picture)

    def _follow(self, link: QUrl) -> None:
        name = Path(link.path()).stem or self.page
        if link.scheme() == "https":
            QDesktopServices.openUrl(link)
        elif name in self._pages:
            self.show_page(name, link.fragment())

    def _filter(self) -> None:
        """List only the pages that hold the words, and show the first place."""
        wanted = self.search.text().casefold()
        holding = [name for name, text in self._pages.items() if wanted in " ".join(text.casefold().split())]
        for place, name in enumerate(self._pages):
            self.contents.setRowHidden(place, name not in holding)
        if holding and self.page not in holding:
            self.show_page(holding[0])
        else:
            self.text.moveCursor(QTextCursor.MoveOperation.Start)
            self._find_next()

    def _find_next(self) -> None:
        if self.search.text() and not self.text.find(self.search.text()):
            self.text.moveCursor(QTextCursor.MoveOperation.Start)
            self.text.find(self.search.text())


def _anchor_of(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
