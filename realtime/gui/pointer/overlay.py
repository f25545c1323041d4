"""Display a `PointerStateMachine`: the palette or the menu, the dwell indicator, and the anchor marker."""

from PySide6.QtCore import QRect

from ...frames import Point
from ...pointer.actions import Action, Adjustment, Command, Request, Tool
from ...pointer.hotkey import format_hotkey
from ...pointer.menu import MenuState
from ...pointer.pointing import PointingState
from ...pointer.state_machine import PointerStateMachine
from ...pointer.tile_layout import PAUSED_GRID, TileLayout
from .. import theme
from .dwell_indicator import DwellIndicator
from .tile_view import TileLabel, TileView, TileViewContent

MENU_HELP_TEXT = "Turn your head to move the ring, and hold it on a tile.\nShut your eyes for 2 s to center it."


class PointerOverlay:
    """The three always-on-top windows of the pointer."""

    def __init__(self, state_machine: PointerStateMachine) -> None:
        self._state_machine = state_machine
        self.tile_view = TileView()
        self.dwell_indicator = DwellIndicator()
        self.anchor_marker = DwellIndicator(theme.SECONDARY)
        self._windows = (self.tile_view, self.dwell_indicator, self.anchor_marker)

    def show_state(self, monitor_geometry: QRect) -> None:
        """Show the current state on the monitor at `monitor_geometry`, in Qt's desktop coordinates."""
        state_machine = self._state_machine
        state = state_machine.state
        was_visible = self.tile_view.isVisible()
        self.tile_view.show_content(_create_content(state_machine), state_machine.screen, monitor_geometry)
        self.dwell_indicator.set_progress(state.progress if state else 0)
        cursor_px = state.cursor_px if state else None
        anchor_px = state.anchor_px if isinstance(state, PointingState) else None
        self._move_indicator(self.dwell_indicator, cursor_px, monitor_geometry)
        self._move_indicator(self.anchor_marker, anchor_px, monitor_geometry)
        if not was_visible:
            self.raise_windows()

    def raise_windows(self) -> None:
        """Raise the visible windows, because other applications' menus and full-screen windows open above them."""
        for window in self._windows:
            if window.isVisible():
                window.raise_()

    def hide_windows(self) -> None:
        for window in self._windows:
            window.hide()

    def _move_indicator(self, indicator: DwellIndicator, position_px: Point | None, monitor_geometry: QRect) -> None:
        if position_px is None:
            indicator.hide()
        else:
            indicator.show_point(position_px, self._state_machine.screen, monitor_geometry)


def _create_content(state_machine: PointerStateMachine) -> TileViewContent:
    state = state_machine.state
    labels = _create_labels(state_machine)
    if isinstance(state, MenuState):
        hovered_action = state.layout.find_action(state.cursor_px)
        footer_text = state_machine.notice or MENU_HELP_TEXT
        return TileViewContent(state.layout, labels, hovered_action=hovered_action, footer_text=footer_text)
    side = state_machine.settings.palette_side
    if state is None:
        return TileViewContent(TileLayout.create_palette(state_machine.screen, side, PAUSED_GRID), labels)
    layout = TileLayout.create_palette(state_machine.screen, side)
    hovered_action = None if state.cursor_px is None else layout.find_action(state.cursor_px)
    return TileViewContent(layout, labels, state.tool, hovered_action)


def _create_labels(state_machine: PointerStateMachine) -> dict[Action, TileLabel]:
    settings = state_machine.settings
    state = state_machine.state
    anchored_tool = state.tool if isinstance(state, PointingState) and state.anchor_px is not None else None
    dwell_caption = f"now {settings.dwell_s:g} s"
    if isinstance(state, MenuState):
        menu_label = TileLabel("Back")
    else:
        menu_label = TileLabel("Menu" if state else "Paused", "shut eyes 2 s")
    return {
        Tool.CLICK: TileLabel("Click", "ends scrolling" if anchored_tool == Tool.SCROLL else ""),
        Tool.RIGHT_CLICK: TileLabel("Right click"),
        Tool.DOUBLE_CLICK: TileLabel("Double click"),
        Tool.DRAG: TileLabel("Drag", "now to where?" if anchored_tool == Tool.DRAG else ""),
        Tool.SCROLL: TileLabel("Scroll", "nod up or down" if anchored_tool == Tool.SCROLL else ""),
        Command.OPEN_MENU: menu_label,
        Command.OPEN_QUIT_CONFIRMATION: TileLabel("Quit"),
        Command.PAUSE: TileLabel("Pause", format_hotkey(settings.pause_key)),
        Command.RESUME: TileLabel("Resume"),
        Adjustment.SHORTEN_DWELL: TileLabel("Click sooner", dwell_caption),
        Adjustment.LENGTHEN_DWELL: TileLabel("Click later", dwell_caption),
        Adjustment.CYCLE_HEAD_SPEED: TileLabel("Head speed", f"now {settings.head_speed:g}"),
        Adjustment.SWITCH_PALETTE_SIDE: TileLabel("Other side"),
        Request.CALIBRATE: TileLabel("Calibrate", "" if state_machine.is_calibrated else "needed first"),
        Request.CORRECT_DRIFT: TileLabel("Correct drift", "one dot"),
        Request.QUIT: TileLabel("Yes, quit", "the pointer will stop"),
    }
