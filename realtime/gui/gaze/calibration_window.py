"""The full-screen calibration window. It draws a procedure's stage, and forwards the user's input to the procedure."""

import time
from collections.abc import Callable
from typing import override

from PySide6.QtCore import QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QScreen
from PySide6.QtWidgets import QLayout, QVBoxLayout, QWidget

from ....calibration import assess_calibration
from ...frames import Point
from ...gaze.procedure.stages import PositioningStage, ReviewStage, Stage, TargetStage
from ...gaze.procedure.state_machine import CalibrationProcedure
from ...gaze.types import Gaze
from .. import theme
from ..monitors import map_to_qt_coordinates
from .calibration_dialog import CalibrationDialog
from .dialog_placement import compute_dialog_offset
from .face_overlay import draw_faces
from .target_drawing import (
    OUTLINE_WIDTH_PX,
    REVIEW_TARGET_RADIUS_PX,
    TARGET_RADIUS_PX,
    TargetGeometry,
    compute_target_geometry,
    draw_review_targets,
    draw_target,
)
from .target_prompt import NO_SIGNAL_PROMPT, PROMPT_WIDTH_PX, compute_prompt_position, format_target_prompt

REDRAW_INTERVAL_MS = 16
PURSUIT_REDRAW_INTERVAL_MS = 8  # below a 60 Hz refresh interval, so that no refresh repeats a position
REVIEW_TIMEOUT_S = 8  # then the review takes its default action, so that a calibration needs no input
LONG_REVIEW_FACTOR = 2  # multiplies REVIEW_TIMEOUT_S when there are recommendations to read
POSITIONING_TIMEOUT_S = 15  # a hands-free user may be unable to move, so the targets then start regardless


class CalibrationWindow(QWidget):
    """A frameless window that covers `monitor`.

    Attributes:
        accepted: Emitted with the resulting profile when it is accepted.
        closed: Emitted when the window closes.
        target_moved: Emitted with the current `Target`, or None while there is none.
        displayed_stage: The procedure's stage as of the last redraw.
    """

    accepted = Signal(object)
    closed = Signal()
    target_moved = Signal(object)

    def __init__(self, procedure: CalibrationProcedure, monitor: QScreen, background_color: str) -> None:
        super().__init__()
        self.procedure = procedure
        self.monitor = monitor
        self.displayed_stage: Stage | None = None
        self._background_color = QColor(background_color)
        self._target_geometry = TargetGeometry(QPointF(), TARGET_RADIUS_PX)
        self._review_deadline: float | None = None
        self._review_timeout_s: float = REVIEW_TIMEOUT_S
        self._has_repeated = False
        self._has_camera_signal = True
        self._is_hands_free = False
        self._accepts_poor_profile = False
        self._face_visible_since: float | None = None

        self.dialog = CalibrationDialog(self._confirm_stage, self._repeat_targets, self.close)
        self._dialog_layout = QVBoxLayout(self)
        # Otherwise the margins that shift a tall dialog enlarge the window, which displaces every target.
        self._dialog_layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self._dialog_layout.addWidget(self.dialog, alignment=Qt.AlignmentFlag.AlignCenter)
        self.prompt_label = theme.create_label(role="notice", wrap=True)
        self.prompt_label.setParent(self)
        self.prompt_label.setFixedWidth(PROMPT_WIDTH_PX)
        self.prompt_label.hide()

        self.setWindowTitle("eyecontact calibration")
        self.setWindowFlag(Qt.WindowType.FramelessWindowHint)
        self.setScreen(monitor)
        self.setGeometry(monitor.geometry())
        self._timer = QTimer(self, interval=REDRAW_INTERVAL_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self.refresh_stage)
        self._timer.start()
        self.refresh_stage()

    def enable_hands_free(self, *, accept_poor: bool) -> None:
        """Never wait for a key: close after a failure, and after a poor result unless `accept_poor` is set."""
        self._is_hands_free = True
        self._accepts_poor_profile = accept_poor

    def show_result(self, result: Gaze) -> None:
        """Update the camera preview with `result`."""
        self._has_camera_signal = result.frame.has_signal
        if not isinstance(self.displayed_stage, PositioningStage):
            return
        draw_faces(self.dialog.preview, result)
        if result.subject is None:
            self._face_visible_since = None
            return
        self._face_visible_since = self._face_visible_since or result.frame.captured_at
        if self._is_hands_free and result.frame.captured_at - self._face_visible_since > POSITIONING_TIMEOUT_S:
            self._confirm_stage()

    def refresh_stage(self) -> None:
        """Show the procedure's current stage. A timer calls this."""
        stage = self.procedure.stage
        if stage is not self.displayed_stage:
            self._enter_stage(stage)
        if isinstance(stage, TargetStage):
            self._animate_target(stage)
            self._update_prompt(stage)
        elif isinstance(stage, ReviewStage):
            self._update_review(stage)

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._confirm_stage()
        elif event.key() == Qt.Key.Key_R:
            self._repeat_targets()
        elif event.key() == Qt.Key.Key_Escape:
            self.close()

    @override
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if isinstance(self.displayed_stage, TargetStage):
            self._confirm_stage()

    @override
    def closeEvent(self, event: QCloseEvent) -> None:
        self._timer.stop()
        self.target_moved.emit(None)
        self.closed.emit()

    @override
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(event.rect(), self._background_color)
            if isinstance(self.displayed_stage, TargetStage):
                draw_target(painter, self._target_geometry)
            elif isinstance(self.displayed_stage, ReviewStage):
                draw_review_targets(painter, self.displayed_stage, self.procedure.plan.screen, self.rect())

    def _enter_stage(self, stage: Stage) -> None:
        is_new_type = type(stage) is not type(self.displayed_stage)
        self.displayed_stage = stage
        if is_new_type:
            self._review_deadline = None
            # A camera preview next to the targets would attract the gaze.
            shows_dialog = not isinstance(stage, TargetStage) and not self.procedure.plan.targets_only
            self.dialog.setVisible(shows_dialog)
            self.setCursor(Qt.CursorShape.ArrowCursor if shows_dialog else Qt.CursorShape.BlankCursor)
            if isinstance(stage, ReviewStage):
                self._show_review(stage)
            self.update()
        if isinstance(stage, PositioningStage):
            self.dialog.show_positioning(stage)
        self.target_moved.emit(stage.target if isinstance(stage, TargetStage) else None)
        is_pursuit = isinstance(stage, TargetStage) and stage.path is not None
        self._timer.setInterval(PURSUIT_REDRAW_INTERVAL_MS if is_pursuit else REDRAW_INTERVAL_MS)

    def _animate_target(self, stage: TargetStage) -> None:
        now = time.perf_counter()
        if stage.path:
            self.target_moved.emit(stage.locate_target(now))
        previous_rect = self._target_geometry.bounding_rect
        # If `paintEvent` computed this, a late repaint would draw the moving target outside the updated region.
        self._target_geometry = compute_target_geometry(stage, now, self.procedure.plan.screen, self.rect())
        self.update(self._target_geometry.bounding_rect.united(previous_rect))

    def _update_prompt(self, stage: TargetStage) -> None:
        if self._has_camera_signal:
            text = format_target_prompt(stage, self.procedure.plan, time.perf_counter())
        else:
            text = NO_SIGNAL_PROMPT
        if text:
            self.prompt_label.setText(text)
            self.prompt_label.adjustSize()
            target_center = self._map_to_window(stage.target.position_px).toPoint()
            self.prompt_label.move(compute_prompt_position(target_center, self.prompt_label.size(), self.size()))
        self.prompt_label.setVisible(bool(text))

    def _show_review(self, review: ReviewStage) -> None:
        default_action, announcement = self._get_default_action(review)
        has_deadline = default_action != self.close or self._is_hands_free
        self._review_timeout_s = REVIEW_TIMEOUT_S
        if review.profile is None:
            self.dialog.show_review(review, "The calibration failed", [str(review.failure), announcement])
        else:
            assessment = assess_calibration(review.profile)
            lines = [f"The error is {review.profile.quality}.", *assessment.details]
            if has_deadline:
                lines.append(announcement)
            self.dialog.show_review(review, assessment.headline, lines)
            if assessment.grade != "good" or review.missed_pursuit:
                self._review_timeout_s *= LONG_REVIEW_FACTOR
        if has_deadline:
            self._review_deadline = time.perf_counter() + self._review_timeout_s
        self._move_dialog_off_targets(review)

    def _update_review(self, review: ReviewStage) -> None:
        if self.procedure.plan.targets_only:
            if review.profile:
                self._confirm_stage()
            else:
                self.close()
        elif self._review_deadline:
            remaining_s = self._review_deadline - time.perf_counter()
            self.dialog.set_progress(1 - remaining_s / self._review_timeout_s)
            if remaining_s <= 0:
                default_action, _ = self._get_default_action(review)
                default_action()

    def _get_default_action(self, review: ReviewStage) -> tuple[Callable[[], object], str]:
        """Return the action to take if the user does not choose one, and the sentence that announces it."""
        if review.rejected_indices and not self._has_repeated:
            repeated_part = "The red dots" if review.profile else "It"
            return self._repeat_targets, f"{repeated_part} will be shown again in a moment."
        if review.profile and (self._accepts_poor_profile or not review.profile.quality.is_poor):
            return self._confirm_stage, "Tracking starts in a moment."
        return self.close, "No profile was changed."  # only the user may replace a profile with a poor one

    def _move_dialog_off_targets(self, review: ReviewStage) -> None:
        targets_xy = [self._map_to_window(target.position_px).toTuple() for target in review.targets]
        dialog_wh = (self.dialog.width(), self.dialog.heightForWidth(self.dialog.width()))
        margin = REVIEW_TARGET_RADIUS_PX + OUTLINE_WIDTH_PX
        x, y = compute_dialog_offset(dialog_wh, self.size().toTuple(), targets_xy, review.rejected_indices, margin)
        # The layout centers the dialog between its margins, so a margin shifts the dialog by half its size.
        self._dialog_layout.setContentsMargins(*(max(0, 2 * offset) for offset in (x, y, -x, -y)))
        self._dialog_layout.activate()  # otherwise the dialog moves only in a later iteration of the event loop

    def _confirm_stage(self) -> None:
        stage = self.displayed_stage
        if not isinstance(stage, ReviewStage):
            self.procedure.advance_stage()
        elif stage.profile:
            self._review_deadline = None
            self.accepted.emit(stage.profile)

    def _repeat_targets(self) -> None:
        if isinstance(self.displayed_stage, ReviewStage):
            self._has_repeated = True
            self._review_deadline = None
            self.procedure.repeat_targets()

    def _map_to_window(self, point_px: Point) -> QPointF:
        return map_to_qt_coordinates(point_px, self.procedure.plan.screen, self.rect())
