"""The pointer's state machine, with the states pointing, menu and paused. It does not depend on Qt."""

from collections.abc import Callable

from ...calibration import Screen
from .actions import Action, Adjustment, Command, Request, Tool
from .input_sample import InputSample
from .menu import MenuState
from .mouse import Mouse
from .pointing import PointingState
from .settings import PointerSettings
from .tile_layout import MENU_GRID, QUIT_CONFIRMATION_GRID, TileGrid
from .timers import EyeClosureDetector

MENU_EYE_CLOSURE_S = 1.2  # closing the eyes for this long opens the menu
NO_PROFILE_NOTICE = "There is no profile for this screen and camera. Calibrate first."


class PointerStateMachine:
    """Routes each input sample to the current state, and performs the actions that the state selects.

    Attributes:
        state: The current state, or None while paused.
        notice: A message for the menu to display.
    """

    def __init__(
        self, mouse: Mouse, screen: Screen, settings: PointerSettings, on_request: Callable[[Request], None]
    ) -> None:
        """Create a paused state machine. `on_request` must perform the operations that it delegates."""
        self.screen = screen
        self.settings = settings
        self.state: PointingState | MenuState | None = None
        self.notice: str | None = None
        self._mouse = mouse
        self._on_request = on_request
        self._error_px: float | None = None
        self._eye_closure_detector = EyeClosureDetector(MENU_EYE_CLOSURE_S)

    @property
    def is_calibrated(self) -> bool:
        return self._error_px is not None

    def configure_screen(self, screen: Screen, error_px: float | None) -> None:
        """Pause, and set the screen and the profile's gaze error. `error_px` is None if there is no profile."""
        self.screen = screen
        self._error_px = error_px
        self.state = None

    def process_sample(self, sample: InputSample) -> None:
        """Advance by one frame. Call this for every frame, even while paused."""
        if self._eye_closure_detector.process_sample(sample):
            self.open_menu(self.notice)
        elif self.state:
            action = self.state.process_sample(sample, self.settings)
            if action:
                self.perform_action(action)

    def open_menu(self, notice: str | None = None) -> None:
        """Enter the menu state, with the cursor at the center."""
        self.state = MenuState(self.screen, MENU_GRID)
        self.notice = notice

    def toggle_pause(self) -> None:
        self.perform_action(Command.PAUSE if self.state else Command.RESUME)

    def perform_action(self, action: Action) -> None:
        """Perform the action of a tile that was selected by a dwell or by a physical mouse."""
        match action:
            case Tool():
                if isinstance(self.state, PointingState):
                    self.state.select_tool(action)
            case Command.OPEN_MENU:
                self._show_menu_grid(MENU_GRID)
            case Command.OPEN_QUIT_CONFIRMATION:
                self._show_menu_grid(QUIT_CONFIRMATION_GRID)
            case Command.RESUME | Request.CORRECT_DRIFT if not self.is_calibrated:
                self.open_menu(self.notice or NO_PROFILE_NOTICE)
            case Command.RESUME:
                assert self._error_px is not None
                self.state = PointingState(self._mouse, self.screen, self._error_px)
                self.notice = None
            case Command.PAUSE:
                self.state = None
            case Request():
                self.state = None
                self._on_request(action)
            case Adjustment():
                self.settings = self.settings.apply_adjustment(action)
                self._on_request(Request.SAVE_SETTINGS)

    def _show_menu_grid(self, grid: TileGrid) -> None:
        if isinstance(self.state, MenuState):
            self.state.set_grid(grid)
        else:
            self.open_menu()
