"""Themes as Qt palettes. A figure reads its theme from its palette, so it follows the system's too."""

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from fih_toolbox.figures.theme import DARK, LIGHT, Theme


def theme_of(widget: QWidget) -> Theme:
    return DARK if widget.palette().color(QPalette.ColorRole.Window).lightness() < 128 else LIGHT


def palette_of(theme: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.window), QColor(theme.window))
    texts = (role.WindowText, role.Text, role.ButtonText)
    for colour, roles in (
        (theme.ink, (*texts, role.ToolTipText)),
        (theme.paper, (role.Base, role.ToolTipBase, role.HighlightedText)),
        (theme.window, (role.AlternateBase,)),
        (theme.accent, (role.Highlight, role.Accent, role.Link)),
        (theme.muted, (role.PlaceholderText,)),
    ):
        for one in roles:
            palette.setColor(one, QColor(colour))
    faded = QColor(theme.muted)
    faded.setAlphaF(0.6)
    for one in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, one, faded)
    return palette


def apply_theme(theme: Theme) -> None:
    QApplication.setPalette(palette_of(theme))
