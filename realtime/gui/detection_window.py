"""The live window of `eyecontact watch`, which shows the detections of any kind."""

from collections import Counter
from functools import partial
from typing import override

import numpy as np
from PySide6.QtWidgets import QSlider, QVBoxLayout, QWidget

from ..frames import Result
from ..keypoints.types import Poses
from ..processor import HasMinScore, ProcessorFactory
from ..session import LiveSession
from ..sources.base import Source
from ..sources.camera import Camera
from ..visualization.annotators import format_caption
from . import theme
from .live_page import LivePage
from .live_window import LiveWindow
from .session_bridge import SessionBridge
from .shapes import create_circle_path, create_corner_paths

WINDOW_SIZE_WH = (1120, 700)
# More captions or count lines than these would be unreadable.
MAX_CAPTION_COUNT = 30
MAX_COUNTED_LABELS = 12
MIN_SCORE_RANGE_PERCENT = (5, 95)
_KEYPOINT_RADIUS_FRACTION = 0.005  # of the frame's longer side


class DetectionWindow(LiveWindow[LiveSession[Result], Result]):
    """A window that starts at once, and draws boxes, keypoints and counts.

    It has a score slider if the factory's `min_score` can change while it runs.
    """

    def __init__(self, source: Source, processor_factory: ProcessorFactory[Result], title: str) -> None:
        super().__init__(SessionBridge(partial(LiveSession[Result], source, processor_factory)))
        self.displayed_result: Result | None = None
        self._is_mirrored = isinstance(source, Camera)
        self.count_label = theme.create_label(role="metric", wrap=True)
        self.frame_rate_label = theme.create_label(role="caption")
        self.score_slider: QSlider | None = None
        self.start_button = theme.create_button("", self._toggle_running, "primary")
        mirror_button = theme.create_button("Mirror (M)", self._toggle_mirroring)
        self.page = LivePage([mirror_button, self.start_button], self._create_side_panel(processor_factory), [])
        self.page.source_label.setText(source.name)
        self.set_page(self.page, f"eyecontact: {title}", WINDOW_SIZE_WH)
        theme.bind_shortcuts(self, {"Space": self.start_button.click, "M": mirror_button.click, "Q": self.close})
        self._toggle_running()

    @override
    def show_result(self, result: Result) -> None:
        self.displayed_result = result
        self.page.show_video()
        self._draw_result(result)

    @override
    def refresh_status(self) -> None:
        is_running = self.bridge.is_running
        self.start_button.setText("Stop (Space)" if is_running else "Start (Space)")
        self.frame_rate_label.setText(self.session.frame_rate_text if is_running else "")
        if is_running and not self.displayed_result:
            self.page.show_idle(self.session.startup_text)

    @override
    def handle_finished(self) -> None:
        self.refresh_status()
        message = str(self.error or f"{self.session.source.name} has ended.")
        if self.displayed_result:  # the last frame stays visible
            self.page.show_notice(message)
        else:
            self.page.show_idle(message)

    def _create_side_panel(self, processor_factory: ProcessorFactory[Result]) -> QWidget:
        panel = theme.create_panel()
        panel.setFixedWidth(250)
        layout = QVBoxLayout(panel)
        layout.setContentsMargins(16, 12, 16, 12)
        layout.addWidget(self.count_label)
        layout.addStretch()
        if isinstance(processor_factory, HasMinScore):
            self.score_slider = _add_score_slider(layout, processor_factory)
        layout.addWidget(self.frame_rate_label)
        return panel

    def _toggle_running(self) -> None:
        if self.bridge.is_running:
            self.bridge.stop()
        else:
            self.page.show_notice(None)
            self.bridge.start()
        self.refresh_status()

    def _toggle_mirroring(self) -> None:
        self._is_mirrored = not self._is_mirrored
        if self.displayed_result:
            self._draw_result(self.displayed_result)

    def _draw_result(self, result: Result) -> None:
        video_view = self.page.video_view
        detections = result.objects
        video_view.show_frame(result.frame, mirrored=self._is_mirrored)
        points = [point for detection in detections for point in detection.points.values() if point]
        radius = _KEYPOINT_RADIUS_FRACTION * max(result.frame.size_wh)
        video_view.show_paths(theme.SECONDARY, [create_circle_path(point, radius) for point in points])
        captions = [(format_caption(detection), detection.box) for detection in detections[:MAX_CAPTION_COUNT]]
        video_view.show_labels([(text, box) for text, box in captions if text])
        if isinstance(result, Poses):
            paths = [np.array(line) for pose in result.objects for line in pose.lines]
            counts = [("Points", f"{len(points)} of {len(result.confidence)}")] if points else []
        else:
            paths = [path for detection in detections for path in create_corner_paths(detection.box)]
            counts = sorted(Counter(detection.label for detection in detections).most_common(MAX_COUNTED_LABELS))
        video_view.show_paths(theme.ACCENT, paths)
        self.count_label.setText("\n".join(f"{label}: {count}" for label, count in counts) or "Nothing in view")


def _add_score_slider(layout: QVBoxLayout, processor_factory: HasMinScore) -> QSlider:
    def set_min_score(percent: int) -> None:
        processor_factory.min_score = percent / 100

    slider = theme.add_slider(layout, "Minimum score: {}%", *MIN_SCORE_RANGE_PERCENT, 100 * processor_factory.min_score)
    slider.valueChanged.connect(set_min_score)
    return slider
