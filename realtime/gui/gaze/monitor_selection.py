"""The monitors on which a gaze session calibrates and tracks."""

from PySide6.QtGui import QGuiApplication, QScreen

from ....calibration import Screen
from ..monitors import find_matching_monitor, select_monitor


class MonitorSelection:
    """The calibration monitor and the profile's monitor. Either can be unplugged or reconfigured at any time.

    Attributes:
        calibration_monitor: The monitor of the next calibration.
        profile_monitor: The monitor on which the profile was calibrated, or None.
    """

    def __init__(self, number_or_name: str | None) -> None:
        """Select the calibration monitor as in `select_monitor`. If one is named, a profile must match that one."""
        self.calibration_monitor = select_monitor(number_or_name)
        self.profile_monitor: QScreen | None = None
        self._is_explicit = bool(number_or_name)

    @property
    def active_monitor(self) -> QScreen:
        """The profile's monitor, or without one the calibration monitor."""
        return self.profile_monitor or self.calibration_monitor

    def update_monitors(self, profile_screen: Screen | None) -> None:
        """Replace an unplugged calibration monitor with the primary one, and find the monitor of `profile_screen`.

        Raises:
            ProfileError: No monitor matches `profile_screen`. `profile_monitor` is then None.
        """
        monitors = QGuiApplication.screens()
        if self.calibration_monitor not in monitors:
            self.calibration_monitor = QGuiApplication.primaryScreen()
        self.profile_monitor = None
        if profile_screen:
            candidates = [self.calibration_monitor] if self._is_explicit else monitors
            self.profile_monitor = find_matching_monitor(profile_screen, candidates)
