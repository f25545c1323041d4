"""The menu state. It uses only head movement, so it works with an inaccurate profile or without one."""

import numpy as np

from ...calibration import Screen
from ..frames import Point
from .actions import Action, Command
from .head_motion import HeadMotionFilter
from .input_sample import EyeState, InputSample
from .settings import PointerSettings
from .tile_layout import TileGrid, TileLayout
from .timers import ConditionTimer

TILES_PER_IOD = 5  # a head rotation of about six degrees moves the cursor by one tile
MIN_DWELL_S = 1.2
IDLE_TIMEOUT_S = 30  # the pointer pauses after this long without dwell progress
# Cursor positions in the 3x3 grid, in tiles from the top-left corner.
_GRID_CENTER = (1.5, 1.5)
_MIN_GRID_POSITION = (0.3, 0.3)
_MAX_GRID_POSITION = (2.7, 2.7)


class MenuState:
    """A grid of tiles with a head-controlled cursor at `cursor_px`, whose dwell has reached `progress` (0 to 1)."""

    def __init__(self, screen: Screen, grid: TileGrid) -> None:
        self.layout = TileLayout.create_menu(screen, grid)
        self.progress = 0.0
        self.cursor_px: Point = self.layout.compute_position(*_GRID_CENTER)
        self._screen = screen
        self._head_filter = HeadMotionFilter()
        self._eyes_open_timer = ConditionTimer()
        self._blocked_action: Action | None = None  # the cursor must leave this tile before it can be selected
        self._last_activity_s: float | None = None

    def set_grid(self, grid: TileGrid) -> None:
        """Replace the tiles. The cursor keeps its position, and the new tile under it is blocked."""
        self.layout = TileLayout.create_menu(self._screen, grid)
        self._blocked_action = self.layout.find_action(self.cursor_px)
        self.progress = 0

    def process_sample(self, sample: InputSample, settings: PointerSettings) -> Action | None:
        """Update the cursor and the dwell, and return the action that this sample selects, if any."""
        are_eyes_open = sample.eye_state == EyeState.OPEN
        previous_action = self.layout.find_action(self.cursor_px)
        if self._eyes_open_timer.has_timed_out(sample.time_s):
            self.progress = 0
        elapsed_s = self._eyes_open_timer.update(sample.time_s, is_active=are_eyes_open)
        if are_eyes_open:
            self._move_cursor(sample, settings.head_speed)

        action = self.layout.find_action(self.cursor_px)
        if action != previous_action:
            self._blocked_action = None
            self.progress = 0
        elif action and action != self._blocked_action:
            self.progress += elapsed_s / max(MIN_DWELL_S, settings.dwell_s)
        if self.progress or self._last_activity_s is None:
            self._last_activity_s = sample.time_s
        if self.progress >= 1:
            self._blocked_action = action
            self.progress = 0
            return action
        return Command.PAUSE if sample.time_s - self._last_activity_s > IDLE_TIMEOUT_S else None

    def _move_cursor(self, sample: InputSample, head_speed: float) -> None:
        displacement_iod = self._head_filter.process_sample(sample)
        displacement_px = displacement_iod * self.layout.tile_size_px * TILES_PER_IOD * max(1, head_speed)
        min_px = self.layout.compute_position(*_MIN_GRID_POSITION)
        max_px = self.layout.compute_position(*_MAX_GRID_POSITION)
        x, y = np.clip(self.cursor_px + displacement_px, min_px, max_px).tolist()
        self.cursor_px = (x, y)
