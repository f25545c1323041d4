"""Non-blocking audio playback, which is skipped if there is no audio device."""

import sys
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path

import miniaudio
import numpy as np

BUFFER_DURATION_MS = 60
AUDIO_BACKENDS = [backend for backend in miniaudio.Backend if backend.name not in ("NULL", "CUSTOM")]
if sys.platform == "linux" and not Path("/dev/snd").exists():
    # Without a sound card, both print many errors to stderr.
    AUDIO_BACKENDS.remove(miniaudio.Backend.ALSA)
    AUDIO_BACKENDS.remove(miniaudio.Backend.JACK)


def _generate_chunks(samples: np.ndarray) -> Generator[bytes, int]:
    """Yield consecutive chunks of `samples`, each of the length that miniaudio sends. Prime it with `next`."""
    start = 0
    chunk_length = yield b""
    while start < len(samples):
        chunk = samples[start : start + chunk_length]
        start += chunk_length
        chunk_length = yield chunk.tobytes()


def _open_device(sample_rate_hz: int) -> miniaudio.PlaybackDevice | None:
    """Return the default device of the first backend that has one, or None.

    Each backend gets a new context: miniaudio crashes if JACK fails in a context in which PulseAudio has failed.
    """
    for backend in AUDIO_BACKENDS:
        with suppress(miniaudio.MiniaudioError):
            return miniaudio.PlaybackDevice(
                output_format=miniaudio.SampleFormat.FLOAT32,
                nchannels=1,
                sample_rate=sample_rate_hz,
                buffersize_msec=BUFFER_DURATION_MS,
                backends=[backend],
            )
    return None


class AudioPlayer:
    """Plays one sound at a time. The device is opened per sound, so a device that is connected later is used."""

    def __init__(self) -> None:
        self._device: miniaudio.PlaybackDevice | None = None

    def play_samples(self, samples: np.ndarray, sample_rate_hz: int) -> bool:
        """Stop the current sound and start playing the mono float32 `samples`. Return False if there is no device."""
        self.close()
        self._device = _open_device(sample_rate_hz)
        if self._device is None:
            return False
        chunks = _generate_chunks(samples)
        next(chunks)
        try:
            self._device.start(chunks)  # pyright: ignore[reportArgumentType]
        except miniaudio.MiniaudioError:
            return False
        return True

    def close(self) -> None:
        """Stop playback and release the device."""
        if self._device:
            self._device.close()
        self._device = None
