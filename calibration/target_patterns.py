"""The built-in target positions, and the order in which a calibration displays its targets."""

from collections.abc import Sequence

from .errors import CalibrationError
from .screen import Screen
from .targets import Target

# Positions are fractions of the screen's width and height.
_LOW = 0.07
_CENTER = 0.5
_HIGH = 0.93
_CALIBRATION_PATTERNS = {
    4: ((_LOW, _LOW), (_HIGH, _LOW), (_HIGH, _HIGH), (_LOW, _HIGH)),
    9: (
        (_CENTER, _CENTER),
        (_LOW, _LOW),
        (_CENTER, _LOW),
        (_HIGH, _LOW),
        (_HIGH, _CENTER),
        (_HIGH, _HIGH),
        (_CENTER, _HIGH),
        (_LOW, _HIGH),
        (_LOW, _CENTER),
    ),
}
_VALIDATION_PATTERN = ((0.27, 0.3), (0.73, 0.27), (0.7, 0.73), (0.3, 0.7))


def calibration_targets(count: int, screen: Screen) -> list[tuple[float, float]]:
    """Return the positions of a built-in calibration pattern.

    Args:
        count: The number of targets: 4 for the corners, or 9 for a 3x3 grid.
        screen: The screen that displays them.

    Returns:
        The (x, y) positions in screen pixels, in display order.

    Raises:
        CalibrationError: If `count` is neither 4 nor 9.
    """
    if count not in _CALIBRATION_PATTERNS:
        raise CalibrationError(f"There is no pattern of {count} dots. Choose 4 or 9.")
    return [_convert_to_pixels(position, screen) for position in _CALIBRATION_PATTERNS[count]]


def validation_targets(screen: Screen) -> list[tuple[float, float]]:
    """Return the positions of the four built-in validation targets, which are in no calibration pattern.

    Args:
        screen: The screen that displays them.

    Returns:
        The (x, y) positions in screen pixels, in display order.
    """
    return [_convert_to_pixels(position, screen) for position in _VALIDATION_PATTERN]


def get_screen_center(screen: Screen) -> tuple[float, float]:
    """Return the center of `screen`, rounded to integer pixels."""
    return _convert_to_pixels((_CENTER, _CENTER), screen)


def build_target_sequence(
    dots: int | Sequence[Target], screen: Screen, *, head_step: bool = False, pursuit: bool = False
) -> list[Target]:
    """Return all targets of a calibration, in display order.

    `dots` is the size of a built-in pattern, or a custom list. The built-in validation targets are appended unless
    that list has validation targets.
    """
    if isinstance(dots, int):
        targets = [Target(position_px) for position_px in calibration_targets(dots, screen)]
    else:
        targets = list(dots)
    if pursuit:
        static_indices = [index for index, target in enumerate(targets) if target.role == "calibration"]
        targets.insert(max(static_indices, default=-1) + 1, Target(get_screen_center(screen), pursuit=True))
    if head_step and not any(target.moving for target in targets):
        targets.append(Target(get_screen_center(screen), moving=True))
    if not any(target.validation for target in targets):
        used_positions_px = {target.position_px for target in targets}
        for position_px in validation_targets(screen):
            if position_px not in used_positions_px:
                targets.append(Target(position_px, validation=True))
    return targets


def _convert_to_pixels(relative_position: tuple[float, float], screen: Screen) -> tuple[float, float]:
    x, y = relative_position
    return round(x * screen.size_px[0]), round(y * screen.size_px[1])
