"""The window's look, in the figures' light and dark themes."""

from importlib.resources import files

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from fih_toolbox.figures.palette import apply_theme
from fih_toolbox.figures.theme import DARK, LIGHT

THEMES = ("system", "light", "dark")

_SHEET = """
QLabel[role="title"] {{ font-size: {title}pt; font-weight: 600; }}
QLabel[role="figure"] {{ font-size: {figure}pt; font-weight: 600; }}
QLabel[role="heading"] {{ font-weight: 600; }}
QLabel[role="muted"] {{ color: {t.muted}; }}
QLabel[role="note"] {{ color: {t.muted}; font-size: {small}pt; }}
QLabel[role="alert"] {{ color: {t.alert}; }}
QLabel[role="step"], QLabel[role="step-next"], QLabel[role="step-done"] {{
    border: 1px solid {t.rule}; border-radius: 10px;
    color: {t.muted}; font-size: {small}pt; font-weight: 600;
}}
QLabel[role="step-next"] {{ background: {t.accent}; border-color: {t.accent}; color: {t.paper}; }}
QLabel[role="step-done"] {{ background: {t.wash}; border-color: {t.accent}; color: {t.accent}; }}

QFrame[role="card"] {{ background: {t.paper}; border: 1px solid {t.rule}; border-radius: 6px; }}
.QFrame[role="safe"] {{ background: {t.wash}; border: 1px solid {t.accent}; border-radius: 6px; }}
.QFrame[role="unsafe"] {{ background: {t.paper}; border: 2px solid {t.alert}; border-radius: 6px; }}
QLabel[role="safe"] {{ color: {t.accent}; font-size: {title}pt; font-weight: 600; }}
QLabel[role="unsafe"] {{ color: {t.alert}; font-size: {title}pt; font-weight: 600; }}
QFrame[role="side"] {{ background: {t.paper}; border-right: 1px solid {t.rule}; }}
QFrame[role="foot"] {{ border-top: 1px solid {t.rule}; }}
QFrame[role="notice"] {{ background: {t.wash}; border-bottom: 1px solid {t.accent}; }}
QFrame[role="problem"] {{ background: {t.paper}; border-bottom: 2px solid {t.alert}; }}
QScrollArea, QScrollArea > QWidget#qt_scrollarea_viewport {{ background: transparent; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QSplitter::handle {{ background: transparent; }}
QStatusBar {{ border-top: 1px solid {t.rule}; }}
QStatusBar::item {{ border: none; }}

QPushButton {{
    background: {t.paper}; border: 1px solid {t.rule}; border-radius: 5px; padding: 4px 12px; outline: 0;
}}
QPushButton:hover, QPushButton:pressed {{ background: {t.wash}; }}
QPushButton:focus {{ border-color: {t.accent}; }}
QPushButton[role="primary"] {{
    background: {t.accent}; border-color: {t.accent}; color: {t.paper}; font-weight: 600;
}}
QPushButton[role="primary"]:hover, QPushButton[role="primary"]:focus {{ border-color: {t.ink}; }}
QPushButton:disabled {{ background: {t.window}; border-color: {t.rule}; color: {faded}; }}
QPushButton[role="link"], QToolButton[role="fold"] {{
    background: transparent; border: 1px solid transparent; border-radius: 4px;
    color: {t.accent}; padding: 2px 4px;
}}
QToolButton[role="fold"] {{ padding: 1px 0; }}
QPushButton[role="link"]:hover, QToolButton[role="fold"]:hover {{ background: {t.wash}; }}
QPushButton[role="link"]:focus, QToolButton[role="fold"]:focus {{ border-color: {t.accent}; }}
QPushButton[role="link"]:disabled {{ color: {faded}; }}
QPushButton[role="tile"] {{ padding: 0; }}

QLineEdit {{ background: {t.paper}; border: 1px solid {t.rule}; border-radius: 5px; padding: 3px 6px; }}
QLineEdit:focus {{ border-color: {t.accent}; }}
QLineEdit:disabled {{ background: {t.window}; }}
QCheckBox::indicator, QListWidget::indicator {{
    width: 13px; height: 13px; background: {t.paper}; border: 1px solid {t.muted}; border-radius: 3px;
}}
QCheckBox::indicator:checked, QListWidget::indicator:checked {{
    background: {t.accent}; border-color: {t.accent}; image: url("{tick}");
}}
QCheckBox::indicator:disabled {{ border-color: {t.rule}; }}
QCheckBox::indicator:checked:disabled, QListWidget::indicator:checked:disabled {{ background: {faded}; }}
QSlider::groove {{ height: 4px; background: {t.rule}; border-radius: 2px; }}
QSlider::handle {{
    width: 12px; margin: -5px 0; background: {t.accent}; border: 1px solid {t.accent}; border-radius: 7px;
}}
QSlider::handle:focus {{ border-color: {t.ink}; }}
QProgressBar {{ background: {t.rule}; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {t.accent}; border-radius: 3px; }}

QTabWidget::pane {{ border: none; }}
QTabWidget::tab-bar {{ left: 10px; }}
QTabBar {{ outline: 0; }}
QTabBar::tab {{ padding: 8px 14px 6px; border-bottom: 2px solid transparent; color: {t.muted}; }}
QTabBar::tab:hover, QTabBar::tab:selected {{ color: {t.ink}; }}
QTabBar::tab:selected {{ border-color: {t.accent}; }}
QTabBar::tab:selected:focus {{ background: {t.wash}; }}

QTableView, QListWidget, ItemsetList {{
    background: {t.paper}; border: none; selection-background-color: {selection}; selection-color: {t.ink};
}}
QTableView {{ selection-background-color: transparent; }}
QHeaderView {{ background: {t.paper}; }}
QHeaderView::section {{
    background: {t.paper}; color: {t.muted};
    border: none; border-bottom: 1px solid {t.rule}; padding: 3px 8px;
}}
QAbstractScrollArea::corner {{ border: none; }}
QScrollBar {{ background: transparent; }}
QScrollBar:vertical {{ width: 11px; }}
QScrollBar:horizontal {{ height: 11px; }}
QScrollBar::handle {{ background: {t.rule}; border-radius: 3px; margin: 2px; }}
QScrollBar::handle:vertical {{ min-height: 28px; }}
QScrollBar::handle:horizontal {{ min-width: 28px; }}
QScrollBar::handle:hover {{ background: {t.muted}; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: transparent; }}
QToolTip {{ background: {t.paper}; color: {t.ink}; border: 1px solid {t.rule}; padding: 4px; }}
"""


def set_theme(name: str) -> None:
    """`name` is one of THEMES."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    theme = DARK if name == "dark" or (name != "light" and system_is_dark) else LIGHT
    size = application.font().pointSizeF()
    sheet = _SHEET.format(
        t=theme,
        title=round(size * 2.2),
        figure=round(size * 1.6),
        small=round(size * 0.92, 1),
        faded=f"#88{theme.muted[1:]}",
        selection=f"#38{theme.accent[1:]}",
        tick=_icon_path(f"tick-{theme.name}.svg"),
    )
    if sheet != application.styleSheet():
        apply_theme(theme)
        application.setStyleSheet(sheet)


def app_icon() -> QIcon:
    return QIcon(_icon_path("fih-toolbox.svg"))


def _icon_path(name: str) -> str:
    return str(files("fih_toolbox.resources") / "icons" / name).replace("\\", "/")
