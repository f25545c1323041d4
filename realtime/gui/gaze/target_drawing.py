"""The animation and drawing of calibration targets."""

import math
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRect
from PySide6.QtGui import QColor, QPainter, QPen

from ....calibration import Screen
from ...gaze.procedure.config import TRANSITION_DURATION_S
from ...gaze.procedure.stages import ReviewStage, TargetStage
from .. import theme
from ..monitors import map_to_qt_coordinates

TARGET_RADIUS_PX = 22
REVIEW_TARGET_RADIUS_PX = 12
OUTLINE_WIDTH_PX = 2
_CENTER_RADIUS_PX = 2
_SHRINK_FRACTION = 0.68  # of the radius
_PURSUIT_SHRINK_DURATION_S = 1.0


class TargetGeometry(NamedTuple):
    """A target's center and radius, in the window's coordinates."""

    center: QPointF
    radius: float

    @property
    def bounding_rect(self) -> QRect:
        """A rectangle that contains the target at its full size, with its outline."""
        center = self.center.toPoint()
        half_size = TARGET_RADIUS_PX + 2 * OUTLINE_WIDTH_PX
        return QRect(center.x() - half_size, center.y() - half_size, 2 * half_size, 2 * half_size)


def compute_target_geometry(stage: TargetStage, now: float, screen: Screen, area: QRect) -> TargetGeometry:
    """Return the target's geometry at the time `now`, when `area` represents `screen`.

    The target moves to its position and then shrinks, which holds the gaze on its center.
    """
    transition_fraction = min(1, (now - stage.shown_at) / TRANSITION_DURATION_S)
    smoothstep = transition_fraction * transition_fraction * (3 - 2 * transition_fraction)
    start = map_to_qt_coordinates(stage.previous_px, screen, area)
    end = map_to_qt_coordinates(stage.locate_target(now).position_px, screen, area)
    shrink_duration_s = _PURSUIT_SHRINK_DURATION_S if stage.path else stage.duration_s
    shrink_progress = min(1, max(0, now - stage.sampling_starts_at) / shrink_duration_s)
    radius = TARGET_RADIUS_PX * (1 - _SHRINK_FRACTION * shrink_progress)
    return TargetGeometry(start + (end - start) * smoothstep, radius)


def draw_target(painter: QPainter, geometry: TargetGeometry, color: str = "white") -> None:
    painter.setPen(QPen(QColor("black"), OUTLINE_WIDTH_PX))
    painter.setBrush(QColor(color))
    painter.drawEllipse(geometry.center, geometry.radius, geometry.radius)
    painter.setBrush(QColor("black"))
    painter.drawEllipse(geometry.center, _CENTER_RADIUS_PX, _CENTER_RADIUS_PX)


def draw_review_targets(painter: QPainter, review: ReviewStage, screen: Screen, area: QRect) -> None:
    """Draw each target of `review`, with a line to the mean gaze on it."""
    for index, (target, (gaze_x, gaze_y)) in enumerate(zip(review.targets, review.gaze_px.tolist(), strict=True)):
        center = map_to_qt_coordinates(target.position_px, screen, area)
        if not math.isnan(gaze_x):
            painter.setPen(QPen(QColor(theme.BACKGROUND), 2))
            painter.drawLine(center, map_to_qt_coordinates((gaze_x, gaze_y), screen, area))
        if index in review.rejected_indices:
            color = theme.ALERT
        elif target.validation:
            color = theme.ACCENT
        else:
            color = "white"
        draw_target(painter, TargetGeometry(center, REVIEW_TARGET_RADIUS_PX), color)
