"""The widgets and layout of the gaze window. `main_window` connects them to the controller."""

import itertools

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QScreen
from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from ....calibration import ProfileStore
from ...defaults import TARGET_COUNTS
from ...gaze.procedure.config import CalibrationConfig
from ...gaze.profile_location import ProfileLocation
from .. import theme
from ..live_page import LivePage, create_row
from ..monitors import get_screen
from .gaze_plot import AXIS_COLORS, GazePlot
from .side_panel import SidePanel

MENU_PADDING_PX = 44


class GazePage(LivePage):
    """A live page with a gaze plot, a row of `buttons`, and menus for the profile, the targets and the monitor."""

    def __init__(self, buttons: list[QPushButton], idle_buttons: list[QPushButton]) -> None:
        side_panel = SidePanel()
        profile_menu = theme.create_combo_box()
        super().__init__([theme.create_label("Profile", "caption"), profile_menu], side_panel, idle_buttons)
        self.side_panel = side_panel
        self.profile_menu = profile_menu
        self.gaze_plot = GazePlot()
        self.monitor_menu = theme.create_combo_box()
        self.monitor_menu.setMinimumWidth(110)
        self.target_menu = theme.create_combo_box()
        self.target_menu.currentTextChanged.connect(self._resize_target_menu)
        self.main_layout.addWidget(_create_plot_panel(self.gaze_plot))
        self.main_layout.addLayout(create_row(*buttons, None, self.target_menu, self.monitor_menu))

    def show_profiles(self, location: ProfileLocation) -> None:
        """List the profile at `location`, then the other saved ones. An item's data is its path; None for a new one."""
        self.profile_menu.clear()
        self.profile_menu.addItem(location.name, location.path)
        for path in ProfileStore().list_paths():
            if path != location.path:
                self.profile_menu.addItem(path.stem, path)
        self.profile_menu.addItem("New profile...", None)
        self.profile_menu.setEnabled(location.path is not None and not location.participant)

    def show_monitors(self, selected_monitor: QScreen) -> None:
        self.monitor_menu.clear()
        for index, monitor in enumerate(QGuiApplication.screens()):
            screen = get_screen(monitor)
            width, height = screen.size_px
            self.monitor_menu.addItem(f"Monitor {index + 1}: {width}x{height}")
            self.monitor_menu.setItemData(index, str(screen), Qt.ItemDataRole.ToolTipRole)
            if monitor is selected_monitor:
                self.monitor_menu.setCurrentIndex(index)

    def show_target_choices(self, config: CalibrationConfig, *, supports_head_step: bool) -> None:
        """List the target patterns and select that of `config`. An item's data is (count, head step, pursuit)."""
        menu = self.target_menu
        menu.clear()
        target_counts = [config.target_count] if config.targets_path else sorted(TARGET_COUNTS, reverse=True)
        head_step_choices = (False, True) if supports_head_step else (False,)
        for choice in itertools.product(target_counts, head_step_choices, (False, True)):
            target_count, head_step, pursuit = choice
            text = "Your dots" if config.targets_path else f"{target_count} dots"
            if pursuit:
                text += " + pursuit"
            if head_step:
                text += " + head"
            menu.addItem(text, choice)
            if choice == (config.target_count, config.head_step, config.pursuit):
                menu.setCurrentIndex(menu.count() - 1)
        menu.view().setMinimumWidth(menu.view().sizeHintForColumn(0) + MENU_PADDING_PX)

    def _resize_target_menu(self, text: str) -> None:
        """Fit the closed menu to the selected `text`: its longest item would truncate the monitor menu."""
        self.target_menu.setFixedWidth(self.target_menu.fontMetrics().horizontalAdvance(text) + MENU_PADDING_PX)


def _create_plot_panel(gaze_plot: GazePlot) -> QWidget:
    legend_labels = [theme.create_label("Unsmoothed gaze:", "caption")]
    for axis_name, color in AXIS_COLORS.items():
        label = theme.create_label(axis_name, "caption")
        label.setStyleSheet(f"color: {color}; font-weight: 600;")
        legend_labels.append(label)
    panel = theme.create_panel()
    panel.setFixedHeight(170)
    layout = QVBoxLayout(panel)
    layout.setContentsMargins(16, 12, 16, 6)
    layout.addLayout(create_row(*legend_labels, None))
    layout.addWidget(gaze_plot)
    return panel
