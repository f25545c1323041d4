"""Conversion between Qt's monitors, which have an origin and a scale factor, and a `Screen`, which has neither."""

import sys
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRect
from PySide6.QtGui import QGuiApplication, QScreen

from ...calibration import ProfileError, Screen
from ..errors import OutputError
from ..frames import Point

# Projectors and televisions report no physical size, or only their aspect ratio, such as 160x90.
_MIN_LONG_SIDE_MM = 200
_MAX_LONG_SIDE_MM = 2500
_MAX_ASPECT_RATIO_ERROR = 0.1


def get_screen(monitor: QScreen) -> Screen:
    """Return the geometry of `monitor` in physical pixels. `size_mm` is None if the reported size is implausible."""
    logical_size = monitor.geometry().size()
    scale = monitor.devicePixelRatio()
    size_px = (round(logical_size.width() * scale), round(logical_size.height() * scale))
    physical_size = monitor.physicalSize()
    size_mm = (round(physical_size.width(), 1), round(physical_size.height(), 1))
    return Screen(size_px, size_mm if _is_plausible_size(size_mm, size_px) else None, monitor.name() or None)


def select_monitor(number_or_name: str | None) -> QScreen:
    """Return the monitor with this number (counted from 1) or name, or the primary monitor for None."""
    if number_or_name is None:
        return QGuiApplication.primaryScreen()
    monitors = QGuiApplication.screens()
    for number, monitor in enumerate(monitors, 1):
        if number_or_name.casefold() in (str(number), monitor.name().casefold()):
            return monitor
    choices = "; ".join(f"{number}: {get_screen(monitor)}" for number, monitor in enumerate(monitors, 1))
    raise OutputError(f"There is no monitor {number_or_name}. Pick one of these ({choices}).")


def find_matching_monitor(screen: Screen, monitors: Sequence[QScreen]) -> QScreen:
    """Return the monitor with the size and name of a profile's `screen`. Raise ProfileError if there is none."""
    for monitor in monitors:
        candidate = get_screen(monitor)
        if candidate.has_same_size(screen) and screen.name in (None, candidate.name):
            return monitor
    available = ", ".join(str(get_screen(monitor)) for monitor in monitors)
    raise ProfileError(
        f"The profile was made for the screen {screen}, and no longer fits: this desktop has {available}. "
        "Restore that screen, or calibrate again."
    )


def map_to_qt_coordinates(point_px: Point, screen: Screen, area: QRect) -> QPointF:
    """Return the position of the pixel `point_px` of `screen`, when `area` represents the entire screen."""
    x_fraction = point_px[0] / screen.size_px[0]
    y_fraction = point_px[1] / screen.size_px[1]
    return QPointF(area.x() + x_fraction * area.width(), area.y() + y_fraction * area.height())


def map_to_system_coordinates(point_px: Point, monitor: QScreen) -> Point:
    """Return the pixel `point_px` of `monitor` in the system's cursor coordinates: points on macOS, else pixels.

    Qt scales a monitor's size, but reports its origin as the system does.
    """
    origin = monitor.geometry().topLeft()
    scale = monitor.devicePixelRatio() if sys.platform == "darwin" else 1
    return origin.x() + point_px[0] / scale, origin.y() + point_px[1] / scale


def _is_plausible_size(size_mm: tuple[float, float], size_px: tuple[int, int]) -> bool:
    width_mm, height_mm = size_mm
    width_px, height_px = size_px
    aspect_ratio_error = abs(height_mm * width_px / (width_mm * height_px + 1) - 1)  # + 1, since width_mm may be 0
    return _MIN_LONG_SIDE_MM <= max(size_mm) <= _MAX_LONG_SIDE_MM and aspect_ratio_error < _MAX_ASPECT_RATIO_ERROR
