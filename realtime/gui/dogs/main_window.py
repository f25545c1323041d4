"""The main window of the dog camera, which displays and controls a `DogSession`."""

import logging
from datetime import timedelta
from typing import override

import numpy as np
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QSizePolicy

from ...dogs.photo_store import PhotoStore, ReviewStatus
from ...dogs.session import DogSession
from ...dogs.trigger import CaptureSettings
from ...dogs.types import Dogs
from ...errors import OutputError
from ...sources.base import Source
from .. import theme
from ..live_page import LivePage, create_row
from ..live_window import LiveWindow
from ..session_bridge import SessionBridge
from .gallery import Gallery, load_pixmap
from .overlay import DogOverlay
from .side_panel import DogSidePanel
from .sound_controls import SoundControls

log = logging.getLogger(__name__)

WINDOW_SIZE_WH = (1120, 760)
DISCARD_NOTICE = "Discarded photos are deleted when the window closes. Keep undoes it."
NO_AUDIO_NOTICE = "No sound device was found, so the calls are silent."


class DogWindow(LiveWindow[DogSession, Dogs]):
    """Shows the video, the facing meters and the gallery. Tracking and capture start on construction."""

    def __init__(
        self,
        source: Source,
        photo_store: PhotoStore,
        settings: CaptureSettings,
        engine: str,
        sounds: dict[str, np.ndarray],
        sound_interval_s: float | None = None,
    ) -> None:
        super().__init__(
            SessionBridge(
                lambda on_result, on_end: DogSession(source, engine, on_result, on_end, photo_store, settings)
            )
        )
        self.photo_store = photo_store
        self._settings = settings
        self._displayed_result: Dogs | None = None
        self._was_capturing = False  # at the last status refresh
        self._flash_count = 0
        self.side_panel = DogSidePanel(settings)
        self.gallery = Gallery()
        self.sound_controls = SoundControls(sounds, sound_interval_s)
        self._create_widgets()
        self.page.source_label.setText(source.name)
        self._connect_controls()
        self.bridge.start()
        self._show_selection()

    def _create_widgets(self) -> None:
        self.start_button = theme.create_button("", self._toggle_capture, "primary")
        self.keep_button = theme.create_button("Keep (K)", lambda: self._review_photo(ReviewStatus.KEPT))
        self.discard_button = theme.create_button("Discard (D)", lambda: self._review_photo(ReviewStatus.DISCARDED))
        self.back_button = theme.create_button("Back (Esc)", self.gallery.deselect_photo)
        self._review_buttons = (self.keep_button, self.discard_button, self.back_button)
        directory_url = QUrl.fromLocalFile(self.photo_store.directory.resolve())
        open_button = theme.create_button("Open folder", lambda: QDesktopServices.openUrl(directory_url))
        self.photo_view = theme.create_label()
        self.photo_view.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.photo_view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

        controls = self.sound_controls
        sound_widgets = (controls.play_button, controls.sound_selector, controls.interval_selector)
        self.page = LivePage([open_button], self.side_panel, [])
        self.page.stack.addWidget(self.photo_view)
        self.page.main_layout.addWidget(self.gallery)
        self.page.main_layout.addLayout(create_row(self.start_button, *sound_widgets, None, *self._review_buttons))
        self.set_page(self.page, "eyecontact: dogs", WINDOW_SIZE_WH)
        self.overlay = DogOverlay(self.page.video_view)

    def _connect_controls(self) -> None:
        panel = self.side_panel
        panel.tolerance_slider.valueChanged.connect(lambda percent: self.session.set_tolerance(percent / 100))
        panel.dog_count_slider.valueChanged.connect(self._set_dog_count)
        panel.interval_slider.valueChanged.connect(self._set_photo_interval)
        self.gallery.currentRowChanged.connect(self._show_selection, Qt.ConnectionType.QueuedConnection)
        self.sound_controls.playback_failed.connect(lambda: self.page.show_notice(NO_AUDIO_NOTICE))
        shortcuts = {
            "Space": self.start_button.click,
            "S": self.sound_controls.play_button.click,
            "K": self.keep_button.click,
            "D": self.discard_button.click,
            "Escape": self.back_button.click,
            "Left": lambda: self.gallery.move_selection(-1),
            "Right": lambda: self.gallery.move_selection(1),
            "Q": self.close,
        }
        theme.bind_shortcuts(self, shortcuts)

    @override
    def show_result(self, result: Dogs) -> None:
        self._displayed_result = result
        self.side_panel.meters.show_dogs(result.objects, self._settings.tolerance)
        if not self.gallery.selected_photo:
            self.page.show_video()
            self.overlay.show_result(result)
        captured_interval_count = self.session.capture.captured_interval_count
        if captured_interval_count > self._flash_count:
            self._flash_count = captured_interval_count
            self.overlay.start_flash()
            self.refresh_status()

    @override
    def refresh_status(self) -> None:
        capture = self.session.capture
        is_capturing = not capture.is_stopped
        if self._was_capturing and not is_capturing and capture.frame_count:
            summary = capture.format_summary()
            self.page.show_notice(str(self.error or summary))
            log.info("%s", summary)
        self._was_capturing = is_capturing
        if self.bridge.is_running and not self.session.latest_result:
            self.page.idle_label.setText(self.session.startup_text)
        self.gallery.show_photos(self.photo_store.photos)
        self.sound_controls.set_capturing(is_capturing)
        self.start_button.setText("Stop (Space)" if is_capturing else "Start (Space)")
        # A file that has ended is not restarted, because it would produce the same photos again.
        self.start_button.setEnabled(self.bridge.is_running or bool(self.error))
        self.side_panel.counter_label.setText(f"{len(capture.photos)} of {self._settings.photos} photos")
        self.side_panel.status_label.setText(self._format_capture_status() if is_capturing else "Not shooting.")
        self.side_panel.frame_rate_label.setText(self.session.frame_rate_text)

    @override
    def handle_finished(self) -> None:
        self._show_selection()

    @override
    def stop_session(self) -> None:
        super().stop_session()
        self.refresh_status()
        self.sound_controls.close()

    def _format_capture_status(self) -> str:
        capture = self.session.capture
        status = capture.format_status(self._displayed_result)
        if self._settings.for_s is not None and capture.elapsed_s:
            status += f" {timedelta(seconds=round(self._settings.for_s - capture.elapsed_s))} left."
        return status

    def _show_selection(self) -> None:
        """Enlarge the selected photo. Without one, the next result shows the video, unless the session has ended."""
        photo = self.gallery.selected_photo
        for button in self._review_buttons:
            button.setEnabled(photo is not None)
        if photo:
            self.photo_view.setPixmap(load_pixmap(photo, self.page.stack.size()))
            self.page.stack.setCurrentWidget(self.photo_view)
        elif not self.bridge.is_running:
            self.page.show_idle(str(self.error or f"{self.session.source.name} has ended."))
            self.side_panel.meters.show_dogs([], 0)
        self.refresh_status()

    def _set_dog_count(self, dog_count: int) -> None:
        self._settings.dogs = dog_count

    def _set_photo_interval(self, interval_s: int) -> None:
        self._settings.between_s = interval_s

    def _review_photo(self, status: ReviewStatus) -> None:
        photo = self.gallery.selected_photo
        if photo and self.session.set_review_status(photo, status):
            self.gallery.update_selected_label()
            self.gallery.move_selection(1)
            self.page.show_notice(DISCARD_NOTICE if status == ReviewStatus.DISCARDED else None)

    def _toggle_capture(self) -> None:
        self.page.show_notice(None)
        try:
            if self.session.capture.is_stopped:
                self.session.restart_capture()
                self._flash_count = 0
                self.bridge.start()
                self.gallery.deselect_photo()
            else:
                self.session.stop_capture()
        except OutputError as error:
            self.page.show_notice(str(error))
        self.refresh_status()
