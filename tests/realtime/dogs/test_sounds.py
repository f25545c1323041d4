"""The synthesized sounds, and audio files."""

import wave

import numpy as np
import pytest
from eyecontact.realtime import SourceError
from eyecontact.realtime.defaults import SOUND_NAMES
from eyecontact.realtime.dogs.sounds import MAX_DURATION_S, SAMPLE_RATE_HZ, load_sounds
from support.media import create_noise_image, write_video


def find_peak_frequency_hz(samples):
    return np.abs(np.fft.rfft(samples)).argmax() * SAMPLE_RATE_HZ / len(samples)


@pytest.mark.parametrize("name", SOUND_NAMES)
def test_synthesized_sound_is_short_audible_and_click_free(name):
    first_name, samples = next(iter(load_sounds(name.upper()).items()))
    assert first_name == name
    assert samples.dtype == np.float32
    assert 0.3 < len(samples) / SAMPLE_RATE_HZ < 2
    assert 0.5 < abs(samples).max() < 1
    assert 400 < find_peak_frequency_hz(samples) < 5000
    assert abs(samples[[0, -1]]).max() < 0.01


@pytest.mark.parametrize("duration_s", [1, 30])
def test_load_sounds_resamples_and_truncates_file(tmp_path, duration_s):
    path = tmp_path / "Walkies.WAV"
    tone_500_hz = 9000 * np.sin(np.arange(8000 * duration_s) * np.pi / 8)
    with wave.open(str(path), "wb") as file:
        file.setparams((2, 2, 8000, 0, "NONE", ""))  # stereo, 16 bits, 8 kHz
        file.writeframes(tone_500_hz.astype("<i2").repeat(2).tobytes())
    sounds = load_sounds(str(path))
    assert list(sounds) == [path.name, *SOUND_NAMES]
    assert len(sounds[path.name]) / SAMPLE_RATE_HZ == pytest.approx(min(duration_s, MAX_DURATION_S), abs=0.01)
    assert find_peak_frequency_hz(sounds[path.name]) == pytest.approx(500, abs=2)


def test_load_sounds_lists_choices_for_invalid_sound(tmp_path):
    empty_path = tmp_path / "empty.mp3"
    empty_path.touch()
    silent_video_path = write_video(tmp_path / "mute.mp4", [create_noise_image(0)])
    for name_or_path in ("bark", empty_path, silent_video_path, tmp_path):
        with pytest.raises(SourceError, match="squeak, whistle, meow"):
            load_sounds(str(name_or_path))
