"""The panel that the calibration window shows before and after the targets."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QHBoxLayout, QProgressBar, QVBoxLayout

from ....engines.common.parameters import replace_parameters_with_flags
from ...gaze.procedure.stages import PositioningStage, ReviewStage
from .. import theme
from ..video_view import VideoView

POSITIONING_TEXT = "Sit as you will while you work. Then look at the middle of each dot until it moves on."


class CalibrationDialog(QFrame):
    """A panel with a camera preview, a title, a text, a progress bar and three buttons."""

    def __init__(
        self, on_continue: Callable[[], object], on_repeat: Callable[[], object], on_cancel: Callable[[], object]
    ) -> None:
        super().__init__()
        self.setObjectName("panel")
        self.setFixedWidth(560)
        self.preview = VideoView()
        self.preview.setFixedHeight(330)
        self.title_label = theme.create_label(role="title", wrap=True)
        self.text_label = theme.create_label(wrap=True)
        self._progress_bar = QProgressBar(textVisible=False)
        self._progress_bar.setFixedHeight(5)
        self._progress_bar.setStyleSheet(
            f"* {{ background: {theme.BORDER}; border: none; }} ::chunk {{ background: {theme.ACCENT}; }}"
        )
        self.continue_button = theme.create_button("", on_continue, "primary")
        self.repeat_button = theme.create_button("", on_repeat)

        button_layout = QHBoxLayout()
        for button in (self.continue_button, self.repeat_button, theme.create_button("Cancel (Esc)", on_cancel)):
            button_layout.addWidget(button)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(20, 16, 20, 16)
        layout.setSpacing(10)
        for widget in (self.preview, self.title_label, self.text_label, self._progress_bar):
            layout.addWidget(widget)
        layout.addLayout(button_layout)

    def show_positioning(self, stage: PositioningStage) -> None:
        self.preview.show()
        self.repeat_button.hide()
        self.title_label.setText(stage.hint or "Good. Hold still.")
        self.text_label.setText(POSITIONING_TEXT)
        self.continue_button.setText("Start now (Space)")
        self.set_progress(stage.progress)

    def show_review(self, review: ReviewStage, title: str, lines: list[str]) -> None:
        self.preview.hide()
        self.title_label.setText(title)
        self.text_label.setText(replace_parameters_with_flags("\n".join(lines)))
        self.continue_button.setVisible(review.profile is not None)
        self.continue_button.setText("Use it (Enter)")
        self.repeat_button.show()
        self.repeat_button.setText(_format_repeat_label(review))
        self.set_progress(0)

    def set_progress(self, fraction: float) -> None:
        self._progress_bar.setValue(round(100 * fraction))


def _format_repeat_label(review: ReviewStage) -> str:
    rejected_count = len(review.rejected_indices)
    if review.missed_pursuit:
        return "Redo red and moving dots (R)" if rejected_count else "Redo the moving dot (R)"
    if rejected_count == 0:
        return "Redo all (R)"
    return "Redo 1 red dot (R)" if rejected_count == 1 else f"Redo {rejected_count} red dots (R)"
