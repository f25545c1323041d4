"""The controls that play a sound to attract the dogs' attention."""

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from ...dogs.sounds import SAMPLE_RATE_HZ
from ...sinks.audio_player import AudioPlayer
from .. import theme

PRESET_INTERVALS_S = (5, 10, 30, 60)


class SoundControls(QObject):
    """A play button, a sound selector and a repeat timer. The window adds the three widgets to its layout."""

    playback_failed = Signal()  # there is no audio device

    def __init__(self, sounds: dict[str, np.ndarray], interval_s: float | None) -> None:
        """Offer `sounds` with the first one selected, and repeat it every `interval_s` seconds unless that is None."""
        super().__init__()
        self._sounds = sounds
        self._player = AudioPlayer()
        self._is_capturing = False
        self._timer = QTimer(self)
        self._timer.timeout.connect(self.play_sound)
        self.play_button = theme.create_button("Call (S)", self.play_sound)
        self.sound_selector = theme.create_combo_box()
        for name in sounds:
            self.sound_selector.addItem(f"Sound: {name}", name)
        self.interval_selector = theme.create_combo_box()
        self.interval_selector.addItem("Timer: off", 0)
        intervals_s = {*PRESET_INTERVALS_S, interval_s} if interval_s else PRESET_INTERVALS_S
        for option_s in sorted(intervals_s):
            self.interval_selector.addItem(f"Timer: every {option_s:g} s", option_s)
            if option_s == interval_s:
                self.interval_selector.setCurrentIndex(self.interval_selector.count() - 1)
        self.interval_selector.currentIndexChanged.connect(self._restart_timer)

    def play_sound(self) -> None:
        samples = self._sounds[self.sound_selector.currentData()]
        if not self._player.play_samples(samples, SAMPLE_RATE_HZ):
            self.playback_failed.emit()

    def set_capturing(self, is_capturing: bool) -> None:
        """Enable the repeat timer only while photos are being captured."""
        if is_capturing != self._is_capturing:
            self._is_capturing = is_capturing
            self._restart_timer()

    def close(self) -> None:
        self._timer.stop()
        self._player.close()

    def _restart_timer(self) -> None:
        interval_s = self.interval_selector.currentData()
        if self._is_capturing and interval_s:
            self._timer.start(round(1000 * interval_s))
        else:
            self._timer.stop()
