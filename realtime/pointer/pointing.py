"""The pointing state: the cursor follows the gaze and the head, and a dwell applies the selected tool."""

import math

import numpy as np

from ...calibration import Screen
from ..frames import Point
from .actions import Action, Tool
from .cursor_positioning import CursorPositioner
from .dwell import DwellTimer
from .head_motion import HeadMotionFilter
from .input_sample import InputSample
from .mouse import Mouse, MouseButton
from .reading_detector import ReadingDetector
from .settings import PointerSettings
from .tile_layout import TileLayout
from .timers import ConditionTimer

HEAD_GAIN_DIAGONALS_PER_IOD = 0.3  # cursor displacement per interocular distance (IOD) of nose displacement
GAZE_TOLERANCE_FRACTION = 0.7  # of the jump threshold; a larger gaze shift restarts the dwell
# The scroll rate, in wheel notches per second, is proportional to the vertical nose offset beyond a dead zone.
SCROLL_DEAD_ZONE_IOD = 0.12
SCROLL_RATE_PER_IOD = 60
MAX_SCROLL_RATE = 20


class PointingState:
    """Moves the mouse, and applies `tool` when a dwell completes.

    Attributes:
        cursor_px: The cursor position, or None while the eyes are lost.
        anchor_px: The start of a pending drag, or the position that is being scrolled.
    """

    def __init__(self, mouse: Mouse, screen: Screen, error_px: float) -> None:
        self.tool = Tool.CLICK
        self.cursor_px: Point | None = None
        self.anchor_px: Point | None = None
        self._mouse = mouse
        self._screen = screen
        self._positioner = CursorPositioner(screen, error_px)
        self._head_filter = HeadMotionFilter()
        self._reading_detector = ReadingDetector(screen.diagonal_px)
        self._dwell_timer = DwellTimer(screen.diagonal_px, GAZE_TOLERANCE_FRACTION * self._positioner.jump_threshold_px)
        self._valid_gaze_timer = ConditionTimer()
        self._fixation_timer = ConditionTimer()
        self._scroll_origin_iod = 0.0
        self._scroll_remainder = 0.0  # a fraction of a notch

    @property
    def progress(self) -> float:
        """The progress of the dwell, from 0 to 1."""
        return self._dwell_timer.progress

    def select_tool(self, tool: Tool) -> None:
        """Select `tool`, and cancel a pending drag or scrolling."""
        self.tool = tool
        self.anchor_px = None

    def process_sample(self, sample: InputSample, settings: PointerSettings) -> Action | None:
        """Advance by one frame, and return the action of the palette tile that this sample selects, if any."""
        time_s = sample.time_s
        if self._valid_gaze_timer.has_timed_out(time_s):
            self._handle_lost_eyes()
        elapsed_s = self._valid_gaze_timer.update(time_s, is_active=sample.gaze_px is not None)
        if sample.gaze_px is None:
            return None

        displacement_diagonals = self._head_filter.process_sample(sample) * HEAD_GAIN_DIAGONALS_PER_IOD
        head_displacement_px = displacement_diagonals * self._screen.diagonal_px * settings.head_speed
        positioner = self._positioner
        positioner.update_position(time_s, np.array(sample.gaze_px), head_displacement_px)
        is_reading = self._reading_detector.update(time_s, positioner.gaze_px, head_displacement_px)
        cursor_px = (round(positioner.position_px[0]), round(positioner.position_px[1]))
        palette_action = TileLayout.create_palette(self._screen, settings.palette_side).find_action(cursor_px)

        if self.tool == Tool.SCROLL and self.anchor_px is not None and not palette_action:
            self.cursor_px = self.anchor_px
            self._dwell_timer.reset_progress()
            self._scroll_content(self.anchor_px, elapsed_s)
            return None
        if cursor_px != self.cursor_px:
            self.cursor_px = cursor_px
            self._mouse.move_cursor(cursor_px)
        if not self._update_dwell(time_s, elapsed_s / settings.dwell_s, is_reading):
            return None
        if palette_action:
            return palette_action
        positioner.update_drift_offset()
        self._apply_tool(cursor_px)
        return None

    def _handle_lost_eyes(self) -> None:
        self._positioner.clear_gaze_history()
        self._dwell_timer.reset_progress()
        self.cursor_px = None
        self.anchor_px = None

    def _update_dwell(self, time_s: float, increment: float, is_reading: bool) -> bool:
        """Advance, hold or reset the dwell, and return whether it completed."""
        positioner = self._positioner
        self._fixation_timer.update(time_s, is_active=positioner.is_fixating)
        if is_reading or self._fixation_timer.has_timed_out(time_s):
            self._dwell_timer.reset_progress()
            return False
        if not positioner.is_fixating:
            return False
        can_complete = self._valid_gaze_timer.is_continuous and not self._head_filter.is_moving
        return self._dwell_timer.advance_progress(
            positioner.position_px, positioner.gaze_px, increment, can_complete=can_complete
        )

    def _apply_tool(self, cursor_px: Point) -> None:
        if self.tool in (Tool.DRAG, Tool.SCROLL) and self.anchor_px is None:
            self.anchor_px = cursor_px
            self._scroll_origin_iod = self._head_filter.position_iod[1]
            self._scroll_remainder = 0
            return
        if self.anchor_px is not None:
            self._mouse.drag_cursor(self.anchor_px, cursor_px)
        else:
            button = MouseButton.RIGHT if self.tool == Tool.RIGHT_CLICK else MouseButton.LEFT
            click_count = 2 if self.tool == Tool.DOUBLE_CLICK else 1
            self._mouse.click_button(cursor_px, button, click_count)
        self.select_tool(Tool.CLICK)

    def _scroll_content(self, position_px: Point, elapsed_s: float) -> None:
        """Scroll according to the head pitch, which leaves the eyes free to read."""
        offset_iod = self._head_filter.position_iod[1] - self._scroll_origin_iod
        rate = min(MAX_SCROLL_RATE, SCROLL_RATE_PER_IOD * max(0, abs(offset_iod) - SCROLL_DEAD_ZONE_IOD))
        notches = self._scroll_remainder + math.copysign(rate, offset_iod) * elapsed_s
        self._scroll_remainder, notch_count = math.modf(notches)
        if notch_count:
            self._mouse.scroll_wheel(position_px, int(notch_count))
