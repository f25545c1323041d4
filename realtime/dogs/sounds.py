"""Sounds that attract a dog's attention: three synthesized ones, or an audio file.

Every sound is an array of mono float32 samples at `SAMPLE_RATE_HZ`.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import av
import numpy as np
from av.error import FFmpegError

from ..errors import SourceError
from ..sources.video import open_local_container

SAMPLE_RATE_HZ = 44_100
MAX_DURATION_S = 10

_VIBRATO_DEPTH = 0.012  # relative to the pitch
_VIBRATO_RATE_HZ = 9
_ENVELOPE_PHASES = (0, 0.12, 0.7, 1)
_ENVELOPE_GAINS = (0, 1, 0.8, 0)
_PEAK_AMPLITUDE = 0.8
_TRAILING_SILENCE_SAMPLES = SAMPLE_RATE_HZ // 16


def _synthesize_tone(
    duration_s: float, pitches_hz: Sequence[float], formants_hz: Sequence[float], bandwidth_hz: float
) -> np.ndarray:
    """Return a harmonic tone shaped by one formant. The pitch and the formant glide through the given values."""
    phases = np.linspace(0, 1, round(duration_s * SAMPLE_RATE_HZ))
    pitch_hz = np.interp(phases, np.linspace(0, 1, len(pitches_hz)), pitches_hz)
    formant_hz = np.interp(phases, np.linspace(0, 1, len(formants_hz)), formants_hz)
    pitch_hz = pitch_hz * (1 + _VIBRATO_DEPTH * np.sin(2 * np.pi * _VIBRATO_RATE_HZ * duration_s * phases))
    harmonic_count = int(SAMPLE_RATE_HZ / 2 / pitch_hz.max())  # up to the Nyquist frequency
    harmonics = np.arange(1, harmonic_count + 1)[:, None]
    amplitudes = 1 / (1 + ((harmonics * pitch_hz - formant_hz) / bandwidth_hz) ** 2)
    waveform = (amplitudes * np.sin(harmonics * 2 * np.pi * np.cumsum(pitch_hz) / SAMPLE_RATE_HZ)).sum(axis=0)
    waveform *= np.interp(phases, _ENVELOPE_PHASES, _ENVELOPE_GAINS)
    waveform = _PEAK_AMPLITUDE * waveform / abs(waveform).max()
    return np.concatenate([waveform, np.zeros(_TRAILING_SILENCE_SAMPLES)]).astype(np.float32)


def synthesize_squeak() -> np.ndarray:
    """Return the sound of a rubber toy that is squeezed and released twice."""
    squeeze = _synthesize_tone(0.16, pitches_hz=(1300, 2100, 1900), formants_hz=(3000,), bandwidth_hz=2500)
    release = _synthesize_tone(0.11, pitches_hz=(1700, 1250), formants_hz=(3000,), bandwidth_hz=2500)
    return np.concatenate([squeeze, release] * 2)


def synthesize_whistle() -> np.ndarray:
    """Return a two-note whistle. The formant follows the pitch, which suppresses the higher harmonics."""
    notes = ((0.25, (1500, 1900, 2900)), (0.5, (1600, 2700, 2500, 1500)))
    tones = [_synthesize_tone(duration_s, pitches_hz, pitches_hz, bandwidth_hz=150) for duration_s, pitches_hz in notes]
    return np.concatenate(tones)


def synthesize_meow() -> np.ndarray:
    """Return a meow, whose formant passes through the vowels "ee", "ah" and "oo"."""
    pitches_hz = (520, 740, 790, 700, 560, 450)
    formants_hz = (900, 2700, 2000, 1400, 1000, 650)
    return _synthesize_tone(0.85, pitches_hz, formants_hz, bandwidth_hz=550)


SYNTHESIZERS: dict[str, Callable[[], np.ndarray]] = {
    "squeak": synthesize_squeak,
    "whistle": synthesize_whistle,
    "meow": synthesize_meow,
}


def read_audio_file(path: Path) -> np.ndarray:
    """Return the first `MAX_DURATION_S` seconds of any file that FFmpeg can decode, or raise `SourceError`."""
    remedy = f"Choose an audio file, or one of: {', '.join(SYNTHESIZERS)}."
    resampler = av.AudioResampler("flt", "mono", SAMPLE_RATE_HZ)
    chunks = []
    duration_s = 0.0
    try:
        with open_local_container(path) as container:
            audio_frames = container.decode(audio=0) if container.streams.audio else ()
            for audio_frame in audio_frames:
                chunks += [resampled.to_ndarray()[0] for resampled in resampler.resample(audio_frame)]
                duration_s += audio_frame.samples / audio_frame.sample_rate
                if duration_s >= MAX_DURATION_S:
                    break
    except FFmpegError as error:
        raise SourceError(f"The sound {path} cannot be read ({error.strerror}). {remedy}") from error
    if not chunks:
        raise SourceError(f"{path} contains no audio. {remedy}")
    return np.concatenate(chunks)[: MAX_DURATION_S * SAMPLE_RATE_HZ]


def load_sounds(name_or_path: str) -> dict[str, np.ndarray]:
    """Return all selectable sounds by name. The first is `name_or_path`: a synthesized sound or an audio file."""
    sounds = {name: synthesize() for name, synthesize in SYNTHESIZERS.items()}
    selected_name = name_or_path.casefold()
    if selected_name in sounds:
        return {selected_name: sounds[selected_name]} | sounds
    path = Path(name_or_path)
    return {path.name: read_audio_file(path)} | sounds
