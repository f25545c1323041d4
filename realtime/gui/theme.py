"""The colors, the style sheet, and factories of styled widgets."""

from collections.abc import Callable, Mapping
from typing import override

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QKeySequence, QPainter, QPaintEvent, QPen, QShortcut
from PySide6.QtWidgets import QComboBox, QFrame, QLabel, QPushButton, QSlider, QVBoxLayout, QWidget

BACKGROUND = "#12161c"
PANEL = "#1b212b"
BORDER = "#2e3746"
TEXT = "#e8ecf2"
MUTED = "#8f9bad"
ACCENT = "#35d0ba"
SECONDARY = "#ffb454"
ALERT = "#ff6b6b"

STYLE_SHEET = f"""
QMainWindow, QDialog {{ background: {BACKGROUND}; }}
QWidget {{ color: {TEXT}; font-size: 14px; }}
QFrame#panel {{ background: {PANEL}; border-radius: 10px; }}
QLabel#title {{ font-size: 20px; font-weight: 600; }}
QLabel#metric {{ font-size: 21px; font-weight: 600; }}
QLabel#caption {{ color: {MUTED}; font-size: 12px; }}
QLabel#notice {{ background: {BORDER}; border-left: 4px solid {SECONDARY}; border-radius: 4px; padding: 9px 12px; }}
QPushButton, QComboBox, QLineEdit, QSpinBox {{
    background: {BORDER}; border: none; border-radius: 7px; padding: 9px 16px;
}}
QPushButton:hover, QComboBox:hover {{ background: #3b4659; }}
QPushButton:disabled, QComboBox:disabled {{ background: {PANEL}; color: #586375; }}
QPushButton#primary {{ background: {ACCENT}; color: {BACKGROUND}; font-weight: 600; }}
QPushButton#small {{ padding: 8px 9px; font-size: 13px; }}
QFileDialog QAbstractItemView, QHeaderView::section, QToolButton {{ background: {PANEL}; }}
QPushButton:checked {{ background: {ALERT}; color: {BACKGROUND}; }}
QListWidget {{ background: {PANEL}; border: none; border-radius: 10px; padding: 4px; font-size: 12px; }}
QListWidget::item:selected {{ background: {BORDER}; border-radius: 6px; }}
QScrollBar {{ background: {PANEL}; }}
QScrollBar:vertical {{ width: 8px; }}
QScrollBar::handle {{ background: #3b4659; border-radius: 4px; min-height: 24px; }}
QScrollBar::add-line, QScrollBar::sub-line, QSpinBox::up-button, QSpinBox::down-button {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QSlider::groove {{ background: {BORDER}; height: 4px; border-radius: 2px; }}
QSlider::handle {{ background: {ACCENT}; width: 14px; margin: -5px 0; border-radius: 7px; }}
QComboBox {{ padding: 9px 24px 9px 12px; }}
QComboBox::drop-down {{ border: none; width: 0; }}
QComboBox QAbstractItemView, QToolTip {{ background: {PANEL}; selection-background-color: {BORDER}; }}
"""


class ComboBox(QComboBox):
    """A combo box that draws its own arrow, because a style sheet accepts an arrow only as an image file."""

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.isEnabled():
            return
        x = self.width() - 14
        y = self.height() / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(MUTED), 1.6))
            painter.drawPolyline([QPointF(x - 4, y - 2), QPointF(x, y + 2), QPointF(x + 4, y - 2)])


def create_panel() -> QFrame:
    """Return a frame with the panel background."""
    panel = QFrame()
    panel.setObjectName("panel")
    return panel


def create_label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """Return a label whose style is selected by `role`, an object name in `STYLE_SHEET`.

    It shows plain text, because the names of profiles and files must not be interpreted as markup.
    """
    label = QLabel(text)
    label.setObjectName(role)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(wrap)
    return label


def create_combo_box() -> QComboBox:
    combo_box = ComboBox()
    combo_box.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    combo_box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    return combo_box


def create_button(text: str, action: Callable[[], object], role: str = "") -> QPushButton:
    """Return a button that calls `action` without arguments. `role` is an object name in `STYLE_SHEET`."""
    button = QPushButton(text)
    button.setObjectName(role)
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # leaves Space and Enter to the window's shortcuts
    button.clicked.connect(lambda: action())
    return button


def bind_shortcuts(widget: QWidget, actions: Mapping[str, Callable[[], object]], *, repeat: bool = True) -> None:
    """Bind each key of `actions` to its function. The shortcuts work in the entire window while `widget` is visible."""
    for key, action in actions.items():
        shortcut = QShortcut(QKeySequence(key), widget)
        shortcut.setAutoRepeat(repeat)
        shortcut.activated.connect(lambda action=action: action())


def add_slider(layout: QVBoxLayout, caption_format: str, minimum: int, maximum: int, value: float) -> QSlider:
    """Add a slider to `layout` and return it. Its caption shows the value in place of `{}` in `caption_format`.

    The range is extended to include `value`.
    """
    caption = create_label(caption_format.format(f"{value:g}"), "caption")
    slider = QSlider(Qt.Orientation.Horizontal)
    slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    slider.setRange(min(minimum, round(value)), max(maximum, round(value)))
    slider.setValue(round(value))
    slider.valueChanged.connect(lambda new_value: caption.setText(caption_format.format(new_value)))
    layout.addWidget(caption)
    layout.addWidget(slider)
    return slider
