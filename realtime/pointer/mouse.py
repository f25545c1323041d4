"""The mouse interface, and its implementation with pynput."""

import math
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum, auto
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np

from ..errors import OutputError
from ..frames import Point
from .platform_support import load_pynput

# Qt reports no double click for events within one millisecond, and macOS presses at the last position it received.
EVENT_INTERVAL_S = 0.015
DRAG_STEP_COUNT = 12  # applications recognize a drag only if the movement is gradual
DRAG_HOLD_S = 0.1  # after the press, and before the release
PROBE_OFFSET_PX = 8
PROBE_ATTEMPT_COUNT = 5
PROBE_DELAY_S = 0.05
PROBE_TOLERANCE_PX = 2


class MouseButton(StrEnum):
    """A mouse button. The values are pynput's names."""

    LEFT = auto()
    RIGHT = auto()


class Mouse(Protocol):
    """Mouse actions at positions in screen pixels.

    No method returns with a button down, so an interruption between calls cannot leave one pressed.
    """

    def move_cursor(self, position_px: Point) -> None: ...
    def click_button(self, position_px: Point, button: MouseButton, click_count: int) -> None: ...
    def drag_cursor(self, start_px: Point, end_px: Point) -> None: ...
    def scroll_wheel(self, position_px: Point, notches_down: int) -> None: ...


class SystemMouse:
    """A `Mouse` that controls the desktop's cursor. It is a context manager, which runs the watchdog process."""

    def __init__(self, map_to_system: Callable[[Point], Point]) -> None:
        """Create the mouse. `map_to_system` converts screen pixels to the desktop's coordinates."""
        self._map_to_system = map_to_system
        self._pynput_mouse = load_pynput().mouse
        self._controller = self._pynput_mouse.Controller()
        self._watchdog: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        # A new session (POSIX) or process group (Windows) keeps Ctrl-C from reaching the watchdog.
        self._watchdog = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("watchdog.py"))],
            stdin=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        return self

    def __exit__(self, *_: object) -> None:
        assert self._watchdog is not None
        self._watchdog.communicate()

    def verify_movement(self, position_px: Point) -> None:
        """Move the cursor to two positions near `position_px`, and raise `OutputError` if it does not arrive.

        The test is retried, because a physical mouse can move the cursor at the same time.
        """
        x, y = position_px
        for attempt in range(PROBE_ATTEMPT_COUNT):
            probes_px = [(x + PROBE_OFFSET_PX * index, y) for index in (attempt, attempt + 1)]
            with suppress(KeyError):  # raised by Xlib if the server lacks the XTEST extension
                if all(map(self._probe_position, probes_px)):
                    return
        raise OutputError(
            "The desktop does not let the pointer be moved. Unlock the screen, disable a virtual machine's mouse "
            "integration, enable X11's XTEST extension, or run the pointer on the machine's local desktop."
        )

    def move_cursor(self, position_px: Point) -> None:
        x, y = self._map_to_system(position_px)
        self._controller.position = (round(x), round(y))

    def click_button(self, position_px: Point, button: MouseButton, click_count: int) -> None:
        self.move_cursor(position_px)
        # On macOS, pynput counts consecutive clicks only inside the controller's context.
        with self._guard_button(button) as pynput_button, self._controller:
            for _ in range(click_count):
                time.sleep(EVENT_INTERVAL_S)
                self._controller.press(pynput_button)
                self._controller.release(pynput_button)

    def drag_cursor(self, start_px: Point, end_px: Point) -> None:
        self.move_cursor(start_px)
        time.sleep(EVENT_INTERVAL_S)
        with self._guard_button(MouseButton.LEFT) as pynput_button:
            self._controller.press(pynput_button)
            time.sleep(DRAG_HOLD_S)
            for x, y in np.linspace(start_px, end_px, DRAG_STEP_COUNT + 1)[1:].tolist():
                self.move_cursor((x, y))
                time.sleep(EVENT_INTERVAL_S)
            time.sleep(DRAG_HOLD_S)
            self._controller.release(pynput_button)

    def scroll_wheel(self, position_px: Point, notches_down: int) -> None:
        self.move_cursor(position_px)
        self._controller.scroll(0, -notches_down)

    def _probe_position(self, position_px: Point) -> bool:
        self.move_cursor(position_px)
        time.sleep(PROBE_DELAY_S)
        actual_position = self._controller.position
        if not actual_position:
            return False
        return math.dist(actual_position, self._map_to_system(position_px)) < PROBE_TOLERANCE_PX

    @contextmanager
    def _guard_button(self, button: MouseButton) -> Iterator[Any]:
        """Yield pynput's value for `button`, and release the button if the block raises or the process is killed."""
        pynput_button = self._pynput_mouse.Button[button]
        self._notify_watchdog(button)
        try:
            yield pynput_button
        except BaseException:
            self._controller = self._pynput_mouse.Controller()  # an interrupted X connection never responds again
            self._controller.release(pynput_button)
            raise
        self._notify_watchdog(None)

    def _notify_watchdog(self, pressed_button: MouseButton | None) -> None:
        assert self._watchdog is not None and self._watchdog.stdin is not None
        with suppress(OSError):  # the pointer must remain usable if the watchdog has exited
            self._watchdog.stdin.write(f"{pressed_button or ''}\n".encode())
