"""A scripted user who drives the pointer's state machine without images, and a mouse that records its calls."""

import os
from typing import NamedTuple

import numpy as np
import pytest
from eyecontact.realtime.pointer.actions import Command
from eyecontact.realtime.pointer.input_sample import EyeState, InputSample
from eyecontact.realtime.pointer.menu import TILES_PER_IOD, MenuState
from eyecontact.realtime.pointer.settings import PointerSettings
from eyecontact.realtime.pointer.state_machine import PointerStateMachine
from eyecontact.realtime.pointer.tile_layout import TileLayout

from support.gaze import SCREEN, SCREEN_CENTER_PX

INTEROCULAR_PX = 100
requires_xvfb = pytest.mark.skipif(os.environ.get("QT_QPA_PLATFORM") != "xcb", reason="requires Xvfb")


class Click(NamedTuple):
    position_px: tuple
    button: str = "left"
    click_count: int = 1


class Drag(NamedTuple):
    start_px: tuple
    end_px: tuple


class Scroll(NamedTuple):
    position_px: tuple
    notches_down: int


class FakeMouse:
    """Records cursor movements in `positions_px`, and all other calls in `events`."""

    def __init__(self):
        self.positions_px = []
        self.events = []

    def move_cursor(self, position_px):
        self.positions_px.append(position_px)

    def click_button(self, position_px, button, click_count):
        self.events.append(Click(position_px, button, click_count))

    def drag_cursor(self, start_px, end_px):
        self.events.append(Drag(start_px, end_px))

    def scroll_wheel(self, position_px, notches_down):
        self.events.append(Scroll(position_px, notches_down))


class ScriptedUser:
    """Sends synthetic samples to a state machine, which starts in the pointing state if `error_px` is not None."""

    def __init__(self, *, frame_rate_hz=30, error_px=30, noise_px=0, **settings):
        self.mouse = FakeMouse()
        self.requests = []
        self.state_machine = PointerStateMachine(self.mouse, SCREEN, PointerSettings(**settings), self.requests.append)
        self.state_machine.configure_screen(SCREEN, error_px)
        self.state_machine.perform_action(Command.RESUME)
        self.time_s = 0.0
        self.gaze_px = SCREEN_CENTER_PX
        self._nose_px = np.array([320.0, 240.0])
        self._frame_rate_hz = frame_rate_hz
        self._noise_px = noise_px
        self._rng = np.random.default_rng(0)
        self.advance_time(0.3)

    @property
    def state(self):
        return self.state_machine.state

    def advance_time(self, duration_s, eye_state=EyeState.OPEN, head_shift_iod=(0, 0)):
        """Send at least one sample. `head_shift_iod` is the total nose displacement, to the user's right and down."""
        frame_count = max(1, round(duration_s * self._frame_rate_hz))
        for _ in range(frame_count):
            self.time_s += 1 / self._frame_rate_hz
            self._nose_px += np.multiply(head_shift_iod, (-INTEROCULAR_PX, INTEROCULAR_PX)) / frame_count
            gaze_px = None
            if eye_state == EyeState.OPEN:
                gaze_px = tuple(self.gaze_px + self._rng.normal(0, self._noise_px, 2))
            nose_px = tuple(self._nose_px + self._rng.normal(0, self._noise_px / 200, 2))
            self.state_machine.process_sample(InputSample(self.time_s, eye_state, gaze_px, nose_px, INTEROCULAR_PX))

    def fixate_point(self, position_px, duration_s=1.5):
        self.gaze_px = position_px
        self.advance_time(duration_s)

    def open_menu(self):
        """Close the eyes until the menu opens, and reopen them."""
        self.advance_time(1.5, EyeState.CLOSED)
        self.advance_time(0.2)

    def select_tile(self, action):
        """Dwell on the tile of `action`: with the head in the menu, and with the gaze in the palette."""
        if isinstance(self.state, MenuState):
            layout = self.state.layout
            offset_tiles = np.subtract(layout.tile_centers_px[action], self.state.cursor_px) / layout.tile_size_px
            self.advance_time(0.4, head_shift_iod=offset_tiles / TILES_PER_IOD)
            self.advance_time(1.5)
        else:
            layout = TileLayout.create_palette(SCREEN, self.state_machine.settings.palette_side)
            self.fixate_point(layout.tile_centers_px[action])
